//! Flying and orbiting. Nothing here knows of the window system.

use std::f64::consts::FRAC_PI_2;

use cairn_meshlet::model::Projection;
use glam::{DQuat, DVec2, DVec3, EulerRot};

use super::Viewpoint;

/// Radians for each logical pixel that the mouse moves.
const TURN_RATE: f64 = 0.004;

/// What the left button and the wheel do. The keys fly in either case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Steering {
    /// Dragging turns around the target, and the wheel zooms.
    #[default]
    Orbit,
    /// A click captures the mouse, which then looks around, and the wheel sets the speed.
    Fly,
}

pub(crate) struct Controller {
    pub(crate) viewpoint: Viewpoint,
    /// Of flight, in units a second.
    pub(crate) speed: f64,
}

impl Controller {
    /// Turns on the spot.
    pub(crate) fn look(&mut self, pixels: DVec2) {
        let rotation = &mut self.viewpoint.camera.rotation;
        let (yaw, pitch, _roll) = rotation.to_euler(EulerRot::YXZ);
        let pitch = (pitch - pixels.y * TURN_RATE).clamp(0.01 - FRAC_PI_2, FRAC_PI_2 - 0.01);
        *rotation = DQuat::from_euler(EulerRot::YXZ, yaw - pixels.x * TURN_RATE, pitch, 0.0);
    }

    /// Turns around the target.
    pub(crate) fn orbit(&mut self, pixels: DVec2) {
        let target = self.viewpoint.target();
        self.look(pixels * 1.5);
        self.viewpoint.camera.position += target - self.viewpoint.target();
    }

    /// Drags the target across the picture by a share of the picture's height.
    pub(crate) fn pan(&mut self, heights: DVec2) {
        let Viewpoint { camera, distance } = &mut self.viewpoint;
        let height = match camera.projection {
            Projection::Perspective { fov_y, .. } => 2.0 * *distance * (f64::from(fov_y) / 2.0).tan(),
            Projection::Orthographic { height, .. } => height.into(),
        };
        camera.position += camera.rotation * DVec3::new(-heights.x, heights.y, 0.0) * height;
    }

    /// Makes the target look `factor` times as large.
    pub(crate) fn zoom(&mut self, factor: f64) {
        let Viewpoint { camera, distance } = &mut self.viewpoint;
        match &mut camera.projection {
            Projection::Orthographic { height, .. } => *height /= factor as f32,
            Projection::Perspective { near, .. } => {
                let closer = *distance / factor;
                camera.position += camera.rotation * DVec3::NEG_Z * (*distance - closer);
                (*distance, *near) = (closer, near.min(closer as f32 / 10.0));
            }
        }
    }

    /// Flies for `seconds` to the camera's right, up the world's vertical, and backwards.
    pub(crate) fn fly(&mut self, direction: DVec3, seconds: f64) {
        let camera = &mut self.viewpoint.camera;
        let way = camera.rotation * direction.with_y(0.0) + DVec3::Y * direction.y;
        camera.position += way.normalize_or_zero() * self.speed * seconds;
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec4Swizzles, dvec2, dvec3, uvec2};

    use super::*;

    const TARGET: DVec3 = dvec3(1.0, 2.0, 3.0);

    fn controller() -> Controller {
        Controller { viewpoint: Viewpoint::new(dvec3(1.0, 2.0, 13.0), TARGET, Projection::default()), speed: 4.0 }
    }

    #[test]
    fn orbiting_and_zooming_keep_the_target_and_never_turn_upside_down() {
        let mut controller = controller();
        controller.orbit(dvec2(300.0, 5000.0));
        controller.zoom(2.0);
        let Viewpoint { camera, distance } = controller.viewpoint;
        assert!(controller.viewpoint.target().abs_diff_eq(TARGET, 1e-9));
        assert!(distance == 5.0 && camera.position.y > 6.9 && (camera.rotation * DVec3::Y).y > 0.0);
    }

    #[test]
    fn panning_moves_the_target_with_the_pointer() {
        let mut controller = controller();
        controller.pan(dvec2(0.25, 0.1));
        let clip = controller.viewpoint.camera.clip_from_world(uvec2(100, 100), TARGET).w_axis;
        assert!((clip.xy() / clip.w).abs_diff_eq(dvec2(0.5, 0.2), 1e-6));
    }

    #[test]
    fn flight_follows_the_gaze() {
        let mut controller = controller();
        controller.look(dvec2(FRAC_PI_2 / TURN_RATE, 0.0));
        controller.fly(DVec3::NEG_Z, 0.5);
        assert!(controller.viewpoint.camera.position.abs_diff_eq(dvec3(3.0, 2.0, 13.0), 1e-9));
    }
}
