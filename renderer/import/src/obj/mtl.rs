//! MTL's Phong materials, and their physically based additions, as metal-rough ones.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use cairn_meshlet::model::{AlphaMode, Material, Texture, TextureRef, Wrap};
use foldhash::HashMap;
use glam::{Affine2, Vec2, Vec3};
use rayon::prelude::*;

use crate::{
    Cause, Warning,
    error::{Result, in_order},
    files::{self, Files},
    plain,
    text::{self, Words},
    texture::Decoder,
};

/// The keywords of each kind of map: colour, opacity, emission, normals, roughness and metal.
const MAPS: [&[&str]; 6] =
    [&["map_kd"], &["map_d"], &["map_ke"], &["norm", "map_kn", "map_bump", "bump"], &["map_pr"], &["map_pm"]];

/// The statements of one material, by their keywords in lower case.
struct Definition<'a> {
    library: &'a Path,
    statements: HashMap<String, Words<'a>>,
}

/// A texture statement.
#[derive(Clone)]
struct Map<'a> {
    name: &'a str,
    path: PathBuf,
    usage: TextureRef,
    bump_scale: f32,
}

/// A material for each of `names`, in which the empty name stands for none, and their textures.
pub(super) fn load(
    libraries: &[&str],
    names: &[&str],
    has_colors: bool,
    files: &Files,
) -> Result<(Vec<Material>, Vec<Texture>)> {
    let (texts, is_complete) = read_libraries(libraries, files);
    let definitions = define(&texts);
    let definitions: Vec<Option<&Definition>> = names.iter().map(|name| definitions.get(name)).collect();
    let maps: Vec<_> =
        definitions.iter().map(|&definition| MAPS.map(|keywords| definition?.map(keywords, files))).collect();

    let decoder = Decoder::new(files);
    let wanted: BTreeMap<&Path, &str> = maps.iter().flatten().flatten().map(|map| (&*map.path, map.name)).collect();
    let decoded = in_order(wanted.par_iter().map(|(&path, name)| Ok::<_, Cause>((path, decoder.file(name, path)?))))?;
    let mut textures =
        Textures { decoder: &decoder, all: Vec::new(), of_path: HashMap::default(), merged: HashMap::default() };
    for (path, texture) in decoded {
        textures.of_path.extend(texture.map(|texture| (path, push(&mut textures.all, texture))));
    }

    let mut materials = Vec::new();
    for ((&name, definition), maps) in names.iter().zip(definitions).zip(&maps) {
        let mut material = Material { name: name.to_owned(), ..plain::default_material(has_colors) };
        if let Some(definition) = definition {
            definition.apply(&mut material);
            textures.apply(maps, &mut material, files)?;
        } else if is_complete && !["", "None", "(null)", "default"].contains(&name) {
            files.warn(Warning::UndefinedMaterial(name.to_owned()));
        }
        materials.push(material);
    }
    // Only what was merged into others, or turned out to be a height map, is unused.
    let mut used = Vec::new();
    let mut renumbered = HashMap::default();
    for usage in materials.iter_mut().flat_map(Material::textures_mut).flatten() {
        let texture = &textures.all[usage.texture as usize];
        usage.texture = *renumbered.entry(usage.texture).or_insert_with(|| push(&mut used, texture.clone()));
    }
    Ok((materials, used))
}

fn push(textures: &mut Vec<Texture>, texture: Texture) -> u32 {
    textures.push(texture);
    textures.len() as u32 - 1
}

/// The text of each library that can be had, and whether that is all of them.
fn read_libraries(statements: &[&str], files: &Files) -> (Vec<(PathBuf, String)>, bool) {
    let (mut texts, mut is_complete) = (Vec::new(), true);
    let (mut seen_statements, mut seen_paths) = (BTreeSet::new(), BTreeSet::new());
    for &statement in statements.iter().filter(|&statement| seen_statements.insert(statement)) {
        // A statement is a list of names, or more often one name with spaces in it.
        let is_list = statement.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
        for name in if is_list { statement.split_whitespace().collect() } else { vec![statement] } {
            let read = files.companion(files.model, name).and_then(|path| {
                if seen_paths.insert(path.clone()) {
                    texts.push((path.clone(), files::text(&files::read(&path)?).into_owned()));
                }
                Ok(())
            });
            is_complete &= read.inspect_err(|reason| files.leave_out(name, reason)).is_ok();
        }
    }
    (texts, is_complete)
}

