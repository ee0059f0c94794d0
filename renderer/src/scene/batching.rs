//! Orders new instances so that each batch of them is compact.

use cairn_shaders::layout::scene::{Arrival, BATCH_SIZE};
use glam::Vec4;

/// Below this many instances, a second thread costs more than it gains.
const PARALLEL: usize = 8192;

#[derive(Clone, Copy)]
struct Key {
    /// Position, and size as a fourth coordinate: one large instance would spoil the bounds of many small ones.
    place: [f32; 4],
    index: u32,
}

/// The indices of `arrivals`, those that will move apart from those that will not. `radius` gives a mesh's size.
pub(super) fn order(
    arrivals: &[Arrival],
    is_dynamic: impl Fn(&Arrival) -> bool,
    radius: impl Fn(u32) -> f32,
) -> Vec<u32> {
    let mut keys = [Vec::new(), Vec::new()];
    for (arrival, index) in arrivals.iter().zip(0..) {
        let [x, y, z] = arrival.pose.rows;
        let place = [x.w, y.w, z.w, 4.0 * radius(arrival.mesh) * x.truncate().length()];
        keys[usize::from(is_dynamic(arrival))].push(Key { place, index });
    }
    let [still, moving] = &mut keys;
    split(still);
    split(moving);
    keys.iter().flatten().map(|key| key.index).collect()
}

/// Halves the keys along their longest axis, on a batch boundary, until each part is one batch.
fn split(keys: &mut [Key]) {
    let batch = BATCH_SIZE as usize;
    if keys.len() <= batch {
        return;
    }
    let (min, max) = keys.iter().fold((Vec4::MAX, Vec4::MIN), |(min, max), key| {
        (Vec4::from(key.place).min(min), Vec4::from(key.place).max(max))
    });
    let (axis, middle) = ((max - min).max_position(), (keys.len() / 2).next_multiple_of(batch));
    keys.select_nth_unstable_by(middle, |a, b| a.place[axis].total_cmp(&b.place[axis]));
    let parallel = keys.len() > PARALLEL;
    let (low, high) = keys.split_at_mut(middle);
    if parallel {
        rayon::join(|| split(low), || split(high));
    } else {
        split(low);
        split(high);
    }
}
