//! Barriers, waits and ownership transfers, found by walking the steps in order with the state of every cell.

use std::hint::select_unpredictable;

use ash::vk::{self, AccessFlags as A, ImageLayout as Layout};

use super::{OPENING_STEPS, Outcome, Plan, Reason, Scope, Slot, Step, Target, Transition, Use, cells::Cells};
use crate::{
    Queue,
    declare::{ImportShape, NONE, Shape, Verb},
    report::Cause,
};

const WRITES: A = A::from_raw(
    A::SHADER_WRITE.as_raw()
        | A::COLOR_ATTACHMENT_WRITE.as_raw()
        | A::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw()
        | A::TRANSFER_WRITE.as_raw()
        | A::MEMORY_WRITE.as_raw(),
);

/// Work on one queue that later work may have to wait for.
#[derive(Clone, Copy)]
struct Work {
    /// The latest step and pass of it. `step` is `NONE` if there is no work.
    step: u32,
    pass: u32,
    /// Its stages, and the writes that it must make available.
    scope: Scope,
}

impl Work {
    const NONE: Self = Self::before_frame(NONE);

    /// A queue's earlier frames. On that queue, the frame's first barrier deals with them.
    const fn before_frame(step: u32) -> Self {
        Self { step, pass: NONE, scope: Scope { stages: vk::PipelineStageFlags::empty(), access: A::empty() } }
    }

    #[inline]
    fn merge(&mut self, other: Self) {
        // Adding 1 turns `NONE` into the earliest step of all.
        let is_later = other.step.wrapping_add(1) >= self.step.wrapping_add(1);
        (self.step, self.pass) = select_unpredictable(is_later, (other.step, other.pass), (self.step, self.pass));
        self.scope |= other.scope;
    }
}

#[derive(Clone, Copy)]
struct Cell {
    layout: Layout,
    /// The last write, change of layout or change of owner. Its queue owns an exclusive resource.
    write: Work,
    /// For each queue, the reads since; before a transient's first use, all work on what was in its memory.
    reads: [Work; 3],
    /// Every stage and access in it has seen `write`, on that write's queue.
    visible: Scope,
    /// The transition that `write` stands for, if any.
    transition: u32,
}

/// One use of one cell.
struct Request {
    resource: u32,
    cell: u32,
    pass: u32,
    verb: Verb,
    layout: Layout,
    scope: Scope,
}

struct Walk<'a> {
    shape: &'a Shape,
    target: &'a Target,
    cells: &'a Cells,
    plan: &'a mut Plan,
    states: Vec<Cell>,
    /// For each heap, sorted (start, end, resource): the latest transient in each of its bytes.
    tenants: Vec<Vec<(u64, u64, u32)>>,
    /// For each resource, what must be done at its first use.
    arrivals: Vec<Arrival>,
}

#[derive(Clone, Copy)]
enum Arrival {
    Nothing,
    TakeMemory { slot: u32 },
    WaitForHost,
}

pub(super) fn synchronize(shape: &Shape, target: &Target, cells: &Cells, uses: &[Use], plan: &mut Plan) {
    let blank = Cell {
        layout: Layout::UNDEFINED,
        write: Work::NONE,
        reads: [Work::NONE; 3],
        visible: Scope::default(),
        transition: NONE,
    };
    let mut arrivals = vec![Arrival::Nothing; shape.resources.len()];
    for (slot, placed) in (0..).zip(&plan.slots) {
        arrivals[placed.resource as usize] = Arrival::TakeMemory { slot };
    }
    let live = plan.levels.iter().zip(0u32..).filter(|&(&level, _)| level != NONE);
    let mut order: Vec<_> = live.map(|(&level, pass)| (level, shape.passes[pass as usize].queue, pass)).collect();
    order.sort_unstable_by_key(|&(level, queue, pass)| u64::from(level) << 34 | (queue as u64) << 32 | u64::from(pass));
    plan.order.reserve(order.len());
    plan.reasons.reserve(shape.accesses.len());
    plan.transitions.reserve(shape.accesses.len() / 2);

    let (states, tenants) = (vec![blank; cells.count], vec![Vec::new(); plan.heaps.len()]);
    let mut walk = Walk { shape, target, cells, plan, states, tenants, arrivals };
    for queue in Queue::ALL {
        walk.begin_step(queue, 0);
    }
    let imports = || (0u32..).zip(&shape.resources).filter_map(|(index, resource)| Some((index, resource.import()?)));
    imports().for_each(|(resource, import)| walk.open(resource, import, &uses[resource as usize]));
    for step in order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        walk.begin_step(step[0].1, step[0].0);
        step.iter().for_each(|&(.., pass)| walk.run(pass));
    }
    imports().for_each(|(resource, import)| walk.close(resource, import, &uses[resource as usize]));
    if target.poison {
        walk.poison();
    }
}

