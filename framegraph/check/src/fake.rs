//! A Vulkan driver that does nothing, for tests that need no GPU. It has no extensions: calling one aborts.
//!
//! Like a discrete card, it has device and host memory, and aligns images more coarsely than buffers. Each function
//! here is called as the Vulkan command of its name, so its pointers are valid as that command requires.

use std::{
    cell::RefCell,
    ffi::{CStr, c_void},
    sync::{
        LazyLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use ash::vk::{self, Handle};
use cairn_framegraph::{Features, GraphDesc, QueueDesc};
use rustc_hash::FxHashMap;

/// The largest allocation, and so the largest heap.
pub const LARGEST_ALLOCATION: u64 = 1 << 28;

/// The first queue, in family 0.
pub fn graphics() -> QueueDesc {
    queue(0, 0)
}

/// Any queue.
pub fn queue(index: u64, family: u32) -> QueueDesc {
    QueueDesc { handle: vk::Queue::from_raw(index + 1), family }
}

/// A graph on the fake driver, with one queue, device addresses and mesh shaders.
pub fn desc() -> GraphDesc<'static> {
    // SAFETY: `lookup` gives each command a function of the right type.
    static DRIVER: LazyLock<(ash::Instance, ash::Device)> = LazyLock::new(|| unsafe {
        (ash::Instance::load_with(lookup, Handle::from_raw(1)), ash::Device::load_with(lookup, Handle::from_raw(1)))
    });
    let features = Features { device_address: true, mesh_shader: true, ..Features::default() };
    GraphDesc { features, ..GraphDesc::new(&DRIVER.0, Handle::from_raw(1), &DRIVER.1, graphics()) }
}

#[derive(Default)]
struct Objects {
    needs: FxHashMap<u64, vk::MemoryRequirements>,
    /// The size of each allocation, and its bytes if it is mapped.
    memory: FxHashMap<u64, (u64, Vec<u128>)>,
}

thread_local!(static OBJECTS: RefCell<Objects> = RefCell::default());

fn handle() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(16);
    NEXT.fetch_add(1, Relaxed)
}

fn object(needs: vk::MemoryRequirements) -> u64 {
    let handle = handle();
    OBJECTS.with_borrow_mut(|objects| objects.needs.insert(handle, needs));
    handle
}

fn buffer_needs(info: &vk::BufferCreateInfo<'_>) -> vk::MemoryRequirements {
    vk::MemoryRequirements { size: info.size.next_multiple_of(16), alignment: 16, memory_type_bits: 0b11 }
}

fn image_needs(info: &vk::ImageCreateInfo<'_>) -> vk::MemoryRequirements {
    let vk::Extent3D { width, height, depth } = info.extent;
    let counts = [width, height, depth, info.array_layers, info.samples.as_raw(), 4];
    let top: u64 = counts.into_iter().map(u64::from).product();
    let size: u64 = (0..info.mip_levels).map(|mip| top >> (2 * mip)).sum();
    vk::MemoryRequirements { size: size.next_multiple_of(1024), alignment: 1024, memory_type_bits: 0b01 }
}

type Id = u64;
type Pointer = *const c_void;

/// Each entry gives the commands that it stands for, their parameters, what they do and what they return.
macro_rules! driver {
    ($($($name:literal)|+ ($($argument:tt: $kind:ty),*) $body:block $(-> $result:ty = $value:expr)?;)*) => {
        fn lookup(name: &CStr) -> Pointer {
            match name.to_str().unwrap_or_default().trim_start_matches("vk") {
                $($($name)|+ => {
                    #[allow(unused_unsafe)]
                    unsafe extern "system" fn command($($argument: $kind),*) $(-> $result)? {
                        // SAFETY: see the module.
                        unsafe { $body; $($value)? }
                    }
                    command as Pointer
                })*
                _ => std::ptr::null(),
            }
        }
    };
}

const OK: vk::Result = vk::Result::SUCCESS;

