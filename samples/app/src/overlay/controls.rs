//! The switches for what a view draws.

use cairn_renderer::{ComputeRaster, DebugView, Features, Path, View};
use egui::{ComboBox, Slider, SliderClamping, Ui};

use crate::flags::{COMPUTE_RASTERS, PATHS};

pub(super) fn show(ui: &mut Ui, view: &mut View, features: Features) {
    let settings = &mut view.settings;
    choice(ui, "path", &mut settings.path, &PATHS, |path| features.mesh_shaders || path != Path::Mesh);
    let is_possible = |when| features.atomics_64 || when != ComputeRaster::On;
    choice(ui, "compute raster", &mut settings.compute_raster, &COMPUTE_RASTERS, is_possible);

    let name = DebugView::ALL.iter().find(|choice| choice.0 == view.debug).map_or("", |choice| choice.1);
    ComboBox::from_label("view").selected_text(name).height(400.0).show_ui(ui, |ui| {
        for (choice, name) in DebugView::ALL {
            ui.selectable_value(&mut view.debug, choice, name);
        }
    });

    // Full detail can take seconds a frame, so only the flag goes that low.
    let label = format!("LOD error {:.2} px", settings.lod_error);
    let slider = Slider::new(&mut settings.lod_error, 0.125..=32.0).logarithmic(true).clamping(SliderClamping::Edits);
    ui.add(slider.show_value(false).text(label));
    ui.horizontal(|ui| {
        ui.checkbox(&mut settings.culling.frustum, "frustum");
        ui.checkbox(&mut settings.culling.backface, "cone");
        ui.checkbox(&mut settings.culling.occlusion, "occlusion");
        ui.checkbox(&mut settings.freeze_culling, "freeze");
    });
}

fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    choices: &[(T, &str)],
    is_possible: impl Fn(T) -> bool,
) {
    ui.horizontal(|ui| {
        ui.label(label);
        for &(choice, name) in choices {
            ui.add_enabled_ui(is_possible(choice), |ui| ui.selectable_value(value, choice, name));
        }
    });
}
