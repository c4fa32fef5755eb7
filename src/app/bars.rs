//! The bars along the top and the bottom: tools, files and time.

use super::dialogs::Dialog;
use super::input::actions::Action;
use super::{Editor, Tool, theme};
use crate::model::{Quantity, counted_bodies};
use crate::platform::IS_BROWSER;
use crate::sandbox::Report;
use egui::{Align, Layout, Panel, RichText, Slider, Ui};

/// Below this width in points, the bars leave out what the panels also show.
const WIDE: f32 = 1000.0;

/// On the sky, or in the menu of a phone, where a pinch zooms.
pub const ZOOM: [(Action, &str); 2] = [(Action::ZoomIn, "Zoom in"), (Action::ZoomOut, "Zoom out")];

pub fn bars(editor: &mut Editor, ui: &mut Ui, report: &Report) {
    let wide = ui.available_width() > WIDE;
    let bar = |panel: Panel| panel.frame(theme::panel()).show_separator_line(false).resizable(false);
    bar(Panel::top("tools")).show(ui, |ui| ui.horizontal_wrapped(|ui| tools(editor, ui, report, wide)));
    bar(Panel::bottom("time")).show(ui, |ui| ui.horizontal_wrapped(|ui| time(editor, ui, report, wide)));
}

fn tools(editor: &mut Editor, ui: &mut Ui, report: &Report, wide: bool) {
    let narrow = theme::is_narrow(ui.ctx());
    if narrow {
        // The seven buttons share what their labels and gaps leave of one row.
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) =
            (3.0, ((ui.available_width() - 280.0) / 14.0).clamp(2.0, 14.0));
    }
    editor.button(ui, report, Action::Gallery, "Scenes");
    ui.menu_button(if narrow { "Menu" } else { "File" }, |ui| {
        let on_a_phone = [(Action::Undo, "Undo"), (Action::Redo, "Redo"), (Action::Help, "Help")];
        for (action, label) in on_a_phone.into_iter().filter(|_| narrow) {
            editor.button(ui, report, action, label).clicked().then(|| ui.close());
        }
        for (action, label) in ZOOM.into_iter().filter(|_| narrow) {
            editor.button(ui, report, action, label);
        }
        let record = match report.recording {
            _ if IS_BROWSER => "Films need the desktop program",
            true => "Stop recording",
            false => "Record a film",
        };
        (IS_BROWSER && narrow).then(|| share(editor, ui));
        for (action, label) in [
            (Action::Open, "Open…"),
            (Action::Save, "Save"),
            (Action::SaveAs, "Save as…"),
            (Action::Screenshot, "Screenshot"),
            (Action::Record, record),
        ] {
            editor.button(ui, report, action, label).clicked().then(|| ui.close());
        }
        if ui.button("Benchmark…").clicked() {
            editor.wanted_dialog = Some(Dialog::Benchmark);
        }
        (!IS_BROWSER).then(|| editor.button(ui, report, Action::Quit, "Quit"));
    });
    (!narrow).then(|| ui.separator());
    for (tool, name) in [(Tool::View, "View"), (Tool::Move, "Edit"), (Tool::Launch, "Launch"), (Tool::Add, "+ Add")] {
        editor.button(ui, report, Action::Use(tool), name);
    }
    if narrow {
        editor.button(ui, report, Action::Panel, "Info");
        return;
    }
    ui.separator();
    editor.button(ui, report, Action::Undo, "Undo");
    editor.button(ui, report, Action::Redo, "Redo");
    if report.recording {
        editor.button(ui, report, Action::Record, "Stop recording");
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        editor.button(ui, report, Action::Panel, "Info");
        editor.button(ui, report, Action::Help, "Help");
        IS_BROWSER.then(|| share(editor, ui));
        // Where things are steered, fall or bounce off walls, the energy says nothing of the accuracy.
        let has_drift = wide && !report.world.acts() && report.presentation.pilot.is_none();
        let mut figures = vec![counted_bodies(report.count)];
        figures.extend(editor.playback.playing.then(|| format!("{:.0} fps", editor.playback.rates.frames)));
        figures.extend(
            report
                .readings
                .last()
                .filter(|last| has_drift && last.drift.energy != 0.0)
                .map(|last| format!("energy drift {:.1e}", last.drift.energy)),
        );
        ui.add(egui::Label::new(RichText::new(figures.join("  ·  ")).weak()).truncate());
        if editor.link.is_occupied() && !editor.playback.playing {
            ui.spinner();
        }
    });
}

