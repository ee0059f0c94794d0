//! Runs each generator: culls its spans, then draws their strips with task and mesh shaders or on the fallback.

use std::mem::offset_of;

use ash::vk;
use cairn_framegraph::{
    BufferDesc, BufferHandle, BufferRef, COMPUTE, Context, DepthLoad, Frame, ImageDesc, ImageHandle, Indirect, Load,
    MESH, Pass, Sampled, Stages, Storage, TASK, Transfer, VERTEX,
};
use cairn_shaders::layout::procedural::{GeneratorCounters, GeneratorPush, STRIP_LAYER_TILE, Source, StripLayerPush};
use cairn_shaders::layout::view::TEST_OCCLUSION;
use cairn_shaders::{SPANS_COMP, STRIP_LAYER_COMP, STRIPS_BLENDED_FRAG, STRIPS_OPAQUE_FRAG, Shader};
use glam::{UVec2, UVec4};

use super::blended::Layers;
use super::geometry::Geometry;
use super::lighting::Lighting;
use super::resolve::{GBuffer, MOTION_FORMAT, SURFACE_FORMAT};
use crate::pipelines::{Depth, Pipeline, PipelineDesc, rows};
use crate::scene::Tables;
use crate::scene::procedural::{Generators, Job};
use crate::view::BUNDLE_LIMIT;
use crate::{Renderer, Result, View};

/// The sums that `strips_blended.frag` adds to.
const SUM_FORMATS: [vk::Format; 2] = [vk::Format::R16G16B16A16_SFLOAT, vk::Format::R16G16_SFLOAT];

/// Draws the strips of opaque generators into the G-buffer and the depth.
pub(crate) fn add_opaque<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    view: &mut View,
    geometry: &mut Geometry,
    gbuffer: &mut GBuffer,
) -> Result<()> {
    for run in runs(scene, false) {
        let frame = &mut frame.contiguous_scope(run.job.name());
        let state =
            |desc: PipelineDesc| desc.color(SURFACE_FORMAT, None).color(MOTION_FORMAT, None).depth(Depth::Write);
        let mut work = run.select(renderer, frame, view, geometry)?;
        let mut pass = frame.pass("draw");
        let draw = run.draw(renderer, &mut pass, &mut work, geometry, &STRIPS_OPAQUE_FRAG, state)?;
        pass.color(&mut gbuffer.surface, Load::Keep);
        pass.color(&mut gbuffer.motion, Load::Keep);
        pass.depth(geometry.depth.attachment_mut(), DepthLoad::Keep);
        pass.record(move |cx| draw.record(cx, None));
        view.strip_counts.expect(run.index, frame.read_back(&work.counters, ..)?);
    }
    Ok(())
}

/// Blends the strips of translucent generators together, and adds the result to the layers.
///
/// Smoke can be hundreds of strips deep, which would swamp the layers' lists if each were sorted with the rest.
pub(crate) fn add_blended<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    view: &mut View,
    geometry: &Geometry,
    lighting: &Lighting,
    layers: &mut Layers,
) -> Result<()> {
    let (size, mut sums) = (view.size, None);
    for run in runs(scene, true) {
        let frame = &mut frame.contiguous_scope(run.job.name());
        let add = Some((vk::BlendFactor::ONE, vk::BlendFactor::ONE));
        let state = |desc: PipelineDesc| desc.color(SUM_FORMATS[0], add).color(SUM_FORMATS[1], add).depth(Depth::Test);
        let load = if sums.is_none() { Load::Clear([0.0; 4]) } else { Load::Keep };
        let sums = sums.get_or_insert_with(|| {
            SUM_FORMATS.map(|format| frame.image("strip sums", ImageDesc::d2(format, size.x, size.y)))
        });
        let mut work = run.select(renderer, frame, view, geometry)?;
        let mut pass = frame.pass("draw");
        let draw = run.draw(renderer, &mut pass, &mut work, geometry, &STRIPS_BLENDED_FRAG, state)?;
        let lighting = lighting.read(&mut pass, MESH | VERTEX);
        for sum in sums {
            pass.color(sum, load);
        }
        pass.depth_read_only(geometry.depth.attachment());
        pass.record(move |cx| draw.record(cx, Some(lighting)));
        view.strip_counts.expect(run.index, frame.read_back(&work.counters, ..)?);
    }
    sums.map_or(Ok(()), |sums| add_layer(renderer, &mut frame.scope("strip layer"), size, &sums, layers))
}

