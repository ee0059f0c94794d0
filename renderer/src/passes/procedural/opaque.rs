//! Draws the strips of opaque generators into the G-buffer and the depth.

use cairn_framegraph::{BufferDesc, COMPUTE, DepthLoad, Frame, Load, Sampled, Storage};
use cairn_shaders::layout::procedural::{GeneratorPush, StripDepthPush};
use cairn_shaders::{STRIP_DEPTH_COMP, STRIPS_OPAQUE_FRAG};

use super::run::{PICTURE, Run, tiles};
use crate::passes::geometry::Geometry;
use crate::passes::resolve::{GBuffer, MOTION_FORMAT, SURFACE_FORMAT};
use crate::pipelines::{Depth, PipelineDesc};
use crate::scene::Tables;
use crate::{Renderer, Result, View};

/// The pixels along the longest strip that the compute rasterizer takes.
const LONGEST_SCANNED: f32 = 256.0;

pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    view: &mut View,
    geometry: &mut Geometry,
    gbuffer: &mut GBuffer,
) -> Result<()> {
    let mut runs = Run::all(renderer, frame, scene, view, geometry, (false, LONGEST_SCANNED))?;
    let Some(scans) = runs.first().map(Run::scans) else { return Ok(()) };
    let mut scope = frame.contiguous_scope("opaque strips");
    for run in &mut runs {
        run.select(&mut scope.scope(run.job.name()), geometry);
    }
    if scans {
        rasterize(renderer, &mut scope, &mut runs, geometry, gbuffer);
    }
    for run in &mut runs {
        let mut frame = scope.scope(run.job.name());
        let mut pass = frame.pass("draw");
        pass.color(&mut gbuffer.surface, Load::Keep);
        pass.color(&mut gbuffer.motion, Load::Keep);
        pass.depth(geometry.depth.attachment_mut(), DepthLoad::Keep);
        let state =
            |desc: PipelineDesc| desc.color(SURFACE_FORMAT, None).color(MOTION_FORMAT, None).depth(Depth::Write);
        run.draw(pass, geometry, None, &STRIPS_OPAQUE_FRAG, state);
    }
    drop(scope);
    runs.into_iter().try_for_each(|run| run.finish(frame, view))
}

/// The compute rasterizer: finds the nearest strip at each pixel, then writes its surface and its depth.
fn rasterize<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    runs: &mut [Run<'a, '_>],
    geometry: &mut Geometry,
    gbuffer: &mut GBuffer,
) {
    let (size, bindless) = (geometry.constants.size, &renderer.pipelines.bindless);
    let mut pixels = frame.buffer("strip pixels", BufferDesc::array::<u64>(size.element_product() as usize));
    frame.fill(&mut pixels, 0);
    for run in runs.iter_mut().filter(|run| run.scans()) {
        run.scan(&mut frame.scope(run.job.name()), geometry, None, &mut pixels);
    }
    for run in runs.iter_mut().filter(|run| run.scans()) {
        let pipeline = renderer.pipelines.compute(run.job.generator.scan, &[true.into()]);
        let mut frame = frame.scope(run.job.name());
        let mut pass = frame.pass("resolve");
        let mut declared = run.declare(&mut pass, geometry, None, COMPUTE);
        declared.pixels = Some(pass.read(&pixels, Storage(COMPUTE)));
        let [surface, motion] =
            [&mut gbuffer.surface, &mut gbuffer.motion].map(|image| pass.modify(image, Storage(COMPUTE)));
        pass.record(move |cx| {
            let targets = [bindless.storage(cx, surface)?, bindless.storage(cx, motion)?].into();
            pipeline.dispatch_indirect(cx, &GeneratorPush { targets, ..declared.push(cx) }, declared.counters, PICTURE)
        });
    }

    let pipeline = renderer.pipelines.compute(&STRIP_DEPTH_COMP, &[]);
    let mut values = frame.buffer("strip depth", BufferDesc::array::<f32>(size.element_product() as usize));
    let mut pass = frame.pass("strip depth");
    let (pixels, merged) = (pass.read(&pixels, Storage(COMPUTE)), pass.overwrite(&mut values, Storage(COMPUTE)));
    let depth = pass.read(geometry.depth.sampled(), Sampled(COMPUTE));
    pass.record(move |cx| {
        let (pixels, merged) = (cx.address(pixels).into(), cx.address(merged).into());
        pipeline.dispatch(
            cx,
            &StripDepthPush { pixels, merged, depth: bindless.sampled(cx, depth)?, unused: 0 },
            tiles(size),
        )
    });
    geometry.depth.replace(frame, &values);
}
