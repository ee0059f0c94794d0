//! People, statues and cattle, all facing +z.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3, vec3};

use super::{clay::Clay, facade};
use crate::{
    dice::Dice,
    palette::{Paint, Surface, matte, srgb},
    shape::{Shape, rectangle},
};

/// Where a body's joints are, for its left side and then its right.
struct Pose {
    hip: f32,
    knees: [Vec3; 2],
    feet: [Vec3; 2],
    elbows: [Vec3; 2],
    hands: [Vec3; 2],
}

impl Pose {
    fn walking(stride: f32) -> Self {
        let pair = |x: f32, y: f32, swing: f32, z: f32| [1.0, -1.0].map(|side| vec3(side * x, y, side * swing + z));
        Self {
            hip: 0.93,
            knees: pair(0.1, 0.5, stride * 0.55, 0.04),
            feet: pair(0.1, 0.07, stride, -0.03),
            elbows: pair(0.25, 1.13, stride * -0.3, -0.03),
            hands: pair(0.25, 0.87, stride * -0.7, 0.07),
        }
    }

    /// Models the body with colours for skin, hair, top and legs.
    fn model(&self, clay: &mut Clay, [skin, hair, top, legs]: [Vec3; 4]) {
        let (hip, joint) = (self.hip, |point: Vec3, radius| point.extend(radius).to_array());
        clay.chain(skin, &[[0.0, hip + 0.55, 0.0, 0.05], [0.0, hip + 0.66, 0.02, 0.06], [0.0, hip + 0.72, 0.02, 0.09]]);
        clay.chain(skin, &[[0.0, hip + 0.73, 0.1, 0.01], [0.0, hip + 0.69, 0.115, 0.014]]);
        clay.chain(hair, &[[0.0, hip + 0.755, 0.0, 0.088], [0.0, hip + 0.7, -0.03, 0.075]]);
        for (side, x) in [(0, 1.0), (1, -1.0)] {
            let (foot, hand) = (self.feet[side], self.hands[side]);
            clay.chain(
                top,
                &[
                    [x * 0.05, hip + 0.06, 0.0, 0.1],
                    [x * 0.04, hip + 0.22, 0.0, 0.09],
                    [x * 0.07, hip + 0.42, 0.0, 0.105],
                ],
            );
            clay.chain(top, &[[x * 0.18, hip + 0.48, 0.0, 0.058], joint(self.elbows[side], 0.048), joint(hand, 0.036)]);
            clay.chain(skin, &[joint(hand, 0.038), joint(hand + (hand - self.elbows[side]) * 0.25, 0.036)]);
            clay.chain(legs, &[[x * 0.08, hip - 0.03, 0.0, 0.09], joint(self.knees[side], 0.062), joint(foot, 0.045)]);
            clay.chain(hair, &[joint(foot - Vec3::Y * 0.025, 0.045), joint(foot + vec3(0.0, -0.035, 0.14), 0.036)]);
        }
    }
}

pub(super) fn person(shape: &mut Shape, dice: &mut Dice, fine: bool) {
    let colors = [
        dice.pick(&[0xdcae8e, 0xb88462, 0x7a5038, 0xe4bca0]),
        dice.pick(&[0x221a16, 0x4a3220, 0x8a6a3c]),
        dice.pick(&[0xa83232, 0x2c4a7c, 0xe0dcd0, 0x3c6048, 0xd0a038, 0x303034, 0x8ca4c0, 0xb87850]),
        dice.pick(&[0x28344c, 0x26262a, 0x8c7c60, 0x4a5c78]),
    ];
    let mut clay = Clay::default();
    Pose::walking(dice.within(-0.15..0.15)).model(&mut clay, colors.map(srgb));
    clay.fire(shape, matte(0xffffff), if fine { 0.036 } else { 0.055 }, 0.03);
}

