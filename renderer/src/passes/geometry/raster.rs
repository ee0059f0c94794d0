//! The hardware rasterizer: task and mesh shaders, and indirect draws of what the compute passes left for it.

use cairn_framegraph::{DepthLoad, Frame, Load, MESH, TASK, VERTEX};
use cairn_shaders::layout::geometry::{Bin, NARROW_TRIANGLES, NARROW_VERTICES, Work as List};
use cairn_shaders::{
    RASTER_FRAG, RASTER_MESH, RASTER_MESH_FRAG, RASTER_TASK, RASTER_VERT, RASTER_WIDE_MESH, SPILLED_VERT, Shader,
};

use super::work::{ID_FORMAT, Phase, Use, Work, draw_offset};
use crate::pipelines::{Depth, PipelineDesc};

pub(super) fn add<'a>(work: &mut Work<'a, '_>, frame: &mut Frame<'a>) {
    if !work.plan.hardware_raster {
        return;
    }
    let (renderer, has_ids) = (work.renderer, work.out.ids.is_some());
    let pipeline = |shaders: &[&'static Shader]| {
        // Depth alone needs no fragment shader.
        let desc = if has_ids {
            PipelineDesc::new(shaders).color(ID_FORMAT, None)
        } else {
            PipelineDesc::new(&shaders[..shaders.len() - 1])
        };
        renderer.pipelines.get(desc.depth(Depth::Write).constants(&[renderer.mesh_workgroup]))
    };
    let is_narrow = work.scene.max_vertices <= NARROW_VERTICES && work.scene.max_triangles <= NARROW_TRIANGLES;
    let mesh = if is_narrow { &RASTER_MESH } else { &RASTER_WIDE_MESH };
    let tasks = work.plan.mesh_shaders.then(|| pipeline(&[&RASTER_TASK, mesh, &RASTER_MESH_FRAG]));
    let mut bins = None;
    if work.plan.compute_raster || !work.plan.mesh_shaders {
        let [triangles, spilled] = [&RASTER_VERT, &SPILLED_VERT].map(|vertex| pipeline(&[vertex, &RASTER_FRAG]));
        bins = Some([(triangles, Bin::Triangles), (spilled, Bin::Spilled)]);
    }

    let commands = tasks.iter().count() + bins.iter().flatten().count();
    let uses = [Use::Lists, Use::Occluders, Use::Visible];
    let stages = if tasks.is_some() { TASK | MESH | VERTEX } else { VERTEX };
    let (mut pass, declared) = work.pass(frame, "raster", stages, &uses, commands as u32);
    let is_early = work.phase == Phase::Early;
    if let Some(ids) = &mut work.out.ids {
        pass.color(ids, if is_early { Load::Discard } else { Load::Keep });
    }
    pass.depth(work.out.depth.attachment_mut(), if is_early { DepthLoad::Clear(0.0) } else { DepthLoad::Keep });
    pass.record(move |cx| {
        let push = declared.push(cx);
        if let Some(tasks) = tasks {
            tasks.draw_tasks_indirect(cx, &push, declared.counters, declared.offset(List::TaskCandidates))?;
        }
        bins.into_iter().flatten().try_for_each(|(pipeline, bin)| {
            pipeline.draw_indirect(cx, &push, declared.counters, draw_offset(declared.phase, bin))
        })
    });
}
