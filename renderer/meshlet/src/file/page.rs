//! A group's meshlets as a file holds them.
//!
//! A page holds only counts and values, no offsets or bounds. Reading one checks each against its limits and lays the
//! block out afresh, so no content of a file can send a shader outside a block.

use glam::IVec3;

use super::predict::{NormalHints, Predictor};
use super::rice::{Decoder, Encoder};
use crate::block::{self, Channel, NO_GROUP, Quantized};
use crate::{AttributeSet, Grid, Group, Mesh};

pub(super) fn encode(block: &[u32], group: &Group) -> Vec<u8> {
    let mut encoder = Encoder::default();
    for index in 0..group.meshlet_count as usize {
        let meshlet = block::unpack(block, index);
        let vertices = meshlet.positions.len();
        encoder.bits(vertices as u32 - 1, 8);
        encoder.bits(meshlet.triangles.len() as u32 - 1, 8);
        encoder.number(meshlet.material.into());
        encoder.number(group.finer.binary_search(&meshlet.finer).map_or(0, |place| place as u32 + 1));
        encoder.bits(meshlet.attributes.bits().into(), 5);
        encode_triangles(&meshlet.triangles, &mut encoder);

        let predictor = Predictor::new(vertices, &meshlet.triangles);
        for axis in 0..3 {
            let values: Vec<u32> = meshlet.positions.iter().map(|position| position[axis] as u32).collect();
            predictor.encode(&values, &[], &mut encoder);
        }
        let hints = NormalHints::new(meshlet.attributes, &meshlet.positions, &meshlet.triangles);
        let columns = meshlet.channels.iter().zip(meshlet.values.chunks(vertices));
        for (index, (channel, values)) in meshlet.attributes.channels().zip(columns) {
            encoder.bits(channel.0, 32);
            if channel.bits() > 0 {
                predictor.encode(values, &hints.of(index, *channel), &mut encoder);
            }
        }
    }
    encoder.finish()
}

/// Returns the group's block, or None unless the page agrees with what the mesh says of the group.
pub(super) fn decode(page: &[u8], mesh: &Mesh, group: &Group) -> Option<Vec<u32>> {
    let mut decoder = Decoder::new(page);
    let meshlets = (0..group.meshlet_count).map(|_| decode_meshlet(&mut decoder, mesh, group));
    let meshlets: Vec<Quantized> = meshlets.collect::<Option<_>>()?;
    let triangles: usize = meshlets.iter().map(|meshlet| meshlet.triangles.len()).sum();
    let block = block::pack(&meshlets);
    let sizes = (triangles, size_of_val(block.as_slice()));
    (decoder.is_done() && sizes == (group.triangle_count as usize, group.block_size as usize)).then_some(block)
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

fn decode_meshlet(decoder: &mut Decoder<'_>, mesh: &Mesh, group: &Group) -> Option<Quantized> {
    let (vertices, triangles) = (decoder.bits(8) + 1, decoder.bits(8) + 1);
    let material = decoder.number();
    require(vertices <= mesh.max_vertices() && triangles <= mesh.max_triangles() && material < mesh.material_slots())?;
    let finer = match decoder.number().checked_sub(1) {
        Some(place) => *group.finer.get(place as usize)?,
        None => NO_GROUP,
    };
    let attributes = AttributeSet::from_bits_truncate(decoder.bits(5) as u8);
    let triangles = decode_triangles(decoder, triangles as usize, vertices)?;

    let vertices = vertices as usize;
    let predictor = Predictor::new(vertices, &triangles);
    let mut axes = [[0; 256]; 3];
    axes.iter_mut().for_each(|values| predictor.decode(decoder, &[], &mut values[..vertices]));
    let position = |vertex: usize| IVec3::from(axes.each_ref().map(|values| values[vertex] as i32));
    let positions: Vec<IVec3> = (0..vertices).map(position).collect();
    require(positions.iter().all(|position| position.as_vec3().abs().max_element() <= Grid::REACH))?;

    let hints = NormalHints::new(attributes, &positions, &triangles);
    let mut values = vec![0; attributes.channels().count() * vertices];
    let channels = attributes.channels().zip(values.chunks_mut(vertices)).map(|(index, values)| {
        let channel = Channel(decoder.bits(32));
        if channel.bits() > 0 {
            predictor.decode(decoder, &hints.of(index, channel), values);
        }
        (channel.suits(index) && values.iter().all(|value| value >> channel.bits() == 0)).then_some(channel)
    });
    let channels = channels.collect::<Option<_>>()?;
    Some(Quantized { material: material as u16, finer, positions, triangles, attributes, channels, values })
}

/// Triangles are sorted by their least corner. The other two lie just after it, or near the first vertex not yet used.
fn encode_triangles(triangles: &[[u8; 3]], encoder: &mut Encoder) {
    let (mut steps, mut others) = (Vec::with_capacity(triangles.len()), Vec::with_capacity(2 * triangles.len()));
    let (mut previous, mut fresh) = (0, 0);
    for [least, b, c] in triangles.iter().map(|triangle| triangle.map(u32::from)) {
        steps.push(least - std::mem::replace(&mut previous, least));
        for corner in [b, c] {
            let from_fresh = (fresh + 1u32).checked_sub(corner).map_or(u32::MAX, |back| 2 * back + 1);
            others.push((2 * (corner - least - 1)).min(from_fresh));
            fresh = fresh.max(corner);
        }
    }
    encoder.list(&steps);
    encoder.list(&others);
}

fn decode_triangles(decoder: &mut Decoder<'_>, count: usize, vertices: u32) -> Option<Vec<[u8; 3]>> {
    let (mut steps, mut others) = ([0; 256], [0; 512]);
    decoder.list(&mut steps[..count]);
    decoder.list(&mut others[..2 * count]);
    let (mut least, mut fresh) = (0u32, 0u32);
    let mut triangles = Vec::with_capacity(count);
    for (&step, codes) in steps[..count].iter().zip(others.as_chunks::<2>().0) {
        least = least.checked_add(step).filter(|&least| least < vertices)?;
        let [b, c] = codes.map(|code| {
            let corner = if code % 2 == 0 { least + 1 + code / 2 } else { (fresh + 1).saturating_sub(code / 2) };
            fresh = fresh.max(corner).min(vertices);
            corner
        });
        require(least < b.min(c) && b != c && b.max(c) < vertices)?;
        triangles.push([least, b, c].map(|corner| corner as u8));
    }
    Some(triangles)
}
