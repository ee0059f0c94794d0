//! What the panels share: colours, bars and numbers.

use egui::{Align2, Color32, Rect, Response, Sense, TextStyle, Ui, vec2};

/// Colours that people with any common colour blindness can tell apart.
pub(super) const BLUE: Color32 = Color32::from_rgb(86, 180, 233);
pub(super) const GREEN: Color32 = Color32::from_rgb(0, 158, 115);
pub(super) const ORANGE: Color32 = Color32::from_rgb(230, 159, 0);
pub(super) const PINK: Color32 = Color32::from_rgb(204, 121, 167);
pub(super) const RED: Color32 = Color32::from_rgb(213, 94, 0);
pub(super) const GREY: Color32 = Color32::from_gray(140);

/// Takes a strip of the panel's width, and darkens it.
pub(super) fn canvas(ui: &mut Ui, height: f32) -> Response {
    let response = ui.allocate_response(vec2(ui.available_width(), height), Sense::hover());
    ui.painter().rect_filled(response.rect, 0.0, ui.visuals().extreme_bg_color);
    response
}

/// A bar of `parts`, each a share of its width, with text over both ends.
pub(super) fn bar(ui: &mut Ui, parts: impl IntoIterator<Item = (f32, Color32)>, left: &str, right: &str) -> Response {
    let font = TextStyle::Body.resolve(ui.style());
    let response = canvas(ui, font.size + 3.0);
    let (rect, painter) = (response.rect, ui.painter_at(response.rect));
    let mut x = rect.left();
    for (share, color) in parts {
        let part = Rect::from_x_y_ranges(x..=x + share * rect.width(), rect.y_range());
        painter.rect_filled(part, 0.0, color.gamma_multiply(0.6));
        x = part.right();
    }
    let (text, color) = (rect.shrink2(vec2(3.0, 0.0)), ui.visuals().strong_text_color());
    painter.text(text.left_center(), Align2::LEFT_CENTER, left, font.clone(), color);
    painter.text(text.right_center(), Align2::RIGHT_CENTER, right, font, color);
    response
}

/// 0 if the whole is.
pub(super) fn share(part: f64, whole: f64) -> f32 {
    if whole > 0.0 { (part / whole).min(1.0) as f32 } else { 0.0 }
}

/// Such as `1,234,567`.
pub(super) fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// Such as `1.50 MiB`.
pub(super) fn bytes(number: u64) -> String {
    indicatif::HumanBytes(number).to_string()
}