fn define(texts: &[(PathBuf, String)]) -> HashMap<&str, Definition<'_>> {
    let mut definitions = HashMap::default();
    for (library, text) in texts {
        let mut current = None;
        for mut words in text::lines(text).map(Words) {
            let keyword = words.next().unwrap_or_default().to_lowercase();
            if keyword == "newmtl" {
                let definition = Definition { library, statements: HashMap::default() };
                current = Some(definitions.entry(words.name()).insert_entry(definition).into_mut());
            } else if let Some(definition) = &mut current {
                definition.statements.insert(keyword, words);
            }
        }
    }
    definitions
}

impl<'a> Definition<'a> {
    fn number(&self, keyword: &str) -> Option<f32> {
        self.statements.get(keyword)?.clone().number().ok().map(|number| number as f32)
    }

    /// Green and blue default to red.
    fn color(&self, keyword: &str) -> Option<Vec3> {
        let mut words = self.statements.get(keyword)?.clone();
        let red = words.number().ok()?;
        Some(Vec3::from([red, words.number().unwrap_or(red), words.number().unwrap_or(red)].map(|c| c.max(0.0) as f32)))
    }

    fn apply(&self, material: &mut Material) {
        // Programs disagree on which way these run, but none means an invisible surface.
        let opacity = self.number("d").or(self.number("tr").map(|clear| 1.0 - clear)).filter(|&opacity| opacity > 0.0);
        let color = self.color("kd").map_or(material.base_color.truncate(), |color| color.min(Vec3::ONE));
        material.base_color = color.extend(opacity.unwrap_or(1.0).min(1.0));
        material.alpha_mode = if material.base_color.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        material.emissive = self.color("ke").unwrap_or_default();
        material.metallic = self.number("pm").unwrap_or(0.0).clamp(0.0, 1.0);
        // The inverse of Blender's export.
        let from_exponent = self.number("ns").map(|exponent| 1.0 - (exponent.max(0.0) / 1000.0).sqrt());
        material.roughness = self.number("pr").or(from_exponent).unwrap_or(material.roughness).clamp(0.0, 1.0);
    }

    fn map(&self, keywords: &[&str], files: &Files) -> Option<Map<'a>> {
        let mut words = keywords.iter().find_map(|&keyword| self.statements.get(keyword))?.clone();
        let (mut scale, mut offset, mut bump_scale, mut usage) = (Vec2::ONE, Vec2::ZERO, 1.0, TextureRef::default());
        loop {
            let mut rest = words.clone();
            let option = rest.next().unwrap_or_default();
            let mut numbers = |most: usize, [first, second]: [f32; 2]| {
                let next = || {
                    let mut ahead = rest.clone();
                    let number = ahead.number().ok()?;
                    rest = ahead;
                    Some(number as f32)
                };
                let numbers: Vec<f32> = std::iter::from_fn(next).take(most).collect();
                Vec2::new(*numbers.first().unwrap_or(&first), *numbers.get(1).unwrap_or(&second))
            };
            match option {
                "-s" => scale = numbers(3, [1.0; 2]),
                "-o" => offset = numbers(3, [0.0; 2]),
                "-bm" => bump_scale = numbers(1, [1.0; 2]).x,
                "-t" | "-mm" => _ = numbers(3, [0.0; 2]),
                "-clamp" if rest.next() == Some("on") => usage.sampler.wrap = [Wrap::Clamp; 2],
                "-clamp" => {}
                "-blendu" | "-blendv" | "-boost" | "-cc" | "-imfchan" | "-texres" | "-type" | "-colorspace" => {
                    rest.next();
                }
                _ => break,
            }
            words = rest;
        }
        // The options are for a V that runs up the image.
        let transform = Affine2::from_scale_angle_translation(scale, 0.0, offset.with_y(1.0 - scale.y - offset.y));
        usage.transform = if transform.is_finite() { transform } else { Affine2::IDENTITY };
        let name = Some(words.name()).filter(|name| !name.is_empty())?;
        let path = files.companion(self.library, name).inspect_err(|reason| files.leave_out(name, reason)).ok()?;
        Some(Map { name, path, usage, bump_scale })
    }
}

