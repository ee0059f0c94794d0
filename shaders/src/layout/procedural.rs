//! Procedural geometry. A *generator* makes triangle strips, a *source* is one place where it does so, and a source's
//! *tiles* are what is culled and given a level of detail.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};

use super::forward::Layers;
use super::geometry::{Draw, List};
use super::lighting::Lighting;
use super::scene::{Bounds, Pose};
use super::view::View;
use super::{Ptr, PtrMut};

/// Tiles in a span, which one task workgroup tests.
pub const SPAN_TILES: u32 = 32;
/// The most strips in a tile.
pub const TILE_STRIPS: u32 = 8192;
/// The most vertices in a strip.
pub const STRIP_VERTICES: u32 = 16;
/// Triangles in a bundle, which is one instance of the fallback's draw.
pub const BUNDLE_TRIANGLES: u32 = 32;
/// The bundles that the fallback has room for: 33 million triangles of one generator.
pub const BUNDLE_LIMIT: u32 = 1_048_576;
/// Strips in a sheaf, which one workgroup of the compute rasterizer draws.
pub const SHEAF_STRIPS: u32 = 32;
/// The sheaves of one generator that there is room for. The hardware draws the rest.
pub const SHEAF_LIMIT: u32 = 262_144;
/// The opaque generators that the IDs of the compute rasterizer tell apart. The hardware draws the rest.
pub const TAG_LIMIT: u32 = 32;
/// The sums that blended strips add to at each pixel: those of `blend` in `procedural/varyings.glsl`.
pub const SUM_COUNT: u32 = 6;
/// The compute rasterizer keeps those as integers, in which this is 1.
pub const SUM_UNIT: f32 = 65536.0;
/// The width in pixels of what a workgroup covers in the passes over the picture. Smaller ones take longer to
/// launch than to run.
pub const STRIP_TILE_WIDTH: u32 = 16;
/// Its height.
pub const STRIP_TILE_HEIGHT: u32 = 8;
/// Particles in a tile.
pub const TILE_PARTICLES: u32 = 256;

/// A triangle that strips grow from, on its mesh's grid.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Facet {
    /// Counter-clockwise.
    pub corners: [Vec3; 3],
    /// A signed byte for each axis.
    pub normals: [u32; 3],
    /// The square root of the mean of its vertex colours, a byte each.
    pub color: u32,
    /// The chance that a root which falls to this facet stays here. This makes the choice proportional to area.
    pub chance: f32,
    /// The facet of the same tile that takes the root otherwise.
    pub alias: u32,
    /// Keeps the size a multiple of 16.
    pub unused: u32,
}

/// The facets of one tile, or the bounds of one span.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Patch {
    /// Around them.
    pub bounds: Bounds,
    /// Their mean normal, as long as their area.
    pub area: Vec3,
    /// Counts from [`Source::first_facet`].
    pub first_facet: u32,
    /// At least 1 for a tile.
    pub facet_count: u32,
}

/// One place where a generator runs.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Source {
    /// The slot of the instance that it follows or, if that is `NONE`, where it stands.
    pub pose: Pose,
    /// Around all its tiles, in its own space.
    pub bounds: Bounds,
    /// How far strips may reach beyond the bounds of their tile, in world units.
    pub reach: f32,
    /// Where its generator's parameters start in [`GeneratorPush::parameters`].
    pub parameters: u32,
    /// Where its spans start in [`GeneratorPush::patches`].
    pub first_span: u32,
    /// Where its tiles start in [`GeneratorPush::patches`].
    pub first_patch: u32,
    /// What its patches count their facets from.
    pub first_facet: u32,
    /// How many tiles it has.
    pub tile_count: u32,
    /// Nothing is drawn where this length, in world units, covers less than a pixel.
    pub size: f32,
    /// Differs between sources, and never changes.
    pub seed: u32,
    /// No triangle is longer than this, in world units.
    pub strip_size: f32,
}

/// What one generator counts in one view.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct GeneratorCounters {
    /// The spans that may show.
    pub spans: List,
    /// The fallback's draw.
    pub bundles: Draw,
    /// The strips that the compute rasterizer draws.
    pub sheaves: List,
    /// A dispatch over the picture, if there are any of those.
    pub picture: List,
    /// Strips in the tiles that passed every test.
    pub strips: u32,
    /// Their triangles.
    pub triangles: u32,
    /// The bundles that they would fill, which may be more than there is room for.
    pub wanted_bundles: u32,
    /// Keeps the size a multiple of 16.
    pub unused: u32,
}

