//! Roofs, each standing on a centred rectangle at y = 0.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec2, Vec3, vec2, vec3};

use super::facade::{Hood, Window};
use crate::{
    dice::Dice,
    palette::{COPPER, IRON, Paint, Surface, WALL, ZINC, matte},
    shape::{Shape, circle, rectangle, spaced},
};

/// Slopes through a profile of insets and heights, at the front and back, and at the ends if `hipped`.
/// Ribs `pitch` apart run up the last slope.
pub(super) fn slopes(shape: &mut Shape, paint: Paint, size: Vec2, hipped: bool, profile: &[[f32; 2]], pitch: f32) {
    let ring = |&[inset, y]: &[f32; 2]| {
        // A gable end stays just behind the wall below, clear of the neighbour's.
        let end = if hipped { inset } else { 0.03 };
        rectangle(size.x - 2.0 * end, size.y - 2.0 * inset).map(|p| vec3(p.x, y, p.y))
    };
    shape.loft(paint, 4, profile.iter().flat_map(ring));
    let [.., [low, eaves], [high, ridge]] = *profile else { return };
    let sides = [(0.0, size), (PI, size), (FRAC_PI_2, vec2(size.y, size.x)), (-FRAC_PI_2, vec2(size.y, size.x))];
    for &(angle, size) in &sides[..if hipped { 4 } else { 2 }] {
        shape.at([0.0; 3], angle, |shape| {
            for (rib, x) in spaced(size.x - if hipped { 2.0 * low + 0.4 } else { 0.3 }, pitch).enumerate() {
                let inset = if hipped { high.min(size.x / 2.0 - x.abs()) } else { high };
                let top = vec3(x, eaves + (ridge - eaves) * (inset - low) / (high - low), size.y / 2.0 - inset);
                let foot = vec3(x, eaves, size.y / 2.0 - low);
                let path = [0.0, 0.33, 0.67, 1.0].map(|t| (foot.lerp(top, t), 0.085));
                shape.tube(paint.shaded([1.1, 0.85, 1.0, 1.2, 0.92][rib * rib % 7 % 5]), 4, &path);
            }
        });
    }
}

fn chimneys(shape: &mut Shape, dice: &mut Dice, size: Vec2, hipped: bool, height: f32) {
    for side in [-1.0, 1.0] {
        let (length, top) = (dice.within(1.2..3.0), height + dice.within(0.3..1.0));
        let (x, z) = (side * if hipped { 3.21 } else { size.x / 2.0 - 0.55 }, dice.within(-0.25..0.05) * size.y);
        shape.block(WALL.shaded(0.75), [x, -0.1, z], [0.7, top + 0.1, length]);
        shape.block(matte(0xa8a294), [x, top, z], [0.86, 0.14, length + 0.16]);
        for along in spaced(length, 0.45) {
            let pot = [[0.15, 0.1], [0.11, dice.within(0.55..0.8)]];
            shape.lathe(matte(0xb0643c), [x, top, z + along], 7, &pot);
        }
    }
}

pub(super) fn mansard(shape: &mut Shape, dice: &mut Dice, size: Vec2, corner: bool, window: &Window) {
    let slate = matte(dice.pick(&[0x474d58, 0x3c4048, 0x535a62]));
    slopes(shape, slate, size, corner, &[[0.15, 0.0], [0.7, 2.2], [1.4, 3.4]], 0.8);
    let top = size - vec2(if corner { 2.7 } else { 0.04 }, 2.7);
    let lead = dice.pick(&[ZINC, matte(0x6e7780), matte(0x5c636b)]);
    shape.at([0.0, 3.38, 0.0], 0.0, |shape| {
        slopes(shape, lead, top, corner, &[[0.0, 0.0], [top.y / 2.0 - 0.1, 1.3]], 0.7)
    });
    let dormer = Window { size: vec2(0.95, 1.45), hood: dice.pick(&[Hood::Arch, Hood::Pediment]), ..*window };
    let second = if corner { FRAC_PI_2 } else { PI };
    for (angle, turret) in [(0.0, 1.0), (second, -1.0)] {
        shape.at([0.0; 3], angle, |shape| {
            for x in spaced(size.x, 3.2).filter(|x| !corner || (x.abs() < 5.0 && x * turret < 3.0)) {
                shape.block(lead, [x, 0.1, size.y / 2.0 - 1.0], [1.5, 2.4, 1.6]);
                shape.at([x, 0.0, size.y / 2.0 - 0.2], 0.0, |shape| dormer.model(shape, dice, 0.0, 0.6));
            }
        });
    }
    chimneys(shape, dice, size, corner, 4.8);
}

