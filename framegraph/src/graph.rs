//! The graph: what lasts from frame to frame.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use ash::vk;
use bumpalo::Bump;
use rustc_hash::FxHashMap;

use crate::{
    Allocator, Device, Features, Frame, Observer, Queue, QueueDesc, Result,
    cache::PlanCache,
    compile::Target,
    declare::Declarations,
    device::{Timelines, lock},
    report::Report,
    submit::CommandPools,
    upload::Belt,
};

/// What the host lends to a graph, and how it should behave.
pub struct GraphDesc<'a> {
    /// The host's instance.
    pub instance: &'a ash::Instance,
    /// The host's physical device.
    pub physical_device: vk::PhysicalDevice,
    /// The host's device.
    pub device: &'a ash::Device,
    /// A queue that can do all that the passes do.
    pub graphics: QueueDesc,
    /// Another queue, for passes that prefer [`Queue::AsyncCompute`].
    pub async_compute: Option<QueueDesc>,
    /// Another queue, for passes that prefer [`Queue::Transfer`].
    pub transfer: Option<QueueDesc>,
    /// What the host has enabled. Nothing by default.
    pub features: Features,
    /// How many frames may be begun and not completed. 2 by default.
    pub frames_in_flight: u32,
    /// Where memory comes from. A `gpu-allocator` of the graph's own by default.
    pub allocator: Option<Box<dyn Allocator>>,
    /// Whether transients share memory. They do by default; otherwise each has an allocation of its own.
    pub aliasing: bool,
    /// For debugging: fills the shared memory of each transient with junk after its last use, between full barriers.
    pub poison: bool,
    /// Dropped after the graph and everything made from it: a place for whatever destroys the device.
    pub owner: Option<Box<dyn Send + Sync>>,
}

impl<'a> GraphDesc<'a> {
    /// One queue, no optional features, and the defaults.
    pub fn new(
        instance: &'a ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &'a ash::Device,
        graphics: QueueDesc,
    ) -> Self {
        Self {
            instance,
            physical_device,
            device,
            graphics,
            async_compute: None,
            transfer: None,
            features: Features::default(),
            frames_in_flight: 2,
            allocator: None,
            aliasing: true,
            poison: false,
            owner: None,
        }
    }
}

/// Builds and submits frames on a borrowed device. Dropping it waits for its frames.
pub struct Graph {
    core: Core,
    arena: Bump,
}

/// All of a graph but the arena, which a frame borrows separately.
pub(crate) struct Core {
    pub(crate) device: Device,
    pub(crate) features: Features,
    /// The stages that the device has.
    pub(crate) stages: vk::PipelineStageFlags,
    pub(crate) number: u64,
    pub(crate) declared: Declarations,
    pub(crate) raw_imports: FxHashMap<(vk::Buffer, vk::Image), u32>,
    pub(crate) belt: Belt,
    pub(crate) cache: PlanCache,
    pub(crate) pools: CommandPools,
    /// The values that the submissions so far will signal.
    pub(crate) timelines: Timelines,
    /// The last frame in which each queue used transient memory.
    pub(crate) transient_frames: [u64; 3],
    /// Those of the current frame.
    pub(crate) observers: Arc<[Arc<dyn Observer>]>,
    /// Submitted frames whose completion the observers have yet to hear of.
    unreported: VecDeque<u64>,
    /// Whether the newest frame was submitted. `None` until it ends.
    outcome: Option<bool>,
}

