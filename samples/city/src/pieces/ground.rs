//! Streets, quays, bridges, lawns and the land around them. Roads are at y = 0.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, vec2, vec3};

use super::facade;
use crate::{
    dice::Dice,
    grid::{KERB, PAVEMENT, QUAY, RIVER_LEVEL, RIVER_WIDTH, ROAD, STREET},
    palette::{Paint, WALL, WATER, matte, srgb},
    shape::{Shape, rectangle, rounded, spaced},
};

const ASPHALT: Paint = matte(0x4b4b4e);
const MARKING: Paint = matte(0xd8d6cc);
const PAVING: Paint = matte(0xa59f94);
const STONE: Paint = matte(0xb3a992);
/// How far paint and paving slabs lie above what carries them.
const FILM: f32 = 0.012;

/// A block's pavement, and the near half of each street around it.
pub(super) fn block(shape: &mut Shape, dice: &mut Dice, size: Vec2, fine: bool) {
    shape.block(ASPHALT, [0.0, -1.0, 0.0], [size.x + STREET, 1.0, size.y + STREET]);
    let kerb = rounded(size.x + 2.0 * PAVEMENT, size.y + 2.0 * PAVEMENT, 3.5, 6);
    shape.sweep(PAVING.shaded(0.85), &kerb, &[[0.0, -0.1], [0.0, KERB - 0.03], [-0.03, KERB]]);
    shape.along(&rectangle(size.x, size.y), |shape, length| {
        roadside(shape, dice, length);
        if fine {
            slabs(shape, dice, [-length / 2.0, 0.0], [length / 2.0, PAVEMENT - 0.4]);
            slabs(shape, dice, [length / 2.0, 0.0], [length / 2.0 + PAVEMENT - 1.4, PAVEMENT - 1.4]);
        }
    });
}

fn slabs(shape: &mut Shape, dice: &mut Dice, low: [f32; 2], high: [f32; 2]) {
    let size = Vec2::from(high) - Vec2::from(low);
    let counts = (size / vec2(1.5, 1.0)).round();
    for (x, z) in (0..counts.x as u32).flat_map(|x| (0..counts.y as u32).map(move |z| (x, z))) {
        let corner = Vec2::from(low) + size / counts * vec2(x as f32, z as f32);
        let (low, high) = (corner + 0.015, corner + size / counts - 0.015);
        shape.patch(PAVING.shaded(dice.within(0.9..1.12)), low.into(), high.into(), KERB + FILM);
    }
}

/// The markings on the near half of a street, which runs along x beyond the pavement at +z.
fn roadside(shape: &mut Shape, dice: &mut Dice, length: f32) {
    let (half, middle) = (length / 2.0, STREET / 2.0);
    for x in spaced(length - 8.0, 6.0) {
        shape.patch(MARKING, [x - 1.5, middle - 0.08], [x + 1.5, middle], FILM);
    }
    for x in spaced(length - 16.0, 2.0) {
        shape.patch(MARKING.shaded(0.7), [x - 0.5, PAVEMENT + 2.3], [x + 0.5, PAVEMENT + 2.4], FILM);
    }
    for (end, z) in spaced(ROAD, 1.1).flat_map(|z| [(-half, z), (half, z)]) {
        let z = z + PAVEMENT + ROAD / 2.0;
        shape.patch(MARKING.shaded(dice.within(0.8..1.0)), [end - 1.6, z - 0.28], [end + 1.6, z + 0.28], FILM);
    }
    shape.patch(MARKING, [2.6 - half, PAVEMENT + 0.3], [3.0 - half, middle - 0.1], FILM);
    for x in spaced(length - 16.0, 14.0) {
        let (x, z) = (x + dice.within(-3.0..3.0), PAVEMENT + dice.within(3.2..4.4));
        match dice.chance(0.5) {
            true => shape.lathe(matte(0x38342f), [x, 0.0, z], 14, &[[0.4, -0.1], [0.4, FILM]]),
            false => shape.patch(ASPHALT.shaded(dice.within(0.78..1.2)), [x - 2.2, z - 0.6], [x + 2.2, z + 0.7], FILM),
        }
    }
}

