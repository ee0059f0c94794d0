//! Measures streaming on a field of rocks that are all different, a million triangles each.
//!
//! `streaming FILE [ROCKS] [BUDGET_MIB]` bakes the file if it is missing, then times the first frame, some camera cuts
//! and a flight, at 1920x1080 with the default settings.

use std::path::Path;
use std::time::Instant;

use cairn_meshlet::Writer;
use cairn_renderer::model::{Camera, Instance, Material, Model, ModelMesh};
use cairn_renderer::{BuildOptions, Gpu, GpuDesc, Mesh, Renderer, Scene, View};
use cairn_tests::{draw_unseen, scenes, shapes};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const SPACING: f64 = 2.6;
const FLIGHT_FRAMES: u32 = 4000;

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let file = Path::new(arguments.first().ok_or("usage: streaming FILE [ROCKS] [BUDGET_MIB]")?);
    let number = |index: usize, default| arguments.get(index).map_or(Ok(default), |text| text.parse::<u32>());
    if !file.exists() {
        bake(file, number(1, 256)?)?;
    }
    measure(file, u64::from(number(2, 256)?) << 20)
}

fn rock(seed: u32) -> std::result::Result<Mesh, cairn_meshlet::Error> {
    let mut rock = shapes::rock(seed.into(), 289);
    rock.normals = vec![Vec3::ZERO; rock.positions.len()];
    for corners in rock.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|corner| corner as usize)) {
        let [a, b, c] = corners.map(|corner| rock.positions[corner]);
        corners.into_iter().for_each(|corner| rock.normals[corner] += (b - a).cross(c - a));
    }
    Mesh::build(&rock, &BuildOptions::default())
}

fn bake(file: &Path, count: u32) -> Result {
    let (start, mut writer) = (Instant::now(), Writer::create(file)?);
    let mut model = Model { materials: vec![Material::default()], ..Model::default() };
    let (seeds, side) = ((0..count).collect::<Vec<_>>(), count.isqrt().max(1));
    for batch in seeds.chunks(rayon::current_num_threads()) {
        for mesh in batch.par_iter().map(|&seed| rock(seed)).collect::<Vec<_>>() {
            let index = model.meshes.len() as u32;
            let cell = DVec3::new(f64::from(index % side), 0.0, f64::from(index / side));
            model.instances.push(Instance::new(index, scenes::placed(cell * SPACING, 1.0)));
            model.meshes.push(ModelMesh::new("", writer.add(&mesh?)?, vec![0]));
        }
    }
    writer.finish(model)?;
    println!("generated and baked {} MiB in {:.1} s", file.metadata()?.len() >> 20, start.elapsed().as_secs_f64());
    Ok(())
}

/// A camera that skims the rocks along a figure that covers the field as `progress` goes from 0 to 1.
fn camera(width: f64, progress: f64) -> Camera {
    let at = |progress: f64| {
        let angle = progress * std::f64::consts::TAU;
        DVec3::new(0.5 + 0.45 * (3.0 * angle).sin(), 0.0, 0.5 + 0.45 * (2.0 * angle).sin()) * width + 1.6 * DVec3::Y
    };
    let ahead = (at(progress + 1e-3) - at(progress)).normalize();
    scenes::camera(at(progress), at(progress) + ahead - 0.45 * DVec3::Y)
}

fn measure(file: &Path, budget: u64) -> Result {
    let mut gpu = Gpu::new(&GpuDesc::default())?;
    let mut renderer = Renderer::new(gpu.graph.device(), gpu.features())?;
    renderer.calibrate(&mut gpu.graph)?;
    let device = gpu.graph.device().clone();
    println!("{}", gpu.name());
    let mut draw = |scene: &mut Scene, view: &mut View| draw_unseen(gpu.graph.begin_frame()?, &renderer, scene, view);
    let new_view = |width| View::new((&camera(width, 0.0)).into(), [1920, 1080].into());

    // Compiling the pipelines and raising the clocks are part of starting the device.
    let (start, mut view, mut scene) = (Instant::now(), new_view(1.0), Scene::new());
    scene.add_model(&scenes::swarm(1).build(&BuildOptions::default(), |_| {})?)?;
    while start.elapsed().as_secs() < 3 {
        draw(&mut scene, &mut view)?;
    }

    let start = Instant::now();
    let model = Model::open(file)?;
    let width = model.bounds().map_or(1.0, |bounds| bounds.max.x);
    let (mut scene, mut view) = (Scene::new(), new_view(width));
    scene.set_geometry_budget(Some(budget));
    scene.add_model(&model)?;
    device.wait(draw(&mut scene, &mut view)?)?;
    let (triangles, total) = (scene.triangle_count(), scene.residency().total >> 20);
    println!(
        "{triangles} triangles, {total} MiB of meshlets: first frame after {:.3} s",
        start.elapsed().as_secs_f64()
    );

    for progress in [0.0, 0.37, 0.61, 0.12, 0.83] {
        view.camera = (&camera(width, progress)).into();
        let (start, before, first) = (Instant::now(), scene.residency().uploaded, draw(&mut scene, &mut view)?);
        while !scene.has_its_geometry(first) {
            draw(&mut scene, &mut view)?;
        }
        let sent = (scene.residency().uploaded - before) >> 20;
        println!("cut: settled in {:.3} s, {sent} MiB sent | {}", start.elapsed().as_secs_f64(), view.stats());
    }

    let (before, mut times, mut allocated) = (scene.residency().uploaded, Vec::new(), 0);
    for frame in 0..FLIGHT_FRAMES {
        view.camera = (&camera(width, f64::from(frame) / f64::from(FLIGHT_FRAMES))).into();
        let start = Instant::now();
        draw(&mut scene, &mut view)?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
        allocated = allocated.max(scene.residency().allocated >> 20);
    }
    times.sort_by(f64::total_cmp);
    let [median, p90, p99, worst] = [50, 90, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    let sent = (scene.residency().uploaded - before) >> 20;
    println!("flight: {sent} MiB sent, at most {allocated} MiB allocated");
    println!("ms between frames: median {median:.3}, 90% {p90:.3}, 99% {p99:.3}, worst {worst:.3}");
    Ok(())
}
