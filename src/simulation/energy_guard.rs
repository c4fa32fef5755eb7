//! Keeps a run from losing energy in silence.

use super::Simulation;
use crate::model::{Error, Integrator, Result, Totals};

/// The error that a run may gather, as a share of its energy.
pub const ENERGY_BOUND: f64 = 1e-2;
/// Forces on each body between two checks. A check costs one, so the guard costs about 2%.
const EVALUATIONS_APART: u64 = 50;
/// Below this many bodies, a check costs about as much as it does for this many.
const FEWEST_COUNTED: u64 = 1000;

impl Simulation {
    /// Refuses totals that have drifted too far from those at `start`. What contacts dissipate does not count.
    pub(crate) fn check_energy(&self, start: &Totals, now: &Totals) -> Result<()> {
        let stop = |cause| Error::stopped(self.time(), self.last_state().units(), cause);
        self.lost_energy(start, now).map(stop).map_or(Ok(()), Err)
    }

    /// How much is lost and what would help, if that is too much.
    fn lost_energy(&self, start: &Totals, now: &Totals) -> Option<String> {
        let method = self.method();
        // The Euler schemes are there to show their errors.
        let is_for_teaching = matches!(method.integrator, Integrator::Euler | Integrator::SemiImplicit);
        // Under uniform gravity the energy has no natural zero, and so no scale.
        let falls = method.contacts.as_ref().is_some_and(|contacts| contacts.world.acts());
        let drift = now.drift_since(start).energy;
        if drift.abs() <= ENERGY_BOUND || is_for_teaching || falls {
            return None;
        }
        let advice = match (method.dt, method.tree_accuracy) {
            (Some(_), _) if method.integrator == Integrator::WisdomHolman => "try a shorter `dt`, or radau",
            (Some(_), _) => "the fixed `dt` is too long for the closest passes; shorten it, or add `softening`",
            _ if method.integrator != Integrator::Leapfrog => {
                "bodies pass too closely for this precision; add `softening`"
            }
            _ if method.own_steps => "try `dt` shared, which keeps it better, or a wider `softening`",
            (None, Some(_)) => "try a wider `softening`, or a finer `accuracy`",
            (None, None) => "try a wider `softening`, or a short fixed `dt`",
        };
        let cause = format!(
            "the energy is off by {:.2}%, where {}% is allowed: {advice}",
            100.0 * drift.abs(),
            100.0 * ENERGY_BOUND
        );
        Some(cause)
    }
}

/// Checks a run's energy now and then. Checks never change the trajectory.
pub struct EnergyGuard {
    pub(crate) start: Totals,
    checked_at: u64,
    has_warned: bool,
}

impl EnergyGuard {
    /// Counts from the present energy. An edit calls for a new guard.
    pub fn new(simulation: &mut Simulation) -> Result<Self> {
        Ok(Self { start: simulation.totals()?, checked_at: simulation.force_evaluations(), has_warned: false })
    }

    /// Whether enough work has been done since the last check to pay for another.
    pub fn is_due(&self, simulation: &Simulation) -> bool {
        self.has_waited(simulation, EVALUATIONS_APART * FEWEST_COUNTED.max(simulation.count() as u64))
    }

    /// The same, where a result is about to be used.
    pub fn is_due_at_a_stop(&self, simulation: &Simulation) -> bool {
        self.has_waited(simulation, EVALUATIONS_APART / 10 * simulation.count() as u64)
    }

    fn has_waited(&self, simulation: &Simulation, evaluations: u64) -> bool {
        !self.has_warned && simulation.force_evaluations() >= self.checked_at + evaluations
    }

    /// Gives the totals now. Lost energy is an error in an adaptive run, and earns one with a fixed step one warning.
    pub fn check(&mut self, simulation: &mut Simulation) -> Result<(Totals, Option<String>)> {
        let now = simulation.totals()?;
        self.checked_at = simulation.force_evaluations();
        if simulation.last_state().settings.dt.is_none() {
            return simulation.check_energy(&self.start, &now).map(|()| (now, None));
        }
        let warning = simulation.lost_energy(&self.start, &now).filter(|_| !self.has_warned);
        self.has_warned |= warning.is_some();
        Ok((now, warning))
    }
}
