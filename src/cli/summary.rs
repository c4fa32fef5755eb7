//! What a run prints at its end.

use super::notice;
use super::stages::StageSeconds;
use crate::model::{Choice, Integrator, Result, State, Totals, Units, brief, grouped};
use crate::physics::Method;
use crate::physics::distributed::RankWork;
use crate::ranks::Ranks;
use crate::simulation::{EnergyGuard, Simulation};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::time::Instant;

/// The pairs that the exact sums of the summary's force error may take: a tenth of a second on two cores.
const ERROR_PAIRS: usize = 100_000_000;
/// Enough for a median to 10%. The 99th percentile is then the third largest error, and may be twice the true one.
const LEAST_ERROR_SAMPLE: usize = 200;

pub struct Summary {
    guard: EnergyGuard,
    began: Instant,
    /// From before the run was resumed.
    earlier: Tally,
}

/// What a run has done so far, over all its starts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub first_totals: Option<Totals>,
    pub steps: u64,
    evaluations: u64,
    seconds: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Report {
    text: String,
    json: serde_json::Value,
}

impl Report {
    pub fn with_stages(mut self, stages: StageSeconds) -> Self {
        self.json["stages"] = json!(stages);
        self
    }

    pub fn show(&self, as_json: bool) -> String {
        if as_json { format!("{:#}", self.json) } else { self.text.clone() }
    }
}

pub fn solver(method: &Method) -> String {
    match method.tree_accuracy {
        _ if method.g == 0.0 => "no gravity between them".to_owned(),
        Some(accuracy) => format!("tree at accuracy {accuracy:e}"),
        None => "direct sum".to_owned(),
    }
}

pub fn stepping(method: &Method, units: Units) -> String {
    match method.dt {
        Some(dt) => return format!("a fixed step of {}", units.show_time(dt)),
        None if !method.own_steps => "a shared step",
        None if method.integrator == Integrator::Radau => "a shared step, with tracers on their own",
        None => "own steps",
    }
    .to_owned()
}

pub fn softening(state: &State) -> String {
    lengths(state.softening_range(), state)
}

pub fn lengths([least, greatest]: [f64; 2], state: &State) -> String {
    let lengths = if least == greatest { brief(least) } else { format!("{} to {}", brief(least), brief(greatest)) };
    format!("{lengths} {}", state.units().length_name()).trim_end().to_owned()
}

impl Summary {
    pub fn begin(simulation: &mut Simulation, earlier: Tally) -> Result<Self> {
        let mut guard = EnergyGuard::new(simulation)?;
        guard.start = earlier.first_totals.unwrap_or(guard.start);
        Ok(Self { guard, began: Instant::now(), earlier })
    }

    pub fn first_totals(&self) -> Totals {
        self.guard.start
    }

    pub fn tally(&self, simulation: &Simulation) -> Tally {
        Tally {
            first_totals: Some(self.guard.start),
            steps: simulation.steps(),
            evaluations: self.earlier.evaluations + simulation.force_evaluations(),
            seconds: self.earlier.seconds + self.began.elapsed().as_secs_f64(),
        }
    }

    /// Call often. Lost energy stops an adaptive run, and earns one with a fixed step a warning.
    pub fn watch(&mut self, simulation: &mut Simulation) -> Result<()> {
        if self.guard.is_due(simulation) {
            self.checked_totals(simulation)?;
        }
        Ok(())
    }

    fn checked_totals(&mut self, simulation: &mut Simulation) -> Result<Totals> {
        let (totals, warning) = self.guard.check(simulation)?;
        warning.iter().for_each(|cause| notice(format!("warning: {}", super::with_flags(cause))));
        Ok(totals)
    }

