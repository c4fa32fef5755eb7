//! Kick-drift-kick leapfrog (Verlet 1967) and the two Euler schemes, on one step that all bodies share.
//!
//! A step takes one evaluation. Leapfrog is of second order, and keeps the energy bounded only while the step is fixed.

use super::Verdict;
use super::shared_step::SharedStep;
use crate::model::{Error, Result, pair_softening};
use crate::physics::cpu::add_compensated;
use crate::physics::cpu::contacts::Flights;
use crate::physics::cpu::contacts::SweptMotion;
use crate::physics::cpu::system::{Motion, Outcome, System};
use crate::physics::{Contacts, Method, Scheme, StepRule};
use bytemuck::cast_slice_mut;
use glam::DVec3;

#[derive(Clone)]
pub struct Leapfrog {
    scheme: Scheme,
    rule: StepRule,
    state: Columns,
    trial: Columns,
    outcome: Outcome,
}

#[derive(Clone, Default)]
struct Columns {
    position: Vec<DVec3>,
    position_residue: Vec<DVec3>,
    velocity: Vec<DVec3>,
    acceleration: Vec<DVec3>,
    /// How fast the acceleration changed over the last step.
    jerk: Vec<DVec3>,
}

impl Leapfrog {
    /// Leaves in `trial` each body's position, and its velocity short of the closing kick.
    /// Gives what the contacts did, and the step that they allow.
    fn drift(&self, trial: &mut Columns, system: &System, span: f64, dt: f64) -> (Outcome, f64) {
        if let Some(contacts) = system.contacts.as_ref().filter(|contacts| contacts.flights) {
            return self.sweep(trial, system, contacts, span, dt);
        }
        let state = &self.state;
        let Scheme { lead, catch_up } = self.scheme;
        for slot in 0..state.position.len() {
            let velocity = state.velocity[slot];
            let acceleration = state.acceleration[slot];
            (trial.position[slot], trial.position_residue[slot]) = (state.position[slot], state.position_residue[slot]);
            let drift = (velocity + acceleration * (lead * span)) * span;
            add_compensated(&mut trial.position[slot], &mut trial.position_residue[slot], drift);
            trial.velocity[slot] = velocity + acceleration * ((1.0 - catch_up) * span);
        }
        (Outcome::default(), f64::INFINITY)
    }

    /// The drift among obstacles and other bodies.
    fn sweep(&self, trial: &mut Columns, system: &System, contacts: &Contacts, span: f64, dt: f64) -> (Outcome, f64) {
        let state = &self.state;
        let world = &contacts.world;
        // An Euler step is a parabola that starts with the wrong velocity.
        let skew = (self.scheme.lead - 0.5) * span;
        let flight = |slot: usize| {
            let [drag, restitution] = system.material[slot].map(|own| Some(own).filter(|&own| own >= 0.0));
            let acceleration = state.acceleration[slot] + world.uniform_gravity * f64::from(!system.pinned[slot]);
            SweptMotion {
                position: state.position[slot],
                velocity: state.velocity[slot] + acceleration * skew,
                acceleration,
                radius: system.radius[slot],
                drag: drag.unwrap_or(world.drag),
                restitution,
                spent: 0.0,
                is_left_behind: false,
            }
        };
        let flights = Flights::run(system, contacts, (0..system.id.len()).map(flight).collect(), span, dt);
        for (slot, flight) in flights.bodies.iter().enumerate() {
            let unkick = flight.acceleration * skew + state.acceleration[slot] * (self.scheme.catch_up * span);
            (trial.position[slot], trial.velocity[slot]) = (flight.position, flight.velocity - unkick);
        }
        (flights.outcome, flights.allowed)
    }

    /// The geometric mean over the massive bodies that move.
    fn typical_acceleration(&self, system: &System) -> f64 {
        let massive = self.state.acceleration.iter().zip(&system.mass).filter(|(_, mass)| **mass > 0.0);
        let sizes = massive.map(|(acceleration, _)| acceleration.length());
        let (sum, count) =
            sizes.filter(|&size| size > 0.0).fold((0.0, 0.0), |(sum, count), size| (sum + size.ln(), count + 1.0));
        if count > 0.0 { f64::exp(sum / count) } else { 0.0 }
    }
}