/// One bank of the river along a block of the given width. The street is at +z and the water at -z.
pub(super) fn quay(shape: &mut Shape, dice: &mut Dice, width: f32, fine: bool) {
    let (half, reach) = (width / 2.0, (width + STREET) / 2.0);
    shape.cuboid(ASPHALT, [-reach, -1.0, -QUAY], [reach, 0.0, STREET / 2.0]);
    shape.cuboid(PAVING.shaded(0.85), [-half - PAVEMENT, -0.1, -QUAY], [half + PAVEMENT, KERB, PAVEMENT]);
    shape.cuboid(STONE.shaded(0.7), [-reach, RIVER_LEVEL - 1.0, -QUAY - 0.4], [reach, -0.05, -QUAY]);
    roadside(shape, dice, width);
    shape.at([0.0, RIVER_LEVEL - 0.3, -QUAY - 0.4], PI, |shape| {
        if fine {
            facade::rustication(shape, dice, STONE, width, -RIVER_LEVEL);
        }
        facade::band(shape, STONE, width, 0.5 - RIVER_LEVEL, [0.0; 2]);
    });
    shape.cuboid(STONE, [-half, -0.06, -QUAY - 0.39], [half, KERB + 0.05, -QUAY + 0.2]);
    for x in spaced(width, 4.0) {
        shape.at([x, KERB, -QUAY - 0.1], 0.0, |shape| facade::balustrade(shape, STONE, 4.0, fine));
    }
    if fine {
        slabs(shape, dice, [-half, 0.3 - QUAY], [half, PAVEMENT - 0.4]);
    }
}

/// A bridge along z: three stone arches, or for odd variants a steel bow that takes the instance's tint.
pub(super) fn bridge(shape: &mut Shape, variant: usize, fine: bool) {
    let (half, edge) = (RIVER_WIDTH / 2.0, STREET / 2.0);
    shape.cuboid(ASPHALT, [-ROAD, -0.5, -half], [ROAD, 0.0, half]);
    for z in spaced(RIVER_WIDTH, 6.0) {
        shape.patch(MARKING, [-0.08, z - 1.5], [0.08, z + 1.5], FILM);
    }
    // Along the bridge is now x, and the water is at +z.
    for angle in [FRAC_PI_2, -FRAC_PI_2] {
        shape.at([0.0; 3], angle, |shape| {
            shape.cuboid(PAVING, [-half, -0.5, ROAD], [half, KERB, edge]);
            shape.at([0.0, 0.0, edge], 0.0, |shape| facade::band(shape, STONE, RIVER_WIDTH, 0.1, [0.0; 2]));
            for x in spaced(RIVER_WIDTH, 4.0) {
                shape.at([x, KERB, edge - 0.25], 0.0, |shape| match variant % 2 {
                    0 => facade::balustrade(shape, STONE, 4.0, fine),
                    _ => facade::railing(shape, 4.0, fine),
                });
            }
            if variant.is_multiple_of(2) { arches(shape) } else { bow(shape) }
        });
    }
}

fn arches(shape: &mut Shape) {
    let (span, edge, foot) = (RIVER_WIDTH / 3.0, STREET / 2.0, RIVER_LEVEL - 0.5);
    for centre in spaced(RIVER_WIDTH, span) {
        let soffit = |step: usize, out: f32| {
            let p = Vec2::from_angle(PI * step as f32 / 20.0);
            [centre + p.x * (span / 2.0 - 1.2 + out), foot + p.y * (-1.3 - foot + out)]
        };
        let ring = |step| {
            let [x, y] = soffit(step, 0.0);
            let top = if step % 20 == 0 { centre + (x - centre).signum() * span / 2.0 } else { x };
            [vec3(x, y, 0.0), vec3(x, y, edge - 0.1), vec3(top, -0.45, edge - 0.1), vec3(top, -0.45, 0.0)]
        };
        shape.loft(STONE.shaded(0.85), 4, (0..=20).flat_map(ring));
        for step in 0..20 {
            let voussoir = [soffit(step, -0.03), soffit(step + 1, -0.03), soffit(step + 1, 0.7), soffit(step, 0.7)];
            shape.prism(STONE.shaded([1.1, 0.95][step % 2]), &voussoir, edge - 0.5, edge + [0.1, 0.04][step % 2]);
        }
    }
    for x in [-1.5, -0.5, 0.5, 1.5].map(|pier| pier * span) {
        shape.cuboid(STONE.shaded(0.8), [x - 1.25, foot, 0.0], [x + 1.25, -0.48, edge - 0.05]);
        shape.lathe(STONE, [x, foot, edge], 12, &[[1.5, 0.0], [1.4, 2.8], [1.6, 2.9], [1.6, 3.2], [0.0, 4.4]]);
    }
}

