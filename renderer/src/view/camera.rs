//! Where a view looks from, and how it projects.

use cairn_meshlet::model::{self, Projection};
use glam::{DMat3, DMat4, DQuat, DVec3, DVec4, Mat4, UVec2, Vec2};

/// A point of view. It looks along its own -Z, with +Y up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Camera {
    /// In the world.
    pub position: DVec3,
    /// From the camera's space to the world.
    pub rotation: DQuat,
    /// The view's shape gives the horizontal extent.
    pub projection: Projection,
    /// A matrix of your own in place of `projection`: perspective or orthographic, with depth 1 at the near plane, and
    /// Y pointing down in clip space.
    pub clip_from_view: Option<Mat4>,
    /// Shifts the picture by this many pixels, right and down, for temporal anti-aliasing of your own.
    pub jitter: Vec2,
}

impl Camera {
    /// At `eye`, facing `target`, with +Y up where that is possible.
    pub fn looking_at(eye: DVec3, target: DVec3, projection: Projection) -> Self {
        let back = (eye - target).normalize_or(DVec3::Z);
        let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
        Self { position: eye, rotation, projection, ..Self::default() }
    }

    /// The projection for a view of `size` pixels, without the jitter. Depth is reversed, and Y points down.
    pub fn projection_matrix(&self, size: UVec2) -> DMat4 {
        if let Some(matrix) = self.clip_from_view {
            return matrix.as_dmat4();
        }
        let aspect = f64::from(size.x) / f64::from(size.y);
        let (zoom, z, w) = match self.projection {
            Projection::Perspective { fov_y, near } => {
                (1.0 / (0.5 * f64::from(fov_y)).tan(), DVec4::NEG_W, DVec4::Z * f64::from(near))
            }
            Projection::Orthographic { height, near, far } => {
                let range = f64::from(far) - f64::from(near);
                (2.0 / f64::from(height), DVec4::Z / range, DVec4::new(0.0, 0.0, f64::from(far) / range, 1.0))
            }
        };
        DMat4::from_cols(DVec4::X * zoom / aspect, DVec4::NEG_Y * zoom, z, w)
    }

    /// The matrix that the renderer draws with, jitter included, for positions relative to `origin`.
    pub fn clip_from_world(&self, size: UVec2, origin: DVec3) -> DMat4 {
        DMat4::from_translation(self.jitter_in_ndc(size).as_dvec2().extend(0.0))
            * self.projection_matrix(size)
            * DMat4::from_quat(self.rotation.normalize().inverse())
            * DMat4::from_translation(origin - self.position)
    }

    /// The distance along the view axis of what a depth image holds.
    pub fn distance_at_depth(&self, size: UVec2, depth: f32) -> f32 {
        distance_at_depth(&self.projection_matrix(size), depth)
    }

    pub(crate) fn jitter_in_ndc(&self, size: UVec2) -> Vec2 {
        2.0 * self.jitter / size.as_vec2()
    }

    /// The position relative to `origin` with `w` 1 or, if orthographic, the direction towards the camera with `w` 0.
    pub(crate) fn eye(&self, size: UVec2, origin: DVec3) -> DVec4 {
        let projection = self.projection_matrix(size);
        if projection.z_axis.w == 0.0 {
            (self.rotation * projection.inverse().z_axis.truncate()).normalize().extend(0.0)
        } else {
            (self.position - origin).extend(1.0)
        }
    }
}

pub(crate) fn distance_at_depth(clip_from_view: &DMat4, depth: f32) -> f32 {
    let (z, w, depth) = (clip_from_view.z_axis, clip_from_view.w_axis, f64::from(depth));
    ((w.z - depth * w.w) / (z.z - depth * z.w)) as f32
}

impl From<&model::Camera> for Camera {
    fn from(camera: &model::Camera) -> Self {
        Self { position: camera.position, rotation: camera.rotation, projection: camera.projection, ..Self::default() }
    }
}
