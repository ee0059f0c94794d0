//! Files that appear whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

/// Collects a file's content, and replaces the file only on [`AtomicFile::commit`].
///
/// Until then the content has no name, so even a process that is killed leaves nothing behind. Where a file cannot
/// be given a name afterwards, as outside Linux, the commit copies it under a temporary one.
#[derive(Debug)]
pub struct AtomicFile {
    path: PathBuf,
    content: BufWriter<File>,
}

impl AtomicFile {
    /// Fails at once if the folder cannot be written to, or `path` names something other than a regular file.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        // Write through a link, not over it.
        let path = path.as_ref().canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().filter(|_| path.is_file() || !path.exists());
        let folder = folder.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"))?;
        Ok(Self { content: BufWriter::with_capacity(1 << 18, tempfile::tempfile_in(folder)?), path })
    }

    /// Puts the content on the disk, and then in the file's place.
    pub fn commit(self) -> io::Result<()> {
        let mut content = self.content.into_inner()?;
        let folder = self.path.with_file_name("");
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{AtFlags, CWD, linkat};
            let unnamed = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&content));
            let link = |path: &Path| Ok(linkat(CWD, &unnamed, CWD, path, AtFlags::SYMLINK_FOLLOW)?);
            content.sync_data()?;
            if link(&self.path).is_ok() {
                return Ok(());
            }
            // A link cannot replace a file, so the content has a second name for the moment that a rename takes.
            if let Ok(named) = tempfile::Builder::new().make_in(&folder, link) {
                return Ok(named.persist(&self.path)?);
            }
        }
        content.rewind()?;
        // Made as any file is, so that it gets the user's usual permissions.
        let mut named = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        io::copy(&mut content, named.as_file_mut())?;
        named.as_file().sync_data()?;
        named.persist(&self.path)?;
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.content.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.content.flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.content.seek(to)
    }
}
