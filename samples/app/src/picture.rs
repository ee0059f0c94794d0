//! The flags for light and post-processing.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cairn_renderer::{DebugView, Environment, Exposure, Panorama, Picture, Shadows, Sky, ToneCurve};
use clap::{Args, value_parser};

use crate::flags::{one_of, within};

const TONE_CURVES: [(ToneCurve, &str); 3] =
    [(ToneCurve::Filmic, "filmic"), (ToneCurve::Neutral, "neutral"), (ToneCurve::Clip, "clip")];

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Picture")]
pub(crate) struct PictureFlags {
    /// What to show
    #[arg(long, default_value = "shaded", value_parser = one_of(&DebugView::ALL))]
    pub(crate) view: DebugView,
    /// Light the scene with the sun and sky at this time of day, such as 16.5 or 18:50
    #[arg(long, value_name = "HOUR", value_parser = hour)]
    time: Option<f32>,
    /// Light the scene with an equirectangular image
    #[arg(long, value_name = "IMAGE.hdr", conflicts_with = "time")]
    environment: Option<PathBuf>,
    /// The share of the sky that clouds cover, from 0 to 1
    #[arg(long, value_name = "SHARE", value_parser = within(0.0..=1.0))]
    clouds: Option<f32>,
    /// Leave the air clear
    #[arg(long)]
    no_haze: bool,
    /// Cast the sun's shadows [default under the open sky]
    #[arg(long, overrides_with = "no_shadows")]
    pub(crate) shadows: bool,
    /// Cast no shadows
    #[arg(long)]
    no_shadows: bool,
    /// Switch ambient occlusion off
    #[arg(long)]
    no_ao: bool,
    /// Mirror the sky alone in glass and water
    #[arg(long)]
    no_reflections: bool,
    /// Leave out the glow around what is bright
    #[arg(long)]
    no_bloom: bool,
    /// Switch temporal anti-aliasing off
    #[arg(long)]
    no_taa: bool,
    /// The frames that a still picture averages
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1024))]
    samples: Option<u32>,
    /// A fixed factor on radiance [default: metered]
    #[arg(long, value_name = "FACTOR", value_parser = within(1e-6..=1e6))]
    exposure: Option<f32>,
    /// What becomes of light too bright to show
    #[arg(long, value_name = "CURVE", value_parser = one_of(&TONE_CURVES))]
    tone_curve: Option<ToneCurve>,
    /// Use a GPU's defaults on a software device too
    #[arg(long)]
    pub(crate) full_quality: bool,
}

impl PictureFlags {
    /// The time of day, if the scene stands under the open sky.
    pub(crate) fn hour(&self, default: Option<f32>) -> Option<f32> {
        self.time.or(default).filter(|_| self.environment.is_none())
    }

    pub(crate) fn environment(&self, default_hour: Option<f32>) -> Result<Environment> {
        if let Some(path) = &self.environment {
            let panorama = panorama(path).with_context(|| format!("cannot read {}", path.display()))?;
            return Ok(Environment::from_sky(Sky::Panorama(panorama)));
        }
        let mut environment = self.hour(default_hour).map(Environment::outdoors).unwrap_or_default();
        if let Sky::Atmosphere(weather) = &mut environment.sky {
            weather.clouds = self.clouds.unwrap_or(weather.clouds);
            // Haze is measured in metres, which only a scene with an hour of its own is known to use.
            if self.no_haze || default_hour.is_none() {
                weather.visibility = f32::INFINITY;
            }
        }
        Ok(environment)
    }

    pub(crate) fn settings(&self, default_hour: Option<f32>, lighter: bool) -> Picture {
        let mut base = if self.hour(default_hour).is_some() { Picture::outdoors() } else { Picture::default() };
        base.shadows = base.shadows.or(self.shadows.then(Shadows::default)).filter(|_| !self.no_shadows);
        let base = match (lighter, default_hour) {
            // A landscape fills the picture, and each sample of it takes a software device seconds.
            (true, Some(_)) => Picture { still_samples: 3, ..base.lighter() },
            (true, None) => base.lighter(),
            (false, _) => base,
        };
        Picture {
            occlusion_slices: if self.no_ao { 0 } else { base.occlusion_slices },
            reflections: base.reflections && !self.no_reflections,
            bloom: if self.no_bloom { 0.0 } else { base.bloom },
            antialiasing: base.antialiasing && !self.no_taa,
            still_samples: self.samples.unwrap_or(base.still_samples),
            exposure: self.exposure.map_or(base.exposure, Exposure::Fixed),
            tone_curve: self.tone_curve.unwrap_or(base.tone_curve),
            ..base
        }
    }
}

fn panorama(path: &Path) -> Result<Panorama> {
    let mut reader = image::ImageReader::open(path)?.with_guessed_format()?;
    let mut limits = image::Limits::default();
    // The largest panorama that the renderer takes, as four floats a texel.
    limits.max_alloc = Some(16_384 * 8_192 * 16);
    reader.limits(limits);
    let image = reader.decode()?;
    let is_linear = matches!(image.color(), image::ColorType::Rgb32F | image::ColorType::Rgba32F);
    let mut image = image.into_rgb32f();
    if !is_linear {
        image.apply_color_space(image::metadata::Cicp::SRGB_LINEAR, Default::default())?;
    }
    Ok(Panorama::new(image.width(), image.height(), &image)?)
}

fn hour(text: &str) -> Result<f32, &'static str> {
    let (hours, minutes) = text.split_once(':').unwrap_or((text, "0"));
    let hour = || Some(hours.parse::<f32>().ok()? + f32::from(minutes.parse::<u8>().ok().filter(|&m| m < 60)?) / 60.0);
    hour().filter(|hour| (0.0..=24.0).contains(hour)).ok_or("expected a time from 0 to 24, such as 16.5 or 18:50")
}
