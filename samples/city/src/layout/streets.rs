//! What lines the streets and the river.

use std::{f32::consts::FRAC_PI_2, ops::Range};

use glam::{Vec3, vec3};

use super::Site;
use crate::{
    grid::{COLUMNS, KERB, PAVEMENT, RIVER_LEVEL, STREET},
    pieces::{Kind, ground::REACH, tree::BROAD},
    shape::spaced,
};

pub(crate) const CAR_TINTS: [u32; 12] = [
    0xe4e4e0, 0xe4e4e0, 0x1e2022, 0x1e2022, 0xa4a8ac, 0xa4a8ac, 0x54585e, 0xa02424, 0x24447c, 0x2c5444, 0xe0ac28,
    0x6c94b4,
];
pub(super) const LEAF_TINTS: [u32; 10] =
    [0x6c9440, 0x5c883c, 0x789c44, 0x648c44, 0x88a444, 0x548040, 0x709438, 0x6c9440, 0x80983c, 0xb0a03c];

impl Site<'_> {
    /// Fills the pavement and parking lane along one side.
    pub(super) fn pavement(&mut self, side: usize, length: f32) {
        // Both sides of a street agree on whether it is an avenue.
        let street = [self.cell.y + 1, self.cell.x + 1, self.cell.y, self.cell.x][side];
        let avenue = match (side % 2, street) {
            // The street camera looks up this one, where trees would hide the houses.
            (1, -1) => false,
            (_, -2..=2) => true,
            (axis, _) => self.city.branch(4 + axis as i32).branch(street).chance(0.7),
        };
        for (spot, x) in spaced(length - 6.0, 6.5).enumerate() {
            match spot % 4 {
                0 | 2 if avenue && self.dice.chance(0.9) => {
                    let (variant, size) = (self.dice.below(BROAD), self.dice.within(0.8..1.1));
                    let (tint, angle) = (self.shade(&LEAF_TINTS), self.dice.within(0.0..6.3));
                    self.put(Kind::Tree, variant, [x, KERB, 4.4], angle).scale(Vec3::splat(size)).tint(tint);
                }
                1 => _ = self.put(Kind::Lamp, 0, [x, KERB, 4.8], FRAC_PI_2),
                3 if self.dice.chance(0.35) => _ = self.put(Kind::Bench, 0, [x, KERB, 4.4], 2.0 * FRAC_PI_2),
                3 if self.dice.chance(0.4) => {
                    let tint = self.shade(&[0xe8e0cc, 0xa83430, 0x2c5c48]);
                    self.scatter(Kind::Table, [x, KERB, 3.9]).tint(tint);
                }
                _ => {}
            }
            if self.dice.chance(0.3) {
                let (variant, heading) = (self.variant(Kind::Person), self.dice.pick(&[-FRAC_PI_2, FRAC_PI_2]));
                let spot = [x + self.dice.within(-3.0..3.0), KERB, self.dice.within(1.4..2.8)];
                let size = self.dice.within(0.9..1.04);
                self.put(Kind::Person, variant, spot, heading).scale(Vec3::splat(size));
            }
        }
        self.put(Kind::Signal, 0, [2.0 - length / 2.0, KERB, 5.0], FRAC_PI_2);
        for x in spaced(length - 16.0, 6.0) {
            if self.dice.chance(0.45) {
                let (variant, tint) = (self.variant(Kind::Car), self.shade(&CAR_TINTS));
                let spot = [x + self.dice.within(-0.4..0.4), 0.0, PAVEMENT + self.dice.within(1.1..1.3)];
                self.put(Kind::Car, variant, spot, -FRAC_PI_2).tint(tint);
            }
        }
    }

    pub(super) fn tree(&mut self, position: [f32; 3], sizes: Range<f32>) {
        let (size, tint) = (self.dice.within(sizes), self.shade(&LEAF_TINTS));
        self.scatter(Kind::Tree, position).scale(Vec3::splat(size)).tint(tint);
    }

    /// A stretch of river between quays, with the bridge to its west, and to its east if it is the `last`.
    pub(super) fn river(&mut self, last: bool) {
        let pitch = self.size.x + STREET;
        self.put(Kind::Ripples, 0, [0.0, RIVER_LEVEL, 0.0], 0.0).scale(vec3(pitch / REACH, 1.0, 1.0));
        self.sides(|site, side, length| {
            if side % 2 == 0 {
                site.put(Kind::Quay, COLUMNS.class(site.cell.x), [0.0; 3], 0.0);
                site.pavement(side, length);
            }
        });
        for street in 0..=i32::from(last) {
            let (x, steel) = (pitch * (street as f32 - 0.5), (self.cell.x + street).rem_euclid(3) == 2);
            let tint = self.shade(&[0x4c8070, 0x9c4434, 0x54708c]);
            self.put(Kind::Bridge, steel.into(), [x, 0.0, 0.0], 0.0).tint(tint);
            for (side, z) in spaced(56.0, 18.7).flat_map(|z| [(-1.0, z), (1.0, z)]) {
                self.put(Kind::Lamp, 0, [x + side * 11.0, KERB, z], FRAC_PI_2);
            }
        }
    }
}
