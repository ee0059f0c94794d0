//! Trees. Each tuft of leaves hides a dark core, which keeps the crown full when the leaves are too small to draw.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec3};

use crate::{
    dice::Dice,
    palette::{Paint, Surface, matte},
    shape::{Shape, spaced},
};

const LEAF: Paint = Paint::new(Surface::Foliage, 0xffffff);

/// Variants below this are broad enough for a park and narrow enough for a street; the rest are slender.
pub(crate) const BROAD: usize = 6;

pub(super) fn tree(shape: &mut Shape, dice: &mut Dice, variant: usize, fine: bool) {
    let (radii, stem) = match variant < BROAD {
        true => (vec3(3.3, dice.within(2.6..3.8), 3.3), dice.within(3.0..3.8)),
        false => (vec3(1.3, dice.within(5.0..6.5), 1.3), 1.6),
    };
    let centre = Vec3::Y * (stem + radii.y);
    let bark = matte(dice.pick(&[0x5a4c3e, 0x6a6050, 0x4a3e34]));
    let lean = dice.direction() * vec3(0.25, 0.0, 0.25);
    let trunk = [
        (-0.3, 0.4),
        (0.25, 0.27),
        (stem * 0.5, 0.22),
        (stem, 0.2),
        (centre.y, 0.11),
        (centre.y + radii.y * 0.6, 0.04),
    ];
    shape.tube(bark, 9, &trunk.map(|(y, radius)| (Vec3::Y * y + lean * (y * 0.6).sin(), radius)));
    shape.ball(LEAF.shaded(0.3), centre + Vec3::Y * 0.3, radii * 0.62, 10);

    let tufts = if fine { 44 } else { 14 };
    for tuft in 0..tufts {
        // A golden-angle spiral spreads the tufts evenly, and leaves the underside open.
        let y = 1.0 - 1.75 * (tuft as f32 + 0.5) / tufts as f32;
        let around = Vec2::from_angle(2.4 * tuft as f32 + dice.within(-0.3..0.3)) * (1.0 - y * y).sqrt();
        let tip = centre + radii * vec3(around.x, y, around.y) * dice.within(0.68..1.0);
        let fork = Vec3::Y * (stem + (tip.y - stem) * 0.25).min(tip.y - 0.5);
        let elbow = fork.lerp(tip, 0.5) + dice.direction() * 0.3 - Vec3::Y * 0.25;
        shape.tube(bark, 4, &[(fork, 0.1), (elbow, 0.06), (tip, 0.025)]);
        let size = dice.within(0.9..1.35) * if fine { 1.0 } else { 1.4 };
        let paint = LEAF.shaded(dice.within(0.65..1.0) * (0.85 + 0.15 * y));
        shape.ball(paint.shaded(0.55), tip, (vec3(0.66, 0.52, 0.66) + dice.direction() * 0.06) * size, 6);
        for _ in 0..if fine { 190 } else { 40 } {
            let out = dice.direction();
            let position = tip + out * vec3(1.0, 0.8, 1.0) * size * dice.within(0.62..1.0);
            let facing = out + Vec3::Y * 0.6 + dice.direction() * 0.7;
            leaf(shape, dice, paint, position, facing, if fine { 0.17 } else { 0.4 });
        }
    }
}

fn leaf(shape: &mut Shape, dice: &mut Dice, paint: Paint, centre: Vec3, facing: Vec3, size: f32) {
    let facing = facing.normalize_or(Vec3::Y);
    let (u, v) = facing.any_orthonormal_pair();
    let turn = Vec2::from_angle(dice.within(0.0..TAU)) * size * dice.within(0.8..1.25);
    let along = u * turn.x + v * turn.y;
    let (across, fold) = (facing.cross(along) * 0.68, facing * size * 0.15);
    let outline = [along, across - along * 0.2 + fold, -along, -across - along * 0.2 + fold];
    shape.face(paint.shaded(dice.within(0.75..1.15)), outline.map(|point| centre + point));
}

/// A low shrub, in flower for odd variants.
pub(super) fn shrub(shape: &mut Shape, dice: &mut Dice, variant: usize) {
    let radii = vec3(1.0, 0.75, 1.0);
    shape.ball(LEAF.shaded(0.4), Vec3::Y * 0.35, radii * 0.85, 10);
    let bloom = matte([0xd9689a, 0xeee8dc][variant / 2 % 2]);
    for _ in 0..900 {
        let out = dice.direction();
        let out = out.with_y(out.y.abs() * 1.3 - 0.3);
        let flower = variant % 2 == 1 && dice.chance(0.3);
        let position = Vec3::Y * 0.35 + out * radii * if flower { 1.06 } else { dice.within(0.86..1.05) };
        let facing = out + dice.direction() * 0.5;
        leaf(shape, dice, if flower { bloom } else { LEAF.shaded(0.8) }, position, facing, 0.085);
    }
}

/// The side of a wood.
pub(crate) const WOOD: f32 = 100.0;

/// A square of woodland, for the countryside.
pub(super) fn wood(shape: &mut Shape, dice: &mut Dice, fine: bool) {
    let pitch = if fine { 11.0 } else { 25.0 };
    for (x, z) in spaced(WOOD, pitch).flat_map(|x| spaced(WOOD, pitch).map(move |z| (x, z))) {
        let (foot, size) = (vec3(x, 0.0, z) + dice.direction() * vec3(5.0, 0.0, 5.0), dice.within(4.0..7.0));
        let paint = LEAF.shaded(dice.within(0.4..0.85));
        if dice.chance(0.2) {
            let cone = [[0.3, -0.1], [0.75, 0.3], [0.35, 1.3], [0.5, 1.3], [0.0, 3.0]];
            shape.lathe(paint.shaded(0.6), foot.into(), 7, &cone.map(|p| p.map(|x| x * size)));
            continue;
        }
        shape.ball(paint, foot + Vec3::Y * size, vec3(0.9, 1.15, 0.9) * size, 8);
        for _ in 0..4 {
            let centre = foot + (Vec3::Y * 1.15 + dice.direction() * 0.65) * size;
            shape.ball(paint.shaded(dice.within(0.8..1.2)), centre, Vec3::splat(0.55 * size), 6);
        }
    }
}
