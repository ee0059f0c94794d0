//! An optional helper that presents frames to a surface.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use ash::{khr, prelude::VkResult, vk};

use crate::{Device, Frame, ImageDesc, ImageHandle, Queue, RawImage, Result, Site, State, view::ViewDesc};

/// An image that has been acquired and not yet presented.
#[derive(Clone, Copy)]
struct Held {
    index: u32,
    /// An index into `Swapchain::acquired`.
    semaphore: usize,
}

struct Slot {
    raw: RawImage,
    /// Only acquiring an image again shows that its presentation has finished waiting, so each has its own.
    rendered: vk::Semaphore,
}

/// A swapchain that follows its window, with the semaphores that it needs. It presents on the graphics queue.
///
/// ```no_run
/// # use cairn_framegraph::*;
/// # fn draw(graph: &mut Graph, swapchain: &mut Swapchain, window: ash::vk::Extent2D) -> Result<()> {
/// let mut frame = graph.begin_frame()?;
/// let Some(mut screen) = swapchain.acquire(&mut frame, window)? else { return Ok(()) }; // minimised
/// frame.pass("clear").color(&mut screen, Load::Clear([0.1, 0.2, 0.3, 1.0]));
/// frame.submit()?;
/// swapchain.present()
/// # }
/// ```
///
/// After [`vk::Result::ERROR_SURFACE_LOST_KHR`], drop it and make another on a new surface.
pub struct Swapchain {
    device: Device,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    format: vk::SurfaceFormatKHR,
    vsync: bool,
    raw: vk::SwapchainKHR,
    slots: Vec<Slot>,
    /// The window size that `raw` was made for. `None` if it must be made again.
    made_for: Option<vk::Extent2D>,
    /// Whether `raw` has ever been found to suit the surface. If not, making it again would gain nothing.
    was_optimal: bool,
    /// Each with the last frame that waits for it.
    acquired: Vec<(vk::Semaphore, u64)>,
    held: Option<Held>,
    /// Whether the frame that last got the held image was abandoned.
    abandoned: Arc<AtomicBool>,
}

impl Swapchain {
    /// Prepares to present to `surface`, with vsync.
    ///
    /// # Safety
    ///
    /// `VK_KHR_swapchain` is enabled. `surface` is of the device's instance, which `entry` made, has no other swapchain,
    /// and outlives this one. No other thread uses the graphics queue while this is used or dropped.
    #[track_caller]
    pub unsafe fn new(entry: &ash::Entry, device: &Device, surface: vk::SurfaceKHR) -> Result<Self> {
        let surfaces = khr::surface::Instance::new(entry, device.instance());
        let (gpu, family) = (device.physical_device(), device.queue(Queue::Graphics).family);
        // SAFETY: the caller vouches for the surface.
        let formats = unsafe {
            match surfaces.get_physical_device_surface_support(gpu, family, surface)? {
                true => surfaces.get_physical_device_surface_formats(gpu, surface)?,
                false => Vec::new(),
            }
        };
        const SRGB: [vk::Format; 3] =
            [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB, vk::Format::A8B8G8R8_SRGB_PACK32];
        let rank = |format: &vk::SurfaceFormatKHR| {
            (format.color_space != vk::ColorSpaceKHR::SRGB_NONLINEAR, !SRGB.contains(&format.format))
        };
        let Some(format) = formats.into_iter().min_by_key(rank) else {
            let site = Site::new("swapchain", std::panic::Location::caller());
            return Err(site.invalid("the graphics queue cannot present to this surface"));
        };
        Ok(Self {
            device: device.clone(),
            surfaces,
            swapchains: khr::swapchain::Device::new(device.instance(), device.raw()),
            surface,
            format,
            vsync: true,
            raw: vk::SwapchainKHR::null(),
            slots: Vec::new(),
            made_for: None,
            was_optimal: false,
            acquired: Vec::new(),
            held: None,
            abandoned: Arc::default(),
        })
    }

    /// The format of the images: 8-bit sRGB if the surface has it. It never changes.
    pub fn format(&self) -> vk::Format {
        self.format.format
    }

