//! Meters a picture, and adapts the view's exposure to it.

use cairn_framegraph::{BufferDesc, BufferHandle, COMPUTE, Frame, ImageHandle, Resource, Sampled, Storage};
use cairn_shaders::EXPOSURE_COMP;
use cairn_shaders::layout::picture::ExposurePush;

use crate::view::Sampling;
use crate::{Exposure, Renderer, Result, View};

/// The share of the way to the wanted exposure that each frame goes.
const RATE: f32 = 0.04;

/// Returns the buffer that holds the factor, unless the view's is fixed.
pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    view: &mut View,
    color: &ImageHandle,
) -> Result<Option<BufferHandle>> {
    let Exposure::Metered { grey, limits } = view.picture().exposure else {
        view.exposure = None;
        return Ok(None);
    };
    let buffer = match &mut view.exposure {
        Some(buffer) => buffer,
        none => none.insert(frame.device().create_buffer("exposure", BufferDesc::array::<f32>(1))?),
    };
    let adapts = buffer.last_written().is_some() && !matches!(view.sampling, Sampling::Still { .. });
    let pipeline = renderer.pipelines.compute(&EXPOSURE_COMP, &[]);
    let mut exposure = frame.import(buffer);

    let mut pass = frame.pass("exposure");
    let color = pass.read(color, Sampled(COMPUTE));
    let target = if adapts {
        pass.modify(&mut exposure, Storage(COMPUTE))
    } else {
        pass.overwrite(&mut exposure, Storage(COMPUTE))
    };
    pass.record(move |cx| {
        let push = ExposurePush {
            exposure: cx.address(target).into(),
            limits: limits.into(),
            grey,
            rate: if adapts { RATE } else { 1.0 },
            color: renderer.pipelines.bindless.sampled(cx, color)?,
            unused: 0,
        };
        pipeline.dispatch(cx, &push, [1, 1])
    });
    Ok(Some(exposure))
}
