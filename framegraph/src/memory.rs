//! Device memory, from the host's allocator or from `gpu-allocator`.

use std::{any::Any, ptr::NonNull};

use ash::{prelude::VkResult, vk};
use gpu_allocator::{AllocationError, AllocationSizes, vulkan as ga};

/// Who reads and writes a piece of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryLocation {
    /// The GPU alone.
    Device,
    /// The CPU writes it and the GPU reads it: mapped, coherent, on the device if possible, and slow for the CPU to read.
    Upload,
    /// The CPU reads and writes it: mapped, coherent, and cached if possible.
    Host,
}

/// A request for memory.
#[derive(Clone, Copy, Debug)]
pub struct AllocationDesc<'a> {
    /// What it is for.
    pub name: &'a str,
    /// Its size, alignment and permitted memory types.
    pub requirements: vk::MemoryRequirements,
    /// Where it should be.
    pub location: MemoryLocation,
    /// Whether it is for a buffer, as `bufferImageGranularity` cares. Transient memory is padded to suit both kinds.
    pub linear: bool,
}

/// Memory that an [`Allocator`] hands out.
pub struct Allocation {
    /// The memory object.
    pub memory: vk::DeviceMemory,
    /// Where the allocation starts in it.
    pub offset: u64,
    /// The address of that start, if it is mapped.
    pub mapped: Option<NonNull<u8>>,
    /// Whatever the allocator needs in order to free it.
    pub token: Box<dyn Any + Send + Sync>,
}

// SAFETY: mapped Vulkan memory may be used from any thread, and the other fields are `Send`.
unsafe impl Send for Allocation {}
// SAFETY: a shared reference gives only the pointer's value, and the other fields are `Sync`.
unsafe impl Sync for Allocation {}

/// The host's own allocator.
///
/// # Safety
///
/// An allocation must meet its request and overlap no other. Outside [`MemoryLocation::Device`] it must be mapped and
/// coherent. With [`Features::device_address`](crate::Features::device_address), its memory must allow addresses.
pub unsafe trait Allocator: Send {
    /// Allocates memory.
    fn allocate(&mut self, desc: &AllocationDesc<'_>) -> VkResult<Allocation>;
    /// Frees memory that the GPU is done with.
    fn free(&mut self, allocation: Allocation);
}

pub(crate) fn default_allocator(desc: &crate::GraphDesc<'_>) -> VkResult<Box<dyn Allocator>> {
    const MIB: u64 = 1 << 20;
    let allocator = ga::Allocator::new(&ga::AllocatorCreateDesc {
        instance: desc.instance.clone(),
        device: desc.device.clone(),
        physical_device: desc.physical_device,
        debug_settings: Default::default(),
        buffer_device_address: desc.features.device_address,
        allocation_sizes: AllocationSizes::new(32 * MIB, 8 * MIB)
            .with_max_device_memblock_size(256 * MIB)
            .with_max_host_memblock_size(64 * MIB),
    });
    Ok(Box::new(GpuAllocator(allocator.map_err(to_vk)?)))
}

struct GpuAllocator(ga::Allocator);

fn to_vk(error: AllocationError) -> vk::Result {
    match error {
        AllocationError::OutOfMemory => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY,
        AllocationError::FailedToMap(_) => vk::Result::ERROR_MEMORY_MAP_FAILED,
        _ => vk::Result::ERROR_INITIALIZATION_FAILED,
    }
}

// SAFETY: `gpu-allocator` meets requirements, and maps both of the host-visible locations coherently.
unsafe impl Allocator for GpuAllocator {
    fn allocate(&mut self, desc: &AllocationDesc<'_>) -> VkResult<Allocation> {
        let request = ga::AllocationCreateDesc {
            name: desc.name,
            requirements: desc.requirements,
            location: match desc.location {
                MemoryLocation::Device => gpu_allocator::MemoryLocation::GpuOnly,
                MemoryLocation::Upload => gpu_allocator::MemoryLocation::CpuToGpu,
                MemoryLocation::Host => gpu_allocator::MemoryLocation::GpuToCpu,
            },
            linear: desc.linear,
            allocation_scheme: ga::AllocationScheme::GpuAllocatorManaged,
        };
        let allocation = self.0.allocate(&request).map_err(to_vk)?;
        Ok(Allocation {
            // SAFETY: the memory object is only bound to, never freed or mapped.
            memory: unsafe { allocation.memory() },
            offset: allocation.offset(),
            mapped: allocation.mapped_ptr().map(NonNull::cast),
            token: Box::new(allocation),
        })
    }

    fn free(&mut self, allocation: Allocation) {
        if let Ok(allocation) = allocation.token.downcast() {
            // It fails only for an allocation that is not this allocator's.
            let _ = self.0.free(*allocation);
        }
    }
}
