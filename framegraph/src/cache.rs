//! The plans of recent frames, and heaps large enough for all of them.
#![forbid(unsafe_code)]

use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use crate::{
    Device, Error, Observer, Result,
    compile::{Compiler, Fault, Plan, Target},
    declare::{Declarations, Shape},
    desc::Desc,
    object::Object,
    transient::{Binding, Transients, suffices},
};

const MOST_PLANS: usize = 8;
/// A plan that no frame has had for this many frames is dropped, and the heaps shrink to fit the rest.
const IDLE_FRAMES: u64 = 120;

pub(crate) struct Entry {
    shape: Shape,
    pub(crate) plan: Plan,
    /// `None` until it is next needed, after a heap was replaced.
    binding: Option<Binding>,
    last_frame: u64,
}

pub(crate) struct PlanCache {
    device: Device,
    target: Target,
    compiler: Compiler,
    requirements: FxHashMap<Desc, vk::MemoryRequirements>,
    /// The most recently used is last.
    entries: Vec<Entry>,
    transients: Transients,
}

impl PlanCache {
    pub(crate) fn new(device: &Device, target: Target) -> Self {
        Self {
            device: device.clone(),
            target,
            compiler: Compiler::default(),
            requirements: FxHashMap::default(),
            entries: Vec::new(),
            transients: Transients::new(device),
        }
    }

    pub(crate) fn newest(&self) -> Option<&Entry> {
        self.entries.last()
    }

    /// The plan for a frame and the objects that it runs on, imports included.
    pub(crate) fn prepare(
        &mut self,
        declared: &Declarations,
        frame: u64,
        observers: &[Arc<dyn Observer>],
    ) -> Result<(&Plan, &Binding)> {
        if let Some(index) = self.entries.iter().rposition(|entry| entry.shape == declared.shape) {
            self.entries[index..].rotate_left(1);
        } else {
            observers.iter().for_each(|observer| observer.compile_begin());
            let plan = self.compile(declared);
            observers.iter().for_each(|observer| observer.compile_end());
            self.entries.push(Entry { plan: plan?, shape: declared.shape.clone(), binding: None, last_frame: frame });
            if self.entries.len() > MOST_PLANS {
                self.entries.remove(0);
            }
        }

        let newest = self.entries.len() - 1;
        if self.entries[newest].binding.is_none() {
            // After a failure, no plan that is too large for the memory left may go on setting the size of the heaps.
            self.entries[newest].binding = Some(self.bind(declared).inspect_err(|_| self.clear())?);
            self.transients.sweep();
        }
        let entry = &mut self.entries[newest];
        entry.last_frame = frame;
        let binding = entry.binding.as_mut().expect("it was just bound");
        binding.import(&self.device, declared)?;
        Ok((&entry.plan, binding))
    }

    fn compile(&mut self, declared: &Declarations) -> Result<Plan> {
        // Resizing would otherwise add descriptions for ever.
        if self.requirements.len() > 256 + 2 * declared.resources.len() {
            self.requirements.clear();
        }
        let requirements = |desc: &Desc| match self.requirements.get(desc) {
            Some(&known) => Ok(known),
            None => {
                Object::requirements(&self.device, desc).inspect(|&needs| _ = self.requirements.insert(*desc, needs))
            }
        };
        self.compiler.compile(&declared.shape, &self.target, requirements).map_err(|fault| match fault {
            Fault::ReadBeforeWrite { access } => {
                let (pass, resource) = declared.access_sites(access);
                Error::ReadBeforeWrite { pass, resource }
            }
            Fault::Unsupported { resource, reason } => declared.resource_site(resource).invalid(reason),
        })
    }

    /// Binds the newest plan.
    fn bind(&mut self, declared: &Declarations) -> Result<Binding> {
        self.shrink_heaps();
        let newest = self.entries.len() - 1;
        // Plans share the heaps, so without aliasing there are none.
        let heaps = if self.target.aliasing { self.entries[newest].plan.heaps.len() } else { 0 };
        for index in 0..heaps {
            let needs = self.entries[newest].plan.heaps[index];
            if self.transients.heap(index).is_some_and(|provides| suffices(provides, needs)) {
                continue;
            }
            self.free_heap(index);
            self.transients.allocate_heap(index, self.needs_of_all(index).unwrap_or(needs)).map_err(|result| {
                let slots = self.entries[newest].plan.slots.iter().filter(|slot| slot.heap as usize == index);
                let largest = slots.max_by_key(|slot| slot.size).expect("no heap is empty");
                declared.resource_site(largest.resource).failed(result)
            })?;
        }
        self.transients.bind(declared, &self.entries[newest].plan)
    }

    /// What a heap must provide to suit the newest plan that has it, and as many of the others as can share it.
    fn needs_of_all(&self, heap: usize) -> Option<vk::MemoryRequirements> {
        self.entries.iter().rev().filter_map(|entry| entry.plan.heaps.get(heap).copied()).reduce(|all, one| {
            match all.memory_type_bits & one.memory_type_bits {
                0 => all,
                memory_type_bits => vk::MemoryRequirements {
                    size: all.size.max(one.size),
                    alignment: all.alignment.max(one.alignment),
                    memory_type_bits,
                },
            }
        })
    }

    fn free_heap(&mut self, index: usize) {
        if self.transients.heap(index).is_some() {
            let users = self.entries.iter_mut().filter(|entry| index < entry.plan.heaps.len());
            users.for_each(|entry| entry.binding = None);
            self.transients.free_heap(index);
        }
    }

    /// Frees the heaps that are over an eighth larger than any plan needs.
    fn shrink_heaps(&mut self) {
        for index in 0..self.transients.heap_count() {
            let needed = self.needs_of_all(index).map_or(0, |needs| needs.size);
            if self.transients.heap(index).is_some_and(|provides| provides.size > needed + needed / 8) {
                self.free_heap(index);
            }
        }
    }

    /// Drops the plans that have been idle for long, and what only they needed.
    pub(crate) fn age(&mut self, frame: u64) {
        let before = self.entries.len();
        self.entries.retain(|entry| entry.last_frame + IDLE_FRAMES > frame);
        if self.entries.len() < before {
            self.shrink_heaps();
            self.transients.sweep();
        }
    }

    pub(crate) fn forget(&mut self) {
        self.entries.clear();
    }

    pub(crate) fn clear(&mut self) {
        self.forget();
        self.shrink_heaps();
        self.transients.sweep();
    }
}
