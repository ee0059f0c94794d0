//! From a scene to a view's visibility and depth: selection, culling and both rasterizers, in two occlusion phases.

mod depth;
mod masked;
mod meshlets;
mod pyramid;
mod raster;
mod select;
mod work;

use cairn_framegraph::{BufferHandle, Frame, ImageHandle, Pass, Stages, Storage};
use cairn_shaders::layout::view;

pub(crate) use depth::MERGED_FORMAT;
use work::Work;
pub(crate) use work::{Phase, draw_offset};

use crate::scene::Tables;
use crate::view::Timer;
use crate::{Renderer, Result, View};

pub(crate) enum Target {
    /// Depth, and which triangle is at each pixel.
    Visibility,
    /// Depth alone, as for a shadow, in an image of the view's size.
    Depth(ImageHandle),
    /// The same in a [`MERGED_FORMAT`] image, for a view that rasterizes in compute. It saves a copy.
    MergedDepth(ImageHandle),
}

/// What the geometry passes leave for the rest of the frame.
pub(crate) struct Geometry {
    /// Holds `constants`. Declare it through [`read_view`](Self::read_view).
    pub view: BufferHandle,
    pub constants: view::View,
    /// The depth of both rasterizers.
    pub depth: depth::Depth,
    /// The hardware rasterizer's visibility IDs. Junk where it drew nothing, and absent if it did not run
    /// or for `Target::Depth`.
    pub ids: Option<ImageHandle>,
    /// The compute rasterizer's visibility IDs and depths, if it ran.
    pub pixels: Option<BufferHandle>,
    /// False if compute rasterizes triangles of every size.
    pub has_hardware: bool,
    pub visible: BufferHandle,
    pub bins: BufferHandle,
    /// Holds the arguments of the draws of the bins, at [`draw_offset`].
    pub counters: BufferHandle,
    /// This frame's depth pyramid, if the view tests occlusion.
    pub pyramid: Option<BufferHandle>,
}

impl Geometry {
    /// Declares `VIEW` and all that `SCENE` leads to. The result's address is a pass's `push.view`.
    pub(crate) fn read_view(
        &self,
        pass: &mut Pass<'_, '_>,
        scene: &Tables,
        stages: Stages,
    ) -> cairn_framegraph::BufferRef {
        scene.read(pass, stages);
        pass.read(&self.view, Storage(stages))
    }
}

pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    view: &mut View,
    target: Target,
) -> Result<Geometry> {
    let plan = view.begin_frame(renderer, frame, scene)?;
    let mut scope = frame.contiguous_scope("geometry");
    let timer = Timer::new(renderer, &scope);
    let mut work = Work::begin(renderer, &mut scope, scene, plan, target);

    let phases: &[_] = if work.plan.two_phases { &[Phase::Early, Phase::Late] } else { &[Phase::Early] };
    for &phase in phases {
        let frame = &mut scope.scope(if phase == Phase::Early { "early" } else { "late" });
        work.phase = phase;
        select::add(&mut work, frame);
        meshlets::add(&mut work, frame);
        raster::add(&mut work, frame);
        masked::add(&mut work, frame);
        pyramid::add(&mut work, frame);
    }
    drop(scope);

    view.expect_stats(work.plan.stats, timer, frame.read_back(&work.out.counters, ..)?);
    Ok(work.out)
}
