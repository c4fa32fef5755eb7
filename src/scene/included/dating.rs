//! Brings included bodies from their own dates and axes to the scene's.

use crate::model::{Backend, Bodies, Frame, Potential, Settings, State, Units, World, show_date};
use crate::scene::Flawed;
use crate::simulation::Simulation;
use glam::DQuat;
use std::sync::Arc;

const MOST_YEARS_APART: f64 = 1000.0;
/// How often a run between two dates tells how far it has come.
const REPORTS: u32 = 20;

/// Hears what share of some work is done.
#[derive(Clone, Default)]
pub struct Watcher(Option<Arc<dyn Fn(f64) + Send + Sync>>);

impl Watcher {
    #[cfg(command_line)]
    pub fn new(watch: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(watch)))
    }

    pub fn tell(&self, share: f64) {
        self.0.iter().for_each(|watch| watch(share));
    }
}

impl std::fmt::Debug for Watcher {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Watcher")
    }
}

/// The Julian date at which some bodies are, and their axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dating {
    pub date: Option<f64>,
    pub frame: Option<Frame>,
}

impl Dating {
    pub fn of(state: &State) -> Self {
        Self { date: state.date(), frame: state.presentation.frame }
    }

    /// Turns vectors from the axes `from` to these. Unknown axes are taken to be the same.
    pub fn turn(self, from: Option<Frame>) -> DQuat {
        from.zip(self.frame).map_or(DQuat::IDENTITY, |(from, to)| from.turn_to(to))
    }

    /// The time from this date to `other`. It is zero if either is unknown.
    pub fn span_to(self, other: Option<f64>, units: Units) -> Flawed<f64> {
        let Some((own, other)) = self.date.zip(other).filter(|(own, other)| own != other) else { return Ok(0.0) };
        if (other - own).abs() > 365.25 * MOST_YEARS_APART {
            let [own, other] = [own, other].map(show_date);
            return Err(format!("its date, {other}, is over {MOST_YEARS_APART} years from the scene's, {own}"));
        }
        let scale = units.in_si().ok_or("a date needs physical units")?;
        Ok((other - own) * 86_400.0 / scale.time)
    }

    /// What the user should be told of a file that is dated `theirs`, in a scene that is dated so.
    pub fn notes_on(self, theirs: Self) -> Vec<String> {
        let Some(own) = self.date else { return Vec::new() };
        let of_date = match theirs.date {
            None => Some(format!("it has no date, and is taken to hold on {}", show_date(own))),
            Some(date) if date != own => Some(format!("it is brought from {} to {}", show_date(date), show_date(own))),
            Some(_) => None,
        };
        let lacks_frame = theirs.date.is_some() && theirs.frame.is_none() && self.frame.is_some();
        of_date
            .into_iter()
            .chain(lacks_frame.then(|| "it names no frame, and is taken to be in the scene's".into()))
            .collect()
    }

    /// Brings a whole system to this date and these axes, by its own gravity.
    pub fn bring(self, state: &mut State, watcher: &Watcher) -> Flawed<()> {
        let theirs = Self::of(state);
        let span = -self.span_to(theirs.date, state.units())?;
        let gravity = Gravitation { settings: state.settings, potentials: &state.world.potentials };
        let bodies = std::mem::take(&mut state.bodies);
        state.bodies = gravity.evolved(bodies, span, Backend::Auto, |share| watcher.tell(share))?;
        let turn = self.turn(theirs.frame);
        if turn != DQuat::IDENTITY {
            let Bodies { position, velocity, .. } = &mut state.bodies;
            position.iter_mut().chain(velocity).for_each(|vector| *vector = turn * *vector);
        }
        Ok(())
    }
}

/// What moves bodies between two dates. Contacts have no part in it, since they cannot be undone.
#[derive(Clone, Copy)]
pub struct Gravitation<'a> {
    pub settings: Settings,
    pub potentials: &'a [Potential],
}

impl Gravitation<'_> {
    /// `span` may be negative. `watch` hears what share of it has passed.
    pub fn evolved(self, bodies: Bodies, span: f64, backend: Backend, mut watch: impl FnMut(f64)) -> Flawed<Bodies> {
        if span == 0.0 || bodies.is_empty() {
            return Ok(bodies);
        }
        let Settings { units, g, softening, relativity, .. } = self.settings;
        let settings = Settings { units, g, softening, relativity, backwards: span < 0.0, ..Settings::default() };
        let world = World { potentials: self.potentials.to_vec(), ..World::default() };
        let state = State { settings, world, softening_is_settled: true, ..State::new(bodies) };
        let run = || {
            let mut simulation = Simulation::new(state, backend)?;
            for report in 1..=REPORTS {
                let share = f64::from(report) / f64::from(REPORTS);
                simulation.run_until(share * span)?;
                watch(share);
            }
            simulation.state().map(|state| state.bodies.clone())
        };
        run().map_err(|cause| format!("on the way between the two dates: {cause}"))
    }
}
