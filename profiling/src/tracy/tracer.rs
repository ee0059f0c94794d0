//! The observer that gives Tracy a graph's frame marks, CPU zones and allocations.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    ffi::CStr,
    panic::Location,
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use cairn_framegraph::{AllocationInfo, Commands, MemoryLocation, Observer, PassInfo};
use tracy_client::sys;

use super::client;
use crate::lock;

thread_local! {
    /// The zones that this thread is in. Each lies within one `submit`, so they nest with the host's own.
    static OPEN: RefCell<Vec<client::Span>> = const { RefCell::new(Vec::new()) };
}

fn end() {
    OPEN.with_borrow_mut(|open| drop(open.pop()));
}

#[derive(Default)]
pub(crate) struct Tracer {
    memory: Mutex<Memory>,
    is_silent: AtomicBool,
}

impl Tracer {
    /// Stops or resumes zones and frame marks. Allocations go on, so that the pools stay true.
    pub(crate) fn set_silent(&self, is_silent: bool) {
        self.is_silent.store(is_silent, Relaxed);
    }

    fn begin(&self, name: &str, at: &Location<'_>) {
        let span = if self.is_silent.load(Relaxed) { None } else { client::span(name, at) };
        OPEN.with_borrow_mut(|open| open.push(span));
    }
}

impl Observer for Tracer {
    fn compile_begin(&self) {
        self.begin("compile frame graph", Location::caller());
    }

    fn compile_end(&self) {
        end();
    }

    fn commands_begin(&self, _: &Commands) {
        self.begin("record", Location::caller());
    }

    fn commands_end(&self, _: &Commands) {
        end();
    }

    fn scope_begin(&self, _: &Commands, _: u32, name: &str) {
        self.begin(name, Location::caller());
    }

    fn scope_end(&self, _: &Commands) {
        end();
    }

    fn pass_begin(&self, _: &Commands, pass: &PassInfo<'_>) {
        self.begin(pass.name(), pass.location());
    }

    fn pass_end(&self, _: &Commands, _: &PassInfo<'_>) {
        end();
    }

    fn frame_end(&self, _: u64, submitted: bool) {
        if let Some(client) = client::connected().filter(|_| submitted && !self.is_silent.load(Relaxed)) {
            lock(&self.memory).catch_up();
            client.frame_mark();
        }
    }

    fn allocated(&self, allocation: &AllocationInfo<'_>) {
        // Tracy tells blocks apart by address, which device memory does not have.
        static NEXT_ADDRESS: AtomicUsize = AtomicUsize::new(1);
        let size = allocation.size as usize;
        let pool = POOLS[match allocation.location {
            MemoryLocation::Device => 0,
            MemoryLocation::Upload => 1,
            MemoryLocation::Host => 2,
        }];
        let block = Block { pool, address: NEXT_ADDRESS.fetch_add(size.max(1), Relaxed), size };
        let mut memory = lock(&self.memory);
        if memory.catch_up() {
            block.send_allocation();
        }
        memory.blocks.insert(allocation.id, block);
    }

    fn freed(&self, id: u64) {
        let mut memory = lock(&self.memory);
        let is_connected = memory.catch_up();
        if let Some(block) = memory.blocks.remove(&id).filter(|_| is_connected) {
            block.send_free();
        }
    }
}

/// Tracy knows a pool by the address of its name, so each name has one.
static POOLS: [&CStr; 3] = [c"GPU memory", c"GPU upload memory", c"GPU read-back memory"];

/// What is allocated now, so that a connection made late sees all of it.
#[derive(Default)]
struct Memory {
    blocks: BTreeMap<u64, Block>,
    /// The connection that has been told of them.
    told: Option<u64>,
}

impl Memory {
    /// Tells a new connection of every block. Returns whether there is a connection.
    fn catch_up(&mut self) -> bool {
        let connection = client::connection();
        if connection.is_some() && connection != std::mem::replace(&mut self.told, connection) {
            self.blocks.values().for_each(Block::send_allocation);
        }
        connection.is_some()
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.told.is_some() && self.told == client::connection() {
            self.blocks.values().for_each(Block::send_free);
        }
    }
}

struct Block {
    pool: &'static CStr,
    address: usize,
    size: usize,
}

impl Block {
    fn send_allocation(&self) {
        let address = std::ptr::without_provenance(self.address);
        // SAFETY: a connection was seen, so the client is running. It never reads the address, and the name is static.
        unsafe { sys::___tracy_emit_memory_alloc_named(address, self.size, self.pool.as_ptr()) };
    }

    fn send_free(&self) {
        // SAFETY: as in `send_allocation`.
        unsafe { sys::___tracy_emit_memory_free_named(std::ptr::without_provenance(self.address), self.pool.as_ptr()) };
    }
}
