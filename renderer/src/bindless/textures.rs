//! The descriptors of materials: images that outlive a frame, and their samplers.

use std::sync::{Arc, Mutex};

use ash::vk;
use cairn_framegraph::{Device, Image, Resource, Sampled};
use cairn_meshlet::model::{Filter, Sampler, Wrap};

use super::{Binding, Bindless, PASS_IMAGES, SAMPLERS, TEXTURES, lock};
use crate::{Error, Result};

/// A [`Sampler`] has 108 possible values, which take the end of the set's samplers.
const FIRST_SAMPLER: u32 = SAMPLERS - 108;
const MOST_ANISOTROPY: f32 = 16.0;

/// Which descriptors of one set are taken. Clones share it, and are equal.
#[derive(Clone)]
pub(crate) struct TextureSet(Arc<Shared>);

struct Shared {
    device: Device,
    free_images: Arc<Mutex<Vec<u32>>>,
    samplers: Mutex<Vec<(Sampler, vk::Sampler)>>,
}

/// An image with a descriptor, which is free again once this is dropped and the GPU is done.
pub(crate) struct BoundImage {
    image: Image,
    index: u32,
    set: TextureSet,
}

impl TextureSet {
    pub(super) fn new(device: &Device) -> Self {
        let free_images = Arc::new(Mutex::new((PASS_IMAGES..PASS_IMAGES + TEXTURES).rev().collect()));
        Self(Arc::new(Shared { device: device.clone(), free_images, samplers: Mutex::default() }))
    }
}

impl PartialEq for TextureSet {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let samplers = std::mem::take(&mut *lock(&self.samplers));
        self.device.retire(move |device| {
            // SAFETY: the GPU has finished with them by now.
            samplers.into_iter().for_each(|(_, sampler)| unsafe { device.destroy_sampler(sampler, None) });
        });
    }
}

impl BoundImage {
    /// Its index in `textures`.
    pub(crate) fn index(&self) -> u32 {
        self.index
    }

    /// Whether a frame that filled it was submitted.
    pub(crate) fn is_filled(&self) -> bool {
        self.image.last_written().is_some()
    }
}

impl Drop for BoundImage {
    fn drop(&mut self) {
        let (free, index) = (self.set.0.free_images.clone(), self.index);
        self.set.0.device.retire(move |_| lock(&free).push(index));
    }
}

impl Bindless {
    pub(crate) fn texture_set(&self) -> &TextureSet {
        &self.textures
    }

    /// Gives a descriptor to an image that rests in the sampled layout.
    pub(crate) fn bind_texture(&self, image: Image) -> Result<BoundImage> {
        let index = lock(&self.textures.0.free_images).pop();
        let index = index.ok_or_else(|| Error::Invalid(format!("materials use more than {TEXTURES} textures")))?;
        let info = vk::DescriptorImageInfo::default().image_view(image.view()).image_layout(Sampled::LAYOUT);
        self.write(Binding::Sampled, index, info);
        Ok(BoundImage { image, index, set: self.textures.clone() })
    }

    /// The index in `samplers` of a material's sampler. `anisotropy` is the most that the device allows.
    pub(crate) fn bind_sampler(&self, sampler: Sampler, anisotropy: Option<f32>) -> Result<u32> {
        let mut samplers = lock(&self.textures.0.samplers);
        let position = samplers.iter().position(|made| made.0 == sampler).unwrap_or(samplers.len());
        let index = FIRST_SAMPLER + position as u32;
        if position == samplers.len() {
            // SAFETY: anisotropy is asked for only where it is enabled, and within the device's limit.
            let made = unsafe { self.device.raw().create_sampler(&sampler_info(sampler, anisotropy), None) }?;
            samplers.push((sampler, made));
            self.write(Binding::Sampler, index, vk::DescriptorImageInfo::default().sampler(made));
        }
        Ok(index)
    }
}

fn sampler_info(sampler: Sampler, anisotropy: Option<f32>) -> vk::SamplerCreateInfo<'static> {
    let filter = |filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let [u, v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    // Some devices ignore a nearest filter once anisotropy is on.
    let is_smooth = [sampler.mag_filter, sampler.min_filter] == [Filter::Linear; 2] && sampler.mip_filter.is_some();
    let anisotropy = anisotropy.filter(|_| is_smooth);
    let blends_mips = sampler.mip_filter == Some(Filter::Linear);
    vk::SamplerCreateInfo::default()
        .mag_filter(filter(sampler.mag_filter))
        .min_filter(filter(sampler.min_filter))
        .mipmap_mode(if blends_mips { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST })
        // A quarter rounds to level 0, and still tells shrinking from magnifying.
        .max_lod(if sampler.mip_filter.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 })
        .address_mode_u(u)
        .address_mode_v(v)
        .anisotropy_enable(anisotropy.is_some())
        .max_anisotropy(anisotropy.map_or(1.0, |most| most.min(MOST_ANISOTROPY)))
}
