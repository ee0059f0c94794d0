//! The result of compiling.

use std::ops::{BitOrAssign, Range};

use ash::vk::{self, AccessFlags as A, PipelineStageFlags as S};

use crate::{PlanSummary, Queue, declare::NONE, handle::Subresources, report::Cause};

/// One side of a barrier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scope {
    pub(crate) stages: S,
    pub(crate) access: A,
}

impl Scope {
    pub(crate) const ALL_WRITES: Self = Self { stages: S::ALL_COMMANDS, access: A::MEMORY_WRITE };
    pub(crate) const ALL: Self =
        Self { stages: S::ALL_COMMANDS, access: A::from_raw(A::MEMORY_READ.as_raw() | A::MEMORY_WRITE.as_raw()) };
    pub(crate) const HOST_READS: Self = Self { stages: S::HOST, access: A::HOST_READ };

    pub(crate) fn is_empty(self) -> bool {
        self.stages.is_empty()
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.stages.contains(other.stages) && self.access.contains(other.access)
    }

    pub(crate) fn to_vk(self) -> (vk::PipelineStageFlags2, vk::AccessFlags2) {
        let (stages, access) = (self.stages.as_raw().into(), self.access.as_raw().into());
        (vk::PipelineStageFlags2::from_raw(stages), vk::AccessFlags2::from_raw(access))
    }
}

impl BitOrAssign for Scope {
    fn bitor_assign(&mut self, other: Self) {
        self.stages |= other.stages;
        self.access |= other.access;
    }
}

/// Steps below this index stand for each queue's earlier frames. They are recorded only if they have work to do.
pub(crate) const OPENING_STEPS: u32 = 3;

/// A barrier, the passes of one level on one queue, and the release of what other families take over next.
#[derive(Clone)]
pub(crate) struct Step {
    pub(crate) queue: Queue,
    pub(crate) level: u32,
    pub(crate) is_recorded: bool,
    /// The step to wait for on each queue.
    pub(crate) waits: [Option<u32>; 3],
    /// The global memory barrier, unless `src` is empty.
    pub(crate) src: Scope,
    pub(crate) dst: Scope,
    /// Ranges of [`Plan::transitions`], [`Plan::order`] and [`Plan::releases`].
    pub(crate) transitions: Range<u32>,
    pub(crate) passes: Range<u32>,
    pub(crate) releases: Range<u32>,
}

impl Step {
    pub(crate) fn has_barrier(&self) -> bool {
        !self.src.is_empty() || !self.transitions.is_empty()
    }
}

/// A change of layout, of owner, or of both.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Transition {
    pub(crate) step: u32,
    pub(crate) resource: u32,
    pub(crate) range: Subresources,
    pub(crate) old: vk::ImageLayout,
    pub(crate) new: vk::ImageLayout,
    pub(crate) src: Scope,
    pub(crate) dst: Scope,
    /// If ownership changes, the step that releases it, and what the release waits for.
    pub(crate) release: Option<(u32, Scope)>,
}

/// One command buffer: the recorded steps of `queue` within `steps`.
pub(crate) struct Batch {
    pub(crate) queue: Queue,
    pub(crate) steps: Range<u32>,
    /// For each queue, how many of its batches of this frame must have finished. 0 waits for its earlier frames.
    pub(crate) waits: [Option<u32>; 3],
}

/// A transient that is used, and its place.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) resource: u32,
    /// The inferred usage flags.
    pub(crate) usage: u32,
    /// The first and last level for which it holds its memory.
    pub(crate) first: u32,
    pub(crate) last: u32,
    /// It shares heaps only with slots of the same queue.
    pub(crate) queue: Queue,
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    pub(crate) types: u32,
    pub(crate) heap: u32,
    pub(crate) offset: u64,
}

impl Slot {
    #[inline]
    pub(super) fn padded_size(&self) -> u64 {
        (self.size + self.alignment - 1) & !(self.alignment - 1)
    }
}

