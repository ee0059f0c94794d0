//! The frame, pass by pass.

use cairn_framegraph::{Frame, ImageHandle};

use crate::passes::geometry::{self, Target};
use crate::passes::{blended, pick, resolve, wires};
use crate::{Renderer, Result, Scene, View};

/// What a view drew, for passes of your own.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outputs {
    /// `D32_SFLOAT`, reversed: 1 at the near plane, and 0 where nothing is drawn.
    pub depth: ImageHandle,
    /// `R32G32_SFLOAT`: what to add to a pixel's texture coordinates to find it in the last frame, without jitter.
    pub motion: ImageHandle,
}

impl Renderer {
    /// Adds the passes that draw `scene` through `view` to a frame. A frame may draw several views.
    pub fn draw<'a>(&'a self, frame: &mut Frame<'a>, scene: &mut Scene, view: &mut View) -> Result<Outputs> {
        let tables = scene.upload(self, frame)?;
        let mut geometry = geometry::add(self, frame, &tables, view, Target::Visibility)?;
        let mut layers = blended::add(self, frame, &tables, view, &geometry)?;
        pick::add(self, frame, &tables, view, &geometry, &layers)?;
        let mut gbuffer = resolve::add(self, frame, &tables, &geometry, view.debug)?;
        wires::add(self, frame, &tables, &mut geometry, &mut gbuffer, &mut layers)?;
        Ok(Outputs { depth: geometry.depth, motion: gbuffer.motion })
    }
}