/// Folds of cloth that fall from a ring at `top` to a wider one at `hem`, over the given share of a full turn.
fn drapery(clay: &mut Clay, dice: &mut Dice, top: f32, hem: f32, share: f32) {
    for fold in 0..18 {
        let out = Vec2::from_angle(TAU * (share * (fold as f32 / 18.0 - 0.5) - 0.25));
        let at = |t: f32, sway: f32| {
            let reach = out * Vec2::new(0.13 + 0.15 * t, 0.09 + 0.19 * t) + out.perp() * sway;
            [reach.x, top + (hem - top) * t, reach.y - (1.0 - share) * 0.4 * t * t, 0.025 + 0.02 * t]
        };
        let sway = dice.within(-0.04..0.04);
        clay.chain(Vec3::splat(dice.within(0.75..1.0)), &[at(0.0, 0.0), at(0.5, sway), at(1.0, -sway)]);
    }
}

/// A body on four legs, with its back at about `height`.
fn quadruped(clay: &mut Clay, height: f32, girth: f32, leg: f32, prancing: bool) {
    let y = height - girth;
    clay.chain(
        Vec3::ONE,
        &[[0.0, y + 0.03, -0.52, girth], [0.0, y - 0.02, 0.0, girth * 0.97], [0.0, y + 0.02, 0.45, girth]],
    );
    for x in [-0.55 * girth, 0.55 * girth] {
        let hind = [
            [x, y, -0.58, girth * 0.62],
            [x, y * 0.66, -0.52, leg * 1.7],
            [x, y * 0.42, -0.72, leg],
            [x, 0.12, -0.68, leg * 0.8],
            [x, 0.04, -0.64, leg * 1.15],
        ];
        let (knee, hoof) =
            if prancing && x < 0.0 { ([y * 0.78, 0.98], [y * 0.42, 0.9]) } else { ([y * 0.42, 0.52], [0.04, 0.54]) };
        clay.chain(Vec3::ONE, &hind);
        clay.chain(
            Vec3::ONE,
            &[
                [x, y - 0.05, 0.5, girth * 0.48],
                [x, knee[0], knee[1], leg],
                [x, hoof[0] + 0.08, hoof[1], leg * 0.8],
                [x, hoof[0], hoof[1], leg * 1.15],
            ],
        );
    }
    clay.chain(
        Vec3::ONE,
        &[
            [0.0, height - 0.1, -0.55 - girth * 0.7, 0.04],
            [0.0, y, -0.68 - girth, leg],
            [0.0, y * 0.45, -0.68 - girth, leg * 0.6],
        ],
    );
}

