//! Grass, hair and particles.

use cairn_renderer::model::Projection;
use cairn_renderer::{
    Capture, ComputeRaster, Culling, Emitter, Environment, Error, Grass, Hair, ParticleShape, Shadows, Stats, View,
};
use cairn_tests::depth::Depth;
use cairn_tests::scenes::{self, camera, placed};
use cairn_tests::{Mode, Rig, Stage, rig, shapes, view};
use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

const SIZE: [u32; 2] = [96, 72];

/// Coarse enough to show in a small picture.
fn grass() -> Grass {
    Grass { density: 60.0, height: 0.5, width: 0.04, ..Grass::default() }
}

fn hair() -> Hair {
    Hair { density: 300.0, length: 0.4, width: 0.03, ..Hair::default() }
}

fn fountain(shape: ParticleShape) -> Emitter {
    let (sizes, colors) =
        ([if shape == ParticleShape::Point { 2.0 } else { 0.15 }; 2], [Vec4::new(1.0, 0.0, 0.0, 0.7); 2]);
    Emitter { count: 700, velocity: 5.0 * Vec3::Y, shape, sizes, colors, glow: 1.0, ..Emitter::FOUNTAIN }
}

/// A floor of 8 by 8, a ball of radius 0.6 above it, and a wall that is not placed.
fn garden() -> Stage {
    let instances = [(0, placed(DVec3::ZERO, 4.0)), (1, placed([0.0, 1.2, 0.0], 0.6))];
    Stage::new(scenes::model(
        [shapes::floor(1), shapes::sphere(8), shapes::wall(1)],
        instances,
        camera([0.0, 1.5, 3.5], DVec3::Y),
    ))
}

type Plant = fn(&mut Stage);

const GENERATORS: [(&str, Plant); 5] = [
    ("grass", |stage| _ = stage.scene.add_grass(&grass(), &stage.ids.instances[..1]).unwrap()),
    ("hair", |stage| _ = stage.scene.add_hair(&hair(), &stage.ids.instances[1..2]).unwrap()),
    ("billboards", |stage| _ = stage.scene.add_particles(&fountain(ParticleShape::Billboard), &[DVec3::X]).unwrap()),
    ("lines", |stage| {
        _ = stage.scene.add_particles(&fountain(ParticleShape::Line { seconds: 0.1 }), &[DVec3::X]).unwrap()
    }),
    ("points", |stage| _ = stage.scene.add_particles(&fountain(ParticleShape::Point), &[DVec3::X]).unwrap()),
];

fn planted(plant: Plant) -> Stage {
    let mut stage = garden();
    plant(&mut stage);
    stage
}

fn capture(rig: &mut Rig, stage: &mut Stage, change: impl FnOnce(&mut View)) -> Capture {
    let mut view = view(&stage.camera, SIZE);
    change(&mut view);
    rig.renderer.capture(&mut rig.gpu.graph, &mut stage.scene, &mut view).unwrap()
}

fn strips(stats: &Stats) -> [u64; 3] {
    [stats.grass_blades, stats.hair_strands, stats.particles]
}

/// How many pixels differ by more than rounding.
fn differing(a: &Capture, b: &Capture) -> usize {
    let differ = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 3);
    a.pixels.chunks(4).zip(b.pixels.chunks(4)).filter(differ).count()
}

fn depth(capture: &Capture) -> Depth {
    Depth::from_zero_background(capture.size, capture.distances.iter().copied())
}

