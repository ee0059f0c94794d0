//! What the generated model promises, before any renderer sees it.

use std::collections::HashSet;

use cairn_meshlet::{
    Triangles,
    model::{Model, Surface},
};
use city::{Plan, generate};
use glam::{DAffine3, DVec3, Vec3};

fn model(seed: u64, blocks: u32) -> Model<Triangles> {
    generate(&Plan { seed, blocks, ..Plan::default() }).model
}

#[test]
fn the_default_city_places_a_billion_triangles_whatever_the_seed() {
    for seed in [1, 2, u64::MAX] {
        let model = model(seed, Plan::default().blocks);
        let surfaces = || model.meshes.iter().flat_map(|mesh| &mesh.surface);
        assert!(model.instances.len() >= 100_000);
        assert!(model.placed_triangles() >= 1_000_000_000);
        assert!(surfaces().map(Surface::triangle_count).sum::<u64>() >= 2_000_000);
        surfaces().for_each(|surface| surface.validate().unwrap());
    }
}

#[test]
fn only_the_seed_changes_a_city() {
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| model(7, 3));
    let city = on(1);
    assert!(city == on(5));
    let other = model(8, 3);
    assert!(city.instances != other.instances && city.meshes[0] != other.meshes[0]);
}

#[test]
fn the_middle_of_a_city_does_not_depend_on_its_size() {
    let middle = |blocks| -> HashSet<_> {
        let model = model(1, blocks);
        let near = model.instances.iter().filter(|it| !it.dynamic && it.transform.translation.length() < 250.0);
        let name = |mesh: u32| model.meshes[mesh as usize].name.clone();
        near.map(|it| (name(it.mesh), it.tint, it.transform.translation.to_array().map(f64::to_bits))).collect()
    };
    let small = middle(8);
    assert!(small.len() > 1000 && small == middle(20));
}

/// The box of each mesh, in its own space.
fn boxes(model: &Model<Triangles>) -> Vec<[DVec3; 2]> {
    let grow = |[min, max]: [Vec3; 2], &point: &Vec3| [min.min(point), max.max(point)];
    let surfaces = model.meshes.iter().flat_map(|mesh| &mesh.surface);
    surfaces.map(|surface| surface.positions.iter().fold([Vec3::MAX, Vec3::MIN], grow).map(Vec3::as_dvec3)).collect()
}

/// The world box of a vehicle, which always heads along an axis.
fn placed([min, max]: [DVec3; 2], transform: &DAffine3) -> [DVec3; 2] {
    let [a, b] = [min, max].map(|corner| transform.transform_point3(corner));
    [a.min(b), a.max(b)]
}

#[test]
fn traffic_moves_and_never_collides() {
    let model = model(3, 6);
    let boxes = boxes(&model);
    let at = |seconds| -> Vec<_> {
        let mesh = |instance: u32| model.instances[instance as usize].mesh as usize;
        model.animation.pose(seconds).map(|(instance, transform)| placed(boxes[mesh(instance)], &transform)).collect()
    };
    let start = at(0.0);
    assert!(start.len() > 50 && start.iter().zip(at(20.0)).all(|(before, after)| before[0].distance(after[0]) > 30.0));
    for seconds in (0..1100).map(|step| 0.013 + 0.1 * f64::from(step)) {
        let vehicles = at(seconds);
        for (index, a) in vehicles.iter().enumerate() {
            let hit = vehicles[..index].iter().find(|b| a[0].cmplt(b[1]).all() && b[0].cmplt(a[1]).all());
            assert!(hit.is_none(), "{a:?} meets {hit:?} after {seconds} s");
        }
    }
}

#[test]
fn no_camera_is_ever_inside_a_building_or_a_tree() {
    let tour = city::tour();
    let flight = (0..2000).map(|step| tour.eye(tour.seconds() * f64::from(step) / 2000.0));
    for seed in 1..4 {
        let model = model(seed, 22);
        let boxes = boxes(&model);
        let eyes: Vec<_> = flight.clone().chain(model.cameras.iter().map(|camera| camera.position)).collect();
        for instance in &model.instances {
            let (name, [min, max]) = (&model.meshes[instance.mesh as usize].name, boxes[instance.mesh as usize]);
            if ["House", "Tower", "Palace", "Church", "Tree", "Statue"].iter().any(|kind| name.contains(kind)) {
                let local = instance.transform.inverse();
                let inside =
                    |eye: &&DVec3| local.transform_point3(**eye).clamp(min, max) == local.transform_point3(**eye);
                assert_eq!(eyes.iter().find(inside), None, "inside {name} with seed {seed}");
            }
        }
    }
}
