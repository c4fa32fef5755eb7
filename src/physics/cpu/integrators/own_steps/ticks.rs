//! Where the hierarchy of steps stands. A step on level k lasts 2ᵏ ticks, and starts at a multiple of that.

use crate::physics::Method;
use serde::{Deserialize, Serialize};

/// The level of a cautious first step, and that of the longest, which is some 10⁸ crossing times.
pub const CAUTIOUS_LEVEL: u32 = 64;
pub const HIGHEST_LEVEL: u32 = 100;
/// The level of a body that never moves.
pub const STILL: u32 = 127;
/// The count stays under 2 to this power, so that adding a step to it cannot overflow.
const COUNT_BITS: u32 = 126;

/// The time since the last step of a body on each level.
pub type Elapsed = [f64; STILL as usize + 1];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pacing {
    Own,
    Shared,
    /// Every step is one tick.
    Fixed,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Ticks {
    pub length: f64,
    /// The count, low word first.
    now: [u64; 2],
    pub pacing: Pacing,
}

/// It writes the exponent's bits, since `exp2` is a call that would stall the loops which need this.
#[inline(always)]
fn two_to_the(level: u32) -> f64 {
    const EXPONENT_BIAS: u64 = 1023;
    f64::from_bits((EXPONENT_BIAS + u64::from(level)) << (f64::MANTISSA_DIGITS - 1))
}

impl Ticks {
    pub fn new(method: &Method, cautious_step: f64) -> Self {
        let adaptive = if method.own_steps { Pacing::Own } else { Pacing::Shared };
        let length = (cautious_step.log2().floor() - f64::from(CAUTIOUS_LEVEL)).exp2();
        Self { length: method.dt.unwrap_or(length), now: [0; 2], pacing: method.dt.map_or(adaptive, |_| Pacing::Fixed) }
    }

    /// For one that was read from a file.
    pub fn is_sound(&self) -> bool {
        self.length > 0.0 && self.count() >> COUNT_BITS == 0
    }

    fn count(&self) -> u128 {
        u128::from(self.now[0]) | u128::from(self.now[1]) << 64
    }

    /// The time since the first tick.
    pub fn age(&self) -> f64 {
        self.count() as f64 * self.length
    }

    #[inline(always)]
    pub fn step_on(&self, level: u32) -> f64 {
        two_to_the(level) * self.length
    }

    /// The level, not yet rounded, of a step of this length.
    #[inline(always)]
    pub fn level_for(&self, step: f64) -> f64 {
        (step / self.length).log2().min(f64::from(HIGHEST_LEVEL) + 1.0)
    }

    /// The highest level whose steps end, and start, now.
    pub fn due(&self) -> u32 {
        if self.pacing == Pacing::Fixed { 0 } else { self.count().trailing_zeros().min(HIGHEST_LEVEL) }
    }

    /// At the end of a substep on the `lowest` level in use.
    pub fn after(&self, lowest: u32) -> Self {
        let next = self.count() + (1 << lowest);
        Self { now: [next as u64, (next >> 64) as u64], ..*self }
    }

    /// For the levels from the `lowest`, at `span` from now.
    pub fn elapsed(&self, lowest: u32, span: f64) -> Elapsed {
        let mut elapsed = [0.0; _];
        let count = self.count();
        let mut sum = span;
        for level in lowest..STILL {
            elapsed[level as usize] = sum;
            if count >> level & 1 == 1 {
                sum += self.step_on(level);
            }
        }
        elapsed
    }
}
