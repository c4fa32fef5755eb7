//! Where a thrown body would go, and the throw that would make it hit another.

use crate::model::{Backend, Body, BodyId, Collisions, State};
use crate::platform::Instant;
use crate::sandbox::ReducedModel;
use crate::simulation::{Simulation, Target};
use glam::{DMat3, DVec3};
use std::f64::consts::TAU;
use std::time::Duration;

/// A path has at least and at most this many points.
const POINTS: [usize; 2] = [200, 4000];
const PATIENCE: Duration = Duration::from_millis(150);
/// Between two points, a body turns about another by this many radians at most: in a path that is drawn, and in one that is not.
const TURNS: [f64; 2] = [0.07, 0.4];
/// Aiming may change a throw by this share of its speed.
const MOST_CORRECTION: f64 = 0.5;

/// The nearest that a thrown body comes to another.
#[derive(Clone, Copy, Debug)]
pub struct Approach {
    pub id: BodyId,
    /// From now.
    pub time: f64,
    /// The thrown body's, relative to the other.
    pub offset: DVec3,
    pub motion: DVec3,
    /// The sum of their radii.
    pub contact: f64,
    gm: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Forecast {
    pub path: Vec<DVec3>,
    pub approaches: Vec<Approach>,
}

/// A body to be thrown among the bodies of a model.
pub struct Flight {
    state: State,
    body: Body,
    span: f64,
    seen_from: Option<BodyId>,
    /// Whether it ends on touching another body.
    lands: bool,
}

impl Approach {
    fn touches(&self) -> bool {
        self.offset.length() < self.contact
    }

    pub fn speed_at_contact(&self) -> f64 {
        (self.motion.length_squared() + 2.0 * self.gm * (self.contact.recip() - self.offset.length_recip()))
            .max(0.0)
            .sqrt()
    }
}

impl Forecast {
    pub fn hit(&self) -> Option<&Approach> {
        self.approaches.iter().find(|approach| approach.touches())
    }
}

/// Merges each moon into its planet if it goes round too often to be followed, and is far from `place`.
fn absorb_quick_moons(state: &mut State, place: DVec3, span: f64, keep: Option<BodyId>) {
    let g = state.settings.gravitational_constant();
    let bodies = &mut state.bodies;
    let mut kept = vec![true; bodies.len()];
    for moon in (0..bodies.len()).filter(|&moon| Some(bodies.id[moon]) != keep) {
        let holds = |&planet: &usize| {
            let distance = bodies.position[planet].distance(bodies.position[moon]);
            let is_quick = TAU * (distance.powi(3) / (g * bodies.mass[planet])).sqrt() < 0.01 * span;
            kept[planet]
                && bodies.mass[planet] > bodies.mass[moon]
                && is_quick
                && distance < 0.05 * place.distance(bodies.position[planet])
        };
        let Some(planet) = (0..bodies.id.len()).find(holds) else { continue };
        bodies.mass[planet] += bodies.mass[moon];
        let share = bodies.mass[moon] / bodies.mass[planet] * f64::from(!bodies.pinned[planet]);
        bodies.position[planet] = bodies.position[planet].lerp(bodies.position[moon], share);
        (bodies.velocity[planet], kept[moon]) = (bodies.velocity[planet].lerp(bodies.velocity[moon], share), false);
    }
    bodies.retain(&kept);
}

/// Whether bodies that meet come to an end, or would once a throw has turned collisions on.
fn may_land(state: &State) -> bool {
    matches!(state.settings.collisions, Collisions::Merge | Collisions::Fragment)
        || super::recipe::letting_collide(state).is_some()
}

impl ReducedModel {
    /// Whether there is anything for a throw to hit.
    pub fn may_land(&self) -> bool {
        may_land(&self.model) && self.major().iter().any(|body| body.radius > 0.0)
    }
    /// The flight of `body` over `span`, with the sorted ids in `apart` taken away. It is exact among a few bodies.
    /// With `seen_from`, its path is as that body would see it.
    pub fn flight(&self, body: Body, apart: &[BodyId], span: f64, seen_from: Option<BodyId>) -> Flight {
        let mut state = self.with_clumps(apart);
        let lands = may_land(&state) && body.radius > 0.0;
        if state.settings.collisions != Collisions::Bounce {
            state.settings.collisions = Collisions::None;
            absorb_quick_moons(&mut state, body.position, span, seen_from);
        }
        Flight { lands, state, body, span, seen_from }
    }
}

impl Flight {
    pub fn forecast(&self) -> Forecast {
        self.trace(self.body.velocity, [0.0, self.span], TURNS[0])
    }

