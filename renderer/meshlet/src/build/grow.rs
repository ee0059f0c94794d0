//! Cuts a connected surface into meshlets by growing each one a vertex at a time.
//!
//! A meshlet takes every triangle whose corners it has, so there is one choice to make for each vertex and none for
//! each triangle. That is several times quicker than meshoptimizer's search, which copes better with loose fragments.

use glam::{Vec3, Vec3A};

use crate::BuildOptions;

const OUTSIDE: u16 = u16::MAX;

#[derive(Clone, Copy)]
struct Vertex {
    position: Vec3,
    /// Where its triangles start in `Grower::incident`.
    first: u32,
    /// How many of them no meshlet has yet. They come first.
    free: u32,
    /// How many of those it would complete in the current meshlet.
    gain: u32,
    /// Its place in the current meshlet.
    slot: u16,
}

struct Grower<'a> {
    triangles: &'a [[u32; 3]],
    options: &'a BuildOptions,
    vertices: Vec<Vertex>,
    incident: Vec<u32>,
    /// The current meshlet.
    members: Vec<u32>,
    local: Vec<[u8; 3]>,
    sum: Vec3A,
    /// The vertices with any gain.
    candidates: Vec<u32>,
    /// Vertices of earlier meshlets that may still have free triangles.
    shore: Vec<u32>,
}

/// Calls `emit` with the vertices of each meshlet, and its triangles as indices into those.
pub(super) fn grow(
    triangles: &[[u32; 3]],
    positions: &[Vec3],
    options: &BuildOptions,
    mut emit: impl FnMut(&[u32], &[[u8; 3]]),
) {
    let mut grower = Grower::new(triangles, positions, options);
    let corner = Vec3A::from(positions.iter().fold(Vec3::MAX, |min, &position| min.min(position)));
    let mut left = triangles.len();
    while left > 0 {
        let mut seed = grower.seed(corner);
        while let Some(vertex) = seed {
            grower.spread_from(vertex);
            seed = grower.leap().filter(|_| grower.local.len() < left);
        }
        left -= grower.local.len();
        emit(&grower.members, &grower.local);
        grower.clear();
    }
}

impl<'a> Grower<'a> {
    fn new(triangles: &'a [[u32; 3]], positions: &[Vec3], options: &'a BuildOptions) -> Self {
        let vertex = |&position| Vertex { position, first: 0, free: 0, gain: 0, slot: OUTSIDE };
        let mut vertices: Vec<Vertex> = positions.iter().map(vertex).collect();
        triangles.as_flattened().iter().for_each(|&corner| vertices[corner as usize].first += 1);
        let mut total = 0;
        for vertex in &mut vertices {
            total += std::mem::replace(&mut vertex.first, total);
        }
        let mut incident = vec![0; total as usize];
        for (index, &corner) in triangles.as_flattened().iter().enumerate() {
            let vertex = &mut vertices[corner as usize];
            incident[(vertex.first + vertex.free) as usize] = index as u32 / 3;
            vertex.free += 1;
        }
        let (members, local, candidates, shore) = Default::default();
        Self { triangles, options, vertices, incident, members, local, sum: Vec3A::ZERO, candidates, shore }
    }

    /// The vertex with the least score, which must not be negative, given its squared distance from `center`.
    fn best(
        &self,
        among: impl Iterator<Item = u32>,
        center: Vec3A,
        score: impl Fn(&Vertex, f32) -> f32,
    ) -> Option<u32> {
        let key = |index: u32| {
            let vertex = &self.vertices[index as usize];
            u64::from(score(vertex, center.distance_squared(vertex.position.into())).to_bits()) << 32 | u64::from(index)
        };
        among.map(key).min().map(|key| key as u32)
    }

    fn nearest_free(&self, center: Vec3A) -> Option<u32> {
        let free = (0..self.vertices.len() as u32).filter(|&index| self.vertices[index as usize].free > 0);
        self.best(free, center, |_, distance| distance)
    }

