//! What moving a point onto a neighbour would do to the picture, as a squared length.

use glam::{Vec2, Vec3A, Vec4};

use super::surface::Fan;
use crate::AttributeSet;
use crate::attributes::unpack_color;
use crate::build::patch::Patch;

/// Above this flatness a fan is part of a smooth surface, where no triangle may turn over.
pub(super) const SMOOTH: f32 = 0.8;
/// The cosine of the most that a triangle may turn without counting as turned over.
const TURN: f32 = 0.3;
/// What a squared change of normal or of colour costs, as a share of the size of the fan where it happens.
const NORMAL_WEIGHT: f32 = 0.0025;
const COLOR_WEIGHT: f32 = 0.05;
/// The same for a normal at a crease, which no neighbour makes up for.
const CREASE_WEIGHT: f32 = 0.015;

/// The attributes that vary across triangles, ready for arithmetic.
#[derive(Clone, Copy, Default)]
pub(super) struct Shading {
    pub normal: Vec3A,
    pub color: Vec4,
}

impl Shading {
    pub(super) fn add_scaled(&mut self, other: &Self, factor: f32) {
        self.normal += other.normal * factor;
        self.color += other.color * factor;
    }
}

/// Where a removed point lies on the surface that is left, and how it differed from that surface.
#[derive(Clone, Copy, Default)]
pub(super) struct Residual {
    /// The corners of the triangle beneath it.
    pub points: [u32; 3],
    /// Its barycentric coordinates there, or zero if no triangle is left.
    pub weights: Vec3A,
    /// Twice the area that goes with it.
    pub size: f32,
    pub position: Vec3A,
    pub shading: Shading,
}

pub(super) struct Judge<'a> {
    patch: &'a Patch,
    /// For each wedge.
    pub shading: Vec<Shading>,
    textured: bool,
}

impl<'a> Judge<'a> {
    pub(super) fn new(patch: &'a Patch, attributes: AttributeSet) -> Self {
        let shading = patch.wedges.iter().map(|wedge| Shading {
            normal: wedge.attributes.normal.vector(),
            color: unpack_color(wedge.attributes.color.map(f32::from)),
        });
        let textured = attributes.intersects(AttributeSet::UV0 | AttributeSet::UV1);
        Self { patch, shading: shading.collect(), textured }
    }

    /// Whether two wedges of one point differ only in their directions.
    pub(super) fn looks_alike(&self, first: u32, second: u32) -> bool {
        let [a, b] = [first, second].map(|wedge| &self.patch.wedges[wedge as usize]);
        (a.material, a.attributes.color, a.attributes.uvs) == (b.material, b.attributes.color, b.attributes.uvs)
    }

    /// The whole cost of moving the hub by `offset` onto `target`, given the part that its quadric sees.
    ///
    /// `discount` scales the other changes of shape, as it has scaled `quadric`.
    pub(super) fn assess(
        &self,
        fan: &Fan,
        target: u32,
        offset: Vec3A,
        quadric: f32,
        discount: f32,
        crease: bool,
    ) -> Option<(f32, Residual)> {
        let distance = offset.length_squared();
        let (mut size, mut longest, mut cost) = (0.0, 0.0f32, quadric);
        let mut beneath = None;
        let mut deepest = f32::MIN;
        for blade in &fan.blades {
            longest = longest.max(blade.spokes[0].length_squared());
            if blade.rim.contains(&target) {
                continue;
            }
            let edges = [blade.spokes[0] - offset, blade.spokes[1] - offset];
            let normal = edges[0].cross(edges[1]);
            let squared = normal.length_squared();
            let length = squared.sqrt();
            size += length;
            if blade.size > 0.0 && normal.dot(blade.normal) <= TURN * length * blade.size {
                if fan.flatness > SMOOTH {
                    return None;
                }
                // Thin solids cannot go without turning faces over. That shows as much as the faces are wide.
                let base = edges[0].length_squared().max(edges[1].length_squared()).max(1.0);
                cost = cost.max(discount * (squared / base).min(distance));
            }
            if squared > 0.0 {
                let across = normal.cross(offset) / squared;
                let (first, second) = (-across.dot(edges[1]), across.dot(edges[0]));
                let depth = (1.0 - first - second).min(first).min(second);
                if depth > deepest {
                    (deepest, beneath) = (depth, Some((blade, edges, normal / length, first, second)));
                }
            }
        }
        // Planes do not see a thin plate shrink within its own plane, but its area does.
        let lost = (fan.size - size) * 0.35;
        cost = cost.max(discount * (lost * lost / longest.max(distance).max(1.0)).min(distance));

        let Some((blade, edges, normal, first, second)) = beneath else {
            return Some((cost, Residual { size: fan.size, ..Residual::default() }));
        };
        let exact = Vec3A::new(1.0 - first - second, first, second);
        let weights = exact.max(Vec3A::ZERO) / exact.max(Vec3A::ZERO).element_sum();
        let own = blade.wedges[0];
        let wedges = [fan.heir(own, target), blade.wedges[1], blade.wedges[2]];
        let mut shading = self.shading[own as usize];
        for (wedge, weight) in wedges.into_iter().zip(weights.to_array()) {
            shading.add_scaled(&self.shading[wedge as usize], -weight);
        }
        // A change of shade shows as much as the fan is wide.
        let normal_weight = if crease { CREASE_WEIGHT } else { NORMAL_WEIGHT };
        cost += fan.size
            * (shading.normal.length_squared() * normal_weight + shading.color.length_squared() * COLOR_WEIGHT);
        if self.textured {
            cost += 0.5 * self.slide(own, wedges, edges, exact).min(distance);
        }

        let position = normal * (-fan.normal.dot(offset) / fan.size.max(1.0));
        Some((
            cost,
            Residual {
                points: [target, blade.rim[0], blade.rim[1]],
                weights,
                size: fan.size - size,
                position,
                shading,
            },
        ))
    }

    /// The squared distance by which textures move at the hub, once it lies at `weights` within other wedges.
    fn slide(&self, own: u32, wedges: [u32; 3], edges: [Vec3A; 2], weights: Vec3A) -> f32 {
        let slide = |set: usize| {
            let uv = |wedge: u32| -> Vec2 { self.patch.wedges[wedge as usize].attributes.uvs[set] };
            let [first, second, hub] = [wedges[1], wedges[2], own].map(|wedge| uv(wedge) - uv(wedges[0]));
            let miss = hub.distance_squared(first * weights.y + second * weights.z);
            let span = first.length_squared() + second.length_squared();
            if miss == 0.0 { 0.0 } else { miss / span * (edges[0].length_squared() + edges[1].length_squared()) }
        };
        slide(0).max(slide(1))
    }
}
