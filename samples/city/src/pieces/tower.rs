//! Office and residential towers: a podium, then tiers that step back, then a crown.

use glam::{Vec2, Vec3, vec3};

use super::{facade, roof};
use crate::{
    dice::Dice,
    palette::{self, COPPER, Paint, Surface, WALL, ZINC, matte},
    shape::{Shape, circle, offset, rectangle, rounded, spaced},
};

/// The side of the square that holds any tower.
pub(crate) const PLOT: f32 = 32.0;
/// Variants grow taller with their number.
pub(super) const VARIANTS: usize = 25;
const STOREY: f32 = 3.8;
const PODIUM: f32 = 9.0;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Stone piers and many setbacks.
    Deco,
    /// A glass skin on thin mullions.
    Curtain,
    /// Rounded, with a balcony around every floor.
    Terraced,
    /// A concrete grid.
    Framed,
    /// A glass drum in a diagonal lattice.
    Lattice,
}

fn style(variant: usize) -> Style {
    [Style::Framed, Style::Terraced, Style::Deco, Style::Lattice, Style::Curtain][variant % 5]
}

/// The colours that an instance's stone or glass may take.
pub(crate) fn tints(variant: usize) -> &'static [u32] {
    match style(variant) {
        Style::Deco => &[0xcdbd9f, 0xb89a7c, 0xa87a5e, 0xc4c0b4],
        Style::Framed | Style::Terraced => &[0xdcdad2, 0xc8beac, 0x9a9690, 0xb08c74, 0x5a5a5e],
        Style::Curtain | Style::Lattice => &[0x7ea2c4, 0x80aca8, 0xa4b2bc, 0x5c7ca4, 0xb49c7c, 0x66747e],
    }
}

pub(super) fn tower(shape: &mut Shape, dice: &mut Dice, variant: usize) {
    let style = style(variant);
    let storeys = 9.0 + 46.0 * (variant as f32 / (VARIANTS - 1) as f32).powf(1.5);
    let (width, depth) = (dice.within(25.0..29.0), dice.within(21.0..28.0));
    let (mut plan, tiers): (Vec<Vec2>, &[f32]) = match style {
        Style::Deco => (rectangle(width, depth).into(), &[0.45, 0.3, 0.17, 0.1]),
        Style::Framed => (rectangle(width, depth).into(), dice.pick(&[&[1.0][..], &[0.7, 0.3]])),
        Style::Curtain => {
            (rounded(width, depth, dice.within(3.0..6.0), 1), dice.pick(&[&[1.0][..], &[0.6, 0.28, 0.12]]))
        }
        Style::Terraced => (rounded(width - 2.0, depth - 2.0, 7.0, 4), &[0.85, 0.15]),
        Style::Lattice => (circle(width / 2.0, 20).collect(), &[0.9, 0.1]),
    };
    podium(shape, dice);
    let mut y = PODIUM;
    for (tier, share) in tiers.iter().enumerate() {
        if tier > 0 {
            plan = offset(&plan, -dice.within(1.5..2.3)).collect();
        }
        let storeys = (storeys * share).ceil() as usize;
        shape.at([0.0, y, 0.0], 0.0, |shape| self::tier(shape, dice, style, &plan, storeys));
        y += STOREY * storeys as f32;
    }
    shape.at([0.0, y, 0.0], 0.0, |shape| crown(shape, dice, style, &plan, variant > VARIANTS / 2));
}

fn podium(shape: &mut Shape, dice: &mut Dice) {
    let stone = matte(dice.pick(&[0xb8b0a0, 0x8a8580, 0x5a5652, 0xc8c2b6]));
    let plan = rectangle(PLOT - 2.0, PLOT - 2.0);
    shape.sweep(stone, &plan, &[[0.0, 0.0], [0.0, 7.6], [0.6, 7.6], [0.6, 9.6], [0.2, 9.6], [0.2, PODIUM]]);
    shape.along(&plan, |shape, length| {
        for x in spaced(length, 3.75) {
            let joinery = matte(0x2a2c2e);
            facade::shopfront(shape, dice, x, 3.75, joinery, false);
            shape.pane(palette::window(dice), [x - 1.5, 4.3], [x + 1.5, 7.2], 0.05);
            shape.block(stone, [x + 1.875, 0.0, 0.2], [0.5, 7.7, 0.5]);
        }
    });
}

