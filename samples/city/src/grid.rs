//! The street plan, in metres. Block (0, 0) is the park at the origin; x runs east and z south.
//!
//! A block's place never depends on the size of the city, so a larger city contains a smaller one.

use std::ops::Range;

/// From wall to wall.
pub(crate) const STREET: f32 = 2.0 * (PAVEMENT + ROAD);
pub(crate) const PAVEMENT: f32 = 5.5;
/// From the kerb to the centre line.
pub(crate) const ROAD: f32 = 6.5;
pub(crate) const KERB: f32 = 0.14;

/// The row of blocks that the river replaces.
pub(crate) const RIVER_ROW: i32 = 1;
pub(crate) const RIVER_WIDTH: f32 = 64.0 - 2.0 * QUAY;
pub(crate) const RIVER_LEVEL: f32 = -5.5;
/// The width of the promenade beyond the pavement.
pub(crate) const QUAY: f32 = 4.0;

/// The columns, from west to east.
pub(crate) const COLUMNS: Axis = Axis { sizes: &[104.0, 80.0, 64.0], pattern: [0, 1, 2, 1, 2] };
/// The rows, from north to south.
pub(crate) const ROWS: Axis = Axis { sizes: &[88.0, 64.0], pattern: [0, 1, 0, 1, 0] };

/// Blocks of a few sizes, in a repeating order, with a street between each two.
pub(crate) struct Axis {
    pub(crate) sizes: &'static [f32],
    pattern: [usize; 5],
}

impl Axis {
    /// Which of the sizes a block has.
    pub(crate) fn class(&self, block: i32) -> usize {
        self.pattern[block.rem_euclid(5) as usize]
    }

    pub(crate) fn size(&self, block: i32) -> f32 {
        self.sizes[self.class(block)]
    }

    /// The centre line of the street before a block.
    pub(crate) fn street(&self, block: i32) -> f32 {
        let span = |blocks: i32| (0..blocks).map(|block| self.size(block) + STREET).sum::<f32>();
        block.div_euclid(5) as f32 * span(5) + span(block.rem_euclid(5)) - span(1) / 2.0
    }

    pub(crate) fn centre(&self, block: i32) -> f32 {
        self.street(block) + (STREET + self.size(block)) / 2.0
    }
}

/// A run of blocks around block 0.
pub(crate) fn centred(blocks: u32) -> Range<i32> {
    let first = -(blocks as i32 / 2);
    first..first + blocks as i32
}
