//! Builds meshlets and a crack-free LOD hierarchy from triangles, and stores them.

mod error;
mod input;
pub mod model;

pub use error::Error;
pub use input::{BuildOptions, Triangles};
