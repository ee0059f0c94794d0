//! The `.cairn` file: a baked [`Model`] whose geometry is read on demand.
//!
//! A header points at the index, which points at each mesh's table of groups and at each texture. A table points at
//! one page for each group. Every pointer carries the checksum of what it points at, so a file that changes while it
//! is open cannot pass for the one that was opened.

mod atomic;
mod check;
mod page;
mod predict;
mod read;
mod rice;
#[cfg(test)]
mod tests;
mod write;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

pub use self::atomic::AtomicFile;
pub use self::write::{StoredMesh, Writer};
use crate::Group;
use crate::mesh::Summary;
use crate::model::Model;

/// The line ending and the high bit show up a transfer in text mode.
const MAGIC: [u8; 8] = *b"\x89cairn\r\n";
const VERSION: u32 = 1;

#[cfg(target_endian = "big")]
compile_error!("headers and blocks are laid out as little-endian words");

/// A stretch of the file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C, packed)]
struct Span {
    offset: u64,
    size: u64,
    checksum: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Header {
    magic: [u8; 8],
    version: u32,
    index: Span,
}

/// Stored as postcard, compressed by zstd.
#[derive(Serialize, Deserialize)]
struct Index {
    /// Its textures have no pixels.
    model: Model<StoredMesh>,
    /// For each texture, its pixels, compressed by zstd.
    pixels: Vec<Span>,
}

/// Stored as postcard.
#[derive(Serialize, Deserialize)]
struct Table {
    summary: Summary,
    groups: Vec<Group>,
    pages: Vec<Span>,
}
