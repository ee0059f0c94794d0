//! Moves instances, one at a time or on every core.

use cairn_shaders::layout::scene::{NONE, Pose};
use glam::DAffine3;
use rayon::prelude::*;

use super::extent::Extent;
use super::instances::pose;
use super::moves::{Stretch, Target};
use super::{InstanceId, Scene, world_from_grid};
use crate::{Error, Result};

/// Fewer moves than this are not worth another thread.
const CHUNK: usize = 2048;

impl Scene {
    /// Gives an instance a new transform.
    #[inline]
    pub fn move_instance(&mut self, id: InstanceId, transform: &DAffine3) -> Result<()> {
        let mut extent = self.extent;
        let Some((pose, moved)) = self.work_out(id, transform, &mut extent) else {
            return Err(Error::NotInScene("instance"));
        };
        self.extent = extent;
        self.instances.moves.poses.push(pose);
        self.instances.accept_moves(&[moved]);
        Ok(())
    }

    /// All of a move that changes nothing in the scene. `None` if there is no such instance.
    #[inline]
    fn work_out(&self, id: InstanceId, transform: &DAffine3, extent: &mut Extent) -> Option<(Pose, (Target, Stretch))> {
        let (mesh, target) = self.instances.find(id)?;
        let entry = &self.meshes[mesh as usize];
        let transform = world_from_grid(transform, entry.grid);
        extent.include(&transform, &entry.bounds);
        let pose = pose(&transform, target.slot().unwrap_or(NONE));
        Some((pose, (target, Stretch::of(&pose))))
    }

    /// As [`move_instance`](Self::move_instance) for each in turn, but on rayon's threads if there are thousands.
    /// If any instance is missing, none moves.
    pub fn move_instances(&mut self, moves: &[(InstanceId, DAffine3)]) -> Result<()> {
        if moves.len() < 4 * CHUNK {
            moves
                .iter()
                .try_for_each(|&(id, _)| self.instances.mesh(id).map(drop))
                .ok_or(Error::NotInScene("instance"))?;
            return moves.iter().try_for_each(|(id, transform)| self.move_instance(*id, transform));
        }
        let mut poses = std::mem::take(&mut self.instances.moves.poses);
        poses.reserve(moves.len());
        // All that the last step needs, so that it does not drag the poses or the transforms to its core.
        let mut moved = Vec::with_capacity(moves.len());

        let room = (&mut poses.spare_capacity_mut()[..moves.len()], &mut moved.spare_capacity_mut()[..moves.len()]);
        let chunks = (moves.par_chunks(CHUNK), room.0.par_chunks_mut(CHUNK), room.1.par_chunks_mut(CHUNK));
        let extent = chunks.into_par_iter().map(|(moves, poses, moved)| {
            let mut extent = self.extent;
            for (((id, transform), pose), moved) in moves.iter().zip(poses).zip(moved) {
                let results = self.work_out(*id, transform, &mut extent)?;
                pose.write(results.0);
                moved.write(results.1);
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
        self.instances.moves.poses = poses;
        self.extent = extent.ok_or(Error::NotInScene("instance"))?;
        self.instances.accept_moves(&moved);
        Ok(())
    }
}
