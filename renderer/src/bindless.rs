//! The one descriptor set, and the one pipeline layout, that every shader uses.

mod textures;

use std::sync::{Mutex, MutexGuard, PoisonError};

use ash::vk;
use cairn_framegraph::{Context, Device, ImageRef};

pub(crate) use textures::{BoundImage, TextureSet};

use crate::{Error, Result};

/// The bytes of push constants that every device has.
pub(crate) const PUSH_BYTES: usize = 128;
/// Descriptors of each kind for the images that passes declare, over all frames in flight.
pub(crate) const PASS_IMAGES: u32 = 4096;
/// Sampled images that outlive a frame. They follow those of the passes.
pub(crate) const TEXTURES: u32 = 16_384;
pub(crate) const SAMPLERS: u32 = 256;

/// The type and length of each binding of `lib/bindless.glsl`.
pub(crate) const BINDINGS: [(vk::DescriptorType, u32); 3] = [
    (vk::DescriptorType::SAMPLED_IMAGE, PASS_IMAGES + TEXTURES),
    (vk::DescriptorType::STORAGE_IMAGE, PASS_IMAGES),
    (vk::DescriptorType::SAMPLER, SAMPLERS),
];

#[derive(Clone, Copy)]
pub(crate) enum Binding {
    Sampled,
    Storage,
    Sampler,
}

pub(crate) struct Bindless {
    device: Device,
    set_layout: vk::DescriptorSetLayout,
    pool: vk::DescriptorPool,
    pub set: vk::DescriptorSet,
    pub layout: vk::PipelineLayout,
    /// Also keeps two threads from writing the set at once.
    ring: Mutex<Ring>,
    textures: TextureSet,
}

/// Hands out the descriptors of passes in turn.
struct Ring {
    next: u32,
    /// The frame that last used each.
    frames: Vec<u64>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Bindless {
    pub(crate) fn new(device: &Device) -> Result<Self> {
        let mut this = Self {
            device: device.clone(),
            set_layout: Default::default(),
            pool: Default::default(),
            set: Default::default(),
            layout: Default::default(),
            ring: Mutex::new(Ring { next: 0, frames: vec![0; PASS_IMAGES as usize] }),
            textures: TextureSet::new(device),
        };
        let bindings: [_; 3] = std::array::from_fn(|index| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(index as u32)
                .descriptor_type(BINDINGS[index].0)
                .descriptor_count(BINDINGS[index].1)
                .stage_flags(vk::ShaderStageFlags::ALL)
        });
        let flags = [vk::DescriptorBindingFlags::PARTIALLY_BOUND
            | vk::DescriptorBindingFlags::UPDATE_AFTER_BIND
            | vk::DescriptorBindingFlags::UPDATE_UNUSED_WHILE_PENDING; 3];
        let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let set_layout = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
            .bindings(&bindings)
            .push_next(&mut flags);
        let sizes = BINDINGS.map(|(ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count });
        let pool = vk::DescriptorPoolCreateInfo::default()
            .flags(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND)
            .max_sets(1)
            .pool_sizes(&sizes);
        let push =
            [vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::ALL, offset: 0, size: PUSH_BYTES as u32 }];

        // SAFETY: the device has the features that these flags need. On an error, `drop` destroys what exists.
        unsafe {
            this.set_layout = device.raw().create_descriptor_set_layout(&set_layout, None)?;
            this.pool = device.raw().create_descriptor_pool(&pool, None)?;
            let layouts = [this.set_layout];
            let set = vk::DescriptorSetAllocateInfo::default().descriptor_pool(this.pool).set_layouts(&layouts);
            this.set = device.raw().allocate_descriptor_sets(&set)?[0];
            let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&push);
            this.layout = device.raw().create_pipeline_layout(&layout, None)?;
        }
        Ok(this)
    }

    /// The index in `textures` or `uint_textures`, for this frame, of an image that the pass declared.
    pub(crate) fn sampled(&self, cx: &Context<'_>, image: ImageRef) -> Result<u32> {
        self.for_this_frame(Binding::Sampled, cx.descriptor(image))
    }

    /// The index in `images`, for this frame, of an image that the pass declared.
    pub(crate) fn storage(&self, cx: &Context<'_>, image: ImageRef) -> Result<u32> {
        self.for_this_frame(Binding::Storage, cx.descriptor(image))
    }

    fn for_this_frame(&self, binding: Binding, image: vk::DescriptorImageInfo) -> Result<u32> {
        let mut ring = lock(&self.ring);
        let index = ring.next;
        if ring.frames[index as usize] > self.device.completed_frame() {
            return Err(Error::Invalid(format!("the frames in flight use more than {PASS_IMAGES} images")));
        }
        ring.frames[index as usize] = self.device.current_frame();
        ring.next = (index + 1) % PASS_IMAGES;

        self.write_locked(&ring, binding, index, image);
        Ok(index)
    }

    /// Fills a descriptor that no frame in flight uses.
    pub(crate) fn write(&self, binding: Binding, index: u32, info: vk::DescriptorImageInfo) {
        self.write_locked(&lock(&self.ring), binding, index, info);
    }

    fn write_locked(&self, _: &Ring, binding: Binding, index: u32, info: vk::DescriptorImageInfo) {
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.set)
            .dst_binding(binding as u32)
            .dst_array_element(index)
            .descriptor_type(BINDINGS[binding as usize].0);
        // SAFETY: no frame in flight uses this descriptor, and the lock is held.
        unsafe { self.device.raw().update_descriptor_sets(&[write.image_info(&[info])], &[]) };
    }
}

impl Drop for Bindless {
    fn drop(&mut self) {
        let Self { set_layout, pool, layout, .. } = *self;
        // SAFETY: the GPU has finished with them by then. Null handles are ignored.
        self.device.retire(move |device| unsafe {
            device.destroy_pipeline_layout(layout, None);
            device.destroy_descriptor_pool(pool, None);
            device.destroy_descriptor_set_layout(set_layout, None);
        });
    }
}