/// The most that the slots alive in any one level add up to.
pub(super) fn peak_bytes<'a>(slots: impl IntoIterator<Item = &'a Slot>, size: impl Fn(&Slot) -> u64) -> u64 {
    // For each level, the bytes that begin and end their lives in it.
    let mut levels = Vec::new();
    for slot in slots {
        levels.resize(levels.len().max(slot.last as usize + 1), (0, 0));
        levels[slot.first as usize].0 += size(slot);
        levels[slot.last as usize].1 += size(slot);
    }
    levels.into_iter().fold((0, 0), |(peak, live), (born, dying)| (peak.max(live + born), live + born - dying)).0
}

/// The state in which a frame leaves a long-lived resource.
pub(crate) struct Outcome {
    pub(crate) resource: u32,
    pub(crate) layout: vk::ImageLayout,
    pub(crate) written: bool,
    /// The last queue of this frame to write it or take it over.
    pub(crate) writer: Option<Queue>,
    /// The queues that read it after that.
    pub(crate) readers: u8,
}

/// Why a step has a barrier or a wait.
pub(crate) struct Reason {
    pub(crate) step: u32,
    pub(crate) resource: u32,
    /// The pass that needs it, or `NONE` for the end of the frame.
    pub(crate) pass: u32,
    /// The latest pass that it waits for, or `NONE`.
    pub(crate) after: u32,
    pub(crate) cause: Cause,
}

#[derive(Default)]
pub(crate) struct Plan {
    /// For each pass, from 1. `NONE` if it is culled.
    pub(crate) levels: Vec<u32>,
    /// For each access, whether anything needs the contents that it leaves.
    pub(crate) stored: Vec<bool>,
    /// The passes that run, step by step.
    pub(crate) order: Vec<u32>,
    /// By level, then by queue.
    pub(crate) steps: Vec<Step>,
    /// The step that hands resources back to the host, if there are any.
    pub(crate) closing: Option<u32>,
    pub(crate) transitions: Vec<Transition>,
    /// Indices of the transitions that change ownership, by releasing step.
    pub(crate) releases: Vec<u32>,
    /// In the order of submission.
    pub(crate) batches: Vec<Batch>,
    /// (step, resource): the step waits for the host's semaphore on the resource. Sorted.
    pub(crate) guards: Vec<(u32, u32)>,
    /// (step, slot): the slot's memory is filled with junk after the step. Sorted.
    pub(crate) poisons: Vec<(u32, u32)>,
    pub(crate) slots: Vec<Slot>,
    pub(crate) heaps: Vec<vk::MemoryRequirements>,
    pub(crate) transient_queues: u8,
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) reasons: Vec<Reason>,
    pub(crate) summary: PlanSummary,
}

pub(crate) fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// The second halves of those sorted pairs whose first half is `step`.
pub(crate) fn at_step(pairs: &[(u32, u32)], step: u32) -> impl Iterator<Item = u32> {
    pairs[pairs.partition_point(|pair| pair.0 < step)..]
        .iter()
        .take_while(move |pair| pair.0 == step)
        .map(|pair| pair.1)
}

impl Plan {
    pub(crate) fn steps_of(&self, batch: &Batch) -> impl Iterator<Item = (u32, &Step)> {
        let steps = batch.steps.clone().zip(&self.steps[span(&batch.steps)]);
        steps.filter(|(_, step)| step.queue == batch.queue)
    }

    pub(super) fn summarize(&mut self, levels: u32) {
        let barriers =
            self.steps.iter().map(|step| u32::from(step.has_barrier()) + u32::from(!step.releases.is_empty()));
        self.summary = PlanSummary {
            passes: self.order.len() as u32,
            culled_passes: self.levels.iter().filter(|&&level| level == NONE).count() as u32,
            scopes: 0,
            levels,
            batches: self.batches.len() as u32,
            barriers: barriers.sum(),
            transient_bytes: self.heaps.iter().map(|heap| heap.size).sum(),
            peak_live_bytes: peak_bytes(&self.slots, |slot| slot.size),
            unaliased_bytes: self.slots.iter().map(|slot| slot.size).sum(),
        };
    }
}
