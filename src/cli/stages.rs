//! The stages of a command. One that lasts is shown on a terminal, and each is timed.

use super::progress::Spinner;
use serde::{Deserialize, Serialize};
use std::time::Instant;

/// The seconds of a run's stages, since it was last started.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct StageSeconds {
    /// Generating or reading the bodies, with the choice of softening.
    pub load: f64,
    /// Opening the device, compiling, uploading, and the first forces with their calibration.
    pub start: f64,
    pub steps: f64,
    /// What logs, tracks, snapshots and checks of the energy kept the steps waiting.
    pub outputs: f64,
    /// The last totals, and the exact sums of the force error.
    pub summary: f64,
    pub save: f64,
}

/// Does `work`, and adds its time to `seconds`.
pub fn timed<T>(seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let outcome = work();
    *seconds += began.elapsed().as_secs_f64();
    outcome
}

/// Does `work`, and says `what` it is while it lasts.
pub fn shown<T>(what: impl std::fmt::Display, work: impl FnOnce() -> T) -> T {
    let _spinner = Spinner::new(what.to_string());
    work()
}
