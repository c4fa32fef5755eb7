//! Checks an adapter's kernels against the CPU reference.

#[cfg(command_line)]
mod contacts;
mod drawing;
#[cfg(command_line)]
mod forces;
#[cfg(command_line)]
mod scales;
mod systems;

#[cfg(command_line)]
pub use systems::HARD_SYSTEMS;
pub use systems::hard_system;

use crate::model::{Backend, Body, Edit, Gravity, Integrator, Result, State};
use crate::physics::gpu::DeviceContext;
use crate::simulation::{Hardware, Simulation, gpu_engine, method_for_whole_steps};
use glam::DVec3;
#[cfg(command_line)]
use std::time::Duration;

/// One figure, which must be below its limit.
#[derive(Clone, Debug)]
pub struct Check {
    pub name: String,
    pub found: f64,
    pub limit: f64,
}

impl Check {
    pub fn passed(&self) -> bool {
        self.found < self.limit
    }
}

impl std::fmt::Display for Check {
    fn fmt(&self, line: &mut std::fmt::Formatter) -> std::fmt::Result {
        let verdict = if self.passed() { "ok  " } else { "FAIL" };
        write!(line, "{verdict}  {:<68} {:>8.1e} (limit {:e})", self.name, self.found, self.limit)
    }
}

pub struct Verifier<'a> {
    pub device: DeviceContext,
    /// In the systems that the tree is checked on.
    pub bodies: usize,
    pub report: &'a mut dyn FnMut(Check),
}

