//! Finds what is at the pixel that a view asks about.

use cairn_framegraph::{BufferDesc, COMPUTE, Frame, Storage};
use cairn_shaders::PICK_COMP;
use cairn_shaders::layout::forward::PickPush;
use cairn_shaders::layout::resolve::Picked;

use super::blended::Layers;
use super::geometry::Geometry;
use super::resolve::{Visibility, variant};
use crate::scene::Tables;
use crate::view::Question;
use crate::{DebugView, Renderer, Result, View};

pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    view: &mut View,
    geometry: &Geometry,
    layers: &Layers,
) -> Result<()> {
    let Some(pixel) = view.pick_at else {
        view.picking = Default::default();
        return Ok(());
    };
    let bindless = &renderer.pipelines.bindless;
    let pipeline = renderer.pipelines.compute(&PICK_COMP, &variant(scene, DebugView::Shaded));
    let mut answer = frame.buffer("picked", BufferDesc::array::<Picked>(1));
    let mut pass = frame.pass("pick");
    let (constants, visibility) =
        (geometry.read_view(&mut pass, scene, COMPUTE), Visibility::read(&mut pass, geometry));
    let (layers, target) = (layers.read(&mut pass, COMPUTE), pass.overwrite(&mut answer, Storage(COMPUTE)));
    pass.record(move |cx| {
        let push = PickPush {
            view: cx.address(constants).into(),
            visibility: visibility.get(cx, bindless)?,
            layers: layers.map(|layers| layers.get(cx)).unwrap_or_default(),
            picked: cx.address(target).into(),
            pixel,
        };
        pipeline.dispatch(cx, &push, [1, 1])
    });
    let answer = frame.read_back(&answer, ..)?;
    view.picking.ask(Question { pixel, origin: view.camera.position, epoch: scene.epoch, answer });
    Ok(())
}
