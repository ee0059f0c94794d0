//! Builds the depth pyramid and, after the last phase, merges the depths of the two rasterizers.

use cairn_framegraph::{BufferDesc, COMPUTE, Frame, Sampled, Storage};
use cairn_shaders::PYRAMID_COMP;
use cairn_shaders::layout::geometry::{GeometryPush, PYRAMID_TILE};
use cairn_shaders::layout::scene::NONE;

use super::work::Work;

pub(super) fn add<'a>(work: &mut Work<'a, '_>, frame: &mut Frame<'a>) {
    let builds = work.out.pyramid.is_some() && work.plan.rebuilds_pyramid;
    let merges = work.plan.compute_raster && work.is_last_phase();
    if !builds && !merges {
        return;
    }
    let (pipelines, size) = (&work.renderer.pipelines, work.plan.constants.size);
    let pipeline = pipelines.compute(&PYRAMID_COMP, &[]);
    let mut merged =
        merges.then(|| frame.buffer("depth to copy", BufferDesc::array::<f32>(size.element_product() as usize)));

    let mut image = work.merged.take_if(|_| merges);

    let (mut pass, mut declared) = work.pass(frame, "pyramid", COMPUTE, &[], 1);
    let out = &mut work.out;
    let depth = work.plan.hardware_raster.then(|| pass.read(out.depth.attachment(), Sampled(COMPUTE)));
    declared.pixels = out.pixels.as_ref().map(|pixels| pass.read(pixels, Storage(COMPUTE)));
    declared.pyramid = out.pyramid.as_mut().filter(|_| builds).map(|pyramid| pass.overwrite(pyramid, Storage(COMPUTE)));
    let merged_depth = merged.as_mut().map(|merged| pass.overwrite(merged, Storage(COMPUTE)));
    let merged_image = image.as_mut().map(|image| pass.overwrite(image, Storage(COMPUTE)));
    pass.record(move |cx| {
        let push = GeometryPush {
            depth: depth.map_or(Ok(NONE), |depth| pipelines.bindless.sampled(cx, depth))?,
            merged_depth: merged_depth.map_or(0, |buffer| cx.address(buffer)).into(),
            merged_image: merged_image.map_or(Ok(NONE), |image| pipelines.bindless.storage(cx, image))?,
            ..declared.push(cx)
        };
        pipeline.dispatch(cx, &push, (size + PYRAMID_TILE - 1) / PYRAMID_TILE)
    });
    if let Some(merged) = merged {
        out.depth.fill_attachment(frame, &merged);
        out.depth.merged = image;
    }
}
