//! The last form of a mesh that the simplifier cannot take down to a dozen triangles: a box that covers as much.

use std::collections::BTreeMap;

use glam::{Mat3A, Vec3A, Vec4};

use super::coverage::Target;
use super::patch::{Patch, Wedge};
use super::simplify::on_grid;
use crate::Bounds;
use crate::attributes::{Attributes, Direction, pack_color, unpack_color};

/// The corners of each face, towards -X, +X, -Y and so on. A corner's bits are its sides along the three axes.
const FACES: [[u32; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
/// The most cover that single views may gain or lose, as a share of the whole.
const MISMATCH: f32 = 0.25;

/// A triangle of the patch.
struct Facet {
    wedges: [Wedge; 3],
    /// Twice as long as the area.
    normal: Vec3A,
}

/// A box with the cover of `target` and the looks of `patch`, unless none comes close.
pub(super) fn speck(patch: &Patch, target: &Target) -> Option<Patch> {
    let facet = |&triangle: &[u32; 3]| Facet {
        wedges: triangle.map(|wedge| patch.wedges[wedge as usize]),
        normal: patch.normal(triangle),
    };
    let facets: Vec<Facet> = patch.triangles.iter().map(facet).collect();
    let corners = |facet: &Facet| facet.wedges.map(|wedge| patch.positions[wedge.point as usize]);
    let largest = heaviest(&facets, |facet| facet.normal.length())?;
    let ([a, b, c], up) = (corners(largest), largest.normal.normalize());
    let along = [b - a, c - b, a - c].into_iter().max_by_key(|edge| edge.length().to_bits())?.normalize();
    let fits = [Mat3A::IDENTITY, Mat3A::from_cols(along, up.cross(along), up)].map(|axes| fit(patch, axes, target));
    let (mismatch, axes, size) = if fits[0].0 <= fits[1].0 { fits[0] } else { fits[1] };
    if mismatch > MISMATCH {
        return None;
    }

    // At the middle of the area, as far as the patch's own box allows.
    let moment: Vec3A = facets.iter().map(|facet| corners(facet).iter().sum::<Vec3A>() * facet.normal.length()).sum();
    let middle = moment / (3.0 * facets.iter().map(|facet| facet.normal.length()).sum::<f32>());
    let bounds = bounds_along(patch, axes);
    let play = (Vec3A::from(bounds.half_extent) - size / 2.0).max(Vec3A::ZERO);
    let center = Vec3A::from(bounds.center);
    let center = (axes.transpose() * middle).clamp(center - play, center + play);
    let side = |corner: u32| Vec3A::from([0, 1, 2].map(|axis| (corner >> axis & 1) as f32 - 0.5));
    let positions = (0..8).map(|corner| on_grid(axes * (center + side(corner) * size))).collect();

    let mut speck = Patch { positions, ids: (0..8).collect(), ..Patch::default() };
    let shown = [0, 1, 2, 3, 4, 5].map(|face| most_shown(&facets, axes.col(face / 2) * [-1.0, 1.0][face % 2]));
    let (mut known, outwards) = (BTreeMap::new(), std::array::from_fn(|corner| axes * side(corner as u32)));
    for (face, points) in FACES.iter().enumerate() {
        // A sheet that has no back does not get one.
        if shown[face].1 > 0.05 * shown[face ^ 1].1 || shown[face ^ 1].1 == 0.0 {
            let (material, first) = (shown[face].0, speck.wedges.len() as u32);
            let looks = known.entry(material).or_insert_with(|| looks(&facets, material, outwards));
            let wedge = |point: u32| Wedge { point, material, attributes: looks[point as usize] };
            speck.wedges.extend(points.map(wedge));
            speck.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|corner| first + corner)));
        }
    }
    speck.merge_equal_wedges();
    Some(speck)
}

fn heaviest(facets: &[Facet], weight: impl Fn(&Facet) -> f32) -> Option<&Facet> {
    facets.iter().filter(|facet| weight(facet) > 0.0).max_by_key(|facet| weight(facet).to_bits())
}

