//! The event loop.

mod commands;
mod controls;
#[cfg(feature = "hot-reload")]
mod reload;
mod screen;
mod viewer;

use std::{ffi::CStr, path::PathBuf};

use anyhow::{Context, Result};
use winit::{
    application::ApplicationHandler,
    event::{DeviceEvent, DeviceId, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy},
    raw_window_handle::HasDisplayHandle,
    window::WindowId,
};

use self::viewer::Viewer;
use crate::{Content, Flags, Opener, stage::Stage};

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// Whether there is a desktop to open a window on.
pub fn has_display() -> bool {
    cfg!(any(windows, target_os = "macos")) || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
}

/// Shows a scene in a window until it is closed. With `open`, a file that is dropped on it replaces the scene.
pub fn view(content: Content, flags: &Flags, open: Option<Opener>) -> Result<()> {
    let mut events = EventLoop::with_user_event();
    // winit prefers Wayland, but some builds of a driver know only X11, which such a desktop also serves.
    #[cfg(target_os = "linux")]
    if is_set("DISPLAY") && !has_wayland_driver() {
        winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut events);
    }
    let events = events.build().context("cannot open a window")?;
    let extensions = ash_window::enumerate_required_extensions(events.display_handle()?.as_raw())?;
    // SAFETY: these are the names of extensions, which are static and end in a zero.
    let extensions: Vec<_> = extensions.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect();
    let mut stage = Stage::new(flags, &extensions)?;
    let content = stage.rehearse(content, flags)?;
    let waiting = Some((stage, content));
    let mut app = App { flags, waiting, viewer: None, open, drops: 0, proxy: events.create_proxy(), outcome: Ok(()) };
    events.run_app(&mut app)?;
    app.outcome
}

#[cfg(target_os = "linux")]
fn has_wayland_driver() -> bool {
    // SAFETY: the system's loader is trusted. It stays loaded, as it does for the device.
    let offered = unsafe { ash::Entry::load() }.ok().map(std::mem::ManuallyDrop::new).and_then(|entry| {
        // SAFETY: no layer is named.
        unsafe { entry.enumerate_instance_extension_properties(None) }.ok()
    });
    offered.iter().flatten().any(|found| found.extension_name_as_c_str() == Ok(ash::khr::wayland_surface::NAME))
}

/// A dropped file that has been read.
struct Opened {
    /// Which drop it was. Only the latest counts.
    drop: u32,
    content: Result<Content>,
}

struct App<'a> {
    flags: &'a Flags,
    /// Until the window exists.
    waiting: Option<(Stage, Content)>,
    viewer: Option<Viewer<'a>>,
    open: Option<Opener>,
    drops: u32,
    proxy: EventLoopProxy<Opened>,
    outcome: Result<()>,
}

impl App<'_> {
    fn check(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() && self.outcome.is_ok() {
            self.outcome = result;
        }
        if self.outcome.is_err() || self.viewer.as_ref().is_some_and(Viewer::is_done) {
            events.exit();
        }
    }

    fn open(&mut self, file: PathBuf) {
        let (Some(open), Some(viewer)) = (self.open.clone(), &mut self.viewer) else { return };
        self.drops += 1;
        let (drop, proxy) = (self.drops, self.proxy.clone());
        viewer.say(format!("opening {}", file.display()));
        // If the window has closed meanwhile, nobody wants the result.
        let work = move || _ = proxy.send_event(Opened { drop, content: open(&file) });
        if let Err(error) = std::thread::Builder::new().name("file opener".into()).spawn(work) {
            viewer.say(format!("error: {error}"));
        }
    }
}

impl ApplicationHandler<Opened> for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some((stage, content)) = self.waiting.take() {
            let result = Viewer::new(events, stage, content, self.flags).map(|viewer| self.viewer = Some(viewer));
            self.check(events, result);
        }
        self.viewer.iter_mut().for_each(|viewer| viewer.set_hidden(false));
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        if let Some(viewer) = &mut self.viewer {
            viewer.set_hidden(true);
            viewer.screen.release();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.viewer) {
            (WindowEvent::DroppedFile(file), _) => self.open(file),
            (event, Some(viewer)) if !events.exiting() => {
                let result = viewer.event(&event);
                self.check(events, result);
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Some(viewer)) = (event, &mut self.viewer) {
            viewer.raw_motion(delta.into());
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, opened: Opened) {
        if let Some(viewer) = self.viewer.as_mut().filter(|_| opened.drop == self.drops)
            && let Err(error) = opened.content.and_then(|content| viewer.replace(content))
        {
            viewer.say(format!("error: {error:#}"));
        }
    }

    /// The surface must go while the connection to the display is still open.
    fn exiting(&mut self, events: &ActiveEventLoop) {
        if let Some(viewer) = self.viewer.take().filter(|_| self.outcome.is_ok()) {
            self.check(events, viewer.finish());
        }
    }
}
