//! What glTF files mean.

use std::f32::consts::FRAC_PI_2;

use cairn_import::Warning;
use cairn_meshlet::model::{AlphaMode, Filter, LightKind, Projection, Sampler, Wrap};
use glam::{DVec3, Mat4, Vec2, Vec3, Vec4};
use image::ImageFormat;
use serde_json::json;

use crate::fixtures::{FLOAT, Folder, Gltf, TRIANGLE, corners, model, surface};

#[test]
fn text_and_binary_files_read_the_same() {
    let gltf = Gltf::rich();
    assert_eq!(model("A.GLTF", format!("\u{feff}{}\r\n", gltf.text())), gltf.model());
}

#[test]
fn strips_fans_loops_and_points_are_unrolled() {
    let read = |mode: u32| {
        let mut gltf = Gltf::new(&[0.0, 1.0, 2.0, 3.0].map(|x| Vec3::new(x, x * x, 0.0)));
        gltf.primitive()["mode"] = mode.into();
        gltf.model().meshes.remove(0)
    };
    let ends = |mode| Vec::from_iter(read(mode).lines.as_flattened().iter().map(|end| end.position.x as u32));
    assert_eq!(read(0).points.len(), 4);
    assert_eq!(ends(1), [0, 1, 2, 3]);
    assert_eq!(ends(2), [0, 1, 1, 2, 2, 3, 3, 0]);
    assert_eq!(ends(3), [0, 1, 1, 2, 2, 3]);
    assert_eq!(read(4).surface.unwrap().indices, [0, 1, 2]);
    assert_eq!(read(5).surface.unwrap().indices, [0, 1, 2, 1, 3, 2]);
    assert_eq!(read(6).surface.unwrap().indices, [1, 2, 0, 2, 3, 0]);
}

#[test]
fn quantized_and_interleaved_attributes_are_decoded() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let rows = [[-32768i16, 0, 32767, 7], [0, -32767, 0, 7], [0, 0, 0, 7]];
    let positions = gltf.attribute("POSITION", &rows, 5122, "VEC3");
    let colors = gltf.attribute("COLOR_0", &[[255u8, 0, 51]; 3], 5121, "VEC3");
    gltf.json["bufferViews"][positions]["byteStride"] = 8.into();
    gltf.json["accessors"][colors]["normalized"] = true.into();
    assert_eq!(surface(&gltf.model()).positions[0], Vec3::new(-32768.0, 0.0, 32767.0));
    gltf.json["accessors"][positions]["normalized"] = true.into();
    let model = gltf.model();
    assert_eq!(surface(&model).positions, [Vec3::new(-1.0, 0.0, 1.0), Vec3::NEG_Y, Vec3::ZERO]);
    assert_eq!(surface(&model).colors, [Vec4::new(1.0, 0.0, 0.2, 1.0); 3]);
}

#[test]
fn a_sparse_accessor_without_a_view_starts_from_zeros() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let (places, values) = (gltf.view(&[1u16, 2]), gltf.view(&[Vec3::Z, Vec3::X]));
    let sparse =
        json!({"count": 2, "indices": {"bufferView": places, "componentType": 5123}, "values": {"bufferView": values}});
    gltf.json["accessors"][0] = json!({"componentType": FLOAT, "type": "VEC3", "count": 3, "sparse": sparse});
    assert_eq!(surface(&gltf.model()).positions, [Vec3::ZERO, Vec3::Z, Vec3::X]);
}

#[test]
fn meshopt_views_are_decompressed_and_filtered() {
    let mut gltf = Gltf::new(&[Vec3::ZERO; 3]);
    // Mantissa 3 and exponent -1.
    let words = [[0u32, 0, 0], [0xFF00_0003, 0, 0], [0, 0xFF00_0003, 0]];
    gltf.compress(0, "ATTRIBUTES", 12, &meshopt::encode_vertex_buffer(&words).unwrap());
    gltf.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"]["filter"] = "EXPONENTIAL".into();
    assert_eq!(surface(&gltf.model()).positions, TRIANGLE.map(|corner| corner * 1.5));
}

