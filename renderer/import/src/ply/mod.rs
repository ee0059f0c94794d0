//! Stanford PLY, text and binary: meshes, strips, edges and point clouds.

mod table;

use std::path::PathBuf;

use cairn_meshlet::{
    Triangles,
    model::{Material, Model, ModelMesh, Texture, TextureRef},
};
use glam::{DVec3, Vec2, Vec3, Vec4};
use ply_rs_bw::ply::{Encoding, ScalarType};
use rayon::prelude::*;

use crate::{
    Cause, Warning,
    color::linear_from_srgb,
    error::{Result, ensure},
    files::{self, Files},
    plain,
    polygon::Triangulator,
    text::finite,
    texture::Decoder,
    vertices::{check_size, concat, split},
};
use table::{Row, Table};

pub(crate) fn read(bytes: Vec<u8>, files: &Files) -> Result<Model<Triangles>> {
    // Only text files have a byte-order mark.
    let is_marked = encoding_rs::Encoding::for_bom(&bytes).is_some();
    let bytes = if is_marked { files::text(&bytes).into_owned().into_bytes() } else { bytes };
    let (header, start) = table::header(&bytes)?;
    let text = (header.encoding == Encoding::Ascii).then(|| files::text(&bytes[start..]));
    let tables = table::tables(&header, &bytes[start..], text.as_deref())?;
    let named = |name: &str| tables.iter().find(|table| table.element.name.eq_ignore_ascii_case(name));

    let vertices = named("vertex").ok_or_else(|| Cause::malformed("the file holds no vertices"))?;
    let (mut surface, origin) = read_vertices(vertices)?;
    let mut faces = Vec::new();
    for table in [named("face"), named("tristrips")].into_iter().flatten().filter(|table| table.element.count > 0) {
        faces.extend(read_faces(table, &surface.positions)?);
    }
    check_size(0, faces.iter().map(|faces| faces.indices.len()).sum())?;
    let edges = named("edge").map_or(Ok(Vec::new()), |table| read_edges(table, surface.positions.len()))?;
    drop(text);
    drop(bytes);
    surface.indices = concat(&mut faces, |faces| &mut faces.indices);
    let (face_colors, corner_uvs) =
        (concat(&mut faces, |faces| &mut faces.colors), concat(&mut faces, |faces| &mut faces.uvs));
    let triangles = surface.indices.len() / 3;

    let given = std::mem::take(&mut surface.normals);
    if triangles > 0 {
        let indices = if given.is_empty() { Vec::new() } else { surface.indices.clone() };
        if indices.par_iter().any(|&index| !plain::is_usable(given[index as usize])) {
            files.warn(Warning::BadNormals);
        }
        let normal =
            |corner: usize| Some(given[*indices.get(corner)? as usize]).filter(|&normal| plain::is_usable(normal));
        plain::add_normals(&mut surface, normal);
    }
    // MeshLab writes both kinds of colour, and leaves the one that is not in use uniform.
    let is_uniform = |colors: &[Vec4]| colors.par_iter().all(|color| *color == colors[0]);
    let faces_vary = || surface.colors.is_empty() || is_uniform(&surface.colors) && !is_uniform(&face_colors);
    if triangles > 0 && face_colors.len() == triangles && faces_vary() {
        surface.colors = split(&mut surface, |corner| face_colors[corner / 3]);
    }

    let mut look = read_textures(&header.comments, !surface.colors.is_empty(), files)?;
    if look.1.is_empty() {
        surface.uvs[0] = Vec::new();
    } else if corner_uvs.len() == surface.indices.len() {
        surface.uvs[0] = split(&mut surface, |corner| corner_uvs[corner]);
    }
    if surface.uvs[0].is_empty() {
        look = (vec![plain::default_material(!surface.colors.is_empty())], Vec::new());
    } else {
        // Scanners keep the vertex colours that the texture was made to replace.
        surface.colors = Vec::new();
        let slots = concat(&mut faces, |faces| &mut faces.textures);
        if look.0.len() > 1 && slots.len() == triangles {
            surface.materials = slots.into_iter().map(|slot| slot.min((look.0.len() - 1) as u16)).collect();
        }
    }

    let point = |vertex| plain::point(&surface, vertex, &look.0[0]);
    let mut mesh = ModelMesh { lines: edges.into_iter().map(|ends| ends.map(point)).collect(), ..ModelMesh::default() };
    if triangles == 0 && mesh.lines.is_empty() {
        mesh.points = (0..surface.positions.len() as u32).into_par_iter().map(point).collect();
    }
    mesh.surface = Some(surface);
    plain::model(mesh, origin, look, files)
}

