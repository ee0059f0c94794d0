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
/// The base colour is shown as it is.
pub const MATERIAL_UNLIT: u32 = 16;
/// The most materials in a scene: the record of a visible meshlet has 19 bits for one.
pub const MATERIAL_LIMIT: u32 = 524_288;

/// What a material uses a texture for.
#[derive(Clone, Copy, Debug)]
pub enum Map {
    /// Colour and alpha.
    BaseColor,
    /// Roughness in green, metallic in blue.
    MetallicRoughness,
    /// A normal in tangent space.
    Normal,
    /// Occlusion in red.
    Occlusion,
    /// Emitted colour.
    Emissive,
}

/// One use of a texture.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct TextureUse {
    /// The texture's U is the dot product of this and the mesh's `(u, v, 1)`.
    pub u: Vec3,
    /// The sampled image's index in the bindless set.
    pub image: u32,
    /// As `u`.
    pub v: Vec3,
    /// Twice the sampler's index in the bindless set, plus the UV set.
    pub sampling: u32,
}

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
    /// A bit for each [`Map`] that it has.
    pub maps: u32,
    /// The least alpha that a masked material shows.
    pub alpha_cutoff: f32,
    /// Multiplies the X and Y of the normal map.
    pub normal_scale: f32,
    /// How much of the occlusion map applies.
    pub occlusion_strength: f32,
    /// The coarsest mip of the base colour that a mask may read.
    pub last_mask_level: f32,
    /// Keeps the size a multiple of 16.
    pub unused: u32,
    /// By [`Map`].
    pub textures: [TextureUse; 5],
}
