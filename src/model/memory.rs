//! Refuses a job that the machine's memory cannot hold, before any of it is taken.

use super::{Error, MAX_BODIES, Result};
use sysinfo::System;

/// Checks that `count` bodies of `bytes_each` fit, given that `held` bytes of them exist already.
pub fn check_memory(count: u64, bytes_each: u64, held: u64) -> Result<()> {
    // Asking the system takes longer than a small job.
    if count.saturating_mul(bytes_each) < 1 << 26 {
        return Ok(());
    }
    let mut system = System::new();
    system.refresh_memory();
    let allowed = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    // Some systems report none available, and that is no reason to refuse a job.
    let reported = [system.available_memory(), system.total_memory()].into_iter().find(|&bytes| bytes > 0);
    let free = reported.into_iter().chain(allowed).min().unwrap_or(u64::MAX).saturating_add(held);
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
