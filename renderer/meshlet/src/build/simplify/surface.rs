//! Triangles with the adjacency that collapsing edges needs.

use glam::Vec3A;

use crate::build::patch::Patch;

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Triangle {
    /// `END` in the first place once the triangle is gone.
    points: [u32; 3],
    wedges: [u32; 3],
    /// For each corner, the next corner at the same point, as `4 * triangle + corner`.
    next: [u32; 3],
}

/// A triangle as seen from one of its corners, the hub.
#[derive(Clone, Copy)]
pub(super) struct Blade {
    corner: u32,
    /// The other two corners' points, counter-clockwise.
    pub rim: [u32; 2],
    /// The wedges of the hub and of the rim.
    pub wedges: [u32; 3],
    /// From the hub to the rim.
    pub spokes: [Vec3A; 2],
    /// Twice as long as the area.
    pub normal: Vec3A,
    /// Twice the area.
    pub size: f32,
}

/// All the triangles at one point.
#[derive(Default)]
pub(super) struct Fan {
    pub hub: u32,
    pub blades: Vec<Blade>,
    /// The sum of the blades' sizes.
    pub size: f32,
    /// The sum of their normals.
    pub normal: Vec3A,
    /// 1 when all blades face the same way, 0.58 at a cube's corner and 0 at the tip of a needle.
    pub flatness: f32,
}

impl Fan {
    /// Whether the hub is on the rim of a solid that has lost its thickness.
    pub(super) fn is_pressed_flat(&self) -> bool {
        let parallel = |pair: &[Blade]| pair[0].normal.dot(pair[1].normal).abs() >= 0.97 * pair[0].size * pair[1].size;
        self.flatness < 0.1 && self.blades.windows(2).all(parallel)
    }

    /// The wedge that one of the hub's wedges becomes when the hub moves onto `target`.
    ///
    /// One that no triangle connects with the target keeps its own attributes, so nothing bleeds across a seam.
    pub(super) fn heir(&self, wedge: u32, target: u32) -> u32 {
        let mut own = self.blades.iter().filter(|blade| blade.wedges[0] == wedge);
        own.find_map(|blade| Some(blade.wedges[1 + blade.rim.iter().position(|&point| point == target)?]))
            .unwrap_or(wedge)
    }
}

pub(super) struct Surface<'a> {
    positions: &'a [Vec3A],
    triangles: Vec<Triangle>,
    /// For each point, its first corner.
    first: Vec<u32>,
    pub triangle_count: usize,
}

impl<'a> Surface<'a> {
    pub(super) fn new(patch: &'a Patch) -> Self {
        let mut first = vec![END; patch.positions.len()];
        let link = |(index, &wedges): (usize, &[u32; 3])| {
            let points = patch.points(wedges);
            let next =
                [0, 1, 2].map(|corner| std::mem::replace(&mut first[points[corner]], (4 * index + corner) as u32));
            Triangle { points: points.map(|point| point as u32), wedges, next }
        };
        let triangles = patch.triangles.iter().enumerate().map(link).collect();
        Self { positions: &patch.positions, triangles, first, triangle_count: patch.triangles.len() }
    }

    pub(super) fn gather(&self, hub: u32, fan: &mut Fan) {
        fan.blades.clear();
        let origin = self.positions[hub as usize];
        let (mut size, mut normal) = (0.0, Vec3A::ZERO);
        let mut corner = self.first[hub as usize];
        while corner != END {
            let triangle = &self.triangles[corner as usize / 4];
            let [own, second, third] = [[0, 1, 2], [1, 2, 0], [2, 0, 1], [0; 3]][corner as usize % 4];
            if triangle.points[0] != END {
                let rim = [triangle.points[second], triangle.points[third]];
                let spokes = [self.positions[rim[0] as usize] - origin, self.positions[rim[1] as usize] - origin];
                let cross = spokes[0].cross(spokes[1]);
                let wedges = [triangle.wedges[own], triangle.wedges[second], triangle.wedges[third]];
                let length = cross.length();
                fan.blades.push(Blade { corner, rim, wedges, spokes, normal: cross, size: length });
                size += length;
                normal += cross;
            }
            corner = triangle.next[own];
        }
        (fan.hub, fan.size, fan.normal) = (hub, size, normal);
        fan.flatness = normal.length() / size.max(f32::MIN_POSITIVE);
    }

    /// Moves a fan's hub onto a point of its rim.
    pub(super) fn collapse(&mut self, fan: &Fan, target: u32) {
        let mut inherited = (END, END);
        for blade in &fan.blades {
            let (triangle, own) = (&mut self.triangles[blade.corner as usize / 4], blade.corner as usize % 4);
            if blade.rim.contains(&target) {
                triangle.points[0] = END;
                self.triangle_count -= 1;
            } else {
                if inherited.0 != blade.wedges[0] {
                    inherited = (blade.wedges[0], fan.heir(blade.wedges[0], target));
                }
                triangle.points[own] = target;
                triangle.wedges[own] = inherited.1;
                triangle.next[own] = std::mem::replace(&mut self.first[target as usize], blade.corner);
            }
        }
        self.first[fan.hub as usize] = END;
    }

    /// The triangles that are left: the index of each in the patch, its points and its wedges.
    pub(super) fn triangles(&self) -> impl Iterator<Item = (usize, [u32; 3], [u32; 3])> {
        let left = self.triangles.iter().enumerate().filter(|(_, triangle)| triangle.points[0] != END);
        left.map(|(index, triangle)| (index, triangle.points, triangle.wedges))
    }
}