#[test]
fn primitives_that_share_an_array_keep_only_their_own_vertices() {
    let mut gltf = Gltf::new(&Vec::from_iter((0..3000).map(|x| Vec3::new(x as f32, (x % 2) as f32, 0.0))));
    let primitives = Vec::from_iter((0..1000u32).map(|triangle| {
        let indices = gltf.accessor(&[2, 0, 1].map(|corner| 3 * triangle + corner), 5125, "SCALAR");
        json!({"attributes": {"POSITION": 0}, "indices": indices, "material": triangle % 2})
    }));
    gltf.json["meshes"][0]["primitives"] = primitives.into();
    gltf.json["materials"] = json!([{}, {}]);
    let model = gltf.model();
    let mesh = surface(&model);
    assert_eq!(mesh.positions.len(), 3000);
    assert_eq!(
        Vec::from_iter(corners(mesh, &mesh.positions)[2997..].iter().map(|corner| corner.x)),
        [2999.0, 2997.0, 2998.0]
    );
    assert_eq!((&mesh.materials[996..], &model.meshes[0].materials[..]), (&[0, 1, 0, 1][..], &[0, 1][..]));
}

#[test]
fn a_primitive_without_normals_is_flat_beside_one_that_has_them() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.attribute("NORMAL", &[Vec3::X; 3], FLOAT, "VEC3");
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(json!({"attributes": {"POSITION": 0}}));
    let model = gltf.model();
    assert_eq!(corners(surface(&model), &surface(&model).normals), [[Vec3::X; 3], [Vec3::Z; 3]].concat());
}

#[test]
fn made_tangents_point_right_and_their_bitangents_up_the_image() {
    for mirror in [1.0, -1.0] {
        let mut gltf = Gltf::new(&TRIANGLE);
        gltf.attribute("TEXCOORD_0", &[[0f32, 1.0], [mirror, 1.0], [0.0, 0.0]], FLOAT, "VEC2");
        let image = gltf.embed(&[[128, 128, 255, 255]], ImageFormat::Png);
        gltf.material(json!({"normalTexture": {"index": 0}}), image);
        let model = gltf.model();
        let (normal, tangent) = (surface(&model).normals[0], surface(&model).tangents[0]);
        assert_eq!((tangent.truncate(), normal.cross(tangent.truncate()) * tangent.w), (Vec3::X * mirror, Vec3::Y));
    }
}

#[test]
fn a_material_keeps_its_factors_sampler_and_texture() {
    let model = Gltf::rich().model();
    let material = &model.materials[0];
    assert_eq!((material.metallic, material.roughness, material.normal_scale), (0.25, 1.0, 2.0));
    assert_eq!((material.emissive, material.alpha_mode), (Vec3::new(4.0, 2.0, 0.0), AlphaMode::Mask { cutoff: 0.5 }));
    let (mag_filter, min_filter, mip_filter) = (Filter::Nearest, Filter::Linear, Some(Filter::Nearest));
    let sampler = Sampler { mag_filter, min_filter, mip_filter, wrap: [Wrap::Clamp, Wrap::Mirror] };
    assert_eq!(material.base_color_texture.unwrap().sampler, sampler);
    assert_eq!(model.textures.len(), 1);
    assert_eq!(*model.textures[0].pixels, [128, 128, 255, 255, 9, 99, 199, 0]);
}

