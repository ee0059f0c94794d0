//! No two faces of a mesh fight for the same depth where they can be seen.

use std::collections::HashMap;

use cairn_meshlet::Triangles;
use glam::{IVec3, Vec3, Vec4};
use rayon::prelude::*;

/// Faces nearer to each other than this count as one plane.
const TOLERANCE: f32 = 0.002;

struct Face {
    corners: [Vec3; 3],
    normal: Vec3,
    paint: (u16, Vec4),
}

impl Face {
    /// Whether a point lies over or under the face, at least `margin` inside its edges.
    fn covers(&self, point: Vec3, margin: f32) -> bool {
        (0..3).all(|edge| {
            let (from, to) = (self.corners[edge], self.corners[(edge + 1) % 3]);
            self.normal.cross(to - from).normalize().dot(point - from) > margin
        })
    }

    fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.corners[0])
    }
}

fn faces(mesh: &Triangles) -> Vec<Face> {
    let face = |(indices, &material): (&[u32], &u16)| {
        let corners @ [a, b, c] = [0, 1, 2].map(|corner| mesh.positions[indices[corner] as usize]);
        let normal = (b - a).cross(c - a).try_normalize()?;
        Some(Face { corners, normal, paint: (material, mesh.colors[indices[0] as usize]) })
    };
    mesh.indices.chunks(3).zip(&mesh.materials).filter_map(face).collect()
}

/// Whether a ray from the point leaves more solids than it enters.
fn is_buried(faces: &[Face], point: Vec3, way: Vec3) -> bool {
    let crossing = |face: &Face| {
        let distance = -face.height(point) / face.normal.dot(way);
        (distance > 0.0 && face.covers(point + way * distance, 0.0)).then(|| face.normal.dot(way).signum())
    };
    faces.iter().filter_map(crossing).sum::<f32>() > 0.0
}

/// Points in the open air where two differently painted faces lie in one plane.
fn fights(mesh: &Triangles) -> Vec<Vec3> {
    let faces = faces(mesh);
    let mut planes = HashMap::<(IVec3, i32), Vec<&Face>>::new();
    // Undersides at street level rest on the ground.
    for face in faces.iter().filter(|face| face.normal.y > -0.99 || face.corners[0].y > 0.2) {
        let key = ((face.normal * 200.0).round().as_ivec3(), (face.height(Vec3::ZERO) * 50.0 + 0.37).floor() as i32);
        planes.entry(key).or_default().push(face);
    }
    let fight = |plane: &[&Face], face: &Face| {
        let centre = face.corners.iter().sum::<Vec3>() / 3.0;
        let mut samples = face.corners.map(|corner| corner.lerp(centre, 0.2)).into_iter().chain([centre]);
        let meets = |other: &Face, point| other.height(point).abs() < TOLERANCE && other.covers(point, 0.01);
        let point =
            samples.find(|&point| plane.iter().any(|other| other.paint != face.paint && meets(other, point)))?;
        // Loose panes can cancel a solid along one ray, so try three.
        let (u, v) = face.normal.any_orthonormal_pair();
        let ways = [face.normal, u, v].map(|way| way + Vec3::new(0.0131, 0.0173, 0.0197));
        (!ways.iter().any(|&way| is_buried(&faces, point + face.normal * 0.02, way))).then_some(point)
    };
    planes.values().filter_map(|plane| plane.iter().take(400).find_map(|face| fight(plane, face))).collect()
}

#[test]
fn a_label_in_the_plane_of_its_wall_is_found() {
    let square = |size: f32, z| [Vec3::Z * z, Vec3::new(size, 0.0, z), Vec3::new(0.0, size, z)];
    let mesh = |z| Triangles {
        positions: [square(4.0, 0.0), square(1.0, z)].concat(),
        indices: (0..6).collect(),
        colors: vec![Vec4::ONE; 6],
        materials: vec![0, 1],
        ..Triangles::default()
    };
    assert_eq!((fights(&mesh(0.0)).len(), fights(&mesh(0.01)).len()), (1, 0));
}

#[test]
fn no_visible_faces_share_a_plane() {
    let meshes = city::generate(&city::Plan { blocks: 16, ..city::Plan::default() }).model.meshes;
    let faults: Vec<_> = meshes
        .par_iter()
        .filter(|mesh| mesh.surface.as_ref().is_some_and(|surface| surface.normals.is_empty()))
        .map(|mesh| (&mesh.name, mesh.surface.iter().flat_map(fights).collect::<Vec<_>>()))
        .filter(|(_, points)| !points.is_empty())
        .map(|(name, points)| format!("{name}: {:.2?}", points.iter().take(4).map(Vec3::to_array).collect::<Vec<_>>()))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
