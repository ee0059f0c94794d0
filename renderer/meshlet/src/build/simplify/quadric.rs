//! Sums of squared distances to planes and lines (Garland and Heckbert, 1997).

use glam::{Vec3A, Vec3Swizzles};

/// A weighted sum of squared distances, as a function of the offset from the point that owns it.
///
/// Measuring from that point rather than from a common origin keeps `f32` precise enough for any mesh.
#[derive(Clone, Copy, Default)]
pub(super) struct Quadric {
    diagonal: Vec3A,
    /// The xy, yz and zx entries.
    mixed: Vec3A,
    linear: Vec3A,
    constant: f32,
    weight: f32,
}

impl Quadric {
    /// Adds a plane through the owner, with a unit normal.
    pub(super) fn add_plane(&mut self, normal: Vec3A, weight: f32) {
        self.diagonal += normal * normal * weight;
        self.mixed += normal * normal.yzx() * weight;
        self.weight += weight;
    }

    /// Adds a line through the owner, with a unit direction. It counts for `share` of all the planes so far.
    pub(super) fn add_line(&mut self, direction: Vec3A, share: f32) {
        self.diagonal += (1.0 - direction * direction) * (self.weight * share);
        self.mixed -= direction * direction.yzx() * (self.weight * share);
    }

    fn sum(&self, offset: Vec3A) -> f32 {
        offset.dot(self.diagonal * offset + 2.0 * (self.mixed * offset.yzx() + self.linear)) + self.constant
    }

    /// The mean squared distance at an offset from the owner.
    pub(super) fn mean(&self, offset: Vec3A) -> f32 {
        self.sum(offset).abs() / self.weight.max(f32::MIN_POSITIVE)
    }

    /// Takes over the quadric of a point that moves by `offset` onto this one's owner.
    pub(super) fn absorb(&mut self, other: &Self, offset: Vec3A) {
        self.diagonal += other.diagonal;
        self.mixed += other.mixed;
        self.linear +=
            other.linear + other.diagonal * offset + other.mixed * offset.yzx() + (other.mixed * offset).zxy();
        self.constant += other.sum(offset);
        self.weight += other.weight;
    }
}
