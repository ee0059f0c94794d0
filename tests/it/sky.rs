//! Skies, and the light that they give.

use cairn_renderer::model::Material;
use cairn_renderer::{Environment, Error, Panorama, Picture, Sky, Weather};
use cairn_tests::scenes::{camera, model, placed};
use cairn_tests::{Photo, Stage, rig, shapes, view};
use glam::{DAffine3, DVec3, Vec3, Vec4};

fn ball(material: Material, environment: Environment) -> Stage {
    let mut model = model([shapes::sphere(16)], [(0, DAffine3::IDENTITY)], camera([0.0, 0.0, 3.0], [0.0; 3]));
    model.materials[0] = material;
    let mut stage = Stage::new(model);
    stage.scene.set_environment(environment).unwrap();
    stage
}

fn photograph(stage: &mut Stage) -> Photo {
    let mut view = view(&stage.camera, (48, 48));
    view.settings.lod_error = 0.0;
    rig().photograph(&mut stage.scene, &mut view)
}

fn cloudless(hour: f32, visibility: f32) -> Environment {
    let sky = Sky::Atmosphere(Weather { clouds: 0.0, visibility, ..Weather::default() });
    Environment { sky, ..Environment::outdoors(hour) }
}

#[test]
fn a_white_ball_vanishes_under_a_uniform_sky() {
    for (metallic, roughness) in [(0.0, 1.0), (0.0, 0.2), (1.0, 0.0), (1.0, 0.5), (1.0, 1.0)] {
        let sky = Environment::from_sky(Sky::Uniform(Vec3::new(0.5, 0.3, 0.1)));
        let photo = photograph(&mut ball(Material { metallic, roughness, ..Material::default() }, sky));
        let is_right = |color: Vec3| color.abs_diff_eq(Vec3::new(0.5, 0.3, 0.1), 0.012);
        assert!(photo.pixels.iter().all(|pixel| is_right(pixel.color)), "metallic {metallic}, roughness {roughness}");
    }
}

#[test]
fn a_panorama_shows_behind_mirrors_in_a_ball_and_lights_it_by_the_cosine() {
    // Red from +X, green from +Y and blue from +Z, each over half the sphere.
    let texel =
        |at: u32| [at % 64 >= 32, at / 64 < 16, !(16..48).contains(&(at % 64))].map(|is_on| 0.8 * f32::from(is_on));
    let panorama = Panorama::new(64, 32, &(0..64 * 32).flat_map(texel).collect::<Vec<_>>()).unwrap();
    let environment = Environment::from_sky(Sky::Panorama(panorama));

    let matte = photograph(&mut ball(Material::default(), environment.clone()));
    assert!(matte.at(47, 0).abs_diff_eq(Vec3::new(0.8, 0.8, 0.0), 0.01), "{}", matte.at(47, 0));
    assert!(matte.at(0, 47).abs_diff_eq(Vec3::ZERO, 0.01), "{}", matte.at(0, 47));
    for (point, color) in matte.surfaces() {
        assert!(color.abs_diff_eq(0.4 + 0.4 * point.as_vec3(), 0.05), "{color} at {point}");
    }
    let mirror = photograph(&mut ball(Material { metallic: 1.0, roughness: 0.0, ..Material::default() }, environment));
    assert!(mirror.at(28, 28).abs_diff_eq(Vec3::new(0.8, 0.0, 0.8), 0.02), "{}", mirror.at(28, 28));
}

#[test]
fn a_small_bright_sun_in_a_large_panorama_keeps_its_energy() {
    let (width, height) = (2048, 1024);
    let mut rgb = vec![0.0; 3 * width * height];
    // Four texels on the horizon, towards +Z.
    for at in [511 * width, 512 * width - 1, 512 * width, 513 * width - 1] {
        rgb[3 * at..][..3].fill(40_000.0);
    }
    let panorama = Panorama::new(width as u32, height as u32, &rgb).unwrap();
    let photo = photograph(&mut ball(Material::default(), Environment::from_sky(Sky::Panorama(panorama))));
    let expected = 4.0 * 40_000.0 * std::f32::consts::PI / (height * height) as f32;
    assert!((photo.center().x / expected - 1.0).abs() < 0.12, "{} should be {expected}", photo.center());
}

