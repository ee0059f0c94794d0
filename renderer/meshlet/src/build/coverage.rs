//! Keeps leaves, fences and wires from fading with distance.
//!
//! Simplification removes thin parts one by one. The parts that are left then grow until the patch covers as much as
//! it did. Cover is measured by drawing the patch, because area alone overrates whatever hides behind itself.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::{Vec2, Vec3, Vec3A};

use super::patch::Patch;
use super::simplify::{Form, Goal, on_grid};
use super::walls::Walls;
use crate::Bounds;

/// The side of the pictures, which is the width of the integers that hold their rows.
const SIDE: usize = 128;
/// How many views measure a whole mesh. Its groups need fewer, since their misses cancel.
const VIEWS: usize = 16;
const GROUP_VIEWS: usize = 5;

/// What a patch covers from each side.
pub(super) struct Target {
    cameras: Cameras,
    cover: Vec<f32>,
}

impl Target {
    fn new(patch: &Patch, error: f32, views: usize) -> Self {
        let bounds = Bounds::of(patch.positions.iter().map(|&position| position.into()));
        let cameras = Cameras::new(bounds, (2.0 * error).max(0.2 * bounds.radius), views);
        Self { cover: cameras.cover(patch, &patch.positions), cameras }
    }

    pub(super) fn of_whole(patch: &Patch) -> Self {
        Self::new(patch, 0.0, VIEWS)
    }

    /// The direction of each view, and the area that it sees.
    pub(super) fn areas(&self) -> impl Iterator<Item = (Vec3A, f32)> {
        let area = |(&(right, up), pixels): (&(Vec3A, Vec3A), &f32)| {
            (right.normalize().cross(up.normalize()), pixels / right.length_squared())
        };
        self.cameras.axes.iter().zip(&self.cover).map(area)
    }
}

/// Grows or shrinks the thin parts of a form to cover what `fine` does, and counts that in its error.
///
/// Returns the greatest share by which the cover of one view is still off, or 0 if nothing had to grow. If the patch is
/// the whole mesh, the first level to come here sets the target for all later ones.
pub(super) fn restore(
    fine: &Patch,
    form: &mut Form,
    locked: &[bool],
    goal: &Goal,
    whole: Option<&OnceLock<Target>>,
) -> f32 {
    let (coarse, error) = (&form.patch, form.error.max(goal.inherited));
    let (had, has) = (areas(fine), areas(coarse));
    let (before, after) = (had.values().sum::<f32>(), has.values().sum::<f32>());
    if (before - after).abs() <= 0.005 * before {
        return 0.0;
    }
    // A trunk should not thicken because leaves have gone.
    let change = |material| {
        ((had[&material] - has[&material]) / had[&material].max(1.0) * before / (before - after)).clamp(0.0, 1.0)
    };
    let (directions, gain) = outward(coarse, locked, error, change);
    // Nothing thin is left, or too little to matter.
    if gain * error <= 0.02 * after || lies_on_walls(coarse, &directions, error, goal.source.walls()) {
        return 0.0;
    }
    let own = OnceLock::new();
    let views = if whole.is_some() { VIEWS } else { GROUP_VIEWS };
    let Target { cameras, cover: wanted } = whole.unwrap_or(&own).get_or_init(|| Target::new(fine, error, views));
    let total = wanted.iter().sum::<f32>().max(1.0);
    let moved = |distance: f32| -> Vec<Vec3A> {
        coarse.positions.iter().zip(&directions).map(|(&at, way)| on_grid(at + way.direction * distance)).collect()
    };
    // The share of cover that is missing, and the mismatch.
    let measure = |distance: f32| {
        let found = cameras.cover(coarse, &moved(distance));
        let scale = total / found.iter().sum::<f32>().max(1.0);
        // A view along a flat thing sees next to nothing, and is held to the mean.
        let off = |(&wanted, &found): (&f32, &f32)| (found * scale - wanted).abs() / wanted.max(total / views as f32);
        (1.0 - 1.0 / scale, wanted.iter().zip(&found).map(off).fold(0.0, f32::max))
    };

    // The secant method, starting with the slope that area alone predicts. A last small step needs no check.
    let (mut distance, mut slope) = (0.0, gain / before);
    let (mut missing, mut mismatch) = measure(distance);
    for _ in 0..4 {
        let next = (distance + missing / slope).clamp(-error, 3.0 * error);
        if missing.abs() < 0.025 || next == distance {
            distance = next;
            break;
        }
        let measured = measure(next);
        // Where parts hide one another, cover hardly answers. Do not chase noise there.
        slope = ((missing - measured.0) / (next - distance)).max(0.15 * gain / before);
        (distance, (missing, mismatch)) = (next, measured);
    }
    (form.patch.positions, form.error) = (moved(distance), form.error.max(distance.abs()));
    // What the last step could not make up is off in every view.
    if missing.abs() > 0.06 { mismatch.max(3.0 * missing.abs()) } else { mismatch }
}

/// Whether the parts that would grow lie on walls, which already cover what has gone.
fn lies_on_walls(patch: &Patch, growth: &[Growth], error: f32, walls: &Walls) -> bool {
    let growing = patch.positions.iter().zip(growth).filter(|(_, growth)| growth.direction.length_squared() > 0.1);
    let (reach, stride) = (0.4 * error, growing.clone().count() / 48 + 1);
    let touches =
        |at: Vec3A, width: f32| walls.distance(at.into(), 3.0 * error.max(width), [0.99 * reach, reach]) < reach;
    // The outer half of a moulding's points do not touch its wall, so two in five are enough.
    growing.step_by(stride).map(|(&at, growth)| if touches(at, growth.width) { 3 } else { -2 }).sum::<i32>() > 0
}

