//! Anything may be added, moved and removed at any time.

use cairn_renderer::model::{Material, ModelMesh};
use cairn_renderer::{BuildOptions, Error, Instance, Mesh};
use cairn_tests::scenes::{self, camera, placed, tumbled};
use cairn_tests::shapes::{self, Random};
use cairn_tests::{Mode, Stage, rig};
use glam::{DAffine3, DVec3};
use rand::RngExt;

const SIZE: [u32; 2] = [64, 48];

fn empty_stage() -> Stage {
    let meshes = [shapes::cube(), shapes::sphere(4), shapes::knot(30, 6)];
    Stage::new(scenes::model(meshes, [], camera([0.0, 0.0, 13.0], DVec3::ZERO)))
}

fn somewhere(random: &mut Random) -> DAffine3 {
    let (position, scale) = (7.0 * shapes::in_cube(random).as_dvec3(), random.random_range(0.2..0.8));
    tumbled(random, position, scale)
}

/// Adds, moves or removes one instance. Half the time it picks among the newest, so that edits pile up on one.
fn edit(stage: &mut Stage, random: &mut Random, share_added: f64) {
    let count = stage.model.instances.len();
    if count == 0 || random.random_bool(share_added) {
        return stage.add(random.random_range(0..3), somewhere(random));
    }
    let oldest = if random.random() { 0 } else { count.saturating_sub(3) };
    let instance = random.random_range(oldest..count);
    if random.random() { stage.place(instance, somewhere(random)) } else { stage.remove(instance) }
}

#[test]
fn random_edits_within_and_across_frames_match_the_reference() {
    let (mut rig, mut stage, random) = (rig(), empty_stage(), &mut shapes::random(1));
    let mut views = [0, 3].map(|mode| Mode::ALL[mode].view(&stage.camera, SIZE, 0.0));
    for frame in 0..24 {
        // The scene grows over several batches, shrinks to nearly nothing, and grows again.
        let share_added = if (8..16).contains(&frame) { 0.05 } else { 0.55 };
        (0..[1, 0, 30, 250][frame % 4]).for_each(|_| edit(&mut stage, random, share_added));
        let reference = stage.reference(SIZE);
        for drawn in rig.draw_all(&mut stage.scene, &mut views) {
            reference.assert_matched_by(&drawn.depth, &format!("frame {frame}, {:?}", drawn.stats.path));
            let counted = (drawn.stats.total_instances as usize, drawn.stats.total_triangles);
            assert_eq!(counted, (stage.model.instances.len(), stage.model.placed_triangles()));
        }
    }
}

#[test]
fn edits_survive_frames_that_are_abandoned_or_never_waited_for() {
    let (mut rig, mut stage, random) = (rig(), empty_stage(), &mut shapes::random(2));
    let (rig, mut view) = (&mut *rig, Mode::ALL[2].view(&stage.camera, SIZE, 0.0));
    for round in 0..8 {
        for step in 0..3 {
            (0..40).for_each(|_| edit(&mut stage, random, 0.5));
            let mut frame = rig.gpu.graph.begin_frame().unwrap();
            rig.renderer.draw(&mut frame, &mut stage.scene, &mut view).unwrap();
            if round >> step & 1 == 1 {
                frame.submit().unwrap();
            }
        }
        stage
            .reference(SIZE)
            .assert_matched_by(&rig.draw(&mut stage.scene, &mut view).depth, &format!("round {round}"));
    }
}

#[test]
fn meshes_come_and_go_and_their_memory_with_them() {
    let (mut rig, mut stage) = (rig(), empty_stage());
    let mut views = Mode::ALL.map(|mode| mode.view(&stage.camera, SIZE, 0.0));
    stage.add(0, placed([0.0, -4.0, 0.0], 1.0));
    let bytes = rig.draw_all(&mut stage.scene, &mut views)[0].stats.geometry_bytes;
    for round in 0..5 {
        // Each replaces the last between two frames, and may take its place in memory.
        if round > 0 {
            stage.remove(1);
            stage.scene.remove_mesh(stage.ids.meshes.pop().unwrap()).unwrap();
            stage.model.meshes.pop();
        }
        if round < 4 {
            let rock = shapes::rock(round, 16 >> (round % 3));
            let built = Mesh::build(&rock, &BuildOptions::default()).unwrap();
            stage.ids.meshes.push(stage.scene.add_mesh(&built, &stage.ids.materials[..1]).unwrap());
            stage.model.meshes.push(ModelMesh::new("", rock, vec![0]));
            stage.add(3, placed(DVec3::ZERO, 3.0));
        }
        for drawn in rig.draw_all(&mut stage.scene, &mut views) {
            stage.reference(SIZE).assert_matched_by(&drawn.depth, &format!("round {round}"));
            assert_eq!(drawn.stats.geometry_bytes > bytes, round < 4);
        }
    }
}

