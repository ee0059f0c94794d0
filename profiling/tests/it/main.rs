//! The profiler on a real graph, under the validation layer.

mod statistics;
mod times;
#[cfg(all(feature = "tracy", target_os = "linux"))]
mod tracy;

use std::sync::{Arc, Mutex, PoisonError};

use cairn_framegraph::{BufferDesc, Frame, Graph, Transfer};
use cairn_profiling::{FrameTimes, Profiler};
use cairn_renderer::{Features, Gpu, GpuDesc};

/// Runs a test on a device with these features, and fails on any validation message, leaks included.
fn with_profiler(features: Features, test: impl FnOnce(&mut Graph, &Profiler)) {
    // A connected Tracy is seen by the whole process.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);

    let mut gpu = Gpu::new(&GpuDesc { validate: true, features, ..GpuDesc::default() }).unwrap();
    let log = gpu.validation_log().clone();
    // SAFETY: `Gpu` enables `hostQueryReset` and the features that it reports.
    let profiler = unsafe { Profiler::attach(gpu.graph.device(), gpu.features().profiling()) };
    test(&mut gpu.graph, &profiler);
    drop((profiler, gpu));
    assert_eq!(log.take(), [""; 0]);
}

/// Adds a pass that fills a buffer.
fn fill(frame: &mut Frame<'_>, name: &str, bytes: u64) {
    let mut buffer = frame.buffer("filled", BufferDesc::bytes(bytes));
    let mut pass = frame.pass(name).keep();
    let buffer = pass.overwrite(&mut buffer, Transfer);
    // SAFETY: the pass declared this write.
    pass.record(move |cx| unsafe { cx.device().cmd_fill_buffer(cx.commands(), cx.buffer(buffer), 0, bytes, 7) });
}

/// Submits one frame and waits for its times.
fn time(graph: &mut Graph, profiler: &Profiler, declare: impl FnOnce(&mut Frame<'_>)) -> Arc<FrameTimes> {
    let mut frame = graph.begin_frame().unwrap();
    let number = frame.number();
    declare(&mut frame);
    frame.submit().unwrap();
    graph.device().wait(number).unwrap();
    profiler.frame(number).unwrap()
}
