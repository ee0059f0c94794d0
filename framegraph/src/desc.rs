//! Descriptions of buffers and images.

use ash::vk;

use crate::{MemoryLocation, format, handle::Subresources};

/// The size and purpose of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferDesc {
    /// In bytes.
    pub size: u64,
    /// Flags beyond those that the graph sets. It infers a transient's from its accesses, and gives a long-lived
    /// buffer all that [`Usage`](crate::Usage) can express.
    pub usage: vk::BufferUsageFlags,
    /// Where a long-lived buffer is kept. Transients are always in device memory.
    pub location: MemoryLocation,
}

impl BufferDesc {
    /// A buffer of `size` bytes in device memory.
    pub const fn bytes(size: u64) -> Self {
        Self { size, usage: vk::BufferUsageFlags::empty(), location: MemoryLocation::Device }
    }

    /// A buffer for `count` values of `T`.
    pub const fn array<T>(count: usize) -> Self {
        Self::bytes((size_of::<T>() as u64).saturating_mul(count as u64))
    }

    /// Sets the extra usage flags.
    pub const fn usage(self, usage: vk::BufferUsageFlags) -> Self {
        Self { usage, ..self }
    }

    /// Sets the memory location.
    pub const fn location(self, location: MemoryLocation) -> Self {
        Self { location, ..self }
    }
}

/// The shape and purpose of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageDesc {
    /// The type of the view of the whole image, from which the image's own type follows.
    pub kind: vk::ImageViewType,
    /// The format of the image and its views.
    pub format: vk::Format,
    /// The size of mip 0, in texels.
    pub extent: vk::Extent3D,
    /// The number of mip levels.
    pub mips: u32,
    /// The number of array layers: six for each cube.
    pub layers: u32,
    /// Samples in each texel.
    pub samples: vk::SampleCountFlags,
    /// For a transient, flags beyond those inferred from its accesses. For any other image, all of its flags.
    pub usage: vk::ImageUsageFlags,
}

impl ImageDesc {
    /// A 2D image with one mip.
    pub const fn d2(format: vk::Format, width: u32, height: u32) -> Self {
        Self {
            kind: vk::ImageViewType::TYPE_2D,
            format,
            extent: vk::Extent3D { width, height, depth: 1 },
            mips: 1,
            layers: 1,
            samples: vk::SampleCountFlags::TYPE_1,
            usage: vk::ImageUsageFlags::empty(),
        }
    }

    /// A 3D image with one mip.
    pub const fn d3(format: vk::Format, width: u32, height: u32, depth: u32) -> Self {
        let extent = vk::Extent3D { width, height, depth };
        Self { kind: vk::ImageViewType::TYPE_3D, extent, ..Self::d2(format, width, height) }
    }

    /// A cube map with one mip.
    pub const fn cube(format: vk::Format, side: u32) -> Self {
        Self { kind: vk::ImageViewType::CUBE, layers: 6, ..Self::d2(format, side, side) }
    }

    /// Sets the number of mips.
    pub const fn mips(self, mips: u32) -> Self {
        Self { mips, ..self }
    }

    /// Gives the image every mip, down to one texel.
    pub const fn full_mips(self) -> Self {
        let vk::Extent3D { width, height, depth } = self.extent;
        self.mips(u32::BITS - (width | height | depth).leading_zeros())
    }

    /// Makes the image an array of `layers` layers.
    pub const fn layers(self, layers: u32) -> Self {
        let kind = match self.kind {
            vk::ImageViewType::TYPE_1D => vk::ImageViewType::TYPE_1D_ARRAY,
            vk::ImageViewType::TYPE_2D => vk::ImageViewType::TYPE_2D_ARRAY,
            vk::ImageViewType::CUBE => vk::ImageViewType::CUBE_ARRAY,
            other => other,
        };
        Self { kind, layers, ..self }
    }

    /// Sets the sample count.
    pub const fn samples(self, samples: vk::SampleCountFlags) -> Self {
        Self { samples, ..self }
    }

    /// Sets the usage flags.
    pub const fn usage(self, usage: vk::ImageUsageFlags) -> Self {
        Self { usage, ..self }
    }

    /// The size of one mip, in texels.
    pub fn mip_extent(&self, mip: u32) -> vk::Extent3D {
        let shrink = |side: u32| side.unbounded_shr(mip).max(1);
        let vk::Extent3D { width, height, depth } = self.extent;
        vk::Extent3D { width: shrink(width), height: shrink(height), depth: shrink(depth) }
    }

    pub(crate) fn is_cube(&self) -> bool {
        matches!(self.kind, vk::ImageViewType::CUBE | vk::ImageViewType::CUBE_ARRAY)
    }

    pub(crate) fn whole(&self) -> Subresources {
        Subresources { mip: 0, mips: self.mips as u8, layer: 0, layers: self.layers as u16 }
    }

    pub(crate) fn aspects(&self) -> vk::ImageAspectFlags {
        format::aspects(self.format)
    }

