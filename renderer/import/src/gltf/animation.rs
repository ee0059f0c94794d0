//! Chooses the animations that play, and reads their curves.

use cairn_meshlet::model::{Interpolation, Track};
use foldhash::{HashMap, HashSet};
use glam::Vec4;

use super::{
    buffers::Data,
    schema::{self, Curve, item},
};
use crate::{
    Cause,
    error::{Result, Within, ensure},
};

const PATHS: [&str; 3] = ["translation", "rotation", "scale"];

#[derive(Default)]
pub(super) struct Motion {
    pub(super) tracks: Vec<Track>,
    /// For each node that moves, the tracks of its translation, rotation and scale.
    pub(super) nodes: HashMap<usize, [Option<u32>; 3]>,
    /// Whether any animation, played or not, changes morph weights.
    pub(super) morphs: bool,
    /// The nodes that any animation moves, played or not.
    pub(super) targets: HashSet<usize>,
}

/// Exporters write an animation for each object as often as one for each alternative action. So all of them play
/// together, except those that drive something that an earlier one does.
pub(super) fn read(data: &Data) -> Result<Motion> {
    let mut motion = Motion::default();
    for (index, animation) in data.document.animations.iter().enumerate() {
        motion.add(data, animation).within("animation", index)?;
    }
    Ok(motion)
}

impl Motion {
    fn add(&mut self, data: &Data, animation: &schema::Animation) -> Result<()> {
        let mut channels = Vec::new();
        for channel in &animation.channels {
            let Some(node) = channel.target.node else { continue };
            item(&data.document.nodes, "node", node)?;
            self.morphs |= channel.target.path == "weights";
            if let Some(path) = PATHS.iter().position(|&path| path == channel.target.path) {
                channels.push((node, path, item(&animation.samplers, "sampler", channel.sampler)?));
                self.targets.insert(node);
            }
        }
        if channels.iter().any(|(node, path, _)| self.nodes.get(node).is_some_and(|tracks| tracks[*path].is_some())) {
            return Ok(());
        }
        let first = self.tracks.len();
        for (node, path, curve) in channels {
            self.nodes.entry(node).or_default()[path] = Some(self.tracks.len() as u32);
            self.tracks.push(track(data, curve, if PATHS[path] == "rotation" { 4 } else { 3 })?);
        }
        let period = self.tracks[first..].iter().map(|track| track.period).fold(0.0, f32::max);
        self.tracks[first..].iter_mut().for_each(|track| track.period = period);
        Ok(())
    }
}

fn track(data: &Data, curve: &Curve, width: usize) -> Result<Track> {
    let interpolation = match curve.interpolation.as_deref().unwrap_or("LINEAR") {
        "STEP" => Interpolation::Step,
        "LINEAR" => Interpolation::Linear,
        "CUBICSPLINE" => Interpolation::Cubic,
        other => return Err(Cause::Unsupported(format!("interpolation {other:?}"))),
    };
    let (times, values) = (data.accessor(curve.input, 1..=1)?, data.accessor(curve.output, width..=width)?);
    data.charge(times.count + values.count, size_of::<Vec4>())?;
    let mut track = Track { period: 0.0, times: times.floats(None), values: values.floats(None), interpolation };
    let (keys, values) = (track.times.len(), track.values.len());
    ensure!(keys > 0 && values == keys * track.values_per_key(), "a curve has {values} values for {keys} keyframes");
    let is_finite =
        track.times.iter().all(|time| time.is_finite()) && track.values.iter().all(|value| value.is_finite());
    ensure!(is_finite, "a curve's keyframes are not finite");
    ensure!(track.times.is_sorted(), "a curve's times do not ascend");
    track.period = track.times[keys - 1];
    Ok(track)
}
