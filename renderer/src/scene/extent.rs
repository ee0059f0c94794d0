//! Roughly how much room a scene takes, for fitting shadows to it.

use cairn_meshlet::Bounds;
use glam::{DAffine3, DVec3};

/// A box around every instance as it was placed or moved. It shrinks only when the last is removed.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub min: DVec3,
    pub max: DVec3,
}

impl Extent {
    pub(crate) const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// `bounds` are a mesh's, on its grid.
    #[inline]
    pub(super) fn include(&mut self, world_from_grid: &DAffine3, bounds: &Bounds) {
        let center = world_from_grid.transform_point3(bounds.center.as_dvec3());
        let reach = world_from_grid.matrix3.abs() * bounds.half_extent.as_dvec3();
        if (center + reach).element_sum().abs() < 1e30 {
            (self.min, self.max) = (self.min.min(center - reach), self.max.max(center + reach));
        }
    }

    /// The centre and radius of a sphere around it, if it has any size.
    pub(crate) fn sphere(&self) -> Option<(DVec3, f64)> {
        let radius = 0.5 * self.min.distance(self.max);
        (radius.is_finite() && radius > 0.0).then(|| (self.min.midpoint(self.max), radius))
    }
}
