//! More than the lists hold, and more than one row of a dispatch covers.

use cairn_renderer::model::Projection;
use cairn_renderer::{Culling, Error};
use cairn_tests::scenes::{self, camera, placed};
use cairn_tests::{Mode, Stage, rig, shapes, view};
use glam::DVec3;

const SIZE: [u32; 2] = [96, 72];

/// Rocks in front of a wall that fills the view, so that a crack or a missing piece shows.
fn rocks_before_a_wall() -> Stage {
    let rock =
        |index: u32| (0, placed([f64::from(index % 4) * 2.0 - 3.0, f64::from(index / 4) * 2.0 - 2.0, -7.0], 0.9));
    let instances = (0..12).map(rock).chain([(1, placed([0.0, 0.0, -20.0], 30.0))]);
    Stage::new(scenes::model([shapes::rock(1, 16), shapes::wall(1)], instances, camera(DVec3::ZERO, -DVec3::Z)))
}

#[test]
fn too_many_meshlets_give_a_whole_coarser_picture_and_say_so() {
    let (mut rig, mut stage) = (rig(), rocks_before_a_wall());
    for mode in Mode::ALL {
        let mut view = mode.view(&stage.camera, SIZE, 0.0);
        view.settings.limits.meshlets = 200;
        for frame in 0..3 {
            let (drawn, case) = (rig.draw(&mut stage.scene, &mut view), format!("{mode:?}, frame {frame}"));
            assert!(drawn.stats.overflowed && drawn.stats.to_string().contains("lists full"), "{case}");
            assert!(drawn.stats.visible_meshlets <= 200 && drawn.stats.lod_error < 4.0, "{case}: {}", drawn.stats);
            // It is one cut of the whole view: the one that the reported error gives when nothing limits it.
            let unlimited = rig.draw(&mut stage.scene, &mut mode.view(&stage.camera, SIZE, drawn.stats.lod_error));
            drawn.depth.assert_identical(&unlimited.depth, &case);
        }
        view.settings.limits.meshlets = u32::MAX;
        let drawn = rig.draw(&mut stage.scene, &mut view);
        assert!(!drawn.stats.overflowed);
        stage.reference(SIZE).assert_matched_by(&drawn.depth, "with room again");
    }
}

#[test]
fn overflow_in_the_late_phase_still_gives_a_whole_picture() {
    let (mut rig, mut stage) = (rig(), rocks_before_a_wall());
    let full_detail = stage.reference(SIZE).depth();
    let mut views = Mode::ALL.map(|mode| mode.view(&stage.camera, SIZE, 0.0));
    views.iter_mut().for_each(|view| view.settings.limits.meshlets = 200);
    stage.add(1, placed([0.0, 0.0, -2.0], 5.0));
    for _ in 0..2 {
        rig.draw_all(&mut stage.scene, &mut views);
    }
    assert!(!views[0].stats().overflowed, "the occluder should hide the rocks");
    stage.remove(13);
    for drawn in rig.draw_all(&mut stage.scene, &mut views) {
        assert!(drawn.stats.overflowed && drawn.stats.visible_instances == 13, "{}", drawn.stats);
        assert!(drawn.depth.quality(&full_detail, scenes::pixel_width(SIZE[1])) > 0.995);
    }
}

#[test]
fn too_many_listed_triangles_change_nothing_but_a_counter() {
    let (mut rig, mut stage) = (rig(), Stage::new(scenes::clutter(1)));
    for mode in &Mode::ALL[1..] {
        let mut view = mode.view(&stage.camera, SIZE, 0.0);
        view.settings.limits.triangles = 1;
        for _ in 0..2 {
            let drawn = rig.draw(&mut stage.scene, &mut view);
            stage.reference(SIZE).assert_matched_by(&drawn.depth, &format!("{mode:?}"));
            assert!(!drawn.stats.overflowed && (*mode == Mode::ALL[2] || drawn.stats.spilled_meshlets > 0), "{mode:?}");
        }
    }
}

#[test]
fn more_than_65535_workgroups_all_run() {
    // One instance, group and meshlet for each pixel, at a depth of its own.
    const SIDE: u32 = 260;
    let mut eye = camera([0.0, 0.0, 0.0], -DVec3::Z);
    eye.projection = Projection::Orthographic { height: SIDE as f32, near: 1.0, far: 99.0 };
    let across = |cell: u32| f64::from(cell) + 0.5 - f64::from(SIDE) / 2.0;
    let tile = |index| (0, placed([across(index % SIDE), across(index / SIDE), -2.0 - f64::from(index % 89)], 0.4));
    let (mut rig, mut stage) = (rig(), Stage::new(scenes::model([shapes::wall(1)], (0..SIDE * SIDE).map(tile), eye)));
    let reference = stage.reference([SIDE; 2]);
    for mode in Mode::ALL {
        let drawn = rig.draw(&mut stage.scene, &mut mode.view(&stage.camera, [SIDE; 2], 0.0));
        assert_eq!((drawn.stats.visible_meshlets, drawn.depth.coverage()), (u64::from(SIDE * SIDE), 1.0), "{mode:?}");
        reference.assert_matched_by(&drawn.depth, &format!("{mode:?}"));
    }
}

#[test]
fn impossible_views_are_refused_and_the_next_frame_works() {
    let (mut rig, mut stage) = (rig(), rocks_before_a_wall());
    let faults: [fn(&mut cairn_renderer::View); 5] = [
        |view| view.size.x = 0,
        |view| view.size.y = 1 << 20,
        |view| view.camera.position.x = f64::NAN,
        |view| view.camera.projection = Projection::Perspective { fov_y: 1.0, near: 0.0 },
        |view| view.settings.lod_error = f32::NAN,
    ];
    for fault in faults {
        let (rig, mut view) = (&mut *rig, view(&stage.camera, SIZE));
        fault(&mut view);
        assert!(matches!(
            rig.renderer.capture(&mut rig.gpu.graph, &mut stage.scene, &mut view),
            Err(Error::Invalid(_))
        ));
    }
    let mut view = Mode::ALL[0].view(&stage.camera, SIZE, 0.0);
    view.settings.culling = Culling::NONE;
    stage.reference(SIZE).assert_matched_by(&rig.draw(&mut stage.scene, &mut view).depth, "after refusals");
}
