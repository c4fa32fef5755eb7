//! Edits on the device must give what a new engine would, without one.

use crate::tests::common::{near, random, scene, start};
use crate::{Backend, Body, DVec3, Edit, Simulation, Target, Task};
use rand::Rng;
use std::time::{Duration, Instant};

fn evaluations(simulation: &Simulation) -> u64 {
    simulation.on_gpu().unwrap().extra_evaluations
}

#[test]
fn random_edits_in_place_match_a_new_engine() {
    for physics in ["gravity = 'direct'", "gravity = 'tree'", "gravity = 'tree', collisions = 'merge'"] {
        let state = scene(&format!(
            "physics = {{ {physics}, softening = 0.05, dt = 0.01 }}\nplummer = [{{ bodies = 1500 }}]
            body = [{{ mass = 1e-3, radius = 1e-6 }}]"
        ));
        let (mut simulation, mut random) = (start(&state, Backend::Gpu), random(1));
        for round in 1..6 {
            simulation.run_until(0.033 * f64::from(round)).unwrap();
            let mut expected = simulation.state().unwrap().clone();
            let before = evaluations(&simulation);
            for _ in 0..12 {
                let vector = DVec3::from(random.random::<[f64; 3]>());
                let id = expected.bodies.id
                    [expected.bodies.len() - 1 - random.random_range(0..6) * random.random_range(1..9)];
                let body = Body::new(1e-3 * vector.x).at(vector).moving(0.3 * vector).sized(1e-6);
                let edit = match random.random_range(0..4) {
                    0 => Edit::Add(body),
                    1 => Edit::Remove(vec![id]),
                    2 => Edit::Replace(id, body),
                    _ => Edit::Shift { ids: vec![id], position: vector, velocity: -0.1 * vector },
                };
                edit.clone().apply(&mut expected).unwrap();
                simulation.edit([edit]).unwrap();
            }
            let (mut fresh, end) = (start(&expected, Backend::Gpu), simulation.time() + 0.025);
            simulation.run_until(end).and(fresh.run_until(end)).unwrap();
            let (found, fresh) = (&simulation.state().unwrap().bodies, &fresh.state().unwrap().bodies);
            assert_eq!((&found.id, &found.mass), (&fresh.id, &fresh.mass), "{physics}");
            let gaps = found.position.iter().zip(&fresh.position).map(|(a, b)| a.distance(*b));
            near(gaps.fold(0.0, f64::max), 0.0, 3e-5);
            assert_eq!(evaluations(&simulation), before + 1, "{physics}");
        }
    }
}

#[test]
fn edits_leave_the_state_on_the_device_and_reading_it_takes_no_forces() {
    let mut simulation = start(&scene("physics = { gravity = 'tree' }\nplummer = [{ bodies = 12_000 }]"), Backend::Gpu);
    simulation.run_until(0.0123).unwrap();
    let before = evaluations(&simulation);
    for index in 0..10_000 {
        simulation.add(Body::new(0.0).at([f64::from(index) * 1e-3, 1.0, 0.0])).unwrap();
    }
    simulation.run_until(0.02).unwrap();
    assert_eq!((simulation.last_state().time, simulation.count()), (0.0, 22_000));
    assert_eq!(simulation.state().unwrap().time, 0.02);
    assert_eq!(evaluations(&simulation), before + 1);
}

#[test]
fn a_binary_joins_a_softened_cluster_in_place() {
    for gravity in ["tree", "direct"] {
        let mut simulation = start(
            &scene(&format!("physics = {{ gravity = '{gravity}' }}\nplummer = [{{ bodies = 5100 }}]")),
            Backend::Gpu,
        );
        simulation.run_until(0.1).unwrap();
        let stars = [-1.0, 1.0]
            .map(|side| Body::new(1e-3).at([0.5 + 5e-5 * side, 0.0, 0.0]).moving([0.0, 5f64.sqrt() * side, 0.0]));
        simulation.edit(stars.map(Edit::Add)).unwrap();
        simulation.run_until(0.1002).unwrap();
        assert_eq!(simulation.last_state().time, 0.0);
        assert!(simulation.force_error(300).unwrap().median < 1e-3);
        let saved = simulation.resumable_state().unwrap();
        near(saved.bodies.position[5100].distance(saved.bodies.position[5101]), 1e-4, 2e-7);
        assert_eq!(start(saved, Backend::Gpu).not_resumed(), None);
    }
}

