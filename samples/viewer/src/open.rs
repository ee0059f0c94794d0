//! Opens a source file or a baked one.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use cairn_app::Content;
use cairn_meshlet::{Mesh, Triangles, model::Model};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish};
use rayon::prelude::*;

/// A baked file past this size is only checked as far as it is drawn, so that it still opens at once.
const LARGEST_VERIFIED: u64 = 1 << 30;

/// A model's file, and how to read it.
#[derive(Args, Clone)]
#[command(about = None, long_about = None)]
pub(crate) struct Input {
    /// A .gltf, .glb, .obj, .ply, .stl or .cairn file
    file: PathBuf,
    /// The axis that points up in the file; CAD programs and scanners mostly use z
    #[arg(long, value_name = "AXIS", default_value = "y", ignore_case = true)]
    up: Up,
    /// Let a glTF file take buffers from anywhere under this folder, and not only under its own
    #[arg(long, value_name = "FOLDER")]
    root: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Up {
    Y,
    Z,
}

pub(crate) enum Opened {
    Source(Model<Triangles>),
    Baked(Model<Mesh>),
}

pub(crate) fn is_baked(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cairn"))
}

impl Input {
    pub(crate) fn with_file(&self, file: &Path) -> Self {
        Self { file: file.to_owned(), ..self.clone() }
    }

    pub(crate) fn name(&self) -> String {
        self.file.display().to_string()
    }

    /// Reads the file, and prints its warnings.
    pub(crate) fn open(&self) -> Result<Opened> {
        let _zone = cairn_app::zone("read file");
        let spinner = ProgressBar::new_spinner().with_message(format!("reading {}", self.name()));
        let spinner = spinner.with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(100));
        if is_baked(&self.file) {
            return Ok(Opened::Baked(self.upright(Model::open(&self.file).with_context(|| self.name())?)));
        }
        let imported = cairn_import::read(&self.file, &cairn_import::Options { root: self.root.clone() })?;
        drop(spinner);
        for warning in imported.warnings {
            eprintln!("warning: {}: {warning}", self.name());
        }
        Ok(Opened::Source(self.upright(imported.model)))
    }

    fn upright<M>(&self, mut model: Model<M>) -> Model<M> {
        if self.up == Up::Z {
            model.turn_z_up_to_y_up();
        }
        model
    }

    /// Checks the geometry of a baked file, which opening it does not read.
    pub(crate) fn verify(&self, model: &Model<Mesh>) -> Result<()> {
        model.meshes.par_iter().flat_map(|mesh| &mesh.surface).try_for_each(Mesh::verify).with_context(|| self.name())
    }

    /// Hands the model to `show`, and names the file if its geometry turns out to be broken meanwhile.
    pub(crate) fn show(&self, show: impl FnOnce(Content) -> Result<()>) -> Result<()> {
        show(self.content()?).map_err(|error| match error.downcast_ref() {
            Some(cairn_renderer::Error::Mesh(_)) => error.context(self.name()),
            _ => error,
        })
    }

    /// The model, ready to be drawn.
    pub(crate) fn content(&self) -> Result<Content> {
        let model = match self.open()? {
            Opened::Source(model) => cairn_app::build(model).with_context(|| self.name())?,
            Opened::Baked(model) if self.file.metadata()?.len() > LARGEST_VERIFIED => model,
            Opened::Baked(model) => self.verify(&model).map(|()| model)?,
        };
        Ok(Content::new(self.name(), model))
    }
}
