//! A window, and the frames that it shows.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cairn_renderer::Path;
use glam::{DVec2, UVec2};
use winit::{
    dpi::{LogicalSize, PhysicalSize, Size},
    event::WindowEvent,
    event_loop::ActiveEventLoop,
    window::Window,
};

use super::{
    controls::{Controls, HELP},
    screen::Screen,
};
use crate::{
    Content, Flags,
    camera::{self, Controller},
    overlay::Overlay,
    stage::{Show, Stage},
};

const TITLE_EVERY: Duration = Duration::from_millis(250);
/// How long a message takes the place of the statistics in the title.
const MESSAGE_FOR: Duration = Duration::from_secs(2);
/// A frame that took longer, or a spell of being hidden, moves things only this many seconds.
const LONGEST_STEP: f64 = 0.5;
/// Unless it is given a size, a software device draws no more pixels across than this, and stretches them.
const LIGHTER_SIDE: u32 = 640;
/// The error in pixels that a software device allows in a landscape.
const LIGHTER_LOD_ERROR: f32 = 1.5;

pub(super) struct Viewer<'a> {
    pub(super) screen: Screen,
    pub(super) stage: Stage,
    pub(super) show: Show,
    pub(super) camera: Controller,
    pub(super) overlay: Overlay,
    #[cfg(feature = "hot-reload")]
    reloader: Option<super::reload::Reloader>,
    pub(super) paused: bool,
    pub(super) closed: bool,
    /// The seconds that the camera has been on its path.
    pub(super) flown: f64,
    flags: &'a Flags,
    controls: Controls,
    hidden: bool,
    frames: u32,
    /// The seconds that the scene has been animated.
    played: f64,
    last_frame: Instant,
    next_title: Instant,
}

impl<'a> Viewer<'a> {
    pub(super) fn new(events: &ActiveEventLoop, stage: Stage, content: Content, flags: &'a Flags) -> Result<Self> {
        let size: Size = match flags.size {
            Some(size) => PhysicalSize::new(size.x, size.y).into(),
            None => LogicalSize::new(1280, 720).into(),
        };
        let attributes = Window::default_attributes().with_title(&content.name).with_inner_size(size);
        let window = events.create_window(attributes).context("cannot open a window")?;
        let screen = Screen::new(&stage.gpu, window, !flags.device.no_vsync)?;
        let controls = Controls::new(content.steering);
        let is_heavy = stage.lighter && content.hour.is_some();
        let mut show = Show::new(&stage, content, flags, screen.size.max(UVec2::ONE), true)?;
        if is_heavy {
            let settings = &mut show.view.settings;
            settings.lod_error = flags.geometry.lod_error.unwrap_or(LIGHTER_LOD_ERROR);
            settings.picture.shadows.take_if(|_| !flags.picture.shadows);
            if settings.path == Path::Auto {
                // Lavapipe takes twice as long over the city with mesh shaders.
                settings.path = Path::Indirect;
            }
            eprintln!(
                "to stay responsive, this window has less detail, no shadows and indirect draws, \
                 unless given --lod-error, --shadows or --path"
            );
        }
        eprintln!("{}\n\n{HELP}\n", stage.gpu.name());
        screen.window.request_redraw();
        Ok(Self {
            overlay: Overlay::new(
                stage.gpu.graph.device(),
                &screen.window,
                screen.format,
                !flags.profiling.no_overlay,
            )?,
            #[cfg(feature = "hot-reload")]
            reloader: flags
                .profiling
                .hot_reload
                .as_ref()
                .map(|at| super::reload::Reloader::new(at.as_deref()))
                .transpose()?,
            screen,
            stage,
            camera: controller(&show),
            show,
            paused: false,
            closed: false,
            flown: 0.0,
            flags,
            controls,
            hidden: false,
            frames: 0,
            played: 0.0,
            last_frame: Instant::now(),
            next_title: Instant::now(),
        })
    }

    /// Shows another scene in the same way. The camera flags were meant for the first.
    pub(super) fn replace(&mut self, content: Content) -> Result<()> {
        let flags = Flags { camera: Default::default(), ..self.flags.clone() };
        let mut show = Show::new(&self.stage, content, &flags, self.show.view.size, true)?;
        show.view.settings = cairn_renderer::Settings { freeze_culling: false, ..self.show.view.settings };
        (self.camera, self.flown, self.played) = (controller(&show), 0.0, 0.0);
        self.show = show;
        self.say(format!("opened {}", self.show.name));
        Ok(())
    }

    pub(super) fn is_done(&self) -> bool {
        self.closed || self.flags.frames.is_some_and(|frames| self.frames >= frames)
    }

    pub(super) fn finish(self) -> Result<()> {
        drop((self.overlay, self.screen));
        self.stage.finish(self.show, self.flags, None)
    }

    /// Tells the user, in the title bar and on standard error.
    pub(super) fn say(&mut self, message: String) {
        eprintln!("{message}");
        self.screen.window.set_title(&format!("{} | {message}", self.show.name));
        self.next_title = Instant::now() + MESSAGE_FOR;
    }

