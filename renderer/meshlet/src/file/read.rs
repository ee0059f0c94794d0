//! Opens a file, and reads its pages from any thread.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::{Header, Index, MAGIC, Span, StoredMesh, Table, VERSION, check, page};
use crate::mesh::Blocks;
use crate::model::{Model, Texture};
use crate::{Error, Mesh};

/// The most that an index may unpack to: room for tens of millions of instances or hundreds of millions of points.
const LARGEST_INDEX: u64 = 1 << 34;

impl Model<Mesh> {
    /// Opens a `.cairn` file. Everything but the meshlets is read now, and those when [`Mesh::block`] asks for them.
    ///
    /// The file stays open as long as any of its meshes lives. If it changes meanwhile, reading a block fails.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let source = Arc::new(Source::open(path.as_ref())?);
        let mut header = [0; size_of::<Header>()];
        let start = &mut header[..source.size.min(size_of::<Header>() as u64) as usize];
        source.read_exact(start, 0)?;
        let Header { magic, version, index } = bytemuck::cast(header);
        if magic != MAGIC {
            return Err(Error::NotCairn);
        }
        if version != VERSION {
            return Err(Error::Version(version));
        }
        let Index { mut model, pixels } = parse(&inflate(&source.read(index)?, LARGEST_INDEX)?)?;
        check::model(&model)?;
        if pixels.len() != model.textures.len() {
            return Err(Error::Inconsistent("a texture has no pixels"));
        }
        // Spans never overlap. Ones that did could make a small file cost any amount of work.
        let tables = model.meshes.iter().filter_map(|mesh| Some(mesh.surface?.table));
        if tables.chain(pixels.iter().copied()).fold(0, |sum, span| span.size.saturating_add(sum)) > source.size {
            return Err(Error::Truncated);
        }
        model.textures.par_iter_mut().zip(pixels).try_for_each(|(texture, span)| source.fill(texture, span))?;
        let open = |stored| open_mesh(&source, &stored);
        model.try_map_meshes(|meshes| meshes.into_par_iter().map(|mesh| mesh.try_map_surface(open)).collect())
    }
}

fn open_mesh(source: &Arc<Source>, stored: &StoredMesh) -> Result<Mesh, Error> {
    let table: Table = parse(&source.read(stored.table)?)?;
    check::table(&table, stored)?;
    table.pages.iter().try_for_each(|&page| source.holds(page))?;
    Ok(Mesh::new(table.summary, table.groups, Box::new(Pages { source: source.clone(), spans: table.pages })))
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes).map_err(|_| Error::Inconsistent("a list cannot be parsed"))
}

/// Allocates only as much as the data really unpacks to, up to `limit`.
fn inflate(packed: &[u8], limit: u64) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let unpacked = zstd::Decoder::with_buffer(packed)?.take(limit).read_to_end(&mut bytes);
    unpacked.map_err(|_| Error::Inconsistent("compressed data cannot be unpacked"))?;
    bytes.shrink_to_fit();
    Ok(bytes)
}

struct Pages {
    source: Arc<Source>,
    spans: Vec<Span>,
}

impl Blocks for Pages {
    fn verify(&self) -> Result<(), Error> {
        self.spans.par_iter().try_for_each(|&span| self.source.read(span).map(drop))
    }

    fn read(&self, mesh: &Mesh, group: usize) -> Result<Cow<'_, [u32]>, Error> {
        let block = page::decode(&self.source.read(self.spans[group])?, mesh, &mesh.groups()[group]);
        block.map(Cow::Owned).ok_or(Error::Inconsistent("a page does not match its group"))
    }
}

/// An open file. It is read by position and not mapped, since touching a mapping that has been cut short is fatal.
struct Source {
    file: File,
    size: u64,
}

impl Source {
    fn open(path: &Path) -> Result<Self, Error> {
        // Opening a pipe would wait for a writer.
        if !path.metadata()?.is_file() {
            return Err(Error::NotAFile);
        }
        let file = File::open(path)?;
        Ok(Self { size: file.metadata()?.len(), file })
    }

    fn holds(&self, span: Span) -> Result<(), Error> {
        if span.offset.saturating_add(span.size) <= self.size { Ok(()) } else { Err(Error::Truncated) }
    }

    fn read(&self, span: Span) -> Result<Vec<u8>, Error> {
        self.holds(span)?;
        let mut bytes = vec![0; span.size as usize];
        self.read_exact(&mut bytes, span.offset)?;
        if crc32fast::hash(&bytes) == span.checksum { Ok(bytes) } else { Err(Error::Damaged) }
    }

    fn read_exact(&self, mut bytes: &mut [u8], mut offset: u64) -> Result<(), Error> {
        while !bytes.is_empty() {
            #[cfg(unix)]
            let count = std::os::unix::fs::FileExt::read_at(&self.file, bytes, offset);
            #[cfg(windows)]
            let count = std::os::windows::fs::FileExt::seek_read(&self.file, bytes, offset);
            match count {
                Ok(0) => return Err(Error::Truncated),
                Ok(count) => (bytes, offset) = (&mut bytes[count..], offset + count as u64),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    fn fill(&self, texture: &mut Texture, span: Span) -> Result<(), Error> {
        let size = (u64::from(texture.width) * u64::from(texture.height)).saturating_mul(4);
        texture.pixels = Arc::new(inflate(&self.read(span)?, size)?);
        check::pixels(texture)
    }
}
