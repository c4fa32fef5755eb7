//! The time that the window has asked a session to reach.

/// A slow simulation falls behind by at most this many seconds of play.
const MOST_BEHIND: f64 = 0.3;

pub struct Playhead {
    /// Minus infinity while paused.
    pub goal: f64,
    /// Simulated time for each second: as asked, and as suits the scene.
    pub speed: f64,
    pub usual_speed: f64,
}

impl Playhead {
    pub fn new(usual_speed: f64) -> Self {
        Self { goal: f64::NEG_INFINITY, speed: usual_speed, usual_speed }
    }

    /// Asks for `seconds` more of play at `speed`, from the time `now`.
    pub fn play(&mut self, now: f64, seconds: f64, speed: f64) {
        let latest = (now + speed * seconds.max(MOST_BEHIND)).max(self.goal);
        (self.goal, self.speed) = ((self.goal.max(now) + speed * seconds).min(latest), speed);
    }

    pub fn pause(&mut self) {
        self.goal = f64::NEG_INFINITY;
    }
}
