//! From the caller's triangles to the finest meshlets.

use std::sync::OnceLock;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::cluster::{self, Cluster};
use super::patch::{Vertex, Welder, is_flat};
use super::walls::Walls;
use super::{Progress, split};
use crate::attributes::{Attributes, Direction};
use crate::{AttributeSet, BuildOptions, Grid, Triangles};

/// The most triangles that are cut into meshlets together. Their working set stays in a core's own cache.
const RUN: usize = 8192;
/// A normal is left out when the triangle's own is within about half a degree of it.
const EXACTLY_FLAT: f32 = 0.999_96;

pub(super) struct Source<'a> {
    triangles: &'a Triangles,
    pub grid: Grid,
    pub attributes: AttributeSet,
    /// Whether much of the mesh is flat-shaded. Such triangles then drop their normals, and so share their vertices.
    pub faceted: bool,
    /// For each vertex, a number that it shares with all others on the same grid point.
    points: Vec<u32>,
    pub point_count: u32,
    walls: OnceLock<Walls>,
}

impl<'a> Source<'a> {
    pub(super) fn new(triangles: &'a Triangles) -> Self {
        let grid = Grid::fit(triangles);
        let key = |(index, &position): (usize, &Vec3)| {
            let [x, y, z] = grid.snap(position).as_ivec3().to_array().map(|value| u128::from(value as u32));
            x << 96 | y << 64 | z << 32 | index as u128
        };
        let mut keys: Vec<u128> = triangles.positions.par_iter().enumerate().with_min_len(RUN).map(key).collect();
        keys.par_sort_unstable();
        // Naming each point after its first vertex keeps whatever locality the source has.
        let mut points = vec![0; keys.len()];
        for run in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
            run.iter().for_each(|&key| points[key as u32 as usize] = run[0] as u32);
        }

        let corners = triangles.indices.as_chunks::<3>().0;
        let sample = corners.iter().step_by((corners.len() / 1024) | 1);
        let normals = |corners: &[u32; 3]| corners.map(|index| Attributes::read(triangles, index as usize).normal);
        let flat = sample.clone().map(normals).filter(|[a, b, c]| *a != Direction::NONE && a == b && a == c).count();
        let (attributes, faceted) = (AttributeSet::of(triangles), flat * 4 > sample.len());
        Self { triangles, grid, attributes, faceted, point_count: points.len() as u32, points, walls: OnceLock::new() }
    }

    pub(super) fn triangle_count(&self) -> usize {
        self.triangles.indices.len() / 3
    }

    /// Made on first use, since only meshes with thin parts need them.
    pub(super) fn walls(&self) -> &Walls {
        let corners = |index| self.corners(index as u32).map(|vertex| self.grid.snap(self.triangles.positions[vertex]));
        self.walls.get_or_init(|| Walls::new(self.triangle_count(), corners))
    }

    fn corners(&self, triangle: u32) -> [usize; 3] {
        self.triangles.indices.as_chunks::<3>().0[triangle as usize].map(|index| index as usize)
    }

    pub(super) fn clusters(&self, options: &BuildOptions, progress: Progress<'_>) -> Vec<Cluster> {
        let locate = |triangle| {
            let [a, b, c] = self.corners(triangle).map(|vertex| Vec3A::from(self.triangles.positions[vertex]));
            // The middle of the box is the same for both halves of a quad, so that splits pass between quads.
            (Vec3::from(a.min(b).min(c) * 0.5 + a.max(b).max(c) * 0.5), triangle)
        };
        let count = self.triangle_count() as u32;
        let mut located: Vec<(Vec3, u32)> = (0..count).into_par_iter().with_min_len(RUN).map(locate).collect();
        let runs = split::runs(&mut located, RUN, 50, &|&(center, _)| center);
        let cut: Vec<Vec<Cluster>> =
            runs.into_par_iter().inspect(|run| progress(run.len())).map(|run| self.cut(run, options)).collect();
        cut.into_iter().flatten().collect()
    }

    fn cut(&self, run: &mut [(Vec3, u32)], options: &BuildOptions) -> Vec<Cluster> {
        run.sort_unstable_by_key(|&(_, triangle)| triangle);
        let mut welder = Welder::new(run.len() * 3);
        // Most vertices come up six times: remember the wedges of recent ones.
        let mut recent = vec![(usize::MAX, 0, 0); run.len().next_power_of_two().min(1024)];
        for &(_, triangle) in &*run {
            let material = self.triangles.materials.get(triangle as usize).copied().unwrap_or(0);
            let corners = self.corners(triangle);
            if self.faceted {
                let mut vertices = corners.map(|index| self.vertex(index));
                if is_flat(&vertices, EXACTLY_FLAT) {
                    vertices.iter_mut().for_each(|vertex| vertex.attributes.normal = Direction::NONE);
                }
                let wedges = vertices.map(|vertex| welder.wedge(&vertex, material));
                welder.triangle(wedges);
            } else {
                let wedges = corners.map(|index| {
                    let mask = recent.len() - 1;
                    let slot = &mut recent[index.wrapping_mul(0x9e37_79b9) >> 16 & mask];
                    if (slot.0, slot.1) != (index, material) {
                        *slot = (index, material, welder.wedge(&self.vertex(index), material));
                    }
                    slot.2
                });
                welder.triangle(wedges);
            }
        }
        cluster::cut(&welder.finish(), options)
    }

    fn vertex(&self, index: usize) -> Vertex {
        let position = self.grid.snap(self.triangles.positions[index]);
        Vertex { point: self.points[index], position, attributes: Attributes::read(self.triangles, index) }
    }
}
