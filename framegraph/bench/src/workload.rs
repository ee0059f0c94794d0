//! Each pass reads 2 or 3 of the last 16 resources and writes 1 or 2 new ones, half images and half buffers.

use std::ops::Range;

use fastrand::Rng;

#[derive(Clone, Copy)]
pub enum Resource {
    /// The side of a square RGBA8 image.
    Image(u32),
    /// Bytes.
    Buffer(u64),
}

pub struct Pass {
    pub reads: Vec<usize>,
    pub writes: Range<usize>,
}

pub struct Workload {
    pub resources: Vec<Resource>,
    pub passes: Vec<Pass>,
}

impl Workload {
    pub fn new(passes: usize) -> Self {
        let mut rng = Rng::with_seed(1);
        let mut resources = Vec::new();
        let pass = |_| {
            let first = resources.len();
            let mut reads: Vec<_> = (first.saturating_sub(16)..first).collect();
            rng.shuffle(&mut reads);
            reads.truncate(rng.usize(2..=3));
            for _ in 0..rng.usize(1..=2) {
                let side = 16 << rng.u32(..4);
                resources.push(if rng.bool() {
                    Resource::Image(side)
                } else {
                    Resource::Buffer(u64::from(side * side * 3))
                });
            }
            Pass { reads, writes: first..resources.len() }
        };
        let passes = (0..passes).map(pass).collect();
        Self { resources, passes }
    }
}
