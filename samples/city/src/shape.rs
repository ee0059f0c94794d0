//! A small modelling kit. Nearly every solid is a loft: rings of points, joined in order.
//!
//! Architecture has no normals, so it is shaded flat. A box then needs 8 vertices instead of 24, which fills
//! meshlets, and the simplifier meets no seams.

use std::{collections::HashMap, f32::consts::TAU};

use cairn_meshlet::Triangles;
use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

use crate::palette::{Paint, Surface};

/// A mesh under construction.
#[derive(Default)]
pub(crate) struct Shape {
    positions: Vec<Vec3>,
    colors: Vec<Vec3>,
    triangles: Vec<Triangle>,
    transform: Affine3A,
}

struct Triangle {
    corners: [u32; 3],
    surface: Surface,
    smooth: bool,
}

impl Shape {
    /// Models a part in a frame of its own.
    pub(crate) fn within(&mut self, frame: Affine3A, part: impl FnOnce(&mut Self)) {
        let outer = self.transform;
        self.transform = outer * frame;
        part(self);
        self.transform = outer;
    }

    /// Models a part about `origin`, turned about the vertical.
    pub(crate) fn at(&mut self, origin: [f32; 3], angle: f32, part: impl FnOnce(&mut Self)) {
        self.within(Affine3A::from_rotation_translation(Quat::from_rotation_y(angle), origin.into()), part);
    }

    /// Models a part `count` times around the vertical axis.
    pub(crate) fn around(&mut self, count: usize, mut part: impl FnMut(&mut Self)) {
        for step in 0..count {
            self.at([0.0; 3], TAU * step as f32 / count as f32, &mut part);
        }
    }

    /// Calls `wall` with the length of each side of a plan, in a frame with x along that side and z outwards.
    pub(crate) fn along(&mut self, plan: &[Vec2], mut wall: impl FnMut(&mut Self, f32)) {
        for (side, &from) in plan.iter().enumerate() {
            let to = plan[(side + 1) % plan.len()];
            let (middle, run) = (from.midpoint(to), to - from);
            self.at([middle.x, 0.0, middle.y], -run.to_angle(), |shape| wall(shape, run.length()));
        }
    }

    pub(crate) fn vertex(&mut self, position: Vec3, color: Vec3) -> u32 {
        self.positions.push(self.transform.transform_point3(position));
        self.colors.push(color);
        self.positions.len() as u32 - 1
    }

    /// A fan over vertices that run counter-clockwise.
    pub(crate) fn fan(&mut self, paint: Paint, ring: &[u32]) {
        for pair in ring[1..].windows(2) {
            let corners @ [a, b, c] = [ring[0], pair[0], pair[1]];
            if a != b && b != c && c != a {
                self.triangles.push(Triangle { corners, surface: paint.surface, smooth: paint.smooth });
            }
        }
    }

    /// A flat polygon, counter-clockwise from its front.
    pub(crate) fn face(&mut self, paint: Paint, points: impl IntoIterator<Item = Vec3>) {
        let ring: Vec<_> = points.into_iter().map(|point| self.vertex(point, paint.color)).collect();
        self.fan(paint, &ring);
    }

    /// A rectangle that faces +z.
    pub(crate) fn pane(&mut self, paint: Paint, [x0, y0]: [f32; 2], [x1, y1]: [f32; 2], z: f32) {
        self.face(paint, [vec3(x0, y0, z), vec3(x1, y0, z), vec3(x1, y1, z), vec3(x0, y1, z)]);
    }

    /// A rectangle that faces up.
    pub(crate) fn patch(&mut self, paint: Paint, [x0, z0]: [f32; 2], [x1, z1]: [f32; 2], y: f32) {
        self.face(paint, [vec3(x0, y, z1), vec3(x1, y, z1), vec3(x1, y, z0), vec3(x0, y, z0)]);
    }

    /// A grid of positions and colours over the unit square. It faces up when u runs along +x and v along +z.
    pub(crate) fn sheet(&mut self, paint: Paint, [columns, rows]: [u32; 2], point: impl Fn(Vec2) -> (Vec3, Vec3)) {
        let first = self.positions.len() as u32;
        for row in 0..=rows {
            for column in 0..=columns {
                let (position, color) = point(vec2(column as f32 / columns as f32, row as f32 / rows as f32));
                let here = self.vertex(position, color);
                if row > 0 && column > 0 {
                    let above = first + (row - 1) * (columns + 1) + column;
                    self.fan(paint, &[here, above, above - 1, here - 1]);
                }
            }
        }
    }

    /// Joins rings of `sides` points each, and leaves the ends open.
    pub(crate) fn sleeve(&mut self, paint: Paint, sides: usize, points: impl IntoIterator<Item = Vec3>) {
        self.skin(paint, sides, points, false);
    }

