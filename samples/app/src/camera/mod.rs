//! Where the camera starts, and how paths and people move it.

mod controller;
mod path;

use anyhow::{Context, Result, ensure};
use cairn_meshlet::model::{self, Bounds, Projection};
use cairn_renderer::Camera;
use glam::{DVec3, UVec2};

pub(crate) use controller::Controller;
pub use controller::Steering;
pub use path::CameraPath;

use crate::flags::CameraFlags;

/// The way to the camera from a scene that it frames.
const THREE_QUARTERS: DVec3 = DVec3::new(0.55, 0.42, 0.9);
/// The vertical field of view, in degrees, when neither the scene nor the flags give one.
const DEFAULT_FOV: f32 = 45.0;

/// A camera, and the distance ahead of what it looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewpoint {
    pub(crate) camera: Camera,
    pub(crate) distance: f64,
}

impl Viewpoint {
    pub(crate) fn new(eye: DVec3, target: DVec3, projection: Projection) -> Self {
        Self { camera: Camera::looking_at(eye, target, projection), distance: eye.distance(target) }
    }

    /// A scene's own camera, which looks as far as the middle of `focus`.
    pub(crate) fn of(camera: &model::Camera, focus: &Bounds) -> Self {
        let ahead = (focus.center() - camera.position).dot(camera.rotation * DVec3::NEG_Z);
        Self { camera: camera.into(), distance: ahead.max(0.1 * radius(focus)) }
    }

    /// The nearest three-quarter view that shows all of `focus`.
    pub(crate) fn framing(focus: &Bounds, fov_y: f32, size: UVec2) -> Self {
        let (centre, back) = (focus.center(), THREE_QUARTERS.normalize());
        let view_from_world = Camera::looking_at(back, DVec3::ZERO, Projection::default()).rotation.inverse();
        let slope = (f64::from(fov_y) / 2.0).tan() * 0.94;
        let slopes = glam::dvec2(slope * f64::from(size.x) / f64::from(size.y), slope);
        let distance = |corner: u32| {
            let high = glam::bvec3(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let point = view_from_world * (DVec3::select(high, focus.max, focus.min) - centre);
            point.z + (point.truncate().abs() / slopes).max_element()
        };
        let distance = (0..8).map(distance).fold(1.05 * radius(focus), f64::max);
        Self::new(centre + back * distance, centre, perspective(fov_y, focus))
    }

    /// The camera that the flags ask for. What they leave open comes from the scene's first camera, or from framing.
    pub(crate) fn choose(flags: &CameraFlags, cameras: &[model::Camera], focus: &Bounds, size: UVec2) -> Result<Self> {
        let named = match &flags.camera {
            Some(name) => Some(find(cameras, name)?),
            None => cameras.first(),
        };
        let fov = flags.fov.map(f32::to_radians);
        let mut start = match named {
            Some(camera) => Self::of(camera, focus),
            None => Self::framing(focus, fov.unwrap_or(DEFAULT_FOV.to_radians()), size),
        };
        if flags.eye.is_some() || flags.target.is_some() {
            let eye = flags.eye.unwrap_or(start.camera.position);
            let target = flags.target.unwrap_or(start.target());
            ensure!(eye != target, "the camera's eye and target are the same point");
            let projection = match start.camera.projection {
                // A scene's near plane suits its own camera's place, and may cut into the scene from another.
                Projection::Perspective { fov_y, .. } => perspective(fov_y, focus),
                orthographic if flags.camera.is_some() => orthographic,
                _ => perspective(DEFAULT_FOV.to_radians(), focus),
            };
            start = Self::new(eye, target, projection);
        }
        match (fov, &mut start.camera.projection) {
            (Some(fov), Projection::Perspective { fov_y, .. }) => *fov_y = fov,
            (Some(fov), orthographic) => *orthographic = perspective(fov, focus),
            (None, _) => {}
        }
        Ok(start)
    }

    pub(crate) fn target(&self) -> DVec3 {
        self.camera.position + self.camera.rotation * DVec3::NEG_Z * self.distance
    }
}

/// The size of a scene. A single point counts as one unit.
pub(crate) fn radius(focus: &Bounds) -> f64 {
    if focus.radius() > 0.0 { focus.radius() } else { 1.0 }
}

/// Depth is a reversed float, so the near plane can be very near at no cost in precision.
fn perspective(fov_y: f32, focus: &Bounds) -> Projection {
    Projection::Perspective { fov_y, near: (radius(focus) * 1e-5) as f32 }
}

/// Finds a camera by its name, or else by its index.
fn find<'a>(cameras: &'a [model::Camera], name: &str) -> Result<&'a model::Camera> {
    let by_index = || cameras.get(name.parse::<usize>().ok()?);
    cameras.iter().find(|camera| camera.name == name).or_else(by_index).with_context(|| {
        let names: Vec<_> = cameras.iter().map(|camera| &camera.name).collect();
        format!("there is no camera {name:?}; the scene has {names:?}")
    })
}

#[cfg(test)]
mod tests {
    use glam::{Vec4Swizzles, dvec3, uvec2};

    use super::*;

    const NO_FLAGS: CameraFlags = CameraFlags { eye: None, target: None, fov: None, camera: None, camera_path: None };

    #[test]
    fn framing_shows_the_whole_of_any_box_and_fills_the_picture() {
        let shapes = [DVec3::ONE, dvec3(100.0, 0.0, 1.0), dvec3(0.0, 5.0, 0.0), dvec3(1.0, 1.0, 30.0)];
        for (shape, scale) in shapes.into_iter().flat_map(|shape| [1e-6, 1.0, 1e7].map(|scale| (shape, scale))) {
            for size in [uvec2(1920, 1080), uvec2(200, 900)] {
                let min = dvec3(1e6, -3.0, 40.0) * scale;
                let focus = Bounds { min, max: min + shape * scale };
                let camera = Viewpoint::choose(&NO_FLAGS, &[], &focus, size).unwrap().camera;
                let reach = |corner: usize| {
                    let offset = dvec3((corner & 1) as f64, (corner >> 1 & 1) as f64, (corner >> 2) as f64);
                    let clip = camera.clip_from_world(size, min) * (offset * shape * scale).extend(1.0);
                    assert!(clip.z < clip.w, "{shape} at {scale} crosses the near plane");
                    (clip.xy() / clip.w).abs().max_element()
                };
                let reach = (0..8).map(reach).fold(0.0, f64::max);
                assert!((0.8..1.0).contains(&reach), "{shape} at {scale} reaches {reach} of {size}");
            }
        }
    }

    #[test]
    fn flags_override_only_what_they_name() {
        let projection = Projection::Perspective { fov_y: 0.5, near: 2.0 };
        let cameras =
            [model::Camera { name: "front".into(), position: DVec3::Z * 9.0, projection, ..Default::default() }];
        let focus = Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE };
        let choose = |flags| Viewpoint::choose(&flags, &cameras, &focus, uvec2(4, 3));

        assert_eq!(choose(NO_FLAGS).unwrap().camera, Camera::from(&cameras[0]));
        let moved = choose(CameraFlags { eye: Some(DVec3::X * 1.5), ..NO_FLAGS }).unwrap();
        assert!(moved.target().length() < 1e-9);
        assert!(matches!(moved.camera.projection, Projection::Perspective { fov_y: 0.5, near } if near < 0.01));
        let unknown = choose(CameraFlags { camera: Some("back".into()), ..NO_FLAGS }).unwrap_err();
        assert_eq!(unknown.to_string(), r#"there is no camera "back"; the scene has ["front"]"#);
    }
}
