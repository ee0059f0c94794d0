//! A device under the validation layer, and a renderer on it.

use std::ops::{Deref, DerefMut};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use ash::vk;
use cairn_renderer::framegraph::{Frame, ImageDesc, Readback, Transfer};
use cairn_renderer::{ComputeRaster, Features, Gpu, GpuDesc, Path, Picture, Renderer, Scene, Stats, View, model};
use glam::UVec2;

use crate::depth::Depth;

/// Set this to 1 to run on a machine that has no validation layer. Nothing else waives it.
const WAIVER: &str = "CAIRN_TEST_WITHOUT_VALIDATION";

/// Set this to run the tests without some optional features: `all`, or a list such as `mesh_shaders,extra_queues`.
const WITHOUT: &str = "CAIRN_TEST_WITHOUT";

/// The optional features that tests may use, and whether they may use extra queues.
static ALLOWED: LazyLock<(Features, bool)> = LazyLock::new(|| {
    let (mut features, mut extra_queues) = (Features::ALL, true);
    for name in std::env::var(WITHOUT).unwrap_or_default().split_terminator(',') {
        match name {
            "all" => (features, extra_queues) = Default::default(),
            "mesh_shaders" => features.mesh_shaders = false,
            "atomics_64" => features.atomics_64 = false,
            "anisotropy" => features.anisotropy = false,
            "pipeline_statistics" => features.pipeline_statistics = false,
            "mesh_shader_queries" => features.mesh_shader_queries = false,
            "calibrated_timestamps" => features.calibrated_timestamps = false,
            "extra_queues" => extra_queues = false,
            _ => panic!("{WITHOUT} names {name}, which is no optional feature"),
        }
    }
    (features, extra_queues)
});

/// The optional features that this run of the tests may use. A test of one that it may not has nothing to check.
pub fn allowed() -> Features {
    ALLOWED.0
}

/// A device and a renderer. There being no device is a failure.
pub struct Rig {
    /// The renderer.
    pub renderer: Renderer,
    /// The device and its frame graph.
    pub gpu: Gpu,
}

/// What one view drew in one frame.
pub struct Drawn {
    /// Its depth.
    pub depth: Depth,
    /// Its statistics.
    pub stats: Stats,
}

impl Rig {
    /// A device of its own, with no optional features but these. Pipelines compile slowly, so prefer [`rig`].
    pub fn new(features: Features, extra_queues: bool) -> Self {
        Self::open(GpuDesc { features, extra_queues, ..GpuDesc::default() })
    }

    /// A device of its own, as described but under validation.
    pub fn open(desc: GpuDesc<'_>) -> Self {
        let (features, extra_queues) = (desc.features.intersection(allowed()), desc.extra_queues && ALLOWED.1);
        let gpu = Gpu::new(&GpuDesc { validate: Self::validates(), features, extra_queues, ..desc });
        let gpu = gpu.unwrap_or_else(|error| panic!("{error}; `./dev test` sets up what the tests need"));
        Self { renderer: Renderer::new(gpu.graph.device(), gpu.features()).unwrap(), gpu }
    }

    /// Whether devices are opened under the validation layer.
    pub fn validates() -> bool {
        std::env::var_os(WAIVER).is_none_or(|value| value != "1")
    }

    /// Draws all the views in one frame, and waits for their depths.
    pub fn draw_all(&mut self, scene: &mut Scene, views: &mut [View]) -> Vec<Drawn> {
        let mut frame = self.gpu.graph.begin_frame().unwrap();
        let mut tickets = Vec::new();
        for view in &mut *views {
            let outputs = self.renderer.draw(&mut frame, scene, view).unwrap();
            tickets.push(frame.read_back_image(&outputs.depth).unwrap());
        }
        frame.submit().unwrap();

        let drawn = views.iter_mut().zip(tickets).map(|(view, ticket)| {
            let depth = read_depth(view, &ticket);
            Drawn { depth, stats: view.wait_for_stats().unwrap().clone() }
        });
        let drawn = drawn.collect();
        self.assert_valid();
        drawn
    }

