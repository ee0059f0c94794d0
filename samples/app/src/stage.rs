//! A device with a scene on it, which a window, a still and a benchmark all draw in the same way.

use std::{ffi::CStr, path::Path};

use anyhow::{Result, ensure};
use ash::vk;
use cairn_framegraph::{Frame, ImageDesc, ImageHandle, Transfer};
use cairn_meshlet::model::{self, Animation, Bounds};
use cairn_profiling::{Detail, tracy::zone};
use cairn_renderer::{Capture, Gpu, GpuDesc, InstanceId, Renderer, Scene, View};
use glam::{UVec2, uvec2};

use crate::{CameraPath, Content, Flags, camera::Viewpoint, files, flags::ReportFlags};

/// The seconds from one frame to the next, when they are not real ones.
pub(crate) const STEP: f32 = 1.0 / 60.0;

/// What outlasts any one scene.
pub(crate) struct Stage {
    pub(crate) gpu: Gpu,
    pub(crate) renderer: Renderer,
    /// Whether the defaults are those of a software device.
    pub(crate) lighter: bool,
}

impl Stage {
    pub(crate) fn new(flags: &Flags, surface_extensions: &[&'static CStr]) -> Result<Self> {
        let ReportFlags { depth, stats, dump_graph } = &flags.reports;
        files::check([depth, stats, dump_graph].into_iter().filter_map(Option::as_deref))?;
        let _zone = zone("open device");
        let mut gpu = Gpu::new(&GpuDesc {
            device: flags.device.gpu.as_deref(),
            validate: flags.device.validate,
            validate_shaders: flags.device.validate_shaders,
            extra_queues: !flags.device.single_queue,
            surface_extensions,
            ..GpuDesc::default()
        })?;
        let mut renderer = Renderer::new(gpu.graph.device(), gpu.features())?;
        renderer.calibrate(&mut gpu.graph)?;
        if flags.profiling.pipeline_statistics {
            renderer.profiler().set_detail(Detail::Statistics);
        }
        let lighter = gpu.is_cpu() && !flags.picture.full_quality;
        if lighter {
            eprintln!("{} is a software device, so the defaults are lighter: see --full-quality", gpu.name());
        }
        Ok(Self { gpu, renderer, lighter })
    }

    /// The content to show: its successor, if it has one, made while a tiny picture of it is drawn.
    pub(crate) fn rehearse(&mut self, mut content: Content, flags: &Flags) -> Result<Content> {
        let Some(successor) = content.successor.take() else { return Ok(content) };
        let rehearsal = || {
            let mut show = Show::new(self, content, flags, uvec2(64, 36), false)?;
            // Some passes run only from the second frame on.
            show.view.settings.picture.still_samples = 2;
            // Others run only where the lists could overflow.
            show.view.settings.limits.meshlets = 4096;
            show.seek(0.0)?;
            self.capture(&mut show)
        };
        // Waiting on one of rayon's threads leaves its core to the driver's compiler.
        let (rehearsed, content) = rayon::join(rehearsal, successor);
        rehearsed.and(content)
    }

    /// The size of a picture that no window shows.
    pub(crate) fn picture_size(&self, flags: &Flags) -> UVec2 {
        flags.size.unwrap_or(if self.lighter { uvec2(960, 540) } else { uvec2(1920, 1080) })
    }

    /// Draws a frame into no window.
    pub(crate) fn draw_unseen(&mut self, show: &mut Show, seconds: f64) -> Result<u64> {
        let mut frame = self.gpu.graph.begin_frame()?;
        show.seek(seconds)?;
        let [width, height] = show.view.size.to_array();
        let mut picture = frame.image("picture", ImageDesc::d2(vk::Format::R8G8B8A8_SRGB, width, height));
        show.draw(&self.renderer, &mut frame, &mut picture)?;
        // Nothing looks at the picture, but it must be drawn as if something did.
        frame.pass("keep picture").keep().read(&picture, Transfer);
        let number = frame.number();
        frame.submit()?;
        Ok(number)
    }

    /// Draws the scene as it stands until the picture is complete.
    pub(crate) fn capture(&mut self, show: &mut Show) -> Result<Capture> {
        let capture = self.renderer.capture(&mut self.gpu.graph, &mut show.scene, &mut show.view);
        capture.map_err(|error| anyhow::Error::new(error).context(show.name.clone()))
    }

    /// Writes the reports that the flags ask for, and fails if the validation layer has spoken.
    pub(crate) fn finish(mut self, mut show: Show, flags: &Flags, mut capture: Option<Capture>) -> Result<()> {
        if let Some(path) = &flags.reports.dump_graph {
            files::graph(path, &self.gpu.graph)?;
        }
        if let Some(path) = &flags.reports.stats {
            files::stats(path, show.view.wait_for_stats()?)?;
        }
        if let Some(path) = &flags.reports.depth {
            files::depth(path, &capture.take().map_or_else(|| self.capture(&mut show), Ok)?)?;
        }
        // Leaks are reported as the device goes.
        let log = self.gpu.validation_log().clone();
        drop((show, self));
        let messages = log.take();
        ensure!(messages.is_empty(), "the validation layer reported:\n{}", messages.join("\n"));
        Ok(())
    }
}

/// A scene, and the view of it.
pub(crate) struct Show {
    pub(crate) name: String,
    pub(crate) scene: Scene,
    pub(crate) view: View,
    pub(crate) cameras: Vec<model::Camera>,
    pub(crate) focus: Bounds,
    /// Where the flags put the camera.
    pub(crate) home: Viewpoint,
    pub(crate) tour: CameraPath,
    /// What moves the camera, if anything does.
    pub(crate) path: Option<CameraPath>,
    /// Whether the user has been told that geometry could not be read.
    pub(crate) is_damaged: bool,
    animation: Animation,
    instances: Vec<InstanceId>,
    is_landscape: bool,
}

impl Show {
    /// With `touring`, a scene that has a tour starts on it, unless the flags place the camera.
    pub(crate) fn new(stage: &Stage, content: Content, flags: &Flags, size: UVec2, touring: bool) -> Result<Self> {
        let Content { name, model, tour, focus, hour, dress, .. } = content;
        let focus = focus.or_else(|| model.bounds()).unwrap_or_default();
        let home = Viewpoint::choose(&flags.camera, &model.cameras, &focus, size)?;
        let touring = touring && tour.is_some() && !flags.camera.place_camera();
        let tour = tour.unwrap_or_else(|| CameraPath::orbit(&home));
        let path = match flags.camera.camera_path.as_deref() {
            None => touring.then(|| tour.clone()),
            Some(name) if name == Path::new("tour") => Some(tour.clone()),
            Some(name) if name == Path::new("orbit") => Some(CameraPath::orbit(&home)),
            Some(file) => Some(CameraPath::read(file)?),
        };

        let _zone = zone("make scene");
        let mut scene = Scene::new();
        scene.set_geometry_budget(flags.geometry.budget());
        scene.set_environment(flags.picture.environment(hour)?)?;
        let ids = scene.add_model(&model)?;
        dress.map_or(Ok(()), |dress| dress(&mut scene, &ids, stage.lighter))?;
        let mut view = View::new(home.camera, size);
        view.settings = flags.geometry.settings();
        view.settings.picture = flags.picture.settings(hour, stage.lighter);
        view.debug = flags.picture.view;
        let (cameras, animation) = (model.cameras, model.animation);
        Ok(Self {
            name,
            scene,
            view,
            cameras,
            focus,
            home,
            tour,
            path,
            is_damaged: false,
            animation,
            instances: ids.instances,
            is_landscape: hour.is_some(),
        })
    }

