//! Windows, balconies, cornices and columns. Each is modelled on a wall at z = 0 that faces +z.
//!
//! Parts that overlap stand out from the wall by different amounts, so no two faces share a plane.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use crate::{
    dice::Dice,
    palette::{self, IRON, Paint, Surface, matte},
    shape::{Shape, circle, spaced},
};

/// What sits above a window.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hood {
    None,
    Lintel,
    Cornice,
    Pediment,
    Arch,
}

/// One storey's windows.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) size: Vec2,
    pub(super) hood: Hood,
    /// Panes across and up.
    pub(super) panes: [usize; 2],
    pub(super) trim: Paint,
    pub(super) sash: Paint,
    pub(super) shutters: Option<Paint>,
}

impl Window {
    /// Models the window with the middle of its sill at `x`, `y`.
    pub(super) fn model(&self, shape: &mut Shape, dice: &mut Dice, x: f32, y: f32) {
        shape.at([x, y, 0.0], 0.0, |shape| {
            self.glazing(shape, dice);
            self.surround(shape);
            if let Some(paint) = self.shutters {
                self.louvres(shape, paint);
            }
        });
    }

    fn outline(&self, grown: f32, z: f32) -> Vec<Vec3> {
        let (half, top) = (self.size.x / 2.0 + grown, self.size.y + grown);
        let mut points = vec![vec3(-half, -grown, z), vec3(half, -grown, z)];
        if self.hood == Hood::Arch {
            let arc = |step| (Vec2::from_angle(PI * step as f32 / 8.0) * half + vec2(0.0, top - half)).extend(z);
            points.extend((0..=8).map(arc));
        } else {
            points.extend([vec3(half, top, z), vec3(-half, top, z)]);
        }
        points
    }

    fn glazing(&self, shape: &mut Shape, dice: &mut Dice) {
        let (half, height) = (self.size.x / 2.0, self.size.y);
        let square = if self.hood == Hood::Arch { height - half } else { height };
        shape.face(palette::window(dice), self.outline(0.0, 0.03));
        if self.hood != Hood::Arch && dice.chance(0.3) {
            let blind = matte(dice.pick(&[0xb9b2a2, 0xa8a8a4, 0x9c8d74]));
            shape.pane(blind, [-half, height * dice.within(0.45..0.85)], [half, height], 0.045);
        }
        for bar in 1..self.panes[0] {
            let x = self.size.x * bar as f32 / self.panes[0] as f32 - half;
            shape.cuboid(self.sash, [x - 0.035, -0.01, 0.0], [x + 0.035, height + 0.01, 0.085]);
        }
        for bar in 1..self.panes[1] + usize::from(self.hood == Hood::Arch) {
            let y = square * bar as f32 / self.panes[1] as f32;
            shape.cuboid(self.sash, [-half - 0.01, y - 0.025, 0.0], [half + 0.01, y + 0.025, 0.07]);
        }
    }

    fn surround(&self, shape: &mut Shape) {
        let (half, top, trim) = (self.size.x / 2.0, self.size.y, self.trim);
        let plain = matches!(self.hood, Hood::None | Hood::Lintel);
        let (paint, profile): (_, &[[f32; 2]]) = match plain {
            true => (self.sash, &[[0.0, 0.0], [0.0, 0.11], [0.08, 0.11], [0.08, 0.0]]),
            false => (trim, &[[0.0, 0.0], [0.0, 0.11], [0.1, 0.13], [0.13, 0.18], [0.19, 0.18], [0.19, 0.0]]),
        };
        let sides = self.outline(0.0, 0.0).len();
        shape.sleeve(paint, sides, profile.iter().flat_map(|&[grown, z]| self.outline(grown, z)));
        shape.cuboid(trim, [-half - 0.24, -0.22, 0.0], [half + 0.24, -0.07, 0.26]);
        match self.hood {
            Hood::None => {}
            Hood::Lintel => shape.cuboid(trim, [-half - 0.2, top + 0.07, 0.0], [half + 0.2, top + 0.36, 0.15]),
            Hood::Arch => {
                let keystone = [[-0.09, top - 0.04], [0.09, top - 0.04], [0.15, top + 0.36], [-0.15, top + 0.36]];
                shape.prism(trim, &keystone, 0.0, 0.25);
            }
            Hood::Cornice | Hood::Pediment => {
                let reach = half + 0.36;
                let profile = [[0.0, 0.18], [0.36, 0.18], [0.36, 0.1], [0.24, 0.0], [0.0, 0.0]];
                moulding(shape, trim, 2.0 * reach, top + 0.26, [0.0; 2], &profile);
                for x in [-half - 0.2, half + 0.2] {
                    bracket(shape, trim, [x, top + 0.27], 0.23);
                    bracket(shape, trim, [x * 0.8, -0.21], 0.21);
                }
                if self.hood == Hood::Pediment {
                    shape.prism(trim, &[[-reach, top + 0.44], [reach, top + 0.44], [0.0, top + 0.84]], 0.0, 0.3);
                }
            }
        }
    }

