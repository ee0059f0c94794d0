//! Meshes on the GPU, within a budget.
//!
//! What fits and is quick to get is sent whole before it is first drawn. Of anything else only the roots are. Group
//! selection then records [`wishes`], a [`plan`] grants those that fit, and a [`loader`] reads them.

mod loader;
mod plan;
mod pool;
mod records;
mod report;
mod residents;
mod stream;
mod wishes;

use cairn_framegraph::{Buffer, BufferHandle, Frame};
use cairn_meshlet::Mesh;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use report::Residency;

use crate::{Error, Result};
use pool::Place;
use residents::{Residents, State};
use stream::Stream;

/// Up to this many bytes of new meshes are read from their files on the spot, and never seen coarse.
const READ_AT_ONCE: u64 = 64 << 20;

pub(crate) struct Geometry {
    pub tables: Residents,
    /// The index in the table of meshes and the number of users, by `Mesh::identity`.
    known: FxHashMap<usize, (u32, u32)>,
    /// The meshes whose roots may not be resident.
    new: Vec<u32>,
    /// The groups that the last frame was given to send, each after its coarser neighbours.
    sent: Vec<u32>,
    chosen_budget: Option<u64>,
    default_budget: Option<u64>,
    stream: Stream,
    meter: report::Meter,
}

impl Geometry {
    pub(super) fn new() -> Self {
        Self {
            tables: Residents::new(),
            known: FxHashMap::default(),
            new: Vec::new(),
            sent: Vec::new(),
            chosen_budget: None,
            default_budget: None,
            stream: Stream::new(),
            meter: report::Meter::default(),
        }
    }

    /// Returns the mesh's index in the table of meshes.
    pub(super) fn add(&mut self, mesh: &Mesh) -> u32 {
        let (index, users) = self.known.entry(mesh.identity()).or_insert_with(|| {
            let index = self.tables.add(mesh);
            self.new.push(index);
            (index, 0)
        });
        *users += 1;
        *index
    }

    pub(super) fn remove(&mut self, mesh: &Mesh) {
        let Some((index, users)) = self.known.get_mut(&mesh.identity()) else { return };
        *users -= 1;
        if *users == 0 {
            self.tables.remove(*index);
            self.known.remove(&mesh.identity());
        }
    }

    /// Takes note that what the last frame was to send never arrived.
    pub(super) fn forget_uploads(&mut self) {
        let sent = std::mem::take(&mut self.sent);
        self.take_back(sent.into_iter().rev());
        self.tables.pool.forget_last_frame();
        self.tables.meshes.forget_uploads();
        self.tables.levels.forget_uploads();
        self.tables.groups.forget_uploads();
    }

    /// Evicts the resident ones among some groups, which come finest first, and has the next upload start afresh.
    fn take_back(&mut self, groups: impl Iterator<Item = u32>) {
        for group in groups {
            if self.tables.state(group) == State::Resident {
                self.tables.evict(group);
            }
        }
        self.new = self.known.values().map(|&(index, _)| index).collect();
        self.stream.restart();
    }

    /// The buffer that group selection records its wishes in, if anything is left to wish for.
    pub(super) fn wishes(&self) -> Option<&Buffer> {
        self.stream.wishes.buffer()
    }

    /// Sends blocks, and adds the pool's buffers to `handles`. The tables go afterwards.
    pub(super) fn upload(
        &mut self,
        frame: &mut Frame<'_>,
        is_first: bool,
        handles: &mut Vec<BufferHandle>,
    ) -> Result<()> {
        if is_first {
            self.sent.clear();
        }
        self.apply_budget(frame)?;
        let first_groups = self.first_groups();
        // Threads are woken only if there is something to decode.
        let chunk = if first_groups.iter().all(|(_, mesh, _)| mesh.is_in_memory()) { usize::MAX } else { 1 };
        let reads: Vec<_> =
            first_groups.par_iter().with_min_len(chunk).map(|(_, mesh, index)| mesh.block(*index)).collect();

        let mut blocks: stream::Blocks<'_> = Vec::new();
        let placed = (|| {
            for (&(group, ..), read) in first_groups.iter().zip(reads) {
                self.stream.admit(frame, &mut self.tables, group, read, &mut blocks)?;
            }
            self.stream.advance(frame, &mut self.tables, is_first, &mut blocks)
        })();
        // Even after an error, so that `forget_uploads` finds them.
        self.sent.extend(blocks.iter().map(|&(group, ..)| group));
        placed?;
        // One that was merely read ahead may have had to make way again already.
        blocks.retain(|&(group, ..)| self.tables.state(group) == State::Resident);
        let mut pieces: Vec<(Place, &[u32])> = blocks.iter().map(|(_, place, words)| (*place, &**words)).collect();
        self.meter.count(pieces.iter().map(|(_, words)| size_of_val(*words) as u64).sum());
        self.tables.pool.upload(frame, &mut pieces, handles)
    }

    fn apply_budget(&mut self, frame: &Frame<'_>) -> Result<()> {
        let budget = match self.chosen_budget.or(self.default_budget) {
            Some(budget) => budget,
            None => *self.default_budget.insert(pool::default_budget(frame.device())?),
        };
        if self.tables.bytes.roots > budget {
            return Err(Error::OverBudget { needed: self.tables.bytes.roots, budget });
        }
        if budget != self.stream.budget {
            self.stream.set_budget(budget);
            if self.tables.pool.size > budget {
                self.take_back(0..self.tables.slots.len() as u32);
                self.tables.pool = Default::default();
            }
        }
        Ok(())
    }

    /// The absent groups of new meshes that cannot wait, each after its coarser neighbours and all after the roots.
    fn first_groups(&mut self) -> Vec<(u32, Mesh, usize)> {
        if self.new.is_empty() {
            return Vec::new();
        }
        self.new.sort_unstable();
        self.new.dedup();
        self.stream.note_new_meshes();
        let tables = &self.tables;
        let groups = self.new.drain(..).flat_map(|mesh| tables.groups_of(mesh).rev());
        let absent = groups.filter(|&group| tables.state(group) == State::Absent);
        let (mut first, rest): (Vec<u32>, Vec<u32>) = absent.partition(|&group| tables.slots[group as usize].is_root);
        if tables.bytes.all <= self.stream.budget {
            let is_at_hand = |group: &u32| tables.source(*group).0.is_in_memory();
            let to_read =
                rest.iter().filter(|group| !is_at_hand(group)).map(|&group| tables.slots[group as usize].size);
            let is_little = to_read.map(u64::from).sum::<u64>() <= READ_AT_ONCE;
            first.extend(rest.iter().filter(|group| is_little || is_at_hand(group)));
        }
        first
            .into_iter()
            .map(|group| (group, tables.source(group)))
            .map(|(group, (mesh, at))| (group, mesh.clone(), at))
            .collect()
    }
}
