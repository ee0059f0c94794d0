//! What the renderer cannot do without.

use ash::{ext, vk};

use super::{FeatureRequest, device_name, has};
use crate::bindless::BINDINGS;
use crate::{Error, Result};

/// The invocations in the largest workgroup of any shader. Vulkan promises only half as many.
const LARGEST_WORKGROUP: u32 = 256;
/// The most colour attachments of any pass, which count among the fragment stage's resources.
const COLOR_ATTACHMENTS: u32 = 2;

/// Lists the features once for checking and once for enabling.
macro_rules! required {
    ($($set:ident: [$($feature:ident),* $(,)?]),* $(,)?) => {
        impl FeatureRequest {
            fn first_missing(&self) -> Option<&'static str> {
                $($(if self.$set.$feature == vk::FALSE { return Some(stringify!($feature)); })*)*
                None
            }

            pub(super) fn baseline() -> Self {
                let mut request = Self::default();
                $($(request.$set.$feature = vk::TRUE;)*)*
                request
            }
        }
    };
}

required! {
    core: [
        fragment_stores_and_atomics,
        independent_blend,
        shader_sampled_image_array_dynamic_indexing,
        shader_storage_image_array_dynamic_indexing,
        shader_storage_image_extended_formats,
        shader_storage_image_write_without_format,
    ],
    vulkan12: [
        buffer_device_address,
        descriptor_binding_partially_bound,
        descriptor_binding_sampled_image_update_after_bind,
        descriptor_binding_storage_image_update_after_bind,
        descriptor_binding_update_unused_while_pending,
        host_query_reset,
        runtime_descriptor_array,
        scalar_block_layout,
        shader_sampled_image_array_non_uniform_indexing,
        timeline_semaphore,
    ],
    vulkan13: [dynamic_rendering, synchronization2],
}

/// What a device that meets the renderer's needs has.
pub(super) struct Offer {
    pub extensions: Vec<vk::ExtensionProperties>,
    pub features: FeatureRequest,
    /// The stages with subgroup operations.
    pub subgroup_stages: vk::ShaderStageFlags,
}

impl Offer {
    pub(super) fn checked(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: these calls only read properties of a device of this instance.
        let (properties, extensions) = unsafe {
            (
                instance.get_physical_device_properties(physical),
                instance.enumerate_device_extension_properties(physical)?,
            )
        };
        let lacks = |feature| Error::MissingFeature { device: device_name(&properties), feature };
        if properties.api_version < vk::API_VERSION_1_3 {
            return Err(lacks("Vulkan 1.3"));
        }

        let mut features = FeatureRequest::default();
        let mut chain =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut features.vulkan12).push_next(&mut features.vulkan13);
        if has(&extensions, ext::mesh_shader::NAME) {
            chain = chain.push_next(&mut features.mesh_shader);
        }
        let mut vulkan11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut vulkan12 = vk::PhysicalDeviceVulkan12Properties::default();
        // SAFETY: the chains hold only structures of Vulkan 1.3 and of extensions that the device has.
        unsafe {
            instance.get_physical_device_features2(physical, &mut chain);
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut vulkan11).push_next(&mut vulkan12);
            instance.get_physical_device_properties2(physical, &mut chain);
        }
        features.core = chain.features;

        if let Some(feature) = features.first_missing() {
            return Err(lacks(feature));
        }
        let operations = vk::SubgroupFeatureFlags::BALLOT | vk::SubgroupFeatureFlags::ARITHMETIC;
        if !vulkan11.subgroup_supported_operations.contains(operations) {
            return Err(lacks("subgroup ballot and arithmetic"));
        }
        match limits(&properties.limits, &vulkan12).into_iter().find(|(_, found, needed)| found < needed) {
            Some((limit, found, needed)) => {
                Err(Error::LowLimit { device: device_name(&properties), limit, found, needed })
            }
            None => Ok(Self { extensions, features, subgroup_stages: vulkan11.subgroup_supported_stages }),
        }
    }
}

/// Each limit that Vulkan 1.3 lets be too low: its name, its value, and what the renderer needs.
fn limits(
    core: &vk::PhysicalDeviceLimits,
    v12: &vk::PhysicalDeviceVulkan12Properties<'_>,
) -> [(&'static str, u32, u32); 9] {
    macro_rules! limit {
        ($set:ident.$limit:ident >= $needed:expr) => {
            (stringify!($limit), $set.$limit, $needed)
        };
    }
    let [sampled, storage, samplers] = BINDINGS.map(|(_, count)| count);
    [
        limit!(core.max_compute_work_group_invocations >= LARGEST_WORKGROUP),
        limit!(v12.max_per_stage_descriptor_update_after_bind_sampled_images >= sampled),
        limit!(v12.max_per_stage_descriptor_update_after_bind_storage_images >= storage),
        limit!(v12.max_per_stage_descriptor_update_after_bind_samplers >= samplers),
        limit!(v12.max_descriptor_set_update_after_bind_sampled_images >= sampled),
        limit!(v12.max_descriptor_set_update_after_bind_storage_images >= storage),
        limit!(v12.max_descriptor_set_update_after_bind_samplers >= samplers),
        limit!(v12.max_per_stage_update_after_bind_resources >= sampled + storage + samplers + COLOR_ATTACHMENTS),
        limit!(v12.max_update_after_bind_descriptors_in_all_pools >= sampled + storage + samplers),
    ]
}
