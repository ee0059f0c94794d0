//! A small piece of a mesh with its own dense numbering, which is what each step of the builder works on.

use glam::{Vec3, Vec3A};

use super::cluster::Cluster;
use crate::attributes::{Attributes, Direction};

/// In coarse levels, a flat-shaded triangle takes its own normal if that is within about 20 degrees of the given one.
const ROUGHLY_FLAT: f32 = 0.94;

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    /// Names the place where it is, across the whole mesh and all levels.
    pub point: u32,
    pub position: Vec3,
    pub attributes: Attributes,
}

/// One way in which a point looks. A point on a seam has several.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Wedge {
    pub point: u32,
    pub material: u16,
    pub attributes: Attributes,
}

#[derive(Clone, Default)]
pub(super) struct Patch {
    /// For each point, its position.
    pub positions: Vec<Vec3A>,
    /// For each point, its name in the whole mesh.
    pub ids: Vec<u32>,
    pub wedges: Vec<Wedge>,
    /// Wedges of one material, at three different points.
    pub triangles: Vec<[u32; 3]>,
}

impl Patch {
    pub(super) fn join(clusters: &[Cluster], faceted: bool) -> Self {
        let mut welder = Welder::new(clusters.iter().map(|cluster| cluster.vertices.len()).sum());
        let mut wedges = Vec::new();
        for cluster in clusters {
            wedges.clear();
            wedges.extend(cluster.vertices.iter().map(|vertex| welder.wedge(vertex, cluster.material)));
            for triangle in &cluster.triangles {
                let vertices = || triangle.map(|corner| cluster.vertices[usize::from(corner)]);
                let corners = if faceted && is_flat(&vertices(), ROUGHLY_FLAT) {
                    vertices().map(|mut vertex| {
                        vertex.attributes.normal = Direction::NONE;
                        welder.wedge(&vertex, cluster.material)
                    })
                } else {
                    triangle.map(|corner| wedges[usize::from(corner)])
                };
                welder.triangle(corners);
            }
        }
        welder.finish()
    }

    pub(super) fn points(&self, triangle: [u32; 3]) -> [usize; 3] {
        triangle.map(|wedge| self.wedges[wedge as usize].point as usize)
    }

    /// Twice as long as the triangle's area.
    pub(super) fn normal(&self, triangle: [u32; 3]) -> Vec3A {
        let [a, b, c] = self.points(triangle).map(|point| self.positions[point]);
        (b - a).cross(c - a)
    }

    pub(super) fn vertex(&self, wedge: u32) -> Vertex {
        let Wedge { point, attributes, .. } = self.wedges[wedge as usize];
        Vertex { point: self.ids[point as usize], position: self.positions[point as usize].into(), attributes }
    }

    /// Makes triangles share the wedges that have come to be equal.
    pub(super) fn merge_equal_wedges(&mut self) {
        let mut chains = Chains { latest: vec![END; self.positions.len()], earlier: Vec::new() };
        let old = std::mem::take(&mut self.wedges);
        let mut renumbered = vec![END; old.len()];
        for wedge in self.triangles.as_flattened_mut() {
            let index = *wedge as usize;
            if renumbered[index] == END {
                renumbered[index] = chains.find_or_add(&mut self.wedges, old[index]);
            }
            *wedge = renumbered[index];
        }
    }
}

/// Whether all corners have one normal, and its cosine with the triangle's own exceeds `cosine`.
pub(super) fn is_flat([a, b, c]: &[Vertex; 3], cosine: f32) -> bool {
    let normal = a.attributes.normal;
    normal != Direction::NONE && normal == b.attributes.normal && normal == c.attributes.normal && {
        let own = Vec3A::from(b.position - a.position).cross((c.position - a.position).into());
        own.dot(normal.vector()) >= cosine * own.length()
    }
}

const END: u32 = u32::MAX;

/// Numbers distinct keys in the order of their arrival.
pub(super) struct Numbering {
    slots: Vec<(u32, u32)>,
    count: u32,
}

impl Numbering {
    /// For at most `keys` different keys.
    pub(super) fn new(keys: usize) -> Self {
        Self { slots: vec![(0, END); (keys + keys / 4 + 1).next_power_of_two()], count: 0 }
    }

    pub(super) fn number(&mut self, key: u32) -> u32 {
        let mask = self.slots.len() - 1;
        let mut at = (u64::from(key).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
        loop {
            let slot = &mut self.slots[at & mask];
            if slot.1 == END {
                *slot = (key, self.count);
                self.count += 1;
            }
            if slot.0 == key {
                return slot.1;
            }
            at += 1;
        }
    }
}

/// The wedges of each point, as linked lists.
#[derive(Default)]
struct Chains {
    latest: Vec<u32>,
    earlier: Vec<u32>,
}

impl Chains {
    /// A longer search would make the hub of a huge fan take quadratic time, to save a few vertices.
    const SEARCH: usize = 24;

    fn find_or_add(&mut self, wedges: &mut Vec<Wedge>, wedge: Wedge) -> u32 {
        let latest = &mut self.latest[wedge.point as usize];
        let mut at = *latest;
        for _ in 0..Self::SEARCH {
            match wedges.get(at as usize) {
                Some(known) if *known == wedge => return at,
                Some(_) => at = self.earlier[at as usize],
                None => break,
            }
        }
        self.earlier.push(*latest);
        *latest = wedges.len() as u32;
        wedges.push(wedge);
        *latest
    }
}

/// Makes a patch in which equal vertices are one.
pub(super) struct Welder {
    patch: Patch,
    points: Numbering,
    chains: Chains,
}

impl Welder {
    /// For at most `points` different points.
    pub(super) fn new(points: usize) -> Self {
        Self { patch: Patch::default(), points: Numbering::new(points), chains: Chains::default() }
    }

    pub(super) fn wedge(&mut self, vertex: &Vertex, material: u16) -> u32 {
        let point = self.points.number(vertex.point);
        if point as usize == self.patch.ids.len() {
            self.patch.ids.push(vertex.point);
            self.patch.positions.push(vertex.position.into());
            self.chains.latest.push(END);
        }
        self.chains.find_or_add(&mut self.patch.wedges, Wedge { point, material, attributes: vertex.attributes })
    }

    /// Adds a triangle, unless two of its corners are at the same point.
    pub(super) fn triangle(&mut self, wedges: [u32; 3]) {
        let [a, b, c] = self.patch.points(wedges);
        if a != b && b != c && c != a {
            self.patch.triangles.push(wedges);
        }
    }

    pub(super) fn finish(self) -> Patch {
        self.patch
    }
}
