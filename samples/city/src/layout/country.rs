//! Fields and woods around the city, and land out to the horizon.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, vec3};

use super::{Site, streets::LEAF_TINTS};
use crate::{
    grid::{RIVER_LEVEL, RIVER_ROW, RIVER_WIDTH, ROWS, STREET},
    pieces::{Kind, ground::HILL, tree::WOOD},
    shape::spaced,
};

/// The level of the bare land, far enough below roads and fields never to show through them.
const LAND: f32 = -0.6;

impl Site<'_> {
    pub(super) fn countryside(&mut self) {
        if self.cell.y == RIVER_ROW {
            return;
        }
        let pitch = self.size + STREET;
        if self.city.branch(6).noise(self.cell.as_vec2() / 2.6) > 0.58 {
            let (variant, tint) = (self.variant(Kind::Wood), self.shade(&LEAF_TINTS[..8]));
            let (scale, turn) = (vec3(pitch.x / WOOD, 1.0, pitch.y / WOOD), self.dice.pick(&[0.0, PI]));
            self.put(Kind::Wood, variant, [0.0, LAND, 0.0], turn).scale(scale).tint(tint);
            return;
        }
        let crop = self.shade(&[0x6c8440, 0x7c8c44, 0x5c783c, 0xa49858, 0xb4a468, 0x7c6c4c, 0x6c8440]);
        self.put(Kind::Plot, 0, [0.0, LAND / 2.0, 0.0], 0.0).scale(vec3(pitch.x - 5.0, 1.0, pitch.y - 5.0)).tint(crop);
        if self.dice.chance(0.3) {
            spaced(pitch.x, 14.0).for_each(|x| self.tree([x, LAND, pitch.y / 2.0], 1.0..2.0));
        }
    }

    /// Land, water and a ring of hills, beyond fields that end `radius` from the origin.
    pub(super) fn horizon(&mut self, radius: f32) {
        let (river, reach) = (ROWS.centre(RIVER_ROW), radius + 40_000.0);
        let bank = RIVER_WIDTH / 2.0 + 0.3;
        self.put(Kind::Water, 0, [0.0, RIVER_LEVEL - 0.4, river], 0.0).scale(vec3(2.0 * reach, 1.0, 2.0 * bank + 2.0));
        for side in [-1.0, 1.0] {
            let middle = [0.0, LAND, river + side * (bank + reach / 2.0)];
            self.put(Kind::Land, 0, middle, 0.0).scale(vec3(2.0 * reach, 8.0, reach)).tint(0x54703c);
        }
        for (ring, height) in [(1.45 * radius + 0.5 * HILL, 0.4..0.9), (1.45 * radius + 1.2 * HILL, 1.1..1.9)] {
            for turn in spaced(TAU, 0.5 * HILL / ring) {
                let (spot, height) = (Vec2::from_angle(turn) * ring, self.dice.within(height.clone()));
                // The river leaves through a gap on each side.
                if spot.y.abs() > 0.4 * HILL {
                    self.scatter(Kind::Hill, [spot.x, 0.0, spot.y]).scale(vec3(1.0, height, 1.0));
                }
            }
        }
    }
}
