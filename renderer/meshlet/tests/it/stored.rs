//! Files that released versions wrote. They are never baked again: each must keep opening as it is.

use cairn_meshlet::model::{AlphaMode, Model, Projection};
use glam::{DVec3, Vec2, Vec3};

/// The saddle z = xy over the unit square, in 16 by 16 squares, with one of everything else.
#[test]
fn a_file_of_version_1_opens_whole() {
    let model = Model::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/version-1.cairn")).unwrap();
    let (material, camera, light) = (&model.materials[0], &model.cameras[0], model.lights[0]);
    assert_eq!((&*material.name, material.roughness), ("paint", 0.5));
    assert_eq!(material.alpha_mode, AlphaMode::Mask { cutoff: 0.25 });
    assert_eq!(*model.textures[material.base_color_texture.unwrap().texture as usize].pixels, [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!((camera.position.z, camera.projection), (9.0, Projection::Perspective { fov_y: 0.5, near: 0.25 }));
    assert_eq!((light.position.y, light.intensity), (5.0, 7.0));
    assert_eq!(model.instances[0].transform.translation, DVec3::new(1.0, 2.0, 3.0));
    assert_eq!(model.animation.pose(1.0).next().unwrap().1.translation, DVec3::new(3.0, 2.0, 3.0));
    assert_eq!((&*model.meshes[0].name, model.meshes[0].points[0].position), ("saddle", 2.0 * Vec3::Z));

    let mesh = model.meshes[0].surface.as_ref().unwrap();
    let meshlets = (0..mesh.groups().len()).flat_map(|group| mesh.meshlets(group).unwrap());
    let (finest, coarser): (Vec<_>, Vec<_>) = meshlets.partition(|meshlet| meshlet.finer.is_none());
    assert_eq!(finest.iter().map(|meshlet| meshlet.triangles.len()).sum::<usize>(), 512);
    assert!(!coarser.is_empty() && mesh.groups().last().unwrap().is_root());
    for meshlet in finest {
        for (vertex, &position) in meshlet.positions.iter().enumerate() {
            let [x, y, z] = mesh.grid().to_object(position).as_vec3().to_array();
            assert_eq!(z, x * y);
            assert!(meshlet.normals[vertex].abs_diff_eq(Vec3::new(-y, -x, 1.0).normalize(), 0.01));
            assert!(meshlet.uvs[0][vertex].abs_diff_eq(Vec2::new(x, y), 1e-4));
            assert!(meshlet.colors[vertex].truncate().abs_diff_eq(Vec3::new(x, y, 1.0), 0.01));
        }
    }
}
