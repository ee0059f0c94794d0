//! Places the GPU's frames on the CPU's timeline.
#![forbid(unsafe_code)]

use std::ops::RangeInclusive;

use crate::ticks::Counter;

/// Converts timestamps to nanoseconds of CPU time.
pub(super) struct Clock {
    counter: Counter,
    /// A timestamp, and the CPU time that it is believed to stand for.
    anchor: Option<(u64, i64)>,
}

impl Clock {
    pub(super) fn new(counter: Counter) -> Self {
        Self { counter, anchor: None }
    }

    /// Takes a reading of both clocks at one moment.
    pub(super) fn calibrate(&mut self, timestamp: u64, cpu: i64) {
        self.anchor = Some((timestamp, cpu));
    }

    /// The CPU time of a timestamp that is known to lie within `possible`.
    ///
    /// Those bounds correct the anchor, so without calibration it converges on the frame that started soonest after its
    /// submission, and it follows drift, pauses and counters that restart.
    pub(super) fn place(&mut self, timestamp: u64, possible: RangeInclusive<i64>) -> i64 {
        let (earliest, latest) = possible.into_inner();
        let expected = |(from, cpu): (u64, i64)| cpu.saturating_add(self.counter.nanoseconds(from, timestamp));
        let cpu = self.anchor.map_or(earliest, expected).min(latest).max(earliest);
        self.calibrate(timestamp, cpu);
        cpu
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COUNTER: Counter = Counter { bits: 36, period: 2.0 };

    #[test]
    fn a_calibrated_clock_places_frames_exactly_across_the_wrap() {
        let mut clock = Clock::new(COUNTER);
        clock.calibrate(100, 10_000);
        assert_eq!(clock.place((1 << 36) - 400, 0..=20_000), 9_000);
        assert_eq!(clock.place(600, 0..=20_000), 11_000);
    }

    #[test]
    fn without_calibration_the_promptest_frame_sets_the_clock() {
        let mut clock = Clock::new(COUNTER);
        // The truth is 5,000 + 2 ticks. The frames start 900, 10 and 500 after they are submitted.
        assert_eq!(clock.place(0, 4_100..=9_000), 4_100);
        assert_eq!(clock.place(5_000, 14_990..=19_000), 14_990);
        assert_eq!(clock.place(10_000, 24_500..=29_000), 24_990);
    }

    #[test]
    fn a_frame_after_a_pause_of_whole_turns_stays_after_its_submission() {
        let mut clock = Clock::new(COUNTER);
        clock.calibrate(0, 0);
        let later = 3 << 37;
        assert_eq!(clock.place(50, later..=later + 1_000), later);
    }
}
