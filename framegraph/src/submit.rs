//! The end of a frame: command buffers, submission, and the states that it leaves.

use ash::{prelude::VkResult, vk};
use bumpalo::collections::Vec as ArenaVec;

use crate::{
    Device, Frame, PlanSummary, Queue, Result, Site,
    compile::{Batch, at_step},
    graph::Core,
    record::Recorder,
};

#[derive(Default)]
struct CommandPool {
    pool: vk::CommandPool,
    buffers: Vec<vk::CommandBuffer>,
    used: usize,
}

/// A pool for each queue and each frame in flight.
pub(crate) struct CommandPools {
    device: Device,
    frames: Vec<[CommandPool; 3]>,
    current: usize,
}

impl CommandPools {
    pub(crate) fn new(device: &Device) -> Self {
        let frames = (0..device.frames_in_flight()).map(|_| Default::default()).collect();
        Self { device: device.clone(), frames, current: 0 }
    }

    /// Turns to the pools of `frame`. The last frame to use them must have completed.
    pub(crate) fn reset(&mut self, frame: u64) -> VkResult<()> {
        self.current = (frame % self.frames.len() as u64) as usize;
        for pool in self.frames[self.current].iter_mut().filter(|pool| pool.used > 0) {
            // SAFETY: none of its buffers is pending.
            unsafe { self.device.raw().reset_command_pool(pool.pool, vk::CommandPoolResetFlags::empty()) }?;
            pool.used = 0;
        }
        Ok(())
    }

    fn begin(&mut self, queue: Queue) -> VkResult<vk::CommandBuffer> {
        let (device, pool) = (self.device.raw(), &mut self.frames[self.current][queue as usize]);
        // SAFETY: the family is one of the device's, and a buffer past `used` is in its initial state.
        unsafe {
            if pool.pool == vk::CommandPool::null() {
                let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.device.queue(queue).family);
                pool.pool = device.create_command_pool(&info.flags(vk::CommandPoolCreateFlags::TRANSIENT), None)?;
            }
            if pool.used == pool.buffers.len() {
                let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.pool).command_buffer_count(1);
                pool.buffers.extend(device.allocate_command_buffers(&info)?);
            }
            let buffer = pool.buffers[pool.used];
            pool.used += 1;
            let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            device.begin_command_buffer(buffer, &info)?;
            Ok(buffer)
        }
    }
}

impl Drop for CommandPools {
    fn drop(&mut self) {
        for pool in self.frames.iter().flatten() {
            // SAFETY: the graph has waited for its frames. A null handle is ignored.
            unsafe { self.device.raw().destroy_command_pool(pool.pool, None) };
        }
    }
}

/// What the submission of a frame that was [recorded into](Frame::record_into) the host's command buffer must include.
#[derive(Clone, Copy, Debug)]
#[must_use = "the next frames wait until these semaphores are signalled"]
pub struct Recorded<'a> {
    /// The semaphores that the frame's imports came with.
    pub waits: &'a [vk::SemaphoreSubmitInfo<'static>],
    /// Those of its exports, and the one by which the graph learns that the frame has completed.
    pub signals: &'a [vk::SemaphoreSubmitInfo<'static>],
}

pub(crate) fn semaphore_info((semaphore, value): (vk::Semaphore, u64)) -> vk::SemaphoreSubmitInfo<'static> {
    vk::SemaphoreSubmitInfo {
        semaphore,
        value,
        stage_mask: vk::PipelineStageFlags2::ALL_COMMANDS,
        ..Default::default()
    }
}

impl<'a> Frame<'a> {
    /// Compiles the frame unless a recent one had its shape, runs the pass bodies, and submits the commands.
    pub fn submit(self) -> Result<()> {
        let device = self.device().clone();
        // SAFETY: the submission is complete, and `Graph::new` was promised that no other thread uses the queue.
        self.submit_with(|queue, info| unsafe { device.raw().queue_submit2(queue, &[*info], vk::Fence::null()) })
    }

    /// As [`submit`](Self::submit), but the host makes each submission, in the order given: under its own lock, say,
    /// or with its own fence. Unless `submit` returns an error, it must have submitted all of what it was given.
    pub fn submit_with(
        mut self,
        mut submit: impl FnMut(vk::Queue, &vk::SubmitInfo2<'_>) -> VkResult<()>,
    ) -> Result<()> {
        let buffers = self.record(None)?;
        let base = self.core.timelines;
        for (index, &buffer) in buffers.iter().enumerate() {
            let batch = &self.core.plan().batches[index];
            let queue = batch.queue;
            let mut waits = ArenaVec::new_in(self.arena);
            for ((wait, timeline), base) in batch.waits.into_iter().zip(self.core.device.0.timelines).zip(base) {
                waits.extend(wait.map(|count| semaphore_info((timeline, base + u64::from(count)))));
            }
            waits.extend(self.core.guards(batch));
            let is_last =
                self.core.plan().closing.is_some_and(|step| queue == Queue::Graphics && batch.steps.contains(&step));
            let signals = self.alloc(self.core.signals(queue, is_last));
            let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(buffer)];
            let info = vk::SubmitInfo2::default()
                .wait_semaphore_infos(&waits)
                .command_buffer_infos(&buffers)
                .signal_semaphore_infos(signals);
            if let Err(error) = submit(self.core.device.queue(queue).handle, &info) {
                if index > 0 {
                    self.core.recover(index, submit);
                }
                return Err(error.into());
            }
            self.core.timelines[queue as usize] += 1;
        }
        self.commit();
        Ok(())
    }

