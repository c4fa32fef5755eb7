//! Times the steps that users really run: a merger of galaxies, with each part's own softening and each body's own step.

use super::case::{Stage, stages_of};
use crate::model::{Gravity, Result, State};
use crate::physics::gpu::DeviceContext;
use crate::physics::{Goal, Request, complete};
use crate::scene::Scene;
use crate::simulation::{gpu_engine, method};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Substeps that let the levels settle, and those that are then timed.
const WARM_UP: u64 = 16;
const TIMED: usize = 16;

/// The mean of the substeps that gave about this share of the bodies a force.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Substep {
    pub active: f64,
    /// By the device's own clock.
    pub seconds: f64,
    pub stages: Vec<Stage>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OwnSteps {
    pub bodies: u64,
    /// Of a step that gives every body a force, with each part's own softening and with the least of them for all.
    pub own_softening_seconds: f64,
    pub one_softening_seconds: f64,
    /// The emptiest first.
    pub substeps: Vec<Substep>,
}

pub fn own_steps(device: &DeviceContext, bodies: u64) -> Result<OwnSteps> {
    let mut state = Scene::load("antennae")?.with_bodies(bodies).build()?;
    state.settings.gravity = Gravity::Tree;
    let substeps = substeps(device, &state)?;
    state.settings.shared_step = true;
    let own_softening_seconds = whole_step(device, &state)?;
    state.settings.softening = Some(state.softening_range()[0]);
    Ok(OwnSteps { bodies, own_softening_seconds, one_softening_seconds: whole_step(device, &state)?, substeps })
}

/// The median of three.
fn whole_step(device: &DeviceContext, state: &State) -> Result<f64> {
    let mut engine = gpu_engine(device, &state.bodies, state.time, &method(state, Some(device)))?;
    let mut times = [0.0; 3];
    for time in &mut times {
        *time = engine.profile()?.kernels.iter().map(|kernel| kernel.seconds).sum();
    }
    times.sort_by(f64::total_cmp);
    Ok(times[1])
}

fn substeps(device: &DeviceContext, state: &State) -> Result<Vec<Substep>> {
    let mut engine = gpu_engine(device, &state.bodies, state.time, &method(state, Some(device)))?;
    complete(&mut engine, Request::Advance(Goal { time: f64::INFINITY, steps: WARM_UP }), drop)?;
    // They are grouped by the nearest power of two of their active share.
    let mut groups = BTreeMap::<i32, Vec<_>>::new();
    for _ in 0..TIMED {
        let profile = engine.profile()?;
        groups.entry(profile.active.log2().round() as i32).or_default().push(profile);
    }
    let mean = |profiles: Vec<crate::physics::gpu::Profile>| {
        let count = profiles.len() as f64;
        let mut stages = stages_of(profiles.iter().flat_map(|profile| &profile.kernels));
        stages.iter_mut().for_each(|stage| stage.seconds /= count);
        let active = profiles.iter().map(|profile| profile.active).sum::<f64>() / count;
        Substep { active, seconds: stages.iter().map(|stage| stage.seconds).sum(), stages }
    };
    Ok(groups.into_values().map(mean).collect())
}
