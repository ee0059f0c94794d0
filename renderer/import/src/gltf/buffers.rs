//! Buffers and their views, and the bound on how much may be decoded from them.

use std::{
    borrow::Cow,
    collections::HashMap,
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering},
    },
};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use percent_encoding::percent_decode_str;

use super::{
    meshopt,
    schema::{Document, item},
};
use crate::{
    Cause,
    error::{Result, Within, ensure},
    files::{self, Files},
};

/// Compression and shared accessors let a file describe far more than it holds, but not without bound.
const FREE_DECODED_BYTES: u64 = 1 << 30;
const DECODED_BYTES_PER_BYTE: u64 = 256;

/// Bytes that are made when first needed.
pub(super) type Lazy = OnceLock<Result<Vec<u8>>>;

pub(super) fn force(lazy: &Lazy, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
    lazy.get_or_init(make).as_deref().map_err(Cause::clone)
}

/// A document with its binary data.
pub(super) struct Data<'a> {
    pub(super) document: &'a Document,
    /// The size of the file and of its external buffers.
    pub(super) input_bytes: u64,
    /// For each accessor that is sparse or has no view, its plain elements.
    pub(super) filled_in: Vec<Lazy>,
    blobs: Vec<Cow<'a, [u8]>>,
    /// For each buffer, its blob. Buffers that name the same file share one.
    blob_of: Vec<Option<usize>>,
    /// For each compressed view, its plain bytes.
    decompressed: Vec<Lazy>,
    decoded_bytes: AtomicU64,
}

impl<'a> Data<'a> {
    pub(super) fn load(document: &'a Document, binary: Option<&'a [u8]>, size: usize, files: &Files) -> Result<Self> {
        let mut data = Self {
            document,
            input_bytes: size as u64,
            filled_in: vec![Lazy::new(); document.accessors.len()],
            blobs: Vec::from_iter(binary.map(Cow::Borrowed)),
            blob_of: Vec::new(),
            decompressed: vec![Lazy::new(); document.buffer_views.len()],
            decoded_bytes: AtomicU64::new(0),
        };
        let mut blob_of_path = HashMap::new();
        for (index, buffer) in document.buffers.iter().enumerate() {
            let is_fallback = buffer.extensions.meshopt.as_ref().is_some_and(|meshopt| meshopt.fallback);
            let blob = match buffer.uri.as_deref().map(Uri::parse).transpose().within("buffer", index)? {
                _ if is_fallback => None,
                None => (index == 0 && binary.is_some()).then_some(0),
                Some(Uri::Embedded(bytes)) => Some(data.add(bytes)),
                Some(Uri::File(names)) => {
                    let mut load = || {
                        let path = names.find(|name| files.buffer(name))?;
                        if let Some(&blob) = blob_of_path.get(&path) {
                            return Ok(blob);
                        }
                        let bytes = files::read(&path)?;
                        data.input_bytes += bytes.len() as u64;
                        Ok(*blob_of_path.entry(path).or_insert(data.add(bytes)))
                    };
                    Some(load().within("buffer", format_args!("{:?}", names.decoded))?)
                }
            };
            if let Some(found) = blob.map(|blob| data.blobs[blob].len()) {
                let length = buffer.byte_length;
                ensure!(length <= found, "buffer {index} is truncated: it has {found} of its {length} bytes");
            }
            data.blob_of.push(blob);
        }
        Ok(data)
    }

    fn add(&mut self, bytes: Vec<u8>) -> usize {
        self.blobs.push(bytes.into());
        self.blobs.len() - 1
    }

    /// Accounts for `count` things of `size` bytes, before they are allocated or worked through.
    pub(super) fn charge(&self, count: usize, size: usize) -> Result<()> {
        let limit = FREE_DECODED_BYTES + DECODED_BYTES_PER_BYTE * self.input_bytes;
        let bytes = (count as u64).saturating_mul(size as u64).min(limit + 1);
        if self.decoded_bytes.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes) > limit {
            let input = self.input_bytes;
            return Err(Cause::TooLarge(format!("its {input} bytes would decode to more than {} MiB", limit >> 20)));
        }
        Ok(())
    }

    /// The bytes of a buffer view, decompressed.
    pub(super) fn view(&self, index: usize) -> Result<&[u8]> {
        let view = item(&self.document.buffer_views, "buffer view", index)?;
        match &view.extensions.meshopt {
            None => self.range(view.buffer, view.byte_offset, view.byte_length),
            Some(packed) => force(&self.decompressed[index], || {
                let bytes = self.range(packed.buffer, packed.byte_offset, packed.byte_length)?;
                meshopt::decode(packed, bytes, |size| self.charge(size, 1))
            }),
        }
        .within("buffer view", index)
    }

    fn range(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let blob = item(&self.blob_of, "buffer", buffer)?;
        let blob = blob.ok_or_else(|| Cause::Malformed(format!("buffer {buffer} has no data")))?;
        slice(&self.blobs[blob], offset, length)
    }
}

pub(super) fn slice(bytes: &[u8], offset: usize, length: usize) -> Result<&[u8]> {
    bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
        Cause::Malformed(format!("{length} bytes at offset {offset} are out of range: there are {}", bytes.len()))
    })
}

pub(super) enum Uri<'a> {
    Embedded(Vec<u8>),
    File(Names<'a>),
}

/// A file's name should be percent-encoded, but many exporters write it as it is, percent signs and all.
pub(super) struct Names<'a> {
    pub(super) decoded: Cow<'a, str>,
    raw: &'a str,
}

impl Names<'_> {
    pub(super) fn find<T>(&self, look: impl Fn(&str) -> Result<T>) -> Result<T> {
        look(&self.decoded).or_else(|cause| look(self.raw).map_err(|_| cause))
    }
}

impl<'a> Uri<'a> {
    pub(super) fn parse(uri: &'a str) -> Result<Self> {
        let Some((header, body)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) else {
            return Ok(Self::File(Names { decoded: percent_decode_str(uri).decode_utf8_lossy(), raw: uri }));
        };
        if !header.ends_with("base64") {
            return Ok(Self::Embedded(percent_decode_str(body).collect()));
        }
        let bytes = STANDARD_NO_PAD.decode(body.trim_end_matches('='));
        bytes.map(Self::Embedded).map_err(|error| Cause::Malformed(format!("its base64 data is broken: {error}")))
    }
}
