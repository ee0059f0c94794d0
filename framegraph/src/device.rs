//! The shared handle to the borrowed device: resources, deferred destruction and frame progress.

use std::{
    collections::VecDeque,
    ffi::CString,
    panic::Location,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use ash::{prelude::VkResult, vk};

use crate::{
    Allocation, AllocationDesc, AllocationInfo, Allocator, Buffer, BufferDesc, Error, GraphDesc, Image, ImageDesc,
    Observer, Queue, QueueDesc, Result, Site, desc::Desc, memory, object::Object, pool::BufferPool, resource::Shared,
};

/// The optional things that the host has enabled. The graph touches nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// `bufferDeviceAddress`: every buffer gets an address.
    pub device_address: bool,
    /// `taskShader` and `meshShader` of `VK_EXT_mesh_shader`.
    pub mesh_shader: bool,
    /// The instance extension `VK_EXT_debug_utils`: objects get names, and passes and scopes get labels.
    pub debug_utils: bool,
}

/// A value of each queue's timeline semaphore.
pub(crate) type Timelines = [u64; 3];

type Garbage = Box<dyn FnOnce(&ash::Device) + Send>;

#[derive(Default)]
struct Progress {
    begun: u64,
    completed: u64,
    /// The frames that have ended but not completed, oldest first, with the values that mark their completion.
    in_flight: VecDeque<(u64, Timelines)>,
    /// Each with the frame that must complete first, oldest first.
    garbage: VecDeque<(u64, Garbage)>,
}

pub(crate) struct Inner {
    instance: ash::Instance,
    physical_device: vk::PhysicalDevice,
    raw: ash::Device,
    features: Features,
    frames_in_flight: u32,
    queues: [Option<QueueDesc>; 3],
    /// The distinct families of `queues`.
    pub(crate) families: Vec<u32>,
    pub(crate) debug: Option<ash::ext::debug_utils::Device>,
    pub(crate) timelines: [vk::Semaphore; 3],
    pub(crate) max_buffer_size: u64,
    allocator: Mutex<Box<dyn Allocator>>,
    allocations: AtomicU64,
    allocated_bytes: AtomicU64,
    progress: Mutex<Progress>,
    pub(crate) observers: Mutex<Arc<[Arc<dyn Observer>]>>,
    /// `None` once the graph is gone: the buffers in it hold the device, which would never be dropped.
    pub(crate) pool: Mutex<Option<BufferPool>>,
    /// Last, so that it is dropped last.
    _owner: Option<Box<dyn Send + Sync>>,
}

impl Drop for Inner {
    fn drop(&mut self) {
        for timeline in self.timelines {
            // SAFETY: the graph waited for its frames before it let go of the device. A null handle is ignored.
            unsafe { self.raw.destroy_semaphore(timeline, None) };
        }
    }
}

/// Locks data that stays consistent through a panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Memory that goes back to the allocator through [`Device::free`].
pub(crate) struct Memory {
    pub(crate) allocation: Allocation,
    id: u64,
    size: u64,
}

/// A graph's view of the host's device. It is cheap to clone, and can be used from any thread.
///
/// It and its resources may outlive the [`Graph`](crate::Graph), but not the Vulkan device.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Inner>);

impl Device {
    /// # Safety
    ///
    /// As for [`Graph::new`](crate::Graph::new).
    pub(crate) unsafe fn new(desc: &mut GraphDesc<'_>, max_buffer_size: u64) -> Result<Self> {
        let queues = [Some(desc.graphics), desc.async_compute, desc.transfer];
        let mut families: Vec<u32> = queues.iter().flatten().map(|queue| queue.family).collect();
        families.sort_unstable();
        families.dedup();
        let allocator = desc.allocator.take().map_or_else(|| memory::default_allocator(desc), Ok)?;
        let mut inner = Inner {
            instance: desc.instance.clone(),
            physical_device: desc.physical_device,
            raw: desc.device.clone(),
            features: desc.features,
            frames_in_flight: desc.frames_in_flight.max(1),
            queues,
            families,
            debug: desc.features.debug_utils.then(|| ash::ext::debug_utils::Device::new(desc.instance, desc.device)),
            timelines: Default::default(),
            max_buffer_size,
            allocator: Mutex::new(allocator),
            allocations: AtomicU64::new(0),
            allocated_bytes: AtomicU64::new(0),
            progress: Mutex::default(),
            observers: Mutex::new(Arc::new([])),
            pool: Mutex::new(Some(BufferPool::default())),
            _owner: desc.owner.take(),
        };
        for timeline in &mut inner.timelines {
            let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
            let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
            // SAFETY: the caller vouches for the device and its timeline semaphores.
            *timeline = unsafe { desc.device.create_semaphore(&info, None) }?;
        }
        Ok(Self(Arc::new(inner)))
    }

