//! One file for each pass, named like its shader.

pub(crate) mod geometry;
pub(crate) mod place;
