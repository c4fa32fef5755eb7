//! Synthesised sounds: louder for a harder impact, and lower for a larger body.

mod synth;

pub use synth::{Sound, Synth, Timbre};

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub const SAMPLE_RATE: usize = 44_100;
/// On Linux, sound needs the Cargo feature `sound`.
pub const IS_BUILT_IN: bool = cfg!(any(feature = "sound", not(any(target_os = "linux", without_sdk))));

/// Plays through the default device, which opens at the first sound. With no device it is silent.
#[derive(Default)]
pub struct Speaker {
    synth: Arc<Mutex<Synth>>,
    device: Option<Option<Box<dyn Any>>>,
}

fn lock(synth: &Mutex<Synth>) -> MutexGuard<'_, Synth> {
    synth.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Speaker {
    /// `volume` is from 0 to 1.
    pub fn play(&mut self, sound: Sound, volume: f32) {
        let synth = self.synth.clone();
        let open_device = || open(move |samples| lock(&synth).fill(samples));
        if volume > 0.0 && self.device.get_or_insert_with(open_device).is_some() {
            lock(&self.synth).play(Sound { loudness: sound.loudness * volume, ..sound });
        }
    }
}

/// The device calls `fill` for its samples, until it is dropped.
#[cfg(any(feature = "sound", not(any(target_os = "linux", without_sdk))))]
fn open(fill: impl FnMut(&mut [f32]) + Send + 'static) -> Option<Box<dyn Any>> {
    let format =
        tinyaudio::OutputDeviceParameters { sample_rate: SAMPLE_RATE, channels_count: 1, channel_sample_count: 1024 };
    Some(Box::new(tinyaudio::run_output_device(format, fill).ok()?))
}

#[cfg(not(any(feature = "sound", not(any(target_os = "linux", without_sdk)))))]
fn open(_fill: impl FnMut(&mut [f32]) + Send + 'static) -> Option<Box<dyn Any>> {
    None
}
