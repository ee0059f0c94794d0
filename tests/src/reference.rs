//! The reference rasterizer: every source triangle against the ray through every pixel in its box, in `f64`.
//!
//! It takes plain scene data and shares no code with the renderer: no meshlets, no matrices, no snapping, no fill rule.

use cairn_meshlet::Triangles;
use cairn_meshlet::model::{Camera, Model, Projection};
use glam::{DVec2, DVec3, UVec2};

use crate::depth::{Depth, TOLERANCE, is_within, range};

/// A GPU may move a vertex by half a subpixel, and a mesh's grid moves it a little more. This is the most in pixels.
const DOUBT: f64 = 1.0 / 128.0;

/// The centre of a pixel, then the corners of the square in which a GPU may in effect have sampled it. The third number
/// moves the near and far planes, in units of the tolerance on depth.
const SAMPLES: [DVec3; 5] = [
    DVec3::ZERO,
    DVec3::new(-DOUBT, -DOUBT, -1.0),
    DVec3::new(DOUBT, -DOUBT, 1.0),
    DVec3::new(-DOUBT, DOUBT, 1.0),
    DVec3::new(DOUBT, DOUBT, -1.0),
];

/// What a camera sees of a model at full detail.
pub struct Reference {
    size: UVec2,
    lens: Lens,
    samples: Vec<[f32; SAMPLES.len()]>,
    /// In the camera's space: those that may cover a sample.
    triangles: Vec<[DVec3; 3]>,
}

impl Reference {
    /// Draws every instance whose transform is finite and invertible. Alpha is ignored.
    pub fn draw(model: &Model<Triangles>, camera: &Camera, size: UVec2) -> Self {
        let samples = vec![[f32::INFINITY; _]; size.element_product() as usize];
        let mut picture = Self { size, lens: Lens::new(camera.projection, size), samples, triangles: Vec::new() };
        let view_from_world = camera.rotation.inverse();
        for instance in &model.instances {
            let (mesh, transform) = (&model.meshes[instance.mesh as usize], instance.transform);
            let handedness = transform.matrix3.determinant();
            let Some(surface) = mesh.surface.as_ref().filter(|_| transform.is_finite() && handedness != 0.0) else {
                continue;
            };
            let to_view =
                |point| view_from_world * (transform.translation - camera.position + transform.matrix3 * point);
            let points: Vec<DVec3> = surface.positions.iter().map(|point| to_view(point.as_dvec3())).collect();
            for (index, triangle) in surface.indices.as_chunks::<3>().0.iter().enumerate() {
                let material = mesh.materials[surface.materials.get(index).map_or(0, |&slot| slot.into())];
                let side = if model.materials[material as usize].double_sided { 0.0 } else { handedness.signum() };
                picture.triangle(triangle.map(|vertex| points[vertex as usize]), side);
            }
        }
        picture
    }

    /// The distances at the centres of the pixels.
    pub fn depth(&self) -> Depth {
        Depth { size: self.size, distances: self.samples.iter().map(|samples| samples[0]).collect() }
    }

    /// Passes if every single pixel of `drawn` is within the range of distances found at and just around its centre.
    #[track_caller]
    pub fn assert_matched_by(&self, drawn: &Depth, case: &str) {
        let is_suspect = |pixel: usize| !is_within(drawn.distances[pixel], range(self.samples[pixel].into_iter()));
        let are_few = (0..self.samples.len()).filter(|&pixel| is_suspect(pixel)).count() <= 16;
        let is_wrong = |pixel| is_suspect(pixel) && !(are_few && is_within(drawn.distances[pixel], self.search(pixel)));
        drawn.assert_at_most(0, &self.depth(), case, "differ from the reference", is_wrong);
    }

    /// The range of distances all over the square of [`SAMPLES`], since a sliver or a slit can pass between those.
    fn search(&self, pixel: usize) -> [f32; 2] {
        let pixel = UVec2::new(pixel as u32 % self.size.x, pixel as u32 / self.size.x);
        let is_near = |&&triangle: &&[DVec3; 3]| {
            let (first, end) = self.pixels(triangle);
            first.cmple(pixel).all() && pixel.cmplt(end).all()
        };
        let near: Vec<_> = self.triangles.iter().filter(is_near).collect();
        let steps = || (-16..=16).map(|step| f64::from(step) / 16.0 * DOUBT);
        let samples = steps().flat_map(|x| steps().flat_map(move |y| [-1.0, 1.0].map(|z| DVec3::new(x, y, z))));
        range(samples.map(|sample| range(near.iter().map(|&&triangle| self.lens.hit(triangle, pixel, sample)))[0]))
    }

