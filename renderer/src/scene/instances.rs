//! Instances: their handles, their slots in the GPU's table, and the changes that wait to go there.

use cairn_shaders::layout::scene::{Arrival, BATCH_SIZE, NONE, Pose};
use glam::{DAffine3, Vec3, Vec4};

use super::batching;

/// An instance in a [`Scene`](super::Scene).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId {
    index: u32,
    generation: u32,
}

#[derive(Clone, Copy)]
struct Record {
    /// `NONE` until the instance has gone to the GPU.
    slot: u32,
    mesh: u32,
    /// Its entry among the waiting arrivals if it has no slot, or else among the moves if that entry names its slot.
    change: u32,
    generation: u32,
    /// The epoch at which it took its slot.
    arrived: u32,
    dynamic: bool,
    /// The exponent of the squared length of each axis, which is all that the CPU keeps of its transform.
    stretch: [u8; 3],
}

#[inline]
pub(super) fn stretch_of(pose: &Pose) -> [u8; 3] {
    let [x, y, z] = pose.rows;
    (x * x + y * y + z * z).truncate().to_array().map(|squared| (squared.to_bits() >> 23) as u8)
}

/// What the GPU must do to bring its table up to date.
#[derive(Default)]
pub(crate) struct Changes {
    pub arrivals: Vec<Arrival>,
    pub moves: Vec<Pose>,
    pub batches: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Instances {
    records: Vec<Record>,
    free_records: Vec<u32>,
    /// The record in each slot.
    owners: Vec<u32>,
    /// A bit for each taken slot of each batch.
    taken: Vec<u64>,
    /// The batches that have room.
    open: Vec<u32>,
    is_changed: Vec<bool>,
    /// Slots to empty. They are free only after that, so that no two changes of one frame name one slot.
    departures: Vec<u32>,
    waiting: Changes,
    /// How many times changes have been taken.
    pub epoch: u32,
}

/// Splits a transform from a mesh's grid to the world into what the GPU holds.
#[inline]
pub(super) fn pose(world_from_grid: &DAffine3, slot: u32) -> Pose {
    let cell = world_from_grid.translation.as_vec3();
    let offset = (world_from_grid.translation - cell.as_dvec3()).as_vec3();
    let linear = &world_from_grid.matrix3;
    let row = |i: usize| Vec4::new(linear.x_axis[i] as f32, linear.y_axis[i] as f32, linear.z_axis[i] as f32, cell[i]);
    Pose { rows: [row(0), row(1), row(2)], offset, slot }
}

impl Instances {
    pub(crate) fn len(&self) -> usize {
        self.records.len() - self.free_records.len()
    }

    pub(crate) fn batch_count(&self) -> u32 {
        self.taken.len() as u32
    }

    pub(super) fn has_changes(&self) -> bool {
        !(self.waiting.arrivals.is_empty() && self.waiting.moves.is_empty() && self.departures.is_empty())
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.records.reserve(more);
        self.waiting.arrivals.reserve(more);
    }

    pub(super) fn add(&mut self, mut arrival: Arrival, mesh: u32, dynamic: bool) -> InstanceId {
        let change = self.waiting.arrivals.len() as u32;
        let mut record =
            Record { slot: NONE, mesh, change, generation: 0, arrived: 0, dynamic, stretch: stretch_of(&arrival.pose) };
        if let Some(index) = self.free_records.pop() {
            record.generation = self.records[index as usize].generation;
            self.records[index as usize] = record;
            arrival.owner = index;
        } else {
            arrival.owner = self.records.len() as u32;
            self.records.push(record);
        }
        self.waiting.arrivals.push(arrival);
        InstanceId { index: arrival.owner, generation: record.generation }
    }

    /// The instance's mesh, if it still exists.
    #[inline]
    pub(super) fn mesh(&self, id: InstanceId) -> Option<u32> {
        self.records
            .get(id.index as usize)
            .filter(|record| record.generation == id.generation)
            .map(|record| record.mesh)
    }

    /// The instance's slot, if it still exists.
    pub(super) fn slot(&self, id: InstanceId) -> Option<u32> {
        self.mesh(id).map(|_| self.records[id.index as usize].slot)
    }

    /// About how long a step along each axis of its grid is, unless it is not finite or has no size. `id` must exist.
    pub(super) fn stretch(&self, id: InstanceId) -> Option<Vec3> {
        let squared = self.records[id.index as usize].stretch.map(|exponent| f32::from_bits(u32::from(exponent) << 23));
        Some(Vec3::from(squared).map(f32::sqrt)).filter(|stretch| stretch.is_finite() && *stretch != Vec3::ZERO)
    }

    /// The slot and the mesh of each instance that has gone to the GPU.
    pub(super) fn placed(&self) -> impl Iterator<Item = (u32, u32)> {
        let taken = (0..).zip(&self.owners).filter(|&(_, &index)| index != NONE);
        taken.map(|(slot, &index)| (slot, self.records[index as usize].mesh))
    }

