//! What stands on pavements and in parks.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec3};

use crate::{
    palette::{IRON, Paint, Surface, WATER, matte},
    shape::{Shape, circle, spaced},
};

/// A cast-iron post with one lantern, or for even variants two, along x.
pub(super) fn lamp(shape: &mut Shape, variant: usize) {
    let post = [
        [0.24, 0.0],
        [0.24, 0.2],
        [0.16, 0.32],
        [0.14, 0.95],
        [0.18, 1.02],
        [0.09, 1.2],
        [0.06, 3.7],
        [0.11, 3.78],
        [0.05, 3.9],
        [0.04, 4.3],
    ];
    shape.lathe(IRON, [0.0; 3], 10, &post);
    let lantern = |shape: &mut Shape, x: f32, y: f32| {
        shape.lathe(Paint::new(Surface::Lamp, 0xe8e4d8), [x, y, 0.0], 6, &[[0.13, 0.0], [0.25, 0.5]]);
        shape.lathe(IRON, [x, y, 0.0], 6, &[[0.31, 0.48], [0.1, 0.68], [0.03, 0.74], [0.06, 0.8], [0.0, 0.95]]);
        shape.lathe(IRON, [x, y, 0.0], 6, &[[0.03, -0.2], [0.16, 0.03]]);
    };
    if variant % 2 == 1 {
        return lantern(shape, 0.0, 4.4);
    }
    for side in [-1.0, 1.0] {
        let arc = |step| Vec2::from_angle(TAU * (0.5 + step as f32 / 16.0)) * 0.36 + Vec2::new(0.36, 4.35);
        shape.tube(
            IRON,
            5,
            &(0..=8).map(|step| (vec3(side * arc(step).x, arc(step).y, 0.0), 0.03)).collect::<Vec<_>>(),
        );
        lantern(shape, side * 0.72, 4.5);
    }
}

/// A traffic signal that faces +z.
pub(super) fn signal(shape: &mut Shape) {
    shape.lathe(IRON, [0.0; 3], 8, &[[0.1, 0.0], [0.1, 0.9], [0.055, 1.0], [0.055, 3.4]]);
    shape.block(IRON, [0.0, 2.45, 0.14], [0.32, 0.92, 0.22]);
    for (y, paint) in [(3.2, matte(0x9c1c14)), (2.91, matte(0xa87414)), (2.62, matte(0x1c7c48))] {
        shape.ball(paint, vec3(0.0, y, 0.25), vec3(0.1, 0.1, 0.04), 8);
        shape.block(IRON, [0.0, y + 0.11, 0.32], [0.24, 0.02, 0.18]);
    }
}

/// A slatted bench that faces +z, with a bin beside it.
pub(super) fn bench(shape: &mut Shape) {
    for (y, z) in [(0.45, 0.22), (0.44, 0.1), (0.43, -0.02), (0.43, -0.14), (0.56, -0.24), (0.69, -0.27), (0.82, -0.3)]
    {
        shape.beam(matte(0x7c5836), [-0.9, y, z], [0.9, y, z], 0.08);
    }
    for x in [-0.75, 0.75] {
        let bar = |points: &[(f32, f32)]| points.iter().map(|&(y, z)| (vec3(x, y, z), 0.03)).collect::<Vec<_>>();
        shape.tube(IRON, 5, &bar(&[(0.0, -0.34), (0.4, -0.24), (0.88, -0.36)]));
        shape.tube(IRON, 5, &bar(&[(0.0, 0.28), (0.4, 0.22), (0.62, 0.26), (0.66, 0.1), (0.64, -0.3)]));
    }
    shape.lathe(matte(0x2c4034), [1.5, 0.0, 0.0], 12, &[[0.2, 0.0], [0.25, 0.85], [0.21, 0.85], [0.2, 0.6]]);
}

