//! The benchmark: an adapter's ceilings, both solvers over a sweep of N, and drawing.

mod case;
mod ceilings;
mod frames;
mod job;
#[cfg(command_line)]
mod plot;
mod runs;
mod substeps;
mod text;
mod tune;

pub use case::{Case, Measurement, standard_system};
pub use ceilings::Ceilings;
pub use frames::Frames;
#[cfg(feature = "window")]
pub use frames::smooth_bodies;
#[cfg(command_line)]
pub use plot::plot;
#[cfg(command_line)]
pub use text::comparison;
pub use tune::tune;

use crate::model::{Error, Gravity, Result, State, grouped};
use crate::physics::gpu::{DeviceContext, Tuning};
use serde::{Deserialize, Serialize};

/// As NVIDIA's nbody sample counts them.
pub const FLOPS_AN_INTERACTION: f64 = 20.0;
const DIRECT_SIZES: [u64; 5] = [4096, 16_384, 65_536, 262_144, 1_048_576];
const TREE_SIZES: [u64; 5] = [12_500, 50_000, 200_000, 1_000_000, 8_000_000];
/// A sweep ends before a size whose step would take longer than this, in seconds.
const SLOW_STEP: f64 = 4.0;

/// What `--tune all` times. Each is one change from the adapter's defaults. The likeliest gains come first.
const DIRECT_VARIANTS: &str = "targets=1 targets=2 targets=4 targets=8 width=32,unroll=8 width=64 width=128 width=256 \
    unroll=2 unroll=8 unroll=32 tiled=true tiled=false threads=65536 threads=262144 threads=4194304";
const TREE_VARIANTS: &str = "walk_teams=2 walk_teams=4 segment_turns=3 parent_lanes=32 parent_lanes=4 parent_lanes=1 \
    leaf=32 leaf=24 leaf=48 leaf=16 near_targets=2 near_targets=4 near_targets=4,p2p_tile=128 \
    near_targets=8 m2l_lanes=16 m2l_lanes=4 m2l_lanes=32 scatter_width=128 scatter_width=64 scatter_width=32 sort_tile=4096 \
    sort_tile=1024 near_sources=1 near_sources=2 near_sources=4 near_sources=8 walk_lanes=16 walk_lanes=64 p2p_lanes=16 \
    p2p_lanes=64,p2p_tile=128 p2p_tile=128 p2p_tile=256 reorder_every=32 reorder_every=2 walk_lanes=1 m2l_lanes=1 \
    p2p_lanes=1 m2p_lanes=1";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub version: String,
    /// Its name, API and driver.
    pub adapter: String,
    pub ceilings: Option<Ceilings>,
    pub results: Vec<Measurement>,
    pub own_steps: Option<substeps::OwnSteps>,
    pub runs: Vec<runs::WholeRun>,
    pub job: Option<job::Job>,
    pub drawing: Vec<Frames>,
    /// The largest galaxy that takes a step and is drawn at 1080p, 60 times a second.
    pub bodies_at_60_fps: Option<u64>,
}

type Adjustment<'a> = &'a dyn Fn(&mut State) -> Result<()>;

/// The default is the whole benchmark. Anything else narrows it to the solvers.
#[derive(Default)]
pub struct Plan<'a> {
    pub gravity: Option<Gravity>,
    pub bodies: Option<u64>,
    /// Is timed in place of the standard systems.
    pub system: Option<State>,
    /// Changes to the kernels, to be timed in turn. "all" stands for a standard list.
    pub variants: Vec<String>,
    /// Whether to report on each kernel.
    pub kernels: bool,
    /// Whether to time only the substeps of a galaxy on own steps.
    pub substeps: bool,
    /// Or only a whole job.
    pub job: bool,
    /// Is applied to each standard system.
    pub adjust: Option<Adjustment<'a>>,
}

impl Report {
    #[cfg(command_line)]
    pub fn has_wrong_results(&self) -> bool {
        self.results.iter().any(|result| result.seconds_per_step.is_none())
    }
}

