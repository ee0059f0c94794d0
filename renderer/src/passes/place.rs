//! Writes added, moved and removed instances into their table, and refits the bounds of their batches.

use ash::vk;
use bytemuck::Pod;
use cairn_framegraph::{Buffer, BufferDesc, BufferHandle, COMPUTE, Frame, Storage, Transfer};
use cairn_shaders::layout::scene::{BATCH_SIZE, Batch, Instance, PLACE_WORKGROUP, PlacePush, Pose};
use rayon::prelude::*;

use crate::pipelines::rows;
use crate::scene::Changes;
use crate::{Renderer, Result};

/// The instances and their batches. Only the GPU has them.
#[derive(Clone)]
pub(crate) struct InstanceTable {
    pub instances: Buffer,
    pub batches: Buffer,
    room: u32,
}

impl InstanceTable {
    /// `old` if it has room for this many batches, or else a larger copy whose new slots are empty.
    pub(crate) fn with_room(frame: &mut Frame<'_>, old: Option<&Self>, batches: u32) -> Result<Self> {
        let room = match old {
            Some(old) if old.room >= batches => return Ok(old.clone()),
            _ => batches + batches / 4 + 1,
        };
        let instances = BufferDesc::array::<Instance>(room as usize * BATCH_SIZE as usize);
        Ok(Self {
            instances: grow(frame, "instances", instances, old.map(|old| &old.instances))?,
            batches: grow(frame, "batches", BufferDesc::array::<Batch>(room as usize), old.map(|old| &old.batches))?,
            room,
        })
    }
}

fn grow(frame: &mut Frame<'_>, name: &str, desc: BufferDesc, old: Option<&Buffer>) -> Result<Buffer> {
    let new = frame.device().create_buffer(name, desc)?;
    let (source, mut target) = (old.map(|old| frame.import(old)), frame.import(&new));
    let mut pass = frame.pass("grow");
    let source = source.map(|source| pass.read(&source, Transfer));
    let target = pass.overwrite(&mut target, Transfer);
    pass.record(move |cx| {
        let size = source.map_or(0, |source| cx.size(source));
        // SAFETY: both are declared, and the target is the larger.
        unsafe {
            if let Some(source) = source {
                let region = vk::BufferCopy::default().size(size);
                cx.device().cmd_copy_buffer(cx.commands(), cx.buffer(source), cx.buffer(target), &[region]);
            }
            cx.device().cmd_fill_buffer(cx.commands(), cx.buffer(target), size, vk::WHOLE_SIZE, 0);
        }
    });
    Ok(new)
}

/// A buffer with room for the transforms that `moves` moves replace.
pub(crate) fn previous_poses<'b>(frame: &Frame<'_>, kept: &'b mut Option<Buffer>, moves: usize) -> Result<&'b Buffer> {
    let desc = BufferDesc::array::<Pose>(moves.next_power_of_two());
    let buffer = match kept.take().filter(|buffer| buffer.size() >= desc.size) {
        Some(buffer) => buffer,
        None => frame.device().create_buffer("previous poses", desc)?,
    };
    Ok(kept.insert(buffer))
}

/// Stages a list, on every core if it is long, and returns its address.
fn stage(frame: &mut Frame<'_>, list: &[impl Pod]) -> Result<u64> {
    const CHUNK: usize = 1 << 19;
    let bytes: &[u8] = bytemuck::cast_slice(list);
    let staging = frame.stage(bytes.len())?;
    staging.bytes.par_chunks_mut(CHUNK).zip(bytes.par_chunks(CHUNK)).for_each(|(to, from)| to.copy_from_slice(from));
    Ok(staging.source.address)
}

pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    changes: &Changes,
    meshes: &BufferHandle,
    instances: &mut BufferHandle,
    batches: &mut BufferHandle,
    previous_poses: &mut BufferHandle,
) -> Result<()> {
    if changes.batches.is_empty() {
        return Ok(());
    }
    let push = PlacePush {
        arrivals: stage(frame, &changes.arrivals)?.into(),
        moves: stage(frame, &changes.moves)?.into(),
        changed_batches: stage(frame, &changes.batches)?.into(),
        arrival_count: changes.arrivals.len() as u32,
        move_count: changes.moves.len() as u32,
        batch_count: changes.batches.len() as u32,
        ..Default::default()
    };

    let place = renderer.pipelines.compute(&cairn_shaders::PLACE_COMP, &[]);
    let mut pass = frame.pass("place");
    let table = pass.modify(&mut *instances, Storage(COMPUTE));
    let previous = pass.overwrite(previous_poses, Storage(COMPUTE));
    pass.record(move |cx| {
        let push =
            PlacePush { instances: cx.address(table).into(), previous_poses: cx.address(previous).into(), ..push };
        place.dispatch(cx, &push, rows((push.arrival_count + push.move_count).div_ceil(PLACE_WORKGROUP)))
    });

    let refit = renderer.pipelines.compute(&cairn_shaders::REFIT_COMP, &[]);
    let mut pass = frame.pass("refit");
    let (table, meshes) = (pass.read(&*instances, Storage(COMPUTE)), pass.read(meshes, Storage(COMPUTE)));
    let batches = pass.modify(batches, Storage(COMPUTE));
    pass.record(move |cx| {
        let [instances, meshes, batches] = [table, meshes, batches].map(|buffer| cx.address(buffer));
        let push = PlacePush { instances: instances.into(), meshes: meshes.into(), batches: batches.into(), ..push };
        refit.dispatch(cx, &push, rows(push.batch_count))
    });
    Ok(())
}
