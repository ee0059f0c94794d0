//! Particles, which follow from an emitter and the time alone.

use cairn_shaders::layout::procedural::{self as layout, Sprite, TILE_PARTICLES};
use glam::{DVec3, Vec3, Vec4};

use super::{PARTICLES, Points, ProceduralId, Site, require, tiling};
use crate::{Result, Scene};

/// What a particle is drawn as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParticleShape {
    /// A soft disc that faces the camera.
    Billboard,
    /// A streak along its path.
    Line {
        /// The time that the streak's length stands for.
        seconds: f32,
    },
    /// A square whose size is in pixels, up to 8.
    Point,
}

/// A steady stream of particles. Lengths are in world units, and the defaults take those for metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emitter {
    /// How many are alive at any time, up to 16 million.
    pub count: u32,
    /// In seconds.
    pub lifetime: f32,
    /// The radius of the ball in which they are born.
    pub radius: f32,
    /// The mean at birth.
    pub velocity: Vec3,
    /// The most that a velocity at birth differs from the mean.
    pub spread: f32,
    /// Gravity, buoyancy or wind.
    pub acceleration: Vec3,
    /// The rate at which velocity decays, per second.
    pub drag: f32,
    /// What each is drawn as.
    pub shape: ParticleShape,
    /// The width at birth and at death.
    pub sizes: [f32; 2],
    /// Linear colour and alpha, at birth and at death.
    pub colors: [Vec4; 2],
    /// The radiance of a colour of 1, or 0 for particles that the sun and sky light.
    pub glow: f32,
}

impl Emitter {
    /// A jet of droplets, about three metres high.
    pub const FOUNTAIN: Self = Self {
        count: 20_000,
        lifetime: 1.7,
        radius: 0.05,
        velocity: Vec3::new(0.0, 7.5, 0.0),
        spread: 1.1,
        acceleration: Vec3::new(0.0, -9.8, 0.0),
        drag: 0.2,
        shape: ParticleShape::Billboard,
        sizes: [0.025, 0.05],
        colors: [Vec4::new(0.9, 0.95, 1.0, 0.6), Vec4::new(0.9, 0.95, 1.0, 0.25)],
        glow: 0.0,
    };

    /// Glowing streaks that fly every way and cool.
    pub const SPARKS: Self = Self {
        count: 400,
        lifetime: 1.0,
        radius: 0.02,
        velocity: Vec3::new(0.0, 2.5, 0.0),
        spread: 4.0,
        drag: 1.0,
        shape: ParticleShape::Line { seconds: 0.04 },
        sizes: [0.012, 0.006],
        colors: [Vec4::new(1.0, 0.6, 0.2, 1.0), Vec4::new(0.4, 0.05, 0.0, 0.6)],
        glow: 8.0,
        ..Self::FOUNTAIN
    };

    /// A plume that rises, drifts and thins.
    pub const SMOKE: Self = Self {
        count: 300,
        lifetime: 7.0,
        radius: 0.15,
        velocity: Vec3::new(0.0, 1.2, 0.0),
        spread: 0.5,
        acceleration: Vec3::new(0.2, 0.3, 0.05),
        drag: 0.4,
        sizes: [0.3, 1.8],
        colors: [Vec4::new(0.3, 0.3, 0.3, 0.15), Vec4::new(0.6, 0.6, 0.6, 0.0)],
        ..Self::FOUNTAIN
    };

    /// The corners of boxes that together hold every path.
    fn hull(&self) -> impl Iterator<Item = Vec3> {
        const STEPS: u32 = 16;
        // What multiplies the velocity at birth, and what multiplies the acceleration. Both only ever grow.
        let integrals = |step: u32| {
            let (age, drag) =
                (f64::from(self.lifetime) * f64::from(step) / f64::from(STEPS), f64::from(self.drag).max(1e-5));
            let once = -(-drag * age).exp_m1() / drag;
            [once as f32, ((age - once) / drag) as f32]
        };
        (0..8 * STEPS).map(move |corner| {
            let step = corner / 8;
            let center = self.velocity * integrals(step + corner % 2)[0]
                + self.acceleration * integrals(step + corner / 2 % 2)[1];
            center + (self.radius + self.spread * integrals(step + 1)[0]) * if corner & 4 == 0 { 1.001 } else { -1.001 }
        })
    }
}

impl Scene {
    /// Puts an emitter at each of some positions. [`Scene::set_time`] moves the particles.
    pub fn add_particles(&mut self, emitter: &Emitter, positions: &[DVec3]) -> Result<ProceduralId> {
        let &Emitter { count, lifetime, radius, velocity, spread, acceleration, drag, shape, sizes, colors, glow } =
            emitter;
        let size = sizes[0].max(sizes[1]);
        let (sprite, trail, reach) = match shape {
            ParticleShape::Billboard => (Sprite::Billboard, 0.0, size),
            ParticleShape::Line { seconds } => (
                Sprite::Line,
                seconds,
                size + seconds * (velocity.length() + spread + acceleration.length() * lifetime),
            ),
            ParticleShape::Point => (Sprite::Point, 0.0, 0.0),
        };
        let amounts = [radius, spread, drag, sizes[0], sizes[1], trail, glow];
        require(count <= 1 << 24, "an emitter has at most 16,777,216 particles")?;
        require(lifetime.is_normal() && lifetime > 0.0, "particles need a lifetime above 0")?;
        require(
            amounts.iter().all(|amount| (0.0..=f32::MAX).contains(amount)),
            "an emitter has a negative or infinite amount",
        )?;
        require(
            velocity.is_finite() && acceleration.is_finite() && colors.iter().all(|color| color.is_finite()),
            "an emitter needs finite numbers",
        )?;
        require(shape != ParticleShape::Point || size <= 8.0, "points are at most 8 pixels wide")?;

        let (sizes, sprite) = (sizes.into(), sprite as u32);
        let parameters = layout::Emitter {
            colors,
            velocity,
            spread,
            acceleration,
            drag,
            sizes,
            radius,
            lifetime,
            count,
            sprite,
            trail,
            glow,
        };
        let bounds = tiling::bounds(emitter.hull());
        let half_extent = bounds.half_extent + reach;
        let (min, max) = (bounds.center - half_extent, bounds.center + half_extent);
        let site =
            Site::Points(Points { positions, min, max, strip_size: reach, tiles: count.div_ceil(TILE_PARTICLES) });
        self.grow(PARTICLES, bytemuck::bytes_of(&parameters), &site)
    }
}
