//! Translucent layers, points and lines.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec4, Vec3};

use super::geometry::{Counters, Visible};
use super::lighting::Lighting;
use super::resolve::{Picked, Visibility};
use super::view::View;
use super::{Ptr, PtrMut};

/// How many of a pixel's nearest layers are blended in their exact order. Those behind are averaged.
pub const SORTED_LAYERS: u32 = 32;
/// Invocations for each masked or blended meshlet in the compute rasterizer.
pub const ALPHA_WORKGROUP: u32 = 64;
/// The length of the list of their tiles. Past it, one workgroup draws all of a triangle, which is only slower.
pub const ALPHA_TILES: u32 = 1_048_576;
/// Points in a workgroup of the compute pass that draws many.
pub const CLOUD_WORKGROUP: u32 = 128;

/// How many ever sparser lattices of pixels have a reserve of nodes. The first has every second row and column.
pub const LAYER_LATTICES: u32 = 5;
/// The pool is this many times as large as each reserve.
pub const LAYER_RESERVE_SHARE: u32 = 16;

/// A list of translucent fragments for each pixel, in no order.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Layers {
    /// How many nodes were asked of the pool and of each reserve, then the first node of each pixel. Nodes count
    /// from 1, and 0 ends a list.
    pub heads: PtrMut<u32>,
    /// What `lib/layers.glsl` packs.
    pub nodes: PtrMut<UVec4>,
    /// The nodes in the pool, which the reserves follow.
    pub capacity: u32,
    /// Of the picture.
    pub width: u32,
}

/// Push constants of the passes that rasterize blended meshlets, and masked ones in compute.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct AlphaPush {
    /// The view.
    pub view: Ptr<View>,
    /// Its counters.
    pub counters: PtrMut<Counters>,
    /// By slot.
    pub visible: Ptr<Visible>,
    /// The slots in each bin.
    pub bins: PtrMut<u32>,
    /// Parts of large triangles: a visibility ID, and a tile's column and row.
    pub tiles: PtrMut<UVec2>,
    /// Receives masked fragments.
    pub pixels: PtrMut<UVec2>,
    /// Receives blended fragments.
    pub layers: Layers,
    /// The opaque depth that those are tested against, as a sampled image.
    pub depth: u32,
    /// Whose bins to draw: 0 for the early phase and 1 for the late.
    pub phase: u32,
}

/// Push constants of the pass that blends the layers over the lit colour.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct CompositePush {
    /// The view.
    pub view: Ptr<View>,
    /// Its lighting.
    pub lighting: Ptr<Lighting>,
    /// By slot.
    pub visible: Ptr<Visible>,
    /// The fragments.
    pub layers: Layers,
    /// The final depth, as a sampled image.
    pub depth: u32,
    /// The lit colour, as a storage image.
    pub color: u32,
    /// A [`DebugView`](super::resolve::DebugView).
    pub debug: u32,
    /// Keeps the size a multiple of 8.
    pub unused: u32,
}

/// Push constants of the pass that picks.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct PickPush {
    /// The view.
    pub view: Ptr<View>,
    /// Its opaque triangles.
    pub visibility: Visibility,
    /// Its blended ones, or zeros.
    pub layers: Layers,
    /// Receives the answer.
    pub picked: PtrMut<Picked>,
    /// Where to look. Outside the view there is nothing.
    pub pixel: UVec2,
}

/// A point, or one end of a line.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct WireVertex {
    /// In object space.
    pub position: Vec3,
    /// sRGB colour and alpha, a byte each.
    pub color: u32,
}

/// The points, or the lines, of one instance.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct WireRun {
    /// How many vertices the draw has before these.
    pub start: u32,
    /// Where they start among the scene's.
    pub first_vertex: u32,
    /// The instance's slot.
    pub instance: u32,
}

/// Push constants of the draws of points and lines.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct WiresPush {
    /// The view.
    pub view: Ptr<View>,
    /// Those of the whole scene.
    pub vertices: Ptr<WireVertex>,
    /// Those of this draw, in order.
    pub runs: Ptr<WireRun>,
    /// Receives translucent fragments.
    pub layers: Layers,
    /// For points drawn in compute: the index and the bits of the depth of the nearest at each pixel.
    pub pixels: PtrMut<UVec2>,
    /// The length of `runs`.
    pub run_count: u32,
    /// In all of them together.
    pub vertex_count: u32,
}