impl Graph {
    /// Makes a graph on the host's device.
    ///
    /// # Safety
    ///
    /// - The handles in `desc` are valid and belong together.
    /// - The device is of Vulkan 1.3, with `synchronization2`, `dynamicRendering`, `timelineSemaphore` and all of
    ///   `desc.features` enabled.
    /// - The instance and device outlive the graph, its [`Device`]s and everything made through them.
    /// - No other thread uses the queues during [`Frame::submit`].
    /// - The host's own objects that are handed to the graph later are valid and truly described.
    pub unsafe fn new(mut desc: GraphDesc<'_>) -> Result<Self> {
        // A queue that stands in two roles would only wait for itself.
        desc.async_compute.take_if(|queue| *queue == desc.graphics);
        desc.transfer.take_if(|queue| *queue == desc.graphics);

        let mut properties11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut properties13 = vk::PhysicalDeviceVulkan13Properties::default();
        let mut properties =
            vk::PhysicalDeviceProperties2::default().push_next(&mut properties11).push_next(&mut properties13);
        // SAFETY: the caller vouches for the handles and the version.
        let memory = unsafe {
            desc.instance.get_physical_device_properties2(desc.physical_device, &mut properties);
            desc.instance.get_physical_device_memory_properties(desc.physical_device)
        };
        let granularity = properties.properties.limits.buffer_image_granularity;
        let largest = properties11.max_memory_allocation_size;
        // SAFETY: this function's own contract.
        let device = unsafe { Device::new(&mut desc, properties13.max_buffer_size.min(largest)) }?;

        let is_local = |kind: &vk::MemoryType| kind.property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL);
        let target = Target {
            families: Queue::ALL.map(|queue| device.queue(queue).family),
            granularity,
            heap_limit: largest.min(1 << 30),
            local_types: memory
                .memory_types_as_slice()
                .iter()
                .rfold(0, |bits, kind| bits << 1 | u32::from(is_local(kind))),
            aliasing: desc.aliasing,
            poison: desc.poison,
        };
        let mesh_stages = vk::PipelineStageFlags::TASK_SHADER_EXT | vk::PipelineStageFlags::MESH_SHADER_EXT;
        let core = Core {
            features: desc.features,
            stages: !if desc.features.mesh_shader { vk::PipelineStageFlags::empty() } else { mesh_stages },
            number: 0,
            declared: Declarations::default(),
            raw_imports: FxHashMap::default(),
            belt: Belt::default(),
            cache: PlanCache::new(&device, target),
            pools: CommandPools::new(&device),
            timelines: [0; 3],
            transient_frames: [0; 3],
            observers: device.observers(),
            unreported: VecDeque::new(),
            outcome: Some(false),
            device,
        };
        Ok(Self { core, arena: Bump::new() })
    }

    /// The handle through which long-lived resources are made.
    pub fn device(&self) -> &Device {
        &self.core.device
    }

    /// Begins a frame, after waiting until fewer than `frames_in_flight` others are unfinished.
    pub fn begin_frame(&mut self) -> Result<Frame<'_>> {
        static STAMP: AtomicU32 = AtomicU32::new(1);
        let core = &mut self.core;
        core.settle(u64::from(core.device.frames_in_flight()) - 1)?;
        core.cache.age(core.number);
        core.device.trim_buffers(false);
        core.pools.reset(core.number + 1)?;

        core.number += 1;
        core.outcome = None;
        core.device.mark_begun(core.number);
        let passes = core.declared.passes.len();
        core.declared.reset(STAMP.fetch_add(1, Relaxed));
        core.raw_imports.clear();
        core.observers = core.device.observers();
        core.observers.iter().for_each(|observer| observer.frame_begin(core.number));
        self.arena.reset();
        Ok(Frame::new(core, &self.arena, passes))
    }

    /// Waits for every frame, tells the observers, and destroys what was retired.
    pub fn wait_idle(&mut self) -> Result<()> {
        self.core.settle(0)
    }

    /// Waits for every frame, then releases the plans, transient memory and spare buffers. The next frame makes its own.
    pub fn trim(&mut self) -> Result<()> {
        self.wait_idle()?;
        self.core.cache.clear();
        self.core.device.trim_buffers(true);
        Ok(())
    }

    /// Forgets the cached plans but keeps their memory and objects, so that the next frame is compiled afresh.
    pub fn forget_plans(&mut self) {
        self.core.cache.forget();
    }

    /// Describes the plan of the newest frame, if that frame was submitted.
    pub fn last_plan(&self) -> Option<Report> {
        let entry = self.core.cache.newest().filter(|_| self.core.outcome == Some(true))?;
        Some(Report::new(&self.core.declared, &entry.plan))
    }
}

impl Core {
    /// The oldest frame that may be running on the GPU while the current one is. `None` if that is of no concern,
    /// because there is only one queue.
    pub(crate) fn oldest_in_flight(&self) -> Option<u64> {
        let several = self.device.has_queue(Queue::AsyncCompute) || self.device.has_queue(Queue::Transfer);
        several.then(|| (self.number + 1).saturating_sub(self.device.frames_in_flight().into()).max(1))
    }

    pub(crate) fn end_frame(&mut self, submitted: bool) {
        self.outcome = Some(submitted);
        self.declared.imports.iter_mut().for_each(|import| import.object = None);
        self.device.mark_ended(self.number, self.timelines);
        self.unreported.extend(submitted.then_some(self.number));
        self.observers.iter().for_each(|observer| observer.frame_end(self.number, submitted));
    }

    /// Waits until at most `unfinished` frames are left, and tidies up after those that have completed.
    fn settle(&mut self, unfinished: u64) -> Result<()> {
        if self.outcome.is_none() {
            // The frame was leaked.
            self.end_frame(false);
        }
        self.belt.buffers.drain(..).for_each(|buffer| self.device.recycle_buffer(buffer, self.number));
        self.device.wait(self.number.saturating_sub(unfinished))?;
        self.device.is_complete(self.number)?;
        let completed = self.device.completed_frame();
        while let Some(frame) = self.unreported.pop_front_if(|frame| *frame <= completed) {
            self.observers.iter().for_each(|observer| observer.frame_completed(frame));
        }
        self.device.collect_garbage();
        Ok(())
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        let core = &mut self.core;
        // Waiting fails when the device is lost, and then nothing is in use either.
        let _ = core.settle(0);
        core.device.mark_completed(core.number);
        core.device.collect_garbage();
        core.cache.clear();
        let spare = lock(&core.device.0.pool).take();
        drop(spare);
        let observers = std::mem::replace(&mut *lock(&core.device.0.observers), Arc::new([]));
        drop(observers);
    }
}
