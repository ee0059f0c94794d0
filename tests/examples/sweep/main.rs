//! Times the renderer on scenes that each strain one part of it.

mod cases;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use cairn_renderer::profiling::{Detail, FrameTimes};
use cairn_renderer::{ComputeRaster, Gpu, GpuDesc, Renderer, Scene, View};
use clap::Parser;
use glam::UVec2;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Prints milliseconds: to build the meshes, to add them and finish a first frame, and the medians of later frames.
#[derive(Parser)]
struct Arguments {
    /// The cases to run [default: all]
    names: Vec<String>,
    /// The picture's height; its shape is 16:9
    #[arg(long, default_value_t = 1080)]
    height: u32,
    /// Divide each case's count by this
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    shrink: u32,
    /// Leave the compute rasterizer off
    #[arg(long)]
    hardware: bool,
    /// Write each case's picture into this folder
    #[arg(long, value_name = "FOLDER")]
    pictures: Option<PathBuf>,
}

fn main() -> Result {
    let arguments = Arguments::parse();
    let start = Instant::now();
    let mut gpu = Gpu::new(&GpuDesc::default())?;
    let (mut renderer, opened) = (Renderer::new(gpu.graph.device(), gpu.features())?, milliseconds(start));
    renderer.calibrate(&mut gpu.graph)?;
    println!("{}: open in {opened:.0}, calibrated in {:.0}", gpu.name(), milliseconds(start) - opened);
    println!("{:26}   build   first geometry   frame     cpu most cpu  slowest pass", "");
    for case in cases::CASES {
        if arguments.names.is_empty() || arguments.names.iter().any(|name| name == case.0) {
            run(&mut gpu, &renderer, case, &arguments)?;
        }
    }
    Ok(())
}

fn run(gpu: &mut Gpu, renderer: &Renderer, case: &(&str, u32, cases::Maker), arguments: &Arguments) -> Result {
    let (name, count) = (case.0, case.1.div_ceil(arguments.shrink));
    let (model, mut edit) = case.2(count);
    let start = Instant::now();
    let (model, build) = (model.build(&Default::default(), |_| {})?, milliseconds(start));

    let start = Instant::now();
    let mut scene = Scene::new();
    let mut ids = scene.add_model(&model)?;
    let mut view = View::new((&model.cameras[0]).into(), UVec2::new(arguments.height * 16 / 9, arguments.height));
    if arguments.hardware {
        view.settings.compute_raster = ComputeRaster::Off;
    }
    let mut number = 0..;
    // Draws for a while, and at least once, and returns the times of the frames.
    let mut draw = |seconds: f64, detail: Detail| -> Result<Vec<FrameTimes>> {
        renderer.profiler().set_detail(detail);
        let (start, first, mut times) = (Instant::now(), gpu.graph.device().current_frame() + 1, Vec::new());
        for number in number.by_ref() {
            let frame = gpu.graph.begin_frame()?;
            edit(&mut scene, &mut ids, number)?;
            cairn_tests::draw_unseen(frame, renderer, &mut scene, &mut view)?;
            let is_last = start.elapsed() >= Duration::from_secs_f64(seconds);
            if is_last {
                gpu.graph.wait_idle()?;
            }
            while let Some(finished) = renderer.profiler().frame(first + times.len() as u64) {
                times.push(FrameTimes::clone(&finished));
            }
            if is_last {
                break;
            }
        }
        Ok(times)
    };
    draw(0.0, Detail::Scopes)?;
    let first = milliseconds(start);
    // An idle GPU takes about a second to raise its clocks.
    draw(1.2, Detail::Scopes)?;
    let (frames, detailed) = (draw(0.3, Detail::Scopes)?, draw(0.0, Detail::Passes)?);

    let sorted = |time: fn(&FrameTimes) -> f64| {
        let mut times: Vec<_> = frames.iter().map(time).collect();
        times.sort_by(f64::total_cmp);
        times
    };
    let geometry = sorted(|times| times.scope("geometry").map_or(0.0, |scope| scope.gpu_ms));
    let (frame, cpu, middle) = (sorted(|times| times.gpu_ms), sorted(|times| times.cpu_ms), frames.len() / 2);
    let slowest = detailed[0].passes.iter().max_by(|a, b| a.gpu_ms.total_cmp(&b.gpu_ms)).ok_or("no pass was timed")?;
    println!(
        "{name:18}{count:8}{build:8.0}{first:8.0}{:9.2}{:8.2}{:8.3}{:9.2}  {} {:.2}",
        geometry[middle],
        frame[middle],
        cpu[middle],
        cpu[cpu.len() - 1],
        slowest.name,
        slowest.gpu_ms,
    );
    if let Some(folder) = &arguments.pictures {
        let picture = renderer.capture(&mut gpu.graph, &mut scene, &mut view)?;
        let (path, size) = (folder.join(name).with_extension("png"), picture.size);
        image::save_buffer(path, &picture.pixels, size.x, size.y, image::ColorType::Rgba8)?;
    }
    Ok(())
}

fn milliseconds(since: Instant) -> f64 {
    1e3 * since.elapsed().as_secs_f64()
}
