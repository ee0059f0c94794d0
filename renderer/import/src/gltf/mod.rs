//! glTF 2.0, as JSON or GLB.

mod accessor;
mod animation;
mod buffers;
mod deform;
mod draco;
mod json;
mod material;
mod mesh;
mod meshopt;
mod primitive;
mod scene;
mod schema;

use cairn_meshlet::{Triangles, model::Model};
use rayon::prelude::*;

use crate::{
    Cause, Warning,
    error::{Result, Within, ensure, in_order},
    files::Files,
};
use buffers::Data;
use schema::Document;

const DRAWN: [&str; 13] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];
const APPROXIMATED: [&str; 2] = ["KHR_materials_pbrSpecularGlossiness", "KHR_materials_transmission"];

pub(crate) fn read(bytes: Vec<u8>, files: &Files) -> Result<Model<Triangles>> {
    let is_glb = bytes.starts_with(b"glTF");
    let (json, binary) = if is_glb { chunks(&bytes)? } else { (&bytes[..], None) };
    let document = json::parse(json)?;
    check_extensions(&document, files)?;

    let data = Data::load(&document, binary, bytes.len(), files)?;
    let mut materials = material::convert(&document, files)?;
    let scene::Scene { mut model, shapes, world_from_node } = scene::place(&data, files)?;
    let read_mesh =
        |shape: &scene::Shape| mesh::read(&data, &materials, shape, &world_from_node).within("mesh", shape.mesh);
    let (meshes, textures) = rayon::join(
        || in_order(shapes.par_iter().map(read_mesh)),
        || material::decode_images(&data, &materials, files),
    );
    model.meshes = meshes?;
    model.textures = material::link_textures(&mut materials, textures?);
    model.materials = materials.into_iter().map(|converted| converted.material).collect();
    Ok(model)
}

/// The JSON and binary chunks of a GLB file.
fn chunks(file: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let truncated = || Cause::malformed("the file is truncated");
    let word = |bytes: &[u8], at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(truncated);
        word.map(|&word| u32::from_le_bytes(word) as usize)
    };
    let (version, length) = (word(file, 4)?, word(file, 8)?);
    if version != 2 {
        return Err(Cause::Unsupported(format!("GLB version {version}")));
    }
    ensure!(length <= file.len(), "the file is truncated: it has {} of its {length} bytes", file.len());
    let (mut json, mut binary) = (None, None);
    let mut rest = file.get(12..length).ok_or_else(truncated)?;
    while rest.len() >= 8 {
        let (chunk, after) = rest[8..].split_at_checked(word(rest, 0)?).ok_or_else(truncated)?;
        match &rest[4..8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or_else(|| Cause::malformed("the GLB file has no JSON chunk"))?, binary))
}

fn check_extensions(document: &Document, files: &Files) -> Result<()> {
    let required = document.extensions_required.iter().map(|name| (name, true));
    for (name, is_required) in required.chain(document.extensions_used.iter().map(|name| (name, false))) {
        if APPROXIMATED.contains(&name.as_str()) {
            files.warn(Warning::Approximated(name.clone()));
        } else if !DRAWN.contains(&name.as_str()) {
            if is_required {
                return Err(Cause::Unsupported(format!("the required extension {name:?}")));
            }
            files.warn(Warning::NotDrawn(name.clone()));
        }
    }
    Ok(())
}
