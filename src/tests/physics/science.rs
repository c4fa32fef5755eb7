//! Potentials, long planetary runs, backward time and the models, against theory.

use super::BOTH;
use crate::tests::common::{hardware, near, scene, start};
use crate::{Backend, Integrator, Scene, Simulation, State, io};

fn refusal(text: &str) -> String {
    let state = Scene::parse(text, "bad.toml").and_then(|scene| scene.build());
    state.and_then(|state| Simulation::new(state, hardware(Backend::Auto)).map(drop)).unwrap_err().to_string()
}

#[test]
fn a_crowd_of_tracers_keeps_its_energies_in_the_milky_way() {
    let mut state = scene(
        "units = 'galactic'\npotential = [{ kind = 'milky-way' }]\nplummer = [{ bodies = 600, position = [8, 0], velocity = [0, 200] }]",
    );
    state.bodies.mass.fill(0.0);
    let energies = |simulation: &mut Simulation| {
        let (state, field) = simulation.field().unwrap();
        state
            .bodies
            .velocity
            .iter()
            .zip(field)
            .map(|(velocity, field)| 0.5 * velocity.length_squared() + field.w)
            .collect::<Vec<f64>>()
    };
    for backend in BOTH {
        let mut simulation = start(&state, backend);
        let before = energies(&mut simulation);
        simulation.run_until(0.3).unwrap();
        energies(&mut simulation).iter().zip(before).for_each(|(after, before)| near(*after, before, 30.0));
    }
}

#[test]
fn a_star_from_or_through_a_cusp_comes_back_to_its_height() {
    let potentials = ["'milky-way'", "'nfw', mass = 54, scale_radius = 16", "'hernquist', mass = 20, scale_radius = 3"];
    let runs = [
        (Integrator::Radau, Backend::Cpu, 1e-7),
        (Integrator::Hermite, Backend::Cpu, 1e-5),
        (Integrator::Hermite, Backend::Gpu, 1e-4),
        (Integrator::Leapfrog, Backend::Cpu, 5e-3),
    ];
    for (potential, (integrator, backend, tolerance)) in
        potentials.into_iter().flat_map(|own| runs.map(|run| (own, run)))
    {
        for place in ["position = [3, 0, 4]", "velocity = [100, 200, 0]"] {
            let mut state =
                scene(&format!("units = 'galactic'\npotential = [{{ kind = {potential} }}]\nbody = [{{ {place} }}]"));
            state.settings.integrator = Some(integrator);
            let mut simulation = start(&state, backend);
            let before = simulation.totals().unwrap();
            simulation.run_until(if place.starts_with("position") { 0.12 } else { 5e-3 }).unwrap();
            let drift = simulation.totals().unwrap().drift_since(&before).energy;
            assert!(drift.abs() < tolerance, "{potential}, {place}, {integrator:?}, {backend:?}: {drift}");
        }
    }
}

#[test]
fn wisdom_holman_is_exact_for_one_planet() {
    let mut state = scene("body = [{}, { mass = 0.01, orbit = { semi_major_axis = 1, eccentricity = 0.93 } }]");
    state.settings.integrator = Some(Integrator::WisdomHolman);
    let mut simulation = start(&state, Backend::Cpu);
    let before = simulation.totals().unwrap();
    simulation.run_until(600.0).unwrap();
    near(simulation.totals().unwrap().drift_since(&before).energy, 0.0, 1e-10);
}

#[test]
fn wisdom_holman_follows_radau_through_encounters() {
    let text = "body = [{}, { mass = 1e-3, orbit = { semi_major_axis = 2 } }, { mass = 1e-4, orbit = { semi_major_axis = 2.1, mean_anomaly = 20 } }]
        ring = [{ bodies = 60, inner_radius = 1, outer_radius = 3, eccentricity = 0.5, inclination = 5 }]";
    let end = |integrator: Integrator| {
        let mut state = scene(text);
        state.settings.integrator = Some(integrator);
        let mut simulation = start(&state, Backend::Cpu);
        simulation.run_until(20.3).unwrap();
        simulation.state().unwrap().bodies.position.clone()
    };
    let mut gaps: Vec<f64> = end(Integrator::WisdomHolman)
        .iter()
        .zip(end(Integrator::Radau))
        .map(|(ours, exact)| ours.distance(exact))
        .collect();
    near(gaps[1].max(gaps[2]), 0.0, 2e-3);
    gaps.sort_by(f64::total_cmp);
    assert!(gaps[31] < 2e-3 && gaps[62] < 0.1, "{gaps:?}");
}

