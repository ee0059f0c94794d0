//! Replays a trace, keeping the state of every subresource and the owner of every byte.

use std::ops::Range;

use ash::vk::{self, ImageLayout as Layout};
use rustc_hash::FxHashMap;

use crate::{
    contents::{Expected, Version, expected},
    order::{Operation, split},
    trace::{Barrier, Command, Event, Object, Pass, Place, Submit, Trace, Use, places},
};

type Verdict = Result<(), String>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

#[derive(Default)]
struct State<'t> {
    layout: Layout,
    contents: Option<Version>,
    family: Option<u32>,
    /// A release that has yet to be acquired.
    released: Option<&'t Barrier>,
    /// What a write must come after. The writes among them are what a read must.
    operations: Vec<Operation<'t>>,
}

struct Tracked<'t> {
    object: &'t Object,
    /// The bytes that no other object has touched since this one did.
    holds: Vec<Range<u64>>,
}

#[derive(Default)]
struct Replay<'t> {
    expected: Expected,
    objects: FxHashMap<u64, Tracked<'t>>,
    states: FxHashMap<Place, State<'t>>,
    /// The highest value that a submission so far signals.
    signalled: FxHashMap<vk::Semaphore, u64>,
    /// Releases less acquisitions.
    unacquired: i64,
}

pub(crate) fn replay(trace: &Trace) -> Verdict {
    let mut replay = Replay { expected: expected(trace)?, ..Replay::default() };
    trace.events.iter().try_for_each(|event| match event {
        Event::Bind(object) => {
            replay.objects.insert(object.id, Tracked { object, holds: Vec::new() });
            Ok(())
        }
        Event::Destroy(id) => replay.destroy(*id),
        Event::Submit(submit) => replay.submit(submit),
        Event::HostWait(semaphore, value) => replay.host_wait(*semaphore, *value),
    })?;
    require!(replay.unacquired == 0, "something was released and never acquired");
    Ok(())
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start < b.end && b.start < a.end
}

fn covers(barrier: &Barrier, place: Place) -> bool {
    barrier.target.is_none_or(|(object, range)| object == place.0 && places(object, range).any(|own| own == place))
}