    /// Records the frame into a command buffer of the host's. The graph must have only a graphics queue.
    ///
    /// # Safety
    ///
    /// `commands` is a primary buffer for that queue, being recorded and outside rendering. On success the host submits
    /// it, with the semaphores returned, before it uses the graph again. On failure it does not submit it.
    #[track_caller]
    pub unsafe fn record_into(mut self, commands: vk::CommandBuffer) -> Result<Recorded<'a>> {
        if self.core.oldest_in_flight().is_some() {
            let site = Site::new("record_into", std::panic::Location::caller());
            return Err(site.invalid("one command buffer cannot serve several queues; use `submit_with`"));
        }
        self.record(Some(commands))?;
        let waits = self.alloc(self.core.plan().batches.iter().flat_map(|batch| self.core.guards(batch)));
        let signals = self.alloc(self.core.signals(Queue::Graphics, true));
        self.core.timelines[Queue::Graphics as usize] += 1;
        self.commit();
        Ok(Recorded { waits, signals })
    }

    /// Records each batch into `host`, or into a command buffer of its own, and returns the buffers.
    fn record(&mut self, host: Option<vk::CommandBuffer>) -> Result<&'a [vk::CommandBuffer]> {
        let core = &mut *self.core;
        if let Some(error) = core.declared.error.take() {
            return Err(error);
        }
        if let Some(oldest) = core.oldest_in_flight() {
            let queues = Queue::ALL.into_iter().filter(|&queue| core.transient_frames[queue as usize] >= oldest);
            core.declared.shape.transient_queues = queues.map(Queue::bit).sum();
        }
        let Core { device, declared, cache, pools, observers, number, .. } = core;
        let prepared @ (plan, _) = cache.prepare(declared, *number, observers)?;
        let summary = PlanSummary { scopes: declared.scopes.len() as u32, ..plan.summary };
        observers.iter().for_each(|observer| observer.record_begin(*number, &summary));

        let mut recorder = Recorder::new(device, declared, prepared, observers, &mut self.bodies, self.arena, *number);
        let mut buffers = ArenaVec::with_capacity_in(plan.batches.len(), self.arena);
        for batch in &plan.batches {
            let buffer = host.map_or_else(|| pools.begin(batch.queue), Ok)?;
            recorder.batch(batch, buffer)?;
            if host.is_none() {
                // SAFETY: it was begun above, and the recorder leaves nothing open.
                unsafe { device.raw().end_command_buffer(buffer) }?;
            }
            buffers.push(buffer);
        }
        Ok(buffers.into_bump_slice())
    }

    /// Notes the states that the submitted frame leaves.
    fn commit(&mut self) {
        self.submitted = true;
        let core = &mut *self.core;
        let plan = core.plan();
        for (import, outcome) in core.declared.imports.iter().zip(&plan.outcomes) {
            debug_assert_eq!(import.resource, outcome.resource);
            if let Some(object) = &import.object {
                object.state().commit(outcome, core.number);
            }
        }
        let queues = plan.transient_queues;
        for queue in Queue::ALL.into_iter().filter(|queue| queues & queue.bit() != 0) {
            core.transient_frames[queue as usize] = core.number;
        }
    }
}

impl Core {
    /// The plan of the frame that has just been recorded.
    fn plan(&self) -> &crate::compile::Plan {
        &self.cache.newest().expect("recording made it the newest").plan
    }

    /// The host's semaphores that a batch waits for.
    fn guards(&self, batch: &Batch) -> impl Iterator<Item = vk::SemaphoreSubmitInfo<'static>> {
        let resources = at_step(&self.plan().guards, batch.steps.start);
        let imports = resources.map(|resource| self.declared.resources[resource as usize].import as usize);
        imports.filter_map(|import| self.declared.imports[import].wait).map(semaphore_info)
    }

    /// The queue's next timeline value, and the host's semaphores too if `exports`.
    fn signals(&self, queue: Queue, exports: bool) -> impl Iterator<Item = vk::SemaphoreSubmitInfo<'static>> {
        let timeline = (self.device.0.timelines[queue as usize], self.timelines[queue as usize] + 1);
        let imports = if exports { &self.declared.imports[..] } else { &[] };
        imports.iter().filter_map(|import| import.signal).chain([timeline]).map(semaphore_info)
    }

    /// Tidies up after only the first `submitted` batches of a frame went through.
    fn recover(&mut self, submitted: usize, mut submit: impl FnMut(vk::Queue, &vk::SubmitInfo2<'_>) -> VkResult<()>) {
        // The host will hand its binary semaphores to the next frame, which must find them signalled again.
        for batch in &self.plan().batches[..submitted] {
            let signals: Vec<_> = self.guards(batch).filter(|guard| guard.value == 0).collect();
            if !signals.is_empty() {
                let info = vk::SubmitInfo2::default().signal_semaphore_infos(&signals);
                let _ = submit(self.device.queue(batch.queue).handle, &info);
            }
        }
        let info = vk::SemaphoreWaitInfo::default().semaphores(&self.device.0.timelines).values(&self.timelines);
        // SAFETY: the semaphores are this device's timelines. The wait fails only if the device is lost.
        let _ = unsafe { self.device.raw().wait_semaphores(&info, u64::MAX) };
        // No one knows the layouts of the frame's images.
        for object in self.declared.imports.iter().filter_map(|import| import.object.as_ref()) {
            object.state().forget();
        }
    }
}
