//! Primitives compressed with Draco.

use std::ops::RangeInclusive;

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::{
    accessor::{self, Accessor, Component},
    buffers::Data,
    schema::{self, Draco},
};
use crate::{
    Cause,
    error::{Result, ensure},
};

/// A regular grid packs a few dozen triangles into a byte.
const FREE_ELEMENTS: u64 = 1 << 20;
const MAX_ELEMENTS_PER_BYTE: u64 = 256;

pub(super) struct Decoded<'a> {
    extension: &'a Draco,
    mesh: Mesh,
}

impl<'a> Decoded<'a> {
    pub(super) fn new(data: &Data, extension: &'a Draco) -> Result<Self> {
        let bytes = data.view(extension.buffer_view)?;
        let elements = FREE_ELEMENTS + MAX_ELEMENTS_PER_BYTE * bytes.len() as u64;
        let limits = DecodeLimits::default()
            .with_max_points(elements)
            .with_max_faces(elements)
            .with_max_decoded_bytes(elements * 64);
        let mut mesh = Mesh::new();
        let status = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
        status.map_err(|error| Cause::malformed(format_args!("its Draco data is broken: {error}")))?;
        data.charge(mesh.num_faces() + mesh.num_points(), 12)?;
        Ok(Self { extension, mesh })
    }

    pub(super) fn indices(&self) -> Vec<u32> {
        self.mesh.faces().as_flattened().iter().map(|point| point.0).collect()
    }

    /// The named attribute if it is among the compressed ones. `json` says how its values are meant.
    pub(super) fn attribute(
        &self,
        name: &str,
        json: &schema::Accessor,
        widths: RangeInclusive<usize>,
    ) -> Result<Option<Accessor<'static>>> {
        let Some(&id) = self.extension.attributes.get(name) else { return Ok(None) };
        let attribute = u32::try_from(id).ok().and_then(|id| self.mesh.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(|| Cause::malformed("the Draco data lacks it"))?;
        let width = accessor::width(json, widths)?;
        ensure!(usize::from(attribute.num_components()) == width, "its Draco data is not of type {}", json.shape);
        let divisor = if json.normalized { Component::new(json.component_type)?.one() } else { 1.0 };
        Ok(Some(Accessor::owned(&attribute.read_f32s(self.mesh.num_points(), width), width, divisor)))
    }
}
