//! The engine's pipelines. The graph has no say in how they, or descriptors, are made.

use std::io::Cursor;

use anyhow::Result;
use ash::vk;
use cairn_framegraph::{BufferRef, Context, Device};

/// What `triangles.vert` reads.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// The position in clip space.
    pub clip: [f32; 4],
    /// Linear RGBA.
    pub color: [f32; 4],
}

macro_rules! shader {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

/// A pipeline that is destroyed once the GPU is done with it.
pub struct Pipeline {
    device: Device,
    modules: Vec<vk::ShaderModule>,
    layout: vk::PipelineLayout,
    raw: vk::Pipeline,
}

impl Pipeline {
    fn with_layout(device: &Device) -> Result<Self> {
        let push = [vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::COMPUTE, offset: 0, size: 16 }];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&push);
        // SAFETY: every device allows push constants of this size.
        let layout = unsafe { device.raw().create_pipeline_layout(&info, None) }?;
        Ok(Self { device: device.clone(), modules: Vec::new(), layout, raw: vk::Pipeline::null() })
    }

    fn stage(
        &mut self,
        stage: vk::ShaderStageFlags,
        spirv: &[u8],
    ) -> Result<vk::PipelineShaderStageCreateInfo<'static>> {
        let code = ash::util::read_spv(&mut Cursor::new(spirv))?;
        // SAFETY: the code is what shaderc made of the engine's shaders.
        let module = unsafe {
            self.device.raw().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)
        }?;
        self.modules.push(module);
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    }

    /// The pipeline of `ring.comp`.
    pub fn ring(device: &Device) -> Result<Self> {
        let mut this = Self::with_layout(device)?;
        let stage = this.stage(vk::ShaderStageFlags::COMPUTE, shader!("ring.comp"))?;
        let info = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(this.layout)];
        // SAFETY: the layout has the shader's push constants.
        this.raw =
            unsafe { device.raw().create_compute_pipelines(Default::default(), &info, None) }.map_err(|e| e.1)?[0];
        Ok(this)
    }

    /// Draws coloured triangles against reversed `D32_SFLOAT` depth.
    pub fn triangles(device: &Device, color: vk::Format, samples: vk::SampleCountFlags) -> Result<Self> {
        let mut this = Self::with_layout(device)?;
        let stages = [
            this.stage(vk::ShaderStageFlags::VERTEX, shader!("triangles.vert"))?,
            this.stage(vk::ShaderStageFlags::FRAGMENT, shader!("triangles.frag"))?,
        ];
        let bindings = [vk::VertexInputBindingDescription::default().stride(size_of::<Vertex>() as u32)];
        let format = vk::Format::R32G32B32A32_SFLOAT;
        let attributes = [0, 1].map(|location| vk::VertexInputAttributeDescription {
            location,
            binding: 0,
            format,
            offset: 16 * location,
        });
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        // The graph sets the viewport and scissor.
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::GREATER);
        let opaque = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let (blend, colors) = (vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque), [color]);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(vk::Format::D32_SFLOAT);
        let info = [vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .dynamic_state(&dynamic)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(this.layout)
            .push_next(&mut formats)];
        // SAFETY: everything that `info` points to is alive, and it needs no optional feature.
        this.raw =
            unsafe { device.raw().create_graphics_pipelines(Default::default(), &info, None) }.map_err(|e| e.1)?[0];
        Ok(this)
    }

    /// Fills `vertices` with a ring of triangles. For [`Pipeline::ring`].
    pub fn dispatch(&self, cx: &Context<'_>, vertices: BufferRef, seconds: f32, aspect: f32) {
        let push = [cx.address(vertices), bytemuck::cast([seconds, aspect])];
        // SAFETY: the shader writes three vertices a workgroup, which the buffer has room for.
        unsafe {
            cx.device().cmd_bind_pipeline(cx.commands(), vk::PipelineBindPoint::COMPUTE, self.raw);
            cx.device().cmd_push_constants(
                cx.commands(),
                self.layout,
                vk::ShaderStageFlags::COMPUTE,
                0,
                bytemuck::bytes_of(&push),
            );
            cx.device().cmd_dispatch(cx.commands(), vertex_count(cx, vertices) / 3, 1, 1);
        }
    }

    /// Draws all of `vertices`. For [`Pipeline::triangles`].
    pub fn draw(&self, cx: &Context<'_>, vertices: BufferRef) {
        // SAFETY: the graph has begun rendering, and the draw stays within the buffer.
        unsafe {
            cx.device().cmd_bind_pipeline(cx.commands(), vk::PipelineBindPoint::GRAPHICS, self.raw);
            cx.device().cmd_bind_vertex_buffers(cx.commands(), 0, &[cx.buffer(vertices)], &[0]);
            cx.device().cmd_draw(cx.commands(), vertex_count(cx, vertices), 1, 0, 0);
        }
    }
}

fn vertex_count(cx: &Context<'_>, vertices: BufferRef) -> u32 {
    (cx.size(vertices) / size_of::<Vertex>() as u64) as u32
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let (modules, layout, raw) = (std::mem::take(&mut self.modules), self.layout, self.raw);
        // SAFETY: the GPU is done with them by then. A null pipeline is ignored.
        self.device.retire(move |device| unsafe {
            device.destroy_pipeline(raw, None);
            device.destroy_pipeline_layout(layout, None);
            modules.into_iter().for_each(|module| device.destroy_shader_module(module, None));
        });
    }
}