/// The columns of an element's sRGB colour.
struct Color {
    columns: [usize; 3],
    full: f32,
    /// The linear value of each byte, since most colours are bytes and a power is slow.
    table: [f32; 256],
}

impl Color {
    fn find(table: &Table) -> Option<Self> {
        let column = |name: &str| table.column(&[name, &format!("diffuse_{name}"), &name[..1]], false);
        let [(red, kind), (green, _), (blue, _)] = [column("red")?, column("green")?, column("blue")?];
        let full = match kind {
            ScalarType::Float | ScalarType::Double => 1.0,
            ScalarType::UShort => 65535.0,
            _ => 255.0,
        };
        let table = std::array::from_fn(|byte| linear_from_srgb(Vec4::splat(byte as f32 / 255.0)).x);
        Some(Self { columns: [red, green, blue], full, table })
    }

    fn read(&self, row: &Row) -> Result<Vec4> {
        let [red, green, blue] = self.columns.map(|column| finite(row.scalar(column)));
        let color = DVec3::new(red?, green?, blue?).as_vec3();
        // Floats run to 255 in some files.
        Ok(if self.full == 255.0 || self.full == 1.0 && color.max_element() >= 2.0 {
            color.map(|byte| self.table[usize::from(byte as u8)]).extend(1.0)
        } else {
            linear_from_srgb((color / self.full).clamp(Vec3::ZERO, Vec3::ONE).extend(1.0))
        })
    }
}

fn uv(u: f64, v: f64) -> Result<Vec2> {
    Ok(Vec2::new(finite(u)? as f32, (1.0 - finite(v)?) as f32))
}

fn index(value: f64, vertices: usize) -> Result<u32> {
    let index = value as u32;
    ensure!(
        f64::from(index) == value && (index as usize) < vertices,
        "index {value} is out of range for {vertices} vertices"
    );
    Ok(index)
}

fn read_vertices(table: &Table) -> Result<(Triangles, DVec3)> {
    check_size(table.element.count, 0)?;
    let column = |names: &[&str]| table.column(names, false).map(|(column, _)| column);
    let three = |names: [&[&str]; 3]| Some([column(names[0])?, column(names[1])?, column(names[2])?]);
    let position = three([&["x"], &["y"], &["z"]]).ok_or_else(|| Cause::malformed("its vertices lack x, y or z"))?;
    let normal = three([&["nx", "normal_x"], &["ny", "normal_y"], &["nz", "normal_z"]]);
    let uvs = column(&["s", "u", "texture_u", "texture_s"]).zip(column(&["t", "v", "texture_v", "texture_t"]));
    let color = Color::find(table);

    let mut batches = table.fold(|(positions, rest): &mut (Vec<DVec3>, Triangles), row| {
        let [x, y, z] = position.map(|column| row.scalar(column));
        positions.push(DVec3::new(finite(x)?, finite(y)?, finite(z)?));
        rest.normals.extend(normal.map(|columns| Vec3::from(columns.map(|column| row.scalar(column) as f32))));
        rest.uvs[0].extend(uvs.map(|(u, v)| uv(row.scalar(u), row.scalar(v))).transpose()?);
        rest.colors.extend(color.as_ref().map(|color| color.read(row)).transpose()?);
        Ok(())
    })?;
    let (positions, origin) = plain::localize(concat(&mut batches, |batch| &mut batch.0));
    let vertices = Triangles {
        positions,
        normals: concat(&mut batches, |batch| &mut batch.1.normals),
        uvs: [concat(&mut batches, |batch| &mut batch.1.uvs[0]), Vec::new()],
        colors: concat(&mut batches, |batch| &mut batch.1.colors),
        ..Triangles::default()
    };
    Ok((vertices, origin))
}

