//! Scenes that each strain one part of the renderer.

use cairn_renderer::model::{AlphaMode, Light, Material, Model, Texture};
use cairn_renderer::{Instance, Mesh, ModelIds, Result, Scene, Triangles};
use cairn_tests::scenes::{camera, model, placed, tumbled};
use cairn_tests::shapes::{self, in_cube, random};
use glam::{DAffine3, DVec3, Vec2, Vec3, vec3};

/// Changes a scene before the frame with this number.
pub(crate) type Edit = Box<dyn FnMut(&mut Scene, &mut ModelIds, u32) -> Result<()>>;

/// Makes a scene that has this many of the thing under test.
pub(crate) type Maker = fn(u32) -> (Model<Triangles>, Edit);

/// A name, how many, and the scene.
pub(crate) const CASES: &[(&str, u32, Maker)] = &[
    ("triangle", 1, |_| still(triangle())),
    ("meshes", 100_000, |count| still(scattered((0..count).map(pebble), count))),
    ("materials", 10_000, |count| still(textured(count))),
    ("huge-triangles", 2000, |count| still(walls(count, AlphaMode::Opaque))),
    ("slivers", 100_000, |count| still(slivers(count))),
    ("masked-trees", 10_000, |count| still(forest(count))),
    ("blended-layers", 16, |count| still(walls(count, AlphaMode::Blend))),
    ("lights", 100_000, |count| still(lit(count))),
    ("moving-lights", 10_000, moving_lights),
    ("instances", 100_000, |count| still(knots(count))),
    ("moving-instances", 100_000, moving_instances),
    ("replaced-instances", 1000, replaced_instances),
    ("added-mesh", 1_000_000, added_mesh),
];

fn still(model: Model<Triangles>) -> (Model<Triangles>, Edit) {
    (model, Box::new(|_, _, _| Ok(())))
}

fn triangle() -> Model<Triangles> {
    let mesh = Triangles { positions: vec![-Vec3::X, Vec3::X, Vec3::Y], indices: vec![0, 1, 2], ..Default::default() };
    model([mesh], [(0, DAffine3::IDENTITY)], camera([0.0, 0.5, 2.0], [0.0, 0.5, 0.0]))
}

/// Instances of each mesh in turn, in a cloud that fills the view.
fn scattered(meshes: impl IntoIterator<Item = Triangles>, count: u32) -> Model<Triangles> {
    let (meshes, random, side) = (Vec::from_iter(meshes), &mut random(1), 2.0 * f64::from(count).cbrt());
    let kinds = meshes.len() as u32;
    let instances = (0..count).map(|index| {
        let position = side * in_cube(random).as_dvec3();
        (index % kinds, tumbled(random, position, 1.0))
    });
    model(meshes, instances, camera(1.5 * side * DVec3::Z, DVec3::ZERO))
}

/// 48 triangles, in a shape of their own.
fn pebble(seed: u32) -> Triangles {
    let (mut pebble, stretch) = (shapes::sphere(2), 1.0 + 0.3 * in_cube(&mut random(seed.into())));
    pebble.positions.iter_mut().for_each(|position| *position *= stretch);
    pebble
}

fn knots(count: u32) -> Model<Triangles> {
    scattered([shapes::knot(100, 20)], count)
}

fn picture(side: u32, texel: impl Fn(Vec2) -> [u8; 4]) -> Texture {
    let at = |index: u32| Vec2::new((index % side) as f32, (index / side) as f32) / side as f32;
    Texture::new(side, side, (0..side * side).flat_map(|index| texel(at(index))).collect::<Vec<_>>())
}

fn mapped(mut mesh: Triangles, uv: impl Fn(usize, Vec3) -> Vec2) -> Triangles {
    mesh.uvs[0] = mesh.positions.iter().enumerate().map(|(index, &position)| uv(index, position)).collect();
    mesh
}

/// Each material has a texture of its own.
fn textured(count: u32) -> Model<Triangles> {
    let mut model = scattered((0..count).map(|_| mapped(shapes::cube(), |_, at| at.truncate())), count);
    for (index, material) in (0..).zip(&mut model.materials) {
        model.textures.push(picture(64, |at| [(at.x * 255.0) as u8, index as u8, (index >> 5) as u8, 255]));
        material.base_color_texture = Some(cairn_renderer::model::TextureRef { texture: index, ..Default::default() });
    }
    model
}

/// Squares one behind the other, each of which covers the picture.
fn walls(count: u32, alpha_mode: AlphaMode) -> Model<Triangles> {
    let instances = (0..count).map(|index| (0, placed([0.0, 0.0, -f64::from(index)], 2.0 * f64::from(index + 2))));
    let mut model = model([shapes::wall(1)], instances, camera([0.1, 0.1, 2.0], DVec3::ZERO));
    model.materials[0] = Material { alpha_mode, base_color: vec3(0.3, 0.5, 0.8).extend(0.2), ..Material::default() };
    model
}