    fn louvres(&self, shape: &mut Shape, paint: Paint) {
        let (half, height) = (self.size.x / 2.0, self.size.y);
        for x in [-1.45 * half - 0.1, 1.45 * half + 0.1] {
            shape.block(paint.shaded(0.7), [x, 0.0, 0.03], [0.9 * half, height, 0.06]);
            let slats = spaced(height - 0.1, 0.16).flat_map(|y| [[0.1, y - 0.07], [0.065, y + 0.07]]);
            let ring = |[z, y]: [f32; 2]| {
                let (y, reach) = (y + height / 2.0, 0.37 * half);
                [vec3(x - reach, y, 0.04), vec3(x - reach, y, z), vec3(x + reach, y, z), vec3(x + reach, y, 0.04)]
            };
            shape.loft(paint, 4, slats.flat_map(ring));
        }
    }
}

/// A profile of depths and heights, run along a centred `length`. An end with a mitre of 1 meets a corner.
pub(super) fn moulding(shape: &mut Shape, paint: Paint, length: f32, y: f32, mitres: [f32; 2], profile: &[[f32; 2]]) {
    let end = |sign: f32, mitre: f32| {
        profile.iter().map(move |&[z, rise]| vec3(sign * (length / 2.0 + mitre * z), y + rise, z))
    };
    shape.loft(paint, profile.len(), end(-1.0, mitres[0]).chain(end(1.0, mitres[1])));
}

/// A string course between storeys.
pub(super) fn band(shape: &mut Shape, paint: Paint, length: f32, y: f32, mitres: [f32; 2]) {
    moulding(shape, paint, length, y, mitres, &[[0.0, 0.0], [0.22, -0.03], [0.22, -0.15], [0.08, -0.3], [0.0, -0.3]]);
}

/// A crowning cornice on dentils and brackets, whose top is a little above `y`.
pub(super) fn cornice(shape: &mut Shape, paint: Paint, length: f32, y: f32, mitres: [f32; 2]) {
    let profile = [[0.0, 0.12], [0.75, 0.06], [0.75, -0.06], [0.62, -0.22], [0.2, -0.26], [0.12, -0.72], [0.0, -0.78]];
    moulding(shape, paint, length, y, mitres, &profile);
    spaced(length, 0.8).for_each(|x| bracket(shape, paint, [x, y - 0.21], 0.5));
    spaced(length, 0.4).for_each(|x| shape.block(paint, [x, y - 0.66, 0.12], [0.16, 0.18, 0.2]));
}

/// A scroll that hangs from a point on the wall.
pub(super) fn bracket(shape: &mut Shape, paint: Paint, [x, y]: [f32; 2], size: f32) {
    let outline = [[0.0, 0.0], [1.0, 0.0], [0.95, -0.35], [0.45, -0.55], [0.0, -1.1]];
    let side = |x: f32| outline.map(|[z, drop]| vec3(x, y + drop * size, z * size));
    shape.loft(paint, outline.len(), [x - 0.07, x + 0.07].into_iter().flat_map(side));
}

/// A wrought-iron railing along a centred `length` of the x axis.
pub(super) fn railing(shape: &mut Shape, length: f32, fine: bool) {
    for y in [0.08, 0.8, 1.0] {
        shape.block(IRON, [0.0, y, 0.0], [length, 0.045, 0.05]);
    }
    let bar = |x: f32| move |y| circle(0.02, 3).map(move |p| vec3(x + p.x, y, p.y));
    for x in spaced(length, if fine { 0.15 } else { 0.6 }) {
        shape.sleeve(IRON, 3, [0.0, 1.01].into_iter().flat_map(bar(x)));
    }
}

/// A stone balustrade along a centred `length` of the x axis, with a post at its start.
pub(super) fn balustrade(shape: &mut Shape, paint: Paint, length: f32, fine: bool) {
    shape.block(paint, [0.0, 0.0, 0.0], [length, 0.14, 0.28]);
    shape.block(paint, [0.0, 0.84, 0.0], [length, 0.15, 0.3]);
    shape.block(paint, [0.17 - length / 2.0, 0.0, 0.0], [0.38, 1.1, 0.38]);
    let profile = [[0.06, 0.13], [0.11, 0.32], [0.045, 0.62], [0.075, 0.85]];
    for x in spaced(length - 0.4, if fine { 0.32 } else { 1.2 }) {
        let ring = |[radius, y]: [f32; 2]| circle(radius, 6).map(move |p| vec3(x + 0.15 + p.x, y, p.y));
        shape.sleeve(paint, 6, profile.into_iter().flat_map(ring));
    }
}

