//! Materials, and their table on the GPU.

use cairn_meshlet::model::{AlphaMode, Material};
use cairn_shaders::layout::material as layout;

use super::Scene;
use super::table::Table;
use crate::{Error, Result};

/// What `lib/visible.glsl` has bits for.
const MOST_MATERIALS: u32 = 1 << 19;

/// A material in a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialId(pub(super) u32);

pub(crate) struct Materials {
    pub table: Table<layout::Material>,
    count: u32,
}

impl Materials {
    pub(super) fn new() -> Self {
        Self { table: Table::new("materials"), count: 0 }
    }

    pub(super) fn index(&self, id: MaterialId) -> Result<u32> {
        (id.0 < self.count).then_some(id.0).ok_or(Error::NotInScene("material"))
    }
}

impl Scene {
    /// Adds a material.
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId> {
        if self.materials.count == MOST_MATERIALS {
            return Err(Error::Invalid(format!("a scene holds at most {MOST_MATERIALS} materials")));
        }
        self.materials.count += 1;
        Ok(MaterialId(self.materials.table.insert(&[pack(material)]).start))
    }

    /// Changes a material, wherever it is used.
    pub fn set_material(&mut self, id: MaterialId, material: &Material) -> Result<()> {
        let index = self.materials.index(id)?;
        self.materials.table.edit(index..index + 1)[0] = pack(material);
        Ok(())
    }
}

fn pack(material: &Material) -> layout::Material {
    let flags = [
        (material.double_sided, layout::MATERIAL_DOUBLE_SIDED),
        (matches!(material.alpha_mode, AlphaMode::Mask { .. }), layout::MATERIAL_MASKED),
        (material.alpha_mode == AlphaMode::Blend, layout::MATERIAL_BLENDED),
        (material.tinted, layout::MATERIAL_TINTED),
    ];
    layout::Material {
        base_color: material.base_color,
        emissive: material.emissive,
        flags: flags.iter().filter(|flag| flag.0).map(|flag| flag.1).sum(),
        metallic: material.metallic,
        roughness: material.roughness,
        ..Default::default()
    }
}
