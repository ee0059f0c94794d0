//! Reads glTF, OBJ, PLY and STL into plain scene data, and writes it as GLB.
//!
//! ```no_run
//! let imported = cairn_import::read("car.glb", &cairn_import::Options::default())?;
//! for warning in &imported.warnings {
//!     eprintln!("{warning}");
//! }
//! println!("{} triangles", imported.model.placed_triangles());
//! # Ok::<(), cairn_import::Error>(())
//! ```
//!
//! Files are not trusted. Reading one never panics or uses the network, and takes memory in proportion to its size.

mod alpha;
mod color;
mod error;
mod export;
mod files;
mod gltf;
mod normals;
mod obj;
mod plain;
mod ply;
mod polygon;
mod stl;
mod text;
mod texture;
mod vertices;

use std::path::{Path, PathBuf};

use cairn_meshlet::{Triangles, model::Model};

pub use error::{Cause, Error, Warning};
pub use export::write_glb;
use files::Files;

/// The extensions that [`read`] knows, in either case.
pub const EXTENSIONS: [&str; 5] = ["gltf", "glb", "obj", "ply", "stl"];

/// How to read a model.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A further folder from which downwards a glTF file may take buffers, besides its own.
    pub root: Option<PathBuf>,
}

/// A model, and what could not be read as its file meant it.
#[derive(Debug)]
pub struct Imported {
    /// Every index in it is in range, and every number is finite.
    pub model: Model<Triangles>,
    /// Sorted, with no repeats.
    pub warnings: Vec<Warning>,
}

/// Reads a model and the files that it names, on all of rayon's threads. The extension gives the format.
pub fn read(path: impl AsRef<Path>, options: &Options) -> Result<Imported, Error> {
    let path = path.as_ref();
    let files = Files::new(path, options);
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let reader = match extension.as_str() {
        "gltf" | "glb" => Ok(gltf::read as fn(_, &_) -> _),
        "obj" => Ok(obj::read as _),
        "ply" => Ok(ply::read as _),
        "stl" => Ok(stl::read as _),
        _ => Err(Cause::UnknownFormat),
    };
    let model = files::size(path).and_then(|size| {
        let reader = reader?;
        error::ensure!(size > 0, "the file is empty");
        let mut model = reader(files::read(path)?, &files)?;
        alpha::make_solids_opaque(&mut model);
        Ok(model)
    });
    match model {
        Ok(model) => Ok(Imported { model, warnings: files.into_warnings() }),
        Err(cause) => Err(Error { path: path.to_owned(), cause }),
    }
}
