//! The level of each pass.
//!
//! The accesses to a cell fall into runs: one write, or reads that agree on layout and owner. Each run must follow the
//! one before. A pass goes as early as that allows, so that independent work overlaps, unless all that it would gain
//! is to keep its output alive for longer.

use std::hint::select_unpredictable;

use super::cells::{Cells, Touch};
use crate::{
    Queue,
    declare::{NONE, Shape, Verb},
};

pub(super) struct Schedule {
    /// For each pass, from 1. `NONE` if it is culled.
    pub(super) levels: Vec<u32>,
    /// For each pass, a level of the graphics queue that it has waited for, and the level that waits for it.
    pub(super) forks: Vec<u32>,
    pub(super) joins: Vec<u32>,
    /// For each access, whether anything needs the contents that it leaves.
    pub(super) stored: Vec<bool>,
    /// The highest level.
    pub(super) depth: u32,
}

/// What the reads of one run have in common: a layout and an owner. One number, since it is compared so often.
type Kind = u64;
const WRITE: Kind = u64::MAX;

#[inline]
fn kind(shape: &Shape, touch: &Touch, queue: Queue) -> Kind {
    let access = &shape.accesses[touch.access as usize];
    let owner = queue != Queue::Graphics && shape.resources[access.resource as usize].is_exclusive();
    let read = u64::from(access.flags.layout.as_raw() as u32) << 2 | if owner { queue as u64 } else { 0 };
    select_unpredictable(access.verb == Verb::Read, read, WRITE)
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
        Self { kind: WRITE, latest: value, before: value }
    }

    #[inline]
    fn continues(&self, kind: Kind) -> bool {
        (kind != WRITE) & (kind == self.kind)
    }

    /// The value of the run that an access of this kind must keep clear of.
    #[inline]
    fn neighbour(&self, kind: Kind) -> T {
        select_unpredictable(self.continues(kind), self.before, self.latest)
    }

    #[inline]
    fn add(&mut self, kind: Kind, value: T, merge: impl Fn(T, T) -> T) {
        let latest = select_unpredictable(self.continues(kind), merge(self.latest, value), value);
        *self = Self { kind, latest, before: self.neighbour(kind) };
    }
}

pub(super) fn schedule(shape: &Shape, cells: &Cells, live: &[bool]) -> Schedule {
    let (levels, stored) = (vec![NONE; live.len()], vec![false; shape.accesses.len()]);
    let mut schedule = Schedule { levels, forks: vec![0; live.len()], joins: vec![0; live.len()], stored, depth: 0 };
    sweep_forward(shape, cells, live, &mut schedule);
    sweep_back(shape, cells, &mut schedule);
    schedule
}

/// Puts each pass as early as it can go, and finds the forks.
fn sweep_forward(shape: &Shape, cells: &Cells, live: &[bool], schedule: &mut Schedule) {
    let max = |a: (u32, u32), b: (u32, u32)| (a.0.max(b.0), a.1.max(b.1));
    // (level, fork) of the passes that precede.
    let mut runs = vec![Runs::new((0, 0)); cells.count];
    let (mut floor, mut last_kept) = (1, 1);
    for (index, pass) in shape.passes.iter().enumerate() {
        if pass.fence {
            // Within a level, passes are recorded in the order declared.
            floor = floor.max(schedule.depth);
        }
        if !live[index] {
            continue;
        }
        let mut before = (0, 0);
        for touch in cells.of_pass(index) {
            before = max(before, runs[touch.cell as usize].neighbour(kind(shape, touch, pass.queue)));
        }
        let mut level = floor.max(before.0 + 1);
        if pass.keep {
            level = level.max(last_kept);
            last_kept = level;
        }
        let fork = if pass.queue == Queue::Graphics { level } else { before.1 };
        for touch in cells.of_pass(index) {
            runs[touch.cell as usize].add(kind(shape, touch, pass.queue), (level, fork), max);
        }
        (schedule.levels[index], schedule.forks[index]) = (level, fork);
        schedule.depth = schedule.depth.max(level);
    }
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
