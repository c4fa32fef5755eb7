//! Bodies that cannot be brought to the scene's date alone, since the scene's own bodies move them: ephemerides, rows of
//! orbits, and tracers. The scene is taken to each one's date, and comes back with it.

use super::dating::{Dating, Gravitation, Watcher};
use super::moons::{self, Centre};
use crate::io::{DatedOrbit, Loaded};
use crate::model::{Backend, Bodies, Body, FEW, Units, grouped};
use crate::scene::Flawed;
use glam::{DQuat, DVec3};
use std::sync::Mutex;

/// Each date of the arrivals that pull on the others costs a run there and back.
const MOST_TRIPS: usize = 32;

/// A failure, with the number of the included file that it is from.
type Blamed<T> = Result<T, (usize, String)>;

enum Anchor {
    Origin,
    /// A body or a barycentre, by name.
    Centre(String),
    /// About the heaviest body.
    Orbit(DatedOrbit),
}

/// A body whose motion is known at another date, or from another body.
pub struct Arrival {
    /// Which of the included files it is from, and its slot there.
    pub file: usize,
    pub slot: usize,
    pub body: Body,
    /// From the scene's date to its own.
    span: f64,
    anchor: Anchor,
    turn: DQuat,
}

/// Whether a file's bodies come as arrivals, and not as a system of their own.
pub fn are_arrivals(loaded: &Loaded, is_scene: bool, to: Dating) -> bool {
    let state = &loaded.state;
    let is_at_other_date = state.date().zip(to.date).is_some_and(|(theirs, own)| theirs != own);
    let feel_nothing = state.bodies.total_mass() == 0.0 || (state.bodies.len() == 1 && !is_scene);
    loaded.orbits.is_some()
        || state.presentation.measured_from.is_some()
        || (is_at_other_date && feel_nothing && state.world.potentials.is_empty())
}

/// The bodies of the included file of this number, which has been converted to the scene's units from `their_units`.
pub fn arrivals(file: usize, loaded: &Loaded, their_units: Option<Units>, to: Dating) -> Flawed<Vec<Arrival>> {
    if let Some(name) = &loaded.unknown_frame {
        return Err(format!("the table's frame, {name:?}, is neither the ICRF nor the ecliptic of J2000"));
    }
    let state = &loaded.state;
    let turn = to.turn(state.presentation.frame);
    let arrival = |slot: usize, date: Option<f64>, anchor: Anchor| {
        let body = state.bodies.body(slot);
        let span = to.span_to(date, state.units()).map_err(|cause| format!("{}: {cause}", body.label(slot as u64)))?;
        Ok(Arrival { file, slot, body, span, anchor, turn })
    };
    let Some(orbits) = &loaded.orbits else {
        let anchor = || state.presentation.measured_from.clone().map_or(Anchor::Origin, Anchor::Centre);
        return (0..state.bodies.len()).map(|slot| arrival(slot, state.date(), anchor())).collect();
    };
    let scales = their_units.and_then(Units::in_si).zip(state.units().in_si());
    let stretch = scales.map_or(1.0, |(theirs, own)| theirs.length / own.length);
    let each = |(slot, mut orbit): (usize, DatedOrbit)| {
        orbit.shape.pericentre *= stretch;
        arrival(slot, orbit.epoch, Anchor::Orbit(orbit))
    };
    orbits.iter().copied().enumerate().map(each).collect()
}

impl Arrival {
    /// Its position and velocity at its own date, at which `system` is, and what they were measured from.
    fn placed(&self, system: &Bodies, g: f64) -> Blamed<(DVec3, DVec3, Centre)> {
        let blame = |cause: String| (self.file, cause);
        let given = (self.body.position, self.body.velocity);
        let (centre, (offset, motion)) = match &self.anchor {
            Anchor::Origin => (Centre::default(), given),
            Anchor::Centre(name) => (Centre::named(system, name).map_err(blame)?, given),
            Anchor::Orbit(orbit) => {
                let primary = system.heaviest().filter(|&slot| g * system.mass[slot] > 0.0);
                let primary =
                    primary.ok_or_else(|| blame("its orbits need a body with mass to go round".to_owned()))?;
                (Centre::at(system, primary), orbit.vectors(g * (system.mass[primary] + self.body.mass), 0.0))
            }
        };
        Ok((centre.position + self.turn * offset, centre.velocity + self.turn * motion, centre))
    }
}

