//! Dispatches and draws. Each binds its pipeline, the descriptor set and its push constants first.
//!
//! They are sound because the renderer's passes call them only inside a pass of the matching kind, with push
//! constants that name resources which the pass declared.

use ash::vk;
use bytemuck::Pod;
use cairn_framegraph::{BufferRef, Context};
use cairn_shaders::layout::geometry::COMPUTE_ROW;

use super::Pipelines;
use crate::bindless::PUSH_BYTES;

#[derive(Clone, Copy)]
pub(crate) struct Pipeline<'a> {
    pub(super) owner: &'a Pipelines,
    pub(super) raw: vk::Pipeline,
    pub(super) bind_point: vk::PipelineBindPoint,
}

/// At least `workgroups`, in rows, for a shader that calls `workgroup_index`.
pub(crate) fn rows(workgroups: u32) -> [u32; 2] {
    [workgroups.min(COMPUTE_ROW), workgroups.div_ceil(COMPUTE_ROW)]
}

impl Pipeline<'_> {
    fn bind<P: Pod>(self, cx: &Context<'_>, push: &P) {
        const { assert!(size_of::<P>() <= PUSH_BYTES) };
        let (device, commands, bindless) = (cx.device(), cx.commands(), &self.owner.bindless);
        // SAFETY: the pipeline was made with this layout, and the push constants fit in its range.
        unsafe {
            device.cmd_bind_pipeline(commands, self.bind_point, self.raw);
            device.cmd_bind_descriptor_sets(commands, self.bind_point, bindless.layout, 0, &[bindless.set], &[]);
            device.cmd_push_constants(
                commands,
                bindless.layout,
                vk::ShaderStageFlags::ALL,
                0,
                bytemuck::bytes_of(push),
            );
        }
    }

    pub(crate) fn dispatch(self, cx: &Context<'_>, push: &impl Pod, workgroups: impl Into<[u32; 2]>) {
        let [x, y] = workgroups.into();
        self.bind(cx, push);
        // SAFETY: see the module.
        unsafe { cx.device().cmd_dispatch(cx.commands(), x, y, 1) }
    }

    pub(crate) fn dispatch_indirect(self, cx: &Context<'_>, push: &impl Pod, arguments: BufferRef, offset: u64) {
        self.bind(cx, push);
        // SAFETY: see the module.
        unsafe { cx.device().cmd_dispatch_indirect(cx.commands(), cx.buffer(arguments), offset) }
    }

    pub(crate) fn draw(self, cx: &Context<'_>, push: &impl Pod, vertices: u32, instances: u32) {
        self.bind(cx, push);
        // SAFETY: see the module.
        unsafe { cx.device().cmd_draw(cx.commands(), vertices, instances, 0, 0) }
    }

    pub(crate) fn draw_indirect(self, cx: &Context<'_>, push: &impl Pod, arguments: BufferRef, offset: u64) {
        self.bind(cx, push);
        // SAFETY: see the module.
        unsafe { cx.device().cmd_draw_indirect(cx.commands(), cx.buffer(arguments), offset, 1, 0) }
    }

    pub(crate) fn draw_tasks_indirect(self, cx: &Context<'_>, push: &impl Pod, arguments: BufferRef, offset: u64) {
        let extension = self.owner.mesh_shader.as_ref().expect("only a device with mesh shaders has such a pipeline");
        self.bind(cx, push);
        // SAFETY: see the module.
        unsafe { extension.cmd_draw_mesh_tasks_indirect(cx.commands(), cx.buffer(arguments), offset, 1, 0) }
    }
}
