//! The most that recent frames wanted of something.

/// A frame's demand is remembered for one to two times this many frames.
const MEMORY_FRAMES: u32 = 1000;

#[derive(Clone, Copy, Default)]
pub(super) struct Peak {
    earlier: u32,
    lately: u32,
    frames: u32,
}

impl Peak {
    pub(super) fn get(self) -> u32 {
        self.earlier.max(self.lately)
    }

    /// Takes one frame's demand.
    pub(super) fn note(&mut self, wanted: u32) {
        (self.lately, self.frames) = (self.lately.max(wanted), self.frames + 1);
        if self.frames == MEMORY_FRAMES {
            *self = Self { earlier: self.lately, ..Self::default() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peak_holds_for_a_while_and_is_then_forgotten() {
        let mut peak = Peak::default();
        (0..MEMORY_FRAMES - 1).for_each(|_| peak.note(3));
        peak.note(90);
        (0..MEMORY_FRAMES - 1).for_each(|_| peak.note(5));
        assert_eq!(peak.get(), 90);
        peak.note(4);
        assert_eq!(peak.get(), 5);
    }
}
