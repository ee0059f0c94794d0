//! Translucent layers, points and lines.

use bytemuck::{Pod, Zeroable};
use glam::UVec4;

use super::PtrMut;

/// How many of a pixel's nearest layers are blended in their exact order. Those behind are averaged.
pub const SORTED_LAYERS: u32 = 32;

/// A list of translucent fragments for each pixel, in no order.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Layers {
    /// How many nodes were asked for, then the first node of each pixel. Nodes count from 1, and 0 ends a list.
    pub heads: PtrMut<u32>,
    /// What `lib/layers.glsl` packs.
    pub nodes: PtrMut<UVec4>,
    /// The length of `nodes`.
    pub capacity: u32,
    /// Keeps the size a multiple of 8.
    pub unused: u32,
}
