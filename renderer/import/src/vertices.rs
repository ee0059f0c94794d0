//! Welding, splitting and joining indexed vertices. Indices must have been checked.

use std::{
    iter::{self, zip},
    mem,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use bytemuck::Pod;
use cairn_meshlet::Triangles;
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::{Cause, error::Result};

/// Refuses counts that 32-bit indices could not reach.
pub(crate) fn check_size(vertices: usize, corners: usize) -> Result<()> {
    let fits = vertices.max(corners) <= 3 * Triangles::LIMIT;
    if fits { Ok(()) } else { Err(Cause::TooLarge(cairn_meshlet::Error::TooLarge.to_string())) }
}

pub(crate) fn material_slot(index: usize) -> Result<u16> {
    u16::try_from(index).map_err(|_| Cause::TooLarge("more than 65,536 materials".into()))
}

/// Joins arrays that were filled in parallel.
pub(crate) fn concat<P, T: Pod + Send + Sync>(pieces: &mut [P], array: impl Fn(&mut P) -> &mut Vec<T>) -> Vec<T> {
    let arrays: Vec<Vec<T>> = pieces.iter_mut().map(|piece| mem::take(array(piece))).collect();
    let mut whole = bytemuck::zeroed_vec(arrays.iter().map(Vec::len).sum());
    let mut rest = &mut whole[..];
    let places: Vec<_> = arrays.iter().filter_map(|array| rest.split_off_mut(..array.len())).collect();
    places.into_par_iter().zip(arrays).for_each(|(place, array)| place.copy_from_slice(&array));
    whole
}

/// Counters that every core writes to.
pub(crate) fn shared(count: usize, value: u32) -> Vec<AtomicU32> {
    (0..count).into_par_iter().map(|_| AtomicU32::new(value)).collect()
}

pub(crate) fn unshared(values: Vec<AtomicU32>) -> Vec<u32> {
    values.into_iter().map(AtomicU32::into_inner).collect()
}

/// Where each of some consecutive runs starts.
pub(crate) fn starts(lengths: impl Iterator<Item = usize>) -> Vec<u32> {
    lengths.scan(0, |end, length| Some(mem::replace(end, *end + length as u32))).collect()
}

/// For each position, the index of the first that equals it.
pub(crate) fn first_equals(positions: &[Vec3]) -> Vec<u32> {
    // Each core takes the positions with some hashes. The result does not depend on how many there are.
    let shards = rayon::current_num_threads().min(1 + positions.len() / (1 << 14)).min(256) as u32;
    let shard = |position: &Vec3| {
        let [x, y, z] = (position + 0.0).to_array().map(f32::to_bits);
        ((((x ^ y.rotate_left(11) ^ z.rotate_left(22)).wrapping_mul(0x9E37_79B1) >> 16) * shards) >> 16) as u8
    };
    let shard_of: Vec<u8> = positions.par_iter().map(shard).collect();
    let firsts = shared(positions.len(), 0);
    (0..shards).into_par_iter().for_each(|shard| {
        let members: Vec<u32> = memchr::memchr_iter(shard as u8, &shard_of).map(|index| index as u32).collect();
        let earlier = first_equals_on_one_core(members.iter().map(|&index| positions[index as usize]));
        zip(&members, earlier)
            .for_each(|(&index, first)| firsts[index as usize].store(members[first as usize], Relaxed));
    });
    unshared(firsts)
}

fn first_equals_on_one_core(positions: impl Iterator<Item = Vec3>) -> Vec<u32> {
    let positions: Vec<Vec3> = positions.collect();
    let adapter = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<Vec3>(), 0);
    adapter.map_or(Vec::new(), |adapter| meshopt::generate_position_remap(&adapter))
}

