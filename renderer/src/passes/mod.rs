//! One file for each pass, named like its shader.

mod alpha;
pub(crate) mod antialias;
pub(crate) mod blended;
pub(crate) mod bloom;
pub(crate) mod composite;
pub(crate) mod exposure;
pub(crate) mod geometry;
pub(crate) mod light_grid;
pub(crate) mod lighting;
pub(crate) mod mirrors;
pub(crate) mod occlusion;
pub(crate) mod pick;
pub(crate) mod place;
pub(crate) mod procedural;
pub(crate) mod resolve;
pub(crate) mod shadows;
pub(crate) mod sky;
pub(crate) mod tonemap;
pub(crate) mod wires;