#[test]
fn a_texture_transform_scales_turns_and_shifts_any_uv_set() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.attribute("TEXCOORD_3", &[Vec2::new(0.25, 0.75); 3], FLOAT, "VEC2");
    let transform = json!({"offset": [0, 1], "rotation": FRAC_PI_2, "scale": [0.5, 1], "texCoord": 3});
    let image = gltf.embed(&[[1, 2, 3, 4]], ImageFormat::WebP);
    gltf.material(json!({"emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}}}), image);
    let model = gltf.model();
    let usage = model.materials[0].emissive_texture.unwrap();
    assert!(usage.transform.transform_point2(Vec2::X).abs_diff_eq(Vec2::new(0.0, 0.5), 1e-6));
    assert_eq!(surface(&model).uvs[usize::from(usage.uv_set)][0], Vec2::new(0.25, 0.75));
    assert_eq!(*model.textures[0].pixels, [1, 2, 3, 4]);
}

#[test]
fn a_deep_tree_far_from_the_origin_keeps_its_precision() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let mut nodes =
        Vec::from_iter((1..=50_000).map(|child| json!({"children": [child], "translation": [0.001, 0, 0]})));
    nodes.push(json!({"mesh": 0, "translation": [1e9, 0, 0]}));
    gltf.json["nodes"] = nodes.into();
    assert!((gltf.model().bounds().unwrap().min.x - (1e9 + 50.0)).abs() < 1e-6);
}

#[test]
fn only_the_visible_nodes_of_the_default_scene_are_placed() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["nodes"] = json!([
        {"mesh": 0},
        {"mesh": 0, "translation": [5, 0, 0], "children": [2]},
        {"children": [3], "extensions": {"KHR_node_visibility": {"visible": false}}},
        {"mesh": 0},
    ]);
    gltf.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [1]}]);
    gltf.json["scene"] = 1.into();
    let model = gltf.model();
    assert_eq!((model.placed_triangles(), model.instances[0].transform.translation.x), (1, 5.0));
}

#[test]
fn cameras_and_lights_follow_their_nodes() {
    let mut gltf = Gltf::rich();
    let model = gltf.model();
    let (camera, light) = (&model.cameras[0], model.lights[0]);
    assert_eq!((&*camera.name, camera.projection), ("side", Projection::Perspective { fov_y: 1.0, near: 0.5 }));
    assert_eq!((camera.position, camera.rotation * DVec3::NEG_Z), (DVec3::new(1.0, 2.0, 3.0), DVec3::Z));
    assert_eq!(
        (light.position, light.direction, light.intensity, light.range),
        (camera.position, Vec3::Z, 7.0, Some(9.0))
    );
    assert_eq!(light.kind, LightKind::Spot { inner_angle: 0.0, outer_angle: FRAC_PI_2 / 2.0 });
    gltf.json["cameras"] = json!([{"orthographic": {"xmag": 1, "ymag": 2, "znear": 0, "zfar": 9}}]);
    assert_eq!(gltf.model().cameras[0].projection, Projection::Orthographic { height: 4.0, near: 0.0, far: 9.0 });
}

#[test]
fn animation_moves_descendants_by_each_interpolation_and_loops() {
    let x_at = |interpolation: &str, values: &[f32], seconds: f64| {
        let mut gltf = Gltf::new(&TRIANGLE);
        let times = gltf.accessor(&[0f32, 2.0], FLOAT, "SCALAR");
        let values = gltf.accessor(&Vec::from_iter(values.iter().map(|&x| Vec3::X * x)), FLOAT, "VEC3");
        gltf.json["nodes"] = json!([
            {"children": [1], "scale": [10, 10, 10], "mesh": 0},
            {"children": [2]},
            {"mesh": 0, "translation": [100, 0, 0]},
        ]);
        let animation = |interpolation| {
            json!({
                "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
                "samplers": [{"input": times, "output": values, "interpolation": interpolation}],
            })
        };
        gltf.json["animations"] = json!([animation(interpolation), animation("STEP")]);
        let model = gltf.model();
        let [(instance, transform)] = Vec::from_iter(model.animation.pose(seconds))[..] else {
            panic!("not one mover")
        };
        assert!(instance == 1 && model.instances[1].dynamic && !model.instances[0].dynamic);
        transform.translation.x
    };
    assert_eq!(x_at("STEP", &[1.0, 5.0], 1.5), 1010.0);
    assert_eq!(x_at("LINEAR", &[1.0, 5.0], 2.5), 1020.0);
    // The curve t³, whose slopes at 0 and 2 are 0 and 12.
    assert_eq!(x_at("CUBICSPLINE", &[9.0, 0.0, 0.0, 12.0, 8.0, 9.0], 0.5), 1001.25);
}

