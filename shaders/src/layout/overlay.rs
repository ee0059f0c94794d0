//! The triangles of the samples' overlay.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};

use super::Ptr;

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct OverlayVertex {
    /// In points, from the top left.
    pub position: Vec2,
    /// In the atlas, from 0 to 1.
    pub uv: Vec2,
    /// Bytes of sRGB and alpha, premultiplied after encoding.
    pub color: u32,
}

/// The push constants of `overlay.vert` and `overlay.frag`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct OverlayPush {
    /// What the index buffer refers to.
    pub vertices: Ptr<OverlayVertex>,
    /// The glyphs, row by row, as colours like those of the vertices.
    pub atlas: Ptr<u32>,
    /// In texels.
    pub atlas_size: UVec2,
    /// The size of the target, in points.
    pub screen: Vec2,
    /// 2.2 if the target encodes what it is given, and otherwise 1.
    pub gamma: f32,
    /// Unused.
    pub padding: u32,
}
