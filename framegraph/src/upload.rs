//! Getting bytes to the GPU without waiting for it.

use std::panic::Location;

use ash::vk;

use crate::{
    Buffer, BufferHandle, Frame, ImageRef, MemoryLocation, Result, Site, Target, Transfer,
    declare::{Declarations, NONE},
    format,
    handle::Selection,
};

/// Staging buffers are at least this large. Only those of this size ask for the device's scarce mappable memory.
const CHUNK: u64 = 4 << 20;

/// Mapped memory for one frame.
#[derive(Debug)]
pub struct Staging<'a> {
    /// To be filled before the frame is submitted, perhaps by a pass body. It starts as junk, and is slow to read.
    pub bytes: &'a mut [u8],
    /// Where the GPU finds those bytes.
    pub source: Staged,
}

/// Where staged bytes are. Any pass of the frame may copy or read them, on any queue, without declaring it.
#[derive(Clone, Copy, Debug)]
pub struct Staged {
    /// A buffer that can be a copy source, or a storage, uniform, index, vertex or indirect buffer.
    pub buffer: vk::Buffer,
    /// The offset of the first byte.
    pub offset: u64,
    /// The device address of the first byte: 0 without [`Features::device_address`](crate::Features::device_address).
    pub address: vk::DeviceAddress,
}

/// The staging buffers of the current frame.
#[derive(Default)]
pub(crate) struct Belt {
    /// The last is being filled.
    pub(crate) buffers: Vec<Buffer>,
    used: u64,
}