    /// Moves the scene, and the camera if it is on a path, to `seconds` after the start.
    pub(crate) fn seek(&mut self, seconds: f64) -> Result<()> {
        if let Some(path) = &self.path {
            self.view.camera = path.at(seconds, self.home.camera.projection).camera;
        }
        self.animate(seconds)
    }

    /// Moves the scene to `seconds` after the start, and fits the shadows to where the camera now is.
    pub(crate) fn animate(&mut self, seconds: f64) -> Result<()> {
        if let Some(shadows) = self.view.settings.picture.shadows.as_mut().filter(|_| self.is_landscape) {
            // The ground runs to the horizon, so the scene's bounds say nothing of what is worth a shadow.
            let height = self.view.camera.position.y.clamp(0.0, 1e5) as f32;
            shadows.range = Some([20.0 + 0.9 * height, 700.0 + 7.0 * height]);
            shadows.back_faces = false;
        }
        self.scene.set_time(seconds);
        for (instance, transform) in self.animation.pose(seconds) {
            self.scene.move_instance(self.instances[instance as usize], &transform)?;
        }
        Ok(())
    }

    pub(crate) fn draw<'a>(
        &mut self,
        renderer: &'a Renderer,
        frame: &mut Frame<'a>,
        target: &mut ImageHandle,
    ) -> Result<()> {
        let _zone = zone("declare passes");
        if renderer.profiler().detail() != Detail::Off {
            self.view.stats().plot();
        }
        let outputs = renderer.draw(frame, &mut self.scene, &mut self.view)?;
        Ok(renderer.post_process(frame, &mut self.view, &outputs.color, target)?)
    }
}
