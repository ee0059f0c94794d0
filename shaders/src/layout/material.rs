//! Surface properties.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

/// Both faces are drawn.
pub const MATERIAL_DOUBLE_SIDED: u32 = 1;
/// Fragments with too little alpha are dropped.
pub const MATERIAL_MASKED: u32 = 2;
/// Drawn in the forward pass, over what is behind it.
pub const MATERIAL_BLENDED: u32 = 4;
/// The instance's tint multiplies the base colour.
pub const MATERIAL_TINTED: u32 = 8;

/// A metal-rough material.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Material {
    /// Linear colour and alpha.
    pub base_color: Vec4,
    /// Linear radiance.
    pub emissive: Vec3,
    /// `MATERIAL_` bits.
    pub flags: u32,
    /// 0 is a dielectric, 1 a metal.
    pub metallic: f32,
    /// Perceptual roughness.
    pub roughness: f32,
    /// Keeps the size a multiple of 16.
    pub unused: [u32; 2],
}
