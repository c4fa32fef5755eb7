//! Kick-drift-kick leapfrog and the two Euler schemes, one evaluation a step.

use super::{DirectSum, Stepper, Verdict, add_compensated};
use crate::model::Bodies;
use crate::physics::{Method, Scheme, StepRule};
use glam::DVec3;

#[derive(Clone)]
pub struct Leapfrog {
    scheme: Scheme,
    rule: StepRule,
    softening: f64,
    position: Vec<DVec3>,
    position_residue: Vec<DVec3>,
    velocity: Vec<DVec3>,
    acceleration: Vec<DVec3>,
    trial_position: Vec<DVec3>,
    trial_acceleration: Vec<DVec3>,
}

impl Leapfrog {
    pub fn new(bodies: &Bodies, gravity: &mut DirectSum, scheme: Scheme, method: &Method) -> Self {
        let zeros = vec![DVec3::ZERO; bodies.len()];
        let mut acceleration = zeros.clone();
        gravity.accelerate(&bodies.position, &mut acceleration);
        Self {
            scheme,
            rule: StepRule::new(method),
            softening: method.softening,
            position: bodies.position.clone(),
            position_residue: zeros.clone(),
            velocity: bodies.velocity.clone(),
            acceleration,
            trial_position: zeros.clone(),
            trial_acceleration: zeros,
        }
    }

    fn drift(&self, slot: usize, dt: f64) -> DVec3 {
        (self.velocity[slot] + self.acceleration[slot] * (self.scheme.lead * dt)) * dt
    }

    fn kick(&self, slot: usize, dt: f64) -> DVec3 {
        self.acceleration[slot].lerp(self.trial_acceleration[slot], self.scheme.catch_up) * dt
    }

    /// The geometric mean of the accelerations that are not zero.
    fn typical_acceleration(&self) -> f64 {
        let sizes = self.acceleration.iter().map(|pull| pull.length());
        let (sum, count) =
            sizes.filter(|&size| size > 0.0).fold((0.0, 0.0), |(sum, count), size| (sum + size.ln(), count + 1.0));
        if count > 0.0 { f64::exp(sum / count) } else { 0.0 }
    }
}

impl Stepper for Leapfrog {
    fn attempt(&mut self, gravity: &mut DirectSum, dt: f64) -> Verdict {
        for slot in 0..self.position.len() {
            let drift = self.drift(slot, dt) + self.position_residue[slot];
            self.trial_position[slot] = self.position[slot] + drift;
        }
        gravity.accelerate(&self.trial_position, &mut self.trial_acceleration);

        let typical = self.typical_acceleration();
        let mut allowed = self.rule.growth * dt;
        for (slot, (before, after)) in self.acceleration.iter().zip(&self.trial_acceleration).enumerate() {
            if !(self.trial_position[slot] + self.velocity[slot] + self.kick(slot, dt)).is_finite() {
                return Verdict::NotFinite { slot };
            }
            let size = before.length().max(after.length());
            let change = before.distance(*after);
            allowed = allowed.min(self.rule.allowed(size, typical, change, dt, self.softening));
        }
        match allowed < self.rule.rejection * dt {
            true => Verdict::Retry { shorter: allowed },
            false => Verdict::Accept { next: allowed },
        }
    }

    fn commit(&mut self, _gravity: &mut DirectSum, dt: f64) {
        for slot in 0..self.position.len() {
            let (drift, kick) = (self.drift(slot, dt), self.kick(slot, dt));
            add_compensated(&mut self.position[slot], &mut self.position_residue[slot], drift);
            self.velocity[slot] += kick;
        }
        std::mem::swap(&mut self.acceleration, &mut self.trial_acceleration);
    }

    fn position(&self, slot: usize) -> DVec3 {
        self.position[slot]
    }

    fn velocity(&self, slot: usize) -> DVec3 {
        self.velocity[slot]
    }
}
