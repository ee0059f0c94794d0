//! Instances that are mirrored, sheared, tiny, huge, far away or not numbers at all.

use cairn_renderer::Triangles;
use cairn_renderer::model::{Model, Projection};
use cairn_tests::scenes::{self, FOV, camera, placed};
use cairn_tests::{Jury, Mode, Stage, rig, shapes};
use glam::{DAffine3, DMat3, DVec3, Vec3};

const SIZE: [u32; 2] = [96, 72];

#[test]
fn mirrored_sheared_and_stretched_instances_show_the_right_faces() {
    let (mut model, random) = (scenes::clutter(10), &mut shapes::random(1));
    for (index, instance) in model.instances.iter_mut().enumerate().skip(1) {
        let shear = DMat3::from_cols(DVec3::X, DVec3::new(1.5, 1.0, -0.8), DVec3::Z);
        let stretch = DMat3::from_diagonal((2.0 * shapes::in_cube(random).as_dvec3()).exp() / 2.0);
        let mirror = DMat3::from_diagonal(DVec3::new(-1.0, 1.0, 1.0));
        instance.transform.matrix3 *= [mirror, shear, stretch, mirror * shear * stretch, -DMat3::IDENTITY][index % 5];
    }
    let (mut rig, mut stage) = (rig(), Stage::new(model));
    assert!(Jury::new(SIZE, 0.0).judge_still(&mut rig, &mut stage, "distorted")[0].stats.culled_by_backface > 0);
    Jury::new(SIZE, 1.0).judge_still(&mut rig, &mut stage, "distorted");
}

#[test]
fn each_material_of_a_mesh_has_its_own_sidedness() {
    let mut wall = shapes::wall(16);
    wall.materials = (0..512).map(|triangle| u16::from(triangle >= 256)).collect();
    let mut model = scenes::model([wall], [(0, DAffine3::IDENTITY)], camera([0.0, 0.0, -3.0], DVec3::ZERO));
    model.materials.push(cairn_renderer::model::Material { double_sided: true, ..Default::default() });
    model.meshes[0].materials.push(1);
    let depth = &Jury::new(SIZE, 0.0).judge(&mut rig(), &mut Stage::new(model), "from behind")[0].depth;
    assert!(depth.at(48, 30).is_finite() && depth.at(48, 42).is_infinite());
}

/// The same picture of a world that is scaled and then moved, camera and all.
fn transplanted(mut model: Model<Triangles>, scale: f64, offset: DVec3) -> Stage {
    let change = placed(offset, scale);
    model.instances.iter_mut().for_each(|instance| instance.transform = change * instance.transform);
    model.cameras[0].position = change.transform_point3(model.cameras[0].position);
    model.cameras[0].projection = Projection::Perspective { fov_y: FOV, near: 0.1 * scale as f32 };
    Stage::new(model)
}

#[test]
fn scaling_the_world_with_the_camera_chooses_the_same_triangles() {
    let mut rig = rig();
    let [small, plain, large] = [0.001, 1.0, 1000.0].map(|scale| {
        let mut stage = transplanted(scenes::clutter(11), scale, DVec3::ZERO);
        let mut drawn = Jury::new(SIZE, 1.0).judge_still(&mut rig, &mut stage, &format!("scale {scale}")).remove(0);
        drawn.depth.distances.iter_mut().for_each(|distance| *distance /= scale as f32);
        drawn
    });
    for scaled in [small, large] {
        scaled.depth.assert_agrees(&plain.depth, "scaled");
        assert!(
            scaled.stats.drawn_triangles.abs_diff(plain.stats.drawn_triangles) <= plain.stats.drawn_triangles / 100
        );
    }
}

#[test]
fn a_scene_far_from_the_origin_neither_jitters_nor_cracks() {
    let mut rig = rig();
    for offset in [DVec3::new(1e6, -1e6, 1e6) + 0.37, DVec3::new(-6.4e6, 1e8, 0.1)] {
        let (mut stage, mut jury) = (transplanted(scenes::clutter(12), 1.0, offset), Jury::new(SIZE, 0.0));
        for _ in 0..2 {
            // Less than a 32-bit float resolves out there.
            stage.camera.position += DVec3::new(0.021, 0.007, -0.013);
            jury.judge(&mut rig, &mut stage, &format!("at {offset}"));
        }
    }
}

#[test]
fn a_mesh_modelled_far_from_its_own_origin_keeps_its_shape() {
    let mut sphere = shapes::sphere(8);
    sphere.positions.iter_mut().for_each(|position| *position += Vec3::splat(4096.0));
    let transform = placed([0.0, 0.0, -3.0], 1.0) * DAffine3::from_rotation_y(1.0) * placed([-4096.0; 3], 1.0);
    let mut stage = Stage::new(scenes::model([sphere], [(0, transform)], camera(DVec3::ZERO, -DVec3::Z)));
    assert!(Jury::new(SIZE, 0.0).judge(&mut rig(), &mut stage, "offset mesh")[0].depth.coverage() > 0.2);
}

#[test]
fn instances_that_are_not_finite_or_have_no_size_draw_nothing_and_spoil_nothing() {
    let (mut rig, mut stage, mut jury) = (rig(), Stage::new(scenes::clutter(13)), Jury::new(SIZE, 0.0));
    let faults = [
        placed([f64::NAN, 0.0, 0.0], 1.0),
        placed([0.0, f64::INFINITY, 0.0], 1.0),
        placed([0.0, 1.0, 5.0], f64::NAN),
        placed([0.0, 1.0, 5.0], f64::INFINITY),
        placed([0.0, 1.0, 5.0], 0.0),
        placed([0.0, 1.0, 5.0], 1e-60),
        placed([1e300, 0.0, 0.0], 1.0),
        placed([3e38, -3e38, 3e38], 1.0),
        placed([1e25, 0.0, 0.0], 1.0),
    ];
    faults.iter().for_each(|&fault| stage.add(0, fault));
    jury.judge(&mut rig, &mut stage, "added");
    for (index, fault) in faults.into_iter().enumerate() {
        stage.place(2 + index, fault);
        stage.place(stage.model.instances.len() - 1 - index, placed([index as f64 - 4.0, 2.5, 0.0], 0.4));
    }
    jury.judge(&mut rig, &mut stage, "moved to and from");
}

#[test]
fn empty_and_degenerate_meshes_and_scenes_draw_nothing() {
    let positions = vec![Vec3::ZERO, Vec3::X, 2.0 * Vec3::X];
    let slivers = Triangles { positions, indices: vec![0, 0, 0, 0, 1, 1, 0, 1, 2], ..Triangles::default() };
    let eye = camera([0.0, 0.0, 3.0], DVec3::ZERO);
    let degenerate =
        scenes::model([Triangles::default(), slivers], [0, 1].map(|mesh| (mesh, DAffine3::IDENTITY)), eye.clone());
    for model in [scenes::model([], [], eye.clone()), degenerate] {
        let (mut rig, mut stage) = (rig(), Stage::new(model));
        let mut views = Mode::ALL.map(|mode| mode.view(&eye, SIZE, 1.0));
        for _ in 0..2 {
            assert!(rig.draw_all(&mut stage.scene, &mut views).iter().all(|drawn| drawn.depth.covered() == 0));
        }
    }
}
