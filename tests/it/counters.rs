//! The statistics, against counts made on the CPU.

use std::f64::consts::PI;

use cairn_meshlet::{BuildOptions, Mesh, Meshlet};
use cairn_renderer::model::Projection;
use cairn_renderer::{Culling, MeshletCounts, Path};
use cairn_tests::scenes::{self, camera, placed};
use cairn_tests::{Mode, Stage, rig, shapes};
use glam::{DAffine3, DVec3};

const SIZE: [u32; 2] = [128, 128];

fn meshlets(mesh: &Mesh) -> impl Iterator<Item = Meshlet> {
    (0..mesh.groups().len()).flat_map(|group| mesh.meshlets(group).unwrap())
}

#[test]
fn a_scene_of_known_content_is_counted_exactly() {
    let wall = shapes::wall(24);
    let built = Mesh::build(&wall, &BuildOptions::default()).unwrap();
    let finest = meshlets(&built).filter(|meshlet| meshlet.finer.is_none()).count() as u64;
    let instances = [
        placed([-1.2, 0.0, -5.0], 1.0),
        placed([1.2, 1.2, -5.0], 1.0),
        placed([1.2, -1.2, -5.0], 1.0) * DAffine3::from_rotation_y(PI),
        // Behind the first, behind the camera, to one side, and between the centres of four pixels.
        placed([-2.4, 0.0, -10.0], 0.5),
        placed([0.0, 0.0, 5.0], 1.0),
        placed([30.0, 0.0, -5.0], 1.0),
        placed([0.0, 0.0, -5.0], 0.001),
    ];
    let mut stage = Stage::new(scenes::model([wall], instances.map(|at| (0, at)), camera(DVec3::ZERO, -DVec3::Z)));
    let (mut rig, mut views) = (rig(), Mode::ALL.map(|mode| mode.view(&stage.camera, SIZE, 0.0)));
    rig.draw_all(&mut stage.scene, &mut views);
    for (drawn, mode) in rig.draw_all(&mut stage.scene, &mut views).iter().zip(Mode::ALL) {
        let stats = &drawn.stats;
        let culled =
            [stats.instances_culled_by_occlusion, stats.instances_culled_by_frustum, stats.instances_culled_by_size];
        assert_eq!((stats.total_instances, stats.visible_instances, culled), (7, 3, [1, 2, 1]), "{mode:?}");
        let meshlets = [stats.total_meshlets, stats.visible_meshlets, stats.culled_by_backface];
        assert_eq!(meshlets, [3 * finest, 2 * finest, finest], "{mode:?}");
        assert_eq!([stats.total_triangles, stats.drawn_triangles], [7, 2].map(|walls| walls * 2 * 24 * 24), "{mode:?}");
        assert!(
            (mode.0 == Path::Auto || stats.path == mode.allowed().0)
                && stats.mesh_shaders_available == cairn_tests::allowed().mesh_shaders
                && stats.dispatch_count > 0
                && stats.geometry_bytes > 0
        );
    }

    // What the early phase takes for hidden and the late one draws counts once.
    stage.remove(0);
    for drawn in rig.draw_all(&mut stage.scene, &mut views) {
        assert_eq!([drawn.stats.visible_instances, drawn.stats.total_meshlets], [3, 3 * finest]);
    }
}

#[test]
fn the_cut_that_is_drawn_is_the_one_that_the_errors_define() {
    let rock = shapes::rock(1, 32);
    let built = Mesh::build(&rock, &BuildOptions::default()).unwrap();
    let mut eye = camera([0.0, 0.0, 5.0], DVec3::ZERO);
    eye.projection = Projection::Orthographic { height: 4.0, near: 1.0, far: 9.0 };
    let pixels_per_step = built.grid().step as f32 * SIZE[1] as f32 / 4.0;
    let (mut rig, mut stage) = (rig(), Stage::new(scenes::model([rock], [(0, DAffine3::IDENTITY)], eye)));
    for lod_error in [0.3, 1.0, 3.0] {
        let in_cut = |meshlet: &Meshlet| (meshlet.error..meshlet.parent_error).contains(&(lod_error / pixels_per_step));
        let cut: Vec<_> = meshlets(&built).filter(in_cut).map(|meshlet| meshlet.triangles.len() as u64).collect();
        let mut views = Mode::ALL.map(|mode| mode.view(&stage.camera, SIZE, lod_error));
        views.iter_mut().for_each(|view| view.settings.culling = Culling::NONE);
        for drawn in rig.draw_all(&mut stage.scene, &mut views) {
            let counted = [drawn.stats.total_meshlets, drawn.stats.visible_meshlets, drawn.stats.drawn_triangles];
            assert_eq!(counted, [cut.len() as u64, cut.len() as u64, cut.iter().sum()], "at {lod_error} px");
        }
    }
}

#[test]
fn the_task_stage_itself_rejects_by_detail_frustum_cone_and_occlusion() {
    if !cairn_tests::allowed().mesh_shaders {
        return;
    }
    let instances = [(0, DAffine3::IDENTITY), (0, placed([0.5, 0.5, -3.0], 1.0)), (1, placed([0.3, -0.1, 1.3], 0.15))];
    let model =
        scenes::model([shapes::sphere(32), shapes::wall(1)], instances, camera([0.3, 0.0, 2.0], [0.7, 0.0, 0.0]));
    let (mut rig, mut stage) = (rig(), Stage::new(model));
    let mut views = [0, 1].map(|mode| Mode::ALL[mode].view(&stage.camera, SIZE, 0.3));
    rig.draw_all(&mut stage.scene, &mut views);
    let drawn = rig.draw_all(&mut stage.scene, &mut views);
    let (mesh, indirect) = (&drawn[0].stats, &drawn[1].stats);
    assert_eq!((mesh.path, indirect.task_stage), (Path::Mesh, MeshletCounts::default()));

    let task = mesh.task_stage;
    let counts =
        [task.visible, task.culled_by_lod, task.culled_by_frustum, task.culled_by_backface, task.culled_by_occlusion];
    assert!(counts.iter().all(|&count| count > 0), "{task:?}");
    for all in [mesh, indirect] {
        let culled = [all.culled_by_lod, all.culled_by_frustum, all.culled_by_backface, all.culled_by_occlusion];
        assert_eq!((all.visible_meshlets, &culled[..]), (counts[0], &counts[1..]), "{:?}", all.path);
    }
}
