//! The scene's tables. Object space is always the mesh's integer grid: an instance's transform includes the grid's
//! step and anchor.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3, Vec4};

use super::material::Material;
use super::{Ptr, PtrMut};

/// No mesh, or no move.
pub const NONE: u32 = 0xffff_ffff;
/// Instances in a [`Batch`].
pub const BATCH_SIZE: u32 = 64;
/// Invocations in a workgroup of the pass that places instances.
pub const PLACE_WORKGROUP: u32 = 128;

/// A transform, and the instance that it belongs to.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Pose {
    /// The rows of `world_from_object`. The translation is rounded to 32 bits, which makes it the cell.
    pub rows: [Vec4; 3],
    /// What that rounding left over.
    pub offset: Vec3,
    /// The instance's index in the table.
    pub slot: u32,
}

/// One placed mesh.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// As in [`Pose`].
    pub rows: [Vec4; 3],
    /// As in [`Pose`].
    pub offset: Vec3,
    /// The most that the transform stretches any length. 0 hides the instance.
    pub scale: f32,
    /// Its [`Mesh`].
    pub mesh: u32,
    /// Where its material slots start in [`Scene::palettes`].
    pub palette: u32,
    /// sRGB colour and alpha, a byte each.
    pub tint: u32,
    /// Where [`Scene::previous_poses`] holds its last transform, if that entry names it.
    pub previous: u32,
}

/// An instance that is added or, with no mesh, removed.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Arrival {
    /// Where it is and where it goes in the table.
    pub pose: Pose,
    /// As in [`Instance`].
    pub mesh: u32,
    /// As in [`Instance`].
    pub palette: u32,
    /// As in [`Instance`].
    pub tint: u32,
    /// The handle's index, for the CPU alone.
    pub owner: u32,
}

/// A box and a sphere about one centre. The geometry is inside both.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    /// The centre of both.
    pub center: Vec3,
    /// The sphere's radius.
    pub radius: f32,
    /// Half the box's size.
    pub half_extent: Vec3,
}

/// The world bounds of [`BATCH_SIZE`] consecutive instances.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Batch {
    /// Relative to `cell`.
    pub bounds: Bounds,
    /// How many of them are shown.
    pub count: u32,
    /// The cell of one of them, in `xyz`.
    pub cell: Vec4,
}

/// A mesh's bounds and levels.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Mesh {
    /// Around every level.
    pub bounds: Bounds,
    /// The radius, about the same centre, that holds the LOD sphere of every group.
    pub lod_radius: f32,
    /// Its finest [`Level`].
    pub first_level: u32,
    /// How many levels follow from there.
    pub level_count: u32,
    /// Keeps the size a multiple of 16.
    pub unused: UVec2,
}

/// The consecutive groups of one depth in a mesh's hierarchy.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Level {
    /// Its first [`Group`].
    pub first_group: u32,
    /// One past its last.
    pub end_group: u32,
    /// The greatest error of any group in this level or a finer one.
    pub error: f32,
    /// The least `finer_error` of any group in this level or a coarser one.
    pub finer_error: f32,
}

/// Meshlets that were simplified together.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Group {
    /// Centre and radius of where `error` applies.
    pub lod_sphere: Vec4,
    /// The error of the simplified form that replaces these meshlets.
    pub error: f32,
    /// The least error of these meshlets themselves. 0 unless a resident, finer group can replace each of them.
    pub finer_error: f32,
    /// The address of the meshlets, or 0 when they are not resident.
    pub block: UVec2,
    /// Around the meshlets.
    pub bounds: Bounds,
    /// The length of a typical triangle edge.
    pub edge: f32,
    /// From 1 to 32.
    pub meshlet_count: u32,
    /// 0 is full detail.
    pub level: u32,
    /// The first group of its mesh, which a meshlet's finer group counts from.
    pub first_of_mesh: u32,
    /// Keeps the size a multiple of 16.
    pub unused: u32,
}

/// Where the tables are.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Scene {
    /// By slot.
    pub instances: Ptr<Instance>,
    /// Batch `n` covers the slots from `n * BATCH_SIZE`.
    pub batches: Ptr<Batch>,
    /// By [`Instance::mesh`].
    pub meshes: Ptr<Mesh>,
    /// By [`Mesh::first_level`].
    pub levels: Ptr<Level>,
    /// By [`Level::first_group`].
    pub groups: Ptr<Group>,
    /// The material of each slot of each mesh.
    pub palettes: Ptr<u32>,
    /// By the entries of `palettes`.
    pub materials: Ptr<Material>,
    /// Where the instances that moved in this frame were before.
    pub previous_poses: Ptr<Pose>,
    /// The length of `previous_poses`.
    pub move_count: u32,
    /// The length of `batches`.
    pub batch_count: u32,
    /// For each group, the bits of the largest error in pixels for which it was wanted. Null unless streaming.
    pub wishes: PtrMut<u32>,
}

/// Push constants of the passes that place instances and refit their batches.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct PlacePush {
    /// The table to change.
    pub instances: PtrMut<Instance>,
    /// The bounds to refit.
    pub batches: PtrMut<Batch>,
    /// The meshes that instances name.
    pub meshes: Ptr<Mesh>,
    /// Instances added and removed.
    pub arrivals: Ptr<Arrival>,
    /// Instances moved.
    pub moves: Ptr<Pose>,
    /// Receives the transform that each move replaces.
    pub previous_poses: PtrMut<Pose>,
    /// The batches that any of these changed.
    pub changed_batches: Ptr<u32>,
    /// The length of `arrivals`.
    pub arrival_count: u32,
    /// The length of `moves`.
    pub move_count: u32,
    /// The length of `changed_batches`.
    pub batch_count: u32,
    /// Keeps the size a multiple of 8.
    pub unused: u32,
}
