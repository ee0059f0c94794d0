//! Generates a city from a seed: a few hundred meshes, placed a hundred thousand times.
//!
//! ```
//! let city = city::generate(&city::Plan { blocks: 1, ..city::Plan::default() });
//! assert!(city.model.cameras.iter().any(|camera| camera.name == "park"));
//! ```

mod cameras;
mod dice;
mod gardens;
mod grid;
mod layout;
mod lights;
mod palette;
mod pieces;
mod shape;
mod traffic;

use cairn_meshlet::{Triangles, model::Model};

pub use cameras::tour;
pub use gardens::Gardens;

use crate::{
    dice::Dice,
    pieces::{Catalogue, Kind},
};

/// A city no wider than this many blocks has fewer and plainer meshes, so that it is ready at once.
const TINY: u32 = 4;
/// Lamps shine, grass grows and fountains run within this many metres of the park, which covers the default city.
const TENDED: f64 = 2400.0;

/// Which city to generate.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// The same seed gives the same city.
    pub seed: u64,
    /// Blocks from one side to the other. Ten times as many give a hundred times the instances.
    pub blocks: u32,
    /// Blocks across the middle of the city that have moving traffic.
    pub traffic: u32,
    /// How far the windows and lamps are turned up: 0 by day, 1 at night.
    pub darkness: f32,
}

impl Default for Plan {
    fn default() -> Self {
        Self { seed: 1, blocks: 36, traffic: 24, darkness: 0.0 }
    }
}

/// A generated city, in metres.
pub struct City {
    /// Its meshes, instances, traffic and cameras.
    pub model: Model<Triangles>,
    /// What the model cannot hold.
    pub gardens: Gardens,
}

/// Generates a city on all cores. The result does not depend on how many there are.
pub fn generate(plan: &Plan) -> City {
    let (dice, catalogue) = (Dice::new(plan.seed), Catalogue::new(plan.blocks > TINY));
    let mut model = Model {
        instances: layout::place(&catalogue, dice.branch(0), plan.blocks),
        materials: palette::materials(plan.darkness),
        cameras: cameras::named(),
        ..Model::default()
    };
    traffic::add(&mut model, &catalogue, dice.branch(1), plan.traffic.min(layout::core(plan.blocks)));

    let mut gardens = Gardens::default();
    for (index, instance) in (0..).zip(&model.instances).filter(|(_, it)| it.transform.translation.length() < TENDED) {
        let kind = catalogue.kind(instance);
        if plan.darkness > 0.0 {
            model.lights.extend(lights::on(kind, instance, plan.darkness));
        }
        match kind {
            Kind::Lawns => gardens.lawns.push(index),
            Kind::Cow => gardens.cattle.push(index),
            Kind::Fountain => gardens.fountains.push(instance.transform),
            _ => {}
        }
    }
    model.meshes = catalogue.model(dice.branch(2), &mut model.instances);
    City { model, gardens }
}