    /// The instance that was in a slot at an epoch, unless it has since been removed.
    pub(super) fn in_slot(&self, slot: u32, epoch: u32) -> Option<InstanceId> {
        let index = *self.owners.get(slot as usize).filter(|&&index| index != NONE)?;
        let record = &self.records[index as usize];
        (record.arrived <= epoch).then_some(InstanceId { index, generation: record.generation })
    }

    /// The waiting moves. Poses that are added here count once [`accept_moves`](Self::accept_moves) has seen them.
    #[inline]
    pub(super) fn moves(&mut self) -> &mut Vec<Pose> {
        &mut self.waiting.moves
    }

    /// Takes the instance and the stretch of each pose just added to the moves, and leaves one change for each instance.
    #[inline]
    pub(super) fn accept_moves(&mut self, added: impl ExactSizeIterator<Item = (InstanceId, [u8; 3])>) {
        let mut kept = self.waiting.moves.len() - added.len();
        for (index, (id, stretch)) in (kept..).zip(added) {
            let (record, moves) = (&mut self.records[id.index as usize], &mut self.waiting.moves);
            let (slot, change) = (record.slot, record.change as usize);
            // Instances that move alike in every frame leave their records unwritten, and so in every core's cache.
            if record.stretch != stretch {
                record.stretch = stretch;
            }
            if slot == NONE {
                self.waiting.arrivals[change].pose = moves[index];
            } else if change < kept && moves[change].slot == slot {
                moves[change] = moves[index];
            } else {
                if kept < index {
                    moves[kept] = moves[index];
                }
                if change != kept {
                    record.change = kept as u32;
                }
                kept += 1;
                self.mark_changed(slot);
            }
        }
        self.waiting.moves.truncate(kept);
    }

    /// `id` must exist.
    pub(super) fn remove(&mut self, id: InstanceId) {
        let record = &mut self.records[id.index as usize];
        record.generation = record.generation.wrapping_add(1);
        let (slot, change) = (record.slot, record.change);
        self.free_records.push(id.index);

        let Changes { arrivals, moves, .. } = &mut self.waiting;
        let displaced = if slot == NONE {
            arrivals.swap_remove(change as usize);
            arrivals.get(change as usize).map(|arrival| arrival.owner)
        } else if moves.get(change as usize).is_some_and(|pose| pose.slot == slot) {
            moves.swap_remove(change as usize);
            moves.get(change as usize).map(|pose| self.owners[pose.slot as usize])
        } else {
            None
        };
        if let Some(index) = displaced {
            self.records[index as usize].change = change;
        }
        if slot != NONE {
            self.owners[slot as usize] = NONE;
            self.departures.push(slot);
        }
    }

    /// Gives slots to the new instances, and swaps everything that changed into `changes`, whose memory it reuses.
    /// `radius` gives the size of a mesh on its grid.
    pub(super) fn take_changes(&mut self, changes: &mut Changes, radius: impl Fn(u32) -> f32 + Sync) {
        self.epoch = self.epoch.saturating_add(1);
        let is_dynamic = |arrival: &Arrival| self.records[arrival.owner as usize].dynamic;
        for index in batching::order(&self.waiting.arrivals, is_dynamic, radius) {
            let slot = self.take_slot();
            let arrival = &mut self.waiting.arrivals[index as usize];
            arrival.pose.slot = slot;
            self.owners[slot as usize] = arrival.owner;
            self.records[arrival.owner as usize].slot = slot;
            self.records[arrival.owner as usize].arrived = self.epoch;
            self.mark_changed(slot);
        }
        while let Some(slot) = self.departures.pop() {
            self.waiting.arrivals.push(Arrival {
                pose: Pose { slot, ..Pose::default() },
                mesh: NONE,
                ..Arrival::default()
            });
            self.free_slot(slot);
            self.mark_changed(slot);
        }
        for &batch in &self.waiting.batches {
            self.is_changed[batch as usize] = false;
        }
        changes.arrivals = Vec::new();
        changes.moves.clear();
        changes.batches.clear();
        std::mem::swap(changes, &mut self.waiting);
    }

    fn take_slot(&mut self) -> u32 {
        if self.open.is_empty() {
            self.open.push(self.batch_count());
            self.taken.push(0);
            self.is_changed.push(false);
            self.owners.extend([NONE; BATCH_SIZE as usize]);
        }
        let batch = self.open[self.open.len() - 1];
        let taken = &mut self.taken[batch as usize];
        let lane = taken.trailing_ones();
        *taken |= 1 << lane;
        if *taken == u64::MAX {
            self.open.pop();
        }
        batch * BATCH_SIZE + lane
    }

    fn free_slot(&mut self, slot: u32) {
        let taken = &mut self.taken[(slot / BATCH_SIZE) as usize];
        if *taken == u64::MAX {
            self.open.push(slot / BATCH_SIZE);
        }
        *taken &= !(1 << (slot % BATCH_SIZE));
    }

    #[inline]
    fn mark_changed(&mut self, slot: u32) {
        if !std::mem::replace(&mut self.is_changed[(slot / BATCH_SIZE) as usize], true) {
            self.waiting.batches.push(slot / BATCH_SIZE);
        }
    }
}
