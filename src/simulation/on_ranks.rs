//! Starts a simulation whose state is one rank's share. Every rank makes the same choices, from the same sample of all.

use super::Hardware;
use super::Simulation;
use super::choices::method;
use super::features::{Feature, Features};
use super::start::{Running, in_forward_time, lineage};
use crate::model::{Backend, Bodies, Checkpoint, Error, Result, State, mixed};
use crate::physics::distributed::RankEngine;
#[cfg(command_line)]
use crate::physics::distributed::RankWork;
use crate::physics::gpu::DeviceContext;
use crate::physics::{Engine, Method};
use crate::ranks::Ranks;
use glam::DVec3;

/// Bodies in the sample, of those with mass and of those without. It is above the counts at which a default changes.
const SAMPLED: f64 = 30_000.0;

fn check(state: &State, backend: Backend, ranks: Ranks) -> Result<()> {
    let on_each_rank = ranks.gather(&[Features::asked(state, backend)])?;
    on_each_rank.into_iter().fold(Features::default(), Features::and).with(Feature::Ranks).check()
}

/// A sample that is chosen by id, with each rank's extremes, and whose masses are scaled to the whole.
fn outline(state: &State, ranks: Ranks) -> Result<State> {
    let bodies = &state.bodies;
    let slots = 0..bodies.len();
    let has_mass = |slot: &usize| bodies.mass[*slot] > 0.0;
    let massive = slots.clone().filter(has_mass).count() as u64;
    let counts = [ranks.sum(bodies.len() as u64 - massive)?, ranks.sum(massive)?];
    let is_sampled = |slot: &usize| {
        mixed(bodies.id[*slot]) as f64 * counts[usize::from(has_mass(slot))] as f64 <= SAMPLED * u64::MAX as f64
    };
    let measures: [&dyn Fn(usize) -> f64; 4] =
        [&|slot| bodies.mass[slot], &|slot| state.softening(slot), &|slot| -state.softening(slot), &|slot| {
            if has_mass(&slot) { -state.softening(slot) } else { f64::MIN }
        }];
    let extremes = measures.map(|measure| slots.clone().max_by(|&a, &b| measure(a).total_cmp(&measure(b))));
    let row = |slot: usize| {
        let numbers = DVec3::new(bodies.mass[slot], bodies.softening[slot], mixed(bodies.id[slot]) as f64);
        [bodies.position[slot], bodies.velocity[slot], numbers]
    };
    let chosen = slots.filter(|slot| is_sampled(slot) || extremes.contains(&Some(*slot)));
    let mut rows = ranks.gather(&Vec::from_iter(chosen.map(row)))?;
    rows.sort_by(|a, b| a[2].z.total_cmp(&b[2].z));
    let scale = ranks.sum(bodies.total_mass())? / rows.iter().map(|row| row[2].x).sum::<f64>().max(f64::MIN_POSITIVE);
    let column = |index: usize| rows.iter().map(|row| row[index]).collect();
    let mut sample = Bodies::from_columns(rows.iter().map(|row| scale * row[2].x).collect(), column(0), column(1))?;
    sample.softening = rows.iter().map(|row| row[2].y).collect();
    Ok(state.with_bodies(sample))
}

/// The inner error says why the checkpoint cannot be used here.
fn resume(
    saved: &Checkpoint,
    device: &DeviceContext,
    ranks: Ranks,
) -> Result<std::result::Result<(RankEngine, Method), String>> {
    if saved.field("ranks").ok() != Some(ranks.count) {
        return Ok(Err(super::start::OTHER_RANKS.to_owned()));
    }
    let outcome = ranks.attempt(|| {
        let is_usable = |method: &Method| {
            let features = Features::of_method(method, true).with(Feature::Ranks);
            method.is_sound() && features.has(Feature::Tree) && features.combine()
        };
        let method = Some(saved.field("method")?).filter(is_usable).ok_or_else(|| Checkpoint::damaged("method"))?;
        Ok((RankEngine::resume((device, ranks), saved, &method)?, method))
    })?;
    Ok(outcome.map_err(|error| error.to_string()))
}

pub fn start(state: &mut State, hardware: &mut Hardware) -> Result<Running> {
    let ranks = hardware.ranks;
    check(state, hardware.backend, ranks)?;
    let device = hardware.open(true)?.ok_or_else(|| Error::NoAdapter("there is no adapter".to_owned()))?;
    let earlier = ranks.all(lineage(state).is_some())?;
    let chosen_for = (state.bodies.len(), state.bodies.total_mass());
    let lineage = ranks.first(|| Ok(lineage(state).unwrap_or_else(|| state.fingerprint())))?;
    let resumed =
        state.checkpoint.take().filter(|_| earlier).map(|saved| resume(&saved, &device, ranks)).transpose()?;
    let not_resumed = resumed.as_ref().and_then(|resumed| resumed.as_ref().err().cloned());
    let (engine, method) = match resumed {
        Some(Ok(resumed)) => resumed,
        _ => start_afresh(state, &device, ranks)?,
    };
    let first_evaluations = engine.clock().evaluations;
    let device = Some(device);
    Ok(Running { engine: Box::new(engine), method, device, lineage, chosen_for, not_resumed, first_evaluations })
}

fn start_afresh(state: &mut State, device: &DeviceContext, ranks: Ranks) -> Result<(RankEngine, Method)> {
    let outline = outline(state, ranks)?;
    let mut method = method(&outline, Some(device));
    let total = outline.bodies.total_mass();
    // A default that the ranks cannot take is refused too, since leapfrog would be less exact in silence.
    Features::of_method(&method, true).with(Feature::Ranks).check()?;
    method.tree_accuracy = Some(state.settings.accuracy);
    if total > 0.0 {
        method.effective_count =
            ranks.sum(state.bodies.mass.iter().map(|mass| (mass / total).powi(2)).sum::<f64>())?.recip();
    }
    let engine =
        in_forward_time(state, |share, time| RankEngine::new((device, ranks), share, &outline.bodies, time, &method))?;
    Ok((engine, method))
}

impl Simulation {
    /// The least and the greatest softening length, on any rank.
    #[cfg(command_line)]
    pub(crate) fn softening_range(&self) -> Result<[f64; 2]> {
        let ranges = self.hardware.ranks.gather(&[self.state.softening_range()])?;
        Ok(ranges.into_iter().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default())
    }

    /// Of each rank. A single one counts no work as it goes, so its figures are those of its latest forces, scaled to the run.
    #[cfg(command_line)]
    pub(crate) fn rank_work(&self) -> Result<Vec<RankWork>> {
        let alone = || -> Result<RankWork> {
            let work = self.on_gpu().map(|engine| engine.tree_work()).transpose()?.flatten();
            let each =
                work.map_or([self.count() as f64, 0.0], |work| [work.pairs_per_body, work.translations_per_body]);
            let [pairs, translations] = each.map(|each| (each * self.force_evaluations() as f64) as u64);
            Ok(RankWork { bodies: self.count() as u64, pairs, translations, ..RankWork::default() })
        };
        let own = self.running.engine.rank_work().map_or_else(alone, Ok)?;
        self.hardware.ranks.gather(&[RankWork { peak_bytes: crate::platform::peak_memory(), ..own }])
    }
}
