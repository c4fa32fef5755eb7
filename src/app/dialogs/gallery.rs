//! The built-in scenes and the games.

use super::{Dialogs, Opened};
use crate::app::{Editor, theme};
use crate::model::{Units, grouped};
use crate::sandbox::{Session, empty_scene};
use crate::scene::{Scene, built_in_names};
use egui::{FontId, RichText, ScrollArea, Sense, Slider, Ui, vec2};

const CARD_HEIGHT: f32 = 78.0;
const SHELVES: [&str; 5] = ["Galaxies and clusters", "Planets and stars", "Balls and boxes", "Games", "Build your own"];

#[derive(Clone, Copy)]
enum Pick {
    Scene(&'static str),
    Artillery,
    Challenge,
    Empty(Units),
}

#[derive(Clone)]
struct Card {
    shelf: usize,
    title: String,
    about: String,
    pick: Pick,
}

pub struct Gallery {
    cards: Vec<Card>,
    /// `None` fits large scenes to the adapter.
    bodies: Option<u64>,
}

impl Gallery {
    pub fn new() -> Self {
        let card = |shelf: usize, title: &str, about: &str, pick: Pick| Card {
            shelf,
            title: title.to_owned(),
            about: about.to_owned(),
            pick,
        };
        let mut cards = vec![
            card(3, "Artillery", "Fire shots that curve among planets, against friends or computers.", Pick::Artillery),
            card(
                3,
                "Orbit challenge",
                "How many bodies can you keep in orbit, with no collision or escape?",
                Pick::Challenge,
            ),
            card(4, "Empty space", "Room for a sun, its planets and their moons.", Pick::Empty(Units::Solar)),
            card(4, "Empty deep space", "Room for galaxies, to throw at each other.", Pick::Empty(Units::Galactic)),
        ];
        for name in built_in_names() {
            cards.extend(
                Scene::load(name)
                    .ok()
                    .map(|scene| card(scene.theme() as usize, scene.title(), scene.description(), Pick::Scene(name))),
            );
        }
        Self { cards, bodies: None }
    }
}

impl Card {
    fn clicked(&self, ui: &mut Ui, width: f32) -> bool {
        let (area, response) = ui.allocate_exact_size(vec2(width, CARD_HEIGHT), Sense::click());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &self.title));
        let painter = ui.painter_at(area);
        painter.rect_filled(area, 8, ui.style().interact(&response).bg_fill.gamma_multiply(0.75));
        let title = painter.text(
            area.min + vec2(10.0, 7.0),
            egui::Align2::LEFT_TOP,
            &self.title,
            FontId::proportional(15.0),
            egui::Color32::WHITE,
        );
        let about = painter.layout(self.about.clone(), FontId::proportional(12.0), theme::FAINT_INK, width - 20.0);
        painter.galley(title.left_bottom() + vec2(0.0, 3.0), about, theme::FAINT_INK);
        response.clicked()
    }
}

impl Dialogs {
    pub(super) fn gallery(&mut self, editor: &mut Editor, ui: &mut Ui, height: f32) {
        ui.horizontal_wrapped(|ui| {
            let bodies = &mut self.gallery.bodies;
            let mut fitted = bodies.is_none();
            ui.checkbox(&mut fitted, "Fit large scenes to this computer");
            *bodies = (!fitted).then(|| bodies.unwrap_or(200_000));
            if let Some(bodies) = bodies {
                ui.add(
                    Slider::new(bodies, 5000..=50_000_000)
                        .logarithmic(true)
                        .custom_formatter(|count, _| grouped(count as u64))
                        .text("Bodies"),
                );
            }
        });
        let cards = self.gallery.cards.clone();
        ScrollArea::vertical().max_height(height - 40.0).min_scrolled_height(height - 40.0).show(ui, |ui| {
            let columns = (ui.available_width() / 235.0).floor().max(1.0);
            let width = (ui.available_width() - 12.0) / columns - 6.0;
            if !self.unsaved.is_empty() {
                ui.label(RichText::new("Unsaved work").color(theme::ACCENT));
                self.unsaved_list(editor, ui);
            }
            for shelf in [4, 3, 0, 1, 2] {
                ui.label(RichText::new(SHELVES[shelf]).color(theme::ACCENT));
                let on_shelf: Vec<&Card> = cards.iter().filter(|card| card.shelf == shelf).collect();
                for row in on_shelf.chunks(columns as usize) {
                    ui.horizontal(|ui| {
                        row.iter()
                            .filter(|card| card.clicked(ui, width))
                            .last()
                            .map(|card| self.pick(editor, card.pick))
                    });
                }
            }
        });
    }

    fn pick(&mut self, editor: &mut Editor, pick: Pick) {
        editor.stop();
        (self.open, self.opened) = (None, Some(Opened::Scene));
        match pick {
            Pick::Scene(name) => self.open(editor, name.into(), self.gallery.bodies),
            Pick::Artillery => self.opened = Some(Opened::Artillery),
            Pick::Challenge => editor.link.call(Session::begin_challenge),
            Pick::Empty(units) => editor.link.call(move |session| session.begin(empty_scene(units), None)),
        }
    }
}
