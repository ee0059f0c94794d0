//! How a view turns lit surfaces into a picture.

pub use cairn_shaders::layout::picture::ToneCurve;

use cairn_shaders::layout::lighting::MAX_CASCADES;

use crate::{Error, Result};

/// The passes between the G-buffer and the screen. Any field may change between frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picture {
    /// The sun's shadows, if it casts any.
    pub shadows: Option<Shadows>,
    /// The directions, up to 8, in which each pixel looks for what hides the sky from it. 0 switches that off.
    pub occlusion_slices: u32,
    /// Whether smooth surfaces mirror what else is on the screen, and not just the sky.
    pub reflections: bool,
    /// Temporal anti-aliasing. It adds its own jitter to the camera's.
    pub antialiasing: bool,
    /// The frames that anti-aliasing averages in a [`capture`](crate::Renderer::capture). Odd counts work best.
    pub still_samples: u32,
    /// The share of each pixel's light, from 0 to 1, that spreads into a glow around it. 0 switches that off.
    pub bloom: f32,
    /// The factor on radiance.
    pub exposure: Exposure,
    /// What becomes of radiance that a display cannot show.
    pub tone_curve: ToneCurve,
}

/// The sun's shadows: depth-only views of ever larger regions in front of the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadows {
    /// From 1 to 4. Fewer are drawn where one of them already covers the scene.
    pub cascades: u32,
    /// The width of each in texels, at least 16.
    pub size: u32,
    /// The distances from the camera at which the first and the last cascade end. `None` fits them to the scene.
    pub range: Option<[f32; 2]>,
    /// Draws the first cascade in every frame and the others in turn, so that far shadows lag by up to three frames.
    pub staggered: bool,
    /// Whether faces that are turned away from the sun cast too. Closed meshes do not need that.
    pub back_faces: bool,
    /// Adds what is too fine for the maps, by a short ray through the depth image.
    pub contact: bool,
}

/// The factor by which post-processing multiplies radiance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exposure {
    /// This one.
    Fixed(f32),
    /// The one that makes the picture as bright as `grey` on average. It takes about a second to adapt.
    Metered {
        /// A linear luminance.
        grey: f32,
        /// The least and the greatest factor.
        limits: [f32; 2],
    },
}

impl Default for Shadows {
    fn default() -> Self {
        Self { cascades: MAX_CASCADES, size: 2048, range: None, staggered: false, back_faces: true, contact: true }
    }
}

/// For looking at a model: true colours, no shadows, and an exposure of 1 unless its own lights would blind.
impl Default for Picture {
    fn default() -> Self {
        Self {
            occlusion_slices: 2,
            antialiasing: true,
            exposure: Exposure::Metered { grey: 1.0, limits: [1e-5, 1.0] },
            tone_curve: ToneCurve::Neutral,
            ..Self::PLAIN
        }
    }
}

impl Picture {
    /// Lighting alone: each pixel is the radiance at its centre, clipped at 1.
    pub const PLAIN: Self = Self {
        shadows: None,
        occlusion_slices: 0,
        reflections: false,
        antialiasing: false,
        still_samples: 13,
        bloom: 0.0,
        exposure: Exposure::Fixed(1.0),
        tone_curve: ToneCurve::Clip,
    };

    /// For a landscape under [`Environment::outdoors`](crate::Environment::outdoors).
    pub fn outdoors() -> Self {
        Self {
            shadows: Some(Shadows { staggered: true, ..Shadows::default() }),
            exposure: Exposure::Metered { grey: 0.255, limits: [0.55, 1.45] },
            reflections: true,
            bloom: 0.045,
            tone_curve: ToneCurve::Filmic,
            ..Self::default()
        }
    }

    /// The same look for less work, for a device that is a CPU.
    pub fn lighter(self) -> Self {
        let lighter =
            |shadows: Shadows| Shadows { cascades: shadows.cascades.min(3), size: shadows.size.min(1024), ..shadows };
        Self {
            shadows: self.shadows.map(lighter),
            occlusion_slices: self.occlusion_slices.min(1),
            reflections: false,
            still_samples: self.still_samples.min(5),
            ..self
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let is_span = |[least, most]: [f32; 2]| least > 0.0 && least <= most && most.is_finite();
        let is_sound = |shadows: Shadows| {
            (1..=MAX_CASCADES).contains(&shadows.cascades) && shadows.size >= 16 && shadows.range.is_none_or(is_span)
        };
        let is_exposed = match self.exposure {
            Exposure::Fixed(factor) => is_span([factor; 2]),
            Exposure::Metered { grey, limits } => is_span([grey; 2]) && is_span(limits),
        };
        let fault = if !self.shadows.is_none_or(is_sound) {
            "shadows need 1 to 4 cascades of at least 16 texels, and a range that is positive, finite and in order"
        } else if self.occlusion_slices > 8 || !(1..=1024).contains(&self.still_samples) {
            "a picture takes up to 8 occlusion slices, and 1 to 1024 samples for a still"
        } else if !(0.0..=1.0).contains(&self.bloom) {
            "bloom must be from 0 to 1"
        } else if !is_exposed {
            "an exposure's numbers must be positive and finite, and its limits in order"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(fault.into()))
    }
}
