//! From lit pixels to the screen. Their alpha is the share of the colour that is radiance, to be exposed and tone
//! mapped; the rest is shown as it is.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};

use super::view::View;
use super::{Ptr, PtrMut};

/// The blurred copies of a picture that make its glow.
pub const BLOOM_LEVELS: u32 = 3;
/// How many times smaller each is than the last.
pub const BLOOM_SHRINK: u32 = 4;

/// What becomes of radiance that a display cannot show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToneCurve {
    /// Khronos PBR Neutral: base colours come out as they are, and only highlights are compressed.
    #[default]
    Neutral,
    /// More contrast and a long shoulder, for sunlit scenes.
    Filmic,
    /// None: each channel stops at 1.
    Clip,
}

/// Push constants of the anti-aliasing pass.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct AntialiasPush {
    /// The view.
    pub view: Ptr<View>,
    /// This frame's colour.
    pub color: u32,
    /// Its depth.
    pub depth: u32,
    /// Its motion.
    pub motion: u32,
    /// The last result.
    pub previous: u32,
    /// For each pixel of `previous`: its surface's own motion in pixels, its count of samples, and its depth's logarithm.
    pub previous_trust: u32,
    /// Receives the result, for the next frame.
    pub history: u32,
    /// Receives the next frame's `previous_trust`.
    pub trust: u32,
    /// Receives the result, for this frame.
    pub target: u32,
    /// How many frames `previous` holds.
    pub frames: u32,
    /// Keeps the size a multiple of 8.
    pub unused: u32,
}

/// Push constants of the pass that meters a picture.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ExposurePush {
    /// The factor on radiance, which the pass updates.
    pub exposure: PtrMut<f32>,
    /// The least and the greatest factor.
    pub limits: Vec2,
    /// What the mean luminance is brought to.
    pub grey: f32,
    /// The share of the way there that this frame goes.
    pub rate: f32,
    /// The picture.
    pub color: u32,
    /// Keeps the size a multiple of 8.
    pub unused: u32,
}

/// Push constants of the bloom passes.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct BloomPush {
    /// Of `target`, in texels.
    pub size: UVec2,
    /// The image to blur.
    pub source: u32,
    /// Receives the result.
    pub target: u32,
}

/// Push constants of the tone-mapping pass.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct TonemapPush {
    /// A metered factor on radiance, or null.
    pub metered: Ptr<f32>,
    /// A further factor.
    pub exposure: f32,
    /// A [`ToneCurve`].
    pub curve: u32,
    /// The picture.
    pub color: u32,
    /// Receives the result.
    pub target: u32,
    /// Not 0 to write sRGB-encoded values, for a final image whose format does not encode them.
    pub encode: u32,
    /// The step between the final image's encoded values, which dithering hides.
    pub step: f32,
    /// The share of radiance that comes from `glow`.
    pub bloom: f32,
    /// Blurred copies of the picture.
    pub glow: [u32; BLOOM_LEVELS as usize],
}
