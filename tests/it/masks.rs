//! Alpha masks, in every rasterizer.

use cairn_renderer::model::{AlphaMode, Material, Texture, TextureRef};
use cairn_renderer::{DebugView, Environment, Shadows, Sky};
use cairn_tests::scenes::{self, placed};
use cairn_tests::swatch::{self, painted, square};
use cairn_tests::{Jury, Mode, Stage, rig};
use glam::{Vec2, Vec3, Vec4};

fn masked(cutoff: f32) -> Material {
    Material {
        alpha_mode: AlphaMode::Mask { cutoff },
        base_color_texture: Some(TextureRef::new(0)),
        ..Material::default()
    }
}

fn stencil(side: u32, is_solid: impl Fn(u32, u32) -> bool) -> Texture {
    painted(side, |x, y| [255, 255, 255, if is_solid(x, y) { 255 } else { 0 }])
}

#[test]
fn holes_are_where_the_texture_says_with_triangles_of_any_size() {
    let is_solid = |x: u32, y: u32| (x / 3 + y / 5).is_multiple_of(2);
    let mut rig = rig();
    for cells in [1, 8, 64] {
        let mut stage = swatch::stage(square(cells), masked(0.5), [stencil(64, is_solid)]);
        for mode in Mode::ALL {
            let mut view = mode.view(&stage.camera, [64, 64], 0.0);
            view.debug = DebugView::Rasterizer;
            let shown = rig.show(&mut stage, &mut view);
            let wrong = (0..64 * 64).filter(|&at| (shown.distances[at as usize] > 0.0) != is_solid(at % 64, at / 64));
            assert_eq!(wrong.count(), 0, "{cells} cells, {mode:?}");
            let from_compute = shown.at(0, 0).x > shown.at(0, 0).z;
            assert_eq!(
                from_compute,
                64.0 / cells as f32 <= 4.0 * shown.stats.compute_raster_edge,
                "{cells} cells, {mode:?}"
            );
        }
    }
}

#[test]
fn the_cutoff_applies_to_the_product_of_all_alphas() {
    let mut mesh = square(16);
    mesh.colors = mesh.uvs[0].iter().map(|uv| Vec4::ONE.with_w(uv.x)).collect();
    let material = Material { base_color: Vec4::ONE.with_w(0.8), ..masked(0.3) };
    let mut stage = swatch::stage(mesh, material, [painted(1, |_, _| [128; 4])]);
    let mut rig = rig();
    for mode in Mode::ALL {
        let mut view = mode.view(&stage.camera, [32, 32], 0.0);
        assert_eq!(rig.draw(&mut stage.scene, &mut view).depth.coverage(), 0.25, "{mode:?}");
    }
}

#[test]
fn what_is_behind_shows_through_the_holes_in_the_frame_that_uncovers_them() {
    let instances = [(0, placed([0.0; 3], 1.5)), (1, placed([0.0, 0.0, -1.0], 3.0)), (1, placed([0.0, 0.0, 1.0], 2.0))];
    let mut model = scenes::model([square(24), square(8)], instances, scenes::camera([0.5, 0.2, 2.0], [0.0; 3]));
    (model.materials[0], model.textures) = (masked(0.5), vec![stencil(8, |x, y| (x ^ y) & 1 == 0)]);
    let (mut rig, mut stage, mut jury) = (rig(), Stage::new(model), Jury::new([64, 64], 1e-3));
    jury.judge_still(&mut rig, &mut stage, "hidden");
    stage.remove(2);
    for case in ["uncovered", "as an occluder"] {
        let depth = jury.judge(&mut rig, &mut stage, case).remove(0).depth;
        let behind = depth.distances.iter().filter(|&&distance| distance > 2.7).count();
        assert!(
            depth.coverage() == 1.0 && (1700..2400).contains(&behind),
            "{case}: {behind} pixels show what is behind"
        );
    }
}

#[test]
fn rasterizers_agree_on_a_mask_that_passes_behind_the_camera() {
    let instance = placed([0.0; 3], 4.0) * glam::DAffine3::from_rotation_x(-std::f64::consts::FRAC_PI_2);
    let mut model = scenes::model([square(3)], [(0, instance)], scenes::camera([0.3, 1.0, 1.0], [0.0, 0.0, -0.5]));
    (model.materials[0], model.textures) = (masked(0.5), vec![stencil(16, |x, y| (x ^ y) & 1 == 0)]);
    let drawn = Jury::new([150, 100], 1e-3).judge(&mut rig(), &mut Stage::new(model), "floor");
    assert!((0.35..0.5).contains(&drawn[0].depth.coverage()));
}

#[test]
fn a_mask_keeps_its_coverage_however_small_it_gets() {
    let leaves = |x: u32, y: u32| {
        let cell = (x / 16 * 37 + y / 16 * 101) % 7;
        Vec2::new((x % 16) as f32 - 7.5, (y % 16) as f32 - 7.5).length() < 1.5 + cell as f32 * 0.9
    };
    let wires = |x: u32, y: u32| (x + y) % 16 < 2 || (x + 256 - y) % 16 < 2;
    let mut rig = rig();
    for (name, texture) in [("leaves", stencil(256, leaves)), ("wires", stencil(256, wires))] {
        let solid = texture.pixels.iter().skip(3).step_by(4).filter(|&&alpha| alpha > 0).count() as f32 / 65536.0;
        let mut stage = swatch::stage(square(16), masked(0.5), [texture]);
        // The picture spans this many copies of the texture.
        for copies in [0.31, 0.83, 1.9, 4.3, 11.7, 53.3, 401.9] {
            let transform = glam::Affine2::from_scale_angle_translation(Vec2::splat(copies), 0.3, Vec2::ZERO);
            let texture = Some(TextureRef { transform, ..stage.ids.textures[0].into() });
            stage
                .scene
                .set_material(stage.ids.materials[0], &Material { base_color_texture: texture, ..masked(0.5) })
                .unwrap();
            for mode in [Mode::ALL[0], Mode::ALL[4]] {
                let mut view = mode.view(&stage.camera, [96, 96], 0.0);
                let share = rig.draw(&mut stage.scene, &mut view).depth.coverage() as f32 / solid;
                assert!((0.9..1.1).contains(&share), "{name}, {copies} copies, {mode:?}: {share} of the coverage");
            }
        }
    }
}

#[test]
fn the_sun_shines_through_the_holes() {
    // The mask is solid on its left half, and stands outside the picture, where it shades the middle of the wall.
    let instances = [(0, placed([3.0, 0.0, 3.0], 0.5)), (1, placed([0.0; 3], 1.0))];
    let mut model = scenes::model([square(2), square(1)], instances, swatch::facing(5.0));
    (model.materials[0], model.textures) = (masked(0.5), vec![stencil(64, |x, _| x < 32)]);
    let (mut rig, mut stage) = (rig(), Stage::new(model));
    let (to_sun, dark) = (Vec3::new(1.0, 1e-3, 1.0), Environment::from_sky(Sky::Uniform(Vec3::ZERO)));
    stage.scene.set_environment(Environment { to_sun, sun: Vec3::splat(3.0), ..dark }).unwrap();
    for mode in [Mode::ALL[0], Mode::ALL[3], Mode::ALL[4]] {
        let mut view = mode.view(&stage.camera, [16, 16], 0.0);
        view.settings.picture.shadows = Some(Shadows { size: 256, ..Shadows::default() });
        let shown = rig.show(&mut stage, &mut view);
        assert_eq!([2, 5, 10, 13].map(|x| shown.at(x, 8).x > 100.0), [true, false, true, true], "{mode:?}");
    }
}
