//! What the integrators with one step for all bodies have in common: their start, their mergers and their columns.

use super::{Integrate, Part, Taken, Verdict};
use crate::model::{Bodies, Checkpoint, Result, Values};
use crate::physics::cpu::contacts::{Mergers, Step};
use crate::physics::cpu::stepper::{PAIRS_IN_A_POLL, Pace, Stepper};
use crate::physics::cpu::system::{Motion, Outcome, System};
use crate::physics::{Method, Observation, Relativity};
use glam::DVec3;

/// What a step costs besides its pairs, in bodies.
const OVERHEAD: usize = 4;
/// What each pair of a step costs, beside one of a plain sum.
const PAIR_COST: usize = 10;

pub trait SharedStep: Send + 'static {
    /// Whether a step stays right while two bodies pass through each other. Such steps are long, and their paths curved.
    const EXACT_IN_CONTACT: bool;
    /// Whether [`Self::partial`] needs the step to have been attempted.
    const INTERPOLATES: bool;
    /// Forces on each body in a step, about.
    const EVALUATIONS: u64;

    fn new(motion: Motion, system: &mut System, method: &Method) -> Self;

    /// Starts over with other bodies.
    fn restart(&mut self, motion: Motion, system: &mut System);

    /// Works out a step of `dt`, without taking it.
    fn try_step(&mut self, system: &mut System, dt: f64) -> Result<Verdict>;

    /// Takes the step last tried.
    fn take_step(&mut self, system: &mut System, dt: f64) -> Outcome;

    /// The motion and the accelerations after the part `span` of a step of `dt`. It evaluates no force.
    fn partial(&self, system: &System, span: f64, dt: f64) -> (Motion, Vec<DVec3>, Outcome);

    fn motion(&self) -> Motion;

    fn accelerations(&self) -> &[DVec3];

    /// All that the next step depends on, by name. Each column has a vector for each body, or is one number.
    fn columns(&mut self) -> Vec<(&'static str, &mut [f64])>;
}

impl<S: SharedStep> Stepper<S> {
    pub fn start(bodies: &Bodies, time: f64, method: &Method) -> Self {
        Self::start_at_pace(bodies, Pace::new(bodies, time, method), method)
    }

    pub(in crate::physics::cpu) fn start_at_pace(bodies: &Bodies, pace: Pace, method: &Method) -> Self {
        let mut system = System::new(bodies, method);
        let motion = Motion { position: bodies.position.clone(), velocity: bodies.velocity.clone() };
        let integrator = S::new(motion, &mut system, method);
        Self::new(system, integrator, pace)
    }

    pub fn resume(checkpoint: &Checkpoint, method: &Method) -> Result<Self> {
        let mut system = System::restore(checkpoint, method)?;
        let zeros = vec![DVec3::ZERO; system.id.len()];
        let mut integrator = S::new(Motion { position: zeros.clone(), velocity: zeros }, &mut system, method);
        for (name, values) in integrator.columns() {
            values.copy_from_slice(checkpoint.column(name, values.len())?);
        }
        Ok(Self::new(system, integrator, checkpoint.field("pace")?))
    }
}

/// The mergers of a step, which it adds to the `outcome`.
fn mergers_in<S: SharedStep>(system: &System, step: Step, outcome: &mut Outcome) -> Option<Mergers> {
    let mergers = Mergers::of(system, step.meetings(system, S::EXACT_IN_CONTACT))?;
    outcome.collisions.extend(mergers.collisions(system));
    outcome.spent += mergers.loss(system, if S::EXACT_IN_CONTACT { step.after } else { step.before });
    Some(mergers)
}

impl<S: SharedStep> Integrate for S {
    const INTERPOLATES: bool = <S as SharedStep>::INTERPOLATES;

    fn attempt(&mut self, system: &mut System, dt: f64) -> Result<Verdict> {
        if system.extra.needs_velocities()
            && let Some(slot) = system.first_to_plunge(&self.motion())
        {
            return Err(Relativity::plunged(0.0, &format!("body {}", system.id[slot])));
        }
        self.try_step(system, dt)
    }

    fn commit(&mut self, system: &mut System, dt: f64, _most_steps: u64) -> Result<Taken> {
        let count = system.id.len();
        let before = system.merges().then(|| self.motion());
        let mut outcome = self.take_step(system, dt);
        if let Some(before) = before {
            let mut after = self.motion();
            if let Some(mergers) =
                mergers_in::<S>(system, Step { before: &before, after: &after, span: dt }, &mut outcome)
            {
                mergers.apply(system, &mut after, &mut outcome);
                self.restart(after, system);
            }
        }
        Ok(Taken {
            steps: 1,
            evaluations: S::EVALUATIONS * count as u64,
            pairs: PAIR_COST * (count + OVERHEAD).saturating_mul(count + OVERHEAD).min(PAIRS_IN_A_POLL),
            bodies_left: system.id.len(),
            next_step: None,
            outcome,
        })
    }

    fn observe(&self, system: &System, Part { span, dt, .. }: Part) -> Result<(Vec<Observation>, Outcome)> {
        if span == 0.0 {
            return Ok((system.observations(&self.motion(), |slot| self.accelerations()[slot]), Outcome::default()));
        }
        let (mut after, accelerations, mut outcome) = self.partial(system, span, dt);
        let find = || mergers_in::<S>(system, Step { before: &self.motion(), after: &after, span }, &mut outcome);
        let Some(mergers) = system.merges().then(find).flatten() else {
            return Ok((system.observations(&after, |slot| accelerations[slot]), outcome));
        };
        let mut merged = system.clone();
        mergers.apply(&mut merged, &mut after, &mut outcome);
        let acceleration = |slot: usize| system.slot(merged.id[slot]).map_or(DVec3::ZERO, |old| accelerations[old]);
        Ok((merged.observations(&after, acceleration), outcome))
    }

    fn save(&mut self, _system: &mut System, checkpoint: &mut Checkpoint) {
        for (name, values) in self.columns() {
            checkpoint.put_column(name, values.len().clamp(1, 3), Values::F64(values.to_vec()));
        }
    }
}
