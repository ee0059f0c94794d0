//! Live profiling in [Tracy](https://github.com/wolfpld/tracy).
//!
//! With the cargo feature `tracy`, `start` lets Tracy connect. It then gets from each [`Profiler`](crate::Profiler) a
//! frame mark, CPU zones for compiling and for each pass's recording, a GPU timeline for each queue, and the graph's
//! allocations. The functions here add the host's own zones and plots. Without the feature they are empty.
//! Threads appear under the names that they were spawned with.

#[cfg(feature = "tracy")]
mod client;
#[cfg(feature = "tracy")]
mod clock;
#[cfg(feature = "tracy")]
mod timelines;
#[cfg(feature = "tracy")]
mod tracer;

use std::{ffi::CStr, marker::PhantomData};

#[cfg(not(feature = "tracy"))]
use absent as client;
#[cfg(not(feature = "tracy"))]
pub(crate) use absent::{Timelines, Tracer};
#[cfg(feature = "tracy")]
pub use client::start;
#[cfg(feature = "tracy")]
pub(crate) use {timelines::Timelines, tracer::Tracer};

/// Whether Tracy is connected now.
#[inline]
pub fn is_connected() -> bool {
    client::is_connected()
}

/// A CPU zone, which ends when dropped. The zones of a thread must end in the reverse of the order they began in.
#[must_use = "the zone ends when it is dropped"]
pub struct Zone {
    _span: client::Span,
    _same_thread: PhantomData<*const ()>,
}

/// Begins a CPU zone on this thread.
#[inline]
#[track_caller]
pub fn zone(name: &str) -> Zone {
    Zone { _span: client::span(name, std::panic::Location::caller()), _same_thread: PhantomData }
}

/// Adds a point to a plot.
#[inline]
pub fn plot(name: &'static CStr, value: f64) {
    client::plot(name, value);
}

/// Adds a point to a plot of memory.
#[inline]
pub fn plot_bytes(name: &'static CStr, bytes: u64) {
    client::plot_bytes(name, bytes);
}

/// What stands in for Tracy without the feature.
#[cfg(not(feature = "tracy"))]
mod absent {
    use std::{ffi::CStr, panic::Location};

    use cairn_framegraph::{Device, Observer};

    use crate::{Capabilities, FrameTimes, recording::Recording, ticks::Counter};

    pub(super) struct Span;

    pub(crate) struct Timelines;

    impl Timelines {
        pub(crate) fn new(_: &Device, _: Capabilities, _: Counter) -> Self {
            Self
        }

        pub(crate) fn send(&mut self, _: &Recording, _: &FrameTimes) {}
    }

    #[derive(Default)]
    pub(crate) struct Tracer(());

    impl Tracer {
        pub(crate) fn set_silent(&self, _: bool) {}
    }

    impl Observer for Tracer {}

    pub(super) fn is_connected() -> bool {
        false
    }

    pub(super) fn span(_: &str, _: &Location<'_>) -> Span {
        Span
    }

    pub(super) fn plot(_: &CStr, _: f64) {}

    pub(super) fn plot_bytes(_: &CStr, _: u64) {}
}
