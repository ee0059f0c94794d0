//! The graph's passes with the transient memory that is in use as they run, and the geometry that is resident.

use std::time::{Duration, Instant};

use cairn_framegraph::{
    Graph,
    report::{Placement, Report},
};
use cairn_renderer::Residency;
use egui::{Align2, Color32, Rect, TextStyle, Ui};

use super::widgets::{BLUE, GREEN, ORANGE, PINK, RED, bar, bytes, canvas, count, share};

/// A report takes longer to make than a frame does to record.
const REFRESH_EVERY: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Memory {
    report: Option<(Report, Instant)>,
}

impl Memory {
    pub(super) fn show(&mut self, ui: &mut Ui, graph: &Graph) {
        if self.report.as_ref().is_none_or(|(_, made)| made.elapsed() > REFRESH_EVERY) {
            self.report = graph.last_plan().map(|report| (report, Instant::now()));
        }
        let Some((report, _)) = &self.report else { return };
        let plan = &report.summary;
        ui.label(format!("{} passes in {} levels, {} culled", plan.passes, plan.levels, plan.culled_passes));
        ui.label(format!("{} of transients share {}", bytes(plan.unaliased_bytes), bytes(plan.transient_bytes)));
        chart(ui, report);
        ui.label(format!("{} allocated in all", bytes(graph.device().allocated_bytes())));
    }
}

pub(super) fn residency(ui: &mut Ui, residency: &Residency) {
    let Residency { total, resident, budget, loading, requests, bytes_per_second, failed, .. } = *residency;
    let parts = [(resident, GREEN), (loading, ORANGE)].map(|(part, color)| (share(part as f64, budget as f64), color));
    bar(ui, parts, "geometry", &format!("{} of a budget of {}", bytes(resident), bytes(budget)));
    ui.small(format!("{} in the scene, {} requests, {}/s", bytes(total), count(requests), bytes(bytes_per_second)));
    if let Some(error) = residency.limited_to_error {
        ui.colored_label(ORANGE, format!("the budget is full: error up to {error:.2} px"));
    }
    if failed > 0 {
        ui.colored_label(RED, format!("{} could not be read", bytes(failed)));
    }
}

/// Dependency levels run to the right, with a tick for each of their passes. Below them, addresses run upwards.
fn chart(ui: &mut Ui, report: &Report) {
    const TICK: f32 = 3.0;
    let levels = report.passes.iter().filter_map(|pass| pass.level).max().unwrap_or(1);
    let passes_of = |level| report.passes.iter().filter(move |pass| pass.level == Some(level));
    let response = canvas(ui, 110.0);
    let (ticks, area) = response.rect.split_top_bottom_at_y(response.rect.top() + 5.0 * TICK);
    let width = area.width() / levels as f32;
    let columns =
        |first: u32, last: u32| area.left() + (first as f32 - 1.0) * width..=area.left() + last as f32 * width;

    for level in 1..=levels {
        for (row, pass) in passes_of(level).enumerate() {
            let top = ticks.top() + row as f32 * TICK;
            let tick = Rect::from_x_y_ranges(columns(level, level), top..=top + TICK).shrink(0.5);
            ui.painter_at(ticks).rect_filled(tick, 0.0, [BLUE, PINK, GREEN][pass.queue as usize]);
        }
    }

    let total = report.heaps.iter().sum::<u64>() as f64;
    let y = |address: u64| area.bottom() - share(address as f64, total) * area.height();
    let mut pointed = None;
    let placed = report.resources.iter().filter_map(|resource| Some((resource, resource.placement.as_ref()?)));
    for ((resource, placement), color) in placed.zip([BLUE, GREEN, ORANGE, PINK, RED].into_iter().cycle()) {
        let Placement { heap, offset, size, first_level, last_level, .. } = *placement;
        let start = report.heaps[..heap].iter().sum::<u64>() + offset;
        let rect = Rect::from_x_y_ranges(columns(first_level, last_level), y(start + size)..=y(start));
        let (painter, font) = (ui.painter_at(rect.intersect(area)), TextStyle::Small.resolve(ui.style()));
        painter.rect_filled(rect, 0.0, color.gamma_multiply(0.7));
        if rect.height() >= font.size && rect.width() >= 3.0 * font.size {
            painter.text(rect.left_center(), Align2::LEFT_CENTER, &resource.name, font, Color32::WHITE);
        }
        if response.hover_pos().is_some_and(|pointer| rect.contains(pointer)) {
            pointed = Some((resource, size));
        }
    }

    let Some(pointer) = response.hover_pos() else { return };
    let level = (((pointer.x - area.left()) / width) as u32 + 1).min(levels);
    response.on_hover_ui_at_pointer(|ui| {
        if let Some((resource, size)) = pointed {
            ui.strong(format!("{}: {}, {}", resource.name, resource.description, bytes(size)));
        }
        ui.label(format!("level {level}:"));
        for pass in passes_of(level) {
            ui.label([&pass.scopes[..], std::slice::from_ref(&pass.name)].concat().join("/"));
        }
    });
}
