//! General relativity at first post-Newtonian order, pair by pair (Blanchet 2014, in harmonic coordinates).
//! `shaders/physics/extra/relativity.wgsl` has the same formulas for the GPU.
//!
//! Each body has the two-body terms with each of a few dominant masses. That is exact for a binary, and leaves out the
//! terms that need three bodies.

use crate::model::{BodyId, Error, Result, State};
use glam::DVec3;
use serde::{Deserialize, Serialize};

pub const MOST_DOMINANT: usize = 16;
/// A body dominates if it has this share of the heaviest one's mass.
const DOMINANT_SHARE: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relativity {
    pub light_speed: f64,
    /// In rising order.
    pub dominant: Vec<BodyId>,
}

/// A body relative to a dominant mass.
#[derive(Clone, Copy)]
pub struct Pair {
    pub offset: DVec3,
    pub motion: DVec3,
    /// Of the body, and of the dominant mass.
    pub gm: [f64; 2],
}

impl Relativity {
    pub fn of(state: &State) -> Option<Self> {
        let bodies = &state.bodies;
        state.settings.relativity.then(|| {
            let least = DOMINANT_SHARE * bodies.mass.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            let dominant = (0..bodies.len()).filter(|&slot| bodies.mass[slot] >= least).map(|slot| bodies.id[slot]);
            Self { light_speed: state.units().light_speed(), dominant: dominant.take(MOST_DOMINANT + 1).collect() }
        })
    }

    pub fn check(&self) -> Result<()> {
        let cause = format!(
            "it needs a few dominant masses, and over {MOST_DOMINANT} bodies here have 1% of the heaviest one's"
        );
        (self.dominant.len() <= MOST_DOMINANT && self.light_speed > 0.0)
            .then_some(())
            .ok_or(Error::input("`relativity`", cause))
    }
}

impl Pair {
    /// GM / r, the symmetric mass ratio, the outward direction and the speed along it.
    fn parts(&self) -> (f64, f64, DVec3, f64) {
        let (total, distance) = (self.gm[0] + self.gm[1], self.offset.length());
        (
            total / distance,
            self.gm[0] * self.gm[1] / (total * total),
            self.offset / distance,
            self.offset.dot(self.motion) / distance,
        )
    }

    /// Of the body, times c².
    pub fn acceleration(&self) -> DVec3 {
        let (depth, ratio, outward, radial) = self.parts();
        let along_radius = (4.0 + 2.0 * ratio) * depth - (1.0 + 3.0 * ratio) * self.motion.length_squared()
            + 1.5 * ratio * radial * radial;
        self.gm[1] / self.offset.length_squared()
            * (along_radius * outward + (4.0 - 2.0 * ratio) * radial * self.motion)
    }

    /// The rate of that along the Newtonian orbit. A difference is precise enough for so small a term.
    pub fn jerk(&self) -> DVec3 {
        let (depth, _, outward, _) = self.parts();
        let (distance, span) =
            (self.offset.length(), 1e-3 * self.offset.length() / (self.motion.length_squared() + depth).sqrt());
        let after = |span: f64| Self {
            offset: self.offset + self.motion * span,
            motion: self.motion - outward * (depth / distance * span),
            ..*self
        };
        (after(span).acceleration() - after(-span).acceleration()) / (2.0 * span)
    }

    /// Of the pair, times c² and over the body's mass.
    pub fn energy(&self) -> f64 {
        let ((depth, ratio, _, radial), square) = (self.parts(), self.motion.length_squared());
        let each = 0.375 * (1.0 - 3.0 * ratio) * square * square
            + 0.5 * depth * ((3.0 + ratio) * square + ratio * radial * radial + depth);
        each * self.gm[1] / (self.gm[0] + self.gm[1])
    }
}
