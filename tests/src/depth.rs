//! Depth pictures, and the rules by which two of them are the same.

use glam::UVec2;

/// How far two rasterizers' depths may differ, relative to the depth.
pub const TOLERANCE: f32 = 1e-4;

/// The ratio of two depths above which they are taken for two surfaces.
const OTHER_SURFACE: f32 = 1.002;

/// The distance along the view axis at each pixel's centre, top row first. It is infinite where nothing is drawn.
#[derive(Clone, PartialEq)]
pub struct Depth {
    /// In pixels.
    pub size: UVec2,
    /// By pixel.
    pub distances: Vec<f32>,
}

impl Depth {
    /// Takes distances that are 0 where nothing is drawn.
    pub fn from_zero_background(size: UVec2, distances: impl IntoIterator<Item = f32>) -> Self {
        let distances = distances.into_iter().map(|distance| if distance == 0.0 { f32::INFINITY } else { distance });
        Self { size, distances: distances.collect() }
    }

    /// The distance at one pixel.
    pub fn at(&self, x: u32, y: u32) -> f32 {
        self.distances[(y * self.size.x + x) as usize]
    }

    /// How many pixels show something.
    pub fn covered(&self) -> usize {
        self.distances.iter().filter(|distance| distance.is_finite()).count()
    }

    /// The share of pixels that show something.
    pub fn coverage(&self) -> f64 {
        self.covered() as f64 / self.distances.len() as f64
    }

    /// Passes if every pixel is the same to the last bit, as culling must leave it.
    #[track_caller]
    pub fn assert_identical(&self, expected: &Self, case: &str) {
        self.assert_at_most(0, expected, case, "differ", |pixel| self.distances[pixel] != expected.distances[pixel]);
    }

    /// The rule between rasterizers: within [`TOLERANCE`] on 99.9% of pixels, with no hole in a surface and no stray
    /// pixel in front of one.
    #[track_caller]
    pub fn assert_agrees(&self, expected: &Self, case: &str) {
        self.assert_agrees_past(0.0, expected, case);
    }

    /// The same, but a pixel right at the near plane differs without being a stray. Hardware that clips there rounds the
    /// new vertices, which moves the edges of the slivers that are left.
    #[track_caller]
    pub fn assert_agrees_past(&self, near_plane: f32, expected: &Self, case: &str) {
        let differs = |pixel: usize| !is_within(self.distances[pixel], [expected.distances[pixel]; 2]);
        self.assert_at_most(self.distances.len() / 1000, expected, case, "differ", differs);
        let is_isolated = |pixel: usize| {
            let [near, far] = expected.range_around(pixel);
            self.distances[pixel].min(expected.distances[pixel]) > 1.01 * near_plane
                && !is_within(self.distances[pixel], [near / OTHER_SURFACE, far * OTHER_SURFACE])
        };
        self.assert_at_most(0, expected, case, "are holes or strays", is_isolated);
    }

    /// The share of pixels that keep the quality of `full_detail`: those within the range of its surrounding 3x3 pixels,
    /// widened by the width of two pixels. `pixel_width` is the width of one at a distance of one.
    pub fn quality(&self, full_detail: &Self, pixel_width: f32) -> f64 {
        let passes = |&(pixel, &distance): &(usize, &f32)| {
            let ([near, far], slack) = (full_detail.range_around(pixel), 2.0 * pixel_width * distance);
            if distance.is_finite() { near - slack <= distance && distance <= far + slack } else { far.is_infinite() }
        };
        self.distances.iter().enumerate().filter(passes).count() as f64 / self.distances.len() as f64
    }

    /// The nearest and the farthest distance among a pixel and its eight neighbours.
    fn range_around(&self, pixel: usize) -> [f32; 2] {
        let span = |at: u32, size: u32| at.saturating_sub(1)..(at + 2).min(size);
        let (x, y) = (pixel as u32 % self.size.x, pixel as u32 / self.size.x);
        range(span(y, self.size.y).flat_map(|y| span(x, self.size.x).map(move |x| self.at(x, y))))
    }

    /// Fails, listing the first few, if more than `allowed` pixels are wrong.
    #[track_caller]
    pub(crate) fn assert_at_most(
        &self,
        allowed: usize,
        expected: &Self,
        case: &str,
        fault: &str,
        is_wrong: impl Fn(usize) -> bool,
    ) {
        assert_eq!(self.size, expected.size, "{case}");
        let wrong: Vec<usize> = (0..self.distances.len()).filter(|&pixel| is_wrong(pixel)).collect();
        let describe = |&pixel: &usize| {
            let (x, y) = (pixel as u32 % self.size.x, pixel as u32 / self.size.x);
            format!("\n  ({x}, {y}) is {}, not {}", self.distances[pixel], expected.distances[pixel])
        };
        let first: String = wrong.iter().take(8).map(describe).collect();
        assert!(wrong.len() <= allowed, "{case}: {} of {} pixels {fault}{first}", wrong.len(), self.distances.len());
    }
}

pub(crate) fn range(distances: impl Iterator<Item = f32>) -> [f32; 2] {
    distances.fold([f32::INFINITY, f32::NEG_INFINITY], |[near, far], distance| [near.min(distance), far.max(distance)])
}

pub(crate) fn is_within(distance: f32, [near, far]: [f32; 2]) -> bool {
    near * (1.0 - TOLERANCE) <= distance && distance <= far * (1.0 + TOLERANCE)
}
