//! Materials, and their table on the GPU.

use cairn_framegraph::{BufferHandle, COMPUTE, FRAGMENT, Frame, Sampled, Transfer};
use cairn_meshlet::model::{AlphaMode, Material, TextureRef};
use cairn_shaders::layout::material::{self as layout, MATERIAL_LIMIT, Map};
use glam::Mat3;

use super::Scene;
use super::keyed::{Keyed, index_of};
use super::mips::Content;
use super::table::Table;
use super::textures::Textures;
use crate::bindless::TextureSet;
use crate::{Error, Renderer, Result};

/// A material in a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialId(u32);

/// How many materials need each of the passes and shader variants that a plain scene can do without.
#[derive(Clone, Copy, Default)]
pub(crate) struct MaterialCounts {
    pub textured: u32,
    pub masked: u32,
    pub blended: u32,
}

struct Entry {
    material: Material,
    /// Slots of meshes.
    users: u32,
    is_changed: bool,
}

pub(super) struct Materials {
    entries: Keyed<Entry>,
    table: Table<layout::Material>,
    /// How many entries of `table` are allocated. A material's index in it is that of its key.
    rows: u32,
    changed: Vec<u32>,
    pub textures: Textures,
    /// Where the textures were last bound.
    bound_in: Option<TextureSet>,
    pub counts: MaterialCounts,
}

impl Materials {
    pub(super) fn new() -> Self {
        Self {
            entries: Keyed::new(),
            table: Table::new("materials"),
            rows: 0,
            changed: Vec::new(),
            textures: Textures::new(),
            bound_in: None,
            counts: MaterialCounts::default(),
        }
    }

    pub(super) fn index(&self, id: MaterialId) -> Result<u32> {
        self.entries.get(id.0).map(|_| index_of(id.0)).ok_or(Error::NotInScene("material"))
    }

    pub(super) fn at(&self, index: u32) -> Option<MaterialId> {
        self.entries.key_at(index).map(MaterialId)
    }

    /// Counts a user of the material at an index, or with -1 counts one off.
    pub(super) fn count_user(&mut self, index: u32, change: i32) {
        if let Some(entry) = self.entries.key_at(index).and_then(|key| self.entries.get_mut(key)) {
            entry.users = entry.users.wrapping_add_signed(change);
        }
    }

    /// Counts what a material needs, or with -1 counts it off.
    fn count_needs(&mut self, material: &Material, change: i32) {
        let MaterialCounts { textured, masked, blended } = &mut self.counts;
        for (count, applies) in [
            (textured, maps(material).next().is_some()),
            (masked, matches!(material.alpha_mode, AlphaMode::Mask { .. })),
            (blended, material.alpha_mode == AlphaMode::Blend),
        ] {
            *count = count.wrapping_add_signed(change * i32::from(applies));
        }
        maps(material).for_each(|(_, texture, content)| self.textures.count_user(texture.texture, content, change));
    }

    fn check(&self, material: &Material) -> Result<()> {
        let Material { name, metallic, roughness, normal_scale, occlusion_strength, .. } = material;
        let factors = [*metallic, *roughness, *normal_scale, *occlusion_strength, cutoff(material)];
        let mut is_finite = material.base_color.is_finite() && material.emissive.is_finite();
        is_finite &= factors.iter().all(|factor| factor.is_finite());
        for (_, TextureRef { texture, uv_set, transform, .. }, _) in maps(material) {
            is_finite &= transform.is_finite();
            if !self.textures.contains(texture) {
                return Err(Error::NotInScene("texture"));
            } else if uv_set > 1 {
                return Err(Error::Invalid(format!(
                    "material {name:?} uses UV set {uv_set}, but there are only 0 and 1"
                )));
            }
        }
        is_finite
            .then_some(())
            .ok_or_else(|| Error::Invalid(format!("material {name:?} has a number that is not finite")))
    }

    /// Has the next upload send whatever an abandoned frame may have had.
    pub(super) fn forget_uploads(&mut self) {
        self.table.forget_uploads();
        self.textures.forget_images(|image| !image.is_filled());
    }

    /// Sends what changed, and returns the table and its address. A pass that reads it may sample every texture.
    pub(super) fn upload(&mut self, renderer: &Renderer, frame: &mut Frame<'_>) -> Result<(BufferHandle, u64)> {
        let set = renderer.pipelines.bindless.texture_set();
        if self.bound_in.as_ref() != Some(set) {
            self.bound_in = Some(set.clone());
            self.textures.forget_images(|_| true);
        }
        let images = self.textures.upload(renderer, frame)?;
        if !images.is_empty() {
            let textured = self.entries.iter_mut().filter(|(_, entry)| maps(&entry.material).next().is_some());
            self.changed.extend(textured.filter(|(_, entry)| !entry.is_changed).map(|(key, _)| key));
        }
        while let Some(&key) = self.changed.last() {
            if let Some(entry) = self.entries.get_mut(key) {
                self.table.edit(index_of(key)..index_of(key) + 1)[0] = pack(&entry.material, &self.textures, renderer)?;
                entry.is_changed = false;
            }
            self.changed.pop();
        }

        let (mut table, address) = self.table.upload(frame)?;
        if !images.is_empty() {
            // No other pass declares textures. This one readies them, and claims to write the table so as to come first.
            let mut pass = frame.pass("publish textures");
            for image in &images {
                pass.read(image, Sampled(COMPUTE | FRAGMENT));
            }
            pass.modify(&mut table, Transfer);
            pass.record(|_| ());
        }
        Ok((table, address))
    }
}