#[test]
fn rotations_take_the_shorter_arc_at_an_even_pace() {
    let mut gltf = Gltf::new(&TRIANGLE);
    let times = gltf.accessor(&[0f32, 3.0], FLOAT, "SCALAR");
    let values = gltf.accessor(&[glam::Quat::IDENTITY, -glam::Quat::from_rotation_z(FRAC_PI_2)], FLOAT, "VEC4");
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": "rotation"}});
    gltf.json["animations"] = json!([{"channels": [channel], "samplers": [{"input": times, "output": values}]}]);
    let (_, transform) = gltf.model().animation.pose(1.0).next().unwrap();
    assert!(transform.x_axis.abs_diff_eq(DVec3::new(0.75f64.sqrt(), 0.5, 0.0), 1e-6));
}

#[test]
fn morphs_and_skins_show_in_their_default_pose_with_a_notice_if_animated() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.attribute("JOINTS_0", &[[0u8; 4]; 3], 5121, "VEC4");
    gltf.attribute("WEIGHTS_0", &[Vec4::X; 3], FLOAT, "VEC4");
    let offsets = gltf.accessor(&[Vec3::Z; 3], FLOAT, "VEC3");
    let matrices = gltf.accessor(&[Mat4::from_translation(Vec3::NEG_X)], FLOAT, "MAT4");
    gltf.primitive()["targets"] = json!([{"POSITION": offsets}]);
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    gltf.json["skins"] = json!([{"joints": [1], "inverseBindMatrices": matrices}]);
    gltf.json["nodes"] = json!([{"mesh": 0, "skin": 0, "translation": [64, 0, 0]}, {"scale": [2, 2, 2]}]);
    let bounds = gltf.model().bounds().unwrap();
    assert_eq!((bounds.min, bounds.max), (DVec3::new(-2.0, 0.0, 1.0), DVec3::new(0.0, 2.0, 1.0)));

    let times = gltf.accessor(&[0f32, 1.0, 2.0], FLOAT, "SCALAR");
    let channel = json!({"sampler": 0, "target": {"node": 1, "path": "translation"}});
    gltf.json["animations"] = json!([{"channels": [channel], "samplers": [{"input": times, "output": 0}]}]);
    assert_eq!(Folder::new().read("a.glb", gltf.glb()).unwrap().warnings, [Warning::DefaultPose]);
}

#[test]
fn an_optional_extension_that_is_not_drawn_gets_one_warning() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["extensionsUsed"] = json!(["KHR_materials_sheen", "KHR_materials_unlit", "KHR_materials_sheen"]);
    let warnings = Folder::new().read("a.glb", gltf.glb()).unwrap().warnings;
    assert_eq!(warnings, [Warning::NotDrawn("KHR_materials_sheen".into())]);
}

#[test]
fn turning_z_up_takes_animation_cameras_and_lights_along() {
    let before = Gltf::rich().model();
    let mut after = before.clone();
    after.turn_z_up_to_y_up();
    let turned = |point: DVec3| DVec3::new(point.x, point.z, -point.y);
    let marks = |model: &cairn_meshlet::model::Model<_>| {
        let (camera, light, (_, moved)) =
            (&model.cameras[0], model.lights[0], model.animation.pose(1.5).next().unwrap());
        let corners = [model.instances[0].transform, moved].map(|transform| transform.transform_point3(DVec3::ONE));
        [corners, [camera.position, camera.rotation * DVec3::Y], [light.position, light.direction.into()]].concat()
    };
    assert!(marks(&after).iter().zip(marks(&before)).all(|(after, before)| after.abs_diff_eq(turned(before), 1e-9)));
}

