//! Draws the meshlets that have an alpha mask: in compute as far as the view allows, and the rest in hardware.

use cairn_framegraph::{DepthLoad, FRAGMENT, Frame, Load, VERTEX};
use cairn_shaders::{MASKED_DEPTH_FRAG, MASKED_FRAG, MASKED_VERT};

use super::work::{ID_FORMAT, Use, Work, draw_offset};
use crate::passes::alpha::{self, Alpha};
use crate::pipelines::{Depth, PipelineDesc};

pub(super) fn add<'a>(work: &mut Work<'a, '_>, frame: &mut Frame<'a>) {
    let (renderer, scene) = (work.renderer, work.scene);
    if scene.materials.masked == 0 {
        return;
    }
    work.plan.stats.dispatch_count += u32::from(work.plan.compute_raster) + u32::from(!work.plan.hardware_raster);
    let Some(bin) = alpha::add(renderer, frame, scene, &mut work.out, Alpha::Masked(work.phase)) else {
        return;
    };

    let desc = match work.out.ids {
        Some(_) => PipelineDesc::new(&[&MASKED_VERT, &MASKED_FRAG]).color(ID_FORMAT, None),
        None => PipelineDesc::new(&[&MASKED_VERT, &MASKED_DEPTH_FRAG]),
    };
    let pipeline = renderer.pipelines.get(desc.depth(Depth::Write).constants(&[bin as u32]));
    let (mut pass, declared) = work.pass(frame, "masked raster", VERTEX | FRAGMENT, &[Use::Visible], 1);
    if let Some(ids) = &mut work.out.ids {
        pass.color(ids, Load::Keep);
    }
    pass.depth(work.out.depth.attachment_mut(), DepthLoad::Keep);
    pass.record(move |cx| {
        pipeline.draw_indirect(cx, &declared.push(cx), declared.counters, draw_offset(declared.phase, bin))
    });
}
