//! One step of a tracer that the map cannot take: by the classical Runge-Kutta method, in substeps that follow the nearest body.

use super::planets::Record;
use super::tracers::Tracer;
use crate::physics::rules::relativity::DEEPEST;
use glam::DVec3;

/// A substep is this share of the shortest time in which a body turns the tracer, or the tracer passes it.
const SUBSTEP: f64 = 0.02;
const MOST_SUBSTEPS: usize = 1_000_000;

/// The tracer's acceleration in the frame of the central body, `time` into the step, and the square of its fastest rate.
fn pull(record: &Record, step: usize, time: f64, position: DVec3, velocity: DVec3) -> (DVec3, f64) {
    let (s, span, centre) = (time / record.span, record.span, record.centre);
    let from = |offset: DVec3, motion: DVec3, gm: f64| {
        let strength = gm / (offset.length_squared() * offset.length());
        (offset * strength, strength.max(motion.length_squared() / offset.length_squared()))
    };
    let (mut acceleration, mut rate) = from(-position, velocity, centre.gm);
    if centre.per_light_squared > 0.0 {
        acceleration += centre.relativistic_pull(position, velocity, 0.0);
    }
    for (before, after) in record.at(step).iter().zip(record.at(step + 1)) {
        // The quintic through both ends, with their velocities and Keplerian accelerations.
        let (leaving, arriving) = (before.velocity + record.reflexes[step], after.velocity + record.reflexes[step + 1]);
        let [bent, bending] =
            [before, after].map(|end| from(-end.position, DVec3::ZERO, centre.gm + end.gm).0 * (0.5 * span * span));
        let (chord, u) = (after.position - before.position, 1.0 - s);
        let (early, late) = (leaving * span - chord, chord - arriving * span);
        let curve = (early * (1.0 + 3.0 * s) + bent * s) * (u * u) + (late * (1.0 + 3.0 * u) + bending * u) * (s * s);
        let place = before.position + chord * s + curve * (s * u);
        let (direct, own_rate) = from(place - position, leaving.lerp(arriving, s) - velocity, before.gm);
        acceleration += direct - from(place, DVec3::ZERO, before.gm).0;
        rate = rate.max(own_rate);
    }
    (acceleration, rate)
}

/// `None` if it hits a body.
pub fn integrate(tracer: Tracer, record: &Record, step: usize) -> Option<Tracer> {
    let (mut x, mut v, mut time) = (tracer.position, tracer.velocity + record.reflexes[step], 0.0);
    for _ in 0..MOST_SUBSTEPS {
        let at = |later: f64, position: DVec3, velocity: DVec3| pull(record, step, time + later, position, velocity);
        if record.centre.per_light_squared * record.centre.gm > DEEPEST * x.length() {
            return None;
        }
        let (a1, rate) = at(0.0, x, v);
        let (left, h) = (record.span - time, (SUBSTEP / rate.sqrt()).min(record.span - time));
        let (v2, a2) = (v + a1 * (0.5 * h), at(0.5 * h, x + v * (0.5 * h), v + a1 * (0.5 * h)).0);
        let (v3, a3) = (v + a2 * (0.5 * h), at(0.5 * h, x + v2 * (0.5 * h), v + a2 * (0.5 * h)).0);
        let (v4, a4) = (v + a3 * h, at(h, x + v3 * h, v + a3 * h).0);
        (x, v, time) =
            (x + (v + 2.0 * (v2 + v3) + v4) * (h / 6.0), v + (a1 + 2.0 * (a2 + a3) + a4) * (h / 6.0), time + h);
        if h == left {
            return (x + v).is_finite().then(|| Tracer { position: x, velocity: v - record.reflexes[step + 1] });
        }
    }
    None
}
