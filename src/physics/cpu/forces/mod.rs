//! The forces on the CPU, and the totals that follow from them.

mod direct;
mod extra_terms;
mod jerk_sum;

pub use direct::{DirectSum, exact_field};
pub use extra_terms::ExtraTerms;
pub use jerk_sum::{Force, Particle, Sources};

use crate::model::{Error, Result, Totals};
use crate::physics::Observation;
use glam::DVec3;

/// Gives bodies in id order their accelerations and potentials.
pub fn add_forces(bodies: &mut [Observation], softening: &[f64], g: f64, extra: &mut ExtraTerms) -> Result<()> {
    let (mass, position): (Vec<f64>, Vec<DVec3>) = bodies.iter().map(|body| (body.mass, body.position)).unzip();
    let field = DirectSum::new(&mass, &vec![false; mass.len()], softening, g).field(&position);
    for (body, field) in bodies.iter_mut().zip(field) {
        if !field.is_finite() {
            return Err(Error::not_finite(0.0, format!("body {}", body.id)));
        }
        body.acceleration = field.truncate();
        body.potential = field.w;
    }
    extra.add_to(bodies);
    Ok(())
}

/// `down` is the uniform gravity.
pub fn totals_of(bodies: &[Observation], down: DVec3, extra: &mut ExtraTerms) -> Totals {
    let mut totals = extra.further_energy(bodies);
    for &Observation { mass, position, velocity, potential, .. } in bodies {
        totals.kinetic += 0.5 * mass * velocity.length_squared();
        totals.potential += mass * (0.5 * potential - down.dot(position));
        totals.mass += mass;
        totals.momentum += mass * velocity;
        totals.motion += mass * velocity.length();
    }
    totals
}
