//! Which groups are on the GPU, and the tables that tell the shaders so.
//!
//! A group is resident only while all its coarser neighbours are. Whatever is resident then forms a closed cut, since
//! the shaders draw a meshlet whenever the group that would replace it is absent.

use std::ops::Range;

use cairn_meshlet::{Group, Mesh};
use cairn_shaders::layout::scene as layout;
use glam::UVec2;

use super::pool::{Place, Pool};
use super::records;
use crate::scene::table::Table;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum State {
    /// No mesh has this entry of the table.
    #[default]
    Vacant,
    Absent,
    /// Being read, or read and waiting for its turn.
    Coming,
    Resident,
    /// It or a coarser group could not be read.
    Failed,
}

/// What the CPU knows about an entry in the table of groups.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    place: Place,
    /// The number of the last plan that wanted it. Never less than that of a finer neighbour.
    pub wanted: u64,
    owner: u32,
    pub size: u32,
    pub state: State,
    /// How many of its finer neighbours are resident.
    pub finer_resident: u8,
    pub is_root: bool,
}

struct Owner {
    mesh: Mesh,
    groups: Range<u32>,
    first_level: u32,
    /// For each level, the least `finer_error` of its groups, and how many of them lack a finer neighbour.
    levels: Vec<(f32, u32)>,
}

/// Sums of the sizes of blocks.
#[derive(Clone, Copy, Default)]
pub(super) struct Bytes {
    pub all: u64,
    pub roots: u64,
    pub resident: u64,
    pub failed: u64,
}

pub(crate) struct Residents {
    pub meshes: Table<layout::Mesh>,
    pub levels: Table<layout::Level>,
    pub groups: Table<layout::Group>,
    pub(super) slots: Vec<Slot>,
    pub(super) pool: Pool,
    pub(super) bytes: Bytes,
    /// By index in `meshes`.
    owners: Vec<Option<Owner>>,
}

impl Residents {
    pub(super) fn new() -> Self {
        Self {
            meshes: Table::new("meshes"),
            levels: Table::new("levels"),
            groups: Table::new("groups"),
            slots: Vec::new(),
            pool: Pool::default(),
            bytes: Bytes::default(),
            owners: Vec::new(),
        }
    }

    /// Enters a mesh with all its groups absent, and returns its index in `meshes`.
    pub(super) fn add(&mut self, mesh: &Mesh) -> u32 {
        let groups = self.groups.allocate(mesh.groups().len() as u32);
        let levels = self.levels.insert(&records::levels(mesh, groups.start));
        let owner = self.meshes.insert(&[records::mesh(mesh, levels.clone())]).start;
        self.slots.resize(self.slots.len().max(groups.end as usize), Slot::default());
        let entries = self.groups.edit(groups.clone()).iter_mut().zip(&mut self.slots[groups.start as usize..]);
        for ((record, slot), group) in entries.zip(mesh.groups()) {
            *record = records::group(group, groups.start);
            *slot = Slot {
                owner,
                size: group.block_size,
                state: State::Absent,
                is_root: group.is_root(),
                ..Slot::default()
            };
            self.bytes.all += u64::from(slot.size);
            self.bytes.roots += u64::from(slot.size) * u64::from(slot.is_root);
        }
        let level = |groups: &[Group]| {
            let lacking = groups.iter().filter(|group| !group.finer.is_empty()).count() as u32;
            (groups.iter().map(|group| group.finer_error).fold(f32::MAX, f32::min), lacking)
        };
        self.owners.resize_with(self.owners.len().max(owner as usize + 1), || None);
        let (first_level, levels) = (levels.start, records::by_level(mesh).map(level).collect());
        self.owners[owner as usize] = Some(Owner { mesh: mesh.clone(), groups, first_level, levels });
        owner
    }

    pub(super) fn remove(&mut self, index: u32) {
        let Some(owner) = self.owners[index as usize].take() else { return };
        for slot in &mut self.slots[owner.groups.start as usize..owner.groups.end as usize] {
            let Slot { place, size, state, is_root, .. } = std::mem::take(slot);
            let size = u64::from(size);
            self.bytes.all -= size;
            self.bytes.roots -= size * u64::from(is_root);
            self.bytes.failed -= size * u64::from(state == State::Failed);
            if state == State::Resident {
                self.bytes.resident -= size;
                self.pool.free(place, size);
            }
        }
        self.meshes.free(index..index + 1);
        self.levels.free(owner.first_level..owner.first_level + owner.levels.len() as u32);
        self.groups.free(owner.groups);
    }