fn share(editor: &Editor, ui: &mut Ui) {
    if ui.button("Share").on_hover_text("Copies a link to this scene").clicked() {
        let camera = editor.view.still().camera;
        let follow = editor.view.followed();
        editor.link.call(move |session| session.share(camera, follow));
    }
}

fn time(editor: &mut Editor, ui: &mut Ui, report: &Report, wide: bool) {
    let units = report.frame_data.scene.units;
    let now = report.settings.direction() * report.sample.time;
    editor.button(ui, report, Action::Reset, "Reset");
    ui.allocate_ui_with_layout(
        egui::vec2(64.0, ui.spacing().interact_size.y),
        Layout::top_down_justified(Align::Center),
        |ui| editor.button(ui, report, Action::Play, if editor.playback.playing { "Pause" } else { "Play" }),
    );
    editor.button(ui, report, Action::Step, "Step");
    let elapsed = units.show_time(report.sample.time);
    let narrow = theme::is_narrow(ui.ctx());
    let clock = units.show_date(report.presentation.epoch, report.sample.time).unwrap_or_else(|| elapsed.clone());
    ui.add_sized([86.0, 24.0], egui::Label::new(clock).truncate()).on_hover_text(format!("t = {elapsed}"));

    let (speed_width, text_width) = if wide { (150.0, 230.0) } else { (90.0, 190.0) };
    let rest = if narrow { 2.0 } else { speed_width + text_width + 70.0 };
    ui.spacing_mut().slider_width = (ui.available_size_before_wrap().x - rest).max(60.0);
    let first = report.checkpoints.first().copied().unwrap_or(now);
    let last = report.checkpoints.last().copied().unwrap_or(now);
    let mut time = now;
    let timeline = Slider::new(
        &mut time,
        first.min(now)..=if first < last.max(now) { last.max(now) } else { now + report.usual_speed },
    )
    .show_value(false)
    .smart_aim(false);
    let timeline =
        ui.add_enabled(first < last.max(now) && report.challenge.is_none(), timeline).on_hover_text("Drag to rewind");
    timeline.widget_info(|| egui::WidgetInfo::slider(true, time, "Timeline"));
    if timeline.changed() {
        let gesture = Some(editor.gestures.count);
        editor.playback.playing = false;
        editor.link.call_latest("rewind", move |session| session.rewind(time, gesture));
    }

    narrow.then(|| ui.end_row());
    ui.horizontal(|ui| speed(editor, ui, report, speed_width));
}

fn speed(editor: &mut Editor, ui: &mut Ui, report: &Report, speed_width: f32) {
    let units = report.frame_data.scene.units;
    let narrow = theme::is_narrow(ui.ctx());
    ui.spacing_mut().slider_width =
        if narrow { (ui.ctx().content_rect().width() - 270.0).max(60.0) } else { speed_width };
    let rate = |speed: f64| {
        let (unit, _) = units.suiting(Quantity::Time, speed);
        units.show_time(round(speed / unit) * unit)
    };
    let label = ui.label(RichText::new("Speed").weak());
    // The challenge's judge must see each orbit several times.
    let fastest = if report.challenge.is_some() { 4.0 } else { 1000.0 };
    let speeds = (report.usual_speed / 10_000.0).min(editor.playback.speed)..=report.usual_speed * fastest;
    ui.add(Slider::new(&mut editor.playback.speed, speeds).logarithmic(true).show_value(false)).labelled_by(label.id);
    ui.label(format!("{}/s", rate(editor.playback.speed)));
    if editor.playback.playing && editor.playback.rates.speed > 0.0 {
        let colour =
            if editor.playback.rates.speed < 0.8 * editor.playback.speed { theme::WARNING } else { theme::FAINT_INK };
        ui.colored_label(
            colour,
            format!("achieved {:.0}%", (100.0 * editor.playback.rates.speed / editor.playback.speed).min(100.0)),
        )
        .on_hover_text(format!("{}/s. Time slows rather than lose accuracy.", rate(editor.playback.rates.speed)));
    }
}

/// To two digits.
fn round(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}
