//! Scenes that do not fit their budget, and files that are slow or broken.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use cairn_renderer::model::{Camera, Model};
use cairn_renderer::{BuildOptions, Error, Mesh, Scene, View};
use cairn_tests::scenes::{self, camera, placed};
use cairn_tests::{Drawn, Mode, Rig, rig, shapes};
use glam::DVec3;

const SIZE: [u32; 2] = [96, 64];
const LOD_ERROR: f32 = 0.05;
const KIB: u64 = 1024;

/// A closed cave around the origin, and a rock inside it. Any crack in the cave shows as an empty pixel.
static CAVE: LazyLock<Model<Mesh>> = LazyLock::new(|| {
    let places = [(0, placed(DVec3::ZERO, 10.0)), (1, placed([0.0, 0.0, -4.0], 1.0))];
    let mut model = scenes::model([shapes::rock(1, 80), shapes::rock(2, 24)], places, looking(0.0));
    model.materials[0].double_sided = true;
    // Small meshlets make many groups of few triangles.
    model.build(&BuildOptions { max_vertices: 16, max_triangles: 20 }, |_| {}).unwrap()
});

fn looking(turns: f64) -> Camera {
    let (sine, cosine) = (turns * std::f64::consts::TAU).sin_cos();
    camera([sine, 0.0, -cosine], [2.0 * sine, 0.2 * sine, -2.0 * cosine])
}

fn scene(model: &Model<Mesh>, budget: Option<u64>) -> Scene {
    let mut scene = Scene::new();
    scene.set_geometry_budget(budget);
    scene.add_model(model).unwrap();
    scene
}

fn gated(gate: impl Fn(&Mesh, usize) -> std::io::Result<()> + Clone + Send + Sync + 'static) -> Model<Mesh> {
    let mut model = CAVE.clone();
    for mesh in model.meshes.iter_mut().flat_map(|mesh| &mut mesh.surface) {
        let (gate, plain) = (gate.clone(), mesh.clone());
        *mesh = mesh.gated(move |group| gate(&plain, group));
    }
    model
}

fn view(turns: f64) -> View {
    Mode::ALL[3].view(&looking(turns), SIZE, LOD_ERROR)
}

/// Draws a frame, which must have no hole and keep the budget.
#[track_caller]
fn draw(rig: &mut Rig, scene: &mut Scene, view: &mut View) -> Drawn {
    let drawn = rig.draw(scene, view);
    let residency = drawn.stats.residency;
    assert_eq!(drawn.depth.coverage(), 1.0, "{residency:?}");
    assert!(residency.resident <= residency.allocated && residency.allocated <= residency.budget, "{residency:?}");
    drawn
}

#[track_caller]
fn settle(rig: &mut Rig, scene: &mut Scene, view: &mut View) -> Drawn {
    let since = rig.gpu.graph.device().current_frame() + 1;
    for _ in 0..40 {
        let drawn = draw(rig, scene, view);
        scene.wait_for_geometry().unwrap();
        if scene.has_its_geometry(since) {
            return drawn;
        }
    }
    panic!("it never settles: {:?}", scene.residency());
}

fn total_bytes() -> u64 {
    scene(&CAVE, None).residency().total
}

#[test]
fn a_scene_that_fits_is_whole_in_its_first_frame() {
    let reads = Arc::new(AtomicUsize::new(0));
    let counter = reads.clone();
    let model = gated(move |_, _| {
        counter.fetch_add(1, Relaxed);
        Ok(())
    });
    let (mut rig, mut scene) = (rig(), scene(&model, Some(total_bytes())));
    let residency = draw(&mut rig, &mut scene, &mut view(0.0)).stats.residency;
    assert_eq!((residency.resident, residency.loading), (residency.total, 0));
    assert!(scene.has_its_geometry(u64::MAX));
    let groups = CAVE.meshes.iter().flat_map(|mesh| &mesh.surface).map(|mesh| mesh.groups().len());
    assert_eq!(reads.load(Relaxed), groups.sum::<usize>());
}

