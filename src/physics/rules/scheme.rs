//! The one-evaluation integrators, as weights in one formula.

use crate::model::Integrator;

/// With a the acceleration before a step of length h, and a' after:
/// x' = x + (v + `lead` a h) h, and v' = v + (a + `catch_up` (a' − a)) h.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Scheme {
    pub lead: f64,
    pub catch_up: f64,
}

impl Scheme {
    pub const LEAPFROG: Self = Self { lead: 0.5, catch_up: 0.5 };

    /// `None` for an integrator that needs several evaluations a step, or the jerk.
    pub fn of(integrator: Integrator) -> Option<Self> {
        match integrator {
            Integrator::Radau | Integrator::Hermite | Integrator::WisdomHolman => None,
            Integrator::Leapfrog => Some(Self::LEAPFROG),
            Integrator::Euler => Some(Self { lead: 0.0, catch_up: 0.0 }),
            Integrator::SemiImplicit => Some(Self { lead: 1.0, catch_up: 0.0 }),
        }
    }
}
