//! Cells, the units of tracking. An image is divided by mip or by layer only if some access needs that.

use std::ops::Range;

use crate::{
    declare::{Access, Shape},
    handle::Subresources,
};

#[derive(Clone, Copy)]
struct Grid {
    first: u32,
    /// The number of cells along each axis: 1, or one for each mip or layer.
    mips: u8,
    layers: u16,
}

/// An access's use of a cell.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub(super) cell: u32,
    pub(super) access: u32,
}

#[derive(Default)]
pub(super) struct Cells {
    pub(super) count: usize,
    grids: Vec<Grid>,
    touches: Vec<Touch>,
    /// Where each pass's touches start, and where the last ends.
    starts: Vec<u32>,
}

impl Cells {
    pub(super) fn divide(&mut self, shape: &Shape) {
        self.grids.clear();
        self.grids.resize(shape.resources.len(), Grid { first: 0, mips: 1, layers: 1 });
        for &Access { resource, range, .. } in &shape.accesses {
            let (grid, whole) = (&mut self.grids[resource as usize], shape.resources[resource as usize].whole());
            if range.mips != whole.mips {
                grid.mips = whole.mips;
            }
            if range.layers != whole.layers {
                grid.layers = whole.layers;
            }
        }
        self.count = 0;
        for grid in &mut self.grids {
            grid.first = self.count as u32;
            self.count += usize::from(grid.mips) * usize::from(grid.layers);
        }

        self.touches.clear();
        self.starts.clear();
        for pass in 0..shape.passes.len() {
            self.starts.push(self.touches.len() as u32);
            for index in shape.accesses_of(pass) {
                let Access { resource, range, .. } = shape.accesses[index];
                let grid = self.grids[resource as usize];
                for mip in range.mip..(range.mip + range.mips).min(grid.mips) {
                    let row = grid.first + u32::from(mip) * u32::from(grid.layers);
                    for layer in range.layer..(range.layer + range.layers).min(grid.layers) {
                        self.touches.push(Touch { cell: row + u32::from(layer), access: index as u32 });
                    }
                }
            }
        }
        self.starts.push(self.touches.len() as u32);
    }

    #[inline]
    pub(super) fn of_pass(&self, pass: usize) -> &[Touch] {
        &self.touches[self.starts[pass] as usize..self.starts[pass + 1] as usize]
    }

    #[inline]
    pub(super) fn of_resource(&self, resource: u32) -> Range<usize> {
        let Grid { first, mips, layers } = self.grids[resource as usize];
        first as usize..first as usize + usize::from(mips) * usize::from(layers)
    }

    /// The part of a resource, whose whole is `whole`, that one of its cells stands for.
    #[inline]
    pub(super) fn range(&self, resource: u32, cell: u32, whole: Subresources) -> Subresources {
        let grid = self.grids[resource as usize];
        if (grid.mips, grid.layers) == (1, 1) {
            return whole;
        }
        let (index, row) = (cell - grid.first, u32::from(grid.layers));
        Subresources {
            mip: (index / row) as u8,
            mips: whole.mips / grid.mips,
            layer: (index % row) as u16,
            layers: whole.layers / grid.layers,
        }
    }
}