/// A café table with chairs, under a parasol that takes the instance's tint.
pub(super) fn table(shape: &mut Shape) {
    shape.lathe(IRON, [0.0; 3], 8, &[[0.25, 0.0], [0.025, 0.08], [0.025, 2.5]]);
    shape.lathe(matte(0xdedad0), [0.0, 0.72, 0.0], 14, &[[0.42, 0.0], [0.42, 0.04]]);
    shape.lathe(Paint::new(Surface::Wall, 0xffffff), [0.0, 2.05, 0.0], 8, &[[1.3, 0.0], [1.3, 0.12], [0.0, 0.55]]);
    shape.around(3, |shape| {
        shape.block(matte(0x9c7444), [0.0, 0.43, 0.72], [0.4, 0.04, 0.4]);
        shape.block(matte(0x9c7444), [0.0, 0.62, 0.92], [0.4, 0.24, 0.03]);
        for (x, z, height) in [(-0.17, 0.56, 0.44), (0.17, 0.56, 0.44), (-0.17, 0.89, 0.8), (0.17, 0.89, 0.8)] {
            shape.block(IRON, [x, 0.0, z], [0.03, height, 0.03]);
        }
    });
}

/// The height of a fountain's spout above its base.
pub(crate) const SPOUT: f32 = 5.0;
/// The radius of each of its bowls, and the height of its underside.
pub(crate) const BOWLS: [(f32, f32); 2] = [(3.0, 1.9), (1.5, 3.7)];

/// Two scalloped bowls above a round basin.
pub(super) fn fountain(shape: &mut Shape, fine: bool) {
    let (stone, sides) = (matte(0xc4bcaa), if fine { 128 } else { 32 });
    let rim = [[7.0, 0.0], [7.0, 0.16], [6.5, 0.16], [6.4, 0.55], [6.6, 0.66], [6.55, 0.78], [6.0, 0.78], [5.9, 0.1]];
    shape.lathe(stone, [0.0; 3], sides, &rim);
    let pool =
        |shape: &mut Shape, radius, y| shape.face(WATER.shaded(1.6), circle(radius, 32).map(|p| vec3(p.x, y, p.y)));
    pool(shape, 6.1, 0.55);
    let stem = [
        [1.5, 0.0],
        [1.4, 0.9],
        [0.7, 1.2],
        [0.5, 1.6],
        [0.7, 2.0],
        [0.4, 2.8],
        [0.5, 3.2],
        [0.22, 3.7],
        [0.3, 4.4],
        [0.1, 4.7],
        [0.16, SPOUT],
    ];
    shape.lathe(stone, [0.0; 3], sides / 4, &stem);
    for (radius, y) in BOWLS {
        let ring = |[reach, rise]: [f32; 2]| {
            circle(radius * reach, sides).map(move |p| {
                let p = p * (1.0 + 0.05 * reach * (p.to_angle() * 8.0).cos().abs());
                vec3(p.x, y + rise * radius, p.y)
            })
        };
        let bowl = [[0.15, 0.0], [0.5, 0.04], [0.8, 0.11], [0.95, 0.19], [1.0, 0.23], [0.92, 0.23], [0.85, 0.17]];
        shape.loft(stone, sides, bowl.into_iter().flat_map(ring));
        pool(shape, radius * 0.93, y + radius * 0.21);
    }
    shape.around(8, |shape| shape.ball(stone, vec3(1.45, 0.85, 0.0), Vec3::splat(0.32), 10));
}

/// The length of one piece of fence.
pub(crate) const FENCE: f32 = 6.0;

/// Spear-topped railings on a low wall, along x.
pub(super) fn fence(shape: &mut Shape) {
    let stone = matte(0xb0a898);
    shape.block(stone, [0.0; 3], [FENCE, 0.4, 0.3]);
    let pier = [[0.36, 0.0], [0.36, 1.75], [0.46, 1.82], [0.46, 1.92], [0.0, 2.2]];
    shape.lathe(stone, [0.26 - FENCE / 2.0, 0.0, 0.0], 4, &pier);
    for y in [0.55, 1.45] {
        shape.block(IRON, [0.0, y, 0.0], [FENCE, 0.05, 0.06]);
    }
    for x in spaced(FENCE, 0.17) {
        shape.lathe(IRON, [x, 0.0, 0.0], 3, &[[0.02, 0.38], [0.02, 1.6], [0.045, 1.64], [0.0, 1.8]]);
    }
}
