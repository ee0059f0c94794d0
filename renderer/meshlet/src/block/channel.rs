//! One component of one attribute, stored relative to its range within a meshlet.

use super::bits::width;
use crate::attributes::{AttributeSet, Attributes, CHANNELS, Direction};

/// How a channel's stored integers become numbers: `base + integer * step`.
///
/// The top 22 bits are those of `base` as an `f32`. Then come 5 bits of `log2(step) + 16`, and 5 for the integers' width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Channel(pub u32);

impl Channel {
    const BASE: u32 = !0x3ff;

    /// The finest step as a power of two, and the most bits, for each of [`Attributes::channels`].
    const fn precision(channel: usize) -> (i32, u32) {
        match channel {
            // A quarter of a texel of an 8K texture.
            7..11 => (-15, 30),
            _ => (0, 8),
        }
    }

    /// The finest encoding of `min..=max` within the channel's precision.
    fn spanning(channel: usize, min: f32, max: f32) -> Self {
        let (mut exponent, most_bits) = Self::precision(channel);
        loop {
            let mut fit = Self(((exponent + 16) as u32) << 5);
            let least = (((f64::from(min) / f64::from(fit.step())) + 0.5).floor() as f32 * fit.step()).to_bits();
            // Dropping low bits must round down, which for a negative number is away from zero.
            fit.0 |= (if least >> 31 == 0 { least } else { least + !Self::BASE }) & Self::BASE;
            let bits = width(fit.encode(max));
            if bits <= most_bits {
                return Self(fit.0 | bits);
            }
            exponent += 1;
        }
    }

    /// Whether this could describe that one of [`Attributes::channels`].
    pub(crate) fn suits(self, channel: usize) -> bool {
        self.base().is_finite() && self.bits() <= Self::precision(channel).1
    }

    pub(crate) fn bits(self) -> u32 {
        self.0 & 31
    }

    fn base(self) -> f32 {
        f32::from_bits(self.0 & Self::BASE)
    }

    fn step(self) -> f32 {
        f32::from_bits(((self.0 >> 5 & 31) + 127 - 16) << 23)
    }

    pub(crate) fn encode(self, value: f32) -> u32 {
        ((f64::from(value) - f64::from(self.base())) / f64::from(self.step()) + 0.5) as u32
    }

    pub(super) fn decode(self, integer: u32) -> f32 {
        self.base() + integer as f32 * self.step()
    }
}

/// Returns the attributes that need storing, their channels, and the integers of each channel in turn.
pub(crate) fn quantize(mut set: AttributeSet, vertices: &[Attributes]) -> (AttributeSet, Vec<Channel>, Vec<u32>) {
    let mut rows: Vec<[f32; CHANNELS]> = vertices.iter().map(Attributes::channels).collect();
    match vertices.iter().position(|vertex| vertex.normal != Direction::NONE) {
        None => set.remove(AttributeSet::NORMAL),
        Some(smooth) => {
            // A missing normal ignores its coordinates, so they should not widen the range.
            let [u, v, ..] = rows[smooth];
            rows.iter_mut().filter(|row| row[2] == 0.0).for_each(|row| row[..2].copy_from_slice(&[u, v]));
        }
    }
    let mut integers = Vec::with_capacity(set.channels().count() * rows.len());
    let channels = set.channels().map(|index| {
        let (min, max) =
            rows.iter().fold((f32::MAX, f32::MIN), |(min, max), row| (row[index].min(min), row[index].max(max)));
        let channel = Channel::spanning(index, min, max);
        integers.extend(rows.iter().map(|row| channel.encode(row[index])));
        channel
    });
    (set, channels.collect(), integers)
}
