//! Welding, splitting and joining indexed vertices. Indices must have been checked.

use std::iter;

use bytemuck::Pod;
use cairn_meshlet::Triangles;
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

/// Joins arrays that were filled in parallel.
pub(crate) fn concat<P, T: Pod + Send + Sync>(pieces: &mut [P], array: impl Fn(&mut P) -> &mut Vec<T>) -> Vec<T> {
    let arrays: Vec<Vec<T>> = pieces.iter_mut().map(|piece| std::mem::take(array(piece))).collect();
    let mut whole = bytemuck::zeroed_vec(arrays.iter().map(Vec::len).sum());
    let mut rest = &mut whole[..];
    let places: Vec<_> = arrays.iter().filter_map(|array| rest.split_off_mut(..array.len())).collect();
    places.into_par_iter().zip(arrays).for_each(|(place, array)| place.copy_from_slice(&array));
    whole
}

/// The distinct positions in order of first appearance, and the index among them of each one given.
pub(crate) fn weld(positions: &[Vec3]) -> (Vec<Vec3>, Vec<u32>) {
    fn distinct(positions: &[Vec3]) -> (Vec<Vec3>, Vec<u32>) {
        // Adding zero turns -0 into +0, which the bytewise comparison would tell apart.
        let positions: Vec<Vec3> = positions.iter().map(|&position| position + 0.0).collect();
        let (count, remap) = meshopt::generate_vertex_remap(&positions, None);
        (meshopt::remap_vertex_buffer(&positions, count, &remap), remap)
    }
    // Most repeats are near each other. Finding those first, in cache and on every core, shrinks the serial step.
    let mut pieces: Vec<_> = positions.par_chunks(1 << 16).map(distinct).collect();
    let starts: Vec<usize> =
        pieces.iter().scan(0, |end, piece| Some(std::mem::replace(end, *end + piece.0.len()))).collect();
    let (welded, outer) = distinct(&concat(&mut pieces, |piece| &mut piece.0));
    pieces.par_iter_mut().zip(starts).for_each(|((_, inner), start)| {
        inner.iter_mut().for_each(|index| *index = outer[start + *index as usize]);
    });
    (welded, concat(&mut pieces, |piece| &mut piece.1))
}

/// Turns a value for each corner into one for each vertex, by copying the vertices whose corners disagree.
pub(crate) fn split<T: Pod>(mesh: &mut Triangles, value_at: impl Fn(usize) -> T) -> Vec<T> {
    let bits = |value: &T| {
        let mut bits = [0; 16];
        bits[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(value));
        u128::from_ne_bytes(bits)
    };
    let mut values = vec![T::zeroed(); mesh.positions.len()];
    let mut seen = vec![false; values.len()];
    let mut copies = HashMap::default();
    let mut originals = Vec::new();
    for (corner, index) in mesh.indices.iter_mut().enumerate() {
        let (vertex, value) = (*index as usize, value_at(corner));
        if !std::mem::replace(&mut seen[vertex], true) {
            values[vertex] = value;
        } else if bits(&values[vertex]) != bits(&value) {
            *index = *copies.entry((*index, bits(&value).to_ne_bytes())).or_insert_with(|| {
                originals.push(vertex);
                values.push(value);
                values.len() as u32 - 1
            });
        }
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
    iter::zip(&mut mesh.uvs, part.uvs).for_each(|(uvs, more)| join(uvs, more, vertices, Vec2::ZERO));
    mesh.positions.extend(part.positions);
    mesh.indices.extend(part.indices.iter().map(|index| index + vertices[0] as u32));
}
