//! The light that comes from outside a scene: a sky, and a sun that casts shadows.

use std::sync::Arc;

use cairn_shaders::layout::lighting::{self as layout, SkyKind};
use glam::{FloatExt, UVec2, Vec3, vec3};

use super::Scene;
use crate::{Error, Result};

/// The widest image that every device can sample.
const LARGEST_PANORAMA: u32 = 16_384;
/// Degrees of the sun's elevation, and the stops by which the eye has adapted to the sky's dimming by then.
const ADAPTATION: [(f32, f32); 7] =
    [(-12.0, 10.5), (-6.0, 7.9), (-3.0, 5.1), (0.0, 2.8), (5.0, 1.4), (15.0, 0.45), (35.0, 0.0)];
const MOONLIGHT: Vec3 = vec3(0.17, 0.24, 0.4);
const NIGHT_GLOW: Vec3 = vec3(0.007, 0.012, 0.026);

/// The light from outside a scene. Radiance of 1 is about the white of a display.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    /// The light from all round.
    pub sky: Sky,
    /// The direction towards the sun.
    pub to_sun: Vec3,
    /// The sun's linear colour times its illuminance, which an atmosphere dims and reddens. 0 for no sun.
    pub sun: Vec3,
    /// A linear colour to show, as it is, in place of the sky. The sky still lights the scene.
    pub background: Option<Vec3>,
}

/// The light from all round a scene.
#[derive(Clone, Debug, PartialEq)]
pub enum Sky {
    /// A grey room with soft, white lamps.
    Studio,
    /// The sunlight that the Earth's air scatters. Dusk is brightened as an eye would adapt to it, and the night has
    /// a moon and stars.
    Atmosphere(Weather),
    /// An image of the surroundings.
    Panorama(Panorama),
    /// The same linear radiance from everywhere.
    Uniform(Vec3),
}

/// What is in the air. Lengths are in the scene's units, and the defaults are for metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weather {
    /// The share of the sky that clouds cover, from 0 to 1.
    pub clouds: f32,
    /// The distance, at a height of 0, at which haze has taken all but 2% of the contrast. Infinity for no haze.
    pub visibility: f32,
    /// The climb over which the haze thins by a factor of e.
    pub haze_height: f32,
}

impl Default for Weather {
    fn default() -> Self {
        Self { clouds: 0.42, visibility: 40_000.0, haze_height: 900.0 }
    }
}

/// An equirectangular image of radiance, with +Y at the top and -Z in the middle. Clones share it.
#[derive(Clone)]
pub struct Panorama {
    pub(crate) size: UVec2,
    /// `E5B9G9R9_UFLOAT_PACK32`.
    pub(crate) texels: Arc<[u32]>,
}

impl Panorama {
    /// Takes linear RGB, top row first. Radiance is kept between 0 and 65,408.
    pub fn new(width: u32, height: u32, rgb: &[f32]) -> Result<Self> {
        let size = UVec2::new(width, height);
        if size.min_element() == 0 || size.max_element() > LARGEST_PANORAMA {
            let fault = format!("a panorama of {width}x{height} texels is outside 1 to {LARGEST_PANORAMA} a side");
            return Err(Error::Invalid(fault));
        }
        if rgb.len() != 3 * size.element_product() as usize {
            return Err(Error::Invalid(format!("{} values are not {width}x{height} RGB texels", rgb.len())));
        }
        Ok(Self { size, texels: rgb.chunks_exact(3).map(|rgb| shared_exponent(Vec3::from_slice(rgb))).collect() })
    }
}

fn shared_exponent(rgb: Vec3) -> u32 {
    let rgb = rgb.map(|value| if value > 0.0 { value.min(65_408.0) } else { 0.0 });
    // The addition carries into the exponent when the mantissa would round up to 512.
    let exponent = ((rgb.max_element().to_bits() + 0x4000) >> 23).saturating_sub(111);
    let mantissas = (rgb * f32::from_bits((151 - exponent) << 23) + 0.5).as_uvec3();
    mantissas.x | mantissas.y << 9 | mantissas.z << 18 | exponent << 27
}

impl PartialEq for Panorama {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.texels, &other.texels)
    }
}

impl std::fmt::Debug for Panorama {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Panorama({}x{})", self.size.x, self.size.y)
    }
}

/// A studio with a grey backdrop, which shows a model of any size in its own colours.
impl Default for Environment {
    fn default() -> Self {
        Self {
            sky: Sky::Studio,
            to_sun: vec3(-0.45, 0.7, 0.55),
            sun: Vec3::splat(1.25),
            background: Some(vec3(0.045, 0.048, 0.055)),
        }
    }
}

