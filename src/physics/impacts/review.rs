//! Finds the pair that breaks now, or else the latest time at which none can have touched.

use super::debris::{Breaker, merged};
use super::law::{Outcome, Strike};
use super::watch::{PULL_GROWTH, Watch};
use super::{Breakup, DEBRIS, ROCHE_FACTOR};
use crate::model::{Bodies, Body, BodyId, Collision, Colour, Elements, Group, Heat, Impact, Quantity, Skin, State};
use glam::DVec3;
use rand::SeedableRng;

/// Two bodies count as touching within this many times the sum of their radii.
const TOUCHING: f64 = 1.02;
/// A breakup that cannot have this many pieces is a merger.
const FEWEST_PIECES: usize = 24;
/// A review comes when a pair has come this share of the Roche limit near, so that it is then surely inside.
const WITHIN_ROCHE: f64 = 0.99;
/// A pair may close by at least this share of its radii between reviews, or it would never arrive.
const LEAST_FALL: f64 = 0.005;
/// Debris gathers into bodies that must be reviewed too, soonest when it is young: after this share of its age.
const GATHERING: f64 = 0.1;
/// A body is torn only by one that is this many times as heavy.
const TEARING_RATIO: f64 = 9.999;
/// A body that is this many times as dense as another swallows it, and does not swell.
const SWALLOWING_RATIO: f64 = 1e4;
/// Of rock, in J/kg/K. Half of an impact's energy becomes heat.
const HEAT_CAPACITY: f64 = 1000.0;
/// Bodies glow for this many of their dynamical times, so that the cooling can be watched. Real ones take millennia.
const COOLING: f64 = 200.0;

/// The distance from a mass within which its tides pull a fluid body apart, if it is heavy enough to.
pub fn roche_limit(primary: f64, mass: f64, radius: f64) -> f64 {
    if primary >= TEARING_RATIO * mass && mass > 0.0 { ROCHE_FACTOR * radius * (primary / mass).cbrt() } else { 0.0 }
}

pub enum Review {
    Breaks(Box<Breakup>),
    Quiet(Lull),
}

/// Nothing can break for `span`.
pub struct Lull {
    pub span: f64,
    /// Bodies that are about to merge, and be heated by that.
    pub heated: Vec<(BodyId, Heat)>,
    /// Whether the budget of fragments still allows a breakup.
    pub has_room: bool,
}

struct Reviewer<'a> {
    state: &'a State,
    g: f64,
    /// How many more fragments the budget allows.
    room: usize,
}

impl Review {
    pub fn of(state: &State) -> Self {
        let g = state.settings.gravitational_constant();
        let watch = Watch::new(&state.bodies, g);
        let reviewer = Reviewer { state, g, room: (state.settings.fragments as usize).saturating_sub(watch.fragments) };
        let heats = state.bodies.groups.iter().filter(|_| watch.fragments > 0).filter_map(|group| group.heat);
        let spans = heats.map(|heat| (GATHERING * (state.time - heat.time)).max(heat.cooling_time / COOLING));
        let span = spans.fold(f64::INFINITY, f64::min);
        let mut lull = Lull { span, heated: Vec::new(), has_room: reviewer.has_room() };
        let breakup = watch.heavy_pairs().find_map(|ranks| reviewer.judge(&watch, ranks, &mut lull)).or_else(|| {
            let pairs = watch.light_pairs(&mut lull.span, TOUCHING);
            pairs.into_iter().find_map(|ranks| reviewer.judge(&watch, ranks, &mut lull))
        });
        breakup.map_or(Self::Quiet(lull), |breakup| Self::Breaks(Box::new(breakup)))
    }
}

