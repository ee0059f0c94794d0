//! The CPU time and heap allocations of this thread.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use cpu_time::ThreadTime;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.realloc(old, layout, size) }
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(old, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub microseconds: f64,
    pub allocations: u64,
}

pub struct Meter(ThreadTime, u64);

impl Meter {
    pub fn start() -> Self {
        Self(ThreadTime::now(), ALLOCATIONS.get())
    }

    pub fn read(&self) -> Cost {
        Cost { microseconds: self.0.elapsed().as_secs_f64() * 1e6, allocations: ALLOCATIONS.get() - self.1 }
    }
}
