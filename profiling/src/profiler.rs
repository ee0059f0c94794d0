//! The handle through which a host attaches, sets and reads the profiler.

use std::sync::Arc;

use cairn_framegraph::Device;

use crate::{FrameTimes, lock, recorder::Recorder, tracy::Tracer};

/// The optional things that the host has enabled on its device. The profiler touches nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capabilities {
    /// `pipelineStatisticsQuery`, without which [`Detail::Statistics`] is [`Detail::Passes`].
    pub pipeline_statistics: bool,
    /// `meshShaderQueries`: the statistics count task and mesh invocations.
    pub mesh_shader_queries: bool,
    /// `VK_EXT_calibrated_timestamps`, with the device's time domain: Tracy's GPU timelines are placed exactly.
    pub calibrated_timestamps: bool,
}

/// How much is measured on the GPU. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Nothing: frames have CPU times alone, and Tracy gets only allocations.
    Off,
    /// The frame and its scopes, from one timestamp at each of their borders.
    Scopes,
    /// Every pass, from one timestamp after each.
    #[default]
    Passes,
    /// Every pass's [`Statistics`](crate::Statistics). The passes must begin no statistics query of their own.
    Statistics,
}

/// Times the frames of one graph, until dropped. Like the graph's resources, it must not outlive the Vulkan device.
pub struct Profiler {
    device: Device,
    recorder: Arc<Recorder>,
    tracer: Arc<Tracer>,
}

impl Profiler {
    /// How many completed frames are remembered.
    pub const HISTORY: usize = 16;

    /// Attaches to a graph, from its next frame on. Tracy's memory pools hold what is allocated after this call.
    ///
    /// # Safety
    ///
    /// The device has `hostQueryReset` and all of `capabilities` enabled.
    pub unsafe fn attach(device: &Device, capabilities: Capabilities) -> Self {
        let recorder = Arc::new(Recorder::new(device, capabilities));
        let tracer = Arc::new(Tracer::default());
        device.observe(recorder.clone());
        if cfg!(feature = "tracy") {
            device.observe(tracer.clone());
        }
        Self { device: device.clone(), recorder, tracer }
    }

    /// How much is measured.
    pub fn detail(&self) -> Detail {
        lock(&self.recorder.0).detail
    }

    /// Sets how much is measured, from the next frame on. While Tracy is connected, [`Detail::Scopes`] times passes too.
    pub fn set_detail(&self, detail: Detail) {
        lock(&self.recorder.0).detail = detail;
        self.tracer.set_silent(detail == Detail::Off);
    }

    /// The newest frame that the graph has seen complete, as it does in `begin_frame` and whenever it waits.
    pub fn latest(&self) -> Option<Arc<FrameTimes>> {
        self.newest_that(|_| true)
    }

    /// The frame of this number, if it is among the last [`HISTORY`](Self::HISTORY) that completed.
    pub fn frame(&self, number: u64) -> Option<Arc<FrameTimes>> {
        self.newest_that(|times| times.frame == number)
    }

    fn newest_that(&self, fits: impl Fn(&FrameTimes) -> bool) -> Option<Arc<FrameTimes>> {
        let completed = self.device.completed_frame();
        let mut state = lock(&self.recorder.0);
        state.resolve(completed);
        state.history.iter().rfind(|times| fits(times)).cloned()
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        self.device.unobserve(&self.recorder);
        self.device.unobserve(&self.tracer);
    }
}
