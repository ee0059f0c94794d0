//! The default level of detail keeps the picture: the benchmark's quality rule, and the coverage of thin things.

use cairn_renderer::Triangles;
use cairn_renderer::model::{Model, Projection};
use cairn_tests::scenes::{self, camera, placed, tumbled};
use cairn_tests::{Mode, Stage, rig, shapes, view};
use glam::{DAffine3, DVec3};

const SIZE: [u32; 2] = [320, 180];

#[track_caller]
fn assert_quality(model: Model<Triangles>, required: f64) {
    let mut stage = Stage::new(model);
    let full_detail = stage.reference(SIZE).depth();
    let mut views = [0, 3].map(|mode| Mode::ALL[mode].view(&stage.camera, SIZE, 1.0)).into_iter().collect::<Vec<_>>();
    views.push(Mode::ALL[3].view(&stage.camera, SIZE, 100.0));
    let drawn = rig().draw_all(&mut stage.scene, &mut views);
    let quality: Vec<_> =
        drawn.iter().map(|drawn| drawn.depth.quality(&full_detail, scenes::pixel_width(SIZE[1]))).collect();
    assert!(quality[0] >= required && quality[1] >= required, "{quality:?}");
    assert!(quality[2] < required, "the rule cannot fail on this scene: {quality:?}");
    assert!(drawn[0].stats.drawn_triangles < stage.model.placed_triangles() / 2, "{}", drawn[0].stats);
}

#[test]
fn a_swarm_keeps_its_quality() {
    assert_quality(scenes::swarm(1), 0.995);
}

#[test]
fn boulders_keep_their_quality() {
    assert_quality(scenes::boulders(1), 0.9999);
}

#[test]
fn terrain_keeps_its_quality() {
    assert_quality(scenes::terrain(1), 0.99998);
}

/// Compares the area that copies of a mesh cover with that at full detail, from 64 pixels across down to 4.
#[track_caller]
fn assert_keeps_coverage(mesh: Triangles, tumble: bool) {
    let mut model = scenes::model([mesh], [], camera([0.0, 0.0, 9.0], DVec3::ZERO));
    model.materials[0].double_sided = true;
    let (mut rig, mut stage, random) = (rig(), Stage::new(model), &mut shapes::random(1));
    // More copies of the smaller ones, so that chance plays little part.
    for (side, pixels) in [(1, 64), (2, 32), (4, 16), (10, 8), (20, 4)] {
        (0..stage.model.instances.len()).rev().for_each(|instance| stage.remove(instance));
        for copy in 0..side * side {
            let cell = DVec3::new(f64::from(copy % side), f64::from(copy / side), 0.0) - f64::from(side - 1) / 2.0;
            let position = (4.0 * cell + 0.25 * shapes::in_cube(random).as_dvec3()).with_z(0.0);
            let askew = placed(position, 1.0) * DAffine3::from_rotation_z(random_turn(random));
            stage.add(0, if tumble { tumbled(random, position, 1.0) } else { askew });
        }
        stage.camera.projection = Projection::Orthographic { height: 4.0 * side as f32, near: 1.0, far: 20.0 };
        let size = [2 * pixels * side; 2];
        let drawn = rig.draw(&mut stage.scene, &mut view(&stage.camera, size));
        let ratio = drawn.depth.coverage() / stage.reference(size).depth().coverage();
        assert!((0.9..=1.1).contains(&ratio), "{ratio} of the area at {pixels} pixels across");
        assert!(pixels > 4 || drawn.stats.drawn_triangles < stage.model.placed_triangles() / 4, "{}", drawn.stats);
    }
}

fn random_turn(random: &mut shapes::Random) -> f64 {
    3.0 * f64::from(shapes::in_cube(random).x)
}

#[test]
fn distant_foliage_keeps_its_coverage() {
    assert_keeps_coverage(shapes::foliage(1, 2000, 0.06), true);
}

#[test]
fn a_distant_fence_keeps_its_coverage() {
    assert_keeps_coverage(shapes::fence(200), false);
}
