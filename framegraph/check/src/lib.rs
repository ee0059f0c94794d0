//! Tools that test the frame graph from outside.
//!
//! A [`Spy`] stands between a graph and a device, real or [`fake`], and notes the Vulkan calls in a [`Trace`].
//! [`Trace::check`] replays them under Vulkan's rules. It shares no code with the graph and never sees a plan.

pub mod checksum;
mod contents;
pub mod fake;
mod gpu;
mod order;
pub mod random;
mod replay;
mod spy;
mod trace;

pub use gpu::Gpu;
pub use spy::Spy;
pub use trace::{Attachment, Barrier, Command, Event, Object, Pass, Submit, Trace, Use};
