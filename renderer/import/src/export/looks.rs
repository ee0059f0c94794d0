//! Materials, textures, lights and cameras as glTF JSON.

use std::collections::BTreeSet;

use cairn_meshlet::{
    Triangles,
    model::{
        AlphaMode, Camera, Filter, Light, LightKind, Material, Model, Projection, Sampler, Texture, TextureRef, Wrap,
    },
};
use foldhash::HashMap;
use glam::{DVec4, Quat, Vec3};
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{Binary, Node};
use crate::{
    Cause,
    color::linear_from_srgb_bytes,
    error::{Result, ensure, in_order},
};

pub(super) struct Looks<'a> {
    model: &'a Model<Triangles>,
    /// For each mesh, the sum of its instances' linear tints, and their number.
    tints: Vec<(DVec4, f64)>,
    materials: Vec<Value>,
    /// By the model's material, and the mesh if that tints it.
    material_of: HashMap<(Option<u32>, Option<usize>), usize>,
    textures: Vec<(u32, Sampler)>,
    extensions: BTreeSet<&'static str>,
}

impl<'a> Looks<'a> {
    pub(super) fn new(model: &'a Model<Triangles>) -> Result<Self> {
        let mut tints = vec![(DVec4::ZERO, 0.0); model.meshes.len()];
        for instance in &model.instances {
            ensure!((instance.mesh as usize) < tints.len(), "mesh {} is out of range", instance.mesh);
            let (sum, count) = &mut tints[instance.mesh as usize];
            *sum += linear_from_srgb_bytes(instance.tint).as_dvec4();
            *count += 1.0;
        }
        let (materials, material_of, textures, extensions) = Default::default();
        Ok(Self { model, tints, materials, material_of, textures, extensions })
    }

    /// The file's index for one of the model's materials as `mesh` uses it, or for that of points and lines.
    pub(super) fn material(&mut self, mesh: usize, index: Option<u32>) -> Result<usize> {
        let mut material = match index {
            Some(index) => self.model.materials.get(index as usize).cloned(),
            None => Some(Material { unlit: true, ..Material::default() }),
        }
        .ok_or_else(|| Cause::malformed("one of its materials is out of range"))?;
        let (sum, count) = self.tints[mesh];
        let key = (index, (material.tinted && count > 0.0).then_some(mesh));
        if !self.material_of.contains_key(&key) {
            material.base_color *= key.1.map_or(DVec4::ONE, |_| sum / count).as_vec4();
            self.material_of.insert(key, self.materials.len());
            let json = self.describe(&material)?;
            self.materials.push(json);
        }
        Ok(self.material_of[&key])
    }

    fn extend(&mut self, object: &mut Value, extension: &'static str, value: Value) {
        self.extensions.insert(extension);
        object["extensions"][extension] = value;
    }

