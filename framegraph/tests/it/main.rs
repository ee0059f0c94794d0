//! The frame graph through its public API: on a fake driver under the checker, and on a real device.

mod allocations;
mod checker;
mod device;
mod errors;
mod lifetimes;
mod plans;
mod swapchain;

use cairn_framegraph::{BufferDesc, Graph, GraphDesc, ImageDesc};
use cairn_framegraph_check::{Spy, fake};

const SMALL: BufferDesc = BufferDesc::bytes(1024);
const COLOR: ImageDesc = ImageDesc::d2(ash::vk::Format::R8G8B8A8_UNORM, 64, 64);

/// A graph whose calls are traced.
fn spied(desc: GraphDesc<'_>) -> (Spy, Graph) {
    let spy = Spy::new(desc.device);
    // SAFETY: the fake driver accepts anything, and a test declares its real device first, so drops it last.
    let graph = unsafe { spy.graph(desc) }.unwrap();
    (spy, graph)
}

/// The fake driver with compute and transfer queues in families of their own.
fn three_queues() -> GraphDesc<'static> {
    GraphDesc { async_compute: Some(fake::queue(1, 1)), transfer: Some(fake::queue(2, 2)), ..fake::desc() }
}
