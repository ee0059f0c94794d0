//! Blends the strips of translucent generators together, and adds the result to the layers.
//!
//! Smoke can be hundreds of strips deep, which would swamp the layers' lists if each strip were sorted with the rest.

use ash::vk;
use cairn_framegraph::{BufferDesc, COMPUTE, Frame, ImageDesc, ImageHandle, Load, Sampled, Storage};
use cairn_shaders::layout::procedural::{SUM_COUNT, StripLayerPush};
use cairn_shaders::{STRIP_CLEAR_COMP, STRIP_LAYER_COMP, STRIPS_BLENDED_FRAG};
use glam::UVec2;

use super::run::{Run, tiles};
use crate::passes::blended::Layers;
use crate::passes::geometry::Geometry;
use crate::passes::lighting::Lighting;
use crate::pipelines::{Depth, PipelineDesc};
use crate::scene::Tables;
use crate::{Renderer, Result, View};

/// The pixels across the largest strip that the compute rasterizer takes.
const LONGEST_SCANNED: f32 = 32.0;
/// The sums that `strips_blended.frag` adds to.
const SUM_FORMATS: [vk::Format; 2] = [vk::Format::R16G16B16A16_SFLOAT, vk::Format::R16G16_SFLOAT];

pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    view: &mut View,
    geometry: &Geometry,
    lighting: &Lighting,
    layers: &mut Layers,
) -> Result<()> {
    let mut runs = Run::all(renderer, frame, scene, view, geometry, (true, LONGEST_SCANNED))?;
    let Some(scans) = runs.first().map(Run::scans) else { return Ok(()) };
    let (size, mut scope) = (view.size, frame.contiguous_scope("blended strips"));
    let mut images = SUM_FORMATS.map(|format| scope.image("strip sums", ImageDesc::d2(format, size.x, size.y)));
    let planes = BufferDesc::array::<[u32; SUM_COUNT as usize]>(size.element_product() as usize);
    let mut sums = scans.then(|| scope.buffer("scanned strip sums", planes));
    if let Some(sums) = &mut sums {
        scope.fill(sums, 0);
        clear(renderer, &mut scope, size, &mut images);
    }

    for (index, run) in runs.iter_mut().enumerate() {
        let frame = &mut scope.scope(run.job.name());
        run.select(frame, geometry);
        if let Some(sums) = sums.as_mut().filter(|_| run.scans()) {
            run.scan(frame, geometry, Some(lighting), sums);
        }
        let mut pass = frame.pass("draw");
        for image in &mut images {
            pass.color(image, if index == 0 && !scans { Load::Clear([0.0; 4]) } else { Load::Keep });
        }
        pass.depth_read_only(geometry.depth.attachment());
        let add = Some((vk::BlendFactor::ONE, vk::BlendFactor::ONE));
        let state = |desc: PipelineDesc| desc.color(SUM_FORMATS[0], add).color(SUM_FORMATS[1], add).depth(Depth::Test);
        run.draw(pass, geometry, Some(lighting), &STRIPS_BLENDED_FRAG, state);
    }

    let (pipeline, bindless) =
        (renderer.pipelines.compute(&STRIP_LAYER_COMP, &[scans.into()]), &renderer.pipelines.bindless);
    let (mut pass, layers) = layers.pass(&mut scope, "strip layer", COMPUTE);
    let [weighted, cover] = images.each_ref().map(|image| pass.read(image, Sampled(COMPUTE)));
    let sums = sums.map(|sums| pass.read(&sums, Storage(COMPUTE)));
    pass.record(move |cx| {
        let (weighted, cover) = (bindless.sampled(cx, weighted)?, bindless.sampled(cx, cover)?);
        let sums = sums.map_or(0, |sums| cx.address(sums)).into();
        pipeline.dispatch(cx, &StripLayerPush { layers: layers.get(cx), sums, weighted, cover }, tiles(size))
    });
    drop(scope);
    runs.into_iter().try_for_each(|run| run.finish(frame, view))
}

fn clear<'a>(renderer: &'a Renderer, frame: &mut Frame<'a>, size: UVec2, images: &mut [ImageHandle; 2]) {
    let (pipeline, bindless) = (renderer.pipelines.compute(&STRIP_CLEAR_COMP, &[]), &renderer.pipelines.bindless);
    let mut pass = frame.pass("clear");
    let [weighted, cover] = images.each_mut().map(|image| pass.overwrite(image, Storage(COMPUTE)));
    pass.record(move |cx| {
        pipeline.dispatch(cx, &[bindless.storage(cx, weighted)?, bindless.storage(cx, cover)?], tiles(size))
    });
}