    fn describe(&mut self, material: &Material) -> Result<Value> {
        let strength = material.emissive.max_element().max(1.0);
        let mut json = json!({
            "name": material.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": material.base_color,
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
            },
            "emissiveFactor": material.emissive / strength,
            "doubleSided": material.double_sided,
        });
        match material.alpha_mode {
            AlphaMode::Opaque => {}
            AlphaMode::Blend => json["alphaMode"] = "BLEND".into(),
            AlphaMode::Mask { cutoff } => (json["alphaMode"], json["alphaCutoff"]) = ("MASK".into(), cutoff.into()),
        }
        if strength > 1.0 {
            self.extend(&mut json, "KHR_materials_emissive_strength", json!({"emissiveStrength": strength}));
        }
        if material.unlit {
            self.extend(&mut json, "KHR_materials_unlit", json!({}));
        }
        let keys =
            ["baseColorTexture", "metallicRoughnessTexture", "normalTexture", "occlusionTexture", "emissiveTexture"];
        for (slot, usage) in material.textures().into_iter().enumerate() {
            let Some(usage) = usage else { continue };
            let mut info = self.texture(usage)?;
            match keys[slot] {
                "normalTexture" => info["scale"] = material.normal_scale.into(),
                "occlusionTexture" => info["strength"] = material.occlusion_strength.into(),
                _ => {}
            }
            let parent = if slot < 2 { &mut json["pbrMetallicRoughness"] } else { &mut json };
            parent[keys[slot]] = info;
        }
        Ok(json)
    }

    fn texture(&mut self, usage: TextureRef) -> Result<Value> {
        ensure!((usage.texture as usize) < self.model.textures.len(), "texture {} is out of range", usage.texture);
        let mut info = json!({"index": self.textures.len(), "texCoord": usage.uv_set});
        self.textures.push((usage.texture, usage.sampler));
        if usage.transform != glam::Affine2::IDENTITY {
            let (scale, angle, offset) = usage.transform.to_scale_angle_translation();
            self.extend(
                &mut info,
                "KHR_texture_transform",
                json!({"offset": offset, "rotation": -angle, "scale": scale}),
            );
        }
        Ok(info)
    }

    /// Adds the images, and a node for each light and camera. Returns their part of the document.
    pub(super) fn finish(mut self, binary: &mut Binary, nodes: &mut Vec<Node>) -> Result<Value> {
        let model = self.model;
        let pngs = in_order(model.textures.par_iter().map(png))?.into_iter();
        let images = pngs.map(|png| json!({"bufferView": binary.view(png.into()), "mimeType": "image/png"}));
        let textures =
            self.textures.iter().enumerate().map(|(index, (image, _))| json!({"source": image, "sampler": index}));
        let mut json = json!({
            "materials": self.materials,
            "images": Vec::from_iter(images),
            "textures": Vec::from_iter(textures),
            "samplers": Vec::from_iter(self.textures.iter().map(|&(_, all)| sampler(all))),
            "cameras": Vec::from_iter(model.cameras.iter().map(camera)),
        });
        for (index, Camera { name, position, rotation, .. }) in model.cameras.iter().enumerate() {
            nodes.push(Node::Other(
                json!({"name": name, "camera": index, "translation": position, "rotation": rotation}),
            ));
        }
        for (index, light) in model.lights.iter().enumerate() {
            let rotation = Quat::from_rotation_arc(Vec3::NEG_Z, light.direction.normalize_or(Vec3::NEG_Z));
            let mut node = json!({"translation": light.position, "rotation": rotation});
            self.extend(&mut node, "KHR_lights_punctual", json!({"light": index}));
            nodes.push(Node::Other(node));
        }
        if !model.lights.is_empty() {
            self.extend(
                &mut json,
                "KHR_lights_punctual",
                json!({"lights": Vec::from_iter(model.lights.iter().map(light))}),
            );
        }
        json["extensionsUsed"] = json!(self.extensions);
        Ok(json)
    }
}

fn png(Texture { width, height, pixels }: &Texture) -> Result<Vec<u8>> {
    ensure!(pixels.len() as u64 == u64::from(*width) * u64::from(*height) * 4, "a texture's pixels do not fill it");
    let mut png = Vec::new();
    PngEncoder::new(&mut png)
        .write_image(pixels, *width, *height, ExtendedColorType::Rgba8)
        .map_err(Cause::malformed)?;
    Ok(png)
}

/// To OpenGL's constants.
fn sampler(sampler: Sampler) -> Value {
    let linear = |filter| u32::from(filter == Filter::Linear);
    let [s, t] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => 10497,
        Wrap::Mirror => 33648,
        Wrap::Clamp => 33071,
    });
    let min = sampler.mip_filter.map_or(9728, |mip| 9984 + 2 * linear(mip)) + linear(sampler.min_filter);
    json!({"magFilter": 9728 + linear(sampler.mag_filter), "minFilter": min, "wrapS": s, "wrapT": t})
}

fn camera(camera: &Camera) -> Value {
    let (kind, lens) = match camera.projection {
        Projection::Perspective { fov_y, near } => ("perspective", json!({"yfov": fov_y, "znear": near})),
        Projection::Orthographic { height, near, far } => {
            ("orthographic", json!({"xmag": height / 2.0, "ymag": height / 2.0, "znear": near, "zfar": far}))
        }
    };
    json!({"name": camera.name, "type": kind, kind: lens})
}

fn light(light: &Light) -> Value {
    let peak = light.color.max_element().max(1.0);
    let mut json = json!({"color": light.color / peak, "intensity": light.intensity * peak});
    json["type"] = match light.kind {
        LightKind::Directional => "directional",
        LightKind::Point => "point",
        LightKind::Spot { inner_angle, outer_angle } => {
            json["spot"] = json!({"innerConeAngle": inner_angle, "outerConeAngle": outer_angle});
            "spot"
        }
    }
    .into();
    if let Some(range) = light.range {
        json["range"] = range.into();
    }
    json
}
