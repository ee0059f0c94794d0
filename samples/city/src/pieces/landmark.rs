//! The buildings that stand alone in a square. Each is centred, and fronts +z.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Vec2, Vec3, vec2, vec3};

use super::{
    facade::{self, Hood, Window},
    roof,
};
use crate::{
    dice::Dice,
    palette::{COPPER, GOLD, IRON, Paint, Surface, WALL, matte},
    shape::{Shape, circle, rectangle, spaced},
};

fn window(width: f32, height: f32, hood: Hood) -> Window {
    Window { size: vec2(width, height), hood, panes: [3, 4], trim: WALL, sash: matte(0x4a4640), shutters: None }
}

/// A palace 84 by 34 metres, with a portico and a great dome.
pub(super) fn palace(shape: &mut Shape, dice: &mut Dice, fine: bool) {
    let (plan, height) = (rectangle(84.0, 34.0), 20.0);
    shape.sweep(WALL.shaded(0.9), &plan, &[[0.0, 0.0], [0.0, height]]);
    shape.along(&plan, |shape, length| {
        if fine {
            facade::rustication(shape, dice, WALL, length, 5.7);
        }
        facade::band(shape, WALL, length, 6.0, [1.0; 2]);
        facade::cornice(shape, WALL, length, height, [1.0; 2]);
        let pitch = length / (length / 4.2).round();
        for x in spaced(length, pitch) {
            shape.at([0.0, 0.0, 0.05], 0.0, |shape| window(1.7, 3.0, Hood::Arch).model(shape, dice, x, 1.8));
            window(1.8, 4.2, Hood::Pediment).model(shape, dice, x, 7.6);
            window(1.8, 3.2, Hood::Arch).model(shape, dice, x, 14.4);
            facade::pilaster(shape, WALL, (x - pitch / 2.0).max(0.4 - length / 2.0), 5.9, height - 0.6);
            shape.at([x, height + 0.05, -0.3], 0.0, |shape| facade::balustrade(shape, WALL, pitch - 0.04, fine));
        }
    });
    let profile = [[0.0, 0.0], [9.0, 4.0]];
    shape.at([0.0, height, 0.0], 0.0, |shape| roof::slopes(shape, COPPER, vec2(81.0, 31.0), true, &profile, 1.0));
    shape.at([0.0, 0.0, 17.0], 0.0, |shape| portico(shape, fine));
    shape.at([0.0, height, 0.0], 0.0, |shape| cupola(shape, dice, fine));
    for x in [-34.0, 34.0] {
        let frame = Affine3A::from_translation(vec3(x, height + 2.0, 0.0)) * Affine3A::from_scale(Vec3::splat(1.9));
        shape.within(frame, |shape| roof::turret(shape, dice, &window(0.9, 2.0, Hood::Arch)));
    }
}

fn portico(shape: &mut Shape, fine: bool) {
    for step in 0..14 {
        let (y, grown) = (0.25 * step as f32, 0.45 * (13 - step) as f32);
        shape.cuboid(WALL.shaded(0.8), [-16.0 - grown / 3.0, y, 0.0], [16.0 + grown / 3.0, y + 0.25, 9.0 + grown]);
    }
    for x in spaced(31.0, 3.9) {
        facade::column(shape, WALL, [x, 3.5, 7.4], 14.5, fine);
    }
    shape.cuboid(WALL, [-15.0, 18.0, -2.0], [15.0, 20.6, 8.4]);
    shape.prism(WALL.shaded(0.8), &[[-15.0, 20.6], [15.0, 20.6], [0.0, 26.0]], -6.0, 8.0);
    shape.at([0.0, 0.0, 8.4], 0.0, |shape| facade::cornice(shape, WALL, 30.0, 20.6, [0.0; 2]));
    for side in [-1.0, 1.0] {
        let rake = |rise: f32| {
            [[side * 16.0, 20.3 + rise], [0.0, 26.0 + rise], [0.0, 26.5 + rise], [side * 16.0, 20.8 + rise]]
        };
        shape.prism(WALL, &rake(0.0), -6.2, 9.2);
        shape.prism(COPPER, &rake(0.5), -6.1, 8.9);
    }
    shape.ball(GOLD, vec3(0.0, 22.9, 8.0), vec3(1.5, 1.5, 0.4), 16);
}

