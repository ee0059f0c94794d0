//! Procedural geometry. A *generator* makes triangle strips, a *source* is one place where it does so, and a source's
//! *tiles* are what is culled and given a level of detail.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec4, Vec2, Vec3, Vec4};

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
/// The side in pixels of a workgroup of the pass that makes a layer of blended strips.
pub const STRIP_LAYER_TILE: u32 = 8;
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

/// The facets of one tile.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Patch {
    /// Around them.
    pub bounds: Bounds,
    /// Their mean normal, as long as their area.
    pub area: Vec3,
    /// Counts from [`Source::first_facet`].
    pub first_facet: u32,
    /// At least 1.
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
    /// Where the bounds of its spans start in [`GeneratorPush::span_bounds`].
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
    /// Keeps the size a multiple of 16.
    pub unused: u32,
}

/// What one generator counts in one view.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct GeneratorCounters {
    /// The spans that may show.
    pub spans: List,
    /// The fallback's draw.
    pub bundles: Draw,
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
    /// Around the spans of every source on a surface.
    pub span_bounds: Ptr<Bounds>,
    /// Their tiles.
    pub patches: Ptr<Patch>,
    /// What those grow from.
    pub facets: Ptr<Facet>,
    /// The generator's counters.
    pub counters: PtrMut<GeneratorCounters>,
    /// A source and one of its spans.
    pub spans: PtrMut<UVec2>,
    /// A source, one of its tiles, the bundle's first triangle in that, and the tile's packed plan.
    pub bundles: PtrMut<UVec4>,
    /// This frame's depth pyramid, or 0 if occlusion is not tested.
    pub pyramid: Ptr<u32>,
    /// For blended strips alone.
    pub lighting: Ptr<Lighting>,
    /// Seconds, as a large part that seldom changes and the rest.
    pub time: Vec2,
    /// The same in the last frame.
    pub previous_time: Vec2,
    /// The length of `sources`.
    pub source_count: u32,
    /// The length of `bundles`.
    pub bundle_limit: u32,
}

/// Push constants of the pass that turns the blended strips of each pixel into one translucent layer.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct StripLayerPush {
    /// Receives them.
    pub layers: Layers,
    /// The sampled image of weighted radiance and weight.
    pub weighted: u32,
    /// The sampled image of optical thickness and weighted depth.
    pub cover: u32,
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
