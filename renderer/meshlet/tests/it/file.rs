//! Baked files: whole, damaged, and changing while open.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use cairn_meshlet::model::{Camera, Instance, Material, Model, ModelMesh, Point, Texture, TextureRef};
use cairn_meshlet::{BuildOptions, Error, Mesh, Triangles, Writer};
use glam::{DAffine3, DVec3, Vec3};
use tempfile::TempDir;

use crate::shapes::{self, Random};

fn source(scale: u32) -> Model<Triangles> {
    let mut vast = shapes::rock(2, 4 * scale as i32);
    vast.positions[0] *= 1e7;
    let surfaces = [
        shapes::torus(12 * scale, 6 * scale, 3),
        vast,
        shapes::rubble(1, 8),
        shapes::tangle(1, 90),
        Triangles::default(),
    ];
    let mut meshes: Vec<_> = surfaces.into_iter().map(|surface| ModelMesh::new("mesh", surface, vec![0; 5])).collect();
    meshes.push(ModelMesh { points: vec![Point::default()], ..ModelMesh::default() });
    let turn = DAffine3::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.7);
    Model {
        instances: vec![Instance::new(0, turn), Instance::new(2, turn * turn), Instance::new(5, turn)],
        materials: vec![Material { base_color_texture: Some(TextureRef::new(0)), ..Material::default() }],
        textures: vec![Texture::new(2, 1, vec![1, 2, 3, 4, 5, 6, 7, 8])],
        cameras: vec![Camera::default()],
        meshes,
        ..Model::default()
    }
}

fn baked(model: Model<Triangles>) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("model.cairn");
    model.bake(&path, &BuildOptions::default(), |_| {}).unwrap();
    (folder, path)
}

/// A model with each mesh spelled out, so that it can be compared.
fn contents(model: Model<Mesh>) -> Result<Model<impl PartialEq + std::fmt::Debug>, Error> {
    let spell = |mesh: Mesh| {
        let meshlets = (0..mesh.groups().len()).map(|group| Ok((mesh.block(group)?.to_vec(), mesh.meshlets(group)?)));
        Ok((format!("{mesh:?}"), mesh.bounds(), mesh.groups().to_vec(), meshlets.collect::<Result<Vec<_>, Error>>()?))
    };
    model.try_map_meshes(|meshes| meshes.into_iter().map(|mesh| mesh.try_map_surface(spell)).collect())
}

fn read_all(path: &Path) -> Result<(), Error> {
    let model = Model::open(path)?;
    model.bounds();
    contents(model).map(drop)
}

#[test]
fn a_file_gives_back_exactly_what_was_saved() {
    for (max_vertices, max_triangles) in [(64, 124), (256, 256), (3, 1)] {
        let built = source(6).build(&BuildOptions { max_vertices, max_triangles }, |_| {}).unwrap();
        let folder = TempDir::new().unwrap();
        built.save(folder.path().join("saved")).unwrap();
        assert!(contents(Model::open(folder.path().join("saved")).unwrap()).unwrap() == contents(built).unwrap());
    }
}

#[test]
fn baking_and_saving_again_give_the_same_bytes() {
    let (_folder, path) = baked(source(5));
    let bytes = fs::read(&path).unwrap();
    Model::open(&path).unwrap().save(&path).unwrap();
    assert!(fs::read(&path).unwrap() == bytes);
    let (_other, other) = baked(source(5));
    assert!(fs::read(other).unwrap() == bytes);
}

#[test]
fn a_baked_model_measures_as_its_source_does() {
    let (_folder, path) = baked(source(12));
    let (source, opened) = (source(12), Model::open(path).unwrap());
    assert_eq!(opened.placed_triangles(), source.placed_triangles());
    let (found, expected) = (opened.bounds().unwrap(), source.bounds().unwrap());
    assert!(found.min.abs_diff_eq(expected.min, 5e-5) && found.max.abs_diff_eq(expected.max, 5e-5));
}

#[test]
fn a_rough_scan_takes_under_14_bytes_a_triangle_in_memory_and_9_on_disk() {
    let meshes = vec![ModelMesh::new("", shapes::rock(1, 130), vec![0])];
    let (_folder, path) = baked(Model { meshes, materials: vec![Material::default()], ..Model::default() });
    let mesh = Model::open(&path).unwrap().meshes.remove(0).surface.unwrap();
    assert!(mesh.groups().iter().map(|group| group.block_size).sum::<u32>() < 14 * mesh.triangle_count());
    assert!(path.metadata().unwrap().len() < 9 * u64::from(mesh.triangle_count()));
}

#[test]
fn progress_is_reported_within_one_mesh_and_ends_at_one() {
    let model = Model { meshes: vec![ModelMesh::new("", shapes::rock(1, 40), vec![0])], ..Model::default() };
    let seen = Mutex::new(Vec::new());
    model.build(&BuildOptions::default(), |share| seen.lock().unwrap().push(share)).unwrap();
    let seen = seen.into_inner().unwrap();
    assert!(seen.iter().any(|share| (0.4..0.8).contains(share)) && seen.last() == Some(&1.0));
}

#[test]
fn a_failed_bake_names_the_mesh_and_leaves_the_old_file_alone() {
    let (folder, path) = baked(source(1));
    let old = fs::read(&path).unwrap();
    let (mut bad_mesh, mut bad_instance) = (source(2), source(2));
    bad_mesh.meshes[2].surface.as_mut().unwrap().positions[0] = Vec3::NAN;
    bad_instance.instances[0].mesh = 99;
    let bake = |model: Model<Triangles>| model.bake(&path, &BuildOptions::default(), |_| {});
    assert!(matches!(bake(bad_mesh), Err(Error::InMesh { index: 2, .. })));
    assert!(matches!(bake(bad_instance), Err(Error::Inconsistent(_))));
    assert!(fs::read(&path).unwrap() == old);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert!(matches!(Writer::create(&folder), Err(Error::Io(_))));
    assert!(matches!(Model::open(&folder), Err(Error::NotAFile)));
}

#[test]
fn any_change_or_cut_is_an_error() {
    let (_folder, path) = baked(source(1));
    let (whole, mut random) = (fs::read(&path).unwrap(), Random::new(1));
    for round in 0..400 {
        let (mut bytes, at) = (whole.clone(), if round < 80 { round / 2 } else { random.below(whole.len()) });
        if round % 2 == 0 {
            bytes[at] ^= 1 << random.below(8);
        } else {
            bytes.truncate(at);
        }
        fs::write(&path, bytes).unwrap();
        assert!(read_all(&path).is_err(), "round {round} at {at}");
    }
}

#[test]
fn a_file_that_changes_while_open_fails_to_read_and_one_that_is_replaced_does_not() {
    let (_folder, path) = baked(source(3));
    let (_other, other) = baked(source(4));
    let opened = Model::open(&path).unwrap();
    let kept = fs::read(&path).unwrap();
    fs::write(&path, fs::read(&other).unwrap()).unwrap();
    assert!(matches!(contents(opened.clone()), Err(Error::Damaged)));
    fs::write(&path, &kept[..100]).unwrap();
    assert!(matches!(contents(opened.clone()), Err(Error::Truncated)));
    fs::write(&path, &kept).unwrap();
    source(1).bake(&path, &BuildOptions::default(), |_| {}).unwrap();
    assert!(contents(opened).is_ok());
}
