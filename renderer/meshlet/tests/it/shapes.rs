//! Seeded meshes of the kinds that trouble a builder.

use std::collections::HashMap;
use std::f32::consts::TAU;

use cairn_meshlet::{BuildOptions, Mesh, Triangles};
use glam::{IVec3, Quat, Vec2, Vec3};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub(crate) fn unit(&mut self) -> f32 {
        self.0.random()
    }

    pub(crate) fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end)
    }

    pub(crate) fn in_ball(&mut self) -> Vec3 {
        loop {
            let point = Vec3::new(self.unit(), self.unit(), self.unit()) * 2.0 - 1.0;
            if point.length_squared() < 1.0 {
                return point;
            }
        }
    }

    pub(crate) fn turn(&mut self) -> Quat {
        Quat::from_rotation_arc(Vec3::Z, self.in_ball().normalize()) * Quat::from_rotation_z(self.unit() * TAU)
    }
}

pub(crate) fn build(source: &Triangles) -> Mesh {
    Mesh::build(source, &BuildOptions::default()).unwrap()
}

pub(crate) fn corners(source: &Triangles) -> impl Iterator<Item = [Vec3; 3]> {
    source.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| source.positions[index as usize]))
}

fn quad(mesh: &mut Triangles, [a, b, c, d]: [u32; 4]) {
    mesh.indices.extend([a, b, c, a, c, d]);
}

/// A closed, bumpy ball of `12 * side * side` triangles with smooth normals.
pub(crate) fn rock(seed: u64, side: i32) -> Triangles {
    let mut random = Random::new(seed);
    let waves: Vec<Vec3> = (0..12).map(|index| random.in_ball().normalize() * 2.0 * 1.3f32.powi(index)).collect();
    let (mut mesh, mut known) = (Triangles::default(), HashMap::new());
    for (face, cell) in (0..6).flat_map(|face| (0..side * side).map(move |cell| (face, cell))) {
        let indices = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(u, v)| {
            let sign = if face < 3 { 1 } else { -1 };
            let mut key = [2 * (cell % side + u) - side, (2 * (cell / side + v) - side) * sign, side * sign];
            key.rotate_left(face % 3);
            *known.entry(key).or_insert_with(|| {
                let direction = IVec3::from(key).as_vec3().normalize();
                let height: f32 = waves.iter().map(|wave| (wave.dot(direction) + 1.0).sin() / wave.length()).sum();
                mesh.positions.push(direction * (1.0 + 0.12 * height));
                mesh.positions.len() as u32 - 1
            })
        });
        quad(&mut mesh, indices);
    }
    let mut normals = vec![Vec3::ZERO; mesh.positions.len()];
    for (triangle, [a, b, c]) in mesh.indices.chunks(3).zip(corners(&mesh)) {
        triangle.iter().for_each(|&index| normals[index as usize] += (b - a).cross(c - a));
    }
    Triangles { normals, ..mesh }
}

/// A closed ring with every attribute, a UV seam each way, and `materials` bands around it.
pub(crate) fn torus(rows: u32, columns: u32, materials: u32) -> Triangles {
    let mut mesh = Triangles::default();
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        let uv = Vec2::new(row as f32 / rows as f32, column as f32 / columns as f32);
        let turn = Quat::from_rotation_z(uv.x.fract() * TAU);
        let normal = turn * Quat::from_rotation_y(-uv.y.fract() * TAU) * Vec3::X;
        mesh.positions.push(turn * Vec3::X + normal * 0.4);
        mesh.normals.push(normal);
        mesh.tangents.push((turn * Vec3::Y).extend(if row % 2 == 0 { 1.0 } else { -1.0 }));
        mesh.uvs[0].push(uv);
        mesh.uvs[1].push(uv * 40.0 - Vec2::new(20.0, 100.0));
        mesh.colors.push((normal * 0.5 + 0.5).extend(uv.x));
        if row < rows && column < columns {
            let first = row * (columns + 1) + column;
            quad(&mut mesh, [first, first + columns + 1, first + columns + 2, first + 1]);
            mesh.materials.extend([(row * materials / rows) as u16; 2]);
        }
    }
    mesh
}

/// The same triangles, each with vertices and a normal of its own.
pub(crate) fn faceted(source: &Triangles) -> Triangles {
    Triangles {
        positions: corners(source).flatten().collect(),
        indices: (0..source.indices.len() as u32).collect(),
        normals: corners(source).flat_map(|[a, b, c]| [(b - a).cross(c - a).normalize_or_zero(); 3]).collect(),
        materials: source.materials.clone(),
        ..Triangles::default()
    }
}

pub(crate) fn add_box(mesh: &mut Triangles, center: Vec3, half: Vec3, turn: Quat, material: u16) {
    let first = mesh.positions.len() as u32;
    let signs = (0..8).map(|bits| IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2).as_vec3() * 2.0 - 1.0);
    mesh.positions.extend(signs.map(|sign| center + turn * (half * sign)));
    for face in [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]] {
        quad(mesh, face.map(|corner| first + corner));
    }
    mesh.materials.extend([material; 12]);
}

/// Closed, flat-shaded boxes of many sizes and five materials.
pub(crate) fn rubble(seed: u64, count: usize) -> Triangles {
    let (mut random, mut mesh) = (Random::new(seed), Triangles::default());
    for index in 0..count {
        let half = (random.in_ball().abs() + 0.05) * 0.1 * (0.1 + random.unit().powi(4));
        add_box(&mut mesh, random.in_ball(), half, random.turn(), index as u16 % 5);
    }
    faceted(&mesh)
}

