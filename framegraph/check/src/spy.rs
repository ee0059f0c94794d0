//! A device that notes the calls made on it, fails the ones that it is told to, and passes the rest on.
//!
//! Each function here is called as the Vulkan command of its name, so its pointers are valid as that command requires,
//! and it hands them on unchanged.

use std::{cell::RefCell, rc::Rc, sync::Arc};

use ash::vk::{self, Handle};
use cairn_framegraph::{Commands, Graph, GraphDesc, ImageDesc, Observer, PassInfo};
use rustc_hash::FxHashMap;

use crate::trace::{Attachment, Barrier, Command, Event, Object, Pass, Submit, Trace, Use};

type Callbacks<'a> = *const vk::AllocationCallbacks<'a>;

#[derive(Default)]
struct Log {
    next: Option<Rc<ash::Device>>,
    trace: Trace,
    families: FxHashMap<vk::Queue, u32>,
    /// The number of each object that exists.
    live: FxHashMap<(vk::ObjectType, u64), u64>,
    created: u64,
    unbound: FxHashMap<u64, Object>,
    views: FxHashMap<vk::ImageView, (u64, vk::ImageSubresourceRange)>,
    recording: FxHashMap<vk::CommandBuffer, Vec<Command>>,
    /// How many more fallible calls succeed before one fails.
    fuse: Option<u64>,
}

thread_local!(static LOG: RefCell<Log> = RefCell::default());

fn log<T>(with: impl FnOnce(&mut Log) -> T) -> T {
    LOG.with_borrow_mut(with)
}

fn next() -> Rc<ash::Device> {
    log(|log| log.next.clone()).expect("a spied device is used only on the thread of its spy")
}

impl Log {
    fn id<H: Handle>(&self, handle: H) -> u64 {
        self.live.get(&(H::TYPE, handle.as_raw())).copied().unwrap_or(0)
    }

    fn create<H: Handle>(&mut self, handle: H) -> u64 {
        self.created += 1;
        self.live.insert((H::TYPE, handle.as_raw()), self.created);
        self.created
    }

    fn destroy<H: Handle>(&mut self, handle: H) {
        let id = self.live.remove(&(H::TYPE, handle.as_raw()));
        if matches!(H::TYPE, vk::ObjectType::BUFFER | vk::ObjectType::IMAGE | vk::ObjectType::DEVICE_MEMORY) {
            self.trace.events.extend(id.map(Event::Destroy));
        }
    }

    fn describe(&mut self, id: u64, whole: vk::ImageSubresourceRange, sharing: vk::SharingMode) {
        self.unbound
            .insert(id, Object { id, whole, exclusive: sharing == vk::SharingMode::EXCLUSIVE, ..Object::default() });
    }

    fn bind(&mut self, id: u64, memory: vk::DeviceMemory, offset: u64, size: u64) {
        let object = self.unbound.remove(&id).expect("an object is bound once");
        self.trace.events.push(Event::Bind(Object { memory: self.id(memory), bytes: offset..offset + size, ..object }));
    }
}

/// Watches one graph, on the thread that made it. A thread has one spy at a time.
///
/// The spied device answers every poll of a semaphore with "not yet", so frames overlap as much as they ever could.
pub struct Spy {
    /// The device that the graph was given.
    pub device: ash::Device,
}

impl Spy {
    /// Starts a new trace of the calls on their way to `real`.
    pub fn new(real: &ash::Device) -> Self {
        log(|log| *log = Log { next: Some(Rc::new(real.clone())), ..Log::default() });
        let v0 = ash::DeviceFnV1_0 {
            allocate_command_buffers,
            allocate_memory,
            begin_command_buffer,
            bind_buffer_memory,
            bind_image_memory,
            create_buffer,
            create_command_pool,
            create_image,
            create_image_view,
            create_semaphore,
            destroy_buffer,
            destroy_command_pool,
            destroy_image,
            destroy_image_view,
            destroy_semaphore,
            free_memory,
            ..real.fp_v1_0().clone()
        };
        let v2 = ash::DeviceFnV1_2 { wait_semaphores, ..real.fp_v1_2().clone() };
        let v3 =
            ash::DeviceFnV1_3 { cmd_begin_rendering, cmd_pipeline_barrier2, queue_submit2, ..real.fp_v1_3().clone() };
        Self { device: ash::Device::from_parts_1_3(real.handle(), v0, real.fp_v1_1().clone(), v2, v3) }
    }

