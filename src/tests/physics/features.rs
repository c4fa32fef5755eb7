//! Every pair of features either runs and keeps its energy, or is refused as the table says. Ranks have their own tests.

use crate::model::{Collisions, Gravity, Integrator};
use crate::simulation::features::{CONFLICTS, Feature, Feature::*, Features};
use crate::tests::common::{hardware, near, scene};
use crate::{Backend, DVec3, Simulation, State};

/// Those that a user can ask for.
const ASKED: [Feature; 17] = [
    Radau,
    Hermite,
    WisdomHolman,
    Leapfrog,
    Euler,
    Mergers,
    Flights,
    Potentials,
    Relativity,
    Softening,
    Pins,
    NoGravity,
    Backwards,
    Direct,
    Tree,
    Cpu,
    Gpu,
];

const PLANETS: &str = "units = 'solar'
    body = [{ radius = 0.01 }, { mass = 1e-3, radius = 1e-3, orbit = { semi_major_axis = 1, eccentricity = 0.1 } }]
    ring = [{ bodies = 520, inner_radius = 2, outer_radius = 3 }]";

fn ask_for(feature: Feature, state: &mut State, backend: &mut Backend) {
    let settings = &mut state.settings;
    match feature {
        Radau => settings.integrator = Some(Integrator::Radau),
        Hermite => settings.integrator = Some(Integrator::Hermite),
        WisdomHolman => settings.integrator = Some(Integrator::WisdomHolman),
        Leapfrog => settings.integrator = Some(Integrator::Leapfrog),
        Euler => settings.integrator = Some(Integrator::SemiImplicit),
        Mergers => settings.collisions = Collisions::Merge,
        Flights => state.world.uniform_gravity = DVec3::new(0.0, 0.0, 1e-12),
        Potentials => {
            let text =
                "units = 'solar'\npotential = [{ kind = 'plummer', mass = 1e-4, scale_radius = 9 }]\nbody = [{}]";
            state.world.potentials = scene(text).world.potentials;
        }
        Relativity => settings.relativity = true,
        Softening => settings.softening = Some(1e-3),
        Pins => (state.bodies.pinned[2], state.bodies.velocity[2]) = (true, DVec3::ZERO),
        NoGravity => settings.g = Some(0.0),
        Backwards => settings.backwards = true,
        Direct => settings.gravity = Gravity::Direct,
        Tree => settings.gravity = Gravity::Tree,
        Cpu => *backend = Backend::Cpu,
        Gpu => *backend = Backend::Gpu,
        Guided | OwnSteps | Ranks => unreachable!(),
    }
}

/// The planet's place after five days, or the refusal.
fn outcome(features: &[Feature]) -> (Features, Result<DVec3, String>) {
    let (mut state, mut backend) = (scene(PLANETS), Backend::Auto);
    features.iter().for_each(|&feature| ask_for(feature, &mut state, &mut backend));
    let asked = Features::asked(&state, backend);
    let run = |mut simulation: Simulation| {
        assert!(Features::of_method(simulation.method(), simulation.gpu().is_some()).combine(), "{features:?}");
        let before = simulation.totals().unwrap();
        simulation.run_until(5.0 * simulation.direction()).unwrap();
        let bound = if asked.has(Euler) { 1e-2 } else { 1e-4 };
        near(simulation.totals().unwrap().drift_since(&before).energy, 0.0, bound);
        simulation.state().unwrap().bodies.position[1]
    };
    (asked, Simulation::new(state, hardware(backend)).map(run).map_err(|error| error.to_string()))
}

#[test]
fn every_pair_runs_alike_or_is_refused_by_the_table() {
    let changes_the_orbit = |feature: &Feature| matches!(feature, NoGravity | Backwards);
    for (index, &first) in ASKED.iter().enumerate() {
        for &second in &ASKED[index + 1..] {
            let (asked, found) = outcome(&[first, second]);
            match (asked.conflict(), found) {
                (Some(conflict), Err(message)) => assert!(message.contains(conflict.1), "{message}"),
                (None, Ok(place)) => {
                    let plain = Vec::from_iter([first, second].into_iter().filter(changes_the_orbit).chain([Cpu]));
                    let bound = if asked.has(Euler) { 1e-2 } else { 1e-5 };
                    let gap = place.distance(outcome(&plain).1.unwrap());
                    assert!(gap < bound, "{first:?} with {second:?}: {gap}");
                }
                (_, found) => panic!("{first:?} with {second:?}: {found:?}"),
            }
        }
    }
}

#[test]
fn the_manual_has_the_table() {
    let mut firsts: Vec<Feature> = Vec::new();
    for conflict in CONFLICTS {
        firsts.extend(Some(conflict.0[0]).filter(|first| !firsts.contains(first)));
    }
    let row = |&first: &Feature| {
        let others = CONFLICTS.iter().filter(|conflict| conflict.0[0] == first).map(|conflict| conflict.others());
        format!("| {} | {} |\n", first.name(), others.collect::<Vec<_>>().join("; "))
    };
    let table =
        format!("| This | Does not combine with |\n|---|---|\n{}\n", firsts.iter().map(row).collect::<String>());
    assert!(
        include_str!("../../../docs/scales.md").replace('\r', "").contains(&table),
        "docs/scales.md needs:\n\n{table}"
    );
}
