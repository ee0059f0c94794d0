//! The engine's swapchain. The graph sees only an image, a semaphore to wait for, and one to signal.

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};
use cairn_framegraph::{Graph, ImageDesc, RawImage, State};

use crate::{Program, vulkan::Vulkan};

pub(crate) struct Swapchain {
    device: ash::Device,
    queue: vk::Queue,
    functions: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    desc: ImageDesc,
    images: Vec<vk::Image>,
    /// One for each image, which presentation waits for; then one for each frame in flight, which acquisition signals.
    semaphores: Vec<vk::Semaphore>,
}

impl Swapchain {
    /// The surface must have no other swapchain, and outlive this one.
    pub(crate) fn new(vulkan: &Vulkan, graph: &Graph, surface: vk::SurfaceKHR, window: vk::Extent2D) -> Result<Self> {
        let surfaces = khr::surface::Instance::new(&vulkan.entry, &vulkan.instance);
        let functions = khr::swapchain::Device::new(&vulkan.instance, &vulkan.device);
        // SAFETY: the surface is valid, and the values come from its capabilities.
        unsafe {
            let presents =
                surfaces.get_physical_device_surface_support(vulkan.physical, vulkan.graphics.family, surface)?;
            ensure!(presents, "the device cannot present to this window");
            let can = surfaces.get_physical_device_surface_capabilities(vulkan.physical, surface)?;
            let format = (surfaces.get_physical_device_surface_formats(vulkan.physical, surface)?.into_iter())
                .find(|found| matches!(found.format, vk::Format::B8G8R8A8_SRGB | vk::Format::R8G8B8A8_SRGB))
                .context("the window has no sRGB format")?;
            // Wayland leaves the size to the swapchain. Elsewhere the least and the most are the window's own.
            let (least, most) = (can.min_image_extent, can.max_image_extent);
            let width = window.width.max(least.width).min(most.width);
            let extent = vk::Extent2D { width, height: window.height.max(least.height).min(most.height) };
            let desc =
                ImageDesc::d2(format.format, extent.width, extent.height).usage(vk::ImageUsageFlags::TRANSFER_DST);
            let info = vk::SwapchainCreateInfoKHR::default()
                .surface(surface)
                .min_image_count(can.min_image_count)
                .image_format(format.format)
                .image_color_space(format.color_space)
                .image_extent(extent)
                .image_array_layers(1)
                .image_usage(desc.usage)
                .pre_transform(can.current_transform)
                .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
                .present_mode(vk::PresentModeKHR::FIFO);
            let (raw, device, queue) =
                (functions.create_swapchain(&info, None)?, vulkan.device.clone(), vulkan.graphics.handle);
            let mut this = Self { device, queue, functions, raw, desc, images: Vec::new(), semaphores: Vec::new() };
            this.images = this.functions.get_swapchain_images(raw)?;
            for _ in 0..this.images.len() + graph.device().frames_in_flight() as usize {
                this.semaphores.push(this.device.create_semaphore(&Default::default(), None)?);
            }
            Ok(this)
        }
    }

    /// Draws and presents a frame. Returns whether the swapchain still suits its window.
    pub(crate) fn show(&self, graph: &mut Graph, program: &mut impl Program, seconds: f32) -> Result<bool> {
        let mut frame = graph.begin_frame()?;
        let (rendered, acquired) = self.semaphores.split_at(self.images.len());
        let acquired = acquired[frame.number() as usize % acquired.len()];
        // SAFETY: `begin_frame` has waited for the last frame that used this semaphore.
        let index = match unsafe { self.functions.acquire_next_image(self.raw, u64::MAX, acquired, vk::Fence::null()) }
        {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(false),
            other => other?.0,
        };
        let (image, rendered) = (self.images[index as usize], rendered[index as usize]);

        let raw = RawImage { image, view: vk::ImageView::null(), desc: self.desc };
        let mut screen = frame.import_image("screen", raw, State::acquired(acquired));
        program.draw(&mut frame, &mut screen, seconds)?;
        frame.export(&screen, State::PRESENT.with_semaphore(rendered));
        frame.submit_with(|queue, submit| {
            // SAFETY: no other thread uses the queues. An engine with several would take its lock here.
            unsafe { self.device.queue_submit2(queue, &[*submit], vk::Fence::null()) }
        })?;

        let (waits, swapchains, indices) = ([rendered], [self.raw], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the frame leaves the image presentable, and signals the semaphore.
        match unsafe { self.functions.queue_present(self.queue, &info) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(false),
            other => Ok(!other?),
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: once the queue is idle or the device lost, nothing uses these objects.
        unsafe {
            let _ = self.device.queue_wait_idle(self.queue);
            self.functions.destroy_swapchain(self.raw, None);
            self.semaphores.iter().for_each(|&semaphore| self.device.destroy_semaphore(semaphore, None));
        }
    }
}
