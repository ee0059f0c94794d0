//! Panels over the window that explain the frame.

mod controls;
mod funnel;
mod memory;
mod painter;
mod timings;
mod widgets;

use std::time::{Duration, Instant};

use anyhow::Result;
use ash::vk;
use cairn_framegraph::{Device, Frame, ImageHandle};
use cairn_profiling::tracy;
use cairn_renderer::View;
use egui::{Align2, CollapsingHeader, Context, FontId, ScrollArea, TextStyle, Theme, Ui, ViewportId, vec2};
use winit::{event::WindowEvent, window::Window};

use self::{memory::Memory, painter::Painter, timings::Timings};
use crate::stage::Stage;

/// Laying the panels out costs more than the rest of a frame, and nobody can read numbers that change faster.
const LAY_OUT_EVERY: Duration = Duration::from_millis(100);
/// In points.
const WIDTH: f32 = 300.0;

pub(crate) struct Overlay {
    pub(crate) shown: bool,
    /// Something wrong, shown even while the panels are not.
    pub(crate) fault: Option<String>,
    input: egui_winit::State,
    painter: Painter,
    timings: Timings,
    memory: Memory,
    next_layout: Instant,
}

impl Overlay {
    /// It starts hidden in a window that it would cover half of.
    pub(crate) fn new(device: &Device, window: &Window, format: vk::Format, shown: bool) -> Result<Self> {
        let context = Context::default();
        context.set_theme(Theme::Dark);
        // The painter does not filter its atlas.
        context.tessellation_options_mut(|options| options.prerasterized_discs = false);
        context.all_styles_mut(|style| {
            for (text, size) in [(TextStyle::Body, 12.0), (TextStyle::Button, 12.0), (TextStyle::Small, 11.0)] {
                style.text_styles.insert(text, FontId::proportional(size));
            }
            style.spacing.item_spacing = vec2(6.0, 2.0);
            style.spacing.interact_size.y = 15.0;
            style.interaction.selectable_labels = false;
            style.animation_time = 0.0;
            style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(200);
            style.visuals.window_fill = egui::Color32::from_rgba_unmultiplied(24, 24, 24, 225);
            style.visuals.window_shadow = egui::Shadow::NONE;
        });
        Ok(Self {
            shown: shown && window.inner_size().to_logical::<f32>(window.scale_factor()).width >= 2.0 * WIDTH,
            fault: None,
            input: egui_winit::State::new(context, ViewportId::ROOT, window, None, None, Some(4096)),
            painter: Painter::new(device, format)?,
            timings: Timings::default(),
            memory: Memory::default(),
            next_layout: Instant::now(),
        })
    }

    /// Returns whether the event was meant for the overlay. Keys never are.
    pub(crate) fn event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        if matches!(event, WindowEvent::KeyboardInput { .. } | WindowEvent::Ime(_) | WindowEvent::RedrawRequested) {
            return false;
        }
        let response = self.input.on_window_event(window, event);
        let (context, pointer) = (self.input.egui_ctx(), self.pointer_layer());
        let is_pointed_at = pointer.is_some_and(|layer| layer.order != egui::Order::Background);
        if is_pointed_at || context.is_using_pointer() || matches!(event, WindowEvent::Resized(_)) {
            self.next_layout = Instant::now();
        }
        match event {
            // egui's own answer goes by where the pointer was at the last layout.
            WindowEvent::MouseInput { state, .. } => is_pointed_at && state.is_pressed(),
            WindowEvent::MouseWheel { .. } => is_pointed_at,
            _ => response.consumed,
        }
    }

    /// The layer under the pointer now.
    fn pointer_layer(&self) -> Option<egui::LayerId> {
        let context = self.input.egui_ctx();
        let moved = self.input.egui_input().events.iter().rev().find_map(|event| match event {
            egui::Event::PointerMoved(to) => Some(*to),
            _ => None,
        });
        context.layer_id_at(moved.or_else(|| context.pointer_latest_pos())?)
    }

    /// Takes in the frames that have completed, and lets the user change the view. Call it between frames.
    pub(crate) fn update(&mut self, window: &Window, stage: &Stage, view: &mut View) {
        self.timings.gather(stage.renderer.profiler());
        if Instant::now() < self.next_layout {
            return;
        }
        let _zone = tracy::zone("lay out overlay");
        self.next_layout = Instant::now() + LAY_OUT_EVERY;
        let context = self.input.egui_ctx().clone();
        let output = context.run(self.input.take_egui_input(window), |context| {
            if self.shown {
                self.panels(context, stage, view);
            }
            if let Some(fault) = &self.fault {
                let window = egui::Window::new("fault").title_bar(false).anchor(Align2::CENTER_BOTTOM, [0.0, -8.0]);
                window.auto_sized().show(context, |ui| ui.colored_label(widgets::ORANGE, fault));
            }
        });
        let scale = output.pixels_per_point;
        self.painter.set(&context.tessellate(output.shapes, scale), &output.textures_delta, scale);
    }

    fn panels(&mut self, context: &Context, stage: &Stage, view: &mut View) {
        let features = stage.gpu.features();
        let window = egui::Window::new("overlay").title_bar(false).anchor(Align2::LEFT_TOP, [6.0; 2]).auto_sized();
        window.show(context, |ui| {
            ui.set_width(WIDTH);
            let height = context.content_rect().height() - 26.0;
            ScrollArea::vertical().max_height(height).show(ui, |ui| {
                section(ui, "Frame (F1 hides)", |ui| self.timings.graph(ui));
                section(ui, "Controls", |ui| controls::show(ui, view, features));
                section(ui, "Culling", |ui| funnel::show(ui, view.stats()));
                section(ui, "Graph and memory", |ui| {
                    self.memory.show(ui, &stage.gpu.graph);
                    memory::residency(ui, &view.stats().residency);
                });
                section(ui, "Passes", |ui| {
                    self.timings.passes(ui, stage.renderer.profiler(), features.pipeline_statistics);
                });
            });
        });
    }

    /// Adds the pass that draws the overlay over `target`.
    pub(crate) fn paint<'a>(&'a mut self, frame: &mut Frame<'a>, target: &mut ImageHandle) -> Result<()> {
        self.painter.paint(frame, target)
    }
}

fn section(ui: &mut Ui, title: &str, body: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(title).default_open(true).show_unindented(ui, body);
}
