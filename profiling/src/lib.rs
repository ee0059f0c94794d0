//! GPU and CPU times for every pass of a [`cairn_framegraph`] graph, with no code in the passes.
//!
//! ```no_run
//! use cairn_profiling::{Capabilities, Profiler};
//!
//! # fn run(graph: &mut cairn_framegraph::Graph) -> cairn_framegraph::Result<()> {
//! // SAFETY: the device has `hostQueryReset` enabled.
//! let profiler = unsafe { Profiler::attach(graph.device(), Capabilities::default()) };
//!
//! graph.begin_frame()?.submit()?;
//!
//! if let Some(times) = profiler.latest() {
//!     for pass in &times.passes {
//!         println!("{}: {:.3} ms", pass.name, pass.gpu_ms);
//!     }
//! }
//! # Ok(()) }
//! ```
//!
//! Times are read once the graph has seen their frame complete, so reading never stalls. With the cargo feature
//! `tracy`, and after `tracy::start`, the same profiler also feeds [Tracy](tracy).

mod profiler;
mod queries;
mod recorder;
mod recording;
mod statistics;
mod ticks;
mod times;
pub mod tracy;

pub use profiler::{Capabilities, Detail, Profiler};
pub use statistics::Statistics;
pub use times::{FrameTimes, Name, PassTime, ScopeTime};

/// Locks data that stays consistent through a panic.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
