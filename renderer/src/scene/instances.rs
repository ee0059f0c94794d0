//! Instances: their handles, their slots in the GPU's table, and the changes that wait to go there.

use cairn_shaders::layout::scene::{Arrival, BATCH_SIZE, NONE, Pose};
use glam::{DAffine3, Vec3, Vec4};

use super::batching;
use super::moves::Moves;

/// An instance in a [`Scene`](super::Scene).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId {
    index: u32,
    generation: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    /// `NONE` until the instance has gone to the GPU.
    pub slot: u32,
    pub mesh: u32,
    /// Its entry among the waiting arrivals, while it has no slot.
    arrival: u32,
    generation: u32,
    /// The epoch at which it took its slot.
    arrived: u32,
    dynamic: bool,
    /// The exponent of the squared length of each axis, which is all that the CPU keeps of its transform.
    stretch: [u8; 3],
}

impl Record {
    /// Whether a move to this pose needs a call of [`Instances::remember`].
    #[inline]
    pub(super) fn is_outdated_by(&self, pose: &Pose) -> bool {
        self.slot == NONE || self.stretch != stretch_of(pose)
    }
}

#[inline]
fn stretch_of(pose: &Pose) -> [u8; 3] {
    // A right angle leaves entries whose squares are subnormal in 32 bits, and those take many times as long.
    let [x, y, z] = pose.rows.map(|row| row.truncate().as_dvec3());
    // An axis that is a power of two long would otherwise flicker between two exponents as it turns.
    let squared = 1.001 * (x * x + y * y + z * z);
    squared.as_vec3().to_array().map(|squared| (squared.to_bits() >> 23) as u8)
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
    /// Slots to empty. They are free only after that, so that no two changes of one frame name one slot.
    departures: Vec<u32>,
    arrivals: Vec<Arrival>,
    pub(super) moves: Moves,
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
        !(self.arrivals.is_empty() && self.moves.poses.is_empty() && self.departures.is_empty())
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.records.reserve(more);
        self.arrivals.reserve(more);
    }

    pub(super) fn add(&mut self, mut arrival: Arrival, mesh: u32, dynamic: bool) -> InstanceId {
        let (index, stretch) = (self.arrivals.len() as u32, stretch_of(&arrival.pose));
        let mut record = Record { slot: NONE, mesh, arrival: index, generation: 0, arrived: 0, dynamic, stretch };
        if let Some(index) = self.free_records.pop() {
            record.generation = self.records[index as usize].generation;
            self.records[index as usize] = record;
            arrival.owner = index;
        } else {
            arrival.owner = self.records.len() as u32;
            self.records.push(record);
        }
        self.arrivals.push(arrival);
        InstanceId { index: arrival.owner, generation: record.generation }
    }

    /// `None` if the instance no longer exists.
    #[inline]
    pub(super) fn get(&self, id: InstanceId) -> Option<&Record> {
        self.records.get(id.index as usize).filter(|record| record.generation == id.generation)
    }

    /// The instance's mesh, if it still exists.
    pub(super) fn mesh(&self, id: InstanceId) -> Option<u32> {
        self.get(id).map(|record| record.mesh)
    }

    /// The instance's slot, if it still exists.
    pub(super) fn slot(&self, id: InstanceId) -> Option<u32> {
        self.get(id).map(|record| record.slot)
    }

    /// About how long a step along each axis of its grid is, unless it is not finite or has no size.
    pub(super) fn stretch(&self, id: InstanceId) -> Option<Vec3> {
        let squared = self.get(id)?.stretch.map(|exponent| f32::from_bits(u32::from(exponent) << 23));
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

    /// Keeps what the CPU must know of a move. `id` must exist.
    pub(super) fn remember(&mut self, id: InstanceId, pose: Pose) {
        let record = &mut self.records[id.index as usize];
        record.stretch = stretch_of(&pose);
        if record.slot == NONE {
            self.arrivals[record.arrival as usize].pose = pose;
        }
    }

    /// `id` must exist.
    pub(super) fn remove(&mut self, id: InstanceId) {
        let record = &mut self.records[id.index as usize];
        record.generation = record.generation.wrapping_add(1);
        let Record { slot, arrival, .. } = *record;
        self.free_records.push(id.index);
        if slot == NONE {
            self.arrivals.swap_remove(arrival as usize);
            if let Some(displaced) = self.arrivals.get(arrival as usize) {
                self.records[displaced.owner as usize].arrival = arrival;
            }
        } else {
            self.owners[slot as usize] = NONE;
            self.moves.cancel(slot);
            self.departures.push(slot);
        }
    }

    /// Gives slots to the new instances, and puts everything that changed into `changes`, whose memory it reuses.
    /// `radius` gives the size of a mesh on its grid.
    pub(super) fn take_changes(&mut self, changes: &mut Changes, radius: impl Fn(u32) -> f32 + Sync) {
        self.epoch = self.epoch.saturating_add(1);
        let mut arrivals = std::mem::take(&mut self.arrivals);
        for index in batching::order(&arrivals, |arrival| self.records[arrival.owner as usize].dynamic, radius) {
            let (slot, arrival) = (self.take_slot(), &mut arrivals[index as usize]);
            arrival.pose.slot = slot;
            self.owners[slot as usize] = arrival.owner;
            let record = &mut self.records[arrival.owner as usize];
            (record.slot, record.arrived) = (slot, self.epoch);
            self.moves.touch(slot);
        }
        while let Some(slot) = self.departures.pop() {
            arrivals.push(Arrival { pose: Pose { slot, ..Pose::default() }, mesh: NONE, ..Arrival::default() });
            self.free_slot(slot);
            self.moves.touch(slot);
        }
        changes.arrivals = arrivals;
        self.moves.take(&mut changes.moves, &mut changes.batches);
    }

    fn take_slot(&mut self) -> u32 {
        if self.open.is_empty() {
            self.open.push(self.batch_count());
            self.taken.push(0);
            self.moves.add_batch();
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
}
