//! Shows the city in a window, writes a picture of it, times it or exports it.

use std::{path::PathBuf, process::ExitCode, time::Instant};

use anyhow::Result;
use cairn_app::{Content, Flags, Steering};
use cairn_meshlet::model::{Bounds, Surface};
use city::{City, Plan};
use clap::{Args, Parser, value_parser};
use glam::dvec3;

/// Late enough for warm light on the fronts that the cameras face.
const HOUR: f32 = 15.5;

/// A generated city of a billion triangles. Opens a window; with -o, or with no display, writes a picture.
///
/// The named cameras are rooftop, street, aerial and park.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Write a PNG or a JPEG [default with no display: city.png]
    #[arg(short, long, value_name = "OUT.png", group = "job")]
    output: Option<PathBuf>,
    /// Print timings: along the tour, unless other flags place the camera
    #[arg(long, group = "job")]
    bench: bool,
    /// Print the timings as JSON
    #[arg(long, requires = "bench")]
    json: bool,

    /// Write the city as glTF, for other renderers
    #[arg(long, value_name = "OUT.glb", group = "job")]
    export: Option<PathBuf>,

    /// The same seed gives the same city
    #[arg(long, default_value_t = Plan::default().seed)]
    seed: u64,
    /// Blocks from one side to the other; ten times as many give a hundred times the instances
    #[arg(long, value_name = "N", default_value_t = Plan::default().blocks, value_parser = value_parser!(u32).range(1..=400))]
    blocks: u32,
    /// Blocks across the middle of the city that have moving traffic
    #[arg(long, value_name = "N", default_value_t = Plan::default().traffic)]
    traffic: u32,
    #[command(flatten)]
    bare: Bare,

    #[command(flatten)]
    flags: Flags,
}

#[derive(Args, Clone, Copy)]
struct Bare {
    /// Leave the lawns flat
    #[arg(long)]
    no_grass: bool,
    /// Leave the cattle bare
    #[arg(long)]
    no_fur: bool,
    /// Turn the fountains off
    #[arg(long)]
    no_fountains: bool,
}

fn main() -> ExitCode {
    cairn_app::exit(run(Arguments::parse()))
}

fn run(arguments: Arguments) -> Result<()> {
    let Arguments { output, bench, json, export, seed, blocks, traffic, bare, flags } = arguments;
    flags.start_tracy()?;
    let plan = Plan { seed, blocks, traffic, darkness: flags.darkness(HOUR) };
    if let Some(path) = export {
        cairn_import::write_glb(&generate(&plan).model, &path)?;
        eprintln!("wrote {}", path.display());
        return Ok(());
    }

    let whole = move || content(generate(&plan), bare);
    let content = if blocks == 1 {
        whole()?
    } else {
        // The park alone has every kind of thing that needs a shader.
        let mut park = content(city::generate(&Plan { blocks: 1, ..plan }), bare)?;
        park.successor = Some(Box::new(whole));
        park
    };
    match output {
        _ if bench => cairn_app::bench(content, &flags, json),
        None if cairn_app::has_display() => cairn_app::view(content, &flags, None),
        output => cairn_app::render(content, &flags, &output.unwrap_or_else(|| "city.png".into())),
    }
}

fn generate(plan: &Plan) -> City {
    let (start, _zone) = (Instant::now(), cairn_app::zone("generate city"));
    let city = city::generate(plan);
    eprintln!(
        "generated {} instances, placing {} triangles from {} unique, in {:.1} s",
        city.model.instances.len(),
        city.model.placed_triangles(),
        city.model.meshes.iter().flat_map(|mesh| &mesh.surface).map(Surface::triangle_count).sum::<u64>(),
        start.elapsed().as_secs_f32(),
    );
    city
}

fn content(City { model, mut gardens }: City, bare: Bare) -> Result<Content> {
    gardens.lawns.retain(|_| !bare.no_grass);
    gardens.cattle.retain(|_| !bare.no_fur);
    gardens.fountains.retain(|_| !bare.no_fountains);

    let mut content = Content::new("Cairn city", cairn_app::build(model)?);
    content.tour = Some(city::tour());
    content.focus = Some(Bounds { min: dvec3(-180.0, 0.0, -240.0), max: dvec3(180.0, 70.0, 120.0) });
    content.hour = Some(HOUR);
    content.steering = Steering::Fly;
    content.dress = Some(Box::new(move |scene, ids, lighter| Ok(gardens.grow(scene, ids, lighter)?)));
    Ok(content)
}
