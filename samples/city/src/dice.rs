//! Seeded randomness. Every piece and block rolls its own dice, so no result depends on order or thread count.

use std::ops::Range;

use glam::{Vec2, Vec3};

/// A SplitMix64 sequence that can branch by key.
#[derive(Clone, Copy)]
pub(crate) struct Dice(u64);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// An unrelated sequence that depends only on this one's state and the key.
    pub(crate) fn branch(mut self, key: i32) -> Self {
        Self(Self(self.next() ^ key as u64).next())
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ (x >> 31)
    }

    pub(crate) fn unit(&mut self) -> f32 {
        (self.next() >> 40) as f32 / (1 << 24) as f32
    }

    pub(crate) fn within(&mut self, range: Range<f32>) -> f32 {
        range.start + self.unit() * (range.end - range.start)
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        (((self.next() >> 32) * count as u64) >> 32) as usize
    }

    pub(crate) fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// A uniformly distributed unit vector.
    pub(crate) fn direction(&mut self) -> Vec3 {
        let y = self.within(-1.0..1.0);
        let around = Vec2::from_angle(self.within(0.0..std::f32::consts::TAU)) * (1.0 - y * y).sqrt();
        Vec3::new(around.x, y, around.y)
    }

    /// Smooth value noise in `0..1`, with features one unit apart.
    pub(crate) fn noise(self, point: Vec2) -> f32 {
        let (cell, t) = (point.floor().as_ivec2(), point - point.floor());
        let t = t * t * (3.0 - 2.0 * t);
        let at = |x, y| self.branch(cell.x + x).branch(cell.y + y).unit();
        let row = |y| at(0, y) * (1.0 - t.x) + at(1, y) * t.x;
        row(0) * (1.0 - t.y) + row(1) * t.y
    }
}
