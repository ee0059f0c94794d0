//! What all scenes and views of one device share.

use std::collections::BTreeMap;
use std::sync::Arc;

use ash::vk;
use cairn_framegraph::Device;
use cairn_profiling::Profiler;

use crate::pipelines::Pipelines;
use crate::samplers::FixedSamplers;
use crate::{ComputeRaster, Error, Features, Path, Result, Settings};

/// The typical edge, in pixels, that the compute rasterizer takes until the device has been measured.
const UNCALIBRATED_EDGE: f32 = 4.0;

/// Pipelines and descriptors for one device. It draws any number of scenes and views.
pub struct Renderer {
    pub(crate) pipelines: Pipelines,
    _samplers: FixedSamplers,
    pub(crate) profiler: Arc<Profiler>,
    pub(crate) features: Features,
    pub(crate) properties: vk::PhysicalDeviceProperties,
    /// The invocations in a mesh workgroup.
    pub(crate) mesh_workgroup: u32,
    /// The typical edge, in pixels, up to which the compute rasterizer is the faster. 0 if it never is, and
    /// `f32::MAX` if it always is.
    pub(crate) crossover: f32,
}

impl Renderer {
    /// A renderer on the frame graph's device, which must have what `features.request()` asks for.
    pub fn new(device: &Device, features: Features) -> Result<Self> {
        if !device.features().device_address || (features.mesh_shaders && !device.features().mesh_shader) {
            return Err(Error::Invalid("the frame graph was not told of device addresses or mesh shaders".into()));
        }
        let mut mesh = vk::PhysicalDeviceMeshShaderPropertiesEXT::default();
        let mut properties = vk::PhysicalDeviceProperties2::default();
        if features.mesh_shaders {
            properties = properties.push_next(&mut mesh);
        }
        // SAFETY: the chain names only an extension that the device has.
        unsafe { device.instance().get_physical_device_properties2(device.physical_device(), &mut properties) };
        let pipelines = Pipelines::new(device, features.mesh_shaders)?;
        Ok(Self {
            _samplers: FixedSamplers::new(device, &pipelines.bindless)?,
            pipelines,
            // SAFETY: the device has what these features request, and every request has `hostQueryReset`.
            profiler: Arc::new(unsafe { Profiler::attach(device, features.profiling()) }),
            features,
            properties: properties.properties,
            mesh_workgroup: mesh.max_preferred_mesh_work_group_invocations.clamp(32, 128),
            crossover: UNCALIBRATED_EDGE,
        })
    }

    /// The profiler that fills in the times of [`Stats`](crate::Stats). It sees the whole graph, your passes included.
    pub fn profiler(&self) -> &Profiler {
        &self.profiler
    }

    /// Draws with new SPIR-V for some shaders, by their [names](cairn_shaders::Shader::name), from the next frame on.
    /// If a pipeline cannot be made from it, nothing is replaced.
    ///
    /// # Safety
    ///
    /// The code is valid, and keeps to the interfaces and the resources of the shaders that it replaces.
    pub unsafe fn replace_shaders(&mut self, code: BTreeMap<String, Vec<u32>>) -> Result<()> {
        self.pipelines.replace(code)
    }

    /// Whether these settings draw with task and mesh shaders.
    pub(crate) fn uses_mesh_shaders(&self, settings: &Settings) -> Result<bool> {
        match settings.path {
            Path::Mesh if !self.features.mesh_shaders => Err(self.lacks("mesh shaders")),
            path => Ok(path != Path::Indirect && self.features.mesh_shaders),
        }
    }

    /// The typical edge, in pixels, up to which these settings rasterize in compute, if they do at all.
    pub(crate) fn compute_edge(&self, settings: &Settings) -> Result<Option<f32>> {
        let able = self.features.atomics_64;
        match settings.compute_raster {
            ComputeRaster::On | ComputeRaster::UpTo(_) if !able => {
                Err(self.lacks("the 64-bit atomics of the compute rasterizer"))
            }
            ComputeRaster::On => Ok(Some(self.crossover.max(UNCALIBRATED_EDGE))),
            ComputeRaster::Auto => Ok(Some(self.crossover).filter(|&edge| able && edge > 0.0)),
            ComputeRaster::UpTo(u32::MAX) => Ok(Some(f32::MAX)),
            ComputeRaster::UpTo(edge) => Ok(Some(edge as f32)),
            ComputeRaster::Off => Ok(None),
        }
    }

    /// Whether the device is a software one, such as lavapipe.
    pub(crate) fn is_cpu(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::CPU
    }

    /// Roughly how many invocations the device runs at once.
    pub(crate) fn resident_invocations(&self) -> u32 {
        if self.is_cpu() { 64 } else { 1 << 18 }
    }

    /// Enough small workgroups to keep the device busy, for a shader that loops over a list of unknown length.
    pub(crate) fn resident_workgroups(&self) -> u32 {
        if self.is_cpu() { 128 } else { 8192 }
    }

    fn lacks(&self, feature: &'static str) -> Error {
        Error::MissingFeature { device: crate::gpu::device_name(&self.properties), feature }
    }
}
