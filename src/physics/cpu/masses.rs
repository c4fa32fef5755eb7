//! The few massive bodies of a system of tracers, which the Gauss-Radau integrator moves as if they were alone.

use crate::model::{Bodies, Checkpoint, Result, Totals};
use crate::physics::{Clock, Engine, Goal, Method, Observation, Progress, Reply, Request};
use std::time::Duration;

const PREFIX: &str = "masses_";

pub struct Masses(Box<dyn Engine>);

fn alone(method: &Method) -> Method {
    Method { own_steps: false, ..method.clone() }
}

impl Masses {
    pub fn new(bodies: &Bodies, time: f64, method: &Method) -> Result<Self> {
        super::engine(&bodies.massive(), time, &alone(method)).map(Self)
    }

    pub fn resume(checkpoint: &Checkpoint, method: &Method) -> Result<Self> {
        super::resume(&checkpoint.nested(PREFIX), &alone(method)).map(Self)
    }

    pub fn clock(&self) -> Clock {
        self.0.clock()
    }

    /// The clock of the whole system, given that of its tracers.
    pub fn beside(&self, tracers: Clock) -> Clock {
        let own = self.clock();
        let (time, next) = (own.time.max(tracers.time), (own.time + own.dt).min(tracers.time + tracers.dt));
        let (steps, evaluations) = (own.steps + tracers.steps, own.evaluations + tracers.evaluations);
        Clock { time, dt: (next - time).max(0.0), steps, evaluations, ..tracers }
    }

    /// An engine on the CPU answers anything but a long advance in one poll.
    fn ask(&mut self, request: Request) -> Result<Option<Reply>> {
        self.0.submit(request);
        Ok(if let Progress::Done(reply) = self.0.poll(Duration::ZERO)? { Some(reply) } else { None })
    }

    /// Does a little of the work, and says whether the goal is reached.
    pub fn advance(&mut self, goal: Goal) -> Result<bool> {
        self.ask(Request::Advance(goal)).map(|reply| reply.is_some())
    }

    /// In id order. `time` must be within the next step.
    pub fn observe(&mut self, time: f64) -> Result<Vec<Observation>> {
        let reply = self.ask(Request::Observe { time, forces: false })?;
        Ok(if let Some(Reply::Bodies(seen)) = reply { seen } else { Vec::new() })
    }

    pub fn totals(&mut self, time: f64) -> Result<Totals> {
        Ok(if let Some(Reply::Totals(totals)) = self.ask(Request::Totals { time })? {
            totals
        } else {
            Totals::default()
        })
    }

    pub fn save(&mut self, checkpoint: &mut Checkpoint) -> Result<()> {
        if let Some(Reply::Checkpoint(own)) = self.ask(Request::Checkpoint)? {
            checkpoint.nest(PREFIX, own);
        }
        Ok(())
    }
}
