//! The artillery game on screen: its phases, and the turn that is worked out on another thread.

mod controls;
mod field;

use super::Editor;
use crate::audio::{Sound, Timbre};
use crate::film::SimulationView;
use crate::games::artillery::{End, Flight, Game, HALF_FIELD, Layout, Player, Scenario, Tally};
use crate::gpu::Gpu;
use crate::model::{Backend, Camera, Result};
use crate::platform::{SystemTime, Thread};
use crate::render::{FrameData, Shot};
use crate::simulation::Simulation;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

/// Seconds of flight for each real one. Late shots are hurried along.
const PACE: f64 = 1.6;
const TEAMS: usize = 6;

enum Phase {
    Setup,
    Aiming,
    Thinking(Receiver<Result<(Game, Vec<Flight>)>>),
    /// With the game as it will be, and the time flown.
    Flying(Box<Game>, f64),
    Over,
}

pub struct Artillery {
    layout: Layout,
    players: Vec<Player>,
    seed: u64,
    tally: Tally,
    phase: Phase,
    game: Option<(Game, FrameData)>,
    /// The person who is aiming.
    aiming: usize,
    /// The shots of each turn so far.
    volleys: Vec<Vec<Flight>>,
    shot: Shot,
}

impl Artillery {
    pub fn new(scenario: Scenario, seed: Option<u64>) -> Self {
        let clock = || SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64);
        Self {
            layout: scenario.into(),
            players: vec![Player { team: 0, level: None }, Player { team: 1, level: Some(3) }],
            seed: seed.unwrap_or_else(clock),
            tally: Tally::new(TEAMS),
            phase: Phase::Setup,
            game: None,
            aiming: 0,
            volleys: Vec::new(),
            shot: Shot::new(glam::UVec2::ONE, Camera::framing(glam::DVec3::ZERO, 1.0), 0.0),
        }
    }

    pub fn picture(&self) -> Option<(&FrameData, Shot)> {
        self.game.as_ref().map(|(_, frame_data)| (frame_data, self.shot))
    }

    fn deal(&mut self, gpu: &Gpu) -> Result<()> {
        let game = Game::new(self.layout, &self.players, self.seed)?;
        let (frame_data, _) =
            SimulationView::new(Simulation::new(game.map.state(), Backend::Cpu)?, gpu)?.present(&[])?;
        (self.game, self.volleys, self.aiming) = (Some((game, frame_data)), Vec::new(), 0);
        Ok(())
    }

    /// The living stations that people play.
    fn people(&self) -> Vec<usize> {
        let stations = self.game.iter().flat_map(|(game, _)| game.stations.iter().enumerate());
        stations.filter(|(_, station)| station.alive && station.bot.is_none()).map(|(index, _)| index).collect()
    }

    fn fire(&mut self) {
        let Some(mut game) = self.game.as_ref().map(|(game, _)| game.clone()) else { return };
        let (sender, turn) = channel();
        Thread::spawn(move || drop(sender.send(game.play_turn().map(|flights| (game, flights)))));
        self.phase = Phase::Thinking(turn);
    }

    /// Moves on by `seconds`, and gives the sounds on the way.
    fn advance(&mut self, seconds: f64) -> Result<Vec<Sound>> {
        let mut sounds = Vec::new();
        self.phase = match std::mem::replace(&mut self.phase, Phase::Aiming) {
            Phase::Thinking(turn) => 'thought: {
                let (after, flights) = match turn.try_recv() {
                    Err(TryRecvError::Empty) => break 'thought Phase::Thinking(turn),
                    played => played.map_err(|_| crate::model::Error::input("artillery", "the turn failed"))??,
                };
                // Those who jumped have moved by the time that the shots fly.
                let stations = self.game.iter_mut().flat_map(|(game, _)| &mut game.stations);
                stations
                    .zip(&after.stations)
                    .for_each(|(before, after)| (before.position, before.order) = (after.position, after.order));
                sounds.push(Sound { timbre: Timbre::Shot, loudness: 0.5, pitch: 900.0 });
                self.volleys.push(flights);
                Phase::Flying(Box::new(after), 0.0)
            }
            Phase::Flying(after, flown) => {
                let now = flown + seconds * PACE * (flown / 4.0).max(1.0);
                let flights = self.volleys.last().map_or(&[][..], Vec::as_slice);
                let landed =
                    flights.iter().filter(|flight| flight.end != End::Spent && (flown..now).contains(&flight.last().0));
                sounds.extend(landed.map(|flight| match flight.end {
                    End::Station(_) => Sound { timbre: Timbre::Explosion, loudness: 1.0, pitch: 80.0 },
                    _ => Sound { timbre: Timbre::Explosion, loudness: 0.3, pitch: 200.0 },
                }));
                match flights.iter().all(|flight| now > flight.last().0 + field::BLAST_TIME) {
                    true => self.land(*after),
                    false => Phase::Flying(after, now),
                }
            }
            other => other,
        };
        if matches!(self.phase, Phase::Aiming) && self.people().is_empty() {
            self.fire();
        }
        Ok(sounds)
    }

    fn land(&mut self, after: Game) -> Phase {
        let outcome = after.outcome().inspect(|&outcome| self.tally.add(outcome));
        self.game = self.game.take().map(|(_, frame_data)| (after, frame_data));
        if outcome.is_some() { Phase::Over } else { Phase::Aiming }
    }

    /// Fits the field into `area`, which is in points.
    fn aim_camera(&mut self, window: Shot, area: egui::Rect) {
        let pixels = f64::from(window.point);
        let middle = area.center();
        let scale =
            (f64::from(area.width()) / HALF_FIELD.x).min(f64::from(area.height()) / HALF_FIELD.y) * 0.5 * pixels;
        let offset =
            (0.5 * window.size.as_dvec2() - glam::DVec2::new(middle.x.into(), middle.y.into()) * pixels) / scale;
        let distance = 0.5 * f64::from(window.size.min_element()) / scale / Camera::HALF_VIEW;
        let camera = Camera::overhead(glam::DVec3::new(offset.x, -offset.y, 0.0), distance);
        self.shot = Shot { camera, shift: glam::Vec2::ZERO, ..window };
    }
    pub(super) fn ui(&mut self, editor: &mut Editor, ui: &mut egui::Ui, gpu: &Gpu, has_keys: bool, seconds: f64) {
        let dealt = if self.game.is_none() { self.deal(gpu) } else { Ok(()) };
        match dealt
            .and_then(|()| self.controls(editor, ui, gpu, has_keys))
            .and_then(|()| self.advance(seconds.min(0.1)))
        {
            Ok(sounds) => sounds.into_iter().for_each(|sound| editor.feedback.sound(sound)),
            Err(error) => editor.feedback.say(error.to_string(), true),
        }
        self.aim_camera(editor.view.still(), ui.available_rect_before_wrap());
        self.field(ui);
        if matches!(self.phase, Phase::Thinking(_) | Phase::Flying(..)) {
            ui.ctx().request_repaint();
        }
    }
}
