//! Dispatches and draws. Each binds its pipeline, the descriptor set and its push constants first, and fails if the
//! pipeline cannot be made.
//!
//! They are sound because the renderer's passes call them only inside a pass of the matching kind, with push
//! constants that name resources which the pass declared.

use ash::vk;
use bytemuck::Pod;
use cairn_framegraph::{BufferRef, Context};
use cairn_shaders::layout::geometry::COMPUTE_ROW;

use super::{Made, Pipelines};
use crate::Result;
use crate::bindless::PUSH_BYTES;

#[derive(Clone, Copy)]
pub(crate) struct Pipeline<'a> {
    pub(super) owner: &'a Pipelines,
    pub(super) index: usize,
    /// `None` if it did not exist when it was asked for.
    pub(super) made: Option<Made>,
}

/// At least `workgroups`, in rows, for a shader that calls `workgroup_index`.
pub(crate) fn rows(workgroups: u32) -> [u32; 2] {
    [workgroups.min(COMPUTE_ROW), workgroups.div_ceil(COMPUTE_ROW)]
}

impl Pipeline<'_> {
    fn bind<P: Pod>(self, cx: &Context<'_>, push: &P) -> Result<()> {
        const { assert!(size_of::<P>() <= PUSH_BYTES) };
        let made = self.made.map_or_else(|| self.owner.make(self.index), Ok)?;
        let (device, commands, bindless) = (cx.device(), cx.commands(), &self.owner.bindless);
        // SAFETY: the pipeline was made with this layout, and the push constants fit in its range.
        unsafe {
            device.cmd_bind_pipeline(commands, made.bind_point, made.raw);
            if made.has_descriptors {
                device.cmd_bind_descriptor_sets(commands, made.bind_point, bindless.layout, 0, &[bindless.set], &[]);
            }
            device.cmd_push_constants(
                commands,
                bindless.layout,
                vk::ShaderStageFlags::ALL,
                0,
                bytemuck::bytes_of(push),
            );
        }
        Ok(())
    }

    pub(crate) fn dispatch(self, cx: &Context<'_>, push: &impl Pod, workgroups: impl Into<[u32; 2]>) -> Result<()> {
        let [x, y] = workgroups.into();
        // SAFETY: see the module.
        self.bind(cx, push).map(|()| unsafe { cx.device().cmd_dispatch(cx.commands(), x, y, 1) })
    }

    pub(crate) fn dispatch_indirect(self, cx: &Context<'_>, push: &impl Pod, at: BufferRef, offset: u64) -> Result<()> {
        // SAFETY: see the module.
        self.bind(cx, push).map(|()| unsafe { cx.device().cmd_dispatch_indirect(cx.commands(), cx.buffer(at), offset) })
    }

    pub(crate) fn draw(self, cx: &Context<'_>, push: &impl Pod, vertices: u32) -> Result<()> {
        // SAFETY: see the module.
        self.bind(cx, push).map(|()| unsafe { cx.device().cmd_draw(cx.commands(), vertices, 1, 0, 0) })
    }

    pub(crate) fn draw_indirect(self, cx: &Context<'_>, push: &impl Pod, at: BufferRef, offset: u64) -> Result<()> {
        self.bind(cx, push)?;
        // SAFETY: see the module.
        unsafe { cx.device().cmd_draw_indirect(cx.commands(), cx.buffer(at), offset, 1, 0) };
        Ok(())
    }

    pub(crate) fn draw_tasks_indirect(
        self,
        cx: &Context<'_>,
        push: &impl Pod,
        at: BufferRef,
        offset: u64,
    ) -> Result<()> {
        let extension = self.owner.mesh_shader.as_ref().expect("only a device with mesh shaders has such a pipeline");
        self.bind(cx, push)?;
        // SAFETY: see the module.
        unsafe { extension.cmd_draw_mesh_tasks_indirect(cx.commands(), cx.buffer(at), offset, 1, 0) };
        Ok(())
    }
}
