//! The GPU memory that holds groups' blocks.

use std::collections::{BTreeMap, BTreeSet};

use ash::{ext, vk};
use cairn_framegraph::{Buffer, BufferDesc, BufferHandle, Device, Frame, Queue, Resource};

use crate::Result;
use crate::scene::table::copy_pieces;

/// The least and the greatest size of a chunk, budget permitting.
const CHUNK_BYTES: (u64, u64) = (1 << 20, 256 << 20);

/// A chunk's index in the upper half, and an offset into it in the lower.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place(u64);

impl Place {
    fn chunk(self) -> usize {
        (self.0 >> 32) as usize
    }

    fn offset(self) -> u64 {
        self.0 & u64::from(u32::MAX)
    }
}

/// Buffers that are added as needed, and the holes in them.
#[derive(Default)]
pub(super) struct Pool {
    /// Each with whether anything has been sent to it.
    chunks: Vec<(Buffer, bool)>,
    holes: Holes,
    /// Of all chunks.
    pub size: u64,
}

impl Pool {
    /// Takes the smallest hole that fits. Failing that, grows towards `demand` but never beyond `budget`.
    pub(super) fn allocate(&mut self, device: &Device, size: u64, demand: u64, budget: u64) -> Result<Option<Place>> {
        if let Some(place) = self.holes.take(size) {
            return Ok(Some(place));
        }
        let wanted = demand.saturating_sub(self.size).max(self.size).clamp(CHUNK_BYTES.0, CHUNK_BYTES.1);
        let growth = wanted.min(budget.saturating_sub(self.size)) / 8 * 8;
        if growth < size {
            return Ok(None);
        }
        self.chunks.push((device.create_buffer("meshlets", BufferDesc::bytes(growth))?, false));
        self.holes.give(Place((self.chunks.len() as u64 - 1) << 32), growth);
        self.size += growth;
        Ok(self.holes.take(size))
    }

    /// The place may be used again at once: the graph orders the copy into it after the frames that read it.
    pub(super) fn free(&mut self, place: Place, size: u64) {
        self.holes.give(place, size);
    }

    pub(super) fn address(&self, place: Place) -> u64 {
        self.chunks[place.chunk()].0.address() + place.offset()
    }

    /// Takes note that the last frame's copies never happened.
    pub(super) fn forget_last_frame(&mut self) {
        self.chunks.iter_mut().for_each(|(buffer, is_written)| *is_written = buffer.last_written().is_some());
    }

    /// Copies blocks to their places, and adds the chunks to `handles`.
    pub(super) fn upload(
        &mut self,
        frame: &mut Frame<'_>,
        blocks: &mut [(Place, &[u32])],
        handles: &mut Vec<BufferHandle>,
    ) -> Result<()> {
        blocks.sort_unstable_by_key(|&(place, _)| place);
        let mut runs = blocks.chunk_by(|a, b| a.0.chunk() == b.0.chunk()).peekable();
        for (index, (buffer, is_written)) in self.chunks.iter_mut().enumerate() {
            let run = runs.next_if(|run| run[0].0.chunk() == index);
            if run.is_some() || *is_written {
                let mut handle = frame.import(buffer);
                let pieces =
                    run.into_iter().flatten().map(|(place, words)| (place.offset(), bytemuck::cast_slice(words)));
                copy_pieces(frame, Queue::Transfer, &mut handle, !std::mem::replace(is_written, true), pieces)?;
                handles.push(handle);
            }
        }
        Ok(())
    }
}

/// Free space, by place and by size.
#[derive(Default)]
struct Holes {
    by_place: BTreeMap<Place, u64>,
    by_size: BTreeSet<(u64, Place)>,
}

impl Holes {
    fn take(&mut self, size: u64) -> Option<Place> {
        let &(room, place) = self.by_size.range((size, Place(0))..).next()?;
        self.remove(place);
        if room > size {
            self.insert(Place(place.0 + size), room - size);
        }
        Some(place)
    }

    fn give(&mut self, mut place: Place, mut size: u64) {
        size += self.remove(Place(place.0 + size));
        if let Some((&before, _)) =
            self.by_place.range(..place).next_back().filter(|&(at, room)| at.0 + room == place.0)
        {
            (place, size) = (before, size + self.remove(before));
        }
        self.insert(place, size);
    }

    fn insert(&mut self, place: Place, size: u64) {
        self.by_place.insert(place, size);
        self.by_size.insert((size, place));
    }

    /// Returns the size of the hole that started there, or 0.
    fn remove(&mut self, place: Place) -> u64 {
        self.by_place.remove(&place).inspect(|&size| _ = self.by_size.remove(&(size, place))).unwrap_or(0)
    }
}

/// Two fifths of what is free in the device's largest heap, or a third of the heap if the device does not say.
pub(super) fn default_budget(device: &Device) -> Result<u64> {
    let (instance, physical) = (device.instance(), device.physical_device());
    // SAFETY: this only reads properties of the instance's own device.
    let extensions = unsafe { instance.enumerate_device_extension_properties(physical)? };
    let reports = extensions.iter().any(|found| found.extension_name_as_c_str() == Ok(ext::memory_budget::NAME));
    let mut report = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    let mut properties = vk::PhysicalDeviceMemoryProperties2::default();
    if reports {
        properties = properties.push_next(&mut report);
    }
    // SAFETY: the chain names only an extension that the device has. A query does not need it enabled.
    unsafe { instance.get_physical_device_memory_properties2(physical, &mut properties) };
    let memory = properties.memory_properties;
    let heaps = memory.memory_heaps_as_slice().iter().enumerate();
    let local = heaps.filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    let share = |(index, heap): (usize, &vk::MemoryHeap)| match reports {
        true => report.heap_budget[index].saturating_sub(report.heap_usage[index]) / 5 * 2,
        false => heap.size / 3,
    };
    Ok(local.max_by_key(|(_, heap)| heap.size).map_or(0, share).max(CHUNK_BYTES.0 << 6))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holes_fit_best_and_merge_with_both_neighbours() {
        let mut holes = Holes::default();
        holes.give(Place(0), 100);
        let [a, b, c, d] = [40, 10, 20, 30].map(|size| holes.take(size).unwrap());
        assert_eq!(holes.take(1), None);
        holes.give(a, 40);
        holes.give(c, 20);
        assert_eq!((holes.take(41), holes.take(20)), (None, Some(c)));
        [(c, 20), (b, 10), (d, 30)].into_iter().for_each(|(place, size)| holes.give(place, size));
        assert_eq!(holes.take(100), Some(Place(0)));
    }
}