    /// Joins rings of `sides` points each into a closed solid.
    pub(crate) fn loft(&mut self, paint: Paint, sides: usize, points: impl IntoIterator<Item = Vec3>) {
        self.skin(paint, sides, points, true);
    }

    /// The rings may run either way: the sign of the enclosed volume says which side is out.
    fn skin(&mut self, paint: Paint, sides: usize, points: impl IntoIterator<Item = Vec3>, capped: bool) {
        let (mut grid, mut last) = (Vec::new(), None);
        for point in points {
            let index = match last {
                Some((previous, index)) if point == previous => index,
                _ => self.vertex(point, paint.color),
            };
            last = Some((point, index));
            grid.push(index);
        }
        let first = self.triangles.len();
        for (lower, upper) in grid.chunks(sides).zip(grid.chunks(sides).skip(1)) {
            for (side, next) in (0..sides).zip((1..sides).chain([0])) {
                self.fan(paint, &[lower[side], lower[next], upper[next], upper[side]]);
            }
        }
        if capped {
            let flat = Paint { smooth: false, ..paint };
            self.fan(flat, &grid[grid.len() - sides..]);
            grid[1..sides].reverse();
            self.fan(flat, &grid[..sides]);
        }
        let position = |index: u32| self.positions[index as usize];
        let origin = grid[..sides].iter().map(|&index| position(index)).sum::<Vec3>() / sides as f32;
        let cone = |triangle: &Triangle| {
            let [a, b, c] = triangle.corners.map(|index| position(index) - origin);
            a.dot(b.cross(c))
        };
        if self.triangles[first..].iter().map(cone).sum::<f32>() < 0.0 {
            self.triangles[first..].iter_mut().for_each(|triangle| triangle.corners.reverse());
        }
    }

    pub(crate) fn cuboid(&mut self, paint: Paint, [x0, y0, z0]: [f32; 3], [x1, y1, z1]: [f32; 3]) {
        let ring = |y| [vec3(x0, y, z0), vec3(x1, y, z0), vec3(x1, y, z1), vec3(x0, y, z1)];
        self.loft(paint, 4, [y0, y1].into_iter().flat_map(ring));
    }

    /// A box that stands on `base`.
    pub(crate) fn block(&mut self, paint: Paint, [x, y, z]: [f32; 3], [width, height, depth]: [f32; 3]) {
        self.cuboid(paint, [x - width / 2.0, y, z - depth / 2.0], [x + width / 2.0, y + height, z + depth / 2.0]);
    }

    /// Turns a profile of radii and heights about the vertical through `base`.
    pub(crate) fn lathe(&mut self, paint: Paint, base: [f32; 3], sides: usize, profile: &[[f32; 2]]) {
        let ring = |&[radius, y]: &[f32; 2]| circle(radius, sides).map(move |p| Vec3::from(base) + vec3(p.x, y, p.y));
        self.loft(paint, sides, profile.iter().flat_map(ring));
    }

    /// Follows a convex plan with a profile of outward offsets and heights.
    pub(crate) fn sweep(&mut self, paint: Paint, plan: &[Vec2], profile: &[[f32; 2]]) {
        let ring = |&[out, y]: &[f32; 2]| offset(plan, out).map(move |p| vec3(p.x, y, p.y));
        self.loft(paint, plan.len(), profile.iter().flat_map(ring));
    }

    /// Extrudes an outline in x and y from `z0` to `z1`. All of it must be visible from its first point.
    pub(crate) fn prism(&mut self, paint: Paint, outline: &[[f32; 2]], z0: f32, z1: f32) {
        let ring = |z| outline.iter().map(move |&[x, y]| vec3(x, y, z));
        self.loft(paint, outline.len(), ring(z0).chain(ring(z1)));
    }

    /// A tube through points, each with its radius.
    pub(crate) fn tube(&mut self, paint: Paint, sides: usize, path: &[(Vec3, f32)]) {
        let mut across = (path[1].0 - path[0].0).cross(vec3(1e-4, 1.0, 0.0));
        let rings = path.iter().enumerate().flat_map(|(step, &(centre, radius))| {
            let forward = (path[(step + 1).min(path.len() - 1)].0 - path[step.saturating_sub(1)].0).normalize();
            across = across.reject_from_normalized(forward).normalize();
            let (u, v) = (across, forward.cross(across));
            circle(radius, sides).map(move |p| centre + u * p.x + v * p.y)
        });
        self.loft(paint, sides, rings);
    }

    /// A straight bar of square section.
    pub(crate) fn beam(&mut self, paint: Paint, from: [f32; 3], to: [f32; 3], width: f32) {
        self.tube(paint, 4, &[from, to].map(|end| (end.into(), width * 0.5f32.sqrt())));
    }