impl<'t> Replay<'t> {
    fn operations(&mut self) -> impl Iterator<Item = &mut Operation<'t>> {
        self.states.values_mut().flat_map(|state| &mut state.operations)
    }

    fn destroy(&mut self, id: u64) -> Verdict {
        for (_, tracked) in self.objects.extract_if(|_, tracked| tracked.object.id == id || tracked.object.memory == id)
        {
            for state in places(tracked.object.id, tracked.object.whole).filter_map(|place| self.states.remove(&place))
            {
                require!(
                    state.operations.is_empty(),
                    "object {id} is destroyed while `{}` uses it",
                    state.operations[0].name
                );
            }
        }
        Ok(())
    }

    fn host_wait(&mut self, semaphore: vk::Semaphore, value: u64) -> Verdict {
        require!(value <= self.signalled.get(&semaphore).copied().unwrap_or(0), "the CPU waits for ever");
        for state in self.states.values_mut() {
            for done in state.operations.extract_if(.., |operation| operation.is_signalled_by(semaphore, value)) {
                require!(!done.for_host || done.is_seen_by_host(), "the CPU cannot see what `{}` wrote", done.name);
            }
        }
        Ok(())
    }

    fn submit(&mut self, submit: &'t Submit) -> Verdict {
        for &wait in &submit.waits {
            let signalled = self.signalled.get(&wait.0).copied();
            require!(
                signalled.unwrap_or(0) >= wait.1,
                "a submission waits for {wait:?}, which nothing before it signals"
            );
            self.operations().for_each(|operation| operation.wait(submit.queue, wait));
        }
        for command in &submit.commands {
            match command {
                Command::Barriers(call) => self.barriers(submit, call)?,
                Command::Pass(pass) => {
                    self.pass(submit, pass).map_err(|fault| format!("`{}` {:?}: {fault}", pass.name, pass.order))?
                }
            }
        }
        for &signal in &submit.signals {
            let before = self.signalled.insert(signal.0, signal.1);
            require!(signal.1 == 0 || before < Some(signal.1), "a timeline is signalled out of order");
            self.operations().for_each(|operation| operation.signal(submit.queue, signal));
        }
        Ok(())
    }

    /// Gives an object all of its bytes. Whatever held them loses its contents, and its work becomes this one's to follow.
    fn take_bytes(&mut self, id: u64) -> Result<&'t Object, String> {
        let tracked = self.objects.get(&id).ok_or_else(|| format!("object {id} has no memory"))?;
        let (object, bytes) = (tracked.object, &tracked.object.bytes);
        if tracked.holds == [bytes.clone()] {
            return Ok(object);
        }
        let mut inherited = Vec::new();
        for other in self.objects.values_mut().filter(|other| other.object.memory == object.memory) {
            if other.holds.iter().any(|held| overlap(held, bytes)) {
                let states = places(other.object.id, other.object.whole).filter_map(|place| self.states.get(&place));
                inherited.extend(states.flat_map(|state| state.operations.iter().cloned()));
                let rest =
                    |held: &Range<u64>| [held.start..held.end.min(bytes.start), held.start.max(bytes.end)..held.end];
                other.holds = other.holds.iter().flat_map(rest).filter(|held| !held.is_empty()).collect();
            }
        }
        self.objects.insert(id, Tracked { object, holds: vec![bytes.clone()] });
        for place in places(id, object.whole) {
            self.states.insert(place, State { operations: inherited.clone(), ..State::default() });
        }
        Ok(object)
    }

    fn barriers(&mut self, submit: &Submit, call: &'t [Barrier]) -> Verdict {
        let mut changed: Vec<(Place, Operation<'t>)> = Vec::new();
        for barrier in call.iter().filter(|b| b.layouts[0] != b.layouts[1] || b.families[0] != b.families[1]) {
            let (id, range) = barrier.target.ok_or("a global barrier changes a layout")?;
            let object = self.take_bytes(id)?;
            self.unacquired +=
                i64::from(barrier.families[0] == submit.family) - i64::from(barrier.families[1] == submit.family);
            require!(range.aspect_mask == object.whole.aspect_mask, "a barrier misses an aspect of object {id}");
            for place in places(id, range) {
                require!(changed.iter().all(|other| other.0 != place), "one call changes {place:?} twice");
                let state = self.states.get_mut(&place).ok_or("a barrier is out of its image's bounds")?;
                let operation = transition(submit, call, barrier, object, place, state);
                changed.push((place, operation.map_err(|fault| format!("the transition of {place:?}: {fault}"))?));
            }
        }
        for (&place, state) in &mut self.states {
            for operation in &mut state.operations {
                operation.pass_barriers(submit.queue, call, |barrier| covers(barrier, place));
            }
        }
        for (place, operation) in changed {
            self.states.entry(place).or_default().operations = vec![operation];
        }
        Ok(())
    }

    fn pass(&mut self, submit: &Submit, pass: &'t Pass) -> Verdict {
        for used in &pass.uses {
            let object = self.take_bytes(used.object)?;
            for place in places(used.object, used.range) {
                self.access(submit, pass, used, object, place)
                    .map_err(|fault| format!("`{}` {place:?} {fault}", used.name))?;
            }
        }
        for attachment in &pass.attachments {
            let same = |used: &&Use| places(used.object, used.range).eq(places(attachment.object, attachment.range));
            let used = pass.uses.iter().find(same).ok_or("an attachment's view is of something undeclared")?;
            require!(attachment.layout == used.layout, "`{}` is attached in the wrong layout", used.name);
            require!(
                !used.needs_contents || attachment.load == vk::AttachmentLoadOp::LOAD,
                "`{}` is not loaded",
                used.name
            );
            require!(
                used.writes || attachment.store == vk::AttachmentStoreOp::NONE,
                "`{}` is stored, but only read",
                used.name
            );
            if attachment.store == vk::AttachmentStoreOp::DONT_CARE {
                places(used.object, used.range).for_each(|place| self.states.entry(place).or_default().contents = None);
            }
        }
        Ok(())
    }

    fn access(&mut self, submit: &Submit, pass: &'t Pass, used: &Use, object: &Object, place: Place) -> Verdict {
        let state = self.states.get_mut(&place).ok_or("is out of bounds")?;
        require!(state.layout == used.layout, "is in {:?}, not {:?}", state.layout, used.layout);
        require!(state.released.is_none(), "was released and not acquired");
        let expected = self.expected.get(&(pass.order, place)).copied();
        require!(expected.is_none() || state.contents == expected, "holds {:?}, not {expected:?}", state.contents);
        if object.exclusive {
            let is_foreign = state.family.replace(submit.family).is_some_and(|family| family != submit.family);
            let is_image = !object.whole.aspect_mask.is_empty();
            require!(!is_foreign || !(used.needs_contents || is_image), "belongs to another family");
        }

        let mut operations = Vec::new();
        for (stage, access) in split(used.stages, used.access) {
            for earlier in state.operations.iter().filter(|earlier| used.writes || earlier.writes) {
                let is_seen = earlier.is_seen_by(submit.queue, stage, access);
                require!(is_seen, "in {stage:?} races with, or cannot see, `{}`", earlier.name);
            }
            let mut operation = Operation::access(&pass.name, submit.queue, stage, access);
            operation.for_host = used.mapped && operation.writes;
            operations.push(operation);
        }
        if used.writes {
            state.contents = Some(pass.order);
            state.operations.clear();
        }
        state.operations.extend(operations);
        Ok(())
    }
}