#[test]
fn every_mode_gives_the_same_picture_and_counts() {
    let mut rig = rig();
    let bare = capture(&mut rig, &mut garden(), |view| view.settings.lod_error = 0.0);
    for (index, (name, plant)) in GENERATORS.into_iter().enumerate() {
        let mut stage = planted(plant);
        stage.scene.set_time(3.3);
        let [mesh, others @ ..] = Mode::ALL.map(Mode::allowed).map(|Mode(path, compute_raster)| {
            capture(&mut rig, &mut stage, |view| {
                (view.settings.path, view.settings.compute_raster, view.settings.lod_error) =
                    (path, compute_raster, 0.0)
            })
        });
        assert!(differing(&mesh, &bare) > 200, "{name} hardly show");
        assert_eq!(strips(&mesh.stats).map(|count| count > 0), [0, 1, 2].map(|kind| kind == index.min(2)), "{name}");
        for (other, mode) in others.iter().zip(&Mode::ALL[1..]) {
            assert!(differing(&mesh, other) <= 6, "{name}, {mode:?}: {} pixels differ", differing(&mesh, other));
            assert_eq!(strips(&mesh.stats), strips(&other.stats), "{name}, {mode:?}");
            // A blade that is seen edge on is so steep that a subpixel changes its depth.
            let apart = mesh.distances.iter().zip(&other.distances).filter(|&(a, b)| (a - b).abs() > 2e-3 * a).count();
            assert!(apart <= 6, "{name}, {mode:?}: {apart} depths differ");
        }
        depth(&others[0]).assert_agrees(&depth(&mesh), name);
    }
}

#[test]
fn generators_that_share_the_compute_rasterizer_keep_their_own_pixels() {
    if !cairn_tests::allowed().atomics_64 {
        return;
    }
    let (mut rig, mut stage) = (rig(), garden());
    GENERATORS.iter().for_each(|(_, plant)| plant(&mut stage));
    stage.camera = camera([0.0, 3.0, 7.0], DVec3::Y);
    let [hardware, compute] = [ComputeRaster::Off, ComputeRaster::UpTo(64)]
        .map(|raster| capture(&mut rig, &mut stage, |view| view.settings.compute_raster = raster));
    assert!(differing(&hardware, &compute) <= 6, "{} pixels differ", differing(&hardware, &compute));
    // Only two different rasterizers round differently.
    assert!(hardware.distances != compute.distances && strips(&compute.stats).iter().all(|&count| count > 0));
}

#[test]
fn culling_removes_strips_and_changes_no_pixel() {
    let mut rig = rig();
    for (name, plant) in GENERATORS {
        let mut stage = planted(plant);
        // The roots and the spout are out of the picture or behind a wall, and some of what comes from them is not.
        stage.add(2, placed([-2.0, -0.6, 1.0], 2.0));
        for target in [[-3.2, 1.0, 0.0], [0.0, 3.6, 0.0], [0.0, 1.0, 0.0]] {
            stage.camera = camera([0.0, 1.5, 3.5], target);
            let [culled, whole] = [Culling::ALL, Culling::NONE]
                .map(|culling| capture(&mut rig, &mut stage, |view| view.settings.culling = culling));
            depth(&culled).assert_identical(&depth(&whole), name);
            assert_eq!(differing(&culled, &whole), 0, "{name}, facing {target:?}");
        }
        stage.camera = camera([0.0, 1.5, 14.0], DVec3::Y);
        stage.place(2, placed([0.0, 0.0, 12.0], 9.0));
        assert_eq!(strips(&capture(&mut rig, &mut stage, |_| ()).stats), [0; 3], "{name} behind a wall");
        stage.camera = camera([0.0, 1.5, 11.0], [0.0, 1.5, 20.0]);
        assert_eq!(strips(&capture(&mut rig, &mut stage, |_| ()).stats), [0; 3], "{name} behind the camera");
    }
}

#[test]
fn counts_fall_with_distance_to_nothing() {
    let mut rig = rig();
    for (name, plant) in &GENERATORS[..4] {
        let mut stage = planted(*plant);
        let counts = [2.0, 20.0, 27.0, 2000.0].map(|distance| {
            stage.camera = camera([0.0, 1.5, distance], DVec3::Y);
            let mut view = view(&stage.camera, SIZE);
            view.settings.culling = Culling::NONE;
            strips(&rig.draw(&mut stage.scene, &mut view).stats).iter().sum::<u64>()
        });
        assert!(counts.is_sorted_by(|near, far| near > far) && counts[3] == 0, "{name}: {counts:?}");
    }
}

