//! Turns a batch of a plan into commands.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::Arc,
};

use ash::vk;
use bumpalo::{Bump, collections::Vec as ArenaVec};

use crate::{
    Commands, Context, Device, Error, Observer, PassInfo, Result,
    compile::{Batch, Plan, Scope, Step, Transition, at_step, span},
    context::{Body, Undeclared},
    declare::{Attachment, Declarations, NONE, Name, Raster, Verb},
    format,
    transient::Binding,
};

/// A NaN as a float, and far out of range as an index.
const POISON: u32 = 0xffde_adff;

/// Why recording stopped.
enum Stop {
    Error(Error),
    Panic(Box<dyn std::any::Any + Send>),
}

/// Each `unsafe` call here is sound because the command buffer is being recorded, and the plan and binding were made
/// for these declarations on this device.
pub(crate) struct Recorder<'r, 'a> {
    device: &'r Device,
    declared: &'r Declarations,
    plan: &'r Plan,
    binding: &'r Binding,
    observers: &'r [Arc<dyn Observer>],
    bodies: &'r mut [Option<&'a mut dyn Body>],
    commands: Commands,
    /// The innermost open scope.
    scope: u32,
    images: ArenaVec<'a, vk::ImageMemoryBarrier2<'static>>,
    buffers: ArenaVec<'a, vk::BufferMemoryBarrier2<'static>>,
    colors: ArenaVec<'a, vk::RenderingAttachmentInfo<'static>>,
}

