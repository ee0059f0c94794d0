//! Where each cascade goes. A cascade covers a sphere, whose size does not change as the camera turns, and moves by
//! whole texels, so the edges of shadows hold still.

use cairn_meshlet::model::Projection;
use cairn_shaders::layout::lighting::{CASCADE_BLEND, Cascade};
use glam::{DMat3, DVec3, UVec2, Vec3, dvec3};

use crate::scene::Extent;
use crate::view::distance_at_depth;
use crate::{Camera, Shadows};

/// How many radii towards the sun casters are drawn from. Depth is a float that is 0 at the far side, so a long reach
/// costs no precision.
const REACH: f64 = 65_536.0;
/// The most by which a fitted cascade reaches farther than the one before.
const GROWTH: f64 = 4.0;

/// What one cascade covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Region {
    pub center: DVec3,
    pub radius: f64,
    pub to_light: Vec3,
    size: u32,
}

impl Region {
    /// The smallest of a fixed series of regions that holds a sphere clear of its blended border.
    fn around(center: DVec3, radius: f64, to_light: Vec3, size: u32) -> Self {
        let usable = 1.0 - 2.0 * f64::from(CASCADE_BLEND) - 8.0 / f64::from(size);
        let radius = ((8.0 * (radius / usable).log2()).ceil() / 8.0).exp2();
        let region = Self { center, radius, to_light, size };
        let (rotation, texel) = (region.camera().rotation, region.texel());
        Self { center: rotation * ((rotation.inverse() * center / texel).round() * texel), ..region }
    }

    fn texel(&self) -> f64 {
        2.0 * self.radius / f64::from(self.size)
    }

    pub(super) fn camera(&self) -> Camera {
        let (height, near, far) = (2.0 * self.radius as f32, (-REACH * self.radius) as f32, self.radius as f32);
        let projection = Projection::Orthographic { height, near, far };
        Camera { position: self.center, ..Camera::looking_at(self.to_light.as_dvec3(), DVec3::ZERO, projection) }
    }

    /// Whether a map of this region will do for `wanted`, until its turn to be drawn comes.
    pub(super) fn stands_in_for(&self, wanted: &Self) -> bool {
        let drift = self.center.distance(wanted.center) + (self.radius - wanted.radius).abs();
        drift < 0.25 * wanted.radius && self.to_light.distance(wanted.to_light) < 0.01
    }

    /// For positions relative to `origin`. All but the index of the image.
    pub(super) fn layout(&self, origin: DVec3) -> Cascade {
        let (axes, texel, half) = (DMat3::from_quat(self.camera().rotation), self.texel(), 0.5 * f64::from(self.size));
        let row = |axis: DVec3| (axis / texel).extend(axis.dot(origin - self.center) / texel + half).as_vec4();
        Cascade {
            rows: [axes.x_axis, -axes.y_axis, axes.z_axis].map(row),
            texel: texel as f32,
            range: ((REACH + 1.0) * half) as f32,
            size: self.size as f32,
            image: 0,
        }
    }
}

/// The regions for a camera, finest first. The list ends early with one that covers the whole scene.
pub(super) fn regions(
    camera: &Camera,
    view_size: UVec2,
    extent: &Extent,
    shadows: Shadows,
    to_light: Vec3,
) -> impl Iterator<Item = Region> + use<> {
    let projection = camera.projection_matrix(view_size);
    let (position, rotation) = (camera.position, camera.rotation.normalize());
    let (scene_center, scene_radius) = extent.sphere().unwrap_or((position, 0.0));
    let near = f64::from(distance_at_depth(&projection, 1.0));

    // Only the stretch of the view axis that the scene lies along needs shadows.
    let forward = rotation * DVec3::NEG_Z;
    let (middle, half) = (forward.dot(scene_center - position), 0.5 * forward.abs().dot(extent.max - extent.min));
    let (start, end) = ((middle - half).max(near), middle + half);
    let count = f64::from(shadows.cascades);
    let is_perspective = projection.z_axis.w != 0.0;
    let split = move |index: u32| match shadows.range.map(|range| range.map(f64::from)) {
        Some([first, last]) => last * (first / last).powf((count - 1.0 - f64::from(index)) / (count - 1.0).max(1.0)),
        None if is_perspective => {
            let end = position.distance(scene_center) + scene_radius;
            let nearest = (end - 2.0 * scene_radius).max(end / GROWTH.powf(count));
            nearest * (end / nearest).powf(f64::from(index + 1) / count)
        }
        None => start + (end - start) * f64::from(index + 1) / count,
    };

    // The middle and the half diagonal of the view's cross-section at a distance.
    let section = move |distance: f64| {
        let behind = projection * dvec3(0.0, 0.0, -distance).extend(1.0);
        let zoom = glam::dvec2(projection.x_axis.x, projection.y_axis.y);
        ((-behind.truncate().truncate() / zoom).extend(-distance), (behind.w / zoom).length())
    };
    let mut is_covered = !(scene_radius > 0.0 && end > near);
    (0..shadows.cascades).map_while(move |index| {
        let from = if index > 0 {
            split(index - 1)
        } else if is_perspective {
            near
        } else {
            start
        };
        let ((a, a_radius), (b, b_radius)) = (section(from), section(split(index)));
        let share = 0.5 + 0.5 * (b_radius.powi(2) - a_radius.powi(2)) / a.distance_squared(b).max(f64::MIN_POSITIVE);
        let center = a.lerp(b, share.clamp(0.0, 1.0));
        let radius = center.distance(a).hypot(a_radius).max(center.distance(b).hypot(b_radius));
        if std::mem::replace(&mut is_covered, radius >= scene_radius) {
            return None;
        }
        let (center, radius) =
            if is_covered { (scene_center, scene_radius) } else { (position + rotation * center, radius) };
        Some(Region::around(center, radius, to_light, shadows.size))
    })
}
