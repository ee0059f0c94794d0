//! Resources that one frame writes and the next reads.
#![forbid(unsafe_code)]

use crate::{Frame, Resource, Result};

/// A pair of [`Image`](crate::Image)s or [`Buffer`](crate::Buffer)s that take turns at holding the last result.
pub struct History<R: Resource> {
    name: String,
    pair: Option<(R::Desc, [R; 2])>,
    /// What frames up to this one wrote does not count.
    forgotten: u64,
}

impl<R: Resource> History<R> {
    /// A history that holds nothing yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), pair: None, forgotten: 0 }
    }

    /// Marks what earlier frames wrote as invalid, as after a camera cut.
    pub fn invalidate(&mut self) {
        let written = self.pair.iter().flat_map(|(_, pair)| pair).filter_map(R::last_written);
        self.forgotten = written.max().unwrap_or(0);
    }
}

/// A [`History`] within one frame.
#[derive(Debug)]
pub struct Versions<H> {
    /// What the last submitted frame to write `current` left there. It may be declared as read even when not valid.
    pub previous: H,
    /// What this frame writes.
    pub current: H,
    /// Whether `previous` holds anything: not at first, after the description changes, or after invalidation.
    pub valid: bool,
}

impl Frame<'_> {
    /// Brings a history into the frame, making it anew if `desc` has changed. An image's `desc` must give its usage.
    #[track_caller]
    pub fn history<R: Resource>(&mut self, history: &mut History<R>, desc: R::Desc) -> Result<Versions<R::Handle>> {
        let pair = match history.pair.take().filter(|(old, _)| *old == desc) {
            Some((_, pair)) => pair,
            None => [R::create(self.device(), &history.name, desc)?, R::create(self.device(), &history.name, desc)?],
        };
        let (_, [a, b]) = &*history.pair.insert((desc, pair));
        let (previous, current) = if a.last_written() >= b.last_written() { (a, b) } else { (b, a) };
        let valid = previous.last_written() > Some(history.forgotten);
        Ok(Versions { previous: self.import(previous), current: self.import(current), valid })
    }
}
