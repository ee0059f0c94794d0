//! The lattice that a mesh's positions sit on.

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Triangles;

/// The lattice of one mesh: `object = anchor + step * position`, for whole-numbered positions.
///
/// Every length in a [`Mesh`](crate::Mesh) is in steps of its grid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The lattice point of the mesh's box that is nearest the origin, so that positions keep their precision.
    pub anchor: DVec3,
    /// A power of two, so that round coordinates stay exact.
    pub step: f64,
}

/// Meshes of up to this many triangles get a finer grid than they need: their size hardly matters.
const SMALL_MESH: usize = 16_384;

impl Grid {
    /// No position is further from the anchor than this, on any axis. Squared areas still fit in an `f32`.
    pub(crate) const REACH: f32 = (1 << 29) as f32;

    /// The coarsest grid that resolves 1/65,536 of the mesh's size and 1/32 of its median edge.
    pub(crate) fn fit(source: &Triangles) -> Self {
        let chunks = source.indices.par_chunks(3 << 16).map(|indices| Survey::of(&source.positions, indices));
        let Some(survey) = chunks.reduce_with(Survey::merge).filter(|survey| survey.min != survey.max) else {
            return Self { anchor: DVec3::ZERO, step: 1.0 };
        };
        let (min, max) = (survey.min.as_dvec3(), survey.max.as_dvec3());
        let size = exponent((max - min).max_element());
        let resolution = if source.indices.len() <= 3 * SMALL_MESH { 19 } else { 16 };
        let step = (size - resolution).min(survey.median_edge_exponent() - 5).max(size - 27);
        let step = f64::from_bits(((step + 1023) as u64) << 52);
        Self { anchor: (DVec3::ZERO.clamp(min, max) / step).round() * step, step }
    }

    /// The lattice point nearest to a point in object space.
    pub fn snap(&self, object: Vec3) -> Vec3 {
        ((object.as_dvec3() - self.anchor) / self.step + 0.5).floor().as_vec3()
    }

    /// Takes a position on the grid to object space.
    pub fn to_object(&self, position: Vec3) -> DVec3 {
        self.anchor + position.as_dvec3() * self.step
    }
}

/// The base-two logarithm of a positive number, rounded down.
fn exponent(value: f64) -> i32 {
    (value.to_bits() >> 52) as i32 - 1023
}

/// The box of some triangles, and a histogram of the exponents of their edges' lengths.
struct Survey {
    min: Vec3,
    max: Vec3,
    edges: [u32; 320],
}

impl Survey {
    const BIAS: i32 = 160;

    fn of(positions: &[Vec3], indices: &[u32]) -> Self {
        let mut survey = Self { min: Vec3::MAX, max: Vec3::MIN, edges: [0; _] };
        for triangle in indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| positions[index as usize]);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                survey.min = survey.min.min(from);
                survey.max = survey.max.max(from);
                let squared = from.as_dvec3().distance_squared(to.as_dvec3());
                if squared > 0.0 {
                    survey.edges[((exponent(squared) >> 1) + Self::BIAS) as usize] += 1;
                }
            }
        }
        survey
    }

    fn merge(self, other: Self) -> Self {
        let edges = std::array::from_fn(|bin| self.edges[bin] + other.edges[bin]);
        Self { min: self.min.min(other.min), max: self.max.max(other.max), edges }
    }

    fn median_edge_exponent(&self) -> i32 {
        let half = self.edges.iter().sum::<u32>().div_ceil(2);
        let mut seen = 0;
        let below = self.edges.iter().take_while(|&&count| {
            seen += count;
            seen < half
        });
        below.count() as i32 - Self::BIAS
    }
}
