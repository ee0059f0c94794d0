//! The engine's allocator. A real one would divide large blocks; this gives each request memory of its own.

use std::ptr::NonNull;

use ash::{prelude::VkResult, vk};
use cairn_framegraph::{Allocation, AllocationDesc, Allocator, MemoryLocation};

pub(crate) struct Dedicated {
    pub(crate) device: ash::Device,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
}

// SAFETY: each allocation is a whole memory object of a permitted type, allows addresses, and is mapped and coherent
// unless it is for the device alone.
unsafe impl Allocator for Dedicated {
    fn allocate(&mut self, desc: &AllocationDesc<'_>) -> VkResult<Allocation> {
        use vk::MemoryPropertyFlags as Is;
        let is_mapped = desc.location != MemoryLocation::Device;
        let wanted = if is_mapped { Is::HOST_VISIBLE | Is::HOST_COHERENT } else { Is::DEVICE_LOCAL };
        let (kind, _) = (0..)
            .zip(self.memory.memory_types_as_slice())
            .find(|(index, kind)| {
                desc.requirements.memory_type_bits >> index & 1 != 0 && kind.property_flags.contains(wanted)
            })
            .ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default().allocation_size(desc.requirements.size).memory_type_index(kind);
        // SAFETY: both programs enable device addresses, and only host-visible memory is mapped.
        unsafe {
            let memory = self.device.allocate_memory(&info.push_next(&mut flags), None)?;
            let mapped =
                is_mapped.then(|| self.device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()));
            let mapped = mapped.transpose().inspect_err(|_| self.device.free_memory(memory, None))?;
            Ok(Allocation {
                memory,
                offset: 0,
                mapped: mapped.and_then(|start| NonNull::new(start.cast())),
                token: Box::new(()),
            })
        }
    }

    fn free(&mut self, allocation: Allocation) {
        // SAFETY: the graph frees only what the GPU is done with.
        unsafe { self.device.free_memory(allocation.memory, None) }
    }
}
