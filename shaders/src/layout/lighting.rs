//! What lights a surface: the sky, the sun with its shadows, and punctual lights.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::view::View;
use super::{Ptr, PtrMut};

/// The most shadow cascades of a view.
pub const MAX_CASCADES: u32 = 4;
/// The share of a cascade's width, at each border, over which it gives way to the next.
pub const CASCADE_BLEND: f32 = 0.03;
/// Mips of the reflection map, from a mirror to the roughest surface.
pub const REFLECTION_LEVELS: u32 = 6;
/// Grids of lights, each with cells twice as wide as the last. The last is one cell that holds everything.
pub const LIGHT_LEVELS: u32 = 32;
/// The grid whose cells are one unit wide.
pub const LIGHT_UNIT_LEVEL: u32 = 12;
/// The cells along each axis that a light can reach into.
pub const LIGHT_SPAN: u32 = 4;
/// The side in pixels of a workgroup that fills an image.
pub const TILE: u32 = 8;

/// The first entries of `samplers`.
#[derive(Clone, Copy, Debug)]
pub enum FixedSampler {
    /// Picks the nearest texel, clamping.
    Nearest,
    /// Linear, clamping.
    Linear,
    /// Linear, between mips too, and repeating along U alone.
    Panorama,
}

/// Where a sky's light comes from.
#[derive(Clone, Copy, Debug)]
pub enum SkyKind {
    /// One colour all round.
    Uniform,
    /// A grey room with soft lamps.
    Studio,
    /// Sunlight that the air scatters.
    Atmosphere,
    /// An equirectangular image.
    Panorama,
}

/// The light from infinitely far.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Sky {
    /// The unit vector towards the sun.
    pub to_sun: Vec3,
    /// A [`SkyKind`].
    pub kind: u32,
    /// The sun's illuminance above the air.
    pub sun: Vec3,
    /// The share of the sky that clouds cover.
    pub clouds: f32,
    /// The unit vector towards what casts shadows: the sun, or at night the moon.
    pub to_light: Vec3,
    /// The panorama, or the table of the clear sky.
    pub image: u32,
    /// The illuminance from `to_light` above the air.
    pub light: Vec3,
    /// A uniform sky's radiance, the night's glow, or a factor on the other kinds.
    pub color: Vec3,
    /// Keeps the size a multiple of 16.
    pub unused: [u32; 2],
}

/// What the sky comes to at the ground.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Ambient {
    /// The radiance of a white, matte surface, as factors of the polynomials in `lib/sky.glsl`.
    pub harmonics: [Vec3; 9],
    /// The illuminance from [`Sky::to_light`].
    pub light: Vec3,
    /// The radiance of nearby things that hide the sky.
    pub bounce: Vec3,
    /// Keeps the size a multiple of 16.
    pub unused: Vec3,
}

/// One shadow map.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Cascade {
    /// The rows of the transform from the world to texels: across, down, and towards the light from the far plane.
    pub rows: [Vec4; 3],
    /// The width of a texel in the world.
    pub texel: f32,
    /// The distance in texels from the far plane to the near one, where depth is 1.
    pub range: f32,
    /// The width of the map in texels.
    pub size: f32,
    /// The depth image.
    pub image: u32,
}

/// A point, spot or directional light.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Punctual {
    /// Its position, rounded to 32 bits.
    pub cell: Vec3,
    /// The distance at which it has faded out. 0 for a directional light.
    pub range: f32,
    /// What the rounding of `cell` left over.
    pub offset: Vec3,
    /// The grid that lists it.
    pub level: u32,
    /// Its colour times its intensity. 0 in a free entry.
    pub intensity: Vec3,
    /// The cosine from its axis, times this, plus `cone_offset`, is 1 inside its cone and 0 outside.
    pub cone_scale: f32,
    /// Where it points.
    pub direction: Vec3,
    /// See `cone_scale`.
    pub cone_offset: f32,
}

/// Finds the lights near a point: a hash table of grid cells, each with a linked list.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct LightGrid {
    /// The lights.
    pub lights: Ptr<Punctual>,
    /// The first link of each bucket, then `LIGHT_SPAN` cubed links for each light. A link is the index of the next
    /// one in its list, or 0.
    pub links: PtrMut<u32>,
    /// A power of two, at least `LIGHT_SPAN` cubed.
    pub buckets: u32,
    /// A bit for each grid that has lights.
    pub levels: u32,
}

/// All that `shade` in `lib/lighting.glsl` needs, for one view in one frame.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Lighting {
    /// The finest first.
    pub cascades: [Cascade; MAX_CASCADES as usize],
    /// The sky, sun and moon.
    pub sky: Sky,
    /// As in [`View`].
    pub eye: Vec4,
    /// The colour shown in place of the sky, if `w` is 1.
    pub background: Vec4,
    /// As in [`View`].
    pub cell: Vec3,
    /// How many of `cascades` there are.
    pub cascade_count: u32,
    /// As in [`View`].
    pub offset: Vec3,
    /// The sky, blurred more in each mip.
    pub reflections: u32,
    /// The sky's diffuse light.
    pub ambient: Ptr<Ambient>,
    /// The punctual lights.
    pub grid: LightGrid,
    /// The haze's optical depth along one unit at the camera's height.
    pub haze: f32,
    /// How fast the haze thins with height: by a factor of e over the inverse of this.
    pub haze_falloff: f32,
    /// How far the view's level of detail may be from the true surface: at a distance of one, unless orthographic.
    pub lod_slack: f32,
    /// Keeps the size a multiple of 16.
    pub unused: u32,
}

/// Push constants of the passes that turn a [`Sky`] into images and an [`Ambient`].
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SkyPush {
    /// The sky.
    pub sky: Sky,
    /// Written by the last of them.
    pub ambient: PtrMut<Ambient>,
    /// The image to read.
    pub source: u32,
    /// The image to write.
    pub target: u32,
    /// The mip of the reflection map that `target` is.
    pub level: u32,
    /// Keeps the size a multiple of 16.
    pub unused: Vec3,
}

/// Push constants of the passes over the G-buffer: ambient occlusion, lighting and mirrors.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct LightingPush {
    /// The view.
    pub view: Ptr<View>,
    /// Its lighting.
    pub lighting: Ptr<Lighting>,
    /// The depth image.
    pub depth: u32,
    /// The G-buffer.
    pub surface: u32,
    /// Ambient occlusion and its depth, at half size.
    pub occlusion: u32,
    /// The lit colour, for the pass that mirrors it.
    pub lit: u32,
    /// Receives the result.
    pub target: u32,
    /// Varies the noise from frame to frame.
    pub seed: u32,
    /// The directions in which each pixel looks for occluders.
    pub slices: u32,
    /// Not 0 to look for contact shadows.
    pub contact: u32,
}
