//! Divides things by where they are.

use glam::Vec3;

use crate::bounds::box_of;

/// Moves the `count` items that come first along the longest axis to the front.
fn bisect<T>(items: &mut [T], count: usize, center: &impl Fn(&T) -> Vec3) {
    // A sample finds the longest axis well enough.
    let (min, max) = box_of(items.iter().step_by((items.len() / 256) | 1).map(center));
    let axis = (max - min).max_position();
    items.select_nth_unstable_by(count, |a, b| center(a)[axis].total_cmp(&center(b)[axis]));
}

/// Orders items so that every aligned run whose length is a power of two is compact.
pub(super) fn order<T>(items: &mut [T], center: &impl Fn(&T) -> Vec3) {
    if items.len() > 1 {
        let count = items.len().next_power_of_two() / 2;
        bisect(items, count, center);
        let (front, back) = items.split_at_mut(count);
        order(front, center);
        order(back, center);
    }
}

/// Splits items into compact runs of at most `most`, giving `percent` of each split to its first half.
pub(super) fn runs<'a, T: Send>(
    items: &'a mut [T],
    most: usize,
    percent: usize,
    center: &(impl Fn(&T) -> Vec3 + Sync),
) -> Vec<&'a mut [T]> {
    if items.len() <= most {
        return vec![items];
    }
    let count = (items.len() as u64 * percent as u64 / 100) as usize;
    bisect(items, count, center);
    let (front, back) = items.split_at_mut(count);
    let (mut front, back) = rayon::join(|| runs(front, most, percent, center), || runs(back, most, percent, center));
    front.extend(back);
    front
}
