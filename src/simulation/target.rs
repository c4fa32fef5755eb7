//! Where a run should stop.

/// Where a run should stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// Exactly this time.
    Time(f64),
    /// A count of steps since the simulation began.
    Steps(u64),
    /// Whichever comes first.
    Either {
        /// As for `Time`.
        time: f64,
        /// As for `Steps`.
        steps: u64,
    },
}

impl Target {
    /// Infinite if only steps count.
    pub fn time(self) -> f64 {
        match self {
            Self::Time(time) | Self::Either { time, .. } => time,
            Self::Steps(_) => f64::INFINITY,
        }
    }

    /// The largest count if only time counts.
    pub fn steps(self) -> u64 {
        match self {
            Self::Steps(steps) | Self::Either { steps, .. } => steps,
            Self::Time(_) => u64::MAX,
        }
    }

    /// How far along its time is in a run of this direction, in which later is greater. Infinite if only steps count.
    pub(crate) fn along(self, direction: f64) -> f64 {
        if self.time() == f64::INFINITY { f64::INFINITY } else { direction * self.time() }
    }
}
