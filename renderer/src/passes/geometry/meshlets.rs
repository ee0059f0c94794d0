//! Tests meshlets and then their triangles in compute, and rasterizes the small triangles there.

use cairn_framegraph::{COMPUTE, Frame};
use cairn_shaders::layout::geometry::Work as List;
use cairn_shaders::{MESHLETS_COMP, TRIANGLES_COMP, TRIANGLES_RASTER_COMP};

use super::work::{Use, Work};
use crate::Result;

/// Invocations for each meshlet.
const WORKGROUP: u32 = 64;
/// The most pixels in a triangle's box that one invocation scans alone.
const SOLO_PIXELS: u32 = 16;
/// Invocations for each larger triangle.
const TEAM: u32 = 8;

pub(super) fn add<'a>(work: &mut Work<'a, '_>, frame: &mut Frame<'a>) -> Result<()> {
    if work.plan.mesh_shaders && !work.plan.compute_raster {
        return Ok(());
    }
    let pipelines = &work.renderer.pipelines;
    let meshlets = pipelines.compute(&MESHLETS_COMP, &[])?;
    let (pass, declared) = work.pass(frame, "meshlets", COMPUTE, &[Use::Lists, Use::Occluders, Use::Visible], 1);
    pass.record(move |cx| declared.dispatch(cx, meshlets, List::ComputeGroups));

    let shader = if work.plan.compute_raster { &TRIANGLES_RASTER_COMP } else { &TRIANGLES_COMP };
    let (vertices, triangles) = (work.scene.max_vertices.max(64), work.scene.max_triangles.max(128));
    let constants = [WORKGROUP, vertices.next_power_of_two(), triangles.next_power_of_two(), SOLO_PIXELS, TEAM];
    let triangles = pipelines.compute(shader, &constants)?;
    let (pass, declared) = work.pass(frame, "triangles", COMPUTE, &[Use::Lists, Use::Visible, Use::Pixels], 1);
    pass.record(move |cx| declared.dispatch(cx, triangles, List::Meshlets));
    Ok(())
}
