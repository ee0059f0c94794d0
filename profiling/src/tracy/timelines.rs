//! A GPU timeline in Tracy for each queue.

use std::time::{Duration, Instant};

use ash::{ext::calibrated_timestamps, vk};
use cairn_framegraph::{Device, Queue};
use tracy_client::{Client, GpuContext, GpuContextType};

use super::{client, clock::Clock, plot, plot_bytes};
use crate::{
    Capabilities, Detail, FrameTimes,
    recording::{Kind, Recording, Span},
    ticks::Counter,
};

/// How long the clocks are trusted not to drift apart.
const CALIBRATION_INTERVAL: Duration = Duration::from_secs(1);

/// Sends completed frames to Tracy, in nanoseconds of CPU time since `epoch`.
///
/// A zone is sent whole, once its times are known: Tracy aborts on the end of one that began before it connected.
pub(crate) struct Timelines {
    device: Device,
    calibrator: Option<calibrated_timestamps::Device>,
    epoch: Instant,
    clock: Clock,
    /// The connection on which the clocks were last compared, and when.
    calibrated: Option<(u64, Instant)>,
    queues: [Option<Timeline>; Queue::ALL.len()],
    /// The queue and end of each zone being sent, outermost first.
    open: Vec<(Queue, i64)>,
}

struct Timeline {
    context: GpuContext,
    /// The last time sent. Tracy needs them in order, which a correction of the clock could upset.
    reached: i64,
}

impl Timeline {
    /// Tracy is done with a query when it has its time, so one number serves them all.
    const QUERY: u16 = 0;

    fn begin(&mut self, span: &Span, time: i64) {
        let (file, line) = match span.kind {
            Kind::Pass { declared, .. } => (declared.file(), declared.line()),
            Kind::Scope(_) => ("", 0),
        };
        let name = client::shortened(&span.name);
        self.context.begin_span_alloc(name, "", file, line, Self::QUERY);
        self.stamp(time);
    }

    fn end(&mut self, time: i64) {
        self.context.end_span(Self::QUERY);
        self.stamp(time);
    }

    fn stamp(&mut self, time: i64) {
        self.reached = self.reached.max(time);
        self.context.upload_gpu_timestamp(Self::QUERY, self.reached);
    }
}

impl Timelines {
    pub(crate) fn new(device: &Device, capabilities: Capabilities, counter: Counter) -> Self {
        let load = || calibrated_timestamps::Device::new(device.instance(), device.raw());
        Self {
            device: device.clone(),
            calibrator: capabilities.calibrated_timestamps.then(load),
            epoch: Instant::now(),
            clock: Clock::new(counter),
            calibrated: None,
            queues: Default::default(),
            open: Vec::new(),
        }
    }

    fn time(&self, instant: Instant) -> i64 {
        (instant - self.epoch).as_nanos() as i64
    }

    pub(crate) fn send(&mut self, recording: &Recording, times: &FrameTimes) {
        let Some(connection) = (recording.detail > Detail::Off).then(client::connection).flatten() else { return };
        let _zone = super::zone("send GPU zones");
        plot(c"GPU ms", times.gpu_ms);
        plot(c"CPU ms", times.cpu_ms);
        plot_bytes(c"allocated memory", self.device.allocated_bytes());
        plot_bytes(c"transient memory", times.plan.transient_bytes);

        let length = recording.nanoseconds.iter().max();
        let (Some(length), Some(submitted)) = (length, recording.milestones.first_recorded) else { return };
        if self.calibrated.is_none_or(|(on, at)| on != connection || at.elapsed() > CALIBRATION_INTERVAL) {
            self.calibrate();
            self.calibrated = Some((connection, Instant::now()));
        }
        let start = self.clock.place(recording.origin, self.time(submitted)..=self.time(Instant::now()) - length);
        // Moving the whole frame past the last one keeps the length of every zone.
        let overlap =
            |span: &Span| Some(self.queues[span.queue as usize].as_ref()?.reached - recording.extent(span)[0]);
        let start = recording.spans().iter().filter_map(overlap).fold(start, i64::max);

        for span in recording.spans() {
            self.end_zones(span.depth);
            let [begin, end] = recording.extent(span).map(|time| start + time);
            self.queues[span.queue as usize].iter_mut().for_each(|timeline| timeline.begin(span, begin));
            self.open.push((span.queue, end));
        }
        self.end_zones(0);
    }

    /// Ends all but the outermost `depth` zones.
    fn end_zones(&mut self, depth: usize) {
        for (queue, end) in self.open.drain(depth..).rev() {
            self.queues[queue as usize].iter_mut().for_each(|timeline| timeline.end(end));
        }
    }

    /// Ties the GPU's clock to the CPU's, and that to Tracy's.
    fn calibrate(&mut self) {
        if let Some(calibrator) = &self.calibrator {
            let domain = [vk::CalibratedTimestampInfoEXT::default().time_domain(vk::TimeDomainEXT::DEVICE)];
            let before = Instant::now();
            // SAFETY: the extension is enabled, and the capability promises the device's time domain.
            if let Ok((timestamps, _)) = unsafe { calibrator.get_calibrated_timestamps(&domain) } {
                self.clock.calibrate(timestamps[0], self.time(before + before.elapsed() / 2));
            }
        }
        for queue in Queue::ALL.into_iter().filter(|&queue| self.device.has_queue(queue)) {
            if self.queues[queue as usize].is_none() {
                let name = ["graphics queue", "async compute queue", "transfer queue"][queue as usize];
                let create = |client: Client| client.new_gpu_context(Some(name), GpuContextType::Vulkan, 0, 1.0).ok();
                self.queues[queue as usize] =
                    Client::running().and_then(create).map(|context| Timeline { context, reached: 0 });
            }
            if let Some(timeline) = &self.queues[queue as usize] {
                timeline.context.sync_gpu_time(self.time(Instant::now()));
            }
        }
    }
}
