//! The only place that reads the file system: what a model may open, and where its companions are looked for.

use std::{
    borrow::Cow,
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use rayon::prelude::*;

use crate::{Cause, Options, Warning, error::Result};

const MAX_FILE_BYTES: u64 = 16 << 30;
const READ_BYTES: usize = 4 << 20;

/// Where a texture is looked for, by its bare name, when its path leads nowhere.
const USUAL_FOLDERS: [&str; 5] = [".", "textures", "../textures", "images", "maps"];

/// The size of a regular file. Anything else is refused without being opened, since opening a pipe can block.
pub(crate) fn size(path: &Path) -> Result<u64> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err(Cause::NotRegular) }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let size = size(path)?;
    if size > MAX_FILE_BYTES {
        return Err(Cause::TooLarge(format!("the file has {size} bytes, and the limit is 16 GiB")));
    }
    let mut bytes =
        bytemuck::try_zeroed_vec(size as usize).map_err(|()| io::Error::from(io::ErrorKind::OutOfMemory))?;
    // Copying from the system's cache into fresh pages takes one core longer than parsing takes all of them.
    bytes.par_chunks_mut(READ_BYTES).enumerate().try_for_each(|(index, chunk)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * READ_BYTES) as u64))?;
        file.read_exact(chunk)
    })?;
    Ok(bytes)
}

/// UTF-8, or whatever a byte-order mark says.
pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The surroundings of the model that is being read, and its warnings so far.
pub(crate) struct Files<'a> {
    pub(crate) model: &'a Path,
    root: Option<&'a Path>,
    warnings: Mutex<BTreeSet<Warning>>,
}

impl<'a> Files<'a> {
    pub(crate) fn new(model: &'a Path, options: &'a Options) -> Self {
        Self { model, root: options.root.as_deref(), warnings: Mutex::default() }
    }

    pub(crate) fn warn(&self, warning: Warning) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).insert(warning);
    }

    pub(crate) fn leave_out(&self, name: &str, reason: &Cause) {
        self.warn(Warning::LeftOut { name: name.to_owned(), reason: reason.to_string() });
    }

    pub(crate) fn into_warnings(self) -> Vec<Warning> {
        Vec::from_iter(self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// The real path of a buffer. Any bytes pass for vertices, so a model could otherwise show any file's contents.
    pub(crate) fn buffer(&self, name: &str) -> Result<PathBuf> {
        let folder = folder_of(self.model);
        let path = find(folder, &local(name)?).ok_or_else(not_found)?.canonicalize()?;
        for allowed in [folder].into_iter().chain(self.root) {
            if allowed.canonicalize().is_ok_and(|allowed| path.starts_with(allowed)) {
                return Ok(path);
            }
        }
        Err(Cause::Outside)
    }

    /// The real path of a texture or material library that the file `referrer` names.
    pub(crate) fn companion(&self, referrer: &Path, name: &str) -> Result<PathBuf> {
        let folders = [folder_of(referrer), folder_of(self.model)];
        let bare = name.rsplit(['/', '\\']).next().unwrap_or(name);
        let as_named = local(name);
        let guesses = USUAL_FOLDERS.iter().map(|usual| format!("{usual}/{bare}"));
        let mut candidates = as_named.iter().cloned().chain(guesses);
        match candidates.find_map(|candidate| folders.iter().find_map(|folder| find(folder, &candidate))) {
            Some(path) => Ok(path.canonicalize()?),
            None => Err(as_named.err().unwrap_or_else(not_found)),
        }
    }
}

fn not_found() -> Cause {
    io::Error::new(io::ErrorKind::NotFound, "the file was not found").into()
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Turns backslashes into slashes, and refuses URLs and Windows' network and device paths.
fn local(name: &str) -> Result<String> {
    let name = name.replace('\\', "/");
    let name = name.strip_prefix("file://").filter(|path| path.starts_with('/')).unwrap_or(&name);
    let is_url = name.split_once("://").is_some_and(|(scheme, _)| scheme.len() > 1);
    if is_url || name.starts_with("//") || name.starts_with("/??/") { Err(Cause::Remote) } else { Ok(name.to_owned()) }
}

/// Follows `name` from `folder`, ignoring case where it must, as the system on which the model was made may have.
fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.exists() {
        return Some(exact);
    }
    name.split('/').try_fold(folder.to_owned(), |path, part| {
        Some(path.join(part)).filter(|next| next.exists()).or_else(|| {
            let wanted = part.to_lowercase();
            let entries = fs::read_dir(&path).ok()?.flatten();
            entries.filter(|entry| entry.file_name().to_string_lossy().to_lowercase() == wanted).map(|e| e.path()).min()
        })
    })
}
