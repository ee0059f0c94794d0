//! The sun's shadows. Each cascade is a depth-only view, drawn by the same passes as any other.

mod fit;

use ash::vk::ImageUsageFlags as Usage;
use cairn_framegraph::{Frame, Image, ImageDesc, ImageHandle};
use cairn_shaders::layout::lighting::{self as layout, MAX_CASCADES};
use glam::UVec2;

use super::geometry::{self, MERGED_FORMAT, Target};
use crate::cached::Cached;
use crate::pipelines::DEPTH_FORMAT;
use crate::scene::Tables;
use crate::view::Sampling;
use crate::{Camera, Culling, Picture, Renderer, Result, Settings, View};
use fit::Region;

/// The cascade that is drawn beside the first in each frame, when they are staggered.
const TURNS: [usize; 4] = [1, 2, 1, 3];

/// The sine of the elevation below which the sun looks through enough layers for occlusion culling to pay.
const LOW_SUN: f32 = 0.45;

/// What a view keeps of one cascade.
pub(crate) struct Cascade {
    pub view: View,
    map: Cached<Image, Region>,
}

/// The cascades in use, finest first.
pub(crate) type ShadowMaps = [Option<(layout::Cascade, ImageHandle)>; MAX_CASCADES as usize];

/// Draws the cascades that are due.
pub(crate) fn add<'a>(
    renderer: &'a Renderer,
    frame: &mut Frame<'a>,
    scene: &Tables,
    view: &mut View,
    sky: &layout::Sky,
) -> Result<ShadowMaps> {
    let mut maps = ShadowMaps::default();
    let Some(shadows) = view.picture().shadows.filter(|_| sky.light.max_element() > 0.0) else {
        view.cascades.clear();
        return Ok(maps);
    };
    let size = UVec2::splat(shadows.size);
    let settings = Settings {
        // Errors under a texel cannot show, and the offsets against acne allow for no more.
        lod_error: 1.0,
        culling: Culling { backface: !shadows.back_faces, occlusion: sky.to_light.y < LOW_SUN, frustum: true },
        freeze_culling: false,
        picture: Picture::PLAIN,
        ..view.settings
    };
    let (format, usage, target): (_, _, fn(_) -> _) = match renderer.compute_edge(&settings)? {
        Some(_) => (MERGED_FORMAT, Usage::STORAGE, Target::MergedDepth),
        None => (DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::TRANSFER_DST, Target::Depth),
    };
    let desc = ImageDesc::d2(format, size.x, size.y).usage(usage | Usage::SAMPLED);

    let frame = &mut frame.scope("shadows");
    for (index, wanted) in fit::regions(&view.camera, view.size, &scene.extent, shadows, sky.to_light).enumerate() {
        if view.cascades.get(index).is_none_or(|cascade| *cascade.map.resource.desc() != desc) {
            let map = frame.device().create_image("shadow map", desc)?;
            view.cascades.truncate(index);
            view.cascades.push(Cascade { view: View::new(Camera::default(), size), map: Cached::new(map) });
        }
        let is_due = match view.sampling {
            Sampling::Still { .. } => !view.sampling.repeats(),
            _ => !shadows.staggered || index == 0 || index == TURNS[view.frames as usize % TURNS.len()],
        };
        let cascade = &mut view.cascades[index];
        let held = cascade.map.key(frame).copied().filter(|held| !is_due && held.stands_in_for(&wanted));
        if held.is_none() {
            (cascade.view.camera, cascade.view.settings) = (wanted.camera(), settings);
            cascade.view.draws_back_faces = shadows.back_faces;
            let target = target(frame.import(&cascade.map.resource));
            geometry::add(renderer, frame, scene, &mut cascade.view, target)?;
            cascade.map.set_key(frame, wanted);
        }
        maps[index] = Some((held.unwrap_or(wanted).layout(view.camera.position), frame.import(&cascade.map.resource)));
    }
    view.cascades.truncate(maps.iter().flatten().count());
    Ok(maps)
}
