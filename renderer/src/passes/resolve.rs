//! Turns visibility IDs into the G-buffer and motion vectors.

use ash::vk;
use cairn_framegraph::{BufferRef, COMPUTE, Context, Frame, ImageDesc, ImageHandle, ImageRef, Pass, Sampled, Storage};
use cairn_shaders::RESOLVE_COMP;
use cairn_shaders::layout::resolve::{self as layout, DebugView, RESOLVE_TILE, ResolvePush};

use super::geometry::Geometry;
use crate::bindless::Bindless;
use crate::scene::Tables;
use crate::{Renderer, Result};

pub(crate) const SURFACE_FORMAT: vk::Format = vk::Format::R32G32B32A32_UINT;
pub(crate) const MOTION_FORMAT: vk::Format = vk::Format::R32G32_SFLOAT;

/// What `lib/gbuffer.glsl` describes.
pub(crate) struct GBuffer {
    /// Junk where the depth is 0.
    pub surface: ImageHandle,
    pub motion: ImageHandle,
}

/// A compute pass's way to the opaque triangle at each pixel. It holds only until something else writes depth.
#[derive(Clone, Copy)]
pub(super) struct Visibility {
    visible: BufferRef,
    pixels: Option<BufferRef>,
    ids: Option<ImageRef>,
    depth: ImageRef,
}

impl Visibility {
    pub(super) fn read(pass: &mut Pass<'_, '_>, geometry: &Geometry) -> Self {
        Self {
            visible: pass.read(&geometry.visible, Storage(COMPUTE)),
            pixels: geometry.pixels.as_ref().map(|pixels| pass.read(pixels, Storage(COMPUTE))),
            ids: geometry.ids.as_ref().map(|ids| pass.read(ids, Sampled(COMPUTE))),
            depth: pass.read(geometry.depth.sampled(), Sampled(COMPUTE)),
        }
    }

    pub(super) fn get(self, cx: &Context<'_>, bindless: &Bindless) -> Result<layout::Visibility> {
        Ok(layout::Visibility {
            visible: cx.address(self.visible).into(),
            pixels: self.pixels.map_or(0, |pixels| cx.address(pixels)).into(),
            ids: self.ids.map_or(Ok(0), |ids| bindless.sampled(cx, ids))?,
            depth: bindless.sampled(cx, self.depth)?,
        })
    }
}

/// The first specialization constants of a shader that includes `shading/inspect.glsl`.
pub(super) fn variant(scene: &Tables, debug: DebugView) -> [u32; 2] {
    [scene.materials.textured > 0, debug != DebugView::Shaded].map(u32::from)
}

pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    geometry: &Geometry,
    debug: DebugView,
) -> GBuffer {
    let (size, bindless) = (geometry.constants.size, &renderer.pipelines.bindless);
    let pipeline = renderer.pipelines.compute(&RESOLVE_COMP, &variant(scene, debug));
    let mut gbuffer = GBuffer {
        surface: frame.image("surface", ImageDesc::d2(SURFACE_FORMAT, size.x, size.y)),
        motion: frame.image("motion", ImageDesc::d2(MOTION_FORMAT, size.x, size.y)),
    };
    let mut pass = frame.pass("resolve");
    let (view, visibility) = (geometry.read_view(&mut pass, scene, COMPUTE), Visibility::read(&mut pass, geometry));
    let [surface, motion] =
        [&mut gbuffer.surface, &mut gbuffer.motion].map(|image| pass.overwrite(image, Storage(COMPUTE)));
    pass.record(move |cx| {
        let push = ResolvePush {
            view: cx.address(view).into(),
            visibility: visibility.get(cx, bindless)?,
            surface: bindless.storage(cx, surface)?,
            motion: bindless.storage(cx, motion)?,
            debug: debug as u32,
            unused: 0,
        };
        pipeline.dispatch(cx, &push, (size + RESOLVE_TILE - 1) / RESOLVE_TILE)
    });
    gbuffer
}
