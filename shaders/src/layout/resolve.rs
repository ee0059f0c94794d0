//! From visibility IDs to surfaces.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3};

use super::Ptr;
use super::geometry::Visible;
use super::view::View;

/// The side in pixels of what one workgroup resolves or composites.
pub const RESOLVE_TILE: u32 = 8;

/// What a view shows in place of the lit scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DebugView {
    /// The lit scene.
    #[default]
    Shaded,
    /// Shading normals in world space: -1 is black and 1 is white.
    Normals,
    /// A colour for each meshlet.
    Meshlets,
    /// A colour for each triangle.
    Triangles,
    /// A colour for each level of detail, from red at full detail through yellow, green and blue.
    Lod,
    /// A colour for each instance.
    Instances,
    /// A colour for each material.
    Materials,
    /// Blue where the hardware rasterized, and orange where the compute rasterizer did.
    Rasterizer,
    /// The base colour, unlit.
    BaseColor,
    /// White for metals.
    Metallic,
    /// White for rough surfaces.
    Roughness,
    /// What occlusion textures let through.
    Occlusion,
    /// Emitted light, up to 1.
    Emissive,
    /// The fractions of the first texture coordinates, in red and green.
    Uv,
}

impl DebugView {
    /// Every view, with the name that a user asks for it by.
    pub const ALL: [(Self, &'static str); 14] = [
        (Self::Shaded, "shaded"),
        (Self::Normals, "normals"),
        (Self::Meshlets, "meshlets"),
        (Self::Triangles, "triangles"),
        (Self::Lod, "lod"),
        (Self::Instances, "instances"),
        (Self::Materials, "materials"),
        (Self::Rasterizer, "rasterizer"),
        (Self::BaseColor, "base-color"),
        (Self::Metallic, "metallic"),
        (Self::Roughness, "roughness"),
        (Self::Occlusion, "occlusion"),
        (Self::Emissive, "emissive"),
        (Self::Uv, "uv"),
    ];

    /// The name that a user asks for it by.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// The view that follows in [`ALL`](Self::ALL), or the first after the last.
    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()].0
    }
}

/// What the geometry passes found at each pixel.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Visibility {
    /// By slot.
    pub visible: Ptr<Visible>,
    /// What the compute rasterizer drew, or 0 if it is off.
    pub pixels: Ptr<UVec2>,
    /// The hardware rasterizer's IDs, as a sampled image.
    pub ids: u32,
    /// The nearer of the two rasterizers' depths, as a sampled image.
    pub depth: u32,
}

/// Push constants of the resolve pass.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ResolvePush {
    /// The view.
    pub view: Ptr<View>,
    /// What it sees.
    pub visibility: Visibility,
    /// The G-buffer, as a storage image.
    pub surface: u32,
    /// The motion vectors, as a storage image.
    pub motion: u32,
    /// A [`DebugView`].
    pub debug: u32,
    /// Keeps the size a multiple of 8.
    pub unused: u32,
}

/// What is at one pixel.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Picked {
    /// Relative to the camera.
    pub position: Vec3,
    /// The instance's slot, or `NONE`.
    pub instance: u32,
    /// The shading normal.
    pub normal: Vec3,
    /// The material's index.
    pub material: u32,
}