    /// The groups of an entry in `meshes`. None if it is vacant.
    pub(super) fn groups_of(&self, mesh: u32) -> Range<u32> {
        self.owners[mesh as usize].as_ref().map_or(0..0, |owner| owner.groups.clone())
    }

    pub(super) fn state(&self, group: u32) -> State {
        self.slots[group as usize].state
    }

    /// The mesh that a group belongs to, and the group's index there. Its slot must not be vacant.
    pub(super) fn source(&self, group: u32) -> (&Mesh, usize) {
        let owner = self.owners[self.slots[group as usize].owner as usize].as_ref().expect("the slot is in use");
        (&owner.mesh, (group - owner.groups.start) as usize)
    }

    pub(super) fn coarser(&self, group: u32) -> impl Iterator<Item = u32> + Clone {
        let (mesh, index) = self.source(group);
        mesh.groups()[index].coarser.iter().map(move |&coarser| group - index as u32 + coarser)
    }

    /// Makes a group resident, once all its coarser neighbours are.
    pub(super) fn place(&mut self, group: u32, place: Place) {
        let slot = &mut self.slots[group as usize];
        (slot.state, slot.place) = (State::Resident, place);
        self.bytes.resident += u64::from(slot.size);
        self.publish(group, bytemuck::cast(self.pool.address(place)));
    }

    /// Evicts a resident group, once none of its finer neighbours is resident.
    pub(super) fn evict(&mut self, group: u32) {
        let slot = &mut self.slots[group as usize];
        slot.state = State::Absent;
        self.bytes.resident -= u64::from(slot.size);
        self.pool.free(slot.place, slot.size.into());
        self.publish(group, UVec2::ZERO);
    }

    /// Gives up on a group that is not resident, and so on all that is finer.
    pub(super) fn fail(&mut self, group: u32) {
        let mut doomed = vec![group];
        while let Some(group) = doomed.pop() {
            let slot = &mut self.slots[group as usize];
            if std::mem::replace(&mut slot.state, State::Failed) != State::Failed {
                self.bytes.failed += u64::from(slot.size);
                let (mesh, index) = self.source(group);
                doomed.extend(mesh.groups()[index].finer.iter().map(|&finer| group - index as u32 + finer));
            }
        }
    }

    /// Writes a group's address. The shaders may skip a coarser group, or level, only while all that replaces it is here.
    fn publish(&mut self, group: u32, address: UVec2) {
        self.groups.edit(group..group + 1)[0].block = address;
        let owner = self.owners[self.slots[group as usize].owner as usize].as_mut().expect("the slot is in use");
        let (all, first, arrives) = (owner.mesh.groups(), owner.groups.start, address != UVec2::ZERO);
        let mut levels_change = false;
        for &index in &all[(group - first) as usize].coarser {
            let (coarser, count) = (&all[index as usize], &mut self.slots[(first + index) as usize].finer_resident);
            let with_it = *count + u8::from(arrives);
            *count = with_it - u8::from(!arrives);
            if usize::from(with_it) == coarser.finer.len() {
                let record = &mut self.groups.edit(first + index..first + index + 1)[0];
                record.finer_error = if arrives { coarser.finer_error } else { 0.0 };
                let lacking = &mut owner.levels[coarser.level as usize].1;
                *lacking = if arrives { *lacking - 1 } else { *lacking + 1 };
                levels_change |= *lacking == u32::from(!arrives);
            }
        }
        if levels_change {
            let records = self.levels.edit(owner.first_level..owner.first_level + owner.levels.len() as u32);
            let mut least = f32::MAX;
            for (record, &(finer_error, lacking)) in records.iter_mut().zip(&owner.levels).rev() {
                least = least.min(if lacking == 0 { finer_error } else { 0.0 });
                record.finer_error = least;
            }
        }
    }
}
