//! What it costs to pinch off a stroke, or to flatten or remove a bar.
//!
//! The surface moves only by the part's width, but the gap in the picture is as long as the part.

use glam::{Vec3A, Vec4};

use super::surface::Fan;
use crate::build::source::Source;

/// A stroke whose width is less than a pixel by this factor is too faint to be missed, however long it is.
const FAINT_STROKE: f32 = 8.0;
/// The same for a bar.
const FAINT_BAR: f32 = 3.0;
/// The share by which a bar's cover must change from some side to count in full.
const FLATTENED: f32 = 0.18;
/// The share of a gap that still counts when there is a wall behind it, whose colour may differ.
const ON_A_WALL: f32 = 0.15;
/// A wall fills a gap from most sides while it is no further than this many times the gap.
const REACH: f32 = 4.0;

/// A fan whose hub is not on a smooth surface.
pub(super) struct Part<'a> {
    fan: &'a Fan,
    hub: Vec3A,
    /// Whether the hub is on an open edge.
    open: bool,
    longest: Vec3A,
    /// The normal of the largest blade.
    largest: Vec3A,
}

impl<'a> Part<'a> {
    pub(super) fn new(fan: &'a Fan, hub: Vec3A, open: bool) -> Self {
        let longer = |best: Vec3A, next: Vec3A| if next.length_squared() > best.length_squared() { next } else { best };
        let longest = fan.blades.iter().flat_map(|blade| blade.spokes).fold(Vec3A::ZERO, longer);
        let largest = fan.blades.iter().map(|blade| blade.normal).fold(Vec3A::ZERO, longer);
        Self { fan, hub, open, longest, largest }
    }

    /// The squared length of the gap that moving the hub by `offset` leaves, or `known` if that is more.
    pub(super) fn gap(&self, offset: Vec3A, known: f32, source: &Source) -> f32 {
        let length = self.longest.length().max(1.0);
        // A part that is as wide as it is long costs nothing here: its outline has a cost already.
        let gap = |width: f32, faint: f32| (1.3 * (length - width)).min(faint * width).max(0.0);
        let mut width = self.largest.length() / length;
        if gap(width, f32::MAX).powi(2) <= known {
            return known;
        }
        let (lost, share) = self.loss(offset);
        let gap = if self.open && self.fan.flatness > 0.9 {
            width = lost / length;
            share * share.sqrt() * gap(width, FAINT_STROKE)
        } else {
            // Flattening must cost as much as removing, or all bars would flatten, the same way, before any went.
            width = width.max(0.5 * lost / length);
            (share / FLATTENED).min(1.0).powi(2) * gap(width, FAINT_BAR)
        };
        if gap * gap <= known {
            return known;
        }
        let (middle, range) = (self.hub + self.longest / 2.0, [known.sqrt().max(ON_A_WALL * gap), gap]);
        let distance =
            source.walls().distance(middle.into(), (2.0 * width).min(0.5 * length), range.map(|end| end * REACH));
        (distance / REACH).powi(2)
    }

    /// The most size that the fan loses or gains in any of four views across it, and the share of its greatest that this is.
    fn loss(&self, offset: Vec3A) -> (f32, f32) {
        const HALF: f32 = std::f32::consts::FRAC_1_SQRT_2;
        let front = self.largest.normalize_or_zero();
        let side = front.cross(self.longest).normalize_or_zero();
        let seen = |normal: Vec3A| {
            let (front, side) = (normal.dot(front), normal.dot(side));
            Vec4::new(front, side, HALF * (front + side), HALF * (front - side)).abs()
        };
        let (mut before, mut after) = (Vec4::ZERO, Vec4::ZERO);
        for blade in &self.fan.blades {
            before += seen(blade.normal);
            after += seen((blade.spokes[0] - offset).cross(blade.spokes[1] - offset));
        }
        let lost = (before - after).abs().max_element();
        (lost, lost / before.max(after).max_element().max(1.0))
    }
}
