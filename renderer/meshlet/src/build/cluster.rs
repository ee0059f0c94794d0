//! Cuts a patch into meshlets.

use glam::Vec3;
use meshopt::VertexDataAdapter;

use super::grow::grow;
use super::patch::{Patch, Vertex};
use crate::block::{self, NO_GROUP, Quantized};
use crate::{AttributeSet, Bounds, BuildOptions, Sphere};

/// A meshlet that is not yet in a group.
#[derive(Default)]
pub(super) struct Cluster {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u8; 3]>,
    pub material: u16,
    pub finer: u32,
    pub sphere: Sphere,
}

pub(super) fn adapter(positions: &[Vec3]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0).expect("the stride divides the data")
}

pub(super) fn cut(patch: &Patch, options: &BuildOptions) -> Vec<Cluster> {
    let material = |triangle: &[u32; 3]| patch.wedges[triangle[0] as usize].material;
    let mut triangles = patch.triangles.clone();
    triangles.sort_by_key(material);
    let mut clusters = Vec::new();
    let mut renumbered = vec![u32::MAX; patch.wedges.len()];
    for run in triangles.chunk_by_mut(|a, b| material(a) == material(b)) {
        let (material, mut wedges) = (material(&run[0]), Vec::new());
        for corner in run.as_flattened_mut() {
            let number = &mut renumbered[*corner as usize];
            if *number == u32::MAX {
                *number = wedges.len() as u32;
                wedges.push(*corner);
            }
            *corner = *number;
        }
        let positions: Vec<Vec3> = wedges.iter().map(|&wedge| patch.vertex(wedge).position).collect();
        let mut emit = |members: &[u32], triangles: &[[u8; 3]]| {
            let vertex = |member: usize| patch.vertex(wedges[members[member] as usize]);
            clusters.push(Cluster::new(members.len(), vertex, triangles, material));
        };
        let (vertices, most) = (options.max_vertices as usize, options.max_triangles as usize);
        if positions.len() <= vertices && run.len() <= most {
            let triangles: Vec<[u8; 3]> = run.iter().map(|triangle| triangle.map(|corner| corner as u8)).collect();
            emit(&Vec::from_iter(0..positions.len() as u32), &triangles);
        } else if positions.len() * 100 < run.len() * 65 {
            // A surface has half as many vertices as triangles. Loose boxes have two thirds, and leaves far more.
            grow(run, &positions, options, emit);
        } else {
            // A meshlet that is half full may stop rather than jump to distant triangles.
            let least = (most.min(vertices) / 2).max(1);
            let meshlets =
                meshopt::build_meshlets_flex(run.as_flattened(), &adapter(&positions), vertices, least, most, 0.0, 2.0);
            meshlets.iter().for_each(|meshlet| emit(meshlet.vertices, meshlet.triangles.as_chunks().0));
        }
    }
    clusters
}

impl Cluster {
    fn new(count: usize, vertex: impl Fn(usize) -> Vertex, triangles: &[[u8; 3]], material: u16) -> Self {
        let positions = (0..count).map(|index| vertex(index).position);
        let sphere = Bounds::of(positions.clone()).sphere();
        let distances = positions.map(|position| position.distance_squared(sphere.center).to_bits());
        let outermost = distances.enumerate().max_by_key(|&(_, distance)| distance).map_or(0, |(index, _)| index);
        let order = breadth_first(count, triangles, outermost as u8);
        let mut rank = [0; 256];
        order.iter().enumerate().for_each(|(new, &old)| rank[usize::from(old)] = new as u8);
        let renumber = |triangle: &[u8; 3]| {
            let [a, b, c] = triangle.map(|corner| u32::from(rank[usize::from(corner)]));
            (a << 16 | b << 8 | c).min(b << 16 | c << 8 | a).min(c << 16 | a << 8 | b)
        };
        let mut keys: Vec<u32> = triangles.iter().map(renumber).collect();
        keys.sort_unstable();
        Self {
            vertices: order.iter().map(|&old| vertex(old.into())).collect(),
            triangles: keys.iter().map(|&key| [(key >> 16) as u8, (key >> 8) as u8, key as u8]).collect(),
            material,
            finer: NO_GROUP,
            sphere,
        }
    }

    pub(super) fn positions(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.vertices.iter().map(|vertex| vertex.position)
    }

    pub(super) fn sum_of_longest_edges(&self) -> f32 {
        let longest = |triangle: &[u8; 3]| {
            let [a, b, c] = triangle.map(|corner| self.vertices[usize::from(corner)].position);
            a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt()
        };
        self.triangles.iter().map(longest).sum()
    }

    pub(super) fn quantize(&self, attributes: AttributeSet) -> Quantized {
        let rows: Vec<_> = self.vertices.iter().map(|vertex| vertex.attributes).collect();
        let (attributes, channels, values) = block::quantize(attributes, &rows);
        Quantized {
            material: self.material,
            finer: self.finer,
            positions: self.positions().map(|position| position.as_ivec3()).collect(),
            triangles: self.triangles.clone(),
            attributes,
            channels,
            values,
        }
    }
}

/// Orders vertices as a wave that spreads from `start`, so that the corners of each triangle get similar numbers.
fn breadth_first(count: usize, triangles: &[[u8; 3]], start: u8) -> Vec<u8> {
    // Each vertex's corners as a linked list, so that the wave can follow triangles around it.
    const END: u16 = u16::MAX;
    let corners = triangles.as_flattened();
    let (mut first, mut next) = ([END; 256], [END; 768]);
    for (corner, &vertex) in corners.iter().enumerate().rev() {
        next[corner] = std::mem::replace(&mut first[usize::from(vertex)], corner as u16);
    }
    let mut order = Vec::with_capacity(count);
    let mut seen = [false; 256];
    let mut done = 0;
    for seed in std::iter::once(start).chain((0..count).map(|vertex| vertex as u8)) {
        if !std::mem::replace(&mut seen[usize::from(seed)], true) {
            order.push(seed);
        }
        while let Some(&vertex) = order.get(done) {
            let mut corner = first[usize::from(vertex)];
            while corner != END {
                for neighbour in triangles[usize::from(corner) / 3] {
                    if !std::mem::replace(&mut seen[usize::from(neighbour)], true) {
                        order.push(neighbour);
                    }
                }
                corner = next[usize::from(corner)];
            }
            done += 1;
        }
    }
    order
}