/// The distinct positions in order of first appearance, and the index among them of each one given.
pub(crate) fn weld(positions: &[Vec3]) -> (Vec<Vec3>, Vec<u32>) {
    fn compact(positions: &[Vec3], mut indices: Vec<u32>) -> (Vec<Vec3>, Vec<u32>) {
        let mut distinct = Vec::new();
        for (index, &position) in positions.iter().enumerate() {
            let first = indices[index] as usize;
            indices[index] = if first == index { distinct.len() as u32 } else { indices[first] };
            distinct.extend((first == index).then_some(position));
        }
        (distinct, indices)
    }
    // Most repeats are near each other. Finding those first, in cache, leaves a sixth of the work.
    let weld_piece = |piece: &[Vec3]| compact(piece, first_equals_on_one_core(piece.iter().copied()));
    let mut pieces: Vec<_> = positions.par_chunks(1 << 15).map(weld_piece).collect();
    let starts = starts(pieces.iter().map(|piece| piece.0.len()));
    let left = concat(&mut pieces, |piece| &mut piece.0);
    let (welded, outer) = compact(&left, first_equals(&left));
    pieces.par_iter_mut().zip(starts).for_each(|((_, inner), start)| {
        inner.iter_mut().for_each(|index| *index = outer[(start + *index) as usize]);
    });
    (welded, concat(&mut pieces, |piece| &mut piece.1))
}

/// Turns a value for each corner into one for each vertex, by copying the vertices whose corners disagree.
pub(crate) fn split<T: Pod + Send + Sync>(mesh: &mut Triangles, value_at: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let bits = |value: T| {
        let mut bits = [0; 16];
        bits[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
        bits
    };
    // A vertex keeps the value of its first corner.
    let firsts = shared(mesh.positions.len(), u32::MAX);
    mesh.indices.par_iter().enumerate().for_each(|(corner, &index)| {
        if (corner as u32) < firsts[index as usize].load(Relaxed) {
            firsts[index as usize].fetch_min(corner as u32, Relaxed);
        }
    });
    let value = |first: u32| if first == u32::MAX { T::zeroed() } else { value_at(first as usize) };
    let mut values: Vec<T> = firsts.into_par_iter().map(AtomicU32::into_inner).map(value).collect();

    let disagrees = |(corner, &index): (usize, &u32)| {
        (bits(values[index as usize]) != bits(value_at(corner))).then_some(corner as u32)
    };
    let disagreeing: Vec<u32> = mesh.indices.par_iter().enumerate().filter_map(disagrees).collect();
    let mut copies = HashMap::default();
    let mut originals = Vec::new();
    for corner in disagreeing {
        let (index, value) = (&mut mesh.indices[corner as usize], value_at(corner as usize));
        let original = *index;
        *index = *copies.entry((original, bits(value))).or_insert_with(|| {
            originals.push(original as usize);
            values.push(value);
            values.len() as u32 - 1
        });
    }
    fn copy<T: Copy>(array: &mut Vec<T>, originals: &[usize]) {
        if !array.is_empty() {
            array.reserve_exact(originals.len());
            originals.iter().for_each(|&vertex| array.push(array[vertex]));
        }
    }
    copy(&mut mesh.positions, &originals);
    copy(&mut mesh.normals, &originals);
    copy(&mut mesh.tangents, &originals);
    copy(&mut mesh.colors, &originals);
    mesh.uvs.iter_mut().for_each(|uvs| copy(uvs, &originals));
    values
}

/// Adds the vertices and triangles of `part`. An attribute that only one of the two has gets a neutral value.
pub(crate) fn append(mesh: &mut Triangles, part: Triangles) {
    if mesh.indices.is_empty() {
        *mesh = part;
        return;
    }
    fn join<T: Copy>(array: &mut Vec<T>, more: Vec<T>, [before, added]: [usize; 2], neutral: T) {
        if !(array.is_empty() && more.is_empty()) {
            array.resize(before, neutral);
            array.extend(more.into_iter().chain(iter::repeat(neutral)).take(added));
        }
    }
    let vertices = [mesh.positions.len(), part.positions.len()];
    join(&mut mesh.materials, part.materials, [mesh.indices.len() / 3, part.indices.len() / 3], 0);
    join(&mut mesh.normals, part.normals, vertices, Vec3::Z);
    join(&mut mesh.tangents, part.tangents, vertices, Vec4::new(1.0, 0.0, 0.0, 1.0));
    join(&mut mesh.colors, part.colors, vertices, Vec4::ONE);
    zip(&mut mesh.uvs, part.uvs).for_each(|(uvs, more)| join(uvs, more, vertices, Vec2::ZERO));
    mesh.positions.extend(part.positions);
    mesh.indices.extend(part.indices.iter().map(|index| index + vertices[0] as u32));
}
