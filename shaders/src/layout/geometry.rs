//! The lists and counters that the geometry passes fill.
//!
//! Each selected group takes a run of *slots*, one for each meshlet. A slot is the high part of a visibility ID, and
//! the number of slots bounds every list that follows.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3, Vec4};

use super::view::View;
use super::{Ptr, PtrMut};

/// The most meshlets in a group, and the most groups in a span.
pub const GROUP_SIZE: u32 = 32;
/// The list of single groups is this many times as long as the list of spans.
pub const SINGLES_PER_SPAN: u32 = 4;
/// Meshlets in one task workgroup.
pub const TASK_WORKGROUP: u32 = 32;
/// The most vertices, and the most triangles, of a tiny meshlet.
pub const TINY_MESHLET: u32 = 32;
/// The invocations that test its triangles.
pub const TINY_LANES: u32 = 16;
/// The same limit for a medium meshlet, and the invocations that test its triangles.
pub const MEDIUM_MESHLET: u32 = 64;
/// Invocations in a workgroup that tests the triangles of one meshlet, or of several smaller ones.
pub const TRIANGLES_WORKGROUP: u32 = 128;
/// The side in pixels of the part of a large triangle that one workgroup rasterizes.
pub const RASTER_TILE: u32 = 128;
/// Invocations in a workgroup that takes one entry of a list each.
pub const LIST_WORKGROUP: u32 = 128;
/// Workgroups in a row of a compute dispatch. Further rows carry it past the limit of 65,535.
pub const COMPUTE_ROW: u32 = 512;
/// The same for task shaders, where an idle workgroup costs more.
pub const TASK_ROW: u32 = 64;
/// The steps by which the LOD threshold can rise. Each multiplies it by the square root of 2; the last draws nothing.
pub const COARSENING_STEPS: u32 = 40;
/// The threshold in pixels that coarsening starts from when the view asks for less.
pub const COARSENING_FLOOR: f32 = 0.03125;
/// Copies of the statistics, so that workgroups do not queue up on one address.
pub const TALLY_SHARDS: u32 = 16;
/// The side in pixels of what one workgroup reduces for the depth pyramid.
pub const PYRAMID_TILE: u32 = 64;
/// The fewest texels along each side of what one occlusion test reads.
pub const PYRAMID_TAPS: u32 = 4;
/// The most vertices of a meshlet in the narrow mesh shader.
pub const NARROW_VERTICES: u32 = 64;
/// The most triangles of a meshlet in the narrow mesh shader.
pub const NARROW_TRIANGLES: u32 = 124;

/// What the tests made of an instance, a group or a meshlet.
#[derive(Clone, Copy, Debug)]
pub enum Verdict {
    /// It goes on.
    Visible,
    /// Another level of detail is drawn in its place. An instance: it is too small to cover a pixel's centre.
    Detail,
    /// It is outside the frustum.
    Frustum,
    /// All its triangles face away.
    Backface,
    /// It is behind what is already drawn.
    Occluded,
    /// The late phase decides. Never counted.
    Deferred,
}

/// Who gave a [`Verdict`].
#[derive(Clone, Copy, Debug)]
pub enum Judge {
    /// The batch and instance passes.
    Instance,
    /// The group pass.
    Group,
    /// The compute pass over meshlets.
    Compute,
    /// The task shader.
    Task,
}

/// What the instance pass does.
#[derive(Clone, Copy, Debug)]
pub enum Attempt {
    /// Selects groups at the view's threshold.
    First,
    /// After that ran out of slots: counts the slots that each higher threshold would take.
    Measure,
    /// Selects again, at the lowest threshold that fits.
    Retry,
}

/// The lists that a dispatch works through.
#[derive(Clone, Copy, Debug)]
pub enum Work {
    /// Batches of instances to test.
    Batches,
    /// Runs of groups to test.
    Spans,
    /// Single groups to test, of instances that have too few to fill a span.
    Singles,
    /// The batches again, if the slots ran out.
    Recovery,
    /// Groups and meshlets that the early phase found hidden. Only the late phase has these.
    Deferred,
    /// Meshlets for a compute pass to test.
    ComputeCandidates,
    /// Meshlets for the task shader to test.
    TaskCandidates,
    /// Visible meshlets whose triangles a compute pass tests.
    Meshlets,
    /// The same, for those within [`MEDIUM_MESHLET`].
    MediumMeshlets,
    /// The same, for those within [`TINY_MESHLET`] that are also small on the screen.
    TinyMeshlets,
    /// Parts of large triangles, when there is no hardware rasterizer to take them.
    Tiles,
}

