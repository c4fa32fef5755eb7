//! The conserved quantities, and how far they have moved.

use glam::DVec3;

/// The conserved quantities of a whole system.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(C)]
pub struct Totals {
    /// The energy of motion.
    pub kinetic: f64,
    /// Between the bodies, and in any uniform gravity.
    pub potential: f64,
    /// The energy that collisions, friction and drag have taken out.
    pub spent: f64,
    /// The sum of m v.
    pub momentum: DVec3,
    /// The sum of m|v|: the scale of momentum, whose own total is often zero.
    pub motion: f64,
}

/// Relative changes between two times.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Drift {
    /// With what was dissipated counted in.
    pub energy: f64,
    /// As a share of the total motion.
    pub momentum: f64,
}

impl std::iter::Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            kinetic: sum.kinetic + part.kinetic,
            potential: sum.potential + part.potential,
            spent: sum.spent + part.spent,
            momentum: sum.momentum + part.momentum,
            motion: sum.motion + part.motion,
        })
    }
}

impl Totals {
    /// Kinetic and potential together.
    pub fn energy(&self) -> f64 {
        self.kinetic + self.potential
    }

    /// How far these have moved from those at `start`.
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
