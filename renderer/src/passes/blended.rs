//! Lists the fragments of blended meshlets at their pixels. Other passes may add theirs before all are composited.

use cairn_framegraph::{
    BufferDesc, BufferHandle, BufferRef, Context, FRAGMENT, Frame, Indirect, Pass, Stages, Storage, VERTEX,
};
use cairn_shaders::layout::forward::{self as layout, AlphaPush, LAYER_LATTICES, LAYER_RESERVE_SHARE};
use cairn_shaders::{BLENDED_FRAG, BLENDED_VERT};
use glam::{UVec2, UVec4};

use super::alpha::{self, Alpha};
use super::geometry::{Geometry, Phase, draw_offset};
use crate::pipelines::{Depth, PipelineDesc};
use crate::scene::Tables;
use crate::{Renderer, View};

/// The lists of `lib/layers.glsl`. They cost nothing unless a pass adds to them.
pub(crate) struct Layers {
    size: UVec2,
    pub(super) capacity: u32,
    /// The heads and the nodes.
    pub(super) buffers: Option<[BufferHandle; 2]>,
}

/// A pass's way to the [`Layers`].
#[derive(Clone, Copy)]
pub(crate) struct LayersRef {
    buffers: [BufferRef; 2],
    capacity: u32,
    width: u32,
}

impl Layers {
    /// Starts a pass whose shaders add fragments.
    pub(crate) fn pass<'f, 'a>(
        &mut self,
        frame: &'f mut Frame<'a>,
        name: &str,
        stages: Stages,
    ) -> (Pass<'f, 'a>, LayersRef) {
        let is_first = self.buffers.is_none();
        let [heads, nodes] = self.buffers.get_or_insert_with(|| {
            let heads = 1 + LAYER_LATTICES + self.size.element_product();
            let mut heads = frame.buffer("layer heads", BufferDesc::array::<u32>(heads as usize));
            frame.fill(&mut heads, 0);
            let nodes = self.capacity + self.capacity / LAYER_RESERVE_SHARE * LAYER_LATTICES;
            [heads, frame.buffer("layer nodes", BufferDesc::array::<UVec4>(nodes as usize))]
        });
        let mut pass = frame.pass(name);
        let nodes = if is_first { pass.overwrite(nodes, Storage(stages)) } else { pass.modify(nodes, Storage(stages)) };
        let buffers = [pass.modify(heads, Storage(stages)), nodes];
        (pass, LayersRef { buffers, capacity: self.capacity, width: self.size.x })
    }

    /// `None` if no pass has added to them.
    pub(super) fn read(&self, pass: &mut Pass<'_, '_>, stages: Stages) -> Option<LayersRef> {
        let buffers = self.buffers.as_ref()?.each_ref().map(|buffer| pass.read(buffer, Storage(stages)));
        Some(LayersRef { buffers, capacity: self.capacity, width: self.size.x })
    }
}

impl LayersRef {
    pub(crate) fn get(self, cx: &Context<'_>) -> layout::Layers {
        let [heads, nodes] = self.buffers.map(|buffer| cx.address(buffer));
        layout::Layers { heads: heads.into(), nodes: nodes.into(), capacity: self.capacity, width: self.width }
    }
}

pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    view: &View,
    geometry: &mut Geometry,
) -> Layers {
    let mut layers =
        Layers { size: view.size, capacity: view.layers.capacity(view.size, view.settings.limits), buffers: None };
    if scene.materials.blended == 0 {
        return layers;
    }
    let Some(bin) = alpha::add(renderer, frame, scene, geometry, Alpha::Blended(&mut layers)) else {
        return layers;
    };
    let desc = PipelineDesc::new(&[&BLENDED_VERT, &BLENDED_FRAG]).depth(Depth::Test).constants(&[bin as u32]);
    let pipeline = renderer.pipelines.get(desc);
    let (mut pass, lists) = layers.pass(frame, "blended raster", FRAGMENT);
    let view = geometry.read_view(&mut pass, scene, VERTEX | FRAGMENT);
    let [visible, bins] = [&geometry.visible, &geometry.bins].map(|buffer| pass.read(buffer, Storage(VERTEX)));
    let counters = pass.read(&geometry.counters, Indirect);
    pass.depth_read_only(geometry.depth.attachment());
    pass.record(move |cx| {
        let [view, visible, bins] = [view, visible, bins].map(|buffer| cx.address(buffer));
        let push = AlphaPush {
            view: view.into(),
            visible: visible.into(),
            bins: bins.into(),
            layers: lists.get(cx),
            ..Default::default()
        };
        pipeline.draw_indirect(cx, &push, counters, draw_offset(Phase::Early, bin))
    });
    layers
}