#[test]
fn the_sky_is_blue_at_noon_red_towards_sunset_and_dark_at_night() {
    let mut stage = ball(Material::default(), Environment::default());
    let mut look = |hour: f32, towards: [f64; 3]| {
        stage.scene.set_environment(cloudless(hour, f32::INFINITY)).unwrap();
        stage.camera = camera([0.0, 5.0, 0.0], DVec3::from(towards) + 5.0 * DVec3::Y);
        photograph(&mut stage).center()
    };
    let noon = look(12.0, [0.0, 1.0, -1.0]);
    assert!(noon.z > 1.5 * noon.y && noon.y > 1.5 * noon.x && noon.z > 0.1, "{noon}");
    let sunset = look(18.6, [-1.0, 0.04, 0.3]);
    assert!(sunset.x > 2.0 * sunset.z, "{sunset}");
    let night = look(0.0, [0.0, 1.0, -1.0]);
    assert!(night.z > 0.002 && night.z < 0.2 * noon.z, "{night}");
}

#[test]
fn haze_leaves_two_percent_of_the_contrast_at_the_visibility() {
    let dim = Environment { sun: Vec3::ONE, ..cloudless(12.0, 1000.0) };
    let photograph = |distance: f64, emitted: f32| {
        let black = Material { base_color: Vec4::W, metallic: 1.0, ..Material::default() };
        let mut stage = ball(Material { emissive: Vec3::splat(emitted), ..black }, dim.clone());
        stage.place(0, placed([0.0, 0.0, 3.0 - 1.1 * distance], 0.1 * distance));
        photograph(&mut stage)
    };
    let contrast = |distance| (photograph(distance, 0.5).center() - photograph(distance, 0.0).center()).y / 0.5;
    let found = [5.0, 250.0, 1000.0].map(contrast);
    assert!(Vec3::from(found).abs_diff_eq(Vec3::new(0.98, 0.38, 0.02), 0.025), "{found:?}");
    let far = photograph(5000.0, 0.0);
    assert!(far.center().abs_diff_eq(far.at(17, 24), 0.01), "the far distance is not the horizon's colour");
}

#[test]
fn an_abandoned_frame_loses_no_sky_light_or_shadow() {
    let photos = [false, true].map(|abandons| {
        let (mut stage, rig) = (ball(Material::default(), Environment::outdoors(18.0)), &mut *rig());
        stage
            .scene
            .add_light(&cairn_renderer::model::Light { position: 2.0 * DVec3::Z, ..Default::default() })
            .unwrap();
        let mut view = view(&stage.camera, (48, 48));
        view.settings.picture = Picture::outdoors().lighter();
        if abandons {
            let mut frame = rig.gpu.graph.begin_frame().unwrap();
            rig.renderer.draw(&mut frame, &mut stage.scene, &mut view).unwrap();
        }
        rig.photograph(&mut stage.scene, &mut view)
    });
    assert!(photos[0] == photos[1]);
}

#[test]
fn senseless_environments_are_refused() {
    let mut scene = cairn_renderer::Scene::new();
    for environment in [
        Environment::outdoors(f32::NAN),
        Environment { to_sun: Vec3::ZERO, ..Environment::default() },
        Environment::from_sky(Sky::Uniform(Vec3::NEG_ONE)),
        cloudless(12.0, 0.0),
    ] {
        assert!(matches!(scene.set_environment(environment), Err(Error::Invalid(_))));
    }
    assert!(Panorama::new(0, 0, &[]).is_err() && Panorama::new(2, 1, &[0.0; 5]).is_err());
}
