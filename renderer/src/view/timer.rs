//! Finds a view's times among those of its frame.

use std::sync::Arc;

use cairn_framegraph::Scope;
use cairn_profiling::Profiler;

use crate::{Renderer, Stats};

pub(crate) struct Timer {
    profiler: Arc<Profiler>,
    /// The scope of the view's geometry passes. A frame has one for each view.
    scope: u32,
}

impl Timer {
    pub(crate) fn new(renderer: &Renderer, geometry: &Scope<'_, '_>) -> Self {
        Self { profiler: renderer.profiler.clone(), scope: geometry.index() }
    }

    /// Fills in the times of a frame that has completed.
    pub(super) fn fill(&self, stats: &mut Stats) {
        let Some(times) = self.profiler.frame(stats.frame) else { return };
        let geometry = times.scopes.iter().find(|scope| scope.index == self.scope);
        stats.geometry_ms = geometry.map_or(0.0, |scope| scope.gpu_ms);
        (stats.frame_ms, stats.cpu_ms, stats.times) = (times.gpu_ms, times.cpu_ms, Some(times));
    }
}
