//! What a pass body sees.
#![forbid(unsafe_code)]

use std::ops::Range;

use ash::vk;

use crate::{
    BufferRef, ImageDesc, ImageRef, Queue,
    declare::{Access, Declarations},
    handle::Token,
    transient::Binding,
};

type BodyError = Box<dyn std::error::Error + Send + Sync>;

/// What a pass body may return: `()`, or a `Result` with any error.
pub trait PassResult {
    #[doc(hidden)]
    fn into_result(self) -> Result<(), BodyError>;
}

impl PassResult for () {
    fn into_result(self) -> Result<(), BodyError> {
        Ok(())
    }
}

impl<E: Into<BodyError>> PassResult for Result<(), E> {
    fn into_result(self) -> Result<(), BodyError> {
        self.map_err(Into::into)
    }
}

/// A body in the frame's arena. The arena runs no destructors, so each is either run or discarded.
pub(crate) trait Body {
    fn run(&mut self, cx: &Context<'_>) -> Result<(), BodyError>;
    fn discard(&mut self);
}

impl<F: FnOnce(&Context<'_>) -> R, R: PassResult> Body for Option<F> {
    fn run(&mut self, cx: &Context<'_>) -> Result<(), BodyError> {
        self.take().map_or(Ok(()), |body| body(cx).into_result())
    }

    fn discard(&mut self) {
        *self = None;
    }
}

/// A closure in the frame's arena.
pub(crate) trait Callback {
    /// Drops the closure, after calling it if `call`.
    fn finish(&mut self, call: bool);
}

impl<F: FnOnce()> Callback for Option<F> {
    fn finish(&mut self, call: bool) {
        if let Some(callback) = self.take().filter(|_| call) {
            callback();
        }
    }
}

/// Unwinds out of a body that used a reference of another pass, before it can record a command with it.
pub(crate) struct Undeclared;

/// A pass body's way to its command buffer and to the resources that its pass declared.
///
/// A reference from another pass or frame ends the body by unwinding, and fails the frame with
/// [`Error::UndeclaredAccess`](crate::Error::UndeclaredAccess).
pub struct Context<'r> {
    pub(crate) device: &'r ash::Device,
    pub(crate) commands: vk::CommandBuffer,
    pub(crate) queue: Queue,
    pub(crate) declared: &'r Declarations,
    pub(crate) binding: &'r Binding,
    pub(crate) accesses: Range<usize>,
    pub(crate) area: vk::Extent2D,
}

impl<'r> Context<'r> {
    /// The device.
    pub fn device(&self) -> &'r ash::Device {
        self.device
    }

    /// The command buffer to record into. No pipeline or descriptor set is known to be bound.
    pub fn commands(&self) -> vk::CommandBuffer {
        self.commands
    }

    /// The queue that the pass runs on.
    pub fn queue(&self) -> Queue {
        self.queue
    }

    /// The size of the area being rendered to: zero if the pass does not render.
    pub fn render_area(&self) -> vk::Extent2D {
        self.area
    }

    #[inline]
    fn access(&self, token: Token) -> &Access {
        if token.stamp != self.declared.stamp || !self.accesses.contains(&(token.access as usize)) {
            std::panic::resume_unwind(Box::new(Undeclared));
        }
        &self.declared.shape.accesses[token.access as usize]
    }

    /// The buffer. It starts at offset 0.
    #[inline]
    pub fn buffer(&self, buffer: BufferRef) -> vk::Buffer {
        self.binding.physical[self.access(buffer.0).resource as usize].buffer
    }

    /// The buffer's device address: 0 without [`Features::device_address`](crate::Features::device_address).
    #[inline]
    pub fn address(&self, buffer: BufferRef) -> vk::DeviceAddress {
        self.binding.physical[self.access(buffer.0).resource as usize].address
    }

    /// The buffer's size in bytes.
    pub fn size(&self, buffer: BufferRef) -> u64 {
        self.declared.desc(self.access(buffer.0).resource).size()
    }

    /// The image.
    #[inline]
    pub fn image(&self, image: ImageRef) -> vk::Image {
        self.binding.physical[self.access(image.0).resource as usize].image
    }

    /// A view of the declared mips and layers; of depth alone if there is also stencil. Null for a transfer.
    pub fn view(&self, image: ImageRef) -> vk::ImageView {
        self.access(image.0);
        self.binding.views[image.0.access as usize]
    }

    /// The layout that the image has during the pass.
    pub fn layout(&self, image: ImageRef) -> vk::ImageLayout {
        self.access(image.0).flags.layout
    }

    /// The view and layout, as a descriptor with no sampler.
    pub fn descriptor(&self, image: ImageRef) -> vk::DescriptorImageInfo {
        vk::DescriptorImageInfo::default().image_view(self.view(image)).image_layout(self.layout(image))
    }

    /// The description of the whole image.
    pub fn desc(&self, image: ImageRef) -> &ImageDesc {
        self.declared.desc(self.access(image.0).resource).image().expect("the reference is an image's")
    }

    /// The size of the first declared mip.
    pub fn extent(&self, image: ImageRef) -> vk::Extent3D {
        self.desc(image).mip_extent(self.access(image.0).range.mip.into())
    }

    /// The declared mips and layers, with every aspect.
    pub fn range(&self, image: ImageRef) -> vk::ImageSubresourceRange {
        self.access(image.0).range.to_vk(self.desc(image).aspects())
    }

    /// The declared layers of the first declared mip, for a copy or blit.
    pub fn layers(&self, image: ImageRef) -> vk::ImageSubresourceLayers {
        let range = self.range(image);
        vk::ImageSubresourceLayers {
            aspect_mask: crate::format::main_aspect(self.desc(image).format),
            mip_level: range.base_mip_level,
            base_array_layer: range.base_array_layer,
            layer_count: range.layer_count,
        }
    }
}
