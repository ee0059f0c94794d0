//! Guesses each vertex's values from earlier vertices of its meshlet, so that only the misses need storing.

use glam::{I64Vec3, IVec3};

use super::rice::{Decoder, Encoder, unzigzag, zigzag};
use crate::AttributeSet;
use crate::attributes::Direction;
use crate::block::Channel;

/// The mode that guesses from hints. Modes 0 and 1 guess from earlier vertices.
const HINTED: usize = 2;

pub(super) struct Predictor {
    /// For each vertex, three earlier ones: the ends of an edge that it faces, and the far corner beyond that edge.
    sources: Vec<[u8; 3]>,
    /// The vertices that the meshlet's triangles surround, then the rest. Hints are far better for the first kind.
    inner_and_rim: [Vec<u8>; 2],
}

impl Predictor {
    /// Triangles must start with their least corner, and name only the `vertices` that there are.
    pub(super) fn new(vertices: usize, triangles: &[[u8; 3]]) -> Self {
        // The corner opposite each edge. Corners have similar numbers, so few edges collide, and those only guess worse.
        let slot = |from: u8, to: u8| usize::from(from) * 16 + usize::from(to % 16);
        let mut opposite = [u8::MAX; 256 * 16];
        for &[a, b, c] in triangles {
            (opposite[slot(a, b)], opposite[slot(b, c)], opposite[slot(c, a)]) = (c, a, b);
        }
        let mut sources: Vec<[u8; 3]> = (0..vertices).map(|vertex| [vertex.saturating_sub(1) as u8; 3]).collect();
        let mut merits = [0; 256];
        let mut offer = |vertex: u8, merit: u8, from: [u8; 3]| {
            if merit > merits[usize::from(vertex)] {
                (merits[usize::from(vertex)], sources[usize::from(vertex)]) = (merit, from);
            }
        };
        for &[a, b, c] in triangles {
            offer(b.min(c), 1, [a; 3]);
            let (last, from, to) = if c > b { (c, a, b) } else { (b, c, a) };
            match opposite[slot(to, from)] {
                beyond if beyond < last => offer(last, 3, [from, to, beyond]),
                _ => offer(last, 2, [b.min(c), a, a]),
            }
        }
        // Around an inner vertex, each neighbour comes once before it and once after.
        let mut balances = [0u8; 256];
        for &[a, b, c] in triangles {
            for (hub, rim) in [(a, b ^ c), (b, c ^ a), (c, a ^ b)] {
                balances[usize::from(hub)] ^= rim;
            }
        }
        let all = (0..vertices).map(|vertex| vertex as u8);
        Self { sources, inner_and_rim: all.partition(|&vertex| balances[usize::from(vertex)] == 0).into() }
    }

    /// Completing the parallelogram suits smooth values. The middle of the edge suits noisy ones.
    fn guess(sources: [u8; 3], values: &[u32], smooth: bool) -> u32 {
        let [from, to, beyond] = sources.map(|vertex| values[usize::from(vertex)]);
        if smooth { from.wrapping_add(to).wrapping_sub(beyond) } else { (from as i32).midpoint(to as i32) as u32 }
    }

    /// Writes one value for each vertex, against whichever guesses miss least: its own, or the `hints` if there are any.
    pub(super) fn encode(&self, values: &[u32], hints: &[u32], encoder: &mut Encoder) {
        let miss = |value: u32, guess: u32| zigzag(value.wrapping_sub(guess) as i32);
        let mut misses = [[0; 256]; 3];
        let mut sums = [0, 0, if hints.is_empty() { u64::MAX } else { 0 }];
        for (vertex, &sources) in self.sources.iter().enumerate().skip(1) {
            for mode in 0..2 {
                misses[mode][vertex] = miss(values[vertex], Self::guess(sources, values, mode == 1));
                sums[mode] += u64::from(misses[mode][vertex]);
            }
        }
        for (vertex, (&value, &hint)) in values.iter().zip(hints).enumerate() {
            misses[HINTED][vertex] = miss(value, hint);
            sums[HINTED] += u64::from(misses[HINTED][vertex]);
        }
        let mode = (0..3).min_by_key(|&mode| sums[mode]).unwrap_or(0);
        encoder.bits(mode as u32, 2);
        if mode == HINTED {
            for vertices in &self.inner_and_rim {
                encoder.list(&vertices.iter().map(|&vertex| misses[HINTED][usize::from(vertex)]).collect::<Vec<_>>());
            }
        } else {
            encoder.number(zigzag(values[0] as i32));
            encoder.list(&misses[mode][1..values.len()]);
        }
    }

    pub(super) fn decode(&self, decoder: &mut Decoder<'_>, hints: &[u32], values: &mut [u32]) {
        let mode = decoder.bits(2) as usize;
        if mode == HINTED {
            let mut misses = [0; 256];
            for vertices in &self.inner_and_rim {
                decoder.list(&mut misses[..vertices.len()]);
                vertices.iter().zip(misses).for_each(|(&vertex, miss)| values[usize::from(vertex)] = miss);
            }
            return values
                .iter_mut()
                .zip(hints)
                .for_each(|(value, hint)| *value = hint.wrapping_add_signed(unzigzag(*value)));
        }
        values[0] = unzigzag(decoder.number()) as u32;
        decoder.list(&mut values[1..]);
        for (vertex, &sources) in self.sources.iter().enumerate().skip(1) {
            values[vertex] = Self::guess(sources, values, mode == 1).wrapping_add_signed(unzigzag(values[vertex]));
        }
    }
}

/// What a meshlet's shape says its normals should be.
pub(super) struct NormalHints(Vec<[f32; 3]>);

impl NormalHints {
    pub(super) fn new(attributes: AttributeSet, positions: &[IVec3], triangles: &[[u8; 3]]) -> Self {
        if !attributes.contains(AttributeSet::NORMAL) {
            return Self(Vec::new());
        }
        // Sums of integers, so that every machine arrives at the same hints.
        let mut sums = vec![I64Vec3::ZERO; positions.len()];
        for corners in triangles.iter().map(|triangle| triangle.map(usize::from)) {
            let [a, b, c] = corners.map(|corner| positions[corner].as_i64vec3());
            let normal = (b - a).cross(c - a);
            corners.into_iter().for_each(|corner| sums[corner] = sums[corner].wrapping_add(normal));
        }
        Self(sums.iter().map(|sum| Direction::new(sum.as_vec3a()).channels()).collect())
    }

    /// The hints for one of the attributes' channels. Only those of the normal have any.
    pub(super) fn of(&self, index: usize, channel: Channel) -> Vec<u32> {
        self.0.iter().filter_map(|normal| Some(channel.encode(*normal.get(index)?))).collect()
    }
}
