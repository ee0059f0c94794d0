//! Ambient occlusion, at half the view's size.

use ash::vk;
use cairn_framegraph::{COMPUTE, Frame, ImageDesc, ImageHandle, Sampled, Storage};
use cairn_shaders::OCCLUSION_COMP;
use cairn_shaders::layout::lighting::LightingPush;

use super::geometry::Geometry;
use super::lighting::tiles;
use super::resolve::GBuffer;
use crate::{Renderer, Result, View};

/// Returns the share of the sky that is open, and the depth that this holds for, unless the view has it off.
pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    view: &View,
    geometry: &Geometry,
    gbuffer: &GBuffer,
) -> Result<Option<ImageHandle>> {
    let (slices, seed) = (view.picture().occlusion_slices, view.sampling.seed(view.frames));
    if slices == 0 {
        return Ok(None);
    }
    let (bindless, size) = (&renderer.pipelines.bindless, (view.size + 1) / 2);
    let pipeline = renderer.pipelines.compute(&OCCLUSION_COMP, &[])?;
    let mut occlusion = frame.image("occlusion", ImageDesc::d2(vk::Format::R32G32_SFLOAT, size.x, size.y));

    let mut pass = frame.pass("occlusion");
    let view = pass.read(&geometry.view, Storage(COMPUTE));
    let [depth, surface] = [geometry.depth.sampled(), &gbuffer.surface].map(|image| pass.read(image, Sampled(COMPUTE)));
    let target = pass.overwrite(&mut occlusion, Storage(COMPUTE));
    pass.record(move |cx| -> Result<()> {
        let push = LightingPush {
            view: cx.address(view).into(),
            depth: bindless.sampled(cx, depth)?,
            surface: bindless.sampled(cx, surface)?,
            occlusion: bindless.storage(cx, target)?,
            seed,
            slices,
            ..Default::default()
        };
        pipeline.dispatch(cx, &push, tiles(size));
        Ok(())
    });
    Ok(Some(occlusion))
}
