//! The device's own origin and units. A distance cubed in metres overflows f32 at 7e12.

use crate::model::Bodies;
use glam::DVec3;

/// One device unit of each kind, in the user's units. Powers of two make conversion exact.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct CodeUnits {
    pub origin: DVec3,
    pub length: f64,
    pub mass: f64,
    pub time: f64,
    /// The user's time at which the device's clock is zero.
    pub epoch: f64,
}

fn power_of_two(candidates: impl IntoIterator<Item = f64>) -> f64 {
    let usable = candidates.into_iter().find(|value| value.is_normal());
    usable.map_or(1.0, |value| value.log2().ceil().exp2())
}

impl CodeUnits {
    /// Units in which the typical distance, the total mass and G are all near one.
    pub fn fitting(bodies: &Bodies, (g, uniform_gravity): (f64, f64), softening: f64, epoch: f64) -> Self {
        let origin = bodies.median_position();
        let spread = |below: f64| bodies.quantile(below, |slot| (bodies.position[slot] - origin).abs().max_element());
        let length = power_of_two([
            spread(0.4).max(softening),
            spread(1.0),
            bodies.quantile(1.0, |slot| bodies.radius[slot]),
            origin.length(),
        ]);
        let mass = power_of_two([bodies.total_mass()]);
        let speed = bodies.quantile(0.5, |slot| bodies.velocity[slot].abs().max_element());
        let time = power_of_two([
            (length * (length / (g * mass)).sqrt()).min((length / uniform_gravity).sqrt()),
            length / speed,
        ]);
        Self { origin, length, mass, time, epoch }
    }

    pub fn speed(&self) -> f64 {
        self.length / self.time
    }

    pub fn acceleration(&self) -> f64 {
        self.speed() / self.time
    }

    pub fn g(&self, g: f64) -> f64 {
        g * self.mass / self.length / self.speed().powi(2)
    }

    pub fn place(&self, position: DVec3) -> DVec3 {
        (position - self.origin) / self.length
    }

    pub fn clock(&self, time: f64) -> f64 {
        (time - self.epoch) / self.time
    }
}
