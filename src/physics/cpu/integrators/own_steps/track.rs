//! One body's motion about the time of its last step, and the two schemes that carry it to the next: the Hermite
//! scheme of fourth order (Makino & Aarseth 1992), and kick-drift-kick leapfrog.
//!
//! Hermite has no regularisation, so a hard binary costs about a hundred steps an orbit.

use super::ticks::STILL;
use crate::physics::cpu::forces::{Force, Particle};
use crate::physics::cpu::system::System;
use crate::physics::{OwnStepRule, Wish};
use glam::{DVec3, DVec4};

/// The position, velocity, acceleration, jerk, snap and crackle.
pub const TERMS: usize = 6;

#[derive(Clone, Copy, Debug, Default)]
pub struct Track {
    /// The Taylor coefficients of the position. The fourth lane is unused, and makes each one a SIMD vector.
    pub terms: [DVec4; TERMS],
    pub gm: f64,
    pub half_square: f64,
    pub radius: f64,
    /// The base-2 logarithm of the ticks that its last step asked for.
    pub wanted: f64,
    pub level: u32,
    /// It has had no force yet.
    pub is_new: bool,
    /// It has merged into another, and only holds its slot.
    pub is_gone: bool,
}

impl Track {
    /// On level 0, whose steps start at every tick.
    pub(super) fn new(position: DVec3, velocity: DVec3, pinned: bool) -> Self {
        let mut track = Self { level: if pinned { STILL } else { 0 }, is_new: !pinned, ..Self::default() };
        track.terms[0] = position.extend(0.0);
        track.terms[1] = velocity.extend(0.0);
        track
    }

    pub(super) fn weigh(&mut self, system: &System, slot: usize) {
        self.gm = system.g * system.mass[slot];
        self.half_square = 0.5 * system.softening[slot].powi(2);
        self.radius = system.radius[slot];
    }

    /// By the first `USED` terms.
    #[inline(always)]
    pub fn predicted<const USED: usize>(&self, elapsed: f64) -> Particle {
        let mut position = self.terms[USED - 1];
        let mut velocity = DVec4::ZERO;
        for term in self.terms[..USED - 1].iter().rev() {
            (position, velocity) = (position * elapsed + *term, velocity * elapsed + position);
        }
        Particle {
            position: position.truncate(),
            velocity: velocity.truncate(),
            gm: self.gm,
            half_square: self.half_square,
        }
    }

    pub fn acceleration(&self, elapsed: f64) -> DVec3 {
        let add = |sum: DVec4, power: usize| sum * elapsed + self.terms[power] * (power * (power - 1)) as f64;
        (2..TERMS).rev().fold(DVec4::ZERO, add).truncate()
    }

    #[inline(always)]
    fn set(&mut self, derivatives: [DVec3; TERMS]) {
        const INVERSE_FACTORIALS: [f64; TERMS] = [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0];
        for (power, term) in self.terms.iter_mut().enumerate() {
            *term = derivatives[power].extend(0.0) * INVERSE_FACTORIALS[power];
        }
    }

    /// Takes the first force, and gives the first step. `least_half_square` is that of the least softened source.
    pub fn start(&mut self, force: Force, rule: &OwnStepRule, least_half_square: Option<f64>) -> f64 {
        let [position, velocity, ..] = self.terms.map(DVec4::truncate);
        self.set([position, velocity, force.acceleration, force.jerk, DVec3::ZERO, DVec3::ZERO]);
        let size = force.acceleration.length();
        let radian = force.rate.sqrt().recip();
        let step = rule.within_orbit(rule.first_angle * (size / force.jerk.length()).min(radian), force.rate);
        least_half_square
            .map_or(step, |least| rule.softened(step, (self.half_square + least).sqrt(), size, force.rate).step)
    }

    #[inline(always)]
    pub fn hermite(&mut self, h: f64, Force { acceleration: a1, jerk: j1, rate }: Force, rule: &OwnStepRule) -> Wish {
        let x0 = self.terms[0].truncate();
        let v0 = self.terms[1].truncate();
        let fall = 2.0 * self.terms[2].truncate() - a1;
        let j0 = 6.0 * self.terms[3].truncate();
        let per_step = h.recip();
        let v1 = v0 + (a1 + 0.5 * fall + (j0 - j1) * (h / 12.0)) * h;
        let x1 = x0 + (0.5 * (v0 + v1) + (0.1 * fall + (j0 + j1) * (h / 120.0)) * h) * h;
        let snap = (6.0 * fall * per_step + 2.0 * j0 + 4.0 * j1) * per_step;
        let crackle = (12.0 * fall * per_step + 6.0 * (j0 + j1)) * (per_step * per_step);
        self.set([x1, v1, a1, j1, snap, crackle]);
        let step = rule.hermite_step([a1.length(), j1.length(), snap.length(), crackle.length()]);
        Wish { step: rule.within_orbit(step, rate), lag: 0.0, in_crowd: 0.0 }
    }

    /// `position` is the predicted one.
    #[inline(always)]
    pub fn leapfrog(
        &mut self,
        h: f64,
        position: DVec3,
        force: Force,
        rule: &OwnStepRule,
        least_half_square: f64,
    ) -> Wish {
        let before = 2.0 * self.terms[2].truncate();
        let after = force.acceleration;
        let velocity = self.terms[1].truncate() + (before + after) * (0.5 * h);
        // The jerk is only for outputs between steps.
        self.set([position, velocity, after, (after - before) / h, DVec3::ZERO, DVec3::ZERO]);
        let by_change = rule.change * 0.5 * (before.length() + after.length()) / before.distance(after) * h;
        let step = rule.within_orbit(by_change, force.rate);
        let softening = (self.half_square + least_half_square).sqrt();
        let wish = rule.softened(step, softening, after.length(), force.rate);
        Wish { lag: if wish.step == by_change { 0.5 } else { 0.0 }, ..wish }
    }
}
