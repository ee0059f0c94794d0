//! Keeps leaves, fences and wires from fading with distance.
//!
//! Simplification removes thin parts one by one. The parts that are left then grow until the patch covers as much as
//! it did. Cover is measured by drawing the patch, because area alone overrates whatever hides behind itself.

use glam::{Vec2, Vec3, Vec3A};

use super::patch::Patch;
use super::simplify::on_grid;
use crate::Bounds;

/// The side of the pictures, which is the width of the integers that hold their rows.
const SIDE: usize = 128;

/// Grows or shrinks the thin parts of `coarse` to cover what `fine` does. Returns how far its points moved.
pub(super) fn restore(fine: &Patch, coarse: &mut Patch, locked: &[bool], error: f32) -> f32 {
    let (before, after) = (area(fine), area(coarse));
    if (before - after).abs() < 0.005 * before {
        return 0.0;
    }
    let (directions, gain) = outward(coarse, locked, error);
    // Nothing thin is left, or too little to make up a fair part of the difference.
    if gain * error < 0.02 * after {
        return 0.0;
    }
    let bounds = Bounds::of(fine.positions.iter().map(|&position| position.into()));
    let cameras = Cameras::new(bounds, 2.0 * error);
    let goal = cameras.cover(fine, &fine.positions);
    let moved = |distance: f32| -> Vec<Vec3A> {
        coarse.positions.iter().zip(&directions).map(|(&at, &direction)| on_grid(at + direction * distance)).collect()
    };

    // The secant method, starting from the slope that area alone predicts.
    let (mut distance, mut cover) = (0.0, cameras.cover(coarse, &coarse.positions));
    let mut slope = cover * gain / after;
    let mut best = (distance, (cover - goal).abs());
    for _ in 0..4 {
        let next = (distance + (goal - cover) / slope).clamp(-error, 2.0 * error);
        if best.1 <= 0.002 * goal || next == distance || slope <= 0.0 {
            break;
        }
        let next_cover = cameras.cover(coarse, &moved(next));
        slope = (next_cover - cover) / (next - distance);
        (distance, cover) = (next, next_cover);
        if (cover - goal).abs() < best.1 {
            best = (distance, (cover - goal).abs());
        }
    }
    coarse.positions = moved(best.0);
    best.0.abs()
}

fn area(patch: &Patch) -> f32 {
    let area = |&triangle: &[u32; 3]| {
        let [a, b, c] = patch.points(triangle).map(|point| patch.positions[point]);
        (b - a).cross(c - a).length() / 2.0
    };
    patch.triangles.iter().map(area).sum()
}

/// For each point, the way to move so that thin parts grow; and the area gained for each unit of that movement.
///
/// The gradient of area points out of open edges and out of thin solids alike, and vanishes on smooth surfaces.
fn outward(patch: &Patch, locked: &[bool], error: f32) -> (Vec<Vec3A>, f32) {
    let mut sums = vec![(Vec3A::ZERO, 0.0, 0.0); locked.len()];
    for &triangle in &patch.triangles {
        let points = patch.points(triangle);
        let [a, b, c] = points.map(|point| patch.positions[point]);
        let (normal, size) = (b - a).cross(c - a).normalize_and_length();
        for (point, opposite) in points.into_iter().zip([c - b, a - c, b - a]).filter(|_| size > 0.0) {
            let (gradient, rim, sizes) = &mut sums[point];
            *gradient += normal.cross(opposite);
            *rim += opposite.length();
            *sizes += size;
        }
    }
    let mut gain = 0.0;
    let directions = sums.iter().zip(locked).map(|(&(gradient, rim, sizes), &locked)| {
        if locked || rim == 0.0 {
            return Vec3A::ZERO;
        }
        let (sharpness, height) = (gradient.length() / rim, sizes / rim);
        let thin = (2.0 - height / (4.0 * error)).clamp(0.0, 1.0) * (4.0 * sharpness - 1.0).clamp(0.0, 1.0);
        let direction = gradient.normalize_or_zero() * thin;
        gain += direction.dot(gradient) / 2.0;
        direction
    });
    (directions.collect(), gain)
}

/// Orthographic views along the six axes of an icosahedron, turned so that nothing lines up with their pixels.
struct Cameras {
    center: Vec3A,
    axes: [(Vec3A, Vec3A); 6],
}

impl Cameras {
    fn new(bounds: Bounds, margin: f32) -> Self {
        const GOLDEN: f32 = 1.618_034;
        let scale = SIDE as f32 / 2.0 / (bounds.radius + margin);
        let axes = std::array::from_fn(|index| {
            let mut forward = [0.0, if index < 3 { 1.0 } else { -1.0 }, GOLDEN];
            forward.rotate_left(index % 3);
            let forward = Vec3::from(forward).normalize();
            let right = forward.cross(Vec3::new(0.37, 0.81, 0.23)).normalize();
            ((right * scale).into(), (forward.cross(right) * scale).into())
        });
        Self { center: bounds.center.into(), axes }
    }

    /// How many pixels the triangles cover in all views together, whichever way they face.
    fn cover(&self, patch: &Patch, positions: &[Vec3A]) -> f32 {
        let view = |&(right, up): &(Vec3A, Vec3A)| {
            let project = |&at: &Vec3A| Vec2::new((at - self.center).dot(right), (at - self.center).dot(up));
            let projected: Vec<Vec2> = positions.iter().map(|at| project(at) + SIDE as f32 / 2.0).collect();
            let mut rows = [0; SIDE];
            for &triangle in &patch.triangles {
                fill(&mut rows, patch.points(triangle).map(|point| projected[point]));
            }
            rows.iter().map(|row| row.count_ones()).sum::<u32>()
        };
        self.axes.iter().map(view).sum::<u32>() as f32
    }
}

/// Sets the pixels whose far corners are inside a triangle.
fn fill(rows: &mut [u128; SIDE], mut corners: [Vec2; 3]) {
    corners.sort_unstable_by(|a, b| a.y.total_cmp(&b.y));
    let [top, middle, bottom] = corners;
    let x_at = |from: Vec2, to: Vec2, y: f32| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
    for (index, row) in rows.iter_mut().enumerate().take(bottom.y as usize).skip(top.y as usize) {
        let y = (index + 1) as f32;
        let short = if y <= middle.y { x_at(top, middle, y) } else { x_at(middle, bottom, y) };
        let [a, b] = [short, x_at(top, bottom, y)].map(|x| u128::MAX << (x as usize).min(SIDE - 1));
        *row |= a ^ b;
    }
}
