//! Gathers a view's light behind one address, and lights the G-buffer with it.

use ash::vk;
use cairn_framegraph::{
    BufferDesc, BufferHandle, BufferRef, COMPUTE, Frame, ImageDesc, ImageHandle, Pass, Sampled, Stages, Storage,
    Transfer,
};
use cairn_shaders::layout::lighting::{self as layout, LightingPush, TILE};
use cairn_shaders::{LIGHTING_COMP, Shader};
use glam::{UVec2, Vec4};

use super::geometry::Geometry;
use super::light_grid::LightGrid;
use super::resolve::GBuffer;
use super::shadows::ShadowMaps;
use super::sky::SkyMaps;
use crate::{Environment, Renderer, Result, View};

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

/// What the passes over the G-buffer read.
pub(crate) struct Inputs<'i> {
    pub view: &'i View,
    pub geometry: &'i Geometry,
    pub gbuffer: &'i GBuffer,
    pub lighting: &'i Lighting,
    pub occlusion: Option<ImageHandle>,
}

impl Inputs<'_> {
    /// Adds a pass whose shader includes `lighting/push.glsl`, and returns the image that it fills.
    pub(super) fn pass<'a>(
        &self,
        renderer: &'a Renderer,
        frame: &mut Frame<'a>,
        name: &str,
        shader: &'static Shader,
        lit: Option<&ImageHandle>,
        desc: ImageDesc,
    ) -> ImageHandle {
        let (bindless, pipeline) = (&renderer.pipelines.bindless, renderer.pipelines.compute(shader, &[]));
        let (slices, seed) = (self.view.picture().occlusion_slices, self.view.sampling.seed(self.view.frames));
        let contact = self.view.picture().shadows.is_some_and(|shadows| shadows.contact).into();
        let mut result = frame.image(name, desc);

        let mut pass = frame.pass(name);
        let (view, lighting) =
            (pass.read(&self.geometry.view, Storage(COMPUTE)), self.lighting.read(&mut pass, COMPUTE));
        let images = [Some(self.geometry.depth.sampled()), Some(&self.gbuffer.surface), self.occlusion.as_ref(), lit];
        let images = images.map(|image| image.map(|image| pass.read(image, Sampled(COMPUTE))));
        let target = pass.overwrite(&mut result, Storage(COMPUTE));
        pass.record(move |cx| -> Result<()> {
            let [depth, surface, occlusion, lit] =
                images.map(|image| image.map_or(Ok(0), |image| bindless.sampled(cx, image)));
            let push = LightingPush {
                view: cx.address(view).into(),
                lighting: cx.address(lighting).into(),
                depth: depth?,
                surface: surface?,
                occlusion: occlusion?,
                lit: lit?,
                target: bindless.storage(cx, target)?,
                seed,
                slices,
                contact,
            };
            pipeline.dispatch(cx, &push, tiles(UVec2::new(desc.extent.width, desc.extent.height)))
        });
        result
    }
}

/// Returns the lit colour, with the sky behind it.
pub(crate) fn add<'a>(renderer: &'a Renderer, frame: &mut Frame<'a>, inputs: &Inputs<'_>) -> ImageHandle {
    let size = inputs.view.size;
    inputs.pass(renderer, frame, "lighting", &LIGHTING_COMP, None, ImageDesc::d2(COLOR_FORMAT, size.x, size.y))
}
