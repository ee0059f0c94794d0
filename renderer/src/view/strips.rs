//! What generators drew, as the GPU counted it.

use std::collections::VecDeque;

use cairn_framegraph::Readback;
use cairn_shaders::layout::procedural::{BUNDLE_LIMIT, BUNDLE_TRIANGLES, GeneratorCounters};

use super::Stats;
use crate::scene::procedural::{GRASS, HAIR, PARTICLES};

/// The counters of each generator in each unfinished frame.
#[derive(Default)]
pub(crate) struct StripCounts(VecDeque<(usize, Readback)>);

impl StripCounts {
    pub(crate) fn expect(&mut self, generator: usize, counters: Readback) {
        self.0.push_back((generator, counters));
    }

    /// Adds to the statistics of a finished frame what it counted, and forgets the frames before it.
    pub(super) fn learn(&mut self, stats: &mut Stats) {
        while let Some((generator, readback)) = self.0.pop_front_if(|(_, readback)| readback.frame() <= stats.frame) {
            if let (true, Ok(Some(bytes))) = (readback.frame() == stats.frame, readback.poll()) {
                let counters: &GeneratorCounters = bytemuck::from_bytes(bytes);
                *match generator {
                    GRASS => &mut stats.grass_blades,
                    HAIR => &mut stats.hair_strands,
                    PARTICLES => &mut stats.particles,
                    _ => &mut stats.other_strips,
                } += u64::from(counters.strips);
                stats.strip_triangles += u64::from(counters.triangles);
                let dropped = counters.wanted_bundles.saturating_sub(BUNDLE_LIMIT);
                stats.dropped_strip_triangles += u64::from(dropped) * u64::from(BUNDLE_TRIANGLES);
            }
        }
    }
}
