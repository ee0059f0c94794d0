//! End-to-end tests, a module for each topic.

mod cameras;
mod counters;
mod detail;
mod device;
mod edits;
mod limits;
mod occlusion;
mod oracles;
mod rasterizers;
mod transforms;
