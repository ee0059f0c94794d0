//! The samplers that passes read their own images with.

use ash::vk::{self, Filter, SamplerAddressMode as Address};
use cairn_framegraph::Device;
use cairn_shaders::layout::lighting::FixedSampler;

use crate::Result;
use crate::bindless::{Binding, Bindless};

/// Keeps each [`FixedSampler`] alive.
pub(crate) struct FixedSamplers {
    device: Device,
    samplers: Vec<vk::Sampler>,
}

impl FixedSamplers {
    pub(crate) fn new(device: &Device, bindless: &Bindless) -> Result<Self> {
        let mut this = Self { device: device.clone(), samplers: Vec::new() };
        for (index, filter, along_u) in [
            (FixedSampler::Nearest, Filter::NEAREST, Address::CLAMP_TO_EDGE),
            (FixedSampler::Linear, Filter::LINEAR, Address::CLAMP_TO_EDGE),
            (FixedSampler::Panorama, Filter::LINEAR, Address::REPEAT),
        ] {
            let mut info = vk::SamplerCreateInfo::default()
                .mag_filter(filter)
                .min_filter(filter)
                .address_mode_u(along_u)
                .address_mode_v(Address::CLAMP_TO_EDGE);
            if matches!(index, FixedSampler::Panorama) {
                info = info.mipmap_mode(vk::SamplerMipmapMode::LINEAR).max_lod(vk::LOD_CLAMP_NONE);
            }
            // SAFETY: the description needs no optional feature.
            let sampler = unsafe { device.raw().create_sampler(&info, None) }?;
            this.samplers.push(sampler);
            bindless.write(Binding::Sampler, index as u32, vk::DescriptorImageInfo::default().sampler(sampler));
        }
        Ok(this)
    }
}

impl Drop for FixedSamplers {
    fn drop(&mut self) {
        let samplers = std::mem::take(&mut self.samplers);
        self.device.retire(move |device| {
            // SAFETY: the GPU has finished with them by now.
            samplers.into_iter().for_each(|sampler| unsafe { device.destroy_sampler(sampler, None) });
        });
    }
}
