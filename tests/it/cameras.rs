//! Picture sizes and points of view that culling tends to get wrong.

use cairn_renderer::model::Projection;
use cairn_tests::scenes::{self, FOV, camera};
use cairn_tests::{Jury, Stage, rig};
use glam::DVec3;

const SIZE: [u32; 2] = [80, 60];

#[test]
fn odd_wide_and_tiny_pictures_lose_nothing_to_culling() {
    let (mut rig, mut stage, mut jury) = (rig(), Stage::new(scenes::clutter(5)), Jury::new(SIZE, 0.0));
    for size in [[1, 1], [3, 2], [65, 63], [129, 67], [513, 5], [2, 131]] {
        let fov_y = FOV * (size[1] as f32 / size[0] as f32).min(1.0);
        stage.camera.projection = Projection::Perspective { fov_y, near: 0.1 };
        jury.views.iter_mut().for_each(|view| view.size = size.into());
        assert!(jury.judge(&mut rig, &mut stage, "resized")[0].depth.covered() > 0);
    }
}

#[test]
fn objects_that_cross_the_near_plane_are_cut_and_not_culled() {
    let (mut rig, mut stage) = (rig(), Stage::new(scenes::clutter(6)));
    stage.camera.projection = Projection::Perspective { fov_y: FOV, near: 5.5 };
    let depth = &Jury::new(SIZE, 0.0).judge_still(&mut rig, &mut stage, "near plane")[0].depth;
    assert!(depth.distances.iter().any(|&distance| distance < 5.52), "nothing reaches the near plane");
    Jury::new(SIZE, 1.0).judge_still(&mut rig, &mut stage, "near plane");
}

#[test]
fn from_inside_an_object_only_double_sided_faces_show() {
    for double_sided in [false, true] {
        let mut model = scenes::clutter(7);
        model.materials[0].double_sided = double_sided;
        let inside = model.instances[1].transform.translation + DVec3::splat(0.3);
        model.cameras[0] = camera(inside, [0.0, 1.0, -9.0]);
        let drawn = Jury::new(SIZE, 0.0).judge_still(&mut rig(), &mut Stage::new(model), "inside");
        assert_eq!(drawn[0].depth.distances.iter().all(|&distance| distance < 4.0), double_sided);
    }
}

#[test]
fn an_orthographic_camera_clips_at_both_planes_and_loses_nothing() {
    let (mut rig, mut stage) = (rig(), Stage::new(scenes::clutter(8)));
    stage.camera.projection = Projection::Orthographic { height: 9.0, near: 4.5, far: 16.0 };
    let stats = &Jury::new(SIZE, 0.0).judge_still(&mut rig, &mut stage, "orthographic")[0].stats;
    assert!(stats.instances_culled_by_frustum > 0 && stats.culled_by_backface > 0, "{stats:?}");
    Jury::new(SIZE, 1.0).judge_still(&mut rig, &mut stage, "orthographic");
}

#[test]
fn narrow_and_very_wide_lenses_lose_nothing() {
    let (mut rig, mut stage, mut jury) = (rig(), Stage::new(scenes::clutter(9)), Jury::new([160, 120], 0.0));
    for fov_y in [0.02, 2.4] {
        stage.camera.projection = Projection::Perspective { fov_y, near: 0.1 };
        assert!(jury.judge(&mut rig, &mut stage, &format!("{fov_y} radians"))[0].depth.coverage() > 0.3);
    }
}
