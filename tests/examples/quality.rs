//! Measures the quality that the benchmarks must keep, and the time to move many instances.
//!
//! `quality FILE...` compares each model's first camera at the default error with full detail, at 1920x1080.

use std::time::Instant;

use cairn_renderer::model::Projection;
use cairn_renderer::{Gpu, GpuDesc, InstanceId, Renderer, Scene, View};
use cairn_tests::depth::Depth;
use glam::{DAffine3, uvec2};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let mut gpu = Gpu::new(&GpuDesc::default())?;
    let mut renderer = Renderer::new(gpu.graph.device(), gpu.features())?;
    renderer.calibrate(&mut gpu.graph)?;
    for file in std::env::args().skip(1) {
        let model = cairn_import::read(&file, &Default::default())?.model.build(&Default::default(), |_| {})?;
        let camera = model.cameras.first().ok_or("the model has no camera")?;
        let Projection::Perspective { fov_y, .. } = camera.projection else {
            return Err("not a perspective camera".into());
        };
        let mut scene = Scene::new();
        let ids = scene.add_model(&model)?;
        let mut view = cairn_tests::view(camera, uvec2(1920, 1080));

        let [chosen, full] = [1.0, 0.0].map(|lod_error| -> Result<_> {
            view.settings.lod_error = lod_error;
            let capture = renderer.capture(&mut gpu.graph, &mut scene, &mut view)?;
            println!("{file} at {lod_error} px: {}", capture.stats);
            Ok(Depth::from_zero_background(capture.size, capture.distances))
        });
        let quality = chosen?.quality(&full?, 2.0 * (0.5 * fov_y).tan() / view.size.y as f32);
        println!("{file}: {:.4}% of pixels pass", 100.0 * quality);

        let moves: Vec<_> =
            ids.instances.into_iter().zip(model.instances.iter().map(|instance| instance.transform)).collect();
        let mut view = cairn_tests::view(camera, view.size);
        let [still, moving] = [&[][..], &moves].map(|moves| cpu_ms(&mut gpu, &renderer, &mut scene, &mut view, moves));
        println!("{file}: {:.3} ms of CPU a frame, and {:.3} ms with {} moves", still?, moving?, moves.len());
    }
    Ok(())
}

/// The median time to move instances and to declare, record and submit a frame.
fn cpu_ms(
    gpu: &mut Gpu,
    renderer: &Renderer,
    scene: &mut Scene,
    view: &mut View,
    moves: &[(InstanceId, DAffine3)],
) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..200 {
        let mut frame = gpu.graph.begin_frame()?;
        let start = Instant::now();
        scene.move_instances(moves)?;
        renderer.draw(&mut frame, scene, view)?;
        frame.submit()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(1e3 * times[times.len() / 2].as_secs_f64())
}
