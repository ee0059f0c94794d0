//! Wavefront OBJ, in two parallel passes: the vertices, and then the elements that refer to them.

mod elements;
mod maps;
mod mtl;

use cairn_meshlet::{
    Triangles,
    model::{Model, ModelMesh},
};
use foldhash::HashMap;
use glam::{DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::{
    Warning,
    color::linear_from_srgb,
    error::Result,
    files::{self, Files},
    normals, plain,
    text::{self, Words},
    vertices::{check_size, concat, material_slot, split},
};
use elements::{Elements, Run};

/// The vertex data of one piece of the file.
#[derive(Default)]
struct Vertices {
    positions: Vec<DVec3>,
    /// As written, up to the last vertex that has one. NaN for those that do not.
    colors: Vec<Vec3>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
}

impl Vertices {
    fn read_line(&mut self, mut words: Words) -> Result<()> {
        match words.next() {
            Some("v") => {
                self.positions.push(DVec3::new(words.number()?, words.number()?, words.number()?));
                // One more number is a weight, which only curves use.
                if words.clone().nth(2).is_some() {
                    self.colors.resize(self.positions.len() - 1, Vec3::NAN);
                    self.colors.push(DVec3::new(words.number()?, words.number()?, words.number()?).as_vec3());
                }
            }
            Some("vt") => {
                let u = words.number()?;
                let v = if words.clone().next().is_some() { words.number()? } else { 0.0 };
                self.uvs.push(Vec2::new(u as f32, (1.0 - v) as f32));
            }
            // Exporters spell the normal of a face without area in many ways, such as "-1.#IND".
            Some("vn") => {
                self.normals.push(Vec3::from([(); 3].map(|()| words.any_number().unwrap_or(f64::NAN) as f32)))
            }
            _ => {}
        }
        Ok(())
    }
}

pub(crate) fn read(bytes: Vec<u8>, files: &Files) -> Result<Model<Triangles>> {
    let text = files::text(&bytes);
    let pieces = text::pieces(&text);
    let mut vertices = text::fold(&text, &pieces, |_| Vertices::default(), Vertices::read_line)?;

    // How many positions, UVs and normals come before each piece, for the indices that count backwards.
    let mut totals = [0; 3];
    let mut before = Vec::new();
    for piece in &vertices {
        before.push(totals);
        totals = [totals[0] + piece.positions.len(), totals[1] + piece.uvs.len(), totals[2] + piece.normals.len()];
    }
    check_size(totals.into_iter().max().unwrap_or(0), 0)?;
    let colors = colors(&mut vertices);
    let (positions, origin) = plain::localize(concat(&mut vertices, |piece| &mut piece.positions));
    let (uvs, normals) =
        (concat(&mut vertices, |piece| &mut piece.uvs), concat(&mut vertices, |piece| &mut piece.normals));

    let start = |piece: usize| Elements::new(&positions, before[piece], totals);
    let elements = text::fold(&text, &pieces, start, Elements::read_line)?;
    let libraries: Vec<&str> = elements.iter().flat_map(|piece| &piece.libraries).copied().collect();
    let mut runs: Vec<Run> = elements.into_iter().flat_map(|piece| piece.runs).collect();
    check_size(0, runs.iter().map(|run| run.corners[0].len()).sum())?;

    let (names, slots) = material_slots(&mut runs)?;
    let (materials, textures) = mtl::load(&libraries, &names, !colors.is_empty(), files)?;
    let mut surface = Triangles { positions, colors, ..Triangles::default() };
    let mut mesh = ModelMesh::default();
    for (run, &slot) in runs.iter().zip(&slots) {
        let point = |vertex| plain::point(&surface, vertex, &materials[usize::from(slot)]);
        mesh.points.extend(run.points.iter().copied().map(point));
        mesh.lines.extend(run.lines.iter().map(|ends| ends.map(point)));
        if names.len() > 1 {
            surface.materials.resize(surface.materials.len() + run.corners[0].len() / 3, slot);
        }
    }
    if runs.is_empty() {
        let vertices = (0..surface.positions.len() as u32).into_par_iter();
        mesh.points = vertices.map(|vertex| plain::point(&surface, vertex, &materials[0])).collect();
    }
    let [indices, uv_at, normal_at] = [0, 1, 2].map(|kind| concat(&mut runs, |run| &mut run.corners[kind]));
    surface.indices = indices;
    drop(runs);
    drop(text);
    drop(bytes);

    let given = |corner: usize| normals.get(*normal_at.get(corner)? as usize).copied();
    if (0..normal_at.len()).into_par_iter().filter_map(given).any(|normal| !plain::is_usable(normal)) {
        files.warn(Warning::BadNormals);
    }
    plain::add_normals(&mut surface, |corner| given(corner).filter(|&normal| plain::is_usable(normal)));
    if !uvs.is_empty() && !textures.is_empty() {
        surface.uvs[0] = split(&mut surface, |corner| uvs.get(uv_at[corner] as usize).copied().unwrap_or_default());
        if materials.iter().any(|material| material.normal_texture.is_some()) {
            normals::add_tangents(&mut surface, 0);
        }
    }
    mesh.surface = Some(surface);
    plain::model(mesh, origin, (materials, textures), files)
}

/// A linear colour for each vertex, or none. Files give them in sRGB, either up to 1 or up to 255.
fn colors(pieces: &mut [Vertices]) -> Vec<Vec4> {
    if pieces.iter().all(|piece| piece.colors.is_empty()) {
        return Vec::new();
    }
    pieces.iter_mut().for_each(|piece| piece.colors.resize(piece.positions.len(), Vec3::NAN));
    let colors = concat(pieces, |piece| &mut piece.colors);
    let full = if colors.par_iter().any(|color| color.max_element() >= 2.0) { 255.0 } else { 1.0 };
    let linear = |color: &Vec3| linear_from_srgb((color / full).clamp(Vec3::ZERO, Vec3::ONE).extend(1.0));
    colors.par_iter().map(|color| if color.is_nan() { Vec4::ONE } else { linear(color) }).collect()
}

/// Drops the empty runs. Returns the names of the materials in use, at least one, and each run's place among them.
fn material_slots<'a>(runs: &mut Vec<Run<'a>>) -> Result<(Vec<&'a str>, Vec<u16>)> {
    let mut current = "";
    runs.retain_mut(|run| {
        current = *run.material.get_or_insert(current);
        !run.is_empty()
    });
    let (mut names, mut slot_of) = (Vec::new(), HashMap::default());
    let slot = |run: &Run<'a>| {
        let slot = *slot_of.entry(run.material).or_insert_with(|| {
            names.extend(run.material);
            names.len() - 1
        });
        material_slot(slot)
    };
    let slots = runs.iter().map(slot).collect::<Result<_>>()?;
    names.resize(names.len().max(1), "");
    Ok((names, slots))
}