    /// Draws one frame of one view, and waits for its depth.
    pub fn draw(&mut self, scene: &mut Scene, view: &mut View) -> Drawn {
        self.draw_all(scene, std::slice::from_mut(view)).remove(0)
    }

    /// Fails if the validation layer has said anything.
    #[track_caller]
    pub fn assert_valid(&self) {
        assert_silent(self.gpu.validation_log().take());
    }

    /// Destroys the device, and fails if anything was left on it. Drop scenes and views first.
    #[track_caller]
    pub fn close(self) {
        let log = self.gpu.validation_log().clone();
        drop(self);
        assert_silent(log.take());
    }
}

#[track_caller]
fn assert_silent(messages: Vec<String>) {
    assert!(messages.is_empty(), "the validation layer said:\n{}", messages.join("\n"));
}

/// The rig that tests share, with every feature. A test holds it alone, and fails on any validation message meanwhile.
pub fn rig() -> impl DerefMut<Target = Rig> {
    static SHARED: LazyLock<Mutex<Rig>> = LazyLock::new(|| Mutex::new(Rig::new(Features::ALL, true)));
    Turn(SHARED.lock().unwrap_or_else(PoisonError::into_inner))
}

struct Turn(MutexGuard<'static, Rig>);

impl Deref for Turn {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.0
    }
}

impl DerefMut for Turn {
    fn deref_mut(&mut self) -> &mut Rig {
        &mut self.0
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let messages = self.gpu.validation_log().take();
        if !std::thread::panicking() {
            assert_silent(messages);
        }
    }
}

/// A view through a model's camera, with the default geometry settings and nothing that moves its samples.
pub fn view(camera: &model::Camera, size: impl Into<UVec2>) -> View {
    let mut view = View::new(camera.into(), size.into());
    view.settings.picture = Picture::PLAIN;
    view
}

/// Draws and submits a frame as a window would, into a picture that nothing looks at. Returns the frame's number.
pub fn draw_unseen<'a>(
    mut frame: Frame<'a>,
    renderer: &'a Renderer,
    scene: &mut Scene,
    view: &mut View,
) -> cairn_renderer::Result<u64> {
    let outputs = renderer.draw(&mut frame, scene, view)?;
    let mut picture = frame.image("picture", ImageDesc::d2(vk::Format::R8G8B8A8_SRGB, view.size.x, view.size.y));
    renderer.post_process(&mut frame, view, &outputs.color, &mut picture)?;
    frame.pass("keep picture").keep().read(&picture, Transfer);
    let number = frame.number();
    frame.submit()?;
    Ok(number)
}

/// Waits for a view's depth image, and turns it into distances.
pub fn read_depth(view: &View, ticket: &Readback) -> Depth {
    let distance = |&depth: &f32| if depth == 0.0 { 0.0 } else { view.camera.distance_at_depth(view.size, depth) };
    Depth::from_zero_background(view.size, bytemuck::cast_slice(ticket.wait().unwrap()).iter().map(distance))
}

/// One way to rasterize.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode(pub Path, pub ComputeRaster);

impl Mode {
    /// Both paths, without and with the compute rasterizer, and that rasterizer alone.
    pub const ALL: [Self; 5] = [
        Self(Path::Mesh, ComputeRaster::Off),
        Self(Path::Indirect, ComputeRaster::Off),
        Self(Path::Mesh, ComputeRaster::On),
        Self(Path::Indirect, ComputeRaster::On),
        Self(Path::Auto, ComputeRaster::UpTo(u32::MAX)),
    ];

    /// The nearest mode that the features allowed can draw.
    pub fn allowed(self) -> Self {
        let Features { mesh_shaders, atomics_64, .. } = allowed();
        let path = if mesh_shaders && (atomics_64 || self.0 == Path::Mesh) { self.0 } else { Path::Indirect };
        Self(path, if atomics_64 { self.1 } else { ComputeRaster::Off })
    }

    /// As [`view`], in this mode and with this error in pixels.
    pub fn view(self, camera: &model::Camera, size: impl Into<UVec2>, lod_error: f32) -> View {
        let mut view = view(camera, size);
        Self(view.settings.path, view.settings.compute_raster) = self.allowed();
        view.settings.lod_error = lod_error;
        view
    }
}
