//! Drives an engine for callers that may wait. Nothing else here reads the wall clock.

use super::{Engine, Progress, Reply, Request};
use crate::model::Result;
use crate::platform::Instant;
use std::sync::LazyLock;
use std::time::Duration;

/// The time since this was first called.
pub fn wall_clock() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// Serves `request` to its end, and gives each part of the reply to `take`.
pub fn complete(engine: &mut dyn Engine, request: Request, mut take: impl FnMut(Reply)) -> Result<()> {
    engine.submit(request);
    loop {
        match engine.poll(wall_clock())? {
            Progress::Working => {}
            Progress::Waiting(fence) => fence.wait()?,
            Progress::Part(reply) => take(reply),
            Progress::Done(reply) => {
                take(reply);
                return Ok(());
            }
        }
    }
}
