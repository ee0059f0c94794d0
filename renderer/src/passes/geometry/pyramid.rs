//! Builds the depth pyramid and, after the last phase, merges the compute rasterizer's depth into the depth image.

use ash::vk;
use cairn_framegraph::{BufferDesc, BufferHandle, COMPUTE, Frame, ImageHandle, Sampled, Storage, Transfer};
use cairn_shaders::PYRAMID_COMP;
use cairn_shaders::layout::geometry::{GeometryPush, PYRAMID_TILE};

use super::work::Work;
use crate::Result;

pub(super) fn add<'a>(work: &mut Work<'a, '_>, frame: &mut Frame<'a>) -> Result<()> {
    let builds = work.out.pyramid.is_some() && work.plan.rebuilds_pyramid;
    let merges = work.plan.compute_raster && work.is_last_phase();
    if !builds && !merges {
        return Ok(());
    }
    let (pipelines, size) = (&work.renderer.pipelines, work.plan.constants.size);
    let pipeline = pipelines.compute(&PYRAMID_COMP, &[])?;
    let mut merged =
        merges.then(|| frame.buffer("merged depth", BufferDesc::array::<f32>(size.element_product() as usize)));

    let (mut pass, mut declared) = work.pass(frame, "pyramid", COMPUTE, &[], 1);
    let out = &mut work.out;
    let depth = pass.read(&out.depth, Sampled(COMPUTE));
    declared.pixels = out.pixels.as_ref().map(|pixels| pass.read(pixels, Storage(COMPUTE)));
    declared.pyramid = out.pyramid.as_mut().filter(|_| builds).map(|pyramid| pass.overwrite(pyramid, Storage(COMPUTE)));
    let target = merged.as_mut().map(|merged| pass.overwrite(merged, Storage(COMPUTE)));
    pass.record(move |cx| -> Result<()> {
        let push = GeometryPush {
            depth: pipelines.bindless.sampled(cx, depth)?,
            merged_depth: target.map_or(0, |target| cx.address(target)).into(),
            ..declared.push(cx)
        };
        pipeline.dispatch(cx, &push, (size + PYRAMID_TILE - 1) / PYRAMID_TILE);
        Ok(())
    });
    if let Some(merged) = merged {
        copy_to_image(frame, &merged, &mut out.depth);
    }
    Ok(())
}

/// A compute shader cannot write a depth image, but a copy can.
fn copy_to_image(frame: &mut Frame<'_>, merged: &BufferHandle, depth: &mut ImageHandle) {
    let mut pass = frame.pass("merge depth");
    let (source, target) = (pass.read(merged, Transfer), pass.overwrite(depth, Transfer));
    pass.record(move |cx| {
        let region =
            vk::BufferImageCopy::default().image_subresource(cx.layers(target)).image_extent(cx.extent(target));
        let (buffer, image) = (cx.buffer(source), cx.image(target));
        // SAFETY: both are declared, and the buffer holds a depth between 0 and 1 for each pixel.
        unsafe { cx.device().cmd_copy_buffer_to_image(cx.commands(), buffer, image, cx.layout(target), &[region]) }
    });
}
