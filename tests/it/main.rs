//! End-to-end tests, a module for each topic.

mod cameras;
mod counters;
mod detail;
mod device;
mod edits;
mod files;
mod forward;
mod limits;
mod masks;
mod materials;
mod occlusion;
mod oracles;
mod picking;
mod procedural;
mod rasterizers;
mod streaming;
mod surfaces;
mod synchronization;
mod transforms;
mod lights;
mod picture;
mod shadows;
mod sky;
