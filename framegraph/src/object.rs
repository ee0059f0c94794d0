//! A Vulkan buffer or image, with its memory and its views.

use std::{
    ptr::NonNull,
    sync::{Mutex, MutexGuard},
};

use ash::{prelude::VkResult, vk};

use crate::{
    AllocationDesc, BufferDesc, Device, ImageDesc, MemoryLocation,
    desc::Desc,
    device::{Memory, lock},
    tracked::Tracked,
    view::{ViewDesc, allows_views},
};

/// The Vulkan side of a resource. The fields of the other kind are null.
#[derive(Clone, Copy, Default)]
pub(crate) struct Physical {
    pub(crate) buffer: vk::Buffer,
    pub(crate) address: vk::DeviceAddress,
    pub(crate) image: vk::Image,
    pub(crate) view: vk::ImageView,
}

pub(crate) struct Object {
    pub(crate) device: Device,
    pub(crate) name: String,
    pub(crate) desc: Desc,
    pub(crate) physical: Physical,
    /// `None` for a transient, which lies in a heap.
    memory: Option<Memory>,
    views: Mutex<Vec<(ViewDesc, vk::ImageView)>>,
    state: Mutex<Tracked>,
}

fn buffer_info<'d>(device: &'d Device, desc: &BufferDesc) -> vk::BufferCreateInfo<'d> {
    let mut info = vk::BufferCreateInfo::default().size(desc.size.max(4)).usage(desc.usage);
    if device.features().device_address {
        info.usage |= vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
    }
    // Unlike an image, a buffer loses nothing by being shared, and one queue can fill it while another reads.
    match &device.0.families[..] {
        [_] => info,
        families => info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(families),
    }
}

fn image_info(desc: &ImageDesc) -> vk::ImageCreateInfo<'static> {
    vk::ImageCreateInfo {
        flags: if desc.is_cube() { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { vk::ImageCreateFlags::empty() },
        image_type: match desc.kind {
            vk::ImageViewType::TYPE_1D | vk::ImageViewType::TYPE_1D_ARRAY => vk::ImageType::TYPE_1D,
            vk::ImageViewType::TYPE_3D => vk::ImageType::TYPE_3D,
            _ => vk::ImageType::TYPE_2D,
        },
        format: desc.format,
        extent: desc.extent,
        mip_levels: desc.mips,
        array_layers: desc.layers,
        samples: desc.samples,
        tiling: vk::ImageTiling::OPTIMAL,
        usage: desc.usage,
        ..Default::default()
    }
}

/// Why the device cannot make this image, if it cannot.
fn check_support(device: &Device, desc: &ImageDesc) -> Result<(), String> {
    if let Some(reason) = desc.fault().or(desc.usage.is_empty().then_some("an image needs a usage")) {
        return Err(reason.to_owned());
    }
    let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, extent, .. } = image_info(desc);
    let (instance, gpu) = (device.instance(), device.physical_device());
    // SAFETY: the query accepts any format, and the usage is not empty.
    let limits =
        unsafe { instance.get_physical_device_image_format_properties(gpu, format, image_type, tiling, usage, flags) }
            .map_err(|_| format!("the device does not support {format:?} for {usage:?}"))?;
    let most = limits.max_extent;
    if extent.width > most.width || extent.height > most.height || extent.depth > most.depth {
        Err(format!("the device's largest such image is {}x{}x{}", most.width, most.height, most.depth))
    } else if desc.layers > limits.max_array_layers || desc.mips > limits.max_mip_levels {
        Err(format!("the device allows {} layers and {} mips", limits.max_array_layers, limits.max_mip_levels))
    } else if !limits.sample_counts.contains(desc.samples) {
        Err(format!("the device allows the sample counts {:?}", limits.sample_counts))
    } else {
        Ok(())
    }
}

impl Object {
    /// The memory that such an object needs, or why the device cannot make it.
    pub(crate) fn requirements(device: &Device, desc: &Desc) -> Result<vk::MemoryRequirements, String> {
        let mut needs = vk::MemoryRequirements2::default();
        match desc {
            Desc::Buffer(buffer) => {
                let most = device.0.max_buffer_size;
                if buffer.size > most {
                    return Err(format!("{} bytes is more than the device's largest buffer, of {most}", buffer.size));
                }
                let info = buffer_info(device, buffer);
                let query = vk::DeviceBufferMemoryRequirements::default().create_info(&info);
                // SAFETY: the size was checked, and every buffer has a usage.
                unsafe { device.raw().get_device_buffer_memory_requirements(&query, &mut needs) };
            }
            Desc::Image(image) => {
                check_support(device, image)?;
                let info = image_info(image);
                let query = vk::DeviceImageMemoryRequirements::default().create_info(&info);
                // SAFETY: the device supports this image.
                unsafe { device.raw().get_device_image_memory_requirements(&query, &mut needs) };
            }
        }
        Ok(needs.memory_requirements)
    }

