//! Sorts each pixel's translucent layers, shades those that are triangles, and blends them over the lit colour.

use cairn_framegraph::{COMPUTE, Frame, ImageHandle, Sampled, Storage};
use cairn_shaders::COMPOSITE_COMP;
use cairn_shaders::layout::forward::CompositePush;
use cairn_shaders::layout::resolve::RESOLVE_TILE;

use super::blended::Layers;
use super::geometry::Geometry;
use super::lighting::Lighting;
use super::resolve::variant;
use crate::scene::Tables;
use crate::{Renderer, Result, View};

#[expect(clippy::too_many_arguments, reason = "it joins what all the other passes made")]
pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    view: &mut View,
    geometry: &Geometry,
    lighting: &Lighting,
    layers: Layers,
    color: &mut ImageHandle,
) -> Result<()> {
    let Some([heads, _]) = &layers.buffers else { return Ok(()) };
    view.layers.in_flight.push_back((layers.capacity, frame.read_back(heads, ..4)?));

    let (size, debug, bindless) = (view.size, view.debug, &renderer.pipelines.bindless);
    let [textured, inspecting] = variant(scene, debug);
    let pipeline =
        renderer.pipelines.compute(&COMPOSITE_COMP, &[textured, inspecting, (scene.materials.blended > 0).into()]);
    let mut pass = frame.pass("composite");
    let (view, lit) = (geometry.read_view(&mut pass, scene, COMPUTE), lighting.read(&mut pass, COMPUTE));
    let (visible, layers) = (pass.read(&geometry.visible, Storage(COMPUTE)), layers.read(&mut pass, COMPUTE));
    let (depth, color) = (pass.read(geometry.depth.sampled(), Sampled(COMPUTE)), pass.modify(color, Storage(COMPUTE)));
    pass.record(move |cx| {
        let push = CompositePush {
            view: cx.address(view).into(),
            lighting: cx.address(lit).into(),
            visible: cx.address(visible).into(),
            layers: layers.map(|layers| layers.get(cx)).unwrap_or_default(),
            depth: bindless.sampled(cx, depth)?,
            color: bindless.storage(cx, color)?,
            debug: debug as u32,
            unused: 0,
        };
        pipeline.dispatch(cx, &push, (size + RESOLVE_TILE - 1) / RESOLVE_TILE)
    });
    Ok(())
}