#[test]
fn a_refused_batch_changes_nothing() {
    let mut simulation = start(&scene("plummer = [{ bodies = 300 }]"), Backend::Gpu);
    let before = simulation.state().unwrap().clone();
    for last in
        [Edit::Add(Body::new(-1.0)), Edit::Replace(7, Body::new(1.0)), Edit::Add(Body::new(1.0).at([1e60, 0.0, 0.0]))]
    {
        assert!(simulation.edit([Edit::Remove(vec![7]), last]).is_err());
        assert!(*simulation.state().unwrap() == before);
    }
}

#[test]
fn ids_of_64_bits_survive_reordering_and_mergers() {
    let mut state = scene(
        "physics = { gravity = 'tree', collisions = 'merge', dt = 0.02 }
        scatter = [{ bodies = 600, min = [0, 0, 0], max = [1, 1, 1], radius = 0.04 }]",
    );
    let mut short = start(&state, Backend::Gpu);
    state.bodies.id.iter_mut().for_each(|id| *id <<= 32);
    let mut long = start(&state, Backend::Gpu);
    short.run_steps(30).and(long.run_steps(30)).unwrap();
    let (short, long) = (&short.state().unwrap().bodies, &long.state().unwrap().bodies);
    assert!(short.len() < 250 && short.position == long.position);
    assert!(short.id.iter().map(|id| id << 32).eq(long.id.iter().copied()));
}

#[test]
fn polling_gives_the_bits_that_waiting_does() {
    for backend in super::BOTH {
        let state = scene("plummer = [{ bodies = 400 }]");
        let (mut waited, clock) = (start(&state, backend), Instant::now());
        waited.run_until(0.3).unwrap();
        let mut polled = Simulation::begin(state, crate::tests::common::hardware(backend)).unwrap();
        for task in [Task::Advance(Target::Time(0.3)), Task::ReadState] {
            polled.submit(task).unwrap();
            while polled.poll(clock.elapsed()).unwrap().is_pending() {
                std::thread::sleep(Duration::from_micros(100));
            }
        }
        assert!(polled.last_state().bodies == waited.state().unwrap().bodies);
    }
}

#[test]
fn a_hair_off_the_plane_sets_no_scale() {
    for (height, more) in [1e-8, 1e-16, 1e-30]
        .into_iter()
        .flat_map(|height| [(height, ""), (height, ", { mass = 0, position = [0, 1e-20, 0] }")])
    {
        let state = scene(&format!(
            "body = [{{}}, {{ mass = 1e-3, position = [-1.3, 0, {height:e}], velocity = [0, 0.734, 0] }}{more}]"
        ));
        let mut simulation = start(&state, Backend::Gpu);
        near(simulation.field().unwrap().1[1].x, 1.0 / 1.69, 1e-5);
        assert!(!more.is_empty() || simulation.dt() > 1e-5);
    }
}

#[test]
fn a_distant_probe_changes_no_merger() {
    for count in [256, 400] {
        let mut state = scene(&format!("physics = {{ collisions = 'merge' }}\nplummer = [{{ bodies = {count} }}]"));
        state.bodies.radius.fill(0.02);
        let mut alone = start(&state, Backend::Auto);
        state.bodies.push(Body::new(0.0).at([1e3, 0.0, 0.0]));
        let mut probed = start(&state, Backend::Auto);
        alone.run_until(0.3).and(probed.run_until(0.3)).unwrap();
        let (alone, probed) = (&alone.state().unwrap().bodies, &probed.state().unwrap().bodies);
        assert!(alone.len() < count && alone.id == probed.id[..probed.len() - 1]);
        near(alone.quantile(0.5, |slot| alone.position[slot].distance(probed.position[slot])), 0.0, 1e-5);
    }
}