#[test]
fn running_backwards_undoes_a_run_and_survives_a_snapshot() {
    let folder = tempfile::tempdir().unwrap();
    for (backend, text, tolerance) in [
        (Backend::Cpu, "body = [{}, { mass = 0.1, orbit = { semi_major_axis = 1, eccentricity = 0.8 } }]", 1e-11),
        (Backend::Gpu, "physics = { dt = 0.01 }\nplummer = [{ bodies = 300, softening = 0.2 }]", 1e-4),
        (
            Backend::Cpu,
            "physics = { G = 0 }\nwall = [{ normal = [1, 0] }]\nbody = [{ position = [1, 0], velocity = [-1, 1] }]",
            1e-9,
        ),
    ] {
        let (state, path) = (scene(text), folder.path().join("saved.hdf5"));
        let mut simulation = start(&state, backend);
        simulation.run_until(3.0).and(simulation.run_until(1.5)).and(simulation.save(&path)).unwrap();
        let mut resumed = start(&io::read(&path).unwrap(), backend);
        simulation.run_until(0.0).and(resumed.run_until(0.0)).unwrap();
        let State { bodies, time, .. } = simulation.state().unwrap();
        assert!(*time == 0.0 && *bodies == resumed.state().unwrap().bodies);
        let pairs = bodies
            .position
            .iter()
            .chain(&bodies.velocity)
            .zip(state.bodies.position.iter().chain(&state.bodies.velocity));
        pairs.for_each(|(back, first)| near(back.distance(*first), 0.0, tolerance));
    }
    let mut merging = start(&scene("physics = { collisions = 'merge' }\nbody = [{ radius = 1 }]"), Backend::Cpu);
    assert!(merging.run_until(-1.0).unwrap_err().to_string().contains("not reversible"));
    merging.run_until(1.0).unwrap();
}

#[test]
fn clusters_and_haloes_have_their_profiles_and_hold_themselves_up() {
    let king = scene(
        "units = 'cluster'\nking = [{ bodies = 8000, mass = 1e4, w0 = 7, half_mass_radius = 3, mass_function = { kind = 'kroupa' } }]",
    );
    let radius = |state: &State, share: f64| state.bodies.quantile(share, |slot| state.bodies.position[slot].length());
    near(radius(&king, 0.5), 3.0, 0.02);
    assert!((7.0..8.7).contains(&(radius(&king, 1.0) / 3.0)));
    near(king.bodies.quantile(0.5, |slot| king.bodies.mass[slot]) / 1.25, 0.413, 0.01);
    let halo =
        scene("galaxy = [{ bodies = 8000, halo = { profile = 'nfw', mass = 1, scale_radius = 1, cutoff = 10 } }]");
    near(radius(&halo, (2f64.ln() - 0.5) / (11f64.ln() - 10.0 / 11.0)), 1.0, 0.02);
    for state in [king, halo] {
        let totals = start(&state, Backend::Cpu).totals().unwrap();
        near(-2.0 * totals.kinetic / totals.potential, 1.0, 0.08);
    }
}

#[test]
fn an_orbit_may_go_round_a_pair() {
    let state = scene(
        "body = [{ name = 'A' }, { name = 'B', position = [0.2, 0] }, { mass = 0, orbit = { around = ['A', 'B'], pericentre = 2 } }]",
    );
    near(state.bodies.position[2].x + state.bodies.velocity[2].y, 3.1, 1e-12);
}

#[test]
fn what_cannot_be_done_is_refused_with_the_reason() {
    for (text, words) in [
        ("physics = { relativity = true }\nbody = [{}]", "no speed of light"),
        ("units = 'cluster'\nphysics = { relativity = true }\nplummer = [{ bodies = 99 }]", "a few dominant masses"),
        ("units = 'si'\nphysics = { relativity = true }\nbody = [{ velocity = [3e8, 0] }]", "as fast as light"),
        ("units = 'si'\nphysics = { relativity = true }\nbody = [{ mass = 2e30 }, { position = [2e3, 0] }]", "horizon"),
        (
            "units = 'galactic'\nphysics = { relativity = true }\nbody = [{ mass = 0 }]\npotential = [{ kind = 'milky-way' }]",
            "`point` potentials",
        ),
        ("body = [{}]\n[[potential]]\nkind = 'nfw'\nmass = 1", "line 2: this kind of potential needs a scale_radius"),
        ("body = [{}]\npotential = [{ kind = 'point', mass = 1, speed = 2 }]", "has no speed"),
        ("body = [{}]\npotential = [{ kind = 'milky-way' }]", "physical units"),
        ("physics = { integrator = 'wisdom-holman' }\nbody = [{}, { position = [1, 0] }]", "a dominant mass"),
        ("king = [{ w0 = 40 }]", "a w0 from"),
        ("plummer = [{ mass_function = { kind = 'salpeter', min = 2, max = 1 } }]", "below its max"),
    ] {
        assert!(refusal(text).contains(words), "{}", refusal(text));
    }
}
