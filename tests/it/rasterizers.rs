//! Every way of rasterizing gives the same depth, and the right one.

use cairn_renderer::{BuildOptions, ComputeRaster};
use cairn_tests::scenes::{self, camera, placed};
use cairn_tests::{Jury, Mode, Stage, rig, shapes, view};
use glam::{DAffine3, DVec3, Vec3};

const SIZE: [u32; 2] = [128, 96];

#[test]
fn every_mode_matches_the_reference_at_full_detail() {
    let drawn = Jury::new(SIZE, 0.0).judge_still(&mut rig(), &mut Stage::new(scenes::clutter(1)), "clutter");
    assert!((0.5..0.95).contains(&drawn[0].depth.coverage()));
}

#[test]
fn modes_agree_at_every_detail() {
    let (mut rig, mut stage, mut jury) = (rig(), Stage::new(scenes::clutter(2)), Jury::new(SIZE, 0.0));
    let mut finer = u64::MAX;
    for lod_error in [0.1, 0.5, 1.0, 4.0, 1000.0] {
        jury.views.iter_mut().for_each(|view| view.settings.lod_error = lod_error);
        jury.judge(&mut rig, &mut stage, "clutter");
        let triangles = jury.views[1].stats().drawn_triangles;
        assert!(jury.views.iter().skip(1).step_by(2).all(|view| view.stats().drawn_triangles == triangles));
        assert!(triangles < finer || (lod_error > 1.0 && triangles == finer), "{triangles} at {lod_error} px");
        finer = triangles;
    }
}

#[test]
fn the_smallest_and_largest_meshlets_draw_alike() {
    for limit in [32, 256] {
        let limits = BuildOptions { max_vertices: limit, max_triangles: limit };
        let (mut rig, mut stage) = (rig(), Stage::with_limits(scenes::clutter(3), limits));
        let stats = &Jury::new(SIZE, 0.0).judge(&mut rig, &mut stage, &format!("{limits:?}"))[0].stats;
        assert!((limit / 2..=limit).contains(&((stats.drawn_triangles / stats.visible_meshlets) as u32)), "{stats}");
        Jury::new(SIZE, 1.0).judge_still(&mut rig, &mut stage, &format!("{limits:?}"));
    }
}

#[test]
fn meshlets_of_256_vertices_draw_alike() {
    let mut model =
        scenes::model([shapes::foliage(1, 400, 0.2)], [(0, DAffine3::IDENTITY)], camera([0.0, 0.0, 3.0], DVec3::ZERO));
    model.materials[0].double_sided = true;
    let mut stage = Stage::with_limits(model, BuildOptions { max_vertices: 256, max_triangles: 256 });
    let stats = &Jury::new(SIZE, 0.0).judge(&mut rig(), &mut stage, "loose quads")[0].stats;
    assert!(stats.visible_meshlets < 1600 / 128, "{stats}");
}

#[test]
fn two_views_in_one_frame_each_see_their_own() {
    let (mut rig, mut stage) = (rig(), Stage::new(scenes::clutter(4)));
    let cameras = [stage.camera.clone(), camera([-7.0, 1.1, -6.0], [1.0, 0.0, 2.0])];
    let mut views = [Mode::ALL[2].view(&cameras[0], SIZE, 0.0), Mode::ALL[1].view(&cameras[1], [50, 70], 0.0)];
    for _ in 0..2 {
        for (drawn, camera) in rig.draw_all(&mut stage.scene, &mut views).iter().zip(&cameras) {
            stage.camera = camera.clone();
            stage.reference(drawn.depth.size).assert_matched_by(&drawn.depth, "two views");
        }
    }
    assert_ne!(views[0].stats().visible_meshlets, views[1].stats().visible_meshlets);
}

/// A rippled floor that fills the view, with triangles from a fraction of a pixel to tens of pixels.
fn receding_floor() -> Stage {
    let floor = shapes::patch(88, 88, |at| {
        let (x, z) = (16.0 * (2.0 * at.x - 1.0).powi(3), 1.0 - 16.0 * at.y);
        Vec3::new(x, 0.01 * (5.0 * x).sin() * (4.0 * z).sin(), z)
    });
    Stage::new(scenes::model([floor], [(0, DAffine3::IDENTITY)], camera([0.0, 1.0, 0.0], [0.0, 0.0, -1.4])))
}

