//! Where transients lie: largest first, each at the lowest offset that is free for all of its life.

use ash::vk;

use super::{Slot, Target, peak_bytes};
use crate::Queue;

/// How many orders are tried while the heap stays over a sixth larger than the live bytes.
const ATTEMPTS: usize = 8;

/// Gives each slot a heap and an offset, and returns what the heaps need.
pub(super) fn place(slots: &mut [Slot], target: &Target, occupancy: &mut Occupancy) -> Vec<vk::MemoryRequirements> {
    let mut heaps = Vec::new();
    for queue in Queue::ALL {
        let own = slots.iter().zip(0..).filter(|(slot, _)| slot.queue == queue);
        let mut order: Vec<_> = own.map(|(slot, index)| (slot.size, slot.first, index)).collect();
        let peak = peak_bytes(order.iter().map(|turn| &slots[turn.2 as usize]), Slot::padded_size);
        let first_heap = heaps.len();
        let mut attempt = |order: &mut [Turn], slots: &mut [Slot]| {
            heaps.truncate(first_heap);
            order.sort_unstable_by_key(|&(weight, first, index)| {
                u128::from(!weight) << 64 | u128::from(first) << 32 | u128::from(index)
            });
            fill_heaps(order, slots, target, occupancy, &mut heaps);
            match &heaps[first_heap..] {
                [heap] if target.aliasing => {
                    Some(heap.size).filter(|&size| size > (peak + peak / 6).next_multiple_of(heap.alignment))
                }
                _ => None,
            }
        };

        let mut best = (u64::MAX, Vec::new());
        for round in 1..=ATTEMPTS {
            let Some(size) = attempt(&mut order, slots) else { break };
            if size < best.0 {
                best = (size, order.clone());
            }
            if round == ATTEMPTS {
                attempt(&mut best.1, slots);
            }
            // Whatever stuck out goes earlier next time, as if it were twice the size.
            for (weight, _, index) in &mut order {
                let slot = &slots[*index as usize];
                *weight <<= u32::from(slot.offset + slot.size > peak);
            }
        }
    }
    heaps
}

/// A slot's place in the queue for memory: (weight, first level, index). The heaviest go first, and equals by birth.
type Turn = (u64, u32, u32);

/// Places the slots in `order`, beginning another heap for those that a heap's type or size shuts out.
fn fill_heaps(
    order: &[Turn],
    slots: &mut [Slot],
    target: &Target,
    occupancy: &mut Occupancy,
    heaps: &mut Vec<vk::MemoryRequirements>,
) {
    let life = |slot: &Slot| if target.aliasing { (slot.first as usize, slot.last as usize) } else { (0, 0) };
    let mut waiting: Vec<_> = order.iter().map(|turn| turn.2 as usize).collect();
    let lives = waiting.iter().map(|&index| life(&slots[index]));
    let (levels, longest) =
        lives.fold((0, 1), |(levels, longest), (first, last)| (levels.max(last + 1), longest.max(last - first + 1)));
    while !waiting.is_empty() {
        let alignment = target.granularity.max(256);
        let mut heap = vk::MemoryRequirements { size: 0, alignment, memory_type_bits: u32::MAX };
        occupancy.reset(levels, longest);
        waiting.retain(|&index| {
            let slot = &mut slots[index];
            let (is_first, size) = (heap.size == 0, slot.padded_size());
            if !is_first && slot.types & heap.memory_type_bits == 0 {
                return true;
            }
            occupancy.select(life(slot));
            let offset = occupancy.lowest_free(size, slot.alignment);
            if !is_first && offset + size > target.heap_limit.max(heap.size) {
                return true;
            }
            occupancy.occupy(offset, offset + size);
            (slot.heap, slot.offset) = (heaps.len() as u32, offset);
            heap.size = heap.size.max(offset + size);
            heap.alignment = heap.alignment.max(slot.alignment);
            heap.memory_type_bits &= slot.types;
            false
        });
        heap.size = heap.size.next_multiple_of(alignment);
        heaps.push(heap);
    }
}

/// Sorted byte ranges that neither overlap nor touch.
#[derive(Default)]
struct Ranges(Vec<(u64, u64)>);

