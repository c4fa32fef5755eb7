//! Synthesised sounds: louder for a harder impact, and lower for a larger body.

// A Linux build without the feature `sound` never plays what it synthesises.
#![cfg_attr(all(any(target_os = "linux", without_sdk), not(feature = "sound")), allow(dead_code))]

mod synth;

pub use synth::{Sound, Synth, Timbre};

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub const SAMPLE_RATE: usize = 44_100;
/// On Linux, sound needs the Cargo feature `sound`.
pub const IS_BUILT_IN: bool = cfg!(any(feature = "sound", not(any(target_os = "linux", without_sdk))));

/// Plays through the default device, which opens at the first sound. With no device it is silent.
#[derive(Default)]
pub struct Speaker {
    synth: Arc<Mutex<Synth>>,
    device: Option<Option<Box<dyn std::any::Any>>>,
}

fn lock(synth: &Mutex<Synth>) -> MutexGuard<'_, Synth> {
    synth.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Speaker {
    /// `volume` is from 0 to 1.
    pub fn play(&mut self, sound: Sound, volume: f32) {
        if volume > 0.0 && self.device.get_or_insert_with(|| open(self.synth.clone())).is_some() {
            lock(&self.synth).play(Sound { loudness: sound.loudness * volume, ..sound });
        }
    }
}

#[cfg(any(feature = "sound", not(any(target_os = "linux", without_sdk))))]
fn open(synth: Arc<Mutex<Synth>>) -> Option<Box<dyn std::any::Any>> {
    let format =
        tinyaudio::OutputDeviceParameters { sample_rate: SAMPLE_RATE, channels_count: 1, channel_sample_count: 1024 };
    let device = tinyaudio::run_output_device(format, move |samples| lock(&synth).fill(samples));
    Some(Box::new(device.ok()?))
}

#[cfg(not(any(feature = "sound", not(any(target_os = "linux", without_sdk)))))]
fn open(_synth: Arc<Mutex<Synth>>) -> Option<Box<dyn std::any::Any>> {
    None
}
