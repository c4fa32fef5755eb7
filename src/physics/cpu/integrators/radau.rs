//! Adaptive 15th-order Gauss-Radau: Everhart (1985), with the error control and compensated sums
//! of IAS15 (Rein & Spiegel 2015) and the step of Pham, Rein & Spiegel (2024).
//!
//! Over a step the acceleration is a0 + b0 s + … + b6 s⁷, with s from 0 to 1. The b are iterated
//! until they match the force at the nodes. It takes about 15 evaluations a step.
//! All bodies share the step, and forces must be smooth, so it takes no bounces, walls or drag.

use super::Verdict;
use super::radau_constants::{NEWTON_TO_POWER, NODES, TERMS, choose};
use super::shared_step::SharedStep;
use crate::model::{Error, Result};
use crate::physics::Method;
use crate::physics::cpu::add_compensated;
use crate::physics::cpu::system::{Motion, Outcome, System};
use bytemuck::{cast_slice, cast_slice_mut};
use glam::DVec3;

/// (7! × 1e-9)^(1/7): the step as a share of the shortest time scale, for an error near rounding.
const STEP_SHARE: f64 = 0.175_066;
/// A step grows by at most this factor, and is taken again if it should shrink by more.
const SAFETY: f64 = 4.0;
const MAX_SWEEPS: usize = 12;
/// In radians about an external potential's centre: the step that is asked for, and the longest that is taken.
/// A longer one could jump a cusp between two nodes, and the polynomial would not show it.
const ANGLES_IN_POTENTIALS: [f64; 2] = [0.2, 0.5];

/// Each vector holds x, y and z of every body in turn.
#[derive(Clone)]
pub struct Radau {
    position: Vec<f64>,
    position_residue: Vec<f64>,
    velocity: Vec<f64>,
    velocity_residue: Vec<f64>,
    acceleration: Vec<f64>,
    /// The polynomial in powers of s, and in Newton's form.
    b: [Vec<f64>; TERMS],
    g: [Vec<f64>; TERMS],
    /// The step that `b` is scaled to.
    span: f64,
    node_position: Vec<f64>,
    node_velocity: Vec<f64>,
    node_acceleration: Vec<f64>,
}

impl Radau {
    fn at(bodies: &Motion, system: &mut System) -> Self {
        let zeros = vec![0.0; 3 * bodies.position.len()];
        let mut acceleration = zeros.clone();
        system.accelerate(&bodies.position, &bodies.velocity, cast_slice_mut(&mut acceleration));
        Self {
            position: cast_slice(&bodies.position).to_vec(),
            position_residue: zeros.clone(),
            velocity: cast_slice(&bodies.velocity).to_vec(),
            velocity_residue: zeros.clone(),
            acceleration,
            b: std::array::from_fn(|_| zeros.clone()),
            g: std::array::from_fn(|_| zeros.clone()),
            span: f64::INFINITY,
            node_position: zeros.clone(),
            node_velocity: zeros.clone(),
            node_acceleration: zeros,
        }
    }

    /// Stretches the first guess of the polynomial to a step of `dt`.
    fn rescale(&mut self, dt: f64) {
        let ratio = dt / self.span;
        self.span = dt;
        for n in (0..TERMS).rev() {
            let factor = ratio.powi(n as i32 + 1);
            self.b[n].iter_mut().for_each(|b| *b *= factor);
            let (own, higher) = self.g[n..].split_at_mut(1);
            own[0].copy_from_slice(&self.b[n]);
            for (offset, g) in higher.iter().enumerate() {
                add_scaled(&mut own[0], g, -NEWTON_TO_POWER[n + 1 + offset][n]);
            }
        }
    }

    /// Writes to `moved` how far each coordinate moves in the share `s` of the step.
    fn displace(&self, s: f64, dt: f64, moved: &mut [f64]) {
        let elapsed = s * dt;
        moved.fill(0.0);
        for (k, b) in self.b.iter().enumerate().rev() {
            let weight = elapsed * elapsed * s.powi(k as i32 + 1) / ((k + 2) * (k + 3)) as f64;
            add_scaled(moved, b, weight);
        }
        add_scaled(moved, &self.acceleration, 0.5 * elapsed * elapsed);
        add_scaled(moved, &self.velocity, elapsed);
    }

