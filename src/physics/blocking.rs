//! Drives an engine for callers that may wait. Nothing else here reads the wall clock.

use super::{Engine, Observation, Progress, Reply, Request};
use crate::model::parallel::{Scatter, zeros};
use crate::model::{BodyId, Result};
use crate::platform::Instant;
use bytemuck::Pod;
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

/// Serves a request to observe, and gives `count` rows with each body's `value` in the one that `row_of` its id names.
pub fn observe_into<T: Pod + Sync>(
    engine: &mut dyn Engine,
    request: Request,
    (count, row_of): (usize, impl Fn(BodyId) -> Option<usize> + Sync),
    value: impl Fn(&Observation) -> T + Sync,
) -> Result<Vec<T>> {
    let mut values = zeros(count);
    let rows = Scatter::new(&mut values);
    let take = |seen: &[Observation]| {
        for body in seen {
            row_of(body.id).into_iter().for_each(|row| rows.set(row, value(body)));
        }
    };
    complete(engine, request, |reply| {
        if let Reply::Bodies(observed) = reply {
            observed.for_each_part(take);
        }
    })?;
    Ok(values)
}
