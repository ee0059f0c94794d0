//! Turns a view into the constants and decisions of one frame.

use cairn_framegraph::{BufferDesc, BufferHandle, Frame, Readback, Resource};
use cairn_shaders::layout::view::{self as layout, PYRAMID_LEVELS};
use glam::{DMat4, UVec2};

use super::lists::Lengths;
use super::{Camera, Path, Pyramid, Stats, View, distance_at_depth};
use crate::scene::Tables;
use crate::{Error, Renderer, Result};

/// Twice this many pixels, in subpixels, is where the rasterizers' guard band ends.
const LARGEST_SIDE: u32 = 16_384;

/// In pixels. A larger triangle holds up its workgroup, and past 100 its edge functions would overflow.
const LARGEST_SMALL_TRIANGLE: f32 = 56.0;

/// One frame of one view.
pub(crate) struct ViewFrame {
    pub constants: layout::View,
    pub lengths: Lengths,
    pub mesh_shaders: bool,
    pub compute_raster: bool,
    /// False if the compute rasterizer draws every opaque triangle.
    pub hardware_raster: bool,
    pub two_phases: bool,
    /// The depth pyramid, if the view tests occlusion.
    pub pyramid: Option<BufferHandle>,
    /// False while the pyramid holds nothing to test against.
    pub has_occluders: bool,
    /// False while culling is frozen.
    pub rebuilds_pyramid: bool,
    /// What is known before the GPU has counted.
    pub stats: Stats,
}

impl View {
    pub(crate) fn begin_frame(
        &mut self,
        renderer: &Renderer,
        frame: &mut Frame<'_>,
        scene: &Tables,
    ) -> Result<ViewFrame> {
        self.frames += 1;
        let (camera, size, settings) = (self.jittered_camera(), self.size, self.settings);
        self.check(renderer)?;
        let (mesh_shaders, compute_edge) = (renderer.uses_mesh_shaders(&settings)?, renderer.compute_edge(&settings)?);
        self.collect_stats(Readback::poll)?;

        let previous = self.last_camera.replace(camera).unwrap_or(camera);
        self.frozen_camera = settings.freeze_culling.then(|| self.frozen_camera.unwrap_or(previous));
        let culling = self.frozen_camera.unwrap_or(camera);
        let (pyramid_levels, texels) = pyramid_levels(size);
        let (pyramid, pyramid_camera) = self.import_pyramid(frame, texels)?;
        let two_phases = pyramid_camera.is_some() && !settings.freeze_culling;
        let lengths = self.lists.lengths(scene, settings.limits, two_phases);

        let origin = camera.position;
        let clip_from_world = camera.clip_from_world(size, origin);
        let matrix = |camera: Camera| camera.clip_from_world(size, origin).as_mat4();
        let projection = culling.projection_matrix(size);
        let tests = [
            (settings.culling.frustum, layout::TEST_FRUSTUM),
            (settings.culling.backface, layout::TEST_CONE),
            (pyramid_camera.is_some(), layout::TEST_OCCLUSION),
        ];
        let constants = layout::View {
            clip_from_world: clip_from_world.as_mat4(),
            cell: origin.as_vec3(),
            front_sign: if self.draws_back_faces { 0.0 } else { clip_from_world.determinant().signum() as f32 },
            offset: (origin - origin.as_vec3().as_dvec3()).as_vec3(),
            triangle_bits: lengths.triangle_bits,
            size,
            subpixels_from_ndc: size.as_vec2() * 128.0,
            scene: scene.layout,
            world_from_clip: clip_from_world.inverse().as_mat4(),
            previous_clip_from_world: matrix(previous),
            jitter: camera.jitter_in_ndc(size),
            previous_jitter: previous.jitter_in_ndc(size),
            eye: camera.eye(size, origin).as_vec4(),
            cull_clip_from_world: matrix(culling),
            pyramid_clip_from_world: matrix(pyramid_camera.unwrap_or(culling)),
            cull_eye: culling.eye(size, origin).as_vec4(),
            pixels_per_unit: pixels_per_unit(&projection, size),
            near: distance_at_depth(&projection, 1.0),
            lod_error: settings.lod_error,
            tests: tests.iter().filter(|test| test.0).map(|test| test.1).sum(),
            pyramid_levels,
            slot_limits: UVec2::new(lengths.early_slots, lengths.slots),
            small_extent: compute_edge.map_or(0, small_extent),
            span_limit: lengths.spans,
            triangle_limit: lengths.triangles,
            compute_edge: compute_edge.unwrap_or(-1.0),
            task_shaders: mesh_shaders.into(),
            two_phases: two_phases.into(),
        };
        let stats = Stats {
            frame: frame.number(),
            path: if mesh_shaders { Path::Mesh } else { Path::Indirect },
            mesh_shaders_available: renderer.features.mesh_shaders,
            compute_raster_edge: compute_edge.unwrap_or(0.0),
            geometry_bytes: scene.residency.resident,
            residency: scene.residency,
            generator_bytes: scene.generators.as_ref().map_or(0, |generators| generators.bytes),
            total_instances: scene.instance_count,
            total_triangles: scene.totals.triangles,
            lod_error: settings.lod_error,
            ..Stats::default()
        };
        Ok(ViewFrame {
            constants,
            lengths,
            mesh_shaders,
            compute_raster: compute_edge.is_some(),
            hardware_raster: compute_edge != Some(f32::MAX),
            two_phases,
            pyramid,
            has_occluders: pyramid_camera.is_some(),
            rebuilds_pyramid: !settings.freeze_culling,
            stats,
        })
    }

