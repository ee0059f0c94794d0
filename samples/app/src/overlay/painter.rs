//! Draws egui's triangles as one pass of a frame.

use anyhow::Result;
use ash::vk;
use cairn_framegraph::{Buffer, BufferDesc, Device, FRAGMENT, Frame, ImageHandle, Load, Storage, VERTEX};
use cairn_shaders::{
    OVERLAY_FRAG, OVERLAY_VERT,
    layout::overlay::{OverlayPush, OverlayVertex},
};
use egui::{ClippedPrimitive, Color32, ImageData, Rect, TextureId, TexturesDelta, epaint::Primitive};
use glam::{UVec2, Vec2, uvec2};

const STAGES: vk::ShaderStageFlags =
    vk::ShaderStageFlags::from_raw(vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw());

/// Keeps egui's last picture, and draws it into any number of frames. Its only texture is the font atlas.
pub(super) struct Painter {
    pipeline: Pipeline,
    gamma: f32,
    pixels_per_point: f32,
    vertices: Vec<OverlayVertex>,
    indices: Vec<u32>,
    /// The clip rectangle of each run of indices, and its length.
    runs: Vec<(Rect, u32)>,
    atlas: Vec<Color32>,
    atlas_size: UVec2,
    /// `None` until a frame that uploads the atlas as it now is has been declared.
    uploaded: Option<Buffer>,
}

impl Painter {
    pub(super) fn new(device: &Device, format: vk::Format) -> Result<Self> {
        let is_srgb =
            [vk::Format::R8G8B8A8_SRGB, vk::Format::B8G8R8A8_SRGB, vk::Format::A8B8G8R8_SRGB_PACK32].contains(&format);
        Ok(Self {
            pipeline: Pipeline::new(device, format)?,
            gamma: if is_srgb { 2.2 } else { 1.0 },
            pixels_per_point: 1.0,
            vertices: Vec::new(),
            indices: Vec::new(),
            runs: Vec::new(),
            atlas: Vec::new(),
            atlas_size: UVec2::ZERO,
            uploaded: None,
        })
    }

    /// Takes a new picture.
    pub(super) fn set(&mut self, primitives: &[ClippedPrimitive], textures: &TexturesDelta, pixels_per_point: f32) {
        for (_, delta) in textures.set.iter().filter(|(id, _)| *id == TextureId::default()) {
            let ImageData::Color(image) = &delta.image;
            if delta.is_whole() {
                self.atlas_size = uvec2(image.width() as u32, image.height() as u32);
                self.atlas.resize(image.pixels.len(), Color32::TRANSPARENT);
            }
            let [left, top] = delta.pos.unwrap_or_default();
            let rows = self.atlas.chunks_mut(self.atlas_size.x as usize).skip(top);
            for (row, pixels) in rows.zip(image.pixels.chunks(image.width().max(1))) {
                row[left..][..pixels.len()].copy_from_slice(pixels);
            }
            self.uploaded = None;
        }

        self.pixels_per_point = pixels_per_point;
        self.vertices.clear();
        self.indices.clear();
        self.runs.clear();
        for clipped in primitives {
            let Primitive::Mesh(mesh) = &clipped.primitive else { continue };
            let first = self.vertices.len() as u32;
            self.vertices.extend_from_slice(bytemuck::cast_slice(&mesh.vertices));
            self.indices.extend(mesh.indices.iter().map(|index| first + index));
            self.runs.push((clipped.clip_rect, mesh.indices.len() as u32));
        }
    }

    /// Adds the pass that draws the picture over `target`.
    pub(super) fn paint<'a>(&'a mut self, frame: &mut Frame<'a>, target: &mut ImageHandle) -> Result<()> {
        if self.indices.is_empty() {
            return Ok(());
        }
        let Self { pipeline, uploaded, runs, pixels_per_point, .. } = self;
        let atlas = match uploaded {
            Some(buffer) => frame.import(buffer),
            None => {
                let desc = BufferDesc::array::<Color32>(self.atlas.len());
                let buffer = frame.device().create_buffer("overlay atlas", desc)?;
                let mut atlas = frame.import(&buffer);
                frame.upload(&mut atlas, 0, bytemuck::cast_slice(&self.atlas))?;
                *uploaded = Some(buffer);
                frame.on_abandon(|| *uploaded = None);
                atlas
            }
        };
        let vertices = frame.stage_bytes(bytemuck::cast_slice(&self.vertices))?;
        let indices = frame.stage_bytes(bytemuck::cast_slice(&self.indices))?;
        let (atlas_size, gamma, scale) = (self.atlas_size, self.gamma, *pixels_per_point);

