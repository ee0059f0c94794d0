//! Fenced lawns around a fountain.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::{Site, streets::LEAF_TINTS};
use crate::{
    grid::KERB,
    pieces::{
        Kind,
        furniture::FENCE,
        ground::{CIRCUS, PARK, TURF},
    },
    shape::spaced,
};

/// The cattle of the central park: x, z, heading and variant. The park camera looks past the first.
const HERD: [(f32, f32, f32, usize); 3] = [(15.2, 21.6, 1.25, 0), (20.5, 15.5, -0.9, 1), (8.0, 20.0, 2.6, 1)];

impl Site<'_> {
    pub(super) fn park(&mut self, central: bool) {
        let (size, stretch) = (self.size, self.size / PARK);
        self.put(Kind::Plot, 0, [0.0, KERB + 0.04, 0.0], 0.0).scale(vec3(size.x, 1.0, size.y)).tint(0xbcab8c);
        self.put(Kind::Lawns, 0, [0.0; 3], 0.0).scale(vec3(stretch.x, 1.0, stretch.y));
        self.put(Kind::Fountain, 0, [0.0, KERB, 0.0], 0.0).scale(Vec3::splat(stretch.min_element()));
        self.sides(|site, _, length| {
            let run = length / 2.0 - 3.0;
            let scale = vec3(run / spaced(run, FENCE).count() as f32 / FENCE, 1.0, 1.0);
            for (x, side) in spaced(run, FENCE).flat_map(|x| [(x + run / 2.0 + 3.0, -1.0), (x + run / 2.0 + 3.0, 1.0)])
            {
                site.put(Kind::Fence, 0, [side * x, KERB, -0.4], FRAC_PI_2 * (1.0 - side)).scale(scale);
                site.shrub([side * (x - 1.0), TURF, -2.6]);
                let depth = site.dice.within(5.0..13.0);
                if x > 20.0 && x < run - 2.0 && site.dice.chance(0.75) {
                    site.tree([side * x, TURF, -depth], 1.1..1.8);
                }
            }
        });
        for step in 0..24 {
            let angle = TAU * step as f32 / 24.0;
            let ring = |radius: f32| (Vec2::from_angle(angle) * radius * stretch).extend(KERB + 0.04);
            let at = |radius| [ring(radius).x, ring(radius).z, ring(radius).y];
            match step % 6 {
                0 => _ = self.scatter(Kind::Person, at(CIRCUS + 3.0 + step as f32 / 2.0)),
                1 | 5 => _ = self.put(Kind::Lamp, 1, at(CIRCUS - 0.6), 0.0),
                2 | 4 => _ = self.put(Kind::Bench, 0, at(CIRCUS - 0.9), -angle - FRAC_PI_2),
                _ => {
                    self.shrub(at(CIRCUS + 1.2));
                    self.scatter(Kind::Person, at(CIRCUS - 5.0));
                }
            }
        }
        let spot = vec2(-27.0, -20.0) * stretch;
        self.put(Kind::Statue, 0, [spot.x, 0.0, spot.y], 1.6);
        for (x, z, heading, variant) in HERD.into_iter().filter(|_| central) {
            self.put(Kind::Cow, variant, [x, TURF, z], heading);
            self.put(Kind::Horns, variant, [x, TURF, z], heading);
        }
    }

    fn shrub(&mut self, position: [f32; 3]) {
        let (size, tint) = (self.dice.within(0.9..1.5), self.shade(&LEAF_TINTS));
        self.scatter(Kind::Shrub, position).scale(Vec3::splat(size)).tint(tint);
    }
}