    /// Makes a graph on the spied device in place of `desc.device`, and notes its passes too.
    ///
    /// # Safety
    ///
    /// As for [`Graph::new`].
    pub unsafe fn graph(&self, desc: GraphDesc<'_>) -> cairn_framegraph::Result<Graph> {
        let queues = [Some(desc.graphics), desc.async_compute, desc.transfer].into_iter().flatten();
        log(|log| log.families.extend(queues.map(|queue| (queue.handle, queue.family))));
        // SAFETY: the spied device does what the real one does.
        let graph = unsafe { Graph::new(GraphDesc { device: &self.device, ..desc }) }?;
        graph.device().observe(Arc::new(Passes));
        Ok(graph)
    }

    /// The trace so far.
    pub fn trace(&self) -> Trace {
        log(|log| log.trace.clone())
    }

    /// Adds to the trace something that the host is supposed to have done.
    pub fn pretend(&self, event: Event) {
        log(|log| log.trace.events.push(event));
    }

    /// Pretends that the host has made an image, or else a buffer, in memory of its own. Returns its handle and number.
    pub fn invent(&self, image: Option<ImageDesc>, concurrent: bool) -> (vk::Buffer, vk::Image, u64) {
        log(|log| {
            let handle = log.created | 1 << 60;
            let (buffer, raw_image) = (vk::Buffer::from_raw(handle), vk::Image::from_raw(handle));
            let (id, whole) = match image {
                Some(desc) => (log.create(raw_image), whole_image(desc.format, desc.mips, desc.layers)),
                None => (log.create(buffer), WHOLE_BUFFER),
            };
            log.trace.events.push(Event::Bind(Object { id, memory: id, bytes: 0..1, whole, exclusive: !concurrent }));
            (buffer, raw_image, id)
        })
    }

    /// How many Vulkan objects have been created.
    pub fn created(&self) -> u64 {
        log(|log| log.created)
    }

    /// How many of them exist.
    pub fn live(&self) -> usize {
        log(|log| log.live.len())
    }

    /// Lets `calls` more of the calls that can run out of memory succeed, and fails the next.
    pub fn fail_after(&self, calls: u64) {
        log(|log| log.fuse = Some(calls));
    }

    /// Whether that failure is still to come.
    pub fn is_armed(&self) -> bool {
        log(|log| log.fuse.is_some())
    }
}

struct Passes;

pub(crate) const WHOLE_BUFFER: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::empty(),
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

impl Observer for Passes {
    fn pass_begin(&self, commands: &Commands, pass: &PassInfo<'_>) {
        log(|log| {
            let uses = pass.accesses().map(|access| Use {
                object: log.id(access.buffer) + log.id(access.image),
                name: access.name.to_owned(),
                transient: access.transient.then_some(access.resource),
                range: access.range,
                stages: access.stages,
                access: access.access,
                layout: access.layout,
                needs_contents: access.needs_contents,
                writes: access.writes,
                mapped: access.mapped,
            });
            let (name, order) = (pass.name().to_owned(), (commands.frame, pass.index()));
            let pass = Pass { name, order, uses: uses.collect(), attachments: Vec::new() };
            log.recording.entry(commands.buffer).or_default().push(Command::Pass(pass));
        });
    }
}

/// # Safety
///
/// `first` points to `count` values, unless `count` is 0.
pub(crate) unsafe fn array<'a, T>(first: *const T, count: u32) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

fn blows() -> bool {
    log(|log| {
        let blows = log.fuse == Some(0);
        log.fuse = log.fuse.and_then(|calls| calls.checked_sub(1));
        blows
    })
}

/// Commands that may be made to fail, each with what to note when it succeeds.
macro_rules! fallible {
    ($($table:ident.$name:ident($($argument:ident: $kind:ty),*) |$log:ident| $note:expr;)*) => {$(
        unsafe extern "system" fn $name($($argument: $kind),*) -> vk::Result {
            if blows() {
                return vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
            }
            // SAFETY: see the module.
            unsafe {
                let result = (next().$table().$name)($($argument),*);
                if result == vk::Result::SUCCESS {
                    log(|$log| _ = $note);
                }
                result
            }
        }
    )*};
}

