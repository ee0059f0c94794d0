//! Meshes to test with. All face outwards, and none has normals.

use std::f32::consts::TAU;

use cairn_meshlet::Triangles;
use glam::{Vec2, Vec3};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The same numbers on every platform.
pub type Random = Xoshiro256PlusPlus;

/// A generator that gives the same numbers for the same seed.
pub fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// A point in the cube from -1 to 1.
pub fn in_cube(random: &mut Random) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|_| random.random_range(-1.0..1.0)))
}

/// Ridged noise about zero. Each octave has twice the frequency and half the height of the one before.
pub fn noise(seed: u64, octaves: i32, frequency: f32) -> impl Fn(Vec3) -> f32 {
    let random = &mut random(seed);
    let wave = |index: i32| {
        let scale = 2f32.powi(index / 4);
        let [axis, warp] = [(); 2].map(|()| in_cube(random) * 1.7 * frequency * scale);
        (axis, warp, random.random_range(0.0..TAU), scale)
    };
    let waves: Vec<_> = (0..4 * octaves).map(wave).collect();
    move |point| {
        let ridge = |axis: Vec3, warp: Vec3, phase: f32| (point.dot(axis) + phase + point.dot(warp).sin()).sin().abs();
        waves.iter().map(|&(axis, warp, phase, scale)| (0.6 - ridge(axis, warp, phase)) / scale).sum()
    }
}

/// A grid of quads over the unit square, through `surface`. It faces the side from which the square looks upright.
pub fn patch(columns: u32, rows: u32, surface: impl Fn(Vec2) -> Vec3) -> Triangles {
    let cells = |columns, rows| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    let point = |(column, row)| surface(Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32));
    let quad =
        |(column, row)| [0, 1, columns + 2, 0, columns + 2, columns + 1].map(|at| row * (columns + 1) + column + at);
    Triangles {
        positions: cells(columns + 1, rows + 1).map(point).collect(),
        indices: cells(columns, rows).flat_map(quad).collect(),
        ..Triangles::default()
    }
}

/// One mesh from the positions and indices of several.
pub fn join(parts: impl IntoIterator<Item = Triangles>) -> Triangles {
    let mut whole = Triangles::default();
    for part in parts {
        whole.indices.extend(part.indices.iter().map(|index| index + whole.positions.len() as u32));
        whole.positions.extend(part.positions);
    }
    whole
}

/// The square from -1 to 1 in X and Y, facing +Z.
pub fn wall(cells: u32) -> Triangles {
    patch(cells, cells, |at| (2.0 * at - 1.0).extend(0.0))
}

/// The square from -1 to 1 in X and Z, facing +Y.
pub fn floor(cells: u32) -> Triangles {
    patch(cells, cells, |at| Vec3::new(2.0 * at.x - 1.0, 0.0, 1.0 - 2.0 * at.y))
}

/// The cube from -1 to 1, through `warp`, with `cells` squared quads on each face. It is closed for a power of two.
fn warped_cube(cells: u32, warp: impl Fn(Vec3) -> Vec3) -> Triangles {
    join((0..6).map(|face| {
        patch(cells, cells, |at| {
            let side = if face < 3 { 1.0 } else { -1.0 };
            let mut point = [(2.0 * at.x - 1.0) * side, 2.0 * at.y - 1.0, side];
            point.rotate_left(face % 3);
            warp(point.into())
        })
    }))
}

/// The cube from -1 to 1, in 12 triangles.
pub fn cube() -> Triangles {
    warped_cube(1, |point| point)
}

/// The unit sphere, in `12 * cells * cells` triangles.
pub fn sphere(cells: u32) -> Triangles {
    warped_cube(cells, Vec3::normalize)
}

/// A [`sphere`] with ridges of every size.
pub fn rock(seed: u64, cells: u32) -> Triangles {
    let height = noise(seed, cells.ilog2() as i32, 0.9);
    warped_cube(cells, |point| point.normalize() * (1.0 + 0.11 * height(point.normalize())))
}

/// A closed, knotted tube that about fills the unit sphere.
pub fn knot(along: u32, around: u32) -> Triangles {
    let curve = |t: f32| (Vec2::from_angle(2.0 * t) * (2.0 + (3.0 * t).cos())).extend((3.0 * t).sin());
    patch(along, around, |at| {
        let Vec2 { x: t, y: turn } = at.fract() * TAU;
        let forward = (curve(t + 1e-2) - curve(t)).normalize();
        let across = forward.cross(Vec3::Z).normalize();
        (curve(t) + 0.6 * (across * turn.cos() + across.cross(forward) * turn.sin())) / 3.6
    })
}

/// Loose square leaves, turned every way, that thinly fill the cube from -1 to 1. They need a double-sided material.
pub fn foliage(seed: u64, leaves: u32, leaf_size: f32) -> Triangles {
    let random = &mut random(seed);
    join((0..leaves).map(|_| {
        let (corner, (along, across)) = (in_cube(random), in_cube(random).normalize().any_orthonormal_pair());
        patch(1, 1, |at| corner + leaf_size * (along * at.x + across * at.y))
    }))
}

/// Upright slats across the square from -1 to 1, facing +Z, that cover a third of it.
pub fn fence(slats: u32) -> Triangles {
    let pitch = 2.0 / slats as f32;
    join(
        (0..slats)
            .map(|slat| patch(1, 4, |at| Vec3::new((slat as f32 + at.x / 3.0) * pitch - 1.0, 2.0 * at.y - 1.0, 0.0))),
    )
}