#[test]
fn density_holds_in_the_world_whatever_the_scale_and_the_triangles() {
    // Triangles of very different sizes, and a stretch that makes the floor 6 by 10.
    let floor = shapes::patch(12, 3, |at| Vec3::new(2.0 * at.x.powi(4) - 1.0, 0.0, 1.0 - 2.0 * at.y));
    let mut eye = camera([0.0, 9.0, 0.0], DVec3::ZERO);
    eye.projection = Projection::Orthographic { height: 10.0, near: 1.0, far: 20.0 };
    let mut stage = Stage::new(scenes::model([floor], [(0, DAffine3::from_scale(DVec3::new(3.0, 0.1, 5.0)))], eye));
    let grass = Grass { density: 40.0, height: 0.5, width: 0.06, lean: 0.6, wind: Vec3::ZERO, ..Grass::default() };
    stage.scene.add_grass(&grass, &stage.ids.instances).unwrap();
    let drawn = rig().draw(&mut stage.scene, &mut view(&stage.camera, [120, 200]));
    assert!(drawn.stats.grass_blades.abs_diff(60 * 40) < 10, "{}", drawn.stats.grass_blades);
    let blades_in = |left: u32| {
        (left..left + 50)
            .flat_map(|x| (0..200).map(move |y| (x, y)))
            .filter(|&(x, y)| drawn.depth.at(x, y) < 8.999)
            .count()
    };
    let ratio = blades_in(10) as f64 / blades_in(60) as f64;
    assert!((0.9..1.1).contains(&ratio), "{ratio}");
}

#[test]
fn thinning_keeps_the_coverage() {
    // From below, where the floor does not show.
    let model =
        scenes::model([shapes::floor(1)], [(0, placed(DVec3::ZERO, 40.0))], camera([0.0, -40.0, 40.0], DVec3::ZERO));
    let (mut rig, mut stage) = (rig(), Stage::new(model));
    stage.scene.add_grass(&Grass { density: 30.0, ..grass() }, &stage.ids.instances).unwrap();
    let [near, middle, far] = [4.0, 16.0, 40.0].map(|height| {
        stage.camera.projection = Projection::Orthographic { height, near: 1.0, far: 200.0 };
        let drawn = rig.draw(&mut stage.scene, &mut view(&stage.camera, [200, 200]));
        (drawn.depth.coverage(), drawn.stats.grass_blades as f32 / (height * height))
    });
    assert!(near.0 > 0.1 && far.1 < near.1 / 10.0, "{near:?}, {far:?}");
    assert!(
        [middle, far].iter().all(|thinned| (0.9..1.1).contains(&(thinned.0 / near.0))),
        "{near:?}, {middle:?}, {far:?}"
    );
}

#[test]
fn thinned_blades_narrow_away_and_do_not_pop() {
    let strip = DAffine3::from_scale(DVec3::new(4.0, 1.0, 0.1));
    let model = scenes::model([shapes::floor(1)], [(0, strip)], camera([0.0, 0.2, 9.0], [0.0, 0.2, 0.0]));
    let (mut rig, mut stage) = (rig(), Stage::new(model));
    stage
        .scene
        .add_grass(&Grass { density: 25.0, width: 0.03, lean: 0.0, wind: Vec3::ZERO, ..grass() }, &stage.ids.instances)
        .unwrap();
    // Frozen culling shows, from close by, the detail of a view that is far away.
    let steps: Vec<_> = (0..14)
        .map(|step| {
            let mut view = view(&stage.camera, [1024, 64]);
            view.camera.projection =
                Projection::Orthographic { height: 3.0 * 1.02f32.powi(step), near: 1.0, far: 20.0 };
            rig.draw(&mut stage.scene, &mut view);
            view.settings.freeze_culling = true;
            view.camera.projection = Projection::Orthographic { height: 0.5, near: 1.0, far: 20.0 };
            rig.draw(&mut stage.scene, &mut view)
        })
        .collect();
    let widest_change = |a: &Depth, b: &Depth| {
        let changed: Vec<bool> = (0..1024).map(|x| a.at(x, 52).is_finite() != b.at(x, 52).is_finite()).collect();
        changed.split(|&changed| !changed).map(<[bool]>::len).max().unwrap()
    };
    assert!(
        steps[13].stats.grass_blades + 4 < steps[0].stats.grass_blades
            && widest_change(&steps[0].depth, &steps[13].depth) > 3
    );
    assert!(steps.windows(2).all(|pair| widest_change(&pair[0].depth, &pair[1].depth) <= 2));
}

