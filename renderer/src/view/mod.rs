//! A camera, and what it remembers from one frame to the next.

mod camera;
mod constants;
mod layers;
mod lists;
mod peak;
mod picking;
mod picture;
mod sampling;
mod settings;
mod stats;
mod strips;
mod timer;

use std::collections::VecDeque;

use cairn_framegraph::{Buffer, Readback};
use cairn_shaders::layout::geometry::Counters;
use glam::{UVec2, Vec2};

pub use camera::Camera;
pub(crate) use camera::distance_at_depth;
pub(crate) use constants::ViewFrame;
pub use picking::Pick;
pub(crate) use picking::Question;
pub use picture::{Exposure, Picture, Shadows, ToneCurve};
pub(crate) use sampling::Sampling;
pub use settings::{ComputeRaster, Culling, ListLimits, Path, Settings};
pub use stats::{MeshletCounts, Stats};
pub(crate) use timer::Timer;

use crate::passes::{antialias, shadows};
use crate::{DebugView, Result};

/// One camera's picture of a scene. Keep it from frame to frame: it holds last frame's depth, the sizes of its lists
/// and its statistics. It is right whatever changes in between, camera cuts included.
pub struct View {
    /// Where it looks from.
    pub camera: Camera,
    /// In pixels.
    pub size: UVec2,
    /// How it draws.
    pub settings: Settings,
    /// What it shows in place of the lit scene.
    pub debug: DebugView,
    /// A pixel for each frame to look at, from the top left. [`picked`](Self::picked) says what is there.
    pub pick_at: Option<UVec2>,

    /// How many frames have drawn it.
    pub(crate) frames: u64,
    pub(crate) sampling: Sampling,
    /// Treats every material as double-sided.
    pub(crate) draws_back_faces: bool,
    pub(crate) cascades: Vec<shadows::Cascade>,
    pub(crate) history: antialias::Memory,
    pub(crate) exposure: Option<Buffer>,
    last_camera: Option<Camera>,
    frozen_camera: Option<Camera>,
    pyramid: Option<Pyramid>,
    lists: lists::Lists,
    pub(crate) layers: layers::LayerPool,
    pub(crate) picking: picking::Picking,
    in_flight: VecDeque<(Stats, Timer, Readback)>,
    pub(crate) strip_counts: strips::StripCounts,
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
            debug: DebugView::Shaded,
            pick_at: None,
            frames: 0,
            sampling: Sampling::Moving,
            draws_back_faces: false,
            cascades: Vec::new(),
            history: None,
            exposure: None,
            last_camera: None,
            frozen_camera: None,
            pyramid: None,
            lists: lists::Lists::default(),
            layers: Default::default(),
            picking: Default::default(),
            strip_counts: Default::default(),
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
        self.cascades.iter_mut().try_for_each(|cascade| cascade.view.wait_for_stats().map(drop))?;
        Ok(&self.stats)
    }

    /// Whether drawing the same again would show no more than the last finished frame did.
    pub(crate) fn is_settled(&self) -> bool {
        let layers_may_fit =
            self.stats.overflowed_fragments > 0 && self.layers.has_grown(self.size, self.settings.limits);
        !(layers_may_fit || self.stats.overflowed && self.lists.may_do_better())
            && self.cascades.iter().all(|cascade| cascade.view.is_settled())
    }

    /// The shift in pixels, right and down, that the view was last drawn with: the camera's and anti-aliasing's.
    pub fn jitter(&self) -> Vec2 {
        self.last_camera.map_or(Vec2::ZERO, |camera| camera.jitter)
    }

    /// The camera of this frame.
    fn jittered_camera(&self) -> Camera {
        let shift = if self.picture().antialiasing { self.sampling.jitter(self.frames) } else { Vec2::ZERO };
        Camera { jitter: self.camera.jitter + shift, ..self.camera }
    }

    /// The passes that run after the G-buffer.
    pub(crate) fn picture(&self) -> Picture {
        if self.debug == DebugView::Shaded { self.settings.picture } else { Picture::PLAIN }
    }

    pub(crate) fn expect_stats(&mut self, known: Stats, timer: Timer, counters: Readback) {
        self.in_flight.push_back((known, timer, counters));
    }

    fn collect_stats(&mut self, read: impl Fn(&Readback) -> cairn_framegraph::Result<Option<&[u8]>>) -> Result<()> {
        while let Some((known, timer, readback)) = self.in_flight.front() {
            match read(readback) {
                Ok(None) => break,
                Ok(Some(bytes)) => {
                    let counters: &Counters = bytemuck::from_bytes(bytes);
                    self.stats.clone_from(known);
                    self.stats.count(counters);
                    timer.fill(&mut self.stats);
                    self.lists.learn(counters);
                    self.layers.learn(&mut self.stats);
                    self.strip_counts.learn(&mut self.stats);
                }
                Err(cairn_framegraph::Error::NotSubmitted { .. }) => {}
                Err(error) => return Err(error.into()),
            }
            self.in_flight.pop_front();
        }
        Ok(())
    }
}
