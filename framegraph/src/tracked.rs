//! The state that a long-lived resource carries from one frame to the next.
#![forbid(unsafe_code)]

use ash::vk;

use crate::{MemoryLocation, Queue, compile::Outcome, declare::ImportShape, desc::Desc};

/// What submitted frames have done to a long-lived resource.
#[derive(Default)]
pub(crate) struct Tracked {
    /// The stamp of the last frame to import it, and its index there.
    pub(crate) imported: (u32, u32),
    /// The last frame to write its contents.
    pub(crate) written: Option<u64>,
    layout: vk::ImageLayout,
    /// The last queue to write or own it, and the frame in which that began.
    writer: Option<(Queue, u64)>,
    /// The last frame in which each queue has read it since.
    reads: [u64; 3],
}

impl Tracked {
    /// `oldest` is the oldest frame whose work on other queues must be waited for.
    pub(crate) fn shape(&self, desc: &Desc, oldest: Option<u64>) -> ImportShape {
        let in_flight = |frame: u64| oldest.is_some_and(|oldest| frame >= oldest);
        let is_image = desc.image().is_some();
        let readers = Queue::ALL.into_iter().filter(|&queue| !is_image && in_flight(self.reads[queue as usize]));
        ImportShape {
            whole: desc.whole(),
            is_image,
            exclusive: is_image,
            raw: false,
            readable: true,
            mapped: matches!(desc, Desc::Buffer(buffer) if buffer.location != MemoryLocation::Device),
            guarded: false,
            layout: self.layout,
            writer: self.writer.filter(|&(_, frame)| is_image || in_flight(frame)).map(|(queue, _)| queue),
            readers: readers.map(Queue::bit).sum(),
            export: None,
        }
    }

    pub(crate) fn commit(&mut self, outcome: &Outcome, frame: u64) {
        self.layout = outcome.layout;
        if outcome.written {
            self.written = Some(frame);
        }
        if let Some(queue) = outcome.writer {
            (self.writer, self.reads) = (Some((queue, frame)), [0; 3]);
        }
        for queue in Queue::ALL.into_iter().filter(|queue| outcome.readers & queue.bit() != 0) {
            self.reads[queue as usize] = frame;
        }
    }

    /// For a resource that is idle and whose contents are of no use.
    pub(crate) fn forget(&mut self) {
        *self = Self { imported: self.imported, ..Self::default() };
    }
}
