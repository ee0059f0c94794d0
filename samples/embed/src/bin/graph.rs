//! The frame graph alone: a compute pass makes triangles, a multisampled pass draws them, and a blit shows them.

use anyhow::Result;
use ash::vk;
use cairn_embed::{DeviceRecipe, Flags, Pipeline, Program};
use cairn_framegraph::*;
use clap::Parser;

const TRIANGLES: usize = 24;
const COLOR: vk::Format = vk::Format::R8G8B8A8_SRGB;
const SAMPLES: vk::SampleCountFlags = vk::SampleCountFlags::TYPE_4;

struct Ring {
    make: Pipeline,
    draw: Pipeline,
}

impl Program for Ring {
    type Setup = ();

    fn create_device((): &mut (), recipe: DeviceRecipe<'_>) -> Result<(ash::Device, Features)> {
        let mut v12 =
            vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true).buffer_device_address(true);
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default().synchronization2(true).dynamic_rendering(true);
        let extensions: Vec<_> = recipe.extensions.iter().map(|name| name.as_ptr()).collect();
        let info = recipe.info.enabled_extension_names(&extensions).push_next(&mut v12).push_next(&mut v13);
        // SAFETY: every Vulkan 1.3 device has these features.
        let device = unsafe { recipe.instance.create_device(recipe.physical, &info, None) }?;
        Ok((device, Features { device_address: true, ..Features::default() }))
    }

    fn new((): (), device: &Device) -> Result<Self> {
        Ok(Self { make: Pipeline::ring(device)?, draw: Pipeline::triangles(device, COLOR, SAMPLES)? })
    }

    fn draw<'a>(&'a mut self, frame: &mut Frame<'a>, target: &mut ImageHandle, seconds: f32) -> Result<()> {
        let Self { make, draw } = self;
        let vk::Extent3D { width, height, .. } = frame.image_desc(target)?.extent;
        let mut vertices = frame.buffer("vertices", BufferDesc::array::<cairn_embed::Vertex>(3 * TRIANGLES));
        let mut samples = frame.image("samples", ImageDesc::d2(COLOR, width, height).samples(SAMPLES));
        let mut depth = frame.image("depth", ImageDesc::d2(vk::Format::D32_SFLOAT, width, height).samples(SAMPLES));
        let mut color = frame.image("color", ImageDesc::d2(COLOR, width, height));

        let mut pass = frame.pass("make ring").prefer(Queue::AsyncCompute);
        let output = pass.overwrite(&mut vertices, Storage(COMPUTE));
        pass.record(move |cx| make.dispatch(cx, output, seconds, width as f32 / height as f32));

        let mut pass = frame.pass("draw ring");
        let input = pass.read(&vertices, Vertex);
        let samples = pass.color(&mut samples, Load::Clear([0.0, 0.0, 0.0, 1.0]));
        pass.resolve(samples, &mut color);
        pass.depth(&mut depth, DepthLoad::Clear(0.0));
        pass.record(move |cx| draw.draw(cx, input));

        let mut pass = frame.pass("show");
        let (from, to) = (pass.read(&color, Transfer), pass.overwrite(target, Transfer));
        pass.record(move |cx| {
            let all = [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }];
            let region = vk::ImageBlit {
                src_subresource: cx.layers(from),
                src_offsets: all,
                dst_subresource: cx.layers(to),
                dst_offsets: all,
            };
            let [(from, from_layout), (to, to_layout)] = [from, to].map(|image| (cx.image(image), cx.layout(image)));
            // SAFETY: both images are declared, and of one size.
            unsafe {
                cx.device().cmd_blit_image(
                    cx.commands(),
                    from,
                    from_layout,
                    to,
                    to_layout,
                    &[region],
                    vk::Filter::NEAREST,
                )
            }
        });
        Ok(())
    }
}

fn main() -> Result<()> {
    cairn_embed::run::<Ring>(&Flags::parse(), ())
}
