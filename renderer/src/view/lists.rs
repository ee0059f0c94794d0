//! How long a view's lists are: as long as its scene can need, or else as long as its recent frames wanted.

use cairn_shaders::layout::geometry::{Bin, COMPUTE_ROW, Counters, GROUP_SIZE, SINGLES_PER_SPAN, Work};

use super::ListLimits;
use super::peak::Peak;
use crate::scene::Tables;

/// A compute dispatch has a workgroup for each visible meshlet.
const MOST_SLOTS: u32 = COMPUTE_ROW * 65_535;
/// Shaders reach the list of triangles with 32-bit offsets, and a compute dispatch has a workgroup for each tile.
const MOST_TRIANGLES: u32 = 1 << 24;

/// The lengths for one frame.
#[derive(Clone, Copy)]
pub(crate) struct Lengths {
    pub slots: u32,
    /// The slots that the early phase may take, which leaves the late one some.
    pub early_slots: u32,
    pub spans: u32,
    pub triangles: u32,
    pub triangle_bits: u32,
    /// False if the slots would hold every level of every instance at once.
    pub may_overflow: bool,
}

#[derive(Default)]
pub(super) struct Lists {
    /// Of the slots, the spans and the triangles.
    wanted: [Peak; 3],
    /// Whether the last frame had all the slots that it could ever have.
    is_full_size: bool,
    /// Frames in a row that overflowed at full size.
    hopeless_frames: u32,
}

/// Of the slots, the spans and the triangles.
const SHORTEST: [u32; 3] = [1 << 20, 1 << 16, 1 << 18];

impl Lists {
    pub(super) fn lengths(&mut self, scene: &Tables, limits: ListLimits, two_phases: bool) -> Lengths {
        // Each list is at least half as long again as a recent frame wanted it.
        let length =
            |index: usize| (self.wanted[index].get().min(1 << 27) / 2 * 3).next_power_of_two().max(SHORTEST[index]);
        let [slots, spans, triangles] = std::array::from_fn(length);
        let triangle_bits = if scene.max_triangles > 128 { 8 } else { 7 };
        let most = limits.meshlets.clamp(4 * GROUP_SIZE, MOST_SLOTS.min(1 << (32 - triangle_bits)));
        let enough = (scene.totals.meshlets * 4 / 3 + 4096).next_power_of_two();
        let slots = enough.min(slots.min(most).into()) as u32;
        self.is_full_size = slots == most;

        let early_slots = if two_phases { slots / 8 * 7 } else { slots };
        Lengths {
            slots,
            early_slots,
            spans: spans.min(slots / SINGLES_PER_SPAN),
            triangles: (u64::from(slots) << triangle_bits)
                .min(triangles.min(limits.triangles.clamp(1, MOST_TRIANGLES)).into()) as u32,
            triangle_bits,
            may_overflow: u64::from(slots) < enough,
        }
    }

    /// Takes the counters of a finished frame.
    pub(super) fn learn(&mut self, counters: &Counters) {
        let (mut overflowed, [mut slots, mut spans, mut triangles]) = (false, [0; 3]);
        for phase in &counters.phases {
            let count = |list: Work| phase.lists[list as usize].count;
            let spilled = phase.draws[Bin::Spilled as usize].instance_count.min(1 << 20);
            overflowed |= phase.coarsening > 0;
            slots += phase.demand.iter().fold(phase.slots, |most, &demand| most.max(demand));
            spans = spans.max(count(Work::Spans).max(count(Work::Singles) / SINGLES_PER_SPAN).min(1 << 22));
            triangles = triangles
                .max(phase.draws[Bin::Triangles as usize].vertex_count / 3 + count(Work::Tiles) + 32 * spilled);
        }
        self.wanted.iter_mut().zip([slots, spans, triangles]).for_each(|(peak, wanted)| peak.note(wanted));
        self.hopeless_frames = if overflowed && self.is_full_size { self.hopeless_frames + 1 } else { 0 };
    }

    /// After an overflow, whether another frame may fit: with longer lists, or with the last one's depth to cull by.
    pub(super) fn may_do_better(&self) -> bool {
        self.hopeless_frames < 3
    }
}
