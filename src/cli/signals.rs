//! Ctrl-C and the signals that end a job, held until a command can stop without losing its work.

use crate::model::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

/// How often a thread looks for a signal, so that it is answered at once whatever the command is busy with.
const WATCH_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Signals {
    /// The signal's number, or zero.
    caught: Arc<AtomicUsize>,
    answer: &'static str,
    answered: Arc<Once>,
}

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
    /// The user is told `answer` as soon as one comes.
    pub fn catch(answer: &'static str) -> Result<Self> {
        let caught = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
            let registered = flag::register_usize(signal, caught.clone(), signal as usize);
            registered.map_err(|cause| Error::input("catching Ctrl-C", cause))?;
        }
        let signals = Self { caught, answer, answered: Arc::new(Once::new()) };
        let watcher = signals.clone();
        std::thread::spawn(move || {
            while watcher.caught().is_ok() && Arc::strong_count(&watcher.answered) > 1 {
                std::thread::sleep(WATCH_INTERVAL);
            }
        });
        Ok(signals)
    }

    pub fn caught(&self) -> Result<()> {
        let signal = self.caught.load(Ordering::Relaxed);
        if signal == 0 {
            return Ok(());
        }
        self.answered.call_once(|| super::notice(self.answer));
        Err(Error::Interrupted { signal: signal as u8 })
    }
}
