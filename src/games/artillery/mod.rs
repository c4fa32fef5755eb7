//! Gravity artillery: stations among fixed planets all fire at once, until one team is left.

mod bot;
mod flight;
mod map;

pub use bot::Bot;
pub use flight::{Aim, End, Flight, Precision, fly};
#[cfg(test)]
pub use map::Disc;
#[cfg(feature = "window")]
pub use map::HALF_FIELD;
pub use map::{Layout, Map, STATION_RADIUS, Scenario};

use crate::model::{Error, Result};
use glam::DVec2;
use rand::SeedableRng;
use rand_pcg::Pcg64;
#[cfg(command_line)]
use rayon::prelude::*;
use serde::Serialize;

pub const STATIONS: std::ops::RangeInclusive<usize> = 2..=12;
pub const LEVELS: std::ops::RangeInclusive<u8> = 1..=5;
/// A game between computers is a draw after this many turns.
pub const MOST_TURNS: u32 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Player {
    pub team: usize,
    /// A bot's level, or `None` for a person.
    pub level: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Fire(Aim),
    /// Jumps to a random free place, before the shots fly.
    Hyperspace,
}

#[derive(Clone, Debug)]
pub struct Station {
    pub player: Player,
    pub position: DVec2,
    pub alive: bool,
    /// A person sets this, and a bot does when the turn is played.
    pub order: Order,
    /// How near the enemy's last shots came, and whose was nearest.
    pub threat: Option<(f64, usize)>,
    pub bot: Option<Bot>,
}

#[derive(Clone, Debug)]
pub struct Game {
    pub map: Map,
    pub stations: Vec<Station>,
    pub turns: u32,
    random: Pcg64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Won { team: usize },
    Draw,
}

impl Game {
    pub fn new(layout: impl Into<Layout>, players: &[Player], seed: u64) -> Result<Self> {
        if !STATIONS.contains(&players.len()) || players.iter().all(|player| player.team == players[0].team) {
            return Err(Error::input("artillery", "a game needs 2 to 12 stations, in two teams or more"));
        }
        if players.iter().filter_map(|player| player.level).any(|level| !LEVELS.contains(&level)) {
            return Err(Error::input("artillery", "a bot's level is from 1 to 5"));
        }
        let mut random = Pcg64::seed_from_u64(seed);
        let (map, places) = Map::generate(layout, players.len(), &mut random);
        let station = |(&player, position): (&Player, DVec2)| Station {
            player,
            position,
            alive: true,
            order: Order::Fire(Aim { angle: (-position).to_angle().to_degrees().rem_euclid(360.0), power: 0.5 }),
            threat: None,
            bot: player.level.map(|level| Bot::new(level, Pcg64::from_rng(&mut random))),
        };
        let stations = players.iter().zip(places).map(station).collect();
        Ok(Self { map, stations, turns: 0, random })
    }

    pub fn outcome(&self) -> Option<Outcome> {
        let mut living = self.stations.iter().filter(|station| station.alive);
        let stalled = self.turns >= MOST_TURNS && living.clone().all(|station| station.bot.is_some());
        match living.next().map(|station| station.player.team) {
            Some(team) if living.all(|station| station.player.team == team) => Some(Outcome::Won { team }),
            Some(_) if !stalled => None,
            _ => Some(Outcome::Draw),
        }
    }

    /// The places of the stations that a shot can hit.
    pub fn targets(&self) -> Vec<Option<DVec2>> {
        self.stations.iter().map(|station| station.alive.then_some(station.position)).collect()
    }

    /// Bots think, every order is carried out, and the stations that were hit die. Gives the shots.
    pub fn play_turn(&mut self) -> Result<Vec<Flight>> {
        let seen = self.clone();
        self.stations.iter_mut().enumerate().filter(|(_, station)| station.alive).try_for_each(
            |(index, station)| {
                station.bot.iter_mut().try_for_each(|bot| bot.decide(&seen, index).map(|order| station.order = order))
            },
        )?;
        let mut shots = Vec::new();
        for index in (0..self.stations.len()).filter(|&index| seen.stations[index].alive) {
            match self.stations[index].order {
                Order::Fire(aim) => shots.push((index, aim)),
                Order::Hyperspace => {
                    let taken: Vec<DVec2> = self.targets().into_iter().flatten().collect();
                    let place = self.map.free_place(&taken, &mut self.random);
                    self.stations[index].position = place.unwrap_or(self.stations[index].position);
                }
            }
        }
        let flights = fly(&self.map, &self.targets(), &shots, Precision::Exact)?;
        for (index, station) in self.stations.iter_mut().enumerate() {
            let hostile =
                flights.iter().filter(|flight| seen.stations[flight.owner].player.team != station.player.team);
            station.threat =
                hostile.map(|flight| (flight.miss(station.position), flight.owner)).min_by(|a, b| a.0.total_cmp(&b.0));
            station.alive &= flights.iter().all(|flight| flight.end != End::Station(index));
        }
        self.turns += 1;
        Ok(flights)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// For each team.
    pub wins: Vec<u64>,
    pub draws: u64,
    pub shots: u64,
}

impl Tally {
    pub fn new(teams: usize) -> Self {
        Self { wins: vec![0; teams], ..Self::default() }
    }

    pub fn add(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Won { team } => self.wins[team] += 1,
            Outcome::Draw => self.draws += 1,
        }
    }
}

/// Plays `games` between bots of these levels, each a team of its own. `played` is called after each.
#[cfg(command_line)]
pub fn tournament(levels: &[u8], scenario: Scenario, games: u64, seed: u64, played: impl Fn() + Sync) -> Result<Tally> {
    let players: Vec<Player> =
        levels.iter().enumerate().map(|(team, &level)| Player { team, level: Some(level) }).collect();
    let tally = std::sync::Mutex::new(Tally::new(levels.len()));
    (0..games).into_par_iter().try_for_each(|number| {
        let mut game = Game::new(scenario, &players, seed.wrapping_mul(1_000_003).wrapping_add(number))?;
        let mut shots = 0;
        while game.outcome().is_none() {
            shots += game.play_turn()?.len() as u64;
        }
        let mut tally = tally.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        tally.add(game.outcome().unwrap_or(Outcome::Draw));
        tally.shots += shots;
        played();
        Ok::<(), Error>(())
    })?;
    Ok(tally.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner))
}
