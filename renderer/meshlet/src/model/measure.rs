//! Counts and exact bounds of a placed model.

use std::{borrow::Cow, sync::OnceLock};

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Instance, Model, ModelMesh};
use crate::Triangles;

/// What [`Model`] needs to know about a form of triangles to measure it.
pub trait Surface: Sync {
    /// At full detail.
    fn triangle_count(&self) -> u64;
    /// The vertices that the full-detail triangles use, and no others. They may repeat, and omit those in parts.
    fn used_positions(&self) -> Cow<'_, [Vec3]>;
    /// The least and greatest corners of each part: further vertices that are costly to fetch.
    fn part_boxes(&self) -> Vec<[Vec3; 2]> {
        Vec::new()
    }
    /// The vertices of one part.
    fn part_positions(&self, _part: usize) -> Vec<Vec3> {
        Vec::new()
    }
}

impl Surface for Triangles {
    fn triangle_count(&self) -> u64 {
        self.indices.len() as u64 / 3
    }

    fn used_positions(&self) -> Cow<'_, [Vec3]> {
        let mut used = vec![false; self.positions.len()];
        for &index in &self.indices {
            if let Some(flag) = used.get_mut(index as usize) {
                *flag = true;
            }
        }
        if used.contains(&false) {
            self.positions.iter().zip(used).filter_map(|(&position, used)| used.then_some(position)).collect()
        } else {
            Cow::Borrowed(&self.positions)
        }
    }
}

/// An axis-aligned box in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The middle of the box.
    pub fn center(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// Half the box's diagonal.
    pub fn radius(&self) -> f64 {
        self.min.distance(self.max) / 2.0
    }
}

impl<M: Surface> Model<M> {
    /// The triangles of all instances, at full detail.
    pub fn placed_triangles(&self) -> u64 {
        self.placed(|mesh| mesh.surface.as_ref().map_or(0, M::triangle_count))
    }

    /// The sum over all instances of something that `count` gives for their mesh.
    pub fn placed(&self, count: impl Fn(&ModelMesh<M>) -> u64) -> u64 {
        let counts: Vec<u64> = self.meshes.iter().map(count).collect();
        self.instances.iter().map(|instance| counts[instance.mesh as usize]).sum()
    }

    /// The tightest box around every placed triangle, line and point, or `None` if there are none.
    pub fn bounds(&self) -> Option<Bounds> {
        let trees: Vec<PointTree<M>> = self.meshes.par_iter().map(PointTree::new).collect();
        let reach = |axis: usize, sign: f64| {
            let ray = |instance: &Instance| {
                let transform = &instance.transform;
                (&trees[instance.mesh as usize], transform.matrix3.row(axis) * sign, transform.translation[axis] * sign)
            };
            let search = |best: f64, instance: &Instance| {
                let (tree, direction, offset) = ray(instance);
                tree.reach(0, direction, offset, best)
            };
            // Starting with the likeliest instance lets nearly all the others stop at their root.
            let (_, likeliest) = self
                .instances
                .par_iter()
                .map(|instance| {
                    let (tree, direction, offset) = ray(instance);
                    (tree.limit(0, direction) + offset, instance)
                })
                .max_by(|a, b| a.0.total_cmp(&b.0))?;
            let start = search(f64::NEG_INFINITY, likeliest);
            let best = self.instances.par_iter().fold(|| start, search).reduce(|| start, f64::max);
            best.is_finite().then_some(best * sign)
        };
        let corner = |sign| Some(DVec3::new(reach(0, sign)?, reach(1, sign)?, reach(2, sign)?));
        Some(Bounds { min: corner(-1.0)?, max: corner(1.0)? })
    }
}

/// A binary tree of boxes over a mesh's vertices, in their own order, which is nearly always coherent enough.
struct PointTree<'a, M> {
    points: Cow<'a, [Vec3]>,
    surface: Option<&'a M>,
    /// The surface's parts, once fetched. Their leaves follow those of `points`.
    parts: Vec<OnceLock<Vec<Vec3>>>,
    /// A heap: the children of `i` are `2i + 1` and `2i + 2`, and the second half are the leaves.
    boxes: Vec<[Vec3; 2]>,
}

impl<'a, M: Surface> PointTree<'a, M> {
    const LEAF: usize = 64;
    const EMPTY: [Vec3; 2] = [Vec3::INFINITY, Vec3::NEG_INFINITY];

    fn new(mesh: &'a ModelMesh<M>) -> Self {
        let mut points = mesh.surface.as_ref().map(M::used_positions).unwrap_or_default();
        if !(mesh.points.is_empty() && mesh.lines.is_empty()) {
            points.to_mut().extend(mesh.points.iter().chain(mesh.lines.as_flattened()).map(|point| point.position));
        }
        let (chunks, parts) =
            (points.len().div_ceil(Self::LEAF), mesh.surface.as_ref().map(M::part_boxes).unwrap_or_default());
        let inner = (chunks + parts.len()).next_power_of_two() - 1;
        let mut boxes = vec![Self::EMPTY; 2 * inner + 1];
        boxes[inner + chunks..][..parts.len()].copy_from_slice(&parts);
        for (leaf, chunk) in boxes[inner..].iter_mut().zip(points.chunks(Self::LEAF)) {
            *leaf = chunk.iter().fold(Self::EMPTY, |[min, max], &point| [min.min(point), max.max(point)]);
        }
        for node in (0..inner).rev() {
            let (left, right) = (boxes[2 * node + 1], boxes[2 * node + 2]);
            boxes[node] = [left[0].min(right[0]), left[1].max(right[1])];
        }
        Self { points, surface: mesh.surface.as_ref(), parts: vec![OnceLock::new(); parts.len()], boxes }
    }

    /// How far the box of `node` reaches along `direction`.
    fn limit(&self, node: usize, direction: DVec3) -> f64 {
        let [min, max] = self.boxes[node];
        if min.x > max.x {
            return f64::NEG_INFINITY;
        }
        (min.as_dvec3() * direction).max(max.as_dvec3() * direction).element_sum()
    }

    /// The greater of `best` and the largest `direction . point + offset` under `node`.
    fn reach(&self, node: usize, direction: DVec3, offset: f64, best: f64) -> f64 {
        if self.limit(node, direction) + offset <= best {
            return best;
        }
        if let Some(leaf) = node.checked_sub(self.boxes.len() / 2) {
            let points = match self.surface.zip(leaf.checked_sub(self.points.len().div_ceil(Self::LEAF))) {
                Some((surface, part)) => self.parts[part].get_or_init(|| surface.part_positions(part)),
                None => self.points.chunks(Self::LEAF).nth(leaf).unwrap_or_default(),
            };
            return points.iter().map(|point| point.as_dvec3().dot(direction) + offset).fold(best, f64::max);
        }
        let mut children = [2 * node + 1, 2 * node + 2];
        if self.limit(children[0], direction) < self.limit(children[1], direction) {
            children.reverse();
        }
        children.into_iter().fold(best, |best, child| self.reach(child, direction, offset, best))
    }
}