impl Ranges {
    /// How many ranges end before `offset`. Most lists are so short that counting beats searching.
    #[inline]
    fn before(&self, offset: u64) -> usize {
        match self.0.len() {
            ..=8 => self.0.iter().filter(|range| range.1 < offset).count(),
            _ => self.0.partition_point(|range| range.1 < offset),
        }
    }

    /// The lowest aligned offset, from `offset` on, at which `size` bytes are free.
    #[inline]
    fn skip(&self, mut offset: u64, size: u64, alignment: u64) -> u64 {
        for &(start, end) in &self.0[self.before(offset + 1)..] {
            if start >= offset + size {
                break;
            }
            offset = offset.max((end + alignment - 1) & !(alignment - 1));
        }
        offset
    }

    #[inline]
    fn add(&mut self, start: u64, end: u64) {
        let first = self.before(start);
        let count = self.0[first..].iter().take_while(|range| range.0 <= end).count();
        if count == 0 {
            self.0.insert(first, (start, end));
            return;
        }
        self.0[first] = (start.min(self.0[first].0), end.max(self.0[first + count - 1].1));
        if count > 1 {
            self.0.drain(first + 1..first + count);
        }
    }
}

/// What is taken within some levels.
#[derive(Default)]
struct Node {
    /// In any of them.
    any: Ranges,
    /// By the slots that are filed here, which live through all of them. Unused for single levels.
    all: Ranges,
}

/// Each node of a tier spans 16 of the tier below.
const TIER_BITS: usize = 4;

/// Which bytes of one heap are taken in which levels: a wide segment tree, so that a long life costs little more
/// than a short one.
#[derive(Default)]
pub(super) struct Occupancy {
    nodes: Vec<Node>,
    /// Where each tier starts in `nodes`.
    tiers: Vec<usize>,
    /// The fewest nodes that make up the selected life, and those that it covers in part.
    within: Vec<usize>,
    across: Vec<usize>,
}

impl Occupancy {
    fn reset(&mut self, levels: usize, longest_life: usize) {
        self.tiers.clear();
        let mut count = 0;
        for tier in 0..=(longest_life / 4).max(1).ilog2() as usize / TIER_BITS {
            self.tiers.push(count);
            count += (levels >> (tier * TIER_BITS)) + 1;
        }
        self.nodes.resize_with(count, Node::default);
        for node in &mut self.nodes {
            node.any.0.clear();
            node.all.0.clear();
        }
    }

    #[inline]
    fn select(&mut self, (first, last): (usize, usize)) {
        self.within.clear();
        self.across.clear();
        let covered = |shift: usize| ((first + (1 << shift) - 1) >> shift)..((last + 1) >> shift);
        for (tier, &base) in self.tiers.iter().enumerate() {
            let shift = tier * TIER_BITS;
            let (own, above) = (covered(shift), covered(shift + TIER_BITS));
            if tier + 1 == self.tiers.len() || above.is_empty() {
                self.within.extend(base + own.start..base + own.end);
            } else {
                self.within.extend(base + own.start..base + (above.start << TIER_BITS));
                self.within.extend(base + (above.end << TIER_BITS)..base + own.end);
            }
            for end in [first >> shift, last >> shift] {
                if !own.contains(&end) && self.across.last() != Some(&(base + end)) {
                    self.across.push(base + end);
                }
            }
        }
    }

    #[inline]
    fn lowest_free(&self, size: u64, alignment: u64) -> u64 {
        let count = self.within.len() + self.across.len();
        // It goes round the lists until all of them in a row have accepted one offset.
        let (mut offset, mut accepted, mut turn) = (0, 0, 0);
        while accepted < count {
            let ranges = match self.within.get(turn) {
                Some(&node) => &self.nodes[node].any,
                None => &self.nodes[self.across[turn - self.within.len()]].all,
            };
            let free = ranges.skip(offset, size, alignment);
            accepted = if free == offset { accepted + 1 } else { 1 };
            (offset, turn) = (free, if turn + 1 == count { 0 } else { turn + 1 });
        }
        offset
    }

    #[inline]
    fn occupy(&mut self, start: u64, end: u64) {
        let upper_tiers = self.tiers.get(1).copied().unwrap_or(usize::MAX);
        for &node in self.within.iter().chain(&self.across) {
            self.nodes[node].any.add(start, end);
        }
        for &node in self.within.iter().filter(|&&node| node >= upper_tiers) {
            self.nodes[node].all.add(start, end);
        }
    }
}
