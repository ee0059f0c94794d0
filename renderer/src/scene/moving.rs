//! Moves instances, one at a time or on every core.

use cairn_shaders::layout::scene::Pose;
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
        let start = poses.len();
        poses.par_extend(rayon::iter::repeat_n(Pose::default(), moves.len()).with_min_len(CHUNK));
        let mut stretches = vec![[0; 3]; moves.len()];

        let chunks = (moves.par_chunks(CHUNK), poses[start..].par_chunks_mut(CHUNK), stretches.par_chunks_mut(CHUNK));
        let extent = chunks.into_par_iter().map(|(moves, poses, stretches)| {
            let mut extent = self.extent;
            for (((id, transform), target), stretch) in moves.iter().zip(poses).zip(stretches) {
                let entry = &self.meshes[self.instances.mesh(*id)? as usize];
                let transform = world_from_grid(transform, entry.grid);
                extent.include(&transform, &entry.bounds);
                *target = pose(&transform, self.instances.slot(*id)?);
                *stretch = stretch_of(target);
            }
            Some(extent)
        });
        let extent =
            extent.try_reduce(|| Extent::EMPTY, |a, b| Some(Extent { min: a.min.min(b.min), max: a.max.max(b.max) }));

        poses.truncate(if extent.is_some() { poses.len() } else { start });
        *self.instances.moves() = poses;
        self.extent = extent.ok_or(Error::NotInScene("instance"))?;
        self.instances.accept_moves(moves.iter().map(|&(id, _)| id).zip(stretches));
        Ok(())
    }
}
