//! Shader hot reload.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use anyhow::Result;
use cairn_profiling::tracy;
use cairn_renderer::Renderer;
use cairn_shaders::watcher::{WatchError, Watcher};

const POLL_EVERY: Duration = Duration::from_millis(200);

/// Compiles changed shaders on a thread of its own, until dropped.
pub(super) struct Reloader {
    news: Receiver<Result<BTreeMap<String, Vec<u32>>, WatchError>>,
    _alive: mpsc::Sender<()>,
}

impl Reloader {
    pub(super) fn new(folder: Option<&Path>) -> Result<Self> {
        let folder = folder.unwrap_or(Path::new(Watcher::SOURCE_FOLDER));
        let mut watcher = Watcher::new(folder)?;
        let ((sender, news), (_alive, dropped)) = (mpsc::channel(), mpsc::channel());
        thread::Builder::new().name("shader watcher".into()).spawn(move || {
            while dropped.recv_timeout(POLL_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
                let _zone = tracy::zone("compile changed shaders");
                watcher.poll().transpose().into_iter().for_each(|found| _ = sender.send(found));
            }
        })?;
        eprintln!("watching {}", folder.display());
        Ok(Self { news, _alive })
    }

    /// Hands any new code to the renderer, and returns the names of its shaders.
    pub(super) fn update(&self, renderer: &mut Renderer) -> Option<Result<Vec<String>>> {
        let apply = |code: BTreeMap<_, _>| {
            let names = code.keys().cloned().collect();
            // SAFETY: the developer who edits a shader answers for it, as for one that is built in.
            unsafe { renderer.replace_shaders(code) }?;
            Ok(names)
        };
        Some(self.news.try_recv().ok()?.map_err(Into::into).and_then(apply))
    }
}
