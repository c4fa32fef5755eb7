//! The device's own origin and units. A distance cubed in metres overflows f32 at 7e12.

use crate::model::{Bodies, Extent};
use glam::DVec3;

/// One code unit of each kind, in the user's units. Powers of two make conversion exact.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct CodeUnits {
    pub origin: DVec3,
    pub length: f64,
    pub mass: f64,
    pub time: f64,
    /// The user's time at which the device's clock is zero.
    pub epoch: f64,
}

/// Forces in f32 hold from about the inverse of this many units of length, to this many.
const FORCE_RANGE: f64 = 1e10;
/// The unit grows to bring the farthest body within that range, but to no more than this many typical distances.
const WIDEST_UNIT: f64 = 1e6;

/// Rounds up the first candidate that is usable.
fn power_of_two(candidates: impl IntoIterator<Item = f64>) -> f64 {
    let usable = candidates.into_iter().find(|value| value.is_normal());
    usable.map_or(1.0, |value| value.log2().ceil().exp2())
}

impl CodeUnits {
    /// Units in which the typical distance, the total mass and G are all near one.
    pub fn fitting(bodies: &Bodies, (g, uniform_gravity): (f64, f64), softening: f64, epoch: f64) -> Self {
        let Extent { centre: origin, size, reach, speed, .. } = Extent::of(bodies);
        let typical = size.max(softening);
        let length = power_of_two([
            typical.max((reach / FORCE_RANGE).min(WIDEST_UNIT * typical)),
            bodies.quantile(1.0, |slot| bodies.radius[slot]),
            origin.length(),
        ]);
        let mass = power_of_two([bodies.total_mass()]);
        let time = power_of_two([
            (length * (length / (g * mass)).sqrt()).min((length / uniform_gravity).sqrt()),
            length / speed,
        ]);
        Self { origin, length, mass, time, epoch }
    }

    /// For a pull that moves the bodies faster than they do each other.
    pub fn shorten_time_to(&mut self, time: f64) {
        self.time = power_of_two([time.min(self.time)]);
    }

    pub fn speed(&self) -> f64 {
        self.length / self.time
    }

    pub fn acceleration(&self) -> f64 {
        self.speed() / self.time
    }

    pub fn energy(&self) -> f64 {
        self.mass * self.speed().powi(2)
    }

    pub fn g(&self, g: f64) -> f64 {
        g * self.mass / self.length / self.speed().powi(2)
    }

    pub fn position(&self, position: DVec3) -> DVec3 {
        (position - self.origin) / self.length
    }

    /// The user's position for a double-single one in code units.
    pub fn user_position(&self, high: [f32; 3], low: [f32; 3]) -> DVec3 {
        self.origin + (vector(high) + vector(low)) * self.length
    }

    pub fn clock(&self, time: f64) -> f64 {
        (time - self.epoch) / self.time
    }
}

pub fn vector(parts: [f32; 3]) -> DVec3 {
    glam::Vec3::from(parts).as_dvec3()
}