/// A slab on brackets with a guard on three sides, which `guard` models given a length.
pub(super) fn balcony(shape: &mut Shape, paint: Paint, origin: [f32; 2], size: Vec2, guard: impl Fn(&mut Shape, f32)) {
    shape.at([origin[0], origin[1] + 0.06, 0.0], 0.0, |shape| {
        shape.cuboid(paint, [-size.x / 2.0, -0.2, 0.0], [size.x / 2.0, 0.0, size.y]);
        spaced(size.x, 1.5).for_each(|x| bracket(shape, paint, [x, -0.19], 0.55));
        shape.at([0.0, -0.01, size.y - 0.16], 0.0, |shape| guard(shape, size.x - 0.1));
        for side in [-1.0, 1.0] {
            let origin = [side * (size.x / 2.0 - 0.18), -0.02, size.y / 2.0 - 0.12];
            shape.at(origin, -TAU / 4.0, |shape| guard(shape, size.y - 0.24));
        }
    });
}

/// A window box in bloom.
pub(super) fn flowers(shape: &mut Shape, dice: &mut Dice, x: f32, y: f32) {
    shape.block(matte(0x6b4630), [x, y - 0.09, 0.36], [1.0, 0.2, 0.24]);
    let bloom = matte(dice.pick(&[0xc4303c, 0xd9689a, 0xe8e0d0, 0xd98a26]));
    for along in spaced(1.0, 0.11) {
        let paint = if dice.chance(0.45) { bloom } else { matte(0x3d6428) };
        let (centre, radii) =
            (vec3(x + along, y + 0.17, 0.4) + dice.direction() * 0.07, 0.11 + dice.direction() * 0.04);
        shape.ball(paint, centre, radii, 4);
    }
}

/// A shop window under a sign, perhaps with an awning, or else a doorway.
pub(super) fn shopfront(shape: &mut Shape, dice: &mut Dice, x: f32, width: f32, joinery: Paint, awning: bool) {
    let half = width / 2.0 - 0.42;
    shape.at([x, 0.0, 0.0], 0.0, |shape| {
        let glass = if dice.chance(0.7) { Surface::WarmWindow } else { Surface::Glass };
        shape.pane(Paint::new(glass, 0xc0c4c8), [-half, 0.7], [half, 3.2], 0.1);
        shape.cuboid(joinery, [-half, 0.0, 0.0], [half, 0.72, 0.2]);
        shape.cuboid(joinery, [-half - 0.2, 3.15, 0.0], [half + 0.2, 3.8, 0.3]);
        shape.cuboid(joinery, [-half, 2.55, 0.0], [half, 2.62, 0.15]);
        for (x, width, depth) in [(-half, 0.26, 0.25), (half, 0.26, 0.25), (dice.pick(&[-0.4, 0.0, 0.4]), 0.06, 0.17)] {
            shape.block(joinery, [x, 0.0, depth / 2.0], [width, 3.17, depth]);
        }
        for x in spaced(dice.within(0.9..1.8), 0.22) {
            shape.block(matte(0xe0cf9c), [x, 3.34, 0.3], [dice.within(0.09..0.17), dice.pick(&[0.2, 0.2, 0.3]), 0.04]);
        }
        if awning {
            let stripes = [joinery.shaded(1.6), if dice.chance(0.5) { matte(0xe4ddcb) } else { joinery.shaded(1.6) }];
            let outline = [[1.55, 2.6], [1.6, 2.38], [1.62, 2.66], [0.26, 3.2], [0.26, 3.12]];
            for (stripe, x) in spaced(2.0 * half, half / 4.5).enumerate() {
                let side = |x: f32| outline.map(|[z, y]| vec3(x, y, z));
                shape.loft(stripes[stripe % 2], 5, [x - half / 9.0, x + half / 9.0].into_iter().flat_map(side));
            }
        }
    });
}