fn real(log: &Log) -> &ash::Device {
    log.next.as_ref().expect("the call has just been passed on")
}

fallible! {
    fp_v1_0.allocate_memory(d: vk::Device, info: *const vk::MemoryAllocateInfo<'_>, c: Callbacks<'_>, out: *mut vk::DeviceMemory)
        |log| log.create(*out);
    fp_v1_0.create_semaphore(d: vk::Device, info: *const vk::SemaphoreCreateInfo<'_>, c: Callbacks<'_>, out: *mut vk::Semaphore)
        |log| log.create(*out);
    fp_v1_0.create_command_pool(d: vk::Device, info: *const vk::CommandPoolCreateInfo<'_>, c: Callbacks<'_>, out: *mut vk::CommandPool)
        |log| log.create(*out);
    fp_v1_0.allocate_command_buffers(d: vk::Device, info: *const vk::CommandBufferAllocateInfo<'_>, out: *mut vk::CommandBuffer)
        |log| log.recording.remove(&*out);
    fp_v1_0.begin_command_buffer(commands: vk::CommandBuffer, info: *const vk::CommandBufferBeginInfo<'_>)
        |log| log.recording.remove(&commands);
    fp_v1_0.create_buffer(d: vk::Device, info: *const vk::BufferCreateInfo<'_>, c: Callbacks<'_>, out: *mut vk::Buffer) |log| {
        let id = log.create(*out);
        log.describe(id, WHOLE_BUFFER, (*info).sharing_mode)
    };
    fp_v1_0.create_image(d: vk::Device, info: *const vk::ImageCreateInfo<'_>, c: Callbacks<'_>, out: *mut vk::Image) |log| {
        let (id, info) = (log.create(*out), &*info);
        log.describe(id, whole_image(info.format, info.mip_levels, info.array_layers), info.sharing_mode)
    };
    fp_v1_0.create_image_view(d: vk::Device, info: *const vk::ImageViewCreateInfo<'_>, c: Callbacks<'_>, out: *mut vk::ImageView) |log| {
        log.create(*out);
        log.views.insert(*out, (log.id((*info).image), (*info).subresource_range))
    };
    fp_v1_0.bind_buffer_memory(d: vk::Device, buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64)
        |log| log.bind(log.id(buffer), memory, offset, real(log).get_buffer_memory_requirements(buffer).size);
    fp_v1_0.bind_image_memory(d: vk::Device, image: vk::Image, memory: vk::DeviceMemory, offset: u64)
        |log| log.bind(log.id(image), memory, offset, real(log).get_image_memory_requirements(image).size);
    fp_v1_3.queue_submit2(queue: vk::Queue, count: u32, submits: *const vk::SubmitInfo2<'_>, fence: vk::Fence) |log| {
        for submit in array(submits, count) {
            let semaphores = |first: *const vk::SemaphoreSubmitInfo<'_>, count| {
                array(first, count).iter().map(|info| (info.semaphore, info.value, info.stage_mask)).collect()
            };
            let buffers = array(submit.p_command_buffer_infos, submit.command_buffer_info_count).iter();
            let submit = Submit {
                queue,
                family: log.families[&queue],
                waits: semaphores(submit.p_wait_semaphore_infos, submit.wait_semaphore_info_count),
                commands: buffers.filter_map(|info| log.recording.remove(&info.command_buffer)).flatten().collect(),
                signals: semaphores(submit.p_signal_semaphore_infos, submit.signal_semaphore_info_count),
            };
            log.trace.events.push(Event::Submit(submit));
        }
    };
}

/// The aspects come from the name of the format: `D24_UNORM_S8_UINT` has a `D24` and an `S8`.
fn whole_image(format: vk::Format, mips: u32, layers: u32) -> vk::ImageSubresourceRange {
    let named = format!("{format:?}").split('_').fold(vk::ImageAspectFlags::empty(), |aspects, word| match word {
        "D16" | "D24" | "D32" => aspects | vk::ImageAspectFlags::DEPTH,
        "S8" => aspects | vk::ImageAspectFlags::STENCIL,
        _ => aspects,
    });
    let aspects = if named.is_empty() { vk::ImageAspectFlags::COLOR } else { named };
    WHOLE_BUFFER.aspect_mask(aspects).level_count(mips).layer_count(layers)
}

macro_rules! destructors {
    ($($name:ident($kind:ty)),*) => {$(
        unsafe extern "system" fn $name(device: vk::Device, handle: $kind, callbacks: Callbacks<'_>) {
            log(|log| log.destroy(handle));
            // SAFETY: see the module.
            unsafe { (next().fp_v1_0().$name)(device, handle, callbacks) }
        }
    )*};
}

destructors!(
    destroy_buffer(vk::Buffer),
    destroy_command_pool(vk::CommandPool),
    destroy_image(vk::Image),
    destroy_image_view(vk::ImageView),
    destroy_semaphore(vk::Semaphore),
    free_memory(vk::DeviceMemory)
);

unsafe extern "system" fn wait_semaphores(
    d: vk::Device,
    info: *const vk::SemaphoreWaitInfo<'_>,
    ns: u64,
) -> vk::Result {
    if ns == 0 {
        return vk::Result::TIMEOUT;
    }
    // SAFETY: see the module.
    unsafe {
        let vk::SemaphoreWaitInfo { p_semaphores, p_values, semaphore_count: count, .. } = *info;
        let waits = array(p_semaphores, count).iter().zip(array(p_values, count));
        log(|log| log.trace.events.extend(waits.map(|(&semaphore, &value)| Event::HostWait(semaphore, value))));
        (next().fp_v1_2().wait_semaphores)(d, info, ns)
    }
}

unsafe extern "system" fn cmd_pipeline_barrier2(commands: vk::CommandBuffer, info: *const vk::DependencyInfo<'_>) {
    macro_rules! barrier {
        ($from:ident $(, $field:ident: $value:expr)*) => {{
            let (src, dst) = (($from.src_stage_mask, $from.src_access_mask), ($from.dst_stage_mask, $from.dst_access_mask));
            Barrier { $($field: $value,)* ..Barrier { src, dst, ..Barrier::default() } }
        }};
    }
    // SAFETY: see the module.
    unsafe {
        (next().fp_v1_3().cmd_pipeline_barrier2)(commands, info);
        let info = &*info;
        log(|log| {
            let global = array(info.p_memory_barriers, info.memory_barrier_count).iter().map(|b| barrier!(b));
            let buffers = array(info.p_buffer_memory_barriers, info.buffer_memory_barrier_count).iter().map(|b| {
                assert_eq!((b.offset, b.size), (0, vk::WHOLE_SIZE), "the checker knows only whole buffers");
                let families = [b.src_queue_family_index, b.dst_queue_family_index];
                barrier!(b, target: Some((log.id(b.buffer), WHOLE_BUFFER)), families: families)
            });
            let images = array(info.p_image_memory_barriers, info.image_memory_barrier_count).iter().map(|b| {
                let (target, families) =
                    ((log.id(b.image), b.subresource_range), [b.src_queue_family_index, b.dst_queue_family_index]);
                barrier!(b, target: Some(target), layouts: [b.old_layout, b.new_layout], families: families)
            });
            let call = Command::Barriers(global.chain(buffers).chain(images).collect());
            log.recording.entry(commands).or_default().push(call);
        });
    }
}

unsafe extern "system" fn cmd_begin_rendering(commands: vk::CommandBuffer, info: *const vk::RenderingInfo<'_>) {
    // SAFETY: see the module.
    let given = unsafe {
        (next().fp_v1_3().cmd_begin_rendering)(commands, info);
        let info = &*info;
        let colors = array(info.p_color_attachments, info.color_attachment_count).iter();
        colors.chain(info.p_depth_attachment.as_ref()).chain(info.p_stencil_attachment.as_ref())
    };
    log(|log| {
        let Some(Command::Pass(pass)) = log.recording.entry(commands).or_default().last_mut() else {
            panic!("rendering began outside a pass");
        };
        for info in given {
            let drawn = (info.image_view, info.image_layout, info.load_op, info.store_op);
            let resolved = (
                info.resolve_image_view,
                info.resolve_image_layout,
                vk::AttachmentLoadOp::DONT_CARE,
                vk::AttachmentStoreOp::STORE,
            );
            for (view, layout, load, store) in [drawn, resolved].into_iter().filter(|given| !given.0.is_null()) {
                let (object, range) = log.views[&view];
                pass.attachments.push(Attachment { object, range, layout, load, store });
            }
        }
    });
}
