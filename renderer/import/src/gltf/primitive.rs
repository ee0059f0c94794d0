//! A primitive's indices, and those of its vertices that they use.

use std::ops::RangeInclusive;

use bytemuck::Pod;
use rayon::prelude::*;

use super::{
    accessor::Accessor,
    buffers::Data,
    draco::Decoded,
    schema::{Primitive, item},
};
use crate::{
    Cause,
    error::{Result, Within, ensure},
};

/// Reads a primitive's attributes.
pub(super) struct Vertices<'a> {
    data: &'a Data<'a>,
    pub(super) primitive: &'a Primitive,
    draco: Option<Decoded<'a>>,
    /// How many each accessor has.
    stored: usize,
    /// The ones to read, if not all.
    picks: Option<Vec<u32>>,
}

impl<'a> Vertices<'a> {
    /// Also returns the positions, and the indices into them. A primitive without positions has neither.
    pub(super) fn open(data: &'a Data, primitive: &'a Primitive) -> Result<(Self, Vec<glam::Vec3>, Vec<u32>)> {
        let draco = primitive.extensions.draco.as_ref().map(|draco| Decoded::new(data, draco)).transpose()?;
        let mut vertices = Self { data, primitive, draco, stored: 0, picks: None };
        let Some(positions) = vertices.accessor("POSITION", 3..=3)? else {
            return Ok((vertices, Vec::new(), Vec::new()));
        };
        let stored = positions.count;
        if stored > u32::MAX as usize {
            return Err(Cause::TooLarge(format!("{stored} vertices")));
        }
        let mut indices = match (&vertices.draco, primitive.indices) {
            (Some(draco), _) if primitive.mode != Some(0) => draco.indices(),
            (None, Some(index)) => {
                let accessor = data.accessor(index, 1..=1)?;
                data.charge(accessor.count, 4)?;
                accessor.integers()?
            }
            _ => data.charge(stored, 4).map(|()| (0..stored as u32).collect())?,
        };
        if let Some(highest) = indices.par_iter().copied().max() {
            ensure!((highest as usize) < stored, "index {highest} is out of range for {stored} vertices");
        }
        vertices.stored = stored;
        // CAD programs let thousands of primitives index one array. Reading it whole for each would be quadratic.
        if indices.len() < stored {
            let mut picks = indices.clone();
            picks.par_sort_unstable();
            picks.dedup();
            indices.par_iter_mut().for_each(|index| *index = picks.partition_point(|pick| pick < index) as u32);
            vertices.picks = Some(picks);
        }
        let positions = vertices.read(&positions)?;
        Ok((vertices, positions, indices))
    }

    /// What the indices form. Draco decodes a strip to a list.
    pub(super) fn mode(&self) -> Option<u32> {
        self.primitive.mode.filter(|&mode| mode != 5 || self.draco.is_none())
    }

    /// One `T` for each vertex, or none if the primitive lacks the attribute.
    pub(super) fn attribute<T: Pod + Send>(&self, name: &str, widths: RangeInclusive<usize>) -> Result<Vec<T>> {
        self.accessor(name, widths)?.map_or(Ok(Vec::new()), |accessor| self.read(&accessor).within("attribute", name))
    }

    /// One `T` for each vertex, from a morph target.
    pub(super) fn displacements<T: Pod + Send>(
        &self,
        accessor: usize,
        widths: RangeInclusive<usize>,
    ) -> Result<Vec<T>> {
        self.read(&self.data.accessor(accessor, widths)?)
    }

    fn accessor(&self, name: &str, widths: RangeInclusive<usize>) -> Result<Option<Accessor<'a>>> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(None) };
        let find = || {
            let json = item(&self.data.document.accessors, "accessor", index)?;
            let packed = self.draco.as_ref().map_or(Ok(None), |draco| draco.attribute(name, json, widths.clone()))?;
            packed.map_or_else(|| self.data.accessor(index, widths), Ok)
        };
        find().map(Some).within("attribute", name)
    }

    fn read<T: Pod + Send>(&self, accessor: &Accessor) -> Result<Vec<T>> {
        ensure!(accessor.count >= self.stored, "it has {} elements for {} vertices", accessor.count, self.stored);
        let count = self.picks.as_ref().map_or(accessor.count, Vec::len);
        self.data.charge(count, size_of::<T>())?;
        let mut values = accessor.floats(self.picks.as_deref());
        values.truncate(self.stored);
        Ok(values)
    }
}

/// Indices as plain lists.
pub(super) enum Topology {
    Points(Vec<u32>),
    Lines(Vec<[u32; 2]>),
    Triangles(Vec<u32>),
}

impl Topology {
    /// Unrolls strips, loops and fans. As in OpenGL, indices that complete nothing are dropped.
    pub(super) fn new(mode: Option<u32>, mut indices: Vec<u32>) -> Result<Self> {
        Ok(match mode.unwrap_or(4) {
            0 => Self::Points(indices),
            1 => Self::Lines(indices.as_chunks().0.to_vec()),
            mode @ (2 | 3) => {
                if mode == 2 && indices.len() > 1 {
                    indices.push(indices[0]);
                }
                Self::Lines(indices.array_windows().copied().collect())
            }
            4 => {
                indices.truncate(indices.len() / 3 * 3);
                Self::Triangles(indices)
            }
            5 => {
                let wind = |(i, &[a, b, c]): (usize, &[u32; 3])| if i % 2 == 0 { [a, b, c] } else { [a, c, b] };
                Self::Triangles(indices.array_windows().enumerate().flat_map(wind).collect())
            }
            6 => Self::Triangles(indices.array_windows().skip(1).flat_map(|&[a, b]| [a, b, indices[0]]).collect()),
            mode => return Err(Cause::Unsupported(format!("primitive mode {mode}"))),
        })
    }
}
