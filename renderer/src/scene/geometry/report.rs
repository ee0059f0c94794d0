//! What users can set and see of streaming.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::Geometry;
use super::stream::Stream;
use crate::{Result, Scene};

/// How much of a scene's geometry is on the GPU. Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Residency {
    /// Of all meshes, at all levels of detail.
    pub total: u64,
    /// On the GPU.
    pub resident: u64,
    /// The GPU memory that holds it. Never more than the budget.
    pub allocated: u64,
    /// The budget in force.
    pub budget: u64,
    /// Being read, or waiting to be sent.
    pub loading: u64,
    /// Groups that views want and that have yet to be read.
    pub requests: u64,
    /// Sent to the GPU since the scene was made.
    pub uploaded: u64,
    /// The recent rate of that.
    pub bytes_per_second: u64,
    /// Given up on, because of read errors.
    pub failed: u64,
    /// If the views want more than the budget holds, the error in pixels up to which they go without.
    pub limited_to_error: Option<f32>,
}

/// Counts bytes, and their rate over the last quarter of a second or so.
#[derive(Default)]
pub(super) struct Meter {
    total: u64,
    rate: u64,
    /// When the current period began, and the total then.
    period: Option<(Instant, u64)>,
}

impl Meter {
    pub(super) fn count(&mut self, bytes: u64) {
        let now = Instant::now();
        let (start, before) = *self.period.get_or_insert((now, self.total));
        self.total += bytes;
        if now - start >= Duration::from_millis(250) {
            self.rate = ((self.total - before) as f64 / (now - start).as_secs_f64()) as u64;
            self.period = Some((now, self.total));
        }
    }
}

impl Geometry {
    pub(in crate::scene) fn residency(&self) -> Residency {
        let (bytes, stream) = (self.tables.bytes, &self.stream);
        Residency {
            total: bytes.all,
            resident: bytes.resident,
            allocated: self.tables.pool.size,
            budget: stream.budget,
            loading: stream.loader.backlog(),
            requests: stream.plan.queue.len() as u64,
            uploaded: self.meter.total,
            bytes_per_second: self.meter.rate,
            failed: bytes.failed,
            limited_to_error: stream.plan.refused,
        }
    }
}

impl Scene {
    /// Limits the GPU memory that meshlets take. `None`, the default, is two fifths of what the device has free.
    ///
    /// A scene that needs more is streamed. Drawing fails if even the coarsest level of every mesh does not fit.
    pub fn set_geometry_budget(&mut self, bytes: Option<u64>) {
        self.geometry.chosen_budget = bytes;
    }

    /// How much of the geometry was on the GPU when the scene was last drawn.
    pub fn residency(&self) -> Residency {
        self.geometry.residency()
    }

    /// The first few failures to read geometry since the last call. Those parts stay coarse until added again.
    pub fn take_geometry_errors(&mut self) -> Vec<cairn_meshlet::Error> {
        std::mem::take(&mut self.geometry.stream.errors)
    }

    /// Whether the views have had all the geometry that they will get, in some frames from number `since` onwards.
    pub fn has_its_geometry(&self, since: u64) -> bool {
        let (tables, stream) = (&self.geometry.tables, &self.geometry.stream);
        let is_whole = !Stream::is_needed(tables) && stream.wishes.buffer().is_none();
        is_whole || stream.complete_since.is_some_and(|first| first >= since)
    }

    /// Blocks until the geometry that submitted frames asked for has been read, so that the next frame sends it.
    pub fn wait_for_geometry(&mut self) -> Result<()> {
        self.geometry.stream.wait(&mut self.geometry.tables)
    }
}
