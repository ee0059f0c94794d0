//! The level of each pass.
//!
//! The accesses to a cell fall into runs: one write, or reads that agree on layout and owner. Each run must follow the
//! one before. A pass goes as early as that allows, so that independent work overlaps, unless all that it would gain
//! is to keep its output alive for longer.

use ash::vk;

use super::cells::{Cells, Touch};
use crate::{
    Queue,
    declare::{NONE, Shape, Verb},
};

pub(super) struct Schedule {
    /// For each pass, from 1. `NONE` if it is culled.
    pub(super) levels: Vec<u32>,
    /// For each pass, the level by which the graphics queue has waited for it.
    pub(super) joins: Vec<u32>,
    /// For each access, whether anything needs the contents that it leaves.
    pub(super) stored: Vec<bool>,
    /// The highest level.
    pub(super) depth: u32,
}

/// What the reads of one run have in common. `None` for a write.
type Kind = Option<(vk::ImageLayout, Queue)>;

#[inline]
fn kind(shape: &Shape, touch: &Touch, queue: Queue) -> Kind {
    let access = &shape.accesses[touch.access as usize];
    let owner = queue != Queue::Graphics && shape.resources[access.resource as usize].is_exclusive();
    (access.verb == Verb::Read).then_some((access.flags.layout, if owner { queue } else { Queue::Graphics }))
}

/// A cell's latest two runs in a sweep, each reduced to one value.
#[derive(Clone, Copy)]
struct Runs<T> {
    kind: Kind,
    latest: T,
    before: T,
}

impl<T: Copy> Runs<T> {
    fn new(value: T) -> Self {
        Self { kind: None, latest: value, before: value }
    }

    /// The value of the run that an access of this kind must keep clear of.
    #[inline]
    fn neighbour(&self, kind: Kind) -> T {
        if kind.is_some() && kind == self.kind { self.before } else { self.latest }
    }

    #[inline]
    fn add(&mut self, kind: Kind, value: T, merge: impl Fn(T, T) -> T) {
        if kind.is_some() && kind == self.kind {
            self.latest = merge(self.latest, value);
        } else {
            *self = Self { kind, latest: value, before: self.latest };
        }
    }
}

pub(super) fn schedule(shape: &Shape, cells: &Cells, live: &[bool]) -> Schedule {
    let (levels, depth) = earliest(shape, cells, live);
    let (joins, stored) = (vec![0; levels.len()], vec![false; shape.accesses.len()]);
    let mut schedule = Schedule { levels, joins, stored, depth };
    sweep_back(shape, cells, &mut schedule);
    schedule
}

fn earliest(shape: &Shape, cells: &Cells, live: &[bool]) -> (Vec<u32>, u32) {
    let mut runs = vec![Runs::new(0); cells.count];
    let mut levels = vec![NONE; live.len()];
    let (mut depth, mut floor, mut last_kept) = (0, 1, 1);
    for (index, pass) in shape.passes.iter().enumerate() {
        if pass.fence {
            // Within a level, passes are recorded in the order declared.
            floor = floor.max(depth);
        }
        if !live[index] {
            continue;
        }
        let mut level = if pass.keep { floor.max(last_kept) } else { floor };
        for touch in cells.of_pass(index) {
            level = level.max(runs[touch.cell as usize].neighbour(kind(shape, touch, pass.queue)) + 1);
        }
        for touch in cells.of_pass(index) {
            runs[touch.cell as usize].add(kind(shape, touch, pass.queue), level, u32::max);
        }
        if pass.keep {
            last_kept = level;
        }
        levels[index] = level;
        depth = depth.max(level);
    }
    (levels, depth)
}

/// Moves late the passes that only fill transients, and finds the joins and what must be stored.
fn sweep_back(shape: &Shape, cells: &Cells, schedule: &mut Schedule) {
    let min = |a: (u32, u32), b: (u32, u32)| (a.0.min(b.0), a.1.min(b.1));
    let end = schedule.depth + 1;
    // (level, join) of the passes that follow.
    let mut runs = vec![Runs::new((end, end)); cells.count];
    let mut needed = vec![false; cells.count];
    let (mut lowest, mut ceiling) = (schedule.depth, schedule.depth);
    for (index, pass) in shape.passes.iter().enumerate().rev() {
        if schedule.levels[index] != NONE {
            let mut next = (end, end);
            let mut can_wait = pass.queue == Queue::Graphics && !pass.keep;
            for touch in cells.of_pass(index) {
                let access = &shape.accesses[touch.access as usize];
                let is_import = shape.resources[access.resource as usize].import().is_some();
                next = min(next, runs[touch.cell as usize].neighbour(kind(shape, touch, pass.queue)));
                can_wait &= is_import == (access.verb == Verb::Read);
                let needed = &mut needed[touch.cell as usize];
                schedule.stored[touch.access as usize] |= *needed || is_import;
                *needed = access.verb != Verb::Overwrite;
            }
            let level = if can_wait { ceiling.min(next.0 - 1) } else { schedule.levels[index] };
            let join = if pass.queue == Queue::Graphics { level } else { next.1 };
            for touch in cells.of_pass(index) {
                runs[touch.cell as usize].add(kind(shape, touch, pass.queue), (level, join), min);
            }
            (schedule.levels[index], schedule.joins[index]) = (level, join);
            lowest = lowest.min(level);
        }
        if pass.fence {
            ceiling = lowest;
        }
    }
}
