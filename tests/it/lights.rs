//! Punctual lights against the formulas of glTF, evaluated here for every pixel.

use std::f32::consts::PI;

use cairn_renderer::model::{Light, LightKind};
use cairn_renderer::{Environment, Error, Sky};
use cairn_tests::scenes::{camera, model, placed};
use cairn_tests::shapes::{self, in_cube, random};
use cairn_tests::{Photo, Stage, rig, view};
use glam::{DVec3, Vec3};

/// A white, fully rough floor in the dark, `scale` times ten units from its middle at `origin` to its edge.
fn dark_floor(origin: DVec3, scale: f64) -> Stage {
    let mut camera = camera(origin + DVec3::new(0.0, 9.0, 5.0) * scale, origin);
    camera.projection = cairn_renderer::model::Projection::Perspective { fov_y: 1.0, near: 0.1 * scale as f32 };
    let mut stage = Stage::new(model([shapes::floor(1)], [(0, placed(origin, 10.0 * scale))], camera));
    stage.scene.set_environment(Environment::from_sky(Sky::Uniform(Vec3::ZERO))).unwrap();
    stage
}

fn photograph(stage: &mut Stage) -> Photo {
    rig().photograph(&mut stage.scene, &mut view(&stage.camera, (64, 48)))
}

/// What the floor sends from `point` to `eye`, by appendix B of the specification and by KHR_lights_punctual.
fn radiance(light: &Light, point: DVec3, eye: DVec3) -> Vec3 {
    let offset = (light.position - point).as_vec3();
    let window = light.range.map_or(1.0, |range| (1.0 - (offset.length() / range).powi(4)).max(0.0));
    let (to_light, falloff) = match light.kind {
        LightKind::Directional => (-light.direction, 1.0),
        LightKind::Point => (offset.normalize(), window / offset.length_squared()),
        LightKind::Spot { inner_angle, outer_angle } => {
            let cosine = light.direction.dot(-offset.normalize());
            let cone = ((cosine - outer_angle.cos()) / (inner_angle.cos() - outer_angle.cos())).clamp(0.0, 1.0);
            (offset.normalize(), cone * cone * window / offset.length_squared())
        }
    };
    let to_eye = (eye - point).normalize().as_vec3();
    let fresnel = 0.04 + 0.96 * (1.0 - to_eye.dot((to_eye + to_light).normalize())).powi(5);
    let brdf = (1.0 - fresnel + fresnel * 0.5 / (to_light.y + to_eye.y)) / PI;
    light.color * light.intensity * falloff * to_light.y.max(0.0) * brdf
}

#[track_caller]
fn assert_lit_by(stage: &mut Stage, lights: &[Light]) {
    let (photo, eye) = (photograph(stage), stage.camera.position);
    assert!(lights.is_empty() || photo.mean(|_| true).max_element() > 0.01, "the lights are too dim to prove anything");
    for (point, color) in photo.surfaces() {
        let expected = lights.iter().map(|light| radiance(light, point, eye)).sum::<Vec3>().min(Vec3::ONE);
        let tolerance = 0.0015 + 0.012 * expected.max_element().sqrt();
        assert!(color.abs_diff_eq(expected, tolerance), "{color} at {point} should be {expected}");
    }
}

#[test]
fn each_kind_of_light_gives_the_analytic_value_at_any_scale_and_place() {
    for (origin, scale) in
        [(DVec3::ZERO, 1.0), (DVec3::ZERO, 1e-3), (DVec3::ZERO, 1e5), (DVec3::new(1e6, -2e6, 3e6), 1.0)]
    {
        let lamp = Light {
            position: origin + DVec3::new(1.0, 2.0, -0.5) * scale,
            direction: Vec3::new(-0.3, -1.0, 0.2).normalize(),
            color: Vec3::new(1.0, 0.6, 0.2),
            intensity: 9.0 * (scale * scale) as f32,
            ..Light::default()
        };
        for light in [
            lamp,
            Light { range: Some(4.0 * scale as f32), ..lamp },
            Light { kind: LightKind::Spot { inner_angle: 0.4, outer_angle: 1.0 }, ..lamp },
            Light { kind: LightKind::Directional, intensity: 2.0, ..lamp },
        ] {
            let mut stage = dark_floor(origin, scale);
            stage.scene.add_light(&light).unwrap();
            assert_lit_by(&mut stage, &[light]);
        }
    }
}

#[test]
fn thousands_of_lights_of_all_sizes_each_count_once_as_they_come_move_and_go() {
    let (mut stage, random) = (dark_floor(DVec3::ZERO, 1.0), &mut random(5));
    let mut light = || {
        let (place, size) = (in_cube(random), in_cube(random));
        let range = 0.4 * 8f32.powf(size.x.abs());
        let position = Vec3::new(12.0 * place.x, range * (0.5 + 0.2 * place.y), 12.0 * place.z).as_dvec3();
        Light { position, color: size.abs(), intensity: 0.03 * range, range: Some(range), ..Light::default() }
    };
    let mut lights: Vec<_> = (0..2000).map(|_| light()).collect();
    let mut ids: Vec<_> = lights.iter().map(|light| stage.scene.add_light(light).unwrap()).collect();
    assert_lit_by(&mut stage, &lights);

    lights.truncate(1200);
    ids.split_off(1200).into_iter().for_each(|id| stage.scene.remove_light(id).unwrap());
    for (&id, moved) in ids.iter().zip(&mut lights).step_by(2) {
        *moved = light();
        stage.scene.set_light(id, moved).unwrap();
    }
    lights.push(light());
    ids.push(stage.scene.add_light(&lights[1200]).unwrap());
    assert_lit_by(&mut stage, &lights);

    ids.into_iter().for_each(|id| stage.scene.remove_light(id).unwrap());
    assert_lit_by(&mut stage, &[]);
}

#[test]
fn senseless_lights_and_removed_ones_are_refused() {
    let mut scene = cairn_renderer::Scene::new();
    let plain = Light::default();
    for light in [
        Light { intensity: f32::NAN, ..plain },
        Light { color: Vec3::NEG_X, ..plain },
        Light { range: Some(0.0), ..plain },
        Light { position: DVec3::INFINITY, ..plain },
    ] {
        assert!(matches!(scene.add_light(&light), Err(Error::Invalid(_))), "{light:?}");
    }
    let id = scene.add_light(&plain).unwrap();
    scene.remove_light(id).unwrap();
    scene.add_light(&plain).unwrap();
    assert!(matches!(scene.set_light(id, &plain), Err(Error::NotInScene(_))));
    assert!(matches!(scene.remove_light(id), Err(Error::NotInScene(_))));
}
