//! A group's block: the words that shaders read. `shaders/glsl/lib/meshlet.glsl` is the other decoder.
//!
//! A block has a header for each meshlet, then each meshlet's geometry, then each meshlet's attributes, then padding.
//! Geometry is one bit stream: the positions, then the triangles. Attributes are a word for each [`Channel`], then a
//! bit stream with the channels of each vertex in turn. Streams start on a word.

mod bits;
mod channel;
mod cone;
mod decode;

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, UVec3};

use self::bits::{Reader, Writer, width};
pub(crate) use self::channel::{Channel, quantize};
pub use self::decode::Meshlet;
pub(crate) use self::decode::decode;
use crate::{AttributeSet, bounds::radius_about};

/// What `finer` holds for source geometry.
pub(crate) const NO_GROUP: u32 = u32::MAX;

/// A meshlet as integers: what a block stores, without the bounds that follow from it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Quantized {
    pub material: u16,
    pub finer: u32,
    /// From 1 to 256, within the grid's reach.
    pub positions: Vec<IVec3>,
    /// From 1 to 256, each starting with its least corner.
    pub triangles: Vec<[u8; 3]>,
    pub attributes: AttributeSet,
    pub channels: Vec<Channel>,
    /// For each channel, an integer for each vertex.
    pub values: Vec<u32>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// The least corner of the box. Positions are relative to it.
    corner: IVec3,
    /// From the block's start, in words.
    geometry_offset: u16,
    /// From the block's start, in pairs of words.
    attribute_offset: u16,
    /// The half extents and the radius, as the upper halves of `f32`s.
    size: [u16; 4],
    cone: u32,
    finer: u32,
    last_vertex: u8,
    last_triangle: u8,
    material: u16,
    /// 5 bits for the width of each axis; 4 for that of a triangle's least corner; 4 for that of the distances from it
    /// to the other two; 5 for the attribute set.
    layout: u32,
}

const HEADER_WORDS: usize = size_of::<Header>() / 4;

impl Header {
    fn read(block: &[u32], index: usize) -> Self {
        *bytemuck::from_bytes(bytemuck::cast_slice(&block[index * HEADER_WORDS..][..HEADER_WORDS]))
    }

    fn describe(meshlet: &Quantized) -> Self {
        let positions = meshlet.positions.iter();
        let (min, max) = positions.clone().fold((IVec3::MAX, IVec3::MIN), |(min, max), &p| (min.min(p), max.max(p)));
        let round_up = |length: f32| ((length.to_bits() + 0xffff) >> 16) as u16;
        let half = (max - min).to_array().map(|extent| round_up(extent as f32 / 2.0));
        let center = min.as_vec3() + glam::Vec3::from(half.map(widen));
        let radius = round_up(radius_about(center, positions.map(|position| position.as_vec3())));

        let [x, y, z] = (max - min).as_uvec3().to_array().map(width);
        let (mut least, mut distance) = (0, 0);
        for &[a, b, c] in &meshlet.triangles {
            least |= u32::from(a);
            distance |= u32::from((b - a) | (c - a));
        }
        let attributes = u32::from(meshlet.attributes.bits());
        Self {
            corner: min,
            geometry_offset: 0,
            attribute_offset: 0,
            size: [half[0], half[1], half[2], radius],
            cone: cone::fit(&meshlet.positions, &meshlet.triangles),
            finer: meshlet.finer,
            last_vertex: (meshlet.positions.len() - 1) as u8,
            last_triangle: (meshlet.triangles.len() - 1) as u8,
            material: meshlet.material,
            layout: x | y << 5 | z << 10 | width(least) << 15 | width(distance) << 19 | attributes << 23,
        }
    }

    fn position_bits(&self) -> [u32; 3] {
        [0, 5, 10].map(|shift| self.layout >> shift & 31)
    }

    fn triangle_bits(&self) -> [u32; 3] {
        [15, 19, 19].map(|shift| self.layout >> shift & 15)
    }
}

fn widen(half: u16) -> f32 {
    f32::from_bits(u32::from(half) << 16)
}

/// Lays out up to 32 meshlets. Even at their largest, the offsets fit their 16 bits.
pub(crate) fn pack(meshlets: &[Quantized]) -> Vec<u32> {
    let mut headers: Vec<Header> = meshlets.iter().map(Header::describe).collect();
    let mut words = vec![0; headers.len() * HEADER_WORDS];
    for (meshlet, header) in meshlets.iter().zip(&mut headers) {
        header.geometry_offset = words.len() as u16;
        let mut stream = Writer::new(&mut words);
        let [x, y, z] = header.position_bits();
        for &position in &meshlet.positions {
            let offset = (position - header.corner).as_uvec3();
            stream.put(offset.x, x);
            stream.put(offset.y, y);
            stream.put(offset.z, z);
        }
        let [least, distance, _] = header.triangle_bits();
        for triangle in &meshlet.triangles {
            let [a, b, c] = triangle.map(u32::from);
            stream.put(a | (b - a) << least | (c - a) << (least + distance), least + 2 * distance);
        }
        stream.finish();
    }
    for (meshlet, header) in meshlets.iter().zip(&mut headers) {
        words.resize(words.len().next_multiple_of(2), 0);
        header.attribute_offset = (words.len() / 2) as u16;
        words.extend(meshlet.channels.iter().map(|channel| channel.0));
        let mut stream = Writer::new(&mut words);
        let vertices = meshlet.positions.len();
        for vertex in 0..vertices {
            for (index, channel) in meshlet.channels.iter().enumerate() {
                stream.put(meshlet.values[index * vertices + vertex], channel.bits());
            }
        }
        stream.finish();
    }
    // Decoders load up to two words beyond the one where a field starts, and an empty field may start at the end.
    words.resize((words.len() + 3).next_multiple_of(2), 0);
    words[..headers.len() * HEADER_WORDS].copy_from_slice(bytemuck::cast_slice(&headers));
    words
}

/// The inverse of [`pack`], for one meshlet.
pub(crate) fn unpack(block: &[u32], index: usize) -> Quantized {
    let header = Header::read(block, index);
    let vertices = usize::from(header.last_vertex) + 1;
    let mut stream = Reader::new(&block[header.geometry_offset.into()..]);
    let mut position = || header.corner + UVec3::from(header.position_bits().map(|bits| stream.take(bits))).as_ivec3();
    let positions = (0..vertices).map(|_| position()).collect();
    let triangles = (0..=header.last_triangle).map(|_| {
        let [a, b, c] = header.triangle_bits().map(|bits| stream.take(bits) as u8);
        [a, a + b, a + c]
    });
    let triangles = triangles.collect();

    let attributes = AttributeSet::from_bits_truncate((header.layout >> 23) as u8);
    let (channels, data) = block[usize::from(header.attribute_offset) * 2..].split_at(attributes.channels().count());
    let channels: Vec<Channel> = channels.iter().map(|&word| Channel(word)).collect();
    let mut values = vec![0; channels.len() * vertices];
    let mut stream = Reader::new(data);
    for vertex in 0..vertices {
        for (index, channel) in channels.iter().enumerate() {
            values[index * vertices + vertex] = stream.take(channel.bits());
        }
    }
    Quantized { material: header.material, finer: header.finer, positions, triangles, attributes, channels, values }
}
