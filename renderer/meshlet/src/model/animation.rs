//! Keyframed motion of whole instances.

use glam::{DAffine3, DQuat, DVec3, DVec4, Vec4};
use serde::{Deserialize, Serialize};

/// The part of a node tree that moves, and the instances that hang from it. Empty for a still scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Animation {
    /// Parents come before their children.
    pub nodes: Vec<Node>,
    /// The curves that nodes follow. Several nodes may share one.
    pub tracks: Vec<Track>,
    /// The instances that move.
    pub attachments: Vec<Attachment>,
}

/// A joint of the moving tree. Its transform is `base * translation * rotation * scale`, within its parent's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// An earlier node, or `None` for the world.
    pub parent: Option<u32>,
    /// Everything fixed between the parent and this node.
    pub base: DAffine3,
    /// The node's place.
    pub translation: Property<DVec3>,
    /// The node's orientation.
    pub rotation: Property<DQuat>,
    /// The node's size.
    pub scale: Property<DVec3>,
}

/// One part of a node's transform.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Property<T> {
    /// It never changes.
    Fixed(T),
    /// It follows this one of [`Animation::tracks`].
    Track(u32),
}

/// Ties an instance to a node.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    /// An index into [`Model::instances`](super::Model::instances).
    pub instance: u32,
    /// An index into [`Animation::nodes`].
    pub node: u32,
    /// From the mesh's space to the node's.
    pub offset: DAffine3,
}

/// A curve through keyframes, which loops.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Track {
    /// Seconds after which it starts again.
    pub period: f32,
    /// The keyframes' times in seconds, ascending. At least one.
    pub times: Vec<f32>,
    /// A vector in XYZ, or a quaternion, for each keyframe. A cubic track has three: in-tangent, value, out-tangent.
    pub values: Vec<Vec4>,
    /// What happens between keyframes.
    pub interpolation: Interpolation,
}

/// What a track does between keyframes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Interpolation {
    /// Holds the earlier value.
    Step,
    /// Follows a straight line, or the shorter arc for rotations.
    #[default]
    Linear,
    /// Follows a Hermite spline.
    Cubic,
}

impl Animation {
    /// Whether nothing moves.
    pub fn is_empty(&self) -> bool {
        self.attachments.is_empty()
    }

    /// The index and world transform of each moving instance, `seconds` after the start.
    pub fn pose(&self, seconds: f64) -> impl Iterator<Item = (u32, DAffine3)> + '_ {
        let track = |index: u32| &self.tracks[index as usize];
        let vector = |property| match property {
            Property::Fixed(value) => value,
            Property::Track(index) => track(index).sample(seconds, DVec4::lerp).truncate(),
        };
        let mut world_from_node: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let rotation = match node.rotation {
                Property::Fixed(value) => value,
                Property::Track(index) => {
                    unit(track(index).sample(seconds, |from, to, t| unit(from).slerp(unit(to), t).into()))
                }
            };
            let local = node.base
                * DAffine3::from_scale_rotation_translation(vector(node.scale), rotation, vector(node.translation));
            world_from_node.push(node.parent.map_or(local, |parent| world_from_node[parent as usize] * local));
        }
        self.attachments.iter().map(move |tie| (tie.instance, world_from_node[tie.node as usize] * tie.offset))
    }
}

fn unit(quaternion: DVec4) -> DQuat {
    DQuat::from_vec4(quaternion.normalize_or(DVec4::W))
}

impl Track {
    /// How many of [`Track::values`] each keyframe has.
    pub fn values_per_key(&self) -> usize {
        if self.interpolation == Interpolation::Cubic { 3 } else { 1 }
    }

    fn sample(&self, seconds: f64, mix: impl Fn(DVec4, DVec4, f64) -> DVec4) -> DVec4 {
        let now = if self.period > 0.0 { seconds.rem_euclid(self.period.into()) } else { 0.0 };
        let stride = self.values_per_key();
        let value = |key: usize| self.values[key * stride + stride / 2].as_dvec4();
        let next = self.times.partition_point(|&time| f64::from(time) <= now);
        if next == 0 || next == self.times.len() {
            return value(next.saturating_sub(1));
        }
        let last = next - 1;
        let span = f64::from(self.times[next]) - f64::from(self.times[last]);
        let t = (now - f64::from(self.times[last])) / span;
        match self.interpolation {
            Interpolation::Step => value(last),
            Interpolation::Linear => mix(value(last), value(next), t),
            Interpolation::Cubic => {
                let leaving = self.values[last * 3 + 2].as_dvec4() * span;
                let arriving = self.values[next * 3].as_dvec4() * span;
                let eased = value(last).lerp(value(next), t * t * (3.0 - 2.0 * t));
                eased + t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving)
            }
        }
    }
}