    pub(super) fn event(&mut self, event: &WindowEvent) -> Result<()> {
        match *event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.closed = true,
            WindowEvent::RedrawRequested => return self.redraw(),
            WindowEvent::Resized(size) => {
                self.screen.size = UVec2::new(size.width, size.height);
                self.screen.window.request_redraw();
            }
            // Wayland tells a window its scale only once it is open, and would keep its size in points.
            WindowEvent::ScaleFactorChanged { ref inner_size_writer, .. }
                if self.flags.size == Some(self.screen.size) =>
            {
                _ = inner_size_writer.clone().request_inner_size(self.screen.size.to_array().into());
            }
            WindowEvent::Focused(true) => self.screen.window.request_redraw(),
            WindowEvent::Occluded(hidden) => self.set_hidden(hidden),
            _ => {}
        }
        if self.overlay.event(&self.screen.window, event) {
            return Ok(());
        }
        let command = self.steer(|controls, window, camera| controls.event(event, window, camera));
        command.map_or(Ok(()), |command| self.obey(command))
    }

    pub(super) fn set_hidden(&mut self, hidden: bool) {
        self.hidden = hidden;
        self.screen.window.request_redraw();
    }

    pub(super) fn raw_motion(&mut self, delta: DVec2) {
        self.steer(|controls, _, camera| controls.raw_motion(delta, camera));
    }

    /// Lets the user move the camera, which ends any path that it was on.
    fn steer<T>(&mut self, input: impl FnOnce(&mut Controls, &Window, &mut Controller) -> T) -> T {
        let before = self.camera.viewpoint;
        let result = input(&mut self.controls, &self.screen.window, &mut self.camera);
        if self.camera.viewpoint != before {
            self.show.path = None;
        }
        result
    }

    /// Each frame asks for the next. A window that cannot be seen stops, until an event says that it can.
    fn redraw(&mut self) -> Result<()> {
        let size = self.screen.size;
        if self.hidden || size.min_element() == 0 {
            return Ok(());
        }
        self.screen.window.request_redraw();
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        self.steer(|controls, _, camera| controls.advance(elapsed.min(LONGEST_STEP), camera));
        if let Some(path) = &self.show.path {
            self.camera.viewpoint = path.at(self.flown, self.camera.viewpoint.camera.projection);
        }
        self.show.view.camera = self.camera.viewpoint.camera;
        #[cfg(feature = "hot-reload")]
        self.reload();
        self.overlay.update(&self.screen.window, &self.stage, &mut self.show.view);
        if !self.present()? {
            return Ok(());
        }

        if let Some(error) = self.show.scene.take_geometry_errors().first().filter(|_| !self.show.is_damaged) {
            self.show.is_damaged = true;
            self.say(format!("{}: {error}; parts stay coarse", self.show.name));
        }
        self.frames = self.frames.saturating_add(1);
        if !self.paused {
            let step = self.flags.step.map_or(elapsed.min(LONGEST_STEP), f64::from);
            (self.flown, self.played) = (self.flown + step, self.played + step);
        }
        if Instant::now() >= self.next_title {
            self.next_title = Instant::now() + TITLE_EVERY;
            let gpu_ms = self.stage.renderer.profiler().latest().map_or(0.0, |times| times.gpu_ms);
            let (name, stats) = (&self.show.name, self.show.view.stats());
            self.screen.window.set_title(&format!("{name} | {}x{} | {gpu_ms:.2} ms | {stats}", size.x, size.y));
        }
        Ok(())
    }

    #[cfg(feature = "hot-reload")]
    fn reload(&mut self) {
        let Some(news) = self.reloader.as_ref().and_then(|it| it.update(&mut self.stage.renderer)) else { return };
        self.overlay.fault = news.as_ref().err().map(|error| format!("{error:#}"));
        match news {
            Ok(names) if names.is_empty() => self.say("the shaders are up to date".into()),
            Ok(names) => self.say(format!("reloaded {}", names.join(", "))),
            Err(error) => eprintln!("the old shaders keep running: {error:#}"),
        }
    }

    /// Returns whether there was an image to draw into.
    fn present(&mut self) -> Result<bool> {
        let (size, mut frame) = (self.screen.size, self.stage.gpu.graph.begin_frame()?);
        let Some(mut image) = self.screen.acquire(&mut frame)? else { return Ok(false) };
        let shrink =
            if self.stage.lighter && self.flags.size.is_none() { size.max_element().div_ceil(LIGHTER_SIDE) } else { 1 };
        self.show.view.size = (size / shrink).max(UVec2::ONE);
        self.show.animate(self.played)?;
        self.show.draw(&self.stage.renderer, &mut frame, &mut image)?;
        self.overlay.paint(&mut frame, &mut image)?;
        frame.submit()?;
        self.screen.present()?;
        Ok(true)
    }
}

fn controller(show: &Show) -> Controller {
    Controller { viewpoint: show.home, speed: camera::radius(&show.focus) / 8.0 }
}
