//! Brings included bodies from their own dates, axes and centres to the scene's.

use super::Flawed;
use crate::io::{DatedOrbit, Origin, Plane};
use crate::model::{Backend, Bodies, Body, FEW, Settings, State, Units};
use crate::simulation::Simulation;
use glam::{DQuat, DVec3};

/// Of the ecliptic at J2000, in degrees (IAU 1976).
const OBLIQUITY: f64 = 84_381.448 / 3600.0;
const MOST_YEARS_APART: f64 = 1000.0;

/// The Julian date of time zero, and the axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dating {
    pub epoch: Option<f64>,
    pub plane: Option<Plane>,
}

impl Dating {
    pub fn of(origin: &Origin) -> Self {
        match origin {
            Origin::Horizons(table) => Self { epoch: Some(table.epoch), plane: table.plane.clone().ok() },
            Origin::Orbits(orbits) => {
                let epoch = DatedOrbit::usual_epoch(orbits);
                Self { epoch, plane: epoch.map(|_| Plane::Ecliptic) }
            }
        }
    }

    /// Turns vectors from the axes `from` to these.
    fn turn(self, from: Option<Plane>) -> DQuat {
        DQuat::from_rotation_x(match (from, self.plane) {
            (Some(Plane::Icrf), Some(Plane::Ecliptic)) => -OBLIQUITY.to_radians(),
            (Some(Plane::Ecliptic), Some(Plane::Icrf)) => OBLIQUITY.to_radians(),
            _ => 0.0,
        })
    }

    /// The time from this epoch to `date`. It is zero if either is unknown.
    fn span_to(self, date: Option<f64>, units: Units) -> Flawed<f64> {
        let days = date.zip(self.epoch).map_or(0.0, |(date, epoch)| date - epoch);
        match units.in_si() {
            _ if days == 0.0 => Ok(0.0),
            _ if days.abs() > 365.25 * MOST_YEARS_APART => {
                Err(format!("its date is over {MOST_YEARS_APART} years from the scene's"))
            }
            Some(scale) => Ok(days * 86_400.0 / scale.time),
            None => Err("a date needs physical units".to_owned()),
        }
    }

    /// Brings a whole scene from the date and axes `from`, by its own physics.
    pub fn bring(self, state: &mut State, from: Self) -> Flawed<()> {
        let span = -self.span_to(from.epoch, state.units())?;
        state.bodies = evolved(std::mem::take(&mut state.bodies), state.settings, span)?;
        if self.plane.zip(from.plane).is_some_and(|(own, theirs)| own != theirs) {
            let (turn, bodies) = (self.turn(from.plane), &mut state.bodies);
            bodies.position.iter_mut().chain(&mut bodies.velocity).for_each(|vector| *vector = turn * *vector);
        }
        Ok(())
    }
}

enum Anchor {
    /// The barycentre of the solar system is the scene's origin.
    Origin,
    Body(String),
    /// About the heaviest body.
    Orbit(DatedOrbit),
}

/// A body whose motion is known at another date, or from another body.
pub struct Arrival {
    /// Which of the included files it is from, and its slot there.
    pub from: (usize, usize),
    pub body: Body,
    /// From the scene's epoch to its own.
    span: f64,
    anchor: Anchor,
    turn: DQuat,
}

/// The bodies of the included file of this number, which has been converted to the scene's units from `their_units`.
pub fn arrivals(
    file: usize,
    state: &State,
    origin: &Origin,
    their_units: Option<Units>,
    to: Dating,
) -> Flawed<Vec<Arrival>> {
    let arrival = |slot: usize, date: Option<f64>, anchor: Anchor, plane: Option<Plane>| {
        let body = state.bodies.body(slot);
        let span = to.span_to(date, state.units()).map_err(|cause| format!("{}: {cause}", body.label(slot as u64)))?;
        Ok(Arrival { from: (file, slot), body, span, anchor, turn: to.turn(plane) })
    };
    match origin {
        Origin::Horizons(table) => {
            let plane = table.plane.clone().map_err(|name| {
                format!("the table's frame, {name:?}, is neither the ICRF nor the ecliptic of J2000")
            })?;
            let anchor = if table.centre == "Solar System Barycenter" {
                Anchor::Origin
            } else {
                Anchor::Body(table.centre.clone())
            };
            arrival(0, Some(table.epoch), anchor, Some(plane)).map(|only| vec![only])
        }
        Origin::Orbits(orbits) => {
            let lengths = their_units.and_then(Units::in_si).zip(state.units().in_si());
            let scale = lengths.map_or(1.0, |(theirs, own)| theirs.length / own.length);
            let each = |(slot, mut orbit): (usize, DatedOrbit)| {
                orbit.shape.pericentre *= scale;
                arrival(slot, orbit.epoch, Anchor::Orbit(orbit), orbit.epoch.map(|_| Plane::Ecliptic))
            };
            orbits.iter().copied().enumerate().map(each).collect()
        }
    }
}

