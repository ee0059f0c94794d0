//! Draws points and lines: the opaque ones into the G-buffer, and the others into the translucent layers.

use ash::vk;
use cairn_framegraph::{Context, DepthLoad, FRAGMENT, Frame, Load, VERTEX};
use cairn_shaders::layout::forward::WiresPush;
use cairn_shaders::{WIRES_FRAG, WIRES_LAYER_FRAG, WIRES_VERT};

use super::blended::Layers;
use super::geometry::Geometry;
use super::resolve::{GBuffer, MOTION_FORMAT, SURFACE_FORMAT};
use crate::pipelines::{Depth, Pipeline, PipelineDesc};
use crate::scene::{Tables, WireDraw};
use crate::{Renderer, Result};

/// The draws of points and of lines, where there are any.
struct Draws<'a>([Option<(Pipeline<'a>, WireDraw)>; 2]);

impl<'a> Draws<'a> {
    fn new(renderer: &'a Renderer, desc: PipelineDesc, draws: [WireDraw; 2]) -> Result<Option<Self>> {
        let prepare = |draw: WireDraw, topology| {
            (draw.vertex_count > 0)
                .then(|| renderer.pipelines.get(desc.topology(topology)).map(|made| (made, draw)))
                .transpose()
        };
        let both = [
            prepare(draws[0], vk::PrimitiveTopology::POINT_LIST)?,
            prepare(draws[1], vk::PrimitiveTopology::LINE_LIST)?,
        ];
        Ok(both.iter().any(Option::is_some).then_some(Self(both)))
    }

    fn record(self, cx: &Context<'_>, push: WiresPush) {
        for (pipeline, draw) in self.0.into_iter().flatten() {
            let push =
                WiresPush { vertices: draw.vertices.into(), runs: draw.runs.into(), run_count: draw.run_count, ..push };
            pipeline.draw(cx, &push, draw.vertex_count, 1);
        }
    }
}

pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    geometry: &mut Geometry,
    gbuffer: &mut GBuffer,
    layers: &mut Layers,
) -> Result<()> {
    let [opaque, translucent] = scene.wires;
    let desc = PipelineDesc::new(&[&WIRES_VERT, &WIRES_FRAG]).color(SURFACE_FORMAT, None).color(MOTION_FORMAT, None);
    if let Some(draws) = Draws::new(renderer, desc.depth(Depth::Write), opaque)? {
        let mut pass = frame.pass("wires");
        let view = geometry.read_view(&mut pass, scene, VERTEX | FRAGMENT);
        pass.color(&mut gbuffer.surface, Load::Keep);
        pass.color(&mut gbuffer.motion, Load::Keep);
        pass.depth(geometry.depth.attachment_mut(), DepthLoad::Keep);
        pass.record(move |cx| draws.record(cx, WiresPush { view: cx.address(view).into(), ..Default::default() }));
    }
    let desc = PipelineDesc::new(&[&WIRES_VERT, &WIRES_LAYER_FRAG]).depth(Depth::Test);
    if let Some(draws) = Draws::new(renderer, desc, translucent)? {
        let (mut pass, layers) = layers.pass(frame, "translucent wires", FRAGMENT);
        let view = geometry.read_view(&mut pass, scene, VERTEX | FRAGMENT);
        pass.depth_read_only(geometry.depth.attachment());
        pass.record(move |cx| {
            draws.record(cx, WiresPush { view: cx.address(view).into(), layers: layers.get(cx), ..Default::default() });
        });
    }
    Ok(())
}
