//! The resolve: interpolation, normals, motion and the debug views.

use cairn_renderer::model::{Material, TextureRef};
use cairn_renderer::{DebugView, View};
use cairn_tests::scenes::{self, FOV, placed};
use cairn_tests::swatch::{self, painted, square};
use cairn_tests::{Mode, Rig, Stage, rig, shapes, view};
use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3, Vec4};

fn shown_as(normal: Vec3) -> Vec3 {
    (normal.normalize() + 1.0) * 127.5
}

#[test]
fn interpolation_is_perspective_correct_on_triangles_that_pass_behind_the_camera() {
    let mut floor = shapes::floor(1);
    floor.uvs[0] = floor.positions.iter().map(|at| Vec2::new(at.x, at.z) * 0.5 + 0.5).collect();
    let camera = scenes::camera([1.0, 1.0, 2.0], [1.0, 1.0, -1.0]);
    let shown =
        rig().inspect(&mut Stage::new(scenes::model([floor], [(0, placed([0.0; 3], 8.0))], camera)), DebugView::Uv, 32);
    for (x, y) in (0..32).flat_map(|x| (20..32).map(move |y| (x, y))) {
        let ray = (Vec2::new(x as f32, y as f32) - 15.5) / 16.0 * (FOV / 2.0).tan();
        let on_floor = Vec2::new(1.0 + ray.x / ray.y, 2.0 - 1.0 / ray.y);
        shown.assert(x, y, ((on_floor / 16.0 + 0.5) * 255.0).extend(0.0));
    }
}

#[test]
fn normals_stay_perpendicular_under_any_transform_and_face_the_side_that_shows() {
    let skew = DMat3::from_cols(DVec3::new(2.0, 0.3, 0.8), DVec3::new(0.2, 0.7, -0.4), DVec3::new(0.5, 0.1, 3.0));
    let scaled = |x, y, z| skew * DMat3::from_diagonal(DVec3::new(x, y, z));
    let mut rig = rig();
    // Unmirrored, mirrored in and out of the plane, flattened, and turned away.
    for matrix in [skew, scaled(-1.0, 1.0, 1.0), scaled(1.0, 1.0, -1.0), scaled(1.0, 1.0, 0.0), scaled(-1.0, 1.0, -1.0)]
    {
        for normals in [vec![], vec![Vec3::Z; 4]] {
            let mesh = cairn_renderer::Triangles { normals, ..square(1) };
            let mut stage = swatch::stage(mesh, Material { double_sided: true, ..Material::default() }, []);
            stage.place(0, DAffine3::from_mat3(matrix));
            rig.inspect(&mut stage, DebugView::Normals, 8).assert(
                4,
                4,
                shown_as(skew.x_axis.cross(skew.y_axis).as_vec3()),
            );
        }
    }
}

#[test]
fn smooth_normals_are_those_of_the_stretched_sphere() {
    let mut sphere = shapes::sphere(16);
    sphere.normals = sphere.positions.clone();
    let mut stage = swatch::stage(sphere, Material::default(), []);
    stage.place(0, DAffine3::from_scale(DVec3::new(-2.0, 1.0, 0.5)));
    let shown = rig().inspect(&mut stage, DebugView::Normals, 16);
    for (x, y) in [(2, 8), (8, 3), (13, 11)] {
        let on_sphere = Vec2::new((x as f32 - 7.5) / 16.0, (7.5 - y as f32) / 8.0);
        let on_sphere = on_sphere.extend((1.0 - on_sphere.length_squared()).sqrt());
        shown.assert(x, y, shown_as(on_sphere / Vec3::new(2.0, 1.0, 0.5)));
    }
}

