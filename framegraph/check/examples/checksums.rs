//! Runs the checksum graphs on the machine's GPU, on one queue and on all, with and without aliasing.

use std::error::Error;

use cairn_framegraph::GraphDesc;
use cairn_framegraph_check::{
    Gpu, Spy,
    checksum::{Mixer, run},
};

const SEEDS: u64 = 20;

/// (several queues, aliasing, poison)
const VARIANTS: [(bool, bool, bool); 5] =
    [(false, false, false), (false, true, true), (true, false, false), (true, true, false), (true, true, true)];

fn run_variant((several, aliasing, poison): (bool, bool, bool)) -> Result<(), Box<dyn Error + Send + Sync>> {
    let gpu = Gpu::open(false, false)?;
    let all = gpu.desc();
    let (async_compute, transfer) = (all.async_compute.filter(|_| several), all.transfer.filter(|_| several));
    let spy = Spy::new(&gpu.device);
    // SAFETY: `Gpu` enables what the description says, and is dropped last.
    let mut graph = unsafe { spy.graph(GraphDesc { async_compute, transfer, aliasing, poison, ..all }) }?;
    let mixer = Mixer::new(graph.device())?;
    let mut checksum = 0;
    for seed in 0..SEEDS {
        checksum ^=
            run(&mut graph, &mixer, seed, 8, 128)?.ok_or_else(|| format!("seed {seed} differs from the CPU"))?;
        // The replay slows with the number of objects that exist.
        graph.trim()?;
    }
    let trace = spy.trace();
    trace.check()?;
    let queues = 1 + async_compute.iter().chain(&transfer).count();
    let halves = trace.barriers().flatten().filter(|barrier| barrier.families[0] != barrier.families[1]).count();
    println!(
        "{}, {queues} queues, aliasing {aliasing}, poison {poison}: checksum {checksum:08x}, {} submissions, \
         {} ownership transfers",
        gpu.name,
        trace.submits().count(),
        halves / 2,
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    println!("{SEEDS} graphs of 8 frames, each compared with the CPU and replayed by the checker");
    // Each has a device of its own, and their contention varies the timing of the queues.
    let threads = VARIANTS.map(|variant| std::thread::spawn(move || run_variant(variant)));
    threads.map(|thread| thread.join().expect("it has printed its panic")).into_iter().collect()
}