fn tiles(dice: &mut Dice) -> Paint {
    matte(dice.pick(&[0x9c583c, 0x8c4e3a, 0xa46c4c, 0x7a4838, 0x92634c, 0x55504e]))
}

pub(super) fn tiled(shape: &mut Shape, dice: &mut Dice, size: Vec2, corner: bool) {
    let (rise, run) = (dice.within(2.8..4.2), size.y / 2.0 - 0.1);
    slopes(shape, tiles(dice), size, corner, &[[-0.3, 0.02], [-0.3, 0.16], [run, rise]], 0.42);
    if !corner {
        let gable =
            [[-size.y / 2.0, 0.0], [size.y / 2.0, 0.0], [size.y / 2.0, 0.5], [0.0, rise + 0.3], [-size.y / 2.0, 0.5]];
        for angle in [-FRAC_PI_2, FRAC_PI_2] {
            shape.at([0.0; 3], angle, |shape| shape.prism(WALL, &gable, size.x / 2.0 - 0.18, size.x / 2.0));
        }
        for x in spaced(size.x, 3.2) {
            let (side, t) = (dice.pick(&[-1.0, 1.0]), dice.within(0.3..0.55));
            let on_slope = |t: f32| [x, 0.16 + (rise - 0.16) * t - 0.24, side * (size.y / 2.0 + 0.3 - (run + 0.3) * t)];
            if dice.chance(0.5) {
                shape.beam(Paint::new(Surface::Glass, 0xffffff), on_slope(t), on_slope(t + 0.17), 0.83);
            }
        }
    }
    chimneys(shape, dice, size, corner, rise);
}

/// A steep roof with its ridge square to the street, behind stepped gables.
pub(super) fn gabled(shape: &mut Shape, dice: &mut Dice, size: Vec2, window: &Window) {
    let rise = size.x * 0.62;
    let profile = [[0.05, 0.0], [size.x / 2.0 - 0.05, rise]];
    shape
        .at([0.0; 3], FRAC_PI_2, |shape| slopes(shape, tiles(dice), vec2(size.y - 0.5, size.x), false, &profile, 0.42));
    let steps = 4 + dice.below(3);
    let riser = (rise + 0.9) / steps as f32;
    for angle in [0.0, PI] {
        shape.at([0.0; 3], angle, |shape| {
            for step in 0..steps {
                let (width, y) = (size.x * (1.0 - step as f32 / (steps as f32 - 0.2)), riser * step as f32);
                shape.block(WALL, [0.0, y, size.y / 2.0 - 0.2], [width, riser, 0.4]);
                for x in [-1.0, 1.0].map(|side| side * (width / 2.0 - width.min(size.x / steps as f32) / 4.0)) {
                    let length = width.min(size.x / steps as f32) / 2.0;
                    shape.block(window.trim, [x, y + riser, size.y / 2.0 - 0.2], [length, 0.12, 0.56]);
                }
            }
            let attic = Window { size: vec2(1.1, 1.9), hood: Hood::Arch, ..*window };
            shape.at([0.0, 0.0, size.y / 2.0], 0.0, |shape| attic.model(shape, dice, 0.0, 0.5));
        });
    }
}

