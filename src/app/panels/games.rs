//! The cards over the sky for the orbit challenge and the pilot.

use crate::app::Editor;
use crate::app::theme::{self, GOOD, WARNING};
use crate::games::{Challenge, Ending};
use crate::sandbox::{Report, Session};
use egui::{Align2, Area, Id, RichText, Ui, vec2};
use glam::DVec2;

pub fn game_cards(editor: &mut Editor, ui: &Ui, report: &Report) {
    editor.playback.pad = DVec2::ZERO;
    let corner = ui.available_rect_before_wrap().right_bottom() - vec2(12.0, 36.0);
    let card = Area::new(Id::unique("game")).pivot(Align2::RIGHT_BOTTOM).fixed_pos(corner);
    if let Some(challenge) = &report.challenge {
        card.show(ui.ctx(), |ui| theme::card().show(ui, |ui| scoreboard(editor, ui, challenge)));
    } else if let Some(pilot) = report.presentation.pilot {
        card.show(ui.ctx(), |ui| {
            theme::card().show(ui, |ui| pad(editor, ui, report, report.sample.body(pilot.body).is_some()))
        });
    }
}

fn scoreboard(editor: &mut Editor, ui: &mut Ui, challenge: &Challenge) {
    ui.set_width(170.0);
    ui.label(RichText::new(format!("Score {}", challenge.score)).size(22.0).color(GOOD));
    let scores: Vec<String> = challenge.high_scores.iter().map(usize::to_string).collect();
    ui.label(
        RichText::new(if scores.is_empty() {
            "A body scores after one orbit.".to_owned()
        } else {
            format!("High scores: {}", scores.join(", "))
        })
        .weak(),
    );
    let Some(ending) = challenge.ending else { return };
    ui.colored_label(
        WARNING,
        if matches!(ending, Ending::Collision(_)) { "Game over: a collision." } else { "Game over: an escape." },
    );
    if ui.button("Play again").clicked() {
        editor.link.call(Session::begin_challenge);
    }
}

fn pad(editor: &mut Editor, ui: &mut Ui, report: &Report, flying: bool) {
    if !flying {
        ui.colored_label(WARNING, "Crashed. Reset starts again.");
        return;
    }
    let buttons = match report.world.acts() {
        true => &[("Left", DVec2::NEG_X), ("Jump", DVec2::Y), ("Right", DVec2::X)][..],
        false => &[("Port", DVec2::NEG_X), ("Thrust", DVec2::Y), ("Brake", DVec2::NEG_Y), ("Starboard", DVec2::X)],
    };
    ui.horizontal(|ui| {
        for &(label, stick) in buttons {
            let button = ui.add(egui::Button::new(label).sense(egui::Sense::CLICK | egui::Sense::DRAG));
            editor.playback.pad += stick * f64::from(button.is_pointer_button_down_on());
        }
    });
    ui.label(RichText::new("Or the arrow keys, or W A S D").small().weak());
}
