use super::BOTH;
use crate::model::Edit;
use crate::tests::common::{near, scene, start};
use crate::{Backend, Body, Error, Scene};
use glam::DVec3;
use std::f64::consts::TAU;

#[test]
fn an_eccentric_orbit_closes_on_default_steps() {
    let state = scene(
        "body = [{ mass = 1 }, { mass = 0, orbit = { semi_major_axis = 1, eccentricity = 0.9, mean_anomaly = 180 } }]",
    );
    for (backend, tolerance) in [(Backend::Cpu, 1e-12), (Backend::Gpu, 5e-3)] {
        let mut simulation = start(&state, backend);
        simulation.run_until(TAU).unwrap();
        assert_eq!(simulation.time(), TAU);
        near(simulation.state().unwrap().bodies.position[1].distance(DVec3::new(-1.9, 0.0, 0.0)), 0.0, tolerance);
    }
}

#[test]
fn the_pythagorean_problem_throws_out_its_lightest_body() {
    let mut simulation = start(&Scene::load("pythagorean").unwrap().build().unwrap(), Backend::Auto);
    let before = simulation.totals().unwrap();
    simulation.run_until(70.0).unwrap();
    near(simulation.totals().unwrap().drift_since(&before).energy, 0.0, 1e-8);
    let bodies = &simulation.state().unwrap().bodies;
    assert!(bodies.position[0].length() > 20.0 && bodies.position[1].distance(bodies.position[2]) < 1.2);
    assert!(simulation.gpu().is_none());
}

#[test]
fn the_figure_eight_closes_though_its_forces_pass_through_zero() {
    let state = Scene::load("figure-eight").unwrap().build().unwrap();
    let mut simulation = start(&state, Backend::Auto);
    simulation.run_until(6.325_913_98).unwrap();
    assert!(simulation.steps() < 400);
    near(simulation.state().unwrap().bodies.position[0].distance(state.bodies.position[0]), 0.0, 1e-6);
}

#[test]
fn explicit_euler_spirals_out_and_the_others_do_not() {
    for backend in BOTH {
        let radius = |integrator: &str| {
            let text = format!(
                "physics = {{ integrator = '{integrator}', dt = 0.01 }}\nbody = [{{ pinned = true }}, {{ mass = 0, orbit = {{ semi_major_axis = 1 }} }}]"
            );
            let mut simulation = start(&scene(&text), backend);
            simulation.run_until(3.0 * TAU).unwrap();
            simulation.state().unwrap().bodies.position[1].length()
        };
        assert!(radius("euler") > 1.25);
        near(radius("semi-implicit"), 1.0, 0.01);
        near(radius("leapfrog"), 1.0, 1e-4);
    }
}

#[test]
fn units_and_origin_do_not_matter() {
    let plain = scene("plummer = [{ bodies = 400 }]\nphysics = { softening = 0.05 }");
    let mut vast = plain.clone();
    vast.rescale(3e19, 2e40, 1e15);
    vast.settings.g = Some(3e19_f64.powi(3) / 2e40 / 1e30);
    vast.bodies.position.iter_mut().for_each(|position| *position += 1e25);
    let [exact, found] =
        [(plain, Backend::Cpu), (vast, Backend::Gpu)].map(|(state, backend)| start(&state, backend).field().unwrap().1);
    for (exact, found) in exact.iter().zip(found) {
        near((found.truncate() * (1e30 / 3e19)).distance(exact.truncate()) / exact.truncate().length(), 0.0, 1e-4);
    }
}

#[test]
fn a_refused_edit_changes_nothing_and_ids_are_never_reused() {
    let mut simulation = start(&Scene::load("figure-eight").unwrap().build().unwrap(), Backend::Auto);
    let before = simulation.state().unwrap().clone();
    assert!(simulation.edit([Edit::Remove(vec![0]), Edit::Add(Body::new(-1.0))]).is_err());
    assert_eq!(simulation.state().unwrap(), &before);
    simulation.edit([Edit::Remove(vec![2])]).unwrap();
    assert_eq!(simulation.add(Body::new(1.0).at([9.0, 0.0, 0.0])).unwrap(), 3);
}

#[test]
fn a_head_on_fall_stops_with_advice() {
    for backend in BOTH {
        let outcome =
            start(&scene("body = [{ position = [1, 0, 0] }, { position = [-1, 0, 0] }]"), backend).run_until(10.0);
        assert!(matches!(&outcome, Err(Error::Stopped { cause, .. }) if cause.contains("softening")), "{outcome:?}");
    }
}