/// The area of each material.
fn areas(patch: &Patch) -> BTreeMap<u16, f32> {
    let material = |triangle: &[u32; 3]| patch.wedges[triangle[0] as usize].material;
    let area = |&triangle: &[u32; 3]| patch.normal(triangle).length() / 2.0;
    let mut areas = BTreeMap::new();
    for run in patch.triangles.chunk_by(|a, b| material(a) == material(b)) {
        *areas.entry(material(&run[0])).or_default() += run.iter().map(area).sum::<f32>();
    }
    areas
}

#[derive(Default)]
struct Growth {
    direction: Vec3A,
    /// The mean height of the triangles at the point.
    width: f32,
}

/// For each point, the way to move so that thin parts grow; and the area gained for each unit of that movement.
///
/// The gradient of area points out of open edges and out of thin solids alike, and vanishes on smooth surfaces.
fn outward(patch: &Patch, locked: &[bool], error: f32, share: impl Fn(u16) -> f32) -> (Vec<Growth>, f32) {
    let mut sums = vec![(Vec3A::ZERO, 0.0, 0.0, 0); locked.len()];
    for &triangle in &patch.triangles {
        let points = patch.points(triangle);
        let [a, b, c] = points.map(|point| patch.positions[point]);
        let (normal, size) = (b - a).cross(c - a).normalize_and_length();
        for (point, opposite) in points.into_iter().zip([c - b, a - c, b - a]).filter(|_| size > 0.0) {
            let (gradient, rim, sizes, material) = &mut sums[point];
            *material = patch.wedges[triangle[0] as usize].material;
            *gradient += normal.cross(opposite);
            *rim += opposite.length();
            *sizes += size;
        }
    }
    let mut gain = 0.0;
    let directions = sums.iter().zip(locked).map(|(&(gradient, rim, sizes, material), &locked)| {
        if locked || rim == 0.0 {
            return Growth::default();
        }
        let (sharpness, height) = (gradient.length() / rim, sizes / rim);
        let thin = (2.0 - height / (4.0 * error)).clamp(0.0, 1.0) * (4.0 * sharpness - 1.0).clamp(0.0, 1.0);
        let direction = gradient.normalize_or_zero() * thin * share(material);
        gain += direction.dot(gradient) / 2.0;
        Growth { direction, width: height }
    });
    (directions.collect(), gain)
}

/// Orthographic views from a spiral of directions over a hemisphere.
struct Cameras {
    center: Vec3A,
    axes: Vec<(Vec3A, Vec3A)>,
}

impl Cameras {
    fn new(bounds: Bounds, margin: f32, views: usize) -> Self {
        const GOLDEN_ANGLE: f32 = 2.399_963;
        let scale = SIDE as f32 / 2.0 / (bounds.radius + margin);
        // Each patch turns the spiral its own way, so that no direction is overlooked at level after level.
        let start = (margin.to_bits() % 628) as f32 / 100.0;
        let axes = (0..views).map(|index| {
            let height = (index as f32 + 0.5) / views as f32;
            let around = Vec2::from_angle(start + GOLDEN_ANGLE * index as f32);
            let forward = (around * (1.0 - height * height).sqrt()).extend(height);
            let right = forward.cross(Vec3::new(0.37, 0.81, -0.45)).normalize_or(Vec3::X);
            ((right * scale).into(), (forward.cross(right) * scale).into())
        });
        Self { center: bounds.center.into(), axes: axes.collect() }
    }

    /// How many pixels the triangles cover in each view, whichever way they face.
    fn cover(&self, patch: &Patch, positions: &[Vec3A]) -> Vec<f32> {
        let triangles: Vec<[usize; 3]> = patch.triangles.iter().map(|&triangle| patch.points(triangle)).collect();
        let view = |&(right, up): &(Vec3A, Vec3A)| {
            let project = |&at: &Vec3A| Vec2::new((at - self.center).dot(right), (at - self.center).dot(up));
            let projected: Vec<Vec2> = positions.iter().map(|at| project(at) + SIDE as f32 / 2.0).collect();
            let mut rows = [0; SIDE];
            triangles.iter().for_each(|&[a, b, c]| fill(&mut rows, [projected[a], projected[b], projected[c]]));
            rows.iter().map(|row| row.count_ones()).sum::<u32>() as f32
        };
        self.axes.iter().map(view).collect()
    }
}

/// Sets the pixels whose far corners are inside a triangle.
fn fill(rows: &mut [u128; SIDE], mut corners: [Vec2; 3]) {
    for (first, second) in [(0, 1), (1, 2), (0, 1)] {
        let (a, b) = (corners[first], corners[second]);
        (corners[first], corners[second]) = std::hint::select_unpredictable(a.y <= b.y, (a, b), (b, a));
    }
    let [top, middle, bottom] = corners;
    let slope = |from: Vec2, to: Vec2| (to.x - from.x) / (to.y - from.y).max(1e-6);
    let (upper, lower, long) = (slope(top, middle), slope(middle, bottom), slope(top, bottom));
    for (row, number) in rows[pixel(top.y)..pixel(bottom.y).max(pixel(top.y))].iter_mut().zip(pixel(top.y) as i32 + 1..)
    {
        let y = number as f32;
        let short = middle.x + (y - middle.y) * std::hint::select_unpredictable(y <= middle.y, upper, lower);
        *row |= FROM[pixel(short)] ^ FROM[pixel(top.x + (y - top.y) * long)];
    }
}

fn pixel(coordinate: f32) -> usize {
    (coordinate as u32 as usize).min(SIDE - 1)
}

/// Rows whose pixels are set from each column onwards.
static FROM: [u128; SIDE] = {
    let (mut rows, mut column) = ([0; SIDE], 0);
    while column < SIDE {
        rows[column] = u128::MAX << column;
        column += 1;
    }
    rows
};
