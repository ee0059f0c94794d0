//! Adds a whole model to a scene.

use cairn_meshlet::Mesh;
use cairn_meshlet::model::Model;

use super::{Instance, InstanceId, MaterialId, MeshId, Scene};
use crate::{Error, Result};

/// What each part of a model became, in the model's order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelIds {
    /// For each material.
    pub materials: Vec<MaterialId>,
    /// For each mesh.
    pub meshes: Vec<MeshId>,
    /// For each instance.
    pub instances: Vec<InstanceId>,
}

impl Scene {
    /// Adds everything in a model but its cameras.
    pub fn add_model(&mut self, model: &Model<Mesh>) -> Result<ModelIds> {
        let materials =
            model.materials.iter().map(|material| self.add_material(material)).collect::<Result<Vec<_>>>()?;
        let empty = Mesh::build(&Default::default(), &Default::default())?;
        let mut meshes = Vec::with_capacity(model.meshes.len());
        for mesh in &model.meshes {
            let palette =
                mesh.materials.iter().map(|&index| part(&materials, index, "material")).collect::<Result<Vec<_>>>()?;
            meshes.push(self.add_mesh(mesh.surface.as_ref().unwrap_or(&empty), &palette)?);
        }
        self.instances.reserve(model.instances.len());
        let mut instances = Vec::with_capacity(model.instances.len());
        for &cairn_meshlet::model::Instance { transform, mesh, tint, dynamic } in &model.instances {
            instances.push(self.add_instance(&Instance {
                mesh: part(&meshes, mesh, "mesh")?,
                transform,
                tint,
                dynamic,
            })?);
        }
        Ok(ModelIds { materials, meshes, instances })
    }
}

fn part<T: Copy>(ids: &[T], index: u32, kind: &str) -> Result<T> {
    ids.get(index as usize).copied().ok_or_else(|| Error::Invalid(format!("the model has no {kind} {index}")))
}