fn bow(shape: &mut Shape) {
    let point = |t: f32| vec3(t * RIVER_WIDTH, 10.0 * (1.0 - 4.0 * t * t) - 0.4, ROAD + 0.7);
    shape.tube(WALL, 6, &(0..=24).map(|step| (point(step as f32 / 24.0 - 0.5), 0.5)).collect::<Vec<_>>());
    shape.block(WALL, [0.0, -1.6, STREET / 2.0 - 0.4], [RIVER_WIDTH - 0.1, 1.2, 0.5]);
    for top in spaced(1.0, 1.0 / 14.0).map(point) {
        shape.beam(WALL, top.with_y(0.0).into(), top.into(), 0.14);
        if top.y > 7.0 {
            shape.beam(WALL, top.into(), top.with_z(0.0).into(), 0.3);
        }
    }
}

/// The size of the park that `lawns` fills.
pub(crate) const PARK: Vec2 = vec2(104.0, 88.0);
/// The radius of the open circle in its middle.
pub(crate) const CIRCUS: f32 = 15.0;
/// The height of its grass.
pub(crate) const TURF: f32 = KERB + 0.1;

/// Four lawns between a cross of paths and a circle.
pub(super) fn lawns(shape: &mut Shape, dice: Dice) {
    let (path, corner) = (2.5, PARK / 2.0 - 1.0);
    for mirror in [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, -1.0)] {
        shape.sheet(matte(0xffffff), [20, 24], |uv| {
            let v = if mirror.x == mirror.y { uv.y } else { 1.0 - uv.y };
            let skip = (path / CIRCUS).asin();
            let inner = Vec2::from_angle(skip + (FRAC_PI_2 - 2.0 * skip) * v) * CIRCUS;
            let outer = path + (corner - path) * (vec2(1.0 - v, v) * 2.0).min(Vec2::ONE);
            let p = inner.lerp(outer, uv.x) * mirror;
            (vec3(p.x, TURF, p.y), srgb(0x4c7030).lerp(srgb(0x6c863a), dice.noise(p / 9.0)))
        });
    }
}

/// A square of side 1 that takes the instance's tint, for fields, courtyards and gravel.
pub(super) fn plot(shape: &mut Shape) {
    shape.patch(WALL, [-0.5; 2], [0.5; 2], 0.0);
}

/// A cube of side 1 below the origin, for the land on each side of the river.
pub(super) fn land(shape: &mut Shape) {
    shape.block(WALL, [0.0, -1.0, 0.0], [1.0; 3]);
}

/// The length of a stretch of `ripples`.
pub(crate) const REACH: f32 = 100.0;

/// A stretch of river along x, whose ends match.
pub(super) fn ripples(shape: &mut Shape, dice: &mut Dice, fine: bool) {
    let wave = |_| (vec2(dice.below(61) as f32 - 30.0, dice.within(5.0..22.0)) * TAU, dice.within(0.0..TAU));
    let waves: Vec<_> = (0..14).map(wave).collect();
    shape.sheet(WATER.smoothed(), if fine { [140, 84] } else { [4, 4] }, |uv| {
        let height = waves.iter().map(|(rate, phase)| (rate.dot(uv) + phase).sin()).sum::<f32>() * 0.012;
        (vec3((uv.x - 0.5) * REACH, height, (uv.y - 0.5) * RIVER_WIDTH), WATER.color)
    });
}

/// The width of a hill.
pub(crate) const HILL: f32 = 6000.0;

/// A ridged hill whose rim lies below the land.
pub(super) fn hill(shape: &mut Shape, dice: Dice, fine: bool) {
    shape.sheet(matte(0xffffff).smoothed(), [if fine { 96 } else { 24 }; 2], |uv| {
        let ridge = |octave: i32| {
            let scale = 2.0f32.powi(octave);
            (1.0 - (2.0 * dice.branch(octave).noise(uv * 3.5 * scale) - 1.0).abs()) / scale
        };
        let dome = (1.0 - (2.0 * uv - 1.0).length_squared()).max(0.0).powi(2);
        let height = dome * (0..5).map(ridge).sum::<f32>() * 380.0 - 25.0;
        let cover = srgb(0x2f4628).lerp(srgb(0x66703e), dice.noise(uv * 30.0).powi(2));
        let p = (uv - 0.5) * HILL;
        (vec3(p.x, height, p.y), cover.lerp(srgb(0x77705e), ((height - 380.0) / 200.0).clamp(0.0, 1.0)))
    });
}
