//! Normals and tangents for files that have none. The mesh must have been validated.

use std::sync::atomic::Ordering;

use cairn_meshlet::Triangles;
use glam::{Vec3, Vec4};
use meshopt::TangentOptions;
use rayon::prelude::*;

use crate::vertices::{concat, first_equals, shared, split, starts, unshared};

/// Faces that meet at more than 35 degrees keep a hard edge: a chamfer does, and a twelve-sided rod does not.
const CREASE_COSINE: f32 = 0.819_152;
const HALF_CREASE_COSINE: f32 = 0.953_717;

/// The unit normal of each triangle, or zero where it has no area.
fn face_normals(mesh: &Triangles) -> Vec<Vec3> {
    let normal = |triangle: &[u32; 3]| {
        // Doubles, because the squared area of a very small or large triangle leaves the range of floats.
        let [a, b, c] = triangle.map(|index| mesh.positions[index as usize].as_dvec3());
        (b - a).cross(c - a).normalize_or_zero().as_vec3()
    };
    mesh.indices.as_chunks().0.par_iter().map(normal).collect()
}

/// Gives each corner the normal of its triangle.
pub(crate) fn add_flat_normals(mesh: &mut Triangles) {
    let faces = face_normals(mesh);
    mesh.normals = split(mesh, |corner| faces[corner / 3].normalize_or(Vec3::Z) + 0.0);
}

/// Normals that are smooth except across creases, and the index among them of each corner's.
///
/// `points` gives each corner a number that is the same exactly where the position is.
pub(crate) fn creased_normals(mesh: &Triangles, points: &[u32]) -> (Vec<Vec3>, Vec<u32>) {
    const CHUNK: usize = 1 << 12;
    let faces = face_normals(mesh);
    let normal_of = shared(points.len(), 0);
    // Each core takes a range of points. Most files are in some spatial order, so it can skip most of the corners.
    let share = mesh.positions.len().div_ceil(rayon::current_num_threads()).max(CHUNK);
    let span = |chunk: &[u32]| chunk.iter().fold((u32::MAX, 0), |(min, max), &point| (min.min(point), max.max(point)));
    let spans: Vec<(u32, u32)> = points.par_chunks(CHUNK).map(span).collect();

    let task = |first: usize| {
        let chunks = points.chunks(CHUNK).zip(&spans).enumerate();
        let near = chunks.filter(|(_, (_, (min, max)))| (*min as usize) < first + share && *max as usize >= first);
        let corners = near.flat_map(|(index, (chunk, _))| ((index * CHUNK) as u32..).zip(chunk));
        let own =
            corners.map(|(corner, &point)| (corner, (point as usize).wrapping_sub(first))).filter(|own| own.1 < share);

        // A counting sort by point.
        let mut counts = vec![0u32; share];
        own.clone().for_each(|(_, point)| counts[point] += 1);
        let mut ends = starts(counts.iter().map(|&count| count as usize));
        let mut sorted = vec![0u32; (ends[share - 1] + counts[share - 1]) as usize];
        own.for_each(|(corner, point)| {
            sorted[ends[point] as usize] = corner;
            ends[point] += 1;
        });

        let (mut fan, mut normals) = (Fan::default(), Vec::new());
        for (end, count) in ends.into_iter().zip(counts).filter(|&(_, count)| count > 0) {
            let corners = &sorted[(end - count) as usize..end as usize];
            fan.group(corners, points, &faces);
            fan.average(corners, mesh, &faces, &mut normals);
            for (&corner, &normal) in corners.iter().zip(&fan.groups) {
                normal_of[corner as usize].store(normal, Ordering::Relaxed);
            }
        }
        normals
    };
    let mut pieces: Vec<Vec<Vec3>> = (0..mesh.positions.len()).into_par_iter().step_by(share).map(task).collect();
    let offsets = starts(pieces.iter().map(Vec::len));
    let mut normal_of = unshared(normal_of);
    normal_of
        .par_iter_mut()
        .zip(points)
        .for_each(|(normal, &point)| *normal += offsets[(point / share as u32) as usize]);
    (concat(&mut pieces, |piece| piece), normal_of)
}

/// Working space for the corners that meet in one point. Sorting keeps the tip of a fine cone from taking n² steps.
#[derive(Default)]
struct Fan {
    /// The far end of an edge in the high half, and the place in the fan of a corner beside it in the low half.
    edges: Vec<u64>,
    /// For each corner, an earlier one that it is smooth with, or itself. After `average`, the index of its normal.
    groups: Vec<u32>,
}

impl Fan {
    /// The other two corners of a corner's triangle.
    fn neighbours(corner: u32) -> [usize; 2] {
        let (first, place) = (corner as usize / 3 * 3, corner as usize % 3);
        [first + (place + 1) % 3, first + (place + 2) % 3]
    }

