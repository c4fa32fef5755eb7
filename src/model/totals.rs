//! The conserved quantities, and how far they have moved.

use glam::DVec3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub kinetic: f64,
    pub potential: f64,
    /// The energy that collisions, friction and drag have taken out.
    pub spent: f64,
    pub momentum: DVec3,
    /// The sum of m|v|: the scale of momentum, whose own total is often zero.
    pub motion: f64,
}

/// Relative changes between two times.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Drift {
    pub energy: f64,
    pub momentum: f64,
}

impl Totals {
    pub fn energy(&self) -> f64 {
        self.kinetic + self.potential
    }

    pub fn drift_since(&self, start: &Self) -> Drift {
        let ratio = |change: f64, scale: f64| if scale > 0.0 { change / scale } else { 0.0 };
        // A parabolic encounter has no total energy to compare with.
        let energy_scale = start.energy().abs().max(0.1 * start.kinetic).max((self.spent - start.spent).abs());
        let push = self.momentum.distance(start.momentum);
        Drift {
            energy: ratio(self.energy() + self.spent - start.energy() - start.spent, energy_scale),
            momentum: ratio(push, start.motion.max(self.motion)),
        }
    }
}
