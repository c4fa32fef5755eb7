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

    /// This target, or `time` if that comes first.
    pub(crate) fn or_time(self, time: f64) -> Self {
        Self::Either { time: time.min(self.time()), steps: self.steps() }
    }
}