impl Walk<'_> {
    fn begin_step(&mut self, queue: Queue, level: u32) {
        let next = self.plan.order.len() as u32;
        self.plan.steps.push(Step {
            queue,
            level,
            is_recorded: level > 0,
            waits: [None; 3],
            src: Scope::default(),
            dst: Scope::default(),
            transitions: 0..0,
            passes: next..next,
            releases: 0..0,
        });
    }

    #[inline]
    fn step(&self) -> u32 {
        self.plan.steps.len() as u32 - 1
    }

    #[inline]
    fn queue_of(&self, work: Work) -> Option<Queue> {
        self.plan.steps.get(work.step as usize).map(|step| step.queue)
    }

    /// Sets an import's cells to the state that it comes in.
    fn open(&mut self, resource: u32, import: &ImportShape, used: &Use) {
        for cell in &mut self.states[self.cells.of_resource(resource)] {
            cell.layout = import.layout;
            cell.write = import.writer.map_or(Work::NONE, |queue| Work::before_frame(queue as u32));
            cell.reads = earlier_frames(import.readers);
        }
        // Other queues must follow the host's own submissions, which only a new signal of the graphics queue covers.
        let leaves_graphics = import.raw && used.queues & !Queue::Graphics.bit() != 0;
        self.plan.steps[0].is_recorded |= leaves_graphics;
        match (import.guarded, leaves_graphics) {
            (true, true) => self.plan.guards.push((0, resource)),
            (true, false) => self.arrivals[resource as usize] = Arrival::WaitForHost,
            (false, _) => {}
        }
    }

    fn run(&mut self, pass: u32) {
        self.plan.order.push(pass);
        let step = self.step();
        self.plan.steps[step as usize].passes.end += 1;
        for touch in self.cells.of_pass(pass as usize) {
            let access = &self.shape.accesses[touch.access as usize];
            let scope = Scope { stages: access.flags.stages, access: access.flags.access };
            let (resource, verb, layout) = (access.resource, access.verb, access.flags.layout);
            self.serve(&Request { resource, cell: touch.cell, pass, verb, layout, scope });
        }
    }

    /// Hands an import back where that is asked for, or where its parts would otherwise end in different states.
    fn close(&mut self, resource: u32, import: &ImportShape, used: &Use) {
        let cells = self.cells.of_resource(resource);
        let states = &self.states[cells.clone()];
        let key = |cell: &Cell| (cell.layout, self.queue_of(cell.write));
        let is_mixed = states.iter().any(|cell| key(cell) != key(&states[0]));
        if import.export.is_some() || is_mixed || (import.mapped && used.written) {
            let layouts = import.export.into_iter().chain(is_mixed.then_some(import.layout));
            let usable = |layout: &Layout| !matches!(*layout, Layout::UNDEFINED | Layout::PREINITIALIZED);
            let layout = layouts.chain(states.iter().map(|cell| cell.layout)).find(usable).unwrap_or(import.layout);
            if self.plan.closing.is_none() {
                self.begin_step(Queue::Graphics, self.plan.steps[self.step() as usize].level + 1);
                self.plan.closing = Some(self.step());
            }
            for cell in cells.start as u32..cells.end as u32 {
                self.serve(&Request { resource, cell, pass: NONE, verb: Verb::Modify, layout, scope: Scope::ALL });
            }
        }

        let cell = &self.states[cells.start];
        let is_new = |work: &Work| work.step != NONE && work.step >= OPENING_STEPS;
        let readers = Queue::ALL.into_iter().filter(|&queue| is_new(&cell.reads[queue as usize]));
        self.plan.outcomes.push(Outcome {
            resource,
            layout: cell.layout,
            written: used.written,
            writer: self.queue_of(cell.write).filter(|_| is_new(&cell.write)),
            readers: readers.map(Queue::bit).sum(),
        });
    }

    /// Adds, for each queue, the work on a resource that nothing has waited for yet.
    #[inline]
    fn add_outstanding(&self, resource: u32, all: &mut [Work; 3]) {
        for cell in &self.states[self.cells.of_resource(resource)] {
            for (all, read) in all.iter_mut().zip(&cell.reads).filter(|(_, read)| read.step != NONE) {
                all.merge(*read);
            }
            if let Some(queue) = self.queue_of(cell.write) {
                all[queue as usize].merge(cell.write);
            }
        }
    }

    /// Moves a transient into its memory, behind whatever was there.
    fn take_memory(&mut self, slot: Slot) {
        let (start, end) = (slot.offset, slot.offset + slot.padded_size());
        let tenants = &self.tenants[slot.heap as usize];
        let first = tenants.partition_point(|tenant| tenant.1 <= start);
        let count = tenants[first..].iter().take_while(|tenant| tenant.0 < end).count();
        let evicted = &tenants[first..first + count];

        let mut before = earlier_frames(self.shape.transient_queues);
        evicted.iter().for_each(|tenant| self.add_outstanding(tenant.2, &mut before));
        self.states[self.cells.of_resource(slot.resource)].iter_mut().for_each(|cell| cell.reads = before);

        let left = evicted.first().filter(|tenant| tenant.0 < start).map(|tenant| (tenant.0, start, tenant.2));
        let right = evicted.last().filter(|tenant| tenant.1 > end).map(|tenant| (end, tenant.1, tenant.2));
        let tenants = &mut self.tenants[slot.heap as usize];
        let pieces = [left.unwrap_or_default(), (start, end, slot.resource), right.unwrap_or_default()];
        let last = 1 + usize::from(right.is_some());
        // A slice has an exact length, which lets `splice` move the tail only once.
        tenants.splice(first..first + count, pieces[usize::from(left.is_none())..=last].iter().copied());
    }

    /// Adds to the current step what a request needs, and updates the cell.
    #[inline]
    fn serve(&mut self, request: &Request) {
        let &Request { resource, pass, verb, layout, scope, .. } = request;
        let step = self.step();
        match std::mem::replace(&mut self.arrivals[resource as usize], Arrival::Nothing) {
            Arrival::Nothing => {}
            Arrival::TakeMemory { slot } => self.take_memory(self.plan.slots[slot as usize]),
            Arrival::WaitForHost => self.plan.guards.push((step, resource)),
        }
        let queue = self.plan.steps[step as usize].queue;
        let cell = &self.states[request.cell as usize];
        let writer = self.queue_of(cell.write);
        let shape = &self.shape.resources[resource as usize];
        let old_owner = writer.filter(|&writer| writer != queue && shape.is_exclusive());
        if verb != Verb::Read || cell.layout != layout || old_owner.is_some() {
            return self.change(request, old_owner);
        }

        let (write, mut visible) = (cell.write, cell.visible);
        if write.step == step {
            // A read in this step has changed the layout or owner, and its barrier serves this one too.
            visible |= scope;
            if let Some(transition) = self.plan.transitions.get_mut(cell.transition as usize) {
                transition.dst = visible;
            }
        } else if writer.is_some() && (writer != Some(queue) || !visible.contains(scope)) {
            let src = self.follow(write, queue);
            if !src.is_empty() {
                // A barrier serves every pairing of its stages and accesses, so `visible` must grow by whole barriers.
                visible |= scope;
                self.add_barrier(src, visible);
            }
            if !src.is_empty() || writer != Some(queue) {
                self.plan.reasons.push(Reason {
                    step,
                    resource,
                    pass,
                    after: write.pass,
                    cause: Cause::ReadAfterWrite,
                });
            }
        }
        let cell = &mut self.states[request.cell as usize];
        cell.visible = visible;
        cell.reads[queue as usize].merge(Work { step, pass, scope: Scope { access: A::empty(), ..scope } });
    }

    /// Serves a request that must follow all earlier work on its cell.
    #[inline]
    fn change(&mut self, request: &Request, old_owner: Option<Queue>) {
        let &Request { resource, pass, verb, layout, scope, .. } = request;
        let step = self.step();
        let queue = self.plan.steps[step as usize].queue;
        let cell = self.states[request.cell as usize];
        let (mut src, mut earlier) = (Scope::default(), Work::NONE);
        for work in [cell.write, cell.reads[0], cell.reads[1], cell.reads[2]] {
            if work.step != NONE {
                src |= self.follow(work, queue);
                earlier.merge(work);
            }
        }

        let shape = &self.shape.resources[resource as usize];
        let families = self.target.families;
        let crosses = old_owner.is_some_and(|owner| families[owner as usize] != families[queue as usize]);
        let keeps = verb != Verb::Overwrite && (!shape.is_image() || cell.layout != Layout::UNDEFINED);
        let release = (crosses && keeps)
            .then_some((earlier.step, if earlier.step < OPENING_STEPS { Scope::ALL_WRITES } else { earlier.scope }));
        let is_arrival = cell.write.step == NONE && shape.import().is_none();
        let mut transition = NONE;
        if cell.layout != layout || release.is_some() || (crosses && layout != Layout::UNDEFINED) {
            let old = if keeps { cell.layout } else { Layout::UNDEFINED };
            let range = self.cells.range(resource, request.cell, shape.whole());
            transition = self.plan.transitions.len() as u32;
            self.plan.transitions.push(Transition {
                step,
                resource,
                range,
                old,
                new: layout,
                src,
                dst: scope,
                release,
            });
        }
        // An image barrier does not flush what was written to its memory through other resources.
        if !src.is_empty() && (transition == NONE || (is_arrival && !src.access.is_empty())) {
            self.add_barrier(src, scope);
        }

        let cause = match () {
            () if is_arrival && earlier.pass != NONE => Some(Cause::Aliasing),
            () if release.is_some() => Some(Cause::Ownership),
            () if transition != NONE => Some(Cause::Layout),
            () if earlier.pass == NONE => None,
            () if earlier.step != cell.write.step => Some(Cause::WriteAfterRead),
            () if verb == Verb::Overwrite => Some(Cause::WriteAfterWrite),
            () => Some(Cause::ReadAfterWrite),
        };
        self.plan.reasons.extend(cause.map(|cause| Reason { step, resource, pass, after: earlier.pass, cause }));

        let write = Work { step, pass, scope: Scope { access: scope.access & WRITES, ..scope } };
        let mut cell = Cell { layout, write, reads: [Work::NONE; 3], visible: Scope::default(), transition };
        if verb == Verb::Read {
            (cell.reads[queue as usize], cell.visible) = (write, scope);
        }
        self.states[request.cell as usize] = cell;
    }

    /// Makes the current step, which is on `queue`, wait for `work` if that is on another. Otherwise returns what a
    /// barrier must wait for.
    #[inline]
    fn follow(&mut self, work: Work, queue: Queue) -> Scope {
        let other = self.plan.steps[work.step as usize].queue;
        if other == queue {
            return work.scope;
        }
        let step = self.step();
        let wait = &mut self.plan.steps[step as usize].waits[other as usize];
        *wait = (*wait).max(Some(work.step));
        Scope::default()
    }

    #[inline]
    fn add_barrier(&mut self, src: Scope, dst: Scope) {
        let step = self.plan.steps.last_mut().expect("the opening steps come first");
        step.src |= src;
        step.dst |= dst;
    }

    /// Finds the step after which each transient is dead, where its last uses are all on one queue.
    fn poison(&mut self) {
        for slot in 0..self.plan.slots.len() {
            let mut outstanding = [Work::NONE; 3];
            self.add_outstanding(self.plan.slots[slot].resource, &mut outstanding);
            let mut steps = outstanding.iter().map(|work| work.step).filter(|&step| step != NONE);
            if let (Some(step), None) = (steps.next(), steps.next()) {
                self.plan.poisons.push((step, slot as u32));
            }
        }
        self.plan.poisons.sort_unstable();
    }
}

#[inline]
fn earlier_frames(queues: u8) -> [Work; 3] {
    Queue::ALL.map(|queue| if queues & queue.bit() == 0 { Work::NONE } else { Work::before_frame(queue as u32) })
}
