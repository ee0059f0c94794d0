//! Organic shapes: tapered limbs blended into one distance field, then meshed as a closed surface.

use glam::{IVec3, Vec3};

use crate::{palette::Paint, shape::Shape};

/// A cone with round ends.
struct Limb {
    ends: [(Vec3, f32); 2],
    color: Vec3,
}

impl Limb {
    fn distance(&self, point: Vec3) -> f32 {
        let [(from, thick), (to, thin)] = self.ends;
        let t = ((point - from).dot(to - from) / from.distance_squared(to).max(1e-9)).clamp(0.0, 1.0);
        point.distance(from.lerp(to, t)) - (thick + (thin - thick) * t)
    }

    fn bounds(&self, margin: f32) -> [Vec3; 2] {
        let [(from, thick), (to, thin)] = self.ends;
        [(from - thick).min(to - thin) - margin, (from + thick).max(to + thin) + margin]
    }
}

#[derive(Default)]
pub(super) struct Clay {
    limbs: Vec<Limb>,
}

impl Clay {
    /// Adds a chain of limbs through joints, each given as x, y, z and radius.
    pub(super) fn chain(&mut self, color: Vec3, joints: &[[f32; 4]]) {
        let end = |[x, y, z, radius]: [f32; 4]| (Vec3::new(x, y, z), radius);
        self.limbs.extend(joints.windows(2).map(|pair| Limb { ends: [end(pair[0]), end(pair[1])], color }));
    }

    /// Meshes the clay by surface nets: a vertex in each cell that the surface crosses, a quad across each edge.
    pub(super) fn fire(&self, shape: &mut Shape, paint: Paint, cell: f32, blend: f32) {
        let margin = 2.0 * (blend + cell);
        let [low, high] = self.limbs.iter().fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[low, high], limb| {
            let bounds = limb.bounds(margin);
            [low.min(bounds[0]), high.max(bounds[1])]
        });
        let size = ((high - low) / cell).ceil().as_ivec3() + 1;
        let index = |node: IVec3| (node.x + size.x * (node.y + size.y * node.z)) as usize;
        let position = |node: Vec3| low + node * cell;

        let mut field = vec![margin; size.element_product() as usize];
        for limb in &self.limbs {
            let [from, to] = limb.bounds(margin).map(|corner| ((corner - low) / cell).as_ivec3());
            for node in nodes(from, to) {
                let (old, new) = (field[index(node)], limb.distance(position(node.as_vec3())));
                let overlap = (1.0 - (old - new).abs() / blend).max(0.0);
                field[index(node)] = old.min(new) - overlap * overlap * blend / 4.0;
            }
        }

        let mut crossings = vec![(Vec3::ZERO, 0.0); field.len()];
        let mut quads = Vec::new();
        for (node, axis) in nodes(IVec3::ONE, size - 1).flat_map(|node| (0..3).map(move |axis| (node, axis))) {
            let [along, u, v] = [axis, axis + 1, axis + 2].map(|axis| IVec3::AXES[axis % 3]);
            let (here, there) = (field[index(node)], field[index(node + along)]);
            if (here < 0.0) != (there < 0.0) {
                let point = position(node.as_vec3() + along.as_vec3() * here / (here - there));
                let mut cells = [node - u - v, node - v, node, node - u].map(index);
                if there < 0.0 {
                    cells.reverse();
                }
                cells.iter().for_each(|&cell| crossings[cell] = (crossings[cell].0 + point, crossings[cell].1 + 1.0));
                quads.push(cells);
            }
        }
        let mut vertices = vec![None; field.len()];
        for quad in quads {
            let corners = quad.map(|cell| {
                *vertices[cell].get_or_insert_with(|| {
                    let point = crossings[cell].0 / crossings[cell].1;
                    shape.vertex(point, paint.color * self.color_at(point))
                })
            });
            shape.fan(paint.smoothed(), &corners);
        }
    }

    fn color_at(&self, point: Vec3) -> Vec3 {
        let distances = self.limbs.iter().map(|limb| (limb.distance(point), limb.color));
        distances.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec3::ONE, |(_, color)| color)
    }
}

fn nodes(from: IVec3, to: IVec3) -> impl Iterator<Item = IVec3> {
    (from.z..to.z).flat_map(move |z| (from.y..to.y).flat_map(move |y| (from.x..to.x).map(move |x| IVec3::new(x, y, z))))
}
