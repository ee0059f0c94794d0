//! Cuts a mesh's surface into the tiles that strips grow on.

use cairn_meshlet::Mesh;
use cairn_shaders::layout::procedural::{Facet, Patch, SPAN_TILES};
use cairn_shaders::layout::scene::Bounds;
use glam::{DVec3, Vec3};

use super::Surface;
use crate::{Error, Result};

/// Fewer strips to a tile would take more memory, and more would be culled less closely.
const STRIPS_PER_TILE: f32 = 2048.0;
/// The longest side of a tile, in lengths of a strip. All its strips have one level of detail.
const LONGEST_SIDE: f32 = 32.0;
/// How far the surface that roots lie on may be from the true one, in lengths of a strip.
const TOLERANCE: f32 = 0.02;
/// 256 MiB of them.
const MOST_FACETS: usize = 1 << 22;

/// A surface as the GPU reads it, on its mesh's grid.
#[derive(Default)]
pub(super) struct Tiling {
    pub facets: Vec<Facet>,
    pub patches: Vec<Patch>,
    pub spans: Vec<Patch>,
    pub bounds: Bounds,
}

#[derive(Clone, Copy)]
struct Piece {
    corners: [Vec3; 3],
    normals: [Vec3; 3],
    colors: [Vec3; 3],
}

impl Piece {
    /// Along its normal, and as long as its area.
    fn area(&self, stretch: Vec3) -> Vec3 {
        let [a, b, c] = self.corners;
        0.5 * (stretch * (b - a)).cross(stretch * (c - a))
    }

    fn halves(&self, edge: usize) -> [Self; 2] {
        let ends = [edge, (edge + 1) % 3];
        ends.map(|end| {
            let mut half = *self;
            for values in [&mut half.corners, &mut half.normals, &mut half.colors] {
                values[end] = values[ends[0]].midpoint(values[ends[1]]);
            }
            half
        })
    }
}

impl Tiling {
    /// `stretch` is about how long a step along each axis of the grid is in the world, where `surface` is measured.
    pub(super) fn new(mesh: &Mesh, surface: &Surface<'_>, stretch: Vec3) -> Result<Self> {
        let side = (STRIPS_PER_TILE / surface.density).sqrt().min(LONGEST_SIDE * surface.reach);
        let mut large = triangles(mesh, surface.material_slot, TOLERANCE * surface.reach / stretch.max_element())?;
        let area: f32 = large.iter().map(|piece| piece.area(stretch).length()).sum();
        let mut pieces = Vec::new();
        while let Some(piece) = large.pop() {
            if pieces.len() == MOST_FACETS || area / (side * side) > MOST_FACETS as f32 / 4.0 {
                let fault =
                    format!("a surface of {area} square units needs over {MOST_FACETS} triangles of {side} units");
                return Err(Error::Invalid(fault));
            }
            let [a, b, c] = piece.corners;
            let edges = Vec3::from([b - a, c - b, a - c].map(|edge| (stretch * edge).length()));
            if edges.max_element() > 1.5 * side {
                large.extend(piece.halves(edges.max_position()));
            } else if piece.area(Vec3::ONE) != Vec3::ZERO {
                pieces.push(piece);
            }
        }

        let mut tiling = Self::default();
        if !pieces.is_empty() {
            tiling.divide(&mut pieces, stretch, side);
            let around = |patches: &[Patch]| {
                let boxes = patches.iter().map(|patch| patch.bounds);
                bounds(
                    boxes.flat_map(|bounds| [bounds.center - bounds.half_extent, bounds.center + bounds.half_extent]),
                )
            };
            tiling.spans = tiling
                .patches
                .chunks(SPAN_TILES as usize)
                .map(|span| Patch { bounds: around(span), ..Patch::default() })
                .collect();
            tiling.bounds = around(&tiling.patches);
        }
        Ok(tiling)
    }

