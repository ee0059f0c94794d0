//! Reads and decodes blocks on threads of its own, so that a slow disk holds up neither frames nor rayon's users.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, PoisonError};

use cairn_meshlet::Mesh;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::residents::{Residents, State};
use crate::{Error, Result};

const MOST_THREADS: usize = 8;

/// A finished read.
pub(super) struct Arrival {
    /// Held so that no other mesh can take its identity meanwhile.
    mesh: Mesh,
    index: usize,
    size: u64,
    pub block: Result<Vec<u32>, cairn_meshlet::Error>,
}

impl Arrival {
    /// Whether the entry of the table still waits for this very block.
    pub(super) fn is_awaited(&self, group: u32, residents: &Residents) -> bool {
        residents.state(group) == State::Coming && {
            let (mesh, index) = residents.source(group);
            (mesh.identity(), index) == (self.mesh.identity(), self.index)
        }
    }
}

pub(super) struct Loader {
    /// Started by the first request.
    threads: Option<ThreadPool>,
    sender: Sender<(u32, Arrival)>,
    /// The lock is only there to keep a scene `Sync`.
    receiver: Mutex<Receiver<(u32, Arrival)>>,
    /// The bytes being read.
    reading: u64,
    /// By group, so that coarser ones come last.
    pub arrived: BTreeMap<u32, Arrival>,
}

impl Loader {
    pub(super) fn new() -> Self {
        let (sender, receiver) = channel();
        Self { threads: None, sender, receiver: Mutex::new(receiver), reading: 0, arrived: BTreeMap::new() }
    }

    /// The bytes that have been asked for and not yet taken.
    pub(super) fn backlog(&self) -> u64 {
        self.reading + self.arrived.values().map(|arrival| arrival.size).sum::<u64>()
    }

    /// Starts reading absent groups, in their order.
    pub(super) fn request(&mut self, residents: &mut Residents, groups: &[u32]) -> Result<()> {
        if groups.is_empty() {
            return Ok(());
        }
        let threads = match &mut self.threads {
            Some(threads) => threads,
            none => {
                let count = (rayon::current_num_threads() - 1).clamp(1, MOST_THREADS);
                let builder = ThreadPoolBuilder::new().num_threads(count).thread_name(|_| "cairn streaming".into());
                none.insert(builder.build().map_err(|error| Error::Invalid(format!("cannot start threads: {error}")))?)
            }
        };
        let mut jobs = Vec::with_capacity(groups.len());
        for &group in groups {
            let slot = &mut residents.slots[group as usize];
            slot.state = State::Coming;
            self.reading += u64::from(slot.size);
            let (mesh, index) = residents.source(group);
            jobs.push((group, mesh.clone(), index));
        }
        let sender = self.sender.clone();
        // Waking the threads is left to the first of them.
        threads.spawn_fifo(move || {
            for (group, mesh, index) in jobs {
                let sender = sender.clone();
                rayon::spawn_fifo(move || {
                    let block = mesh.block(index).map(|block| block.into_owned());
                    // No one listens once the scene is gone.
                    _ = sender
                        .send((group, Arrival { size: mesh.groups()[index].block_size.into(), mesh, index, block }));
                });
            }
        });
        Ok(())
    }

    /// Moves finished reads to `arrived`, after waiting for all that are under way if `waits`.
    pub(super) fn collect(&mut self, residents: &Residents, waits: bool) {
        let receiver = self.receiver.get_mut().unwrap_or_else(PoisonError::into_inner);
        while self.reading > 0
            && let Some((group, arrival)) = if waits { receiver.recv().ok() } else { receiver.try_recv().ok() }
        {
            self.reading -= arrival.size;
            if arrival.is_awaited(group, residents) {
                self.arrived.insert(group, arrival);
            }
        }
    }
}
