//! Cuts work into submissions of a chosen length. There is one queue: a long submission
//! freezes the window, and one of two seconds resets the driver on Windows.

use super::dispatch::Slicing;
use super::{Gpu, Pass, Slice};
use std::time::Duration;

/// Learns how much work the device does in a second.
pub struct Pacer {
    rate: f64,
    span: Duration,
}

impl Pacer {
    pub fn new(gpu: &Gpu, span: Duration) -> Self {
        let rate = if gpu.is_software() { 1e9 } else { 2e10 };
        Self { rate, span }
    }

    /// The work for one submission.
    pub fn budget(&self) -> f64 {
        self.rate * self.span.as_secs_f64()
    }

    pub fn learn(&mut self, work: f64, took: Duration) {
        // A short submission times the driver and not the device.
        if work > 0.5 * self.budget() || took > self.span {
            let measured = work / took.as_secs_f64();
            self.rate *= (measured / self.rate).clamp(0.25, 16.0).sqrt();
        }
    }
}

/// A position in a list of passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    pass: usize,
    group: u32,
}

impl Cursor {
    pub fn pass(self) -> usize {
        self.pass
    }

    pub fn is_at_start(self) -> bool {
        self == Self::default()
    }

    /// Appends slices until `budget` is spent or the list ends, and then starts over.
    pub fn take<'a>(&mut self, passes: &'a [Pass], budget: &mut f64, slices: &mut Vec<Slice<'a>>) {
        while let Some(pass) = passes.get(self.pass) {
            let left = pass.groups - self.group;
            let (count, each) = match pass.slicing {
                Slicing::JoinsPrevious => (left, 0.0),
                Slicing::Divisible { .. } if *budget <= 0.0 => return,
                Slicing::Divisible { work } => {
                    let each = work / f64::from(pass.groups.max(1));
                    (left.min((*budget / each).ceil() as u32), each)
                }
            };
            slices.push((pass, self.group..self.group + count));
            *budget -= f64::from(count) * each;
            self.group += count;
            if count < left {
                *budget = budget.min(0.0);
                return;
            }
            (self.pass, self.group) = (self.pass + 1, 0);
        }
        *self = Self::default();
    }
}
