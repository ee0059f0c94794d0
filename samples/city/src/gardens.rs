//! Grass, fur and running water, which the renderer generates as it draws.

use std::f64::consts::TAU;

use cairn_renderer::{Emitter, Grass, Hair, ModelIds, ParticleShape, Result, Scene};
use glam::{DAffine3, DVec3, Vec3, dvec3};

use crate::pieces::furniture::{BOWLS, SPOUT};

/// The scallops around a fountain's bowl, from each of which water spills.
const SCALLOPS: u32 = 16;

/// Where a city has something to grow. Clear a list to leave that out.
#[derive(Clone, Debug, Default)]
pub struct Gardens {
    /// The model's instances that have grass.
    pub lawns: Vec<u32>,
    /// Those that have fur.
    pub cattle: Vec<u32>,
    /// The transform of each fountain.
    pub fountains: Vec<DAffine3>,
}

impl Gardens {
    /// Adds them to a scene that has the city's model. If `sparse`, there are a quarter as many of everything.
    pub fn grow(&self, scene: &mut Scene, model: &ModelIds, sparse: bool) -> Result<()> {
        let (share, width) = if sparse { (0.25, 2.0) } else { (1.0, 1.0) };
        let ids = |indices: &[u32]| indices.iter().map(|&index| model.instances[index as usize]).collect::<Vec<_>>();

        let (root_color, tip_color) = (Vec3::splat(0.7), Vec3::new(1.5, 1.4, 1.1));
        let grass = Grass { density: 300.0 * share, width: 0.009 * width, root_color, tip_color, ..Grass::default() };
        scene.add_grass(&grass, &ids(&self.lawns))?;

        let (density, tip_color) = (11_000.0 * share, Vec3::new(1.25, 1.45, 1.9));
        let fur = Hair { density, length: 0.19, width: 0.0035 * width, tip_color, ..Hair::default() };
        scene.add_hair(&Hair { droop: Vec3::NEG_Y * 2.2, ..fur }, &ids(&self.cattle))?;

        let count = |count: f32| (count * share) as u32;
        let sizes = Emitter::FOUNTAIN.sizes.map(|size| size * width);
        let jet = Emitter { count: count(16_000.0), lifetime: 2.0, spread: 1.25, sizes, ..Emitter::FOUNTAIN };
        scene.add_particles(&jet, &self.on_fountains([DVec3::Y * f64::from(SPOUT)]))?;

        let shape = ParticleShape::Line { seconds: 0.03 };
        let sizes = [0.015 * width; 2];
        let spill =
            Emitter { count: count(160.0), lifetime: 0.66, velocity: Vec3::ZERO, spread: 0.25, shape, sizes, ..jet };
        let lips = BOWLS.into_iter().flat_map(|(radius, y)| {
            (0..SCALLOPS).map(move |scallop| {
                let (sin, cos) = (TAU * f64::from(scallop) / f64::from(SCALLOPS)).sin_cos();
                dvec3(1.06 * cos, 0.22, 1.06 * sin) * f64::from(radius) + DVec3::Y * f64::from(y)
            })
        });
        scene.add_particles(&spill, &self.on_fountains(lips)).map(drop)
    }

    fn on_fountains(&self, points: impl IntoIterator<Item = DVec3>) -> Vec<DVec3> {
        let on_each = |point| self.fountains.iter().map(move |fountain| fountain.transform_point3(point));
        points.into_iter().flat_map(on_each).collect()
    }
}