    /// The first of the pixels that a triangle may cover, and one past the last.
    fn pixels(&self, triangle: [DVec3; 3]) -> (UVec2, UVec2) {
        let (low, high) = self.lens.pixel_box(triangle);
        ((low - 0.5 - DOUBT).ceil().as_uvec2(), (high + 0.5 + DOUBT).floor().as_uvec2().min(self.size))
    }

    /// `side` is 1 to keep counter-clockwise faces, -1 to keep clockwise ones, and 0 to keep both.
    fn triangle(&mut self, triangle @ [a, b, c]: [DVec3; 3], side: f64) {
        if (b - a).cross(c - a).dot(if self.lens.is_perspective { a } else { DVec3::NEG_Z }) * side > 0.0 {
            return;
        }
        let (first, end) = self.pixels(triangle);
        self.triangles.extend(first.cmplt(end).all().then_some(triangle));
        for (x, y) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (x, y))) {
            for (nearest, sample) in self.samples[(y * self.size.x + x) as usize].iter_mut().zip(SAMPLES) {
                *nearest = nearest.min(self.lens.hit(triangle, UVec2::new(x, y), sample));
            }
        }
    }
}

/// Between pixels and the camera's space, where it looks along -Z with +Y up.
struct Lens {
    is_perspective: bool,
    middle: DVec2,
    /// One pixel right and one down: at a distance of one, or at any if orthographic.
    pixel: DVec2,
    near: f64,
    far: f64,
}

impl Lens {
    fn new(projection: Projection, size: UVec2) -> Self {
        let (is_perspective, height, near, far) = match projection {
            Projection::Perspective { fov_y, near } => (true, 2.0 * (f64::from(fov_y) / 2.0).tan(), near, f32::MAX),
            Projection::Orthographic { height, near, far } => (false, height.into(), near, far),
        };
        let pixel = DVec2::new(1.0, -1.0) * height / f64::from(size.y);
        Self { is_perspective, middle: size.as_dvec2() / 2.0, pixel, near: near.into(), far: far.into() }
    }

    /// An origin, and a direction that advances one unit along the view axis.
    fn ray(&self, pixel: DVec2) -> (DVec3, DVec3) {
        let across = (pixel - self.middle) * self.pixel;
        if self.is_perspective { (DVec3::ZERO, across.extend(-1.0)) } else { (across.extend(0.0), DVec3::NEG_Z) }
    }

    /// The distance at which a sample of a pixel meets a triangle, or infinity.
    fn hit(&self, [a, b, c]: [DVec3; 3], pixel: UVec2, sample: DVec3) -> f32 {
        let (origin, direction) = self.ray(pixel.as_dvec2() + 0.5 + sample.truncate());
        // Neighbours compute the same number for a shared edge, so no ray slips between them.
        let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| (from - origin).cross(to - origin).dot(direction));
        let is_inside = edges.iter().all(|&edge| edge >= 0.0) || edges.iter().all(|&edge| edge <= 0.0);
        let normal = (b - a).cross(c - a);
        let distance = normal.dot(a - origin) / normal.dot(direction);
        let is_kept = (self.near..=self.far).contains(&(distance * (1.0 + sample.z * f64::from(TOLERANCE))));
        if is_inside && is_kept { distance as f32 } else { f32::INFINITY }
    }

    /// The box, in pixels, of the part of a triangle that is past the near plane.
    fn pixel_box(&self, [a, b, c]: [DVec3; 3]) -> (DVec2, DVec2) {
        let (mut low, mut high) = (DVec2::MAX, DVec2::MIN);
        let mut include = |point: DVec3| {
            let pixel = self.middle + point.truncate() / self.pixel / if self.is_perspective { -point.z } else { 1.0 };
            (low, high) = (low.min(pixel), high.max(pixel));
        };
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let (from_past, to_past) = (-from.z - self.near, -to.z - self.near);
            if from_past >= 0.0 {
                include(from);
            }
            if from_past * to_past < 0.0 {
                include(from.lerp(to, from_past / (from_past - to_past)));
            }
        }
        (low, high)
    }
}
