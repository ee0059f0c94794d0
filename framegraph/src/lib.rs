//! A Vulkan frame graph on a borrowed [`ash`] device.
//!
//! Each frame, declare passes and what they read and write. The graph culls the passes that nothing needs, orders
//! the rest, places transient resources in shared memory, derives barriers, semaphores and ownership transfers, and
//! runs the pass bodies. While the declarations keep their shape it reuses that plan and allocates nothing.
//!
//! ```no_run
//! use ash::vk;
//! use cairn_framegraph::*;
//!
//! # fn cull(_: vk::CommandBuffer, _: u64, _: u64) {}
//! # fn run(instance: &ash::Instance, gpu: vk::PhysicalDevice, device: &ash::Device, queue: vk::Queue) -> Result<()> {
//! let mut desc = GraphDesc::new(instance, gpu, device, QueueDesc { handle: queue, family: 0 });
//! desc.features.device_address = true;
//! // SAFETY: the device has the features that `Graph::new` lists, and outlives the graph and all that it makes.
//! let mut graph = unsafe { Graph::new(desc) }?;
//! let instances = graph.device().create_buffer("instances", BufferDesc::bytes(1 << 20))?;
//!
//! let mut frame = graph.begin_frame()?;
//! let mut instances = frame.import(&instances);
//! frame.upload(&mut instances, 0, &[0; 64])?;
//! let mut draws = frame.buffer("draws", BufferDesc::bytes(4096));
//! let mut color = frame.image("color", ImageDesc::d2(vk::Format::R8G8B8A8_SRGB, 640, 480));
//!
//! let mut pass = frame.pass("cull").prefer(Queue::AsyncCompute);
//! let input = pass.read(&instances, Storage(COMPUTE));
//! let output = pass.overwrite(&mut draws, Storage(COMPUTE));
//! pass.record(move |cx| cull(cx.commands(), cx.address(input), cx.address(output)));
//!
//! let mut pass = frame.pass("draw");
//! let args = pass.read(&draws, Indirect | Storage(VERTEX));
//! pass.color(&mut color, Load::Clear([0.0; 4]));
//! // SAFETY: rendering has begun, and a real body binds a pipeline first.
//! pass.record(move |cx| unsafe { cx.device().cmd_draw_indirect(cx.commands(), cx.buffer(args), 0, 1, 16) });
//!
//! let picture = frame.read_back_image(&color)?;
//! frame.submit()?;
//! let pixels: &[u8] = picture.wait()?;
//! # Ok(()) }
//! ```
//!
//! | Resource | Made by | Lives |
//! |---|---|---|
//! | Transient | [`Frame::buffer`], [`Frame::image`] | from its first use to its last, in memory shared with others |
//! | Long-lived | [`Device::create_buffer`], [`Device::create_image`], then [`Frame::import`] | until dropped |
//! | History | [`Frame::history`] | as long as its [`History`] |
//! | The host's own | [`Frame::import_buffer`], [`Frame::import_image`] | as long as the host likes |
//!
//! Declaration order gives the meaning: a read sees the last write declared before it. A pass runs if it writes a
//! resource that is not transient, if it is [kept](Pass::keep), or if a pass that runs needs what it wrote. A mistake in
//! a declaration is returned by [`Frame::submit`], with the names and source lines concerned.
//!
//! # What does not compile
//!
//! This does:
//!
//! ```no_run
//! # use cairn_framegraph::*;
//! # fn f(graph: &mut Graph, mut buffer: BufferHandle, mut image: ImageHandle) -> Result<()> {
//! let count = 3;
//! let mut frame = graph.begin_frame()?;
//! let mut pass = frame.pass("fine");
//! pass.modify(&mut buffer, Indirect | Storage(COMPUTE));
//! pass.read(&image, Sampled(COMPUTE));
//! pass.record(|_| println!("{count}"));
//! frame.submit()
//! # }
//! ```
//!
//! Writing through a shared handle does not:
//!
//! ```compile_fail,E0277
//! # use cairn_framegraph::*;
//! # fn f(mut pass: Pass, buffer: BufferHandle) {
//! pass.modify(&buffer, Storage(COMPUTE));
//! # }
//! ```
//!
//! Nor does writing with a usage that only reads:
//!
//! ```compile_fail,E0271
//! # use cairn_framegraph::*;
//! # fn f(mut pass: Pass, mut buffer: BufferHandle) {
//! pass.overwrite(&mut buffer, Indirect | Uniform(COMPUTE));
//! # }
//! ```
//!
//! Nor a buffer's usage on an image:
//!
//! ```compile_fail,E0277
//! # use cairn_framegraph::*;
//! # fn f(mut pass: Pass, image: ImageHandle) {
//! pass.read(&image, Indirect);
//! # }
//! ```
//!
//! Nor a body that reaches a resource without declaring an access:
//!
//! ```compile_fail,E0308
//! # use cairn_framegraph::*;
//! # fn f(pass: Pass, buffer: BufferHandle) {
//! pass.record(move |cx| _ = cx.buffer(buffer));
//! # }
//! ```
//!
//! Nor a body that borrows what the frame outlives:
//!
//! ```compile_fail,E0597
//! # use cairn_framegraph::*;
//! # fn f(graph: &mut Graph) -> Result<()> {
//! let mut frame = graph.begin_frame()?;
//! {
//!     let count = 3;
//!     frame.pass("dangling").record(|_| println!("{count}"));
//! }
//! frame.submit()
//! # }
//! ```
//!
//! Nor staging memory that is kept into the next frame:
//!
//! ```compile_fail,E0499
//! # use cairn_framegraph::*;
//! # fn f(graph: &mut Graph) -> Result<()> {
//! let staging = graph.begin_frame()?.stage(4)?;
//! let next = graph.begin_frame()?;
//! staging.bytes[0] = 1;
//! # Ok(()) }
//! ```

/// Compiles the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../docs/framegraph.md")]
struct Manual;

mod cache;
mod compile;
mod context;
mod declare;
mod desc;
mod device;
mod error;
mod format;
mod frame;
mod graph;
mod handle;
mod history;
mod memory;
mod object;
mod observer;
mod pass;
mod pool;
mod queue;
mod readback;
mod record;
pub mod report;
mod resource;
mod submit;
mod swapchain;
mod tracked;
mod transient;
mod upload;
mod usage;
mod view;

pub use ash;

pub use context::{Context, PassResult};
pub use desc::{BufferDesc, ImageDesc, RawBuffer, RawImage, State};
pub use device::{Device, Features};
pub use error::{Error, Result, Site};
pub use frame::{Frame, Scope};
pub use graph::{Graph, GraphDesc};
pub use handle::{BufferHandle, BufferRef, ImageHandle, ImageRef, Part, Source, Target};
pub use history::{History, Versions};
pub use memory::{Allocation, AllocationDesc, Allocator, MemoryLocation};
pub use observer::{AccessInfo, AllocationInfo, Commands, Observer, PassInfo, PlanSummary};
pub use pass::{DepthLoad, Load, Pass};
pub use queue::{Queue, QueueDesc};
pub use readback::Readback;
pub use resource::{Buffer, Image, Resource};
pub use submit::Recorded;
pub use swapchain::Swapchain;
pub use upload::{Staged, Staging};
pub use usage::{
    Both, COMPUTE, FRAGMENT, GEOMETRY, Index, Indirect, MESH, RAY_TRACING, Sampled, Stages, Storage, TASK,
    TESSELLATION, Transfer, Uniform, Usage, VERTEX, Vertex,
};
