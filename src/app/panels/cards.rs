//! The cards over the sky: the games' scores and controls, and the offer to watch an impact.

use crate::app::input::actions::Action;
use crate::app::input::throwing::Aim;
use crate::app::theme::{self, GOOD, WARNING};
use crate::app::widgets::choice;
use crate::app::{Editor, Tool};
use crate::games::{Challenge, Ending};
use crate::sandbox::Report;
use egui::{Align2, Area, Button, Id, RichText, Ui, vec2};
use glam::DVec2;

pub fn cards(editor: &mut Editor, ui: &Ui, report: &Report) {
    editor.playback.pad = DVec2::ZERO;
    let corner = ui.available_rect_before_wrap().right_bottom() - vec2(12.0, 48.0);
    let card = |content: &mut dyn FnMut(&mut Ui)| {
        Area::new(Id::unique("card"))
            .pivot(Align2::RIGHT_BOTTOM)
            .fixed_pos(corner)
            .show(ui.ctx(), |ui| theme::card().show(ui, content));
    };
    let mut ending = None;
    if let Some(challenge) = &report.challenge {
        card(&mut |ui| scoreboard(ui, challenge));
        let cause = |ending| if matches!(ending, Ending::Collision(_)) { "A collision" } else { "An escape" };
        ending = challenge.ending.map(|ending| {
            ("Game over", WARNING, format!("{} ended it, with a score of {}.", cause(ending), challenge.score))
        });
    } else if let Some(pilot) = report.presentation.pilot {
        let time = report.frame_data.scene.units.show_time((10.0 * report.sample.time).round() / 10.0);
        match report.sample.body(pilot.body) {
            _ if report.pilot_has_won => ending = Some(("You made it!", GOOD, format!("Your time: {time}"))),
            Some(_) => card(&mut |ui| pad(editor, ui, report)),
            None => ending = Some(("Crashed", WARNING, "The green line shows where you will go.".to_owned())),
        }
    } else if editor.tools.impact.is_some_and(|impact| !impact.is_watched) {
        card(&mut |ui| offer(editor, ui, report));
    } else if matches!(editor.tools.tool, Tool::Add | Tool::Launch)
        && report.model.may_land()
        && editor.tools.drag.is_none()
        && !(theme::is_narrow(ui.ctx()) && editor.info.is_open)
    {
        card(&mut |ui| {
            ui.horizontal(|ui| {
                ui.weak("A throw near a body");
                choice(ui, "Aim", &mut editor.tools.aim, Aim::ALL, |aim| aim.name().to_owned());
            });
        });
    }
    if let Some((title, colour, line)) = ending {
        theme::banner(ui, title, colour, |ui| {
            ui.label(line);
            ui.add_space(8.0);
            if ui.add_sized([180.0, 40.0], Button::new("Play again").selected(true)).clicked() {
                editor.act(Action::Reset, report, None);
                editor.playback.playing = true;
            }
        });
    }
}

fn offer(editor: &mut Editor, ui: &mut Ui, report: &Report) {
    let Some(impact) = editor.tools.impact else { return };
    let wait = report.frame_data.scene.units.show_time(impact.time - report.sample.time);
    ui.colored_label(WARNING, format!("It hits {} in {wait}.", report.model.name(impact.target)));
    ui.horizontal(|ui| {
        if ui.add(Button::new("Watch the impact").selected(true)).clicked() {
            editor.watch_impact(report);
        }
        if ui.button("No thanks").clicked() {
            editor.tools.impact = None;
        }
    });
}

fn scoreboard(ui: &mut Ui, challenge: &Challenge) {
    ui.set_width(170.0);
    ui.label(RichText::new(format!("Score {}", challenge.score)).size(22.0).color(GOOD));
    let scores: Vec<String> = challenge.high_scores.iter().map(usize::to_string).collect();
    ui.weak(if scores.is_empty() {
        "A planet scores after one orbit.".to_owned()
    } else {
        format!("High scores: {}", scores.join(", "))
    });
}

fn pad(editor: &mut Editor, ui: &mut Ui, report: &Report) {
    let buttons = match report.world.acts() {
        true => &[("Left", DVec2::NEG_X), ("Jump", DVec2::Y), ("Right", DVec2::X)][..],
        false => &[("Port", DVec2::NEG_X), ("Thrust", DVec2::Y), ("Brake", DVec2::NEG_Y), ("Starboard", DVec2::X)],
    };
    ui.horizontal(|ui| {
        for &(label, stick) in buttons {
            let button = ui.add(Button::new(label).sense(egui::Sense::CLICK | egui::Sense::DRAG));
            editor.playback.pad += stick * f64::from(button.is_pointer_button_down_on());
        }
    });
    ui.label(RichText::new("Or the arrow keys, or W A S D").small().weak());
}
