//! Where a run should stop.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Time(f64),
    /// A count of steps since the simulation began.
    Steps(u64),
    /// Whichever comes first.
    Either {
        time: f64,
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

    pub fn steps(self) -> u64 {
        match self {
            Self::Steps(steps) | Self::Either { steps, .. } => steps,
            Self::Time(_) => u64::MAX,
        }
    }

    /// This target, or `time` if that comes first.
    pub fn or_time(self, time: f64) -> Self {
        Self::Either { time: time.min(self.time()), steps: self.steps() }
    }
}