/// Strips that cross the picture from corner to corner, as the long triangles of a machined part do.
fn slivers(count: u32) -> Model<Triangles> {
    let strips = shapes::patch(count / 2, 1, |at| (2.0 * at - 1.0).extend(0.02 * (0.1 * count as f32 * at.x).sin()));
    model([strips], [(0, DAffine3::from_rotation_z(0.8))], camera(2.0 * DVec3::Z, DVec3::ZERO))
}

fn forest(count: u32) -> Model<Triangles> {
    let leaves =
        mapped(shapes::foliage(1, 2000, 0.2), |index, _| Vec2::new((index & 1) as f32, (index >> 1 & 1) as f32));
    let (random, side) = (&mut random(2), 1.2 * f64::from(count).sqrt());
    let trees = (0..count).map(|_| {
        let position = in_cube(random).as_dvec3() * DVec3::new(side, 0.3, side);
        (0, tumbled(random, position, 1.0))
    });
    let mut model = model([leaves], trees, camera([0.0, 6.0, side], [0.0, 0.0, side - 20.0]));
    model.textures.push(picture(256, |at| [60, 140, 40, 255 * u8::from((at - 0.5).length() < 0.45)]));
    let (base_color_texture, alpha_mode) = (Some(Default::default()), AlphaMode::Mask { cutoff: 0.5 });
    model.materials[0] = Material { base_color_texture, alpha_mode, double_sided: true, ..Material::default() };
    model
}

/// About twenty lights reach each point of a floor.
fn lit(count: u32) -> Model<Triangles> {
    let (random, side) = (&mut random(3), f64::from(count).sqrt());
    let floor = [(0, placed(DVec3::ZERO, side))];
    let mut model = model([shapes::floor(8)], floor, camera([0.0, 0.3 * side, 0.8 * side], DVec3::ZERO));
    model.lights.extend((0..count).map(|_| Light {
        position: in_cube(random).as_dvec3() * DVec3::new(side, 0.0, side) + DVec3::Y,
        color: in_cube(random).abs(),
        range: Some(5.0),
        ..Light::default()
    }));
    model
}

fn moving_lights(count: u32) -> (Model<Triangles>, Edit) {
    let model = lit(count);
    let mut lights = model.lights.clone();
    let edit = move |scene: &mut Scene, ids: &mut ModelIds, frame: u32| {
        let step = 0.01 * (0.1 * f64::from(frame)).cos();
        lights.iter_mut().zip(&ids.lights).try_for_each(|(light, &id)| {
            light.position.x += step;
            scene.set_light(id, light)
        })
    };
    (model, Box::new(edit))
}

/// Moves every instance to where it is, so that no time goes into working out where.
fn moving_instances(count: u32) -> (Model<Triangles>, Edit) {
    let model = knots(count);
    let (placed, mut moves) = (model.instances.clone(), Vec::new());
    let edit = move |scene: &mut Scene, ids: &mut ModelIds, _| {
        if moves.is_empty() {
            moves.extend(ids.instances.iter().zip(&placed).map(|(&id, instance)| (id, instance.transform)));
        }
        scene.move_instances(&moves)
    };
    (model, Box::new(edit))
}

/// Removes a hundredth of the instances in each frame, and adds them again.
fn replaced_instances(count: u32) -> (Model<Triangles>, Edit) {
    let model = knots(100 * count);
    let placed = model.instances.clone();
    let edit = move |scene: &mut Scene, ids: &mut ModelIds, frame: u32| {
        (0..count).map(|index| (frame % 100 * count + index) as usize).try_for_each(|index| {
            scene.remove_instance(ids.instances[index])?;
            ids.instances[index] = scene.add_instance(&Instance::new(ids.meshes[0], placed[index].transform))?;
            Ok(())
        })
    };
    (model, Box::new(edit))
}

/// Adds a mesh of about this many triangles in every twentieth frame, and removes it ten frames later.
fn added_mesh(triangles: u32) -> (Model<Triangles>, Edit) {
    let mesh = Mesh::build(&shapes::rock(1, (triangles / 12).isqrt()), &Default::default()).expect("a rock is valid");
    let mut added = None;
    let edit = move |scene: &mut Scene, ids: &mut ModelIds, frame: u32| match added.take_if(|_| frame % 20 == 10) {
        Some((mesh, instance)) => scene.remove_instance(instance).and_then(|()| scene.remove_mesh(mesh)),
        None if frame.is_multiple_of(20) => {
            let mesh = scene.add_mesh(&mesh, &ids.materials)?;
            added = Some((mesh, scene.add_instance(&Instance::new(mesh, placed(DVec3::ZERO, 15.0)))?));
            Ok(())
        }
        None => Ok(()),
    };
    (knots(1000), Box::new(edit))
}
