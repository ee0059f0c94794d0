//! Pipelines, made on first use from a description and kept.

mod commands;
mod create;

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use ash::{ext, vk};
use cairn_framegraph::Device;
use cairn_shaders::Shader;
use rustc_hash::FxHashMap;

pub(crate) use commands::{Pipeline, rows};

use crate::Result;
use crate::bindless::Bindless;

/// The format of every depth attachment.
pub(crate) const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

/// What a raster pipeline does with depth, which is reversed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Depth {
    /// There is no depth attachment.
    #[default]
    None,
    /// Draws what is nearer, and leaves the depth as it is.
    Test,
    /// Draws what is nearer, and keeps its depth.
    Write,
}

/// How a fragment's colour joins what is there: `source * x + target * y`, or `None` to replace it.
pub(crate) type Blend = Option<(vk::BlendFactor, vk::BlendFactor)>;

/// A compute or raster pipeline. No face is culled: shaders do that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PipelineDesc {
    shaders: [Option<ByAddress>; 3],
    constants: [u32; 8],
    colors: [(vk::Format, Blend); 5],
    depth: Depth,
    topology: vk::PrimitiveTopology,
}

impl PipelineDesc {
    /// One compute shader, or up to three raster stages.
    pub(crate) fn new(shaders: &[&'static Shader]) -> Self {
        Self {
            shaders: std::array::from_fn(|index| shaders.get(index).copied().map(ByAddress)),
            constants: Default::default(),
            colors: Default::default(),
            depth: Depth::None,
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
        }
    }

    /// The specialization constants of every stage, from ID 0. Those not given are 0.
    pub(crate) fn constants(mut self, values: &[u32]) -> Self {
        self.constants[..values.len()].copy_from_slice(values);
        self
    }

    /// Adds a colour attachment.
    pub(crate) fn color(mut self, format: vk::Format, blend: Blend) -> Self {
        self.colors[self.color_count()] = (format, blend);
        self
    }

    pub(crate) fn depth(self, depth: Depth) -> Self {
        Self { depth, ..self }
    }

    pub(crate) fn topology(self, topology: vk::PrimitiveTopology) -> Self {
        Self { topology, ..self }
    }

    fn color_count(&self) -> usize {
        self.colors.iter().take_while(|color| color.0 != vk::Format::UNDEFINED).count()
    }
}

#[derive(Clone, Copy)]
struct ByAddress(&'static Shader);

impl PartialEq for ByAddress {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for ByAddress {}

impl Hash for ByAddress {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

/// SPIR-V by the name of its shader.
type Code = BTreeMap<String, Vec<u32>>;

pub(crate) struct Pipelines {
    device: Device,
    mesh_shader: Option<ext::mesh_shader::Device>,
    pub bindless: Bindless,
    made: Mutex<FxHashMap<PipelineDesc, (vk::Pipeline, vk::PipelineBindPoint)>>,
    /// What is used in place of the built-in shaders.
    replaced: Code,
}

impl Pipelines {
    pub(crate) fn new(device: &Device, mesh_shaders: bool) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            mesh_shader: mesh_shaders.then(|| ext::mesh_shader::Device::new(device.instance(), device.raw())),
            bindless: Bindless::new(device)?,
            made: Mutex::default(),
            replaced: Code::new(),
        })
    }

    pub(crate) fn get(&self, desc: PipelineDesc) -> Result<Pipeline<'_>> {
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        let (raw, bind_point) = match made.get(&desc) {
            Some(&found) => found,
            None => *made.entry(desc).or_insert(create::pipeline(
                &self.device,
                self.bindless.layout,
                &desc,
                &self.replaced,
            )?),
        };
        Ok(Pipeline { owner: self, raw, bind_point })
    }

    pub(crate) fn compute(&self, shader: &'static Shader, constants: &[u32]) -> Result<Pipeline<'_>> {
        self.get(PipelineDesc::new(&[shader]).constants(constants))
    }

    /// Remakes every pipeline that uses one of these shaders, or else none of them.
    pub(crate) fn replace(&mut self, code: Code) -> Result<()> {
        let made = self.made.get_mut().unwrap_or_else(PoisonError::into_inner);
        let is_stale =
            |desc: &&PipelineDesc| desc.shaders.iter().flatten().any(|shader| code.contains_key(shader.0.name));
        let stale: Vec<_> = made.keys().filter(is_stale).copied().collect();
        let replaced = self.replaced.clone().into_iter().chain(code).collect();
        let mut fresh = Vec::new();
        for desc in &stale {
            match create::pipeline(&self.device, self.bindless.layout, desc, &replaced) {
                Ok(pipeline) => fresh.push(pipeline),
                Err(error) => {
                    retire(&self.device, fresh);
                    return Err(error);
                }
            }
        }
        retire(&self.device, stale.into_iter().zip(fresh).filter_map(|(desc, new)| made.insert(desc, new)).collect());
        self.replaced = replaced;
        Ok(())
    }
}

impl Drop for Pipelines {
    fn drop(&mut self) {
        let made = self.made.get_mut().unwrap_or_else(PoisonError::into_inner);
        retire(&self.device, made.values().copied().collect());
    }
}

fn retire(device: &Device, pipelines: Vec<(vk::Pipeline, vk::PipelineBindPoint)>) {
    device.retire(move |device| {
        // SAFETY: the GPU has finished with them by now.
        pipelines.into_iter().for_each(|(pipeline, _)| unsafe { device.destroy_pipeline(pipeline, None) });
    });
}