/// A batch of faces, as triangles. What the element lacks stays empty.
#[derive(Default)]
struct Faces {
    indices: Vec<u32>,
    /// One for each corner.
    uvs: Vec<Vec2>,
    /// One of each for each triangle.
    colors: Vec<Vec4>,
    textures: Vec<u16>,
    polygon: Vec<u32>,
    triangulator: Triangulator,
}

fn read_faces(table: &Table, positions: &[Vec3]) -> Result<Vec<Faces>> {
    let corners = table.column(&["vertex_indices", "vertex_index"], true);
    let (corners, _) = corners.ok_or_else(|| Cause::malformed("its faces lack vertex_indices"))?;
    if table.element.name.eq_ignore_ascii_case("tristrips") {
        return table.fold(|faces: &mut Faces, row| {
            for strip in row.list(corners).split(|&value| value == -1.0) {
                for (place, &[a, b, c]) in strip.array_windows().enumerate() {
                    let triangle = if place % 2 == 0 { [a, b, c] } else { [a, c, b] };
                    triangle
                        .iter()
                        .try_for_each(|&value| index(value, positions.len()).map(|i| faces.indices.push(i)))?;
                }
            }
            Ok(())
        });
    }
    let (uvs, texture, color) =
        (table.column(&["texcoord"], true), table.column(&["texnumber"], false), Color::find(table));
    table.fold(|faces: &mut Faces, row| {
        faces.polygon.clear();
        for &value in row.list(corners) {
            faces.polygon.push(index(value, positions.len())?);
        }
        let polygon = &faces.polygon;
        let places = faces.triangulator.cut(polygon.len(), |place| positions[polygon[place] as usize])?;
        faces.indices.extend(places.iter().map(|&place| polygon[place as usize]));
        if let Some((column, _)) = uvs {
            let pairs = row.list(column).as_chunks().0;
            for &place in places {
                faces.uvs.push(pairs.get(place as usize).map_or(Ok(Vec2::ZERO), |&[u, v]| uv(u, v))?);
            }
        }
        if let Some(color) = &color {
            faces.colors.resize(faces.indices.len() / 3, color.read(row)?);
        }
        if let Some((column, _)) = texture {
            faces.textures.resize(faces.indices.len() / 3, row.scalar(column) as u16);
        }
        Ok(())
    })
}

fn read_edges(table: &Table, vertices: usize) -> Result<Vec<[u32; 2]>> {
    let Some(((from, _), (to, _))) = table.column(&["vertex1"], false).zip(table.column(&["vertex2"], false)) else {
        return Ok(Vec::new());
    };
    let mut batches = table.fold(|edges: &mut Vec<[u32; 2]>, row| {
        edges.push([index(row.scalar(from), vertices)?, index(row.scalar(to), vertices)?]);
        Ok(())
    })?;
    Ok(concat(&mut batches, |edges| edges))
}

/// A material for each `comment TextureFile NAME`, which is how MeshLab and scanners name their textures.
fn read_textures(comments: &[String], has_colors: bool, files: &Files) -> Result<(Vec<Material>, Vec<Texture>)> {
    let names = comments.iter().filter_map(|comment| comment.split_once([' ', '\t']));
    let names = names.filter(|(key, _)| key.eq_ignore_ascii_case("TextureFile")).map(|(_, name)| name.trim());
    let find =
        |name| Some((files.companion(files.model, name).inspect_err(|why| files.leave_out(name, why)).ok()?, name));
    let found: Vec<_> = names.take(1 << 16).map(find).collect();

    let wanted = found.iter().flatten().map(|(path, name)| (path.as_path(), *name));
    let (paths, textures) = Decoder::new(files).files(wanted.collect())?;
    let material = |found: &Option<(PathBuf, _)>| match found
        .as_ref()
        .and_then(|(path, _)| paths.binary_search(&path.as_path()).ok())
    {
        Some(texture) => {
            Material { base_color_texture: Some(TextureRef::new(texture as u32)), ..plain::default_material(true) }
        }
        None => plain::default_material(has_colors),
    };
    Ok((found.iter().map(material).collect(), textures))
}
