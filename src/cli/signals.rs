//! Ctrl-C and the signals that end a job, held until a command can stop without losing its work.

use crate::model::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Signals(Arc<AtomicUsize>);

/// A terminal that closes, unless `nohup` has said to ignore that.
#[cfg(unix)]
fn hang_up() -> Option<c_int> {
    // SAFETY: zeros are a valid `sigaction`, and with a null action the call only fills it in.
    let current = unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current);
        current
    };
    (current.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}

/// Ctrl-Break.
#[cfg(windows)]
fn hang_up() -> Option<c_int> {
    Some(signal_hook::consts::SIGBREAK)
}

impl Signals {
    pub fn catch() -> Result<Self> {
        let caught = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
            let registered = flag::register_usize(signal, caught.clone(), signal as usize);
            registered.map_err(|cause| Error::input("catching Ctrl-C", cause))?;
        }
        Ok(Self(caught))
    }

    pub fn caught(&self) -> Result<()> {
        match self.0.load(Ordering::Relaxed) {
            0 => Ok(()),
            signal => Err(Error::Interrupted { signal: signal as u8 }),
        }
    }
}
