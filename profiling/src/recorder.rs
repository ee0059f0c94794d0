//! The observer that turns a graph's events into queries.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::Instant,
};

use ash::vk;
use cairn_framegraph::{Commands, Device, Observer, PassInfo, PlanSummary, Queue};

use crate::{
    Capabilities, Detail, FrameTimes, Profiler, lock,
    recording::{Milestones, Recording},
    ticks::Counter,
    tracy,
};

pub(crate) struct Recorder(pub(crate) Mutex<State>);

pub(crate) struct State {
    pub(crate) detail: Detail,
    /// The most that the device can give.
    most_detail: Detail,
    /// Completed frames, oldest first.
    pub(crate) history: VecDeque<Arc<FrameTimes>>,
    counter: Counter,
    /// Whether each queue has timestamps.
    timed: [bool; Queue::ALL.len()],
    /// One for each frame in flight, taken in turn.
    recordings: Vec<Recording>,
    current: usize,
    last_begun: Option<Instant>,
    timelines: tracy::Timelines,
}

impl Recorder {
    pub(crate) fn new(device: &Device, capabilities: Capabilities) -> Self {
        let (instance, gpu) = (device.instance(), device.physical_device());
        // SAFETY: the graph's handles are valid.
        let (properties, families) = unsafe {
            (instance.get_physical_device_properties(gpu), instance.get_physical_device_queue_family_properties(gpu))
        };
        let bits = Queue::ALL.map(|queue| families[device.queue(queue).family as usize].timestamp_valid_bits);
        // The queues read one clock, so their timestamps compare in the bits that all of them have.
        let common_bits = bits.into_iter().filter(|&bits| bits > 0).min().unwrap_or(64);
        let counter = Counter { bits: common_bits, period: properties.limits.timestamp_period.into() };
        let is_software = properties.device_type == vk::PhysicalDeviceType::CPU;
        Self(Mutex::new(State {
            detail: Detail::default(),
            most_detail: if capabilities.pipeline_statistics { Detail::Statistics } else { Detail::Passes },
            history: VecDeque::with_capacity(Profiler::HISTORY),
            counter,
            timed: bits.map(|bits| bits > 0),
            recordings: (0..device.frames_in_flight())
                .map(|_| Recording::new(device, capabilities, is_software))
                .collect(),
            current: 0,
            last_begun: None,
            timelines: tracy::Timelines::new(device, capabilities, counter),
        }))
    }

    fn with_current(&self, act: impl FnOnce(&mut Recording)) {
        let state = &mut *lock(&self.0);
        act(&mut state.recordings[state.current]);
    }

    /// Acts on the current frame, if these commands are timed.
    fn with_timed(&self, commands: &Commands, act: impl FnOnce(&mut Recording)) {
        let state = &mut *lock(&self.0);
        let recording = &mut state.recordings[state.current];
        if recording.detail > Detail::Off && state.timed[commands.queue as usize] {
            act(recording);
        }
    }
}

impl Observer for Recorder {
    fn frame_begin(&self, frame: u64) {
        let state = &mut *lock(&self.0);
        state.current = (frame % state.recordings.len() as u64) as usize;
        let recording = &mut state.recordings[state.current];
        recording.frame = frame;
        recording.milestones = Milestones::new(state.last_begun);
        state.last_begun = Some(recording.milestones.begun);
    }

    fn compile_begin(&self) {
        self.with_current(|recording| recording.milestones.compiling = Some(Instant::now()));
    }

    fn record_begin(&self, _: u64, plan: &PlanSummary) {
        let state = &mut *lock(&self.0);
        let detail = match state.detail {
            Detail::Scopes if tracy::is_connected() => Detail::Passes,
            detail => detail.min(state.most_detail),
        };
        let recording = &mut state.recordings[state.current];
        recording.milestones.recording = Instant::now();
        // SAFETY: its last frame was `frames_in_flight` ago, so has completed, and `Profiler::attach` was promised the
        // features.
        unsafe { recording.start(plan, detail) };
    }

    fn commands_begin(&self, commands: &Commands) {
        self.with_timed(commands, |recording| {
            recording.advance();
            recording.border(commands);
        });
    }

    fn commands_end(&self, commands: &Commands) {
        self.with_timed(commands, |recording| {
            recording.border(commands);
            recording.milestones.first_recorded.get_or_insert_with(Instant::now);
        });
    }

    fn scope_begin(&self, commands: &Commands, scope: u32, name: &str) {
        self.with_timed(commands, |recording| recording.begin_scope(commands, scope, name));
    }

    fn scope_end(&self, commands: &Commands) {
        self.with_timed(commands, |recording| recording.end_span(commands));
    }

    fn pass_begin(&self, commands: &Commands, pass: &PassInfo<'_>) {
        self.with_timed(commands, |recording| {
            if recording.detail >= Detail::Passes {
                recording.begin_pass(commands, pass);
            }
        });
    }

    fn pass_end(&self, commands: &Commands, _: &PassInfo<'_>) {
        self.with_timed(commands, |recording| {
            recording.advance();
            if recording.detail >= Detail::Passes {
                recording.end_pass(commands);
            }
        });
    }

    fn frame_end(&self, _: u64, submitted: bool) {
        self.with_current(|recording| (recording.milestones.ended, recording.is_pending) = (Instant::now(), submitted));
    }

    fn frame_completed(&self, frame: u64) {
        lock(&self.0).resolve(frame);
    }
}

impl State {
    /// Moves the frames up to `completed` into the history.
    pub(crate) fn resolve(&mut self, completed: u64) {
        let is_ready = |recording: &&mut Recording| recording.is_pending && recording.frame <= completed;
        while let Some(recording) = self.recordings.iter_mut().filter(is_ready).min_by_key(|ready| ready.frame) {
            recording.is_pending = false;
            // The oldest frame lends its vectors, unless someone still holds it.
            let is_full = self.history.len() == Profiler::HISTORY;
            let mut times = self.history.pop_front_if(|_| is_full).unwrap_or_default();
            recording.resolve(self.counter, Arc::make_mut(&mut times));
            self.timelines.send(recording, &times);
            self.history.push_back(times);
        }
    }
}
