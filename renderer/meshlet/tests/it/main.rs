//! Tests of the builder and the file format, through the public interface.

mod attributes;
mod cuts;
mod far;
mod file;
mod hierarchy;
mod input;
mod shapes;
mod stored;
