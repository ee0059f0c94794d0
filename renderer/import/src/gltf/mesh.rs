//! Joins a mesh's primitives into one surface, so that the borders between its materials simplify together.

use cairn_meshlet::{
    Triangles,
    model::{AlphaMode, ModelMesh, Point},
};
use foldhash::HashMap;
use glam::{DAffine3, Mat4, Vec3, Vec4};
use rayon::prelude::*;

use super::{
    buffers::Data,
    deform,
    material::Converted,
    primitive::{Topology, Vertices},
    scene::Shape,
    schema::{Primitive, item},
};
use crate::{
    Cause,
    color::srgb_bytes_from_linear,
    error::{Result, Within, in_order},
    normals, vertices,
};

pub(super) fn read(
    data: &Data,
    materials: &[Converted],
    shape: &Shape,
    world_from_node: &[DAffine3],
) -> Result<ModelMesh<Triangles>> {
    let json = &data.document.meshes[shape.mesh];
    data.charge(json.primitives.len(), size_of::<ModelMesh<Triangles>>())?;
    let joints = shape.skin.map(|(skin, world)| deform::joints(data, skin, world, world_from_node)).transpose()?;
    let reader = Reader { data, materials, weights: shape.weights.unwrap_or(&json.weights), joints };
    let primitives = json.primitives.par_iter().enumerate();
    let mut parts = in_order(primitives.map(|(index, primitive)| reader.part(primitive).within("primitive", index)))?;

    // A surface with no normals at all is shaded flat, which is what the specification asks for, at no cost.
    let mut surfaces: Vec<&mut Triangles> = parts.iter_mut().filter_map(|part| part.surface.as_mut()).collect();
    if surfaces.iter().any(|surface| !surface.normals.is_empty()) {
        surfaces.par_iter_mut().filter(|part| part.normals.is_empty()).for_each(|part| normals::add_flat_normals(part));
    }
    let total = |count: fn(&Triangles) -> usize| surfaces.iter().map(|surface| count(surface)).sum();
    vertices::check_size(total(|surface| surface.positions.len()), total(|surface| surface.indices.len()))?;

    let mut mesh = ModelMesh { name: json.name.clone().unwrap_or_default(), ..ModelMesh::default() };
    let mut slots = HashMap::default();
    for part in parts {
        mesh.points.extend(part.points);
        mesh.lines.extend(part.lines);
        let Some(mut surface) = part.surface else { continue };
        let slot = *slots.entry(part.materials[0]).or_insert_with(|| {
            mesh.materials.push(part.materials[0]);
            mesh.materials.len() - 1
        });
        if slot > 0 {
            surface.materials = vec![vertices::material_slot(slot)?; surface.indices.len() / 3];
        }
        vertices::append(mesh.surface.get_or_insert_default(), surface);
    }
    Ok(mesh)
}

struct Reader<'a> {
    data: &'a Data<'a>,
    /// The file's, and then the default one.
    materials: &'a [Converted],
    weights: &'a [f32],
    joints: Option<Vec<Mat4>>,
}

impl Reader<'_> {
    /// One primitive as a mesh of its own. Attributes that its material has no use for are left out.
    fn part(&self, primitive: &Primitive) -> Result<ModelMesh<Triangles>> {
        let default = self.materials.len() - 1;
        let named = primitive.material.map(|index| item(&self.materials[..default], "material", index)).transpose()?;
        let Converted { material, uv_sets } = named.unwrap_or(&self.materials[default]);

        let (vertices, positions, indices) = Vertices::open(self.data, primitive)?;
        let mut mesh = Triangles { positions, ..Triangles::default() };
        if indices.is_empty() {
            return Ok(ModelMesh::default());
        }
        let topology = Topology::new(vertices.mode(), indices)?;
        let uv_names = uv_sets.map(|set| set.map(|set| format!("TEXCOORD_{set}")).unwrap_or_default());
        mesh.colors = vertices.attribute("COLOR_0", 3..=4)?;
        if matches!(topology, Topology::Triangles(_)) {
            mesh.normals = vertices.attribute("NORMAL", 3..=3)?;
            mesh.uvs = [vertices.attribute(&uv_names[0], 2..=2)?, vertices.attribute(&uv_names[1], 2..=2)?];
            if material.normal_texture.is_some() && !mesh.normals.is_empty() {
                mesh.tangents = vertices.attribute("TANGENT", 4..=4)?;
            }
        }
        deform::morph(&mut mesh, &vertices, self.weights, &uv_names)?;
        if let Some(joints) = &self.joints {
            deform::skin(&mut mesh, &vertices, joints)?;
        }
        mesh.validate().map_err(Cause::malformed)?;
        mesh.colors.iter_mut().for_each(|color| *color = color.clamp(Vec4::ZERO, Vec4::ONE));

        let point = |index: u32| {
            let color = material.base_color * mesh.colors.get(index as usize).unwrap_or(&Vec4::ONE);
            let alpha = match material.alpha_mode {
                AlphaMode::Opaque => 1.0,
                AlphaMode::Mask { cutoff } => f32::from(color.w >= cutoff),
                AlphaMode::Blend => color.w,
            };
            let glow =
                if material.unlit || material.emissive_texture.is_some() { Vec3::ZERO } else { material.emissive };
            let color = srgb_bytes_from_linear((color.truncate() + glow).extend(alpha));
            Point { position: mesh.positions[index as usize], color }
        };
        let mut part = ModelMesh::default();
        match topology {
            Topology::Points(indices) => part.points = indices.into_par_iter().map(point).collect(),
            Topology::Lines(ends) => part.lines = ends.into_par_iter().map(|ends| ends.map(point)).collect(),
            Topology::Triangles(indices) if indices.is_empty() => {}
            Topology::Triangles(indices) => {
                mesh.indices = indices;
                let normal_uv_set = material.normal_texture.map(|texture| usize::from(texture.uv_set));
                if let Some(set) = normal_uv_set.filter(|&set| mesh.tangents.is_empty() && !mesh.uvs[set].is_empty()) {
                    if mesh.normals.is_empty() {
                        normals::add_flat_normals(&mut mesh);
                    }
                    normals::add_tangents(&mut mesh, set);
                }
                part = ModelMesh::new("", mesh, vec![primitive.material.unwrap_or(default) as u32]);
            }
        }
        Ok(part)
    }
}
