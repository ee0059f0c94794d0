//! A camera, and what it remembers from one frame to the next.

mod camera;
mod constants;
mod lists;
mod settings;
mod stats;

use std::collections::VecDeque;

use cairn_framegraph::{Buffer, Readback};
use cairn_shaders::layout::geometry::Counters;
use glam::UVec2;

pub use camera::Camera;
pub(crate) use camera::distance_at_depth;
pub(crate) use constants::ViewFrame;
pub use settings::{ComputeRaster, Culling, ListLimits, Path, Settings};
pub use stats::{MeshletCounts, Stats};

use crate::Result;

/// One camera's picture of a scene. Keep it from frame to frame: it holds last frame's depth, the sizes of its lists
/// and its statistics. It is right whatever changes in between, camera cuts included.
pub struct View {
    /// Where it looks from.
    pub camera: Camera,
    /// In pixels.
    pub size: UVec2,
    /// How it draws geometry.
    pub settings: Settings,

    last_camera: Option<Camera>,
    frozen_camera: Option<Camera>,
    pyramid: Option<Pyramid>,
    lists: lists::Lists,
    in_flight: VecDeque<(Stats, Readback)>,
    stats: Stats,
}

struct Pyramid {
    buffer: Buffer,
    size: UVec2,
    /// What it was built from, once it has been.
    camera: Option<Camera>,
}

impl View {
    /// A view with the default settings.
    pub fn new(camera: Camera, size: UVec2) -> Self {
        Self {
            camera,
            size,
            settings: Settings::default(),
            last_camera: None,
            frozen_camera: None,
            pyramid: None,
            lists: lists::Lists::default(),
            in_flight: VecDeque::new(),
            stats: Stats::default(),
        }
    }

    /// The statistics of the last frame that had finished when the view was last drawn. It never waits.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Waits for every frame that drew the view, and returns the statistics of the last.
    pub fn wait_for_stats(&mut self) -> Result<&Stats> {
        self.collect_stats(|readback| readback.wait().map(Some))?;
        Ok(&self.stats)
    }

    /// Whether drawing the same again would show no more than the last finished frame did.
    pub(crate) fn is_settled(&self) -> bool {
        !(self.stats.overflowed && self.lists.may_do_better())
    }

    pub(crate) fn expect_stats(&mut self, known: Stats, counters: Readback) {
        self.in_flight.push_back((known, counters));
    }

    fn collect_stats(&mut self, read: impl Fn(&Readback) -> cairn_framegraph::Result<Option<&[u8]>>) -> Result<()> {
        while let Some((known, readback)) = self.in_flight.front() {
            match read(readback) {
                Ok(None) => break,
                Ok(Some(bytes)) => {
                    let counters: &Counters = bytemuck::from_bytes(bytes);
                    self.stats.clone_from(known);
                    self.stats.count(counters);
                    self.lists.learn(counters);
                }
                Err(cairn_framegraph::Error::NotSubmitted { .. }) => {}
                Err(error) => return Err(error.into()),
            }
            self.in_flight.pop_front();
        }
        Ok(())
    }
}
