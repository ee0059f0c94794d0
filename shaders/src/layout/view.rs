//! What every pass knows of the view that it draws. World space is always relative to the view's camera.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};

use super::scene::Scene;

/// Bounds are tested against the frustum.
pub const TEST_FRUSTUM: u32 = 1;
/// Meshlets are tested by their normal cone.
pub const TEST_CONE: u32 = 2;
/// Bounds are tested against the depth pyramid.
pub const TEST_OCCLUSION: u32 = 4;
/// The most levels of a depth pyramid.
pub const PYRAMID_LEVELS: u32 = 16;

/// A view's constants for one frame.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct View {
    /// The camera that draws, with its jitter. Depth is reversed and Y points down.
    pub clip_from_world: Mat4,
    /// The camera's position, rounded to 32 bits.
    pub cell: Vec3,
    /// The sign of a front face's area on the screen, or 0 to draw both faces of everything.
    pub front_sign: f32,
    /// What the rounding of `cell` left over.
    pub offset: Vec3,
    /// The low bits of a visibility ID that hold the triangle. The rest hold the meshlet's slot.
    pub triangle_bits: u32,
    /// In pixels.
    pub size: UVec2,
    /// Half the size, in 256ths of a pixel.
    pub subpixels_from_ndc: Vec2,
    /// The scene's tables.
    pub scene: Scene,

    /// The inverse of `clip_from_world`.
    pub world_from_clip: Mat4,
    /// Last frame's `clip_from_world`, from this frame's world space.
    pub previous_clip_from_world: Mat4,
    /// The shift in normalized device coordinates that `clip_from_world` includes.
    pub jitter: Vec2,
    /// The same for `previous_clip_from_world`.
    pub previous_jitter: Vec2,
    /// The camera that draws: its position with `w` 1, or the direction towards it with `w` 0 if orthographic.
    pub eye: Vec4,

    /// The camera that culls. It is the one that draws, unless culling is frozen.
    pub cull_clip_from_world: Mat4,
    /// The camera that the depth pyramid was last built from.
    pub pyramid_clip_from_world: Mat4,
    /// As `eye`, for the camera that culls.
    pub cull_eye: Vec4,
    /// Pixels covered by one unit at a distance of one, or at any distance if orthographic.
    pub pixels_per_unit: f32,
    /// The distance of the near plane.
    pub near: f32,
    /// The error in pixels above which finer geometry is drawn.
    pub lod_error: f32,
    /// `TEST_` bits.
    pub tests: u32,
    /// The start and row length of each level of the depth pyramid. Level 0 has half the view's size.
    pub pyramid_levels: [UVec2; PYRAMID_LEVELS as usize],

    /// How many slots the early phase may use, and how many both may use together.
    pub slot_limits: UVec2,
    /// The longest side in subpixels of the box of a triangle that the compute rasterizer takes as a small one.
    pub small_extent: i32,
    /// The length of the list of spans.
    pub span_limit: u32,
    /// The length of the list of triangles, or of tiles.
    pub triangle_limit: u32,
    /// The typical edge, in pixels, up to which a group goes to the compute rasterizer. Negative when that is off,
    /// and `f32::MAX` when it draws everything.
    pub compute_edge: f32,
    /// Not 0 when other groups go to task shaders.
    pub task_shaders: u32,
    /// Not 0 when a late phase re-tests what the early one finds hidden.
    pub two_phases: u32,
}
