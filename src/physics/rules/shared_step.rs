//! The shared adaptive step. `shaders/physics/step/criterion.wgsl` applies the same rule on the GPU.
//!
//! A body allows the step in which its total acceleration changes by a small share. A pair that
//! hardly adds to that total cannot stall the run, and softening bounds the step from below.

use crate::model::{Bodies, Extent, ExternalField};
use crate::physics::Method;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct StepRule {
    /// The share by which a body's acceleration may change in a step.
    pub change: f64,
    /// Added to each acceleration, as a share of the typical one: the net force is zero at a centre.
    pub floor: f64,
    /// No body asks for less than this many times √(softening / acceleration).
    pub softened: f64,
    /// A step is taken again if the rule allows less than this share of it.
    pub rejection: f64,
    pub growth: f64,
    /// Bodies that feel no force let the step grow to this many times the first.
    pub longest: f64,
    /// Or to this share of the time gone by, in open space, where bodies only spread out.
    pub aging: f64,
}

impl StepRule {
    pub fn new(method: &Method) -> Self {
        // The tree's error changes from step to step however short they are, and its worst body
        // has many times the median: the rule must not chase that.
        let noise = 30.0 * method.tree_accuracy.unwrap_or(0.0);
        let aging = if method.contacts.as_ref().is_none_or(|contacts| contacts.world.obstacles.is_empty()) {
            0.01
        } else {
            0.0
        };
        // An external pull can hide a weaker one that turns much faster, as a galaxy's hides that of a cluster.
        let change = noise.max(0.02) * if method.potentials.is_empty() { 1.0 } else { 0.25 };
        Self { change, floor: 0.1, softened: 0.2, rejection: 0.4, growth: 2.0, longest: 1e9, aging }
    }

    /// The step that one body allows, given that its acceleration changed by `change` over `dt`.
    pub fn allowed(&self, acceleration: f64, typical: f64, change: f64, dt: f64, softening: f64) -> f64 {
        if change == 0.0 {
            return f64::INFINITY;
        }
        let by_change = self.change * (acceleration + self.floor * typical) / change * dt;
        by_change.max(self.softened * (softening / acceleration).sqrt())
    }

    pub fn first_and_longest(bodies: &Bodies, method: &Method) -> (f64, f64) {
        let first = Self::first_step(bodies, method);
        let bound = method.contacts.as_ref().and_then(|contacts| contacts.longest_step);
        let longest = bound.unwrap_or(first * Self::new(method).longest);
        (method.dt.unwrap_or(first.min(longest)), longest)
    }

    /// A cautious first step, which the rule then corrects: a small part of a crossing time.
    fn first_step(bodies: &Bodies, method: &Method) -> f64 {
        let Extent { size, speed, .. } = Extent::of(bodies);
        let size = size.max(method.softening);
        let step = 2e-3 * size / ((method.g * bodies.total_mass() / size).sqrt() + speed);
        let external = 2e-3 / ExternalField::typical_rate(&method.potentials, method.g, bodies).sqrt();
        [step, external].into_iter().filter(|step| step.is_normal()).reduce(f64::min).unwrap_or(1e-3)
    }
}