    fn unmade(device: &Device, name: &str, desc: Desc, memory: Option<Memory>) -> Self {
        let (device, name, physical) = (device.clone(), name.to_owned(), Physical::default());
        Self { device, name, desc, physical, memory, views: Mutex::default(), state: Mutex::default() }
    }

    /// `requirements` must be those of `desc`.
    pub(crate) fn with_own_memory(
        device: &Device,
        name: &str,
        desc: Desc,
        mut requirements: vk::MemoryRequirements,
    ) -> VkResult<Self> {
        let (location, linear) = match desc {
            Desc::Buffer(buffer) => (buffer.location, true),
            Desc::Image(_) => (MemoryLocation::Device, false),
        };
        requirements.alignment = requirements.alignment.max(256);
        let memory = device.allocate(&AllocationDesc { name, requirements, location, linear })?;
        let (handle, offset) = (memory.allocation.memory, memory.allocation.offset);
        Self::unmade(device, name, desc, Some(memory)).make(handle, offset)
    }

    /// The place must meet the requirements of `desc`.
    pub(crate) fn placed(device: &Device, name: &str, desc: Desc, heap: &Memory, offset: u64) -> VkResult<Self> {
        Self::unmade(device, name, desc, None).make(heap.allocation.memory, heap.allocation.offset + offset)
    }

    /// Creates and binds the Vulkan object. After a failure, dropping `self` undoes whatever was done.
    fn make(mut self, memory: vk::DeviceMemory, offset: u64) -> VkResult<Self> {
        let device = self.device.raw();
        match &self.desc {
            // SAFETY: `requirements` accepted the description, and the memory meets them.
            Desc::Buffer(desc) => unsafe {
                let buffer = device.create_buffer(&buffer_info(&self.device, desc), None)?;
                self.physical.buffer = buffer;
                self.device.set_name(buffer, &self.name);
                device.bind_buffer_memory(buffer, memory, offset)?;
                if self.device.features().device_address {
                    let info = vk::BufferDeviceAddressInfo::default().buffer(buffer);
                    self.physical.address = device.get_buffer_device_address(&info);
                }
            },
            // SAFETY: as above.
            Desc::Image(desc) => unsafe {
                let image = device.create_image(&image_info(desc), None)?;
                self.physical.image = image;
                self.device.set_name(image, &self.name);
                device.bind_image_memory(image, memory, offset)?;
                if allows_views(desc.usage) {
                    self.physical.view = ViewDesc::whole(desc).create(&self.device, image, desc.format, &self.name)?;
                }
            },
        }
        Ok(self)
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, Tracked> {
        lock(&self.state)
    }

    pub(crate) fn mapped(&self) -> Option<NonNull<u8>> {
        let is_mapped = matches!(self.desc, Desc::Buffer(buffer) if buffer.location != MemoryLocation::Device);
        self.memory.as_ref().filter(|_| is_mapped)?.allocation.mapped
    }

    /// A view that lasts as long as the image.
    pub(crate) fn view(&self, wanted: ViewDesc, image: &ImageDesc) -> VkResult<vk::ImageView> {
        if wanted == ViewDesc::whole(image) {
            return Ok(self.physical.view);
        }
        let mut views = lock(&self.views);
        if let Some(&(_, view)) = views.iter().find(|(desc, _)| *desc == wanted) {
            return Ok(view);
        }
        let view = wanted.create(&self.device, self.physical.image, image.format, &self.name)?;
        views.push((wanted, view));
        Ok(view)
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        let (physical, views) = (self.physical, std::mem::take(&mut *lock(&self.views)));
        // SAFETY: the handles are this object's alone, the GPU is done with them, and null handles are ignored.
        self.device.retire(move |device| unsafe {
            for view in views.into_iter().map(|(_, view)| view).chain([physical.view]) {
                device.destroy_image_view(view, None);
            }
            device.destroy_image(physical.image, None);
            device.destroy_buffer(physical.buffer, None);
        });
        if let Some(memory) = self.memory.take() {
            self.device.free(memory);
        }
    }
}
