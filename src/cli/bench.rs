//! `holmberg bench`

use super::input::Physics;
use super::print;
use super::progress::flag_word;
use crate::benchmark::{Case, Measurement, standard_system};
use crate::gpu::Gpu;
use crate::model::{Backend, Error, Gravity, Result, State, brief, grouped};
use crate::physics::gpu::{Host, Tuning};
use serde_json::json;
use std::path::PathBuf;

const DIRECT_SIZES: [u64; 5] = [4096, 16_384, 65_536, 262_144, 1_048_576];
const TREE_SIZES: [u64; 4] = [50_000, 200_000, 1_000_000, 8_000_000];
/// A sweep ends at the first size whose step takes longer than this, in seconds.
const SLOW_STEP: f64 = 0.4;

#[derive(clap::Args)]
pub struct Bench {
    /// Time this scene or table instead of the standard systems
    input: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Time a variant of the kernels, such as targets=8,unroll=4; repeat it to compare several
    #[arg(long, value_name = "CHANGES")]
    tune: Vec<String>,
    #[command(flatten)]
    physics: Physics,
}

impl Bench {
    pub fn execute(self) -> Result<()> {
        if self.physics.backend == Backend::Cpu {
            return Err(Error::input("--backend", "bench times adapters; time the CPU with run"));
        }
        let host = Host::new(&Gpu::open(self.physics.adapter.as_deref())?);
        let variants = self.variants(host.tuning)?;
        if !self.json {
            print(format!(
                "{}\n\ngravity       bodies     ms a step  spread  median error  99th pct",
                host.gpu.name()
            ))?;
        }
        let mut results: Vec<Measurement> = Vec::new();
        let mut measure = |state: &State| -> Result<f64> {
            let case = Case::new(state, &host);
            for (changes, tuning) in &variants {
                let result = case.measure(&Host { tuning: *tuning, ..host.clone() })?;
                if !self.json {
                    print(describe(&result, changes))?;
                }
                results.push(result);
            }
            Ok(results.last().map_or(0.0, |result| result.seconds_per_step))
        };
        match &self.input {
            Some(input) => drop(measure(&self.physics.load(input)?)?),
            None => self.sweep(&mut measure)?,
        }
        match self.json {
            true => print(format!("{:#}", json!({ "adapter": host.gpu.name(), "results": results }))),
            false => Ok(()),
        }
    }

    fn variants(&self, usual: Tuning) -> Result<Vec<(&str, Tuning)>> {
        match self.tune.is_empty() {
            true => Ok(vec![("", usual)]),
            false => self.tune.iter().map(|changes| Ok((changes.as_str(), usual.changed(changes)?))).collect(),
        }
    }

    fn sweep(&self, measure: &mut dyn FnMut(&State) -> Result<f64>) -> Result<()> {
        let chosen = self.physics.gravity.filter(|&gravity| gravity != Gravity::Auto);
        for (gravity, sizes) in [(Gravity::Direct, &DIRECT_SIZES[..]), (Gravity::Tree, &TREE_SIZES)] {
            if chosen.is_some_and(|chosen| chosen != gravity) {
                continue;
            }
            for &bodies in self.physics.bodies.as_ref().map_or(sizes, std::slice::from_ref) {
                let mut state = standard_system(gravity, bodies)?;
                self.physics.apply(&mut state)?;
                state.settings.gravity = gravity;
                if measure(&state)? > SLOW_STEP {
                    break;
                }
            }
        }
        Ok(())
    }
}

fn describe(result: &Measurement, changes: &str) -> String {
    let rate = match result.interactions_per_second {
        Some(rate) => format!("{rate:.3e} interactions/s"),
        None => format!("{:.3e} bodies/s", result.bodies as f64 / result.seconds_per_step),
    };
    let mut text = format!(
        "{:<7} {:>12} {:>13} {:>6.0}% {:>13.1e} {:>9.1e}  {rate}  {changes}",
        flag_word(result.gravity),
        grouped(result.bodies as u64),
        brief(result.seconds_per_step * 1e3),
        result.spread * 100.0,
        result.error_median,
        result.error_p99,
    );
    text.truncate(text.trim_end().len());
    if let Some(work) = &result.work {
        let stages: Vec<String> =
            result.stages.iter().map(|stage| format!("{} {:.2}", stage.name, stage.seconds * 1e3)).collect();
        text += &format!(
            "\n          ms: {}\n          a body: {:.0} pairs, {:.1} translations, {:.2} stray walks, {:.0} bytes, {} key bits",
            stages.join(", "),
            work.pairs_per_body,
            work.translations_per_body,
            work.stray_walks_per_body,
            result.bytes_per_body,
            work.key_bits,
        );
    }
    text
}
