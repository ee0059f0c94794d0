//! Builds meshlets and a crack-free LOD hierarchy from triangles, and stores them.

mod attributes;
mod bake;
mod block;
mod bounds;
mod build;
mod error;
mod file;
mod grid;
mod input;
mod mesh;
pub mod model;

pub use attributes::AttributeSet;
pub use block::Meshlet;
pub use bounds::{Bounds, Cone, Sphere};
pub use error::Error;
pub use file::{AtomicFile, StoredMesh, Writer};
pub use grid::Grid;
pub use input::{BuildOptions, Triangles};
pub use mesh::{Group, Mesh};
