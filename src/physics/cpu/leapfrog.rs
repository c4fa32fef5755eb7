//! Kick-drift-kick leapfrog and the two Euler schemes, one evaluation a step.

use super::bounce::Flights;
use super::flight::Flight;
use super::system::{Motion, Outcome, System};
use super::{Stepper, Verdict, add_compensated};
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

#[derive(Clone)]
struct Columns {
    position: Vec<DVec3>,
    position_residue: Vec<DVec3>,
    velocity: Vec<DVec3>,
    acceleration: Vec<DVec3>,
}

impl Leapfrog {
    pub fn new(motion: Motion, system: &mut System, scheme: Scheme, method: &Method) -> Self {
        let state = Columns::new(motion, system);
        Self { scheme, rule: StepRule::new(method), trial: state.clone(), state, outcome: Outcome::default() }
    }

    /// Leaves on trial each body's place, and its velocity short of the closing kick.
    fn drift(&mut self, span: f64) {
        let (state, trial, Scheme { lead, catch_up }) = (&self.state, &mut self.trial, self.scheme);
        for slot in 0..state.position.len() {
            let (velocity, pull) = (state.velocity[slot], state.acceleration[slot]);
            (trial.position[slot], trial.position_residue[slot]) = (state.position[slot], state.position_residue[slot]);
            let drift = (velocity + pull * (lead * span)) * span;
            add_compensated(&mut trial.position[slot], &mut trial.position_residue[slot], drift);
            trial.velocity[slot] = velocity + pull * ((1.0 - catch_up) * span);
        }
    }

    /// As `drift`, among obstacles and other bodies. Gives the step that the contacts allow.
    fn fly(&mut self, system: &System, contacts: &Contacts, span: f64, dt: f64) -> f64 {
        let (state, trial, world) = (&self.state, &mut self.trial, &contacts.world);
        // An Euler step is a parabola that starts with the wrong velocity.
        let skew = (self.scheme.lead - 0.5) * span;
        let flight = |slot: usize| {
            let [drag, restitution] = system.material[slot].map(|own| Some(own).filter(|&own| own >= 0.0));
            let acceleration = state.acceleration[slot] + world.uniform_gravity * f64::from(!system.pinned[slot]);
            Flight {
                position: state.position[slot],
                velocity: state.velocity[slot] + acceleration * skew,
                acceleration,
                radius: system.radius[slot],
                drag: drag.unwrap_or(world.drag),
                restitution,
                spent: 0.0,
            }
        };
        let flights = Flights::run(system, contacts, (0..system.id.len()).map(flight).collect(), span, dt);
        for (slot, flight) in flights.bodies.iter().enumerate() {
            let unkick = flight.acceleration * skew + state.acceleration[slot] * (self.scheme.catch_up * span);
            (trial.position[slot], trial.velocity[slot]) = (flight.position, flight.velocity - unkick);
        }
        self.outcome = flights.outcome;
        flights.allowed
    }

    /// The geometric mean of the accelerations that are not zero.
    fn typical_acceleration(&self) -> f64 {
        let sizes = self.state.acceleration.iter().map(|pull| pull.length());
        let (sum, count) =
            sizes.filter(|&size| size > 0.0).fold((0.0, 0.0), |(sum, count), size| (sum + size.ln(), count + 1.0));
        if count > 0.0 { f64::exp(sum / count) } else { 0.0 }
    }
}

impl Columns {
    fn new(Motion { position, velocity }: Motion, system: &mut System) -> Self {
        let position_residue = vec![DVec3::ZERO; position.len()];
        let mut acceleration = position_residue.clone();
        system.gravity.accelerate(&position, &mut acceleration);
        Self { position, position_residue, velocity, acceleration }
    }
}

impl Stepper for Leapfrog {
    const EXACT_IN_CONTACT: bool = false;

    fn attempt(&mut self, system: &mut System, span: f64, dt: f64) -> Verdict {
        let mut allowed = self.rule.growth * dt;
        match system.contacts.as_ref().filter(|contacts| contacts.flights) {
            Some(contacts) => allowed = allowed.min(self.fly(system, contacts, span, dt)),
            None => self.drift(span),
        }
        let (typical, trial) = (self.typical_acceleration(), &mut self.trial);
        system.gravity.accelerate(&trial.position, &mut trial.acceleration);
        let softness = system.contacts.as_ref().map_or(0.0, |contacts| contacts.softness);
        for (slot, (before, after)) in self.state.acceleration.iter().zip(&trial.acceleration).enumerate() {
            trial.velocity[slot] += after * (self.scheme.catch_up * span);
            if !(trial.position[slot] + trial.velocity[slot]).is_finite() {
                return Verdict::NotFinite { slot };
            }
            let (size, softening) =
                (before.length().max(after.length()), system.softening.max(softness * system.radius[slot]));
            allowed = allowed.min(self.rule.allowed(size, typical, before.distance(*after), span, softening));
        }
        match allowed < self.rule.rejection * dt {
            true => Verdict::Retry { shorter: allowed },
            false => Verdict::Accept { next: allowed },
        }
    }

    fn commit(&mut self, _system: &mut System, _span: f64) -> Outcome {
        std::mem::swap(&mut self.state, &mut self.trial);
        std::mem::take(&mut self.outcome)
    }

    fn motion(&self) -> Motion {
        Motion { position: self.state.position.clone(), velocity: self.state.velocity.clone() }
    }

    fn restart(&mut self, motion: Motion, system: &mut System) {
        self.state = Columns::new(motion, system);
        self.trial = self.state.clone();
    }

    fn columns(&mut self) -> Vec<&mut [f64]> {
        let Columns { position, position_residue, velocity, acceleration } = &mut self.state;
        [position, position_residue, velocity, acceleration].map(|column| cast_slice_mut(column)).into()
    }
}
