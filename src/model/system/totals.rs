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
    /// Between the bodies, and in any uniform gravity or external potential.
    pub potential: f64,
    /// The energy that collisions, friction and drag have taken out.
    pub spent: f64,
    /// The sum of m v.
    pub momentum: DVec3,
    /// The sum of m|v|: the scale of momentum, whose own total is often zero.
    pub motion: f64,
    /// Of all the bodies.
    #[serde(default)]
    pub mass: f64,
    /// The part of `potential` that depends on where the external potentials have their zero: the sum of m (Φ + r · ∇Φ).
    #[serde(default)]
    pub arbitrary: f64,
    /// The velocity of the frame that drift is judged in: that of the centre of mass, unless something fixed acts on it.
    #[serde(default)]
    pub rest_frame: DVec3,
}

/// Relative changes between two times.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Drift {
    /// With what was dissipated counted in. It is zero where [`Totals::have_energy`] is false.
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
            mass: sum.mass + part.mass,
            arbitrary: sum.arbitrary + part.arbitrary,
            rest_frame: part.rest_frame,
        })
    }
}

impl Totals {
    /// Kinetic and potential together.
    pub fn energy(&self) -> f64 {
        self.kinetic + self.potential
    }

    /// The kinetic energy, less that of the motion of a frame with this velocity.
    fn kinetic_in(&self, frame: DVec3) -> f64 {
        self.kinetic - frame.dot(self.momentum) + 0.5 * self.mass * frame.length_squared()
    }

    /// What an error of energy is measured against. It depends on neither the frame nor the potential's zero.
    fn energy_scale(&self) -> f64 {
        let kinetic = self.kinetic_in(self.rest_frame);
        // A parabolic encounter has no total energy to compare with.
        let scale = (kinetic + self.potential - self.arbitrary).abs().max(0.1 * kinetic);
        // All that is left of a lone body's energy is rounding.
        if scale > 1e-13 * self.kinetic { scale } else { 0.0 }
    }

    /// Whether there is any energy whose error could show. Tracers have none, and nor has one free body.
    pub fn have_energy(&self) -> bool {
        self.energy_scale() > 0.0
    }

    /// How far these have moved from those at `start`.
    pub fn drift_since(&self, start: &Self) -> Drift {
        let ratio = |change: f64, scale: f64| if scale > 0.0 { change / scale } else { 0.0 };
        let conserved = |totals: &Self| totals.kinetic_in(start.rest_frame) + totals.potential + totals.spent;
        let energy_scale = start.energy_scale().max((self.spent - start.spent).abs());
        Drift {
            energy: ratio(conserved(self) - conserved(start), energy_scale),
            momentum: ratio(self.momentum.distance(start.momentum), start.motion.max(self.motion)),
        }
    }
}
