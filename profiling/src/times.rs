//! What was measured in one frame.
#![forbid(unsafe_code)]

use std::{fmt, ops::Deref, sync::Arc};

use cairn_framegraph::{PlanSummary, Queue};
use serde::{Serialize, Serializer};

use crate::Statistics;

/// The times of one completed frame, in milliseconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrameTimes {
    /// The graph's number for the frame.
    pub frame: u64,
    /// From the start of its first command buffer to the end of its last, on any queue. 0 if the GPU was not timed.
    pub gpu_ms: f64,
    /// From the return of `begin_frame` to that of `submit`: the sum of the next three.
    pub cpu_ms: f64,
    /// The host's declarations.
    pub declare_ms: f64,
    /// Compiling the plan. 0 if a cached one was used.
    pub compile_ms: f64,
    /// Recording and submitting.
    pub record_ms: f64,
    /// Since the frame before it began on the CPU. 0 for the first.
    pub interval_ms: f64,
    /// Its plan in numbers.
    pub plan: PlanSummary,
    /// Its scopes, in the order first entered.
    pub scopes: Vec<ScopeTime>,
    /// Its passes, in the order recorded, but for those on a queue that has no timestamps.
    pub passes: Vec<PassTime>,
}

impl FrameTimes {
    /// The first scope with this [`path`](ScopeTime::path).
    pub fn scope(&self, path: &str) -> Option<&ScopeTime> {
        self.scopes.iter().find(|scope| scope.path == path)
    }
}

/// The GPU time of a scope.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ScopeTime {
    /// Its [`Scope::index`](cairn_framegraph::Scope::index), which tells scopes of the same path apart.
    #[serde(skip)]
    pub index: u32,
    /// Its name after those of the scopes around it, such as `shadows/cascade 0/geometry`.
    pub path: Name,
    /// When its first pass began, since the start of the frame.
    pub start_ms: f64,
    /// From then to the end of its last pass, with whatever ran or waited between them.
    pub gpu_ms: f64,
}

/// The times of a pass.
///
/// On the GPU a pass lasts from the moment when all before it on its queue had finished until it had finished too.
/// That includes its barriers, and counts work that overlaps only once, so the passes of a queue add up.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PassTime {
    /// Its name.
    pub name: Name,
    /// The path of its scope. Empty if it has none.
    pub scope: Name,
    /// Where it ran.
    pub queue: Queue,
    /// When it began, since the start of the frame.
    pub start_ms: f64,
    /// How long it took.
    pub gpu_ms: f64,
    /// How long its body took to record.
    pub cpu_ms: f64,
    /// What the GPU counted, at [`Detail::Statistics`](crate::Detail::Statistics).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statistics: Option<Statistics>,
}

/// A string that frames share, so that a steady frame allocates none.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(Arc<str>);

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl Deref for Name {
    type Target = str;
    fn deref(&self) -> &str {
        &self.0
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        **self == **other
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}