/// Loose squares in a ball. With a `density` of 1 they would just cover its outline if none hid another.
pub(crate) fn leaves(seed: u64, count: usize, density: f32) -> Triangles {
    let (mut random, mut mesh) = (Random::new(seed), Triangles::default());
    let half = (density * TAU / 4.0 / count as f32).sqrt();
    for leaf in 0..count as u32 {
        let (center, turn) = (random.in_ball(), random.turn());
        mesh.positions.extend([Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y].map(|to| center + turn * to * half * 2f32.sqrt()));
        quad(&mut mesh, [0, 1, 2, 3].map(|corner| 4 * leaf + corner));
    }
    mesh
}

/// Upright bars between two rails, all flat-shaded boxes.
pub(crate) fn fence(bars: usize) -> Triangles {
    let (mut mesh, thickness) = (Triangles::default(), 0.2 / bars as f32);
    for bar in 0..bars {
        let center = Vec3::X * (2.0 * bar as f32 / bars as f32 - 1.0);
        add_box(&mut mesh, center, Vec3::new(thickness, 0.4, thickness), Quat::IDENTITY, 0);
    }
    for y in [-0.3, 0.3] {
        add_box(&mut mesh, Vec3::Y * y, Vec3::new(1.0, 2.0 * thickness, 2.0 * thickness), Quat::IDENTITY, 0);
    }
    faceted(&mesh)
}

/// One connected sheet with `side * side` square holes.
pub(crate) fn lattice(side: u32) -> Triangles {
    let (mut mesh, lines) = (Triangles::default(), 2 * side + 2);
    let at = |line: u32| ((line / 2) as f32 + (line % 2) as f32 * 0.15) / side as f32 * 1.4 - 0.7;
    for (y, x) in (0..lines).flat_map(|y| (0..lines).map(move |x| (y, x))) {
        mesh.positions.push(Vec3::new(at(x), at(y), 0.0));
        if x + 1 < lines && y + 1 < lines && x & y & 1 == 0 {
            quad(&mut mesh, [0, 1, lines + 1, lines].map(|offset| y * lines + x + offset));
        }
    }
    mesh
}

/// Sagging six-sided tubes with open ends.
pub(crate) fn wires(seed: u64, count: u32) -> Triangles {
    let (mut random, mut mesh) = (Random::new(seed), Triangles::default());
    for _ in 0..count {
        let (offset, first) = (random.in_ball() * Vec3::new(0.0, 0.6, 0.6), mesh.positions.len() as u32);
        for (ring, side) in (0..=24).flat_map(|ring| (0..6).map(move |side| (ring, side))) {
            let x = ring as f32 / 15.0 - 0.8;
            let around = Quat::from_rotation_x(side as f32 * TAU / 6.0) * Vec3::Y * 0.15 / count as f32;
            mesh.positions.push(offset + Vec3::new(x, 0.2 * x * x, 0.0) + around);
            if ring < 24 {
                quad(&mut mesh, [side, (side + 1) % 6, 6 + (side + 1) % 6, 6 + side].map(|at| first + 6 * ring + at));
            }
        }
    }
    mesh
}

/// A line of flat rings and crosses, like lettering, whose strokes are a tenth as wide as the letters are high.
pub(crate) fn lettering(letters: u32) -> Triangles {
    let (mut mesh, pitch) = (Triangles::default(), 2.4 / letters as f32);
    let mut stroke = |middle: &dyn Fn(f32) -> Vec2, segments: u32| {
        let first = mesh.positions.len() as u32;
        for share in (0..=segments).map(|step| step as f32 / segments as f32) {
            let across = (middle(share + 0.01) - middle(share - 0.01)).normalize().perp() * 0.035 * pitch;
            mesh.positions.extend([middle(share) + across, middle(share) - across].map(|at| at.extend(0.0)));
        }
        (0..segments).for_each(|step| quad(&mut mesh, [0, 1, 3, 2].map(|corner| first + 2 * step + corner)));
    };
    for letter in 0..letters {
        let center = Vec2::X * ((letter as f32 + 0.5) * pitch - 1.2);
        if letter % 2 == 0 {
            stroke(&|share| center + Vec2::from_angle(5.5 * share + letter as f32) * 0.35 * pitch, 24);
        } else {
            for way in [Vec2::new(0.5, 0.7), Vec2::new(-0.5, 0.7)] {
                stroke(&|share| center + way * (share - 0.5) * pitch, 4);
            }
        }
    }
    mesh
}

/// A wall with rows of mouldings, which touch it or stand `clear` in front of it.
pub(crate) fn facade(side: usize, clear: f32) -> Triangles {
    let (mut mesh, pitch) = (Triangles::default(), 2.0 / side as f32);
    add_box(&mut mesh, Vec3::Z * -0.3, Vec3::new(1.0, 1.0, 0.3), Quat::IDENTITY, 0);
    for cell in 0..side * side {
        let center = (Vec2::new((cell % side) as f32, (cell / side) as f32) + 0.5) * pitch - 1.0;
        let half = Vec3::new(0.4, 0.03, 0.03) * pitch;
        add_box(&mut mesh, center.extend(half.z + clear), half, Quat::IDENTITY, 1);
    }
    faceted(&mesh)
}

/// Triangles between random points, with no regard for making a surface.
pub(crate) fn tangle(seed: u64, count: usize) -> Triangles {
    let mut random = Random::new(seed);
    let positions: Vec<Vec3> = (0..count / 2 + 3).map(|_| random.in_ball()).collect();
    let indices = (0..3 * count).map(|_| random.below(positions.len()) as u32).collect();
    Triangles {
        positions,
        indices,
        materials: (0..count).map(|_| random.below(3) as u16).collect(),
        ..Default::default()
    }
}
