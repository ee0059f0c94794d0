//! Choosing a level of detail as the shaders do, and drawing it.

use std::collections::HashMap;

use cairn_meshlet::{Group, Mesh, Meshlet};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// A mesh with all its meshlets decoded.
pub(crate) struct Decoded {
    pub(crate) mesh: Mesh,
    pub(crate) groups: Vec<Vec<Meshlet>>,
}

impl Decoded {
    pub(crate) fn new(mesh: Mesh) -> Self {
        Self { groups: (0..mesh.groups().len()).map(|group| mesh.meshlets(group).unwrap()).collect(), mesh }
    }

    pub(crate) fn cut(&self, wanted: impl Fn(usize, &Group) -> bool) -> Vec<&Meshlet> {
        let wanted = |index: usize| self.mesh.groups()[index].is_root() || wanted(index, &self.mesh.groups()[index]);
        let meshlets = self.groups.iter().enumerate().filter(|&(index, _)| wanted(index)).flat_map(|(_, all)| all);
        meshlets.filter(|meshlet| !meshlet.finer.is_some_and(|finer| wanted(finer as usize))).collect()
    }

    /// The cut whose error is at most `error` in object space.
    pub(crate) fn within(&self, error: f32) -> Vec<&Meshlet> {
        self.cut(|_, group| f64::from(group.error) * self.mesh.grid().step > f64::from(error))
    }

    pub(crate) fn in_object_space(&self, cut: &[&Meshlet]) -> Vec<[Vec3; 3]> {
        triangles(cut).map(|corners| corners.map(|corner| self.mesh.grid().to_object(corner).as_vec3())).collect()
    }
}

pub(crate) fn triangles(cut: &[&Meshlet]) -> impl Iterator<Item = [Vec3; 3]> {
    cut.iter().flat_map(|meshlet| meshlet.triangles.iter().map(|t| t.map(|at| meshlet.positions[usize::from(at)])))
}

/// How many edges are not walked as often one way as the other.
pub(crate) fn open_edges(cut: &[&Meshlet]) -> usize {
    let mut balance = HashMap::new();
    for [a, b, c] in triangles(cut).map(|corners| corners.map(|corner| corner.as_ivec3().to_array())) {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    balance.values().filter(|&&count| count != 0).count()
}

/// A square picture of the least z at each pixel's centre, infinite where nothing is drawn.
pub(crate) struct Picture {
    pub(crate) side: usize,
    pub(crate) depths: Vec<f32>,
}

impl Picture {
    pub(crate) fn new(side: usize) -> Self {
        Self { side, depths: vec![f32::INFINITY; side * side] }
    }

    /// Draws both faces of a triangle whose x and y are in pixels.
    pub(crate) fn draw(&mut self, [a, b, c]: [Vec3; 3]) {
        let first = (a.min(b).min(c).xy() + 0.5).as_usizevec2();
        let end = (a.max(b).max(c).xy() + 0.5).min(Vec2::splat(self.side as f32)).as_usizevec2();
        let area = (b - a).xy().perp_dot((c - a).xy());
        for (y, x) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (y, x))) {
            let [to_a, to_b, to_c] = [a, b, c].map(|corner| corner.xy() - Vec2::new(x as f32, y as f32) - 0.5);
            let weights = Vec3::new(to_b.perp_dot(to_c), to_c.perp_dot(to_a), to_a.perp_dot(to_b)) / area;
            if weights.cmpge(Vec3::ZERO).all() {
                let depth = &mut self.depths[y * self.side + x];
                *depth = depth.min(weights.dot(Vec3::new(a.z, b.z, c.z)));
            }
        }
    }

    pub(crate) fn covered(&self) -> usize {
        self.depths.iter().filter(|depth| depth.is_finite()).count()
    }

    /// Counts the pixels that are further than `slack` from the range of depths in the 3x3 around them in `truth`.
    pub(crate) fn faults(&self, truth: &Self, slack: f32) -> usize {
        let inner = || 1..self.side - 1;
        let fails = |&(y, x): &(usize, usize)| {
            let around = (0..9).map(|index| truth.depths[(y + index / 3 - 1) * self.side + x + index % 3 - 1]);
            let depth = self.depths[y * self.side + x];
            let (near, far) = (around.clone().fold(f32::INFINITY, f32::min), around.fold(f32::MIN, f32::max));
            depth < near - slack || depth > far + slack
        };
        inner().flat_map(|y| inner().map(move |x| (y, x))).filter(fails).count()
    }
}
