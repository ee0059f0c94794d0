//! How many translucent fragments a view has room for: as many as its recent frames wanted.

use std::collections::VecDeque;

use cairn_framegraph::Readback;
use glam::UVec2;

use super::peak::Peak;
use super::{ListLimits, Stats};

/// The room that a view starts with is two fragments for each pixel, and at least this.
const LEAST_NODES: u32 = 1 << 18;

#[derive(Default)]
pub(crate) struct LayerPool {
    wanted: Peak,
    /// The room that each unfinished frame had, and how much it wanted.
    pub in_flight: VecDeque<(u32, Readback)>,
    /// The room that the last finished frame had.
    last_capacity: u32,
}

impl LayerPool {
    pub(crate) fn capacity(&self, size: UVec2, limits: ListLimits) -> u32 {
        let grown = (self.wanted.get().min(1 << 30) / 4 * 5).next_power_of_two();
        grown.max(2 * size.element_product()).max(LEAST_NODES).min(limits.translucent_fragments.max(1))
    }

    /// Adds to the statistics of a finished frame what it counted, and forgets the frames before it.
    pub(super) fn learn(&mut self, stats: &mut Stats) {
        while let Some((capacity, readback)) =
            self.in_flight.pop_front_if(|(_, readback)| readback.frame() <= stats.frame)
        {
            if let (true, Ok(Some(bytes))) = (readback.frame() == stats.frame, readback.poll()) {
                let wanted: u32 = *bytemuck::from_bytes(bytes);
                self.wanted.note(wanted);
                self.last_capacity = capacity;
                stats.translucent_fragments = wanted.into();
                stats.overflowed_fragments = wanted.saturating_sub(capacity).into();
            }
        }
    }

    /// Whether the next frame has more room than the last finished one.
    pub(super) fn has_grown(&self, size: UVec2, limits: ListLimits) -> bool {
        self.capacity(size, limits) > self.last_capacity
    }
}
