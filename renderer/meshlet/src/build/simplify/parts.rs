//! Picks which of many similar loose parts go first, so that the rest stay evenly spread.

use glam::{Vec3, Vec3A};

use crate::build::patch::Patch;
use crate::build::split;

/// For each point, a factor for its costs: low and high by turns, taking the small parts in spatial order.
pub(super) fn alternate(patch: &Patch) -> Vec<f32> {
    fn root(parents: &mut [usize], mut point: usize) -> usize {
        while parents[point] != point {
            parents[point] = parents[parents[point]];
            point = parents[point];
        }
        point
    }
    let mut parents: Vec<usize> = (0..patch.positions.len()).collect();
    for &triangle in &patch.triangles {
        let [a, b, c] = patch.points(triangle).map(|point| root(&mut parents, point));
        let least = a.min(b).min(c);
        (parents[a], parents[b], parents[c]) = (least, least, least);
    }
    let mut boxes = vec![(Vec3A::MAX, Vec3A::MIN, 0); parents.len()];
    for (point, &position) in patch.positions.iter().enumerate() {
        parents[point] = parents[parents[point]];
        let (min, max, count) = &mut boxes[parents[point]];
        (*min, *max, *count) = (min.min(position), max.max(position), *count + 1);
    }
    let roots = (0..parents.len()).filter(|&point| parents[point] == point && boxes[point].2 * 6 <= parents.len());
    let mut parts: Vec<(Vec3, usize)> = roots.map(|root| ((boxes[root].0 + boxes[root].1).into(), root)).collect();
    split::order(&mut parts, &|&(center, _)| center);
    let mut factors = vec![1.0; parents.len()];
    parts.iter().zip([1.5, 0.5].into_iter().cycle()).for_each(|(&(_, root), factor)| factors[root] = factor);
    // A little noise does the same for equal pieces of one part, such as the bars of a grille.
    let noise = |id: u32| 1.0 + (id.wrapping_mul(0x9e37_79b9) >> 24) as f32 / 8192.0;
    parents.iter().zip(&patch.ids).map(|(&root, &id)| factors[root] * noise(id)).collect()
}
