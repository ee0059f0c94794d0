//! The buffers that the geometry passes share, and how a pass declares its part of them.

use std::mem::offset_of;

use ash::vk;
use bytemuck::Zeroable;
use cairn_framegraph::{
    BufferDesc, BufferHandle, BufferRef, COMPUTE, Context, Frame, ImageDesc, ImageHandle, Indirect, Pass, Stages,
    Storage, Transfer,
};
use cairn_shaders::layout::geometry::{self as layout, Bin, Counters, Draw, GeometryPush, List, Visible};
use cairn_shaders::layout::scene::BATCH_SIZE;
use cairn_shaders::layout::view;
use glam::UVec2;

use super::depth::Depth;
use super::{Geometry, MERGED_FORMAT, Target};
use crate::Renderer;
use crate::pipelines::{DEPTH_FORMAT, Pipeline, rows};
use crate::scene::Tables;
use crate::view::ViewFrame;

pub(super) const ID_FORMAT: vk::Format = vk::Format::R32_UINT;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Draws what the last frame's depth does not hide.
    Early,
    /// Draws what the early phase left, and its depth does not hide.
    Late,
}

fn phase_offset(phase: Phase) -> usize {
    offset_of!(Counters, phases) + phase as usize * size_of::<layout::Phase>()
}

/// Where in the counters the arguments of a bin's draw are.
pub(crate) fn draw_offset(phase: Phase, bin: Bin) -> u64 {
    (phase_offset(phase) + offset_of!(layout::Phase, draws) + bin as usize * size_of::<Draw>()) as u64
}

/// What a pass does, beyond reading the view and the scene and keeping the counters.
#[derive(Clone, Copy)]
pub(super) enum Use {
    /// Takes work from the lists, or adds to them.
    Lists,
    /// Records which groups it wants streamed in.
    Wishes,
    /// Tests occlusion.
    Occluders,
    /// Reads or writes the records of visible meshlets, and the bins.
    Visible,
    /// Rasterizes in compute.
    Pixels,
}

pub(super) struct Work<'a, 's> {
    pub renderer: &'a Renderer,
    pub scene: &'s Tables,
    pub plan: ViewFrame,
    pub phase: Phase,
    /// Receives the depth that a compute pass merges, if later passes sample that.
    pub merged: Option<ImageHandle>,
    pub out: Geometry,
    lists: BufferHandle,
    wishes: Option<BufferHandle>,
    /// Where each of the lists starts, in the order of `GeometryPush`, and where the last ends.
    starts: [u64; 8],
}

/// What a pass declared.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub counters: BufferRef,
    pub phase: Phase,
    view: BufferRef,
    lists: Option<BufferRef>,
    visible: Option<BufferRef>,
    bins: Option<BufferRef>,
    pub pyramid: Option<BufferRef>,
    pub pixels: Option<BufferRef>,
    starts: [u64; 8],
}

impl<'a, 's> Work<'a, 's> {
    /// Declares the buffers, and adds the pass that resets them.
    pub(super) fn begin(
        renderer: &'a Renderer,
        frame: &mut Frame<'a>,
        scene: &'s Tables,
        mut plan: ViewFrame,
        target: Target,
    ) -> Self {
        let (lengths, size) = (plan.lengths, plan.constants.size);
        let batches = u64::from(scene.layout.batch_count.next_power_of_two());
        let slots = 4 * u64::from(lengths.slots);
        let sizes = [
            8 * batches,
            4 * batches,
            8 * u64::from(lengths.spans * (1 + layout::SINGLES_PER_SPAN)),
            slots,
            slots,
            3 * slots,
            52 * u64::from(lengths.triangles),
        ];
        let starts = std::array::from_fn(|list| sizes[..list].iter().map(|size| size.next_multiple_of(256)).sum());
        let bins = Bin::Triangles as usize * lengths.slots as usize;
        let pixels = BufferDesc::array::<u64>(size.element_product() as usize);

        let image = |format| ImageDesc::d2(format, size.x, size.y);
        let ids = (matches!(target, Target::Visibility) && plan.hardware_raster)
            .then(|| frame.image("visibility", image(ID_FORMAT)));
        let (attachment, merged) = match target {
            Target::Visibility => {
                (None, plan.compute_raster.then(|| frame.image("merged depth", image(MERGED_FORMAT))))
            }
            Target::Depth(depth) => (Some(depth), None),
            Target::MergedDepth(depth) => (None, Some(depth)),
        };
        let depth = Depth::new(attachment.unwrap_or_else(|| frame.image("depth", image(DEPTH_FORMAT))));
        let out = Geometry {
            view: frame.buffer("view", BufferDesc::array::<view::View>(1)),
            constants: plan.constants,
            depth,
            ids,
            pixels: plan.compute_raster.then(|| frame.buffer("pixels", pixels)),
            has_hardware: plan.hardware_raster,
            visible: frame.buffer("visible meshlets", BufferDesc::array::<Visible>(lengths.slots as usize)),
            bins: frame.buffer("bins", BufferDesc::array::<u32>(bins)),
            counters: frame.buffer("counters", BufferDesc::array::<Counters>(1)),
            pyramid: plan.pyramid.take(),
        };
        let lists = frame.buffer("lists", BufferDesc::bytes(starts[7]));
        let wishes = scene.wishes.as_ref().map(|wishes| frame.import(wishes));
        let mut work = Self { renderer, scene, plan, phase: Phase::Early, merged, out, lists, wishes, starts };
        work.reset(frame);
        work
    }

