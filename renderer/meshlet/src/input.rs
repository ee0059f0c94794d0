//! The builder's input, and the checks that make it safe to hand to meshoptimizer.

use glam::{Vec2, Vec3, Vec4};

use crate::Error;

/// An indexed triangle list. Front faces are counter-clockwise. Optional arrays are empty when absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Triangles {
    /// Positions in object space.
    pub positions: Vec<Vec3>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// One for each vertex. They need not have unit length.
    pub normals: Vec<Vec3>,
    /// One for each vertex, with the handedness in the sign of `w`.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates, each with one for each vertex.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA in `0..=1`, one for each vertex.
    pub colors: Vec<Vec4>,
    /// A material slot for each triangle. When absent, all use slot 0.
    pub materials: Vec<u16>,
}

impl Triangles {
    /// The most triangles that one mesh may have.
    pub const LIMIT: usize = 1 << 29;

    /// Checks the lengths, the indices, and that every value is finite.
    pub fn validate(&self) -> Result<(), Error> {
        let vertices = self.positions.len();
        if !self.indices.len().is_multiple_of(3) {
            return Err(Error::PartialTriangle(self.indices.len()));
        }
        if self.indices.len().max(vertices) > 3 * Self::LIMIT {
            return Err(Error::TooLarge);
        }
        if let Some(&index) = self.indices.iter().max().filter(|&&index| index as usize >= vertices) {
            return Err(Error::IndexOutOfRange { index, vertices });
        }
        check("materials", &self.materials, self.indices.len() / 3, |_| true)?;
        check("coordinates", &self.positions, vertices, Vec3::is_finite)?;
        check("normals", &self.normals, vertices, Vec3::is_finite)?;
        check("tangents", &self.tangents, vertices, Vec4::is_finite)?;
        check("texture coordinates", &self.uvs[0], vertices, Vec2::is_finite)?;
        check("second texture coordinates", &self.uvs[1], vertices, Vec2::is_finite)?;
        check("colours", &self.colors, vertices, Vec4::is_finite)
    }
}

fn check<T: Copy>(array: &'static str, values: &[T], expected: usize, finite: impl Fn(T) -> bool) -> Result<(), Error> {
    if !values.is_empty() && values.len() != expected {
        return Err(Error::WrongLength { array, expected, found: values.len() });
    }
    values.iter().position(|&value| !finite(value)).map_or(Ok(()), |vertex| Err(Error::NotFinite { array, vertex }))
}

/// How to cut a mesh into meshlets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuildOptions {
    /// The most vertices in a meshlet, from 3 to 256.
    pub max_vertices: u32,
    /// The most triangles in a meshlet, from 1 to 256.
    pub max_triangles: u32,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self { max_vertices: 64, max_triangles: 124 }
    }
}

impl BuildOptions {
    /// Checks that the limits can be met.
    pub fn validate(&self) -> Result<(), Error> {
        if (3..=256).contains(&self.max_vertices) && (1..=256).contains(&self.max_triangles) {
            Ok(())
        } else {
            Err(Error::ImpossibleLimits { vertices: self.max_vertices, triangles: self.max_triangles })
        }
    }
}
