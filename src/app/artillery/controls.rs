//! The artillery game's bars: setting up, aiming, and the score.

use super::field::{TEAM_NAMES, team_colour};
use super::{Artillery, Phase, TEAMS};
use crate::app::dialogs::Dialog;
use crate::app::widgets::{choice, labelled};
use crate::app::{Editor, theme};
use crate::games::artillery::{Aim, LEVELS, Order, Outcome, Player, STATIONS, Scenario, Tally};
use crate::gpu::Gpu;
use crate::model::{Choice, Result, Skin};
use egui::{Button, Key, Modifiers, Panel, RichText, ScrollArea, Slider, Ui};

const MOST_PLANETS: usize = 32;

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
                let side = match theme::is_narrow(ui.ctx()) {
                    true => Panel::bottom("players").exact_size(0.55 * ui.available_height()),
                    false => Panel::left("players").exact_size(270.0),
                };
                bar(side)
                    .show(ui, |ui| ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.setup(ui)).inner)
                    .inner
            }
            Phase::Over => self.victory(ui, has_keys),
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
        let before = (self.layout, self.players.clone(), self.seed);
        ui.heading("Artillery");
        ui.weak("Everyone fires at once, and gravity bends the shots. The last team standing wins.");
        let has_sides = self.players.iter().any(|player| player.team != self.players[0].team);
        let starts = ui
            .add_enabled(has_sides, Button::new("Start").selected(true))
            .on_disabled_hover_text("A game needs two teams")
            .clicked();
        ui.separator();
        ui.horizontal(|ui| {
            choice(ui, "Scenario", &mut self.layout.scenario, Scenario::all(), scenario_name);
            self.seed = self.seed.wrapping_add(ui.button("Another map").clicked().into());
        });
        let mut count = self.players.len();
        let planets = self.game.as_ref().map_or(0, |(game, _)| {
            game.map.planets.iter().filter(|body| !matches!(body.look.skin, Some(Skin::Star | Skin::BlackHole))).count()
        });
        let mut planets = self.layout.planets.unwrap_or(planets);
        if labelled(ui, "Planets", Slider::new(&mut planets, 1..=MOST_PLANETS)).changed() {
            self.layout.planets = Some(planets);
        }
        labelled(ui, "Stations", Slider::new(&mut count, STATIONS));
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
        has_sides && (starts || before != (self.layout, self.players.clone(), self.seed))
    }

    /// The screen at the end of a game. Says whether a new map is needed.
    fn victory(&mut self, ui: &mut Ui, has_keys: bool) -> bool {
        let Some((game, _)) = &self.game else { return false };
        let (title, colour) = match game.outcome() {
            Some(Outcome::Won { team }) => (format!("{} wins!", TEAM_NAMES[team]), team_colour(team)),
            _ => ("A draw".to_owned(), theme::INK),
        };
        let turns = self.volleys.len();
        let left = game.stations.iter().filter(|station| station.alive).count();
        let mut again = has_keys && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Space));
        theme::banner(ui, &title, colour, |ui| {
            ui.label(format!("Turns played: {turns}.  Stations left: {left} of {}.", self.players.len()));
            ui.add_space(8.0);
            for team in (0..TEAMS).filter(|&team| self.players.iter().any(|player| player.team == team)) {
                ui.label(
                    RichText::new(format!("{}   {}", TEAM_NAMES[team], self.tally.wins[team]))
                        .size(20.0)
                        .color(team_colour(team)),
                );
            }
            ui.add_space(8.0);
            again |= ui
                .add_sized([180.0, 40.0], Button::new("Next game").selected(true))
                .on_hover_text("Key: Space")
                .clicked();
            if ui.add_sized([180.0, 40.0], Button::new("Change the players")).clicked() {
                self.phase = Phase::Setup;
            }
        });
        if again {
            (self.seed, self.phase) = (self.seed.wrapping_add(1), Phase::Aiming);
        }
        again
    }

    /// Says whether a new map is needed.
    fn orders(&mut self, ui: &mut Ui, has_keys: bool) -> bool {
        let has_keys = has_keys && !ui.ctx().egui_wants_keyboard_input();
        let pressed = |ui: &Ui, key: Key| has_keys && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let people = self.people();
        self.aiming =
            people.iter().copied().find(|&person| person >= self.aiming).or(people.first().copied()).unwrap_or(0);
        let is_aiming = matches!(self.phase, Phase::Aiming);
        let later = people.iter().copied().find(|&person| person > self.aiming);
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
        labelled(ui, "Angle", Slider::new(&mut aim.angle, 0.0..=360.0).suffix("°").fixed_decimals(1))
            .on_hover_text("Keys: Left and Right; finer with Shift");
        theme::is_narrow(ui.ctx()).then(|| ui.end_row());
        labelled(ui, "Power", Slider::new(&mut percent, 0.0..=100.0).suffix("%").fixed_decimals(1))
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
