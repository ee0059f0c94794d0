//! Measures the quality that the benchmarks must keep.
//!
//! `quality FILE...` compares each model's first camera at the default error with full detail, at 1920x1080.

use cairn_renderer::model::Projection;
use cairn_renderer::{Gpu, GpuDesc, Renderer, Scene};
use cairn_tests::depth::Depth;
use glam::uvec2;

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
        scene.add_model(&model)?;
        let mut view = cairn_tests::view(camera, uvec2(1920, 1080));

        let [chosen, full] = [1.0, 0.0].map(|lod_error| -> Result<_> {
            view.settings.lod_error = lod_error;
            let capture = renderer.capture(&mut gpu.graph, &mut scene, &mut view)?;
            println!("{file} at {lod_error} px: {}", capture.stats);
            Ok(Depth::from_zero_background(capture.size, capture.distances))
        });
        let quality = chosen?.quality(&full?, 2.0 * (0.5 * fov_y).tan() / view.size.y as f32);
        println!("{file}: {:.4}% of pixels pass", 100.0 * quality);
    }
    Ok(())
}
