//! Where within its pixels each frame of a view takes its samples.

use glam::{DVec2, UVec2, Vec2};

/// What a frame is for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Sampling {
    /// One of a running series.
    #[default]
    Moving,
    /// The same, but at the centres of the pixels, for its depth is read back.
    Centered,
    /// One of several frames of an unchanging scene, which are averaged. The last is at the centres of the pixels.
    Still { index: u32, count: u32 },
}

impl Sampling {
    /// The shift in pixels of a view that has drawn `frames` before.
    pub(crate) fn jitter(self, frames: u64) -> Vec2 {
        let point = match self {
            // Roberts's R2 sequence, which is evenly spread over any run of frames.
            Self::Moving => frames as f64 * DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_3),
            Self::Centered => DVec2::ZERO,
            // A lattice that is close to Fibonacci's, and exactly that for 5, 13 or 21 samples.
            Self::Still { index, count } => {
                let stride = (0.382 * f64::from(count)).round() as u32;
                (UVec2::new(1, stride) * (index + 1)).as_dvec2() / f64::from(count)
            }
        };
        (point - point.round()).as_vec2()
    }

    /// Whether the frame shows what the one before it did, so that it can reuse its shadows.
    pub(crate) fn repeats(self) -> bool {
        matches!(self, Self::Still { index: 1.., .. })
    }

    /// Varies the noise of the passes. A still's does not depend on what the view drew before.
    pub(crate) fn seed(self, frames: u64) -> u32 {
        if let Self::Still { index, .. } = self { index } else { frames as u32 % 64 }
    }
}
