//! Blended surfaces, points and lines.

use cairn_renderer::DebugView;
use cairn_renderer::model::{AlphaMode, Material, ModelMesh, Point};
use cairn_tests::scenes::{self, placed};
use cairn_tests::swatch::{self, square, srgb};
use cairn_tests::{Mode, Stage, rig, view};
use glam::{DAffine3, Vec3, Vec4};

fn glass(color: Vec4) -> Material {
    let alpha_mode = if color.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
    Material { base_color: color, alpha_mode, unlit: true, double_sided: true, ..Material::default() }
}

/// Squares of these colours at these places along Z.
fn panes(panes: &[(f64, Vec4)]) -> Stage {
    let instances = (0..).zip(panes).map(|(mesh, pane)| (mesh, placed([0.0, 0.0, pane.0], 1.0)));
    let mut model =
        scenes::model((0..panes.len()).map(|index| square([1, 3, 16][index % 3])), instances, swatch::facing(5.0));
    model.materials = panes.iter().map(|pane| glass(pane.1)).collect();
    Stage::new(model)
}

/// What shows from a side, by painting from the back.
fn painted_over(panes: &[(f64, Vec4)], side: f64) -> Vec3 {
    let mut sorted = panes.to_vec();
    sorted.sort_by(|a, b| (a.0 * side).total_cmp(&(b.0 * side)));
    srgb(sorted.iter().fold(Vec3::ZERO, |behind, (_, color)| behind.lerp(color.truncate(), color.w)))
}

#[test]
fn layers_blend_in_the_order_of_their_depth_from_either_side() {
    let color = |index: u32| {
        Vec4::new((index % 2) as f32, (index % 3) as f32 / 2.0, (index % 5) as f32 / 4.0, 0.1 + 0.02 * index as f32)
    };
    let mut list: Vec<_> = (0..21).map(|index| (f64::from(index * 8 % 21) / 10.0 - 1.0, color(index))).collect();
    list.push((-0.65, Vec4::new(0.9, 0.4, 0.1, 1.0)));
    let (mut rig, mut stage) = (rig(), panes(&list));
    for (side, layers) in [(1.0, 17), (-1.0, 4)] {
        for mode in Mode::ALL {
            let shown = rig.show(&mut stage, &mut mode.view(&swatch::facing(5.0 * side), [56, 56], 0.0));
            // Also along the edges that triangles share.
            let expected = painted_over(&list, side);
            (0..56 * 56).for_each(|at| shown.assert(at % 56, at / 56, expected));
            assert_eq!(shown.stats.translucent_fragments, 56 * 56 * layers);
        }
    }
}

#[test]
fn panes_that_cross_are_ordered_at_each_pixel() {
    let (red, blue, black) = (Vec4::new(1.0, 0.0, 0.0, 0.9), Vec4::new(0.0, 0.0, 1.0, 0.9), (-3.0, Vec4::W));
    let mut stage = panes(&[(0.0, red), (0.0, blue), black]);
    stage.place(1, DAffine3::from_rotation_y(0.3));
    let shown = rig().inspect(&mut stage, DebugView::Shaded, 8);
    shown.assert(1, 4, painted_over(&[black, (0.0, red), (1.0, blue)], 1.0));
    shown.assert(6, 4, painted_over(&[black, (1.0, red), (0.0, blue)], 1.0));
}

#[test]
fn of_panes_in_one_plane_the_later_material_is_in_front() {
    let list = [(-1.0, Vec4::W), (0.0, Vec4::new(1.0, 0.0, 0.0, 0.8)), (0.0, Vec4::new(0.0, 1.0, 0.0, 0.8))];
    rig().inspect(&mut panes(&list), DebugView::Shaded, 4).assert(1, 2, painted_over(&list, 1.0));
}

#[test]
fn a_still_of_more_layers_than_fit_at_first_has_them_all() {
    let mut list: Vec<_> = (0..70).map(|index| (f64::from(index) / 50.0, Vec4::new(0.2, 0.9, 0.5, 0.02))).collect();
    list.push((-1.0, Vec4::new(1.0, 0.0, 0.0, 1.0)));
    let (mut rig, mut stage) = (rig(), panes(&list));
    let mut view = view(&stage.camera, [64, 64]);
    assert!(rig.draw(&mut stage.scene, &mut view).stats.overflowed_fragments > 0);

    let shown = rig.inspect(&mut stage, DebugView::Shaded, 64);
    assert_eq!((shown.stats.translucent_fragments, shown.stats.overflowed_fragments), (70 * 64 * 64, 0));
    (0..64).for_each(|at| shown.assert(at, at, painted_over(&list, 1.0)));

    view.settings.limits.translucent_fragments = 1000;
    assert_eq!(rig.show(&mut stage, &mut view).stats.overflowed_fragments, 70 * 64 * 64 - 1000);
}