/// Gives each arrival its place among `bodies` at the scene's date. A planet there gives up the mass of a moon that arrives.
/// The result is what the user should be told.
pub fn arrive(
    arrivals: &mut [Arrival],
    bodies: &mut Bodies,
    gravity: Gravitation,
    watcher: &Watcher,
) -> Blamed<Option<String>> {
    if arrivals.is_empty() {
        return Ok(None);
    }
    let mut slots: Vec<usize> =
        (0..bodies.len()).filter(|&slot| bodies.mass[slot] > 0.0 || !bodies.name(slot).is_empty()).collect();
    slots.sort_by(|&a, &b| bodies.mass[b].total_cmp(&bodies.mass[a]));
    slots.truncate(FEW);
    slots.sort_unstable();
    let mut system = bodies.select(&slots);

    // The heaviest come first, so that a planet is there before its moon.
    arrivals.sort_by(|a, b| b.body.mass.total_cmp(&a.body.mass).then(a.span.total_cmp(&b.span)));
    let massive = arrivals.partition_point(|arrival| arrival.body.mass > 0.0);
    let same_date = |a: &Arrival, b: &Arrival| a.span == b.span;
    let pulling = arrivals[..massive.min(FEW)].chunk_by(same_date).take(MOST_TRIPS).map(<[Arrival]>::len).sum();
    let (heavy, light) = arrivals.split_at_mut(pulling);
    heavy.iter().try_for_each(|arrival| check_is_new(arrival, &system))?;
    heavy.chunk_by(same_date).try_for_each(|batch| fetch_masses(batch, &mut system, gravity))?;
    for (index, &slot) in slots.iter().enumerate() {
        bodies.replace(slot, system.body(index));
    }
    for (index, arrival) in (slots.len()..).zip(heavy) {
        arrival.body = system.body(index);
    }

    let unfelt = light.iter().filter(|arrival| arrival.body.mass > 0.0 && arrival.span != 0.0).count() as u64;
    fetch_tracers(light, &system, gravity, watcher)?;
    Ok((unfelt > 0).then(|| {
        format!("on the way from their dates, the {} lightest of the included masses pull on nothing", grouped(unfelt))
    }))
}

fn check_is_new(arrival: &Arrival, system: &Bodies) -> Blamed<()> {
    let name = &arrival.body.name;
    match (0..system.len()).any(|slot| !name.is_empty() && system.name(slot) == name && system.mass[slot] > 0.0) {
        true => Err((arrival.file, format!("the scene has {name} already, and its mass would count twice"))),
        false => Ok(()),
    }
}

/// Adds to `system` some arrivals of one date.
fn fetch_masses(batch: &[Arrival], system: &mut Bodies, gravity: Gravitation) -> Blamed<()> {
    let Arrival { file, span, .. } = batch[0];
    let evolved = |bodies, span| gravity.evolved(bodies, span, Backend::Cpu, drop).map_err(|cause| (file, cause));
    let first = system.len();
    let heaviest = system.heaviest();
    let mut there = evolved(system.clone(), span)?;
    // Each arrival's primary, and whether its mass came out of that.
    let mut hosts = Vec::new();
    for arrival in batch {
        let (position, velocity, centre) = arrival.placed(&there, gravity.settings.gravitational_constant())?;
        let slot = there.len();
        there.push(arrival.body.clone().at(position).moving(velocity));
        let primary = there.primary(slot, |_| 0.0);
        let units = gravity.settings.units.unwrap_or_default();
        let planet = primary.filter(|&planet| moons::includes_moon(&there, planet, slot, units));
        if let Some(planet) = planet {
            moons::take_out(&mut there, planet, slot, centre.body == Some(planet));
        }
        hosts.push((primary.or(heaviest), planet.is_some()));
    }
    let back = evolved(there, -span)?;
    if span == 0.0 {
        *system = back;
        return Ok(());
    }
    // An arrival has pulled its primary off the path that the scene gives it, and must keep its orbit about it.
    for (slot, (host, came_out)) in (first..).zip(hosts) {
        let mut body = back.body(slot);
        if let Some(host) = host.filter(|_| !body.pinned) {
            body.position += system.position[host] - back.position[host];
            body.velocity += system.velocity[host] - back.velocity[host];
        }
        system.push(body);
        if let Some(planet) = host.filter(|&planet| came_out && planet < first) {
            moons::take_out(system, planet, slot, true);
        }
    }
    Ok(())
}

