//! What holds for every mesh, at every meshlet size.

use std::sync::LazyLock;

use cairn_meshlet::{Bounds, BuildOptions, Group, Mesh, Meshlet, Triangles};
use glam::Vec3;

use crate::cuts::{Decoded, open_edges, triangles};
use crate::shapes::{self, Random};

struct Case {
    name: String,
    source: Triangles,
    options: BuildOptions,
    closed: bool,
    built: Decoded,
}

static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let limits = [(64, 124), (32, 32), (256, 256), (3, 1), (255, 7), (5, 256)];
    let mut cases = Vec::new();
    for (seed, (max_vertices, max_triangles)) in (0..).zip(limits) {
        let scale = if max_vertices.min(max_triangles) < 32 { 1 } else { 3 };
        let mut distant = shapes::rock(seed, 8 * scale);
        distant.positions.iter_mut().for_each(|position| *position = *position * 50.0 + Vec3::new(1e6, -3e5, 0.0));
        let mut with_outlier = shapes::rock(seed, 6 * scale);
        shapes::add_box(&mut with_outlier, Vec3::splat(1e5), Vec3::splat(3e4), glam::Quat::IDENTITY, 0);
        with_outlier.normals.clear();
        with_outlier.materials.clear();
        for (name, closed, source) in [
            ("rock", true, shapes::rock(seed, 16 * scale)),
            ("faceted rock", true, shapes::faceted(&shapes::rock(seed, 10 * scale))),
            ("distant rock", true, distant),
            ("rock with an outlier", true, with_outlier),
            ("torus", true, shapes::torus(50 * scale as u32, 20 * scale as u32, 7)),
            ("rubble", true, shapes::rubble(seed, 200 * scale as usize)),
            ("leaves", false, shapes::leaves(seed, 600 * scale as usize, 1.0)),
            ("tangle", false, shapes::tangle(seed, 500 * scale as usize)),
        ] {
            let options = BuildOptions { max_vertices, max_triangles };
            let built = Decoded::new(Mesh::build(&source, &options).unwrap());
            cases.push(Case {
                name: format!("{name} at {max_vertices}/{max_triangles}"),
                source,
                options,
                closed,
                built,
            });
        }
    }
    cases
});

fn meshlets() -> impl Iterator<Item = (&'static Case, &'static Group, &'static Meshlet)> {
    CASES.iter().flat_map(|case| {
        let groups = case.built.mesh.groups().iter().zip(&case.built.groups);
        groups.flat_map(move |(group, meshlets)| meshlets.iter().map(move |meshlet| (case, group, meshlet)))
    })
}

#[test]
fn every_source_triangle_is_in_exactly_one_finest_meshlet() {
    let key = |corners: [Vec3; 3], material: u16| {
        let [a, b, c] = corners.map(|corner| corner.as_ivec3().to_array());
        (a != b && b != c && c != a).then(|| ([a, b, c].min([b, c, a]).min([c, a, b]), material))
    };
    for Case { name, source, built, .. } in &*CASES {
        let materials = source.materials.iter().copied().chain(std::iter::repeat(0));
        let snapped = shapes::corners(source).map(|corners| corners.map(|corner| built.mesh.grid().snap(corner)));
        let mut expected: Vec<_> = snapped.zip(materials).filter_map(|(corners, slot)| key(corners, slot)).collect();
        let mut found = Vec::new();
        for meshlet in built.within(0.0) {
            assert_eq!(meshlet.finer, None, "{name}");
            found.extend(triangles(&[meshlet]).map(|corners| key(corners, meshlet.material).unwrap()));
        }
        expected.sort_unstable();
        found.sort_unstable();
        assert!(expected == found, "{name}");
        assert!(found.len() * 300 > source.indices.len() * 98, "{name}");
    }
}

#[test]
fn meshlets_and_groups_keep_their_limits() {
    for (Case { name, options, built, .. }, group, meshlet) in meshlets() {
        assert!(meshlet.positions.len() as u32 <= built.mesh.max_vertices(), "{name}");
        assert!(meshlet.triangles.len() as u32 <= built.mesh.max_triangles(), "{name}");
        assert!(built.mesh.max_vertices() <= options.max_vertices, "{name}");
        assert!(built.mesh.max_triangles() <= options.max_triangles, "{name}");
        assert!(group.meshlet_count as usize <= Group::MAX_MESHLETS, "{name}");
    }
}