#[test]
fn a_settled_view_has_the_depth_of_a_resident_scene_after_every_cut() {
    let (mut rig, mut whole, mut streamed) = (rig(), scene(&CAVE, None), scene(&CAVE, Some(total_bytes() * 6 / 10)));
    let first = draw(&mut rig, &mut streamed, &mut view(0.0));
    assert!(first.stats.drawn_triangles < 100, "{}", first.stats);
    for (mode, turns) in Mode::ALL.into_iter().zip([0.0, 0.5, 0.25, 0.0]) {
        let view = || mode.view(&looking(turns), SIZE, LOD_ERROR);
        let settled = settle(&mut rig, &mut streamed, &mut view());
        assert_eq!(settled.stats.residency.limited_to_error, None);
        settled.depth.assert_identical(&rig.draw(&mut whole, &mut view()).depth, &format!("{mode:?}"));
    }
    let residency = streamed.residency();
    assert!(residency.uploaded > residency.budget, "nothing was evicted: {residency:?}");
}

#[test]
fn a_tiny_budget_lowers_detail_evenly_says_so_and_comes_to_rest() {
    let mut rig = rig();
    let (whole, mut errors) = (rig.draw(&mut scene(&CAVE, None), &mut view(0.1)).depth, Vec::new());
    for budget in [40 * KIB, 160 * KIB] {
        let (mut scene, mut view) = (scene(&CAVE, Some(budget)), view(0.1));
        let settled = settle(&mut rig, &mut scene, &mut view);
        let error = settled.stats.residency.limited_to_error.expect("the budget is too small");
        assert!(settled.stats.to_string().contains("budget full") && scene.residency().resident > budget * 3 / 4);
        // Apart from outlines, no part of the picture is worse than is reported.
        let misses =
            settled.depth.distances.iter().zip(&whole.distances).map(|(found, exact)| (found / exact - 1.0).abs());
        let worse = misses.filter(|miss| *miss > error * scenes::pixel_width(SIZE[1])).count();
        assert!(worse * 50 < whole.distances.len(), "{worse} pixels are off by more than {error}");
        let uploaded = scene.residency().uploaded;
        (0..3).for_each(|_| drop(settle(&mut rig, &mut scene, &mut view)));
        assert_eq!(scene.residency().uploaded, uploaded);
        errors.push(error);
    }
    assert!(errors[0] > 1.5 * errors[1], "{errors:?}");
}

#[test]
fn reads_that_come_late_and_out_of_order_never_open_a_surface() {
    let model = gated(|_, group| {
        std::thread::sleep(Duration::from_micros(group as u64 * 7919 % 4000));
        Ok(())
    });
    let (mut rig, mut scene, mut view) = (rig(), scene(&model, Some(200 * KIB)), view(0.0));
    // How much arrives in a frame depends on how long that takes.
    for frame in 0..480 {
        if frame >= 48 && scene.residency().uploaded > 400 * KIB {
            return;
        }
        view.camera = (&looking(f64::from(frame) / 40.0)).into();
        draw(&mut rig, &mut scene, &mut view);
        if frame % 8 == 7 {
            scene.wait_for_geometry().unwrap();
        }
    }
    panic!("too little was streamed to prove anything: {:?}", scene.residency());
}

#[test]
fn failing_reads_give_errors_and_coarser_detail() {
    let fails = |mesh: &Mesh, group: usize| mesh.groups()[group].level < 3 && group.is_multiple_of(5);
    let model = gated(move |mesh, group| if fails(mesh, group) { Err(std::io::Error::other("worn")) } else { Ok(()) });
    let mut rig = rig();
    let whole = rig.draw(&mut scene(&CAVE, None), &mut view(0.0)).stats.drawn_triangles;
    for budget in [None, Some(total_bytes() * 6 / 10)] {
        let mut scene = scene(&model, budget);
        let stats = settle(&mut rig, &mut scene, &mut view(0.0)).stats;
        assert!(stats.residency.failed > 0 && (whole / 10..whole).contains(&stats.drawn_triangles), "{stats}");
        assert_eq!(scene.take_geometry_errors()[0].to_string(), "worn");
    }
}

