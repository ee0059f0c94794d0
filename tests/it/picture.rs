//! Ambient occlusion, anti-aliasing, exposure and the way to the screen.

use cairn_renderer::framegraph::ImageDesc;
use cairn_renderer::framegraph::ash::vk::Format;
use cairn_renderer::model::{Light, LightKind, Material, Projection};
use cairn_renderer::{Environment, Error, Exposure, Picture, Shadows, Sky, ToneCurve, View};
use cairn_tests::scenes::{camera, model, placed};
use cairn_tests::{Photo, Stage, rig, shapes, view};
use glam::{DAffine3, DVec3, Vec3};

const SMOOTH: Picture = Picture { antialiasing: true, ..Picture::PLAIN };

fn view_with(stage: &Stage, size: (u32, u32), picture: Picture) -> View {
    let mut view = view(&stage.camera, size);
    view.settings.picture = picture;
    view
}

fn unlit(color: Vec3) -> Material {
    Material { base_color: color.extend(1.0), unlit: true, ..Material::default() }
}

/// A red square before a fence of fine, green slats and a black sky. A unit is 16 pixels of a picture 64 high.
fn square_before_fence(square: DAffine3) -> Stage {
    let mut camera = camera([0.0, 0.0, 5.0], [0.0; 3]);
    camera.projection = Projection::Orthographic { height: 4.0, near: 0.0, far: 10.0 };
    let mut model =
        model([shapes::wall(1), shapes::fence(47)], [(0, square), (1, placed([0.0, 0.0, -1.0], 4.0))], camera);
    model.materials = vec![unlit(0.2 * Vec3::X), unlit(0.2 * Vec3::Y)];
    let mut stage = Stage::new(model);
    stage.scene.set_environment(Environment { background: Some(Vec3::ZERO), ..Environment::default() }).unwrap();
    stage
}

/// The mean error of the red square's coverage, over the pixels that its edges cross.
fn coverage_error(photo: &Photo, square: DAffine3) -> f32 {
    let covered = |x: u32, y: u32| {
        let point =
            |at: u32| DVec3::new(f64::from(16 * x + at % 16) - 511.5, 511.5 - f64::from(16 * y + at / 16), 0.0) / 256.0;
        (0..256).filter(|&at| square.inverse().transform_point3(point(at)).abs().max_element() < 1.0).count() as f32
            / 256.0
    };
    let pairs = (0..64 * 64).map(|at| (covered(at % 64, at / 64), photo.at(at % 64, at / 64).x / 0.2));
    let errors: Vec<_> =
        pairs.filter(|pair| pair.0.fract() != 0.0).map(|(wanted, found)| (wanted - found).abs()).collect();
    errors.iter().sum::<f32>() / errors.len() as f32
}

#[test]
fn edges_converge_to_their_coverage_and_depth_stays_unjittered() {
    let square = DAffine3::from_rotation_z(0.3);
    let (mut stage, mut rig) = (square_before_fence(square), rig());
    let [mut plain, mut still, mut running] =
        [Picture::PLAIN, SMOOTH, SMOOTH].map(|picture| view_with(&stage, (64, 64), picture));
    let jagged = rig.photograph(&mut stage.scene, &mut plain);
    assert!(coverage_error(&jagged, square) > 0.15);

    (0..24).for_each(|_| drop(rig.draw(&mut stage.scene, &mut running)));
    for (photo, limit) in
        [(rig.photograph(&mut stage.scene, &mut still), 0.04), (rig.snapshot(&mut stage.scene, &mut running), 0.07)]
    {
        let error = coverage_error(&photo, square);
        assert!(error < limit, "coverage is out by {error}");
        assert!(photo.pixels.iter().zip(&jagged.pixels).all(|(smooth, plain)| smooth.point == plain.point));
    }
}

#[test]
fn a_moving_object_leaves_no_trail_and_takes_no_background_along() {
    for (pixels_per_frame, camera_follows) in [(0.6, false), (2.3, false), (6.0, false), (2.3, true)] {
        let (mut stage, mut rig) = (square_before_fence(DAffine3::IDENTITY), rig());
        let mut view = view_with(&stage, (96, 64), SMOOTH);
        for frames_left in (0..12).rev() {
            let x = -f64::from(frames_left) * pixels_per_frame / 16.0;
            stage.place(0, placed([x, 0.0, 0.0], 0.5));
            view.camera.position.x = if camera_follows { x } else { 0.0 };
            if frames_left > 0 {
                rig.draw(&mut stage.scene, &mut view);
            }
        }
        // The square now covers columns 40 to 55.
        let photo = rig.snapshot(&mut stage.scene, &mut view);
        for (x, color) in (0..96).map(|x| (x, photo.at(x, 32) / 0.2)) {
            let is_right = match x {
                41..55 => color.abs_diff_eq(Vec3::X, 0.03),
                39..57 => true,
                _ => color.x < 0.01,
            };
            assert!(is_right, "{color} in column {x}, at {pixels_per_frame} pixels a frame");
        }
    }
}

