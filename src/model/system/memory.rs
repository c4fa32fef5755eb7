//! Refuses a job that the machine's memory cannot hold, before any of it is taken.

use crate::model::{Error, MAX_BODIES, Result};

/// Checks that `count` bodies of `bytes_each` fit, given that `held` bytes of them exist already.
pub fn check_memory(count: u64, bytes_each: u64, held: u64) -> Result<()> {
    // Asking the system takes longer than a small job.
    if count.saturating_mul(bytes_each) < 1 << 26 {
        return Ok(());
    }
    let free = crate::platform::free_memory().saturating_add(held);
    let fit = (free / bytes_each).min(MAX_BODIES);
    match count <= fit {
        true => Ok(()),
        false => Err(Error::TooManyBodies {
            asked: count,
            fit,
            memory: format!("the {:.1} GB of free memory", free as f64 / 1e9),
        }),
    }
}