    /// Approaches count from the first of `times`.
    fn trace(&self, velocity: DVec3, times: [f64; 2], turn: f64) -> Forecast {
        let mut state = self.state.clone();
        let mut forecast = Forecast::default();
        let deadline = Instant::now() + PATIENCE;
        let own = state.bodies.len();
        let g = state.settings.gravitational_constant();
        state.bodies.push(self.body.clone().moving(velocity));
        let anchor = |state: &State| {
            self.seen_from.and_then(|id| state.bodies.slot(id)).map_or(DVec3::ZERO, |slot| state.bodies.position[slot])
        };
        let first_anchor = anchor(&state);
        let Ok(mut simulation) = Simulation::new(state, Backend::Cpu) else { return forecast };
        while let Ok(state) = simulation.state() {
            let bodies = &state.bodies;
            let time = state.time;
            let mut step = self.span / POINTS[0] as f64;
            forecast.path.push(bodies.position[own] - anchor(state) + first_anchor);
            for slot in (0..own).filter(|_| !state.world.acts()) {
                let offset = bodies.position[own] - bodies.position[slot];
                let motion = bodies.velocity[own] - bodies.velocity[slot];
                let contact = bodies.radius[own] + bodies.radius[slot];
                let gm = g * (bodies.mass[own] + bodies.mass[slot]);
                let now = Approach { id: bodies.id[slot], time, offset, motion, contact, gm };
                let distance = offset.length().hypot(state.softening(slot));
                step = step.min(turn * distance / motion.length().max((gm / distance).sqrt()));
                match forecast.approaches.iter_mut().find(|known| known.id == now.id) {
                    Some(known) if offset.length() < known.offset.length() => *known = now,
                    None if self.lands && bodies.radius[slot] > 0.0 && time >= times[0] => {
                        forecast.approaches.push(now)
                    }
                    _ => {}
                }
            }
            let is_over = time >= times[1] || forecast.path.len() >= POINTS[1] || forecast.hit().is_some();
            if is_over || !simulation.advance(Target::Time(time + step), deadline).unwrap_or(false) {
                break;
            }
        }
        forecast
    }

    /// The body that the throw comes within `reach` of, or points straight at.
    fn target(&self, forecast: &Forecast, reach: f64) -> Option<Approach> {
        let start = self.body.position;
        let bodies = &self.state.bodies;
        let heading = *forecast.path.get(1)? - start;
        let is_pointed_at = |place: DVec3| {
            let straight =
                forecast.path.windows(2).take_while(|piece| (piece[1] - piece[0]).angle_between(heading) < 0.6);
            place.distance(start) > 2.0 * reach && straight.into_iter().any(|piece| piece[1].distance(place) < reach)
        };
        let is_near = |approach: &&Approach| {
            let Some(place) = bodies.slot(approach.id).map(|slot| bodies.position[slot]) else { return false };
            let closes = approach.offset.length() < 0.5 * place.distance(start);
            closes && (approach.offset.length() < reach + approach.contact || is_pointed_at(place))
        };
        // A planet wins over its moons.
        let order =
            |a: &&Approach, b: &&Approach| (a.offset.length() / a.contact).total_cmp(&(b.offset.length() / b.contact));
        forecast.approaches.iter().filter(is_near).min_by(order).copied()
    }

    /// Changes a throw that comes within `reach` of a body so that it hits. `offset` is from 0 for head-on to 1 for the barest graze.
    /// Newton's method works on their angular momentum, which unlike the miss is nearly linear in the throw.
    pub fn aim(&mut self, reach: f64, offset: f64) -> Option<DVec3> {
        let thrown = self.body.velocity;
        let target = self.target(&self.forecast(), reach)?;
        let side = DVec3::Z * target.offset.cross(target.motion).z.signum();
        let error = |velocity: DVec3| {
            let found = self.trace(velocity, [0.4 * target.time, 2.0 * target.time], TURNS[1]);
            let near = found.approaches.into_iter().find(|approach| approach.id == target.id)?;
            let pole = side.reject_from(near.motion).normalize_or_zero();
            Some(near.offset.cross(near.motion) / (near.contact * near.speed_at_contact()) - offset * pole)
        };
        let scale = thrown.length().max(target.motion.length());
        let mut velocity = thrown;
        for _ in 0..12 {
            let miss = error(velocity)?;
            if miss.length() < 0.02 {
                self.body.velocity = velocity;
                return Some(velocity);
            }
            let [x, y, z] = DVec3::AXES.map(|axis| Some((error(velocity + axis * (1e-7 * scale))? - miss) * 1e7));
            let slope = DMat3::from_cols(x?, y?, z?);
            // A change of speed along the path hardly moves the miss, so the matrix is nearly singular.
            let square = slope * slope.transpose();
            let damped = square + DMat3::IDENTITY * (1e-6 * (square.x_axis.x + square.y_axis.y + square.z_axis.z));
            velocity -= (slope.transpose() * (damped.inverse() * miss)).clamp_length_max(0.15) * scale;
            if !velocity.is_finite() || velocity.distance(thrown) > MOST_CORRECTION * scale {
                break;
            }
        }
        None
    }
}