/// The name of a hard system, its bodies and its softening.
type Case = (&'static str, usize, f64);

fn state(name: &str, count: usize, gravity: Gravity, softening: f64) -> Result<State> {
    let mut state = State::new(hard_system(name, count)?);
    (state.settings.gravity, state.settings.softening) = (gravity, Some(softening));
    Ok(state)
}

impl Verifier<'_> {
    #[cfg(command_line)]
    pub fn all(&mut self) -> Result<()> {
        self.direct_sum()?;
        self.integrators()?;
        self.tree()?;
        self.tree_accuracies()?;
        self.own_softening()?;
        self.own_steps()?;
        self.tracers()?;
        self.extra_terms()?;
        self.wisdom_holman()?;
        self.repeatability()?;
        self.edits()?;
        self.contacts()?;
        self.drawing()
    }

    /// One case or two of each solver, for a page, which may have only a slow software adapter.
    #[cfg(not(command_line))]
    pub fn small(&mut self) -> Result<()> {
        self.direct_sums([("sphere", 257, 0.01), ("distant pair", 600, 0.003)])?;
        self.trees([("galaxy", self.bodies, 0.003), ("cusp", self.bodies, 0.003)])?;
        self.edits()?;
        self.drawing()
    }

    fn check(&mut self, name: String, found: f64, limit: f64) {
        (self.report)(Check { name, found, limit });
    }

    fn start(&self, state: State) -> Result<Simulation> {
        let device = Some(self.device.clone());
        Simulation::new(state, Hardware { device, ..Backend::Gpu.into() })
    }

    /// At the sizes where a tile, a workgroup or a dispatch fills.
    #[cfg(command_line)]
    pub fn direct_sum(&mut self) -> Result<()> {
        let sizes = [2, 63, 256, 257, 513, 4097, 33_000].map(|count| ("sphere", count, 0.01));
        self.direct_sums(sizes.into_iter().chain([
            ("distant pair", 3000, 0.003),
            ("pile", 3000, 0.0),
            ("tracers", 3000, 0.0),
        ]))
    }

    fn direct_sums(&mut self, cases: impl IntoIterator<Item = Case>) -> Result<()> {
        for (name, count, softening) in cases {
            for (kernel, shared_step) in [("tiled", true), ("listed", false)] {
                let mut state = state(name, count, Gravity::Direct, softening)?;
                (state.settings.shared_step, state.settings.integrator) = (shared_step, Some(Integrator::Leapfrog));
                let error = self.start(state)?.force_error(1000)?;
                let found = error.worst.max(error.potential_median);
                self.check(format!("{kernel} direct sum, {name} of {count}: worst error"), found, 4e-5);
            }
        }
        Ok(())
    }

    /// Each scheme must follow its f64 twin. On own steps, rounding may put a body on another level, so the limit is wider.
    #[cfg(command_line)]
    pub fn integrators(&mut self) -> Result<()> {
        use Integrator::{Euler, Hermite, Leapfrog, SemiImplicit};
        let fixed = [Leapfrog, Hermite, Euler, SemiImplicit].map(|integrator| (integrator, "fixed", 2e-5));
        let adaptive =
            [(Leapfrog, "shared", 2e-5), (Hermite, "shared", 2e-5), (Leapfrog, "own", 5e-4), (Hermite, "own", 2e-5)];
        for (integrator, steps, limit) in fixed.into_iter().chain(adaptive) {
            let mut start = state("sphere", 500, Gravity::Direct, 0.05)?;
            (start.bodies.pinned[7], start.bodies.velocity[7]) = (true, DVec3::ZERO);
            (start.settings.integrator, start.settings.dt) = (Some(integrator), (steps == "fixed").then_some(0.01));
            start.settings.shared_step = steps == "shared";
            let mut gpu = self.start(start.clone())?;
            let mut cpu = Simulation::new(start, Backend::Cpu)?;
            gpu.run_until(0.995)?;
            cpu.run_until(0.995)?;
            let energy = gpu.totals()?.energy() / cpu.totals()?.energy() - 1.0;
            let places = gpu.state()?.bodies.position.iter().zip(&cpu.state()?.bodies.position);
            let gap = places.map(|(a, b)| a.distance(*b)).fold(energy.abs(), f64::max);
            self.check(format!("{integrator:?}, {steps} steps: gap from the CPU"), gap, limit);
        }
        Ok(())
    }

    #[cfg(command_line)]
    pub fn tree(&mut self) -> Result<()> {
        let usual = HARD_SYSTEMS.map(|name| (name, self.bodies, 0.003));
        let odd = [
            ("cusp", self.bodies, 0.0),
            ("pile", self.bodies, 0.0),
            ("cusp", self.bodies, 0.3),
            ("sphere", 2, 0.003),
            ("sphere", 257, 0.003),
        ];
        self.trees(usual.into_iter().chain(odd))
    }

    fn trees(&mut self, cases: impl IntoIterator<Item = Case>) -> Result<()> {
        for (name, count, softening) in cases {
            let state = state(name, count, Gravity::Tree, softening)?;
            let title = format!("tree, {name} of {count}, softening {softening}");
            let mut engine =
                gpu_engine(&self.device, &state.bodies, 0.0, &method_for_whole_steps(&state, &self.device))?;
            let mismatch = engine.profile().and_then(|_| engine.tree_work())?.map_or(1.0, |work| work.mass_mismatch);
            self.check(format!("{title}: mass missed"), mismatch, 1e-5);
            let error = self.start(state)?.force_error(2000)?;
            self.check(format!("{title}: median error"), error.median.max(error.potential_median), 1e-3);
            self.check(format!("{title}: 99th percentile"), error.p99, 1e-2);
        }
        Ok(())
    }

    #[cfg(command_line)]
    pub fn tree_accuracies(&mut self) -> Result<()> {
        for accuracy in [1e-2, 3e-4, 1e-4, 3e-5, 1e-5] {
            for name in ["galaxy", "cube", "plane"] {
                let mut state = state(name, self.bodies, Gravity::Tree, 0.003)?;
                state.settings.accuracy = accuracy;
                let error = self.start(state)?.force_error(2000)?;
                self.check(format!("tree, {name} at accuracy {accuracy:e}: median error"), error.median, accuracy);
            }
        }
        Ok(())
    }

    /// Bodies that are added, moved and removed on the device must end as the CPU's do.
    pub fn edits(&mut self) -> Result<()> {
        let mut start = state("sphere", 1000, Gravity::Direct, 0.05)?;
        start.settings.dt = Some(0.01);
        let ids = start.bodies.id.clone();
        let copy = Body { position: DVec3::X, ..start.bodies.body(0) };
        let mut ends = Vec::new();
        for mut simulation in [self.start(start.clone())?, Simulation::new(start, Backend::Cpu)?] {
            simulation.run_steps(3)?;
            let shift = Edit::Shift { ids: ids[500..520].to_vec(), position: DVec3::Y, velocity: DVec3::Z };
            simulation.edit([Edit::Add(copy.clone()), shift, Edit::Remove(ids[100..200].to_vec())])?;
            simulation.run_steps(3)?;
            ends.push(simulation.state()?.bodies.position.clone());
        }
        let gap = ends[0].iter().zip(&ends[1]).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max);
        self.check("edits in place: gap from the CPU".into(), gap + ends[0].len().abs_diff(ends[1].len()) as f64, 2e-5);
        Ok(())
    }

    /// A second run, cut into other slices and looked at on the way, must end on the same bits.
    #[cfg(command_line)]
    pub fn repeatability(&mut self) -> Result<()> {
        for (gravity, count) in [(Gravity::Direct, 3000), (Gravity::Tree, self.bodies)] {
            let start = state("galaxy", count, gravity, 0.003)?;
            let mut plain = self.start(start.clone())?;
            plain.run_steps(12)?;
            let end = plain.time() + 0.3 * plain.dt();
            plain.run_until(end)?;

            let device = Some(DeviceContext { slice: Duration::from_micros(200), ..self.device.clone() });
            let mut watched = Simulation::new(start, Hardware { device, ..Backend::Gpu.into() })?;
            for share in [0.2, 0.7, 1.0] {
                watched.run_until(end * share)?;
                watched.totals()?;
            }
            let places = plain.state()?.bodies.position.iter().zip(&watched.state()?.bodies.position);
            let differing = places.filter(|(a, b)| a != b).count();
            self.check(format!("{gravity:?}, run twice: bodies that differ"), differing as f64, 1.0);
        }
        Ok(())
    }
}