/// Checks a change of layout or owner at one place, applies it, and returns it as an operation.
fn transition<'t>(
    submit: &Submit,
    call: &[Barrier],
    barrier: &'t Barrier,
    object: &Object,
    place: Place,
    state: &mut State<'t>,
) -> Result<Operation<'t>, String> {
    for earlier in &state.operations {
        require!(earlier.precedes(submit.queue, barrier.src.0), "it races with `{}`", earlier.name);
        let flushes = |other: &Barrier| covers(other, place) && earlier.is_flushed_by(submit.queue, other.src);
        require!(earlier.is_available() || call.iter().any(flushes), "what `{}` wrote is not available", earlier.name);
    }
    let ([old, new], [from, to]) = (barrier.layouts, barrier.families);
    if from != to && submit.family == to {
        let release = state.released.take().ok_or("it acquires what was not released")?;
        let parts = |barrier: &Barrier| barrier.target.into_iter().flat_map(|(id, range)| places(id, range));
        let is_match =
            (release.layouts, release.families) == ([old, new], [from, to]) && parts(release).eq(parts(barrier));
        require!(is_match, "it differs from its release");
        state.family = Some(to);
        return Ok(Operation::transition(submit.queue, barrier.dst));
    }

    require!(state.released.is_none(), "it was released and not acquired");
    if old == Layout::UNDEFINED && new != Layout::UNDEFINED {
        state.contents = None;
    } else {
        require!(old == state.layout, "it is from {old:?}, but the layout is {:?}", state.layout);
        require!(!object.exclusive || state.family.is_none_or(|own| own == submit.family), "another family owns it");
    }
    (state.layout, state.family) = (new, Some(submit.family));
    if from != to {
        require!(object.exclusive && from == submit.family, "it releases what it cannot");
        state.released = Some(barrier);
        return Ok(Operation::transition(submit.queue, Default::default()));
    }
    Ok(Operation::transition(submit.queue, barrier.dst))
}
