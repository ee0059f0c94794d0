//! The textures of MTL materials.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use cairn_meshlet::model::{AlphaMode, Material, Texture, TextureRef};
use foldhash::HashMap;
use glam::Vec3;
use rayon::prelude::*;

use crate::{Cause, error::Result, files::Files, texture::Decoder};

/// A texture statement.
pub(super) struct Map<'a> {
    pub(super) name: &'a str,
    pub(super) path: PathBuf,
    pub(super) usage: TextureRef,
    pub(super) bump_scale: f32,
}

/// A material's maps of colour, opacity, emission, normals, roughness and metal.
pub(super) type Maps<'a> = [Option<Map<'a>>; 6];

/// The decoded maps, and those made by merging two, since glTF's model keeps in one what MTL keeps apart.
pub(super) struct Textures<'a> {
    decoder: Decoder<'a>,
    all: Vec<Texture>,
    of_path: HashMap<&'a Path, u32>,
    /// By the texture, the one merged into it, and the channel that this went to.
    merged: HashMap<(Option<u32>, u32, usize), u32>,
}

impl<'a> Textures<'a> {
    pub(super) fn decode(maps: &'a [Maps], files: &'a Files) -> Result<Self> {
        let decoder = Decoder::new(files);
        let wanted: BTreeMap<_, _> = maps.iter().flatten().flatten().map(|map| (&*map.path, map.name)).collect();
        let (paths, all) = decoder.files(wanted)?;
        Ok(Self { decoder, all, of_path: paths.into_iter().zip(0..).collect(), merged: HashMap::default() })
    }

    /// Renumbers the textures to leave out what was merged into others, or turned out to be a height map.
    pub(super) fn into_used(self, materials: &mut [Material]) -> Vec<Texture> {
        let (mut used, mut renumbered) = (Vec::new(), HashMap::default());
        for usage in materials.iter_mut().flat_map(Material::textures_mut).flatten() {
            let texture = &self.all[usage.texture as usize];
            usage.texture = *renumbered.entry(usage.texture).or_insert_with(|| push(&mut used, texture.clone()));
        }
        used
    }

    pub(super) fn apply(&mut self, maps: &Maps, material: &mut Material, files: &Files) -> Result<()> {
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

fn push(textures: &mut Vec<Texture>, texture: Texture) -> u32 {
    textures.push(texture);
    textures.len() as u32 - 1
}