    /// An ellipsoid.
    pub(crate) fn ball(&mut self, paint: Paint, centre: Vec3, radii: Vec3, sides: usize) {
        let rings = sides / 2;
        let ring = |step| {
            let (y, radius) = Vec2::from_angle(TAU / 2.0 * step as f32 / rings as f32).into();
            let radius = if step == rings { 0.0 } else { radius };
            circle(radius, sides).map(move |p| centre + radii * vec3(p.x, y, p.y))
        };
        self.loft(paint, sides, (0..=rings).flat_map(ring));
    }

    /// The triangles, and the surface that each of their material slots stands for.
    pub(crate) fn finish(self) -> (Triangles, Vec<Surface>) {
        let mut surfaces: Vec<_> = self.triangles.iter().map(|triangle| triangle.surface).collect();
        surfaces.sort_unstable();
        surfaces.dedup();
        let slot = |triangle: &Triangle| surfaces.partition_point(|&surface| surface < triangle.surface) as u16;
        let mut mesh = Triangles { materials: self.triangles.iter().map(slot).collect(), ..Triangles::default() };
        if self.triangles.iter().any(|triangle| triangle.smooth) {
            self.split_by_normal(&mut mesh);
        } else {
            mesh.indices = self.triangles.iter().flat_map(|triangle| triangle.corners).collect();
            mesh.colors = self.colors.iter().map(|color| color.min(Vec3::ONE).extend(1.0)).collect();
            mesh.positions = self.positions;
        }
        (mesh, surfaces)
    }

    /// Smooth triangles share an averaged normal at each vertex; flat ones get copies with their own.
    fn split_by_normal(&self, mesh: &mut Triangles) {
        let area = |triangle: &Triangle| {
            let [a, b, c] = triangle.corners.map(|index| self.positions[index as usize]);
            (b - a).cross(c - a)
        };
        let mut averaged = vec![Vec3::ZERO; self.positions.len()];
        for triangle in self.triangles.iter().filter(|triangle| triangle.smooth) {
            triangle.corners.iter().for_each(|&index| averaged[index as usize] += area(triangle));
        }
        let mut copies = HashMap::new();
        for triangle in &self.triangles {
            for index in triangle.corners.map(|index| index as usize) {
                let normal = if triangle.smooth { averaged[index] } else { area(triangle) }.normalize_or(Vec3::Y);
                mesh.indices.push(*copies.entry((index, (normal * 64.0).round().as_ivec3())).or_insert_with(|| {
                    mesh.positions.push(self.positions[index]);
                    mesh.colors.push(self.colors[index].min(Vec3::ONE).extend(1.0));
                    mesh.normals.push(normal);
                    mesh.positions.len() as u32 - 1
                }));
            }
        }
    }
}

// A plan is a convex outline in x and z that runs counter-clockwise seen from above.

/// The plan of a regular polygon. With four sides, they face the axes.
pub(crate) fn circle(radius: f32, sides: usize) -> impl Iterator<Item = Vec2> {
    (0..sides).map(move |side| Vec2::from_angle(-TAU * (side as f32 + 0.5) / sides as f32) * radius)
}

/// The plan of a centred rectangle, starting with the side that faces +z.
pub(crate) fn rectangle(width: f32, depth: f32) -> [Vec2; 4] {
    [vec2(-0.5, 0.5), vec2(0.5, 0.5), vec2(0.5, -0.5), vec2(-0.5, -0.5)].map(|corner| corner * vec2(width, depth))
}

/// The plan of a centred rectangle whose corners are rounded in `steps` segments.
pub(crate) fn rounded(width: f32, depth: f32, radius: f32, steps: usize) -> Vec<Vec2> {
    let centres = rectangle(width - 2.0 * radius, depth - 2.0 * radius);
    let point = |corner: usize, step: usize| {
        let quarters = corner as f32 + step as f32 / steps as f32;
        centres[corner] + Vec2::from_angle(TAU / 2.0 - TAU / 4.0 * quarters) * radius
    };
    (0..4).flat_map(|corner| (0..=steps).map(move |step| point(corner, step))).collect()
}

/// Moves each side of a plan outwards.
pub(crate) fn offset(plan: &[Vec2], out: f32) -> impl Iterator<Item = Vec2> {
    let count = plan.len();
    let normal = move |side: usize| (plan[(side + 1) % count] - plan[side % count]).normalize().perp();
    (0..count).map(move |corner| {
        let (before, after) = (normal(corner + count - 1), normal(corner));
        plan[corner] + (before + after) * (out / (1.0 + before.dot(after)))
    })
}

/// The middles of equal parts of a centred `length`, each about `pitch` long.
pub(crate) fn spaced(length: f32, pitch: f32) -> impl Iterator<Item = f32> + Clone {
    let count = (length / pitch).round().max(1.0);
    (0..count as usize).map(move |part| length * ((part as f32 + 0.5) / count - 0.5))
}
