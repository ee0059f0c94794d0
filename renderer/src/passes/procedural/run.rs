//! One generator in one view: its lists, and the passes that opaque and blended generators have in common.

use std::mem::offset_of;

use ash::vk;
use cairn_framegraph::{
    BufferDesc, BufferHandle, BufferRef, COMPUTE, Context, Frame, Indirect, MESH, Pass, Sampled, Stages, Storage, TASK,
    Transfer, VERTEX,
};
use cairn_shaders::layout::procedural::{
    BUNDLE_LIMIT, GeneratorCounters, GeneratorPush, SHEAF_LIMIT, STRIP_TILE_HEIGHT, STRIP_TILE_WIDTH, Source, TAG_LIMIT,
};
use cairn_shaders::layout::view::TEST_OCCLUSION;
use cairn_shaders::{SPANS_COMP, Shader};
use glam::{UVec2, UVec3, UVec4};

use crate::passes::geometry::Geometry;
use crate::passes::lighting::Lighting;
use crate::pipelines::{PipelineDesc, rows};
use crate::scene::Tables;
use crate::scene::procedural::{Generators, Job};
use crate::{Renderer, Result, View};

const SPANS: u64 = offset_of!(GeneratorCounters, spans) as u64;
const BUNDLES: u64 = offset_of!(GeneratorCounters, bundles) as u64;
const SHEAVES: u64 = offset_of!(GeneratorCounters, sheaves) as u64;
pub(super) const PICTURE: u64 = offset_of!(GeneratorCounters, picture) as u64;

/// The workgroups of a pass that covers the picture.
pub(super) fn tiles(size: UVec2) -> UVec2 {
    (size - 1) / UVec2::new(STRIP_TILE_WIDTH, STRIP_TILE_HEIGHT) + 1
}

pub(super) struct Run<'a, 's> {
    renderer: &'a Renderer,
    scene: &'s Tables,
    generators: &'s Generators,
    pub job: &'s Job,
    index: usize,
    push: GeneratorPush,
    /// Whether the depth pyramid, if there is one, has been built.
    has_occluders: bool,
    counters: BufferHandle,
    spans: BufferHandle,
    /// For the fallback and the compute rasterizer.
    pieces: Option<BufferHandle>,
}

/// What a pass declared.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    push: GeneratorPush,
    view: BufferRef,
    pub counters: BufferRef,
    spans: BufferRef,
    pieces: Option<BufferRef>,
    pyramid: Option<BufferRef>,
    lighting: Option<BufferRef>,
    pub pixels: Option<BufferRef>,
}

