//! Checks of own softening, own steps, the Hermite scheme and tracers.

use super::{Verifier, state};
use crate::model::{Backend, Body, Gravity, Integrator, Result, State};
use crate::scene::Scene;
use crate::simulation::Simulation;

/// A star and a planet of this orbit are put in a softened cluster, whose own steps are hundreds of times longer.
const AXIS: f64 = 1e-4;
const STAR_MASS: f64 = 1e-3;

/// Gives the softening of the body in a slot.
type Lengths = fn(usize) -> f64;

fn with_planet(mut state: State) -> State {
    state.bodies.softening.fill(0.05);
    state.settings.softening = None;
    let star = Body::new(STAR_MASS).at([0.4, 0.3, 0.2]);
    let speed = (1.001 * STAR_MASS / AXIS).sqrt();
    let planet = Body::new(1e-3 * STAR_MASS).at([0.4 + AXIS, 0.3, 0.2]).moving([0.0, speed, 0.0]);
    state.bodies.push(star);
    state.bodies.push(planet);
    state
}

impl Verifier<'_> {
    /// With a few lengths and with a different one for each body, by each solver.
    pub fn own_softening(&mut self) -> Result<()> {
        let kinds: [(&str, Lengths); 2] =
            [("3 lengths", |slot| [0.0, 0.003, 0.2][slot % 3]), ("many lengths", |slot| 1e-4 * (slot % 997) as f64)];
        for (kind, length) in kinds {
            let solvers = [
                ("tiled sum", Gravity::Direct, true),
                ("listed sum", Gravity::Direct, false),
                ("tree", Gravity::Tree, false),
            ];
            for (solver, gravity, shared_step) in solvers {
                let mut state = state("sphere", self.bodies.min(20_000), gravity, 0.0)?;
                state.bodies.softening = (0..state.bodies.len()).map(length).collect();
                (state.settings.softening, state.settings.shared_step) = (None, shared_step);
                state.settings.integrator = Some(Integrator::Leapfrog);
                let error = self.start(state)?.force_error(1000)?;
                let limit = if gravity == Gravity::Tree { 1e-3 } else { 1e-5 };
                let found = error.median.max(error.potential_median).max(0.1 * error.p99);
                self.check(format!("{solver}, {kind} of softening: error"), found, limit);
            }
        }
        Ok(())
    }

    /// The planet must keep its orbit, and cost the other bodies no steps.
    pub fn own_steps(&mut self) -> Result<()> {
        use {Gravity::Direct, Gravity::Tree, Integrator::Hermite, Integrator::Leapfrog};
        for (gravity, integrator) in [(Direct, Leapfrog), (Tree, Leapfrog), (Direct, Hermite)] {
            let mut state = with_planet(state("sphere", 2000, gravity, 0.0)?);
            state.settings.integrator = Some(integrator);
            let mut simulation = self.start(state)?;
            simulation.run_until(2.0 * std::f64::consts::TAU * (AXIS.powi(3) / STAR_MASS).sqrt())?;
            let title = format!("{gravity:?}, {integrator:?} on own steps");
            let each = simulation.force_evaluations() as f64 / 2000.0;
            let places = &simulation.state()?.bodies.position;
            let change = (places[2000].distance(places[2001]) / AXIS - 1.0).abs();
            self.check(format!("{title}: change of a planet's orbit"), change, 2e-5);
            self.check(format!("{title}: forces for each body"), each, 2.0);
        }
        Ok(())
    }

    /// About a few masses that the CPU moves, they must follow the CPU's own tracers.
    pub fn tracers(&mut self) -> Result<()> {
        let text = "body = [{ mass = 1 }, { mass = 1e-3, orbit = { semi_major_axis = 3 } }]\n\
                    ring = [{ bodies = 1000, inner_radius = 0.8, outer_radius = 1.5, eccentricity = 0.1 }]";
        let start = Scene::parse(text, "a check")?.build()?;
        let mut gpu = self.start(start.clone())?;
        let mut cpu = Simulation::new(start, Backend::Cpu)?;
        gpu.run_until(20.0).and(cpu.run_until(20.0))?;
        let places = gpu.state()?.bodies.position.iter().zip(&cpu.state()?.bodies.position);
        let gaps: Vec<f64> = places.map(|(a, b)| a.distance(*b)).collect();
        self.check("masses among tracers: gap from the CPU".to_owned(), gaps[0].max(gaps[1]), 1e-13);
        self.check("tracers: gap from the CPU".to_owned(), gaps.into_iter().fold(0.0, f64::max), 1e-4);
        Ok(())
    }
}
