//! The hook through which profilers and checkers watch a graph.
#![forbid(unsafe_code)]

use std::panic::Location;

use ash::vk;

use crate::{
    MemoryLocation, Queue,
    declare::{Declarations, Verb},
    transient::Binding,
};

/// Watches a graph, once given to [`Device::observe`](crate::Device::observe).
///
/// A frame's events come on the thread that builds it, in this order:
///
/// ```text
/// frame_completed*  frame_begin  (compile_begin compile_end)?  record_begin
///     (commands_begin  (scope_begin | scope_end | pass_begin pass_end)*  commands_end)*  frame_end
/// ```
///
/// A frame that fails or is dropped goes straight to `frame_end`, though what has begun is ended first.
/// `allocated` and `freed` come on any thread.
#[allow(unused_variables)]
pub trait Observer: Send + Sync {
    /// A frame begins. Every frame up to `frame - frames_in_flight` has completed.
    fn frame_begin(&self, frame: u64) {}
    /// No cached plan fits the frame, so one is compiled.
    fn compile_begin(&self) {}
    /// Compiling has ended.
    fn compile_end(&self) {}
    /// The frame has a plan and is about to be recorded.
    fn record_begin(&self, frame: u64, plan: &PlanSummary) {}
    /// A command buffer has begun. A frame can have several on each queue, which run in the order recorded.
    fn commands_begin(&self, commands: &Commands) {}
    /// A command buffer is about to end. No scope is open.
    fn commands_end(&self, commands: &Commands) {}
    /// Recording enters a scope. A scope that is not contiguous, or that spans command buffers, is entered again.
    /// `scope` counts the frame's scopes in the order declared.
    fn scope_begin(&self, commands: &Commands, scope: u32, name: &str) {}
    /// Recording leaves the innermost scope.
    fn scope_end(&self, commands: &Commands) {}
    /// A pass is about to be recorded: after its barriers, and outside rendering.
    fn pass_begin(&self, commands: &Commands, pass: &PassInfo<'_>) {}
    /// A pass has been recorded, and its rendering has ended.
    fn pass_end(&self, commands: &Commands, pass: &PassInfo<'_>) {}
    /// The frame is over on the CPU. Unless it was `submitted`, none of its commands can be relied on to run.
    fn frame_end(&self, frame: u64, submitted: bool) {}
    /// The GPU has finished a submitted frame.
    fn frame_completed(&self, frame: u64) {}
    /// Memory was taken from the allocator.
    fn allocated(&self, allocation: &AllocationInfo<'_>) {}
    /// The memory with this [`AllocationInfo::id`] went back to the allocator.
    fn freed(&self, id: u64) {}
}

/// A command buffer being recorded.
#[derive(Clone, Copy, Debug)]
pub struct Commands {
    /// The command buffer.
    pub buffer: vk::CommandBuffer,
    /// The queue that it will be submitted to.
    pub queue: Queue,
    /// The number of its frame.
    pub frame: u64,
}

/// A plan in numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct PlanSummary {
    /// Passes that run.
    pub passes: u32,
    /// Passes that were culled.
    pub culled_passes: u32,
    /// Scopes that were declared.
    pub scopes: u32,
    /// Dependency levels.
    pub levels: u32,
    /// Command buffers, each a submission of its own.
    pub batches: u32,
    /// Calls of `vkCmdPipelineBarrier2`.
    pub barriers: u32,
    /// The memory that the transients share.
    pub transient_bytes: u64,
    /// The most that the transients alive in any one level add up to.
    pub peak_live_bytes: u64,
    /// What all transients add up to.
    pub unaliased_bytes: u64,
}

/// Memory that was taken from the allocator.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AllocationInfo<'a> {
    /// Unique within the graph, and never 0.
    pub id: u64,
    /// The name of the resource that it is for.
    pub name: &'a str,
    /// In bytes.
    pub size: u64,
    /// Where it is.
    pub location: MemoryLocation,
}

/// A pass being recorded.
pub struct PassInfo<'r> {
    pub(crate) declared: &'r Declarations,
    pub(crate) binding: &'r Binding,
    pub(crate) index: usize,
}

impl<'r> PassInfo<'r> {
    /// Its place among the frame's passes in the order declared, culled ones included.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its name.
    pub fn name(&self) -> &'r str {
        self.declared.names.get(self.declared.passes[self.index].name)
    }

    /// The line that declared it.
    pub fn location(&self) -> &'static Location<'static> {
        self.declared.passes[self.index].location
    }

    /// Whether it renders.
    pub fn is_raster(&self) -> bool {
        self.declared.passes[self.index].raster != crate::declare::NONE
    }

    /// What it declared.
    pub fn accesses(&self) -> impl Iterator<Item = AccessInfo<'r>> + use<'r> {
        let Self { declared, binding, index } = *self;
        declared.shape.accesses[declared.shape.accesses_of(index)].iter().map(move |access| {
            let physical = binding.physical[access.resource as usize];
            let aspects = declared.desc(access.resource).image().map(crate::ImageDesc::aspects);
            let import = declared.shape.resources[access.resource as usize].import();
            AccessInfo {
                resource: access.resource as usize,
                name: declared.resource_name(access.resource),
                buffer: physical.buffer,
                image: physical.image,
                range: access.range.to_vk(aspects.unwrap_or_default()),
                stages: vk::PipelineStageFlags2::from_raw(access.flags.stages.as_raw().into()),
                access: vk::AccessFlags2::from_raw(access.flags.access.as_raw().into()),
                layout: access.flags.layout,
                needs_contents: access.verb != Verb::Overwrite,
                writes: access.verb != Verb::Read,
                transient: import.is_none(),
                mapped: import.is_some_and(|import| import.mapped),
            }
        })
    }
}

/// One access of a pass.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AccessInfo<'r> {
    /// The resource's place among the frame's, in the order declared.
    pub resource: usize,
    /// The resource's name.
    pub name: &'r str,
    /// The buffer, or null.
    pub buffer: vk::Buffer,
    /// The image, or null.
    pub image: vk::Image,
    /// The part of the image.
    pub range: vk::ImageSubresourceRange,
    /// The stages that touch it.
    pub stages: vk::PipelineStageFlags2,
    /// How they touch it.
    pub access: vk::AccessFlags2,
    /// The layout of the image.
    pub layout: vk::ImageLayout,
    /// Whether it is read or modified.
    pub needs_contents: bool,
    /// Whether it is modified or overwritten.
    pub writes: bool,
    /// Whether the resource is transient.
    pub transient: bool,
    /// Whether the CPU may read what is written.
    pub mapped: bool,
}