    fn reset(&mut self, frame: &mut Frame<'a>) {
        let mut counters = Counters::zeroed();
        for phase in &mut counters.phases {
            phase.lists.iter_mut().for_each(|list| list.workgroups.z = 1);
            if !self.tests_batches() {
                let count = self.scene.layout.batch_count;
                phase.lists[layout::Work::Batches as usize] =
                    List { workgroups: UVec2::from(rows(count)).extend(1), count };
            }
            phase.draws.iter_mut().for_each(|draw| draw.vertex_count = 3 * self.scene.max_triangles);
            phase.draws[Bin::Triangles as usize] = Draw { instance_count: 1, ..Draw::default() };
        }
        let (out, constants) = (&mut self.out, self.plan.constants);
        let mut pass = frame.pass("reset");
        // Resetting the counters empties the lists.
        let [view, target, ..] = [&mut out.view, &mut out.counters, &mut self.lists, &mut out.visible, &mut out.bins]
            .map(|buffer| pass.overwrite(buffer, Transfer));
        let pixels = out.pixels.as_mut().map(|pixels| pass.overwrite(pixels, Transfer));
        // SAFETY: the buffers are declared, and were made with the sizes of these structs.
        pass.record(move |cx| unsafe {
            let (device, commands) = (cx.device(), cx.commands());
            device.cmd_update_buffer(commands, cx.buffer(view), 0, bytemuck::bytes_of(&constants));
            device.cmd_update_buffer(commands, cx.buffer(target), 0, bytemuck::bytes_of(&counters));
            if let Some(pixels) = pixels {
                device.cmd_fill_buffer(commands, cx.buffer(pixels), 0, vk::WHOLE_SIZE, 0);
            }
        });
    }

    /// False if the device can test every instance at once, which is quicker than a pass that spares it some.
    pub(super) fn tests_batches(&self) -> bool {
        self.scene.layout.batch_count * BATCH_SIZE > self.renderer.resident_invocations()
    }

    pub(super) fn is_last_phase(&self) -> bool {
        self.phase == Phase::Late || !self.plan.two_phases
    }

    /// Adds a compute pass that runs each of some shaders over its list.
    pub(super) fn dispatch<const N: usize>(
        &mut self,
        frame: &mut Frame<'a>,
        name: &str,
        uses: &[Use],
        jobs: [Option<(Pipeline<'a>, layout::Work)>; N],
    ) {
        let (pass, declared) = self.pass(frame, name, COMPUTE, uses, jobs.iter().flatten().count() as u32);
        pass.record(move |cx| {
            let push = declared.push(cx);
            jobs.into_iter().flatten().try_for_each(|(pipeline, list)| {
                pipeline.dispatch_indirect(cx, &push, declared.counters, declared.offset(list))
            })
        });
    }

    /// Starts a pass that will record this many dispatches or draws.
    pub(super) fn pass<'f>(
        &mut self,
        frame: &'f mut Frame<'a>,
        name: &str,
        stages: Stages,
        uses: &[Use],
        commands: u32,
    ) -> (Pass<'f, 'a>, Declared) {
        self.plan.stats.dispatch_count += commands;
        let (mut pass, out, storage) = (frame.pass(name), &mut self.out, Storage(stages));
        let mut declared = Declared {
            view: out.read_view(&mut pass, self.scene, stages),
            counters: pass.modify(&mut out.counters, storage | Indirect),
            phase: self.phase,
            lists: None,
            visible: None,
            bins: None,
            pyramid: None,
            pixels: None,
            starts: self.starts,
        };
        for used in uses {
            match used {
                Use::Lists => declared.lists = Some(pass.modify(&mut self.lists, storage)),
                Use::Wishes => self.wishes.iter_mut().for_each(|wishes| _ = pass.modify(wishes, storage)),
                Use::Occluders => {
                    let pyramid = out.pyramid.as_ref().filter(|_| self.plan.has_occluders);
                    declared.pyramid = pyramid.map(|pyramid| pass.read(pyramid, storage));
                }
                Use::Visible => {
                    declared.visible = Some(pass.modify(&mut out.visible, storage));
                    declared.bins = Some(pass.modify(&mut out.bins, storage));
                }
                Use::Pixels => declared.pixels = out.pixels.as_mut().map(|pixels| pass.modify(pixels, storage)),
            }
        }
        (pass, declared)
    }
}

impl Declared {
    pub(super) fn push(&self, cx: &Context<'_>) -> GeometryPush {
        let address = |buffer: Option<BufferRef>| buffer.map_or(0, |buffer| cx.address(buffer));
        let list = |index: usize| self.lists.map_or(0, |lists| cx.address(lists) + self.starts[index]);
        GeometryPush {
            view: cx.address(self.view).into(),
            counters: cx.address(self.counters).into(),
            pending: list(0).into(),
            batches: list(1).into(),
            spans: list(2).into(),
            deferred: list(3).into(),
            candidates: list(4).into(),
            meshlets: list(5).into(),
            triangles: list(6).into(),
            bins: address(self.bins).into(),
            visible: address(self.visible).into(),
            pyramid: address(self.pyramid).into(),
            pixels: address(self.pixels).into(),
            phase: self.phase as u32,
            ..Default::default()
        }
    }

    /// Where in the counters the dispatch over a list is.
    pub(super) fn offset(&self, list: layout::Work) -> u64 {
        (phase_offset(self.phase) + offset_of!(layout::Phase, lists) + list as usize * size_of::<List>()) as u64
    }
}
