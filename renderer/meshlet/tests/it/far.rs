//! How meshes look from a distance, where the error is a pixel.

use cairn_meshlet::Triangles;
use glam::{Quat, Vec3};

use crate::cuts::{Decoded, Picture, triangles};
use crate::shapes::{self, Random};

#[test]
fn every_kind_of_mesh_ends_in_a_small_root() {
    for (name, source) in [
        ("rock", shapes::rock(1, 30)),
        ("faceted rock", shapes::faceted(&shapes::rock(1, 30))),
        ("torus", shapes::torus(100, 50, 20)),
        ("rubble", shapes::rubble(1, 3000)),
        ("leaves", shapes::leaves(1, 5000, 2.0)),
        ("fence", shapes::fence(300)),
        ("lattice", shapes::lattice(40)),
        ("wires", shapes::wires(1, 30)),
    ] {
        let built = Decoded::new(shapes::build(&source));
        let count = triangles(&built.within(f32::MAX)).count();
        // Thin parts stop earlier, to keep their cover.
        assert!((1..=if name.ends_with("rock") { 16 } else { 124 }).contains(&count), "{name}: {count} triangles");
    }
}

/// An orthographic picture of things within 1.6 of the origin.
fn picture(triangles: impl Iterator<Item = [Vec3; 3]>, turn: Quat, side: usize) -> Picture {
    let mut picture = Picture::new(side);
    triangles.for_each(|corners| picture.draw(corners.map(|at| (turn * at / 3.2 + 0.5) * side as f32)));
    picture
}

/// The worst ratio between the area that a level covers and the area that the source does, over some views.
fn worst_cover(source: &Triangles, views: &[Quat]) -> f32 {
    let built = Decoded::new(shapes::build(source));
    let cover = |triangles: &[[Vec3; 3]]| -> usize {
        views.iter().map(|&turn| picture(triangles.iter().copied(), turn, 160).covered()).sum()
    };
    let truth = cover(&shapes::corners(source).collect::<Vec<_>>()) as f32;
    let ratios = (0..11).map(|level| cover(&built.in_object_space(&built.within(0.5f32.powi(level)))) as f32 / truth);
    ratios.max_by(|a, b| a.ln().abs().total_cmp(&b.ln().abs())).unwrap()
}

#[test]
fn leaves_fences_and_wires_keep_their_cover() {
    let mut random = Random::new(5);
    let all_round: Vec<Quat> = (0..24).map(|_| random.turn()).collect();
    let in_front = [-0.5, 0.05, 0.4].map(|angle| Quat::from_rotation_z(0.3) * Quat::from_rotation_y(angle));
    for (name, source, views) in [
        ("sparse leaves", shapes::leaves(1, 6000, 0.4), &all_round[..]),
        ("dense leaves", shapes::leaves(2, 6000, 4.0), &all_round),
        ("wires", shapes::wires(3, 40), &all_round),
        ("fence", shapes::fence(200), &all_round),
        ("fence from the front", shapes::fence(200), &in_front),
        ("lattice", shapes::lattice(40), &in_front),
    ] {
        let ratio = worst_cover(&source, views);
        assert!((0.9..=1.1).contains(&ratio), "{name}: {ratio}");
    }
}

#[test]
fn an_error_of_one_pixel_moves_almost_no_pixel_further() {
    let mut random = Random::new(6);
    for (name, source) in [("rock", shapes::rock(2, 40)), ("torus", shapes::torus(150, 60, 4))] {
        let built = Decoded::new(shapes::build(&source));
        for side in [32, 64, 128, 256] {
            let (turn, cut) = (random.turn(), built.within(3.2 / side as f32));
            let truth = picture(shapes::corners(&source), turn, side);
            let faults = picture(built.in_object_space(&cut).into_iter(), turn, side).faults(&truth, 2.0);
            assert!(faults * 200 <= side * side, "{name} at {side}: {faults} of {}", truth.covered());
            assert!(triangles(&cut).count() < truth.covered(), "{name} at {side}");
        }
    }
}
