//! The moves that wait to go to the GPU, and the batches whose bounds must follow.
//!
//! A move only appends its pose and sets a bit, so many can be worked out side by side. The GPU takes one pose for each
//! slot, and the others are dropped later, if there are any.

use cairn_shaders::layout::scene::{BATCH_SIZE, Pose};

#[derive(Default)]
pub(super) struct Moves {
    /// In order. One counts only if it is the last for its slot, and that slot is marked.
    pub poses: Vec<Pose>,
    /// A bit for each slot of each batch.
    marks: Vec<u64>,
    marked: usize,
    /// Those that changed in any way, some of them more than once.
    batches: Vec<u32>,
}

impl Moves {
    pub(super) fn add_batch(&mut self) {
        self.marks.push(0);
    }

    /// Takes the slots of poses that were added. Those of `NONE` do not count.
    #[inline]
    pub(super) fn mark(&mut self, slots: &[u32]) {
        let (all_marks, mut marked) = (&mut self.marks[..], self.marked);
        for &slot in slots {
            let Some(marks) = all_marks.get_mut((slot / BATCH_SIZE) as usize) else { continue };
            let before = std::mem::replace(marks, *marks | 1 << (slot % BATCH_SIZE));
            marked += usize::from(before != *marks);
            if before == 0 {
                self.batches.push(slot / BATCH_SIZE);
            }
        }
        self.marked = marked;
    }

    /// Keeps poses from piling up in a scene that is moved again and again without being drawn. All must be marked.
    #[inline]
    pub(super) fn bound(&mut self) {
        if self.poses.len() > 2 * self.marked + 1024 {
            self.drop_superseded();
        }
    }

    /// Forgets a slot's poses, and returns whether it had any.
    pub(super) fn cancel(&mut self, slot: u32) -> bool {
        let Some(marks) = self.marks.get_mut((slot / BATCH_SIZE) as usize) else { return false };
        let was_marked = *marks >> (slot % BATCH_SIZE) & 1 == 1;
        *marks &= !(1 << (slot % BATCH_SIZE));
        self.marked -= usize::from(was_marked);
        was_marked
    }

    /// Notes that a slot was filled or emptied.
    pub(super) fn touch(&mut self, slot: u32) {
        if self.batches.last() != Some(&(slot / BATCH_SIZE)) {
            self.batches.push(slot / BATCH_SIZE);
        }
    }

    fn drop_superseded(&mut self) {
        let (mut poses, batches) = (std::mem::take(&mut self.poses), self.batches.len());
        poses.reverse();
        poses.retain(|pose| self.cancel(pose.slot));
        poses.iter().for_each(|pose| self.mark(&[pose.slot]));
        self.batches.truncate(batches);
        self.poses = poses;
    }

    /// Swaps out one pose for each slot that moved, and each changed batch once.
    pub(super) fn take(&mut self, poses: &mut Vec<Pose>, batches: &mut Vec<u32>) {
        if self.poses.len() > self.marked {
            self.drop_superseded();
        }
        self.batches.iter().for_each(|&batch| self.marks[batch as usize] = 1);
        self.batches.retain(|&batch| std::mem::take(&mut self.marks[batch as usize]) == 1);
        self.marked = 0;
        poses.clear();
        batches.clear();
        std::mem::swap(poses, &mut self.poses);
        std::mem::swap(batches, &mut self.batches);
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    fn shift(moves: &mut Moves, slot: u32, x: f32) {
        moves.poses.push(Pose { slot, offset: Vec3::X * x, ..Pose::default() });
        moves.mark(&[slot]);
        moves.bound();
    }

    #[test]
    fn only_the_last_move_of_a_slot_that_stays_is_sent() {
        let mut moves = Moves::default();
        (0..3).for_each(|_| moves.add_batch());
        for turn in 0..10_000 {
            shift(&mut moves, [1, 2, 70, 130][turn % 4], turn as f32);
        }
        assert!(moves.poses.len() < 2000, "{} poses wait for four slots", moves.poses.len());
        moves.cancel(70);
        [70, 3].into_iter().for_each(|slot| moves.touch(slot));

        let (mut poses, mut batches) = (Vec::new(), Vec::new());
        moves.take(&mut poses, &mut batches);
        poses.sort_by_key(|pose| pose.slot);
        let sent: Vec<_> = poses.iter().map(|pose| (pose.slot, pose.offset.x)).collect();
        assert_eq!((sent, &batches[..]), (vec![(1, 9996.0), (2, 9997.0), (130, 9999.0)], &[0, 1, 2][..]));

        shift(&mut moves, 2, 1.0);
        moves.take(&mut poses, &mut batches);
        assert_eq!((poses.len(), &batches[..]), (1, &[0][..]));
    }
}
