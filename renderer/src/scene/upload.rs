//! Brings the GPU's copy of a scene up to date.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cairn_framegraph::{Buffer, BufferHandle, Frame, Pass, Stages, Storage};
use cairn_shaders::layout::scene as layout;

use super::materials::MaterialCounts;
use super::{Changes, Extent, Residency, Scene, Totals, WireDraw};
use crate::passes::place::{self, InstanceTable};
use crate::{Renderer, Result};

/// What the last frame was given to send. It is kept until that frame is known not to have been abandoned.
#[derive(Default)]
pub(super) struct Sent {
    frame: u64,
    is_lost: Arc<AtomicBool>,
    changes: Vec<Changes>,
    /// The instance table that `changes` apply to.
    before: Option<InstanceTable>,
    /// The same, or a larger one, with those changes.
    after: Option<InstanceTable>,
    previous_poses: Option<Buffer>,
}

/// A scene as the passes of one frame see it.
pub(crate) struct Tables {
    buffers: Vec<BufferHandle>,
    pub layout: layout::Scene,
    pub instance_count: u64,
    pub totals: Totals,
    pub extent: Extent,
    pub residency: Residency,
    /// Where group selection records what it wants, while the scene is streamed.
    pub wishes: Option<Buffer>,
    /// The most vertices in any meshlet.
    pub max_vertices: u32,
    /// The most triangles in any meshlet.
    pub max_triangles: u32,
    pub materials: MaterialCounts,
    /// Opaque, then translucent: points, then lines.
    pub wires: [[WireDraw; 2]; 2],
    /// `None` if the scene has no procedural geometry.
    pub generators: Option<super::procedural::Generators>,
    /// Tells which instances hold the slots.
    pub epoch: u32,
}

impl Tables {
    /// Declares everything that `SCENE` leads to.
    pub(crate) fn read(&self, pass: &mut Pass<'_, '_>, stages: Stages) {
        for buffer in &self.buffers {
            pass.read(buffer, Storage(stages));
        }
    }
}

impl Scene {
    /// Adds the passes that send what changed.
    pub(crate) fn upload<'a>(&mut self, renderer: &'a Renderer, frame: &mut Frame<'a>) -> Result<Tables> {
        let is_first = std::mem::replace(&mut self.sent.frame, frame.number()) != frame.number();
        let first_unsent = if is_first { 0 } else { self.sent.changes.len() };
        if is_first {
            self.settle_last_frame();
            let is_lost = self.sent.is_lost.clone();
            frame.on_abandon(move || is_lost.store(true, Relaxed));
        } else if self.instances.has_changes() {
            self.take_changes(Changes::default());
        }
        let tables = self.upload_tables(renderer, &mut frame.scope("scene"), first_unsent);
        self.sent.is_lost.fetch_or(tables.is_err(), Relaxed);
        tables
    }

    fn settle_last_frame(&mut self) {
        let sent = &mut self.sent;
        let mut changes = Changes::default();
        if sent.is_lost.swap(false, Relaxed) {
            self.geometry.forget_uploads();
            self.palettes.forget_uploads();
            self.materials.forget_uploads();
            self.wires.forget_uploads();
            self.procedural.forget_uploads();
            self.lights.table.forget_uploads();
        } else {
            sent.before = sent.after.take();
            changes = sent.changes.drain(..).next_back().unwrap_or(changes);
        }
        sent.after = sent.before.clone();
        self.take_changes(changes);
        self.procedural.advance(&self.instances);
    }

    /// Adds what changed since the last call to what this frame sends, in the memory of `changes`.
    fn take_changes(&mut self, mut changes: Changes) {
        let meshes = &self.geometry.tables.meshes;
        self.instances.take_changes(&mut changes, |mesh| meshes.get(mesh).bounds.radius);
        self.sent.changes.push(changes);
    }

    fn upload_tables<'a>(
        &mut self,
        renderer: &'a Renderer,
        frame: &mut Frame<'a>,
        first_unsent: usize,
    ) -> Result<Tables> {
        let mut buffers = Vec::with_capacity(16);
        self.geometry.upload(frame, first_unsent == 0, &mut buffers)?;
        let (meshes, meshes_address) = self.geometry.tables.meshes.upload(frame)?;

        let sent = &mut self.sent;
        let batch_count = self.instances.batch_count();
        let table = InstanceTable::with_room(frame, sent.after.as_ref(), batch_count)?;
        let table = sent.after.insert(table);
        let move_count = sent.changes.last().map_or(0, |changes| changes.moves.len());
        let most_moves = sent.changes.iter().map(|changes| changes.moves.len()).max().unwrap_or(0);
        let previous_poses = place::previous_poses(frame, &mut sent.previous_poses, most_moves)?;
        let (mut instances, mut batches) = (frame.import(&table.instances), frame.import(&table.batches));
        let mut previous = frame.import(previous_poses);
        for changes in &sent.changes[first_unsent..] {
            place::add(renderer, frame, changes, &meshes, &mut instances, &mut batches, &mut previous)?;
        }
        buffers.extend([meshes, instances, batches]);
        buffers.extend((move_count > 0).then_some(previous));

        let wires = self.wires.upload(frame, &self.instances, &mut buffers)?;
        let mut address = |(handle, address): (BufferHandle, u64)| {
            buffers.push(handle);
            address
        };
        let layout = layout::Scene {
            instances: table.instances.address().into(),
            batches: table.batches.address().into(),
            meshes: meshes_address.into(),
            levels: address(self.geometry.tables.levels.upload(frame)?).into(),
            groups: address(self.geometry.tables.groups.upload(frame)?).into(),
            palettes: address(self.palettes.upload(frame)?).into(),
            materials: address(self.materials.upload(renderer, frame)?).into(),
            previous_poses: previous_poses.address().into(),
            move_count: move_count as u32,
            batch_count,
            wishes: self.geometry.wishes().map_or(0, Buffer::address).into(),
        };
        Ok(Tables {
            buffers,
            layout,
            instance_count: self.instances.len() as u64,
            totals: self.totals,
            extent: self.extent,
            residency: self.geometry.residency(),
            wishes: self.geometry.wishes().cloned(),
            max_vertices: self.meshlet_limits[0],
            max_triangles: self.meshlet_limits[1],
            materials: self.materials.counts,
            wires,
            generators: self.procedural.upload(frame)?,
            epoch: self.instances.epoch,
        })
    }
}
