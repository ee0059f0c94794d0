//! A finished picture, read back to the CPU.

use ash::vk;
use cairn_framegraph::{Graph, ImageDesc, Readback};
use glam::UVec2;

use crate::view::{Sampling, distance_at_depth};
use crate::{Renderer, Result, Scene, Stats, View};

/// Over budget, what is hidden depends on what is resident and the reverse, so the two need not ever agree.
const MOST_WAITS_OVER_BUDGET: u32 = 64;

/// A picture and what went into it. Rows run from the top.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capture {
    /// In pixels.
    pub size: UVec2,
    /// The post-processed picture: opaque sRGB, four bytes a pixel.
    pub pixels: Vec<u8>,
    /// The distance along the view axis at each pixel's centre, or 0 where nothing is drawn.
    pub distances: Vec<f32>,
    /// The statistics of the frame that drew it.
    pub stats: Stats,
}

impl Renderer {
    /// Draws a still picture and waits for it. Anti-aliasing and exposure are converged and owe nothing to earlier
    /// frames, and the picture is redrawn until the view's lists have grown to hold all of it and its geometry has
    /// been streamed in. Fails if any geometry could not be read.
    pub fn capture(&self, graph: &mut Graph, scene: &mut Scene, view: &mut View) -> Result<Capture> {
        let picture = view.picture();
        let (mut index, count) = (0, if picture.antialiasing { picture.still_samples } else { 1 });
        let (first_frame, mut waits) = (graph.device().current_frame() + 1, 0);
        loop {
            let images =
                self.draw_and_wait(graph, scene, view, Sampling::Still { index, count }, index + 1 == count)?;
            scene.wait_for_geometry()?;
            if let Some(error) = scene.take_geometry_errors().into_iter().next() {
                return Err(error.into());
            }
            waits += u32::from(scene.residency().limited_to_error.is_some());
            let has_geometry = scene.has_its_geometry(first_frame) || waits > MOST_WAITS_OVER_BUDGET;
            match images {
                _ if !(view.is_settled() && has_geometry) => index = 0,
                Some(images) => return Capture::read(view, images),
                None => index += 1,
            }
        }
    }

    /// Draws exactly one frame, as a window would show it but without anti-aliasing's jitter, and waits for it.
    pub fn capture_frame(&self, graph: &mut Graph, scene: &mut Scene, view: &mut View) -> Result<Capture> {
        let images = self.draw_and_wait(graph, scene, view, Sampling::Centered, true)?;
        Capture::read(view, images.expect("they were asked for"))
    }

    /// Returns the picture and the depth, if `reads_back`.
    fn draw_and_wait(
        &self,
        graph: &mut Graph,
        scene: &mut Scene,
        view: &mut View,
        sampling: Sampling,
        reads_back: bool,
    ) -> Result<Option<[Readback; 2]>> {
        let mut draw = |view: &mut View| -> Result<_> {
            let mut frame = graph.begin_frame()?;
            let outputs = self.draw(&mut frame, scene, view)?;
            let mut images = None;
            if reads_back {
                let mut picture =
                    frame.image("picture", ImageDesc::d2(vk::Format::R8G8B8A8_UNORM, view.size.x, view.size.y));
                self.post_process(&mut frame, view, &outputs.color, &mut picture)?;
                images = Some([frame.read_back_image(&picture)?, frame.read_back_image(&outputs.depth)?]);
            }
            frame.submit()?;
            view.wait_for_stats()?;
            Ok(images)
        };
        view.sampling = sampling;
        let images = draw(view);
        view.sampling = Sampling::Moving;
        images
    }
}

impl Capture {
    fn read(view: &View, [picture, depth]: [Readback; 2]) -> Result<Self> {
        let projection = view.camera.projection_matrix(view.size);
        let distance = |&depth: &f32| if depth > 0.0 { distance_at_depth(&projection, depth) } else { 0.0 };
        let distances = bytemuck::cast_slice(depth.wait()?).iter().map(distance).collect();
        Ok(Self { size: view.size, pixels: picture.wait()?.to_vec(), distances, stats: view.stats().clone() })
    }
}
