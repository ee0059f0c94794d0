//! Writes a file, one mesh at a time.

use std::io::{self, Seek, Write};
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{AtomicFile, Header, Index, MAGIC, Span, Table, VERSION, check, page};
use crate::model::{Model, ModelMesh, Texture};
use crate::{Error, Mesh};

const ZSTD_LEVEL: i32 = 3;

/// Stands for a mesh that a [`Writer`] has written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredMesh {
    pub(super) table: Span,
    pub(super) material_slots: u32,
}

/// Writes a `.cairn` file without holding its meshes. The same calls give the same bytes.
///
/// Nothing appears at the path until [`Writer::finish`] succeeds, and a dropped writer leaves nothing behind.
#[derive(Debug)]
pub struct Writer {
    file: AtomicFile,
    size: u64,
}

impl Writer {
    /// Starts a file that will replace whatever regular file is at `path`.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut writer = Self { file: AtomicFile::create(path)?, size: 0 };
        writer.append(&[0; size_of::<Header>()])?;
        Ok(writer)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<Span, Error> {
        self.file.write_all(bytes)?;
        let span = Span { offset: self.size, size: bytes.len() as u64, checksum: crc32fast::hash(bytes) };
        self.size += span.size;
        Ok(span)
    }

    /// Compresses a mesh on rayon's threads and writes it.
    pub fn add(&mut self, mesh: &Mesh) -> Result<StoredMesh, Error> {
        self.add_pages(mesh, &pages(mesh)?)
    }

    fn add_pages(&mut self, mesh: &Mesh, pages: &[Vec<u8>]) -> Result<StoredMesh, Error> {
        let pages = pages.iter().map(|page| self.append(page)).collect::<Result<_, _>>()?;
        let table = Table { summary: mesh.summary(), groups: mesh.groups().to_vec(), pages };
        Ok(StoredMesh { table: self.append(&serialize(&table)?)?, material_slots: mesh.material_slots() })
    }

    /// Like [`Writer::add`] for each surface, but keeps all threads busy however small they are.
    pub(crate) fn add_all(&mut self, meshes: Vec<ModelMesh<Mesh>>) -> Result<Vec<ModelMesh<StoredMesh>>, Error> {
        let compress = |mesh: ModelMesh<Mesh>| mesh.try_map_surface(|mesh| Ok((pages(&mesh)?, mesh)));
        let compressed = meshes.into_par_iter().map(compress).collect::<Result<Vec<_>, Error>>()?;
        compressed.into_iter().map(|mesh| mesh.try_map_surface(|(pages, mesh)| self.add_pages(&mesh, &pages))).collect()
    }

    /// Writes the rest of a model whose meshes this writer has stored, and moves the file into place.
    pub fn finish(mut self, mut model: Model<StoredMesh>) -> Result<(), Error> {
        check::model(&model)?;
        let compress = |texture: &mut Texture| {
            check::pixels(texture)?;
            Ok(zstd::bulk::compress(&std::mem::take(&mut texture.pixels), ZSTD_LEVEL)?)
        };
        let textures = model.textures.par_iter_mut().map(compress).collect::<Result<Vec<_>, Error>>()?;
        let pixels = textures.iter().map(|bytes| self.append(bytes)).collect::<Result<_, _>>()?;
        let index = self.append(&zstd::bulk::compress(&serialize(&Index { model, pixels })?, ZSTD_LEVEL)?)?;

        self.file.rewind()?;
        self.file.write_all(bytemuck::bytes_of(&Header { magic: MAGIC, version: VERSION, index }))?;
        Ok(self.file.commit()?)
    }
}

fn pages(mesh: &Mesh) -> Result<Vec<Vec<u8>>, Error> {
    mesh.groups().par_iter().enumerate().map(|(index, group)| Ok(page::encode(&mesh.block(index)?, group))).collect()
}

fn serialize(value: &impl Serialize) -> io::Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(io::Error::other)
}
