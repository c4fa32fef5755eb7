//! Shots, flown as tracers by the simulation. The rules add stations, wormholes and a time limit.

use super::{Map, STATION_RADIUS};
use crate::model::{Backend, Body, BodyId, Edit, Result};
use crate::simulation::Simulation;
use glam::DVec2;

/// The speed of a shot at no power and at full power.
const SPEEDS: [f64; 2] = [0.4, 5.0];
/// A shot that has hit nothing by then is spent.
const LIFE: f64 = 14.0;
/// Between the points of a real shot's path.
const INTERVAL: f64 = 0.025;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    /// Degrees anticlockwise from the right.
    pub angle: f64,
    /// From 0 to 1.
    pub power: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    /// The real thing.
    Exact,
    /// A bot's guess: fixed steps of `dt`, for `span`.
    Trial { dt: f64, span: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Station(usize),
    Planet,
    Spent,
}

#[derive(Clone, Debug)]
pub struct Flight {
    pub owner: usize,
    /// Times and places. Each pass through a wormhole starts a new leg.
    pub legs: Vec<Vec<(f64, DVec2)>>,
    pub end: End,
}

fn nearest_on(from: DVec2, to: DVec2, point: DVec2) -> DVec2 {
    from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to).max(1e-30)).clamp(0.0, 1.0))
}

impl Flight {
    pub fn last(&self) -> (f64, DVec2) {
        self.legs.iter().flatten().next_back().copied().unwrap_or_default()
    }

    /// How near the shot came to `point`.
    pub fn miss(&self, point: DVec2) -> f64 {
        let pieces = self.legs.iter().flat_map(|leg| leg.windows(2));
        pieces.map(|piece| nearest_on(piece[0].1, piece[1].1, point).distance(point)).fold(f64::INFINITY, f64::min)
    }

    fn reach(&mut self, time: f64, place: DVec2) {
        self.legs.last_mut().into_iter().for_each(|leg| leg.push((time, place)));
    }

    /// Takes the shot on to `place`, or with `None` into a planet. Gives what must be done to its body.
    fn go_on(
        &mut self,
        id: BodyId,
        time: f64,
        place: Option<DVec2>,
        map: &Map,
        stations: &[Option<DVec2>],
    ) -> Option<Edit> {
        let from = self.last().1;
        let Some(to) = place else {
            let surfaces = map.planets.iter().map(|planet| {
                let centre = planet.position.truncate();
                centre + (from - centre).normalize_or_zero() * planet.radius
            });
            self.reach(time, surfaces.min_by(|a, b| a.distance(from).total_cmp(&b.distance(from))).unwrap_or(from));
            self.end = End::Planet;
            return None;
        };
        let crosses = |centre: DVec2, radius: f64| nearest_on(from, to, centre).distance(centre) < radius;
        let struck = stations
            .iter()
            .enumerate()
            .find_map(|(index, &centre)| Some((index, centre.filter(|&centre| crosses(centre, STATION_RADIUS))?)));
        if let Some((index, centre)) = struck {
            self.reach(time, nearest_on(from, to, centre));
            self.end = End::Station(index);
            return Some(Edit::Remove(vec![id]));
        }
        self.reach(time, to);
        let mut mouths = map.wormholes.iter().flat_map(|&[first, second]| [(first, second), (second, first)]);
        let (entry, exit) = mouths
            .find(|(mouth, _)| from.distance(mouth.centre) >= mouth.radius && crosses(mouth.centre, mouth.radius))?;
        let shift = exit.centre - entry.centre;
        self.legs.push(vec![(time, to + shift)]);
        Some(Edit::Shift { ids: vec![id], position: shift.extend(0.0), velocity: glam::DVec3::ZERO })
    }
}

/// Flies each shot from the station with its index. `stations` has `None` for the dead.
pub fn fly(map: &Map, stations: &[Option<DVec2>], shots: &[(usize, Aim)], precision: Precision) -> Result<Vec<Flight>> {
    let mut state = map.state();
    let mut flights = Vec::new();
    let mut flying = Vec::new();
    for &(owner, aim) in shots {
        let heading = DVec2::from_angle(aim.angle.to_radians());
        let start = stations[owner].unwrap_or_default() + heading * (1.03 * STATION_RADIUS);
        let speed = SPEEDS[0] + (SPEEDS[1] - SPEEDS[0]) * aim.power.clamp(0.0, 1.0);
        flying.push((
            flights.len(),
            state.bodies.push(Body::new(0.0).at(start.extend(0.0)).moving((heading * speed).extend(0.0))),
        ));
        flights.push(Flight { owner, legs: vec![vec![(0.0, start)]], end: End::Spent });
    }
    let (interval, life) = match precision {
        Precision::Exact => (INTERVAL, LIFE),
        Precision::Trial { dt, span } => (*state.settings.dt.insert(dt) * 3.0, span.min(LIFE)),
    };
    let mut simulation = Simulation::new(state, Backend::Cpu)?;
    for time in (1..).map(|sample| f64::from(sample) * interval).take_while(|&time| time <= life) {
        if flying.is_empty() {
            break;
        }
        simulation.run_until(time)?;
        let bodies = &simulation.state()?.bodies;
        let place = |id: BodyId| bodies.slot(id).map(|slot| bodies.position[slot].truncate());
        let edits: Vec<Edit> =
            flying.iter().filter_map(|&(index, id)| flights[index].go_on(id, time, place(id), map, stations)).collect();
        flying.retain(|&(index, _)| flights[index].end == End::Spent);
        if !edits.is_empty() {
            simulation.edit(edits)?;
        }
    }
    Ok(flights)
}
