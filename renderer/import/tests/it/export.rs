//! A written GLB file reads back as the model that it was written from.

use cairn_import::{Options, read, write_glb};
use cairn_meshlet::{
    Triangles,
    model::{Instance, Model},
};
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec4};

use crate::fixtures::{Folder, Gltf, ROOF_OBJ, model};

fn round_trip(model: &Model<Triangles>) -> Model<Triangles> {
    let folder = Folder::new();
    write_glb(model, folder.path("a.glb")).unwrap();
    read(folder.path("a.glb"), &Options::default()).unwrap().model
}

#[test]
fn geometry_materials_lights_and_cameras_survive() {
    let mut before = Gltf::rich().model();
    before.instances[0].transform.matrix3 = DMat3::from_cols(DVec3::X, DVec3::ONE, DVec3::Z);
    let after = round_trip(&before);
    assert_eq!((&after.textures, &after.cameras), (&before.textures, &before.cameras));
    assert_eq!(after.instances.len(), before.instances.len());
    for (after, before) in after.instances.iter().zip(&before.instances) {
        assert!(after.transform.abs_diff_eq(before.transform, 1e-6));
    }
    for (after, before) in after.meshes.iter().zip(&before.meshes) {
        assert_eq!(after.lines, before.lines);
        let [after, before] = [after, before].map(|mesh| mesh.surface.as_ref().unwrap());
        assert_eq!((&after.positions, &after.indices), (&before.positions, &before.indices));
        assert_eq!((&after.uvs, &after.colors), (&before.uvs, &before.colors));
    }
    let (mut material, mut light) = (after.materials[0].clone(), after.lights[0]);
    let (usage, transform) =
        (material.base_color_texture.as_mut().unwrap(), before.materials[0].textures()[0].unwrap().transform);
    assert!(
        usage.transform.abs_diff_eq(transform, 1e-5) && light.direction.abs_diff_eq(before.lights[0].direction, 1e-5)
    );
    (usage.transform, light.direction) = (transform, before.lights[0].direction);
    assert_eq!((&material, light), (&before.materials[0], before.lights[0]));
}

#[test]
fn a_tinted_material_takes_the_mean_tint_of_its_instances() {
    let mut roof = model("a.obj", ROOF_OBJ);
    (roof.materials[0].tinted, roof.materials[0].base_color) = (true, Vec4::ONE);
    roof.instances.push(roof.instances[0]);
    roof.instances[0].tint = [255, 0, 0, 255];
    assert_eq!(round_trip(&roof).materials[0].base_color, Vec4::new(1.0, 0.5, 0.5, 1.0));
}

#[test]
fn a_failed_export_leaves_the_old_file_and_nothing_else() {
    let (folder, mut roof) = (Folder::new(), model("a.obj", ROOF_OBJ));
    let path = folder.write("a.glb", "old");
    folder.write("taken.glb/by a folder", "");
    assert!(write_glb(&roof, folder.path("taken.glb")).is_err());
    roof.meshes[0].materials.clear();
    assert!(write_glb(&roof, &path).is_err());
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn the_bounds_of_turned_instances_are_those_of_their_vertices() {
    let wobble = |seed: usize| DVec3::from([1.1, 2.3, 3.7].map(|rate| (seed as f64 * rate).sin()));
    let mut model = Gltf::new(&Vec::from_iter((0..900).map(|seed| wobble(seed).as_vec3()))).model();
    let placed =
        |seed| DAffine3::from_rotation_translation(DQuat::from_scaled_axis(wobble(seed)), wobble(seed + 1) * 0.1);
    model.instances = (0..50).map(|seed| Instance::new(0, placed(seed))).collect();
    let points = (0..50).flat_map(|copy| (0..900).map(move |seed| placed(copy).transform_point3(wobble(seed))));
    let (min, max) = (points.clone().reduce(DVec3::min).unwrap(), points.reduce(DVec3::max).unwrap());
    for bounds in [model.bounds().unwrap(), round_trip(&model).bounds().unwrap()] {
        assert!(bounds.min.abs_diff_eq(min, 1e-5) && bounds.max.abs_diff_eq(max, 1e-5), "{bounds:?}");
    }
}
