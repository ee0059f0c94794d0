//! Typed arrays inside buffers: strided, normalised and sparse.

use std::{borrow::Cow, ops::RangeInclusive};

use bytemuck::Pod;
use rayon::prelude::*;

use super::{
    buffers::{Data, force, slice},
    schema::{self, item},
};
use crate::{
    Cause,
    error::{Result, Within, ensure},
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub(super) fn new(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(Cause::Unsupported(format!("component type {code}"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The stored value that stands for 1 when normalised.
    pub(super) fn one(self) -> f32 {
        match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX as f32,
            Self::F32 => 1.0,
        }
    }
}

/// An array whose elements are known to lie within its bytes.
pub(super) struct Accessor<'a> {
    pub(super) count: usize,
    /// Components in an element.
    width: usize,
    component: Component,
    /// What a stored value is divided by.
    divisor: f32,
    stride: usize,
    bytes: Cow<'a, [u8]>,
}

impl Data<'_> {
    /// An accessor whose elements have one of the given numbers of components.
    pub(super) fn accessor(&self, index: usize, widths: RangeInclusive<usize>) -> Result<Accessor<'_>> {
        let accessor = item(&self.document.accessors, "accessor", index)?;
        self.resolve(index, accessor, widths).within("accessor", index)
    }

    fn resolve(&self, index: usize, json: &schema::Accessor, widths: RangeInclusive<usize>) -> Result<Accessor<'_>> {
        let (count, width, component) = (json.count, width(json, widths)?, Component::new(json.component_type)?);
        let size = width * component.size();
        let (mut bytes, mut stride) = (&[][..], size);
        if let Some(view) = json.buffer_view {
            let all = self.view(view)?;
            stride = self.document.buffer_views[view].byte_stride.filter(|&stride| stride > 0).unwrap_or(size);
            ensure!(stride >= size, "its elements of {size} bytes overlap at a stride of {stride}");
            let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
            bytes = slice(all, json.byte_offset, length)?;
        }
        if json.buffer_view.is_none() || json.sparse.is_some() {
            bytes = force(&self.filled_in[index], || self.fill_in(json, bytes.chunks(stride), size))?;
            stride = size;
        }
        let divisor = if json.normalized { component.one() } else { 1.0 };
        Ok(Accessor { count, width, component, divisor, stride, bytes: bytes.into() })
    }

    /// Packs the base elements, or zeros if there are none, and puts the sparse ones in their places.
    fn fill_in(&self, json: &schema::Accessor, base: std::slice::Chunks<u8>, size: usize) -> Result<Vec<u8>> {
        let count = json.count;
        // Zeros take no space, but they stand beside attributes that do.
        let backed = json.buffer_view.is_some() || count as u64 <= (1 << 16) + 16 * self.input_bytes;
        ensure!(backed, "the file is too small for {count} elements");
        self.charge(count, size)?;
        let mut bytes = vec![0; count * size];
        bytes.chunks_exact_mut(size).zip(base).for_each(|(to, from)| to.copy_from_slice(&from[..size]));
        if let Some(schema::Sparse { count: changed, indices, values }) = json.sparse.as_deref() {
            ensure!(*changed <= count, "it replaces {changed} of its {count} elements");
            let component = Component::new(indices.component_type)?;
            let places = slice(self.view(indices.buffer_view)?, indices.byte_offset, changed * component.size())?;
            let values = slice(self.view(values.buffer_view)?, values.byte_offset, changed * size)?;
            for (place, value) in places.chunks_exact(component.size()).zip(values.chunks_exact(size)) {
                let place = place.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
                ensure!(place < count, "sparse index {place} is out of range for {count} elements");
                bytes[place * size..][..size].copy_from_slice(value);
            }
        }
        Ok(bytes)
    }
}

pub(super) fn width(json: &schema::Accessor, allowed: RangeInclusive<usize>) -> Result<usize> {
    let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
    let width = shapes.iter().find(|(name, width)| *name == json.shape && allowed.contains(width));
    width
        .map(|&(_, width)| width)
        .ok_or_else(|| Cause::Malformed(format!("type {:?} does not suit its use", json.shape)))
}

impl Accessor<'_> {
    /// Wraps values that have been decompressed.
    pub(super) fn owned(values: &[f32], width: usize, divisor: f32) -> Self {
        let bytes = bytemuck::cast_slice(values).to_vec().into();
        Self { count: values.len() / width, width, component: Component::F32, divisor, stride: width * 4, bytes }
    }

    /// The elements in `picks`, which are below `count`, or all of them. `T` is made of floats, and any that the
    /// elements lack are 1, as an alpha should be.
    pub(super) fn floats<T: Pod + Send>(&self, picks: Option<&[u32]>) -> Vec<T> {
        let scale = |value: f32| if self.divisor == 1.0 { value } else { (value / self.divisor).max(-1.0) };
        match self.component {
            Component::I8 => self.convert(picks, |bytes| scale(i8::from_le_bytes(bytes).into())),
            Component::U8 => self.convert(picks, |bytes| scale(u8::from_le_bytes(bytes).into())),
            Component::I16 => self.convert(picks, |bytes| scale(i16::from_le_bytes(bytes).into())),
            Component::U16 => self.convert(picks, |bytes| scale(u16::from_le_bytes(bytes).into())),
            Component::U32 => self.convert(picks, |bytes| scale(u32::from_le_bytes(bytes) as f32)),
            Component::F32 => self.convert(picks, |bytes| scale(f32::from_le_bytes(bytes))),
        }
    }

    pub(super) fn integers(&self) -> Result<Vec<u32>> {
        Ok(match self.component {
            Component::U8 => self.map(None, |bytes| bytes[0].into()),
            Component::U16 => self.map(None, |bytes| u16::from_le_bytes(bytes.as_chunks().0[0]).into()),
            Component::U32 => self.map(None, |bytes| u32::from_le_bytes(bytes.as_chunks().0[0])),
            _ => return Err(Cause::malformed("its indices are not unsigned integers")),
        })
    }

    fn convert<T: Pod + Send, const N: usize>(
        &self,
        picks: Option<&[u32]>,
        read: impl Fn([u8; N]) -> f32 + Sync,
    ) -> Vec<T> {
        self.map(picks, |bytes| {
            let components = &bytes.as_chunks().0[..self.width];
            let mut element = T::zeroed();
            for (index, value) in bytemuck::cast_slice_mut(std::slice::from_mut(&mut element)).iter_mut().enumerate() {
                *value = components.get(index).map_or(1.0f32, |&component| read(component));
            }
            element
        })
    }

    fn map<T: Send>(&self, picks: Option<&[u32]>, read: impl Fn(&[u8]) -> T + Sync) -> Vec<T> {
        let (bytes, stride) = (&*self.bytes, self.stride);
        let element = |index: usize| read(&bytes[picks.map_or(index, |picks| picks[index] as usize) * stride..]);
        (0..picks.map_or(self.count, <[u32]>::len)).into_par_iter().with_min_len(1 << 14).map(element).collect()
    }
}
