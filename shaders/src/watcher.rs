//! Recompiles the shaders whose source has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;

use crate::INCLUDES;
use crate::compiler::{CompileError, Compiler, read_tree};

/// Text by path.
type Sources = BTreeMap<String, String>;

/// Why a [`Watcher`] has no new code to give.
#[derive(Debug, thiserror::Error)]
pub enum WatchError {
    /// The folder, or a file in it, cannot be read.
    #[error("cannot read the shaders in {}: {cause}", folder.display())]
    Read {
        /// The folder being watched.
        folder: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A shader does not compile.
    #[error(transparent)]
    Compile(#[from] CompileError),
}

/// Watches a copy of `glsl/`, which must at first hold what the program was built from.
///
/// The layouts come from Rust, so changing one takes a new build.
pub struct Watcher {
    folder: PathBuf,
    compiler: Compiler,
    /// What the code in use was compiled from.
    compiled: Sources,
    /// What the last poll found.
    seen: Sources,
}

impl Watcher {
    /// Where this crate's shaders were when it was built.
    pub const SOURCE_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/glsl");

    /// Starts from the folder as it is now.
    pub fn new(folder: impl Into<PathBuf>) -> Result<Self, WatchError> {
        let (compiled, seen) = Default::default();
        let mut watcher = Self { folder: folder.into(), compiler: Compiler::new()?, compiled, seen };
        watcher.seen = watcher.read()?;
        watcher.compiled.clone_from(&watcher.seen);
        Ok(watcher)
    }

    fn read(&self) -> Result<Sources, WatchError> {
        let layouts = INCLUDES.iter().filter(|(name, _)| name.starts_with("layout/"));
        let mut sources = layouts.map(|&(name, text)| (name.into(), text.into())).collect();
        let read = read_tree(&self.folder, "", &mut sources);
        read.map(|()| sources).map_err(|cause| WatchError::Read { folder: self.folder.clone(), cause })
    }

    /// The name and new SPIR-V of every shader that has changed, or that includes something that has.
    ///
    /// `None` if no file has changed since the last call. After an error none of the changes count as delivered, so
    /// stages that must agree always arrive together.
    pub fn poll(&mut self) -> Result<Option<BTreeMap<String, Vec<u32>>>, WatchError> {
        let sources = self.read()?;
        if sources == self.seen {
            return Ok(None);
        }
        self.seen = sources;
        let mut code = BTreeMap::new();
        for (name, source) in &self.seen {
            if !name.ends_with(".glsl") && self.is_stale(name, &mut BTreeSet::new()) {
                code.insert(name.clone(), self.compiler.compile(name, source, |name| self.seen.get(name).cloned())?);
            }
        }
        self.compiled.clone_from(&self.seen);
        Ok(Some(code))
    }

    fn is_stale<'a>(&'a self, name: &'a str, visited: &mut BTreeSet<&'a str>) -> bool {
        let text = self.seen.get(name);
        let directives = text.into_iter().flat_map(|text| text.lines()).filter(|line| line.contains("include"));
        let mut includes = directives.filter_map(|line| line.split('"').nth(1));
        visited.insert(name)
            && (text != self.compiled.get(name) || includes.any(|include| self.is_stale(include, visited)))
    }
}
