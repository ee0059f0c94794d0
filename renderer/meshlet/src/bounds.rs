//! Bounding volumes.

use glam::{Vec3, Vec3A};
use serde::{Deserialize, Serialize};

/// A ball, in grid units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sphere {
    /// Its centre.
    pub center: Vec3,
    /// Its radius.
    pub radius: f32,
}

impl Sphere {
    /// A small sphere that holds all the others, with room to spare for rounding on the GPU.
    pub(crate) fn around(spheres: &[Self]) -> Self {
        let reach = |center: Vec3, sphere: &Self| sphere.center.distance(center) + sphere.radius;
        let min = spheres.iter().fold(Vec3::MAX, |min, sphere| min.min(sphere.center - sphere.radius));
        let max = spheres.iter().fold(Vec3::MIN, |max, sphere| max.max(sphere.center + sphere.radius));
        let mut center = (min + max) / 2.0;
        let mut best = Self { center, radius: f32::MAX };
        // Ever shorter steps towards the furthest point converge on the least sphere (Badoiu and Clarkson).
        for step in 0..if spheres.len() > 1 { 16 } else { 1 } {
            let reaches = spheres.iter().map(|sphere| (reach(center, sphere), sphere.center));
            let (radius, toward) = reaches.fold((0.0, center), |a, b| if b.0 > a.0 { b } else { a });
            if radius < best.radius {
                best = Self { center, radius };
            }
            center += (toward - center) / (6 + 2 * step) as f32;
        }
        best.radius += best.radius * 1e-4 + best.center.abs().max_element() * 2e-6;
        best
    }
}

/// A box and a sphere about the same centre, in grid units. Each holds all the geometry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The centre of both.
    pub center: Vec3,
    /// Half the box's size.
    pub half_extent: Vec3,
    /// The sphere's radius.
    pub radius: f32,
}

impl Bounds {
    pub(crate) fn of(points: impl Iterator<Item = Vec3> + Clone) -> Self {
        let (min, max) = box_of(points.clone());
        let center = (min + max) / 2.0;
        Self { center, half_extent: (max - center).max(center - min), radius: radius_about(center, points) }
    }

    /// Bounds that hold all the others, or a point at the origin if there are none.
    pub(crate) fn around(all: impl Iterator<Item = Self> + Clone) -> Self {
        if all.clone().next().is_none() {
            return Self::default();
        }
        let mut bounds = Self::of(all.clone().flat_map(|bounds| [bounds.min(), bounds.max()]));
        let center = bounds.center;
        let reach = |other: Self| {
            let corner = (other.center - center).abs() + other.half_extent;
            corner.length().min(other.center.distance(center) + other.radius)
        };
        bounds.radius = all.map(reach).fold(0.0, f32::max) * ROUND_UP;
        bounds
    }

    /// The box's least corner.
    pub fn min(&self) -> Vec3 {
        self.center - self.half_extent
    }

    /// The box's greatest corner.
    pub fn max(&self) -> Vec3 {
        self.center + self.half_extent
    }

    /// The sphere alone.
    pub fn sphere(&self) -> Sphere {
        Sphere { center: self.center, radius: self.radius }
    }
}

const ROUND_UP: f32 = 1.0 + 4.0 * f32::EPSILON;

/// The least and greatest corners of the box around some points.
pub(crate) fn box_of(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    let (min, max) = points.map(Vec3A::from).fold((Vec3A::MAX, Vec3A::MIN), |(min, max), p| (min.min(p), max.max(p)));
    (min.into(), max.into())
}

pub(crate) fn radius_about(center: Vec3, points: impl Iterator<Item = Vec3>) -> f32 {
    points.map(|point| point.distance_squared(center)).fold(0.0, f32::max).sqrt() * ROUND_UP
}

/// The directions that a meshlet's triangles face.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// A unit vector.
    pub axis: Vec3,
    /// The sine of the greatest angle between the axis and a triangle's normal. 1 means 90 degrees or more.
    pub sine: f32,
}

impl Cone {
    /// Whether every triangle inside a sphere shows its back to the eye.
    ///
    /// For an orthographic view, pass the view direction and a radius of zero.
    pub fn faces_away(&self, from_eye_to_center: Vec3, radius: f32) -> bool {
        let along = from_eye_to_center.dot(self.axis);
        let across = from_eye_to_center.cross(self.axis).length();
        along * (1.0 - self.sine * self.sine).max(0.0).sqrt() - across * self.sine > radius
    }
}
