//! What the window does when something happens: flashes, sounds and passing messages.

use super::sky::viewpoint::Viewpoint;
use super::theme::{self, WARNING};
use crate::audio::{Sound, Speaker};
use crate::model::{Collision, Impact};
use egui::{Align2, Color32, Painter, Pos2};
use std::time::Duration;

/// The flashes that show at once.
const MOST_FLASHES: usize = 48;
const FLASH_SECONDS: f64 = 0.9;

struct Toast {
    text: String,
    is_error: bool,
    until: f64,
}

pub struct Feedback {
    /// In seconds.
    pub now: f64,
    pub volume: f32,
    pub muted: bool,
    speaker: Speaker,
    /// Each with the second at which it began.
    flashes: Vec<(Collision, f64)>,
    toasts: Vec<Toast>,
}

impl Default for Feedback {
    fn default() -> Self {
        Self {
            now: 0.0,
            volume: 0.6,
            muted: false,
            speaker: Speaker::default(),
            flashes: Vec::new(),
            toasts: Vec::new(),
        }
    }
}

impl Feedback {
    pub(super) fn clear_flashes(&mut self) {
        self.flashes.clear();
    }

    pub(super) fn notice_collisions(&mut self, collisions: &[Collision], view_height: f64, speed: f64) {
        let sounds = collisions.iter().map(|collision| Sound::of(collision, view_height, speed));
        sounds
            .clone()
            .max_by(|a, b| a.loudness.total_cmp(&b.loudness))
            .into_iter()
            .for_each(|loudest| self.sound(loudest));
        // A gas or a cloud of debris would be all flashes, so among many collisions only large mergers show.
        let shows = |(collision, sound): &(&Collision, Sound)| {
            let is_seen = collision.radius > 0.01 * view_height;
            collisions.len() < 4 && sound.loudness > 0.25
                || (matches!(collision.impact, Impact::MergedInto(_)) && (is_seen || collisions.len() < 4))
        };
        self.flashes.extend(
            collisions.iter().zip(sounds).filter(shows).take(MOST_FLASHES).map(|(collision, _)| (*collision, self.now)),
        );
        self.flashes.drain(..self.flashes.len().saturating_sub(MOST_FLASHES));
    }

    pub(super) fn sound(&mut self, sound: Sound) {
        self.speaker.play(sound, if self.muted { 0.0 } else { self.volume });
    }

    pub(super) fn say(&mut self, text: String, is_error: bool) {
        self.toasts.retain(|toast| toast.text != text);
        self.toasts.push(Toast { text, is_error, until: self.now + if is_error { 12.0 } else { 5.0 } });
    }

    pub(super) fn paint_flashes(&mut self, painter: &Painter, view: &Viewpoint) {
        self.flashes.retain(|(_, began)| self.now - began < FLASH_SECONDS);
        for (collision, began) in &self.flashes {
            let Some((centre, scale)) = view.project(collision.place) else { continue };
            let size = (collision.radius as f32 * scale).clamp(2.0, 120.0);
            flash(painter, centre, 4.0 * size, ((self.now - began) / FLASH_SECONDS) as f32);
        }
    }

    pub(super) fn show_toasts(&mut self, context: &egui::Context) {
        self.toasts.retain(|toast| toast.until > self.now);
        let Some(soonest) = self.toasts.iter().map(|toast| toast.until).reduce(f64::min) else { return };
        context.request_repaint_after(Duration::from_secs_f64(soonest - self.now));
        let area = egui::Area::new(egui::Id::unique("toasts"))
            .order(egui::Order::Tooltip)
            .anchor(Align2::CENTER_BOTTOM, [0.0, -84.0]);
        area.interactable(false).show(context, |ui| {
            ui.set_width((context.content_rect().width() - 60.0).min(560.0));
            for toast in &self.toasts {
                let colour = if toast.is_error { WARNING } else { theme::INK };
                ui.vertical_centered(|ui| theme::card().show(ui, |ui| ui.colored_label(colour, &toast.text)));
            }
        });
    }
}

/// A burst of light, `age` of the way through its life.
pub fn flash(painter: &Painter, centre: Pos2, radius: f32, age: f32) {
    let reach = radius * (0.35 + age.sqrt());
    let strength = (1.0 - age).powi(2);
    const SPOKES: u32 = 32;
    let mut mesh = egui::Mesh::default();
    for (ring, (share, [red, green, blue])) in
        (0..).zip([(0.0, [255, 250, 235]), (0.18, [255, 215, 150]), (0.45, [110, 50, 15]), (1.0, [0; 3])])
    {
        for spoke in 0..SPOKES {
            let outward = egui::Vec2::angled(std::f32::consts::TAU * spoke as f32 / SPOKES as f32);
            mesh.colored_vertex(
                centre + outward * reach * share,
                Color32::from_rgb_additive(red, green, blue).gamma_multiply(strength),
            );
            let [own, next] = [spoke, (spoke + 1) % SPOKES].map(|spoke| ring * SPOKES + spoke);
            if ring > 0 {
                mesh.indices.extend([own, next, own - SPOKES, next, next - SPOKES, own - SPOKES]);
            }
        }
    }
    painter.add(mesh);
    painter.ctx().request_repaint();
}
