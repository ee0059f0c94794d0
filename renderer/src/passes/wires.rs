//! Draws points and lines: the opaque ones into the G-buffer, and the others into the translucent layers.

use ash::vk;
use cairn_framegraph::{BufferDesc, COMPUTE, Context, DepthLoad, FRAGMENT, Frame, Load, Pass, Storage, VERTEX};
use cairn_shaders::layout::forward::{CLOUD_WORKGROUP, WiresPush};
use cairn_shaders::{CLOUD_COMP, CLOUD_FRAG, CLOUD_VERT, Shader, WIRES_FRAG, WIRES_LAYER_FRAG, WIRES_VERT};

use super::blended::Layers;
use super::geometry::Geometry;
use super::resolve::{GBuffer, MOTION_FORMAT, SURFACE_FORMAT};
use crate::pipelines::{Depth, Pipeline, PipelineDesc, rows};
use crate::scene::{Tables, WireDraw};
use crate::{Renderer, Result};

/// With more than one opaque point to this many pixels, they are drawn in compute if triangles are.
const CLOUD_PIXELS: u32 = 8;

/// The draws of points and of lines, where there are any.
struct Draws<'a>([Option<(Pipeline<'a>, WireDraw)>; 2]);

impl<'a> Draws<'a> {
    fn new(renderer: &'a Renderer, desc: PipelineDesc, [points, lines]: [WireDraw; 2]) -> Option<Self> {
        let both = [(points, vk::PrimitiveTopology::POINT_LIST), (lines, vk::PrimitiveTopology::LINE_LIST)].map(
            |(draw, topology)| (draw.vertex_count > 0).then(|| (renderer.pipelines.get(desc.topology(topology)), draw)),
        );
        both.iter().any(Option::is_some).then_some(Self(both))
    }

    fn record(self, cx: &Context<'_>, push: WiresPush) -> Result<()> {
        self.0
            .into_iter()
            .flatten()
            .try_for_each(|(pipeline, draw)| pipeline.draw(cx, &draw.push(push), draw.vertex_count))
    }
}

impl WireDraw {
    fn push(self, rest: WiresPush) -> WiresPush {
        let Self { vertices, runs, run_count, vertex_count } = self;
        WiresPush { vertices: vertices.into(), runs: runs.into(), run_count, vertex_count, ..rest }
    }
}

pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    geometry: &mut Geometry,
    gbuffer: &mut GBuffer,
    layers: &mut Layers,
) {
    let [mut opaque, translucent] = scene.wires;
    if geometry.pixels.is_some() && opaque[0].vertex_count > geometry.constants.size.element_product() / CLOUD_PIXELS {
        add_cloud(renderer, frame, scene, geometry, gbuffer, std::mem::take(&mut opaque[0]));
    }
    if let Some(draws) = Draws::new(renderer, into_gbuffer(&[&WIRES_VERT, &WIRES_FRAG]), opaque) {
        let mut pass = frame.pass("wires");
        let view = geometry.read_view(&mut pass, scene, VERTEX | FRAGMENT);
        attach(&mut pass, geometry, gbuffer);
        pass.record(move |cx| draws.record(cx, WiresPush { view: cx.address(view).into(), ..Default::default() }));
    }
    let desc = PipelineDesc::new(&[&WIRES_VERT, &WIRES_LAYER_FRAG]).depth(Depth::Test);
    if let Some(draws) = Draws::new(renderer, desc, translucent) {
        let (mut pass, layers) = layers.pass(frame, "translucent wires", FRAGMENT);
        let view = geometry.read_view(&mut pass, scene, VERTEX | FRAGMENT);
        pass.depth_read_only(geometry.depth.attachment());
        pass.record(move |cx| {
            draws.record(cx, WiresPush { view: cx.address(view).into(), layers: layers.get(cx), ..Default::default() })
        });
    }
}

/// Finds each pixel's nearest point in compute, so that the hardware draws one triangle in place of them all.
fn add_cloud<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    geometry: &mut Geometry,
    gbuffer: &mut GBuffer,
    points: WireDraw,
) {
    let push = move |cx: &Context<'_>, view, pixels| {
        points.push(WiresPush {
            view: cx.address(view).into(),
            pixels: cx.address(pixels).into(),
            ..Default::default()
        })
    };
    let mut nearest =
        frame.buffer("nearest points", BufferDesc::array::<u64>(geometry.constants.size.element_product() as usize));
    frame.fill(&mut nearest, 0);

    let pipeline = renderer.pipelines.compute(&CLOUD_COMP, &[]);
    let mut pass = frame.pass("cloud points");
    let (view, pixels) = (geometry.read_view(&mut pass, scene, COMPUTE), pass.modify(&mut nearest, Storage(COMPUTE)));
    pass.record(move |cx| {
        pipeline.dispatch(cx, &push(cx, view, pixels), rows(points.vertex_count.div_ceil(CLOUD_WORKGROUP)))
    });

    let pipeline = renderer.pipelines.get(into_gbuffer(&[&CLOUD_VERT, &CLOUD_FRAG]));
    let mut pass = frame.pass("cloud");
    let (view, pixels) = (geometry.read_view(&mut pass, scene, FRAGMENT), pass.read(&nearest, Storage(FRAGMENT)));
    attach(&mut pass, geometry, gbuffer);
    pass.record(move |cx| pipeline.draw(cx, &push(cx, view, pixels), 3));
}

fn into_gbuffer(shaders: &[&'static Shader]) -> PipelineDesc {
    PipelineDesc::new(shaders).color(SURFACE_FORMAT, None).color(MOTION_FORMAT, None).depth(Depth::Write)
}

fn attach(pass: &mut Pass<'_, '_>, geometry: &mut Geometry, gbuffer: &mut GBuffer) {
    pass.color(&mut gbuffer.surface, Load::Keep);
    pass.color(&mut gbuffer.motion, Load::Keep);
    pass.depth(geometry.depth.attachment_mut(), DepthLoad::Keep);
}
