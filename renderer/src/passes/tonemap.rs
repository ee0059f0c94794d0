//! Exposes and tone maps a picture, and puts it in the host's image.

use ash::vk::{self, Format};
use cairn_framegraph::{BufferHandle, COMPUTE, Frame, ImageDesc, ImageHandle, Sampled, Storage, Transfer};
use cairn_shaders::TONEMAP_COMP;
use cairn_shaders::layout::picture::TonemapPush;
use glam::UVec2;

use super::bloom::Glow;
use super::lighting::{COLOR_FORMAT, tiles};
use crate::{Exposure, Picture, Renderer, Result};

pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    picture: Picture,
    color: &ImageHandle,
    metered: Option<BufferHandle>,
    glow: Glow,
    target: &mut ImageHandle,
) -> Result<()> {
    let (encode, step) = encoding(frame.image_desc(target)?.format);
    let vk::Extent3D { width, height, .. } = frame.image_desc(color)?.extent;
    let bindless = &renderer.pipelines.bindless;
    let pipeline = renderer.pipelines.compute(&TONEMAP_COMP, &[metered.is_some().into(), glow[0].is_some().into()]);
    let mut shown = frame.image("display color", ImageDesc::d2(COLOR_FORMAT, width, height));

    let mut pass = frame.pass("tonemap");
    let color = pass.read(color, Sampled(COMPUTE));
    let metered = metered.map(|buffer| pass.read(&buffer, Storage(COMPUTE)));
    let glow = glow.map(|level| level.map(|image| pass.read(&image, Sampled(COMPUTE))));
    let result = pass.overwrite(&mut shown, Storage(COMPUTE));
    pass.record(move |cx| {
        let mut push = TonemapPush {
            metered: metered.map_or(0, |buffer| cx.address(buffer)).into(),
            exposure: if let Exposure::Fixed(factor) = picture.exposure { factor } else { 1.0 },
            curve: picture.tone_curve as u32,
            color: bindless.sampled(cx, color)?,
            target: bindless.storage(cx, result)?,
            encode: encode.into(),
            step,
            bloom: picture.bloom,
            ..Default::default()
        };
        for (index, level) in push.glow.iter_mut().zip(glow.into_iter().flatten()) {
            *index = bindless.sampled(cx, level)?;
        }
        pipeline.dispatch(cx, &push, tiles(UVec2::new(width, height)))
    });
    blit(frame, &shown, target);
    Ok(())
}

/// Whether the shader must apply the sRGB curve for an image of this format, and the step between its values.
fn encoding(format: Format) -> (bool, f32) {
    match format {
        Format::R8G8B8A8_SRGB | Format::B8G8R8A8_SRGB | Format::A8B8G8R8_SRGB_PACK32 => (false, 1.0 / 255.0),
        Format::R16G16B16A16_SFLOAT | Format::R32G32B32A32_SFLOAT | Format::B10G11R11_UFLOAT_PACK32 => (false, 0.0),
        Format::A2B10G10R10_UNORM_PACK32 | Format::A2R10G10B10_UNORM_PACK32 => (true, 1.0 / 1023.0),
        Format::R16G16B16A16_UNORM => (true, 0.0),
        _ => (true, 1.0 / 255.0),
    }
}

/// Compute shaders cannot write most swapchain images. A blit converts to any format, and scales too.
fn blit(frame: &mut Frame<'_>, source: &ImageHandle, target: &mut ImageHandle) {
    let mut pass = frame.pass("blit");
    let (source, target) = (pass.read(source, Transfer), pass.overwrite(target, Transfer));
    pass.record(move |cx| {
        let corners = |image| {
            let vk::Extent3D { width, height, .. } = cx.extent(image);
            [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }]
        };
        let region = vk::ImageBlit {
            src_subresource: cx.layers(source),
            src_offsets: corners(source),
            dst_subresource: cx.layers(target),
            dst_offsets: corners(target),
        };
        let filter = if region.src_offsets == region.dst_offsets { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
        let (from, to) = (cx.image(source), cx.image(target));
        // SAFETY: both are declared, the regions are the whole images, and every device can blit from this source.
        unsafe {
            cx.device().cmd_blit_image(cx.commands(), from, cx.layout(source), to, cx.layout(target), &[region], filter)
        }
    });
}
