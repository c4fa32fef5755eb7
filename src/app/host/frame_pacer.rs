//! When to start a frame and when to present it, so that a simulation that lags keeps most of the device.
//!
//! wgpu holds a lock through a present, and some drivers wait there for the display. The simulation can submit nothing
//! meanwhile, so a frame is presented just before a refresh, and the work already queued covers the wait.

use std::time::Duration;

/// The simulation's time on the device, for each second of a frame's. It is above 4, since waits take some of it.
const REST_FOR_COST: u32 = 5;
/// Frames are never spread further apart than this.
const LONGEST_PERIOD: Duration = Duration::from_millis(170);
/// How long before a refresh a frame is presented.
const MARGIN: Duration = Duration::from_millis(2);

/// Times count from any one moment.
pub struct FramePacer {
    /// The display's period.
    pub refresh: Duration,
    /// When the last present returned. If it waited, that was at a refresh.
    presented: Duration,
}

impl FramePacer {
    pub fn new(refresh: Duration) -> Self {
        Self { refresh, presented: Duration::ZERO }
    }

    /// When to present a frame that the device finished at `drawn`.
    pub fn present_at(&self, drawn: Duration) -> Duration {
        let periods = (drawn.saturating_sub(self.presented) + MARGIN).div_duration_f64(self.refresh).ceil();
        (self.presented + self.refresh.mul_f64(periods)).saturating_sub(MARGIN)
    }

    /// Gives the time at which to start the next frame. `cost` is the last one's time on the device.
    pub fn rest_until(&mut self, drawn: Duration, cost: Duration, presented: Duration) -> Duration {
        self.presented = presented;
        drawn + (REST_FOR_COST * cost).min(LONGEST_PERIOD.saturating_sub(cost))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::VecDeque;

    /// A model of a card with one queue, in ticks of 0.1 ms. The simulation keeps two slices of 6 ms queued, but cannot
    /// submit while a present waits for the display. Gives its share of the device, and the frames in a second.
    fn model(frame_ticks: u32, refresh: u32, is_paced: bool) -> (f64, u32) {
        const TICK: Duration = Duration::from_micros(100);
        enum Frame {
            RestingUntil(u32),
            Drawing,
            Drawn { at: u32, present: u32 },
            Presenting { drawn: u32 },
        }
        let ticks = |time: Duration| time.div_duration_f64(TICK).round() as u32;
        let (mut pacer, mut frame) = (FramePacer::new(TICK * refresh), Frame::RestingUntil(0));
        let (mut queue, mut simulated, mut frames) = (VecDeque::<(bool, u32)>::new(), 0, 0);
        for now in 0..100_000 {
            let slices = queue.iter().filter(|(is_frame, _)| !is_frame).count();
            if slices < 2 && !matches!(frame, Frame::Presenting { .. }) {
                queue.push_back((false, 60));
            }
            frame = match frame {
                Frame::RestingUntil(start) if now >= start => {
                    queue.push_back((true, frame_ticks));
                    Frame::Drawing
                }
                Frame::Drawing if !is_paced => Frame::Presenting { drawn: now },
                Frame::Drawing if slices == queue.len() => {
                    Frame::Drawn { at: now, present: ticks(pacer.present_at(TICK * now)) }
                }
                Frame::Drawn { at, present } if now >= present => Frame::Presenting { drawn: at },
                Frame::Presenting { drawn } if now % refresh == 0 && queue.iter().all(|(is_frame, _)| !is_frame) => {
                    frames += 1;
                    let next = pacer.rest_until(TICK * drawn, TICK * frame_ticks, TICK * now);
                    Frame::RestingUntil(if is_paced { ticks(next) } else { now })
                }
                other => other,
            };
            if let Some((is_frame, left)) = queue.front_mut() {
                (simulated, *left) = (simulated + u32::from(!*is_frame), *left - 1);
            }
            queue.retain(|&(_, left)| left > 0);
        }
        (f64::from(simulated) / 1e5, frames / 10)
    }

    #[test]
    fn a_simulation_that_lags_keeps_four_fifths_of_the_device() {
        for refresh in [167, 83, 69] {
            for (frame_ticks, least_rate) in [(10, 55), (40, 28), (100, 13), (200, 7)] {
                let (share, rate) = model(frame_ticks, refresh, true);
                assert!(share >= 0.8 && rate >= least_rate, "{refresh}, {frame_ticks}: {share}, {rate}");
            }
        }
        assert!(model(200, 167, false).0 < 0.4);
    }
}
