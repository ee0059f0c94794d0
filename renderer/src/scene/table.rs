//! An array that the CPU keeps and the GPU has a copy of.

use std::ops::Range;

use ash::vk;
use bytemuck::Pod;
use cairn_framegraph::{Buffer, BufferDesc, BufferHandle, Frame, Queue, Transfer};
use range_alloc::RangeAllocator;

use crate::Result;

/// Copying this many unchanged bytes takes less time than starting another region.
const BRIDGED_BYTES: usize = 1024;

pub(crate) struct Table<T> {
    name: &'static str,
    entries: Vec<T>,
    space: RangeAllocator<u32>,
    changed: Vec<Range<u32>>,
    buffer: Option<Buffer>,
}

impl<T: Pod> Table<T> {
    pub(crate) fn new(name: &'static str) -> Self {
        let entries = vec![T::zeroed(); 16];
        Self { name, space: RangeAllocator::new(0..entries.len() as u32), entries, changed: Vec::new(), buffer: None }
    }

    /// Takes a run of entries, to be filled through [`edit`](Self::edit).
    pub(crate) fn allocate(&mut self, count: u32) -> Range<u32> {
        if count == 0 {
            return 0..0;
        }
        loop {
            if let Ok(range) = self.space.allocate_range(count) {
                return range;
            }
            self.entries.resize((self.entries.len() + count as usize).next_power_of_two(), T::zeroed());
            self.space.grow_to(self.entries.len() as u32);
            self.buffer = None;
        }
    }

    pub(crate) fn insert(&mut self, entries: &[T]) -> Range<u32> {
        let range = self.allocate(entries.len() as u32);
        self.edit(range.clone()).copy_from_slice(entries);
        range
    }

    pub(crate) fn free(&mut self, range: Range<u32>) {
        if !range.is_empty() {
            self.space.free_range(range);
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        size_of_val(&self.entries[..]) as u64
    }

    pub(crate) fn get(&self, index: u32) -> &T {
        &self.entries[index as usize]
    }

    pub(crate) fn edit(&mut self, range: Range<u32>) -> &mut [T] {
        let entries = &mut self.entries[range.start as usize..range.end as usize];
        match self.changed.last_mut() {
            _ if self.buffer.is_none() || range.is_empty() => {}
            Some(last) if (last.start..=last.end).contains(&range.start) => last.end = last.end.max(range.end),
            _ => self.changed.push(range),
        }
        entries
    }

    /// Has the next upload send everything.
    pub(crate) fn forget_uploads(&mut self) {
        self.buffer = None;
    }

    /// Sends what changed, and returns the GPU's copy and its address.
    pub(crate) fn upload(&mut self, frame: &mut Frame<'_>) -> Result<(BufferHandle, u64)> {
        let is_new = self.buffer.is_none();
        let buffer = match &mut self.buffer {
            Some(buffer) => buffer,
            none => {
                self.changed.push(0..self.entries.len() as u32);
                none.insert(frame.device().create_buffer(self.name, BufferDesc::array::<T>(self.entries.len()))?)
            }
        };
        // The regions of one copy may not overlap.
        self.changed.sort_unstable_by_key(|range| range.start);
        self.changed.dedup_by(|next, merged| {
            let touches = next.start <= merged.end + (BRIDGED_BYTES / size_of::<T>()) as u32;
            merged.end = if touches { merged.end.max(next.end) } else { merged.end };
            touches
        });
        let mut handle = frame.import(buffer);
        let pieces = self.changed.iter().map(|range| {
            let entries = &self.entries[range.start as usize..range.end as usize];
            (u64::from(range.start) * size_of::<T>() as u64, bytemuck::cast_slice(entries))
        });
        copy_pieces(frame, Queue::Graphics, &mut handle, is_new, pieces)?;
        self.changed.clear();
        Ok((handle, buffer.address()))
    }
}

/// Adds one pass that copies each piece to its offset, unless there are none. `is_new` if the buffer holds nothing yet.
pub(crate) fn copy_pieces<'p>(
    frame: &mut Frame<'_>,
    queue: Queue,
    buffer: &mut BufferHandle,
    is_new: bool,
    pieces: impl Iterator<Item = (u64, &'p [u8])> + Clone,
) -> Result<()> {
    let size = pieces.clone().map(|(_, bytes)| bytes.len()).sum();
    if size == 0 {
        return Ok(());
    }
    let staging = frame.stage(size)?;
    let (source, mut used) = (staging.source, 0);
    let regions = pieces.map(|(dst_offset, bytes)| {
        let src_offset = source.offset + used as u64;
        staging.bytes[used..][..bytes.len()].copy_from_slice(bytes);
        used += bytes.len();
        vk::BufferCopy { src_offset, dst_offset, size: bytes.len() as u64 }
    });
    // Drivers take microseconds over each region, so pieces that adjoin share one.
    let mut regions = regions.peekable();
    let regions = frame.alloc(std::iter::from_fn(|| {
        let mut region = regions.next()?;
        while let Some(next) = regions.next_if(|next| next.dst_offset == region.dst_offset + region.size) {
            region.size += next.size;
        }
        Some(region)
    }));
    let mut pass = frame.pass("upload").prefer(queue);
    let target = if is_new { pass.overwrite(buffer, Transfer) } else { pass.modify(buffer, Transfer) };
    // SAFETY: the target is declared, and the callers' pieces lie apart within it.
    pass.record(move |cx| unsafe {
        cx.device().cmd_copy_buffer(cx.commands(), source.buffer, cx.buffer(target), regions)
    });
    Ok(())
}
