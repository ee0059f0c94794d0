//! The frame, pass by pass.

use cairn_framegraph::{Frame, ImageHandle};

use crate::passes::geometry::{self, Target};
use crate::passes::lighting::{self, Inputs, Lighting};
use crate::passes::{
    antialias, blended, bloom, composite, exposure, light_grid, mirrors, occlusion, pick, procedural, resolve, shadows,
    sky, tonemap, wires,
};
use crate::{Renderer, Result, Scene, View};

/// What a view drew, for passes of your own.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outputs {
    /// `R16G16B16A16_SFLOAT`: linear radiance. Alpha is 1, but 0 where the colour is meant to be shown as it is,
    /// without exposure or tone mapping: unlit surfaces, debug views and a plain background.
    pub color: ImageHandle,
    /// `D32_SFLOAT`, reversed: 1 at the near plane, and 0 where nothing is drawn. It is shifted by [`View::jitter`].
    pub depth: ImageHandle,
    /// `R32G32_SFLOAT`: what to add to a pixel's texture coordinates to find it in the last frame, without jitter.
    pub motion: ImageHandle,
}

impl Renderer {
    /// Adds the passes that draw `scene` through `view` to a frame. A frame may draw several views.
    pub fn draw<'a>(&'a self, frame: &mut Frame<'a>, scene: &mut Scene, view: &mut View) -> Result<Outputs> {
        let tables = scene.upload(self, frame)?;
        let mut geometry = geometry::add(self, frame, &tables, view, Target::Visibility)?;
        let mut layers = blended::add(self, frame, &tables, view, &mut geometry);
        pick::add(self, frame, &tables, view, &geometry, &layers)?;
        let mut gbuffer = resolve::add(self, frame, &tables, &geometry, view.debug);
        wires::add(self, frame, &tables, &mut geometry, &mut gbuffer, &mut layers);
        procedural::add_opaque(self, frame, &tables, view, &mut geometry, &mut gbuffer)?;

        let sky = sky::add(self, frame, &scene.environment, &mut scene.sky)?;
        let shadows = shadows::add(self, frame, &tables, view, &sky.sky)?;
        let lights = light_grid::add(self, frame, &mut scene.lights)?;
        let lighting = Lighting::gather(self, frame, &geometry, &scene.environment, sky, shadows, lights);
        procedural::add_blended(self, frame, &tables, view, &geometry, &lighting, &mut layers)?;
        let mut inputs = Inputs { view, geometry: &geometry, gbuffer: &gbuffer, lighting: &lighting, occlusion: None };
        occlusion::add(self, frame, &mut inputs);
        let color = lighting::add(self, frame, &inputs);
        let mut color = mirrors::add(self, frame, &inputs, color)?;
        composite::add(self, frame, &tables, view, &geometry, &lighting, layers, &mut color)?;
        let color = antialias::add(self, frame, view, color, &geometry, &gbuffer.motion)?;
        Ok(Outputs { color, depth: geometry.depth.into_attachment(), motion: gbuffer.motion })
    }

    /// Adds the passes that expose and tone map `color`, as [`Outputs::color`] has it, and blit it over `target`.
    ///
    /// The target may have any size and any colour format that takes a blit, and needs `TRANSFER_DST` usage. It ends
    /// up sRGB-encoded, unless it holds floats, which stay linear.
    pub fn post_process<'a>(
        &'a self,
        frame: &mut Frame<'a>,
        view: &mut View,
        color: &ImageHandle,
        target: &mut ImageHandle,
    ) -> Result<()> {
        view.picture().check()?;
        let metered = exposure::add(self, frame, view, color)?;
        let glow = bloom::add(self, frame, view.picture(), color)?;
        tonemap::add(self, frame, view.picture(), color, metered, glow, target)
    }
}