#[test]
fn a_frame_that_runs_out_of_room_for_fragments_still_has_every_layer() {
    let color = |index: u32| Vec4::new((index % 2) as f32, (index % 3) as f32 / 2.0, 0.5, 0.15);
    let mut list: Vec<_> = (0..12).map(|index| (f64::from(index) / 10.0, color(index))).collect();
    list.push((-1.0, Vec4::W));
    let (mut rig, mut stage) = (rig(), panes(&list));
    for (mode, excess) in Mode::ALL.into_iter().zip([1.2, 2.0, 5.0, 20.0, 60.0]) {
        let mut view = mode.view(&stage.camera, [64, 64], 0.0);
        view.settings.limits.translucent_fragments = (12.0 * 64.0 * 64.0 / excess) as u32;
        let shown = rig.show(&mut stage, &mut view);
        assert!(shown.stats.overflowed_fragments > 0);
        (0..64 * 64).for_each(|at| shown.assert(at % 64, at / 64, painted_over(&list, 1.0)));
    }
}

#[test]
fn a_blended_surface_of_full_alpha_is_lit_like_an_opaque_one() {
    let mut rig = rig();
    let [opaque, blended] = [AlphaMode::Opaque, AlphaMode::Blend].map(|alpha_mode| {
        let material =
            Material { base_color: Vec4::new(0.6, 0.3, 0.1, 1.0), roughness: 0.6, alpha_mode, ..Material::default() };
        rig.inspect(&mut swatch::stage(square(1), material, []), DebugView::Shaded, 4)
    });
    assert!(opaque.at(1, 1).x > opaque.at(1, 1).z + 20.0);
    blended.assert(1, 1, opaque.at(1, 1));
}

#[test]
fn points_and_lines_follow_their_instances_and_hide_behind_surfaces() {
    // In a picture of 16 pixels, the centre of pixel n is at (n - 7.5) / 8.
    let at = |x: f32, y: f32, z, color| Point { position: Vec3::new((x - 7.5) / 8.0, (7.5 - y) / 8.0, z), color };
    let (red, green) = ([200, 10, 10, 255], [10, 200, 10, 255]);
    let mut model = scenes::model([square(1)], [(0, DAffine3::IDENTITY), (1, DAffine3::IDENTITY)], swatch::facing(5.0));
    model.materials[0] = glass(Vec4::W);
    model.meshes.push(ModelMesh {
        points: vec![at(2.0, 2.0, 1.0, red), at(4.0, 2.0, -1.0, red), at(6.0, 2.0, 1.0, [255, 255, 255, 64])],
        lines: vec![[at(0.0, 5.0, 1.0, green), at(15.0, 5.0, -1.0, green)]],
        ..ModelMesh::default()
    });
    let (mut rig, mut stage) = (rig(), Stage::new(model));
    let mut expect_rows = |stage: &mut Stage, offsets: &[u32]| {
        let shown = rig.inspect(stage, DebugView::Shaded, 16);
        for offset in offsets {
            shown.assert(2, 2 + offset, [200.0, 10.0, 10.0]);
            shown.assert(4, 2 + offset, [0.0; 3]);
            shown.assert(6, 2 + offset, srgb([0.25; 3]));
            (1..8).for_each(|x| shown.assert(x, 5 + offset, [10.0, 200.0, 10.0]));
        }
        assert_eq!(shown.colors.iter().filter(|color| color.length() > 0.0).count() / 9, offsets.len());
    };
    expect_rows(&mut stage, &[0]);
    stage.add(1, placed([0.0, -1.0, 0.0], 1.0));
    expect_rows(&mut stage, &[0, 8]);
    stage.place(2, placed([0.0, -0.75, 0.0], 1.0));
    stage.remove(1);
    expect_rows(&mut stage, &[6]);
}

#[test]
fn of_a_dense_cloud_each_pixel_shows_its_nearest_point_unless_a_surface_hides_it() {
    // Three sheets, of which the second is nearest. They slope through a black wall at z = 0.
    let point = |index: u32| {
        let (x, y, sheet) = (index % 16, index / 16 % 16, index / 256);
        let at = (glam::uvec2(x, 15 - y).as_vec2() - 7.5) / 8.0;
        Point {
            position: at.extend(at.y - [0.02, 0.0, 0.01][sheet as usize]),
            color: [16 * x as u8, 16 * y as u8, 100 * sheet as u8, 255],
        }
    };
    let mut model = panes(&[(0.0, Vec4::W)]).model;
    model.meshes[0].points = (0..3 * 256).map(point).collect();
    let (mut rig, mut stage) = (rig(), Stage::new(model));
    for mode in [Mode::ALL[0], Mode::ALL[4]] {
        let shown = rig.show(&mut stage, &mut mode.view(&swatch::facing(5.0), [16, 16], 0.0));
        for (x, y) in (0..256).map(|at| (at % 16, at / 16)) {
            shown.assert(x, y, if y < 8 { [16.0 * x as f32, 16.0 * y as f32, 100.0] } else { [0.0; 3] });
        }
        assert!((shown.distances[0] - (5.0 - 7.5 / 8.0)).abs() < 1e-3);
    }
}
