//! Temporal anti-aliasing.

use ash::vk::ImageUsageFlags as Usage;
use cairn_framegraph::{COMPUTE, Frame, History, Image, ImageDesc, ImageHandle, Sampled, Storage};
use cairn_shaders::ANTIALIAS_COMP;
use cairn_shaders::layout::picture::AntialiasPush;

use super::geometry::Geometry;
use super::lighting::{COLOR_FORMAT, tiles};
use crate::view::Sampling;
use crate::{Renderer, Result, View};

/// The last result, and how far each of its pixels can be trusted.
pub(crate) type Memory = Option<[History<Image>; 2]>;

/// Returns `color` blended with the view's earlier frames, or as it is if the view has that off.
pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    view: &mut View,
    color: ImageHandle,
    geometry: &Geometry,
    motion: &ImageHandle,
) -> Result<ImageHandle> {
    if !view.picture().antialiasing {
        view.history = None;
        return Ok(color);
    }
    let (bindless, size, depth) = (&renderer.pipelines.bindless, view.size, geometry.depth.sampled());
    let desc = ImageDesc::d2(COLOR_FORMAT, size.x, size.y);
    let kept = desc.usage(Usage::SAMPLED | Usage::STORAGE);
    let [history, trust] = view.history.get_or_insert_with(|| ["color history", "history trust"].map(History::new));
    let (mut history, mut trust) = (frame.history(history, kept)?, frame.history(trust, kept)?);
    let (is_still, frames) = match view.sampling {
        Sampling::Still { index, .. } => (true, index),
        _ => (false, history.valid.into()),
    };
    let pipeline = renderer.pipelines.compute(&ANTIALIAS_COMP, &[is_still.into()]);
    let mut result = frame.image("smooth color", desc);

    let mut pass = frame.pass("antialias");
    let view = pass.read(&geometry.view, Storage(COMPUTE));
    let sources =
        [&color, depth, motion, &history.previous, &trust.previous].map(|image| pass.read(image, Sampled(COMPUTE)));
    let targets =
        [&mut history.current, &mut trust.current, &mut result].map(|image| pass.overwrite(image, Storage(COMPUTE)));
    pass.record(move |cx| {
        let [color, depth, motion, previous, previous_trust] = sources.map(|image| bindless.sampled(cx, image));
        let [history, trust, target] = targets.map(|image| bindless.storage(cx, image));
        let push = AntialiasPush {
            view: cx.address(view).into(),
            color: color?,
            depth: depth?,
            motion: motion?,
            previous: previous?,
            previous_trust: previous_trust?,
            history: history?,
            trust: trust?,
            target: target?,
            frames,
            unused: 0,
        };
        pipeline.dispatch(cx, &push, tiles(size))
    });
    Ok(result)
}