    /// Halves the pieces along their longest axis until each part is small enough, so that runs of tiles are compact.
    fn divide(&mut self, pieces: &mut [Piece], stretch: Vec3, side: f32) {
        let bounds = bounds(pieces.iter().flat_map(|piece| piece.corners));
        let extent = 2.0 * bounds.half_extent * stretch;
        let area = || pieces.iter().map(|piece| piece.area(stretch).length()).sum::<f32>();
        if pieces.len() == 1 || (extent.max_element() <= 1.5 * side && area() <= 1.25 * side * side) {
            return self.add_patch(pieces, bounds);
        }
        let (axis, middle) = (extent.max_position(), pieces.len() / 2);
        let place = |piece: &Piece| piece.corners.iter().map(|corner| corner[axis]).sum::<f32>();
        pieces.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
        let (low, high) = pieces.split_at_mut(middle);
        self.divide(low, stretch, side);
        self.divide(high, stretch, side);
    }

    fn add_patch(&mut self, pieces: &[Piece], bounds: Bounds) {
        let areas = || pieces.iter().map(|piece| piece.area(Vec3::ONE).as_dvec3());
        let area = areas().sum::<DVec3>().normalize_or(DVec3::Y) * areas().map(DVec3::length).sum::<f64>();
        let (first_facet, facet_count) = (self.facets.len() as u32, pieces.len() as u32);
        self.patches.push(Patch { bounds, area: area.as_vec3(), first_facet, facet_count });

        let bytes = |value: Vec3, scale: f32| {
            u32::from_le_bytes((value * scale).round().extend(0.0).to_array().map(|byte| byte as i32 as u8))
        };
        self.facets.extend(pieces.iter().zip(0..).map(|(piece, alias)| Facet {
            corners: piece.corners,
            normals: piece.normals.map(|normal| bytes(normal, 127.0)),
            color: bytes((piece.colors.iter().sum::<Vec3>() / 3.0).map(f32::sqrt), 255.0),
            chance: (piece.area(Vec3::ONE).as_dvec3().length() / area.length()) as f32 * facet_count as f32,
            alias,
            unused: 0,
        }));
        choose_aliases(&mut self.facets[first_facet as usize..]);
    }
}

/// Walker's alias method: each facet with less than the mean area is topped up from one with more.
fn choose_aliases(facets: &mut [Facet]) {
    let (mut small, mut large): (Vec<_>, Vec<_>) = (0..facets.len()).partition(|&facet| facets[facet].chance < 1.0);
    while let (Some(giver), Some(&taker)) = (small.pop(), large.last()) {
        facets[giver].alias = taker as u32;
        facets[taker].chance -= 1.0 - facets[giver].chance;
        small.extend(large.pop_if(|_| facets[taker].chance < 1.0));
    }
}

/// The triangles of the coarsest cut whose error is within `tolerance`.
fn triangles(mesh: &Mesh, material_slot: Option<u16>, tolerance: f32) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    let groups = mesh.groups().iter().enumerate();
    for (group, _) in
        groups.filter(|(_, group)| group.finer_error <= tolerance && (group.is_root() || tolerance < group.error))
    {
        for meshlet in mesh.meshlets(group)? {
            if meshlet.error > tolerance || material_slot.is_some_and(|slot| slot != meshlet.material) {
                continue;
            }
            pieces.extend(meshlet.triangles.iter().map(|triangle| {
                let vertices = triangle.map(usize::from);
                let corners @ [a, b, c] = vertices.map(|vertex| meshlet.positions[vertex]);
                let flat = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
                Piece {
                    corners,
                    normals: vertices
                        .map(|vertex| meshlet.normals.get(vertex).map_or(flat, |normal| normal.normalize_or(flat))),
                    colors: vertices
                        .map(|vertex| meshlet.colors.get(vertex).map_or(Vec3::ONE, |color| color.truncate())),
                }
            }));
        }
    }
    Ok(pieces)
}

/// Around at least one point.
pub(super) fn bounds(points: impl Iterator<Item = Vec3>) -> Bounds {
    let (min, max) = points.fold((Vec3::MAX, Vec3::MIN), |(min, max), point| (min.min(point), max.max(point)));
    let half_extent = 0.5 * (max - min);
    Bounds { center: min.midpoint(max), radius: half_extent.length(), half_extent }
}
