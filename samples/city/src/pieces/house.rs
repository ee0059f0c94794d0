//! Terraced houses in six styles. A house is centred on its plot, with its front towards +z.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec2, vec2};

use super::{
    facade::{self, Hood, Window},
    roof,
};
use crate::{
    dice::Dice,
    palette::{self, IRON, Paint, Surface, WALL, matte},
    shape::{Shape, spaced},
};

/// The depth of a house between two others.
pub(crate) const DEPTH: f32 = 13.0;
/// The side of a house on a corner, which also fronts +x.
pub(crate) const CORNER: f32 = 16.0;
const BAY: f32 = 3.2;
const GROUND_FLOOR: f32 = 4.4;
const STOREY: f32 = 3.5;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    /// Limestone, iron balconies and a mansard roof.
    Boulevard,
    /// Painted render, shutters and clay tiles.
    Stucco,
    /// Brick, fire escapes and a water tank.
    Tenement,
    /// Pilasters, arches and balustrades.
    Palazzo,
    /// Brick with a stepped gable to the street.
    Gabled,
    /// Wide windows and deep balconies.
    Modern,
}

impl Style {
    pub(crate) const ALL: [Self; 6] =
        [Self::Boulevard, Self::Stucco, Self::Tenement, Self::Palazzo, Self::Gabled, Self::Modern];

    /// Variants take the styles in turn.
    pub(crate) fn of(variant: usize) -> Self {
        Self::ALL[variant % Self::ALL.len()]
    }

    /// The colours that an instance's walls may take.
    pub(crate) fn tints(self) -> &'static [u32] {
        match self {
            Self::Boulevard => &[0xdccfb4, 0xd6c5a4, 0xe2d9c6, 0xcdbd9f, 0xd8c8b4],
            Self::Stucco => &[0xdfb066, 0xd48f66, 0xe6d2a4, 0xc4715a, 0xe0bba4, 0xb2bfa4, 0xa9bcc6, 0xe8e0cc],
            Self::Tenement => &[0x9c5640, 0x85483a, 0xa8704e, 0xb8946a, 0x6e4a3e],
            Self::Palazzo => &[0xd4b88c, 0xc9a888, 0xd9d0bc, 0xc49478, 0xb9b4a4],
            Self::Gabled => &[0x8c4634, 0x5c4038, 0xa45c3e, 0x4a4c52, 0xd8cdb4, 0x7a3c34],
            Self::Modern => &[0xdcdad2, 0xb4b2ac, 0x8a8d90, 0xc4a888, 0xa8745a],
        }
    }
}

/// The frontage of a variant that stands between two others.
pub(crate) fn width(variant: usize) -> f32 {
    let round = variant / Style::ALL.len();
    BAY * if Style::of(variant) == Style::Gabled { [3.0, 2.0, 3.0][round % 3] } else { [4.0, 5.0, 3.0, 6.0][round % 4] }
}

struct House {
    style: Style,
    storeys: usize,
    window: Window,
    shops: bool,
    fine: bool,
}

pub(super) fn house(shape: &mut Shape, dice: &mut Dice, variant: usize, corner: bool, fine: bool) {
    let style = Style::of(variant);
    let size = if corner { Vec2::splat(CORNER) } else { vec2(width(variant), DEPTH) };
    let house = House::roll(dice, style, corner, fine);
    let height = house.level(house.storeys) + 0.7;

    shape.block(WALL, [0.0; 3], [size.x, height, size.y]);
    let mitre = f32::from(corner);
    shape.at([0.0, 0.0, size.y / 2.0], 0.0, |shape| house.front(shape, dice, size.x, [0.0, mitre], !corner));
    if corner {
        shape.at([size.x / 2.0, 0.0, 0.0], FRAC_PI_2, |shape| house.front(shape, dice, size.y, [1.0, 0.0], false));
    } else {
        shape.at([0.0, 0.0, -size.y / 2.0], PI, |shape| house.back(shape, dice, size.x));
    }
    for angle in [-FRAC_PI_2, if corner { PI } else { FRAC_PI_2 }] {
        shape.at([0.0; 3], angle, |shape| {
            shape.at([0.0, 0.0, size.x / 2.0], 0.0, |shape| house.party_wall(shape, dice))
        });
    }
    shape.at([0.0, height, 0.0], 0.0, |shape| match style {
        Style::Boulevard => roof::mansard(shape, dice, size, corner, &house.window),
        Style::Gabled if !corner => roof::gabled(shape, dice, size, &house.window),
        Style::Stucco | Style::Gabled | Style::Palazzo => roof::tiled(shape, dice, size, corner),
        Style::Tenement | Style::Modern => roof::flat(shape, dice, size, style == Style::Tenement),
    });
    if corner && matches!(style, Style::Boulevard | Style::Palazzo | Style::Gabled) {
        let origin = [size.x / 2.0 - 2.6, height, size.y / 2.0 - 2.6];
        shape.at(origin, 0.0, |shape| roof::turret(shape, dice, &house.window));
    }
}