    /// Joins the corners whose triangles share a soft edge.
    fn group(&mut self, corners: &[u32], points: &[u32], faces: &[Vec3]) {
        let face = |place: u32| faces[corners[place as usize] as usize / 3];
        self.groups.clear();
        // Within half the crease angle of one face, all are within the whole of each other. Most of a scan is so.
        if (1..corners.len() as u32).all(|place| face(place).dot(face(0)) > HALF_CREASE_COSINE) {
            return self.groups.resize(corners.len(), 0);
        }
        self.edges.clear();
        for (place, &corner) in (0..).zip(corners) {
            // A triangle without area has no say, and any normal will do for it.
            let has_area = face(place) != Vec3::ZERO;
            self.groups.push(if has_area { place } else { 0 });
            if has_area {
                self.edges.extend(Self::neighbours(corner).map(|end| u64::from(points[end]) << 32 | u64::from(place)));
            }
        }
        self.edges.sort_unstable();
        let groups = &mut self.groups;
        for &[a, b] in self.edges.array_windows() {
            if a >> 32 == b >> 32 && face(a as u32).dot(face(b as u32)) > CREASE_COSINE {
                let [a, b] = [a, b].map(|edge| {
                    let mut place = edge as u32 as usize;
                    while groups[place] as usize != place {
                        groups[place] = groups[groups[place] as usize];
                        place = groups[place] as usize;
                    }
                    place
                });
                groups[a.max(b)] = a.min(b) as u32;
            }
        }
    }

    /// Adds a normal for each group. Large faces count for more, so that a fillet does not bend the plane beside it.
    fn average(&mut self, corners: &[u32], mesh: &Triangles, faces: &[Vec3], normals: &mut Vec<Vec3>) {
        let position = |corner: usize| mesh.positions[mesh.indices[corner] as usize];
        let first = normals.len();
        let mut per_size = 0.0;
        for (place, &corner) in corners.iter().enumerate() {
            let earlier = self.groups[place] as usize;
            self.groups[place] = if earlier == place { normals.len() as u32 } else { self.groups[earlier] };
            if earlier == place {
                normals.push(Vec3::ZERO);
            }
            let face = faces[corner as usize / 3];
            if face != Vec3::ZERO {
                let [a, b] = Self::neighbours(corner).map(|end| position(end) - position(corner as usize));
                if per_size == 0.0 {
                    per_size = a.abs().max_element().recip();
                }
                // The edges' lengths times the chord of the angle, which is far cheaper than the angle itself.
                let (a, b) = (a * per_size, b * per_size);
                let lengths = (a.length_squared() * b.length_squared()).sqrt();
                normals[self.groups[place] as usize] += face * (lengths * (lengths - a.dot(b))).max(1e-30).sqrt();
            }
        }
        normals[first..].iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Z));
    }
}

/// Adds MikkTSpace tangents for one UV set. The mesh has normals and that set.
pub(crate) fn add_tangents(mesh: &mut Triangles, uv_set: usize) {
    let normals: Vec<Vec3> = mesh.normals.iter().map(|normal| normal.normalize_or(Vec3::Z)).collect();
    let generate = |indices: Option<&[u32]>, positions: &[Vec3], normals: &[Vec3], uvs: &[glam::Vec2]| {
        use bytemuck::cast_slice as cast;
        meshopt::generate_tangents(indices, cast(positions), cast(normals), cast(uvs), TangentOptions::Compatible)
    };
    let tangents = if is_crowded(mesh) {
        let batch = |indices: &[u32]| {
            fn pick<T: Copy>(array: &[T], indices: &[u32]) -> Vec<T> {
                indices.iter().map(|&index| array[index as usize]).collect()
            }
            generate(None, &pick(&mesh.positions, indices), &pick(&normals, indices), &pick(&mesh.uvs[uv_set], indices))
        };
        mesh.indices.par_chunks(3 * 256).flat_map_iter(batch).collect()
    } else {
        generate(Some(&mesh.indices), &mesh.positions, &normals, &mesh.uvs[uv_set])
    };
    mesh.tangents = split(mesh, |corner| {
        // V runs down the image and a normal map's +Y runs up it, which reverses the handedness.
        let tangent = Vec4::from(tangents[corner]);
        tangent.truncate().normalize_or(Vec3::X).extend(-tangent.w)
    });
}

/// Whether so many triangles meet in some points that meshoptimizer, which compares them in pairs, would take long.
fn is_crowded(mesh: &Triangles) -> bool {
    let point_of = first_equals(&mesh.positions);
    let mut valences = vec![0u64; point_of.len()];
    mesh.indices.iter().for_each(|&index| valences[point_of[index as usize] as usize] += 1);
    valences.iter().map(|valence| valence * valence).sum::<u64>() > (1 << 24) + 256 * mesh.indices.len() as u64
}