#[test]
fn bounds_contain_their_geometry() {
    for (case, group, meshlet) in meshlets() {
        for &position in &meshlet.positions {
            // Beyond 2^24 steps, the centre itself is rounded.
            let slack = if position.abs().max_element() > 8e6 { 32.0 } else { 0.0 };
            for Bounds { center, half_extent, radius } in [meshlet.bounds, group.bounds, case.built.mesh.bounds()] {
                assert!((position - center).abs().cmple(half_extent + slack).all(), "{}", case.name);
                assert!(position.distance(center) <= radius + slack, "{}", case.name);
            }
            assert!(position.distance(group.lod_sphere.center) <= group.lod_sphere.radius, "{}", case.name);
        }
    }
}

#[test]
fn cones_cull_only_meshlets_that_face_away() {
    let (mut random, mut culled, mut tried) = (Random::new(1), 0, 0);
    for (case, _, meshlet) in meshlets() {
        for distance in [1.5, 5.0, 100.0] {
            let from_eye = random.in_ball().normalize() * distance * meshlet.bounds.radius;
            tried += 1;
            if meshlet.cone.faces_away(from_eye, meshlet.bounds.radius) {
                culled += 1;
                let eye = meshlet.bounds.center.as_dvec3() - from_eye.as_dvec3();
                for [a, b, c] in triangles(&[meshlet]).map(|corners| corners.map(|corner| corner.as_dvec3())) {
                    assert!((b - a).cross(c - a).dot(a - eye) >= 0.0, "{}", case.name);
                }
            }
        }
    }
    assert!(culled * 10 > tried, "only {culled} of {tried} culled");
}

#[test]
fn errors_grow_and_spheres_nest_towards_the_root() {
    for (case, group, meshlet) in meshlets() {
        assert!(meshlet.parent_error > meshlet.error * 1.001 && meshlet.error >= group.finer_error, "{}", case.name);
        assert!(meshlet.finer.is_none_or(|finer| group.finer.contains(&finer)), "{}", case.name);
        assert_eq!(group.is_root(), group.coarser.is_empty(), "{}", case.name);
        for finer in group.finer.iter().map(|&finer| &case.built.mesh.groups()[finer as usize]) {
            let (inner, outer) = (finer.lod_sphere, group.lod_sphere);
            assert!(inner.center.distance(outer.center) + inner.radius < outer.radius, "{}", case.name);
            assert!(finer.level < group.level, "{}", case.name);
        }
    }
}

#[test]
fn random_cuts_of_closed_meshes_are_closed() {
    let mut random = Random::new(2);
    for Case { name, built, .. } in CASES.iter().filter(|case| case.closed) {
        let (groups, bounds) = (built.mesh.groups(), built.mesh.bounds());
        for _ in 0..3 {
            let eye = bounds.center + random.in_ball() * bounds.radius * 1.5;
            let threshold = 0.5f32.powf(12.0 * random.unit());
            let distance = |group: &Group| (group.lod_sphere.center.distance(eye) - group.lod_sphere.radius).max(1.0);
            assert_eq!(open_edges(&built.cut(|_, group| group.error > threshold * distance(group))), 0, "{name}");

            // Streaming may leave any set of groups that includes all their coarser neighbours.
            let mut resident = vec![false; groups.len()];
            for (index, group) in groups.iter().enumerate().rev() {
                let may = group.coarser.iter().all(|&coarser| resident[coarser as usize]);
                resident[index] = group.is_root() || (may && random.unit() < 0.85);
            }
            assert_eq!(open_edges(&built.cut(|index, _| resident[index])), 0, "{name}");
        }
    }
}

#[test]
fn a_cut_that_ignores_the_hierarchy_is_found_open() {
    let built = &CASES[0].built;
    assert!(open_edges(&built.cut(|index, _| index != 0)) == 0 && open_edges(&built.cut(|index, _| index == 0)) > 0);
}

#[test]
fn any_number_of_threads_builds_the_same_bytes() {
    let source = shapes::rock(3, 70);
    let [one, many] = [1, 5].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| shapes::build(&source))
    });
    assert_eq!(one.groups(), many.groups());
    assert!((0..one.groups().len()).all(|group| one.block(group).unwrap() == many.block(group).unwrap()));
}