/// The decoded maps, and those made by merging two, since glTF's model keeps in one what MTL keeps apart.
struct Textures<'a> {
    decoder: &'a Decoder<'a>,
    all: Vec<Texture>,
    of_path: HashMap<&'a Path, u32>,
    /// By the texture, the one merged into it, and the channel that this went to.
    merged: HashMap<(Option<u32>, u32, usize), u32>,
}

impl Textures<'_> {
    fn apply(&mut self, maps: &[Option<Map>; 6], material: &mut Material, files: &Files) -> Result<()> {
        let [color, opacity, emission, normals, roughness, metal] = maps.each_ref().map(|map| {
            let map = map.as_ref()?;
            Some(TextureRef { texture: *self.of_path.get(&*map.path)?, ..map.usage })
        });
        // A map stands in place of its constant, which some programs write as black and others as grey.
        if color.is_some() {
            material.base_color = Vec3::ONE.extend(material.base_color.w);
        }
        material.base_color_texture = self.merge(color, opacity, 3)?;
        if let Some(usage) = material.base_color_texture.filter(|_| opacity.is_some() && material.base_color.w == 1.0) {
            let is_cut_out = self.share(usage, |texel| texel[3] < 32 || texel[3] > 223) > 0.9;
            material.alpha_mode = if is_cut_out { AlphaMode::Mask { cutoff: 0.5 } } else { AlphaMode::Blend };
        }
        material.emissive_texture = emission;
        if emission.is_some() && material.emissive == Vec3::ZERO {
            material.emissive = Vec3::ONE;
        }
        // The same keywords name normal maps, which are blue, and height maps, which are not.
        if let (Some(usage), Some(map)) = (normals, &maps[3]) {
            if self.share(usage, |texel| texel[2] > texel[0].min(texel[1]).saturating_add(32)) > 0.3 {
                (material.normal_texture, material.normal_scale) = (normals, map.bump_scale);
            } else {
                files.leave_out(map.name, &Cause::Unsupported("a height map".into()));
            }
        }
        let packed = self.merge(None, roughness, 1)?;
        material.metallic_roughness_texture = self.merge(packed, metal, 2)?;
        material.roughness = roughness.map_or(material.roughness, |_| 1.0);
        material.metallic = metal.map_or(material.metallic, |_| 1.0);
        Ok(())
    }

    /// The share of a sample of the texels that pass a test.
    fn share(&self, usage: TextureRef, test: impl Fn(&[u8; 4]) -> bool) -> f32 {
        let texels = self.all[usage.texture as usize].pixels.as_chunks().0;
        let sample = texels.iter().step_by((texels.len() / 4093) | 1);
        sample.clone().filter(|texel| test(texel)).count() as f32 / sample.len() as f32
    }

    /// Puts the values of a grey map into one channel of `base`, or of white.
    fn merge(
        &mut self,
        base: Option<TextureRef>,
        grey: Option<TextureRef>,
        channel: usize,
    ) -> Result<Option<TextureRef>> {
        let Some(grey) = grey else { return Ok(base) };
        let key = (base.map(|base| base.texture), grey.texture, channel);
        // An opacity map that has alpha, as the colour map does when it is named twice, means its alpha.
        let means_alpha =
            channel == 3 && (key.0 == Some(grey.texture) || self.share(grey, |texel| texel[3] < 255) > 0.0);
        if means_alpha && key.0 == Some(grey.texture) {
            return Ok(base);
        }
        if !self.merged.contains_key(&key) {
            let white = Texture::default();
            let sources = [key.0.map_or(&white, |base| &self.all[base as usize]), &self.all[grey.texture as usize]];
            let (width, height) = (sources[0].width.max(sources[1].width), sources[0].height.max(sources[1].height));
            self.decoder.charge(width, height)?;
            let texel = |index: u32| {
                let [mut base, grey] = sources.map(|source| {
                    let (x, y) = (index % width * source.width / width, index / width * source.height / height);
                    source.pixels.as_chunks::<4>().0[(y * source.width + x) as usize]
                });
                base[channel] = grey[if means_alpha { 3 } else { 1 }];
                base
            };
            let pixels: Vec<[u8; 4]> = (0..width * height).into_par_iter().map(texel).collect();
            self.merged.insert(key, push(&mut self.all, Texture::new(width, height, pixels.into_flattened())));
        }
        Ok(Some(TextureRef { texture: self.merged[&key], ..base.unwrap_or(grey) }))
    }
}
