//! A calm, dark look, in which the sky comes first.

use crate::model::Colour;
use egui::{Color32, CornerRadius, FontId, Frame, Margin, Stroke, TextStyle, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(120, 185, 255);
pub const GOOD: Color32 = Color32::from_rgb(130, 225, 170);
pub const WARNING: Color32 = Color32::from_rgb(255, 140, 120);
pub const INK: Color32 = Color32::from_rgb(214, 222, 238);
pub const FAINT_INK: Color32 = Color32::from_rgb(140, 151, 174);
const PANEL: Color32 = Color32::from_rgba_premultiplied(14, 17, 26, 238);

pub fn colour(Colour([red, green, blue]): Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(10, 7))
}

/// For what floats over the sky.
pub fn card() -> Frame {
    panel().corner_radius(8).stroke(Stroke::new(1.0, Color32::from_rgb(40, 47, 66)))
}

/// Below this width in points, the layout is a phone's.
pub const NARROW: f32 = 700.0;

pub fn is_narrow(context: &egui::Context) -> bool {
    context.content_rect().width() < NARROW
}

/// On a phone, every control is large enough for a finger.
pub fn fit(ui: &mut egui::Ui) {
    let (height, mark) = if is_narrow(ui.ctx()) { (40.0, 22.0) } else { (24.0, 14.0) };
    if ui.spacing().interact_size.y != height {
        ui.ctx().all_styles_mut(|style| (style.spacing.interact_size.y, style.spacing.icon_width) = (height, mark));
        ui.reset_style();
    }
}

/// The screen at the end of a game, in the middle of what is left of `ui`.
pub fn banner(ui: &egui::Ui, title: &str, colour: Color32, content: impl FnOnce(&mut egui::Ui)) {
    let area = egui::Area::new(egui::Id::unique("banner"))
        .pivot(egui::Align2::CENTER_CENTER)
        .fixed_pos(ui.available_rect_before_wrap().center());
    area.show(ui.ctx(), |ui| {
        card().inner_margin(22).stroke(Stroke::new(2.0, colour)).show(ui, |ui| {
            ui.set_width(280.0);
            ui.vertical_centered(|ui| {
                ui.label(egui::RichText::new(title).size(40.0).color(colour));
                content(ui);
            })
        })
    });
}

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        for (kind, size) in
            [(TextStyle::Body, 14.0), (TextStyle::Button, 14.0), (TextStyle::Small, 12.0), (TextStyle::Heading, 18.0)]
        {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(6.0, 6.0), vec2(9.0, 4.0));
        style.spacing.interact_size.y = 24.0;
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        (visuals.window_fill, visuals.extreme_bg_color) = (Color32::from_rgb(17, 21, 32), Color32::from_rgb(8, 10, 16));
        (visuals.window_stroke, visuals.window_corner_radius) = (card().stroke, CornerRadius::same(10));
        (visuals.selection.bg_fill, visuals.selection.stroke) =
            (Color32::from_rgb(44, 86, 142), Stroke::new(1.0, Color32::WHITE));
        (visuals.weak_text_color, visuals.slider_trailing_fill) = (Some(FAINT_INK), true);
        visuals.faint_bg_color = Color32::from_rgb(22, 27, 40);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = card().stroke;
        for (widget, [red, green, blue]) in [
            (&mut widgets.noninteractive, [17, 21, 32]),
            (&mut widgets.inactive, [34, 41, 60]),
            (&mut widgets.hovered, [50, 61, 88]),
            (&mut widgets.active, [62, 78, 114]),
            (&mut widgets.open, [42, 51, 74]),
        ] {
            widget.bg_fill = Color32::from_rgb(red, green, blue);
            (widget.weak_bg_fill, widget.corner_radius, widget.fg_stroke.color) =
                (widget.bg_fill, CornerRadius::same(6), INK);
        }
    });
}
