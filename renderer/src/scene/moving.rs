//! Moves instances, one at a time or on every core.

use cairn_shaders::layout::scene::Pose;
use glam::DAffine3;
use rayon::prelude::*;

use super::extent::Extent;
use super::instances::pose;
use super::{InstanceId, Scene, world_from_grid};
use crate::{Error, Result};

/// The moves that a thread takes at a time. A few of these are not worth waking another.
const CHUNK: usize = 2048;

impl Scene {
    /// Gives an instance a new transform.
    #[inline]
    pub fn move_instance(&mut self, id: InstanceId, transform: &DAffine3) -> Result<()> {
        let mut extent = self.extent;
        let Some((pose, outdates)) = self.work_out(id, transform, &mut extent) else {
            return Err(Error::NotInScene("instance"));
        };
        self.extent = extent;
        if outdates {
            self.instances.remember(id, pose);
        }
        self.instances.moves.poses.push(pose);
        self.instances.moves.mark(&[pose.slot]);
        self.instances.moves.bound();
        Ok(())
    }

    /// As [`move_instance`](Self::move_instance) for each in turn, but on rayon's threads if there are thousands.
    /// If any instance is missing, none moves.
    pub fn move_instances(&mut self, moves: &[(InstanceId, DAffine3)]) -> Result<()> {
        if moves.len() < 4 * CHUNK {
            if moves.iter().any(|&(id, _)| self.instances.get(id).is_none()) {
                return Err(Error::NotInScene("instance"));
            }
            return moves.iter().try_for_each(|(id, transform)| self.move_instance(*id, transform));
        }
        let mut poses = std::mem::take(&mut self.instances.moves.poses);
        poses.reserve(moves.len());
        let room = poses.spare_capacity_mut().par_chunks_mut(CHUNK);
        // A chunk returns all that the last step needs, so that it does not drag the poses to its core.
        let chunks = moves.par_chunks(CHUNK).zip(room).map(|(moves, room)| {
            let (mut extent, mut slots, mut outdated) = (self.extent, Vec::with_capacity(moves.len()), Vec::new());
            for ((id, transform), place) in moves.iter().zip(room) {
                let (pose, outdates) = self.work_out(*id, transform, &mut extent)?;
                slots.push(place.write(pose).slot);
                outdated.extend(outdates.then_some((*id, pose)));
            }
            Some((extent, slots, outdated))
        });
        let chunks: Option<Vec<_>> = chunks.collect();
        if chunks.is_some() {
            // SAFETY: no chunk gave up, so each has written all of its part.
            unsafe { poses.set_len(poses.len() + moves.len()) };
        }
        self.instances.moves.poses = poses;

        for (extent, slots, outdated) in chunks.ok_or(Error::NotInScene("instance"))? {
            self.extent = Extent { min: self.extent.min.min(extent.min), max: self.extent.max.max(extent.max) };
            outdated.into_iter().for_each(|(id, pose)| self.instances.remember(id, pose));
            self.instances.moves.mark(&slots);
        }
        self.instances.moves.bound();
        Ok(())
    }

    /// A move's pose, and whether it outdates the instance's record. `None` if there is no such instance.
    #[inline]
    fn work_out(&self, id: InstanceId, transform: &DAffine3, extent: &mut Extent) -> Option<(Pose, bool)> {
        let record = self.instances.get(id)?;
        let entry = &self.meshes[record.mesh as usize];
        let transform = world_from_grid(transform, entry.grid);
        extent.include(&transform, &entry.bounds);
        let pose = pose(&transform, record.slot);
        Some((pose, record.is_outdated_by(&pose)))
    }
}