fn add_layer<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    size: UVec2,
    sums: &[ImageHandle; 2],
    layers: &mut Layers,
) -> Result<()> {
    let (pipeline, bindless) = (renderer.pipelines.compute(&STRIP_LAYER_COMP, &[])?, &renderer.pipelines.bindless);
    let (mut pass, layers) = layers.pass(frame, "merge", COMPUTE);
    let [weighted, cover] = sums.each_ref().map(|sum| pass.read(sum, Sampled(COMPUTE)));
    pass.record(move |cx| -> Result<()> {
        let (weighted, cover) = (bindless.sampled(cx, weighted)?, bindless.sampled(cx, cover)?);
        let push = StripLayerPush { layers: layers.get(cx), weighted, cover };
        pipeline.dispatch(cx, &push, (size + STRIP_LAYER_TILE - 1) / STRIP_LAYER_TILE);
        Ok(())
    });
    Ok(())
}

/// One generator in one view.
struct Run<'s> {
    scene: &'s Tables,
    generators: &'s Generators,
    job: &'s Job,
    index: usize,
}

fn runs(scene: &Tables, blended: bool) -> impl Iterator<Item = Run<'_>> {
    let all = scene.generators.iter().flat_map(move |generators| {
        generators.jobs.iter().enumerate().map(move |(index, job)| Run { scene, generators, job, index })
    });
    all.filter(move |run| run.job.generator.blended == blended && !run.job.sources.is_empty())
}

/// The buffers of a run.
struct Work {
    counters: BufferHandle,
    spans: BufferHandle,
    /// On the fallback alone.
    bundles: Option<BufferHandle>,
    /// Whether the depth pyramid, if there is one, has been built.
    has_occluders: bool,
}

/// What a pass declared.
#[derive(Clone, Copy)]
struct Declared {
    push: GeneratorPush,
    view: BufferRef,
    counters: BufferRef,
    spans: BufferRef,
    bundles: Option<BufferRef>,
    pyramid: Option<BufferRef>,
}

