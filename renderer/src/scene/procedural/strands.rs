//! Grass and hair.

use cairn_shaders::layout::procedural::Strands;
use glam::Vec3;

use super::{GRASS, HAIR, ProceduralId, Site, Surface, require};
use crate::{InstanceId, Result, Scene};

/// A lawn. Lengths are in world units, and the defaults take those for metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grass {
    /// Blades in a square unit.
    pub density: f32,
    /// Of the tallest blades.
    pub height: f32,
    /// At the root.
    pub width: f32,
    /// How far a tip leans in still air, at most, as a share of its height.
    pub lean: f32,
    /// The way that the wind blows. Its length is how far a gust takes a tip, as a share of its height.
    pub wind: Vec3,
    /// Linear. The surface's vertex colours multiply it.
    pub root_color: Vec3,
    /// Likewise.
    pub tip_color: Vec3,
    /// Perceptual, from 0 to 1.
    pub roughness: f32,
    /// Grows on the triangles of this material slot alone.
    pub material_slot: Option<u16>,
}

impl Default for Grass {
    fn default() -> Self {
        Self {
            density: 400.0,
            height: 0.16,
            width: 0.008,
            lean: 0.8,
            wind: Vec3::new(0.5, 0.0, 0.2),
            root_color: Vec3::new(0.05, 0.11, 0.02),
            tip_color: Vec3::new(0.17, 0.3, 0.05),
            roughness: 0.65,
            material_slot: None,
        }
    }
}

/// A coat of hair or fur. Lengths are in world units, and the defaults take those for metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hair {
    /// Strands in a square unit.
    pub density: f32,
    /// Of the longest strands.
    pub length: f32,
    /// At the root.
    pub width: f32,
    /// How far tufts stray from straight out, as a share of their length.
    pub tousle: f32,
    /// The way that strands droop, in the world. The longer it is, the limper they are.
    pub droop: Vec3,
    /// Linear. The surface's vertex colours multiply it.
    pub root_color: Vec3,
    /// Likewise.
    pub tip_color: Vec3,
    /// Perceptual, from 0 to 1.
    pub roughness: f32,
    /// Grows on the triangles of this material slot alone.
    pub material_slot: Option<u16>,
}

impl Default for Hair {
    fn default() -> Self {
        Self {
            density: 30_000.0,
            length: 0.1,
            width: 0.002,
            tousle: 0.9,
            droop: Vec3::new(0.0, -1.2, 0.0),
            root_color: Vec3::splat(0.6),
            tip_color: Vec3::ONE,
            roughness: 0.6,
            material_slot: None,
        }
    }
}

impl Scene {
    /// Grows grass on some instances. It follows them as they move, and goes when they go.
    pub fn add_grass(&mut self, grass: &Grass, instances: &[InstanceId]) -> Result<ProceduralId> {
        let &Grass { density, height, width, lean, wind, root_color, tip_color, roughness, material_slot } = grass;
        let strands = Strands {
            root_color,
            density,
            tip_color,
            extent: height,
            force: wind,
            width,
            disorder: lean,
            roughness,
            ..Strands::default()
        };
        self.add_strands(GRASS, &strands, material_slot, instances)
    }

    /// Grows hair on some instances. It follows them as they move, and goes when they go.
    pub fn add_hair(&mut self, hair: &Hair, instances: &[InstanceId]) -> Result<ProceduralId> {
        let &Hair { density, length, width, tousle, droop, root_color, tip_color, roughness, material_slot } = hair;
        let strands = Strands {
            root_color,
            density,
            tip_color,
            extent: length,
            force: droop,
            width,
            disorder: tousle,
            roughness,
            ..Strands::default()
        };
        self.add_strands(HAIR, &strands, material_slot, instances)
    }

    fn add_strands(
        &mut self,
        generator: usize,
        strands: &Strands,
        material_slot: Option<u16>,
        instances: &[InstanceId],
    ) -> Result<ProceduralId> {
        let numbers: &[f32] = bytemuck::cast_slice(std::slice::from_ref(strands));
        require(numbers.iter().all(|number| number.is_finite()), "grass and hair need finite numbers")?;
        require(strands.width > 0.0 && strands.extent > 0.0, "grass and hair need a length and a width above 0")?;
        let surface =
            Surface { instances, material_slot, density: strands.density, reach: strands.extent + strands.width };
        self.grow(generator, bytemuck::bytes_of(strands), &Site::Surface(surface))
    }
}