impl Columns {
    fn new(Motion { position, velocity }: Motion, system: &mut System) -> Self {
        let position_residue = vec![DVec3::ZERO; position.len()];
        let mut acceleration = position_residue.clone();
        system.accelerate(&position, &velocity, &mut acceleration);
        Self { position, jerk: position_residue.clone(), position_residue, velocity, acceleration }
    }
}

impl SharedStep for Leapfrog {
    const EXACT_IN_CONTACT: bool = false;
    const INTERPOLATES: bool = false;
    const EVALUATIONS: u64 = 1;

    fn new(motion: Motion, system: &mut System, method: &Method) -> Self {
        let state = Columns::new(motion, system);
        let scheme = Scheme::of(method.integrator).unwrap_or(Scheme::LEAPFROG);
        Self { scheme, rule: StepRule::new(method), trial: state.clone(), state, outcome: Outcome::default() }
    }

    fn partial(&self, system: &System, span: f64, dt: f64) -> (Motion, Vec<DVec3>, Outcome) {
        let mut trial = self.state.clone();
        let (outcome, _) = self.drift(&mut trial, system, span, dt);
        let Columns { position, mut velocity, mut acceleration, jerk, .. } = trial;
        for ((velocity, acceleration), jerk) in velocity.iter_mut().zip(&mut acceleration).zip(jerk) {
            *acceleration += jerk * span;
            *velocity += *acceleration * (self.scheme.catch_up * span);
        }
        (Motion { position, velocity }, acceleration, outcome)
    }

    fn try_step(&mut self, system: &mut System, dt: f64) -> Result<Verdict> {
        let mut trial = std::mem::take(&mut self.trial);
        let (outcome, by_contacts) = self.drift(&mut trial, system, dt, dt);
        (self.trial, self.outcome) = (trial, outcome);
        let mut allowed = by_contacts.min(self.rule.growth * dt);
        let typical = self.typical_acceleration(system);
        let trial = &mut self.trial;
        // A force that depends on the velocity gets a prediction of it.
        let predict = |(velocity, before): (&DVec3, &DVec3)| velocity + before * (self.scheme.catch_up * dt);
        let predicted: Option<Vec<DVec3>> = system
            .extra
            .needs_velocities()
            .then(|| trial.velocity.iter().zip(&self.state.acceleration).map(predict).collect());
        system.accelerate(&trial.position, predicted.as_ref().unwrap_or(&trial.velocity), &mut trial.acceleration);
        let softness = system.contacts.as_ref().map_or(0.0, |contacts| contacts.softness);
        for (slot, (before, after)) in self.state.acceleration.iter().zip(&trial.acceleration).enumerate() {
            trial.velocity[slot] += after * (self.scheme.catch_up * dt);
            trial.jerk[slot] = (after - before) / dt;
            if !(trial.position[slot] + trial.velocity[slot]).is_finite() {
                return Err(Error::not_finite(0.0, format!("body {}", system.id[slot])));
            }
            let softening = pair_softening(system.softening[slot], system.least_softening);
            let size = before.length().max(after.length());
            let softening = softening.max(softness * system.radius[slot]);
            allowed = allowed.min(self.rule.allowed(size, typical, before.distance(*after), dt, softening));
        }
        match allowed < self.rule.rejection * dt {
            true if system.contacts.as_ref().is_none_or(|contacts| contacts.adaptive) => {
                Ok(Verdict::Retry { shorter: allowed })
            }
            _ => self.outcome.limit.map_or(Ok(Verdict::Accept { next: allowed }), |limit| Err(limit.error(0.0))),
        }
    }

    fn take_step(&mut self, _system: &mut System, _span: f64) -> Outcome {
        std::mem::swap(&mut self.state, &mut self.trial);
        std::mem::take(&mut self.outcome)
    }

    fn motion(&self) -> Motion {
        Motion { position: self.state.position.clone(), velocity: self.state.velocity.clone() }
    }

    fn accelerations(&self) -> &[DVec3] {
        &self.state.acceleration
    }

    fn restart(&mut self, motion: Motion, system: &mut System) {
        self.state = Columns::new(motion, system);
        self.trial = self.state.clone();
    }

    fn columns(&mut self) -> Vec<(&'static str, &mut [f64])> {
        let Columns { position, position_residue, velocity, acceleration, jerk } = &mut self.state;
        let columns = [position, position_residue, velocity, acceleration, jerk].map(|column| cast_slice_mut(column));
        ["position", "position_residue", "velocity", "acceleration", "jerk"].into_iter().zip(columns).collect()
    }
}