impl Scene {
    /// Adds a material. Its textures are those of [`add_texture`](Self::add_texture).
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId> {
        let materials = &mut self.materials;
        materials.check(material)?;
        let key =
            materials.entries.insert(Entry { material: material.clone(), users: 0, is_changed: true }, MATERIAL_LIMIT);
        let key = key.ok_or_else(|| Error::Invalid(format!("a scene holds at most {MATERIAL_LIMIT} materials")))?;
        if index_of(key) == materials.rows {
            materials.rows = materials.table.allocate(1).end;
        }
        materials.count_needs(material, 1);
        materials.changed.push(key);
        Ok(MaterialId(key))
    }

    /// A material as it was last set.
    pub fn material(&self, id: MaterialId) -> Result<&Material> {
        self.materials.entries.get(id.0).map(|entry| &entry.material).ok_or(Error::NotInScene("material"))
    }

    /// Changes a material, wherever it is used.
    pub fn set_material(&mut self, id: MaterialId, material: &Material) -> Result<()> {
        let materials = &mut self.materials;
        materials.check(material)?;
        let entry = materials.entries.get_mut(id.0).ok_or(Error::NotInScene("material"))?;
        let old = std::mem::replace(&mut entry.material, material.clone());
        if !std::mem::replace(&mut entry.is_changed, true) {
            materials.changed.push(id.0);
        }
        materials.count_needs(material, 1);
        materials.count_needs(&old, -1);
        Ok(())
    }

    /// Removes a material that no mesh uses. Its textures stay.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<()> {
        let materials = &mut self.materials;
        if materials.entries.get(id.0).is_some_and(|entry| entry.users > 0) {
            return Err(Error::InUse("material"));
        }
        let entry = materials.entries.remove(id.0).ok_or(Error::NotInScene("material"))?;
        materials.count_needs(&entry.material, -1);
        Ok(())
    }
}

fn cutoff(material: &Material) -> f32 {
    if let AlphaMode::Mask { cutoff } = material.alpha_mode { cutoff } else { 0.0 }
}

/// Each texture that a material has, and how it reads it.
fn maps(material: &Material) -> impl Iterator<Item = (Map, TextureRef, Content)> + use<> {
    let base_color = match (material.alpha_mode, (cutoff(material) / material.base_color.w * 255.0).ceil()) {
        (AlphaMode::Opaque, _) => Content::Color,
        (_, least @ 1.0..=255.0) => Content::Masked(least as u8),
        (AlphaMode::Mask { .. }, _) => Content::Color,
        (AlphaMode::Blend, _) => Content::Blended,
    };
    let maps = [
        (Map::BaseColor, material.base_color_texture, base_color),
        (Map::MetallicRoughness, material.metallic_roughness_texture, Content::Data),
        (Map::Normal, material.normal_texture, Content::Data),
        (Map::Occlusion, material.occlusion_texture, Content::Data),
        (Map::Emissive, material.emissive_texture, Content::Color),
    ];
    maps.into_iter().filter_map(|(map, texture, content)| Some((map, texture?, content)))
}

fn pack(material: &Material, textures: &Textures, renderer: &Renderer) -> Result<layout::Material> {
    let flags = [
        (material.double_sided, layout::MATERIAL_DOUBLE_SIDED),
        (matches!(material.alpha_mode, AlphaMode::Mask { .. }), layout::MATERIAL_MASKED),
        (material.alpha_mode == AlphaMode::Blend, layout::MATERIAL_BLENDED),
        (material.tinted, layout::MATERIAL_TINTED),
        (material.unlit, layout::MATERIAL_UNLIT),
    ];
    let mut packed = layout::Material {
        base_color: material.base_color.max(glam::Vec4::ZERO),
        emissive: material.emissive.max(glam::Vec3::ZERO),
        flags: flags.iter().filter(|flag| flag.0).map(|flag| flag.1).sum(),
        metallic: material.metallic.clamp(0.0, 1.0),
        roughness: material.roughness.clamp(0.0, 1.0),
        alpha_cutoff: cutoff(material),
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength.clamp(0.0, 1.0),
        ..Default::default()
    };
    // Lavapipe's anisotropic filter ignores the gradients that it is given, and smears texels along triangles' edges.
    let is_software = renderer.is_cpu();
    let anisotropy =
        (renderer.features.anisotropy && !is_software).then_some(renderer.properties.limits.max_sampler_anisotropy);
    for (map, texture, content) in maps(material) {
        let resident = textures.resident(texture.texture, content).ok_or(Error::NotInScene("texture"))?;
        let sampler = renderer.pipelines.bindless.bind_sampler(texture.sampler, anisotropy)?;
        let rows = Mat3::from(texture.transform).transpose();
        packed.maps |= 1 << map as u32;
        packed.textures[map as usize] = layout::TextureUse {
            u: rows.x_axis,
            image: resident.image.index(),
            v: rows.y_axis,
            sampling: 2 * sampler + u32::from(texture.uv_set),
        };
        if matches!(map, Map::BaseColor) {
            packed.last_mask_level = resident.last_faithful as f32;
        }
    }
    Ok(packed)
}