/// Push constants of every stage of a generator.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct GeneratorPush {
    /// The view.
    pub view: Ptr<View>,
    /// The generator's sources.
    pub sources: Ptr<Source>,
    /// The parameters of every source.
    pub parameters: Ptr<UVec4>,
    /// The spans and tiles of every source on a surface.
    pub patches: Ptr<Patch>,
    /// What those grow from.
    pub facets: Ptr<Facet>,
    /// The generator's counters.
    pub counters: PtrMut<GeneratorCounters>,
    /// A source, one of its spans, and a bit for each tile that is left to the hardware.
    pub spans: PtrMut<UVec3>,
    /// The sheaves and, from [`SHEAF_LIMIT`], the bundles: a source, a tile, its first strip or triangle, and its plan.
    pub pieces: PtrMut<UVec4>,
    /// What the compute rasterizer drew: an ID and a depth for each pixel or, if blended, a plane for each sum.
    pub pixels: PtrMut<u32>,
    /// This frame's depth pyramid, or 0 if occlusion is not tested.
    pub pyramid: Ptr<u32>,
    /// For blended strips alone.
    pub lighting: Ptr<Lighting>,
    /// Seconds, as a large part that seldom changes and the rest.
    pub time: Vec2,
    /// The rest in the last frame, from the same large part.
    pub previous_time: f32,
    /// The length of `sources`.
    pub source_count: u32,
    /// The compute rasterizer takes the tiles whose strips are shorter than this many pixels.
    pub scan_size: f32,
    /// Not 0 on the fallback.
    pub lists_bundles: u32,
    /// Tells this generator's IDs from those of others.
    pub tag: u32,
    /// The scene's depth, as a sampled image.
    pub depth: u32,
    /// The G-buffer and the motion, as storage images.
    pub targets: UVec2,
}

/// Push constants of the pass that turns the blended strips of each pixel into one translucent layer.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct StripLayerPush {
    /// Receives them.
    pub layers: Layers,
    /// The compute rasterizer's sums, if it ran.
    pub sums: Ptr<u32>,
    /// The sampled image of weighted radiance and weight.
    pub weighted: u32,
    /// The sampled image of optical thickness and weighted depth.
    pub cover: u32,
}

/// Push constants of the pass that joins the depth of the compute rasterizer's strips to the scene's.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct StripDepthPush {
    /// An ID and a depth for each pixel.
    pub pixels: Ptr<UVec2>,
    /// Receives the nearer depth.
    pub merged: PtrMut<f32>,
    /// The scene's depth, as a sampled image.
    pub depth: u32,
    /// Keeps the size a multiple of 8.
    pub unused: u32,
}

/// The parameters of grass and of hair. Lengths are in world units.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Strands {
    /// Linear.
    pub root_color: Vec3,
    /// In a square unit.
    pub density: f32,
    /// Linear.
    pub tip_color: Vec3,
    /// The length of the longest.
    pub extent: f32,
    /// Wind for grass and gravity for hair: how far it takes a tip, in lengths.
    pub force: Vec3,
    /// At the root.
    pub width: f32,
    /// How far a tip strays at random, in lengths.
    pub disorder: f32,
    /// Perceptual.
    pub roughness: f32,
    /// Keeps the size a multiple of 16.
    pub unused: UVec2,
}

/// What a particle is drawn as.
#[derive(Clone, Copy, Debug)]
pub enum Sprite {
    /// A soft disc that faces the camera.
    Billboard,
    /// A streak along its velocity.
    Line,
    /// A square whose size is in pixels.
    Point,
}

/// The parameters of particles, in world units and seconds.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Emitter {
    /// Linear colour and alpha, at birth and at death.
    pub colors: [Vec4; 2],
    /// The mean at birth.
    pub velocity: Vec3,
    /// The radius of the ball of velocities about that.
    pub spread: f32,
    /// Constant.
    pub acceleration: Vec3,
    /// The rate at which velocity decays.
    pub drag: f32,
    /// At birth and at death.
    pub sizes: Vec2,
    /// The radius of the ball in which they are born.
    pub radius: f32,
    /// From birth to death.
    pub lifetime: f32,
    /// Alive at any time.
    pub count: u32,
    /// A [`Sprite`].
    pub sprite: u32,
    /// The time that a line's length stands for.
    pub trail: f32,
    /// 0 if they are lit, or else the radiance that they give off for a colour of 1.
    pub glow: f32,
}
