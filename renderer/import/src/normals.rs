//! Normals and tangents for files that have none. The mesh must have been validated.

use cairn_meshlet::Triangles;
use glam::{Vec3, Vec4};
use meshopt::TangentOptions;
use rayon::prelude::*;

use crate::vertices::{split, weld};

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
    let (points, point_of) = weld(&mesh.positions);
    let mut valences = vec![0u64; points.len()];
    mesh.indices.iter().for_each(|&index| valences[point_of[index as usize] as usize] += 1);
    valences.iter().map(|valence| valence * valence).sum::<u64>() > (1 << 24) + 256 * mesh.indices.len() as u64
}
