//! Procedural geometry. Each generator's strips are drawn by task and mesh shaders or on the fallback and, where they
//! are small and the view has it on, by a compute rasterizer.

mod blended;
mod opaque;
mod run;

pub(crate) use blended::add as add_blended;
pub(crate) use opaque::add as add_opaque;
