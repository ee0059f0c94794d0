//! Long-lived buffers and images.
#![forbid(unsafe_code)]

use std::{fmt, ptr::NonNull, sync::Arc};

use ash::vk;

use crate::{BufferDesc, BufferHandle, Device, ImageDesc, ImageHandle, Result, handle::Id, object::Object};

pub(crate) use sealed::Shared;

mod sealed {
    #[derive(Clone)]
    pub struct Shared(pub(crate) super::Arc<super::Object>);
}

impl fmt::Debug for Shared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}, {:?}", self.0.name, self.0.desc)
    }
}

/// A buffer that outlives frames. Clones share it; it is freed when the last is dropped and the GPU is done.
#[derive(Clone, Debug)]
pub struct Buffer(pub(crate) Shared);

/// An image that outlives frames. Clones share it; it is freed when the last is dropped and the GPU is done.
#[derive(Clone, Debug)]
pub struct Image(pub(crate) Shared);

impl Buffer {
    /// The Vulkan buffer.
    pub fn raw(&self) -> vk::Buffer {
        self.0.0.physical.buffer
    }

    /// Its device address, which never changes: 0 without [`Features::device_address`](crate::Features::device_address).
    pub fn address(&self) -> vk::DeviceAddress {
        self.0.0.physical.address
    }

    /// Its size in bytes.
    pub fn size(&self) -> u64 {
        self.0.0.desc.size()
    }

    /// Its first byte, if it is mapped. The graph does not order the CPU's accesses against frames in flight.
    pub fn mapped(&self) -> Option<NonNull<u8>> {
        self.0.0.mapped()
    }
}

impl Image {
    /// The Vulkan image.
    pub fn raw(&self) -> vk::Image {
        self.0.0.physical.image
    }

    /// A view of all of it, which never changes. Null if its usage is transfers alone.
    pub fn view(&self) -> vk::ImageView {
        self.0.0.physical.view
    }

    /// Its description.
    pub fn desc(&self) -> &ImageDesc {
        self.0.0.desc.image().expect("it was made as an image")
    }
}

/// A [`Buffer`] or an [`Image`].
pub trait Resource: Sized {
    /// What it is made from.
    type Desc: Copy + PartialEq;
    /// What stands for it in a frame.
    type Handle;

    /// The number of the last submitted frame that wrote to it.
    fn last_written(&self) -> Option<u64> {
        self.object().0.state().written
    }

    #[doc(hidden)]
    #[track_caller]
    fn create(device: &Device, name: &str, desc: Self::Desc) -> Result<Self>;
    #[doc(hidden)]
    fn object(&self) -> &Shared;
    #[doc(hidden)]
    fn handle(id: Id) -> Self::Handle;
}

impl Resource for Buffer {
    type Desc = BufferDesc;
    type Handle = BufferHandle;

    fn create(device: &Device, name: &str, desc: BufferDesc) -> Result<Self> {
        device.create_buffer(name, desc)
    }

    fn object(&self) -> &Shared {
        &self.0
    }

    fn handle(id: Id) -> BufferHandle {
        BufferHandle(id)
    }
}

impl Resource for Image {
    type Desc = ImageDesc;
    type Handle = ImageHandle;

    fn create(device: &Device, name: &str, desc: ImageDesc) -> Result<Self> {
        device.create_image(name, desc)
    }

    fn object(&self) -> &Shared {
        &self.0
    }

    fn handle(id: Id) -> ImageHandle {
        ImageHandle(id)
    }
}
