//! The flags that every program takes.

use std::{ops::RangeInclusive, path::PathBuf};

use cairn_renderer::{ComputeRaster, Culling, Environment, Path, Settings};
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};
use glam::{DVec3, UVec2};

use crate::picture::PictureFlags;

/// The longest side of a picture that every desktop device can draw.
const MAX_SIDE: u32 = 16_384;

pub(crate) const PATHS: [(Path, &str); 3] = [(Path::Auto, "auto"), (Path::Mesh, "mesh"), (Path::Indirect, "indirect")];
pub(crate) const COMPUTE_RASTERS: [(ComputeRaster, &str); 3] =
    [(ComputeRaster::Auto, "auto"), (ComputeRaster::On, "on"), (ComputeRaster::Off, "off")];

/// How to show a scene. Flatten it into a program's own arguments.
#[derive(Args, Clone, Debug)]
#[command(about = None, long_about = None)]
pub struct Flags {
    /// The picture's size in pixels [default: 1920x1080; 1280x720 for a window; 960x540 on a software device]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub(crate) size: Option<UVec2>,
    /// Stop after this many frames
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) frames: Option<u32>,
    /// How far camera paths and animation move in each frame [default: 1/60; real time in a window]
    #[arg(long, value_name = "SECONDS", value_parser = within(0.0..=1e6))]
    pub(crate) step: Option<f32>,

    #[command(flatten)]
    pub(crate) camera: CameraFlags,
    #[command(flatten)]
    pub(crate) geometry: GeometryFlags,
    #[command(flatten)]
    pub(crate) picture: PictureFlags,
    #[command(flatten)]
    pub(crate) reports: ReportFlags,
    #[command(flatten)]
    pub(crate) device: DeviceFlags,
    #[command(flatten)]
    pub(crate) profiling: crate::profiling::ProfilingFlags,
}

