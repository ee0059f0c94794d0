//! Meshlets as plain arrays, for users of the builder who do not use Cairn's shaders.

use glam::{Vec2, Vec3, Vec4};

use super::{Header, NO_GROUP, cone, unpack, widen};
use crate::attributes::{CHANNELS, Direction, unpack_color};
use crate::{AttributeSet, Bounds, Cone, Group};

/// A decoded meshlet. Lengths are in grid units, and optional arrays are empty when absent.
#[derive(Clone, Debug, PartialEq)]
pub struct Meshlet {
    /// Its vertices' positions, which are whole numbers.
    pub positions: Vec<Vec3>,
    /// Indices into its vertices.
    pub triangles: Vec<[u8; 3]>,
    /// Unit vectors. They are zero, or absent, where the triangle's own normal serves.
    pub normals: Vec<Vec3>,
    /// Unit vectors, with the handedness in `w`.
    pub tangents: Vec<Vec4>,
    /// Texture coordinates.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA.
    pub colors: Vec<Vec4>,
    /// The material slot of all its triangles.
    pub material: u16,
    /// A box and a sphere around it.
    pub bounds: Bounds,
    /// The directions that its triangles face.
    pub cone: Cone,
    /// The group that was simplified to make it. None for source geometry.
    pub finer: Option<u32>,
    /// Its own error: that of the `finer` group, or 0.
    pub error: f32,
    /// The error of what replaces it: that of the group that it is in.
    pub parent_error: f32,
}

pub(crate) fn decode(block: &[u32], index: usize, group: &Group, groups: &[Group]) -> Meshlet {
    let (header, meshlet) = (Header::read(block, index), unpack(block, index));
    let mut rows = vec![[0.0; CHANNELS]; meshlet.positions.len()];
    let columns = meshlet.channels.iter().zip(meshlet.values.chunks(rows.len()));
    for (slot, (channel, values)) in meshlet.attributes.channels().zip(columns) {
        rows.iter_mut().zip(values).for_each(|(row, &value)| row[slot] = channel.decode(value));
    }
    let rows_with = |attribute| if meshlet.attributes.contains(attribute) { rows.iter() } else { [].iter() };
    let direction = |row: &[f32]| Vec3::from(Direction::from_channels([row[0], row[1], row[2]]));
    let uvs = |attribute, first: usize| rows_with(attribute).map(|row| Vec2::from_slice(&row[first..])).collect();

    let [x, y, z, radius] = header.size.map(widen);
    let half_extent = Vec3::new(x, y, z);
    let finer = Some(meshlet.finer).filter(|&finer| finer != NO_GROUP);
    Meshlet {
        positions: meshlet.positions.iter().map(|position| position.as_vec3()).collect(),
        normals: rows_with(AttributeSet::NORMAL).map(|row| direction(row)).collect(),
        tangents: rows_with(AttributeSet::TANGENT).map(|row| direction(&row[3..]).extend(1.0 - 2.0 * row[6])).collect(),
        uvs: [uvs(AttributeSet::UV0, 7), uvs(AttributeSet::UV1, 9)],
        colors: rows_with(AttributeSet::COLOR).map(|&[.., r, g, b, a]| unpack_color([r, g, b, a])).collect(),
        triangles: meshlet.triangles,
        material: meshlet.material,
        bounds: Bounds { center: header.corner.as_vec3() + half_extent, half_extent, radius },
        cone: cone::unpack(header.cone),
        finer,
        error: finer.map_or(0.0, |finer| groups[finer as usize].error),
        parent_error: group.error,
    }
}
