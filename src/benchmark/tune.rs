//! Finds an adapter's best kernel shapes, by single changes and then by pairs of them, and where its tree overtakes its direct sum.

use super::{Case, DIRECT_VARIANTS, TREE_VARIANTS, standard_system};
use crate::model::{Error, Gravity, Result, brief, grouped};
use crate::physics::gpu::{DeviceContext, Tuning};
use crate::platform::Instant;
use std::fmt::Write;
use std::time::Duration;

/// A change must gain this much twice over, so that noise does not choose it.
const LEAST_GAIN: f64 = 1.03;

/// A change that alone takes more than this many times as long is not tried in a pair.
const MOST_LOSS: f64 = 1.2;

/// The pairs of changes that are worth trying, the likeliest first. Each change comes with its time as a share of the
/// best. One that the other shapes rule out has none, and may be just what a partner needs.
fn likely_pairs(tried: &[(&str, Option<f64>)]) -> Vec<String> {
    let keys = |change: &str| -> Vec<String> {
        change.split(',').filter_map(|part| Some(part.split_once('=')?.0.to_owned())).collect()
    };
    let hopeful: Vec<(&str, f64)> = tried
        .iter()
        .map(|&(change, share)| (change, share.unwrap_or(1.0)))
        .filter(|&(_, share)| share < MOST_LOSS)
        .collect();
    let mut pairs = Vec::new();
    for (index, &(first, first_share)) in hopeful.iter().enumerate() {
        for &(second, second_share) in &hopeful[index + 1..] {
            if !keys(first).iter().any(|key| keys(second).contains(key)) {
                pairs.push((format!("{first},{second}"), first_share * second_share));
            }
        }
    }
    pairs.sort_by(|a, b| a.1.total_cmp(&b.1));
    pairs.into_iter().map(|(changes, _)| changes).collect()
}

/// The search among one solver's shapes.
struct Round<'a> {
    case: Case<'a>,
    title: String,
    /// Seconds a step with the changes that were kept.
    best: f64,
    kept: Vec<String>,
    tried: usize,
}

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

    /// Keeps `changes` if they gain twice over. Gives their time as a share of the best, unless they cannot be made.
    fn try_changes(&mut self, round: &mut Round, changes: &str) -> Result<Option<f64>> {
        let Ok(tuning) = self.device.tuning.changed(changes) else { return Ok(None) };
        if tuning == self.device.tuning {
            return Ok(Some(f64::INFINITY));
        }
        (self.progress)(&self.findings, format!("{} with {changes}", round.title.to_lowercase()))?;
        round.tried += 1;
        let share = self.time(&round.case, tuning)? / round.best;
        if share * LEAST_GAIN < 1.0 {
            round.best = self.time(&round.case, self.device.tuning)?;
            let again = self.time(&round.case, tuning)?;
            if again * LEAST_GAIN < round.best {
                self.device.tuning = tuning;
                round.best = again;
                round.kept.push(changes.to_owned());
                return Ok(Some(f64::INFINITY));
            }
        }
        Ok(Some(share))
    }

    fn improve(&mut self, gravity: Gravity, bodies: u64, variants: &str, budget: Duration) -> Result<()> {
        let began = Instant::now();
        let state = standard_system(gravity, bodies)?;
        let case = Case::new(&state, &self.device)?;
        let first = self.time(&case, self.device.tuning)?;
        if first.is_infinite() {
            return Err(Error::Device("it gave wrong forces; holmberg verify says which kernels fail".to_owned()));
        }
        let title = format!("{gravity:?}, {} bodies", grouped(bodies));
        let mut round = Round { case, title, best: first, kept: Vec::new(), tried: 0 };
        let mut singles = Vec::new();
        for change in variants.split(' ').take_while(|_| began.elapsed() < budget) {
            singles.push((change, self.try_changes(&mut round, change)?));
        }
        for pair in likely_pairs(&singles).iter().take_while(|_| began.elapsed() < budget) {
            self.try_changes(&mut round, pair)?;
        }
        let Round { title, best, kept, tried, .. } = round;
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

#[cfg(test)]
mod tests {
    use super::likely_pairs;

    #[test]
    fn pairs_join_near_misses_of_different_values() {
        let tried =
            [("leaf=48", Some(1.1)), ("leaf=16", Some(1.02)), ("p2p_tile=32", None), ("walk_lanes=1", Some(3.0))];
        assert_eq!(likely_pairs(&tried), ["leaf=16,p2p_tile=32", "leaf=48,p2p_tile=32"]);
    }
}
