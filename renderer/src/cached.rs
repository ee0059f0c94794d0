//! Long-lived resources that are redrawn only when what they show changes.

use cairn_framegraph::{Frame, Resource};

/// A resource, and the `key` that says what it holds. A frame that is abandoned leaves it holding nothing.
pub(crate) struct Cached<R, K> {
    pub resource: R,
    drawn: Option<(K, u64)>,
}

impl<R: Resource, K> Cached<R, K> {
    pub(crate) fn new(resource: R) -> Self {
        Self { resource, drawn: None }
    }

    /// What a pass that is added to `frame` now would find in the resource.
    pub(crate) fn key(&self, frame: &Frame<'_>) -> Option<&K> {
        let (key, number) = self.drawn.as_ref()?;
        (*number == frame.number() || self.resource.last_written() == Some(*number)).then_some(key)
    }

    /// Notes that `frame` has the passes that fill the resource.
    pub(crate) fn set_key(&mut self, frame: &Frame<'_>, key: K) {
        self.drawn = Some((key, frame.number()));
    }
}
