//! A captured picture as linear colours, beside the point of the scene that each pixel shows.

use cairn_renderer::{Capture, Scene, View};
use glam::{DVec2, DVec3, UVec2, Vec3};

use crate::Rig;

/// One pixel of a [`Photo`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pixel {
    /// Linear, from 0 to 1.
    pub color: Vec3,
    /// What its centre shows, in the world. `None` for the sky.
    pub point: Option<DVec3>,
}

/// A picture, row by row from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Photo {
    /// In pixels.
    pub size: UVec2,
    /// Row by row.
    pub pixels: Vec<Pixel>,
}

impl Photo {
    fn new(capture: &Capture, view: &View) -> Self {
        let (size, camera) = (capture.size, view.camera);
        let projection = camera.projection_matrix(size);
        let decode = |byte: u8| match f32::from(byte) / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            bright => ((bright + 0.055) / 1.055).powf(2.4),
        };
        let pixel = |(index, (bytes, &distance)): (u32, (&[u8], &f32))| {
            let ndc = (UVec2::new(index % size.x, index / size.x).as_dvec2() + 0.5) * 2.0 / size.as_dvec2() - 1.0;
            let w = if projection.z_axis.w == 0.0 { 1.0 } else { f64::from(distance) };
            let local = (ndc * w / DVec2::new(projection.x_axis.x, projection.y_axis.y)).extend(-f64::from(distance));
            let color = Vec3::new(decode(bytes[0]), decode(bytes[1]), decode(bytes[2]));
            Pixel { color, point: (distance > 0.0).then(|| camera.position + camera.rotation * local) }
        };
        Self { size, pixels: (0..).zip(capture.pixels.chunks(4).zip(&capture.distances)).map(pixel).collect() }
    }

    /// The colour at a column and row.
    pub fn at(&self, x: u32, y: u32) -> Vec3 {
        self.pixels[(y * self.size.x + x) as usize].color
    }

    /// The colour in the middle.
    pub fn center(&self) -> Vec3 {
        self.at(self.size.x / 2, self.size.y / 2)
    }

    /// Each pixel that shows a surface, as the point and its colour.
    pub fn surfaces(&self) -> impl Iterator<Item = (DVec3, Vec3)> {
        self.pixels.iter().filter_map(|pixel| Some((pixel.point?, pixel.color)))
    }

    /// The mean colour of the surfaces that `filter` accepts. There must be some.
    #[track_caller]
    pub fn mean(&self, filter: impl Fn(DVec3) -> bool) -> Vec3 {
        let colors: Vec<_> = self.surfaces().filter(|&(point, _)| filter(point)).map(|(_, color)| color).collect();
        assert!(!colors.is_empty(), "no pixel shows what is to be measured");
        colors.iter().sum::<Vec3>() / colors.len() as f32
    }
}

impl Rig {
    /// A converged still.
    pub fn photograph(&mut self, scene: &mut Scene, view: &mut View) -> Photo {
        Photo::new(&self.renderer.capture(&mut self.gpu.graph, scene, view).unwrap(), view)
    }

    /// The next frame of a running view.
    pub fn snapshot(&mut self, scene: &mut Scene, view: &mut View) -> Photo {
        Photo::new(&self.renderer.capture_frame(&mut self.gpu.graph, scene, view).unwrap(), view)
    }
}
