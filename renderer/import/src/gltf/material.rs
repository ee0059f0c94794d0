//! Materials, and the images that they use.

use std::{collections::BTreeMap, path::PathBuf};

use cairn_meshlet::model::{AlphaMode, Filter, Material, Sampler, Texture, TextureRef, Wrap};
use glam::{Affine2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::{
    buffers::{Data, Uri},
    schema::{self, Document, TextureInfo, item},
};
use crate::{
    Cause, Warning,
    error::{Result, Within, ensure, in_order},
    files::Files,
    texture::Decoder,
};

/// A material whose textures still name the file's images.
pub(super) struct Converted {
    pub(super) material: Material,
    /// Which of the file's UV sets stands behind each of the two that are drawn.
    pub(super) uv_sets: [Option<usize>; 2],
}

/// The file's materials, and then the default one.
pub(super) fn convert(document: &Document, files: &Files) -> Result<Vec<Converted>> {
    let default = schema::Material::default();
    let all = document.materials.iter().chain([&default]).enumerate();
    all.map(|(index, json)| convert_one(document, json, files).within("material", index)).collect()
}

fn convert_one(document: &Document, json: &schema::Material, files: &Files) -> Result<Converted> {
    let name = json.name.clone().unwrap_or_default();
    let mut uv_sets = [None; 2];
    let mut texture = |info: &Option<TextureInfo>| -> Result<Option<TextureRef>> {
        let Some(info) = info else { return Ok(None) };
        let set =
            info.extensions.transform.as_ref().and_then(|transform| transform.tex_coord).unwrap_or(info.tex_coord);
        let slots = if set == 1 { [1, 0] } else { [0, 1] };
        let holding = |wanted| slots.into_iter().find(|&slot| uv_sets[slot] == wanted);
        let Some(slot) = holding(Some(set)).or(holding(None)) else {
            files.warn(Warning::TooManyUvSets(name.clone()));
            return Ok(None);
        };
        uv_sets[slot] = Some(set);
        texture_ref(document, info, slot as u8)
    };
    let unit = |value: Option<f32>| value.unwrap_or(1.0).clamp(0.0, 1.0);
    let color = |value: Option<Vec4>| value.unwrap_or(Vec4::ONE).clamp(Vec4::ZERO, Vec4::ONE);
    let (pbr, extensions) = (&json.pbr_metallic_roughness, &json.extensions);
    let strength = extensions.emission.as_ref().and_then(|emission| emission.emissive_strength).unwrap_or(1.0);

    let mut material = match &extensions.specular_gloss {
        None => Material {
            base_color: color(pbr.base_color_factor),
            base_color_texture: texture(&pbr.base_color_texture)?,
            metallic: unit(pbr.metallic_factor),
            roughness: unit(pbr.roughness_factor),
            metallic_roughness_texture: texture(&pbr.metallic_roughness_texture)?,
            ..Material::default()
        },
        Some(old) => {
            let (diffuse, specular) =
                (color(old.diffuse_factor), color(old.specular_factor.map(|rgb| rgb.extend(0.0))));
            let is_mapped = old.specular_glossiness_texture.is_some();
            // What reflects more than it scatters is a metal. A map hides the values, so it gets a middling gloss.
            let is_metal = !is_mapped && specular.truncate().max_element() > diffuse.truncate().max_element().max(0.3);
            Material {
                base_color: if is_metal { specular.with_w(diffuse.w) } else { diffuse },
                base_color_texture: texture(&old.diffuse_texture)?,
                metallic: f32::from(is_metal),
                roughness: 1.0 - unit(old.glossiness_factor) * if is_mapped { 0.5 } else { 1.0 },
                ..Material::default()
            }
        }
    };
    material.normal_texture = texture(&json.normal_texture)?;
    material.normal_scale = json.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0);
    material.emissive_texture = texture(&json.emissive_texture)?;
    material.emissive = (json.emissive_factor * strength).max(Vec3::ZERO);
    material.occlusion_texture = texture(&json.occlusion_texture)?;
    material.occlusion_strength = unit(json.occlusion_texture.as_ref().and_then(|info| info.strength));
    material.double_sided = json.double_sided;
    material.unlit = extensions.unlit.is_some();
    material.alpha_mode = match json.alpha_mode.as_deref().unwrap_or("OPAQUE") {
        "OPAQUE" => AlphaMode::Opaque,
        "MASK" => AlphaMode::Mask { cutoff: json.alpha_cutoff.unwrap_or(0.5).clamp(0.0, 2.0) },
        "BLEND" => AlphaMode::Blend,
        mode => return Err(Cause::Unsupported(format!("alpha mode {mode:?}"))),
    };
    // Glass that hid what is behind it would be further from the truth than glass that does not refract.
    if let Some(glass) = extensions.transmission.as_ref().filter(|glass| glass.transmission_texture.is_none()) {
        let is_all_metal = material.metallic == 1.0 && material.metallic_roughness_texture.is_none();
        if glass.transmission_factor > 0.0 && !is_all_metal && material.alpha_mode == AlphaMode::Opaque {
            material.base_color.w = 1.0 - 0.75 * unit(Some(glass.transmission_factor));
            material.alpha_mode = AlphaMode::Blend;
        }
    }
    ensure!(material.emissive.is_finite() && material.normal_scale.is_finite(), "its factors are not finite");
    Ok(Converted { material: Material { name, ..material }, uv_sets })
}