impl Flags {
    /// How dark it is in a scene with this [`hour`](crate::Content::hour) of its own: 0 by day, and 1 at night.
    pub fn darkness(&self, hour: f32) -> f32 {
        self.picture.hour(Some(hour)).map_or(0.0, |hour| Environment::outdoors(hour).darkness())
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Camera")]
pub(crate) struct CameraFlags {
    /// Where the camera stands; +Y is up
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub(crate) eye: Option<DVec3>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub(crate) target: Option<DVec3>,
    /// Its vertical field of view
    #[arg(long, value_name = "DEG", value_parser = within(0.001..=179.0))]
    pub(crate) fov: Option<f32>,
    /// One of the scene's cameras, by name or index
    #[arg(long, value_name = "NAME")]
    pub(crate) camera: Option<String>,
    /// Move the camera: on the scene's tour, around its target, or through the keyframes in a JSON file
    #[arg(long, value_name = "tour|orbit|FILE")]
    pub(crate) camera_path: Option<PathBuf>,
}

impl CameraFlags {
    /// Whether they say where the camera is.
    pub(crate) fn place_camera(&self) -> bool {
        self.eye.is_some() || self.target.is_some() || self.camera.is_some() || self.camera_path.is_some()
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Geometry")]
pub(crate) struct GeometryFlags {
    /// Task and mesh shaders, or compute culling and indirect draws
    #[arg(long, default_value = "auto", value_parser = one_of(&PATHS))]
    path: Path,
    /// Rasterize small triangles in a compute pass
    #[arg(long, value_name = "WHEN", default_value = "auto", value_parser = one_of(&COMPUTE_RASTERS))]
    compute_raster: ComputeRaster,
    /// The geometric error allowed; 0 is full detail [default: 1]
    #[arg(long, value_name = "PIXELS", value_parser = within(0.0..=1e6))]
    pub(crate) lod_error: Option<f32>,
    /// The GPU memory for meshlets; a scene that needs more is streamed [default: 2/5 of what is free]
    #[arg(long, value_name = "MIB", value_parser = within(0.001..=1e9))]
    geometry_budget: Option<f32>,
    /// Run no frustum, cone or occlusion test
    #[arg(long)]
    no_cull: bool,
    /// Run no occlusion test
    #[arg(long)]
    no_occlusion: bool,
}

impl GeometryFlags {
    /// In bytes.
    pub(crate) fn budget(&self) -> Option<u64> {
        self.geometry_budget.map(|mib| (f64::from(mib) * f64::from(1 << 20)) as u64)
    }

    pub(crate) fn settings(&self) -> Settings {
        let Self { path, compute_raster, lod_error, no_cull, no_occlusion, .. } = *self;
        let culling = if no_cull { Culling::NONE } else { Culling { occlusion: !no_occlusion, ..Culling::ALL } };
        let defaults = Settings::default();
        Settings { path, compute_raster, lod_error: lod_error.unwrap_or(defaults.lod_error), culling, ..defaults }
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Reports on the last frame")]
pub(crate) struct ReportFlags {
    /// Write each pixel's distance along the view axis, or 0 where nothing is drawn
    #[arg(long, value_name = "OUT.exr")]
    pub(crate) depth: Option<PathBuf>,
    /// Write the statistics
    #[arg(long, value_name = "OUT.json")]
    pub(crate) stats: Option<PathBuf>,
    /// Write the frame graph, for Graphviz or as JSON
    #[arg(long, value_name = "OUT.dot|OUT.json")]
    pub(crate) dump_graph: Option<PathBuf>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Device")]
pub(crate) struct DeviceFlags {
    /// Part of a device's name, or its index [default: the most capable]
    #[arg(long, value_name = "NAME_OR_INDEX")]
    pub(crate) gpu: Option<String>,
    /// Run under the Vulkan validation layer, and fail on any message
    #[arg(long)]
    pub(crate) validate: bool,
    /// The same with its GPU-assisted checks of what shaders read and write, which are slow
    #[arg(long)]
    pub(crate) validate_shaders: bool,
    /// Use the graphics queue alone
    #[arg(long)]
    pub(crate) single_queue: bool,
    /// In a window, draw as fast as possible
    #[arg(long)]
    pub(crate) no_vsync: bool,
}

pub(crate) fn one_of<T: Copy + Send + Sync>(choices: &'static [(T, &str)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.1))
        .try_map(|name| choices.iter().find(|choice| choice.1 == name).map(|choice| choice.0).ok_or("no such choice"))
}

pub(crate) fn within(range: RangeInclusive<f32>) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("expected a width and a height from 1 to {MAX_SIDE}, such as 1920x1080"))
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let point = numbers.and_then(|numbers| Some(DVec3::from_array(numbers.try_into().ok()?)));
    point.filter(|point| point.is_finite()).ok_or("expected three finite numbers, such as -4,1.5,10")
}

#[cfg(test)]
mod tests {
    use clap::{Command, FromArgMatches};

    use super::*;

    fn parse(line: &str) -> Result<Flags, clap::Error> {
        let command = Flags::augment_args(Command::new("test").no_binary_name(true));
        Flags::from_arg_matches(&command.try_get_matches_from(line.split_whitespace())?)
    }

    #[test]
    fn no_flags_give_the_renderers_defaults() {
        assert_eq!(parse("").unwrap().geometry.settings(), Settings::default());
    }

    #[test]
    fn a_point_may_start_with_a_minus_sign() {
        assert_eq!(parse("--eye -1,2.5,-3e2 --no-cull").unwrap().camera.eye, Some(DVec3::new(-1.0, 2.5, -300.0)));
    }

    #[test]
    fn values_that_cannot_be_drawn_are_refused() {
        let sizes = ["--size 0x4", "--size 4", "--size 16385x1"];
        let others = [
            "--eye 1,2",
            "--eye 1,2,nan",
            "--fov 180",
            "--lod-error=-1",
            "--lod-error nan",
            "--frames 0",
            "--time 25",
            "--time 3:60",
        ];
        for line in sizes.into_iter().chain(others) {
            assert_eq!(parse(line).unwrap_err().kind(), clap::error::ErrorKind::ValueValidation, "{line}");
        }
    }
}
