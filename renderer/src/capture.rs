//! A finished picture, read back to the CPU.

use cairn_framegraph::Graph;
use glam::UVec2;

use crate::view::distance_at_depth;
use crate::{Renderer, Result, Scene, Stats, View};

/// A picture and what went into it. Rows run from the top.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capture {
    /// In pixels.
    pub size: UVec2,
    /// The distance along the view axis at each pixel's centre, or 0 where nothing is drawn.
    pub distances: Vec<f32>,
    /// The statistics of the frame that drew it.
    pub stats: Stats,
}

impl Renderer {
    /// Draws a still picture and waits for it, redrawing until the view's lists have grown to hold all of it.
    pub fn capture(&self, graph: &mut Graph, scene: &mut Scene, view: &mut View) -> Result<Capture> {
        loop {
            let capture = self.capture_frame(graph, scene, view)?;
            if view.is_settled() {
                return Ok(capture);
            }
        }
    }

    /// Draws exactly one frame, as a window would show it, and waits for it.
    pub fn capture_frame(&self, graph: &mut Graph, scene: &mut Scene, view: &mut View) -> Result<Capture> {
        let mut frame = graph.begin_frame()?;
        let outputs = self.draw(&mut frame, scene, view)?;
        let depth = frame.read_back_image(&outputs.depth)?;
        frame.submit()?;

        let projection = view.camera.projection_matrix(view.size);
        let distance = |&depth: &f32| if depth > 0.0 { distance_at_depth(&projection, depth) } else { 0.0 };
        let distances = bytemuck::cast_slice(depth.wait()?).iter().map(distance).collect();
        Ok(Capture { size: view.size, distances, stats: view.wait_for_stats()?.clone() })
    }
}