    /// The rule that this description breaks on any device, if it does.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        use vk::ImageViewType as Kind;
        let vk::Extent3D { width, height, depth } = self.extent;
        let single = matches!(self.kind, Kind::TYPE_1D | Kind::TYPE_2D | Kind::TYPE_3D);
        let line = matches!(self.kind, Kind::TYPE_1D | Kind::TYPE_1D_ARRAY);
        let plane = matches!(self.kind, Kind::TYPE_2D | Kind::TYPE_2D_ARRAY);
        Some(if width == 0 || height == 0 || depth == 0 {
            "an image cannot be empty"
        } else if self.format == vk::Format::UNDEFINED {
            "an image needs a format"
        } else if self.mips == 0 || self.mips > self.full_mips().mips {
            "the number of mips does not suit the extent"
        } else if self.layers == 0 || self.layers > u32::from(u16::MAX) || (single && self.layers > 1) {
            "the number of layers does not suit the kind of image"
        } else if (depth > 1 && self.kind != Kind::TYPE_3D) || (height > 1 && line) {
            "the extent has more dimensions than the kind of image"
        } else if self.is_cube()
            && (width != height || !self.layers.is_multiple_of(6) || (self.kind == Kind::CUBE && self.layers > 6))
        {
            "a cube has six square layers"
        } else if !self.samples.as_raw().is_power_of_two() {
            "an image has exactly one sample count"
        } else if self.samples != vk::SampleCountFlags::TYPE_1 && (self.mips > 1 || !plane) {
            "a multisampled image is 2D and has one mip"
        } else {
            return None;
        })
    }
}

/// Either description.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Desc {
    Buffer(BufferDesc),
    Image(ImageDesc),
}

impl Desc {
    pub(crate) fn image(&self) -> Option<&ImageDesc> {
        match self {
            Self::Buffer(_) => None,
            Self::Image(image) => Some(image),
        }
    }

    pub(crate) fn size(&self) -> u64 {
        match self {
            Self::Buffer(buffer) => buffer.size,
            Self::Image(_) => 0,
        }
    }

    pub(crate) fn whole(&self) -> Subresources {
        self.image().map_or(Subresources::ONE, ImageDesc::whole)
    }

    /// Adds raw buffer or image usage flags.
    pub(crate) fn with_usage(mut self, flags: u32) -> Self {
        match &mut self {
            Self::Buffer(buffer) => buffer.usage |= vk::BufferUsageFlags::from_raw(flags),
            Self::Image(image) => image.usage |= vk::ImageUsageFlags::from_raw(flags),
        }
        self
    }
}

/// A buffer that the host owns.
#[derive(Clone, Copy, Debug)]
pub struct RawBuffer {
    /// The buffer.
    pub buffer: vk::Buffer,
    /// In bytes.
    pub size: u64,
    /// What [`Context::address`](crate::Context::address) returns: 0 if the buffer has none.
    pub address: vk::DeviceAddress,
}

/// An image that the host owns.
#[derive(Clone, Copy, Debug)]
pub struct RawImage {
    /// The image.
    pub image: vk::Image,
    /// A view of all of it, or null. Views that are missing are made for each frame that needs them.
    pub view: vk::ImageView,
    /// How it was created, usage included.
    pub desc: ImageDesc,
}

/// How a resource passes between the host and a frame.
///
/// It needs no stages or access flags: a frame comes after everything submitted to the graphics queue before it, and
/// an exported resource is ready for anything submitted there afterwards. That queue's family owns the resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    /// The layout of an image. `UNDEFINED` means, for a buffer too, that the contents are of no use.
    pub layout: vk::ImageLayout,
    /// A semaphore to wait for on import or to signal on export, with its value if it is a timeline.
    pub semaphore: Option<(vk::Semaphore, u64)>,
    /// Whether an imported resource has `SharingMode::CONCURRENT`, and so needs no ownership transfers.
    pub concurrent: bool,
}

impl State {
    /// No contents worth keeping.
    pub const UNDEFINED: Self = Self::layout(vk::ImageLayout::UNDEFINED);
    /// A buffer with contents, or an image in the general layout.
    pub const GENERAL: Self = Self::layout(vk::ImageLayout::GENERAL);
    /// An image that is ready to be sampled.
    pub const SAMPLED: Self = Self::layout(crate::Sampled::LAYOUT);
    /// A swapchain image that is ready to be presented.
    pub const PRESENT: Self = Self::layout(vk::ImageLayout::PRESENT_SRC_KHR);

    /// An image in `layout`.
    pub const fn layout(layout: vk::ImageLayout) -> Self {
        Self { layout, semaphore: None, concurrent: false }
    }

    /// A swapchain image whose acquisition signals `semaphore`.
    pub const fn acquired(semaphore: vk::Semaphore) -> Self {
        Self::UNDEFINED.with_semaphore(semaphore)
    }

    /// Adds a binary semaphore.
    pub const fn with_semaphore(self, semaphore: vk::Semaphore) -> Self {
        self.with_timeline(semaphore, 0)
    }

    /// Adds a timeline semaphore.
    pub const fn with_timeline(self, semaphore: vk::Semaphore, value: u64) -> Self {
        Self { semaphore: Some((semaphore, value)), ..self }
    }
}