/// A parapet around plant, with either a water tank or solar panels.
pub(super) fn flat(shape: &mut Shape, dice: &mut Dice, size: Vec2, tank: bool) {
    let plan = rectangle(size.x, size.y);
    shape.sweep(WALL, &plan, &[[0.0, 0.0], [0.0, 0.8], [-0.35, 0.8], [-0.35, 0.1]]);
    let felt = matte(dice.pick(if tank { &[0x4c4a48, 0x77736c, 0x8e8c88] } else { &[0x9a978e, 0x66703f, 0x7c7a74] }));
    shape.patch(felt, (size / -2.0 + 0.3).into(), (size / 2.0 - 0.3).into(), 0.2);
    let side = dice.pick(&[-1.0, 1.0]);
    let stairs = [side * (size.x / 2.0 - 2.3), 0.1, -size.y / 4.0];
    shape.block(WALL.shaded(0.85), stairs, [2.8, 2.7, 3.6]);
    shape.block(ZINC, [stairs[0], 2.8, stairs[2]], [3.1, 0.14, 3.9]);
    for x in spaced(size.x - 7.5, 2.2) {
        air_conditioner(shape, [x, 0.2, dice.within(-0.35..-0.1) * size.y], dice.within(0.8..1.2));
    }
    if tank {
        shape.at([-side * (size.x / 2.0 - 2.6), 0.2, size.y / 6.0], 0.0, water_tank);
    } else {
        for (x, z) in spaced(size.x - 2.0, 1.3).flat_map(|x| [(x, 1.2), (x, 3.9)]) {
            let side = |x: f32| [vec3(x, 0.15, z), vec3(x, 1.0, z), vec3(x, 0.3, z + 1.6)];
            shape.loft(Paint::new(Surface::Glass, 0x7088c0), 3, [x - 0.58, x + 0.58].into_iter().flat_map(side));
        }
    }
}

pub(super) fn air_conditioner(shape: &mut Shape, base: [f32; 3], size: f32) {
    shape.block(matte(0xb4b6b4), base, [1.3 * size, size, 1.3 * size]);
    shape.lathe(
        matte(0x4a4c4e),
        base,
        12,
        &[[0.5, 0.9], [0.5, 1.15], [0.44, 1.15], [0.44, 1.05]].map(|p| p.map(|x| x * size)),
    );
}

fn water_tank(shape: &mut Shape) {
    shape.around(4, |shape| {
        shape.beam(IRON, [1.1, -0.1, 1.1], [1.0, 2.5, 1.0], 0.14);
        shape.beam(IRON, [1.1, 0.1, 1.1], [-1.0, 2.3, 1.0], 0.06);
    });
    shape.lathe(matte(0x7a5c42), [0.0; 3], 20, &[[1.6, 2.4], [1.5, 5.4]]);
    shape.lathe(matte(0x4e4640), [0.0; 3], 20, &[[1.7, 5.35], [0.0, 6.4]]);
    for y in [2.7, 3.4, 4.4] {
        shape.lathe(IRON, [0.0, y, 0.0], 20, &[[1.63, 0.0], [1.63, 0.07]]);
    }
}

/// An eight-sided lantern under a dome or a spire.
pub(super) fn turret(shape: &mut Shape, dice: &mut Dice, window: &Window) {
    let plan: Vec<_> = circle(2.6, 8).collect();
    shape.sweep(WALL, &plan, &[[0.0, -0.1], [0.0, 4.2]]);
    shape.sweep(window.trim, &plan, &[[0.02, 3.8], [0.4, 4.2], [0.4, 4.4]]);
    let window = Window { size: vec2(0.9, 2.0), hood: Hood::Arch, shutters: None, ..*window };
    shape.along(&plan, |shape, _| window.model(shape, dice, 0.0, 1.2));
    let paint = dice.pick(&[COPPER, matte(0x474d58)]);
    shape.at([0.0, 4.4, 0.0], 0.0, |shape| match dice.chance(0.6) {
        true => dome(shape, paint, paint.shaded(1.3), 2.5, 8, 3),
        false => shape.lathe(paint, [0.0; 3], 8, &[[2.9, 0.0], [1.7, 1.4], [0.1, 7.5]]),
    });
    shape.lathe(paint, [0.0, 7.2, 0.0], 8, &[[0.45, 0.0], [0.3, 0.9], [0.5, 1.2], [0.08, 1.9], [0.0, 5.6]]);
}

/// A slightly pointed dome, 1.2 times as tall as its radius, with `fineness` facets between its ribs.
pub(super) fn dome(shape: &mut Shape, paint: Paint, rib: Paint, radius: f32, ribs: usize, fineness: usize) {
    let rings = 3 * fineness;
    let arc = |step| Vec2::from_angle(1.45 * step as f32 / rings as f32) * vec2(radius, 1.2 * radius);
    let profile: Vec<_> = (0..=rings).map(|step| arc(step).to_array()).collect();
    shape.lathe(paint, [0.0; 3], ribs * fineness, &profile);
    let path: Vec<_> =
        profile.iter().map(|&[x, y]| (Vec3::new(x, y, 0.0), 0.06 + radius * 0.012 + x * 0.012)).collect();
    shape.around(ribs, |shape| shape.tube(rib, 4, &path));
}
