//! Bad, empty and extreme input.

use cairn_meshlet::{BuildOptions, Error, Mesh, Triangles};
use glam::{Vec2, Vec3};

use crate::cuts::{Decoded, open_edges};
use crate::shapes;

fn refusal(spoil: impl FnOnce(&mut Triangles)) -> Error {
    let mut source = shapes::torus(4, 4, 2);
    spoil(&mut source);
    Mesh::build(&source, &BuildOptions::default()).unwrap_err()
}

#[test]
fn bad_input_gets_a_typed_error() {
    assert!(matches!(refusal(|s| s.indices[5] = 25), Error::IndexOutOfRange { index: 25, vertices: 25 }));
    assert!(matches!(refusal(|s| s.indices.push(0)), Error::PartialTriangle(97)));
    assert!(matches!(refusal(|s| s.positions[3].y = f32::NAN), Error::NotFinite { vertex: 3, .. }));
    assert!(matches!(refusal(|s| s.uvs[1][7] = Vec2::INFINITY), Error::NotFinite { vertex: 7, .. }));
    assert!(matches!(refusal(|s| s.normals.truncate(9)), Error::WrongLength { expected: 25, found: 9, .. }));
    assert!(matches!(refusal(|s| s.materials.push(0)), Error::WrongLength { expected: 32, found: 33, .. }));
    for (max_vertices, max_triangles) in [(2, 10), (257, 10), (64, 0), (64, 257)] {
        let result = Mesh::build(&Triangles::default(), &BuildOptions { max_vertices, max_triangles });
        assert!(matches!(result, Err(Error::ImpossibleLimits { .. })));
    }
}

#[test]
fn empty_and_degenerate_meshes_have_no_groups() {
    let degenerate = |positions| Triangles { positions, indices: vec![0, 1, 1, 2, 2, 2], ..Triangles::default() };
    for source in [Triangles::default(), degenerate(vec![Vec3::ONE; 3]), degenerate(Vec3::AXES.to_vec())] {
        let mesh = shapes::build(&source);
        assert!(mesh.groups().is_empty());
        assert_eq!(mesh.bounds().radius, 0.0);
    }
}

#[test]
fn triangles_without_area_or_normals_do_no_harm() {
    let positions: Vec<Vec3> = (0..3000).map(|index| Vec3::X * index as f32).collect();
    let indices = (0..2998).flat_map(|first| [first, first + 1, first + 2]).collect();
    let line = Triangles { normals: vec![Vec3::ZERO; 3000], positions, indices, ..Triangles::default() };
    let mesh = shapes::build(&line);
    assert!(mesh.groups().iter().all(|group| group.error > 0.0 && group.lod_sphere.radius.is_finite()));
}

#[test]
fn the_scale_of_a_mesh_changes_only_its_grid() {
    let source = shapes::rock(1, 12);
    let plain = shapes::build(&source);
    for scale in [2f32.powi(-100), 2f32.powi(126)] {
        let positions = source.positions.iter().map(|&position| position * scale).collect();
        let scaled = Decoded::new(shapes::build(&Triangles { positions, ..source.clone() }));
        assert_eq!(scaled.mesh.groups(), plain.groups());
        assert_eq!(scaled.mesh.grid().step, plain.grid().step * f64::from(scale));
        assert_eq!(open_edges(&scaled.within(0.05 * scale)), 0);
    }
}

#[test]
fn the_grid_resolves_the_size_and_the_median_edge_and_ignores_unused_vertices() {
    let mut source = shapes::rock(1, 40);
    source.normals.clear();
    source.positions.push(Vec3::splat(1e30));
    assert!(shapes::build(&source).grid().step <= 2.0 / 65_536.0);
    source.indices.extend([0, 1, source.positions.len() as u32]);
    source.positions.push(Vec3::X * 1000.0);
    let mut edges: Vec<f32> =
        shapes::corners(&source).flat_map(|[a, b, c]| [a - b, b - c, c - a].map(Vec3::length)).collect();
    edges.sort_by(f32::total_cmp);
    let steps = f64::from(edges[edges.len() / 2]) / shapes::build(&source).grid().step;
    assert!((32.0..64.0).contains(&steps), "{steps}");
}

#[test]
fn a_fan_around_one_vertex_simplifies() {
    let rim = (0..20_000).map(|index| Vec2::from_angle(index as f32 * std::f32::consts::TAU / 20_000.0).extend(0.0));
    let indices = (0..20_000).flat_map(|index| [20_000, index, (index + 1) % 20_000]).collect();
    let mesh = shapes::build(&Triangles { positions: rim.chain([Vec3::Z]).collect(), indices, ..Triangles::default() });
    assert!(mesh.groups().last().unwrap().triangle_count < 20);
}
