//! Tests meshlets and then their triangles in compute, and rasterizes there what is not left to the hardware.

use cairn_framegraph::Frame;
use cairn_shaders::layout::geometry::{MEDIUM_MESHLET, TINY_MESHLET, Work as List};
use cairn_shaders::{MESHLETS_COMP, TILES_COMP, TRIANGLES_COMP, TRIANGLES_RASTER_COMP};

use super::work::{Use, Work};

/// The most pixels in a triangle's box that one invocation scans alone.
const SOLO_PIXELS: u32 = 24;
/// Invocations for each of the other small triangles.
const TEAM: u32 = 8;

pub(super) fn add<'a>(work: &mut Work<'a, '_>, frame: &mut Frame<'a>) {
    if work.plan.mesh_shaders && !work.plan.compute_raster {
        return;
    }
    let pipelines = &work.renderer.pipelines;
    let meshlets = pipelines.compute(&MESHLETS_COMP, &[]);
    work.dispatch(
        frame,
        "meshlets",
        &[Use::Lists, Use::Occluders, Use::Visible],
        [Some((meshlets, List::ComputeCandidates))],
    );

    let shader = if work.plan.compute_raster { &TRIANGLES_RASTER_COMP } else { &TRIANGLES_COMP };
    let variant = |list: List, vertices: u32, triangles: u32| {
        let hardware = work.plan.hardware_raster.into();
        (pipelines.compute(shader, &[list as u32, vertices, triangles, hardware, SOLO_PIXELS, TEAM]), list)
    };
    let [vertices, triangles] =
        [work.scene.max_vertices.max(64), work.scene.max_triangles.max(128)].map(u32::next_power_of_two);
    let variants = [
        variant(List::Meshlets, vertices, triangles),
        variant(List::MediumMeshlets, MEDIUM_MESHLET, MEDIUM_MESHLET),
        variant(List::TinyMeshlets, TINY_MESHLET, TINY_MESHLET),
    ];
    let uses = [Use::Lists, Use::Visible, Use::Pixels];
    work.dispatch(frame, "triangles", &uses, variants.map(Some));
    if !work.plan.hardware_raster {
        work.dispatch(frame, "tiles", &uses, [Some((pipelines.compute(&TILES_COMP, &[]), List::Tiles))]);
    }
}
