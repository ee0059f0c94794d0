//! Cars and boats, as keyframed animation.
//!
//! All the lights change together. Each queue moves up one block while the crossing streets wait, so no two cars meet.

use std::{
    f64::consts::{FRAC_PI_2, PI},
    ops::Range,
};

use cairn_meshlet::{
    Triangles,
    model::{Attachment, Instance, Interpolation, Model, Node, Property, Track},
};
use glam::{DAffine3, DQuat, DVec3, Vec4};

use crate::{
    dice::Dice,
    grid::{self, Axis, COLUMNS, RIVER_LEVEL, RIVER_ROW, RIVER_WIDTH, ROWS, STREET},
    layout::{CAR_TINTS, tint},
    pieces::{Catalogue, Kind},
};

/// Seconds from one green light to the next.
const CYCLE: f32 = 20.0;
/// The share of a cycle that a car spends moving. It clears the junction in the first half of the cycle.
const MOVING: f32 = 0.75;
const KEYS_PER_CYCLE: usize = 32;
/// From the centre line to the middle of a lane.
const LANE: f32 = 2.0;
/// In metres a second.
const BOAT_SPEED: f32 = 3.5;

/// Adds vehicles to the streets and river of the central `blocks` by `blocks`.
pub(crate) fn add(model: &mut Model<Triangles>, catalogue: &Catalogue, dice: Dice, blocks: u32) {
    let zone = grid::centred(blocks);
    if zone.len() < 2 {
        return;
    }
    let mut traffic = Traffic { model, catalogue, dice };
    traffic.cars(&zone, (&ROWS, &COLUMNS), [(0.0, 1.0, 1.0), (PI, -1.0, -1.0)], 0.0);
    traffic.cars(&zone, (&COLUMNS, &ROWS), [(FRAC_PI_2, 1.0, -1.0), (-FRAC_PI_2, -1.0, 1.0)], 0.5);
    traffic.boats(&zone);
    for (instance, transform) in model.animation.pose(0.0) {
        model.instances[instance as usize].transform = transform;
    }
}

struct Traffic<'a> {
    model: &'a mut Model<Triangles>,
    catalogue: &'a Catalogue,
    dice: Dice,
}

impl Traffic<'_> {
    /// Each way is a heading, and the signs that take `along` to the cars' forward and `across` to their left.
    fn cars(&mut self, zone: &Range<i32>, (along, across): (&Axis, &Axis), ways: [(f64, f32, f32); 2], phase: f32) {
        for (heading, forward, left) in ways {
            let stop = |block| forward * along.centre(block) + along.size(block) / 2.0 - 3.5;
            let mut stops: Vec<_> = zone.clone().map(stop).collect();
            stops.sort_by(f32::total_cmp);
            for first in 0..stops.len() - 1 {
                let node = self.node(heading, queue_track(&stops, first as f32 + phase));
                for street in zone.start + 1..zone.end {
                    self.queue(node, left * across.street(street) - LANE);
                }
            }
        }
    }

    fn queue(&mut self, node: u32, x: f32) {
        let mut gap = 0.0;
        while gap < 14.0 && self.dice.chance(0.66) {
            let (kind, length, color) = match gap == 0.0 && self.dice.chance(0.08) {
                true => (Kind::Bus, 12.0, 0xb82c24),
                false => (Kind::Car, self.dice.within(6.0..8.0), self.dice.pick(&CAR_TINTS)),
            };
            let x = x + self.dice.within(-0.25..0.25);
            self.vehicle(kind, color, node, DVec3::new(x.into(), 0.0, f64::from(-gap - length / 2.0)));
            gap += length;
        }
    }

    fn boats(&mut self, zone: &Range<i32>) {
        if !zone.contains(&RIVER_ROW) {
            return;
        }
        let length = COLUMNS.street(zone.end) - COLUMNS.street(zone.start) - STREET;
        let (boats, period) = (zone.len().div_ceil(2), length / BOAT_SPEED);
        for (way, boat) in [-1.0, 1.0].into_iter().flat_map(|way| (0..boats).map(move |boat| (way, boat))) {
            let start = (boat as f32 + self.dice.within(0.1..0.7)) / boats as f32;
            let wrap = (1.0 - start) * period;
            let keys = [(0.0, start), (wrap - JUMP, 1.0), (wrap, 0.0), (period, start)];
            let node = self.node(FRAC_PI_2 * way, track(period, keys.map(|(time, t)| (time, (t - 0.5) * length))));
            let x = -way * f64::from(ROWS.centre(RIVER_ROW)) - f64::from(RIVER_WIDTH) / 3.0;
            let color = self.dice.pick(&[0x24385c, 0xe0ded6, 0x7c2424]);
            self.vehicle(Kind::Boat, color, node, DVec3::new(x, RIVER_LEVEL.into(), 0.0));
        }
    }

    fn node(&mut self, heading: f64, track: Track) -> u32 {
        let animation = &mut self.model.animation;
        animation.nodes.push(Node {
            parent: None,
            base: DAffine3::from_rotation_y(heading),
            translation: Property::Track(animation.tracks.len() as u32),
            rotation: Property::Fixed(DQuat::IDENTITY),
            scale: Property::Fixed(DVec3::ONE),
        });
        animation.tracks.push(track);
        animation.nodes.len() as u32 - 1
    }

    fn vehicle(&mut self, kind: Kind, color: u32, node: u32, place: DVec3) {
        let mesh = self.catalogue.number(kind, self.dice.below(self.catalogue.variants(kind)));
        let (instance, offset) = (self.model.instances.len() as u32, DAffine3::from_translation(place));
        self.model.animation.attachments.push(Attachment { instance, node, offset });
        self.model.instances.push(Instance { transform: offset, mesh, tint: tint(color), dynamic: true });
    }
}

/// The seconds that a vehicle takes to return from the end of its route to the start.
const JUMP: f32 = 1e-3;

/// The track of a queue that is `lead` cycles into its journey from stop to stop.
fn queue_track(stops: &[f32], lead: f32) -> Track {
    let legs = stops.len() - 1;
    let (count, lead) = (legs * KEYS_PER_CYCLE, (lead * KEYS_PER_CYCLE as f32) as usize);
    let keys = (0..=count).flat_map(|key| {
        let (time, step) = (CYCLE * key as f32 / KEYS_PER_CYCLE as f32, (key + lead) % count);
        let leg = step / KEYS_PER_CYCLE;
        let t = ((step % KEYS_PER_CYCLE) as f32 / KEYS_PER_CYCLE as f32 / MOVING).min(1.0);
        let distance = stops[leg] + (stops[leg + 1] - stops[leg]) * t * t * (3.0 - 2.0 * t);
        (step == 0 && key > 0).then_some((time - JUMP, stops[legs])).into_iter().chain([(time, distance)])
    });
    track(CYCLE * legs as f32, keys)
}

/// A track along +z, from times and distances.
fn track(period: f32, keys: impl IntoIterator<Item = (f32, f32)>) -> Track {
    let (times, values) = keys.into_iter().map(|(time, distance)| (time, Vec4::Z * distance)).unzip();
    Track { period, times, values, interpolation: Interpolation::Linear }
}
