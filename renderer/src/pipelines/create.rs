//! From a description to a `VkPipeline`.

use ash::vk::{self, ShaderStageFlags as Stage};
use cairn_framegraph::Device;

use super::{Code, DEPTH_FORMAT, Depth, PipelineDesc};
use crate::Result;

#[derive(Clone, Copy)]
pub(super) struct Made {
    pub raw: vk::Pipeline,
    pub bind_point: vk::PipelineBindPoint,
    /// False if its shaders reach everything by address, which spares the driver binding the set.
    pub has_descriptors: bool,
}

/// Shader modules, which are needed only until their pipeline exists.
struct Modules<'a>(&'a ash::Device, Vec<vk::PipelineShaderStageCreateInfo<'a>>);

impl Drop for Modules<'_> {
    fn drop(&mut self) {
        // SAFETY: no pipeline is being created from them.
        self.1.iter().for_each(|stage| unsafe { self.0.destroy_shader_module(stage.module, None) });
    }
}

pub(super) fn pipeline(
    device: &Device,
    layout: vk::PipelineLayout,
    desc: &PipelineDesc,
    replaced: &Code,
) -> Result<Made> {
    let _zone = cairn_profiling::tracy::zone("compile pipeline");
    let entries: [_; 8] =
        std::array::from_fn(|id| vk::SpecializationMapEntry { constant_id: id as u32, offset: 4 * id as u32, size: 4 });
    let constants = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::bytes_of(&desc.constants));
    let (mut modules, mut has_descriptors) = (Modules(device.raw(), Vec::new()), false);
    for shader in desc.shaders.iter().flatten() {
        let code = replaced.get(shader.0.name).map_or(shader.0.spirv(), Vec::as_slice);
        has_descriptors |= may_name_a_set(code);
        let info = vk::ShaderModuleCreateInfo::default().code(code);
        // SAFETY: the code is valid SPIR-V.
        let module = unsafe { device.raw().create_shader_module(&info, None) }?;
        device.set_name(module, shader.0.name);
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(stage(shader.0.name)).module(module);
        modules.1.push(stage.name(c"main").specialization_info(&constants));
    }

    let (made, bind_point) = if modules.1[0].stage == Stage::COMPUTE {
        let info = vk::ComputePipelineCreateInfo::default().stage(modules.1[0]).layout(layout);
        // SAFETY: the layout is the one that every shader is written for.
        let made = unsafe { device.raw().create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        (made.map_err(|(_, error)| error)?[0], vk::PipelineBindPoint::COMPUTE)
    } else {
        (raster(device.raw(), layout, desc, &modules.1)?, vk::PipelineBindPoint::GRAPHICS)
    };
    device.set_name(made, desc.shaders[0].map_or("", |shader| shader.0.name));
    Ok(Made { raw: made, bind_point, has_descriptors })
}

/// Whether SPIR-V has the words of `OpDecorate _ DescriptorSet _`.
fn may_name_a_set(code: &[u32]) -> bool {
    code.array_windows().any(|words| matches!(words, [0x0004_0047, _, 34]))
}

fn stage(name: &str) -> Stage {
    match name.rsplit('.').next() {
        Some("task") => Stage::TASK_EXT,
        Some("mesh") => Stage::MESH_EXT,
        Some("vert") => Stage::VERTEX,
        Some("frag") => Stage::FRAGMENT,
        _ => Stage::COMPUTE,
    }
}

fn raster(
    device: &ash::Device,
    layout: vk::PipelineLayout,
    desc: &PipelineDesc,
    stages: &[vk::PipelineShaderStageCreateInfo<'_>],
) -> Result<vk::Pipeline> {
    let formats = desc.colors.map(|(format, _)| format);
    let blends = desc.colors.map(|(_, blend)| {
        let (source, target) = blend.unwrap_or_default();
        vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(blend.is_some())
            .src_color_blend_factor(source)
            .src_alpha_blend_factor(source)
            .dst_color_blend_factor(target)
            .dst_alpha_blend_factor(target)
            .color_write_mask(vk::ColorComponentFlags::RGBA)
    });
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats[..desc.color_count()])
        .depth_attachment_format(if desc.depth == Depth::None { vk::Format::UNDEFINED } else { DEPTH_FORMAT });
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends[..desc.color_count()]);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(desc.depth != Depth::None)
        .depth_write_enable(desc.depth == Depth::Write)
        .depth_compare_op(vk::CompareOp::GREATER);
    let vertex_input = vk::PipelineVertexInputStateCreateInfo::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(desc.topology);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(stages)
        .vertex_input_state(&vertex_input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(layout)
        .push_next(&mut rendering);
    // SAFETY: the layout is the one that every shader is written for, and everything that `info` points to is alive.
    let made = unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(made.map_err(|(_, error)| error)?[0])
}
