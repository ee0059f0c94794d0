//! Blocks of houses, blocks of towers, and squares with a landmark.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec3, vec2, vec3};

use super::Site;
use crate::{
    grid::KERB,
    pieces::{
        Kind,
        house::{self, CORNER, DEPTH, Style},
        tower::{self, PLOT},
    },
    shape::spaced,
};

impl Site<'_> {
    /// Houses all round, and a garden inside.
    pub(super) fn terraces(&mut self) {
        self.sides(|site, _, length| {
            let corner = site.house(Kind::CornerHouse);
            site.build(Kind::CornerHouse, corner, [(length - CORNER) / 2.0, 0.0, -CORNER / 2.0], 1.0);

            let (frontage, mut row, mut total) = (length - 2.0 * CORNER, Vec::new(), 0.0);
            while total < frontage - 4.0 {
                // Near the end of the row, try a few more for one that fits.
                let fits = |&variant: &usize| total + house::width(variant) < frontage + 3.0;
                let variant = (0..12).map(|_| site.house(Kind::House)).find(fits).unwrap_or(4);
                total += house::width(variant);
                row.push(variant);
            }
            let (stretch, mut x) = (frontage / total, -frontage / 2.0);
            for variant in row {
                let width = house::width(variant) * stretch;
                site.build(Kind::House, variant, [x + width / 2.0, 0.0, -DEPTH / 2.0], stretch);
                x += width;
            }
        });
        let garden = self.size - 2.0 * CORNER - 2.0;
        let green = self.shade(&[0x4c6c34, 0x5a7438, 0x8c8472]);
        self.put(Kind::Plot, 0, [0.0, KERB + 0.1, 0.0], 0.0).scale(vec3(garden.x, 1.0, garden.y)).tint(green);
        for _ in 0..(garden.element_product() / 190.0) as usize {
            let spot = (garden - 6.0) * vec2(self.dice.within(-0.5..0.5), self.dice.within(-0.5..0.5));
            self.tree([spot.x, KERB, spot.y], 1.0..1.7);
        }
    }

    /// A variant, most likely in the style of the district.
    fn house(&mut self, kind: Kind) -> usize {
        let (styles, variants) = (Style::ALL.len(), self.catalogue.variants(kind));
        let district = (self.cell + 1).div_euclid(glam::IVec2::splat(3));
        let local = self.city.branch(3).branch(district.x).branch(district.y).below(styles);
        let variant = self.dice.below(variants);
        let style = match if self.dice.chance(0.35) { local } else { variant % styles } {
            style if Style::of(style) == Style::Modern && self.is_old_town() => self.dice.below(2),
            style => style,
        };
        (variant - variant % styles + style) % variants
    }

    fn build(&mut self, kind: Kind, variant: usize, position: [f32; 3], stretch: f32) {
        // Unequal heights keep neighbouring cornices out of one plane.
        let (tint, height) = (self.shade(Style::of(variant).tints()), self.dice.within(0.93..1.07));
        self.put(kind, variant, position, 0.0).scale(vec3(stretch, height, 1.0)).tint(tint);
    }

    pub(super) fn towers(&mut self, downtown: f32) {
        let counts = (self.size / PLOT).floor();
        let (plot, rows) = (self.size / counts, spaced(self.size.y, self.size.y / counts.y));
        for (x, z) in spaced(self.size.x, plot.x).flat_map(|x| rows.clone().map(move |z| (x, z))) {
            if self.dice.chance(0.22) {
                self.plaza(x, z);
                continue;
            }
            let stature = (downtown * self.dice.within(0.1..1.25) + self.dice.within(0.0..0.2)).min(0.999);
            let variant = (stature * self.catalogue.variants(Kind::Tower) as f32) as usize;
            let (tint, turn) = (self.shade(tower::tints(variant)), self.dice.below(4));
            let spread = if turn % 2 == 0 { plot } else { vec2(plot.y, plot.x) } / PLOT;
            let scale = vec3(spread.x, self.dice.within(0.92..1.12), spread.y);
            self.put(Kind::Tower, variant, [x, 0.0, z], FRAC_PI_2 * turn as f32).scale(scale).tint(tint);
        }
    }

    fn plaza(&mut self, x: f32, z: f32) {
        self.scatter(Kind::Statue, [x, 0.0, z]);
        for (dx, dz) in [(-10.0, -10.0), (10.0, -10.0), (-10.0, 10.0), (10.0, 10.0)] {
            self.tree([x + dx, KERB, z + dz], 0.9..1.2);
            self.scatter(Kind::Person, [x + dx * 0.6, KERB, z + dz * 0.3]);
        }
    }

    pub(super) fn palace(&mut self) {
        self.put(Kind::Palace, 0, [0.0, 0.0, -14.0], 0.0).tint(0xe0d6c0);
        self.put(Kind::Statue, 0, [0.0, 0.0, 33.0], 0.0);
        for side in [-1.0, 1.0] {
            self.put(Kind::Statue, 1, [side * 26.0, 0.0, 30.0], 0.0);
            for z in [14.0, 26.0, 38.0] {
                self.tree([side * 46.0, KERB, z], 1.0..1.3);
                self.put(Kind::Lamp, 0, [side * 36.0, KERB, z], 0.0);
            }
        }
        for _ in 0..40 {
            let spot = [self.dice.within(5.0..22.0) * self.dice.pick(&[-1.0, 1.0]), KERB, self.dice.within(20.0..43.0)];
            self.scatter(Kind::Person, spot);
        }
    }

    pub(super) fn church(&mut self) {
        let (variant, tint) = (self.variant(Kind::Church), self.shade(&[0xd0c4a8, 0xb8a48c, 0xa8705a]));
        self.put(Kind::Church, variant, [0.0; 3], 0.0).tint(tint);
        let width = self.size.x / 2.0 - 15.0;
        for x in [-1.0, 1.0].map(|side| side * (14.0 + width / 2.0)) {
            let scale = Vec3::new(width, 1.0, self.size.y - 2.0);
            self.put(Kind::Plot, 0, [x, KERB + 0.1, 0.0], 0.0).scale(scale).tint(0x547234);
            for z in spaced(self.size.y, 10.0) {
                let x = x + width * self.dice.within(-0.3..0.3);
                self.tree([x, KERB, z], 1.0..1.6);
            }
        }
    }
}