#[test]
fn a_capture_waits_for_its_file_and_fails_once_that_is_cut_short() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cave.cairn");
    CAVE.save(&path).unwrap();
    let (rig, mut streamed) = (&mut *rig(), scene(&Model::open(&path).unwrap(), Some(total_bytes() * 6 / 10)));
    let mut capture = |scene: &mut Scene, turns| rig.renderer.capture(&mut rig.gpu.graph, scene, &mut view(turns));
    assert!(capture(&mut streamed, 0.0).unwrap().distances == capture(&mut scene(&CAVE, None), 0.0).unwrap().distances);

    std::fs::write(&path, b"gone").unwrap();
    assert!(matches!(capture(&mut streamed, 0.5), Err(Error::Mesh(cairn_meshlet::Error::Truncated))));
    settle(rig, &mut streamed, &mut view(0.5));
}

#[test]
fn the_budget_can_change_and_must_hold_the_roots() {
    let (rig, mut scene, mut view) = (&mut *rig(), scene(&CAVE, None), view(0.0));
    let whole = draw(rig, &mut scene, &mut view);
    scene.set_geometry_budget(Some(64));
    let refusal = rig.renderer.capture(&mut rig.gpu.graph, &mut scene, &mut view);
    assert!(matches!(refusal, Err(Error::OverBudget { budget: 64, .. })));

    scene.set_geometry_budget(Some(100 * KIB));
    assert!(settle(rig, &mut scene, &mut view).stats.residency.limited_to_error.is_some());
    // Once everything fits again, the rest is read ahead and streaming stops.
    scene.set_geometry_budget(None);
    settle(rig, &mut scene, &mut view).depth.assert_identical(&whole.depth, "after raising the budget");
    settle(rig, &mut scene, &mut view);
    assert_eq!(scene.residency().resident, scene.residency().total);
}

#[test]
fn frames_may_be_abandoned_and_meshes_removed_while_reads_are_under_way() {
    let is_held = Arc::new(AtomicBool::new(true));
    let hold = is_held.clone();
    let model = gated(move |mesh, group| {
        while hold.load(Relaxed) && !mesh.groups()[group].is_root() {
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    });
    let (rig, mut view) = (&mut *rig(), view(0.0));
    let mut streamed = Scene::new();
    streamed.set_geometry_budget(Some(total_bytes() * 6 / 10));
    let ids = streamed.add_model(&model).unwrap();
    (0..3).for_each(|_| drop(draw(rig, &mut streamed, &mut view)));
    assert!(streamed.residency().loading > 0);

    // Other meshes take over the entries that the reads were meant for.
    ids.instances.iter().for_each(|&instance| streamed.remove_instance(instance).unwrap());
    ids.meshes.iter().for_each(|&mesh| streamed.remove_mesh(mesh).unwrap());
    let mut swapped = CAVE.clone();
    swapped.meshes.reverse();
    swapped.instances.iter_mut().for_each(|instance| instance.mesh = 1 - instance.mesh);
    streamed.add_model(&swapped).unwrap();
    is_held.store(false, Relaxed);
    for _ in 0..3 {
        (0..2).for_each(|_| drop(draw(rig, &mut streamed, &mut view)));
        streamed.wait_for_geometry().unwrap();
        let before = streamed.residency().uploaded;
        rig.renderer.draw(&mut rig.gpu.graph.begin_frame().unwrap(), &mut streamed, &mut view).unwrap();
        assert!(streamed.residency().uploaded > before, "the abandoned frame had nothing to lose");
    }
    let whole = rig.draw(&mut scene(&CAVE, None), &mut self::view(0.0));
    settle(rig, &mut streamed, &mut view).depth.assert_identical(&whole.depth, "after abandoned frames");
}

#[test]
fn streaming_goes_on_while_a_mesh_is_added_in_every_frame() {
    let (rig, mut scene, mut view) = (&mut *rig(), scene(&CAVE, Some(80 * KIB)), view(0.0));
    let material = scene.add_material(&Default::default()).unwrap();
    let mut drawn = 0;
    for _ in 0..12 {
        scene.add_mesh(&Mesh::build(&shapes::cube(), &BuildOptions::default()).unwrap(), &[material]).unwrap();
        drawn = draw(rig, &mut scene, &mut view).stats.drawn_triangles;
        scene.wait_for_geometry().unwrap();
    }
    assert!(drawn > 500, "{drawn} triangles");
}