fn bounds_along(patch: &Patch, axes: Mat3A) -> Bounds {
    let points = patch.triangles.iter().flat_map(|&triangle| patch.points(triangle));
    Bounds::of(points.map(|point| (axes.transpose() * patch.positions[point]).into()))
}

/// The mismatch, the axes and the size of the box along those axes that best covers what the target does.
fn fit(patch: &Patch, axes: Mat3A, target: &Target) -> (f32, Mat3A, Vec3A) {
    let views: Vec<(Vec3A, f32)> = target.areas().map(|(view, area)| ((axes.transpose() * view).abs(), area)).collect();
    let cover = |size: Vec3A, view: Vec3A| view.dot(Vec3A::new(size.y * size.z, size.z * size.x, size.x * size.y));
    let extent = 2.0 * Vec3A::from(bounds_along(patch, axes).half_extent);
    // From the side, a row of bars covers more than any box as thin as it is.
    let extent = extent.max(Vec3A::splat(0.3 * extent.max_element() + 2.0));
    let wanted = views.iter().map(|&(_, area)| area).sum::<f32>().max(1.0);
    let scaled = |size: Vec3A| size * (wanted / views.iter().map(|&(view, _)| cover(size, view)).sum::<f32>()).sqrt();
    // Cover is linear in each side, so least squares gives one side at a time.
    let mut size = scaled(extent).max(Vec3A::splat(2.0));
    for axis in (0..24).map(|step| step % 3) {
        let (mut moment, mut weight) = (0.0, f32::MIN_POSITIVE);
        for &(view, area) in &views {
            let now = cover(size, view);
            let slope = cover(size + Vec3A::AXES[axis] * extent, view) - now;
            (moment, weight) = (moment + (area - now) / wanted * (slope / wanted), weight + (slope / wanted).powi(2));
        }
        size[axis] = (size[axis] + extent[axis] * moment / weight).clamp(2.0, extent[axis]);
    }
    let size = scaled(size).max(Vec3A::splat(2.0));
    (views.iter().map(|&(view, area)| (cover(size, view) - area).abs()).sum::<f32>() / wanted, axes, size)
}

/// The material that most of the area facing a direction has, and all of that area.
fn most_shown(facets: &[Facet], direction: Vec3A) -> (u16, f32) {
    let mut areas = BTreeMap::<u16, f32>::new();
    for facet in facets.iter().filter(|facet| facet.normal != Vec3A::ZERO) {
        *areas.entry(facet.wedges[0].material).or_default() += facet.normal.dot(direction).max(0.0);
    }
    let most = areas.iter().max_by(|a, b| a.1.total_cmp(b.1));
    (most.map_or(0, |(&material, _)| material), areas.values().sum())
}

/// The mean look of a material from the direction of each corner. Textures come from its largest triangle.
fn looks(facets: &[Facet], material: u16, directions: [Vec3A; 8]) -> [Attributes; 8] {
    let size = |facet: &Facet| if facet.wedges[0].material == material { facet.normal.length() } else { 0.0 };
    let (mut sums, mut flat) = ([(Vec3A::ZERO, Vec4::ZERO, 0.0); 8], 0.0);
    for facet in facets.iter().filter(|facet| size(facet) > 0.0) {
        let corners = facet.wedges.iter().map(|wedge| &wedge.attributes);
        let normal: Vec3A = corners.clone().map(|corner| corner.normal.vector()).sum();
        let color: Vec4 = corners.map(|corner| unpack_color(corner.color.map(f32::from)) / 3.0).sum();
        let size = size(facet);
        for (sum, direction) in sums.iter_mut().zip(directions) {
            let weight = facet.normal.dot(direction).max(0.01 * size);
            *sum = (sum.0 + normal * weight, sum.1 + color * weight, sum.2 + weight);
        }
        flat += if normal == Vec3A::ZERO { size } else { -size };
    }
    let largest = heaviest(facets, size);
    std::array::from_fn(|corner| {
        let (normal, color, weight) = sums[corner];
        let normal = if flat > 0.0 { Direction::NONE } else { Direction::new(normal) };
        let textures = largest.map(|facet| facet.wedges[corner % 3].attributes).unwrap_or_default();
        Attributes { normal, color: pack_color(color / weight), ..textures }
    })
}