impl Environment {
    /// The open air at `hour` of a spring day, 45 degrees north. East is +X and south is +Z. The sun is up from
    /// about 5:20 to 18:40.
    pub fn outdoors(hour: f32) -> Self {
        let (sin_latitude, cos_latitude) = 45f32.to_radians().sin_cos();
        let (north, out) = 10f32.to_radians().sin_cos();
        let (west, high) = ((hour - 12.0) * 15.0).to_radians().sin_cos();
        let (up, south) =
            (out * high * cos_latitude + north * sin_latitude, out * high * sin_latitude - north * cos_latitude);
        let to_sun = vec3(-out * west, up, south);
        Self { sky: Sky::Atmosphere(Weather::default()), to_sun, sun: vec3(4.7, 4.55, 4.4), background: None }
    }

    /// This sky alone, with no sun.
    pub fn from_sky(sky: Sky) -> Self {
        Self { sky, sun: Vec3::ZERO, background: None, ..Self::default() }
    }

    /// How dark it is: 0 by day, rising to 1 soon after sunset. For turning lamps and windows up.
    pub fn darkness(&self) -> f32 {
        let outdoors = matches!(self.sky, Sky::Atmosphere(_));
        if outdoors { ((6.0 - self.sun_elevation()) / 9.0).clamp(0.0, 1.0) } else { 0.0 }
    }

    fn sun_elevation(&self) -> f32 {
        self.to_sun.normalize().y.clamp(-1.0, 1.0).asin().to_degrees()
    }

    /// All but the index of its image.
    pub(crate) fn layout(&self) -> layout::Sky {
        let (to_sun, sun) = (self.to_sun.normalize(), self.sun);
        let plain = |kind: SkyKind, color| layout::Sky {
            kind: kind as u32,
            color,
            to_sun,
            to_light: to_sun,
            light: sun,
            ..Default::default()
        };
        let weather = match &self.sky {
            Sky::Studio => return plain(SkyKind::Studio, Vec3::ONE),
            Sky::Panorama(_) => return plain(SkyKind::Panorama, Vec3::ONE),
            Sky::Uniform(color) => return plain(SkyKind::Uniform, *color),
            Sky::Atmosphere(weather) => weather,
        };
        let elevation = self.sun_elevation();
        let after = ADAPTATION[..ADAPTATION.len() - 1].partition_point(|&(at, _)| at < elevation).max(1);
        let [(start, from), (end, to)] = [ADAPTATION[after - 1], ADAPTATION[after]];
        let sun = sun * from.lerp(to, f32::inverse_lerp(start, end, elevation).clamp(0.0, 1.0)).exp2();
        // Clouds catch the sun until it is a few degrees down. The moon then takes over, high on the other side.
        let night = ((-4.0 - elevation) / 5.0).clamp(0.0, 1.0);
        let moon = (vec3(-to_sun.x, 0.75, 0.3 - to_sun.z).normalize(), MOONLIGHT * night);
        let (to_light, light) = if night > 0.0 { moon } else { (to_sun, sun) };
        let glow = NIGHT_GLOW * ((1.0 - elevation) / 8.0).clamp(0.0, 1.0);
        layout::Sky { sun, to_light, light, clouds: weather.clouds, ..plain(SkyKind::Atmosphere, glow) }
    }

    /// The optical depth along one unit at `height`, and how fast that falls with height.
    pub(crate) fn haze(&self, height: f32) -> (f32, f32) {
        let Sky::Atmosphere(weather) = &self.sky else { return (0.0, 0.0) };
        let thinning = (-height.max(0.0) / weather.haze_height).exp().max(1e-15);
        (-0.02f32.ln() / weather.visibility * thinning, weather.haze_height.recip())
    }

    fn fault(&self) -> Option<&'static str> {
        let is_color = |color: Vec3| color.is_finite() && color.min_element() >= 0.0;
        match self.sky {
            _ if self.to_sun.try_normalize().is_none() => Some("the direction of the sun is zero or not finite"),
            _ if !(is_color(self.sun) && self.background.is_none_or(is_color)) => {
                Some("the colour of the sun or the background is negative or not finite")
            }
            Sky::Uniform(color) if !is_color(color) => Some("the sky's radiance is negative or not finite"),
            Sky::Atmosphere(air)
                if !((0.0..=1.0).contains(&air.clouds) && air.visibility > 0.0 && air.haze_height > 0.0) =>
            {
                Some("clouds must be from 0 to 1, and the visibility and the haze's height above 0")
            }
            _ => None,
        }
    }
}

impl Scene {
    /// The light from outside the scene.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Changes the sky and the sun. The sky's maps are made again only when one of them differs.
    pub fn set_environment(&mut self, environment: Environment) -> Result<()> {
        environment.fault().map_or(Ok(()), |fault| Err(Error::Invalid(fault.into())))?;
        self.environment = environment;
        Ok(())
    }
}