impl House {
    fn roll(dice: &mut Dice, style: Style, corner: bool, fine: bool) -> Self {
        let (least, size, hood, panes) = match style {
            Style::Boulevard => (4, vec2(1.25, 2.25), Hood::Cornice, [2, 3]),
            Style::Stucco => (3, vec2(1.1, 1.95), dice.pick(&[Hood::Lintel, Hood::None]), [2, 3]),
            Style::Tenement => (4, vec2(1.4, 2.0), dice.pick(&[Hood::Lintel, Hood::Lintel, Hood::Arch]), [2, 2]),
            Style::Palazzo => (3, vec2(1.3, 2.0), Hood::Pediment, [2, 3]),
            Style::Gabled => (3, vec2(1.7, 2.15), Hood::Lintel, [3, 4]),
            Style::Modern => (5, vec2(2.5, 2.1), Hood::None, [3, 1]),
        };
        let pale = matte(dice.pick(&[0xe4dccb, 0xd9d0bc, 0xeae5d8]));
        let window = Window {
            size,
            hood,
            panes,
            trim: if style == Style::Boulevard { WALL.shaded(1.0) } else { pale },
            sash: matte(dice.pick(if style == Style::Modern { &[0x2e3134] } else { &[0xe8e6de, 0xe8e6de, 0x3a3530] })),
            shutters: (style == Style::Stucco).then(|| matte(dice.pick(&[0x48684c, 0x6b4a34, 0x5c7c8c, 0x8c9480]))),
        };
        Self {
            style,
            storeys: least + dice.below(3),
            window,
            shops: corner || style == Style::Modern || dice.chance(0.65),
            fine,
        }
    }

    /// The floor level of an upper storey.
    fn level(&self, storey: usize) -> f32 {
        GROUND_FLOOR + STOREY * storey as f32
    }

    fn front(&self, shape: &mut Shape, dice: &mut Dice, width: f32, mitres: [f32; 2], terraced: bool) {
        let (trim, top) = (self.window.trim, self.level(self.storeys));
        self.ground_floor(shape, dice, width);
        facade::band(shape, trim, width, GROUND_FLOOR, mitres);
        for storey in 0..self.storeys {
            self.storey(shape, dice, width, storey);
            if storey > 0 && matches!(self.style, Style::Boulevard | Style::Modern) {
                facade::band(shape, trim, width, self.level(storey), mitres);
            }
        }
        match self.style {
            Style::Modern => facade::band(shape, trim, width, top + 0.5, mitres),
            Style::Gabled if terraced => facade::band(shape, trim, width, top + 0.5, mitres),
            _ => facade::cornice(shape, trim, width, top + 0.7, mitres),
        }
        match self.style {
            Style::Palazzo => {
                let piers = spaced(width, BAY).map(|x| x + BAY / 2.0).chain([-width / 2.0]);
                for x in piers.map(|x| x.clamp(0.38 - width / 2.0, width / 2.0 - 0.38)) {
                    facade::pilaster(shape, trim, x, GROUND_FLOOR - 0.05, top + 0.1);
                }
            }
            Style::Tenement if terraced => self.fire_escape(shape, width / 2.0 - BAY),
            Style::Stucco | Style::Gabled => self.quoins(shape, width),
            _ => {}
        }
    }

    fn ground_floor(&self, shape: &mut Shape, dice: &mut Dice, width: f32) {
        if self.fine && self.style != Style::Modern {
            let paint = if self.style == Style::Palazzo { self.window.trim } else { WALL };
            facade::rustication(shape, dice, paint, width, GROUND_FLOOR - 0.3);
        }
        let door = dice.below((width / BAY).round() as usize);
        let (mut joinery, mut awning) = (IRON, false);
        for (bay, x) in spaced(width, BAY).enumerate() {
            if bay == 0 || bay == door + 1 {
                joinery = matte(dice.pick(&[0x24443a, 0x6e2226, 0x22344e, 0x26262a, 0x5a3c26, 0x2c5660, 0x8a6424]));
                awning = dice.chance(0.5);
            }
            if bay == door {
                facade::doorway(shape, x, self.window.trim, joinery.shaded(0.7));
            } else if self.shops {
                facade::shopfront(shape, dice, x, BAY, joinery, awning);
            } else {
                let window = Window { hood: Hood::Arch, size: vec2(1.4, 2.4), shutters: None, ..self.window };
                shape.at([0.0, 0.0, 0.05], 0.0, |shape| window.model(shape, dice, x, 1.2));
            }
        }
    }

