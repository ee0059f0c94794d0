//! Adds a whole model to a scene.

use cairn_meshlet::Mesh;
use cairn_meshlet::model::Model;

use super::{Instance, InstanceId, LightId, MaterialId, MeshId, Scene, TextureId};
use crate::{Error, Result};

/// What each part of a model became, in the model's order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelIds {
    /// For each texture.
    pub textures: Vec<TextureId>,
    /// For each material.
    pub materials: Vec<MaterialId>,
    /// For each mesh.
    pub meshes: Vec<MeshId>,
    /// For each instance.
    pub instances: Vec<InstanceId>,
    /// For each light.
    pub lights: Vec<LightId>,
}

impl Scene {
    /// Adds everything in a model but its cameras.
    pub fn add_model(&mut self, model: &Model<Mesh>) -> Result<ModelIds> {
        let textures = model.textures.iter().map(|texture| self.add_texture(texture)).collect::<Result<Vec<_>>>()?;
        let mut materials = Vec::with_capacity(model.materials.len());
        for mut material in model.materials.iter().cloned() {
            for used in material.textures_mut().into_iter().flatten() {
                used.texture = part(&textures, used.texture, "texture")?.0;
            }
            materials.push(self.add_material(&material)?);
        }
        let empty = Mesh::build(&Default::default(), &Default::default())?;
        let mut meshes = Vec::with_capacity(model.meshes.len());
        for mesh in &model.meshes {
            let palette =
                mesh.materials.iter().map(|&index| part(&materials, index, "material")).collect::<Result<Vec<_>>>()?;
            let id = self.add_mesh(mesh.surface.as_ref().unwrap_or(&empty), &palette)?;
            self.set_points_and_lines(id, &mesh.points, &mesh.lines)?;
            meshes.push(id);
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
        let lights = model.lights.iter().map(|light| self.add_light(light)).collect::<Result<_>>()?;
        Ok(ModelIds { textures, materials, meshes, instances, lights })
    }
}

fn part<T: Copy>(ids: &[T], index: u32, kind: &str) -> Result<T> {
    ids.get(index as usize).copied().ok_or_else(|| Error::Invalid(format!("the model has no {kind} {index}")))
}