fn cupola(shape: &mut Shape, dice: &mut Dice, fine: bool) {
    let sides = if fine { 96 } else { 24 };
    let drum: Vec<_> = circle(11.5, 24).collect();
    shape.lathe(WALL, [0.0; 3], sides, &[[15.0, 0.0], [15.0, 7.0], [15.5, 7.4], [15.5, 8.0]]);
    shape.sweep(WALL.shaded(0.85), &drum, &[[0.0, 7.0], [0.0, 28.0]]);
    shape.along(&drum, |shape, length| {
        window(1.5, 6.0, Hood::Arch).model(shape, dice, 0.0, 10.0);
        window(1.3, 2.4, Hood::Cornice).model(shape, dice, 0.0, 23.2);
        facade::column(shape, WALL, [length / 2.0, 8.0, 2.6], 11.0, fine);
        shape.at([0.0, 21.2, 3.1], 0.0, |shape| facade::balustrade(shape, WALL, 3.8, fine));
    });
    shape.lathe(WALL, [0.0; 3], sides, &[[14.9, 19.0], [14.9, 20.4], [15.7, 20.9], [15.7, 21.25]]);
    shape.lathe(WALL, [0.0; 3], sides, &[[11.7, 26.8], [12.6, 27.6], [12.6, 28.1]]);
    shape.at([0.0, 28.1, 0.0], 0.0, |shape| roof::dome(shape, COPPER, GOLD, 11.8, 24, if fine { 6 } else { 2 }));
    shape.at([0.0, 41.4, 0.0], 0.0, |shape| {
        shape.lathe(WALL, [0.0; 3], 24, &[[3.2, -0.4], [3.4, 1.0], [1.5, 1.0], [1.5, 6.0], [3.1, 6.0], [3.3, 6.7]]);
        shape.around(10, |shape| facade::column(shape, WALL, [2.5, 1.0, 0.0], 5.0, false));
        let finial = [[2.8, 6.7], [2.3, 8.2], [0.7, 9.4], [0.35, 10.6], [0.9, 11.4], [0.25, 12.2], [0.0, 16.0]];
        shape.lathe(GOLD, [0.0; 3], 24, &finial);
    });
}

/// A buttressed church 22 by 44 metres, whose clock tower carries a spire.
pub(super) fn church(shape: &mut Shape, dice: &mut Dice) {
    let (eaves, slate) = (dice.within(15.0..18.0), dice.pick(&[COPPER, matte(0x474d58), matte(0x9a4e36)]));
    shape.block(WALL.shaded(0.85), [0.0, 0.0, -4.0], [16.0, eaves, 36.0]);
    for angle in [FRAC_PI_2, -FRAC_PI_2] {
        shape.at([8.0 * angle.signum(), 0.0, -4.0], angle, |shape| {
            facade::cornice(shape, WALL, 36.0, eaves, [0.0; 2]);
            for x in spaced(36.0, 5.1) {
                Window { panes: [4, 8], ..window(2.4, eaves - 7.0, Hood::Arch) }.model(shape, dice, x, 4.5);
            }
            for x in spaced(41.0, 5.1).map(|x: f32| x.clamp(-17.4, 17.4)) {
                let outline = [[0.0, 0.0], [3.0, 0.0], [3.0, 6.0], [1.6, 8.5], [1.6, eaves - 3.0], [0.0, eaves - 1.0]];
                let side = |x: f32| outline.map(|[z, y]| vec3(x, y, z));
                shape.loft(WALL, 6, [x - 0.5, x + 0.5].into_iter().flat_map(side));
                pinnacle(shape, [x, eaves - 3.2, 1.1], 0.6);
            }
        });
    }
    let profile = [[0.0, 0.0], [7.9, 10.0]];
    shape.at([0.0, eaves, -4.0], FRAC_PI_2, |shape| roof::slopes(shape, slate, vec2(35.0, 16.0), false, &profile, 0.7));
    for z in [-22.0, 13.3] {
        shape.prism(WALL.shaded(0.85), &[[-8.0, eaves], [8.0, eaves], [0.0, eaves + 11.0]], z, z + 0.7);
    }
    shape.at([0.0, 0.0, -22.0], PI, |shape| window(6.0, 12.0, Hood::Arch).model(shape, dice, 0.0, 5.0));
    shape.at([0.0, 0.0, 17.0], 0.0, |shape| steeple(shape, dice, slate));
}

