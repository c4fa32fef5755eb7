//! Mergers under each integrator, beside Gauss-Radau on one step for all.

use super::BOTH;
use crate::model::{Collision, Impact, Integrator};
use crate::tests::common::{near, scene, start};
use crate::{Backend, Scene, Simulation, State};

fn run(state: &State, integrator: Option<Integrator>, time: f64) -> (Simulation, Vec<Collision>) {
    let mut state = state.clone();
    state.settings.integrator = integrator;
    let mut simulation = start(&state, Backend::Auto);
    let before = simulation.totals().unwrap();
    simulation.run_until(time).unwrap();
    let (after, mut collisions) = (simulation.totals().unwrap(), simulation.take_collisions().unwrap());
    near(after.drift_since(&before).energy, 0.0, if integrator == Some(Integrator::Leapfrog) { 1e-3 } else { 1e-5 });
    near(after.mass / before.mass, 1.0, 1e-14);
    collisions.sort_by_key(|met| met.body);
    (simulation, collisions)
}

/// The same pairs merge at the same times, places and speeds. Those of the last tenth may not be in whole steps yet.
fn assert_agree(state: &State, integrator: Option<Integrator>, time: f64, least: usize, bound: f64) -> Simulation {
    let (_, mut expected) = run(state, Some(Integrator::Radau), time);
    let (simulation, found) = run(state, integrator, time);
    expected.retain(|met| met.time < 0.9 * time);
    assert!(expected.len() >= least, "{}", expected.len());
    assert!(
        found
            .iter()
            .filter(|met| met.time < 0.89 * time)
            .all(|met| expected.iter().any(|other| other.body == met.body))
    );
    for expected in expected {
        let met = found.iter().find(|met| met.body == expected.body).unwrap_or_else(|| panic!("{expected:?}"));
        assert_eq!(met.impact, expected.impact, "{integrator:?}");
        near(met.time, expected.time, bound);
        near(met.place.distance(expected.place), 0.0, 3.0 * bound);
        near(met.speed / expected.speed, 1.0, 0.1);
    }
    simulation
}

#[test]
fn a_body_joins_the_one_that_it_meets_first() {
    let state = scene(
        "physics = { collisions = 'merge', G = 0, dt = 1 }
        body = [{ mass = 5, radius = 0.5, position = [8, 0] }, { mass = 5, radius = 0.5, position = [3, 0] },
            { radius = 0.1, velocity = [10, 0] }]",
    );
    for backend in BOTH {
        let mut simulation = start(&state, backend);
        simulation.run_until(1.0).unwrap();
        assert_eq!(simulation.state().unwrap().bodies.mass, [5.0, 6.0]);
    }
}

#[test]
fn planetesimals_merge_alike_under_every_integrator() {
    let state = scene(
        "physics = { collisions = 'merge' }
        body = [{ radius = 0.2 }, { mass = 1e-4, radius = 0.03, orbit = { semi_major_axis = 1.2 } },
            { mass = 1e-5, orbit = { semi_major_axis = 0.8, eccentricity = 0.9, mean_anomaly = 200 } }]
        ring = [{ bodies = 80, mass = 1e-6, body_radius = 0.006, inner_radius = 1, outer_radius = 1.5, eccentricity = 0.1, inclination = 0.3 }]",
    );
    for (integrator, bound) in [(Integrator::WisdomHolman, 1e-3), (Integrator::Hermite, 3e-3)] {
        assert_agree(&state, Some(integrator), 10.0, 10, bound);
    }
}