    fn check(&self, renderer: &Renderer) -> Result<()> {
        let (size, limits) = (self.size, &renderer.properties.limits);
        let largest = LARGEST_SIDE.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height);
        let matrix = self.camera.clip_from_world(size, self.camera.position);
        let fault = if size.min_element() == 0 || size.max_element() > largest {
            format!("a view of {}x{} pixels is outside 1x1 to {largest}x{largest}", size.x, size.y)
        } else if self.settings.picture.shadows.is_some_and(|shadows| shadows.size > largest) {
            format!("a shadow map may be at most {largest} texels wide")
        } else if !(matrix.as_mat4().is_finite() && matrix.determinant().is_normal()) {
            "the camera's position, rotation or projection is degenerate or not finite".into()
        } else if !(0.0..=1e6).contains(&self.settings.lod_error) {
            format!("a LOD error of {} pixels is outside 0 to a million", self.settings.lod_error)
        } else {
            return self.settings.picture.check();
        };
        Err(Error::Invalid(fault))
    }

    /// The pyramid if occlusion is tested, and the camera that built it if it holds anything.
    fn import_pyramid(&mut self, frame: &mut Frame<'_>, texels: u32) -> Result<(Option<BufferHandle>, Option<Camera>)> {
        let (frozen, drawing) = (self.settings.freeze_culling, self.jittered_camera());
        self.pyramid.take_if(|pyramid| pyramid.size != self.size || !self.settings.culling.occlusion);
        if self.pyramid.is_none() && self.settings.culling.occlusion && !frozen {
            let buffer = frame.device().create_buffer("depth pyramid", BufferDesc::array::<f32>(texels as usize))?;
            self.pyramid = Some(Pyramid { buffer, size: self.size, camera: None });
        }
        let Some(pyramid) = &mut self.pyramid else { return Ok((None, None)) };
        let camera = if frozen { pyramid.camera } else { pyramid.camera.replace(drawing) };
        Ok((Some(frame.import(&pyramid.buffer)), camera.filter(|_| pyramid.buffer.last_written().is_some())))
    }
}

/// The longest side, in subpixels, of a triangle that counts as small beside a typical edge of this many pixels.
fn small_extent(edge: f32) -> i32 {
    (256.0 * (4.0 * edge).min(LARGEST_SMALL_TRIANGLE)) as i32
}

fn pixels_per_unit(clip_from_view: &DMat4, size: UVec2) -> f32 {
    let zoom = glam::dvec2(clip_from_view.x_axis.x, clip_from_view.y_axis.y).abs();
    (0.5 * size.as_dvec2() * zoom).max_element() as f32
}

/// The start and row length of each level, and the number of texels in all.
fn pyramid_levels(size: UVec2) -> ([UVec2; PYRAMID_LEVELS as usize], u32) {
    let mut texels = 0;
    let levels = std::array::from_fn(|level| {
        let size = ((size - 1) >> (level as u32 + 1)) + 1;
        texels += size.element_product();
        UVec2::new(texels - size.element_product(), size.x)
    });
    (levels, texels)
}
