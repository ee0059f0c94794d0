//! The graph of frame times, and the time of each pass.

use std::{collections::VecDeque, sync::Arc};

use cairn_framegraph::Queue;
use cairn_profiling::{Detail, FrameTimes, PassTime, Profiler, Statistics};
use egui::{Align2, Color32, Id, Shape, TextStyle, Ui, pos2};

use super::widgets::{BLUE, GREY, ORANGE, PINK, bar, canvas, count, share};

const FRAMES_SHOWN: usize = 240;
const CURVES: [(&str, Color32); 3] = [("frame", GREY), ("GPU", BLUE), ("CPU", ORANGE)];

#[derive(Default)]
pub(super) struct Timings {
    /// The value of each curve, for the newest frames.
    history: VecDeque<[f32; CURVES.len()]>,
    latest: Arc<FrameTimes>,
}

impl Timings {
    /// Takes in the frames that have completed since the last call.
    pub(super) fn gather(&mut self, profiler: &Profiler) {
        let newest = profiler.latest().map_or(0, |times| times.frame);
        let first = (self.latest.frame + 1).max(newest.saturating_sub(Profiler::HISTORY as u64));
        for times in (first..=newest).filter_map(|frame| profiler.frame(frame)) {
            self.history.drain(..(self.history.len() + 1).saturating_sub(FRAMES_SHOWN));
            self.history.push_back([times.interval_ms, times.gpu_ms, times.cpu_ms].map(|ms| ms as f32));
            self.latest = times;
        }
    }

    pub(super) fn graph(&self, ui: &mut Ui) {
        let Some(newest) = self.history.back() else { return };
        ui.horizontal(|ui| {
            for ((name, color), ms) in CURVES.into_iter().zip(newest) {
                ui.colored_label(color, format!("{name} {ms:.2} ms"));
            }
        });
        // The first frames, which compile pipelines, would flatten the rest.
        let mut slowest: Vec<f32> = self.history.iter().map(|frame| frame[0].max(frame[1])).collect();
        slowest.sort_by(f32::total_cmp);
        let top = (slowest[(slowest.len() - 1) * 3 / 4] * 1.25).max(0.25).log2().ceil().exp2();

        let rect = canvas(ui, 44.0).rect;
        let step = rect.width() / (self.history.len().max(2) - 1) as f32;
        for (curve, (_, color)) in CURVES.into_iter().enumerate() {
            let height = |frame: &[f32]| (frame[curve] / top).min(1.0) * rect.height();
            let points = (0u16..).zip(&self.history);
            let points =
                points.map(|(at, frame)| pos2(rect.left() + f32::from(at) * step, rect.bottom() - height(frame)));
            ui.painter().add(Shape::line(points.collect(), (1.0, color)));
        }
        let font = TextStyle::Small.resolve(ui.style());
        ui.painter().text(rect.left_top(), Align2::LEFT_TOP, format!("{top} ms"), font, ui.visuals().text_color());
    }

    /// One bar for each outermost scope, which opens at a click, and for each pass outside them.
    pub(super) fn passes(&self, ui: &mut Ui, profiler: &Profiler, has_statistics: bool) {
        let outermost = |pass: &'_ PassTime| pass.scope.split('/').next().unwrap_or_default().to_owned();
        let mut shown = Vec::new();
        for pass in &self.latest.passes {
            let scope = outermost(pass);
            if scope.is_empty() {
                self.pass(ui, pass, &pass.name);
            } else if !shown.contains(&scope) {
                let passes: Vec<_> = self.latest.passes.iter().filter(|pass| outermost(pass) == scope).collect();
                self.scope(ui, &scope, &passes);
                shown.push(scope);
            }
        }
        let mut counting = profiler.detail() == Detail::Statistics;
        if has_statistics {
            ui.checkbox(&mut counting, "count invocations (point at a pass)");
        }
        profiler.set_detail(if counting { Detail::Statistics } else { Detail::Passes });
    }

    fn scope(&self, ui: &mut Ui, name: &str, passes: &[&PassTime]) {
        let id = Id::new(("scope", name));
        let is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false);
        let ms: f64 = passes.iter().map(|pass| pass.gpu_ms).sum();
        let label = format!("{} {name} ({} passes)", if is_open { "-" } else { "+" }, passes.len());
        let response = bar(ui, [(share(ms, self.latest.gpu_ms), BLUE)], &label, &format!("{ms:.3} ms"));
        if response.interact(egui::Sense::click()).clicked() {
            ui.data_mut(|data| data.insert_temp(id, !is_open));
        }
        for pass in passes.iter().filter(|_| is_open) {
            let inner = pass.scope[name.len()..].trim_start_matches('/');
            self.pass(ui, pass, &format!("     {inner}{}{}", if inner.is_empty() { "" } else { "/" }, pass.name));
        }
    }

    fn pass(&self, ui: &mut Ui, pass: &PassTime, label: &str) {
        let color = if pass.queue == Queue::Graphics { BLUE } else { PINK };
        let parts = [(share(pass.gpu_ms, self.latest.gpu_ms), color)];
        bar(ui, parts, label, &format!("{:.3} ms", pass.gpu_ms)).on_hover_ui(|ui| {
            ui.label(format!("{:?} queue, recorded in {:.3} ms", pass.queue, pass.cpu_ms));
            for (name, number) in pass.statistics.iter().flat_map(Statistics::counts) {
                ui.label(format!("{} {}", count(number), name.replace('_', " ")));
            }
        });
    }
}
