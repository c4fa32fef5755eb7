//! Whether time runs, how fast it is asked to, and how fast it does.

use glam::DVec2;

/// Frames and simulated time in each real second.
#[derive(Default)]
pub struct Rates {
    pub frames: f64,
    pub speed: f64,
}

#[derive(Default)]
pub struct Playback {
    pub playing: bool,
    /// Simulated time for each second.
    pub speed: f64,
    /// The pilot's buttons that are held.
    pub pad: DVec2,
    /// Those and the keys together.
    pub stick: DVec2,
    pub rates: Rates,
    /// The frames and the simulated time since the second `since`.
    counted: Rates,
    since: f64,
}

impl Playback {
    pub fn count_time(&mut self, simulated: f64) {
        self.counted.speed += simulated.max(0.0);
    }

    pub fn count_frame(&mut self, now: f64) {
        self.counted.frames += 1.0;
        let span = now - self.since;
        if span > 0.5 && (self.counted.speed > 0.0 || span > 4.0 || !self.playing) {
            self.rates = Rates { frames: self.counted.frames / span, speed: self.counted.speed / span };
            (self.since, self.counted) = (now, Rates::default());
        }
    }

    #[cfg(command_line)]
    pub fn is_lagging(&self) -> bool {
        self.playing && self.rates.speed < 0.8 * self.speed
    }
}
