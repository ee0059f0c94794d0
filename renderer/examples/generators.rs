//! Times grass, hair and particles at 1080p on both paths. With `--pictures`, writes a PNG of each instead.

use std::error::Error;
use std::f32::consts::{PI, TAU};
use std::fs::File;
use std::sync::Arc;

use cairn_renderer::glam::{DAffine3, DVec3, UVec2, Vec3, Vec4, dvec3, vec3};
use cairn_renderer::model::{Material, Projection};
use cairn_renderer::profiling::FrameTimes;
use cairn_renderer::*;

const SIZE: UVec2 = UVec2::new(1920, 1080);
/// Frames that are not timed.
const WARM_UP: usize = 100;
const FRAMES: usize = 61;

/// A surface of `cells` by `cells` quads, over the unit square.
fn add_surface(scene: &mut Scene, cells: u32, color: Vec3, point: impl Fn(f32, f32) -> Vec3) -> Result<InstanceId> {
    let (side, part) = (cells + 1, |step: u32| step as f32 / cells as f32);
    let quad = |cell: u32| [0, 1, side + 1, 0, side + 1, side].map(|corner| cell + cell / cells + corner);
    let triangles = Triangles {
        positions: (0..side * side).map(|index| point(part(index % side), part(index / side))).collect(),
        indices: (0..cells * cells).flat_map(quad).collect(),
        ..Triangles::default()
    };
    let material = scene.add_material(&Material { base_color: color.extend(1.0), ..Material::default() })?;
    let mesh = scene.add_mesh(&Mesh::build(&triangles, &BuildOptions::default())?, &[material])?;
    scene.add_instance(&Instance::new(mesh, DAffine3::IDENTITY))
}

/// A scene for the generator of this name, and its camera.
fn stage(name: &str) -> Result<(Scene, Camera)> {
    let mut scene = Scene::new();
    scene.set_environment(Environment::outdoors(15.0))?;
    let ground = add_surface(&mut scene, 32, vec3(0.09, 0.17, 0.03), |u, v| vec3(u - 0.5, 0.0, 0.5 - v) * 400.0)?;
    let (eye, target) = match name {
        "grass" => {
            scene.add_grass(&Grass::default(), &[ground])?;
            (dvec3(0.0, 1.7, 0.0), dvec3(0.0, 0.0, -3.6))
        }
        "hair" => {
            let color = vec3(0.4, 0.13, 0.03);
            let ball = |u: f32, v: f32| {
                let ((x, z), (radius, y)) = ((u * TAU).sin_cos(), (v * PI).sin_cos());
                vec3(x * radius, -y, z * radius) * 0.7 + Vec3::Y
            };
            let skin = add_surface(&mut scene, 96, 0.5 * color, ball)?;
            scene.add_hair(&Hair { root_color: 0.6 * color, tip_color: color, ..Hair::default() }, &[skin])?;
            (dvec3(0.0, 1.3, 2.5), DVec3::Y)
        }
        "particles" => {
            // Four pixels wide in the middle of the cloud.
            let cloud = Emitter {
                count: 250_000,
                radius: 20.0,
                velocity: Vec3::ZERO,
                acceleration: Vec3::ZERO,
                sizes: [0.215; 2],
                colors: [Vec4::new(1.0, 1.0, 1.0, 0.5); 2],
                ..Emitter::FOUNTAIN
            };
            scene.add_particles(&cloud, &[dvec3(0.0, 24.0, -50.0)])?;
            (dvec3(0.0, 24.0, 0.0), dvec3(0.0, 24.0, -50.0))
        }
        _ => {
            for (emitter, x) in [(Emitter::FOUNTAIN, -3.0), (Emitter::SPARKS, 0.0), (Emitter::SMOKE, 2.5)] {
                scene.add_particles(&emitter, &[dvec3(x, 0.3, 0.0)])?;
            }
            (dvec3(0.0, 1.7, 7.0), dvec3(0.0, 2.2, 0.0))
        }
    };
    Ok((scene, Camera::looking_at(eye, target, Projection::default())))
}

/// The frame in which the generators' passes took their median time.
fn median_frame(gpu: &mut Gpu, renderer: &Renderer, scene: &mut Scene, view: &mut View) -> Result<Arc<FrameTimes>> {
    let (start, mut frames) = (std::time::Instant::now(), Vec::new());
    while frames.len() < WARM_UP + FRAMES {
        scene.set_time(start.elapsed().as_secs_f64());
        let mut frame = gpu.graph.begin_frame()?;
        renderer.draw(&mut frame, scene, view)?;
        frame.submit()?;
        frames.extend(renderer.profiler().latest());
    }
    frames.drain(..WARM_UP);
    frames.sort_by(|a, b| milliseconds(a).total_cmp(&milliseconds(b)));
    Ok(frames.swap_remove(FRAMES / 2))
}

fn milliseconds(frame: &FrameTimes) -> f64 {
    ["opaque strips", "blended strips"].iter().filter_map(|name| frame.scope(name)).map(|scope| scope.gpu_ms).sum()
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut gpu = Gpu::new(&GpuDesc::default())?;
    let mut renderer = Renderer::new(gpu.graph.device(), gpu.features())?;
    renderer.calibrate(&mut gpu.graph)?;
    println!("{}", gpu.name());

    for name in ["grass", "hair", "particles", "presets"] {
        let (mut scene, camera) = stage(name)?;
        let mut view = View::new(camera, SIZE);
        view.settings.picture = Picture::outdoors();
        if std::env::args().any(|argument| argument == "--pictures") {
            (view.size, view.settings.picture) = (SIZE / 3, Picture::outdoors().lighter());
            let mut file = png::Encoder::new(File::create(format!("{name}.png"))?, view.size.x, view.size.y);
            file.set_color(png::ColorType::Rgba);
            file.write_header()?.write_image_data(&renderer.capture(&mut gpu.graph, &mut scene, &mut view)?.pixels)?;
            continue;
        }
        // An idle GPU takes a second or two to reach its working clock.
        for _ in 0..if name == "grass" { 4 } else { 0 } {
            median_frame(&mut gpu, &renderer, &mut scene, &mut view)?;
        }
        for (path, compute_raster) in [ComputeRaster::Auto, ComputeRaster::Off]
            .iter()
            .flat_map(|&raster| [(Path::Mesh, raster), (Path::Indirect, raster)])
        {
            (view.settings.path, view.settings.compute_raster) = (path, compute_raster);
            let frame = median_frame(&mut gpu, &renderer, &mut scene, &mut view)?;
            let stats = view.wait_for_stats()?;
            let (strips, triangles) =
                (stats.grass_blades + stats.hair_strands + stats.particles, stats.strip_triangles);
            let (ms, tables) = (milliseconds(&frame), stats.generator_bytes as f64 / 1048576.0);
            println!(
                "{name}, {path:?}, compute {compute_raster:?}: {ms:.2} ms, {strips} strips, {triangles} triangles, {tables:.2} MiB"
            );
            let passes = frame.passes.iter().filter(|pass| pass.scope.contains(" strips"));
            let passes: Vec<_> = passes.map(|pass| format!("{} {:.2}", pass.name, pass.gpu_ms)).collect();
            println!("    {}", passes.join(", "));
        }
    }
    Ok(())
}
