//! One frame in flight: its queries, the spans that they bound, and how they become times.

use std::{
    panic::Location,
    time::{Duration, Instant},
};

use ash::{prelude::VkResult, vk};
use cairn_framegraph::{Commands, Device, PassInfo, PlanSummary, Queue};

use crate::{
    Capabilities, Detail, FrameTimes, Name, PassTime, ScopeTime, Statistics, queries::Queries, statistics::Work,
    ticks::Counter,
};

/// A pass, or one entry into a scope.
#[derive(Clone)]
pub(crate) struct Span {
    pub(crate) name: Name,
    /// The path of a scope itself, or of the scope that a pass is in.
    path: Name,
    /// How many scopes are around it.
    #[cfg_attr(not(feature = "tracy"), expect(dead_code))]
    pub(crate) depth: usize,
    pub(crate) queue: Queue,
    /// The timestamps at its start and end.
    pub(crate) bounds: [u32; 2],
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Scope(u32),
    Pass {
        #[cfg_attr(not(feature = "tracy"), expect(dead_code))]
        declared: &'static Location<'static>,
        cpu: Duration,
        statistics: Option<(Work, u32)>,
    },
}

/// When a frame reached each step on the CPU.
#[derive(Clone, Copy)]
pub(crate) struct Milestones {
    pub(crate) previous_begun: Instant,
    pub(crate) begun: Instant,
    pub(crate) compiling: Option<Instant>,
    pub(crate) recording: Instant,
    /// The GPU cannot have started before the first command buffer ended.
    pub(crate) first_recorded: Option<Instant>,
    pub(crate) ended: Instant,
}

impl Milestones {
    pub(crate) fn new(previous_begun: Option<Instant>) -> Self {
        let begun = Instant::now();
        let previous_begun = previous_begun.unwrap_or(begun);
        Self { previous_begun, begun, compiling: None, recording: begun, first_recorded: None, ended: begun }
    }
}

pub(crate) struct Recording {
    device: Device,
    pub(crate) frame: u64,
    /// Whether the frame has been submitted and not yet resolved.
    pub(crate) is_pending: bool,
    pub(crate) milestones: Milestones,
    pub(crate) detail: Detail,
    plan: PlanSummary,
    timestamps: Queries,
    /// Lavapipe reads its clock only when the next timestamp or barrier comes, by when it may have run another
    /// dispatch. So on a software device each timestamp is followed by one of these, which is never read.
    prompts: Option<Queries>,
    /// The last timestamp of this command buffer, unless a pass has been recorded since.
    border: Option<u32>,
    statistics: [Queries; Work::ALL.len()],
    /// Those from `span_count` on are left from an earlier frame, and lend their names.
    spans: Vec<Span>,
    span_count: usize,
    /// The spans that have begun and not ended, outermost first.
    open: Vec<usize>,
    pass_begun: Instant,
    /// For each of the frame's scopes, its place in [`FrameTimes::scopes`].
    scope_places: Vec<Option<usize>>,
    /// Each timestamp in nanoseconds since the earliest, once resolved.
    pub(crate) nanoseconds: Vec<i64>,
    /// The earliest timestamp, once resolved.
    pub(crate) origin: u64,
}

impl Recording {
    pub(crate) fn new(device: &Device, capabilities: Capabilities, is_software: bool) -> Self {
        Self {
            device: device.clone(),
            frame: 0,
            is_pending: false,
            milestones: Milestones::new(None),
            detail: Detail::Off,
            plan: PlanSummary::default(),
            timestamps: Queries::timestamps(device),
            prompts: is_software.then(|| Queries::timestamps(device)),
            border: None,
            statistics: Work::ALL.map(|work| Queries::statistics(device, work.counted(capabilities))),
            spans: Vec::new(),
            span_count: 0,
            open: Vec::new(),
            pass_begun: Instant::now(),
            scope_places: Vec::new(),
            nanoseconds: Vec::new(),
            origin: 0,
        }
    }