#[test]
fn a_normal_map_leans_along_its_picture_with_or_without_tangents_however_that_is_mirrored() {
    let material = Material {
        normal_texture: Some(TextureRef::new(0)),
        normal_scale: 0.5,
        double_sided: true,
        ..Material::default()
    };
    let lean = Vec3::new(0.3, 0.1, 0.8);
    let mut rig = rig();
    for case in 0..16 {
        let [has_tangents, flips_u, mirrors, from_behind] = [1, 2, 4, 8].map(|bit| case & bit != 0);
        let sign = |negative| if negative { -1.0 } else { 1.0 };
        let mut mesh = square(1);
        mesh.normals = vec![Vec3::Z; 4];
        mesh.uvs[0].iter_mut().for_each(|uv| uv.x *= sign(flips_u));
        mesh.tangents = vec![Vec4::new(1.0, 0.0, 0.0, 1.0) * sign(flips_u); if has_tangents { 4 } else { 0 }];
        let mut stage = swatch::stage(mesh, material.clone(), [painted(1, |_, _| [204, 153, 230, 255])]);
        stage.place(0, DAffine3::from_scale(Vec3::new(sign(mirrors), 1.0, 1.0).as_dvec3()));
        stage.camera = swatch::facing((5.0 * sign(from_behind)).into());
        let expected = shown_as(lean * Vec3::new(sign(flips_u != mirrors), 1.0, 1.0) * sign(from_behind));
        let found = rig.inspect(&mut stage, DebugView::Normals, 4).at(1, 1);
        assert!(found.abs_diff_eq(expected, 2.0), "case {case:04b}: {found}, not {expected}");
    }
}

/// The motion at the middle and at the first pixel of a 9x9 view.
fn motion(Rig { renderer, gpu }: &mut Rig, stage: &mut Stage, view: &mut View) -> [Vec2; 2] {
    let mut frame = gpu.graph.begin_frame().unwrap();
    let outputs = renderer.draw(&mut frame, &mut stage.scene, view).unwrap();
    let ticket = frame.read_back_image(&outputs.motion).unwrap();
    frame.submit().unwrap();
    [40, 0].map(|pixel| bytemuck::cast_slice(ticket.wait().unwrap())[pixel])
}

#[test]
fn motion_follows_the_camera_and_the_instance_but_not_the_jitter() {
    let far = DVec3::splat(1e6);
    let mut stage =
        Stage::new(scenes::model([square(1)], [(0, placed(far, 1.0))], scenes::camera(far + 4.0 * DVec3::Z, far)));
    let (mut rig, mut view) = (rig(), view(&stage.camera, [9, 9]));
    let per_unit = 0.5 / (4.0 * (FOV / 2.0).tan());
    let mut expect = |stage: &mut Stage, view: &mut View, on_wall: Vec2| {
        view.camera.jitter = Vec2::new(0.3, -0.2) - view.camera.jitter;
        let [wall, sky] = motion(&mut rig, stage, view);
        assert!(wall.abs_diff_eq(on_wall * per_unit, 1e-5) && sky.length() < 1e-5, "{wall} and {sky}");
    };
    expect(&mut stage, &mut view, Vec2::ZERO);
    expect(&mut stage, &mut view, Vec2::ZERO);
    stage.place(0, placed(far + DVec3::new(0.1, 0.2, 0.0), 1.0));
    expect(&mut stage, &mut view, Vec2::new(-0.1, 0.2));
    view.camera.position.x += 0.3;
    expect(&mut stage, &mut view, Vec2::new(0.3, 0.0));
    expect(&mut stage, &mut view, Vec2::ZERO);

    view.camera.rotation = glam::DQuat::from_rotation_y(0.01);
    assert!(motion(&mut rig, &mut stage, &mut view)[1].x < -0.005, "the sky came from the left");
}

#[test]
fn debug_colours_tell_things_apart_and_hold_across_frames_and_rasterizers() {
    let instances = [-0.5, 0.5].map(|x| (0, placed([x, 0.0, 0.0], 0.5)));
    let mut stage = Stage::new(scenes::model([square(16)], instances, swatch::facing(5.0)));
    let mut rig = rig();
    for (debug, distinct) in [
        (DebugView::Materials, 1..=1),
        (DebugView::Lod, 1..=1),
        (DebugView::Instances, 2..=2),
        (DebugView::Meshlets, 10..=30),
        (DebugView::Triangles, 400..=1024),
    ] {
        let mut pictures = Vec::new();
        for mode in Mode::ALL {
            let mut view = mode.view(&stage.camera, [48, 48], 0.0);
            view.debug = debug;
            pictures.extend([(); 2].map(|()| rig.show(&mut stage, &mut view).colors));
        }
        assert!(pictures.iter().all(|picture| *picture == pictures[0]), "{debug:?} changes");
        let colors: std::collections::HashSet<_> =
            pictures[0][12 * 48..36 * 48].iter().map(|color| color.as_uvec3()).collect();
        assert!(distinct.contains(&colors.len()), "{debug:?} has {} colours", colors.len());
    }
}
