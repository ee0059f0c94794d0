//! From the shape of a frame to a plan. No device is involved.
//!
//! Passes are culled, then put in levels such that each depends only on lower ones. The passes of one level on one
//! queue are a step, which has one barrier before it. A queue's steps are cut into batches where they wait or are
//! waited for.
//!
//! Every queue starts its frame with a barrier against all its earlier work. So between frames only layouts,
//! ownership and the other queues need tracking, and a plan fits whichever frame came before.
#![forbid(unsafe_code)]

mod batch;
mod cells;
mod cull;
mod place;
mod plan;
mod schedule;
mod sync;

use ash::vk;

pub(crate) use plan::*;

use crate::{
    Queue,
    declare::{NONE, ResourceShape, Shape},
    desc::Desc,
};

/// What compiling needs to know of the device and the host's wishes.
pub(crate) struct Target {
    /// The family of each queue.
    pub(crate) families: [u32; 3],
    /// `bufferImageGranularity`.
    pub(crate) granularity: u64,
    /// The size past which another heap is begun.
    pub(crate) heap_limit: u64,
    /// A bit for each device-local memory type.
    pub(crate) local_types: u32,
    pub(crate) aliasing: bool,
    pub(crate) poison: bool,
}

pub(crate) enum Fault {
    ReadBeforeWrite { access: u32 },
    Unsupported { resource: u32, reason: String },
}

/// Working memory that is kept between compiles.
#[derive(Default)]
pub(crate) struct Compiler {
    cells: cells::Cells,
    dag: cull::Dag,
    occupancy: place::Occupancy,
}

/// How the passes that run use one resource.
#[derive(Clone, Copy)]
struct Use {
    /// The first and last level.
    first: u32,
    last: u32,
    /// The first and last level of the graphics queue that may run while it is in use.
    overlaps: (u32, u32),
    flags: u32,
    queues: u8,
    written: bool,
}

impl Compiler {
    pub(crate) fn compile(
        &mut self,
        shape: &Shape,
        target: &Target,
        mut requirements: impl FnMut(&Desc) -> Result<vk::MemoryRequirements, String>,
    ) -> Result<Plan, Fault> {
        self.cells.divide(shape);
        let live = cull::cull(shape, &self.cells, &mut self.dag)?;
        let schedule = schedule::schedule(shape, &self.cells, &live);
        let uses = uses(shape, &schedule);

        let mut slots = Vec::with_capacity(shape.resources.len());
        let mut transient_queues = 0;
        for (index, (resource, used)) in shape.resources.iter().zip(&uses).enumerate() {
            let (ResourceShape::Transient { desc, .. }, 1..) = (resource, used.queues) else { continue };
            let resource = index as u32;
            let needs =
                requirements(&desc.with_usage(used.flags)).map_err(|reason| Fault::Unsupported { resource, reason })?;
            // Sharing memory must not make queues wait for each other. So what one queue alone uses shares with that
            // queue's, and the rest keeps clear of all graphics work that it may overlap.
            let own_queue = Queue::ALL.into_iter().find(|queue| queue.bit() == used.queues);
            let (first, last) = if own_queue.is_some() { (used.first, used.last) } else { used.overlaps };
            let local = needs.memory_type_bits & target.local_types;
            transient_queues |= used.queues;
            slots.push(Slot {
                resource,
                usage: used.flags,
                first,
                last,
                queue: own_queue.unwrap_or(Queue::Graphics),
                size: needs.size,
                alignment: needs.alignment.max(target.granularity).max(4),
                types: if local == 0 { needs.memory_type_bits } else { local },
                heap: NONE,
                offset: 0,
            });
        }
        let heaps = place::place(&mut slots, target, &mut self.occupancy);

        let mut plan = Plan { slots, heaps, transient_queues, ..Plan::default() };
        (plan.levels, plan.stored) = (schedule.levels, schedule.stored);
        sync::synchronize(shape, target, &self.cells, &uses, &mut plan);
        batch::form_batches(&mut plan);
        plan.summarize(schedule.depth);
        Ok(plan)
    }
}

fn uses(shape: &Shape, schedule: &schedule::Schedule) -> Vec<Use> {
    let unused = Use { first: NONE, last: 0, overlaps: (NONE, 0), flags: 0, queues: 0, written: false };
    let mut uses = vec![unused; shape.resources.len()];
    for (pass, &level) in schedule.levels.iter().enumerate().filter(|&(_, &level)| level != NONE) {
        let queue = shape.passes[pass].queue;
        let overlaps = if queue == Queue::Graphics {
            (level, level)
        } else {
            (schedule.forks[pass] + 1, schedule.joins[pass] - 1)
        };
        for access in &shape.accesses[shape.accesses_of(pass)] {
            let used = &mut uses[access.resource as usize];
            used.first = used.first.min(level);
            used.last = used.last.max(level);
            used.overlaps = (used.overlaps.0.min(overlaps.0), used.overlaps.1.max(overlaps.1));
            used.flags |= access.flags.usage;
            used.queues |= queue.bit();
            used.written |= access.verb != crate::declare::Verb::Read;
        }
    }
    uses
}
