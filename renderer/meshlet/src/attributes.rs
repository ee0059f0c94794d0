//! What a vertex carries beside its position, in the precision that a mesh keeps.

use glam::{Vec2, Vec3, Vec3A, Vec4};
use serde::{Deserialize, Serialize};

use crate::Triangles;

bitflags::bitflags! {
    /// Which optional vertex attributes are present.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct AttributeSet: u8 {
        /// Normals.
        const NORMAL = 1;
        /// Tangents.
        const TANGENT = 2;
        /// The first texture coordinates.
        const UV0 = 4;
        /// The second texture coordinates.
        const UV1 = 8;
        /// Colours.
        const COLOR = 16;
    }
}

impl AttributeSet {
    pub(crate) fn of(source: &Triangles) -> Self {
        let [uv0, uv1] = &source.uvs;
        let lengths = [source.normals.len(), source.tangents.len(), uv0.len(), uv1.len(), source.colors.len()];
        Self::all().iter().zip(lengths).filter(|&(_, length)| length > 0).map(|(attribute, _)| attribute).collect()
    }

    /// The indices into [`Attributes::channels`] of the attributes that are present.
    pub(crate) fn channels(self) -> impl Iterator<Item = usize> + Clone {
        let ranges = [0..3, 3..7, 7..9, 9..11, 11..CHANNELS].into_iter().enumerate();
        ranges.filter(move |(bit, _)| self.bits() >> bit & 1 != 0).flat_map(|(_, channels)| channels)
    }
}

/// How many numbers all the attributes of a vertex come to.
pub(crate) const CHANNELS: usize = 15;

/// A unit vector as a point on one half of an octahedron, turned to fill a square. The default is no direction.
///
/// Unlike the usual unfolding this has no cuts, so similar directions always have similar coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Direction(u32);

impl Direction {
    pub(crate) const NONE: Self = Self(0);
    /// The greatest coordinate. Being a multiple of 16, it keeps the axes exact when a meshlet drops low bits.
    const SCALE: f32 = 2032.0;

    pub(crate) fn new(vector: Vec3A) -> Self {
        // Summed in a fixed order, because files rely on every machine getting the same bits.
        let on_octahedron = vector / (vector.x.abs() + vector.y.abs() + vector.z.abs());
        if !on_octahedron.is_finite() || on_octahedron == Vec3A::ZERO {
            return Self::NONE;
        }
        let Vec3 { x, y, z } = on_octahedron.into();
        let [u, v] = [x + y, x - y].map(|value| ((value + 1.0) * Self::SCALE + 0.5) as u32);
        Self(u | v << 12 | if z >= 0.0 { 1 << 24 } else { 2 << 24 })
    }

    /// The two coordinates, then 0 for no direction, 1 for the upper half or 2 for the lower.
    pub(crate) fn channels(self) -> [f32; 3] {
        [self.0 & 0xfff, self.0 >> 12 & 0xfff, self.0 >> 24].map(|value| value as f32)
    }

    pub(crate) fn from_channels([u, v, half]: [f32; 3]) -> Vec3A {
        if half == 0.0 {
            return Vec3A::ZERO;
        }
        let (x, y) = ((u + v) * (0.5 / Self::SCALE) - 1.0, (u - v) * (0.5 / Self::SCALE));
        Vec3A::new(x, y, (1.0 - x.abs() - y.abs()) * (3.0 - 2.0 * half)).normalize_or_zero()
    }

    pub(crate) fn vector(self) -> Vec3A {
        Self::from_channels(self.channels())
    }
}

/// The attributes of one vertex. Absent ones are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Attributes {
    /// None where the triangle's own normal serves.
    pub normal: Direction,
    pub tangent: Direction,
    pub mirrored: bool,
    /// Square roots of the linear values, which spends the bits where the eye needs them.
    pub color: [u8; 4],
    pub uvs: [Vec2; 2],
}

impl Attributes {
    pub(crate) fn read(source: &Triangles, vertex: usize) -> Self {
        let tangent = source.tangents.get(vertex);
        // Beyond this an `f32` has long lost all fractions, and a channel's range would overflow.
        let clamp = |uv: &Vec2| uv.clamp(Vec2::splat(-1e11), Vec2::splat(1e11));
        Self {
            normal: source.normals.get(vertex).map_or(Direction::NONE, |&normal| Direction::new(normal.into())),
            tangent: tangent.map_or(Direction::NONE, |tangent| Direction::new(tangent.truncate().into())),
            mirrored: tangent.is_some_and(|tangent| tangent.w < 0.0),
            color: source.colors.get(vertex).map_or([0; 4], |&color| pack_color(color)),
            uvs: source.uvs.each_ref().map(|set| set.get(vertex).map_or(Vec2::ZERO, clamp)),
        }
    }

    /// Everything as plain numbers, in the order in which a meshlet stores them.
    pub(crate) fn channels(&self) -> [f32; CHANNELS] {
        let ([nu, nv, nh], [tu, tv, th]) = (self.normal.channels(), self.tangent.channels());
        let ([first, second], [r, g, b, a]) = (self.uvs, self.color.map(f32::from));
        [nu, nv, nh, tu, tv, th, f32::from(self.mirrored), first.x, first.y, second.x, second.y, r, g, b, a]
    }
}

pub(crate) fn pack_color(linear: Vec4) -> [u8; 4] {
    linear.to_array().map(|value| (value.max(0.0).sqrt() * 255.0 + 0.5) as u8)
}

pub(crate) fn unpack_color(channels: [f32; 4]) -> Vec4 {
    let root = Vec4::from(channels) / 255.0;
    root * root
}
