//! Finds the wide surface that a thin part lies against, if any.
//!
//! A moulding on a wall leaves the wall when it goes. A spoke or the stroke of a letter leaves a hole in the picture.

use glam::{Vec3, Vec3A};

use super::split;

/// The share of a mesh's triangles, from the widest down, that may count as walls.
const ONE_IN: usize = 8;

/// A box around some triangles, and the width of the widest.
#[derive(Clone, Copy)]
struct Node {
    min: Vec3,
    max: Vec3,
    width: f32,
}

impl Node {
    const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN, width: 0.0 };
}

/// A binary tree over the widest triangles. Node `n` has the children `2n` and `2n + 1`.
pub(super) struct Walls {
    nodes: Vec<Node>,
    /// For each leaf, its triangle's unit normal and its distance along that.
    planes: Vec<(Vec3, f32)>,
}

impl Walls {
    pub(super) fn new(count: usize, corners: impl Fn(usize) -> [Vec3; 3]) -> Self {
        let width = |index: usize| {
            let [a, b, c] = corners(index).map(Vec3A::from);
            let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
            (b - a).cross(c - a).length() / longest.max(1.0).sqrt()
        };
        let mut widths: Vec<(f32, u32)> = (0..count).map(|index| (width(index), index as u32)).collect();
        let (widest, ..) = widths.select_nth_unstable_by(count / ONE_IN, |a, b| b.0.total_cmp(&a.0));
        let leaf = |&mut (width, index): &mut (f32, u32)| {
            let [a, b, c] = corners(index as usize);
            let normal = (b - a).cross(c - a).normalize_or_zero();
            (Node { min: a.min(b).min(c), max: a.max(b).max(c), width }, (normal, normal.dot(a)))
        };
        let mut leaves: Vec<_> = widest.iter_mut().map(leaf).collect();
        split::order(&mut leaves, &|(node, _)| node.min + node.max);

        let first_leaf = leaves.len().next_power_of_two();
        let mut nodes = vec![Node::EMPTY; 2 * first_leaf];
        nodes[first_leaf..].iter_mut().zip(&leaves).for_each(|(node, leaf)| *node = leaf.0);
        for index in (1..first_leaf).rev() {
            let (a, b) = (nodes[2 * index], nodes[2 * index + 1]);
            nodes[index] = Node { min: a.min.min(b.min), max: a.max.max(b.max), width: a.width.max(b.width) };
        }
        Self { nodes, planes: leaves.into_iter().map(|(_, plane)| plane).collect() }
    }

    /// About how far the nearest triangle wider than `width` is. Any distance outside `range` comes back as its end.
    pub(super) fn distance(&self, point: Vec3, width: f32, [least, most]: [f32; 2]) -> f32 {
        let (mut nearest, mut index) = (most, 1usize);
        while index > 0 && nearest > least {
            let node = &self.nodes[index];
            let distance = (node.min - point).max(point - node.max).max_element();
            if node.width > width && distance < nearest {
                let Some(leaf) = index.checked_sub(self.nodes.len() / 2) else {
                    index *= 2;
                    continue;
                };
                let (normal, offset) = self.planes[leaf];
                nearest = nearest.min(distance.max((normal.dot(point) - offset).abs()));
            }
            // Up to the first ancestor that has a later sibling, and on to that.
            index >>= index.trailing_ones();
            index += usize::from(index > 0);
        }
        nearest.max(least)
    }
}
