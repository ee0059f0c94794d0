//! The sun's shadows against rays cast here.

use cairn_renderer::model::Projection;
use cairn_renderer::{Environment, Shadows, Sky, View};
use cairn_tests::scenes::{camera, model, placed};
use cairn_tests::{Mode, Photo, Stage, rig, shapes, view};
use glam::{DAffine3, DVec3, Vec3};

const HIGH_SUN: DVec3 = DVec3::new(-0.5, 0.8, -0.3);
const LOW_SUN: DVec3 = DVec3::new(0.9, 0.12, 0.25);
const SHADOWS: Shadows =
    Shadows { cascades: 4, size: 512, range: None, staggered: false, back_faces: true, contact: true };
/// The centre and half the width of each cube. The last two are far outside the picture, each in one sun's way.
const CUBES: [([f64; 3], f64); 5] = [
    ([0.5, 0.5, 2.0], 0.5),
    ([-2.0, 1.0, -3.0], 1.0),
    ([4.0, 2.0, -14.0], 2.0),
    ([-22.5, 40.0, -14.5], 0.8),
    ([90.0, 12.0, 20.0], 0.6),
];

/// Cubes on and over a wide floor, lit by the sun alone.
struct Yard {
    stage: Stage,
    cubes: Vec<(DVec3, f64)>,
    to_sun: DVec3,
    origin: DVec3,
    scale: f64,
}

impl Yard {
    fn new(origin: DVec3, scale: f64, to_sun: DVec3) -> Self {
        let cubes: Vec<_> = CUBES.iter().map(|&(center, half)| (DVec3::from(center), half)).collect();
        let instances = cubes.iter().map(|&(center, half)| (0, placed(origin + center * scale, half * scale)));
        let mut camera = camera(origin + DVec3::new(0.0, 4.0, 7.0) * scale, origin);
        camera.projection = Projection::Perspective { fov_y: 1.0, near: 0.1 * scale as f32 };
        let instances = instances.chain([(1, placed(origin, 40.0 * scale))]);
        let mut stage = Stage::new(model([shapes::cube(), shapes::floor(3)], instances, camera));
        stage.scene.set_environment(sun_alone(to_sun)).unwrap();
        Self { stage, cubes, to_sun: to_sun.normalize(), origin, scale }
    }

    fn is_shadowed(&self, point: DVec3) -> bool {
        self.cubes.iter().any(|&(center, half)| {
            let [a, b] = [-half, half].map(|side| (center + side - point) / self.to_sun);
            a.min(b).max_element().max(0.0) < a.max(b).min_element()
        })
    }

    /// Checks every pixel of the floor that is more than a few texels from the edge of a shadow.
    #[track_caller]
    fn check(&self, photo: &Photo, case: &str) {
        let eye = (self.stage.camera.position - self.origin) / self.scale;
        let across = self.to_sun.cross(DVec3::Y).normalize();
        let along = across.cross(DVec3::Y) / self.to_sun.y;
        let mut counts = [0; 2];
        for (point, color) in photo.surfaces() {
            let point = (point - self.origin) / self.scale;
            let (margin, shadowed) = (0.04 * point.distance(eye), self.is_shadowed(point));
            let around = (0..25).map(|at| across * f64::from(at % 5 - 2) + along * f64::from(at / 5 - 2));
            let is_clear = around.into_iter().all(|step| self.is_shadowed(point + 0.5 * margin * step) == shadowed);
            if point.y.abs() < 1e-3 && is_clear {
                let is_right = if shadowed { color.x < 0.01 } else { color.x > 0.42 };
                assert!(is_right, "{case}: {point} has {color}, and shadowed is {shadowed}");
                counts[usize::from(shadowed)] += 1;
            }
        }
        assert!(counts[0] > 2000 && counts[1] > 20, "{case}: only {counts:?} pixels were lit and shadowed");
    }
}

/// A level, white floor comes out at about 0.5.
fn sun_alone(to_sun: DVec3) -> Environment {
    let sun = Vec3::splat(1.6 / to_sun.normalize().y as f32);
    Environment { to_sun: to_sun.as_vec3(), sun, ..Environment::from_sky(Sky::Uniform(Vec3::ZERO)) }
}

fn with_shadows(mut view: View, shadows: Shadows) -> View {
    view.settings.picture.shadows = Some(shadows);
    view
}

#[test]
fn shadows_fall_where_rays_say_at_any_scale_and_place_with_casters_off_screen() {
    for (origin, scale) in
        [(DVec3::ZERO, 1.0), (DVec3::ZERO, 1e-4), (DVec3::ZERO, 1e3), (DVec3::new(1e6, 2e6, -3e6), 1.0)]
    {
        for to_sun in [HIGH_SUN, LOW_SUN] {
            let mut yard = Yard::new(origin, scale, to_sun);
            let mut view = with_shadows(view(&yard.stage.camera, (160, 100)), SHADOWS);
            let photo = rig().photograph(&mut yard.stage.scene, &mut view);
            yard.check(&photo, &format!("{scale} at {origin}, sun {to_sun}"));
        }
    }
}

#[test]
fn every_rasterizer_casts_the_same_shadows() {
    let mut yard = Yard::new(DVec3::ZERO, 1.0, HIGH_SUN);
    for mode in Mode::ALL {
        let mut view = with_shadows(mode.view(&yard.stage.camera, (160, 100), 1.0), SHADOWS);
        let photo = rig().photograph(&mut yard.stage.scene, &mut view);
        yard.check(&photo, &format!("{mode:?}"));
    }
}

