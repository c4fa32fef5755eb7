//! Computer players. From level 3 they try shots, remember the best, and refine it from turn to turn.

use super::{Aim, End, Flight, Game, Order, Precision, STATION_RADIUS, fly};
use crate::model::Result;
use glam::DVec2;
use rand::Rng;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

/// For levels 3, 4 and 5: rounds of trials in a turn, shots in each, and how finely and long they are flown.
const EFFORTS: [(usize, usize, Precision); 3] = [
    (1, 6, Precision::Trial { dt: 0.03, span: 7.0 }),
    (2, 7, Precision::Trial { dt: 0.02, span: 10.0 }),
    (2, 16, Precision::Trial { dt: 0.0125, span: 14.0 }),
];
/// From this level, bots choose their targets with care, and jump from danger.
const WILY: u8 = 4;

#[derive(Clone, Copy, Debug)]
struct Memory {
    from: DVec2,
    target: DVec2,
    aim: Aim,
    miss: f64,
}

#[derive(Clone, Debug)]
pub struct Bot {
    level: u8,
    random: Pcg64,
    memory: Option<Memory>,
    /// How near the enemy came in the turn before last.
    earlier_threat: f64,
}

impl Bot {
    pub fn new(level: u8, random: Pcg64) -> Self {
        Self { level, random, memory: None, earlier_threat: f64::INFINITY }
    }

    /// How near it expects its last shot to come.
    pub fn expected_miss(&self) -> Option<f64> {
        self.memory.map(|memory| memory.miss)
    }

    pub fn decide(&mut self, game: &Game, own: usize) -> Result<Order> {
        let from = game.stations[own].position;
        let Some(target) = self.target(game, own).map(|index| game.stations[index].position) else {
            return Ok(Order::Hyperspace);
        };
        let straight = (target - from).to_angle().to_degrees();
        let aim = match self.level {
            1 => self.any_aim(),
            2 => Aim { angle: straight, power: self.random.random_range(0.5..1.0) },
            _ => self.search(game, own, target, straight)?,
        };
        let threat = game.stations[own].threat.map_or(f64::INFINITY, |(miss, _)| miss);
        let closing_in = threat < 2.5 * STATION_RADIUS && threat < std::mem::replace(&mut self.earlier_threat, threat);
        let about_to_win = self.expected_miss().is_some_and(|miss| miss < STATION_RADIUS);
        Ok(match self.level >= WILY && closing_in && !about_to_win {
            true => Order::Hyperspace,
            false => Order::Fire(Aim { angle: aim.angle.rem_euclid(360.0), ..aim }),
        })
    }

    /// Wily teammates take turns to choose, so that no two share a target while another is free.
    fn target(&self, game: &Game, own: usize) -> Option<usize> {
        let stations = &game.stations;
        let team = game.stations[own].player.team;
        let living = || (0..stations.len()).filter(|&index| stations[index].alive);
        let enemies: Vec<usize> = living().filter(|&index| stations[index].player.team != team).collect();
        if self.level < WILY {
            return enemies.get(own % enemies.len().max(1)).copied();
        }
        let mut free = enemies.clone();
        for mate in
            living().filter(|&mate| stations[mate].player.team == team && stations[mate].player.level >= Some(WILY))
        {
            let is_dangerous = |enemy: usize| stations[mate].threat.is_some_and(|(miss, by)| by == enemy && miss < 1.0);
            let cost = |&enemy: &usize| {
                stations[enemy].position.distance(stations[mate].position) * if is_dangerous(enemy) { 0.3 } else { 1.0 }
            };
            let chosen = free.iter().copied().min_by(|a, b| cost(a).total_cmp(&cost(b)));
            if mate == own {
                return chosen;
            }
            free.retain(|&enemy| Some(enemy) != chosen);
            if free.is_empty() {
                free.clone_from(&enemies);
            }
        }
        None
    }

    fn any_aim(&mut self) -> Aim {
        Aim { angle: self.random.random_range(0.0..360.0), power: self.random.random() }
    }

    /// A change to `aim` that would move a shot by about `reach` across the field.
    fn nudged(&mut self, aim: Aim, reach: f64) -> Aim {
        let scale = reach * self.random.random_range(-2.0..0.5_f64).exp();
        let [turn, boost]: [f64; 2] = [(); 2].map(|()| scale * self.random.sample::<f64, _>(StandardNormal));
        Aim { angle: aim.angle + 6.0 * turn, power: (aim.power + 0.05 * boost).clamp(0.0, 1.0) }
    }

    fn search(&mut self, game: &Game, own: usize, target: DVec2, straight: f64) -> Result<Aim> {
        let from = game.stations[own].position;
        let team = game.stations[own].player.team;
        let (rounds, trials, precision) = EFFORTS[usize::from(self.level) - 3];
        let mut best = self.memory.filter(|memory| (memory.from, memory.target) == (from, target));
        // It should have hit, and the target lives: the trial was too rough, so look near it.
        best = best.map(|best| Memory { miss: best.miss.max(1.5 * STATION_RADIUS), ..best });
        let miss = |flight: &Flight| match flight.end {
            End::Station(struck) if game.stations[struck].player.team == team => f64::INFINITY,
            End::Station(_) => flight.miss(target).min(0.9 * STATION_RADIUS),
            _ => flight.miss(target),
        };
        let last_fired = best.map(|best| best.aim);
        let mut newest = None::<(f64, Aim)>;
        for _ in 0..rounds {
            let trial = |index: usize| match best {
                Some(best) if !index.is_multiple_of(3) => self.nudged(best.aim, best.miss.min(4.0)),
                _ if index.is_multiple_of(2) => self.nudged(Aim { angle: straight, power: 0.7 }, 9.0),
                _ => self.any_aim(),
            };
            let shots: Vec<(usize, Aim)> = (0..trials).map(trial).map(|aim| (own, aim)).collect();
            for (flight, &(_, aim)) in fly(&game.map, &game.targets(), &shots, precision)?.iter().zip(&shots) {
                newest = newest.filter(|(least, _)| *least <= miss(flight)).or(Some((miss(flight), aim)));
                best = best.filter(|best| best.miss <= miss(flight)).or(Some(Memory {
                    from,
                    target,
                    aim,
                    miss: miss(flight),
                }));
            }
        }
        self.memory = best;
        // A shot that has missed once would miss again.
        let untried = best.map(|best| best.aim).filter(|&aim| Some(aim) != last_fired);
        Ok(untried.or(newest.map(|(_, aim)| aim)).unwrap_or(Aim { angle: straight, power: 1.0 }))
    }
}
