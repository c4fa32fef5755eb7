//! A run that is saved, read back and watched on the way must end on the bits of one that is not.

use crate::tests::common::{hardware, scene, start};
use crate::{Backend, Simulation, io};

const CROWD: &str =
    "scatter = [{ bodies = 600, min = [0, 0, 0], max = [1, 1, 1], radius = [0.01, 0.04], speed = [0, 1] }]";
const FLOOR: &str = "wall = [{ normal = [0, 0, 1], restitution = 0.5 }]";

#[test]
fn every_solver_resumes_bit_for_bit() {
    let few = CROWD.replace("600", "12").replace("0.04", "0.1");
    let tracers = "body = [{}, { mass = 1e-3, orbit = { semi_major_axis = 1 } }]
        ring = [{ bodies = 600, inner_radius = 2, outer_radius = 9 }]";
    let mixed = "plummer = [{ bodies = 900 }, { bodies = 20, binaries = { share = 0.5, semi_major_axis = 0.2 } }]";
    let crossing = tracers
        .replace("inner_radius = 2, outer_radius = 9", "inner_radius = 0.7, outer_radius = 2, eccentricity = 0.3");
    let planetesimals = "body = [{ radius = 0.3 }, { mass = 1e-3, radius = 0.1, orbit = { semi_major_axis = 1 } }]
        ring = [{ bodies = 300, mass = 1e-4, body_radius = 0.01, inner_radius = 0.7, outer_radius = 3, eccentricity = 0.2 },
            { bodies = 300, inner_radius = 0.5, outer_radius = 2, eccentricity = 0.4 }]";
    let landing = crossing.replace("[{}, {", "[{ radius = 0.5 }, { radius = 0.1,");
    let cases = [
        (Backend::Cpu, planetesimals, "collisions = 'merge', integrator = 'wisdom-holman'", ""),
        (Backend::Cpu, &landing, "collisions = 'merge'", ""),
        (Backend::Cpu, CROWD, "collisions = 'merge'", ""),
        (Backend::Cpu, CROWD, "collisions = 'merge', integrator = 'leapfrog'", ""),
        (Backend::Cpu, CROWD, "collisions = 'merge', dt = 'shared'", ""),
        (Backend::Cpu, tracers, "", ""),
        (Backend::Gpu, tracers, "", ""),
        (Backend::Cpu, &crossing, "integrator = 'wisdom-holman'", ""),
        (Backend::Gpu, &crossing, "integrator = 'wisdom-holman'", ""),
        (Backend::Gpu, CROWD, "", "potential = [{ kind = 'nfw', mass = 9, scale_radius = 1 }]"),
        (Backend::Cpu, mixed, "", ""),
        (Backend::Gpu, mixed, "", ""),
        (Backend::Gpu, mixed, "gravity = 'tree'", ""),
        (Backend::Cpu, CROWD, "", ""),
        (Backend::Cpu, mixed, "integrator = 'hermite', dt = 0.01", ""),
        (Backend::Gpu, CROWD, "dt = 'shared'", ""),
        (Backend::Cpu, &few[..], "", ""),
        (Backend::Cpu, &few, "collisions = 'merge'", ""),
        (Backend::Cpu, &few, "integrator = 'euler', dt = 0.01", ""),
        (Backend::Cpu, CROWD, "collisions = 'bounce', uniform_gravity = [0, 0, -3]", FLOOR),
        (Backend::Gpu, CROWD, "", ""),
        (Backend::Gpu, CROWD, "gravity = 'tree'", ""),
        (Backend::Gpu, CROWD, "gravity = 'tree', collisions = 'merge', dt = 0.03", ""),
        (Backend::Gpu, CROWD, "gravity = 'tree', collisions = 'merge'", ""),
        (Backend::Gpu, CROWD, "collisions = 'merge', integrator = 'hermite'", ""),
        (Backend::Gpu, CROWD, "collisions = 'bounce', uniform_gravity = [0, 0, -3]", FLOOR),
        (Backend::Gpu, CROWD, "collisions = 'bounce', dt = 0.02, G = 0", FLOOR),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (backend, bodies, physics, walls) in cases {
        let state = scene(&format!("{bodies}\nphysics = {{ {physics} }}\n{walls}"));
        let mut unbroken = start(&state, backend);
        unbroken.run_steps(if bodies == tracers || bodies == landing { 300 } else { 30 }).unwrap();
        let end = unbroken.time() + 0.4 * unbroken.dt();
        unbroken.run_until(end).unwrap();

        let mut broken = start(&state, backend);
        for share in [0.0, 0.13, 0.5, 0.51, 0.9] {
            broken.run_until(share * end).unwrap();
            let path = folder.path().join("saved.hdf5");
            io::write(&path, broken.resumable_state().unwrap()).unwrap();
            broken = Simulation::new(io::read(&path).unwrap(), hardware(Backend::Auto)).unwrap();
        }
        broken.run_until(end).unwrap();
        assert!(broken.state().unwrap().bodies == unbroken.state().unwrap().bodies, "{backend:?}, {physics}");
    }
}

#[test]
fn a_checkpoint_is_not_used_for_a_state_that_was_changed() {
    let mut simulation = start(&scene("body = [{ velocity = [1, 0] }]"), Backend::Cpu);
    simulation.run_until(1.0).unwrap();
    let mut state = simulation.resumable_state().unwrap().clone();
    state.bodies.velocity[0].x = -1.0;
    let mut changed = start(&state, Backend::Cpu);
    changed.run_until(3.0).unwrap();
    crate::tests::common::near(changed.state().unwrap().bodies.position[0].x, -1.0, 1e-12);
}

#[test]
fn a_refitted_index_resumes_bit_for_bit_at_every_substep() {
    let mut state = crate::Scene::load("spiral").unwrap().with_bodies(6000).build().unwrap();
    state.settings.gravity = crate::Gravity::Tree;
    let (mut unbroken, mut broken) = (start(&state, Backend::Gpu), start(&state, Backend::Gpu));
    unbroken.run_steps(24).unwrap();
    for _ in 0..24 {
        broken.run_steps(1).unwrap();
        assert!(broken.force_error(300).unwrap().median < 1.5e-3);
        broken = start(broken.resumable_state().unwrap(), Backend::Gpu);
        assert_eq!(broken.not_resumed(), None);
    }
    assert!(broken.state().unwrap().bodies == unbroken.state().unwrap().bodies);
    let index_builds = |simulation: &mut Simulation| {
        let clock: serde_json::Value =
            simulation.resumable_state().unwrap().checkpoint.as_ref().unwrap().field("clock").unwrap();
        clock["tree_steps"].as_u64().unwrap()
    };
    assert!((2..=16).contains(&index_builds(&mut unbroken)));
}

#[test]
fn on_a_whole_shared_step_a_restart_block_does_not_repeat_the_bodies() {
    let mut state =
        scene("physics = { dt = 0.01, gravity = 'tree' }\nplummer = [{ bodies = 3000, position = [5, 0, 0] }]");
    for backwards in [false, true] {
        state.settings.backwards = backwards;
        let (mut unbroken, mut broken) = (start(&state, Backend::Gpu), start(&state, Backend::Gpu));
        unbroken.run_steps(9).unwrap();
        broken.run_steps(4).unwrap();
        let saved = broken.resumable_state().unwrap();
        // The accelerations and the ids take 20 bytes.
        assert!(saved.checkpoint.as_ref().unwrap().bytes() < 21 * 3000);
        let mut resumed = start(saved, Backend::Gpu);
        resumed.run_steps(5).unwrap();
        assert!(resumed.state().unwrap().bodies == unbroken.state().unwrap().bodies);
    }
}
