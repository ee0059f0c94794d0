//! Mapped buffers that staging and read-backs use again.
#![forbid(unsafe_code)]

use crate::{Buffer, BufferDesc, Device, MemoryLocation, Result, desc::Desc, device::lock};

/// A buffer that no frame has wanted for this many frames is freed.
const IDLE_FRAMES: u64 = 16;

/// Spare buffers, each with the last frame that used it.
#[derive(Default)]
pub(crate) struct BufferPool(Vec<(Buffer, u64)>);

impl Device {
    /// A mapped buffer of at least `size` bytes that the GPU is not using.
    #[track_caller]
    pub(crate) fn take_buffer(&self, name: &str, size: u64, location: MemoryLocation) -> Result<Buffer> {
        let completed = self.completed_frame();
        let size = size.max(256);
        // A far larger buffer is passed over, or small requests would keep it alive for ever.
        let suits = |(buffer, frame): &(Buffer, u64)| {
            matches!(buffer.0.0.desc, Desc::Buffer(desc) if desc.location == location)
                && (size..=size.saturating_mul(2)).contains(&buffer.size())
                && *frame <= completed
        };
        if let Some(BufferPool(spare)) = &mut *lock(&self.0.pool)
            && let Some(index) = spare.iter().rposition(suits)
        {
            let (buffer, _) = spare.remove(index);
            buffer.0.0.state().forget();
            return Ok(buffer);
        }
        // Rounding up by at most an eighth lets requests of about the same size share buffers.
        let rounded = size.checked_next_multiple_of(1 << (size.ilog2() - 3));
        let size = rounded.filter(|&rounded| rounded <= self.0.max_buffer_size).unwrap_or(size);
        self.create_buffer(name, BufferDesc::bytes(size).location(location))
    }

    /// Offers a buffer for use again once `frame` has completed.
    pub(crate) fn recycle_buffer(&self, buffer: Buffer, frame: u64) {
        if let Some(BufferPool(spare)) = &mut *lock(&self.0.pool) {
            spare.push((buffer, frame));
        }
    }

    /// Frees the spare buffers that have been idle for long, or all of them.
    pub(crate) fn trim_buffers(&self, all: bool) {
        let completed = self.completed_frame();
        let idle = |(_, frame): &mut (Buffer, u64)| all || *frame + IDLE_FRAMES <= completed;
        // They are dropped outside the lock, since freeing calls observers.
        let freed: Option<Vec<_>> = lock(&self.0.pool).as_mut().map(|pool| pool.0.extract_if(.., idle).collect());
        drop(freed);
    }
}