#[test]
fn seams_between_rasterizers_and_levels_have_no_holes() {
    let (mut rig, mut stage) = (rig(), receding_floor());
    for lod_error in [0.0, 0.05, 1.0] {
        let mut jury = Jury::new(SIZE, lod_error);
        for step in 0..2 {
            stage.camera.position.x = 0.013 * f64::from(step);
            let drawn = jury.judge(&mut rig, &mut stage, "floor");
            assert!(drawn.iter().all(|drawn| drawn.depth.coverage() == 1.0), "holes at {lod_error} px");
            // What the compute rasterizer takes is not listed for the hardware.
            let [hardware, mixed] = [1, 3].map(|mode| drawn[mode].stats.listed_triangles);
            assert!(
                lod_error > 0.0 || !cairn_tests::allowed().atomics_64 || (1..hardware).contains(&mixed),
                "only one rasterizer drew: {mixed} of {hardware}"
            );
        }
    }
}

#[test]
fn edges_through_pixel_centres_follow_the_hardware_fill_rule() {
    // Every vertex is on a pixel's centre, and every other square is missing.
    let squares = (0..32 * 32)
        .filter(|cell| (cell + cell / 32) % 2 == 0)
        .map(|cell| shapes::patch(1, 1, |at| Vec3::new((cell % 32) as f32 + at.x, (cell / 32) as f32 + at.y, 0.0)));
    let mut eye = camera([0.0, 0.0, 5.0], DVec3::ZERO);
    eye.projection = cairn_renderer::model::Projection::Orthographic { height: 128.0, near: 1.0, far: 9.0 };
    let mut stage = Stage::new(scenes::model([shapes::join(squares)], [(0, placed([-31.5, -31.5, 0.0], 2.0))], eye));
    let drawn = rig().draw_all(&mut stage.scene, &mut Mode::ALL.map(|mode| mode.view(&stage.camera, [128, 128], 0.0)));
    for (drawn_by_mode, mode) in drawn.iter().zip(Mode::ALL) {
        assert_eq!(drawn_by_mode.depth.covered(), 32 * 32 / 2 * 4, "{mode:?}");
        drawn_by_mode.depth.assert_identical(&drawn[0].depth, &format!("{mode:?}"));
        assert!(
            mode.allowed().1 == ComputeRaster::Off || drawn_by_mode.stats.listed_triangles == 0,
            "the hardware drew them"
        );
    }
}

#[test]
fn a_capture_holds_unjittered_distances() {
    let (mut rig, mut stage) = (rig(), Stage::new(scenes::clutter(1)));
    let (rig, mut view) = (&mut *rig, view(&stage.camera, SIZE));
    view.settings.lod_error = 0.0;
    let capture = rig.renderer.capture(&mut rig.gpu.graph, &mut stage.scene, &mut view).unwrap();
    let depth = cairn_tests::depth::Depth::from_zero_background(capture.size, capture.distances);
    stage.reference(SIZE).assert_matched_by(&depth, "capture");
}

#[test]
fn a_triangle_that_reaches_the_horizon_keeps_its_plane_under_the_camera() {
    let model =
        scenes::model([shapes::floor(1)], [(0, placed(DVec3::ZERO, 300.0))], camera([0.0, 1.7, 0.0], [3.0, 0.5, -9.0]));
    let mut stage = Stage::new(model);
    let mut views = Mode::ALL.map(|mode| mode.view(&stage.camera, SIZE, 0.0));
    for (drawn, mode) in rig().draw_all(&mut stage.scene, &mut views).iter().zip(Mode::ALL) {
        stage.reference(SIZE).assert_matched_by(&drawn.depth, &format!("{mode:?}"));
    }
}

#[test]
fn a_vast_instance_has_no_holes_between_rasterizers() {
    let (mut rig, mut stage) = (rig(), receding_floor());
    stage.camera.projection = cairn_renderer::model::Projection::Perspective { fov_y: scenes::FOV, near: 1e-4 };
    for step in 0..4 {
        stage.camera.position.x = 0.013 * f64::from(step);
        let mut views = Mode::ALL.map(|mode| mode.view(&stage.camera, SIZE, 0.0));
        assert!(rig.draw_all(&mut stage.scene, &mut views).iter().all(|drawn| drawn.depth.coverage() == 1.0));
    }
}