    /// Whether presentation waits for the display.
    pub fn vsync(&self) -> bool {
        self.vsync
    }

    /// Turns vsync on or off, where the surface allows that.
    pub fn set_vsync(&mut self, vsync: bool) {
        if std::mem::replace(&mut self.vsync, vsync) != vsync {
            self.made_for = None;
        }
    }

    /// Imports the next image into `frame`, and exports it for [`present`](Self::present). `window` is the window's size
    /// in pixels; the image's may differ, and [`Frame::image_desc`] gives it. It can be a colour attachment, and where the
    /// surface allows, either end of a transfer.
    ///
    /// `None` if there is nothing to draw to for now, as when the window is minimised. If the frame is abandoned, the
    /// next gets the same image.
    #[track_caller]
    pub fn acquire(&mut self, frame: &mut Frame<'_>, window: vk::Extent2D) -> Result<Option<ImageHandle>> {
        if self.is_drawn() {
            self.present()?;
        }
        if self.held.is_none() {
            self.held = self.next_image(window)?;
        }
        let Some(held) = self.held else { return Ok(None) };
        let (semaphore, last_frame) = &mut self.acquired[held.semaphore];
        *last_frame = frame.number();
        let slot = &self.slots[held.index as usize];
        let screen = frame.import_image("screen", slot.raw, State::acquired(*semaphore));
        frame.export(&screen, State::PRESENT.with_semaphore(slot.rendered));
        let abandoned = self.abandoned.clone();
        abandoned.store(false, Relaxed);
        frame.on_abandon(move || abandoned.store(true, Relaxed));
        Ok(Some(screen))
    }

    /// Whether a submitted frame has drawn the held image.
    fn is_drawn(&self) -> bool {
        let has_ended = self.held.is_some_and(|held| self.device.has_ended(self.acquired[held.semaphore].1));
        has_ended && !self.abandoned.load(Relaxed)
    }

