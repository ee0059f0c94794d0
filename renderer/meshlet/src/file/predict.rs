//! Guesses each vertex's values from earlier vertices of its meshlet, so that only the misses need storing.

use super::rice::{Decoder, Encoder, unzigzag, zigzag};

/// For each vertex, three earlier ones: the ends of an edge that it faces, and the far corner beyond that edge.
pub(super) struct Predictor(Vec<[u8; 3]>);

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
        Self(sources)
    }

    /// Completing the parallelogram suits smooth values. The middle of the edge suits noisy ones.
    fn guess(sources: [u8; 3], values: &[u32], smooth: bool) -> u32 {
        let [from, to, beyond] = sources.map(|vertex| values[usize::from(vertex)]);
        if smooth { from.wrapping_add(to).wrapping_sub(beyond) } else { (from as i32).midpoint(to as i32) as u32 }
    }

    /// Writes one value for each vertex.
    pub(super) fn encode(&self, values: &[u32], encoder: &mut Encoder) {
        let mut misses = [[0; 256]; 2];
        let mut sums = [0; 2];
        for (vertex, &sources) in self.0.iter().enumerate().skip(1) {
            for mode in 0..2 {
                let miss = zigzag(values[vertex].wrapping_sub(Self::guess(sources, values, mode == 1)) as i32);
                misses[mode][vertex] = miss;
                sums[mode] += u64::from(miss);
            }
        }
        let smooth = sums[1] < sums[0];
        encoder.number(zigzag(values[0] as i32));
        encoder.bits(smooth.into(), 1);
        encoder.list(&misses[usize::from(smooth)][1..values.len()]);
    }

    pub(super) fn decode(&self, decoder: &mut Decoder<'_>, values: &mut [u32]) {
        values[0] = unzigzag(decoder.number()) as u32;
        let smooth = decoder.bits(1) == 1;
        decoder.list(&mut values[1..]);
        for (vertex, &sources) in self.0.iter().enumerate().skip(1) {
            values[vertex] = Self::guess(sources, values, smooth).wrapping_add_signed(unzigzag(values[vertex]));
        }
    }
}
