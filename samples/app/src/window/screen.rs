//! A window with a swapchain on it.

use anyhow::Result;
use ash::{khr, vk};
use cairn_framegraph::{Device, Swapchain};
use cairn_renderer::Gpu;
use winit::{
    raw_window_handle::{HasDisplayHandle, HasWindowHandle},
    window::Window,
};

/// Its parts are dropped in the order that Vulkan requires.
pub(super) struct Screen {
    pub(super) swapchain: Swapchain,
    _surface: Surface,
    pub(super) window: Window,
}

struct Surface {
    raw: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    /// Keeps the instance alive.
    device: Device,
}

impl Screen {
    /// `gpu` must have the extensions that this kind of window needs.
    pub(super) fn new(gpu: &Gpu, window: Window) -> Result<Self> {
        let (entry, device) = (gpu.entry(), gpu.graph.device().clone());
        let (display, handle) = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        // SAFETY: the window outlives the surface.
        let raw = unsafe { ash_window::create_surface(entry, device.instance(), display, handle, None) }?;
        let surface = Surface { raw, functions: khr::surface::Instance::new(entry, device.instance()), device };
        // SAFETY: the surface is new and outlives the swapchain, and only the event loop's thread draws.
        let swapchain = unsafe { Swapchain::new(entry, &surface.device, raw) }?;
        Ok(Self { swapchain, _surface: surface, window })
    }

    /// In pixels.
    pub(super) fn size(&self) -> vk::Extent2D {
        let size = self.window.inner_size();
        vk::Extent2D { width: size.width, height: size.height }
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its swapchain is gone, and its instance is not.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}