    fn storey(&self, shape: &mut Shape, dice: &mut Dice, width: f32, storey: usize) {
        let (floor, last, trim) = (self.level(storey), storey + 1 == self.storeys, self.window.trim);
        let hood = match self.style {
            Style::Palazzo if last => Hood::Arch,
            Style::Palazzo if storey > 0 => Hood::Cornice,
            _ => self.window.hood,
        };
        let window = Window { hood, shutters: self.window.shutters.filter(|_| self.fine), ..self.window };
        let sill = floor + 2.65 - window.size.y;
        let iron = |shape: &mut Shape, length| facade::railing(shape, length, self.fine);
        let stone = |shape: &mut Shape, length| facade::balustrade(shape, trim, length, self.fine);
        let running = self.style == Style::Boulevard && (storey == 1 || last);
        if running {
            facade::balcony(shape, trim, [0.0, floor], vec2(width - 0.5, 0.85), iron);
        }
        for (bay, x) in spaced(width, BAY).enumerate() {
            window.model(shape, dice, x, sill);
            match self.style {
                Style::Boulevard if !running => shape.at([x, sill - 0.1, 0.22], 0.0, |shape| iron(shape, 1.6)),
                Style::Palazzo if storey == 0 => facade::balcony(shape, trim, [x, floor], vec2(2.3, 0.9), stone),
                Style::Stucco if (bay + storey).is_multiple_of(3) => {
                    facade::balcony(shape, trim, [x, floor], vec2(2.3, 0.9), iron)
                }
                Style::Stucco | Style::Gabled if self.fine && dice.chance(0.4) => facade::flowers(shape, dice, x, sill),
                Style::Modern if (bay + storey / 2).is_multiple_of(2) => {
                    facade::balcony(shape, trim, [x, floor], vec2(3.0, 1.5), iron);
                }
                _ => {}
            }
        }
    }

    fn back(&self, shape: &mut Shape, dice: &mut Dice, width: f32) {
        let window = Window { hood: Hood::Lintel, shutters: None, ..self.window };
        let balconies = dice.below(3);
        for (bay, x) in spaced(width, BAY).enumerate() {
            window.model(shape, dice, x, 1.2);
            for floor in (0..self.storeys).map(|storey| self.level(storey)) {
                window.model(shape, dice, x, floor + 2.65 - window.size.y);
                if bay % 3 == balconies {
                    let iron = |shape: &mut Shape, length| facade::railing(shape, length, self.fine);
                    facade::balcony(shape, window.trim, [x, floor], vec2(2.9, 1.2), iron);
                }
            }
        }
        shape.beam(
            palette::ZINC,
            [0.2 - width / 2.0, 0.0, 0.1],
            [0.2 - width / 2.0, self.level(self.storeys), 0.1],
            0.12,
        );
    }

    /// Flues and stair windows, which show where the neighbour is lower.
    fn party_wall(&self, shape: &mut Shape, dice: &mut Dice) {
        let (side, top) = (dice.pick(&[-1.0, 1.0]), self.level(self.storeys));
        for x in [1.5, 4.2] {
            let (flue, height) = (WALL.shaded(dice.within(0.7..0.9)), dice.within(7.0..11.0));
            shape.block(flue, [side * x, top - height, 0.0], [dice.within(0.8..1.6), height + 0.4, 0.3]);
        }
        let window = Window { size: vec2(0.9, 1.4), hood: Hood::None, panes: [2, 1], shutters: None, ..self.window };
        for storey in self.storeys - 3..self.storeys {
            window.model(shape, dice, -side * 2.4, self.level(storey) + 1.2);
        }
    }

    fn quoins(&self, shape: &mut Shape, width: f32) {
        let courses = (STOREY * self.storeys as f32 / 0.45) as usize;
        for (course, side) in (0..courses).flat_map(|course| [(course, -1.0), (course, 1.0)]) {
            let length = [0.42, 0.26][course % 2];
            let base = [side * (width - length - 0.02) / 2.0, GROUND_FLOOR + 0.45 * course as f32, 0.02];
            shape.block(self.window.trim, base, [length, 0.41, 0.06]);
        }
    }

    fn fire_escape(&self, shape: &mut Shape, x: f32) {
        let steel = Paint::new(Surface::Matte, 0x33302e);
        for storey in 0..self.storeys {
            let floor = self.level(storey) + 0.15;
            let iron = |shape: &mut Shape, length| facade::railing(shape, length, self.fine);
            facade::balcony(shape, steel, [x, floor], vec2(5.2, 1.2), iron);
            if storey + 1 < self.storeys {
                for (z, rise) in [(0.35, 0.0), (0.9, 0.0), (0.9, 0.85)] {
                    shape.beam(steel, [x - 1.6, floor + rise, z], [x + 1.6, floor + STOREY + rise, z], 0.07);
                }
                for t in spaced(1.0, 0.07) {
                    shape.block(steel, [x + 3.2 * t, floor + STOREY * (t + 0.5), 0.625], [0.22, 0.03, 0.55]);
                }
            }
        }
    }
}