fn pinnacle(shape: &mut Shape, base: [f32; 3], size: f32) {
    shape.lathe(
        WALL,
        base,
        4,
        &[[1.0, 0.0], [1.0, 5.0], [1.3, 5.3], [0.8, 5.6], [0.0, 11.0]].map(|p| p.map(|x| x * size)),
    );
}

fn steeple(shape: &mut Shape, dice: &mut Dice, slate: Paint) {
    let (plan, height) = (rectangle(9.0, 9.0), dice.within(40.0..50.0));
    shape.sweep(WALL.shaded(0.85), &plan, &[[0.0, 0.0], [0.0, height]]);
    shape.along(&plan, |shape, length| {
        facade::doorway(shape, 0.0, WALL, matte(0x4a3020));
        window(2.6, 7.0, Hood::Arch).model(shape, dice, 0.0, 7.0);
        for x in [-1.7, 1.7] {
            window(1.0, 4.0, Hood::Arch).model(shape, dice, x, 19.5);
            window(1.7, 6.0, Hood::Arch).model(shape, dice, x, height - 8.0);
        }
        for y in [5.5, 17.0, height - 15.5, height - 9.0] {
            facade::band(shape, WALL, length, y, [1.0; 2]);
        }
        facade::cornice(shape, WALL, length, height, [1.0; 2]);
        shape.block(WALL, [length / 2.0 - 0.2, 0.0, -0.2], [1.5, height - 1.0, 1.5]);
        pinnacle(shape, [length / 2.0 - 0.5, height, -0.5], 0.9);
        clock(shape, vec2(0.0, height - 12.4), 2.2);
    });
    let spire = dice.within(20.0..30.0);
    shape.lathe(slate, [0.0, height, 0.0], 8, &[[4.6, 0.0], [3.3, 3.0], [1.8, 0.55 * spire], [0.12, spire]]);
    shape.ball(GOLD, Vec3::Y * (height + spire), Vec3::splat(0.6), 8);
}

fn clock(shape: &mut Shape, centre: Vec2, radius: f32) {
    let at = |turn: f32, reach: f32, z: f32| (centre + Vec2::from_angle(TAU * turn) * radius * reach).extend(z);
    shape.face(Paint::new(Surface::Lamp, 0xf0ead8), (0..24).map(|step| at(step as f32 / 24.0, 1.0, 0.1)));
    shape.tube(GOLD, 4, &(0..=24).map(|step| (at(step as f32 / 24.0, 1.0, 0.1), 0.2)).collect::<Vec<_>>());
    for turn in (0..12).map(|hour| hour as f32 / 12.0) {
        shape.beam(IRON, at(turn, 0.7, 0.1).into(), at(turn, 0.9, 0.1).into(), 0.12);
    }
    for (turn, reach, width) in [(0.08, 0.8, 0.12), (0.42, 0.55, 0.18)] {
        shape.beam(IRON, centre.extend(0.15).into(), at(turn, reach, 0.15).into(), width);
    }
}
