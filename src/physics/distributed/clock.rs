//! The clock that all ranks keep alike.

use crate::physics::cpu::Ticks;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct RankClock {
    #[serde(flatten)]
    pub ticks: Ticks,
    pub start: f64,
    pub steps: u64,
    pub evaluations: u64,
}

impl RankClock {
    pub fn time(&self) -> f64 {
        self.start + self.ticks.age()
    }

    /// After a substep on the `lowest` level, in which `active` bodies got a force.
    pub fn after(&self, lowest: u32, active: u64) -> Self {
        Self { ticks: self.ticks.after(lowest), steps: self.steps + 1, evaluations: self.evaluations + active, ..*self }
    }
}
