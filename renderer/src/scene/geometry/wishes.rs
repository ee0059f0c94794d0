//! What the views want: for each group, the largest error in pixels that doing without it has caused.

use cairn_framegraph::{Buffer, BufferDesc, Error, Frame, Readback};

use crate::Result;

/// The buffer that group selection writes to, and the copy of it that is on its way to the CPU.
#[derive(Default)]
pub(super) struct Wishes {
    /// With the number of the frame that last cleared it. None while nothing is streamed.
    buffer: Option<(Buffer, u64)>,
    /// With the number of the first frame that it covers.
    copy: Option<(Readback, u64)>,
}

/// The wishes of all views over a few frames.
pub(super) struct Survey {
    pub first_frame: u64,
    /// Errors and groups.
    pub groups: Vec<(f32, u32)>,
}

impl Wishes {
    pub(super) fn buffer(&self) -> Option<&Buffer> {
        self.buffer.as_ref().map(|(buffer, _)| buffer)
    }

    /// Makes sure that there is room for `groups`. Unless a copy is under way, starts one and clears the buffer.
    pub(super) fn renew(&mut self, frame: &mut Frame<'_>, groups: usize) -> Result<()> {
        let desc = BufferDesc::array::<u32>(groups);
        let handle = match &mut self.buffer {
            Some((buffer, since)) if buffer.size() >= desc.size => {
                if self.copy.is_some() || *since == frame.number() {
                    return Ok(());
                }
                let handle = frame.import(buffer);
                self.copy = Some((frame.read_back(&handle, ..desc.size)?, std::mem::replace(since, frame.number())));
                handle
            }
            stale => {
                let buffer = frame.device().create_buffer("wanted groups", BufferDesc::bytes(2 * desc.size))?;
                frame.import(&stale.insert((buffer, frame.number())).0)
            }
        };
        frame.fill(&mut { handle }, 0);
        Ok(())
    }

    /// Takes the copy if it has arrived, or waits for it if `waits`.
    pub(super) fn take(&mut self, waits: bool) -> Result<Option<Survey>> {
        let Some((readback, first_frame)) = &self.copy else { return Ok(None) };
        let survey = match if waits { readback.wait().map(Some) } else { readback.poll() } {
            Ok(None) => return Ok(None),
            Ok(Some(bytes)) => Some(Survey { first_frame: *first_frame, groups: nonzero(bytemuck::cast_slice(bytes)) }),
            Err(Error::NotSubmitted { .. }) => None,
            Err(error) => return Err(error.into()),
        };
        self.copy = None;
        Ok(survey)
    }
}

fn nonzero(words: &[u32]) -> Vec<(f32, u32)> {
    const RUN: usize = 16;
    let mut found = Vec::new();
    // Nearly all are zero, and whole runs of those are quick to pass over.
    for (run, first) in words.chunks(RUN).zip((0..).step_by(RUN)) {
        if run.iter().fold(0, |any, word| any | word) != 0 {
            found.extend(
                run.iter().zip(first..).filter(|(word, _)| **word != 0).map(|(&word, at)| (f32::from_bits(word), at)),
            );
        }
    }
    found
}