fn heaviest(bodies: &Bodies, among: usize) -> Option<usize> {
    (0..among).rev().max_by(|&a, &b| bodies.mass[a].total_cmp(&bodies.mass[b]))
}

impl Arrival {
    /// The body at its own date, at which `system` is. `primary` is the heaviest body there.
    fn placed(&self, system: &Bodies, primary: Option<usize>, g: f64) -> Flawed<Body> {
        let (mut offset, mut motion) = (self.body.position, self.body.velocity);
        let centre =
            match &self.anchor {
                Anchor::Origin => None,
                Anchor::Body(name) => {
                    let mut names = [name, name.trim_end_matches(" Barycenter"), &format!("{name} Barycenter")]
                        .map(|name| system.find(name))
                        .into_iter();
                    Some(names.find_map(Result::ok).ok_or_else(|| {
                        format!("the table is centred on {name}, and the scene has no body of that name")
                    })?)
                }
                Anchor::Orbit(orbit) => {
                    let slot = primary
                        .filter(|&slot| g * system.mass[slot] > 0.0)
                        .ok_or("its orbits need a body with mass to go round")?;
                    (offset, motion) = orbit.vectors(g * (system.mass[slot] + self.body.mass), 0.0);
                    Some(slot)
                }
            };
        let (origin, drift) =
            centre.map_or_else(Default::default, |slot| (system.position[slot], system.velocity[slot]));
        Ok(self.body.clone().at(origin + self.turn * offset).moving(drift + self.turn * motion))
    }
}

/// Gives each arrival its position and velocity at the scene's epoch, among `others`. A failure names its file.
pub fn arrive(arrivals: &mut [Arrival], others: &Bodies, settings: Settings) -> Result<(), (usize, String)> {
    let mut known: Vec<usize> =
        (0..others.len()).filter(|&slot| others.mass[slot] > 0.0 || !others.name(slot).is_empty()).collect();
    known.sort_by(|&a, &b| others.mass[b].total_cmp(&others.mass[a]));
    let mut system: Bodies = known.into_iter().take(FEW).map(|slot| others.body(slot)).collect();
    // Bodies with mass come first, the heaviest leading, each with all of its date. The tracers then follow from the farthest dates.
    arrivals.sort_by(|a, b| b.body.mass.total_cmp(&a.body.mass).then(b.span.abs().total_cmp(&a.span.abs())));
    let mut rest = arrivals;
    while let Some(&Arrival { span, body: Body { mass, .. }, .. }) = rest.first() {
        let goes_along = |other: &Arrival| {
            if mass > 0.0 {
                other.span == span && other.body.mass > 0.0
            } else {
                other.span * span > 0.0 || other.span == span
            }
        };
        rest.sort_by_key(|other| !goes_along(other));
        let batch;
        (batch, rest) = rest.split_at_mut(rest.partition_point(goes_along));
        bring_together(batch, &system, settings)?;
        let room = FEW.saturating_sub(system.len());
        system.append(
            &batch.iter().map(|arrival| arrival.body.clone()).filter(|body| body.mass > 0.0).take(room).collect(),
        );
    }
    Ok(())
}

/// Takes `others` to the farthest date, and on the way back picks up each arrival at its own.
fn bring_together(batch: &mut [Arrival], others: &Bodies, settings: Settings) -> Result<(), (usize, String)> {
    let (mut system, mut now, primary) = (others.clone(), 0.0, heaviest(others, others.len()));
    for arrival in batch.iter() {
        let blame = |cause| (arrival.from.0, cause);
        system = evolved(system, settings, arrival.span - std::mem::replace(&mut now, arrival.span)).map_err(blame)?;
        let body = arrival.placed(&system, primary, settings.gravitational_constant()).map_err(blame)?;
        system.push(body);
    }
    let system = evolved(system, settings, -now).map_err(|cause| (batch[0].from.0, cause))?;
    // A heavy arrival has pulled the primary off its path, and must keep its orbit about it.
    let slip = |own: &[DVec3], retraced: &[DVec3]| primary.map_or(DVec3::ZERO, |slot| own[slot] - retraced[slot]);
    let (offset, drift) = (slip(&others.position, &system.position), slip(&others.velocity, &system.velocity));
    for (slot, Arrival { body, .. }) in (others.len()..).zip(batch) {
        (body.position, body.velocity) = (system.position[slot] + offset, system.velocity[slot] + drift);
    }
    Ok(())
}

/// `span` may be negative.
fn evolved(bodies: Bodies, settings: Settings, span: f64) -> Flawed<Bodies> {
    if span == 0.0 || bodies.is_empty() {
        return Ok(bodies);
    }
    let Settings { units, g, relativity, .. } = settings;
    let settings = Settings { units, g, relativity, backwards: span < 0.0, ..Settings::default() };
    let run = || {
        let mut simulation =
            Simulation::new(State { settings, softening_is_settled: true, ..State::new(bodies) }, Backend::Cpu)?;
        simulation.run_until(span)?;
        simulation.state().map(|state| state.bodies.clone())
    };
    run().map_err(|cause| format!("on the way between the two dates, the run {cause}"))
}
