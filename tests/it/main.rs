//! End-to-end tests, a module for each topic.

mod cameras;
mod counters;
mod detail;
mod device;
mod edits;
mod files;
mod forward;
mod lights;
mod limits;
mod masks;
mod materials;
mod occlusion;
mod oracles;
mod picking;
mod picture;
mod procedural;
mod rasterizers;
mod shadows;
mod sky;
mod streaming;
mod surfaces;
mod synchronization;
mod transforms;