/// A panelled door in a stone case, up two steps.
pub(super) fn doorway(shape: &mut Shape, x: f32, trim: Paint, joinery: Paint) {
    shape.at([x, 0.0, 0.0], 0.0, |shape| {
        shape.cuboid(joinery, [-0.8, 0.0, 0.0], [0.8, 2.8, 0.12]);
        shape.pane(Paint::new(Surface::WarmWindow, 0xc0c4c8), [-0.8, 2.8], [0.8, 3.35], 0.1);
        for side in [-1.0, 1.0] {
            shape.block(trim, [side * 0.95, 0.0, 0.16], [0.34, 3.4, 0.32]);
            for (y, height) in [(0.6, 0.6), (1.35, 1.25)] {
                shape.block(joinery.shaded(1.4), [side * 0.4, y, 0.12], [0.5, height, 0.06]);
            }
        }
        let hood = [[0.0, 0.5], [0.55, 0.46], [0.55, 0.36], [0.36, 0.24], [0.36, 0.0], [0.0, 0.0]];
        moulding(shape, trim, 2.5, 3.34, [0.0; 2], &hood);
        shape.block(trim, [0.0, 0.0, 0.45], [2.4, 0.3, 0.9]);
        shape.block(trim, [0.0, 0.0, 0.3], [1.7, 0.46, 0.56]);
    });
}

/// Courses of chamfered blocks, up to `height`.
pub(super) fn rustication(shape: &mut Shape, dice: &mut Dice, paint: Paint, length: f32, height: f32) {
    let courses = (height / 0.55).round();
    let (rise, blocks) = (height / courses, (length / 1.3).round());
    for course in 0..courses as usize {
        let stagger = (course % 2) as f32 / 2.0;
        let joint = |block: usize| length * (((block as f32 - stagger) / blocks).clamp(0.0, 1.0) - 0.5);
        for block in 0..blocks as usize + course % 2 {
            let (x0, x1, y0, y1) = (joint(block), joint(block + 1), rise * course as f32, rise * (course + 1) as f32);
            let ring = |(m, z): (f32, f32)| {
                [vec3(x0 + m, y0 + m, z), vec3(x1 - m, y0 + m, z), vec3(x1 - m, y1 - m, z), vec3(x0 + m, y1 - m, z)]
            };
            shape.loft(
                paint.shaded(dice.within(0.78..0.95)),
                4,
                [(0.01, -0.02), (0.04, 0.06)].into_iter().flat_map(ring),
            );
        }
    }
}

/// A flat pier with a base and a capital.
pub(super) fn pilaster(shape: &mut Shape, paint: Paint, x: f32, y0: f32, y1: f32) {
    let profile = [[0.08, y0], [0.08, y0 + 0.3], [0.0, y0 + 0.4], [0.0, y1 - 0.55], [0.12, y1 - 0.15], [0.12, y1]];
    let ring = |[out, y]: [f32; 2]| {
        let (half, z) = (0.24 + out, 0.16 + out);
        [vec3(x - half, y, 0.0), vec3(x - half, y, z), vec3(x + half, y, z), vec3(x + half, y, 0.0)]
    };
    shape.loft(paint, 4, profile.into_iter().flat_map(ring));
}

/// A fluted column with a leafy capital.
pub(super) fn column(shape: &mut Shape, paint: Paint, base: [f32; 3], height: f32, fine: bool) {
    let r = height / 18.0;
    shape.at(base, 0.0, |shape| {
        shape.block(paint, [0.0; 3], [2.8 * r, 0.4 * r, 2.8 * r]);
        let torus = [[1.25, 0.3], [1.38, 0.55], [1.15, 0.8], [1.22, 0.95], [1.0, 1.15]];
        shape.lathe(paint, [0.0; 3], 16, &torus.map(|point| point.map(|x| x * r)));
        let sides = if fine { 40 } else { 10 };
        let ring = |[radius, y]: [f32; 2]| {
            let fluted = move |(side, p): (usize, Vec2)| p * if fine && side % 2 == 1 { 0.9 } else { 1.0 };
            circle(radius * r, sides).enumerate().map(fluted).map(move |p| vec3(p.x, y * r, p.y))
        };
        shape.sleeve(paint, sides, [[1.0, 1.0], [1.0, 6.0], [0.94, 11.0], [0.84, 16.0]].into_iter().flat_map(ring));
        shape.lathe(paint, [0.0; 3], 12, &[[0.95 * r, 15.8 * r], [0.9 * r, 16.8 * r], [1.25 * r, 17.7 * r]]);
        for (y, out) in [(16.4, 1.0), (17.2, 1.2)].into_iter().filter(|_| fine) {
            shape.around(8, |shape| shape.ball(paint, vec3(out, y, 0.0) * r, vec3(0.25, 0.45, 0.3) * r, 6));
        }
        shape.block(paint, [0.0, 17.6 * r, 0.0], [2.7 * r, 0.4 * r, 2.7 * r]);
    });
}