impl<'r, 'a> Recorder<'r, 'a> {
    pub(crate) fn new(
        device: &'r Device,
        declared: &'r Declarations,
        (plan, binding): (&'r Plan, &'r Binding),
        observers: &'r [Arc<dyn Observer>],
        bodies: &'r mut [Option<&'a mut dyn Body>],
        arena: &'a Bump,
        frame: u64,
    ) -> Self {
        let commands = Commands { buffer: vk::CommandBuffer::null(), queue: crate::Queue::Graphics, frame };
        let (images, buffers, colors) = (ArenaVec::new_in(arena), ArenaVec::new_in(arena), ArenaVec::new_in(arena));
        Self { device, declared, plan, binding, observers, bodies, commands, scope: NONE, images, buffers, colors }
    }

    /// Records a batch into a command buffer that has begun.
    pub(crate) fn batch(&mut self, batch: &Batch, buffer: vk::CommandBuffer) -> Result<()> {
        self.commands = Commands { buffer, queue: batch.queue, ..self.commands };
        self.observers.iter().for_each(|observer| observer.commands_begin(&self.commands));
        let result = self.plan.steps_of(batch).try_for_each(|(index, step)| self.step(index, step));
        self.leave_scopes(NONE);
        self.observers.iter().rev().for_each(|observer| observer.commands_end(&self.commands));
        result.map_err(|stop| match stop {
            Stop::Error(error) => error,
            Stop::Panic(payload) => resume_unwind(payload),
        })
    }

    fn step(&mut self, index: u32, step: &Step) -> Result<(), Stop> {
        let plan = self.plan;
        let passes = &plan.order[span(&step.passes)];
        // A scope's time should not include the barrier of the pass that follows it.
        self.leave_scopes(passes.first().map_or(NONE, |&pass| self.declared.passes[pass as usize].scope));
        if step.has_barrier() {
            for transition in &plan.transitions[span(&step.transitions)] {
                self.add_transition(transition, transition.src, transition.dst);
            }
            self.barrier(step.src, step.dst);
        }
        passes.iter().try_for_each(|&pass| self.pass(pass as usize))?;
        if !plan.poisons.is_empty() {
            self.poison(index);
        }
        if !step.releases.is_empty() {
            for &release in &plan.releases[span(&step.releases)] {
                let transition = &plan.transitions[release as usize];
                self.add_transition(transition, transition.release.unwrap_or_default().1, Scope::default());
            }
            self.barrier(Scope::default(), Scope::default());
        }
        Ok(())
    }

    #[inline]
    fn add_transition(&mut self, transition: &Transition, src: Scope, dst: Scope) {
        let ((src_stage_mask, src_access_mask), (dst_stage_mask, dst_access_mask)) = (src.to_vk(), dst.to_vk());
        let family = |step: u32| self.device.queue(self.plan.steps[step as usize].queue).family;
        let (src_queue_family_index, dst_queue_family_index) = match transition.release {
            Some((step, _)) => (family(step), family(transition.step)),
            None => (vk::QUEUE_FAMILY_IGNORED, vk::QUEUE_FAMILY_IGNORED),
        };
        let physical = &self.binding.physical[transition.resource as usize];
        match self.declared.desc(transition.resource).image() {
            Some(desc) => self.images.push(vk::ImageMemoryBarrier2 {
                src_stage_mask,
                src_access_mask,
                dst_stage_mask,
                dst_access_mask,
                old_layout: transition.old,
                new_layout: transition.new,
                src_queue_family_index,
                dst_queue_family_index,
                image: physical.image,
                subresource_range: transition.range.to_vk(desc.aspects()),
                ..Default::default()
            }),
            None => self.buffers.push(vk::BufferMemoryBarrier2 {
                src_stage_mask,
                src_access_mask,
                dst_stage_mask,
                dst_access_mask,
                src_queue_family_index,
                dst_queue_family_index,
                buffer: physical.buffer,
                size: vk::WHOLE_SIZE,
                ..Default::default()
            }),
        }
    }

    /// Records the transitions added so far, with a global barrier unless `src` is empty.
    #[inline]
    fn barrier(&mut self, src: Scope, dst: Scope) {
        let ((src_stage_mask, src_access_mask), (dst_stage_mask, dst_access_mask)) = (src.to_vk(), dst.to_vk());
        let global = [vk::MemoryBarrier2 {
            src_stage_mask,
            src_access_mask,
            dst_stage_mask,
            dst_access_mask,
            ..Default::default()
        }];
        let info = vk::DependencyInfo::default()
            .memory_barriers(if src.is_empty() { &[] } else { &global })
            .image_memory_barriers(&self.images)
            .buffer_memory_barriers(&self.buffers);
        // SAFETY: see the type.
        unsafe { self.device.raw().cmd_pipeline_barrier2(self.commands.buffer, &info) };
        self.images.clear();
        self.buffers.clear();
    }

    fn poison(&mut self, step: u32) {
        for slot in at_step(&self.plan.poisons, step).map(|slot| &self.plan.slots[slot as usize]) {
            let Some(cover) = &self.binding.covers[slot.heap as usize] else { continue };
            let (buffer, size) = (cover.physical.buffer, slot.size.next_multiple_of(4));
            self.barrier(Scope::ALL_WRITES, Scope::ALL);
            // SAFETY: see the type. The slot lies within the heap that the buffer covers.
            unsafe { self.device.raw().cmd_fill_buffer(self.commands.buffer, buffer, slot.offset, size, POISON) };
            self.barrier(Scope::ALL_WRITES, Scope::ALL);
        }
    }

    #[inline]
    fn pass(&mut self, index: usize) -> Result<(), Stop> {
        let (declared, binding, device) = (self.declared, self.binding, self.device.raw());
        let detail = &declared.passes[index];
        let info = PassInfo { declared, binding, index };
        self.leave_scopes(detail.scope);
        self.enter_scopes(detail.scope);
        self.begin_label(detail.name);
        self.observers.iter().for_each(|observer| observer.pass_begin(&self.commands, &info));
        let raster = declared.rasters.get(detail.raster as usize);
        if let Some(raster) = raster {
            self.begin_rendering(raster);
        }

        let Commands { buffer: commands, queue, .. } = self.commands;
        let (accesses, area) =
            (declared.shape.accesses_of(index), raster.map(|raster| raster.extent).unwrap_or_default());
        let cx = Context { device, commands, queue, declared, binding, accesses, area };
        let outcome = match &mut self.bodies[index] {
            Some(body) => catch_unwind(AssertUnwindSafe(|| body.run(&cx))),
            None => Ok(Ok(())),
        };

        if raster.is_some() {
            // SAFETY: see the type.
            unsafe { device.cmd_end_rendering(commands) };
        }
        self.observers.iter().rev().for_each(|observer| observer.pass_end(&self.commands, &info));
        self.end_label();
        match outcome {
            Ok(Ok(())) => Ok(()),
            Ok(Err(source)) => Err(Stop::Error(Error::Pass { pass: declared.pass_site(index), source })),
            Err(payload) if payload.is::<Undeclared>() => {
                Err(Stop::Error(Error::UndeclaredAccess { pass: declared.pass_site(index) }))
            }
            Err(payload) => Err(Stop::Panic(payload)),
        }
    }

    fn attachment(&self, attachment: &Attachment) -> (vk::RenderingAttachmentInfo<'static>, vk::ImageAspectFlags) {
        let index = attachment.access as usize;
        let access = &self.declared.shape.accesses[index];
        let desc = self.declared.desc(access.resource).image().expect("attachments are images");
        let store_op = match (access.verb, self.plan.stored[index]) {
            (Verb::Read, _) => vk::AttachmentStoreOp::NONE,
            (_, true) => vk::AttachmentStoreOp::STORE,
            (_, false) => vk::AttachmentStoreOp::DONT_CARE,
        };
        let mut info = vk::RenderingAttachmentInfo {
            image_view: self.binding.views[index],
            image_layout: access.flags.layout,
            load_op: attachment.load,
            store_op,
            clear_value: attachment.clear,
            ..Default::default()
        };
        if let Some(&view) = self.binding.views.get(attachment.resolve as usize) {
            info.resolve_mode = format::resolve_mode(desc.format);
            info.resolve_image_view = view;
            info.resolve_image_layout = vk::ImageLayout::ATTACHMENT_OPTIMAL;
        }
        (info, desc.aspects())
    }

    fn begin_rendering(&mut self, raster: &Raster) {
        self.colors.clear();
        let mut depth_stencil = None;
        for attachment in &self.declared.attachments[raster.attachments.clone()] {
            match self.attachment(attachment) {
                (info, vk::ImageAspectFlags::COLOR) => self.colors.push(info),
                other => depth_stencil = Some(other),
            }
        }
        let area = vk::Rect2D::from(raster.extent);
        let mut info =
            vk::RenderingInfo::default().render_area(area).layer_count(raster.layers).color_attachments(&self.colors);
        if let Some((attachment, aspects)) = &depth_stencil {
            if aspects.contains(vk::ImageAspectFlags::DEPTH) {
                info = info.depth_attachment(attachment);
            }
            if aspects.contains(vk::ImageAspectFlags::STENCIL) {
                info = info.stencil_attachment(attachment);
            }
        }
        let (width, height) = (area.extent.width as f32, area.extent.height as f32);
        let viewport = vk::Viewport { width, height, max_depth: 1.0, ..Default::default() };
        let (device, commands) = (self.device.raw(), self.commands.buffer);
        // SAFETY: see the type.
        unsafe {
            device.cmd_begin_rendering(commands, &info);
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[area]);
        }
    }

    /// Ends the open scopes that do not hold `target`.
    #[inline]
    fn leave_scopes(&mut self, mut target: u32) {
        // A scope is numbered after those that hold it.
        while self.scope != NONE && self.scope != target {
            if target != NONE && target > self.scope {
                target = self.declared.scopes[target as usize].parent;
                continue;
            }
            self.observers.iter().rev().for_each(|observer| observer.scope_end(&self.commands));
            self.end_label();
            self.scope = self.declared.scopes[self.scope as usize].parent;
        }
    }

    /// Begins the scopes from the innermost open one down to `target`.
    fn enter_scopes(&mut self, target: u32) {
        if target != self.scope {
            let scope = &self.declared.scopes[target as usize];
            self.enter_scopes(scope.parent);
            self.begin_label(scope.name);
            let name = self.declared.names.get(scope.name);
            self.observers.iter().for_each(|observer| observer.scope_begin(&self.commands, target, name));
            self.scope = target;
        }
    }

    #[inline]
    fn begin_label(&self, name: Name) {
        if let Some(debug) = &self.device.0.debug {
            let label = vk::DebugUtilsLabelEXT::default().label_name(self.declared.names.c_str(name));
            // SAFETY: see the type.
            unsafe { debug.cmd_begin_debug_utils_label(self.commands.buffer, &label) };
        }
    }

    #[inline]
    fn end_label(&self) {
        if let Some(debug) = &self.device.0.debug {
            // SAFETY: see the type. A label is open.
            unsafe { debug.cmd_end_debug_utils_label(self.commands.buffer) };
        }
    }
}
