//! Tests of the generator, and of the `city` program as people run it.

mod generator;
mod surfaces;
