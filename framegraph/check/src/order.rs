//! Vulkan's execution and memory dependencies, followed forward from one operation.
//!
//! It is stricter than the specification in one way: a stage mask never implies the logically earlier or later stages.

use ash::vk::{self, AccessFlags2 as A, PipelineStageFlags2 as S};

use crate::Barrier;

const WRITES: A = A::from_raw(
    A::SHADER_WRITE.as_raw()
        | A::COLOR_ATTACHMENT_WRITE.as_raw()
        | A::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw()
        | A::TRANSFER_WRITE.as_raw(),
);

fn stages(mask: S) -> S {
    if mask.contains(S::ALL_COMMANDS) { mask | !S::HOST } else { mask }
}

fn accesses(mask: A) -> A {
    let writes = if mask.contains(A::MEMORY_WRITE) { WRITES } else { A::NONE };
    mask | writes | if mask.contains(A::MEMORY_READ) { !WRITES } else { A::NONE }
}

/// Each stage of a mask, with those of the accesses that it can make.
pub(crate) fn split(mask: S, access: A) -> impl Iterator<Item = (S, A)> {
    let bits = (0..32).map(|bit| S::from_raw(1 << bit)).filter(move |&stage| mask.contains(stage));
    bits.map(move |stage| {
        let possible = match stage {
            S::DRAW_INDIRECT => A::INDIRECT_COMMAND_READ,
            S::VERTEX_INPUT => A::INDEX_READ | A::VERTEX_ATTRIBUTE_READ,
            S::TRANSFER => A::TRANSFER_READ | A::TRANSFER_WRITE,
            S::COLOR_ATTACHMENT_OUTPUT => A::COLOR_ATTACHMENT_READ | A::COLOR_ATTACHMENT_WRITE,
            S::EARLY_FRAGMENT_TESTS | S::LATE_FRAGMENT_TESTS => {
                A::DEPTH_STENCIL_ATTACHMENT_READ | A::DEPTH_STENCIL_ATTACHMENT_WRITE
            }
            _ => A::SHADER_READ | A::SHADER_WRITE | A::UNIFORM_READ,
        };
        (stage, access & possible)
    })
}

/// An access in one stage, or a layout transition, and all that is known to come after it.
#[derive(Clone)]
pub(crate) struct Operation<'t> {
    pub(crate) name: &'t str,
    pub(crate) writes: bool,
    /// Whether the CPU must be able to see it once it has finished.
    pub(crate) for_host: bool,
    queue: vk::Queue,
    stage: S,
    /// What it wrote with, until that is made available.
    unavailable: A,
    /// The stages of each queue that, from now on, run after it; and the accesses of theirs that see it.
    followers: Vec<(vk::Queue, S, A)>,
    signals: Vec<(vk::Semaphore, u64)>,
}

impl<'t> Operation<'t> {
    pub(crate) fn access(name: &'t str, queue: vk::Queue, stage: S, access: A) -> Self {
        let unavailable = access & WRITES;
        let (followers, signals) = (Vec::new(), Vec::new());
        Self { name, writes: !unavailable.is_empty(), for_host: false, queue, stage, unavailable, followers, signals }
    }

    /// A transition runs in no stage, and its writes are available at once.
    pub(crate) fn transition(queue: vk::Queue, dst: (S, A)) -> Self {
        let followers = vec![(queue, stages(dst.0), accesses(dst.1))];
        Self { writes: true, followers, ..Self::access("a transition", queue, S::ALL_COMMANDS, A::NONE) }
    }

    /// Whether it is in the first synchronisation scope of a command on `queue` with this source mask.
    pub(crate) fn precedes(&self, queue: vk::Queue, mask: S) -> bool {
        let mask = stages(mask);
        (self.queue == queue && mask.contains(self.stage))
            || self.followers.iter().any(|follower| follower.0 == queue && follower.1.intersects(mask))
    }

    /// Whether its writes are available after this barrier, which covers its memory.
    pub(crate) fn is_flushed_by(&self, queue: vk::Queue, (mask, access): (S, A)) -> bool {
        self.unavailable.is_empty()
            || (self.queue == queue && stages(mask).contains(self.stage) && accesses(access).contains(self.unavailable))
    }

    pub(crate) fn is_available(&self) -> bool {
        self.unavailable.is_empty()
    }

    /// Applies one barrier call, whose barriers do not chain with each other.
    pub(crate) fn pass_barriers(&mut self, queue: vk::Queue, call: &[Barrier], covers: impl Fn(&Barrier) -> bool) {
        let mut new = Vec::new();
        let mut is_flushed = false;
        for barrier in call.iter().filter(|barrier| self.precedes(queue, barrier.src.0)) {
            let flushes = covers(barrier) && self.is_flushed_by(queue, barrier.src);
            is_flushed |= flushes;
            new.push((queue, stages(barrier.dst.0), if flushes { accesses(barrier.dst.1) } else { A::NONE }));
        }
        if is_flushed {
            self.unavailable = A::NONE;
        }
        new.into_iter().for_each(|follower| self.add_follower(follower));
    }

    fn add_follower(&mut self, new: (vk::Queue, S, A)) {
        if !self.followers.iter().any(|old| old.0 == new.0 && old.1.contains(new.1) && old.2.contains(new.2)) {
            self.followers.push(new);
        }
    }

    pub(crate) fn signal(&mut self, queue: vk::Queue, (semaphore, value, mask): (vk::Semaphore, u64, S)) {
        if self.precedes(queue, mask) && !self.is_signalled_by(semaphore, value) {
            self.unavailable = A::NONE;
            self.signals.push((semaphore, value));
        }
    }

    pub(crate) fn is_signalled_by(&self, semaphore: vk::Semaphore, value: u64) -> bool {
        self.signals.iter().any(|signal| signal.0 == semaphore && signal.1 <= value)
    }

    pub(crate) fn wait(&mut self, queue: vk::Queue, (semaphore, value, mask): (vk::Semaphore, u64, S)) {
        if self.is_signalled_by(semaphore, value) {
            self.add_follower((queue, stages(mask), !A::NONE));
        }
    }

    /// Whether an access made now comes after it and, if it wrote, sees what it wrote.
    pub(crate) fn is_seen_by(&self, queue: vk::Queue, stage: S, access: A) -> bool {
        let mut followers = self.followers.iter().filter(|f| f.0 == queue && f.1.contains(stage)).peekable();
        followers.peek().is_some() && (!self.writes || followers.fold(A::NONE, |seen, f| seen | f.2).contains(access))
    }

    pub(crate) fn is_seen_by_host(&self) -> bool {
        self.followers.iter().any(|follower| follower.1.contains(S::HOST) && follower.2.contains(A::HOST_READ))
    }
}
