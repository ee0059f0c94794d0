//! Arithmetic on the GPU's timestamp counter.
#![forbid(unsafe_code)]

/// How a device counts time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counter {
    /// `timestampValidBits`, from 1 to 64: the counter wraps there.
    pub(crate) bits: u32,
    /// `timestampPeriod`, in nanoseconds a tick.
    pub(crate) period: f64,
}

impl Counter {
    /// The nanoseconds from one reading to another, which may be the earlier. They must be less than half a turn of the
    /// counter apart: 34 seconds with the 36 bits that Vulkan promises, at a tick a nanosecond.
    pub(crate) fn nanoseconds(self, from: u64, to: u64) -> i64 {
        let unused = 64 - self.bits;
        let ticks = (to.wrapping_sub(from) << unused).cast_signed() >> unused;
        (ticks as f64 * self.period).round() as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_across_the_wrap_has_its_true_length_in_either_direction() {
        for bits in [36, 48, 63, 64] {
            let counter = Counter { bits, period: 1.0 };
            let before = (u64::MAX >> (64 - bits)) - 99;
            assert_eq!(counter.nanoseconds(before, 150), 250, "{bits} bits");
            assert_eq!(counter.nanoseconds(150, before), -250, "{bits} bits");
        }
    }

    #[test]
    fn bits_that_only_one_queue_has_are_ignored() {
        assert_eq!(Counter { bits: 36, period: 1.0 }.nanoseconds(0xabc << 36 | 5, 12), 7);
    }

    #[test]
    fn the_period_scales_ticks_with_no_loss_late_in_the_count() {
        let late = 1 << 62;
        assert_eq!(Counter { bits: 64, period: 52.083 }.nanoseconds(late, late + 1000), 52_083);
    }
}