    /// The host's device.
    pub fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    /// The host's instance.
    pub fn instance(&self) -> &ash::Instance {
        &self.0.instance
    }

    /// The host's physical device.
    pub fn physical_device(&self) -> vk::PhysicalDevice {
        self.0.physical_device
    }

    /// What the host has enabled.
    pub fn features(&self) -> Features {
        self.0.features
    }

    /// How many frames may be begun and not completed.
    pub fn frames_in_flight(&self) -> u32 {
        self.0.frames_in_flight
    }

    /// Whether the host gave a queue for this role.
    pub fn has_queue(&self, queue: Queue) -> bool {
        self.0.queues[queue as usize].is_some()
    }

    /// The queue that serves this role: the graphics queue if the host gave no other.
    pub fn queue(&self, queue: Queue) -> QueueDesc {
        self.0.queues[queue as usize].or(self.0.queues[0]).expect("there is always a graphics queue")
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Makes a long-lived buffer with undefined contents. All of the graph's queues can use it at once.
    #[track_caller]
    pub fn create_buffer(&self, name: impl AsRef<str>, desc: BufferDesc) -> Result<Buffer> {
        use vk::BufferUsageFlags as U;
        let shaders = U::STORAGE_BUFFER | U::UNIFORM_BUFFER | U::INDIRECT_BUFFER | U::INDEX_BUFFER | U::VERTEX_BUFFER;
        let desc = desc.usage(desc.usage | shaders | U::TRANSFER_SRC | U::TRANSFER_DST);
        Ok(Buffer(self.create(name.as_ref(), Desc::Buffer(desc))?))
    }

    /// Makes a long-lived image with undefined contents. Its description must give its usage.
    #[track_caller]
    pub fn create_image(&self, name: impl AsRef<str>, desc: ImageDesc) -> Result<Image> {
        Ok(Image(self.create(name.as_ref(), Desc::Image(desc))?))
    }

    #[track_caller]
    fn create(&self, name: &str, desc: Desc) -> Result<Shared> {
        let site = Site::new(name, Location::caller());
        match Object::requirements(self, &desc) {
            Ok(needs) => Object::with_own_memory(self, name, desc, needs).map_err(|result| site.failed(result)),
            Err(reason) => Err(site.invalid(reason)),
        }
        .map(|object| Shared(Arc::new(object)))
    }

    /// Calls `destroy` once the GPU has finished every frame begun so far, which may be at once.
    pub fn retire(&self, destroy: impl FnOnce(&ash::Device) + Send + 'static) {
        let mut progress = lock(&self.0.progress);
        let frame = progress.begun;
        if frame > progress.completed {
            progress.garbage.push_back((frame, Box::new(destroy)));
        } else {
            drop(progress);
            destroy(self.raw());
        }
    }

    /// Names an object of this device for debuggers and the validation layer, if [`Features::debug_utils`] is set.
    pub fn set_name(&self, object: impl vk::Handle, name: &str) {
        let Some(debug) = &self.0.debug else { return };
        let Ok(name) = CString::new(name) else { return };
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
        // SAFETY: the extension is enabled. A name that fails to stick does no harm.
        let _ = unsafe { debug.set_debug_utils_object_name(&info) };
    }

    /// Attaches an observer, from the next frame on. The graph drops it when it is dropped itself.
    pub fn observe(&self, observer: Arc<dyn Observer>) {
        let is_open = lock(&self.0.pool).is_some();
        if is_open {
            let mut observers = lock(&self.0.observers);
            *observers = observers.iter().cloned().chain([observer]).collect();
        }
    }

    /// Detaches an observer, from the next frame on.
    pub fn unobserve<O: Observer + ?Sized>(&self, observer: &Arc<O>) {
        let others = |other: &&Arc<dyn Observer>| !std::ptr::addr_eq(Arc::as_ptr(other), Arc::as_ptr(observer));
        let mut observers = lock(&self.0.observers);
        *observers = observers.iter().filter(others).cloned().collect();
    }

    pub(crate) fn observers(&self) -> Arc<[Arc<dyn Observer>]> {
        lock(&self.0.observers).clone()
    }

    /// The bytes that the graph holds of the allocator's: resources, transient memory, staging and read-backs.
    pub fn allocated_bytes(&self) -> u64 {
        self.0.allocated_bytes.load(Relaxed)
    }

    pub(crate) fn allocate(&self, desc: &AllocationDesc<'_>) -> VkResult<Memory> {
        let allocation = lock(&self.0.allocator).allocate(desc)?;
        let (id, size) = (self.0.allocations.fetch_add(1, Relaxed) + 1, desc.requirements.size);
        self.0.allocated_bytes.fetch_add(size, Relaxed);
        let info = AllocationInfo { id, name: desc.name, size, location: desc.location };
        self.observers().iter().for_each(|observer| observer.allocated(&info));
        Ok(Memory { allocation, id, size })
    }

    /// Frees memory once the GPU has finished every frame begun so far.
    pub(crate) fn free(&self, memory: Memory) {
        let device = self.clone();
        self.retire(move |_| {
            lock(&device.0.allocator).free(memory.allocation);
            device.0.allocated_bytes.fetch_sub(memory.size, Relaxed);
            device.observers().iter().for_each(|observer| observer.freed(memory.id));
        });
    }

    /// The number of the newest frame, or 0.
    pub fn current_frame(&self) -> u64 {
        lock(&self.0.progress).begun
    }

    /// The number of the last frame that the GPU was seen to have finished, or 0.
    pub fn completed_frame(&self) -> u64 {
        lock(&self.0.progress).completed
    }

    /// Whether the GPU has finished every frame up to this one. It never blocks.
    pub fn is_complete(&self, frame: u64) -> Result<bool> {
        match self.wait_for(frame, 0) {
            Ok(()) => Ok(true),
            Err(Error::Vulkan(vk::Result::TIMEOUT) | Error::NotSubmitted { .. }) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Blocks until the GPU has finished every frame up to this one, which must have ended on the CPU.
    pub fn wait(&self, frame: u64) -> Result<()> {
        self.wait_for(frame, u64::MAX)
    }

    fn wait_for(&self, frame: u64, nanoseconds: u64) -> Result<()> {
        let progress = lock(&self.0.progress);
        if frame <= progress.completed {
            return Ok(());
        }
        let entry = progress.in_flight.iter().find(|entry| entry.0 == frame);
        let values = entry.ok_or(Error::NotSubmitted { frame })?.1;
        drop(progress);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&self.0.timelines).values(&values);
        // SAFETY: the semaphores are this device's timelines.
        unsafe { self.raw().wait_semaphores(&info, nanoseconds) }?;
        self.mark_completed(frame);
        Ok(())
    }

    /// Whether a frame has been submitted or abandoned.
    pub(crate) fn has_ended(&self, frame: u64) -> bool {
        let progress = lock(&self.0.progress);
        frame <= progress.in_flight.back().map_or(progress.completed, |entry| entry.0)
    }

    pub(crate) fn mark_completed(&self, frame: u64) {
        let mut progress = lock(&self.0.progress);
        progress.completed = progress.completed.max(frame);
        progress.in_flight.retain(|entry| entry.0 > frame);
    }

    pub(crate) fn mark_begun(&self, frame: u64) {
        lock(&self.0.progress).begun = frame;
    }

    pub(crate) fn mark_ended(&self, frame: u64, values: Timelines) {
        lock(&self.0.progress).in_flight.push_back((frame, values));
    }

    /// Destroys what was retired in frames that have completed.
    pub(crate) fn collect_garbage(&self) {
        loop {
            let mut progress = lock(&self.0.progress);
            let completed = progress.completed;
            let Some((_, destroy)) = progress.garbage.pop_front_if(|entry| entry.0 <= completed) else { return };
            // Destroying one thing may retire another.
            drop(progress);
            destroy(self.raw());
        }
    }
}