#[test]
fn tracers_land_where_they_should_and_leave_the_masses_alone() {
    let masses = "physics = { collisions = 'merge' }
        body = [{ radius = 0.3 }, { mass = 1e-3, radius = 0.05, orbit = { semi_major_axis = 1 } }]";
    let state = scene(&format!(
        "{masses}\nring = [{{ bodies = 600, inner_radius = 0.7, outer_radius = 1.4, eccentricity = 0.3, inclination = 1 }}]"
    ));
    assert_agree(&state, Some(Integrator::WisdomHolman), 6.0, 20, 1e-2);
    let mut crowded = assert_agree(&state, None, 6.0, 20, 1e-2);
    assert!(crowded.method().own_steps && crowded.method().integrator == Integrator::Radau);
    let (mut alone, _) = run(&scene(masses), None, 6.0);
    assert_eq!(crowded.state().unwrap().bodies.position[..2], alone.state().unwrap().bodies.position[..]);
}

#[test]
fn stars_that_may_merge_take_their_own_steps() {
    let mut state = scene("physics = { collisions = 'merge' }\nplummer = [{ bodies = 300, softening = 0 }]");
    state.bodies.radius.fill(0.012);
    let simulation = assert_agree(&state, None, 0.4, 5, 3e-3);
    assert!(simulation.method().own_steps && simulation.method().integrator == Integrator::Hermite);
    assert!(run(&state, Some(Integrator::Leapfrog), 0.0).0.compromise().is_some());
}

#[test]
fn a_small_fast_body_does_not_slip_through_a_long_step() {
    // Two opposed circular orbits, on which bodies of a millionth of the radius meet after a quarter of a turn.
    let state = scene(
        "physics = { collisions = 'merge' }
        body = [{}, { mass = 1e-18, radius = 1e-6, position = [1, 0], velocity = [0, 1] },
            { mass = 0, position = [-1, 0], velocity = [0, 1] }]",
    );
    for integrator in [Integrator::Radau, Integrator::Hermite, Integrator::WisdomHolman] {
        let (_, collisions) = run(&state, Some(integrator), 3.0);
        assert_eq!(
            collisions.iter().map(|met| met.impact).collect::<Vec<_>>(),
            [Impact::MergedInto(1)],
            "{integrator:?}"
        );
        near(collisions[0].time, std::f64::consts::FRAC_PI_2, 1e-5);
    }
}

#[test]
fn wisdom_holman_is_the_default_for_planetesimals_and_not_for_debris() {
    let disc = Scene::load("accretion").unwrap().with_bodies(500).build().unwrap();
    let mut clump = disc.clone();
    for slot in 2..200 {
        clump.bodies.position[slot] = disc.bodies.position[1] + 0.02 * disc.bodies.position[slot];
    }
    let integrators = [disc, clump].map(|state| start(&state, Backend::Auto).method().integrator);
    assert_eq!(integrators, [Integrator::WisdomHolman, Integrator::Hermite]);
}

#[test]
fn a_quick_inner_body_takes_in_no_far_one() {
    let state = scene(
        "physics = { collisions = 'merge' }
        body = [{}, { mass = 1e-3, radius = 0.01, orbit = { semi_major_axis = 0.05 } }]
        ring = [{ bodies = 2000, inner_radius = 30, outer_radius = 90, eccentricity = 0, inclination = 0 }]",
    );
    for integrator in [None, Some(Integrator::Hermite)] {
        let mut simulation =
            start(&State { settings: crate::Settings { integrator, ..state.settings }, ..state.clone() }, Backend::Cpu);
        simulation.run_until(150.0).unwrap();
        assert_eq!(simulation.take_collisions().unwrap(), []);
    }
}

#[test]
fn a_body_is_gone_from_the_time_of_its_merger_and_not_before() {
    let state =
        scene("physics = { collisions = 'merge' }\nbody = [{ radius = 0.1 }, { mass = 0.1, position = [1, 0] }]");
    for integrator in [Integrator::Radau, Integrator::Hermite, Integrator::Leapfrog, Integrator::WisdomHolman] {
        let time = run(&state, Some(integrator), 2.0).1[0].time;
        near(time, 1.044, 1e-3);
        let counts =
            [-1e-6, 1e-6].map(|later| run(&state, Some(integrator), time + later).0.state().unwrap().bodies.len());
        assert_eq!(counts, [2, 1], "{integrator:?}");
    }
}
