//! The last levels, in which the whole mesh is one group.
//!
//! Distant instances draw nothing else, so these levels get care that the others could not afford: they lie closer
//! together, their cover is checked from every side, and they end in a dozen triangles whatever the shape.

use std::sync::OnceLock;

use super::cluster::{self, Cluster};
use super::coverage::{self, Target};
use super::patch::Patch;
use super::simplify::{self, Form, Goal};
use super::{Builder, ERROR_GROWTH, speck, total_error, triangle_count};
use crate::{Bounds, Group};

/// A mesh is not simplified below this many triangles, nor at all once it is within a third of that.
const ROOT_TRIANGLES: usize = 12;
/// A source with no more triangles than this gets no other level: the cost of drawing it is in its meshlets.
const FEW_TRIANGLES: usize = 32;
/// The levels for each halving, once they add little to the mesh's size.
const STEPS: u32 = 3;
/// That is when it is down to an eighth of its source, and to this many triangles.
const STEPS_FROM: usize = 1500;
/// A level whose error is within this factor of the next one's would hardly ever be drawn.
const WORTHWHILE: f32 = 1.06;
/// The share by which the cover of one view may be off at any size, and the share by which it may at the least size.
const MISMATCH: (f32, f32) = (0.1, 0.35);
/// A form with more triangles than this is kept however it covers, because a box is a long way down from it.
const SLIVERS: usize = 100;
/// The size on the screen, at an error of one pixel, from which a box may stand for the mesh.
const SPECK_PIXELS: f32 = 4.0;

/// What the levels of a whole mesh share.
#[derive(Default)]
pub(super) struct Whole {
    /// They all aim for the cover of the first, so that their misses do not add up.
    cover: OnceLock<Target>,
    first: Option<Patch>,
}

impl Builder<'_> {
    /// Adds the next few levels of a mesh that fits in one group. Returns the meshlets that are left to add.
    pub(super) fn add_whole_levels(&mut self, mut members: Vec<Cluster>, whole: &mut Whole) -> Vec<Cluster> {
        let mut is_last = true;
        if triangle_count(&members) * 3 >= ROOT_TRIANGLES * 4 && self.source.triangle_count() > FEW_TRIANGLES {
            let (patch, inherited) = (Patch::join(&members, self.source.faceted), self.inherited(&members));
            let size = 2.0 * Bounds::of(members.iter().flat_map(Cluster::positions)).radius;
            let mut forms = self.whole_forms(&patch, inherited, size, whole);
            let first = whole.first.get_or_insert(patch);
            is_last = forms.is_empty();
            if is_last && let Some(patch) = speck::speck(first, whole.cover.get_or_init(|| Target::of_whole(first))) {
                forms.push(Form { patch, error: (size / SPECK_PIXELS).max(inherited * ERROR_GROWTH) });
            }
            for Form { patch, error } in forms {
                if members.len() <= Group::MAX_MESHLETS {
                    members = self.keep(self.finish(&members, error, cluster::cut(&patch, self.options)));
                }
            }
        }
        if is_last { self.keep(self.finish(&members, f32::MAX, Vec::new())) } else { members }
    }

    /// Ever coarser forms of a mesh that is `size` across, with their errors from the source.
    fn whole_forms(&self, patch: &Patch, inherited: f32, size: f32, whole: &Whole) -> Vec<Form> {
        let (count, locked) = (patch.triangles.len(), vec![false; patch.positions.len()]);
        let steps = if count <= STEPS_FROM.min(self.source.triangle_count() / 8) { STEPS } else { 1 };
        let goal = Goal { least: ROOT_TRIANGLES, inherited, steps, most_shrink: 3, source: self.source };
        let mut kept: Vec<Form> = Vec::new();
        for mut form in simplify::simplify(patch, &locked, &goal).into_iter().rev() {
            let left = form.patch.triangles.len() as f32 / count as f32;
            let is_worthwhile =
                |error: f32| error * WORTHWHILE < kept.last().map_or(size / SPECK_PIXELS, |next| next.error);
            if !is_worthwhile(total_error(form.error, inherited, left)) {
                continue;
            }
            let mismatch = coverage::restore(patch, &mut form, &locked, &goal, Some(&whole.cover));
            // A few slivers cannot cover the right area from every side. They wait until the mesh is too small for that
            // to show, or has fewer pixels than triangles, and the last of them give way to a box.
            let wait = size * (0.7 * (mismatch.min(MISMATCH.1) - MISMATCH.0)).min((2.0 / count as f32).sqrt());
            form.error = total_error(form.error, inherited, left).max(wait);
            if is_worthwhile(form.error) && (mismatch <= MISMATCH.1 || form.patch.triangles.len() > SLIVERS) {
                kept.push(form);
            }
        }
        kept.reverse();
        kept
    }
}
