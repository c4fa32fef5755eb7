//! The built-in scenes and the games.

use super::{Dialogs, Opened};
use crate::app::widgets::labelled;
use crate::app::{Editor, theme};
use crate::model::{Units, grouped};
use crate::sandbox::{Session, empty_scene};
use crate::scene::{Scene, built_in_names, thumbnail};
use egui::{
    Color32, ColorImage, CornerRadius, FontId, Rect, RichText, ScrollArea, Sense, Slider, TextureHandle, Ui, vec2,
};

const TEXT_HEIGHT: f32 = 74.0;
/// The first four follow the order of the scenes' themes.
const SHELVES: [&str; 5] = ["Galaxies and clusters", "Planets and stars", "Balls and boxes", "Games", "Start here"];
const FIRST_SHELF: usize = 4;
const BEST: [&str; 8] = [
    "antennae",
    "moon-impact",
    "solar-system",
    "empty-space",
    "planets",
    "black-hole-visit",
    "empty-deep-space",
    "artillery",
];

#[derive(Clone, Copy)]
enum Pick {
    Scene,
    Artillery,
    Challenge,
    Empty(Units),
}

struct Card {
    name: &'static str,
    shelf: usize,
    title: String,
    about: String,
    pick: Pick,
    /// Decoded when it is first seen.
    picture: Option<TextureHandle>,
}

pub struct Gallery {
    cards: Vec<Card>,
    /// `None` fits large scenes to the adapter.
    bodies: Option<u64>,
}

impl Gallery {
    pub fn new() -> Self {
        let card = |name, shelf, title: &str, about: &str, pick| {
            let shelf = if BEST.contains(&name) { FIRST_SHELF } else { shelf };
            Card { name, shelf, title: title.to_owned(), about: about.to_owned(), pick, picture: None }
        };
        let mut cards = vec![
            card(
                "artillery",
                3,
                "Artillery",
                "Fire shots that curve among planets, against friends or computers.",
                Pick::Artillery,
            ),
            card(
                "challenge",
                3,
                "Orbit challenge",
                "How many planets can you throw into orbit, with no collision or escape?",
                Pick::Challenge,
            ),
            card(
                "empty-space",
                1,
                "Empty space",
                "Build a solar system from real planets and stars, and smash it.",
                Pick::Empty(Units::Solar),
            ),
            card(
                "empty-deep-space",
                0,
                "Empty deep space",
                "Room for galaxies, to throw at each other.",
                Pick::Empty(Units::Galactic),
            ),
        ];
        let of_scene = |name| {
            Scene::load(name)
                .ok()
                .map(|scene| card(name, scene.theme() as usize, scene.title(), scene.description(), Pick::Scene))
        };
        cards.extend(built_in_names().into_iter().filter_map(of_scene));
        cards.sort_by_key(|card| BEST.iter().position(|&best| best == card.name));
        Self { cards, bodies: None }
    }
}

fn decoded(file: &[u8]) -> Option<ColorImage> {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut pixels).ok()?;
    Some(ColorImage::from_rgba_unmultiplied([frame.width as usize, frame.height as usize], &pixels))
}

impl Card {
    fn clicked(&mut self, ui: &mut Ui, width: f32) -> bool {
        let picture_size = vec2(width, (width * 9.0 / 16.0).round());
        let (area, response) = ui.allocate_exact_size(picture_size + vec2(0.0, TEXT_HEIGHT), Sense::click());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &self.title));
        if !ui.is_rect_visible(area) {
            return response.clicked();
        }
        if self.picture.is_none() {
            self.picture = thumbnail(self.name)
                .and_then(decoded)
                .map(|image| ui.ctx().load_texture(self.name, image, Default::default()));
        }
        let painter = ui.painter_at(area);
        let frame = Rect::from_min_size(area.min, picture_size);
        painter.rect_filled(area, 8, ui.style().interact(&response).bg_fill.gamma_multiply(0.75));
        if let Some(picture) = &self.picture {
            egui::Image::new(picture).corner_radius(CornerRadius { nw: 8, ne: 8, sw: 0, se: 0 }).paint_at(ui, frame);
        }
        let corner = frame.left_bottom() + vec2(10.0, 6.0);
        let title = painter.text(
            corner,
            egui::Align2::LEFT_TOP,
            &self.title,
            FontId::proportional((1.8 * (width - 20.0) / self.title.len() as f32).min(14.0)),
            Color32::WHITE,
        );
        let mut about = egui::text::LayoutJob::simple(
            self.about.clone(),
            FontId::proportional(12.0),
            theme::FAINT_INK,
            width - 20.0,
        );
        about.wrap.max_rows = 3;
        painter.galley(title.left_bottom() + vec2(0.0, 3.0), painter.layout_job(about), theme::FAINT_INK);
        response.clicked()
    }
}

impl Dialogs {
    pub(super) fn gallery(&mut self, editor: &mut Editor, ui: &mut Ui, height: f32) {
        let mut picked = None;
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            let columns = (ui.available_width() / 205.0).floor().max(2.0);
            let width = (ui.available_width() - 6.0) / columns - 6.0;
            if !self.unsaved.is_empty() {
                egui::CollapsingHeader::new(RichText::new("Unsaved work").color(theme::ACCENT))
                    .show(ui, |ui| self.unsaved_list(editor, ui));
            }
            for shelf in [FIRST_SHELF, 1, 0, 3, 2] {
                ui.label(RichText::new(SHELVES[shelf]).color(theme::ACCENT));
                let mut on_shelf: Vec<&mut Card> =
                    self.gallery.cards.iter_mut().filter(|card| card.shelf == shelf).collect();
                for row in on_shelf.chunks_mut(columns as usize) {
                    ui.horizontal(|ui| {
                        row.iter_mut().for_each(|card| {
                            picked = card.clicked(ui, width).then_some((card.pick, card.name)).or(picked)
                        })
                    });
                }
            }
            let bodies = self.gallery.bodies;
            let mut fitted = self.gallery.bodies.is_none();
            ui.checkbox(&mut fitted, "Fit large scenes to this computer");
            self.gallery.bodies = (!fitted).then(|| bodies.unwrap_or(200_000));
            if let Some(bodies) = &mut self.gallery.bodies {
                labelled(
                    ui,
                    "Bodies",
                    Slider::new(bodies, 5000..=50_000_000)
                        .logarithmic(true)
                        .custom_formatter(|count, _| grouped(count as u64)),
                );
            }
        });
        let Some((pick, name)) = picked else { return };
        editor.stop();
        (self.open, self.opened) = (None, Some(Opened::Scene));
        match pick {
            Pick::Scene => self.open(editor, name.into(), self.gallery.bodies),
            Pick::Artillery => self.opened = Some(Opened::Artillery),
            Pick::Challenge => editor.link.call(Session::begin_challenge),
            Pick::Empty(units) => editor.link.call(move |session| session.begin(empty_scene(units), None)),
        }
    }
}
