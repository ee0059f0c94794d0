//! The named cameras and the tour. They keep to streets, water and open air, whatever the seed.

use cairn_app::CameraPath;
use cairn_meshlet::model::{Camera, Projection};
use glam::DVec3;

/// Name, eye, target and vertical field of view in degrees. The first is the default.
const NAMED: [(&str, [f64; 3], [f64; 3], f32); 4] = [
    ("rooftop", [104.0, 62.0, 190.0], [-14.0, 28.0, -120.0], 50.0),
    ("street", [-151.4, 2.0, -62.0], [-141.0, 17.0, -165.0], 55.0),
    ("aerial", [520.0, 430.0, 620.0], [-20.0, 40.0, -260.0], 45.0),
    ("park", [17.5, 1.7, 27.0], [1.0, 6.0, -8.0], 52.0),
];

pub(crate) fn named() -> Vec<Camera> {
    let camera = |(name, eye, target, fov): (&str, [f64; 3], [f64; 3], f32)| Camera {
        name: name.into(),
        position: eye.into(),
        rotation: glam::dcamera::rh::view::look_at_quat(eye.into(), target.into(), DVec3::Y).inverse(),
        projection: Projection::Perspective { fov_y: fov.to_radians(), near: 0.1 },
    };
    NAMED.map(camera).into()
}

/// A closed flight: from the rooftops into the park, up a street and between the towers, around the city from the
/// air, and back along the river.
pub fn tour() -> CameraPath {
    CameraPath::circuit(TOUR.map(|stop| stop.map(DVec3::from)), 5.0)
}

/// Eyes and targets.
const TOUR: [[[f64; 3]; 2]; 18] = [
    [NAMED[0].1, NAMED[0].2],
    [[30.0, 38.0, 120.0], [-5.0, 22.0, -100.0]],
    [[4.0, 19.0, 58.0], [0.0, 14.0, -70.0]],
    [[4.0, 8.0, 10.0], [-2.0, 14.0, -70.0]],
    [[0.0, 13.0, -28.0], [-14.0, 20.0, -110.0]],
    [[-24.0, 22.0, -57.0], [-100.0, 18.0, -90.0]],
    [[-100.0, 17.0, -56.0], [-160.0, 12.0, -66.0]],
    [[-149.0, 14.0, -62.0], [-156.0, 12.0, -130.0]],
    [[-152.0, 6.0, -130.0], [-152.0, 20.0, -260.0]],
    [[-152.0, 14.0, -260.0], [-150.0, 55.0, -420.0]],
    [[-152.0, 90.0, -440.0], [-130.0, 140.0, -640.0]],
    [[-152.0, 240.0, -640.0], [-110.0, 200.0, -800.0]],
    [[-152.0, 390.0, -860.0], [40.0, 230.0, -860.0]],
    [[200.0, 470.0, -1020.0], [-20.0, 120.0, -560.0]],
    [[700.0, 440.0, -420.0], [-20.0, 70.0, -400.0]],
    [[720.0, 220.0, 90.0], [0.0, 30.0, -120.0]],
    [[430.0, 42.0, 100.0], [60.0, 14.0, 50.0]],
    [[230.0, 46.0, 130.0], [-10.0, 26.0, -60.0]],
];
