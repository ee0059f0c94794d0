//! Draws the meshlets that have an alpha mask: in compute if their triangles are small, and else in hardware.

use cairn_framegraph::{COMPUTE, DepthLoad, FRAGMENT, Frame, Load, VERTEX};
use cairn_shaders::layout::geometry::Bin;
use cairn_shaders::{MASKED_COMP, MASKED_DEPTH_FRAG, MASKED_FRAG, MASKED_VERT};

use super::work::{ID_FORMAT, Use, Work, draw_offset};
use crate::Result;
use crate::pipelines::{Depth, PipelineDesc};

pub(super) fn add<'a>(work: &mut Work<'a, '_>, frame: &mut Frame<'a>) -> Result<()> {
    let (renderer, scene) = (work.renderer, work.scene);
    if scene.materials.masked == 0 {
        return Ok(());
    }
    let mut bin = Bin::Masked;
    if work.plan.compute_raster {
        let sizes = [scene.max_vertices, scene.max_triangles].map(|most| most.max(64).next_power_of_two());
        let pipeline = renderer.pipelines.compute(&MASKED_COMP, &sizes)?;
        let workgroups = scene.totals.meshlets.min(renderer.resident_workgroups().into()) as u32;
        let (pass, declared) = work.pass(frame, "masked triangles", COMPUTE, &[Use::Visible, Use::Pixels], 1);
        pass.record(move |cx| pipeline.dispatch(cx, &declared.push(cx), [workgroups, 1]));
        bin = Bin::LargeMasked;
    }

    let desc = match work.out.ids {
        Some(_) => PipelineDesc::new(&[&MASKED_VERT, &MASKED_FRAG]).color(ID_FORMAT, None),
        None => PipelineDesc::new(&[&MASKED_VERT, &MASKED_DEPTH_FRAG]),
    };
    let pipeline = renderer.pipelines.get(desc.depth(Depth::Write).constants(&[bin as u32]))?;
    let (mut pass, declared) = work.pass(frame, "masked raster", VERTEX | FRAGMENT, &[Use::Visible], 1);
    if let Some(ids) = &mut work.out.ids {
        pass.color(ids, Load::Keep);
    }
    pass.depth(work.out.depth.attachment_mut(), DepthLoad::Keep);
    pass.record(move |cx| {
        pipeline.draw_indirect(cx, &declared.push(cx), declared.counters, draw_offset(declared.phase, bin));
    });
    Ok(())
}