#[test]
fn integers_may_look_like_decimals_and_the_last_of_two_keys_counts() {
    let gltf = Gltf::rich();
    for (plain, other) in [
        (r#""count":4"#, r#""count":4.0"#),
        (r#""componentType":5126"#, r#""componentType":5.126e3"#),
        (r#""children":[1,2,3]"#, r#""children":[1.0,2.0,3.0]"#),
        (r#""mode":2"#, r#""mode":1,"mode":2"#),
        (r#""camera":0"#, r#""camera":0,"children":null"#),
    ] {
        assert!(gltf.text().contains(plain), "{plain}");
        assert_eq!(model("a.gltf", gltf.text().replace(plain, other)), gltf.model(), "{other}");
    }
    let error = Folder::new().read("a.gltf", gltf.text().replace(r#""count":4"#, r#""count":4.5"#)).unwrap_err();
    assert!(error.to_string().contains("4.5"), "{error}");
}

#[test]
fn a_later_minor_version_is_read_unless_the_file_needs_it() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.json["asset"] = json!({"version": "2.3", "minVersion": "2.0"});
    assert_eq!(gltf.model().placed_triangles(), 1);
    gltf.json["asset"]["minVersion"] = "2.1".into();
    let error = Folder::new().read("a.glb", gltf.glb()).unwrap_err();
    assert!(error.to_string().contains(r#"glTF version "2.1""#), "{error}");
}

#[test]
fn a_hidden_node_keeps_its_camera_and_loses_its_light() {
    let mut gltf = Gltf::rich();
    gltf.json["nodes"][0]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
    let model = Folder::new().read("a.glb", gltf.glb()).unwrap().model;
    assert_eq!((model.cameras.len(), model.lights.len(), model.instances.len()), (1, 0, 0));
}

#[test]
fn points_add_their_emission_and_obey_their_mask() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.attribute("COLOR_0", &[0.4f32, 0.5, 0.6].map(|alpha| [1.0, 0.0, 0.0, alpha]), FLOAT, "VEC4");
    gltf.primitive()["mode"] = 0.into();
    gltf.material(json!({"emissiveFactor": [0, 0, 1], "alphaMode": "MASK"}), json!({}));
    let colors = Vec::from_iter(gltf.model().meshes[0].points.iter().map(|point| point.color));
    assert_eq!(colors, [[255, 0, 255, 0], [255, 0, 255, 255], [255, 0, 255, 255]]);
}

#[test]
fn a_material_whose_alpha_is_one_everywhere_is_opaque() {
    let mode = |name: &str, cutoff: f32, [factor, vertex]: [f32; 2], texel: u8| {
        let mut gltf = Gltf::new(&TRIANGLE);
        gltf.attribute("COLOR_0", &[1.0, 1.0, vertex].map(|alpha| [1.0, 1.0, 1.0, alpha]), FLOAT, "VEC4");
        let image = gltf.embed(&[[255; 4], [9, 9, 9, texel]], ImageFormat::Png);
        let color = json!({"baseColorFactor": [1, 1, 1, factor], "baseColorTexture": {"index": 0}});
        gltf.material(json!({"pbrMetallicRoughness": color, "alphaMode": name, "alphaCutoff": cutoff}), image);
        gltf.model().materials[0].alpha_mode
    };
    for (name, kept) in [("BLEND", AlphaMode::Blend), ("MASK", AlphaMode::Mask { cutoff: 1.0 })] {
        assert_eq!(mode(name, 1.0, [1.0, 1.0], 255), AlphaMode::Opaque);
        assert_eq!(mode(name, 1.0, [0.9, 1.0], 255), kept);
        assert_eq!(mode(name, 1.0, [1.0, 0.9], 255), kept);
        assert_eq!(mode(name, 1.0, [1.0, 1.0], 254), kept);
    }
    assert_eq!(mode("MASK", 1.5, [1.0, 1.0], 255), AlphaMode::Mask { cutoff: 1.5 });
}