#[test]
fn hair_follows_its_instance_with_its_motion_and_goes_with_it() {
    let (mut rig, mut stage) = (rig(), planted(GENERATORS[1].1));
    stage.remove(0);
    stage.camera = camera([0.0, 1.2, 5.0], [0.0, 1.2, 0.0]);
    stage.camera.projection = Projection::Orthographic { height: 3.0, near: 1.0, far: 9.0 };
    let (rig, mut view) = (&mut *rig, view(&stage.camera, SIZE));
    let before = rig.draw(&mut stage.scene, &mut view).depth;
    assert!(before.covered() > stage.reference(SIZE).depth().covered() * 5 / 4);

    // Twelve pixels to the right.
    stage.place(0, placed([0.5, 1.2, 0.0], 0.6));
    let mut frame = rig.gpu.graph.begin_frame().unwrap();
    let outputs = rig.renderer.draw(&mut frame, &mut stage.scene, &mut view).unwrap();
    let motion = frame.read_back_image(&outputs.motion).unwrap();
    frame.submit().unwrap();
    let motion: &[Vec2] = bytemuck::cast_slice(motion.wait().unwrap());
    let mut after = rig.draw(&mut stage.scene, &mut view).depth;
    let mut shown = motion.iter().zip(&after.distances).filter(|(_, distance)| distance.is_finite());
    assert!(shown.all(|(motion, _)| motion.abs_diff_eq(Vec2::new(-0.125, 0.0), 1e-4)));
    after.distances.rotate_left(12);
    after.assert_agrees(&before, "moved");

    // Another instance takes its slot.
    stage.remove(0);
    assert_eq!(rig.draw(&mut stage.scene, &mut view).depth.covered(), 0);
    stage.add(1, placed([0.0, 1.2, 0.0], 0.6));
    assert_eq!(rig.draw(&mut stage.scene, &mut view).stats.hair_strands, 0);
}

#[test]
fn time_alone_decides_the_picture_however_long_it_has_run() {
    let mut rig = rig();
    for (name, plant) in [GENERATORS[0], GENERATORS[2]] {
        let mut stage = planted(plant);
        let [first, _, again, late, later] = [1.0, 9.0, 1.0, 1e7, 1e7 + 0.1].map(|seconds| {
            stage.scene.set_time(seconds);
            capture(&mut rig, &mut stage, |_| ())
        });
        assert_eq!(differing(&first, &again), 0, "{name}");
        assert!(differing(&late, &later) > 30, "{name} stand still");
    }
}

#[test]
fn particles_are_hidden_by_what_is_in_front() {
    let (mut rig, mut stage) = (rig(), planted(GENERATORS[2].1));
    let red = |capture: Capture| capture.pixels.chunks(4).filter(|pixel| pixel[0] / 2 > pixel[1]).count();
    stage.add(2, placed([0.0, 0.0, -3.0], 9.0));
    assert!(red(capture(&mut rig, &mut stage, |_| ())) > 100);
    stage.place(2, placed([0.0, 0.0, 2.5], 9.0));
    assert_eq!(red(capture(&mut rig, &mut stage, |view| view.settings.culling = Culling::NONE)), 0);
}