    /// Presents the acquired image if its frame has been submitted, and otherwise does nothing.
    pub fn present(&mut self) -> Result<()> {
        let is_drawn = self.is_drawn();
        let Some(Held { index, .. }) = self.held.take_if(|_| is_drawn) else { return Ok(()) };
        let (waits, swapchains, indices) = ([self.slots[index as usize].rendered], [self.raw], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image was acquired, and the submitted frame leaves it presentable and signals the semaphore.
        let is_suboptimal = unsafe { self.swapchains.queue_present(self.queue(), &info) };
        // A failure may leave the image acquired and its semaphore signalled, so any is a reason to start again.
        if is_suboptimal.is_err() || (is_suboptimal == Ok(true) && self.was_optimal) {
            self.made_for = None;
        }
        self.was_optimal |= is_suboptimal == Ok(false);
        match is_suboptimal {
            Ok(_) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    fn queue(&self) -> vk::Queue {
        self.device.queue(Queue::Graphics).handle
    }

    fn create_semaphore(&self) -> VkResult<vk::Semaphore> {
        // SAFETY: a binary semaphore needs nothing of the device.
        unsafe { self.device.raw().create_semaphore(&Default::default(), None) }
    }

    fn next_image(&mut self, window: vk::Extent2D) -> Result<Option<Held>> {
        /// A hidden window may get no image at all, and its program must still handle events.
        const PATIENCE_NS: u64 = 1_000_000_000;
        let completed = self.device.completed_frame();
        let semaphore = self.acquired.iter().position(|&(_, frame)| frame <= completed).unwrap_or(self.acquired.len());
        if semaphore == self.acquired.len() {
            self.acquired.push((self.create_semaphore()?, 0));
        }
        for _ in 0..2 {
            if self.made_for != Some(window) && !self.make(window)? {
                break;
            }
            let (signal, fence) = (self.acquired[semaphore].0, vk::Fence::null());
            // SAFETY: no image is held, and the last wait on the semaphore has completed.
            match unsafe { self.swapchains.acquire_next_image(self.raw, PATIENCE_NS, signal, fence) } {
                // If it is suboptimal, presenting it will say so again.
                Ok((index, _)) => return Ok(Some(Held { index, semaphore })),
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
                Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(None)
    }

    /// Makes the swapchain anew, unless the surface has no area.
    fn make(&mut self, window: vk::Extent2D) -> Result<bool> {
        let gpu = self.device.physical_device();
        // SAFETY: `new` was promised that the surface is valid.
        let (can, modes) = unsafe {
            let can = self.surfaces.get_physical_device_surface_capabilities(gpu, self.surface)?;
            (can, self.surfaces.get_physical_device_surface_present_modes(gpu, self.surface)?)
        };
        let wanted = if can.current_extent.width == u32::MAX { window } else { can.current_extent };
        let width = wanted.width.max(can.min_image_extent.width).min(can.max_image_extent.width);
        let height = wanted.height.max(can.min_image_extent.height).min(can.max_image_extent.height);
        if [window.width, window.height, width, height].contains(&0) {
            return Ok(false);
        }
        let unsynchronized = [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE];
        let mode = unsynchronized.into_iter().find(|mode| !self.vsync && modes.contains(mode));
        let transfers = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | (transfers & can.supported_usage_flags);
        let most_images = if can.max_image_count == 0 { u32::MAX } else { can.max_image_count };
        // The lowest bit, which is OPAQUE wherever that is supported.
        let alpha = vk::CompositeAlphaFlagsKHR::from_raw(1 << can.supported_composite_alpha.as_raw().trailing_zeros());
        let can_stay_upright = can.supported_transforms.contains(vk::SurfaceTransformFlagsKHR::IDENTITY);
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count((can.min_image_count + 1).min(most_images))
            .image_format(self.format.format)
            .image_color_space(self.format.color_space)
            .image_extent(vk::Extent2D { width, height })
            .image_array_layers(1)
            .image_usage(usage)
            .pre_transform(if can_stay_upright {
                vk::SurfaceTransformFlagsKHR::IDENTITY
            } else {
                can.current_transform
            })
            .composite_alpha(alpha)
            .present_mode(mode.unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true)
            .old_swapchain(self.raw);

        (self.made_for, self.was_optimal) = (None, false);
        // SAFETY: the values come from the surface's capabilities. The old swapchain is retired even by a failure.
        let images = unsafe {
            let new = self.swapchains.create_swapchain(&info, None);
            self.destroy();
            self.raw = new?;
            self.swapchains.get_swapchain_images(self.raw)?
        };
        let desc = ImageDesc::d2(self.format.format, width, height).usage(usage);
        for image in images {
            let rendered = self.create_semaphore()?;
            let view = ViewDesc::whole(&desc).create(&self.device, image, desc.format, "screen");
            self.slots.push(Slot { raw: RawImage { image, view: view.unwrap_or_default(), desc }, rendered });
            view?;
        }
        self.made_for = Some(window);
        Ok(true)
    }

    /// Waits for the queue, since nothing else tells when a presentation is over, and destroys the swapchain.
    fn destroy(&mut self) {
        let device = self.device.raw();
        // SAFETY: once the queue is idle or the device lost, nothing uses these objects. Null handles are ignored.
        unsafe {
            let _ = device.queue_wait_idle(self.queue());
            for slot in self.slots.drain(..) {
                device.destroy_image_view(slot.raw.view, None);
                device.destroy_semaphore(slot.rendered, None);
            }
            self.swapchains.destroy_swapchain(std::mem::take(&mut self.raw), None);
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        if let Some(held) = self.held.filter(|_| !self.is_drawn()) {
            // The acquisition may still be about to signal its semaphore, which must not be destroyed before then.
            let wait = [crate::submit::semaphore_info((self.acquired[held.semaphore].0, 0))];
            let submit = [vk::SubmitInfo2::default().wait_semaphore_infos(&wait)];
            // SAFETY: no frame has waited for the semaphore.
            let _ = unsafe { self.device.raw().queue_submit2(self.queue(), &submit, vk::Fence::null()) };
        }
        self.destroy();
        for &(semaphore, _) in &self.acquired {
            // SAFETY: the queue is idle.
            unsafe { self.device.raw().destroy_semaphore(semaphore, None) };
        }
    }
}
