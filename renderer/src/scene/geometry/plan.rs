//! Decides which groups should be resident, and which may go to make room for them.

use std::cmp::Reverse;

use super::residents::{Residents, State};

/// A resident group keeps its place against a newcomer unless the newcomer's error is this much greater.
const LOYALTY: f32 = 1.25;

#[derive(Default)]
pub(super) struct Plan {
    /// Counts the plans. The groups of the newest have it in `Slot::wanted`.
    pub number: u64,
    /// Its groups that were absent, the most urgent last and each before its coarser neighbours.
    pub queue: Vec<u32>,
    /// The greatest error in pixels among the wishes that did not fit.
    pub refused: Option<f32>,
    /// Resident groups with the plan that last wanted them, the first to go last.
    victims: Vec<(u64, u32)>,
    /// The plan during which `victims` was listed.
    listed: Option<u64>,
}

impl Plan {
    /// Grants wishes in the order of their errors, until `capacity` is used. Detail thus drops evenly over the picture.
    ///
    /// Returns whether all that it granted is resident.
    pub(super) fn make(&mut self, residents: &mut Residents, mut wishes: Vec<(f32, u32)>, capacity: u64) -> bool {
        self.forget();
        wishes.retain(|&(_, group)| !matches!(residents.state(group), State::Vacant));
        // Sorting is the costly part, and in the steady state everything is granted anyway.
        if wishes.iter().any(|&(_, group)| matches!(residents.state(group), State::Absent | State::Coming)) {
            let loyalty = |group| if residents.state(group) == State::Absent { 1.0 } else { LOYALTY };
            wishes.sort_by_cached_key(|&(error, group)| Reverse((error * loyalty(group)).to_bits()));
        }
        let (mut room, mut is_met) = (capacity.saturating_sub(residents.bytes.roots), true);
        // Groups with whether their coarser neighbours have been seen to.
        let mut stack = Vec::new();
        'wishes: for (error, group) in wishes {
            stack.push((group, false));
            while let Some((group, is_ready)) = stack.pop() {
                let slot = residents.slots[group as usize];
                if slot.wanted == self.number || slot.is_root {
                    continue;
                }
                if !is_ready {
                    stack.push((group, true));
                    stack.extend(residents.coarser(group).map(|coarser| (coarser, false)));
                    continue;
                }
                let size = if slot.state == State::Failed { 0 } else { slot.size.into() };
                let Some(left) = room.checked_sub(size) else {
                    self.refused = Some(error);
                    break 'wishes;
                };
                (room, residents.slots[group as usize].wanted) = (left, self.number);
                is_met &= !matches!(slot.state, State::Absent | State::Coming);
                self.queue.extend((slot.state == State::Absent).then_some(group));
            }
        }
        self.queue.reverse();
        is_met
    }

    /// Starts a plan that wants nothing.
    pub(super) fn forget(&mut self) {
        self.number += 1;
        self.queue.clear();
        self.refused = None;
    }

    /// Evicts the group that has gone unwanted longest. False if the plan wants all that there are.
    pub(super) fn evict(&mut self, residents: &mut Residents) -> bool {
        loop {
            while let Some((wanted, group)) = self.victims.pop() {
                let slot = &residents.slots[group as usize];
                if (slot.state, slot.wanted, slot.finer_resident, slot.is_root) == (State::Resident, wanted, 0, false) {
                    residents.evict(group);
                    return true;
                }
            }
            if self.listed.replace(self.number) == Some(self.number) {
                return false;
            }
            // A finer group was never wanted more recently than a coarser one, and has the lower index, so it goes first.
            let slots = residents.slots.iter().zip(0..);
            let idle = slots.filter(|(slot, _)| slot.state == State::Resident && slot.wanted != self.number);
            self.victims.extend(idle.map(|(slot, group)| (slot.wanted, group)));
            self.victims.sort_unstable_by(|a, b| b.cmp(a));
        }
    }
}
