//! A mesh's entries in the GPU's tables, as they are before any group is resident.

use cairn_meshlet::{Bounds, Group, Mesh};
use cairn_shaders::layout::scene as layout;
use glam::UVec2;

pub(super) fn mesh(mesh: &Mesh, levels: std::ops::Range<u32>) -> layout::Mesh {
    let reach = |group: &Group| group.lod_sphere.center.distance(mesh.bounds().center) + group.lod_sphere.radius;
    layout::Mesh {
        bounds: bounds(mesh.bounds()),
        lod_radius: mesh.groups().iter().map(reach).fold(0.0, f32::max) * 1.0001,
        first_level: levels.start,
        level_count: levels.len() as u32,
        unused: UVec2::ZERO,
    }
}

pub(super) fn group(group: &Group, first_of_mesh: u32) -> layout::Group {
    layout::Group {
        lod_sphere: group.lod_sphere.center.extend(group.lod_sphere.radius),
        error: group.error,
        finer_error: 0.0,
        block: UVec2::ZERO,
        bounds: bounds(group.bounds),
        edge: group.edge,
        meshlet_count: group.meshlet_count,
        level: group.level,
        first_of_mesh,
        unused: 0,
    }
}

/// The groups of each level.
pub(super) fn by_level(mesh: &Mesh) -> impl Iterator<Item = &[Group]> {
    mesh.groups().chunk_by(|a, b| a.level == b.level)
}

pub(super) fn levels(mesh: &Mesh, first_group: u32) -> Vec<layout::Level> {
    let (mut end_group, mut error) = (first_group, 0.0);
    let level = |groups: &[Group]| {
        let first_group = end_group;
        end_group += groups.len() as u32;
        error = groups.iter().map(|group| group.error).fold(error, f32::max);
        layout::Level { first_group, end_group, error, finer_error: 0.0 }
    };
    by_level(mesh).map(level).collect()
}

fn bounds(bounds: Bounds) -> layout::Bounds {
    layout::Bounds { center: bounds.center, radius: bounds.radius, half_extent: bounds.half_extent }
}
