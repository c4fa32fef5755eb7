//! What the plots and the table show. Both cost about a step, so they are kept up at a pace that suits N.

use super::history::Chore;
use crate::model::{BodyId, Drift, Error, Result, State, Totals};
use crate::platform::Instant;
use crate::simulation::Simulation;
use std::sync::Arc;
use std::time::Duration;

const MOST_READINGS: usize = 600;
/// The table lists this many from the top of its order.
const MOST_ROWS: usize = 5000;

#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub time: f64,
    pub totals: Totals,
    /// Since the last edit.
    pub drift: Drift,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Name,
    Mass,
    Speed,
    Distance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sorting {
    pub column: Column,
    pub descending: bool,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub id: BodyId,
    pub name: String,
    pub mass: f64,
    pub speed: f64,
    /// From the centre of mass.
    pub distance: f64,
}

#[derive(Default)]
pub struct Monitor {
    pub readings: Arc<Vec<Reading>>,
    pub rows: Arc<Vec<Row>>,
    pub followed: Option<BodyId>,
    /// The body whose nearest neighbour is wanted, and that one's name and distance.
    pub watched: Option<BodyId>,
    pub neighbour: Option<(String, f64)>,
    sorting: Option<Sorting>,
    rows_time: Option<f64>,
    chore: Chore,
    /// Lost energy pauses a run once. The user may then play on.
    has_warned: bool,
    pub has_told_of_fragments: bool,
}

impl Monitor {
    /// The totals have been changed by hand.
    pub fn restart(&mut self) {
        *self = Self { sorting: self.sorting, followed: self.followed, watched: self.watched, ..Self::default() };
    }

    pub fn sort(&mut self, sorting: Option<Sorting>) {
        (self.sorting, self.rows_time, self.chore) = (sorting, None, Chore::default());
    }

    pub fn refresh_rows(&mut self) {
        self.sort(self.sorting);
    }

    /// A simulation that is `resting` has time to spare. It gives the cause if too much energy has just been lost.
    pub fn keep_up(&mut self, simulation: &mut Simulation, resting: bool) -> Result<Option<Error>> {
        let began = Instant::now();
        let mut loss = None;
        if !resting && !self.chore.is_due() {
            return Ok(None);
        }
        if self.readings.last().is_none_or(|last| last.time != simulation.time()) {
            let totals = simulation.totals()?;
            let readings = Arc::make_mut(&mut self.readings);
            let first = readings.first().map_or(totals, |first| first.totals);
            let drift = totals.drift_since(&first);
            loss = simulation.check_energy(&first, &totals).err().filter(|_| !self.has_warned);
            self.has_warned |= loss.is_some();
            readings.push(Reading { time: simulation.time(), totals, drift });
            if readings.len() > MOST_READINGS {
                *readings = readings.iter().copied().step_by(2).collect();
            }
        }
        if let Some(sorting) = self.sorting.filter(|_| self.rows_time != Some(simulation.time())) {
            (self.rows, self.rows_time) = (Arc::new(rows(simulation.state()?, sorting)), Some(simulation.time()));
        }
        self.neighbour = match self.watched {
            Some(id) => neighbour(simulation.state()?, id),
            None => None,
        };
        self.chore.done(began, Duration::from_millis(200), 25);
        Ok(loss)
    }
}

fn neighbour(state: &State, id: BodyId) -> Option<(String, f64)> {
    let bodies = &state.bodies;
    let own = state.bodies.slot(id)?;
    let gap = |slot: &usize| bodies.position[*slot].distance_squared(bodies.position[own]);
    let nearest = (0..bodies.len()).filter(|&slot| slot != own).min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
    Some((bodies.body(nearest).label(bodies.id[nearest]), gap(&nearest).sqrt()))
}

fn rows(state: &State, Sorting { column, descending }: Sorting) -> Vec<Row> {
    let bodies = &state.bodies;
    let centre = state.bodies.centre_of_mass();
    let value = |slot: usize| match column {
        Column::Name => f64::from(bodies.name(slot).is_empty()),
        Column::Mass => bodies.mass[slot],
        Column::Speed => bodies.velocity[slot].length_squared(),
        Column::Distance => bodies.position[slot].distance_squared(centre),
    };
    let order = |a: &(f64, usize), b: &(f64, usize)| {
        let by_name =
            || if column == Column::Name { bodies.name(a.1).cmp(bodies.name(b.1)) } else { std::cmp::Ordering::Equal };
        let rising = a.0.total_cmp(&b.0).then_with(by_name);
        if descending { rising.reverse() } else { rising }.then(a.1.cmp(&b.1))
    };
    let mut keyed: Vec<(f64, usize)> = (0..bodies.len()).map(|slot| (value(slot), slot)).collect();
    if keyed.len() > MOST_ROWS {
        keyed.select_nth_unstable_by(MOST_ROWS, order);
        keyed.truncate(MOST_ROWS);
    }
    keyed.sort_unstable_by(order);
    let row = |(_, slot): (f64, usize)| Row {
        id: bodies.id[slot],
        name: bodies.body(slot).label(bodies.id[slot]),
        mass: bodies.mass[slot],
        speed: bodies.velocity[slot].length(),
        distance: bodies.position[slot].distance(centre),
    };
    keyed.into_iter().map(row).collect()
}
