//! The engine's window.

use std::time::Instant;

use anyhow::{Context, Result};
use ash::{khr, vk};
use cairn_framegraph::Graph;
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    raw_window_handle::{HasDisplayHandle, HasWindowHandle},
    window::{Window, WindowId},
};

use crate::{Flags, Program, swapchain::Swapchain, vulkan::Vulkan};

struct Engine<'a, P> {
    flags: &'a Flags,
    vulkan: &'a Vulkan,
    graph: Graph,
    program: P,
    window: Option<(Window, vk::SurfaceKHR)>,
    swapchain: Option<Swapchain>,
    start: Instant,
    outcome: Result<()>,
}

pub(crate) fn run<P: Program>(flags: &Flags, mut setup: P::Setup) -> Result<()> {
    let events = EventLoop::new().context("cannot open a window; -o FILE.png needs none")?;
    let extensions = ash_window::enumerate_required_extensions(events.display_handle()?.as_raw())?;
    let (vulkan, graph) = Vulkan::new::<P>(&mut setup, flags.validate, extensions)?;
    let (program, start) = (P::new(setup, graph.device())?, Instant::now());
    let mut engine =
        Engine { flags, vulkan: &vulkan, graph, program, window: None, swapchain: None, start, outcome: Ok(()) };
    events.run_app(&mut engine)?;
    engine.outcome
}

impl<P: Program> Engine<'_, P> {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let size = PhysicalSize::new(self.flags.width, self.flags.height);
        let window =
            events.create_window(Window::default_attributes().with_title("Cairn, embedded").with_inner_size(size))?;
        let (display, handle) = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        // SAFETY: the instance has the display's extensions, and `exiting` destroys the surface before the window.
        let surface =
            unsafe { ash_window::create_surface(&self.vulkan.entry, &self.vulkan.instance, display, handle, None) }?;
        window.request_redraw();
        self.window = Some((window, surface));
        Ok(())
    }

    fn redraw(&mut self) -> Result<()> {
        let Some((window, surface)) = &self.window else { return Ok(()) };
        let PhysicalSize { width, height } = window.inner_size();
        if width == 0 || height == 0 {
            return Ok(());
        }
        let swapchain = match self.swapchain.take() {
            Some(swapchain) => swapchain,
            None => Swapchain::new(self.vulkan, &self.graph, *surface, vk::Extent2D { width, height })?,
        };
        let suits = swapchain.show(&mut self.graph, &mut self.program, self.start.elapsed().as_secs_f32())?;
        self.swapchain = suits.then_some(swapchain);
        window.request_redraw();
        Ok(())
    }

    fn exit_if_done(&self, events: &ActiveEventLoop) {
        if self.outcome.is_err()
            || self.flags.frames.is_some_and(|frames| self.graph.device().current_frame() >= frames)
        {
            events.exit();
        }
    }
}

impl<P: Program> ApplicationHandler for Engine<'_, P> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.window.is_none() {
            self.outcome = self.open(events);
            self.exit_if_done(events);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::Resized(_) => {
                self.swapchain = None;
                self.window.iter().for_each(|(window, _)| window.request_redraw());
            }
            WindowEvent::RedrawRequested if !events.exiting() => self.outcome = self.redraw(),
            _ => {}
        }
        self.exit_if_done(events);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.swapchain = None;
        if let Some((_window, surface)) = self.window.take() {
            // SAFETY: its swapchain is gone.
            unsafe {
                khr::surface::Instance::new(&self.vulkan.entry, &self.vulkan.instance).destroy_surface(surface, None)
            };
        }
    }
}