impl Reviewer<'_> {
    /// Gives the pair's breakup if it is due. If not, it ends the `lull` before one can be.
    fn judge(&self, watch: &Watch, ranks: [usize; 2], lull: &mut Lull) -> Option<Breakup> {
        let bodies = &self.state.bodies;
        let [a, b] = ranks.map(|rank| watch.slots[rank]);
        let offset = bodies.position[b] - bodies.position[a];
        let motion = bodies.velocity[b] - bodies.velocity[a];
        let distance = offset.length();
        let contact = bodies.radius[a] + bodies.radius[b];
        if contact == 0.0 || (bodies.pinned[a] && bodies.pinned[b]) {
            return None;
        }
        if distance < contact || (distance < TOUCHING * contact && offset.dot(motion) < 0.0) {
            let orbital_speed = (self.g * bodies.mass[a] / contact).sqrt();
            lull.span = lull.span.min(contact / motion.length().max(orbital_speed));
            return self.impact(a, b).map_err(|heat| lull.heated.extend(heat.map(|heat| (bodies.id[a], heat)))).ok();
        }
        let can_tear = self.has_room() && !bodies.pinned[b];
        let roche = if can_tear { roche_limit(bodies.mass[a], bodies.mass[b], bodies.radius[b]) } else { 0.0 };
        if let Some(breakup) = (distance < roche).then(|| self.tearing(a, b)).flatten() {
            return Some(breakup);
        }
        let to_tides = if distance > roche { WITHIN_ROCHE * roche } else { 0.0 };
        let to_touch = 0.5 * (1.0 + TOUCHING) * contact;
        let nearest = to_tides.max(to_touch).max(distance / PULL_GROWTH.sqrt());
        let fall = (distance - nearest).max(LEAST_FALL * contact);
        let [(first, _), (second, _)] = ranks.map(|rank| watch.pulls[rank]);
        let pulled = PULL_GROWTH * (first.distance(second) + watch.pull(a, b).length());
        // The root of ½ pulled t² − parting t = fall, in the form that does not cancel.
        let parting = offset.dot(motion) / distance;
        let root = (parting * parting + 2.0 * pulled * fall).sqrt();
        lull.span =
            lull.span.min(if parting < 0.0 { 2.0 * fall / (root - parting) } else { (root + parting) / pulled });
        None
    }

    fn has_room(&self) -> bool {
        self.room >= 2 * FEWEST_PIECES
    }

    /// A breakup takes up to half of what is left of the budget, so that a cascade always ends.
    fn breaker(&self, [a, b]: [usize; 2], share: f64) -> Breaker {
        let ids = &self.state.bodies.id;
        let seed = self.state.time.to_bits() ^ ids[a].rotate_left(16) ^ ids[b].rotate_left(40);
        let count = ((0.5 * share.clamp(0.25, 1.0) * self.room as f64) as usize).max(FEWEST_PIECES);
        Breaker { g: self.g, count, random: rand_pcg::Pcg64::seed_from_u64(seed) }
    }

    /// Of a body like `like` that has gained this energy for each unit of its mass.
    fn heat(&self, like: &Body, specific_energy: f64) -> Heat {
        let kelvin = 0.5 * specific_energy * self.state.units().scale().of(Quantity::Speed).powi(2) / HEAT_CAPACITY;
        Heat {
            time: self.state.time,
            kelvin,
            cooling_time: COOLING * (like.radius.powi(3) / (self.g * like.mass)).sqrt(),
        }
    }

    fn is_hotter(&self, body: &Body, heat: &Heat) -> bool {
        heat.kelvin > body.look.heat.map_or(0.0, |own| own.kelvin_at(self.state.time)).max(Heat::DULL)
    }

    /// `after` has the `survivors` of the bodies in `slots`, and then the debris.
    fn breakup(
        &self,
        slots: [usize; 2],
        survivors: usize,
        mut after: Vec<Body>,
        heat: Heat,
        impact: fn(BodyId) -> Impact,
    ) -> Breakup {
        let bodies = &self.state.bodies;
        let [a, b] = slots;
        let mut debris: Bodies = after.split_off(survivors).into_iter().collect();
        let colour = bodies.body(b).look.colour.unwrap_or(bodies.group_of(b).colour);
        let colour = if self.is_star(b) { colour } else { colour.mixed(Colour([190, 175, 160]), 0.7) };
        debris.groups.iter_mut().for_each(|group| *group = Group { colour, heat: Some(heat), ..Group::named(DEBRIS) });
        let mut remnants = after.into_iter();
        let mut speed = bodies.velocity[a].distance(bodies.velocity[b]);
        if !matches!(impact(bodies.id[a]), Impact::TornBy(_)) {
            let reach = bodies.radius[a] + bodies.radius[b];
            let distances = [bodies.position[a].distance(bodies.position[b]).max(reach), reach];
            speed = crate::physics::speed_at_contact(speed, self.g * (bodies.mass[a] + bodies.mass[b]), distances, 0.0);
        }
        let collision = Collision {
            time: self.state.time,
            body: bodies.id[b],
            impact: impact(bodies.id[a]),
            place: bodies.position[b]
                + (bodies.position[a] - bodies.position[b]).normalize_or_zero() * bodies.radius[b],
            speed,
            radius: bodies.radius[b],
        };
        Breakup { collision, remnants: slots.map(|slot| (bodies.id[slot], remnants.next())).into(), debris }
    }

    fn is_star(&self, slot: usize) -> bool {
        Skin::suiting(&self.state.settings, self.state.bodies.mass[slot], 1.0) == Skin::Star
    }

    fn is_black_hole(&self, body: &Body) -> bool {
        let horizon = 2.0 * self.g * body.mass / self.state.units().light_speed().powi(2);
        body.look.skin == Some(Skin::BlackHole) || (body.radius > 0.0 && body.radius < 1.01 * horizon)
    }

    /// A body that is bound to strike the other is left whole until it does.
    fn tearing(&self, a: usize, b: usize) -> Option<Breakup> {
        let primary = self.state.bodies.body(a);
        let moon = self.state.bodies.body(b);
        let offset = moon.position - primary.position;
        let motion = moon.velocity - primary.velocity;
        let pericentre = Elements::of(offset, motion, self.g * (primary.mass + moon.mass)).pericentre;
        if self.is_black_hole(&moon) || pericentre < TOUCHING * (primary.radius + moon.radius) {
            return None;
        }
        let mut pieces = self.breaker([a, b], 1.0).torn(&primary, &moon)?;
        let primary = if self.is_black_hole(&primary) && !primary.pinned {
            self.accreting(primary, &moon, &mut pieces)
        } else {
            primary
        };
        Some(self.breakup([a, b], 1, [vec![primary], pieces].concat(), self.heat(&moon, 0.0), Impact::TornBy))
    }

    /// A black hole takes in the pieces that would fall back on long ellipses, as gas that meets its own stream does.
    /// The rest are hot gas too, and get a softening that keeps them from clumping.
    fn accreting(&self, mut hole: Body, star: &Body, pieces: &mut Vec<Body>) -> Body {
        // The pieces' pull on each other can still bind one that is this far from bound.
        let margin = 0.3 * self.g * star.mass / star.radius;
        pieces.iter_mut().for_each(|piece| piece.softening *= 2.5);
        loop {
            let falls_back = |piece: &mut Body| {
                let offset = piece.position - hole.position;
                let motion = piece.velocity - hole.velocity;
                let gm = self.g * hole.mass;
                Elements::of(offset, motion, gm).eccentricity > 0.5
                    && 0.5 * motion.length_squared() - gm / offset.length() < margin
            };
            let fallen: Vec<Body> = pieces.extract_if(.., falls_back).collect();
            if fallen.is_empty() {
                return hole;
            }
            let fed = fallen.into_iter().fold(hole.clone(), |hole, piece| merged(&[hole, piece]));
            hole = Body { radius: hole.radius * fed.mass / hole.mass, ..fed };
        }
    }

    /// The survivor, if either is a black hole or far denser than the other. A black hole's radius follows its mass.
    fn swallowing(&self, slots: [usize; 2], pair: &[Body; 2]) -> Option<Breakup> {
        let density = |body: &Body| body.mass / body.radius.powi(3);
        let hole = pair.iter().position(|body| self.is_black_hole(body));
        let own = hole.or((density(&pair[0]) > SWALLOWING_RATIO * density(&pair[1])).then_some(0))?;
        let Body { mass, position, velocity, .. } = merged(pair);
        let radius = pair[own].radius * if hole.is_some() { mass / pair[own].mass } else { 1.0 };
        let survivor = match pair.iter().find(|body| body.pinned) {
            Some(fixed) => Body {
                mass,
                radius,
                position: fixed.position,
                velocity: DVec3::ZERO,
                pinned: true,
                ..pair[own].clone()
            },
            None => Body { mass, radius, position, velocity, ..pair[own].clone() },
        };
        Some(self.breakup(
            [slots[own], slots[1 - own]],
            1,
            vec![survivor],
            self.heat(&pair[1 - own], 0.0),
            Impact::MergedInto,
        ))
    }

    /// The error is a plain merger, which is left to the engine, with the heat that it gives the heavier.
    fn impact(&self, a: usize, b: usize) -> Result<Breakup, Option<Heat>> {
        let pair = [a, b].map(|slot| self.state.bodies.body(slot));
        if let Some(breakup) = self.swallowing([a, b], &pair) {
            return Ok(breakup);
        }
        let offset = pair[1].position - pair[0].position;
        let motion = pair[1].velocity - pair[0].velocity;
        let scale = self.state.units().scale();
        let strike = Strike {
            mass: [pair[0].mass, pair[1].mass],
            radius: [pair[0].radius, pair[1].radius],
            speed: motion.length(),
            offset: offset.normalize_or_zero().cross(motion.normalize_or_zero()).length().min(1.0),
            g: self.g,
            water_density: 1000.0 * scale.length.powi(3) / scale.mass,
        };
        let whole = merged(&pair);
        let share = strike.interacting_share();
        let (heat, merger) =
            (self.heat(&whole, strike.specific_energy()), |heat: Heat| self.is_hotter(&pair[0], &heat).then_some(heat));
        if offset.length() < pair[0].radius + pair[1].radius
            || pair.iter().any(|body| body.pinned || body.radius == 0.0)
        {
            return Err(merger(heat));
        }
        let breaker = |mass: f64| self.breaker([a, b], 4.0 * mass / whole.mass);
        let (survivors, after) = match strike.outcome() {
            Outcome::Graze(shed) => (2, breaker(shed).grazed(&pair, shed * f64::from(self.has_room()), 0.5 * share)),
            Outcome::Disc(mass) if self.has_room() => (
                1,
                self.breaker([a, b], 1.0).with_disc(
                    &pair,
                    mass,
                    ROCHE_FACTOR * pair[1].radius * (whole.mass / pair[1].mass).cbrt(),
                ),
            ),
            Outcome::Ejecta(mass) if self.has_room() => (1, breaker(mass).shattered(&pair, mass)),
            _ => (1, None),
        };
        let mut after = after.ok_or_else(|| merger(heat))?;
        let heat = if survivors == 2 { Heat { kelvin: heat.kelvin * share, ..heat } } else { heat };
        after[..survivors]
            .iter_mut()
            .filter(|body| self.is_hotter(body, &heat))
            .for_each(|body| body.look.heat = Some(heat));
        // Debris comes from where the impact was hardest, and is smaller.
        let hot = Heat { cooling_time: 0.25 * heat.cooling_time, ..self.heat(&whole, strike.speed.powi(2) / 12.0) };
        Ok(self.breakup(
            [a, b],
            survivors,
            after,
            hot,
            if survivors == 2 { Impact::BouncedOff } else { Impact::MergedInto },
        ))
    }
}
