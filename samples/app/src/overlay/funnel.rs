//! From instances to triangles, with what each test removed.

use cairn_renderer::Stats;
use egui::{Color32, Ui};

use super::widgets::{BLUE, GREEN, GREY, ORANGE, PINK, RED, bar, count, share};

/// What one level of the scene went through.
struct Level {
    name: &'static str,
    kept: u64,
    removed: Vec<(&'static str, Color32, u64)>,
}

fn levels(stats: &Stats) -> [Level; 3] {
    let frustum = |removed| ("frustum", BLUE, removed);
    let occlusion = |removed| ("occlusion", ORANGE, removed);
    [
        Level {
            name: "instances",
            kept: stats.visible_instances,
            removed: vec![
                frustum(stats.instances_culled_by_frustum),
                ("size", GREY, stats.instances_culled_by_size),
                occlusion(stats.instances_culled_by_occlusion),
            ],
        },
        Level {
            name: "groups",
            kept: stats.visible_groups,
            removed: vec![frustum(stats.groups_culled_by_frustum), occlusion(stats.groups_culled_by_occlusion)],
        },
        Level {
            name: "meshlets",
            kept: stats.visible_meshlets,
            removed: vec![
                ("LOD", GREY, stats.culled_by_lod),
                frustum(stats.culled_by_frustum),
                ("cone", PINK, stats.culled_by_backface),
                occlusion(stats.culled_by_occlusion),
            ],
        },
    ]
}

pub(super) fn show(ui: &mut Ui, stats: &Stats) {
    for Level { name, kept, removed } in levels(stats) {
        let total = kept + removed.iter().map(|test| test.2).sum::<u64>();
        let parts = [(kept, GREEN)].into_iter().chain(removed.iter().map(|&(_, color, removed)| (removed, color)));
        let parts = parts.map(|(part, color)| (share(part as f64, total as f64), color));
        bar(ui, parts, name, &format!("{} of {}", count(kept), count(total)));
        ui.horizontal_wrapped(|ui| {
            for (test, color, removed) in removed {
                ui.label(egui::RichText::new(format!("{test} {}", count(removed))).small().color(color));
            }
        });
    }
    let (drawn, total) = (stats.drawn_triangles, stats.total_triangles);
    bar(
        ui,
        [(share(drawn as f64, total as f64), GREEN)],
        "triangles",
        &format!("{} of {}", count(drawn), count(total)),
    );
    if stats.overflowed {
        ui.colored_label(RED, format!("the lists are full: error raised to {:.2} px", stats.lod_error));
    }
}
