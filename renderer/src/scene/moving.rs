//! Moves instances, one at a time or on every core.

use glam::DAffine3;
use rayon::prelude::*;

use super::extent::Extent;
use super::instances::{pose, stretch_of};
use super::{InstanceId, Scene, world_from_grid};
use crate::{Error, Result};

/// Fewer moves than this are not worth another thread.
const CHUNK: usize = 4096;

impl Scene {
    /// Gives an instance a new transform.
    #[inline]
    pub fn move_instance(&mut self, id: InstanceId, transform: &DAffine3) -> Result<()> {
        let Some(mesh) = self.instances.mesh(id) else { return Err(Error::NotInScene("instance")) };
        let entry = &self.meshes[mesh as usize];
        let transform = world_from_grid(transform, entry.grid);
        self.extent.include(&transform, &entry.bounds);
        let pose = pose(&transform, self.instances.slot(id).unwrap_or_default());
        self.instances.moves().push(pose);
        self.instances.accept_moves([(id, stretch_of(&pose))].into_iter());
        Ok(())
    }

    /// As [`move_instance`](Self::move_instance) for each in turn, but on rayon's threads if there are thousands.
    /// If any instance is missing, none moves.
    pub fn move_instances(&mut self, moves: &[(InstanceId, DAffine3)]) -> Result<()> {
        if moves.len() < 2 * CHUNK {
            moves
                .iter()
                .try_for_each(|&(id, _)| self.instances.mesh(id).map(drop))
                .ok_or(Error::NotInScene("instance"))?;
            return moves.iter().try_for_each(|(id, transform)| self.move_instance(*id, transform));
        }
        let mut poses = std::mem::take(self.instances.moves());
        poses.reserve(moves.len());
        // All that the last step needs, so that it does not drag the poses or the transforms to its core.
        let mut moved = Vec::with_capacity(moves.len());

        let room = (&mut poses.spare_capacity_mut()[..moves.len()], &mut moved.spare_capacity_mut()[..moves.len()]);
        let chunks = (moves.par_chunks(CHUNK), room.0.par_chunks_mut(CHUNK), room.1.par_chunks_mut(CHUNK));
        let extent = chunks.into_par_iter().map(|(moves, poses, moved)| {
            let mut extent = self.extent;
            for (((id, transform), target), moved) in moves.iter().zip(poses).zip(moved) {
                let entry = &self.meshes[self.instances.mesh(*id)? as usize];
                let transform = world_from_grid(transform, entry.grid);
                extent.include(&transform, &entry.bounds);
                moved.write((*id, stretch_of(target.write(pose(&transform, self.instances.slot(*id)?)))));
            }
            Some(extent)
        });
        let extent =
            extent.try_reduce(|| Extent::EMPTY, |a, b| Some(Extent { min: a.min.min(b.min), max: a.max.max(b.max) }));
        if extent.is_some() {
            // SAFETY: no chunk gave up, so each has written all of its part of both.
            unsafe {
                poses.set_len(poses.len() + moves.len());
                moved.set_len(moves.len());
            }
        }
        *self.instances.moves() = poses;
        self.extent = extent.ok_or(Error::NotInScene("instance"))?;
        self.instances.accept_moves(moved.into_iter());
        Ok(())
    }
}
