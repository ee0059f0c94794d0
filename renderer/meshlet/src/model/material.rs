//! glTF's metal-rough material model.

use std::{fmt, sync::Arc};

use glam::{Affine2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// How a surface looks. Colours are linear, and each texture multiplies the factor of the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// For messages and picking. May be empty.
    pub name: String,
    /// RGB and alpha. The mesh's vertex colours multiply it too.
    pub base_color: Vec4,
    /// sRGB, with linear alpha.
    pub base_color_texture: Option<TextureRef>,
    /// From 0, a dielectric, to 1, a metal.
    pub metallic: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// Linear: roughness in green, metallic in blue.
    pub metallic_roughness_texture: Option<TextureRef>,
    /// Linear, in tangent space, with +Y up.
    pub normal_texture: Option<TextureRef>,
    /// Multiplies the X and Y of the normal texture.
    pub normal_scale: f32,
    /// Linear, in red. Darkens indirect light only.
    pub occlusion_texture: Option<TextureRef>,
    /// From 0, no occlusion, to 1, all of it.
    pub occlusion_strength: f32,
    /// The emitted colour times its strength, so it may exceed 1.
    pub emissive: Vec3,
    /// sRGB.
    pub emissive_texture: Option<TextureRef>,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn, with their normals reversed.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, without lighting.
    pub unlit: bool,
    /// Whether [`Instance::tint`](super::Instance::tint) multiplies the base colour.
    pub tinted: bool,
}

/// A white, fully rough dielectric. (glTF's own default is a metal, which its importer sets.)
impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            base_color_texture: None,
            metallic: 0.0,
            roughness: 1.0,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_texture: None,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            tinted: false,
        }
    }
}

impl Material {
    /// The base colour, metal-rough, normal, occlusion and emissive textures, in that order.
    pub fn textures(&self) -> [Option<TextureRef>; 5] {
        [
            self.base_color_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.occlusion_texture,
            self.emissive_texture,
        ]
    }

    /// The same as [`Material::textures`], to be changed.
    pub fn textures_mut(&mut self) -> [&mut Option<TextureRef>; 5] {
        [
            &mut self.base_color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
        ]
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is absent where alpha is below the cutoff, and opaque elsewhere.
    Mask {
        /// The least alpha that is drawn.
        cutoff: f32,
    },
    /// The surface is blended over what is behind it.
    Blend,
}

/// One use of a texture by a material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TextureRef {
    /// An index into [`Model::textures`](super::Model::textures).
    pub texture: u32,
    /// 0 or 1.
    pub uv_set: u8,
    /// From the mesh's UVs to the texture's.
    pub transform: Affine2,
    /// How it is filtered and wrapped.
    pub sampler: Sampler,
}

impl TextureRef {
    /// Uses the first UV set as it is, repeating and smoothly filtered.
    pub fn new(texture: u32) -> Self {
        Self { texture, ..Self::default() }
    }
}

/// How a texture is filtered and wrapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    /// Where a texel is larger than a pixel.
    pub mag_filter: Filter,
    /// Where it is smaller.
    pub min_filter: Filter,
    /// Between mip levels, or `None` to use the full-size level alone.
    pub mip_filter: Option<Filter>,
    /// Along U, then V.
    pub wrap: [Wrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            mag_filter: Filter::Linear,
            min_filter: Filter::Linear,
            mip_filter: Some(Filter::Linear),
            wrap: [Wrap::Repeat; 2],
        }
    }
}

/// How neighbouring texels combine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Filter {
    /// The nearest one counts.
    Nearest,
    /// They are interpolated.
    #[default]
    Linear,
}

/// What lies outside a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wrap {
    /// Copies of it.
    #[default]
    Repeat,
    /// Copies, every other one mirrored.
    Mirror,
    /// Its edge texels.
    Clamp,
}

/// A picture. Whether it is sRGB follows from each use.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Texture {
    /// In texels, at least 1.
    pub width: u32,
    /// In texels, at least 1.
    pub height: u32,
    /// RGBA8 with straight alpha, top row first.
    pub pixels: Arc<Vec<u8>>,
}

impl Texture {
    /// Takes `width * height * 4` bytes.
    pub fn new(width: u32, height: u32, pixels: Vec<u8>) -> Self {
        Self { width, height, pixels: Arc::new(pixels) }
    }
}

/// One white texel.
impl Default for Texture {
    fn default() -> Self {
        Self::new(1, 1, vec![255; 4])
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({}x{})", self.width, self.height)
    }
}
