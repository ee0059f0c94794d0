//! Checks that a model and its tables of groups refer only to what exists.

use super::{StoredMesh, Table};
use crate::model::{Animation, Model, Property, Texture};
use crate::{Error, Grid, Group};

/// Generously more than 32 meshlets of the greatest size need.
const LARGEST_BLOCK: u32 = 1 << 19;

fn require(condition: bool, fault: &'static str) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Inconsistent(fault)) }
}

fn exists<T>(index: u32, among: &[T]) -> bool {
    (index as usize) < among.len()
}

pub(super) fn model(model: &Model<StoredMesh>) -> Result<(), Error> {
    for mesh in &model.meshes {
        let slots = mesh.surface.map_or(0, |surface| surface.material_slots as usize);
        require(mesh.materials.len() >= slots, "a mesh has a slot without a material")?;
        require(mesh.materials.iter().all(|&id| exists(id, &model.materials)), "a mesh names a missing material")?;
        let mut points = mesh.points.iter().chain(mesh.lines.as_flattened());
        require(points.all(|point| point.position.is_finite()), "a point or line is not finite")?;
    }
    for instance in &model.instances {
        require(exists(instance.mesh, &model.meshes), "an instance names a missing mesh")?;
        require(instance.transform.is_finite(), "an instance's transform is not finite")?;
    }
    for used in model.materials.iter().flat_map(|material| material.textures()).flatten() {
        require(exists(used.texture, &model.textures) && used.uv_set < 2, "a material names a missing texture")?;
    }
    require(model.textures.iter().all(|texture| texture.width > 0 && texture.height > 0), "a texture is empty")?;
    let cameras = model.cameras.iter().all(|camera| camera.position.is_finite() && camera.rotation.is_finite());
    require(cameras, "a camera's place is not finite")?;
    require(animation_is_whole(&model.animation, model.instances.len()), "the animation names something missing")
}

fn animation_is_whole(Animation { nodes, tracks, attachments }: &Animation, instances: usize) -> bool {
    fn has_track<T>(property: Property<T>, tracks: usize) -> bool {
        !matches!(property, Property::Track(track) if track as usize >= tracks)
    }
    let count = tracks.len();
    nodes.iter().zip(0..).all(|(node, index)| {
        let tracks =
            [has_track(node.translation, count), has_track(node.rotation, count), has_track(node.scale, count)];
        node.parent.is_none_or(|parent| parent < index) && tracks == [true; 3]
    }) && tracks.iter().all(|t| !t.times.is_empty() && t.values.len() == t.times.len() * t.values_per_key())
        && attachments.iter().all(|tie| (tie.instance as usize) < instances && exists(tie.node, nodes))
}

pub(super) fn table(Table { summary, groups, pages }: &Table, stored: &StoredMesh) -> Result<(), Error> {
    let grid = summary.grid.anchor.is_finite() && summary.grid.step.is_normal() && summary.grid.step > 0.0;
    let limits = summary.max_vertices <= 256 && summary.max_triangles <= 256 && summary.material_slots <= 1 << 16;
    let counts = pages.len() == groups.len() && summary.material_slots == stored.material_slots;
    require(grid && limits && counts, "a mesh's description is impossible")?;

    let mut replaced = vec![false; groups.len()];
    for (index, group) in groups.iter().enumerate() {
        let earlier = &groups[..index];
        require(is_possible(group), "a group's description is impossible")?;
        let levels = earlier.last().map_or(0..=0, |last| last.level..=last.level + 1);
        require(levels.contains(&group.level), "groups are out of order")?;
        require(group.finer.is_sorted_by(|a, b| a < b), "a group's neighbours are out of order")?;
        for &finer in &group.finer {
            let below = |finer: &Group| finer.level < group.level && finer.error < group.error;
            require(earlier.get(finer as usize).is_some_and(below), "a group is no coarser than its source")?;
            replaced[finer as usize] = true;
        }
    }
    require(groups.iter().zip(replaced).all(|(group, replaced)| group.is_root() != replaced), "a group has no root")
}

fn is_possible(group: &Group) -> bool {
    let (sphere, bounds) = (group.lod_sphere, group.bounds);
    let lengths = [group.edge, sphere.radius, bounds.radius].into_iter().chain(bounds.half_extent.to_array());
    let places = [sphere.center, bounds.center].into_iter().flat_map(|center| center.abs().to_array());
    lengths.chain(places).all(|length| (0.0..256.0 * Grid::REACH).contains(&length))
        && (0.0..group.error).contains(&group.finer_error)
        && group.error.is_finite()
        && (1..=Group::MAX_MESHLETS).contains(&(group.meshlet_count as usize))
        && (group.meshlet_count..=256 * group.meshlet_count).contains(&group.triangle_count)
        && (8..=LARGEST_BLOCK).contains(&group.block_size)
        && group.block_size.is_multiple_of(8)
        && group.finer.len() <= group.meshlet_count as usize
}

pub(super) fn pixels(texture: &Texture) -> Result<(), Error> {
    let size = u128::from(texture.width) * u128::from(texture.height) * 4;
    require(texture.pixels.len() as u128 == size, "a texture has the wrong number of pixels")
}
