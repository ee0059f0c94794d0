//! The compute rasterizer's passes over a bin of masked or of blended meshlets.

use cairn_framegraph::{BufferDesc, COMPUTE, Frame, Sampled, Storage};
use cairn_shaders::layout::forward::{ALPHA_TILES, AlphaPush};
use cairn_shaders::layout::geometry::Bin;
use cairn_shaders::{BLENDED_COMP, BLENDED_TILES_COMP, MASKED_COMP, MASKED_TILES_COMP};
use glam::UVec2;

use super::blended::Layers;
use super::geometry::{Geometry, Phase};
use crate::Renderer;
use crate::scene::Tables;

/// Which meshlets to draw.
pub(super) enum Alpha<'l> {
    /// Those of one phase, into the view's pixels.
    Masked(Phase),
    /// Those of both phases, into the layers.
    Blended(&'l mut Layers),
}

/// Draws what the view gives to compute, and returns the bin that is left for the hardware, if any.
pub(super) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    geometry: &mut Geometry,
    mut alpha: Alpha<'_>,
) -> Option<Bin> {
    let (phase, [whole, left], names, shaders) = match alpha {
        Alpha::Masked(phase) => (
            phase,
            [Bin::Masked, Bin::LargeMasked],
            ["masked triangles", "masked tiles"],
            [&MASKED_COMP, &MASKED_TILES_COMP],
        ),
        Alpha::Blended(_) => (
            Phase::Early,
            [Bin::Blended, Bin::LargeBlended],
            ["blended triangles", "blended tiles"],
            [&BLENDED_COMP, &BLENDED_TILES_COMP],
        ),
    };
    if geometry.pixels.is_none() {
        return Some(whole);
    }
    let (pipelines, has_hardware) = (&renderer.pipelines, geometry.has_hardware);
    let [vertices, triangles] = [scene.max_vertices, scene.max_triangles].map(|most| most.max(64).next_power_of_two());
    let mut tiles =
        (!has_hardware).then(|| frame.buffer("alpha tiles", BufferDesc::array::<UVec2>(ALPHA_TILES as usize)));

    for step in 0..if has_hardware { 1 } else { 2 } {
        let pipeline = pipelines.compute(shaders[step], &[whole as u32, vertices, triangles, has_hardware.into()]);
        let (mut pass, layers) = match &mut alpha {
            Alpha::Masked(_) => (frame.pass(names[step]), None),
            Alpha::Blended(layers) => {
                let (pass, layers) = layers.pass(frame, names[step], COMPUTE);
                (pass, Some(layers))
            }
        };
        let storage = Storage(COMPUTE);
        let (view, visible) = (geometry.read_view(&mut pass, scene, COMPUTE), pass.read(&geometry.visible, storage));
        let [counters, bins] = [&mut geometry.counters, &mut geometry.bins].map(|buffer| pass.modify(buffer, storage));
        let tiles = tiles
            .as_mut()
            .map(|tiles| if step == 0 { pass.overwrite(tiles, storage) } else { pass.read(&*tiles, storage) });
        let pixels = geometry.pixels.as_mut().filter(|_| layers.is_none()).map(|pixels| pass.modify(pixels, storage));
        let depth = layers.map(|_| pass.read(geometry.depth.sampled(), Sampled(COMPUTE)));
        let workgroups = renderer.resident_workgroups();
        pass.record(move |cx| {
            let [tiles, pixels] = [tiles, pixels].map(|buffer| buffer.map_or(0, |buffer| cx.address(buffer)));
            let push = AlphaPush {
                view: cx.address(view).into(),
                counters: cx.address(counters).into(),
                visible: cx.address(visible).into(),
                bins: cx.address(bins).into(),
                tiles: tiles.into(),
                pixels: pixels.into(),
                layers: layers.map(|layers| layers.get(cx)).unwrap_or_default(),
                depth: depth.map_or(Ok(0), |depth| pipelines.bindless.sampled(cx, depth))?,
                phase: phase as u32,
            };
            pipeline.dispatch(cx, &push, [workgroups, 1])
        });
    }
    has_hardware.then_some(left)
}