#[test]
fn shadows_fall_on_every_generator() {
    let spray: Plant = |stage| {
        let emitter =
            Emitter { glow: 0.0, colors: [Vec4::new(0.3, 0.0, 0.0, 0.7); 2], ..fountain(ParticleShape::Billboard) };
        stage.scene.add_particles(&emitter, &[DVec3::X]).unwrap();
    };
    let mut rig = rig();
    for (name, plant) in [GENERATORS[0], GENERATORS[1], ("particles", spray)] {
        let mut stage = planted(plant);
        let environment =
            Environment { background: Some(Vec3::ZERO), sun: Vec3::splat(8.0), ..stage.scene.environment().clone() };
        stage.scene.set_environment(environment).unwrap();
        // A roof, out of sight, between all of it and the sun.
        let to_sun = stage.scene.environment().to_sun.as_dvec3().normalize();
        stage.add(
            2,
            DAffine3::from_scale_rotation_translation(
                DVec3::splat(8.0),
                glam::DQuat::from_rotation_arc(DVec3::Z, to_sun),
                14.0 * to_sun,
            ),
        );
        let mut bare = Stage::new(stage.model.clone());
        let bare = capture(&mut rig, &mut bare, |_| ());
        let [sunny, shaded] = [None, Some(Shadows { cascades: 1, size: 64, ..Shadows::default() })]
            .map(|shadows| capture(&mut rig, &mut stage, |view| view.settings.picture.shadows = shadows));
        // Where the strips alone are seen: nearer than all else, or against the sky.
        let is_strip = |&pixel: &usize| match name {
            "particles" => bare.distances[pixel] == 0.0 && sunny.pixels[4 * pixel] > 0,
            _ => sunny.distances[pixel] != bare.distances[pixel],
        };
        let light = |capture: &Capture| {
            (0..bare.distances.len()).filter(is_strip).map(|pixel| f64::from(capture.pixels[4 * pixel])).sum::<f64>()
        };
        assert!(light(&shaded) < 0.85 * light(&sunny), "{name}: {} and {}", light(&shaded), light(&sunny));
    }
}

#[test]
fn removing_frees_what_adding_took() {
    let (mut rig, mut stage) = (rig(), planted(GENERATORS[1].1));
    let (mut view, mut sizes) = (view(&stage.camera, SIZE), Vec::new());
    for _ in 0..20 {
        let id = stage.scene.add_grass(&grass(), &stage.ids.instances).unwrap();
        // Uploads of a frame that is abandoned are made again.
        let Rig { renderer, gpu } = &mut *rig;
        renderer.draw(&mut gpu.graph.begin_frame().unwrap(), &mut stage.scene, &mut view).unwrap();
        let stats = rig.draw(&mut stage.scene, &mut view).stats;
        assert!(stats.grass_blades > 0);
        sizes.push(stats.generator_bytes);
        stage.scene.remove_procedural(id).unwrap();
        assert!(matches!(stage.scene.remove_procedural(id), Err(Error::NotInScene(_))));
    }
    assert!(sizes.iter().all(|&size| size == sizes[0]), "{sizes:?}");
    assert_eq!(strips(&rig.draw(&mut stage.scene, &mut view).stats).map(|count| count > 0), [false, true, false]);
}

#[test]
fn senseless_parameters_and_endless_lawns_are_refused() {
    let mut stage = garden();
    stage.add(0, placed(DVec3::ZERO, 1e5));
    let Stage { mut scene, ids, .. } = stage;
    let (floor, emitter) = (&ids.instances[..1], Emitter::SPARKS);
    let refusals = [
        scene.add_grass(&Grass { density: 0.0, ..grass() }, floor),
        scene.add_grass(&Grass { wind: Vec3::NAN, ..grass() }, floor),
        scene.add_grass(&grass(), &ids.instances[2..]),
        scene.add_hair(&Hair { width: -1.0, ..hair() }, floor),
        scene.add_hair(&Hair { density: 1e30, ..hair() }, floor),
        scene.add_particles(&Emitter { lifetime: 0.0, ..emitter }, &[DVec3::ZERO]),
        scene.add_particles(&Emitter { count: u32::MAX, ..emitter }, &[DVec3::ZERO]),
        scene.add_particles(&emitter, &[DVec3::INFINITY]),
    ];
    assert!(refusals.iter().all(|refusal| matches!(refusal, Err(Error::Invalid(_)))), "{refusals:?}");
    scene.remove_instance(floor[0]).unwrap();
    assert!(matches!(scene.add_grass(&grass(), floor), Err(Error::NotInScene(_))));
}
