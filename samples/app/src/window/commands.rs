//! What the keys do.

use std::path::PathBuf;

use anyhow::Result;
use cairn_renderer::{ComputeRaster, Culling, DebugView, Path};
use winit::window::Fullscreen;

use super::{
    controls::{Command, HELP},
    viewer::Viewer,
};
use crate::{camera::Viewpoint, files, flags::COMPUTE_RASTERS};

/// The least error in pixels that the keys go down to. Full detail can take seconds a frame.
const FINEST: f32 = 0.125;

impl Viewer<'_> {
    pub(super) fn obey(&mut self, command: Command) -> Result<()> {
        let (features, view) = (self.stage.gpu.features(), &mut self.show.view);
        let settings = &mut view.settings;
        let message = match command {
            Command::SwitchPath if !features.mesh_shaders => "this device has no mesh shaders".into(),
            Command::SwitchPath => {
                let to_mesh = settings.path == Path::Indirect;
                settings.path = if to_mesh { Path::Mesh } else { Path::Indirect };
                format!("path: {}", if to_mesh { "mesh" } else { "indirect" })
            }
            Command::SwitchComputeRaster if !features.atomics_64 => "this device has no 64-bit atomics".into(),
            Command::SwitchComputeRaster => {
                format!("compute raster: {}", step::<ComputeRaster>(&mut settings.compute_raster, &COMPUTE_RASTERS, 1))
            }
            Command::StepView(way) => format!("view: {}", step(&mut view.debug, &DebugView::ALL, way)),
            Command::FreezeCulling => switch("frozen culling", &mut settings.freeze_culling),
            Command::SwitchCulling => {
                let mut on = settings.culling != Culling::NONE;
                let message = switch("culling", &mut on);
                settings.culling = if on { Culling::ALL } else { Culling::NONE };
                message
            }
            Command::ScaleLodError(factor) => {
                settings.lod_error = (settings.lod_error * factor).clamp(FINEST, 256.0);
                format!("LOD error: {} px", settings.lod_error)
            }
            Command::Screenshot => self.screenshot()?,
            Command::SwitchVsync => switch("vsync", &mut self.screen.vsync),
            Command::Tour => {
                let mut on = self.show.path.is_some();
                let message = switch("tour", &mut on);
                self.show.path = on.then(|| self.show.tour.clone());
                message
            }
            Command::Camera(index) => {
                let Some(camera) = self.show.cameras.get(index) else { return Ok(()) };
                (self.camera.viewpoint, self.show.path) = (Viewpoint::of(camera, &self.show.focus), None);
                format!("camera: {}", camera.name)
            }
            Command::Home => {
                (self.camera.viewpoint, self.show.path, self.flown) = (self.show.home, None, 0.0);
                return Ok(());
            }
            Command::Pause => switch("pause", &mut self.paused),
            Command::FullScreen => {
                self.screen
                    .window
                    .set_fullscreen(self.screen.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
                return Ok(());
            }
            Command::Overlay => switch("overlay", &mut self.overlay.shown),
            Command::Help => {
                eprintln!("{HELP}");
                "the keys are listed in the terminal".into()
            }
            Command::Quit => {
                self.closed = true;
                return Ok(());
            }
        };
        self.say(message);
        Ok(())
    }

    /// Writes a finished picture under the first free name. A folder that refuses it is no reason to close.
    fn screenshot(&mut self) -> Result<String> {
        self.show.view.size = self.screen.size.max(glam::UVec2::ONE);
        self.show.view.camera = self.camera.viewpoint.camera;
        let capture = self.stage.capture(&mut self.show)?;
        let name = |number| PathBuf::from(format!("screenshot-{number}.png"));
        let path = (1..u32::MAX).map(name).find(|path| !path.exists()).unwrap_or_default();
        Ok(match files::picture(&path, &capture) {
            Ok(()) => format!("wrote {}", path.display()),
            Err(error) => format!("error: {error:#}"),
        })
    }
}

fn switch(name: &str, on: &mut bool) -> String {
    *on = !*on;
    format!("{name}: {}", if *on { "on" } else { "off" })
}

/// Moves to a neighbouring choice, and returns its name.
fn step<T: Copy + PartialEq>(value: &mut T, choices: &[(T, &'static str)], way: isize) -> &'static str {
    let index = choices.iter().position(|choice| choice.0 == *value).unwrap_or(0);
    let name;
    (*value, name) = choices[(index + choices.len()).wrapping_add_signed(way) % choices.len()];
    name
}
