//! How to play, and the keys.

use crate::app::input::actions::{Action, key_of};
use crate::app::{Tool, theme};
use egui::{Grid, RichText, ScrollArea, Ui};

const TOPICS: [(&str, &str); 5] = [
    (
        "Look around",
        "Drag to turn, and scroll or pinch to zoom. Right-drag or two fingers pan. Click a body to learn about it, and choose Follow to stay with it.",
    ),
    (
        "Build a solar system",
        "In Scenes, choose Empty space. Click to place the Sun, choose a planet, and click again: it is in orbit. A moon that is put near a planet goes round that.",
    ),
    (
        "Break something",
        "With Add or Launch, press, pull back and let go. A throw that comes near a body is aimed to hit it. Choose Watch the impact to see that close up. Faster impacts shatter.",
    ),
    (
        "Throw a galaxy",
        "In Empty deep space, place two galaxies. With Launch, drag a box around one, then pull it back and let go.",
    ),
    (
        "Go back",
        "Undo takes back an edit, the timeline rewinds, and Reset starts again. Work that you have not saved is kept for your next visit.",
    ),
];

const KEYS: [(Action, &str); 16] = [
    (Action::Play, "Play or pause"),
    (Action::Step, "One step"),
    (Action::Reset, "Reset"),
    (Action::Undo, "Undo"),
    (Action::Use(Tool::View), "View"),
    (Action::Use(Tool::Move), "Edit"),
    (Action::Use(Tool::Launch), "Launch"),
    (Action::Use(Tool::Add), "Add"),
    (Action::Follow, "Follow the selection"),
    (Action::FrameAll, "Frame everything"),
    (Action::Orbit, "Put in orbit"),
    (Action::Delete, "Delete"),
    (Action::Panel, "Info and settings"),
    (Action::Gallery, "Scenes"),
    (Action::Screenshot, "Screenshot"),
    (Action::Save, "Save"),
];

pub fn help(ui: &mut Ui, height: f32) {
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        for (title, text) in TOPICS {
            ui.colored_label(theme::ACCENT, title);
            ui.label(text);
            ui.add_space(2.0);
        }
        ui.colored_label(theme::ACCENT, "Keys");
        let columns = if theme::is_narrow(ui.ctx()) { 1 } else { 2 };
        Grid::new("keys").min_row_height(16.0).spacing([18.0, 3.0]).show(ui, |ui| {
            for row in KEYS.chunks(columns) {
                for &(action, does) in row {
                    ui.label(RichText::new(key_of(ui.ctx(), action)).color(egui::Color32::WHITE));
                    ui.weak(does);
                }
                ui.end_row();
            }
        });
    });
}
