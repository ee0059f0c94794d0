//! Getting bytes from the GPU without waiting for it.

use std::ops::{Bound, RangeBounds};

use ash::vk;

use crate::{
    Buffer, BufferHandle, Error, Frame, ImageRef, MemoryLocation, Resource, Result, Source, Transfer,
    upload::check_range,
};

/// A ticket for bytes that a frame copies to the host. Dropping it recycles its memory.
#[derive(Debug)]
#[must_use = "the bytes can be reached only through the ticket"]
pub struct Readback {
    buffer: Buffer,
    len: usize,
    frame: u64,
}

impl Readback {
    /// The number of the frame that makes the copy.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// The bytes, if the frame has completed. It never blocks. [`Error::NotSubmitted`] if the frame was abandoned.
    pub fn poll(&self) -> Result<Option<&[u8]>> {
        self.buffer.0.0.device.is_complete(self.frame)?.then(|| self.wait()).transpose()
    }

    /// Blocks until the frame has completed, and returns the bytes. They are aligned for any scalar or vector type.
    pub fn wait(&self) -> Result<&[u8]> {
        self.buffer.0.0.device.wait(self.frame)?;
        if self.buffer.last_written() != Some(self.frame) {
            return Err(Error::NotSubmitted { frame: self.frame });
        }
        let start = self.buffer.mapped().ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED)?;
        // SAFETY: the mapping holds `len` bytes, the copy has completed and was made visible to the host, and no frame
        // gets this buffer again while the ticket lives.
        Ok(unsafe { std::slice::from_raw_parts(start.as_ptr(), self.len) })
    }
}

impl Drop for Readback {
    fn drop(&mut self) {
        self.buffer.0.0.device.recycle_buffer(self.buffer.clone(), self.frame);
    }
}

impl Frame<'_> {
    /// Adds a pass that copies a range of bytes, as they are at this point of the frame, to the host.
    #[track_caller]
    pub fn read_back(&mut self, buffer: &BufferHandle, range: impl RangeBounds<u64>) -> Result<Readback> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.core.declared.checked_desc(buffer.0, "read_back")?.size(),
        };
        let size = end.saturating_sub(start);
        check_range(&self.core.declared, buffer, start, size, "read_back")?;

        let (ticket, mut host) = self.ticket(size)?;
        let mut pass = self.pass("read back");
        let (source, target) = (pass.read(buffer, Transfer), pass.overwrite(&mut host, Transfer));
        pass.record(move |cx| {
            let region = vk::BufferCopy { src_offset: start, dst_offset: 0, size };
            if size > 0 {
                // SAFETY: the range was checked, and both buffers are declared.
                unsafe { cx.device().cmd_copy_buffer(cx.commands(), cx.buffer(source), cx.buffer(target), &[region]) }
            }
        });
        Ok(ticket)
    }

    /// Adds a pass that copies texels to the host, packed as [`upload_image`](Self::upload_image) takes them. Of an
    /// image with depth and stencil, it copies the depth.
    #[track_caller]
    pub fn read_back_image(&mut self, image: impl Source<Ref = ImageRef>) -> Result<Readback> {
        let (regions, size) = self.packed_regions(image.select(), "read_back_image")?;
        let (ticket, mut host) = self.ticket(size)?;
        let mut pass = self.pass("read back");
        let (source, target) = (pass.read(image, Transfer), pass.overwrite(&mut host, Transfer));
        pass.record(move |cx| {
            let (image, layout) = (cx.image(source), cx.layout(source));
            // SAFETY: the regions cover the declared subresources, and the buffer has room for them.
            unsafe { cx.device().cmd_copy_image_to_buffer(cx.commands(), image, layout, cx.buffer(target), regions) }
        });
        Ok(ticket)
    }

    #[track_caller]
    fn ticket(&mut self, size: u64) -> Result<(Readback, BufferHandle)> {
        let buffer = self.device().take_buffer("read-back", size, MemoryLocation::Host)?;
        let handle = self.import(&buffer);
        Ok((Readback { buffer, len: size as usize, frame: self.number() }, handle))
    }
}