    /// Gets ready for a plan. If a query pool cannot be made, the frame goes without GPU times.
    ///
    /// # Safety
    ///
    /// The GPU has finished this recording's last frame, and the device has what `detail` and the capabilities need.
    pub(crate) unsafe fn start(&mut self, plan: &PlanSummary, detail: Detail) {
        (self.plan, self.span_count) = (*plan, 0);
        self.open.clear();
        // Timestamps with no pass between them are one, so a pass adds at most one, and so does a command buffer.
        let timestamps = if detail > Detail::Off { plan.passes + plan.batches } else { 0 };
        let statistics = if detail == Detail::Statistics { plan.passes } else { 0 };
        let pools = self.statistics.iter_mut().map(|pool| (pool, statistics));
        let clocks = self.prompts.iter_mut().chain([&mut self.timestamps]).map(|pool| (pool, timestamps));
        let mut ready = true;
        for (pool, count) in pools.chain(clocks) {
            // SAFETY: this function's own contract.
            ready &= unsafe { pool.restart(count) }.is_ok();
        }
        self.detail = if ready { detail } else { Detail::Off };
    }

    #[cfg(feature = "tracy")]
    pub(crate) fn spans(&self) -> &[Span] {
        &self.spans[..self.span_count]
    }

    /// Notes that the next border needs a timestamp of its own.
    pub(crate) fn advance(&mut self) {
        self.border = None;
    }

    /// The timestamp for this place in the command buffer, which is written when all before it has finished.
    pub(crate) fn border(&mut self, commands: &Commands) -> u32 {
        let write = |queries: &mut Queries| {
            let Some((pool, query)) = queries.take() else { return 0 };
            let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
            // SAFETY: the command buffer is recording for a queue with timestamps, and the query has been reset.
            unsafe { self.device.raw().cmd_write_timestamp2(commands.buffer, stage, pool, query) };
            query
        };
        *self.border.get_or_insert_with(|| {
            let query = write(&mut self.timestamps);
            self.prompts.as_mut().map(write);
            query
        })
    }

    fn begin_span(&mut self, commands: &Commands, name: &str, kind: Kind) {
        let old = self.spans.get(self.span_count);
        let outer = self.open.last().map(|&outer| &self.spans[outer].path);
        let name = old.map(|old| &old.name).filter(|old| **old == name).map_or_else(|| name.into(), Name::clone);
        let path = match (kind, outer) {
            (Kind::Pass { .. }, outer) => outer.cloned().unwrap_or_default(),
            (Kind::Scope(_), None) => name.clone(),
            (Kind::Scope(_), Some(outer)) => {
                let fits =
                    |path: &&Name| path.strip_prefix(&**outer).and_then(|rest| rest.strip_prefix('/')) == Some(&*name);
                let old = old.map(|old| &old.path).filter(fits);
                old.map_or_else(|| format!("{outer}/{name}").as_str().into(), Name::clone)
            }
        };
        let bounds = [self.border(commands); 2];
        let span = Span { name, path, depth: self.open.len(), queue: commands.queue, bounds, kind };
        match self.spans.get_mut(self.span_count) {
            Some(old) => *old = span,
            None => self.spans.push(span),
        }
        self.open.push(self.span_count);
        self.span_count += 1;
    }

    pub(crate) fn begin_scope(&mut self, commands: &Commands, scope: u32, name: &str) {
        self.begin_span(commands, name, Kind::Scope(scope));
    }

    /// Ends the innermost span.
    pub(crate) fn end_span(&mut self, commands: &Commands) {
        if let Some(span) = self.open.pop() {
            self.spans[span].bounds[1] = self.border(commands);
        }
    }

    pub(crate) fn begin_pass(&mut self, commands: &Commands, pass: &PassInfo<'_>) {
        let counts = self.detail == Detail::Statistics && commands.queue != Queue::Transfer;
        let work = counts.then(|| Work::of(pass, self.device.features().mesh_shader));
        let statistics = work.and_then(|work| {
            let (pool, query) = self.statistics[work as usize].take()?;
            // SAFETY: the command buffer is recording outside rendering, on a queue that does this kind of work, and the
            // query has been reset.
            unsafe { self.device.raw().cmd_begin_query(commands.buffer, pool, query, vk::QueryControlFlags::empty()) };
            Some((work, query))
        });
        let kind = Kind::Pass { declared: pass.location(), cpu: Duration::ZERO, statistics };
        self.begin_span(commands, pass.name(), kind);
        self.pass_begun = Instant::now();
    }

