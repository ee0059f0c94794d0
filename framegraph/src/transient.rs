//! The heaps that transients share, and the objects in them. Both outlive plans, so a new plan rarely makes any.
#![forbid(unsafe_code)]

use std::{collections::hash_map::Entry, sync::Arc};

use ash::{prelude::VkResult, vk};
use rustc_hash::FxHashMap;

use crate::{
    AllocationDesc, BufferDesc, Device, MemoryLocation, Result,
    compile::{Plan, Slot},
    declare::{Declarations, NONE, ResourceShape},
    desc::Desc,
    device::Memory,
    object::{Object, Physical},
    view::ViewDesc,
};

/// The Vulkan objects that a plan runs on.
pub(crate) struct Binding {
    /// For each resource and each access. Those of imports are filled in anew every frame.
    pub(crate) physical: Vec<Physical>,
    pub(crate) views: Vec<vk::ImageView>,
    /// The accesses to imported images.
    imported: Vec<u32>,
    /// For each heap, a buffer over all of it, where dead memory is to be poisoned.
    pub(crate) covers: Vec<Option<Arc<Object>>>,
    /// For each resource, the transient's object.
    objects: Vec<Option<Arc<Object>>>,
}

impl Binding {
    /// Fills in this frame's imports.
    pub(crate) fn import(&mut self, device: &Device, declared: &Declarations) -> Result<()> {
        for import in &declared.imports {
            self.physical[import.resource as usize] = import.physical;
        }
        for &index in &self.imported {
            let access = &declared.shape.accesses[index as usize];
            let import = &declared.imports[declared.resources[access.resource as usize].import as usize];
            let Desc::Image(desc) = &import.desc else { continue };
            let Some(wanted) = ViewDesc::of(access, desc) else { continue };
            let Physical { image, view, .. } = import.physical;
            let view = match &import.object {
                Some(object) => object.view(wanted, desc),
                None if wanted == ViewDesc::whole(desc) && view != vk::ImageView::null() => Ok(view),
                // The host may destroy its image and get the same handle for another, so these views cannot be kept.
                None => {
                    wanted.create_for_one_frame(device, image, desc.format, declared.resource_name(access.resource))
                }
            };
            self.views[index as usize] =
                view.map_err(|result| declared.resource_site(access.resource).failed(result))?;
        }
        Ok(())
    }
}

struct Heap {
    memory: Memory,
    provides: vk::MemoryRequirements,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    desc: Desc,
    name: u32,
    heap: u32,
    offset: u64,
}

pub(crate) struct Transients {
    device: Device,
    heaps: Vec<Option<Heap>>,
    objects: FxHashMap<Key, Arc<Object>>,
}

impl Transients {
    pub(crate) fn new(device: &Device) -> Self {
        Self { device: device.clone(), heaps: Vec::new(), objects: FxHashMap::default() }
    }

    pub(crate) fn heap_count(&self) -> usize {
        self.heaps.len()
    }

    /// What a heap provides, if it exists.
    pub(crate) fn heap(&self, index: usize) -> Option<vk::MemoryRequirements> {
        Some(self.heaps.get(index)?.as_ref()?.provides)
    }

    /// Frees a heap. No binding may use it.
    pub(crate) fn free_heap(&mut self, index: usize) {
        if let Some(heap) = self.heaps.get_mut(index).and_then(Option::take) {
            self.objects.retain(|key, _| key.heap as usize != index);
            self.device.free(heap.memory);
        }
    }

    /// Allocates a heap that does not exist.
    pub(crate) fn allocate_heap(&mut self, index: usize, requirements: vk::MemoryRequirements) -> VkResult<()> {
        let desc = AllocationDesc { name: "transients", requirements, location: MemoryLocation::Device, linear: false };
        let memory = self.device.allocate(&desc)?;
        self.heaps.resize_with(self.heaps.len().max(index + 1), || None);
        self.heaps[index] = Some(Heap { memory, provides: requirements });
        Ok(())
    }