#[test]
fn edges_stay_smooth_while_the_camera_jerks() {
    let square = DAffine3::from_rotation_z(0.3);
    let (mut stage, mut rig) = (square_before_fence(square), rig());
    let mut view = view_with(&stage, (64, 64), SMOOTH);
    for frame in 0..20 {
        view.camera.position.x = f64::from(frame % 2) * 0.25;
        rig.draw(&mut stage.scene, &mut view);
    }
    view.camera.position.x = 0.0;
    let error = coverage_error(&rig.snapshot(&mut stage.scene, &mut view), square);
    assert!(error < 0.08, "coverage is out by {error}");
}

#[test]
fn nothing_remains_of_the_picture_before_a_cut() {
    let (mut stage, mut rig) = (square_before_fence(DAffine3::IDENTITY), rig());
    let mut view = view_with(&stage, (64, 64), SMOOTH);
    (0..8).for_each(|_| drop(rig.draw(&mut stage.scene, &mut view)));
    stage.remove(0);
    assert!(rig.snapshot(&mut stage.scene, &mut view).pixels.iter().all(|pixel| pixel.color.x == 0.0));
}

#[test]
fn occlusion_darkens_a_corner_but_not_an_open_floor_at_any_scale() {
    for scale in [1e-3, 1e3] {
        let mut camera = camera(DVec3::new(1.0, 4.0, 7.0) * scale, DVec3::Z * scale);
        camera.projection = Projection::Perspective { fov_y: 0.8, near: 0.1 * scale as f32 };
        let instances = [0, 1].map(|mesh| (mesh, placed([0.0; 3], 20.0 * scale)));
        let mut stage = Stage::new(model([shapes::floor(1), shapes::wall(1)], instances, camera));
        stage.scene.set_environment(Environment::from_sky(Sky::Uniform(Vec3::splat(0.5)))).unwrap();
        let mut view = view_with(&stage, (128, 128), Picture { occlusion_slices: 2, still_samples: 5, ..SMOOTH });
        let photo = rig().photograph(&mut stage.scene, &mut view);
        let floor = |from: f64, to: f64| photo.mean(|point| (from..to).contains(&(point.z / scale))).x;
        let (corner, open) = (floor(0.05, 0.25), floor(3.0, 9.0));
        assert!((0.12..0.36).contains(&corner) && (open - 0.5).abs() < 0.005, "{corner} and {open} at {scale}");
    }
}

#[test]
fn unlit_colors_reach_any_target_unchanged_whatever_the_exposure_and_curve() {
    let (mut stage, rig) = (square_before_fence(DAffine3::IDENTITY), &mut *rig());
    stage.scene.set_material(stage.ids.materials[0], &unlit(Vec3::new(1.0, 0.2158, 0.0))).unwrap();
    let mut view =
        view_with(&stage, (16, 16), Picture { exposure: Exposure::Fixed(0.1), ..Picture::outdoors().lighter() });
    for (format, side, expected) in [
        (Format::R8G8B8A8_SRGB, 16, [255, 128, 0, 255]),
        (Format::R8G8B8A8_UNORM, 16, [255, 128, 0, 255]),
        (Format::B8G8R8A8_SRGB, 16, [0, 128, 255, 255]),
        (Format::B8G8R8A8_UNORM, 40, [0, 128, 255, 255]),
    ] {
        let mut frame = rig.gpu.graph.begin_frame().unwrap();
        let mut target = frame.image("target", ImageDesc::d2(format, side, side));
        let outputs = rig.renderer.draw(&mut frame, &mut stage.scene, &mut view).unwrap();
        rig.renderer.post_process(&mut frame, &mut view, &outputs.color, &mut target).unwrap();
        let pixels = frame.read_back_image(&target).unwrap();
        frame.submit().unwrap();
        assert_eq!(pixels.wait().unwrap()[(2 * side * (side + 1)) as usize..][..4], expected, "{format:?}");
    }
}

