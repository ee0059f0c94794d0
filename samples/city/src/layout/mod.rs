//! Decides what each block holds, and places its instances.

mod buildings;
mod country;
mod park;
mod streets;

use std::f32::consts::FRAC_PI_2;

use cairn_meshlet::model::Instance;
use glam::{Affine3A, IVec2, Quat, Vec2, Vec3, ivec2, vec2};
use rayon::prelude::*;

use crate::{
    dice::Dice,
    grid::{self, COLUMNS, RIVER_ROW, ROWS},
    pieces::{Catalogue, Kind},
};

pub(crate) use streets::CAR_TINTS;

/// A city at least this wide has a ragged, round edge. A smaller one is square.
const ROUND_FROM: u32 = 12;

/// How many blocks across the middle of a city are sure to have streets.
pub(crate) fn core(blocks: u32) -> u32 {
    if blocks < ROUND_FROM { blocks } else { blocks * 7 / 10 }
}

/// Everything that stands still.
pub(crate) fn place(catalogue: &Catalogue, dice: Dice, blocks: u32) -> Vec<Instance> {
    let with_country = blocks + 2 * (blocks / 2).min(20);
    let mut instances = Vec::new();
    for row in grid::centred(with_country) {
        instances.par_extend(grid::centred(with_country).into_par_iter().flat_map_iter(|column| {
            let mut site = Site::new(catalogue, dice, ivec2(column, row));
            site.fill(blocks);
            site.instances
        }));
    }
    let mut site = Site::new(catalogue, dice, IVec2::ZERO);
    site.horizon(COLUMNS.street(grid::centred(with_country).end));
    instances.append(&mut site.instances);
    instances
}

/// One block being filled. Positions are in `frame`, which starts at the block's middle.
struct Site<'a> {
    catalogue: &'a Catalogue,
    /// The same for every block, for decisions that neighbours share.
    city: Dice,
    dice: Dice,
    cell: IVec2,
    size: Vec2,
    frame: Affine3A,
    instances: Vec<Instance>,
}

/// The instance that was just placed, to adjust.
struct Placed<'a>(&'a mut Instance);

impl Placed<'_> {
    fn scale(self, scale: Vec3) -> Self {
        self.0.transform.matrix3 *= glam::DMat3::from_diagonal(scale.as_dvec3());
        self
    }

    fn tint(self, hex: u32) -> Self {
        self.0.tint = tint(hex);
        self
    }
}

/// An opaque tint from `0xRRGGBB`.
pub(crate) fn tint(hex: u32) -> [u8; 4] {
    (hex << 8 | 0xff).to_be_bytes()
}

impl<'a> Site<'a> {
    fn new(catalogue: &'a Catalogue, city: Dice, cell: IVec2) -> Self {
        Self {
            catalogue,
            city,
            dice: city.branch(cell.x).branch(cell.y),
            cell,
            size: vec2(COLUMNS.size(cell.x), ROWS.size(cell.y)),
            frame: Affine3A::from_translation(Vec3::new(COLUMNS.centre(cell.x), 0.0, ROWS.centre(cell.y))),
            instances: Vec::new(),
        }
    }

    fn fill(&mut self, blocks: u32) {
        if !self.is_urban(self.cell, blocks) {
            return self.countryside();
        }
        if self.cell.y == RIVER_ROW {
            return self.river(!self.is_urban(self.cell + IVec2::X, blocks));
        }
        self.put(Kind::Block, COLUMNS.class(self.cell.x) * ROWS.sizes.len() + ROWS.class(self.cell.y), [0.0; 3], 0.0);
        self.sides(Self::pavement);
        let (roll, downtown) = (self.dice.unit(), self.downtown());
        match self.cell.to_array() {
            [0, 0] => self.park(true),
            [0, -1] => self.palace(),
            [2, -1] => self.church(),
            _ if self.is_old_town() => self.terraces(),
            _ if roll < 2.2 * downtown - 0.25 => self.towers(downtown),
            _ if roll > 0.96 => self.park(false),
            _ if roll > 0.935 => self.church(),
            _ => self.terraces(),
        }
    }

    fn is_urban(&self, cell: IVec2, blocks: u32) -> bool {
        let range = grid::centred(blocks);
        let reach = (cell.as_vec2() + 0.5).abs() / (blocks as f32 / 2.0);
        let edge = 0.95 + 0.2 * self.city.branch(1).noise(cell.as_vec2() / 3.5);
        let inside = blocks < ROUND_FROM || reach.powf(3.0).element_sum() < edge.powi(3);
        inside && range.contains(&cell.x) && range.contains(&cell.y)
    }

    /// The named cameras stand in the old town, so it has no towers, and no modern houses.
    fn is_old_town(&self) -> bool {
        self.cell.abs().max_element() <= 2
    }

    /// From 0 to 1: how tall this part of the city is. There is one centre north of the park, and lesser ones afar.
    fn downtown(&self) -> f32 {
        let cell = self.cell.as_vec2();
        let centre = (-((cell - vec2(-0.5, -6.0)) / vec2(4.2, 3.0)).length_squared()).exp();
        let lesser = (self.city.branch(2).noise(cell / 4.0) - 0.7) * 2.0;
        centre.max(lesser * ((cell.length() - 8.0) / 3.0).clamp(0.0, 1.0))
    }

    /// Calls `side` with each side's length, in a frame with x along the building line and z towards the street.
    fn sides(&mut self, mut side: impl FnMut(&mut Self, usize, f32)) {
        let centre = self.frame;
        for index in 0..4 {
            let (length, depth) = if index % 2 == 0 { (self.size.x, self.size.y) } else { (self.size.y, self.size.x) };
            let turn = Affine3A::from_rotation_y(FRAC_PI_2 * index as f32);
            self.frame = centre * turn * Affine3A::from_translation(Vec3::Z * depth / 2.0);
            side(self, index, length);
        }
        self.frame = centre;
    }

    fn put(&mut self, kind: Kind, variant: usize, position: [f32; 3], angle: f32) -> Placed<'_> {
        let local = Affine3A::from_rotation_translation(Quat::from_rotation_y(angle), position.into());
        // Far from the origin, only doubles keep neighbours flush.
        let transform = self.frame.as_daffine3() * local.as_daffine3();
        Placed(self.instances.push_mut(Instance::new(self.catalogue.number(kind, variant), transform)))
    }

    /// Places any variant, facing any way.
    fn scatter(&mut self, kind: Kind, position: [f32; 3]) -> Placed<'_> {
        let (variant, angle) = (self.variant(kind), self.dice.within(0.0..4.0 * FRAC_PI_2));
        self.put(kind, variant, position, angle)
    }

    fn variant(&mut self, kind: Kind) -> usize {
        self.dice.below(self.catalogue.variants(kind))
    }

    /// One of the colours, a little lighter or darker.
    fn shade(&mut self, choices: &[u32]) -> u32 {
        let (color, light) = (self.dice.pick(choices), self.dice.within(0.9..1.05));
        u32::from_be_bytes(color.to_be_bytes().map(|channel| (f32::from(channel) * light) as u8))
    }
}
