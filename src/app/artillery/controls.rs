//! The artillery game's bars: setting up, aiming, and the score.

use super::field::{TEAM_NAMES, team_colour};
use super::{Artillery, Phase, TEAMS};
use crate::app::dialogs::Dialog;
use crate::app::panels::choice;
use crate::app::{Editor, theme};
use crate::games::artillery::{Aim, LEVELS, Order, Outcome, Player, STATIONS, Scenario, Tally};
use crate::gpu::Gpu;
use crate::model::Choice;
use crate::model::Result;
use egui::{Button, Key, Modifiers, Panel, RichText, ScrollArea, Slider, Ui};

fn scenario_name(scenario: Scenario) -> String {
    let word = scenario.word().replace('-', " ");
    word[..1].to_uppercase() + &word[1..]
}

impl Artillery {
    pub(super) fn controls(&mut self, editor: &mut Editor, ui: &mut Ui, gpu: &Gpu, has_keys: bool) -> Result<()> {
        let bar = |panel: Panel| panel.frame(theme::panel()).show_separator_line(false).resizable(false);
        bar(Panel::top("score")).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                if ui.button("Scenes").on_hover_text("Key: G").clicked()
                    || (has_keys && ui.input(|input| input.key_pressed(Key::G)))
                {
                    editor.wanted_dialog = Some(Dialog::Gallery);
                }
                if ui.button("Players").clicked() {
                    self.phase = Phase::Setup;
                }
                ui.add_enabled_ui(crate::audio::IS_BUILT_IN, |ui| ui.toggle_value(&mut editor.feedback.muted, "Mute"));
                ui.separator();
                self.score(ui);
            })
        });
        let deals = match self.phase {
            Phase::Setup => {
                bar(Panel::left("players"))
                    .exact_size(270.0)
                    .show(ui, |ui| ScrollArea::vertical().show(ui, |ui| self.setup(ui)).inner)
                    .inner
            }
            _ => {
                bar(Panel::bottom("aim"))
                    .show(ui, |ui| ui.horizontal_wrapped(|ui| self.orders(ui, has_keys)).inner)
                    .inner
            }
        };
        if deals { self.deal(gpu) } else { Ok(()) }
    }
    fn score(&self, ui: &mut Ui) {
        for team in (0..TEAMS).filter(|&team| self.players.iter().any(|player| player.team == team)) {
            ui.colored_label(team_colour(team), format!("{} {}", TEAM_NAMES[team], self.tally.wins[team]));
        }
        ui.weak(format!(
            "Draws {}  ·  Turn {}",
            self.tally.draws,
            self.volleys.len() + usize::from(matches!(self.phase, Phase::Aiming))
        ));
    }

    /// Says whether a new map is needed.
    fn setup(&mut self, ui: &mut Ui) -> bool {
        let before = (self.scenario, self.players.clone(), self.seed);
        ui.heading("Artillery");
        ui.weak("Everyone fires at once, and gravity bends the shots. The last team standing wins.");
        let has_sides = self.players.iter().any(|player| player.team != self.players[0].team);
        let starts = ui
            .add_enabled(has_sides, Button::new("Start").selected(true))
            .on_disabled_hover_text("A game needs two teams")
            .clicked();
        ui.separator();
        ui.horizontal(|ui| {
            choice(ui, "Scenario", &mut self.scenario, Scenario::all(), scenario_name);
            self.seed = self.seed.wrapping_add(ui.button("Another map").clicked().into());
        });
        let mut count = self.players.len();
        ui.add(Slider::new(&mut count, STATIONS).text("Stations"));
        self.players.truncate(count);
        self.players.extend((self.players.len()..count).map(|index| Player { team: index % TEAMS, level: Some(3) }));
        for (index, player) in self.players.iter_mut().enumerate() {
            ui.horizontal(|ui| {
                let who = |level: Option<u8>| level.map_or("Person".to_owned(), |level| format!("Bot, level {level}"));
                choice(
                    ui,
                    &format!("Player {}", index + 1),
                    &mut player.level,
                    [None].into_iter().chain(LEVELS.map(Some)),
                    who,
                );
                choice(ui, &format!("Team {}", index + 1), &mut player.team, 0..TEAMS, |team| {
                    TEAM_NAMES[team].to_owned()
                });
            });
        }
        if before.1 != self.players {
            self.tally = Tally::new(TEAMS);
        }
        if starts {
            self.seed = self.seed.wrapping_add((!self.volleys.is_empty()).into());
            self.phase = Phase::Aiming;
        }
        let has_sides = self.players.iter().any(|player| player.team != self.players[0].team);
        has_sides && (starts || before != (self.scenario, self.players.clone(), self.seed))
    }

    /// Says whether a new map is needed.
    fn orders(&mut self, ui: &mut Ui, has_keys: bool) -> bool {
        let has_keys = has_keys && !ui.ctx().egui_wants_keyboard_input();
        let pressed = |ui: &Ui, key: Key| has_keys && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let (people, outcome) = (self.people(), self.game.as_ref().and_then(|(game, _)| game.outcome()));
        if let (Phase::Over, Some(outcome)) = (&self.phase, outcome) {
            ui.label(match outcome {
                Outcome::Won { team } => {
                    RichText::new(format!("{} wins", TEAM_NAMES[team])).color(team_colour(team)).heading()
                }
                Outcome::Draw => RichText::new("A draw").heading(),
            });
            let again = ui.button("Next game").on_hover_text("Key: Space").clicked() || pressed(ui, Key::Space);
            (self.seed, self.phase) =
                if again { (self.seed.wrapping_add(1), Phase::Aiming) } else { (self.seed, Phase::Over) };
            return again;
        }
        self.aiming =
            people.iter().copied().find(|&person| person >= self.aiming).or(people.first().copied()).unwrap_or(0);
        let (is_aiming, later) =
            (matches!(self.phase, Phase::Aiming), people.iter().copied().find(|&person| person > self.aiming));
        let Some(station) =
            self.game.as_mut().filter(|_| !people.is_empty()).map(|(game, _)| &mut game.stations[self.aiming])
        else {
            ui.weak("The computers play on.");
            return false;
        };
        if !is_aiming {
            ui.disable();
        }
        ui.colored_label(team_colour(station.player.team), format!("Station {}", self.aiming + 1));
        let mut aim = if let Order::Fire(aim) = station.order { aim } else { Aim { angle: 90.0, power: 0.5 } };
        let notch = if ui.input(|input| input.modifiers.shift) { 0.1 } else { 1.0 } * f64::from(is_aiming);
        let axis = |ui: &Ui, up: Key, down: Key| notch * (f64::from(pressed(ui, up)) - f64::from(pressed(ui, down)));
        aim.angle = (aim.angle + axis(ui, Key::ArrowLeft, Key::ArrowRight)).rem_euclid(360.0);
        let mut percent = 100.0 * aim.power + axis(ui, Key::ArrowUp, Key::ArrowDown);
        ui.spacing_mut().slider_width = (ui.available_width() * 0.16).max(70.0);
        ui.add(Slider::new(&mut aim.angle, 0.0..=360.0).suffix("°").fixed_decimals(1).text("Angle"))
            .on_hover_text("Keys: Left and Right; finer with Shift");
        ui.add(Slider::new(&mut percent, 0.0..=100.0).suffix("%").fixed_decimals(1).text("Power"))
            .on_hover_text("Keys: Up and Down; finer with Shift");
        let fires = ui
            .add(Button::new(if later.is_some() { "Ready" } else { "Fire" }).selected(is_aiming))
            .on_hover_text("Key: Space")
            .clicked()
            || pressed(ui, Key::Space);
        let jumps = ui.button("Hyperspace").on_hover_text("Key: H. Jump to a random place instead of firing").clicked()
            || pressed(ui, Key::H);
        if is_aiming {
            station.order = if jumps { Order::Hyperspace } else { Order::Fire(Aim { power: percent / 100.0, ..aim }) };
        }
        if is_aiming && (fires || jumps) {
            self.aiming = later.unwrap_or(0);
            later.is_none().then(|| self.fire());
        }
        false
    }
}
