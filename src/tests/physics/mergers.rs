//! Mergers under each integrator, beside Gauss-Radau on one step for all.

use super::BOTH;
use crate::model::{Collision, Gravity, Impact, Integrator};
use crate::tests::common::{near, scene, start};
use crate::{Backend, Body, DVec3, Scene, Simulation, State};

fn run(state: &State, integrator: Option<Integrator>, time: f64) -> (Simulation, Vec<Collision>) {
    run_on(Backend::Auto, state, integrator, time)
}

fn run_on(backend: Backend, state: &State, integrator: Option<Integrator>, time: f64) -> (Simulation, Vec<Collision>) {
    let mut state = state.clone();
    state.settings.integrator = integrator;
    let mut simulation = start(&state, backend);
    let before = simulation.totals().unwrap();
    simulation.run_until(time).unwrap();
    let (after, mut collisions) = (simulation.totals().unwrap(), simulation.take_collisions().unwrap());
    near(after.drift_since(&before).energy, 0.0, if integrator == Some(Integrator::Leapfrog) { 1e-3 } else { 1e-5 });
    near(after.mass / before.mass, 1.0, if simulation.gpu().is_some() { 1e-6 } else { 1e-14 });
    collisions.sort_by_key(|met| met.body);
    (simulation, collisions)
}

/// The same pairs merge at the same times, places and speeds. Those of the last tenth may not be in whole steps yet.
fn assert_agree(state: &State, integrator: Option<Integrator>, time: f64, least: usize, bound: f64) -> Simulation {
    assert_agree_on(Backend::Auto, state, integrator, time, (least, bound))
}

fn assert_agree_on(
    backend: Backend,
    state: &State,
    integrator: Option<Integrator>,
    time: f64,
    (least, bound): (usize, f64),
) -> Simulation {
    let (_, mut expected) = run(state, Some(Integrator::Radau), time);
    let (simulation, found) = run_on(backend, state, integrator, time);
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
}

#[test]
fn on_the_gpu_a_merger_wakes_its_survivor_and_no_other_body() {
    let mut state = scene("physics = { collisions = 'merge' }\nplummer = [{ bodies = 300, softening = 0 }]");
    state.bodies.radius.fill(0.012);
    for (integrator, gravity) in [
        (Integrator::Hermite, Gravity::Direct),
        (Integrator::Leapfrog, Gravity::Direct),
        (Integrator::Leapfrog, Gravity::Tree),
    ] {
        let mut state = state.clone();
        let expected = run(&state, Some(Integrator::Radau), 0.4).1.len();
        state.settings.gravity = gravity;
        let simulation = match gravity {
            Gravity::Tree => run_on(Backend::Gpu, &state, Some(integrator), 0.4).0,
            _ => assert_agree_on(Backend::Gpu, &state, Some(integrator), 0.4, (5, 3e-3)),
        };
        assert!(simulation.method().own_steps && simulation.compromise().is_none());
        assert_eq!(simulation.count(), 300 - expected);
        assert!(simulation.force_evaluations() < 100 * simulation.steps(), "{integrator:?}");
    }
    state.settings.shared_step = true;
    assert_agree_on(Backend::Gpu, &state, Some(Integrator::Hermite), 0.4, (5, 3e-3));
}

#[test]
fn a_fast_impact_among_far_bodies_keeps_its_energy_on_the_gpu() {
    let mut state = scene(
        "physics = { collisions = 'merge' }
        body = [{ radius = 0.1 }, { mass = 0.3, radius = 0.07, position = [3, 0.1], velocity = [-6, 0] }]
        ring = [{ bodies = 400, mass = 1e-6, body_radius = 1e-3, inner_radius = 50, outer_radius = 90 }]",
    );
    state.settings.gravity = Gravity::Direct;
    assert_eq!(run_on(Backend::Gpu, &state, Some(Integrator::Leapfrog), 1.0).1.len(), 1);
}

#[test]
fn many_mergers_in_one_substep_wake_more_than_a_few() {
    // Slow pairs that touch at once, beside a tight binary whose substeps have two active bodies.
    let mut state = scene(
        "physics = { collisions = 'merge', gravity = 'tree' }
        body = [{}, { mass = 1, orbit = { semi_major_axis = 0.01 } }]",
    );
    for pair in 0..300 {
        let place = DVec3::new(20.0 + f64::from(pair), 0.0, 0.0);
        for side in [-1.0, 1.0] {
            let body = Body { radius: 0.01, ..Body::new(1e-12) };
            state.bodies.push(body.at(place + side * 0.0107 * DVec3::Y).moving(-side * DVec3::Y));
        }
    }
    let (mut simulation, collisions) = run_on(Backend::Gpu, &state, Some(Integrator::Leapfrog), 0.002);
    assert_eq!((collisions.len(), simulation.count()), (300, 302));
    let bodies = &simulation.state().unwrap().bodies;
    for slot in 2..302 {
        let pull = 2.0 / bodies.position[slot].x.powi(2);
        near(bodies.velocity[slot].x / (-0.002 * pull), 1.0, 1e-2);
    }
}

#[test]
fn planets_keep_their_orbits_after_the_quickest_body_is_swallowed() {
    let state = scene(
        "physics = { collisions = 'merge' }
        body = [{ radius = 0.01 }, { mass = 1e-3, orbit = { semi_major_axis = 1 } },
            { mass = 0, position = [0, 0.31] }, { mass = 0, position = [0, -0.57] }, { mass = 0, position = [0, 0, 0.83] }]",
    );
    for (integrator, gravity) in [(Integrator::Hermite, Gravity::Direct), (Integrator::Leapfrog, Gravity::Tree)] {
        let state = State { settings: crate::Settings { gravity, ..state.settings }, ..state.clone() };
        let (mut simulation, collisions) = run_on(Backend::Gpu, &state, Some(integrator), 4.0);
        let position = &simulation.state().unwrap().bodies.position;
        assert_eq!(collisions.len(), 3, "{integrator:?}");
        near(position[0].distance(position[1]), 1.0, 2e-3);
    }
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
    let mut wider = state.clone();
    wider.bodies.radius[1] = 1e-5;
    assert_eq!(run_on(Backend::Gpu, &wider, Some(Integrator::Hermite), 3.0).1.len(), 1);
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
