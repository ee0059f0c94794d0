//! The CPU time and heap allocations of this thread.

use cpu_time::ThreadTime;

#[path = "../../tests/it/allocations.rs"]
mod allocations;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub microseconds: f64,
    pub allocations: u64,
}

pub struct Meter(ThreadTime, u64);

impl Meter {
    pub fn start() -> Self {
        Self(ThreadTime::now(), allocations::count())
    }

    pub fn read(&self) -> Cost {
        Cost { microseconds: self.0.elapsed().as_secs_f64() * 1e6, allocations: allocations::count() - self.1 }
    }
}
