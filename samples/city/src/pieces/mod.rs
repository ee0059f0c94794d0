//! The catalogue of meshes that the city is assembled from.

mod clay;
mod facade;
mod figure;
pub(crate) mod furniture;
pub(crate) mod ground;
pub(crate) mod house;
mod landmark;
mod roof;
pub(crate) mod tower;
pub(crate) mod tree;
mod vehicle;

use cairn_meshlet::{
    Triangles,
    model::{Instance, ModelMesh},
};
use glam::vec2;
use rayon::prelude::*;

use crate::{
    dice::Dice,
    grid::{COLUMNS, ROWS},
    palette::WATER,
    shape::Shape,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    House,
    CornerHouse,
    Tower,
    Palace,
    Church,
    Tree,
    Shrub,
    Wood,
    Person,
    Statue,
    Cow,
    Horns,
    Car,
    Bus,
    Boat,
    Lamp,
    Signal,
    Bench,
    Table,
    Fountain,
    Fence,
    Block,
    Quay,
    Bridge,
    Lawns,
    Plot,
    Land,
    Water,
    Ripples,
    Hill,
}

/// Each kind, in order, with its number of variants in a full city and in a tiny one.
const KINDS: [(Kind, usize, usize); 30] = [
    (Kind::House, 42, 6),
    (Kind::CornerHouse, 12, 3),
    (Kind::Tower, tower::VARIANTS, 5),
    (Kind::Palace, 1, 1),
    (Kind::Church, 2, 1),
    (Kind::Tree, tree::BROAD + 2, 2),
    (Kind::Shrub, 4, 2),
    (Kind::Wood, 2, 1),
    (Kind::Person, 12, 2),
    (Kind::Statue, 2, 2),
    (Kind::Cow, 2, 2),
    (Kind::Horns, 2, 2),
    (Kind::Car, 5, 2),
    (Kind::Bus, 1, 1),
    (Kind::Boat, 1, 1),
    (Kind::Lamp, 2, 2),
    (Kind::Signal, 1, 1),
    (Kind::Bench, 1, 1),
    (Kind::Table, 1, 1),
    (Kind::Fountain, 1, 1),
    (Kind::Fence, 1, 1),
    (Kind::Block, 6, 6),
    (Kind::Quay, 3, 3),
    (Kind::Bridge, 2, 2),
    (Kind::Lawns, 1, 1),
    (Kind::Plot, 1, 1),
    (Kind::Land, 1, 1),
    (Kind::Water, 1, 1),
    (Kind::Ripples, 1, 1),
    (Kind::Hill, 3, 1),
];

/// Numbers every variant of every kind, so that the city can be laid out before any mesh exists.
pub(crate) struct Catalogue {
    pieces: Vec<(Kind, usize)>,
    /// Where each kind starts among the pieces, and where the last ends.
    starts: Vec<usize>,
    fine: bool,
}

impl Catalogue {
    /// A catalogue that is not `fine` has fewer variants, with less detail.
    pub(crate) fn new(fine: bool) -> Self {
        let (mut pieces, mut starts) = (Vec::new(), vec![0]);
        for (index, (kind, full, tiny)) in KINDS.into_iter().enumerate() {
            assert_eq!(kind as usize, index, "{kind:?} is out of order");
            pieces.extend((0..if fine { full } else { tiny }).map(|variant| (kind, variant)));
            starts.push(pieces.len());
        }
        Self { pieces, starts, fine }
    }

    pub(crate) fn variants(&self, kind: Kind) -> usize {
        self.starts[kind as usize + 1] - self.starts[kind as usize]
    }

    /// The number of a piece. Variants wrap around.
    pub(crate) fn number(&self, kind: Kind, variant: usize) -> u32 {
        (self.starts[kind as usize] + variant % self.variants(kind)) as u32
    }

    pub(crate) fn kind(&self, instance: &Instance) -> Kind {
        self.pieces[instance.mesh as usize].0
    }

    /// Models the pieces that the instances use, and renumbers the instances to match.
    pub(crate) fn model(&self, dice: Dice, instances: &mut [Instance]) -> Vec<ModelMesh<Triangles>> {
        let mut used = vec![false; self.pieces.len()];
        instances.iter().for_each(|instance| used[instance.mesh as usize] = true);
        let kept: Vec<_> = (0..used.len()).filter(|&piece| used[piece]).collect();
        instances.par_iter_mut().for_each(|instance| {
            instance.mesh = kept.partition_point(|&piece| piece < instance.mesh as usize) as u32;
        });
        kept.par_iter().with_max_len(1).map(|&piece| self.mesh(dice, self.pieces[piece])).collect()
    }

    fn mesh(&self, dice: Dice, (kind, variant): (Kind, usize)) -> ModelMesh<Triangles> {
        let (mut modelled, fine) = (Shape::default(), self.fine);
        let (shape, dice) = (&mut modelled, &mut dice.branch(kind as i32).branch(variant as i32));
        match kind {
            Kind::House | Kind::CornerHouse => house::house(shape, dice, variant, kind == Kind::CornerHouse, fine),
            Kind::Tower => tower::tower(shape, dice, variant),
            Kind::Palace => landmark::palace(shape, dice, fine),
            Kind::Church => landmark::church(shape, dice),
            Kind::Tree => tree::tree(shape, dice, variant, fine),
            Kind::Shrub => tree::shrub(shape, dice, variant),
            Kind::Wood => tree::wood(shape, dice, fine),
            Kind::Person => figure::person(shape, dice, fine),
            Kind::Statue => figure::statue(shape, dice, variant, fine),
            Kind::Cow => figure::cow(shape, variant, fine),
            Kind::Horns => figure::horns(shape, variant),
            Kind::Car => vehicle::car(shape, variant),
            Kind::Bus => vehicle::bus(shape),
            Kind::Boat => vehicle::boat(shape),
            Kind::Lamp => furniture::lamp(shape, variant),
            Kind::Signal => furniture::signal(shape),
            Kind::Bench => furniture::bench(shape),
            Kind::Table => furniture::table(shape),
            Kind::Fountain => furniture::fountain(shape, fine),
            Kind::Fence => furniture::fence(shape),
            Kind::Block => ground::block(shape, dice, vec2(COLUMNS.sizes[variant / 2], ROWS.sizes[variant % 2]), fine),
            Kind::Quay => ground::quay(shape, dice, COLUMNS.sizes[variant], fine),
            Kind::Bridge => ground::bridge(shape, variant, fine),
            Kind::Lawns => ground::lawns(shape, *dice),
            Kind::Plot => ground::plot(shape),
            Kind::Land => ground::land(shape),
            Kind::Water => shape.patch(WATER, [-0.5; 2], [0.5; 2], 0.0),
            Kind::Ripples => ground::ripples(shape, dice, fine),
            Kind::Hill => ground::hill(shape, *dice, fine),
        }
        let (triangles, surfaces) = modelled.finish();
        let materials = surfaces.into_iter().map(|surface| surface as u32).collect();
        ModelMesh::new(format!("{kind:?} {variant}"), triangles, materials)
    }
}
