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
    /// `None` for an integrator that needs several evaluations a step, or the jerk.
    pub fn of(integrator: Integrator) -> Option<Self> {
        let (lead, catch_up) = match integrator {
            Integrator::Radau | Integrator::Hermite | Integrator::WisdomHolman => return None,
            Integrator::Leapfrog => (0.5, 0.5),
            Integrator::Euler => (0.0, 0.0),
            Integrator::SemiImplicit => (1.0, 0.0),
        };
        Some(Self { lead, catch_up })
    }
}
