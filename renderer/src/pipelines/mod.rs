//! Pipelines, made from a description and kept.
//!
//! Passes ask for theirs as they are declared. The first to record without one makes all that are missing, side by side.

mod commands;
mod create;
mod desc;

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ash::ext;
use cairn_framegraph::Device;
use cairn_shaders::Shader;
use rustc_hash::FxHashMap;

pub(crate) use commands::{Pipeline, rows};
use create::Made;
pub(crate) use desc::{DEPTH_FORMAT, Depth, PipelineDesc};

use crate::Result;
use crate::bindless::Bindless;

/// SPIR-V by the name of its shader.
type Code = BTreeMap<String, Vec<u32>>;

/// Every pipeline that was asked for.
#[derive(Default)]
struct Known {
    indices: FxHashMap<PipelineDesc, usize>,
    entries: Vec<(PipelineDesc, Option<Made>)>,
}

pub(crate) struct Pipelines {
    device: Device,
    mesh_shader: Option<ext::mesh_shader::Device>,
    pub bindless: Bindless,
    known: Mutex<Known>,
    /// What is used in place of the built-in shaders.
    replaced: Code,
}

impl Pipelines {
    pub(crate) fn new(device: &Device, mesh_shaders: bool) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            mesh_shader: mesh_shaders.then(|| ext::mesh_shader::Device::new(device.instance(), device.raw())),
            bindless: Bindless::new(device)?,
            known: Mutex::default(),
            replaced: Code::new(),
        })
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn get(&self, desc: PipelineDesc) -> Pipeline<'_> {
        let Known { indices, entries } = &mut *self.known();
        let index = *indices.entry(desc).or_insert_with(|| {
            entries.push((desc, None));
            entries.len() - 1
        });
        Pipeline { owner: self, index, made: entries[index].1 }
    }

    pub(crate) fn compute(&self, shader: &'static Shader, constants: &[u32]) -> Pipeline<'_> {
        self.get(PipelineDesc::new(&[shader]).constants(constants))
    }

    /// Returns one pipeline. If it is missing, this makes all that are.
    fn make(&self, index: usize) -> Result<Made> {
        let entries = &mut self.known().entries;
        if let Some(made) = entries[index].1 {
            return Ok(made);
        }
        let missing: Vec<_> = (0..entries.len()).filter(|&index| entries[index].1.is_none()).collect();
        let mut results = self.create(missing.iter().map(|&index| entries[index].0), &self.replaced);
        missing.iter().zip(&results).for_each(|(&index, result)| entries[index].1 = result.as_ref().ok().copied());
        results.swap_remove(missing.partition_point(|&other| other < index))
    }

    fn create(&self, descs: impl Iterator<Item = PipelineDesc>, replaced: &Code) -> Vec<Result<Made>> {
        // Not on rayon's threads, where they would queue behind the meshes that a program builds meanwhile.
        std::thread::scope(|scope| {
            let start =
                |desc| scope.spawn(move || create::pipeline(&self.device, self.bindless.layout, &desc, replaced));
            let threads: Vec<_> = descs.map(start).collect();
            threads.into_iter().map(|thread| thread.join().expect("making a pipeline does not panic")).collect()
        })
    }

    /// Remakes every pipeline that uses one of these shaders, or else none of them.
    pub(crate) fn replace(&mut self, code: Code) -> Result<()> {
        let mut known = self.known();
        let is_stale =
            |desc: &PipelineDesc| desc.shaders.iter().flatten().any(|shader| code.contains_key(shader.0.name));
        let stale: Vec<_> = known.entries.iter_mut().filter(|(desc, _)| is_stale(desc)).collect();
        let replaced = self.replaced.clone().into_iter().chain(code).collect();
        let results = self.create(stale.iter().map(|(desc, _)| *desc), &replaced);
        let fresh: Vec<_> = results.iter().flatten().copied().collect();
        if let Some(error) = results.into_iter().find_map(Result::err) {
            self.retire(fresh);
            return Err(error);
        }
        self.retire(stale.into_iter().zip(fresh).filter_map(|((_, made), new)| made.replace(new)).collect());
        drop(known);
        self.replaced = replaced;
        Ok(())
    }

    fn retire(&self, pipelines: Vec<Made>) {
        self.device.retire(move |device| {
            // SAFETY: the GPU has finished with them by now.
            pipelines.into_iter().for_each(|made| unsafe { device.destroy_pipeline(made.raw, None) });
        });
    }
}

impl Drop for Pipelines {
    fn drop(&mut self) {
        self.retire(self.known().entries.iter().filter_map(|(_, made)| *made).collect());
    }
}