    /// Destroys the objects that no binding has.
    pub(crate) fn sweep(&mut self) {
        self.objects.retain(|_, object| Arc::strong_count(object) > 1);
    }

    /// `needs` are for memory of the object's own, which it gets if its heap does not exist.
    fn object<'n>(
        &mut self,
        key: Key,
        needs: vk::MemoryRequirements,
        name: impl FnOnce() -> &'n str,
    ) -> VkResult<Arc<Object>> {
        let entry = match self.objects.entry(key) {
            Entry::Occupied(entry) => return Ok(entry.get().clone()),
            Entry::Vacant(entry) => entry,
        };
        let &Key { desc, heap, offset, .. } = entry.key();
        let object = match self.heaps.get(heap as usize) {
            Some(Some(heap)) => Object::placed(&self.device, name(), desc, &heap.memory, offset)?,
            _ => Object::with_own_memory(&self.device, name(), desc, needs)?,
        };
        Ok(entry.insert(Arc::new(object)).clone())
    }

    /// Finds or makes the objects of a plan.
    pub(crate) fn bind(&mut self, declared: &Declarations, plan: &Plan) -> Result<Binding> {
        let shape = &declared.shape;
        let mut binding = Binding {
            physical: vec![Physical::default(); shape.resources.len()],
            views: vec![vk::ImageView::null(); shape.accesses.len()],
            imported: Vec::new(),
            covers: Vec::new(),
            objects: vec![None; shape.resources.len()],
        };
        for slot in &plan.slots {
            let ResourceShape::Transient { desc, name } = shape.resources[slot.resource as usize] else { continue };
            let key = Key { desc: desc.with_usage(slot.usage), name, heap: slot.heap, offset: slot.offset };
            let &Slot { size, alignment, types: memory_type_bits, .. } = slot;
            let needs = vk::MemoryRequirements { size, alignment, memory_type_bits };
            let object = self.object(key, needs, || declared.resource_name(slot.resource));
            let object = object.map_err(|result| declared.resource_site(slot.resource).failed(result))?;
            binding.physical[slot.resource as usize] = object.physical;
            binding.objects[slot.resource as usize] = Some(object);
        }

        let live = (0..shape.passes.len()).filter(|&pass| plan.levels[pass] != NONE);
        for index in live.flat_map(|pass| shape.accesses_of(pass)) {
            let access = &shape.accesses[index];
            if access.flags.layout == vk::ImageLayout::UNDEFINED {
                continue;
            }
            let Some(object) = &binding.objects[access.resource as usize] else {
                binding.imported.push(index as u32);
                continue;
            };
            if let Desc::Image(desc) = &object.desc
                && let Some(wanted) = ViewDesc::of(access, desc)
            {
                let view = object.view(wanted, desc);
                binding.views[index] = view.map_err(|result| declared.resource_site(access.resource).failed(result))?;
            }
        }

        if !plan.poisons.is_empty() {
            binding.covers = (0..plan.heaps.len()).map(|heap| self.cover(heap)).collect::<VkResult<_>>()?;
        }
        Ok(binding)
    }

    /// A buffer over a whole heap, if its memory allows one.
    fn cover(&mut self, heap: usize) -> VkResult<Option<Arc<Object>>> {
        let provides = self.heap(heap).unwrap_or_default();
        let desc = Desc::Buffer(BufferDesc::bytes(provides.size).usage(vk::BufferUsageFlags::TRANSFER_DST));
        let fits = Object::requirements(&self.device, &desc).is_ok_and(|needs| suffices(provides, needs));
        let key = Key { desc, name: 0, heap: heap as u32, offset: 0 };
        fits.then(|| self.object(key, provides, || "poison")).transpose()
    }
}

/// Whether memory that was allocated for `provides` is sure to meet `needs`.
pub(crate) fn suffices(provides: vk::MemoryRequirements, needs: vk::MemoryRequirements) -> bool {
    provides.size >= needs.size
        && provides.alignment >= needs.alignment
        && provides.memory_type_bits & !needs.memory_type_bits == 0
}