    /// The velocities after the share `s` of the step.
    fn velocity_at(&self, s: f64, span: f64, velocity: &mut [f64]) {
        velocity.copy_from_slice(&self.velocity_residue);
        for (k, b) in self.b.iter().enumerate().rev() {
            add_scaled(velocity, b, span * s.powi(k as i32 + 1) / (k + 2) as f64);
        }
        add_scaled(velocity, &self.acceleration, span);
        add_scaled(velocity, &self.velocity, 1.0);
    }

    fn displace_nodes(&mut self, s: f64, dt: f64) {
        let mut moved = std::mem::take(&mut self.node_position);
        self.displace(s, dt, &mut moved);
        self.node_position = moved;
    }

    /// One pass over the nodes. Returns the change in the last term, relative to the force.
    fn sweep(&mut self, system: &mut System, dt: f64) -> f64 {
        for (n, &s) in NODES.iter().enumerate() {
            self.displace_nodes(s, dt);
            add_scaled(&mut self.node_position, &self.position_residue, 1.0);
            add_scaled(&mut self.node_position, &self.position, 1.0);
            if system.extra.needs_velocities() {
                let mut velocity = std::mem::take(&mut self.node_velocity);
                self.velocity_at(s, s * dt, &mut velocity);
                self.node_velocity = velocity;
            }
            let change = &mut self.node_acceleration;
            system.accelerate(cast_slice(&self.node_position), cast_slice(&self.node_velocity), cast_slice_mut(change));

            // Divided differences turn the force into the change of g[n].
            subtract_and_scale(change, &self.acceleration, 1.0 / s);
            for (g, earlier) in self.g[..n].iter().zip(NODES) {
                subtract_and_scale(change, g, 1.0 / (s - earlier));
            }
            add_scaled(change, &self.g[n], -1.0);
            add_scaled(&mut self.g[n], change, 1.0);
            for (b, weight) in self.b[..=n].iter_mut().zip(NEWTON_TO_POWER[n]) {
                add_scaled(b, change, weight);
            }
        }
        largest(&self.node_acceleration) / largest(&self.acceleration).max(f64::MIN_POSITIVE)
    }

    /// The square of a body's time scale at the step's end, in steps (Pham et al., eq. 16).
    /// Where the force passes through zero that would vanish, so its derivative's scale bounds it.
    fn time_scale_squared(&self, slot: usize) -> f64 {
        let mut derivatives = [vector(&self.acceleration, slot), DVec3::ZERO, DVec3::ZERO, DVec3::ZERO];
        for (k, b) in self.b.iter().enumerate() {
            let b = vector(b, slot);
            let k = k as f64;
            let weights = [1.0, k + 1.0, (k + 1.0) * k, (k + 1.0) * k * (k - 1.0)];
            derivatives.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += b * weight);
        }
        let [force, slope, bend, twist] = derivatives.map(DVec3::length);
        let scale = |value: f64, slope: f64, bend: f64| 2.0 * value * value / (slope * slope + value * bend);
        scale(force, slope, bend).max(0.25 * scale(slope, bend, twist))
    }
}

impl SharedStep for Radau {
    const EXACT_IN_CONTACT: bool = true;

    const INTERPOLATES: bool = true;
    /// Two sweeps over the nodes, and the end.
    const EVALUATIONS: u64 = 15;

    fn new(motion: Motion, system: &mut System, _method: &Method) -> Self {
        Self::at(&motion, system)
    }

    fn partial(&self, _system: &System, span: f64, dt: f64) -> (Motion, Vec<DVec3>, Outcome) {
        let s = span / dt;
        let mut position = self.position.clone();
        let mut velocity = self.velocity_residue.clone();
        let mut acceleration = self.acceleration.clone();
        self.displace(s, dt, &mut position);
        add_scaled(&mut position, &self.position_residue, 1.0);
        add_scaled(&mut position, &self.position, 1.0);
        for (k, b) in self.b.iter().enumerate().rev() {
            add_scaled(&mut acceleration, b, s.powi(k as i32 + 1));
        }
        self.velocity_at(s, span, &mut velocity);
        let [position, velocity, acceleration] =
            [position, velocity, acceleration].map(|all| cast_slice(&all).to_vec());
        (Motion { position, velocity }, acceleration, Outcome::default())
    }

