//! Systems with several scales at once, on default settings.

use super::BOTH;
use crate::model::Integrator;
use crate::simulation::{EnergyGuard, settle_softening};
use crate::tests::common::{near, scene, start};
use crate::{Backend, Bodies, Body, DVec3, Scene, State, io};

const STAR_AND_PLANET: &str = "[[body]]\nname = 'Star'\n[[body]]\nmass = 1e-3\norbit = { semi_major_axis = 1 }\n";

fn after(state: &State, backend: Backend, time: f64) -> Bodies {
    let mut simulation = start(state, backend);
    simulation.run_until(time).unwrap();
    simulation.state().unwrap().bodies.clone()
}

fn axis(bodies: &Bodies, a: usize, b: usize) -> f64 {
    let (gm, speed) = (bodies.mass[a] + bodies.mass[b], bodies.velocity[a].distance(bodies.velocity[b]));
    1.0 / (2.0 / bodies.position[a].distance(bodies.position[b]) - speed * speed / gm)
}

/// As a table would give it: with no softening.
fn unsettled(mut state: State) -> State {
    state.bodies.softening.fill(0.0);
    State::new(state.bodies)
}

#[test]
fn no_count_of_tracers_moves_the_masses() {
    let alone = after(&scene(STAR_AND_PLANET), Backend::Auto, 10.0);
    for (count, backend) in [(200, Backend::Auto), (511, Backend::Auto), (5000, Backend::Auto), (600, Backend::Gpu)] {
        let ring = format!("[[ring]]\nbodies = {count}\ninner_radius = 2\nouter_radius = 3\neccentricity = 0.1");
        let crowded = scene(&format!("{STAR_AND_PLANET}{ring}"));
        let found = after(&crowded, backend, 10.0);
        near(found.position[1].distance(alone.position[1]), 0.0, 1e-12);
        let exact = after(&State { bodies: crowded.bodies.select(&[0, 1, 2, 3, 4]), ..crowded }, Backend::Cpu, 10.0);
        (2..5).for_each(|slot| near(found.position[slot].distance(exact.position[slot]), 0.0, 1e-5));
    }
}

#[test]
fn a_planet_keeps_its_orbit_beside_any_crowd() {
    let crowds = [
        "[[ring]]\nbodies = 400\nmass = 0.06\ninner_radius = 30\nouter_radius = 100",
        "[[plummer]]\nbodies = 300\nmass = 300\nscale_radius = 2e5\nposition = [1e6, 0, 0]",
        "[[plummer]]\nbodies = 12_000\nmass = 3e4\nscale_radius = 4e5\nposition = [1e6, 0, 0]",
    ];
    for crowd in crowds {
        near(axis(&after(&scene(&format!("{STAR_AND_PLANET}{crowd}")), Backend::Auto, 13.0), 0, 1), 1.0, 1e-3);
    }
}

/// The star's own acceleration is nearly all the black hole's, so only the pair's rate can wake it.
#[test]
fn a_planet_wakes_its_star() {
    let text = "physics = { integrator = 'leapfrog' }
        body = [{ mass = 1e6 }, { name = 'Star', orbit = { semi_major_axis = 1000 } },
                { mass = 1e-3, orbit = { around = 'Star', semi_major_axis = 1 } }]";
    for backend in BOTH {
        near(axis(&after(&scene(text), backend, 60.0), 1, 2), 1.0, 1e-2);
    }
}

#[test]
fn stars_keep_their_energy_and_their_binaries() {
    let state = scene("plummer = [{ bodies = 300, binaries = { share = 0.04, semi_major_axis = 1e-3 } }]");
    for (backend, time, tolerance) in [(Backend::Cpu, 1.0, 1e-5), (Backend::Gpu, 0.03, 2e-5)] {
        let mut simulation = start(&state, backend);
        assert_eq!(simulation.method().integrator, Integrator::Hermite);
        let before = simulation.totals().unwrap();
        simulation.run_until(time).unwrap();
        near(simulation.totals().unwrap().drift_since(&before).energy, 0.0, tolerance);
        near(axis(&simulation.state().unwrap().bodies, 0, 1), 1e-3, 1e-5);
    }
}