driver! {
    "GetPhysicalDeviceProperties" (_: Id, out: *mut vk::PhysicalDeviceProperties) {
        out.write(Default::default());
        (*out).limits.buffer_image_granularity = 64
    };
    "GetPhysicalDeviceProperties2" (_: Id, out: *mut vk::PhysicalDeviceProperties2<'_>) {
        (*out).properties.limits.buffer_image_granularity = 64;
        let mut next = (*out).p_next.cast::<vk::BaseOutStructure<'_>>();
        while !next.is_null() {
            match (*next).s_type {
                vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES => {
                    (*next.cast::<vk::PhysicalDeviceVulkan11Properties<'_>>()).max_memory_allocation_size = LARGEST_ALLOCATION
                }
                vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES => {
                    (*next.cast::<vk::PhysicalDeviceVulkan13Properties<'_>>()).max_buffer_size = LARGEST_ALLOCATION
                }
                _ => {}
            }
            next = (*next).p_next;
        }
    };
    "GetPhysicalDeviceMemoryProperties" (_: Id, out: *mut vk::PhysicalDeviceMemoryProperties) {
        use vk::MemoryPropertyFlags as M;
        out.write(Default::default());
        let out = &mut *out;
        (out.memory_type_count, out.memory_heap_count, out.memory_heaps[0].size) = (2, 1, 1 << 40);
        out.memory_types[0].property_flags = M::DEVICE_LOCAL;
        out.memory_types[1].property_flags = M::HOST_VISIBLE | M::HOST_COHERENT | M::HOST_CACHED;
    };
    "GetPhysicalDeviceImageFormatProperties" (_: Id, _: i32, _: i32, _: i32, _: u32, _: u32, out: *mut vk::ImageFormatProperties) {
        *out = vk::ImageFormatProperties {
            max_extent: vk::Extent3D { width: 16384, height: 16384, depth: 2048 },
            max_mip_levels: 15,
            max_array_layers: 2048,
            sample_counts: vk::SampleCountFlags::TYPE_1 | vk::SampleCountFlags::TYPE_4,
            max_resource_size: LARGEST_ALLOCATION,
        }
    } -> vk::Result = OK;

    "GetDeviceBufferMemoryRequirements" (_: Id, query: *const vk::DeviceBufferMemoryRequirements<'_>, out: *mut vk::MemoryRequirements2<'_>) {
        (*out).memory_requirements = buffer_needs(&*(*query).p_create_info)
    };
    "GetDeviceImageMemoryRequirements" (_: Id, query: *const vk::DeviceImageMemoryRequirements<'_>, out: *mut vk::MemoryRequirements2<'_>) {
        (*out).memory_requirements = image_needs(&*(*query).p_create_info)
    };
    "GetBufferMemoryRequirements" | "GetImageMemoryRequirements" (_: Id, object: Id, out: *mut vk::MemoryRequirements) {
        *out = OBJECTS.with_borrow(|objects| objects.needs[&object])
    };
    "CreateBuffer" (_: Id, info: *const vk::BufferCreateInfo<'_>, _: Pointer, out: *mut Id) {
        *out = object(buffer_needs(&*info))
    } -> vk::Result = OK;
    "CreateImage" (_: Id, info: *const vk::ImageCreateInfo<'_>, _: Pointer, out: *mut Id) {
        *out = object(image_needs(&*info))
    } -> vk::Result = OK;
    "CreateImageView" | "CreateSemaphore" | "CreateCommandPool" (_: Id, _: Pointer, _: Pointer, out: *mut Id) {
        *out = handle()
    } -> vk::Result = OK;
    "AllocateCommandBuffers" (_: Id, _: Pointer, out: *mut Id) { *out = handle() } -> vk::Result = OK;
    "AllocateMemory" (_: Id, info: *const vk::MemoryAllocateInfo<'_>, _: Pointer, out: *mut Id) {
        let (size, memory) = ((*info).allocation_size, handle());
        let words = if (*info).memory_type_index == 1 { size.div_ceil(16) as usize } else { 0 };
        OBJECTS.with_borrow_mut(|objects| objects.memory.insert(memory, (size, Vec::with_capacity(words))));
        *out = memory
    } -> vk::Result = OK;
    "MapMemory" (_: Id, memory: Id, _: u64, _: u64, _: u32, out: *mut *mut u128) {
        *out = OBJECTS.with_borrow_mut(|objects| objects.memory.entry(memory).or_default().1.as_mut_ptr())
    } -> vk::Result = OK;
    "BindBufferMemory" | "BindImageMemory" (_: Id, object: Id, memory: Id, offset: u64) {} -> vk::Result = {
        let (needs, size) = OBJECTS.with_borrow(|objects| (objects.needs[&object], objects.memory[&memory].0));
        let fits = offset.is_multiple_of(needs.alignment) && offset + needs.size <= size && size <= LARGEST_ALLOCATION;
        if fits { OK } else { vk::Result::ERROR_VALIDATION_FAILED_EXT }
    };
    "GetBufferDeviceAddress" (_: Id, info: *const vk::BufferDeviceAddressInfo<'_>) {} -> u64 = (*info).buffer.as_raw() << 32;
    "DestroyBuffer" | "DestroyImage" | "DestroyImageView" | "DestroySemaphore" | "DestroyCommandPool" | "FreeMemory" (_: Id, object: Id, _: Pointer) {
        OBJECTS.with_borrow_mut(|objects| _ = (objects.needs.remove(&object), objects.memory.remove(&object)))
    };

    "WaitSemaphores" (_: Id, _: Pointer, timeout: u64) {} -> vk::Result = if timeout == 0 { vk::Result::TIMEOUT } else { OK };
    "QueueSubmit2" (_: Id, _: u32, _: Pointer, _: Id) {} -> vk::Result = OK;
    "ResetCommandPool" (_: Id, _: Id, _: u32) {} -> vk::Result = OK;
    "BeginCommandBuffer" (_: Id, _: Pointer) {} -> vk::Result = OK;
    "EndCommandBuffer" (_: Id) {} -> vk::Result = OK;
    "UnmapMemory" | "CmdPipelineBarrier2" | "CmdBeginRendering" (_: Id, _: Id) {};
    "CmdEndRendering" (_: Id) {};
    "CmdSetViewport" | "CmdSetScissor" (_: Id, _: u32, _: u32, _: Pointer) {};
    "CmdFillBuffer" (_: Id, _: Id, _: u64, _: u64, _: u32) {};
    "CmdCopyBuffer" (_: Id, _: Id, _: Id, _: u32, _: Pointer) {};
    "CmdCopyBufferToImage" (_: Id, _: Id, _: Id, _: i32, _: u32, _: Pointer) {};
    "CmdCopyImageToBuffer" (_: Id, _: Id, _: i32, _: Id, _: u32, _: Pointer) {};
}