impl<'a, 's> Run<'a, 's> {
    /// One for each opaque, or each blended, generator that has sources. The compute rasterizer takes no strip of over
    /// `longest` pixels, since one invocation visits them all.
    pub(super) fn all(
        renderer: &'a Renderer,
        frame: &mut Frame<'a>,
        scene: &'s Tables,
        view: &View,
        geometry: &Geometry,
        (blended, longest): (bool, f32),
    ) -> Result<Vec<Self>> {
        let Some(generators) = &scene.generators else { return Ok(Vec::new()) };
        let is_fallback = !renderer.uses_mesh_shaders(&view.settings)?;
        // Strips are thin, and their size is a bound, so this matches a mesh's typical edge.
        let scan_size = (4.0 * geometry.constants.compute_edge).clamp(0.0, longest);
        let jobs = generators.jobs.iter().enumerate();
        let jobs = jobs.filter(|(_, job)| job.generator.blended == blended && !job.sources.is_empty());
        let run = |((index, job), tag): ((usize, &'s Job), u32)| {
            let push = GeneratorPush {
                sources: (generators.sources + u64::from(job.sources.start) * size_of::<Source>() as u64).into(),
                source_count: job.sources.len() as u32,
                scan_size: if tag < TAG_LIMIT { scan_size } else { 0.0 },
                lists_bundles: is_fallback.into(),
                tag,
                ..generators.push
            };
            let pieces = BufferDesc::array::<UVec4>((SHEAF_LIMIT + BUNDLE_LIMIT * push.lists_bundles) as usize);
            Self {
                renderer,
                scene,
                generators,
                job,
                index,
                push,
                has_occluders: !view.settings.freeze_culling || geometry.constants.tests & TEST_OCCLUSION != 0,
                counters: frame.buffer("strip counters", BufferDesc::array::<GeneratorCounters>(1)),
                spans: frame.buffer("spans", BufferDesc::array::<UVec3>(job.spans.next_power_of_two() as usize)),
                pieces: (is_fallback || push.scan_size > 0.0).then(|| frame.buffer("sheaves and bundles", pieces)),
            }
        };
        Ok(jobs.zip(0..).map(run).collect())
    }

    pub(super) fn scans(&self) -> bool {
        self.push.scan_size > 0.0
    }

    /// Adds the passes that list the spans that may show, and then the sheaves and bundles that the view needs.
    pub(super) fn select(&mut self, frame: &mut Frame<'a>, geometry: &Geometry) {
        let mut pass = frame.pass("reset");
        // Resetting the counters empties the lists.
        let counters = pass.overwrite(&mut self.counters, Transfer);
        for list in self.pieces.iter_mut().chain([&mut self.spans]) {
            pass.overwrite(list, Transfer);
        }
        // SAFETY: the buffer is declared.
        pass.record(move |cx| unsafe {
            cx.device().cmd_fill_buffer(cx.commands(), cx.buffer(counters), 0, vk::WHOLE_SIZE, 0)
        });

        let pipeline = self.renderer.pipelines.compute(&SPANS_COMP, &[]);
        let mut pass = frame.pass("spans");
        let declared = self.declare(&mut pass, geometry, None, COMPUTE);
        pass.record(move |cx| pipeline.dispatch(cx, &declared.push(cx), rows(declared.push.source_count)));

        if self.pieces.is_some() {
            let pipeline = self.renderer.pipelines.compute(self.job.generator.comp, &[]);
            let mut pass = frame.pass("tiles");
            let declared = self.declare(&mut pass, geometry, None, COMPUTE);
            pass.record(move |cx| pipeline.dispatch_indirect(cx, &declared.push(cx), declared.counters, SPANS));
        }
    }

    /// Adds the pass that rasterizes the sheaves into `pixels`.
    pub(super) fn scan(
        &mut self,
        frame: &mut Frame<'a>,
        geometry: &Geometry,
        lighting: Option<&Lighting>,
        pixels: &mut BufferHandle,
    ) {
        let pipelines = &self.renderer.pipelines;
        let pipeline = pipelines.compute(self.job.generator.scan, &[false.into()]);
        let mut pass = frame.pass("scan");
        let mut declared = self.declare(&mut pass, geometry, lighting, COMPUTE);
        declared.pixels = Some(pass.modify(pixels, Storage(COMPUTE)));
        let depth = pass.read(geometry.depth.sampled(), Sampled(COMPUTE));
        pass.record(move |cx| {
            let push = GeneratorPush { depth: pipelines.bindless.sampled(cx, depth)?, ..declared.push(cx) };
            pipeline.dispatch_indirect(cx, &push, declared.counters, SHEAVES)
        });
    }

    /// Declares the hardware's draw in a pass that has its attachments, which `state` describes.
    pub(super) fn draw(
        &mut self,
        mut pass: Pass<'_, 'a>,
        geometry: &Geometry,
        lighting: Option<&Lighting>,
        fragment: &'static Shader,
        state: impl Fn(PipelineDesc) -> PipelineDesc,
    ) {
        let (generator, is_fallback) = (&self.job.generator, self.push.lists_bundles != 0);
        let (desc, stages) = if is_fallback {
            (PipelineDesc::new(&[generator.vert, fragment]), VERTEX)
        } else {
            (PipelineDesc::new(&[generator.task, generator.mesh, fragment]), TASK | MESH)
        };
        let pipeline = self.renderer.pipelines.get(state(desc));
        let declared = self.declare(&mut pass, geometry, lighting, stages);
        pass.record(move |cx| {
            if is_fallback {
                pipeline.draw_indirect(cx, &declared.push(cx), declared.counters, BUNDLES)
            } else {
                pipeline.draw_tasks_indirect(cx, &declared.push(cx), declared.counters, SPANS)
            }
        });
    }

    /// Sends the counters to the view's statistics.
    pub(super) fn finish(self, frame: &mut Frame<'_>, view: &mut View) -> Result<()> {
        view.strip_counts.expect(self.index, frame.read_back(&self.counters, ..)?);
        Ok(())
    }

    pub(super) fn declare(
        &mut self,
        pass: &mut Pass<'_, '_>,
        geometry: &Geometry,
        lighting: Option<&Lighting>,
        stages: Stages,
    ) -> Declared {
        let storage = Storage(stages);
        for buffer in &self.generators.buffers {
            pass.read(buffer, storage);
        }
        Declared {
            push: self.push,
            view: geometry.read_view(pass, self.scene, stages),
            counters: pass.modify(&mut self.counters, storage | Indirect),
            spans: pass.modify(&mut self.spans, storage),
            pieces: self.pieces.as_mut().map(|pieces| pass.modify(pieces, storage)),
            pyramid: geometry
                .pyramid
                .as_ref()
                .filter(|_| self.has_occluders)
                .map(|pyramid| pass.read(pyramid, storage)),
            lighting: lighting.map(|lighting| lighting.read(pass, stages)),
            pixels: None,
        }
    }
}

impl Declared {
    pub(super) fn push(&self, cx: &Context<'_>) -> GeneratorPush {
        let address = |buffer: Option<BufferRef>| buffer.map_or(0, |buffer| cx.address(buffer));
        GeneratorPush {
            view: cx.address(self.view).into(),
            counters: cx.address(self.counters).into(),
            spans: cx.address(self.spans).into(),
            pieces: address(self.pieces).into(),
            pixels: address(self.pixels).into(),
            pyramid: address(self.pyramid).into(),
            lighting: address(self.lighting).into(),
            ..self.push
        }
    }
}