        let mut pass = frame.pass("overlay");
        let atlas = pass.read(&atlas, Storage(VERTEX | FRAGMENT));
        pass.color(target, Load::Keep);
        pass.record(move |cx| {
            let (device, commands) = (cx.device(), cx.commands());
            let size = Vec2::new(cx.render_area().width as f32, cx.render_area().height as f32);
            let (vertices, atlas) = (vertices.address.into(), cx.address(atlas).into());
            let push = OverlayPush { vertices, atlas, atlas_size, screen: size / scale, gamma, padding: 0 };
            // SAFETY: rendering has begun with the pipeline's format, and the runs cover the staged indices, which
            // refer to the staged vertices.
            unsafe {
                device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline.raw);
                device.cmd_push_constants(commands, pipeline.layout, STAGES, 0, bytemuck::bytes_of(&push));
                device.cmd_bind_index_buffer(commands, indices.buffer, indices.offset, vk::IndexType::UINT32);
                let mut first = 0;
                for &(clip, count) in runs.iter() {
                    device.cmd_set_scissor(commands, 0, &[scissor(clip * scale, size)]);
                    device.cmd_draw_indexed(commands, count, 1, first, 0, 0);
                    first += count;
                }
            }
        });
        Ok(())
    }
}

fn scissor(pixels: Rect, size: Vec2) -> vk::Rect2D {
    let [min, max] =
        [pixels.min, pixels.max].map(|at| Vec2::new(at.x, at.y).round().clamp(Vec2::ZERO, size).as_uvec2());
    let extent = max.saturating_sub(min);
    vk::Rect2D {
        offset: vk::Offset2D { x: min.x as i32, y: min.y as i32 },
        extent: vk::Extent2D { width: extent.x, height: extent.y },
    }
}

struct Pipeline {
    device: Device,
    modules: [vk::ShaderModule; 2],
    layout: vk::PipelineLayout,
    raw: vk::Pipeline,
}

impl Pipeline {
    fn new(device: &Device, format: vk::Format) -> Result<Self> {
        let (modules, layout, raw) = Default::default();
        let mut made = Self { device: device.clone(), modules, layout, raw };
        let device = device.raw();
        for (module, shader) in made.modules.iter_mut().zip([&OVERLAY_VERT, &OVERLAY_FRAG]) {
            let info = vk::ShaderModuleCreateInfo::default().code(shader.spirv());
            // SAFETY: the build made this code.
            *module = unsafe { device.create_shader_module(&info, None) }?;
        }
        let push = [vk::PushConstantRange { stage_flags: STAGES, offset: 0, size: size_of::<OverlayPush>() as u32 }];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&push);
        // SAFETY: every device has room for these push constants.
        made.layout = unsafe { device.create_pipeline_layout(&info, None) }?;

        let stage =
            |stage, module| vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
        let stages = [
            stage(vk::ShaderStageFlags::VERTEX, made.modules[0]),
            stage(vk::ShaderStageFlags::FRAGMENT, made.modules[1]),
        ];
        let over = [vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(true)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .color_write_mask(vk::ColorComponentFlags::R | vk::ColorComponentFlags::G | vk::ColorComponentFlags::B)];
        let formats = [format];
        let info = vk::GraphicsPipelineCreateInfo {
            p_vertex_input_state: &Default::default(),
            p_input_assembly_state: &vk::PipelineInputAssemblyStateCreateInfo::default()
                .topology(vk::PrimitiveTopology::TRIANGLE_LIST),
            p_viewport_state: &vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1),
            p_rasterization_state: &vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0),
            p_multisample_state: &vk::PipelineMultisampleStateCreateInfo::default()
                .rasterization_samples(vk::SampleCountFlags::TYPE_1),
            p_color_blend_state: &vk::PipelineColorBlendStateCreateInfo::default().attachments(&over),
            p_dynamic_state: &vk::PipelineDynamicStateCreateInfo::default()
                .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]),
            layout: made.layout,
            ..Default::default()
        };
        let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&formats);
        let info = info.stages(&stages).push_next(&mut rendering);
        // SAFETY: the values borrowed in the `let` of `info` live to the end of this function.
        let pipelines = unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        made.raw = pipelines.map_err(|(_, error)| error)?[0];
        Ok(made)
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let Self { modules, layout, raw, .. } = *self;
        // SAFETY: the GPU has finished with them by then, and null handles are ignored.
        self.device.retire(move |device| unsafe {
            device.destroy_pipeline(raw, None);
            device.destroy_pipeline_layout(layout, None);
            modules.into_iter().for_each(|module| device.destroy_shader_module(module, None));
        });
    }
}
