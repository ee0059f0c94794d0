//! Gathers a view's light behind one address, and lights the G-buffer with it.

use ash::vk;
use cairn_framegraph::{
    BufferDesc, BufferHandle, BufferRef, COMPUTE, Frame, ImageDesc, ImageHandle, Pass, Sampled, Stages, Storage,
    Transfer,
};
use cairn_shaders::LIGHTING_COMP;
use cairn_shaders::layout::lighting::{self as layout, LightingPush, TILE};
use glam::{UVec2, Vec4};

use super::geometry::Geometry;
use super::light_grid::LightGrid;
use super::resolve::GBuffer;
use super::shadows::ShadowMaps;
use super::sky::SkyMaps;
use crate::{Environment, Renderer, Result};

/// Linear radiance. Alpha is the share of it that is to be exposed and tone mapped; the rest is shown as it is.
pub(crate) const COLOR_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

/// The workgroups that cover an image.
pub(crate) fn tiles(size: UVec2) -> UVec2 {
    (size + TILE - 1) / TILE
}

/// All that `shade` in `lib/lighting.glsl` reaches.
pub(crate) struct Lighting {
    constants: BufferHandle,
    sky: SkyMaps,
    shadows: ShadowMaps,
    lights: Option<LightGrid>,
}

impl Lighting {
    /// Adds the pass that writes the constants.
    pub(crate) fn gather<'a>(
        renderer: &'a Renderer,
        frame: &mut Frame<'a>,
        geometry: &Geometry,
        environment: &Environment,
        sky: SkyMaps,
        shadows: ShadowMaps,
        lights: Option<LightGrid>,
    ) -> Self {
        let view = &geometry.constants;
        let (haze, haze_falloff) = environment.haze(view.cell.y);
        let mut values = layout::Lighting {
            sky: sky.sky,
            eye: view.eye,
            background: environment.background.map_or(Vec4::ZERO, |color| color.extend(1.0)),
            cell: view.cell,
            offset: view.offset,
            grid: lights.as_ref().map(|lights| lights.layout).unwrap_or_default(),
            haze,
            haze_falloff,
            lod_slack: view.lod_error / view.pixels_per_unit,
            ..Default::default()
        };
        let mut constants = frame.buffer("lighting", BufferDesc::array::<layout::Lighting>(1));
        // Only a pass that declares an image learns its descriptor.
        let mut pass = frame.pass("gather lighting");
        let target = pass.overwrite(&mut constants, Transfer);
        let ambient = pass.read(&sky.ambient, Storage(COMPUTE));
        let mut read = |image: &ImageHandle| pass.read(image, Sampled(COMPUTE));
        let (reflections, image) = (read(&sky.reflections), sky.image.as_ref().map(&mut read));
        let cascades = shadows.each_ref().map(|map| map.as_ref().map(|(cascade, map)| (*cascade, read(map))));
        pass.record(move |cx| -> Result<()> {
            let index = |image| renderer.pipelines.bindless.sampled(cx, image);
            (values.reflections, values.sky.image) = (index(reflections)?, image.map_or(Ok(0), index)?);
            values.ambient = cx.address(ambient).into();
            for (cascade, map) in cascades.into_iter().flatten() {
                values.cascades[values.cascade_count as usize] = layout::Cascade { image: index(map)?, ..cascade };
                values.cascade_count += 1;
            }
            // SAFETY: the buffer is declared, and has the size of this struct.
            unsafe { cx.device().cmd_update_buffer(cx.commands(), cx.buffer(target), 0, bytemuck::bytes_of(&values)) };
            Ok(())
        });
        Self { constants, sky, shadows, lights }
    }

    /// Declares all of it. The result's address is the first argument of `shade`.
    pub(crate) fn read(&self, pass: &mut Pass<'_, '_>, stages: Stages) -> BufferRef {
        let maps = self.shadows.iter().flatten().map(|(_, map)| map);
        for image in maps.chain(&self.sky.image).chain([&self.sky.reflections]) {
            pass.read(image, Sampled(stages));
        }
        for buffer in self.lights.iter().flat_map(|lights| &lights.buffers).chain([&self.sky.ambient]) {
            pass.read(buffer, Storage(stages));
        }
        pass.read(&self.constants, Storage(stages))
    }
}

/// Returns the lit colour, with the sky behind it.
pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    geometry: &Geometry,
    gbuffer: &GBuffer,
    lighting: &Lighting,
    occlusion: Option<&ImageHandle>,
) -> Result<ImageHandle> {
    let (bindless, size) = (&renderer.pipelines.bindless, geometry.constants.size);
    let pipeline = renderer.pipelines.compute(&LIGHTING_COMP, &[])?;
    let mut color = frame.image("color", ImageDesc::d2(COLOR_FORMAT, size.x, size.y));

    let mut pass = frame.pass("lighting");
    let (view, lighting) = (pass.read(&geometry.view, Storage(COMPUTE)), lighting.read(&mut pass, COMPUTE));
    let [depth, surface] = [geometry.depth.sampled(), &gbuffer.surface].map(|image| pass.read(image, Sampled(COMPUTE)));
    let occlusion = occlusion.map(|image| pass.read(image, Sampled(COMPUTE)));
    let target = pass.overwrite(&mut color, Storage(COMPUTE));
    pass.record(move |cx| -> Result<()> {
        let push = LightingPush {
            view: cx.address(view).into(),
            lighting: cx.address(lighting).into(),
            depth: bindless.sampled(cx, depth)?,
            surface: bindless.sampled(cx, surface)?,
            occlusion: occlusion.map_or(Ok(0), |image| bindless.sampled(cx, image))?,
            color: bindless.storage(cx, target)?,
            slices: occlusion.is_some().into(),
            seed: 0,
        };
        pipeline.dispatch(cx, &push, tiles(size));
        Ok(())
    });
    Ok(color)
}
