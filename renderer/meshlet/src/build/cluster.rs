//! Cuts a patch into meshlets.

use glam::Vec3;
use meshopt::VertexDataAdapter;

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
    let positions: Vec<Vec3> = patch.wedges.iter().map(|wedge| patch.positions[wedge.point as usize].into()).collect();
    let (max_vertices, max_triangles) = (options.max_vertices as usize, options.max_triangles as usize);
    // A meshlet that is half full may stop rather than jump to distant triangles.
    let min_triangles = (max_triangles.min(max_vertices) / 2).max(1);

    let mut clusters = Vec::new();
    for run in triangles.chunk_by(|a, b| material(a) == material(b)) {
        let (indices, vertices) = (run.as_flattened(), adapter(&positions));
        let meshlets =
            meshopt::build_meshlets_flex(indices, &vertices, max_vertices, min_triangles, max_triangles, 0.0, 2.0);
        clusters.extend(meshlets.iter().map(|meshlet| Cluster::new(patch, meshlet, material(&run[0]))));
    }
    clusters
}

impl Cluster {
    fn new(patch: &Patch, meshlet: meshopt::Meshlet<'_>, material: u16) -> Self {
        let position = |&wedge: &u32| Vec3::from(patch.positions[patch.wedges[wedge as usize].point as usize]);
        let sphere = Bounds::of(meshlet.vertices.iter().map(position)).sphere();
        let distances = meshlet.vertices.iter().map(|wedge| position(wedge).distance_squared(sphere.center).to_bits());
        let outermost = distances.enumerate().max_by_key(|&(_, distance)| distance).map_or(0, |(index, _)| index);

        let triangles = meshlet.triangles.as_chunks::<3>().0;
        let order = breadth_first(meshlet.vertices.len(), triangles, outermost as u8);
        let mut rank = [0; 256];
        order.iter().enumerate().for_each(|(new, &old)| rank[usize::from(old)] = new as u8);
        let renumber = |triangle: &[u8; 3]| {
            let [a, b, c] = triangle.map(|corner| u32::from(rank[usize::from(corner)]));
            (a << 16 | b << 8 | c).min(b << 16 | c << 8 | a).min(c << 16 | a << 8 | b)
        };
        let mut keys: Vec<u32> = triangles.iter().map(renumber).collect();
        keys.sort_unstable();
        Self {
            vertices: order.iter().map(|&old| patch.vertex(meshlet.vertices[usize::from(old)])).collect(),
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
