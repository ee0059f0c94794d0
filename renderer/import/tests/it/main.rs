//! Reads files that the tests write, and a corpus of public ones.

mod broken;
mod corpus;
mod export;
mod files;
mod fixtures;
mod gltf;
mod mutation;
mod plain;
