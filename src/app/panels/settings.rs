//! How the scene looks and sounds, and in the edit tools, its physics.

use super::{choice, number};
use crate::app::actions::Action;
use crate::app::{Editor, Tool};
use crate::audio;
use crate::model::Choice;
use crate::model::{Collisions, Quantity, Units};
use crate::render::Colouring;
use crate::sandbox::Report;
use egui::{Grid, RichText, Slider, Ui};

fn name(value: impl std::fmt::Debug) -> String {
    format!("{value:?}")
}

pub fn settings(editor: &mut Editor, ui: &mut Ui, report: &Report) {
    ui.horizontal(|ui| {
        ui.label("Colour by");
        choice(ui, "Colour by", &mut editor.style.colouring, Colouring::all(), name);
    });
    ui.add(Slider::new(&mut editor.style.exposure, -4.0..=4.0).text("Exposure"));
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut editor.style.trails, "Trails");
        ui.checkbox(&mut editor.style.labels, "Names");
        ui.checkbox(&mut editor.style.starfield, "Starfield");
        ui.add_enabled(
            report.frame_data.scene.has_dark_matter,
            egui::Checkbox::new(&mut editor.style.dark_matter, "Dark matter"),
        );
    });
    ui.separator();
    ui.add_enabled_ui(audio::IS_BUILT_IN, |ui| {
        ui.horizontal(|ui| {
            ui.add(Slider::new(&mut editor.feedback.volume, 0.0..=1.0).text("Volume").show_value(false));
            editor.button(ui, report, Action::Mute, "Mute");
        })
    });
    if !audio::IS_BUILT_IN {
        ui.label(RichText::new("For sound, build with --features sound.").small().weak());
    }
    ui.separator();
    let solver = if report.uses_tree { "the tree" } else { "a direct sum" };
    ui.label(
        RichText::new(format!("Gravity is {solver} on the {}.", if report.on_gpu { "GPU" } else { "CPU" })).weak(),
    );
    ui.add_enabled_ui(editor.tools.tool != Tool::View && report.challenge.is_none(), |ui| {
        Grid::new("physics").show(ui, |ui| physics(editor, ui, report))
    });
    if editor.tools.tool == Tool::View {
        ui.label(RichText::new("Choose Edit above to change the physics.").weak());
    }
}

fn physics(editor: &mut Editor, ui: &mut Ui, report: &Report) {
    let (mut settings, gesture, units) = (report.settings, Some(editor.gestures.count), report.frame_data.scene.units);
    ui.label("Collisions");
    choice(ui, "Collisions", &mut settings.collisions, Collisions::all(), name);
    ui.end_row();
    if settings.collisions == Collisions::Bounce {
        let label = ui.label("Restitution");
        ui.add(Slider::new(&mut settings.restitution, 0.0..=1.0)).labelled_by(label.id);
        ui.end_row();
    }
    if report.presentation.pilot.is_none() {
        ui.label("Time");
        ui.checkbox(&mut settings.backwards, "Backwards");
        ui.end_row();
    }
    if units != Units::Nbody && !report.world.acts() {
        ui.label("Gravity");
        ui.checkbox(&mut settings.relativity, "Relativity");
        ui.end_row();
    }
    ui.label("Softening");
    ui.horizontal(|ui| {
        let (mut is_common, scale) = (settings.softening.is_some(), 0.003 * editor.view.camera.view_height());
        ui.checkbox(&mut is_common, "One for all").on_hover_text("Otherwise each body has its own");
        settings.softening = is_common.then(|| {
            let length = settings.softening.unwrap_or(scale);
            let (unit, symbol) = units.suiting(Quantity::Length, length.max(scale));
            let typed = number(ui, "Softening", length / unit, length.max(scale) / unit, symbol);
            typed.map_or(length, |typed| typed.max(0.0) * unit)
        });
    });
    ui.end_row();
    if settings != report.settings {
        editor.link.call_latest("settings", move |session| session.change_settings(gesture, |own| *own = settings));
    }
    if report.world.acts() {
        ui.label("Drag");
        if let Some(drag) = number(ui, "Drag", report.world.drag, 1.0 / report.usual_speed, "") {
            editor
                .link
                .call_latest("drag", move |session| session.change_world(gesture, |world| world.drag = drag.max(0.0)));
        }
    }
}
