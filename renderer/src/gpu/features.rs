//! What the renderer needs of a device, and what it can use.

use std::ffi::CStr;

use ash::{ext, vk};
use cairn_profiling::Capabilities;

use crate::Error;

/// The optional abilities that the renderer may use. Clear any to switch it off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// Task and mesh shaders. Without them the renderer culls in compute and draws indirectly.
    pub mesh_shaders: bool,
    /// 64-bit atomics on buffers, which the compute rasterizer needs.
    pub atomics_64: bool,
    /// Anisotropic texture filtering.
    pub anisotropy: bool,
    /// Counting each pass's shader invocations, when the profiler is asked to.
    pub pipeline_statistics: bool,
    /// Counting those of task and mesh shaders too.
    pub mesh_shader_queries: bool,
    /// Reading the GPU's clock from the CPU, which aligns their timelines in Tracy.
    pub calibrated_timestamps: bool,
}

/// Lists the features that the renderer cannot do without, once for checking and once for enabling.
macro_rules! required {
    ($($set:ident: [$($feature:ident),* $(,)?]),* $(,)?) => {
        impl FeatureRequest {
            fn first_missing(&self) -> Option<&'static str> {
                $($(if self.$set.$feature == vk::FALSE { return Some(stringify!($feature)); })*)*
                None
            }

            fn baseline() -> Self {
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

impl Features {
    /// Everything that a device offers, or an error that names the first requirement that it lacks.
    pub fn supported(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<Self, Error> {
        // SAFETY: these calls only read properties of a device of this instance.
        let (properties, extensions) = unsafe {
            (
                instance.get_physical_device_properties(physical),
                instance.enumerate_device_extension_properties(physical)?,
            )
        };
        let lacks = |feature| Error::MissingFeature { device: super::device_name(&properties), feature };
        if properties.api_version < vk::API_VERSION_1_3 {
            return Err(lacks("Vulkan 1.3"));
        }
        let has_extension = |name| extensions.iter().any(|found| found.extension_name_as_c_str() == Ok(name));

        let mut offered = FeatureRequest::default();
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut features =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut offered.vulkan12).push_next(&mut offered.vulkan13);
        if has_extension(ext::mesh_shader::NAME) {
            features = features.push_next(&mut offered.mesh_shader);
        }
        // SAFETY: the chains hold only structures of Vulkan 1.3 and of extensions that the device has.
        unsafe {
            instance.get_physical_device_features2(physical, &mut features);
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
            instance.get_physical_device_properties2(physical, &mut properties);
        }
        offered.core = features.features;

        if let Some(feature) = offered.first_missing() {
            return Err(lacks(feature));
        }
        let operations = vk::SubgroupFeatureFlags::BALLOT | vk::SubgroupFeatureFlags::ARITHMETIC;
        if !subgroups.supported_operations.contains(operations) {
            return Err(lacks("subgroup ballot and arithmetic"));
        }
        Ok(Self {
            mesh_shaders: offered.mesh_shader.task_shader & offered.mesh_shader.mesh_shader == vk::TRUE
                && subgroups.supported_stages.contains(vk::ShaderStageFlags::TASK_EXT),
            atomics_64: offered.core.shader_int64 & offered.vulkan12.shader_buffer_int64_atomics == vk::TRUE,
            anisotropy: offered.core.sampler_anisotropy == vk::TRUE,
            pipeline_statistics: offered.core.pipeline_statistics_query == vk::TRUE,
            mesh_shader_queries: offered.mesh_shader.mesh_shader_queries == vk::TRUE,
            calibrated_timestamps: has_extension(ext::calibrated_timestamps::NAME),
        })
    }

    /// The features that are in both.
    pub fn intersection(self, other: Self) -> Self {
        Self {
            mesh_shaders: self.mesh_shaders && other.mesh_shaders,
            atomics_64: self.atomics_64 && other.atomics_64,
            anisotropy: self.anisotropy && other.anisotropy,
            pipeline_statistics: self.pipeline_statistics && other.pipeline_statistics,
            mesh_shader_queries: self.mesh_shader_queries && other.mesh_shader_queries,
            calibrated_timestamps: self.calibrated_timestamps && other.calibrated_timestamps,
        }
    }

    /// Every optional feature.
    pub const ALL: Self = Self {
        mesh_shaders: true,
        atomics_64: true,
        anisotropy: true,
        pipeline_statistics: true,
        mesh_shader_queries: true,
        calibrated_timestamps: true,
    };

    /// What a profiler may use on a device that has these features.
    pub fn profiling(self) -> Capabilities {
        Capabilities {
            pipeline_statistics: self.pipeline_statistics,
            mesh_shader_queries: self.mesh_shaders && self.mesh_shader_queries,
            calibrated_timestamps: self.calibrated_timestamps,
        }
    }

    /// What to enable on a device of your own for the renderer to use these features.
    pub fn request(self) -> FeatureRequest {
        let mut request = FeatureRequest::baseline();
        request.core.sampler_anisotropy = self.anisotropy.into();
        request.core.shader_int64 = self.atomics_64.into();
        request.vulkan12.shader_buffer_int64_atomics = self.atomics_64.into();
        request.core.pipeline_statistics_query = self.pipeline_statistics.into();
        request.mesh_shader.mesh_shader_queries = self.mesh_shader_queries.into();
        request.extensions.extend(self.calibrated_timestamps.then_some(ext::calibrated_timestamps::NAME));
        if self.mesh_shaders {
            request.extensions.push(ext::mesh_shader::NAME);
            request.mesh_shader = request.mesh_shader.task_shader(true).mesh_shader(true);
        }
        request
    }
}

/// Extensions and features for `vkCreateDevice`. Add your own, then call [`create_device`](Self::create_device).
#[derive(Clone, Debug, Default)]
pub struct FeatureRequest {
    /// Device extensions.
    pub extensions: Vec<&'static CStr>,
    /// Vulkan 1.0 features.
    pub core: vk::PhysicalDeviceFeatures,
    /// Vulkan 1.2 features.
    pub vulkan12: vk::PhysicalDeviceVulkan12Features<'static>,
    /// Vulkan 1.3 features.
    pub vulkan13: vk::PhysicalDeviceVulkan13Features<'static>,
    /// Used only if `extensions` names `VK_EXT_mesh_shader`.
    pub mesh_shader: vk::PhysicalDeviceMeshShaderFeaturesEXT<'static>,
}

impl FeatureRequest {
    /// Creates a device from `info`, which gives the queues and any further feature structures.
    ///
    /// # Safety
    ///
    /// As for `vkCreateDevice`.
    pub unsafe fn create_device(
        mut self,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        info: vk::DeviceCreateInfo<'_>,
    ) -> Result<ash::Device, vk::Result> {
        let names: Vec<_> = self.extensions.iter().map(|name| name.as_ptr()).collect();
        let mut info = info
            .enabled_extension_names(&names)
            .enabled_features(&self.core)
            .push_next(&mut self.vulkan12)
            .push_next(&mut self.vulkan13);
        if self.extensions.contains(&ext::mesh_shader::NAME) {
            info = info.push_next(&mut self.mesh_shader);
        }
        // SAFETY: the caller's promise.
        unsafe { instance.create_device(physical, &info, None) }
    }
}
