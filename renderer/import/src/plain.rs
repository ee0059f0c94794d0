//! What OBJ, PLY and STL share: one two-sided mesh, with normals made where it has none.

use cairn_meshlet::{
    Triangles,
    model::{Instance, Material, Model, ModelMesh, Point, Texture},
};
use glam::{DAffine3, DVec3, Vec3, Vec4};
use rayon::prelude::*;

use crate::{
    color::srgb_bytes_from_linear,
    error::{Result, ensure},
    files::Files,
    normals::creased_normals,
    vertices::{first_equals, split},
};

/// Narrows positions to floats. Surveys and scans lie so far from the origin that they first need one of their own.
pub(crate) fn localize(positions: Vec<DVec3>) -> (Vec<Vec3>, DVec3) {
    let merge = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let [min, max] = positions.par_iter().map(|&position| [position; 2]).reduce_with(merge).unwrap_or_default();
    let center = min.midpoint(max);
    let origin = if center.length() > 4.0 * min.distance(max) { center } else { DVec3::ZERO };
    (positions.par_iter().map(|position| (position - origin).as_vec3()).collect(), origin)
}

/// For surfaces that name none: light grey, unless the vertices have colours.
pub(crate) fn default_material(has_colors: bool) -> Material {
    let base_color = Vec3::splat(if has_colors { 1.0 } else { 0.6 }).extend(1.0);
    Material { base_color, roughness: 0.6, double_sided: true, ..Material::default() }
}

/// A vertex as a dot or the end of a line.
pub(crate) fn point(mesh: &Triangles, vertex: u32, material: &Material) -> Point {
    let color = material.base_color * mesh.colors.get(vertex as usize).unwrap_or(&Vec4::ONE);
    Point { position: mesh.positions[vertex as usize], color: srgb_bytes_from_linear(color) }
}

pub(crate) fn is_usable(normal: Vec3) -> bool {
    normal.is_finite() && normal != Vec3::ZERO
}

/// Gives each corner the normal that the file does, if any, and otherwise one that keeps hard edges.
pub(crate) fn add_normals(mesh: &mut Triangles, given: impl Fn(usize) -> Option<Vec3> + Sync) {
    let is_complete = (0..mesh.indices.len()).into_par_iter().all(|corner| given(corner).is_some());
    let (made, made_at) = if is_complete {
        Default::default()
    } else {
        let point_of = first_equals(&mesh.positions);
        creased_normals(mesh, &mesh.indices.par_iter().map(|&index| point_of[index as usize]).collect::<Vec<_>>())
    };
    mesh.normals = split(mesh, |corner| given(corner).unwrap_or_else(|| made[made_at[corner] as usize]));
}

/// Places the one mesh, whose material slots are the indices of `materials`.
pub(crate) fn model(
    mut mesh: ModelMesh<Triangles>,
    origin: DVec3,
    (materials, textures): (Vec<Material>, Vec<Texture>),
    files: &Files,
) -> Result<Model<Triangles>> {
    mesh.surface.take_if(|surface| surface.indices.is_empty());
    ensure!(mesh.surface.is_some() || !mesh.points.is_empty() || !mesh.lines.is_empty(), "the file holds no geometry");
    mesh.name = files.model.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    mesh.materials = (0..materials.len() as u32).collect();
    let instances = vec![Instance::new(0, DAffine3::from_translation(origin))];
    Ok(Model { meshes: vec![mesh], instances, materials, textures, ..Model::default() })
}
