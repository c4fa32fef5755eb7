//! Ctrl-C and SIGTERM, held until a command can stop without losing its work.

use crate::model::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Signals(Arc<AtomicUsize>);

impl Signals {
    pub fn catch() -> Result<Self> {
        let caught = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM] {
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
