//! Finds an adapter's best kernel shapes, one change at a time, and where its tree overtakes its direct sum.

use super::{Case, DIRECT_VARIANTS, TREE_VARIANTS, standard_system};
use crate::model::{Error, Gravity, Result, brief, grouped};
use crate::physics::gpu::{DeviceContext, Tuning};
use crate::platform::Instant;
use std::fmt::Write;
use std::time::Duration;

/// A change must gain this much twice over, so that noise does not choose it.
const LEAST_GAIN: f64 = 1.03;

/// `progress` hears the findings so far and what is being timed, and may stop it with an error.
type Progress<'a> = &'a mut dyn FnMut(&str, String) -> Result<()>;

struct Search<'a> {
    device: DeviceContext,
    findings: String,
    progress: Progress<'a>,
}

/// Gives the best tuning and an account of it. It takes about `budget`, and starts from the built-in tuning.
pub fn tune(device: &DeviceContext, budget: Duration, progress: Progress) -> Result<(Tuning, String)> {
    let findings = format!("Tuning {}\n", device.gpu.name());
    let device = DeviceContext { tuning: Tuning::for_adapter(&device.gpu), ..device.clone() };
    let (direct, tree) = if device.gpu.is_software() { (8192, 50_000) } else { (131_072, 1_000_000) };
    let mut search = Search { device, findings, progress };
    search.improve(Gravity::Direct, direct, DIRECT_VARIANTS, budget / 4)?;
    search.improve(Gravity::Tree, tree, TREE_VARIANTS, budget * 3 / 5)?;
    search.find_crossover()?;
    Ok((search.device.tuning, search.findings))
}

impl Search<'_> {
    /// Seconds a step. It is infinite for wrong forces, or for shapes that the adapter refuses.
    fn time(&self, case: &Case, tuning: Tuning) -> Result<f64> {
        match case.measure(&DeviceContext { tuning, ..self.device.clone() }) {
            Err(Error::DeviceFull | Error::TooManyBodies { .. } | Error::Stopped { .. }) => Ok(f64::INFINITY),
            measured => Ok(measured?.seconds_per_step.unwrap_or(f64::INFINITY)),
        }
    }

    fn improve(&mut self, gravity: Gravity, bodies: u64, variants: &str, budget: Duration) -> Result<()> {
        let began = Instant::now();
        let state = standard_system(gravity, bodies)?;
        let case = Case::new(&state, &self.device)?;
        let title = format!("{gravity:?}, {} bodies", grouped(bodies));
        let first = self.time(&case, self.device.tuning)?;
        if first.is_infinite() {
            return Err(Error::Device("it gave wrong forces; holmberg verify says which kernels fail".to_owned()));
        }
        let mut best = first;
        let mut kept = Vec::new();
        let mut tried = 0;
        for change in variants.split(' ').take_while(|_| began.elapsed() < budget) {
            let Some(tuning) = self.device.tuning.changed(change).ok().filter(|new| *new != self.device.tuning) else {
                continue;
            };
            (self.progress)(&self.findings, format!("{} with {change}", title.to_lowercase()))?;
            tried += 1;
            if self.time(&case, tuning)? * LEAST_GAIN < best {
                let old = self.time(&case, self.device.tuning)?;
                let new = self.time(&case, tuning)?;
                best = old;
                if new * LEAST_GAIN < old {
                    (self.device.tuning, best) = (tuning, new);
                    kept.push(change);
                }
            }
        }
        let outcome = match kept.is_empty() {
            true => format!("{} ms a step, and no change gains", brief(first * 1e3)),
            false => format!("{} ms a step, from {}, with {}", brief(best * 1e3), brief(first * 1e3), kept.join(", ")),
        };
        writeln!(self.findings, "{title}, {tried} variants: {outcome}").ok();
        Ok(())
    }

    fn find_crossover(&mut self) -> Result<()> {
        let mut bodies = if self.device.gpu.is_software() { 4096 } else { 16_384 };
        let ratio = loop {
            (self.progress)(&self.findings, format!("both solvers at {} bodies", grouped(bodies)))?;
            let time = |gravity| {
                let mut state = standard_system(Gravity::Tree, bodies)?;
                state.settings.gravity = gravity;
                self.time(&Case::new(&state, &self.device)?, self.device.tuning)
            };
            let ratio = time(Gravity::Direct)? / time(Gravity::Tree)?;
            if ratio >= 1.0 || bodies >= 1 << 19 {
                break ratio;
            }
            bodies *= 2;
        };
        // Near the crossover, the ratio of their times grows about as N^1.5.
        self.device.tuning.crossover = (bodies as f64 / ratio.powf(2.0 / 3.0).clamp(1.0, 2.0)) as usize;
        write!(
            self.findings,
            "The tree is the faster from about {} bodies.",
            grouped(self.device.tuning.crossover as u64)
        )
        .ok();
        Ok(())
    }
}
