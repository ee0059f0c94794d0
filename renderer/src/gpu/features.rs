//! What the renderer can use of a device, and how to enable it.

use std::ffi::CStr;

use ash::{ext, vk};
use cairn_profiling::Capabilities;

use super::has;
use super::needs::Offer;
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

impl Features {
    /// Everything that a device offers, or an error that names the first feature or limit that it falls short in.
    /// `entry` made `instance`.
    pub fn supported(
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
    ) -> Result<Self, Error> {
        let offer = Offer::checked(instance, physical)?;
        let FeatureRequest { core, vulkan12, mesh_shader, .. } = offer.features;
        let mesh_stages = vk::ShaderStageFlags::TASK_EXT | vk::ShaderStageFlags::MESH_EXT;
        let has_device_clock = || {
            let clocks = ext::calibrated_timestamps::Instance::new(entry, instance);
            // SAFETY: the device has the extension.
            let domains = unsafe { clocks.get_physical_device_calibrateable_time_domains(physical) };
            domains.is_ok_and(|domains| domains.contains(&vk::TimeDomainEXT::DEVICE))
        };
        Ok(Self {
            mesh_shaders: mesh_shader.task_shader & mesh_shader.mesh_shader == vk::TRUE
                && offer.subgroup_stages.contains(mesh_stages),
            atomics_64: core.shader_int64 & vulkan12.shader_buffer_int64_atomics == vk::TRUE,
            anisotropy: core.sampler_anisotropy == vk::TRUE,
            pipeline_statistics: core.pipeline_statistics_query == vk::TRUE,
            mesh_shader_queries: mesh_shader.mesh_shader_queries == vk::TRUE,
            calibrated_timestamps: has(&offer.extensions, ext::calibrated_timestamps::NAME) && has_device_clock(),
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