#[test]
fn the_default_picture_keeps_a_base_color_even_under_blinding_lights() {
    let mut model = model([shapes::wall(1)], [(0, DAffine3::IDENTITY)], camera([0.0, 0.0, 1.5], [0.0; 3]));
    let color = Vec3::new(0.6, 0.3, 0.1);
    model.materials[0].base_color = color.extend(1.0);
    let mut stage = Stage::new(model);
    let mut view = view_with(&stage, (16, 16), Picture { still_samples: 1, ..Picture::default() });
    assert_eq!(view.settings.picture.tone_curve, ToneCurve::Neutral);
    let studio = rig().photograph(&mut stage.scene, &mut view).center();
    assert!(studio.abs_diff_eq(color, 0.15), "{studio}");

    stage.scene.add_light(&Light { kind: LightKind::Directional, intensity: 20_000.0, ..Light::default() }).unwrap();
    let blinded = rig().photograph(&mut stage.scene, &mut view).center();
    assert!(blinded.x > 1.5 * blinded.y && blinded.y > 1.5 * blinded.z, "{blinded}");
}

#[test]
fn a_polished_floor_mirrors_what_stands_on_it_where_the_ray_says() {
    let instances = [(0, placed([0.0; 3], 20.0)), (1, placed([0.0, 1.0, 0.0], 1.0))];
    let mut model = model([shapes::floor(1), shapes::wall(1)], instances, camera([0.0, 1.5, 6.0], [0.0; 3]));
    model.materials = vec![Material { metallic: 1.0, roughness: 0.0, ..Material::default() }, unlit(0.5 * Vec3::X)];
    let mut stage = Stage::new(model);
    stage.scene.set_environment(Environment::from_sky(Sky::Uniform(0.5 * Vec3::Z))).unwrap();
    let mut view = view_with(&stage, (128, 128), Picture { reflections: true, ..Picture::PLAIN });
    let photo = rig().photograph(&mut stage.scene, &mut view);
    // How far out on the wall, from 0 in its middle to 1 at its edge, the ray from a point of the floor lands.
    let landing = |point: DVec3| {
        let along = point.z / (6.0 - point.z);
        if point.y.abs() < 1e-3 { (point.x * (1.0 + along)).abs().max((1.5 * along - 1.0).abs()) } else { f64::NAN }
    };
    let (wall, sky) = (photo.mean(|point| landing(point) < 0.8), photo.mean(|point| landing(point) > 1.2));
    assert!(wall.abs_diff_eq(0.5 * Vec3::X, 0.03) && sky.abs_diff_eq(0.5 * Vec3::Z, 0.01), "{wall} and {sky}");
}

#[test]
fn bloom_spreads_the_share_of_light_that_it_is_given() {
    let mut model = model([shapes::wall(1)], [(0, placed([0.0; 3], 0.1))], camera([0.0, 0.0, 3.0], [0.0; 3]));
    model.materials[0].emissive = Vec3::ONE;
    let mut stage = Stage::new(model);
    stage.scene.set_environment(Environment::from_sky(Sky::Uniform(Vec3::ZERO))).unwrap();
    let [sharp, glowing] = [0.0, 0.5].map(|bloom| {
        let mut view = view_with(&stage, (256, 256), Picture { bloom, ..Picture::PLAIN });
        rig().photograph(&mut stage.scene, &mut view)
    });
    let total = |photo: &Photo| photo.pixels.iter().map(|pixel| pixel.color.x).sum::<f32>();
    assert!(sharp.at(140, 128).x == 0.0 && glowing.at(140, 128).x > 0.02 && glowing.center().x < 0.8);
    assert!((total(&glowing) / total(&sharp) - 1.0).abs() < 0.05, "{} of {}", total(&glowing), total(&sharp));
}

#[test]
fn senseless_pictures_are_refused() {
    let (mut stage, rig) = (square_before_fence(DAffine3::IDENTITY), &mut *rig());
    let shadowed = |shadows| Picture { shadows: Some(shadows), ..SMOOTH };
    for picture in [
        shadowed(Shadows { cascades: 5, ..Shadows::default() }),
        shadowed(Shadows { size: 1 << 20, ..Shadows::default() }),
        shadowed(Shadows { range: Some([9.0, 1.0]), ..Shadows::default() }),
        Picture { still_samples: 0, ..SMOOTH },
        Picture { bloom: f32::NAN, ..SMOOTH },
        Picture { exposure: Exposure::Metered { grey: 0.2, limits: [2.0, 1.0] }, ..SMOOTH },
    ] {
        let mut view = view_with(&stage, (8, 8), picture);
        let result = rig.renderer.capture(&mut rig.gpu.graph, &mut stage.scene, &mut view);
        assert!(matches!(result, Err(Error::Invalid(_))), "{picture:?}");
    }
}
