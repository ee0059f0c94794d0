//! Occlusion culling uses the last frame, and must still be right in this one.

use cairn_renderer::Stats;
use cairn_tests::scenes::{self, camera, placed, tumbled};
use cairn_tests::{Drawn, Jury, Mode, Stage, rig, shapes};
use glam::{DQuat, DVec3};

const SIZE: [u32; 2] = [97, 61];
const KNOTS: usize = 12;

/// A wall, which is instance 0, that hides some knots.
fn hidden_knots() -> Stage {
    let random = &mut shapes::random(1);
    let knot = |index: usize| {
        (1, tumbled(random, [(index % 4) as f64 * 2.0 - 3.0, (index / 4) as f64 * 2.0 - 2.0, -9.0], 0.9))
    };
    let instances = [(0, placed([0.0, 0.0, -4.0], 3.0))].into_iter().chain((0..KNOTS).map(knot));
    Stage::new(scenes::model([shapes::wall(2), shapes::knot(60, 10)], instances, camera(DVec3::ZERO, -DVec3::Z)))
}

#[track_caller]
fn assert_hidden(drawn: Vec<Drawn>, instances: usize) {
    let hidden: Vec<_> = drawn.iter().map(|drawn| drawn.stats.instances_culled_by_occlusion as usize).collect();
    assert_eq!(hidden, [instances; Mode::ALL.len()]);
}

fn occluded(stats: &Stats) -> u64 {
    stats.instances_culled_by_occlusion + stats.groups_culled_by_occlusion + stats.culled_by_occlusion
}

#[test]
fn what_a_moved_or_removed_occluder_hid_shows_in_that_very_frame() {
    let (mut rig, mut stage, mut jury) = (rig(), hidden_knots(), Jury::new(SIZE, 0.0));
    assert_hidden(jury.judge_still(&mut rig, &mut stage, "hidden"), KNOTS);

    stage.place(0, placed([3.05, 0.0, -4.0], 3.0));
    assert!(jury.judge(&mut rig, &mut stage, "moved aside").iter().all(|drawn| occluded(&drawn.stats) > 0));
    stage.place(0, placed([0.0, 0.0, -4.0], 3.0));
    assert_hidden(jury.judge_still(&mut rig, &mut stage, "moved back"), KNOTS);

    stage.remove(0);
    assert_hidden(jury.judge(&mut rig, &mut stage, "removed"), 0);
}

#[test]
fn what_comes_out_from_behind_an_occluder_shows_in_that_very_frame() {
    let (mut rig, mut stage, mut jury) = (rig(), hidden_knots(), Jury::new(SIZE, 0.0));
    jury.judge(&mut rig, &mut stage, "hidden");
    stage.place(1, placed([0.5, 0.0, -2.5], 0.5));
    assert_hidden(jury.judge(&mut rig, &mut stage, "one in front"), KNOTS - 1);
    stage.place(2, placed([-1.0, 0.0, -4.1], 0.9));
    assert_hidden(jury.judge(&mut rig, &mut stage, "one through the wall"), KNOTS - 2);
}

#[test]
fn a_one_pixel_gap_in_an_occluder_shows_what_is_behind() {
    let (mut rig, mut stage, mut jury) = (rig(), hidden_knots(), Jury::new(SIZE, 0.0));
    // The last column and the last row, which a pyramid that rounds its sizes down would lose.
    let pixel = 8.0 * (f64::from(scenes::FOV) / 2.0).tan() / f64::from(SIZE[1]);
    let corner = DVec3::new(f64::from(SIZE[0]) / 2.0 - 1.0, 1.0 - f64::from(SIZE[1]) / 2.0, 0.0) * pixel;
    stage.place(0, placed(corner + DVec3::new(-9.0, 9.0, -4.0), 9.0));
    stage.add(0, placed([0.0, 0.0, -20.0], 17.5));
    assert!(jury.judge_still(&mut rig, &mut stage, "gap").iter().all(|drawn| drawn.depth.coverage() == 1.0));
}

#[test]
fn fast_turns_and_cuts_lose_nothing() {
    let (mut rig, mut stage, mut jury) = (rig(), Stage::new(scenes::swarm(1)), Jury::new(SIZE, 1.0));
    let random = &mut shapes::random(2);
    let mut hidden = [0; Mode::ALL.len()];
    for frame in 0..7 {
        if frame % 3 == 2 {
            stage.camera = camera(9.0 * shapes::in_cube(random).as_dvec3(), DVec3::ZERO);
        }
        stage.camera.rotation *= DQuat::from_rotation_y([0.02, 0.7, 0.0][frame % 3]);
        for (drawn, hidden) in jury.judge(&mut rig, &mut stage, &format!("frame {frame}")).iter().zip(&mut hidden) {
            *hidden += occluded(&drawn.stats);
        }
    }
    assert!(hidden.iter().all(|&hidden| hidden > 0), "nothing was ever hidden");
}

#[test]
fn frozen_culling_keeps_what_the_earlier_camera_saw() {
    let (mut rig, mut stage) = (rig(), hidden_knots());
    let mut view = cairn_tests::view(&stage.camera, SIZE);
    rig.draw(&mut stage.scene, &mut view);
    view.settings.freeze_culling = true;
    view.camera = (&camera([0.0, 0.0, -5.0], [0.0, 0.0, -9.0])).into();
    assert_eq!(rig.draw(&mut stage.scene, &mut view).depth.covered(), 0);
    view.settings.freeze_culling = false;
    assert!(rig.draw(&mut stage.scene, &mut view).depth.coverage() > 0.1);
}