    pub(crate) fn end_pass(&mut self, commands: &Commands) {
        if let Some(Kind::Pass { cpu, statistics, .. }) = self.open.last().map(|&span| &mut self.spans[span].kind) {
            *cpu = self.pass_begun.elapsed();
            if let Some((work, query)) = *statistics {
                // SAFETY: the query began in this command buffer, and the pass's rendering has ended.
                unsafe {
                    self.device.raw().cmd_end_query(commands.buffer, self.statistics[work as usize].pool(), query)
                };
            }
        }
        self.end_span(commands);
    }

    /// Reads the queries of the completed frame, and describes it in `times`.
    pub(crate) fn resolve(&mut self, counter: Counter, times: &mut FrameTimes) {
        if self.fetch(counter).is_err() {
            self.span_count = 0;
            self.nanoseconds.clear();
        }
        let Milestones { previous_begun, begun, compiling, recording, ended, .. } = self.milestones;
        let between = |from: Instant, to: Instant| milliseconds(to - from);
        let declared = compiling.unwrap_or(recording);
        times.frame = self.frame;
        times.plan = self.plan;
        times.gpu_ms = self.nanoseconds.iter().max().map_or(0.0, |&end| end as f64 / 1e6);
        times.cpu_ms = between(begun, ended);
        times.declare_ms = between(begun, declared);
        times.compile_ms = between(declared, recording);
        times.record_ms = between(recording, ended);
        times.interval_ms = between(previous_begun, begun);
        self.describe_spans(times);
    }

    fn fetch(&mut self, counter: Counter) -> VkResult<()> {
        self.statistics.iter_mut().chain([&mut self.timestamps]).try_for_each(Queries::fetch)?;
        let ticks = self.timestamps.results();
        self.origin = ticks.iter().copied().min_by_key(|&tick| counter.nanoseconds(ticks[0], tick)).unwrap_or(0);
        self.nanoseconds.clear();
        self.nanoseconds.extend(ticks.iter().map(|&tick| counter.nanoseconds(self.origin, tick)));
        Ok(())
    }

    /// The start and end of a resolved span, in nanoseconds since the start of the frame.
    pub(crate) fn extent(&self, span: &Span) -> [i64; 2] {
        let [start, end] = span.bounds.map(|query| self.nanoseconds[query as usize]);
        [start, end.max(start)]
    }

    fn describe_spans(&mut self, times: &mut FrameTimes) {
        times.scopes.clear();
        times.passes.clear();
        self.scope_places.clear();
        self.scope_places.resize(self.plan.scopes as usize, None);
        for span in &self.spans[..self.span_count] {
            let [start, end] = self.extent(span);
            let (start_ms, gpu_ms) = (start as f64 / 1e6, (end - start) as f64 / 1e6);
            match span.kind {
                Kind::Scope(scope) => match self.scope_places[scope as usize] {
                    Some(place) => {
                        let whole = &mut times.scopes[place];
                        let end_ms = (whole.start_ms + whole.gpu_ms).max(start_ms + gpu_ms);
                        whole.start_ms = whole.start_ms.min(start_ms);
                        whole.gpu_ms = end_ms - whole.start_ms;
                    }
                    None => {
                        self.scope_places[scope as usize] = Some(times.scopes.len());
                        times.scopes.push(ScopeTime { index: scope, path: span.path.clone(), start_ms, gpu_ms });
                    }
                },
                Kind::Pass { cpu, statistics, .. } => times.passes.push(PassTime {
                    name: span.name.clone(),
                    scope: span.path.clone(),
                    queue: span.queue,
                    start_ms,
                    gpu_ms,
                    cpu_ms: milliseconds(cpu),
                    statistics: statistics.map(|(work, query)| {
                        let pool = &self.statistics[work as usize];
                        Statistics::new(pool.counted(), pool.result(query))
                    }),
                }),
            }
        }
    }
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}