/// `progress` hears what is about to be timed, with the report so far, and may stop it with an error.
pub fn run(
    device: &DeviceContext,
    plan: &Plan,
    progress: &mut dyn FnMut(&Report, String) -> Result<()>,
) -> Result<Report> {
    let report =
        Report { version: env!("CARGO_PKG_VERSION").to_owned(), adapter: device.gpu.name(), ..Report::default() };
    let mut run = Run { device, plan, report, progress };
    plan.variants
        .iter()
        .filter(|changes| *changes != "all")
        .try_for_each(|changes| device.tuning.changed(changes).map(drop))?;
    if let Some(state) = &plan.system {
        return run.measure(state).map(|_| run.report);
    }
    if plan.substeps {
        return run.time_substeps().map(|()| run.report);
    } else if plan.job {
        return run.time_job().map(|()| run.report);
    }
    let whole = plan.gravity.is_none() && plan.bodies.is_none() && plan.variants.is_empty() && !plan.kernels;
    if whole {
        run.announce("the adapter's ceilings".to_owned())?;
        run.report.ceilings = Some(Ceilings::measure(&device.gpu)?);
    }
    for gravity in [Gravity::Direct, Gravity::Tree] {
        if plan.gravity.is_none_or(|chosen| chosen == gravity || chosen == Gravity::Auto) {
            run.sweep(gravity)?;
        }
    }
    if whole {
        run.time_substeps()?;
        run.announce("whole runs on own steps".to_owned())?;
        run.report.runs = runs::whole_runs(device)?;
        if !crate::platform::IS_BROWSER {
            run.time_job()?;
        }
        run.announce("drawing".to_owned())?;
        run.report.drawing = frames::drawing(&device.gpu)?;
        run.announce("the largest galaxy at 60 frames a second".to_owned())?;
        run.report.bodies_at_60_fps = frames::bodies_at_60_fps(device)?;
    }
    Ok(run.report)
}

struct Run<'a> {
    device: &'a DeviceContext,
    plan: &'a Plan<'a>,
    report: Report,
    progress: &'a mut dyn FnMut(&Report, String) -> Result<()>,
}

impl Run<'_> {
    fn announce(&mut self, what: String) -> Result<()> {
        (self.progress)(&self.report, what)
    }

    fn time_substeps(&mut self) -> Result<()> {
        self.announce("own softening and own steps".to_owned())?;
        let usual = if self.device.gpu.is_software() { 100_000 } else { 1_000_000 };
        self.report.own_steps = Some(substeps::own_steps(self.device, self.plan.bodies.unwrap_or(usual))?);
        Ok(())
    }

    fn time_job(&mut self) -> Result<()> {
        self.announce("a whole job".to_owned())?;
        let usual = if self.device.gpu.is_software() { 200_000 } else { 2_000_000 };
        self.report.job = Some(job::whole_job(self.device, self.plan.bodies.unwrap_or(usual))?);
        Ok(())
    }

    fn sweep(&mut self, gravity: Gravity) -> Result<()> {
        let (usual, power) = if gravity == Gravity::Direct { (&DIRECT_SIZES, 2) } else { (&TREE_SIZES, 1) };
        let sizes = match self.plan.bodies {
            Some(bodies) => vec![bodies],
            None if self.plan.kernels => vec![usual[if gravity == Gravity::Direct { 1 } else { 3 }]],
            None if self.plan.variants.is_empty() => usual.to_vec(),
            None => vec![usual[if self.device.gpu.is_software() { power % 2 + 1 } else { 3 }]],
        };
        let mut last = (0.0, 1);
        for bodies in sizes {
            if last.0 * (bodies as f64 / last.1 as f64).powi(power as i32) > SLOW_STEP {
                break;
            }
            let measured = standard_system(gravity, bodies).and_then(|mut state| {
                self.plan.adjust.map_or(Ok(()), |adjust| adjust(&mut state))?;
                state.settings.gravity = gravity;
                self.measure(&state)
            });
            match measured {
                Err(Error::TooManyBodies { .. }) if self.plan.bodies.is_none() => break,
                measured => last = (measured?, bodies),
            }
        }
        Ok(())
    }

    /// Gives the last variant's seconds a step.
    fn measure(&mut self, state: &State) -> Result<f64> {
        let mut case = Case::new(state, self.device)?;
        case.with_kernels = self.plan.kernels;
        for (variant, tuning) in self.variants(case.gravity())? {
            self.announce(
                format!("{:?}, {} bodies {variant}", case.gravity(), grouped(state.bodies.len() as u64)).to_lowercase(),
            )?;
            self.report
                .results
                .push(Measurement { variant, ..case.measure(&DeviceContext { tuning, ..self.device.clone() })? });
        }
        Ok(self.report.results.last().and_then(|result| result.seconds_per_step).unwrap_or(f64::INFINITY))
    }

    /// The defaults come first, and no variant comes twice.
    fn variants(&self, gravity: Gravity) -> Result<Vec<(String, Tuning)>> {
        let standard = if gravity == Gravity::Direct { DIRECT_VARIANTS } else { TREE_VARIANTS };
        let mut variants = vec![(String::new(), self.device.tuning)];
        for asked in &self.plan.variants {
            for changes in if asked == "all" { standard.split(' ').collect() } else { vec![asked.as_str()] } {
                let tuning = match self.device.tuning.changed(changes) {
                    // Some of the standard changes do not go with an adapter's other defaults.
                    Err(_) if asked == "all" => continue,
                    changed => changed?,
                };
                if variants.iter().all(|(_, known)| *known != tuning) {
                    variants.push((changes.to_owned(), tuning));
                }
            }
        }
        Ok(variants)
    }
}
