//! Mixes decaying tones and noise.

use super::SAMPLE_RATE;
use crate::model::{Collision, Impact};
use std::f32::consts::TAU;

const MOST_VOICES: usize = 12;
/// A new sound starts at most this often, in seconds, unless it is much louder than the last.
const LEAST_GAP: f32 = 0.03;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timbre {
    Bounce,
    Merger,
    Shot,
    Explosion,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sound {
    pub timbre: Timbre,
    /// From 0 to 1.
    pub loudness: f32,
    /// In hertz.
    pub pitch: f32,
}

impl Sound {
    /// `view_height` and `speed`, the time for each second, make it sound as it looks.
    pub fn of(collision: &Collision, view_height: f64, speed: f64) -> Self {
        let views_a_second = (collision.speed * speed / view_height) as f32;
        let size = (collision.radius / view_height) as f32;
        let merged = matches!(collision.impact, Impact::MergedInto(_));
        let loudness = views_a_second / (views_a_second + if merged { 0.05 } else { 0.6 });
        Self {
            timbre: if merged { Timbre::Merger } else { Timbre::Bounce },
            loudness,
            pitch: (45.0 / size.sqrt()).clamp(70.0, 1500.0),
        }
    }
}

struct Voice {
    sound: Sound,
    /// In seconds.
    age: f32,
    phase: f32,
    rumble: f32,
}

#[derive(Default)]
pub struct Synth {
    voices: Vec<Voice>,
    noise: u32,
}

impl Timbre {
    /// The time to fade by a factor of e, the final pitch as a share of the first, and the share of noise.
    fn shape(self) -> (f32, f32, f32) {
        match self {
            Self::Bounce => (0.035, 0.9, 0.1),
            Self::Merger => (0.14, 0.35, 0.35),
            Self::Shot => (0.09, 0.25, 0.1),
            Self::Explosion => (0.3, 0.4, 0.85),
        }
    }
}

impl Synth {
    pub fn play(&mut self, sound: Sound) {
        let too_soon =
            self.voices.last().is_some_and(|last| last.age < LEAST_GAP && sound.loudness < 2.0 * last.sound.loudness);
        if !too_soon && self.voices.len() < MOST_VOICES && sound.loudness > 0.01 && sound.pitch.is_finite() {
            self.voices.push(Voice { sound, age: 0.0, phase: 0.0, rumble: 0.0 });
        }
    }

    /// Mono samples from −1 to 1.
    pub fn fill(&mut self, samples: &mut [f32]) {
        let tick = 1.0 / SAMPLE_RATE as f32;
        for sample in samples {
            self.noise = self.noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let noise = self.noise as i32 as f32 / i32::MAX as f32;
            let mut sum = 0.0;
            for Voice { sound, age, phase, rumble } in &mut self.voices {
                let (fade, last_pitch, noisy) = sound.timbre.shape();
                let level = (-*age / fade).exp();
                *phase = (*phase + tick * sound.pitch * (last_pitch + (1.0 - last_pitch) * level)).fract();
                *rumble += (4.0 * noise - *rumble) * (12.0 * sound.pitch * tick).min(0.2);
                // A millisecond's rise keeps the start from clicking.
                sum += sound.loudness
                    * level
                    * (*age * 1000.0).min(1.0)
                    * ((1.0 - noisy) * (TAU * *phase).sin() + noisy * *rumble);
                *age += tick;
            }
            *sample = (0.6 * sum).tanh();
        }
        self.voices.retain(|voice| voice.age < 7.0 * voice.sound.timbre.shape().0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heard(impacts: &[(f64, f64)]) -> Vec<f32> {
        let (mut synth, mut samples) = (Synth::default(), vec![0.0; 2000]);
        for &(speed, radius) in impacts {
            let collision =
                Collision { time: 0.0, body: 0, impact: Impact::Obstacle(0), place: Default::default(), speed, radius };
            synth.play(Sound::of(&collision, 10.0, 1.0));
        }
        synth.fill(&mut samples);
        samples
    }

    #[test]
    fn a_harder_impact_is_louder() {
        let power = |speed| heard(&[(speed, 0.2)]).iter().map(|sample| sample * sample).sum::<f32>();
        assert!(power(0.5) > 0.0 && power(2.0) > 4.0 * power(0.5) && power(10.0) > 2.0 * power(2.0));
    }

    #[test]
    fn a_larger_body_is_lower() {
        let crossings = |radius| heard(&[(5.0, radius)]).windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count();
        assert!(crossings(0.05) > 2 * crossings(1.0));
    }

    #[test]
    fn a_thousand_impacts_at_once_sound_like_one() {
        assert_eq!(heard(&[(5.0, 0.2); 1000]), heard(&[(5.0, 0.2)]));
    }
}
