//! Meshes on the GPU: the tables of meshes, levels and groups, and the pool that holds the groups' blocks.

use std::ops::Range;

use cairn_framegraph::{Buffer, BufferDesc, BufferHandle, Frame};
use cairn_meshlet::{Bounds, Mesh};
use cairn_shaders::layout::scene as layout;
use glam::UVec2;
use range_alloc::RangeAllocator;
use rustc_hash::FxHashMap;

use super::table::{Table, copy_pieces};
use crate::Result;

/// Chunks of the pool grow with it, between these sizes.
const CHUNK_BYTES: Range<u64> = 1 << 20..256 << 20;

/// One mesh, however many times it was added.
struct Resident {
    mesh: Mesh,
    users: u32,
    record: u32,
    levels: Range<u32>,
    groups: Range<u32>,
    /// The chunk and the bytes of each group's block, once it has a place.
    blocks: Vec<(usize, Range<u64>)>,
}

struct Chunk {
    buffer: Buffer,
    space: RangeAllocator<u64>,
    is_written: bool,
}

pub(crate) struct Geometry {
    pub meshes: Table<layout::Mesh>,
    pub levels: Table<layout::Level>,
    pub groups: Table<layout::Group>,
    /// By `Mesh::identity`.
    residents: FxHashMap<usize, Resident>,
    /// The meshes whose blocks are not on the GPU yet.
    waiting: Vec<usize>,
    chunks: Vec<Chunk>,
    /// Of the blocks that have a place.
    pub bytes: u64,
}

impl Geometry {
    pub(super) fn new() -> Self {
        Self {
            meshes: Table::new("meshes"),
            levels: Table::new("levels"),
            groups: Table::new("groups"),
            residents: FxHashMap::default(),
            waiting: Vec::new(),
            chunks: Vec::new(),
            bytes: 0,
        }
    }

    /// Returns the mesh's index in `meshes`.
    pub(super) fn add(&mut self, mesh: &Mesh) -> u32 {
        if let Some(resident) = self.residents.get_mut(&mesh.identity()) {
            resident.users += 1;
            return resident.record;
        }
        let groups = self.groups.allocate(mesh.groups().len() as u32);
        for (record, group) in self.groups.edit(groups.clone()).iter_mut().zip(mesh.groups()) {
            *record = layout::Group {
                lod_sphere: group.lod_sphere.center.extend(group.lod_sphere.radius),
                error: group.error,
                finer_error: group.finer_error,
                block: UVec2::ZERO,
                bounds: bounds(group.bounds),
                edge: group.edge,
                meshlet_count: group.meshlet_count,
                level: group.level,
                first_of_mesh: groups.start,
                unused: 0,
            };
        }
        let levels = self.levels.insert(&levels(mesh, groups.start));
        let reach = |group: &cairn_meshlet::Group| {
            group.lod_sphere.center.distance(mesh.bounds().center) + group.lod_sphere.radius
        };
        let record = layout::Mesh {
            bounds: bounds(mesh.bounds()),
            lod_radius: mesh.groups().iter().map(reach).fold(0.0, f32::max) * 1.0001,
            first_level: levels.start,
            level_count: levels.len() as u32,
            unused: UVec2::ZERO,
        };
        let record = self.meshes.insert(&[record]).start;
        let resident = Resident { mesh: mesh.clone(), users: 1, record, levels, groups, blocks: Vec::new() };
        self.residents.insert(mesh.identity(), resident);
        self.waiting.push(mesh.identity());
        record
    }

    pub(super) fn remove(&mut self, mesh: &Mesh) {
        let std::collections::hash_map::Entry::Occupied(mut entry) = self.residents.entry(mesh.identity()) else {
            return;
        };
        entry.get_mut().users -= 1;
        if entry.get().users == 0 {
            let resident = entry.remove();
            self.meshes.free(resident.record..resident.record + 1);
            self.levels.free(resident.levels);
            self.groups.free(resident.groups);
            for (chunk, range) in resident.blocks {
                self.bytes -= range.end - range.start;
                self.chunks[chunk].space.free_range(range);
            }
        }
    }

