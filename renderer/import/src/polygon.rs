//! Cuts the faces of OBJ and PLY files into triangles.

use earcut::Earcut;
use glam::{DVec2, DVec3, Vec3};

use crate::{Cause, error::Result};

/// Ear clipping can take cubic time on an outline that crosses itself.
const MAX_CONCAVE_CORNERS: usize = 10_000;

#[derive(Default)]
pub(crate) struct Triangulator {
    earcut: Earcut<f64>,
    outline: Vec<DVec2>,
    corners: Vec<u32>,
}

impl Triangulator {
    /// The places in the polygon of the corners of `count - 2` triangles that cover it and are wound as it is.
    #[inline]
    pub(crate) fn cut(&mut self, count: usize, position: impl Fn(usize) -> Vec3) -> Result<&[u32]> {
        match count {
            0..3 => Ok(&[]),
            3 => Ok(&[0, 1, 2]),
            4 => {
                let [a, b, c, d] = [0, 1, 2, 3].map(|place| position(place).as_dvec3());
                let folds_over = (b - a).cross(c - a).dot((c - a).cross(d - a)) < 0.0;
                Ok(if folds_over { &[0, 1, 3, 1, 2, 3] } else { &[0, 1, 2, 0, 2, 3] })
            }
            _ => self.cut_large(count, &|place| position(place).as_dvec3()),
        }
    }

    fn cut_large(&mut self, count: usize, position: &dyn Fn(usize) -> DVec3) -> Result<&[u32]> {
        let spoke = |place: usize| position(place) - position(0);
        let normal = (2..count).map(|place| spoke(place - 1).cross(spoke(place))).sum::<DVec3>().normalize_or(DVec3::Z);
        let across = normal.any_orthonormal_vector();
        let up = normal.cross(across);
        self.outline.clear();
        self.outline.extend((0..count).map(|place| DVec2::new(spoke(place).dot(across), spoke(place).dot(up))));
        self.corners.clear();

        // A fan from the first corner does whenever none of its triangles is turned over.
        if self.outline.array_windows().all(|[a, b]| a.perp_dot(*b) >= 0.0) {
            self.corners.extend((2..count as u32).flat_map(|place| [0, place - 1, place]));
            return Ok(&self.corners);
        }
        if count > MAX_CONCAVE_CORNERS {
            return Err(Cause::TooLarge(format!(
                "a concave face has {count} corners, and the limit is {MAX_CONCAVE_CORNERS}"
            )));
        }
        self.earcut.earcut(self.outline.iter().map(DVec2::to_array), &[], &mut self.corners);
        for triangle in self.corners.as_chunks_mut::<3>().0 {
            let [a, b, c] = triangle.map(|place| self.outline[place as usize]);
            if (b - a).perp_dot(c - a) < 0.0 {
                triangle.swap(1, 2);
            }
        }
        self.stitch(count);
        Ok(&self.corners)
    }

    /// Ear clipping skips corners that lie on a straight edge. Flat triangles tie them in again, or the neighbouring
    /// faces, which use them, would part from this one when simplified.
    fn stitch(&mut self, count: usize) {
        let mut used = vec![false; count];
        self.corners.iter().for_each(|&place| used[place as usize] = true);
        if let Some(start) = used.iter().position(|&used| used) {
            let mut anchor = start;
            for place in (start..start + count).map(|place| place % count) {
                let next = (place + 1) % count;
                let [a, b, c] = [anchor, place, next].map(|place| self.outline[place]);
                if used[place] {
                    anchor = place;
                } else if (b - a).perp_dot(c - a).abs() <= 1e-9 * a.distance_squared(c) {
                    self.corners.extend([anchor, place, next].map(|place| place as u32));
                }
            }
        }
        self.corners.resize(3 * (count - 2), 0);
    }
}