    /// Meshlets advance from a corner as one front, each starting in a nook of it, so that few islands are left behind.
    fn seed(&mut self, corner: Vec3A) -> Option<u32> {
        self.shore.retain(|&index| self.vertices[index as usize].free > 0);
        let nook =
            self.best(self.shore.iter().copied(), corner, |vertex, distance| distance * (vertex.free + 8) as f32);
        nook.or_else(|| self.nearest_free(corner))
    }

    fn has_room(&self, vertices: usize) -> bool {
        self.members.len() + vertices <= self.options.max_vertices as usize
            && self.local.len() < self.options.max_triangles as usize
    }

    /// Where to go on when the meshlet has run out of neighbours: somewhere close, or anywhere if it is still small.
    fn leap(&self) -> Option<u32> {
        if !self.has_room(3) {
            return None;
        }
        let center = self.sum / self.members.len() as f32;
        let distance = |index: u32| center.distance_squared(self.vertices[index as usize].position.into());
        let reach = self.members.iter().map(|&member| distance(member)).fold(0.0, f32::max);
        let small = 2 * self.members.len() < self.options.max_vertices as usize;
        self.nearest_free(center).filter(|&next| small || distance(next) < 4.0 * reach)
    }

    fn spread_from(&mut self, seed: u32) {
        for corner in self.triangles[self.incident[self.vertices[seed as usize].first as usize] as usize] {
            if self.vertices[corner as usize].slot == OUTSIDE && self.has_room(1) {
                self.add(corner);
            }
        }
        while self.has_room(1) {
            // Near the middle, completing many triangles, and leaving few for which it would be needed again.
            let score =
                |vertex: &Vertex, distance: f32| distance * (vertex.free - vertex.gain + 1) as f32 / vertex.gain as f32;
            match self.best(self.candidates.iter().copied(), self.sum / self.members.len() as f32, score) {
                Some(next) => self.add(next),
                None => return,
            }
        }
    }

    fn add(&mut self, index: u32) {
        let vertex = &mut self.vertices[index as usize];
        vertex.slot = self.members.len() as u16;
        self.members.push(index);
        self.sum += Vec3A::from(vertex.position);
        if let Some(place) = self.candidates.iter().position(|&candidate| candidate == index) {
            self.candidates.swap_remove(place);
        }
        // Backwards, because taking a triangle moves the last one into its place.
        for at in (vertex.first..vertex.first + vertex.free).rev() {
            let triangle = self.incident[at as usize];
            let corners = self.triangles[triangle as usize];
            let slots = corners.map(|corner| self.vertices[corner as usize].slot);
            let outside = slots.map(|slot| u32::from(slot == OUTSIDE));
            match outside[0] + outside[1] + outside[2] {
                0 if self.has_room(0) => {
                    self.local.push(slots.map(|slot| slot as u8));
                    corners.into_iter().for_each(|corner| self.take(corner, triangle));
                }
                1 => {
                    let missing = corners[(outside[1] + 2 * outside[2]) as usize];
                    self.vertices[missing as usize].gain += 1;
                    if self.vertices[missing as usize].gain == 1 {
                        self.candidates.push(missing);
                    }
                }
                _ => {}
            }
        }
    }

    fn take(&mut self, corner: u32, triangle: u32) {
        let vertex = &mut self.vertices[corner as usize];
        let free = &mut self.incident[vertex.first as usize..][..vertex.free as usize];
        let last = free[free.len() - 1];
        free.iter_mut().for_each(|other| *other = if *other == triangle { last } else { *other });
        vertex.free -= 1;
    }

    fn clear(&mut self) {
        for index in self.members.drain(..) {
            let vertex = &mut self.vertices[index as usize];
            (vertex.slot, vertex.gain) = (OUTSIDE, 0);
            if vertex.free > 0 {
                self.shore.push(index);
            }
        }
        self.candidates.drain(..).for_each(|index| self.vertices[index as usize].gain = 0);
        self.local.clear();
        self.sum = Vec3A::ZERO;
    }
}
