//! The first post-Newtonian terms, with every integrator and every kind of source.

use super::BOTH;
use crate::tests::common::{near, scene, start};
use crate::{Backend, DVec3, Integrator, State};

const MERCURY: &str = "orbit = { semi_major_axis = 0.387098, eccentricity = 0.20563, argument_of_pericentre = 9 }";

fn after(text: &str, integrator: Integrator, relativity: bool, backend: Backend, time: f64) -> State {
    let mut state = scene(&format!("units = 'solar'\n{text}"));
    state.settings.integrator = Some(integrator);
    state.settings.relativity = relativity;
    let mut simulation = start(&state, backend);
    simulation.run_until(time).unwrap();
    simulation.state().unwrap().clone()
}

#[test]
fn mercury_precesses_by_43_seconds_a_century_with_every_precise_integrator() {
    let text = format!("body = [{{}}, {{ mass = 1.66e-7, {MERCURY} }}]");
    for integrator in [Integrator::Radau, Integrator::Hermite, Integrator::WisdomHolman] {
        let angle = |relativity: bool| {
            after(&text, integrator, relativity, Backend::Cpu, 36_525.0).orbit(1, None).unwrap().argument_of_pericentre
        };
        near(3600.0 * (angle(true) - angle(false)), 42.98, 0.3);
    }
}

#[test]
fn wisdom_holman_puts_planets_and_tracers_where_radau_does() {
    let text =
        format!("body = [{{}}, {{ mass = 1.66e-7, {MERCURY} }}, {{ mass = 0, orbit = {{ semi_major_axis = 0.6 }} }}]");
    let shift = |integrator| {
        let [with, without] =
            [true, false].map(|relativity| after(&text, integrator, relativity, Backend::Cpu, 3000.0));
        [1, 2].map(|slot| with.bodies.position[slot] - without.bodies.position[slot])
    };
    for (found, exact) in shift(Integrator::WisdomHolman).into_iter().zip(shift(Integrator::Radau)) {
        near(found.distance(exact) / exact.length(), 0.0, 0.01);
    }
}

#[test]
fn a_relativistic_binary_keeps_its_energy() {
    let state = scene(
        "units = 'solar'\nphysics = { relativity = true }\nbody = [{ mass = 1e4 }, { mass = 5e3, orbit = { semi_major_axis = 2, eccentricity = 0.7 } }]",
    );
    let mut simulation = start(&state, Backend::Cpu);
    let before = simulation.totals().unwrap();
    simulation.run_until(4.0).unwrap();
    // The first-order term is 3e-3 of the energy here, and the next about its square.
    near(simulation.totals().unwrap().drift_since(&before).energy, 0.0, 5e-5);
}

#[test]
fn a_point_potential_acts_as_a_body_does() {
    let star = "[[body]]\nmass = 1e-3\nposition = [120, 0]\nvelocity = [0, 4.3]\n";
    let place = |hole: &str, relativity, backend| -> DVec3 {
        after(&format!("{star}{hole}\nmass = 4e6"), Integrator::Hermite, relativity, backend, 9000.0).bodies.position[0]
    };
    let exact = place("[[body]]", true, Backend::Cpu);
    assert!(exact.distance(place("[[body]]", false, Backend::Cpu)) > 10.0);
    for backend in BOTH {
        near(place("[[potential]]\nkind = 'point'", true, backend).distance(exact), 0.0, 0.1);
    }
}

#[test]
fn a_body_that_falls_into_a_black_hole_stops_the_run_and_is_not_thrown_back() {
    let text =
        "units = 'solar'\nphysics = { relativity = true }\nbody = [{ mass = 4e6 }, { mass = 0, position = [5, 0] }]";
    let runs =
        [(Integrator::Radau, Backend::Cpu), (Integrator::Hermite, Backend::Cpu), (Integrator::Hermite, Backend::Gpu)];
    for (integrator, backend) in runs {
        let mut state = scene(text);
        state.settings.integrator = Some(integrator);
        let message = start(&state, backend).run_until(2.0).unwrap_err().to_string();
        assert!(
            message.starts_with("stopped at t = 8.") && message.contains(" h: ") && message.contains("horizon"),
            "{message}"
        );
    }
}
