//! One file for each pass, named like its shader.

pub(crate) mod blended;
pub(crate) mod geometry;
pub(crate) mod pick;
pub(crate) mod place;
pub(crate) mod resolve;
pub(crate) mod wires;