#[test]
fn a_changed_material_applies_in_the_next_frame() {
    let model = scenes::model([shapes::wall(4)], [(0, DAffine3::IDENTITY)], camera([0.0, 0.0, -3.0], DVec3::ZERO));
    let (mut rig, mut stage) = (rig(), Stage::new(model));
    let mut view = cairn_tests::view(&stage.camera, SIZE);
    for double_sided in [false, true, false] {
        stage.scene.set_material(stage.ids.materials[0], &Material { double_sided, ..Material::default() }).unwrap();
        assert_eq!(rig.draw(&mut stage.scene, &mut view).depth.covered() > 0, double_sided);
    }
}

#[test]
fn stale_handles_and_meshes_in_use_are_refused() {
    let Stage { mut scene, ids, .. } = empty_stage();
    let cube = Instance::new(ids.meshes[0], DAffine3::IDENTITY);
    let first = scene.add_instance(&cube).unwrap();
    assert!(matches!(scene.remove_mesh(cube.mesh), Err(Error::InUse(_))));
    scene.remove_instance(first).unwrap();
    let second = scene.add_instance(&cube).unwrap();
    assert!(matches!(scene.move_instance(first, &DAffine3::IDENTITY), Err(Error::NotInScene(_))));
    assert!(matches!(scene.remove_instance(first), Err(Error::NotInScene(_))));
    scene.remove_instance(second).unwrap();
    scene.remove_mesh(cube.mesh).unwrap();
    assert!(matches!(scene.add_instance(&cube), Err(Error::NotInScene(_))));
}

#[test]
fn thousands_of_moves_at_once_end_as_the_last_of_each_says() {
    let (mut rig, mut stage, random) = (rig(), empty_stage(), &mut shapes::random(3));
    let mut view = Mode::ALL[1].view(&stage.camera, SIZE, 0.0);
    (0..40).for_each(|_| stage.add(0, somewhere(random)));
    rig.draw(&mut stage.scene, &mut view);
    // Some have gone to the GPU, some have not, and one has already moved in this frame.
    (0..10).for_each(|_| stage.add(1, somewhere(random)));
    stage.place(3, somewhere(random));
    let mut moves = Vec::new();
    for _ in 0..20_000 {
        let (instance, transform) = (random.random_range(0..50), somewhere(random));
        stage.model.instances[instance].transform = transform;
        moves.push((stage.ids.instances[instance], transform));
    }
    stage.scene.move_instances(&moves).unwrap();
    stage.remove(7);
    stage.reference(SIZE).assert_matched_by(&rig.draw(&mut stage.scene, &mut view).depth, "moved");

    for count in [1000, moves.len()] {
        assert!(stage.scene.move_instances(&moves[..count]).is_err(), "one of them was removed");
    }
    stage.reference(SIZE).assert_matched_by(&rig.draw(&mut stage.scene, &mut view).depth, "refused");
}

#[test]
fn edits_between_two_views_of_one_frame_show_in_the_second() {
    let (mut rig, mut stage, random) = (rig(), empty_stage(), &mut shapes::random(4));
    let rig = &mut *rig;
    let mut views = [0, 1].map(|mode| Mode::ALL[mode].view(&stage.camera, SIZE, 0.0));
    for _ in 0..2 {
        let mut frame = rig.gpu.graph.begin_frame().unwrap();
        let expected = views.each_mut().map(|view| {
            (0..150).for_each(|_| edit(&mut stage, random, 0.6));
            let outputs = rig.renderer.draw(&mut frame, &mut stage.scene, view).unwrap();
            (stage.reference(SIZE), frame.read_back_image(&outputs.depth).unwrap())
        });
        frame.submit().unwrap();
        for ((reference, ticket), view) in expected.iter().zip(&views) {
            reference.assert_matched_by(&cairn_tests::read_depth(view, ticket), "edited within a frame");
        }
    }
    rig.assert_valid();
}