fn tier(shape: &mut Shape, dice: &mut Dice, style: Style, plan: &[Vec2], storeys: usize) {
    let height = STOREY * storeys as f32;
    let glazed = matches!(style, Style::Curtain | Style::Lattice);
    let skin = Paint::new(Surface::Mirror, 0xffffff);
    let steel = matte(dice.pick(&[0xc4c8cc, 0x3c4248, 0xdcdcd8]));
    let trim = if glazed { steel } else { WALL };
    let floors = || (0..storeys).map(|storey| STOREY * storey as f32);

    let shell: Vec<_> = floors().step_by(4).chain([height]).map(|y| [0.0, y]).collect();
    shape.sweep(if glazed { skin } else { WALL.shaded(0.7) }, plan, &shell);
    shape.sweep(trim, plan, &[[0.62, height - 0.5], [0.62, height + 1.1], [-0.1, height + 1.1], [-0.1, height + 0.1]]);
    shape.face(matte(0x6e6c68), plan.iter().map(|p| vec3(p.x, height + 0.25, p.y)));
    for y in floors() {
        let (paint, out, rise) = match style {
            Style::Deco => continue,
            Style::Curtain | Style::Lattice => (skin.shaded(0.55), 0.1, 0.9),
            Style::Framed => (WALL, 0.36, 1.0),
            Style::Terraced => (WALL, 1.5, 1.1),
        };
        let ring = |[out, y]: [f32; 2]| offset(plan, out).map(move |p| vec3(p.x, y, p.y));
        let profile = [[-0.01, y - 0.1], [out, y - 0.1], [out, y + rise], [-0.01, y + rise]];
        shape.sleeve(paint, plan.len(), profile.into_iter().flat_map(ring));
    }

    let busy: Vec<_> = floors().map(|_| dice.pick(&[0.05, 0.15, 0.3, 0.75])).collect();
    let lit = dice.pick(&[Surface::CoolWindow, Surface::WarmWindow]);
    shape.along(plan, |shape, length| {
        let bays = spaced(length, if glazed { 2.2 } else { 2.7 });
        let half = length / bays.clone().count() as f32 / 2.0;
        for x in bays {
            for (y, &busy) in floors().zip(&busy) {
                let (margin, on) = (if glazed { 0.0 } else { 0.3 }, dice.chance(busy));
                let paint = match (glazed, on) {
                    (true, true) => Paint::new(Surface::LitMirror, 0xffffff),
                    (true, false) => skin,
                    (false, _) => Paint::new(if on { lit } else { Surface::Glass }, 0xffffff),
                };
                let (low, high) = ([x - half + margin, y + 1.15], [x + half - margin, y + STOREY - 0.35]);
                shape.pane(paint.shaded(dice.within(0.72..1.0)), low, high, 0.05);
                if !glazed {
                    shape.cuboid(matte(0x34363a), [x - 0.04, low[1], 0.0], [x + 0.04, high[1], 0.12]);
                }
            }
            let (width, depth) = if glazed { (0.06, 0.22) } else { (0.32, 0.5) };
            let x = x - half;
            let ring = |&[_, y]: &[f32; 2]| {
                [
                    vec3(x - width, y, -0.1),
                    vec3(x - width, y, depth),
                    vec3(x + width, y, depth),
                    vec3(x + width, y, -0.1),
                ]
            };
            shape.loft(trim, 4, shell.iter().flat_map(ring));
        }
    });
    if style == Style::Lattice {
        lattice(shape, steel, plan, storeys);
    }
}

/// Helices that wind both ways around a tier, one corner a storey.
fn lattice(shape: &mut Shape, paint: Paint, plan: &[Vec2], storeys: usize) {
    let corners: Vec<_> = offset(plan, 0.4).collect();
    for (start, turn) in (0..plan.len()).step_by(4).flat_map(|start| [(start, 1), (start, plan.len() - 1)]) {
        let point = |storey: usize| {
            let p = corners[(start + turn * storey) % plan.len()];
            (vec3(p.x, STOREY * storey as f32, p.y), if turn == 1 { 0.42 } else { 0.38 })
        };
        shape.tube(paint, 4, &(0..=storeys).map(point).collect::<Vec<_>>());
    }
}

fn crown(shape: &mut Shape, dice: &mut Dice, style: Style, plan: &[Vec2], tall: bool) {
    let room = plan.iter().map(|p| p.abs()).fold(Vec2::ZERO, Vec2::max).min_element();
    let mut top = 4.5;
    if style == Style::Deco {
        top = room * 2.4;
        let profile = [[-0.6, 0.0], [-0.6, 2.5], [-room * 0.45, top * 0.45], [0.3 - room, top]];
        shape.sweep(dice.pick(&[COPPER, ZINC, matte(0x9a7a44)]), plan, &profile);
        for p in plan {
            shape.lathe(WALL, [p.x * 0.95, 0.0, p.y * 0.95], 4, &[[1.1, 0.0], [1.1, 3.0], [0.0, 6.5]]);
        }
    } else {
        let plant = rectangle(room, room * 0.8);
        let louvres = (0..9).flat_map(|slat| [[0.15, 0.5 * slat as f32], [0.0, 0.5 * (slat + 1) as f32]]);
        shape.sweep(ZINC, &plant, &louvres.collect::<Vec<_>>());
        for (x, side) in spaced(room, 2.6).flat_map(|x| [(x, -1.0), (x, 1.0)]) {
            roof::air_conditioner(shape, [x, 0.2, side * room * 0.62], dice.within(1.2..1.6));
        }
    }
    if tall {
        let height = dice.within(14.0..34.0);
        let mast = [[0.7, -2.0], [0.5, 0.3 * height], [0.28, 0.32 * height], [0.1, height]];
        shape.lathe(matte(0xd0d0cc), [0.0, top, 0.0], 6, &mast);
        shape.ball(Paint::new(Surface::RedLight, 0xffffff), Vec3::Y * (top + height), Vec3::splat(0.45), 6);
    }
}