#[test]
fn staggered_cascades_follow_a_cut_at_once_and_a_moved_caster_within_four_frames() {
    let (mut yard, mut rig) = (Yard::new(DVec3::ZERO, 1.0, HIGH_SUN), rig());
    let shadows = Shadows { staggered: true, range: Some([3.0, 60.0]), ..SHADOWS };
    let mut view = with_shadows(view(&camera([300.0, 4.0, 0.0], [400.0, 0.0, 0.0]), (160, 100)), shadows);
    rig.snapshot(&mut yard.stage.scene, &mut view);
    view.camera = (&yard.stage.camera).into();
    let photo = rig.snapshot(&mut yard.stage.scene, &mut view);
    yard.check(&photo, "after a cut");

    yard.cubes[1].0.x -= 3.0;
    yard.stage.place(1, placed(yard.cubes[1].0, yard.cubes[1].1));
    let photos = [(); 4].map(|()| rig.snapshot(&mut yard.stage.scene, &mut view));
    yard.check(&photos[3], "after a move");
}

#[test]
fn a_convex_mesh_never_shadows_its_own_lit_side() {
    let instances = [(0, DAffine3::IDENTITY)];
    let mut stage = Stage::new(model([shapes::sphere(24)], instances, camera([0.0, 0.5, 2.6], [0.0; 3])));
    stage.scene.set_environment(sun_alone(HIGH_SUN)).unwrap();
    let (mut rig, mut plain) = (rig(), view(&stage.camera, (128, 128)));
    let unshadowed = rig.photograph(&mut stage.scene, &mut plain);
    for size in [64, 1024] {
        let mut view = with_shadows(view(&stage.camera, (128, 128)), Shadows { size, ..SHADOWS });
        let photo = rig.photograph(&mut stage.scene, &mut view);
        let darkest = photo.pixels.iter().zip(&unshadowed.pixels).map(|(with, without)| without.color.x - with.color.x);
        assert!(darkest.fold(0.0, f32::max) < 0.02, "acne with {size} texels");
    }
}

#[test]
fn a_shadow_starts_at_the_foot_of_a_thin_wall_whichever_way_it_faces() {
    for facing in [1.0, -1.0] {
        let wall = DAffine3::from_scale(DVec3::new(facing, 1.0, facing));
        let instances = [(0, wall), (1, placed([0.0; 3], 2.0))];
        let mut stage =
            Stage::new(model([shapes::wall(1), shapes::floor(1)], instances, camera([0.0, 1.0, 0.3], [0.0, 0.0, 0.2])));
        stage.scene.set_environment(sun_alone(DVec3::new(0.0, 1.0, -1.0))).unwrap();
        let mut view = with_shadows(view(&stage.camera, (96, 96)), SHADOWS);
        let photo = rig().photograph(&mut stage.scene, &mut view);
        let foot = photo.mean(|point| point.y.abs() < 1e-3 && point.x.abs() < 0.5 && (0.03..0.06).contains(&point.z));
        assert!(foot.x < 0.05, "{foot} beside a wall that faces {facing}");
    }
}

#[test]
fn the_edges_of_shadows_hold_still_while_the_camera_moves() {
    let mut yard = Yard::new(DVec3::ZERO, 1.0, HIGH_SUN);
    let mut above = camera([0.0, 20.0, 0.0], [0.0; 3]);
    above.projection = Projection::Orthographic { height: 9.6, near: 0.0, far: 30.0 };
    let mut view = with_shadows(
        view(&above, (96, 96)),
        Shadows { cascades: 1, size: 64, range: Some([21.0; 2]), contact: false, ..SHADOWS },
    );
    let first = rig().photograph(&mut yard.stage.scene, &mut view);
    view.camera.position.x += 0.3;
    let second = rig().photograph(&mut yard.stage.scene, &mut view);

    let pairs = (0..96 * 93).map(|at| (first.at(at % 93 + 3, at / 93).x, second.at(at % 93, at / 93).x));
    assert!(pairs.clone().filter(|pair| (0.1..0.4).contains(&pair.0)).count() > 100, "there are no soft edges");
    assert!(pairs.into_iter().all(|(first, second)| (first - second).abs() < 0.02));
}

#[test]
fn a_ledge_too_fine_for_the_maps_casts_a_contact_shadow() {
    let instances = [(0, DAffine3::from_scale(DVec3::new(1.0, 0.012, 0.02))), (1, placed([0.0; 3], 2.0))];
    let mut stage = Stage::new(model([shapes::cube(), shapes::floor(1)], instances, camera([0.0, 1.5, 0.1], [0.0; 3])));
    stage.scene.set_environment(sun_alone(DVec3::new(0.0, 0.5, -1.0))).unwrap();
    let [without, with] = [false, true].map(|contact| {
        let mut view = with_shadows(view(&stage.camera, (32, 512)), Shadows { size: 16, contact, ..SHADOWS });
        let photo = rig().photograph(&mut stage.scene, &mut view);
        [0.022..0.03, 0.06..0.5].map(|span| photo.mean(|point| span.contains(&point.z)).x)
    });
    assert!(without[0] > 0.42 && with[0] < 0.1 && with[1] == without[1], "{without:?} without, {with:?} with");
}
