//! Street lamps, and floodlights on the landmarks.

use cairn_meshlet::model::{Instance, Light};
use glam::{DVec3, Vec3};

use crate::pieces::Kind;

/// A place on a piece, an intensity in candela, and a range.
type Fitting = ([f64; 3], f32, f32);

const LAMP: [Fitting; 1] = [([0.0, 4.6, 0.0], 25.0, 18.0)];
const PALACE: [Fitting; 8] = [
    ([-28.0, 3.0, 31.0], 260.0, 45.0),
    ([28.0, 3.0, 31.0], 260.0, 45.0),
    ([0.0, 5.0, 40.0], 300.0, 45.0),
    ([55.0, 4.0, 0.0], 200.0, 40.0),
    ([-55.0, 4.0, 0.0], 200.0, 40.0),
    ([-24.0, 42.0, 24.0], 900.0, 60.0),
    ([26.0, 42.0, 22.0], 900.0, 60.0),
    ([0.0, 42.0, -32.0], 900.0, 60.0),
];
const CHURCH: [Fitting; 2] = [([13.0, 32.0, 29.0], 420.0, 50.0), ([-13.0, 32.0, 29.0], 420.0, 50.0)];
const FOUNTAIN: [Fitting; 1] = [([0.0, 6.5, 0.0], 14.0, 12.0)];

/// The lights that belong to an instance, turned up by `darkness`.
pub(crate) fn on(kind: Kind, instance: &Instance, darkness: f32) -> impl Iterator<Item = Light> {
    let fittings: &[Fitting] = match kind {
        Kind::Lamp => &LAMP,
        Kind::Palace => &PALACE,
        Kind::Church => &CHURCH,
        Kind::Fountain => &FOUNTAIN,
        _ => &[],
    };
    fittings.iter().map(move |&(place, intensity, range)| Light {
        position: instance.transform.transform_point3(DVec3::from(place)),
        color: Vec3::new(1.0, 0.68, 0.36),
        intensity: intensity * darkness,
        range: Some(range),
        ..Light::default()
    })
}
