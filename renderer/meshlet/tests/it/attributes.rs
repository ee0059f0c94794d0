//! Attributes and materials, from the source to the coarsest level.

use cairn_meshlet::Triangles;
use glam::{Quat, Vec3};

use crate::cuts::{Decoded, triangles};
use crate::shapes;

#[test]
fn the_finest_level_keeps_every_attribute() {
    let source = shapes::torus(60, 30, 3);
    let built = Decoded::new(shapes::build(&source));
    for meshlet in built.within(0.0) {
        for (vertex, &uv) in meshlet.uvs[0].iter().enumerate() {
            let index = (uv.x * 60.0).round() as usize * 31 + (uv.y * 30.0).round() as usize;
            assert_eq!(meshlet.positions[vertex], built.mesh.grid().snap(source.positions[index]));
            for set in 0..2 {
                assert!(meshlet.uvs[set][vertex].abs_diff_eq(source.uvs[set][index], 0.2 / 8192.0));
            }
            assert!(meshlet.normals[vertex].distance(source.normals[index]) < 0.5f32.to_radians());
            assert!(meshlet.tangents[vertex].distance(source.tangents[index]) < 0.5f32.to_radians());
            assert!(meshlet.colors[vertex].abs_diff_eq(source.colors[index], 0.004));
        }
    }
}

#[test]
fn flat_shaded_faces_share_vertices_and_bent_normals_stay() {
    let mut cube = Triangles::default();
    shapes::add_box(&mut cube, Vec3::ZERO, Vec3::ONE, Quat::from_rotation_x(0.3), 0);
    let mut cube = shapes::faceted(&cube);
    let meshlet = &shapes::build(&cube).meshlets(0).unwrap()[0];
    assert_eq!((meshlet.positions.len(), meshlet.normals.len()), (8, 0));

    cube.normals[..3].fill(Vec3::X);
    let meshlet = &shapes::build(&cube).meshlets(0).unwrap()[0];
    let with = |normal| {
        meshlet.triangles.iter().filter(|t| t.iter().all(|&at| meshlet.normals[at as usize] == normal)).count()
    };
    assert_eq!((with(Vec3::X), with(Vec3::ZERO)), (1, 11));
}

#[test]
fn materials_and_textures_stay_in_place_at_every_level() {
    let built = Decoded::new(shapes::build(&shapes::torus(160, 60, 8)));
    let step = built.mesh.grid().step as f32;
    // Up to the level where the ring's tube is a few pixels wide.
    for meshlet in built.groups.iter().flatten().filter(|meshlet| meshlet.error * step < 0.05) {
        let slack = 3.0 * meshlet.error * step + 1e-3;
        for (&position, uv) in meshlet.positions.iter().zip(&meshlet.uvs[0]) {
            let position = built.mesh.grid().to_object(position).as_vec3();
            let meridian = Quat::from_rotation_z(uv.x * std::f32::consts::TAU);
            assert!(position.dot(meridian * Vec3::Y).abs() <= slack);
            assert!((uv.x * 8.0 - f32::from(meshlet.material) - 0.5).abs() <= 0.501);
        }
    }
}

#[test]
fn coarse_levels_of_a_smooth_solid_keep_its_volume() {
    let built = Decoded::new(shapes::build(&shapes::rock(4, 40)));
    let volume = |error| triangles(&built.within(error)).map(|[a, b, c]| f64::from(a.cross(b).dot(c))).sum::<f64>();
    assert!(triangles(&built.within(0.05)).count() < 400);
    assert!((volume(0.05) / volume(0.0) - 1.0).abs() < 0.01, "{}", volume(0.05) / volume(0.0));
}

/// A cube whose faces bulge a little and have narrow bevels, each with normals of its own.
fn bevelled_cube() -> Triangles {
    let mut cube = shapes::rock(0, 12);
    for position in &mut cube.positions {
        let on_cube = *position / position.abs().max_element();
        let core = (on_cube * 1.15).clamp(Vec3::splat(-0.96), Vec3::splat(0.96));
        *position = core + 0.04 * (on_cube * 1.15 - core).normalize() + 0.02 * on_cube.normalize();
    }
    let mut cube = shapes::faceted(&cube);
    // Uneven normals keep the triangles from counting as flat-shaded.
    cube.normals.iter_mut().zip(&cube.positions).for_each(|(normal, &at)| *normal += 0.03 * at);
    cube
}

#[test]
fn a_bevel_does_not_come_to_shade_a_whole_face() {
    let built = Decoded::new(shapes::build(&bevelled_cube()));
    for error in [0.02, 0.05, 0.1, 0.2, 0.4] {
        let (mut astray, mut all) = (0.0, 0.0);
        for meshlet in built.within(error) {
            for (corners, [a, b, c]) in meshlet.triangles.iter().zip(triangles(&[meshlet])) {
                let own = (b - a).cross(c - a);
                let shade: Vec3 = corners.iter().map(|&corner| meshlet.normals[usize::from(corner)]).sum();
                all += own.length();
                astray += if shade.angle_between(own) > 0.6 { own.length() } else { 0.0 };
            }
        }
        assert!(astray < 0.01 * all, "{} of the area at an error of {error}", astray / all);
    }
}