    pub fn finish(&mut self, simulation: &mut Simulation) -> Result<Report> {
        let Tally { steps, evaluations, seconds, .. } = self.tally(simulation);
        let totals = self.checked_totals(simulation)?;
        let start = self.guard.start;
        let drift = totals.drift_since(&start);
        let spent = totals.spent - start.spent;
        simulation.fragment_notice().iter().for_each(|text| notice(super::with_flags(text)));
        let method = simulation.method().clone();
        let sample = (ERROR_PAIRS / simulation.count().max(1)).max(LEAST_ERROR_SAMPLE);
        let error = method.tree_accuracy.map(|_| simulation.force_error(sample)).transpose()?;
        let bodies = if method.contacts.is_some() { simulation.state()?.bodies.len() } else { simulation.count() };
        let state = simulation.last_state();
        let range = simulation.softening_range()?;
        let keeps_momentum = simulation.keeps_momentum()? && start.mass.max(totals.mass) > 0.0;
        let has_energy = start.have_energy() || spent != 0.0;
        let mut json = json!({
            "time": simulation.time(), "bodies": bodies, "steps": steps, "force_evaluations": evaluations,
            "seconds": seconds, "energy_drift": has_energy.then_some(drift.energy), "energy_dissipated": spent,
            "momentum_drift": keeps_momentum.then_some(drift.momentum),
            "force_error": error.map(|error| json!({ "median": error.median, "p99": error.p99 })),
            "solver": if method.tree_accuracy.is_some() { "tree" } else { "direct" },
            "accuracy": method.tree_accuracy, "integrator": method.integrator, "softening": range,
            "dt": method.dt.map_or(json!(if method.own_steps { "adaptive" } else { "shared" }), |dt| json!(dt)),
            "out_of_fragments": simulation.out_of_fragments(),
            "adapter": simulation.gpu().map(|gpu| gpu.name()),
        });
        let momentum = match keeps_momentum {
            true => format!("{:.1e}", drift.momentum),
            false if totals.mass == 0.0 => "not measured, since tracers have none".to_owned(),
            false => "not conserved beside pinned bodies, obstacles or outside forces".to_owned(),
        };
        let energy = match has_energy {
            true => format!("{:.1e}", drift.energy),
            false => "not measured, since tracers and lone bodies have none to lose".to_owned(),
        };
        let rate = |count: u64| brief(count as f64 / seconds);
        let mut lines = vec![
            ("time", state.units().show_time(simulation.time())),
            (
                "method",
                format!("{}, {} on {}", solver(&method), method.integrator.word(), stepping(&method, state.units())),
            ),
            ("softening", lengths(range, state)),
            ("steps", format!("{} whole, in {} s", grouped(steps), brief(seconds))),
            ("rate", format!("{} steps/s, {} body steps/s", rate(steps), rate(evaluations))),
            ("energy drift", energy),
            ("momentum drift", momentum),
        ];
        if method.contacts.is_some() {
            let lost = format!("{} to collisions, friction and drag, which the drift allows for", brief(spent));
            lines.extend([("energy lost", lost), ("bodies", grouped(bodies as u64))]);
        }
        lines.extend(error.map(|error| {
            ("force error", format!("median {:.1e}, 99th percentile {:.1e}, sampled", error.median, error.p99))
        }));
        if Ranks::of_launcher().is_some() {
            let ranks = simulation.rank_work()?;
            let most = |part: fn(&RankWork) -> u64| ranks.iter().map(part).max().unwrap_or(0);
            let mean_pairs = ranks.iter().map(|rank| rank.pairs).sum::<u64>() as f64 / ranks.len() as f64;
            let bodies = grouped(most(|rank| rank.bodies));
            let work = most(|rank| rank.pairs) as f64 / mean_pairs.max(1.0);
            let memory = brief(most(|rank| rank.peak_bytes) as f64 / 1e9);
            lines.push((
                "ranks",
                format!("{}, with up to {bodies} bodies, {work:.2} of the mean work and {memory} GB", ranks.len()),
            ));
            json["ranks"] = json!(ranks);
        }
        Ok(Report { text: table(lines), json })
    }
}

pub fn table<'a>(lines: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let lines: Vec<String> = lines.into_iter().map(|(name, value)| format!("{name:<16}{value}")).collect();
    lines.join("\n")
}