    fn try_step(&mut self, system: &mut System, dt: f64) -> Result<Verdict> {
        self.rescale(dt);
        let mut previous = f64::INFINITY;
        for sweep in 0..MAX_SWEEPS {
            let change = self.sweep(system, dt);
            if change < 1e-16 || (sweep > 1 && change >= previous) {
                break;
            }
            previous = change;
        }
        let mut lost = self.node_position.iter().zip(&self.b[0]);
        if let Some(index) = lost.position(|(x, b)| !(x + b).is_finite()) {
            return Err(Error::not_finite(0.0, format!("body {}", system.id[index / 3])));
        }
        // A body that feels no force has a scale of 0/0, which `min` passes over.
        let scales = (0..self.position.len() / 3).map(|slot| self.time_scale_squared(slot));
        let allowed = STEP_SHARE * dt * scales.filter(|&scale| scale > 0.0).fold(f64::INFINITY, f64::min).sqrt();
        let rate = |slot: usize| system.extra.rate_of(vector(&self.position, slot), vector(&self.velocity, slot));
        let fastest = (0..system.id.len()).filter(|&slot| !system.pinned[slot]).map(rate).fold(0.0, f64::max);
        let [asked, longest] = ANGLES_IN_POTENTIALS.map(|angle| angle / fastest.sqrt());
        let allowed = allowed.min(asked);
        Ok(match allowed * SAFETY < dt || dt > longest {
            true => Verdict::Retry { shorter: allowed },
            false => Verdict::Accept { next: allowed.min(SAFETY * dt) },
        })
    }

    fn take_step(&mut self, system: &mut System, dt: f64) -> Outcome {
        self.displace_nodes(1.0, dt);
        for i in 0..self.position.len() {
            let terms = self.b.iter().enumerate().rev().map(|(k, b)| b[i] / (k + 2) as f64);
            let kick = (terms.sum::<f64>() + self.acceleration[i]) * dt;
            add_compensated(&mut self.position[i], &mut self.position_residue[i], self.node_position[i]);
            add_compensated(&mut self.velocity[i], &mut self.velocity_residue[i], kick);
        }
        system.accelerate(
            cast_slice(&self.position),
            cast_slice(&self.velocity),
            cast_slice_mut(&mut self.acceleration),
        );

        // The same polynomial about the end of this step is the first guess for the next.
        for k in 0..TERMS {
            let (own, higher) = self.b[k..].split_at_mut(1);
            for (offset, b) in higher.iter().enumerate() {
                add_scaled(&mut own[0], b, choose(k + offset + 2, k + 1));
            }
        }
        Outcome::default()
    }

    fn motion(&self) -> Motion {
        Motion { position: cast_slice(&self.position).to_vec(), velocity: cast_slice(&self.velocity).to_vec() }
    }

    fn accelerations(&self) -> &[DVec3] {
        cast_slice(&self.acceleration)
    }

    fn restart(&mut self, motion: Motion, system: &mut System) {
        *self = Self::at(&motion, system);
    }

    fn columns(&mut self) -> Vec<(&'static str, &mut [f64])> {
        let Self { position, position_residue, velocity, velocity_residue, acceleration, b, span, .. } = self;
        let motion = [position, position_residue, velocity, velocity_residue, acceleration];
        let names = ["position", "position_residue", "velocity", "velocity_residue", "acceleration"];
        let names = names.into_iter().chain(["b0", "b1", "b2", "b3", "b4", "b5", "b6", "b_span"]);
        names.zip(motion.into_iter().chain(b).map(Vec::as_mut_slice).chain([std::slice::from_mut(span)])).collect()
    }
}

fn vector(values: &[f64], slot: usize) -> DVec3 {
    DVec3::from_slice(&values[3 * slot..])
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| value.abs().max(most))
}

fn add_scaled(sums: &mut [f64], terms: &[f64], factor: f64) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * factor);
}

fn subtract_and_scale(values: &mut [f64], terms: &[f64], factor: f64) {
    values.iter_mut().zip(terms).for_each(|(value, term)| *value = (*value - term) * factor);
}
