//! A window with a swapchain on it.

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};
use cairn_framegraph::{Device, Error, Frame, ImageHandle, Swapchain};
use cairn_renderer::Gpu;
use glam::UVec2;
use winit::{
    raw_window_handle::{HasDisplayHandle, HasWindowHandle},
    window::Window,
};

/// Its parts are dropped in the order that Vulkan requires.
pub(super) struct Screen {
    /// `None` from when the surface is lost or given up until the next frame.
    target: Option<(Swapchain, Surface)>,
    pub(super) window: Window,
    /// In pixels, as the window last reported it. Asking it takes a round trip to an X server.
    pub(super) size: UVec2,
    pub(super) vsync: bool,
    pub(super) format: vk::Format,
    /// Whether a surface has been lost since the last picture was shown.
    was_lost: bool,
    entry: ash::Entry,
}

struct Surface {
    raw: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    /// Keeps the instance alive.
    device: Device,
}

impl Screen {
    /// `gpu` must have the extensions that this kind of window needs.
    pub(super) fn new(gpu: &Gpu, window: Window, vsync: bool) -> Result<Self> {
        let target = attach(gpu.entry(), gpu.graph.device(), &window);
        let target =
            target.with_context(|| format!("{} cannot draw in the window; --gpu chooses another", gpu.name()))?;
        let (size, format) = (UVec2::from_array(window.inner_size().into()), target.0.format());
        Ok(Self { target: Some(target), window, size, vsync, format, was_lost: false, entry: gpu.entry().clone() })
    }

    /// Gives up the surface, as some systems require of a program that they suspend.
    pub(super) fn release(&mut self) {
        self.target = None;
    }

    /// The image for `frame` to draw into, if there is one for now.
    pub(super) fn acquire(&mut self, frame: &mut Frame<'_>) -> Result<Option<ImageHandle>> {
        let (swapchain, _) = match &mut self.target {
            Some(target) => target,
            none => {
                none.insert(attach(&self.entry, frame.device(), &self.window).context("cannot draw in the window")?)
            }
        };
        ensure!(swapchain.format() == self.format, "the window's pixel format has changed");
        swapchain.set_vsync(self.vsync);
        let image = swapchain.acquire(frame, vk::Extent2D { width: self.size.x, height: self.size.y });
        Ok(self.unless_lost(image)?.flatten())
    }

    /// Shows the image, once its frame has been submitted.
    pub(super) fn present(&mut self) -> Result<()> {
        let Some((swapchain, _)) = &mut self.target else { return Ok(()) };
        self.window.pre_present_notify();
        let presented = swapchain.present();
        self.was_lost = self.unless_lost(presented)?.is_none();
        Ok(())
    }

    /// A lost surface is replaced, unless it is itself a replacement that has shown nothing.
    fn unless_lost<T>(&mut self, result: Result<T, Error>) -> Result<Option<T>> {
        match result {
            Err(Error::Vulkan(vk::Result::ERROR_SURFACE_LOST_KHR)) if !self.was_lost => {
                (self.target, self.was_lost) = (None, true);
                Ok(None)
            }
            other => other.map(Some).context("cannot draw in the window"),
        }
    }
}

fn attach(entry: &ash::Entry, device: &Device, window: &Window) -> Result<(Swapchain, Surface)> {
    let (display, handle) = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
    // SAFETY: the window has no other surface, and outlives this one.
    let raw = unsafe { ash_window::create_surface(entry, device.instance(), display, handle, None) }?;
    let surface =
        Surface { raw, functions: khr::surface::Instance::new(entry, device.instance()), device: device.clone() };
    // SAFETY: the surface is new and outlives the swapchain, and only the event loop's thread draws.
    Ok((unsafe { Swapchain::new(entry, &surface.device, raw) }?, surface))
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its swapchain is gone, and its instance is not.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}
