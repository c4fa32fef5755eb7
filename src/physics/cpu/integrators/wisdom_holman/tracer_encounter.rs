//! One step of a tracer that the map cannot take: by the classical Runge-Kutta method, in substeps that follow the nearest body.

use super::planet::{Planet, Record};
use super::tracers::{Landing, Tracer};
use crate::model::BodyId;
use crate::physics::rules::relativity::DEEPEST;
use crate::physics::speed_at_contact;
use glam::DVec3;

/// A substep is this share of the shortest time in which a body turns the tracer, or the tracer passes it.
const SUBSTEP: f64 = 0.02;
const MOST_SUBSTEPS: usize = 1_000_000;

pub enum Fate {
    Moved(Tracer),
    Landed(Landing),
    /// It fell into a point, or a horizon.
    Lost,
}

/// What a tracer feels, in the frame of the central body.
#[derive(Default)]
struct Pull {
    acceleration: DVec3,
    /// The square of its fastest angular speed about any body.
    rate: f64,
    /// A body that it is inside, and the speed with which it touched that.
    inside: Option<(BodyId, f64)>,
}

impl Pull {
    /// `offset` and `motion` are the body's, from the tracer.
    fn add(&mut self, id: BodyId, gm: f64, radius: f64, offset: DVec3, motion: DVec3) {
        let distance = offset.length();
        let strength = gm / (distance * distance * distance);
        self.acceleration += offset * strength;
        self.rate = self.rate.max(strength).max(motion.length_squared() / offset.length_squared());
        if distance < radius {
            self.inside = Some((id, speed_at_contact(motion.length(), gm, [distance, radius], 0.0)));
        }
    }
}

fn towards_origin(position: DVec3, gm: f64) -> DVec3 {
    -position * (gm / (position.length_squared() * position.length()))
}

/// A planet's position and velocity after the share `s` of a step. The position is on the quintic through both ends,
/// with their velocities and Keplerian accelerations.
fn between(record: &Record, step: usize, [before, after]: [&Planet; 2], s: f64) -> (DVec3, DVec3) {
    let span = record.span;
    let leaving = before.velocity + record.reflexes[step];
    let arriving = after.velocity + record.reflexes[step + 1];
    let [bent, bending] =
        [before, after].map(|end| towards_origin(end.position, record.centre.gm + end.gm) * (0.5 * span * span));
    let chord = after.position - before.position;
    let early = leaving * span - chord;
    let late = chord - arriving * span;
    let u = 1.0 - s;
    let curve = (early * (1.0 + 3.0 * s) + bent * s) * (u * u) + (late * (1.0 + 3.0 * u) + bending * u) * (s * s);
    (before.position + chord * s + curve * (s * u), leaving.lerp(arriving, s))
}

/// At `time` into the step.
fn pull(record: &Record, step: usize, time: f64, position: DVec3, velocity: DVec3) -> Pull {
    let centre = record.centre;
    let mut pull = Pull::default();
    pull.add(centre.id, centre.gm, centre.radius, -position, -velocity);
    if centre.per_light_squared > 0.0 {
        pull.acceleration += centre.relativistic_pull(position, velocity, 0.0);
    }
    for (before, after) in record.at(step).iter().zip(record.at(step + 1)) {
        let (place, motion) = between(record, step, [before, after], time / record.span);
        pull.add(before.id, before.gm, before.radius, place - position, motion - velocity);
        // The frame itself falls towards the planet.
        pull.acceleration += towards_origin(place, before.gm);
    }
    pull
}

pub fn integrate(tracer: Tracer, record: &Record, step: usize) -> Fate {
    let mut x = tracer.position;
    let mut v = tracer.velocity + record.reflexes[step];
    let mut time = 0.0;
    for _ in 0..MOST_SUBSTEPS {
        let Pull { acceleration: a1, rate, inside } = pull(record, step, time, x, v);
        if let Some((on, speed)) = inside {
            return Fate::Landed(Landing { on, time: step as f64 * record.span + time, place: x, speed });
        }
        if record.centre.per_light_squared * record.centre.gm > DEEPEST * x.length() {
            return Fate::Lost;
        }
        let left = record.span - time;
        let h = (SUBSTEP / rate.sqrt()).min(left);
        let stage = |later: f64, velocity: DVec3, acceleration: DVec3| {
            let then = v + acceleration * later;
            (then, pull(record, step, time + later, x + velocity * later, then).acceleration)
        };
        let (v2, a2) = stage(0.5 * h, v, a1);
        let (v3, a3) = stage(0.5 * h, v2, a2);
        let (v4, a4) = stage(h, v3, a3);
        x += (v + 2.0 * (v2 + v3) + v4) * (h / 6.0);
        v += (a1 + 2.0 * (a2 + a3) + a4) * (h / 6.0);
        time += h;
        if !(x + v).is_finite() {
            return Fate::Lost;
        }
        if h == left {
            return Fate::Moved(Tracer { position: x, velocity: v - record.reflexes[step + 1] });
        }
    }
    Fate::Lost
}
