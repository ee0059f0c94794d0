//! The glow around what is bright: ever smaller and softer copies of the picture.

use cairn_framegraph::{COMPUTE, Frame, ImageDesc, ImageHandle, Sampled, Storage};
use cairn_shaders::BLOOM_COMP;
use cairn_shaders::layout::picture::{BLOOM_LEVELS, BLOOM_SHRINK, BloomPush};
use glam::UVec2;

use super::lighting::{COLOR_FORMAT, tiles};
use crate::{Picture, Renderer, Result};

/// The largest first, or none if bloom is off.
pub(crate) type Glow = [Option<ImageHandle>; BLOOM_LEVELS as usize];

pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    picture: Picture,
    color: &ImageHandle,
) -> Result<Glow> {
    let mut glow = Glow::default();
    if picture.bloom == 0.0 {
        return Ok(glow);
    }
    let (bindless, pipeline) = (&renderer.pipelines.bindless, renderer.pipelines.compute(&BLOOM_COMP, &[]));
    let (extent, mut larger) = (frame.image_desc(color)?.extent, color);
    let mut size = UVec2::new(extent.width, extent.height);
    for level in &mut glow {
        size = (size + BLOOM_SHRINK - 1) / BLOOM_SHRINK;
        let smaller = level.insert(frame.image("glow", ImageDesc::d2(COLOR_FORMAT, size.x, size.y)));
        let mut pass = frame.pass("bloom");
        let (source, target) = (pass.read(larger, Sampled(COMPUTE)), pass.overwrite(&mut *smaller, Storage(COMPUTE)));
        pass.record(move |cx| {
            let push = BloomPush { size, source: bindless.sampled(cx, source)?, target: bindless.storage(cx, target)? };
            pipeline.dispatch(cx, &push, tiles(size))
        });
        larger = smaller;
    }
    Ok(glow)
}
