//! Someone else's engine: it has its own instance, device, queues, allocator, swapchain and shaders.
//!
//! This library knows only the frame graph. `embed-graph` draws with that alone, and `embed-renderer` adds Cairn's
//! renderer.

mod allocator;
mod pipeline;
mod swapchain;
mod vulkan;
mod window;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ash::vk;
use cairn_framegraph::{Device, Features, Frame, ImageDesc, ImageHandle};

pub use pipeline::{Pipeline, Vertex};
pub use vulkan::DeviceRecipe;

/// What the engine runs.
pub trait Program: Sized {
    /// What the program knows before there is a graph.
    type Setup;

    /// Creates the device, with the features that the program needs, and says which of them the graph may use.
    fn create_device(setup: &mut Self::Setup, recipe: DeviceRecipe<'_>) -> Result<(ash::Device, Features)>;

    /// Makes what lasts from frame to frame.
    fn new(setup: Self::Setup, device: &Device) -> Result<Self>;

    /// Adds the passes that fill `target`, which takes blits.
    fn draw<'a>(&'a mut self, frame: &mut Frame<'a>, target: &mut ImageHandle, seconds: f32) -> Result<()>;
}

/// The engine's flags.
#[derive(clap::Parser)]
pub struct Flags {
    /// Write a PNG of the starting scene, instead of opening a window
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// The width of the picture, in pixels
    #[arg(long, default_value_t = 960)]
    width: u32,
    /// Its height
    #[arg(long, default_value_t = 540)]
    height: u32,
    /// Stop after this many frames
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Run under the Khronos validation layer
    #[arg(long)]
    validate: bool,
}

/// Runs a program in a window, or into a file.
pub fn run<P: Program>(flags: &Flags, setup: P::Setup) -> Result<()> {
    match &flags.output {
        Some(path) => write_picture::<P>(flags, setup, path),
        None => window::run::<P>(flags, setup),
    }
}

fn write_picture<P: Program>(flags: &Flags, mut setup: P::Setup, path: &Path) -> Result<()> {
    let (_vulkan, mut graph) = vulkan::Vulkan::new::<P>(&mut setup, flags.validate, &[])?;
    let mut program = P::new(setup, graph.device())?;
    let mut picture = None;
    for _ in 0..flags.frames.unwrap_or(1) {
        let mut frame = graph.begin_frame()?;
        let mut target = frame.image("picture", ImageDesc::d2(vk::Format::R8G8B8A8_SRGB, flags.width, flags.height));
        program.draw(&mut frame, &mut target, 0.0)?;
        picture = Some(frame.read_back_image(&target)?);
        frame.submit()?;
    }
    let picture = picture.context("no frame was drawn")?;
    let mut png = std::io::Cursor::new(Vec::new());
    let (color, format) = (image::ColorType::Rgba8, image::ImageFormat::Png);
    image::write_buffer_with_format(&mut png, picture.wait()?, flags.width, flags.height, color, format)?;
    std::fs::write(path, png.get_ref()).with_context(|| format!("cannot write {}", path.display()))
}