impl Run<'_> {
    /// Adds the passes that list the spans that may show and, on the fallback, the bundles of their triangles.
    fn select<'a>(
        &self,
        renderer: &'a Renderer,
        frame: &mut Frame<'a>,
        view: &View,
        geometry: &Geometry,
    ) -> Result<Work> {
        let is_fallback = !renderer.uses_mesh_shaders(&view.settings)?;
        let mut work = Work {
            counters: frame.buffer("strip counters", BufferDesc::array::<GeneratorCounters>(1)),
            spans: frame.buffer("spans", BufferDesc::array::<UVec2>(self.job.spans.next_power_of_two() as usize)),
            bundles: is_fallback.then(|| frame.buffer("bundles", BufferDesc::array::<UVec4>(BUNDLE_LIMIT as usize))),
            has_occluders: !view.settings.freeze_culling || geometry.constants.tests & TEST_OCCLUSION != 0,
        };
        let mut pass = frame.pass("reset");
        // Resetting the counters empties the lists.
        let counters = pass.overwrite(&mut work.counters, Transfer);
        for list in work.bundles.iter_mut().chain([&mut work.spans]) {
            pass.overwrite(list, Transfer);
        }
        // SAFETY: the buffer is declared.
        pass.record(move |cx| unsafe {
            cx.device().cmd_fill_buffer(cx.commands(), cx.buffer(counters), 0, vk::WHOLE_SIZE, 0)
        });

        let pipeline = renderer.pipelines.compute(&SPANS_COMP, &[])?;
        let mut pass = frame.pass("spans");
        let declared = self.declare(&mut pass, &mut work, geometry, COMPUTE);
        pass.record(move |cx| pipeline.dispatch(cx, &declared.push(cx), rows(declared.push.source_count)));

        if is_fallback {
            let pipeline = renderer.pipelines.compute(self.job.generator.comp, &[])?;
            let mut pass = frame.pass("tiles");
            let declared = self.declare(&mut pass, &mut work, geometry, COMPUTE);
            pass.record(move |cx| pipeline.dispatch_indirect(cx, &declared.push(cx), declared.counters, SPANS));
        }
        Ok(work)
    }

    fn draw<'a>(
        &self,
        renderer: &'a Renderer,
        pass: &mut Pass<'_, 'a>,
        work: &mut Work,
        geometry: &Geometry,
        fragment: &'static Shader,
        state: impl Fn(PipelineDesc) -> PipelineDesc,
    ) -> Result<Draw<'a>> {
        let generator = &self.job.generator;
        let (desc, stages) = match work.bundles {
            None => (PipelineDesc::new(&[generator.task, generator.mesh, fragment]), TASK | MESH),
            Some(_) => (PipelineDesc::new(&[generator.vert, fragment]), VERTEX),
        };
        Ok(Draw(renderer.pipelines.get(state(desc))?, self.declare(pass, work, geometry, stages)))
    }

    fn declare(&self, pass: &mut Pass<'_, '_>, work: &mut Work, geometry: &Geometry, stages: Stages) -> Declared {
        let (storage, sources) = (Storage(stages), &self.job.sources);
        for buffer in &self.generators.buffers {
            pass.read(buffer, storage);
        }
        let pyramid = geometry.pyramid.as_ref().filter(|_| work.has_occluders);
        Declared {
            push: GeneratorPush {
                sources: (self.generators.sources + u64::from(sources.start) * size_of::<Source>() as u64).into(),
                source_count: sources.len() as u32,
                bundle_limit: BUNDLE_LIMIT,
                ..self.generators.push
            },
            view: geometry.read_view(pass, self.scene, stages),
            counters: pass.modify(&mut work.counters, storage | Indirect),
            spans: pass.modify(&mut work.spans, storage),
            bundles: work.bundles.as_mut().map(|bundles| pass.modify(bundles, storage)),
            pyramid: pyramid.map(|pyramid| pass.read(pyramid, storage)),
        }
    }
}

const SPANS: u64 = offset_of!(GeneratorCounters, spans) as u64;
const BUNDLES: u64 = offset_of!(GeneratorCounters, bundles) as u64;

impl Declared {
    fn push(&self, cx: &Context<'_>) -> GeneratorPush {
        let address = |buffer: Option<BufferRef>| buffer.map_or(0, |buffer| cx.address(buffer));
        GeneratorPush {
            view: cx.address(self.view).into(),
            counters: cx.address(self.counters).into(),
            spans: cx.address(self.spans).into(),
            bundles: address(self.bundles).into(),
            pyramid: address(self.pyramid).into(),
            ..self.push
        }
    }
}

struct Draw<'a>(Pipeline<'a>, Declared);

impl Draw<'_> {
    fn record(self, cx: &Context<'_>, lighting: Option<BufferRef>) {
        let Self(pipeline, declared) = self;
        let push =
            GeneratorPush { lighting: lighting.map_or(0, |lighting| cx.address(lighting)).into(), ..declared.push(cx) };
        match declared.bundles {
            None => pipeline.draw_tasks_indirect(cx, &push, declared.counters, SPANS),
            Some(_) => pipeline.draw_indirect(cx, &push, declared.counters, BUNDLES),
        }
    }
}
