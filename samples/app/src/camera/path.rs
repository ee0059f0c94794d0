//! Smooth flights through keyframes.

use std::{f64::consts::TAU, path::Path};

use anyhow::{Context, Result, ensure};
use cairn_meshlet::model::Projection;
use glam::{DQuat, DVec3};
use serde::Deserialize;

use super::Viewpoint;

const ORBIT_SECONDS: f64 = 12.0;

/// A flight that starts again when it ends.
#[derive(Clone, Debug)]
pub struct CameraPath {
    /// At least one, with rising times from 0.
    keys: Vec<Key>,
    /// Whether the last key repeats the first, and the flight passes through it smoothly.
    closed: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Key {
    time: f64,
    eye: DVec3,
    target: DVec3,
}

impl CameraPath {
    /// A closed flight through eyes and targets that are `seconds` apart. Panics if there are none.
    pub fn circuit(stops: impl IntoIterator<Item = [DVec3; 2]>, seconds: f64) -> Self {
        let mut stops: Vec<_> = stops.into_iter().collect();
        stops.push(stops[0]);
        let key = |(index, [eye, target]): (usize, [DVec3; 2])| Key { time: index as f64 * seconds, eye, target };
        Self { keys: stops.into_iter().enumerate().map(key).collect(), closed: true }
    }

    /// Once around the vertical through what a camera looks at.
    pub(crate) fn orbit(start: &Viewpoint) -> Self {
        const STOPS: u32 = 72;
        let (target, turn) = (start.target(), |stop| DQuat::from_rotation_y(TAU * f64::from(stop) / f64::from(STOPS)));
        let stops = (0..STOPS).map(|stop| [target + turn(stop) * (start.camera.position - target), target]);
        Self::circuit(stops, ORBIT_SECONDS / f64::from(STOPS))
    }

    /// Reads a JSON list of `{"time", "eye", "target"}`.
    pub(crate) fn read(file: &Path) -> Result<Self> {
        let read = || Self::parse(&std::fs::read_to_string(file)?);
        read().with_context(|| format!("cannot read the camera path {}", file.display()))
    }

    fn parse(json: &str) -> Result<Self> {
        let mut keys: Vec<Key> = serde_json::from_str(json.trim_start_matches('\u{feff}'))?;
        let start = keys.first().context("it has no keyframes")?.time;
        ensure!(keys.is_sorted_by(|a, b| a.time < b.time), "its times do not rise");
        ensure!(keys.iter().all(|key| key.eye != key.target), "an eye and its target are the same point");
        keys.iter_mut().for_each(|key| key.time -= start);
        Ok(Self { keys, closed: false })
    }

    /// Where the camera is, some seconds after the start.
    pub fn eye(&self, seconds: f64) -> DVec3 {
        self.at(seconds, Projection::default()).camera.position
    }

    /// The length of one lap.
    pub fn seconds(&self) -> f64 {
        self.keys[self.keys.len() - 1].time
    }

    /// Follows a Catmull-Rom spline.
    pub(crate) fn at(&self, seconds: f64, projection: Projection) -> Viewpoint {
        let (keys, last) = (&self.keys, self.keys.len() - 1);
        if last == 0 {
            return Viewpoint::new(keys[0].eye, keys[0].target, projection);
        }
        // The very end of a lap belongs to that lap, so that the last key can be reached.
        let now = seconds - self.seconds() * (seconds / self.seconds() - 1.0 - 1e-9).ceil().max(0.0);
        let next = keys.partition_point(|key| key.time <= now).clamp(1, last);
        let span = keys[next].time - keys[next - 1].time;
        let t = (now - keys[next - 1].time) / span;
        let spline = |value: fn(&Key) -> DVec3| {
            let velocity = |key: usize| {
                let wraps = self.closed && key.is_multiple_of(last);
                let (before, after) = if wraps { (last - 1, 1) } else { (key.saturating_sub(1), last.min(key + 1)) };
                let time = keys[after].time - keys[before].time + if wraps { self.seconds() } else { 0.0 };
                (value(&keys[after]) - value(&keys[before])) / time
            };
            let eased = value(&keys[next - 1]).lerp(value(&keys[next]), t * t * (3.0 - 2.0 * t));
            eased + span * t * (1.0 - t) * ((1.0 - t) * velocity(next - 1) - t * velocity(next))
        };
        Viewpoint::new(spline(|key| key.eye), spline(|key| key.target), projection)
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;

    #[test]
    fn a_file_is_flown_through_its_keys_and_then_again() {
        let json = "\u{feff}[{\"time\": 5, \"eye\": [0, 0, 0], \"target\": [0, 0, -1]},\r\n\
                    {\"time\": 6, \"eye\": [2, 0, 0], \"target\": [0, 0, -1]},\r\n\
                    {\"time\": 9, \"eye\": [8, 0, 0], \"target\": [0, 0, -1]}]";
        let path = CameraPath::parse(json).unwrap();
        for (seconds, x) in [(0.0, 0.0), (0.5, 1.0), (1.0, 2.0), (2.5, 5.0), (4.0, 8.0), (4.5, 1.0)] {
            let eye = path.eye(seconds);
            assert!(eye.abs_diff_eq(DVec3::X * x, 1e-9), "{eye} after {seconds} s");
        }
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        let key = r#"{"time": 1, "eye": [0, 0, 0], "target": [0, 0, -1]}"#;
        for (json, cause) in [("[]".into(), "no keyframes"), (format!("[{key}, {key}]"), "do not rise")] {
            assert!(CameraPath::parse(&json).unwrap_err().to_string().contains(cause));
        }
    }

    #[test]
    fn an_orbit_keeps_its_distance_and_target() {
        let (eye, target) = (dvec3(1e6 + 3.0, 2.0, 4.0), dvec3(1e6, 0.0, 0.0));
        let path = CameraPath::orbit(&Viewpoint::new(eye, target, Projection::default()));
        for frame in 0..800 {
            let point = path.at(f64::from(frame) / 60.0, Projection::default());
            assert!((point.distance - eye.distance(target)).abs() < 1e-4 && point.target().abs_diff_eq(target, 1e-6));
        }
        let opposite = path.eye(ORBIT_SECONDS / 2.0);
        assert!(opposite.abs_diff_eq(dvec3(1e6 - 3.0, 2.0, -4.0), 1e-6));
    }
}