fn texture_ref(document: &Document, info: &TextureInfo, uv_set: u8) -> Result<Option<TextureRef>> {
    let json = item(&document.textures, "texture", info.index)?;
    let preferred =
        [&json.extensions.webp, &json.extensions.basis].into_iter().flatten().find_map(|other| other.source);
    let Some(image) = preferred.or(json.source) else { return Ok(None) };
    item(&document.images, "image", image)?;
    let transform = info.extensions.transform.as_ref().map_or(Affine2::IDENTITY, |uv| {
        // The angle is counter-clockwise as seen in the image, where V runs down.
        Affine2::from_scale_angle_translation(uv.scale.unwrap_or(Vec2::ONE), -uv.rotation, uv.offset)
    });
    ensure!(transform.is_finite(), "its texture transform is not finite");
    let sampler = json.sampler.map(|index| item(&document.samplers, "sampler", index).map(sampler)).transpose()?;
    Ok(Some(TextureRef { texture: image as u32, uv_set, transform, sampler: sampler.unwrap_or_default() }))
}

/// From OpenGL's constants.
fn sampler(json: &schema::Sampler) -> Sampler {
    let filter = |code| if matches!(code, Some(9728 | 9984 | 9986)) { Filter::Nearest } else { Filter::Linear };
    Sampler {
        mag_filter: filter(json.mag_filter),
        min_filter: filter(json.min_filter),
        mip_filter: match json.min_filter {
            Some(9728 | 9729) => None,
            Some(9984 | 9985) => Some(Filter::Nearest),
            _ => Some(Filter::Linear),
        },
        wrap: [json.wrap_s, json.wrap_t].map(|code| match code {
            Some(33071) => Wrap::Clamp,
            Some(33648) => Wrap::Mirror,
            _ => Wrap::Repeat,
        }),
    }
}

/// Where an image's bytes are. Images with the same source are decoded once.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    View(usize),
    Embedded(Vec<u8>),
    File(PathBuf),
}

/// Each distinct picture that a material uses and that can be had, with the images that stand for it.
pub(super) fn decode_images(data: &Data, materials: &[Converted], files: &Files) -> Result<Vec<(Texture, Vec<usize>)>> {
    let mut used = vec![false; data.document.images.len()];
    let uses = materials.iter().flat_map(|converted| converted.material.textures()).flatten();
    uses.for_each(|texture| used[texture.texture as usize] = true);

    let mut sources = BTreeMap::<Source, (String, Vec<usize>)>::new();
    for (index, image) in data.document.images.iter().enumerate().filter(|&(index, _)| used[index]) {
        // The made-up extension lets a picture with a damaged signature be reported as broken, not as unknown.
        let extension = image.mime_type.as_deref().and_then(|mime| mime.strip_prefix("image/")).unwrap_or("bin");
        let mut name = format!("image {index}.{extension}");
        let source = match (image.buffer_view, image.uri.as_deref().map(Uri::parse).transpose().within("image", index)?)
        {
            (Some(view), _) => Source::View(view),
            (None, Some(Uri::Embedded(bytes))) => Source::Embedded(bytes),
            (None, Some(Uri::File(names))) => {
                name = names.decoded.to_string();
                let path = names.find(|name| files.companion(files.model, name));
                let Ok(path) = path.inspect_err(|reason| files.leave_out(&name, reason)) else { continue };
                Source::File(path)
            }
            (None, None) => return Err(Cause::Malformed(format!("image {index} has no data"))),
        };
        sources.entry(source).or_insert((name, Vec::new())).1.push(index);
    }
    let mut sources = Vec::from_iter(sources);
    sources.sort_by_key(|(_, (_, images))| images[0]);

    let decoder = Decoder::new(files);
    let decoded = in_order(sources.into_par_iter().with_max_len(1).map(|(source, (name, images))| {
        let texture = match source {
            Source::View(view) => decoder.bytes(&name, data.view(view).within("image", images[0])?),
            Source::Embedded(bytes) => decoder.bytes(&name, &bytes),
            Source::File(path) => decoder.file(&name, &path),
        };
        texture.map(|texture| Some((texture?, images)))
    }))?;
    Ok(decoded.into_iter().flatten().collect())
}

/// Points the materials at the decoded textures, and takes from them those that could not be had.
pub(super) fn link_textures(materials: &mut [Converted], decoded: Vec<(Texture, Vec<usize>)>) -> Vec<Texture> {
    let mut texture_of_image = BTreeMap::new();
    for (texture, (_, images)) in decoded.iter().enumerate() {
        texture_of_image.extend(images.iter().map(|&image| (image as u32, texture as u32)));
    }
    for Converted { material, .. } in materials {
        let had_emissive_texture = material.emissive_texture.is_some();
        for slot in material.textures_mut() {
            *slot = slot.and_then(|old| Some(TextureRef { texture: *texture_of_image.get(&old.texture)?, ..old }));
        }
        // The factor of a mapped emission is usually white, and alone it would light up the whole surface.
        if had_emissive_texture && material.emissive_texture.is_none() {
            material.emissive = Vec3::ZERO;
        }
    }
    decoded.into_iter().map(|(texture, _)| texture).collect()
}