    /// Has the next upload send everything.
    pub(super) fn forget_uploads(&mut self) {
        self.meshes.forget_uploads();
        self.levels.forget_uploads();
        self.groups.forget_uploads();
        self.chunks.clear();
        self.bytes = 0;
        self.residents.values_mut().for_each(|resident| resident.blocks.clear());
        self.waiting = self.residents.keys().copied().collect();
    }

    /// Sends the blocks of new meshes, and adds the pool's buffers to `handles`. The tables go afterwards.
    pub(super) fn upload(&mut self, frame: &mut Frame<'_>, handles: &mut Vec<BufferHandle>) -> Result<()> {
        let mut placed = Vec::new();
        for identity in self.waiting.drain(..) {
            let Some(resident) = self.residents.get_mut(&identity).filter(|resident| resident.blocks.is_empty()) else {
                continue;
            };
            let records = self.groups.edit(resident.groups.clone());
            for (record, group) in records.iter_mut().zip(resident.mesh.groups()) {
                let (chunk, range) = allocate(&mut self.chunks, frame, group.block_size.into())?;
                record.block = bytemuck::cast(self.chunks[chunk].buffer.address() + range.start);
                self.bytes += u64::from(group.block_size);
                resident.blocks.push((chunk, range));
            }
            placed.push(identity);
        }
        let mut pieces = vec![Vec::new(); if placed.is_empty() { 0 } else { self.chunks.len() }];
        for resident in placed.iter().map(|identity| &self.residents[identity]) {
            for (group, (chunk, range)) in resident.blocks.iter().enumerate() {
                pieces[*chunk].push((range.start, resident.mesh.block(group)?));
            }
        }
        for (index, chunk) in self.chunks.iter_mut().enumerate() {
            let mut handle = frame.import(&chunk.buffer);
            let pieces =
                pieces.get(index).into_iter().flatten().map(|(offset, words)| (*offset, bytemuck::cast_slice(words)));
            copy_pieces(frame, &mut handle, !std::mem::replace(&mut chunk.is_written, true), pieces)?;
            handles.push(handle);
        }
        Ok(())
    }
}

fn allocate(chunks: &mut Vec<Chunk>, frame: &Frame<'_>, size: u64) -> Result<(usize, Range<u64>)> {
    loop {
        let fits = |(index, chunk): (usize, &mut Chunk)| Some((index, chunk.space.allocate_range(size).ok()?));
        if let Some(found) = chunks.iter_mut().enumerate().rev().find_map(fits) {
            return Ok(found);
        }
        let size =
            (3 * chunks.iter().map(|chunk| chunk.buffer.size()).sum::<u64>()).clamp(CHUNK_BYTES.start, CHUNK_BYTES.end);
        let buffer = frame.device().create_buffer("meshlets", BufferDesc::bytes(size))?;
        chunks.push(Chunk { buffer, space: RangeAllocator::new(0..size), is_written: false });
    }
}

fn bounds(bounds: Bounds) -> layout::Bounds {
    layout::Bounds { center: bounds.center, radius: bounds.radius, half_extent: bounds.half_extent }
}

fn levels(mesh: &Mesh, first_group: u32) -> Vec<layout::Level> {
    let mut levels = Vec::new();
    let (mut end_group, mut error) = (first_group, 0.0);
    for groups in mesh.groups().chunk_by(|a, b| a.level == b.level) {
        let first_group = end_group;
        end_group += groups.len() as u32;
        error = groups.iter().map(|group| group.error).fold(error, f32::max);
        let finer_error = groups.iter().map(|group| group.finer_error).fold(f32::MAX, f32::min);
        levels.push(layout::Level { first_group, end_group, error, finer_error });
    }
    for index in (1..levels.len()).rev() {
        levels[index - 1].finer_error = levels[index - 1].finer_error.min(levels[index].finer_error);
    }
    levels
}
