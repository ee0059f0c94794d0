//! Files from outside, all the way to pixels: the public models in `CAIRN_CORPUS`, and damaged ones.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use cairn_import::Options;
use cairn_renderer::model::{AlphaMode, Bounds, Camera, Model, Point, Projection, TextureRef};
use cairn_renderer::{BuildOptions, Mesh, Scene};
use cairn_tests::{Drawn, Mode, Rig, rig, scenes, shapes, swatch};
use glam::{DAffine3, DVec3, Vec3};
use rand::RngExt;

fn build(path: &Path) -> Result<Model<Mesh>, cairn_import::Error> {
    Ok(cairn_import::read(path, &Options::default())?.model.build(&BuildOptions::default(), |_| {}).unwrap())
}

fn scene(model: &Model<Mesh>) -> Result<Scene, cairn_renderer::Error> {
    let mut scene = Scene::new();
    scene.add_model(model).map(|_| scene)
}

/// From the front, above and to the right, so many radii from the middle.
fn looking_at(bounds: Bounds, radii: f64) -> Camera {
    let distance = radii * bounds.radius().max(1e-6);
    let camera = scenes::camera(DVec3::new(0.36, 0.48, 0.8), DVec3::ZERO);
    let projection = Projection::Perspective { fov_y: scenes::FOV, near: (distance * 1e-3) as f32 };
    Camera { position: bounds.center() + camera.position * distance, projection, ..camera }
}

/// Each distance is a multiple of the model's radius. The share of passing pixels grows with the picture, so the
/// quality rule is stricter here than at the size that it is stated for.
fn assert_simplifies_well(rig: &mut Rig, name: &str, model: &Model<Mesh>, scene: &mut Scene) {
    const SIZE: [u32; 2] = [480, 270];
    let mut draw = |radii, lod_error| {
        rig.draw(scene, &mut Mode::ALL[3].view(&looking_at(model.bounds().unwrap(), radii), SIZE, lod_error))
    };
    for radii in [0.7, 2.0, 8.0] {
        let quality = draw(radii, 1.0).depth.quality(&draw(radii, 0.0).depth, scenes::pixel_width(SIZE[1]));
        assert!(quality >= 0.995, "{name}: {quality} at {radii} radii");
    }
    let Drawn { stats, .. } = draw(300.0, 1.0);
    let is_few = stats.visible_meshlets <= 2 * model.instances.len() as u64;
    assert!(stats.drawn_triangles < model.placed_triangles() / 100 || is_few, "{name}: {stats}");
}

#[test]
fn every_corpus_model_draws_alike_on_both_paths_and_the_dense_ones_simplify_well() {
    let Some(folder) = env::var_os("CAIRN_CORPUS").map(PathBuf::from) else {
        // Straight to the stream, since the harness hides what a passing test prints.
        return std::io::stderr().write_all(b"Drawing the corpus DID NOT RUN: CAIRN_CORPUS is not set.\n").unwrap();
    };
    let models: BTreeMap<String, serde_json::Value> =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    assert!(models.keys().any(|name| name.starts_with("dense/")));
    for (name, expected) in models {
        let model = build(&folder.join(&name)).unwrap();
        let (mut rig, mut scene) = (rig(), scene(&model).unwrap());
        let camera = looking_at(model.bounds().unwrap(), 2.2);
        let drawn = rig.draw_all(&mut scene, &mut [0, 1].map(|mode| Mode::ALL[mode].view(&camera, [128, 96], 1.0)));
        drawn[0].depth.assert_agrees(&drawn[1].depth, &name);
        assert_eq!(drawn[0].stats.total_triangles, expected["triangles"], "{name}");
        assert!(drawn[0].depth.covered() > 100 || expected["triangles"] == 0, "{name} is not seen");
        if name.starts_with("dense/") {
            assert_simplifies_well(&mut rig, &name, &model, &mut scene);
        }
    }
}

/// Most damage to numbers leaves a valid file with wild values, which is what the shaders must survive.
#[test]
fn damaged_files_are_refused_or_drawn_without_a_fault() {
    let mut model = scenes::model([swatch::square(3)], [(0, DAffine3::IDENTITY)], swatch::facing(3.0));
    model.textures = vec![swatch::painted(2, |x, y| [200, 90, 9, (255 * x * y) as u8])];
    model.materials[0].base_color_texture = Some(TextureRef::new(0));
    model.materials[0].alpha_mode = AlphaMode::Mask { cutoff: 0.5 };
    model.meshes[0].lines = vec![[Vec3::X, Vec3::ONE].map(|position| Point { position, color: [255; 4] })];
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    cairn_import::write_glb(&model, path("a.glb")).unwrap();
    let corners = bytemuck::cast_slice(&[0f32, 0.0, 1.0, 0.5, 0.5, 0.5, 1.5, 0.5, 0.5, 0.5, 1.5, 0.5]);
    let ply = "ply\nformat binary_little_endian 1.0\nelement vertex 4\nproperty float x\nproperty float y\n\
               property float z\nelement face 1\nproperty list uchar uchar vertex_indices\nend_header\n";
    let files = [
        ("a.glb", fs::read(path("a.glb")).unwrap()),
        ("a.obj", b"v 1e01 0.5 0.5\nv 0.5 1e01 0.5\nv 0.5 0.5 1e01\nvn 1 1 1e01\nf 1//1 2 3\nl 1 2\np 3\n".to_vec()),
        ("a.ply", [ply.as_bytes(), corners, &[4, 0, 1, 2, 3]].concat()),
        ("a.stl", [&[0; 80][..], &[1, 0, 0, 0], corners, &[0, 0]].concat()),
    ];

    let (mut rig, random) = (rig(), &mut shapes::random(1));
    let mut views = [0, 3].map(|mode| Mode::ALL[mode].view(&model.cameras[0], [16, 16], 1.0));
    for (name, bytes) in files {
        let mut drawn = 0;
        for round in 0..40 {
            let mut bytes = bytes.clone();
            // The numbers are at the end.
            let at = bytes.len() - 1 - random.random_range(0..bytes.len() / 3).min(random.random_range(0..1000));
            bytes[at] =
                if bytes[at].is_ascii_digit() { random.random_range(b'0'..=b'9') } else { [0x7E, 0xFE, 1][round % 3] };
            fs::write(path(name), bytes).unwrap();
            let Ok(damaged) = build(&path(name)) else { continue };
            let Ok(mut scene) = scene(&damaged) else { continue };
            let framed = damaged.bounds().filter(|_| round % 2 == 0).map(|bounds| looking_at(bounds, 2.0));
            let camera = framed.unwrap_or_else(|| model.cameras[0].clone());
            views.iter_mut().for_each(|view| view.camera = (&camera).into());
            for Drawn { depth, stats } in rig.draw_all(&mut scene, &mut views) {
                assert!(depth.distances.iter().all(|&distance| distance > 0.0), "{name}, round {round}");
                assert!(stats.drawn_triangles <= damaged.placed_triangles(), "{name}, round {round}: {stats}");
            }
            drawn += 1;
        }
        assert!(drawn >= 5, "only {drawn} damaged copies of {name} reached the device");
    }
}