#[test]
fn own_steps_do_not_leak_energy_on_an_eccentric_orbit() {
    let text = "physics = { integrator = 'leapfrog' }
        body = [{ pinned = true }, { mass = 1e-3, orbit = { semi_major_axis = 1, eccentricity = 0.8, mean_anomaly = 180 } }]";
    let mut simulation = start(&scene(text), Backend::Cpu);
    let before = simulation.totals().unwrap();
    simulation.run_until(300.0 * std::f64::consts::TAU).unwrap();
    near(simulation.totals().unwrap().drift_since(&before).energy, 0.0, 1e-3);
}

#[test]
fn softened_systems_keep_their_energy_on_own_steps() {
    let systems = [
        ("plummer = [{ bodies = 500 }]", 20.0, 2e-3),
        ("plummer = [{ bodies = 5100 }]", 8.0, 2e-3),
        ("cloud = [{ bodies = 1000, virial_ratio = 0.01, softening = 0.01 }]", 1.5, 2e-3),
    ];
    for (text, time, tolerance) in systems {
        let mut simulation = start(&scene(text), Backend::Cpu);
        let before = simulation.totals().unwrap();
        simulation.run_until(time).unwrap();
        near(simulation.totals().unwrap().drift_since(&before).energy, 0.0, tolerance);
    }
}

#[test]
fn a_large_table_is_softened_except_for_its_binaries_and_heavy_bodies() {
    let mut stars = unsettled(scene("plummer = [{ bodies = 20_000 }]"));
    assert!(!settle_softening(&mut stars));
    let mut state =
        unsettled(scene("plummer = [{ bodies = 21_000, binaries = { share = 0.001, semi_major_axis = 1e-5 } }]"));
    state.bodies.push(Body::new(0.1).at([0.1, 0.0, 0.0]));
    state.bodies.push(Body::new(1e-5).at([1e6, 0.0, 0.0]));
    state.bodies.position[100..2000].fill(DVec3::ONE);
    assert!(settle_softening(&mut state));
    let lengths = &state.bodies.softening;
    assert!(lengths[..20].iter().all(|&length| length < 3e-7) && lengths[21_000] == 0.0 && lengths[21_001] < 1.0);
    near(state.bodies.quantile(0.5, |slot| lengths[slot]), 0.68 / 21_000_f64.cbrt(), 0.01);
}

#[test]
fn written_lengths_yield_to_the_flag_and_not_to_the_key() {
    let text =
        "physics = { softening = 0.5 }\nbody = [{}, { softening = 0.1 }]\nplummer = [{ bodies = 2, softening = 0.2 }]";
    let lengths = |state: State| (0..4).map(|slot| state.softening(slot)).collect::<Vec<f64>>();
    assert_eq!(lengths(scene(text)), [0.5, 0.1, 0.2, 0.2]);
    assert_eq!(lengths(Scene::parse(text, "").unwrap().with_physics(None, None, Some(3.0)).build().unwrap()), [3.0; 4]);
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.csv", "a.hdf5", "a.tipsy"] {
        io::write(folder.path().join(name), &scene(text)).unwrap();
        let read = lengths(io::read(folder.path().join(name)).unwrap());
        read.into_iter().zip([0.5, 0.1, 0.2, 0.2]).for_each(|(found, written)| near(found, written, 1e-7));
    }
}

#[test]
fn lost_energy_is_caught_and_dissipated_energy_is_not() {
    let verdict = |physics: &str, radius: f64| {
        let bodies = format!(
            "body = [{{ radius = {radius}, position = [-1, 0] }}, {{ radius = {radius}, position = [1, 0.001] }}]"
        );
        let mut simulation = start(&scene(&format!("physics = {{ {physics} }}\n{bodies}")), Backend::Cpu);
        let mut guard = EnergyGuard::new(&mut simulation).unwrap();
        simulation.run_until(3.0).unwrap();
        guard.check(&mut simulation).unwrap().1
    };
    assert!(verdict("dt = 0.01", 0.0).unwrap().contains("energy"));
    assert!(verdict("collisions = 'merge'", 0.3).is_none());
}
