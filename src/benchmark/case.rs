//! Times whole steps, and checks the forces that were timed.

use crate::model::{Error, Gravity, Result, State};
use crate::physics::gpu::{DeviceContext, GpuEngine};
use crate::physics::gpu::{KernelTime, Load, Tuning, Work};
use crate::physics::{Engine, Goal, Method, Request, complete};
use crate::platform::Instant;
use crate::scene::Scene;
use crate::simulation::{ExactSample, gpu_engine, method_for_whole_steps};
use serde::{Deserialize, Serialize};

const ERROR_SAMPLE: usize = 2000;
/// The median error that rounding may give a direct sum.
const DIRECT_ERROR: f64 = 2e-5;
const REPEATS: usize = 5;
/// Each repeat lasts about this long, unless one step takes longer.
const REPEAT_SECONDS: f64 = 0.15;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stage {
    pub name: String,
    pub seconds: f64,
}

/// One kernel, summed over a step's dispatches. The time is this adapter's, and the counts are for a real GPU's shapes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    pub stage: String,
    pub seconds: f64,
    pub threads: u64,
    #[serde(flatten)]
    pub load: Load,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measurement {
    pub gravity: Gravity,
    pub bodies: usize,
    /// Changes to the kernels' defaults.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub variant: String,
    /// The median of the repeats, by the wall clock. Wrong forces get no score.
    pub seconds_per_step: Option<f64>,
    /// The slowest repeat less the fastest, as a share of the median.
    pub spread: f64,
    pub error_median: f64,
    pub error_p99: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interactions_per_second: Option<f64>,
    pub bytes_per_body: f64,
    pub dispatches: usize,
    /// Under 1 when several steps share a submission.
    pub submissions_per_step: f64,
    /// By the device's own clock.
    pub stages: Vec<Stage>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kernels: Vec<Kernel>,
    #[serde(flatten)]
    pub work: Option<Work>,
}

impl Measurement {
    /// Read and written for each body by the step criterion (44) and the kick (128).
    pub const INTEGRATION_BYTES: f64 = 172.0;
}

/// The standard system for a solver: a Plummer sphere for the direct sum, a galaxy for the tree.
pub fn standard_system(gravity: Gravity, bodies: u64) -> Result<State> {
    let scene = Scene::load(if gravity == Gravity::Tree { "spiral" } else { "plummer" })?;
    let mut state = scene.with_bodies(bodies).build()?;
    // The solvers' rates are for one softening length, as other codes state theirs.
    (state.settings.gravity, state.settings.softening) = (gravity, Some(state.softening_range()[0]));
    Ok(state)
}

/// A system with its exact forces, to be timed under any tuning.
pub struct Case<'a> {
    state: &'a State,
    method: Method,
    exact: ExactSample,
    /// Whether to report on each kernel.
    pub with_kernels: bool,
}

impl<'a> Case<'a> {
    pub fn new(state: &'a State, device: &DeviceContext) -> Result<Self> {
        let method = method_for_whole_steps(state, device);
        if method.g == 0.0 {
            return Err(Error::input("bench", "it times gravity, and G is 0"));
        }
        let exact = ExactSample::among(crate::ranks::Ranks::ALONE, &state.bodies, &method, ERROR_SAMPLE)?;
        Ok(Self { state, method, exact, with_kernels: false })
    }

    pub fn gravity(&self) -> Gravity {
        if self.method.tree_accuracy.is_some() { Gravity::Tree } else { Gravity::Direct }
    }

    pub fn measure(&self, device: &DeviceContext) -> Result<Measurement> {
        let bodies = self.state.bodies.len();
        let time = self.state.time;
        let mut engine = gpu_engine(device, &self.state.bodies, time, &self.method)?;
        let error = self.exact.errors(&mut engine, time)?;
        let Repeats { times, submissions_per_step } = repeats(&mut engine)?;
        let seconds_per_step = times[times.len() / 2];
        let profile = engine.profile()?;
        let allowed = self.method.tree_accuracy.unwrap_or(DIRECT_ERROR);
        let right = error.median < allowed && error.p99 < 20.0 * allowed;
        let stages = stages_of(&profile.kernels);
        let work = engine.tree_work()?;
        drop(engine);
        let mut kernels = Vec::new();
        if self.with_kernels {
            let is_usual = device.gpu.is_software() || device.tuning.p2p_lanes == 1;
            let shaped =
                DeviceContext { tuning: if is_usual { Tuning::HARDWARE } else { device.tuning }, ..device.clone() };
            for (counted, load) in gpu_engine(&shaped, &self.state.bodies, time, &self.method)?.kernel_loads()? {
                let timed =
                    profile.kernels.iter().find(|timed| (timed.name, timed.stage) == (counted.name, counted.stage));
                let name = counted.name.rsplit('/').next().unwrap_or_default().to_owned();
                let stage = counted.stage.to_owned();
                kernels.push(Kernel {
                    name,
                    stage,
                    seconds: timed.map_or(0.0, |timed| timed.seconds),
                    threads: counted.threads,
                    load,
                });
            }
        }
        Ok(Measurement {
            kernels,
            gravity: self.gravity(),
            variant: String::new(),
            bodies,
            seconds_per_step: right.then_some(seconds_per_step),
            spread: (times[times.len() - 1] - times[0]) / seconds_per_step,
            error_median: error.median,
            error_p99: error.p99,
            interactions_per_second: (right && self.gravity() == Gravity::Direct)
                .then(|| (bodies as f64).powi(2) / seconds_per_step),
            bytes_per_body: profile.bytes as f64 / bodies as f64,
            dispatches: profile.dispatches,
            submissions_per_step,
            stages,
            work,
        })
    }
}

/// The kernels' times, summed by stage, in the order of a step.
pub fn stages_of<'a>(kernels: impl IntoIterator<Item = &'a KernelTime>) -> Vec<Stage> {
    let mut stages: Vec<Stage> = Vec::new();
    for kernel in kernels {
        match stages.iter_mut().find(|stage| stage.name == kernel.stage) {
            Some(stage) => stage.seconds += kernel.seconds,
            None => stages.push(Stage { name: kernel.stage.to_owned(), seconds: kernel.seconds }),
        }
    }
    stages
}

/// Seconds a step over `steps` steps.
pub fn time_steps(engine: &mut GpuEngine, steps: u64) -> Result<f64> {
    let goal = Goal { time: f64::INFINITY, steps: engine.clock().steps + steps };
    let start = Instant::now();
    complete(engine, Request::Advance(goal), drop)?;
    Ok(start.elapsed().as_secs_f64() / steps as f64)
}

struct Repeats {
    /// Seconds a step, sorted.
    times: Vec<f64>,
    submissions_per_step: f64,
}

/// The warm-up compiles the kernels, settles the step and the lists, and raises the device's clock.
fn repeats(engine: &mut GpuEngine) -> Result<Repeats> {
    let mut seconds = time_steps(engine, 1)?;
    let steps = |seconds: f64| (REPEAT_SECONDS / seconds).ceil() as u64;
    for _ in 0..if seconds > 5.0 { 0 } else { 2 } {
        seconds = time_steps(engine, steps(seconds))?;
    }
    let repeats = if seconds > 2.0 { 1 } else { REPEATS };
    let before = engine.submissions();
    let mut times = (0..repeats).map(|_| time_steps(engine, steps(seconds))).collect::<Result<Vec<f64>>>()?;
    times.sort_by(f64::total_cmp);
    let submissions_per_step = (engine.submissions() - before) as f64 / (repeats as u64 * steps(seconds)) as f64;
    Ok(Repeats { times, submissions_per_step })
}
