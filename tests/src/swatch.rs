//! Squares of one material that fill an orthographic picture, and the colours that a view shows.

use cairn_renderer::model::{Camera, Material, Projection, Texture};
use cairn_renderer::{DebugView, Stats, Triangles, View};
use glam::{DAffine3, UVec2, Vec2, Vec3};

use crate::{Rig, Stage, scenes, shapes};

/// [`shapes::wall`] with texture coordinates from its top left corner.
pub fn square(cells: u32) -> Triangles {
    let mut square = shapes::wall(cells);
    square.uvs[0] = square.positions.iter().map(|at| Vec2::new(at.x + 1.0, 1.0 - at.y) / 2.0).collect();
    square
}

/// Sees exactly the square from -1 to 1, from this far along Z.
pub fn facing(z: f64) -> Camera {
    let projection = Projection::Orthographic { height: 2.0, near: 0.1, far: 20.0 };
    Camera { projection, ..scenes::camera([0.0, 0.0, z], [0.0; 3]) }
}

/// One instance of a mesh in a material, seen by [`facing`].
pub fn stage(mesh: Triangles, material: Material, textures: impl Into<Vec<Texture>>) -> Stage {
    let mut model = scenes::model([mesh], [(0, DAffine3::IDENTITY)], facing(5.0));
    (model.materials, model.textures) = (vec![material], textures.into());
    Stage::new(model)
}

/// A square texture with the colour of each column and row.
pub fn painted(side: u32, paint: impl Fn(u32, u32) -> [u8; 4]) -> Texture {
    Texture::new(side, side, (0..side * side).flat_map(|index| paint(index % side, index / side)).collect())
}

/// The bytes, not rounded, that a screen shows for a linear colour.
pub fn srgb(linear: impl Into<Vec3>) -> Vec3 {
    255.0 * linear.into().map(|x| if x <= 0.003_130_8 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 })
}

/// What a view showed.
pub struct Shown {
    /// In pixels.
    pub size: UVec2,
    /// sRGB, from 0 to 255.
    pub colors: Vec<Vec3>,
    /// 0 where nothing opaque is drawn.
    pub distances: Vec<f32>,
    /// Of the last frame drawn.
    pub stats: Stats,
}

impl Shown {
    /// The colour at a pixel.
    pub fn at(&self, x: u32, y: u32) -> Vec3 {
        self.colors[(y * self.size.x + x) as usize]
    }

    /// Fails unless each channel of a pixel is within two steps of `expected`.
    #[track_caller]
    pub fn assert(&self, x: u32, y: u32, expected: impl Into<Vec3>) {
        let (found, expected) = (self.at(x, y), expected.into());
        assert!(found.abs_diff_eq(expected, 2.0), "pixel {x},{y} is {found}, not {expected}");
    }

    /// The share of the pixels at which something opaque is drawn.
    pub fn coverage(&self) -> f32 {
        self.distances.iter().filter(|&&distance| distance > 0.0).count() as f32 / self.distances.len() as f32
    }
}

impl Rig {
    /// Captures a stage through a view.
    pub fn show(&mut self, stage: &mut Stage, view: &mut View) -> Shown {
        let capture = self.renderer.capture(&mut self.gpu.graph, &mut stage.scene, view).unwrap();
        self.assert_valid();
        let colors =
            capture.pixels.as_chunks().0.iter().map(|&[r, g, b, _]| Vec3::new(r.into(), g.into(), b.into())).collect();
        Shown { size: capture.size, colors, distances: capture.distances, stats: capture.stats }
    }

    /// Captures a debug view of a stage through its camera, at full detail.
    pub fn inspect(&mut self, stage: &mut Stage, debug: DebugView, side: u32) -> Shown {
        let mut view = crate::view(&stage.camera, [side; 2]);
        (view.debug, view.settings.lod_error) = (debug, 0.0);
        self.show(stage, &mut view)
    }
}
