//! How meshes look from a distance, where the error is a pixel.

use std::collections::HashSet;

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
        assert!((1..16).contains(&count), "{name}: {count} triangles");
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

/// The share of the source's cover that a cut has moved out of squares of three pixels, in a picture of `side` pixels.
fn displaced_cover(source: &Triangles, side: usize) -> f32 {
    const SAMPLES: usize = 8;
    let built = Decoded::new(shapes::build(source));
    let cut = built.in_object_space(&built.within(3.2 / side as f32));
    let cells = |triangles: Vec<[Vec3; 3]>| {
        let (picture, mut cells) =
            (picture(triangles.into_iter(), Quat::IDENTITY, side * SAMPLES), vec![0; side * side]);
        for (sample, _) in picture.depths.iter().enumerate().filter(|(_, depth)| depth.is_finite()) {
            cells[sample / picture.side / (3 * SAMPLES) * side + sample % picture.side / (3 * SAMPLES)] += 1usize;
        }
        cells
    };
    let (truth, found) = (cells(shapes::corners(source).collect()), cells(cut));
    let missing: usize = truth.iter().zip(found).map(|(truth, found)| truth.saturating_sub(found)).sum();
    missing as f32 / truth.iter().sum::<usize>() as f32
}

#[test]
fn strokes_thinner_than_a_pixel_stay_where_they_are() {
    // The strokes are from 0.9 down to 0.3 pixels wide.
    let displaced = [200, 160, 128, 100, 80, 64].map(|side| displaced_cover(&shapes::lettering(12), side));
    assert!(displaced.iter().all(|&share| share < 0.2), "{displaced:?}");
}

#[test]
fn thin_parts_go_sooner_where_a_wall_is_right_behind_them() {
    let [touching, clear] = [0.0, 0.2].map(|clear| {
        // The mouldings are half a pixel wide.
        triangles(&Decoded::new(shapes::build(&shapes::facade(20, clear))).within(0.012)).count()
    });
    assert!(touching * 4 < clear, "{touching} and {clear} triangles");
}

#[test]
fn single_views_of_thin_parts_keep_their_cover() {
    let mut random = Random::new(7);
    // A wire of three sides is itself 7% wider or narrower from some sides.
    for (name, source, off) in [
        ("leaves", shapes::leaves(4, 3000, 1.0), 0.1),
        ("rubble", shapes::rubble(2, 600), 0.1),
        ("wires", shapes::wires(5, 30), 0.15),
    ] {
        let built = Decoded::new(shapes::build(&source));
        for (side, turn) in [128, 64, 32].into_iter().flat_map(|side| [side; 4]).map(|side| (side, random.turn())) {
            let cut = built.in_object_space(&built.within(3.2 / side as f32));
            let truth = picture(shapes::corners(&source), turn, 256).covered() as f32;
            let ratio = picture(cut.into_iter(), turn, 256).covered() as f32 / truth;
            // At 20 pixels across, the builder allows any view 15%.
            assert!((ratio - 1.0).abs() <= if side > 32 { off } else { 0.15 }, "{name} at {side}: {ratio}");
        }
    }
}

#[test]
fn the_last_levels_lie_close_together() {
    let mesh = shapes::build(&shapes::rock(2, 40));
    let counts: Vec<u32> =
        mesh.groups().iter().rev().map(|group| group.triangle_count).take_while(|&count| count < 1000).collect();
    let halvings = (counts[counts.len() - 1] as f32 / counts[0] as f32).log2();
    assert!(counts.len() as f32 > 2.0 * halvings, "{counts:?}");
}

#[test]
fn a_rough_solid_keeps_one_normal_at_each_point() {
    let mut rock = shapes::rock(3, 40);
    let mut random = Random::new(8);
    rock.positions.iter_mut().for_each(|position| *position *= 1.0 + 0.04 * random.unit());
    let built = Decoded::new(shapes::build(&rock));
    // The last group may be a box.
    for meshlet in built.groups.iter().rev().skip(1).flatten() {
        let points: HashSet<_> = meshlet.positions.iter().map(|position| position.as_ivec3()).collect();
        assert_eq!(points.len(), meshlet.positions.len());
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
