//! Seeded scenes, as plain data. Each has one camera.

use cairn_meshlet::Triangles;
use cairn_meshlet::model::{Camera, Instance, Material, Model, ModelMesh, Projection};
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use rand::RngExt;

use crate::shapes::{self, Random, in_cube, random};

/// The vertical field of view of [`camera`], in radians.
pub const FOV: f32 = 1.0;

/// A perspective camera at `eye` that faces `target`, with +Y up.
pub fn camera(eye: impl Into<DVec3>, target: impl Into<DVec3>) -> Camera {
    let position = eye.into();
    let back = (position - target.into()).normalize();
    let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
    let rotation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
    Camera { position, rotation, projection: Projection::Perspective { fov_y: FOV, near: 0.1 }, ..Camera::default() }
}

/// Scales, then moves.
pub fn placed(position: impl Into<DVec3>, scale: f64) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(DVec3::splat(scale), DQuat::IDENTITY, position.into())
}

/// As [`placed`], and turned at random.
pub fn tumbled(random: &mut Random, position: impl Into<DVec3>, scale: f64) -> DAffine3 {
    placed(position, scale) * DAffine3::from_quat(DQuat::from_scaled_axis(3.0 * in_cube(random).as_dvec3()))
}

/// A model in which mesh `n` has material `n`, plain and single-sided. An instance is a mesh's index and a transform.
pub fn model(
    meshes: impl IntoIterator<Item = Triangles>,
    instances: impl IntoIterator<Item = (u32, DAffine3)>,
    camera: Camera,
) -> Model<Triangles> {
    let meshes: Vec<_> =
        meshes.into_iter().zip(0..).map(|(mesh, index)| ModelMesh::new("", mesh, vec![index])).collect();
    Model {
        materials: vec![Material::default(); meshes.len()],
        meshes,
        instances: instances.into_iter().map(|(mesh, transform)| Instance::new(mesh, transform)).collect(),
        cameras: vec![camera],
        ..Model::default()
    }
}

/// A little of everything, all around the camera: triangles from far below a pixel to far beyond the picture, closed
/// and double-sided meshes, and objects that hide and pierce each other.
pub fn clutter(seed: u64) -> Model<Triangles> {
    let random = &mut random(seed);
    let meshes = [shapes::rock(seed, 16), shapes::knot(60, 10), shapes::wall(6), shapes::cube(), shapes::floor(1)];
    let mut instances = vec![(4, placed([0.0, -1.5, 0.0], 40.0)), (0, placed([1.5, 0.0, 3.0], 2.0))];
    instances.extend((0..48).map(|index| {
        let (position, scale) = (in_cube(random) * Vec3::new(11.0, 1.5, 11.0), random.random_range(0.4..1.3));
        (index % 4, tumbled(random, position.as_dvec3(), scale))
    }));
    let mut model = model(meshes, instances, camera([0.3, 2.9, 9.0], [0.0, 0.0, 0.0]));
    model.materials[2].double_sided = true;
    model
}

/// Many small instances of one mesh, on all sides of the camera.
pub fn swarm(seed: u64) -> Model<Triangles> {
    let random = &mut random(seed);
    let instances = (0..300).map(|_| {
        let (position, scale) = (in_cube(random).as_dvec3() * 9.0, random.random_range(0.6..1.2));
        (0, tumbled(random, position, scale))
    });
    model([shapes::knot(100, 20)], instances, camera([0.0, 0.0, 5.0], [0.0, 0.0, 0.0]))
}

/// A field of detailed rocks that hide each other, from eye level.
pub fn boulders(seed: u64) -> Model<Triangles> {
    let random = &mut random(seed);
    let instances = (0..36).map(|index| {
        let cell = DVec3::new(f64::from(index % 6) - 2.5, 0.0, -f64::from(index / 6));
        let (position, scale) = (2.3 * cell + 0.4 * in_cube(random).as_dvec3(), random.random_range(0.6..1.3));
        (index % 2, tumbled(random, position, scale))
    });
    model([shapes::rock(seed, 32), shapes::rock(seed + 1, 32)], instances, camera([0.0, 3.0, 3.0], [0.0, 0.0, -5.0]))
}

/// One height field that reaches from under the camera into the distance.
pub fn terrain(seed: u64) -> Model<Triangles> {
    let noise = shapes::noise(seed, 4, 0.12);
    let ground = |x: f32, z: f32| Vec3::new(x, 2.5 * noise(Vec3::new(x, 0.0, z)), z);
    let mesh = shapes::patch(320, 320, |at| ground(150.0 * at.x - 75.0, -150.0 * at.y));
    let eye = ground(0.0, -2.0).as_dvec3() + 9.0 * DVec3::Y;
    model([mesh], [(0, DAffine3::IDENTITY)], camera(eye, eye + DVec3::new(0.0, -0.33, -1.0)))
}

/// The width of a pixel of [`camera`] at a distance of one, in a picture of this height.
pub fn pixel_width(height: u32) -> f32 {
    2.0 * (FOV / 2.0).tan() / height as f32
}