/// A bronze on a plinth: a rider for even variants, and a winged figure with a torch for odd ones.
pub(super) fn statue(shape: &mut Shape, dice: &mut Dice, variant: usize, fine: bool) {
    let (mut clay, white) = (Clay::default(), [Vec3::ONE; 4]);
    let mut pose = Pose::walking(0.1);
    let mounted = variant.is_multiple_of(2);
    if mounted {
        quadruped(&mut clay, 1.55, 0.31, 0.055, true);
        clay.chain(
            Vec3::ONE,
            &[
                [0.0, 1.35, 0.55, 0.25],
                [0.0, 1.8, 0.82, 0.15],
                [0.0, 2.0, 1.0, 0.11],
                [0.0, 1.88, 1.14, 0.105],
                [0.0, 1.62, 1.28, 0.06],
            ],
        );
        clay.chain(Vec3::splat(0.7), &[[0.0, 1.62, 0.42, 0.04], [0.0, 1.95, 0.72, 0.05], [0.0, 2.13, 0.98, 0.035]]);
        let pair = |x: f32, y, z| [vec3(x, y, z), vec3(-x, y, z)];
        pose = Pose {
            hip: 1.66,
            knees: pair(0.32, 1.35, 0.25),
            feet: pair(0.37, 0.92, 0.18),
            elbows: pair(0.27, 1.88, 0.05),
            hands: pair(0.1, 1.8, 0.3),
        };
        drapery(&mut clay, dice, 2.16, 1.5, 0.45);
    } else {
        drapery(&mut clay, dice, 1.15, 0.05, 1.0);
        clay.chain(Vec3::splat(0.6), &[[0.0, 1.0, 0.0, 0.11], [0.0, 0.2, 0.0, 0.24]]);
        for (feather, x) in (0..12).flat_map(|feather| [(feather as f32 / 11.0, -1.0), (feather as f32 / 11.0, 1.0)]) {
            let root = [x * (0.08 + 0.3 * feather), 1.3 + 0.45 * feather, -0.12 - 0.12 * feather, 0.04];
            clay.chain(
                Vec3::ONE,
                &[root, [x * (0.2 + 0.75 * feather), 0.85 + 1.25 * feather * feather, -0.3 - 0.1 * feather, 0.018]],
            );
        }
    }
    let shoulder = pose.hip + 0.48;
    (pose.elbows[1], pose.hands[1]) = (vec3(-0.3, shoulder + 0.18, 0.17), vec3(-0.32, shoulder + 0.44, 0.28));
    let tip = if mounted { [-0.34, shoulder + 1.05, 0.75, 0.014] } else { [-0.33, shoulder + 0.75, 0.3, 0.06] };
    clay.chain(Vec3::ONE, &[[-0.32, shoulder + 0.38, 0.26, 0.022], tip]);
    pose.model(&mut clay, white);

    let stone = matte(0xb8b0a0);
    let (plan, top) = if mounted { (rectangle(2.0, 4.2), 3.4) } else { (rectangle(1.9, 1.9), 2.4) };
    let steps = [[1.3, 0.0], [1.3, 0.3], [0.8, 0.3], [0.8, 0.6], [0.3, 0.6], [0.3, 1.0], [0.0, 1.25]];
    shape.sweep(stone, &plan, &[&steps[..], &[[0.0, top - 0.5], [0.28, top - 0.2], [0.28, top]]].concat());
    if !mounted {
        facade::column(shape, stone, [0.0, top, 0.0], 11.0, fine);
    }
    let feet = Vec3::Y * if mounted { top } else { top + 11.0 };
    let bronze = Paint::new(Surface::Metal, if mounted { 0x5c8272 } else { 0xe0b458 });
    shape.within(Affine3A::from_translation(feet) * Affine3A::from_scale(Vec3::splat(2.0)), |shape| {
        clay.fire(shape, bronze, if fine { 0.02 } else { 0.05 }, 0.035);
    });
}

/// The body of a Highland cow, which fur grows from. Odd variants graze.
pub(super) fn cow(shape: &mut Shape, variant: usize, fine: bool) {
    let mut clay = Clay::default();
    quadruped(&mut clay, 1.25, 0.39, 0.075, false);
    let head = head_height(variant);
    clay.chain(Vec3::ONE, &[[0.0, 0.95, 0.55, 0.32], [0.0, head, 1.05, 0.2], [0.0, head - 0.24, 1.3, 0.12]]);
    for x in [-1.0, 1.0] {
        clay.chain(Vec3::ONE, &[[x * 0.15, head, 1.0, 0.05], [x * 0.33, head - 0.03, 0.98, 0.04]]);
    }
    clay.fire(shape, matte(0xa85c28), if fine { 0.035 } else { 0.08 }, 0.08);
}

/// The parts of a cow that have no fur.
pub(super) fn horns(shape: &mut Shape, variant: usize) {
    let head = head_height(variant);
    for x in [-1.0, 1.0] {
        let curve = [
            (0.1, 0.1, 0.0, 0.055),
            (0.32, 0.11, 0.02, 0.048),
            (0.5, 0.17, 0.08, 0.037),
            (0.6, 0.3, 0.14, 0.024),
            (0.61, 0.46, 0.16, 0.004),
        ];
        let path = curve.map(|(out, up, ahead, radius)| (vec3(x * out, head + up, 1.08 + ahead), radius));
        shape.tube(matte(0xe0d4b8).smoothed(), 10, &path);
    }
    shape.ball(matte(0x4a3430).smoothed(), vec3(0.0, head - 0.3, 1.38), vec3(0.115, 0.09, 0.09), 12);
}

fn head_height(variant: usize) -> f32 {
    [1.22, 0.52][variant % 2]
}
