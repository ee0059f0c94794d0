//! Keeps the normals beside hard edges true to their triangles.
//!
//! A corner keeps its normal when its triangle turns or stretches, so a narrow bevel could come to shade a whole wall.
//! A triangle's own normal is the mean of the surface that it replaces, which makes it the right one to fall back on.

use glam::Vec3A;

use crate::attributes::Direction;
use crate::build::patch::Patch;

/// The cosine of the most that a triangle's mean normal may differ from its own.
const TRUE: f32 = 0.85;

/// Gives triangle `index` of `coarse` its own normal at each `sharp` corner that has strayed from it.
///
/// `before` is the same triangle in `fine`. Normals that were bent there already are taken to be meant that way.
pub(super) fn straighten(fine: &Patch, before: [u32; 3], coarse: &mut Patch, index: usize, sharp: [bool; 3]) {
    let shade = |patch: &Patch, triangle: [u32; 3]| {
        let normals = triangle.map(|wedge| patch.wedges[wedge as usize].attributes.normal.vector());
        (normals, patch.normal(triangle).normalize_or_zero())
    };
    let is_true = |(normals, own): ([Vec3A; 3], Vec3A)| {
        let mean: Vec3A = normals.iter().sum();
        mean.dot(own) >= TRUE * mean.length()
    };
    let (mut normals, own) = shade(coarse, coarse.triangles[index]);
    if is_true((normals, own)) || own == Vec3A::ZERO {
        return;
    }
    let (old, old_own) = shade(fine, before);
    if !is_true((old, old_own)) && old_own.dot(own) > TRUE {
        return;
    }
    let mut corners = [0, 1, 2];
    corners.sort_by(|&a, &b| normals[a].dot(own).total_cmp(&normals[b].dot(own)));
    for corner in corners.into_iter().filter(|&corner| sharp[corner]) {
        if is_true((normals, own)) || normals[corner].dot(own) >= TRUE {
            break;
        }
        let mut wedge = coarse.wedges[coarse.triangles[index][corner] as usize];
        (normals[corner], wedge.attributes.normal) = (own, Direction::new(own));
        coarse.triangles[index][corner] = coarse.wedges.len() as u32;
        coarse.wedges.push(wedge);
    }
}