impl<'a> Frame<'a> {
    /// Takes `len` bytes of staging memory, aligned to 256. Memory that goes unused for some frames is released.
    #[track_caller]
    pub fn stage(&mut self, len: usize) -> Result<Staging<'a>> {
        self.stage_aligned(len, 256)
    }

    /// Stages a copy of `bytes`: constants that shaders read by address, say.
    #[track_caller]
    pub fn stage_bytes(&mut self, bytes: &[u8]) -> Result<Staged> {
        let staging = self.stage(bytes.len())?;
        staging.bytes.copy_from_slice(bytes);
        Ok(staging.source)
    }

    #[track_caller]
    fn stage_aligned(&mut self, len: usize, alignment: u64) -> Result<Staging<'a>> {
        let (belt, size) = (&mut self.core.belt, len as u64);
        let mut offset = belt.used.next_multiple_of(alignment);
        if belt.buffers.last().is_none_or(|buffer| offset.saturating_add(size) > buffer.size()) {
            let location = if size <= CHUNK { MemoryLocation::Upload } else { MemoryLocation::Host };
            belt.buffers.push(self.core.device.take_buffer("staging", size.max(CHUNK), location)?);
            offset = 0;
        }
        belt.used = offset + size;
        let buffer = belt.buffers.last().expect("one has room");
        let start = buffer.mapped().ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED)?;
        // SAFETY: the range lies within the mapping and is handed out once. No frame in flight uses the buffer, and
        // the belt holds it until the next frame begins, which the borrow of the graph for `'a` prevents.
        let bytes = unsafe { std::slice::from_raw_parts_mut(start.as_ptr().add(offset as usize), len) };
        let address = if buffer.address() == 0 { 0 } else { buffer.address() + offset };
        Ok(Staging { bytes, source: Staged { buffer: buffer.raw(), offset, address } })
    }

    /// Adds a pass that writes `bytes` at `offset` in a buffer. For many ranges, [`stage`](Self::stage) them together
    /// and copy them in one pass.
    #[track_caller]
    pub fn upload(&mut self, buffer: &mut BufferHandle, offset: u64, bytes: &[u8]) -> Result<()> {
        let size = bytes.len() as u64;
        check_range(&self.core.declared, buffer, offset, size, "upload")?;
        if bytes.is_empty() {
            return Ok(());
        }
        let staging = self.stage_aligned(bytes.len(), 16)?;
        staging.bytes.copy_from_slice(bytes);
        let source = staging.source;

        let detail = &self.core.declared.resources[buffer.0.resource as usize];
        let is_blank = match self.core.declared.shape.resources[buffer.0.resource as usize].import() {
            Some(import) if import.readable => false,
            _ => detail.last_access == NONE,
        };
        let mut pass = self.pass("upload");
        let target = if is_blank { pass.overwrite(buffer, Transfer) } else { pass.modify(buffer, Transfer) };
        pass.record(move |cx| {
            let region = vk::BufferCopy { src_offset: source.offset, dst_offset: offset, size };
            // SAFETY: both ranges were checked, and the target is declared.
            unsafe { cx.device().cmd_copy_buffer(cx.commands(), source.buffer, cx.buffer(target), &[region]) }
        });
        Ok(())
    }

    /// Adds a pass that overwrites `target` with tightly packed texels: all layers of its first mip, then of the next.
    #[track_caller]
    pub fn upload_image(&mut self, target: impl Target<Ref = ImageRef>, bytes: &[u8]) -> Result<()> {
        let (regions, size) = self.packed_regions(target.select(), "upload_image")?;
        if size != bytes.len() as u64 {
            let site = site_here(&self.core.declared, target.select().id.resource);
            return Err(site.invalid(format!("it takes {size} bytes, but {} were given", bytes.len())));
        }
        // A multiple of 4 and of every texel size.
        let staging = self.stage_aligned(bytes.len(), 96)?;
        staging.bytes.copy_from_slice(bytes);
        let source = staging.source;
        regions.iter_mut().for_each(|region| region.buffer_offset += source.offset);

        let mut pass = self.pass("upload");
        let target = pass.overwrite(target, Transfer);
        pass.record(move |cx| {
            let (image, layout) = (cx.image(target), cx.layout(target));
            // SAFETY: the regions cover the declared subresources and the staged bytes exactly.
            unsafe { cx.device().cmd_copy_buffer_to_image(cx.commands(), source.buffer, image, layout, regions) }
        });
        Ok(())
    }

    /// Adds a pass that overwrites a buffer with copies of `word`. Up to three bytes at its end are left undefined.
    #[track_caller]
    pub fn fill(&mut self, buffer: &mut BufferHandle, word: u32) {
        let mut pass = self.pass("fill");
        let target = pass.overwrite(buffer, Transfer);
        // SAFETY: the target is declared.
        pass.record(move |cx| unsafe {
            cx.device().cmd_fill_buffer(cx.commands(), cx.buffer(target), 0, vk::WHOLE_SIZE, word)
        });
    }

    /// One copy region for each selected mip, packed tightly from offset 0, and their total size.
    #[track_caller]
    pub(crate) fn packed_regions(&self, image: Selection, user: &str) -> Result<(&'a mut [vk::BufferImageCopy], u64)> {
        let declared = &self.core.declared;
        let desc = declared.checked_desc(image.id, user)?.image().expect("the handle is an image's");
        let location = Location::caller();
        let invalid = |reason: &str| Site { location, ..declared.resource_site(image.id.resource) }.invalid(reason);
        if let Some(reason) = desc.fault() {
            return Err(invalid(reason));
        }
        if desc.samples != vk::SampleCountFlags::TYPE_1 {
            return Err(invalid("a multisampled image cannot be copied to or from a buffer"));
        }
        let range = image.within(desc.whole()).ok_or_else(|| invalid("it has no such mips or layers"))?;
        let regions = self.alloc((range.mip..range.mip + range.mips).map(|mip| vk::BufferImageCopy {
            image_subresource: vk::ImageSubresourceLayers {
                aspect_mask: format::main_aspect(desc.format),
                mip_level: mip.into(),
                base_array_layer: range.layer.into(),
                layer_count: range.layers.into(),
            },
            image_extent: desc.mip_extent(mip.into()),
            ..Default::default()
        }));
        let mut size = 0u64;
        for region in &mut *regions {
            if desc.aspects() != vk::ImageAspectFlags::COLOR && !size.is_multiple_of(4) {
                return Err(invalid("Vulkan copies depth and stencil at multiples of 4 bytes; take one mip at a time"));
            }
            region.buffer_offset = size;
            let layer = format::packed_size(desc.format, region.image_extent);
            size = layer
                .and_then(|layer| layer.checked_mul(range.layers.into())?.checked_add(size))
                .ok_or_else(|| invalid("its size in bytes is not known for this format and extent"))?;
        }
        Ok((regions, size))
    }
}

#[track_caller]
fn site_here(declared: &Declarations, resource: u32) -> Site {
    Site { location: Location::caller(), ..declared.resource_site(resource) }
}

/// Checks that `size` bytes at `offset` lie within a buffer of this frame.
#[track_caller]
pub(crate) fn check_range(
    declared: &Declarations,
    buffer: &BufferHandle,
    offset: u64,
    size: u64,
    user: &str,
) -> Result<()> {
    let capacity = declared.checked_desc(buffer.0, user)?.size();
    if offset.checked_add(size).is_none_or(|end| end > capacity) {
        let reason = format!("{size} bytes at offset {offset} do not fit in its {capacity}");
        return Err(site_here(declared, buffer.0.resource).invalid(reason));
    }
    Ok(())
}