/// The lists that a vertex shader draws.
#[derive(Clone, Copy, Debug)]
pub enum Bin {
    /// Meshlets whose triangles did not fit in the list of triangles.
    Spilled,
    /// Meshlets with an alpha mask.
    Masked,
    /// Those of them that the compute rasterizer left to the hardware, or whose tiles did not fit in their list.
    LargeMasked,
    /// Blended meshlets. The early phase's list has those of both phases.
    Blended,
    /// As `LargeMasked`.
    LargeBlended,
    /// Single triangles.
    Triangles,
}

/// The length of a list, and the indirect dispatch that covers it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct List {
    /// As in `VkDispatchIndirectCommand`.
    pub workgroups: UVec3,
    /// Entries appended.
    pub count: u32,
}

/// As `VkDrawIndirectCommand`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Draw {
    /// Three for each triangle.
    pub vertex_count: u32,
    /// One for each whole meshlet.
    pub instance_count: u32,
    /// Always 0.
    pub firsts: UVec2,
}

/// The counters of one occlusion phase.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Phase {
    /// By [`Work`].
    pub lists: [List; 11],
    /// By [`Bin`].
    pub draws: [Draw; 6],
    /// Slots taken.
    pub slots: u32,
    /// How many steps the LOD threshold rose.
    pub coarsening: u32,
    /// Workgroups that have finished their tile of the depth pyramid.
    pub finished_tiles: u32,
    /// The tiles of large masked triangles, and of blended ones.
    pub alpha_tiles: [u32; 2],
    /// Keeps the size a multiple of 16.
    pub unused: UVec3,
    /// The slots wanted at each step of coarsening. Counted only after they ran out.
    pub demand: [u32; COARSENING_STEPS as usize],
}

/// One shard of the statistics.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Tally {
    /// By [`Judge`], then by [`Verdict`].
    pub verdicts: [[u32; 5]; 4],
    /// Triangles in visible meshlets.
    pub triangles: u32,
    /// Fills the cache line.
    pub unused: [u32; 11],
}

/// Everything that one view counts in one frame.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Counters {
    /// The statistics.
    pub tallies: [Tally; TALLY_SHARDS as usize],
    /// Early, then late.
    pub phases: [Phase; 2],
}

/// What a slot holds until its meshlet is tested.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Candidate {
    /// The instance's slot in its table.
    pub instance: u32,
    /// The group's index in its table.
    pub group: u32,
    /// The meshlet's index in the group.
    pub meshlet: u32,
    /// The step of coarsening that it was selected at, times two, plus one if its triangles suit the compute rasterizer.
    pub bits: u32,
}

/// What a slot holds once its meshlet is found visible.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Visible {
    /// The address of the group's meshlets.
    pub block: UVec2,
    /// The instance's slot in its table.
    pub instance: u32,
    /// The rest, as `lib/visible.glsl` packs it.
    pub bits: u32,
}

/// Push constants of every geometry pass. A pass gets only the addresses that it declared.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct GeometryPush {
    /// The view.
    pub view: Ptr<View>,
    /// Its counters.
    pub counters: PtrMut<Counters>,
    /// For each batch, a bit for each instance that the late phase must test.
    pub pending: PtrMut<UVec2>,
    /// The entries of [`Work::Batches`].
    pub batches: PtrMut<u32>,
    /// The entries of [`Work::Spans`]: an instance, and its first group in 27 bits under the count less one.
    /// Those of [`Work::Singles`] follow, in the same form.
    pub spans: PtrMut<UVec2>,
    /// The entries of [`Work::Deferred`]: a meshlet's slot, or a group's first with the top bit set.
    pub deferred: PtrMut<u32>,
    /// Slots: those of [`Work::ComputeCandidates`] from the start, and of [`Work::TaskCandidates`] from the end.
    pub candidates: PtrMut<u32>,
    /// The slots of [`Work::Meshlets`] and of the two lists after it, one list after another.
    pub meshlets: PtrMut<u32>,
    /// The entries of [`Bin::Triangles`]: three clip positions each, then the visibility IDs of all. Or else those of
    /// [`Work::Tiles`]: a visibility ID, and a tile's column and row.
    pub triangles: PtrMut<Vec4>,
    /// The slots in each other [`Bin`], one bin after another.
    pub bins: PtrMut<u32>,
    /// By slot.
    pub visible: PtrMut<Visible>,
    /// The bits of the farthest depth under each texel.
    pub pyramid: PtrMut<u32>,
    /// What the compute rasterizer drew: the visibility ID, then the bits of the depth.
    pub pixels: PtrMut<UVec2>,
    /// Receives the nearer of the two rasterizers' depths.
    pub merged_depth: PtrMut<f32>,
    /// A storage image that receives the same, or `NONE`.
    pub merged_image: u32,
    /// Keeps the size a multiple of 8.
    pub unused: u32,
    /// The hardware rasterizer's depth, as a sampled image, or `NONE`.
    pub depth: u32,
    /// 0 in the early phase and 1 in the late.
    pub phase: u32,
}