/// Places arrivals that move nothing else, whatever their dates.
fn fetch_tracers(arrivals: &mut [Arrival], system: &Bodies, gravity: Gravitation, watcher: &Watcher) -> Blamed<()> {
    let whole_way = arrivals.iter().map(|arrival| arrival.span.abs()).sum();
    let fetcher = Fetcher { gravity, watcher, whole_way, travelled: Mutex::new(0.0) };
    arrivals.sort_by(|a, b| (a.span > 0.0).cmp(&(b.span > 0.0)).then(a.span.abs().total_cmp(&b.span.abs())));
    for side in arrivals.chunk_by_mut(|a, b| (a.span > 0.0) == (b.span > 0.0)) {
        fetcher.fetch(side, system, 0.0)?;
    }
    Ok(())
}

/// Gathers tracers by halves, as a merge sort does, so that N dates cost each tracer only log N restarts.
struct Fetcher<'a> {
    gravity: Gravitation<'a>,
    watcher: &'a Watcher,
    /// The sum of the tracers' spans, and how much of it they have behind them.
    whole_way: f64,
    travelled: Mutex<f64>,
}

impl Fetcher<'_> {
    /// Brings `arrivals` to the time `now`, at which `system` is. They are all on one side of it, the nearest first.
    fn fetch(&self, arrivals: &mut [Arrival], system: &Bodies, now: f64) -> Blamed<()> {
        let Arrival { file, span: nearest, .. } = arrivals[0];
        if nearest == now {
            return self.gather(arrivals, system);
        }
        let blame = |cause| (file, cause);
        let mut there = self.gravity.evolved(system.clone(), nearest - now, Backend::Cpu, drop).map_err(blame)?;
        self.gather(arrivals, &there)?;
        for Arrival { body, .. } in &*arrivals {
            there.push(Body { pinned: body.pinned, ..Body::default() }.at(body.position).moving(body.velocity));
        }
        let way = (nearest - now).abs() * arrivals.len() as f64;
        let mut told = 0.0;
        let watch = |share: f64| self.count(way * (share - std::mem::replace(&mut told, share)));
        let back = self.gravity.evolved(there, now - nearest, Backend::Cpu, watch).map_err(blame)?;
        for (slot, Arrival { body, .. }) in (system.len()..).zip(arrivals) {
            (body.position, body.velocity) = (back.position[slot], back.velocity[slot]);
        }
        Ok(())
    }

    /// Brings `arrivals` to the date of the first, at which `system` is.
    fn gather(&self, arrivals: &mut [Arrival], system: &Bodies) -> Blamed<()> {
        let nearest = arrivals[0].span;
        let middle = arrivals[arrivals.len() / 2].span;
        // The cut is between two dates, as near the middle as that allows.
        let cut = arrivals.partition_point(|arrival| arrival.span == nearest || arrival.span.abs() < middle.abs());
        if cut == arrivals.len() {
            let g = self.gravity.settings.gravitational_constant();
            for arrival in arrivals {
                (arrival.body.position, arrival.body.velocity, _) = arrival.placed(system, g)?;
            }
            return Ok(());
        }
        let (near, far) = arrivals.split_at_mut(cut);
        let (near, far) = rayon::join(|| self.gather(near, system), || self.fetch(far, system, nearest));
        near.and(far)
    }

    fn count(&self, way: f64) {
        if let Ok(mut travelled) = self.travelled.lock() {
            *travelled += way;
            self.watcher.tell(*travelled / self.whole_way);
        }
    }
}
