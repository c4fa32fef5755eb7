use super::BOTH;
use crate::model::{Collisions, Impact};
use crate::tests::common::{near, random, scene, start};
use crate::{Backend, Body, State};
use glam::DVec3;
use rand::Rng;
use std::collections::BTreeMap;

fn after(text: &str, backend: Backend, time: f64) -> State {
    let mut simulation = start(&scene(text), backend);
    simulation.run_until(time).unwrap();
    simulation.state().unwrap().clone()
}

#[test]
fn a_bounce_follows_the_parabola_at_any_step() {
    for (backend, dt) in BOTH.into_iter().flat_map(|backend| ["dt = 0.003,", "dt = 0.7,", ""].map(|dt| (backend, dt))) {
        let text = format!(
            "physics = {{ G = 0, {dt} uniform_gravity = [0, -10] }}
            body = [{{ radius = 0.5, position = [0, 5.5], velocity = [2, 0] }}]
            wall = [{{ normal = [0, 1], restitution = 0.5 }}, {{ normal = [-1, 0], point = [2.5, 0] }}]"
        );
        // It meets the corner at t = 1.
        let end = after(&text, backend, 1.5).bodies;
        near(end.position[0].distance(DVec3::new(1.0, 1.75, 0.0)), 0.0, 1e-4);
    }
}

#[test]
fn friction_holds_on_a_gentle_slope_and_slips_on_a_steep_one() {
    for (backend, slope) in BOTH.into_iter().flat_map(|backend| [0.3_f64, 0.8].map(|slope| (backend, slope))) {
        let text = format!(
            "physics = {{ G = 0, dt = 0.02, uniform_gravity = [{slope}, -1] }}
            body = [{{ radius = 1, position = [0, 1] }}]
            wall = [{{ normal = [0, 1], friction = 0.5 }}]"
        );
        near(after(&text, backend, 2.0).bodies.position[0].x, 2.0 * (slope - 0.5).max(0.0), 1e-4);
    }
}

#[test]
fn a_ball_rests_in_a_groove_and_rolls_off_a_box() {
    for backend in BOTH {
        let end = after(
            "physics = { G = 0, dt = 0.02, uniform_gravity = [0, -10] }
            body = [{ radius = 0.2, position = [0, 3.2], velocity = [1, 0], restitution = 0.3 }]
            box = [{ min = [-1, 2], max = [1, 3] }]
            wall = [{ normal = [1, 2], friction = 0.1 }, { normal = [-1, 2], friction = 0.1 }]",
            backend,
            20.0,
        );
        near(end.bodies.position[0].distance(DVec3::new(0.0, 0.1 * 5f64.sqrt(), 0.0)), 0.0, 1e-3);
        near(end.bodies.velocity[0].length(), 0.0, 1e-3);
    }
}

#[test]
fn a_bodys_own_drag_is_exact_and_booked() {
    for backend in BOTH {
        let mut simulation = start(
            &scene("physics = { G = 0, dt = 0.9 }\nbody = [{ velocity = [4, 0], drag = 0.5 }, { velocity = [4, 0] }]"),
            backend,
        );
        simulation.run_until(2.0).unwrap();
        near(simulation.totals().unwrap().spent, 8.0 * (1.0 - (-2f64).exp()), 1e-5);
        let bodies = &simulation.state().unwrap().bodies;
        near(bodies.position[0].x, 8.0 * (1.0 - (-1f64).exp()), 1e-5);
        near(bodies.position[1].x, 8.0, 1e-5);
    }
}

#[test]
fn a_blow_passes_down_a_row_within_one_step() {
    let row: String = (1..6).map(|x| format!("{{ radius = 0.1, position = [{x}, 0] }},")).collect();
    let text = format!(
        "physics = {{ G = 0, dt = 1, collisions = 'bounce' }}\nbody = [{{ radius = 0.1, velocity = [100, 0] }}, {row}]"
    );
    for backend in BOTH {
        let mut simulation = start(&scene(&text), backend);
        simulation.run_steps(1).unwrap();
        let collisions = simulation.take_collisions().unwrap();
        assert_eq!(
            collisions.iter().map(|met| met.impact).collect::<Vec<_>>(),
            [1, 2, 3, 4, 5].map(Impact::BouncedOff)
        );
        near(collisions[4].speed, 100.0, 1e-3);
        near(collisions[4].place.x, 4.9, 1e-3);
        near(simulation.state().unwrap().bodies.position[5].x, 101.0, 1e-2);
    }
}

#[test]
fn overlapping_balls_part_calmly() {
    let text = "physics = { G = 0, dt = 0.01, collisions = 'bounce', uniform_gravity = [0, -10] }
        body = [{ radius = 0.5, position = [0, 0.5] }, { radius = 0.5, position = [0.1, 0.5] }]
        wall = [{ normal = [0, 1] }]";
    for backend in BOTH {
        let end = after(text, backend, 1.0).bodies;
        assert!(end.position[0].distance(end.position[1]) > 0.999 && end.velocity[0].length() < 0.5, "{end:?}");
    }
}

#[test]
fn a_pile_settles_without_sinking() {
    let text = "planar = true
        physics = { G = 0, dt = 0.02, collisions = 'bounce', restitution = 0.3, drag = 0.5, uniform_gravity = [0, -10] }
        scatter = [
            { bodies = 100, min = [0, 0], max = [3, 3], radius = [0.05, 0.1] },
            { bodies = 20, mass = 6, min = [0, 3], max = [3, 8], radius = [0.2, 0.3] },
        ]
        wall = [{ normal = [0, 1], restitution = 0.3 }, { normal = [1, 0], restitution = 0.3 }, { normal = [-1, 0], point = [3, 0], restitution = 0.3 }]";
    for backend in BOTH {
        let end = after(text, backend, 12.0).bodies;
        let overlap =
            |a: usize, b: usize| 1.0 - end.position[a].distance(end.position[b]) / (end.radius[a] + end.radius[b]);
        near((0..120).flat_map(|a| (0..a).map(move |b| overlap(a, b))).fold(0.0, f64::max), 0.0, 0.08);
        near(end.quantile(0.9, |slot| end.velocity[slot].length()), 0.0, 0.02);
        assert!((0..120).all(|slot| end.position[slot].y > end.radius[slot] - 1e-4 && end.position[slot].z == 0.0));
    }
}

/// Each body's survivor after one step of length 1, by testing every pair.
fn survivors_by_brute_force(state: &State) -> BTreeMap<u64, u64> {
    let bodies = &state.bodies;
    let first_touch = |a: usize, b: usize| {
        let (offset, motion) = (bodies.position[b] - bodies.position[a], bodies.velocity[b] - bodies.velocity[a]);
        let gap = offset.length_squared() - (bodies.radius[a] + bodies.radius[b]).powi(2);
        let closing = -offset.dot(motion);
        let time = gap / (closing + (closing * closing - gap * motion.length_squared()).sqrt());
        Some(if gap < 0.0 { 0.0 } else { time }).filter(|time| (0.0..=1.0).contains(time))
    };
    let first_met = |a: usize| {
        let heavier = (0..bodies.len()).filter(|&b| bodies.mass[b] > bodies.mass[a]);
        heavier.filter_map(|b| Some((first_touch(a, b)?, b))).min_by(|x, y| x.0.total_cmp(&y.0)).map(|(_, b)| b)
    };
    let into: Vec<Option<usize>> = (0..bodies.len()).map(first_met).collect();
    let root = |slot: usize| std::iter::successors(into[slot], |&next| into[next]).last();
    (0..bodies.len()).filter_map(|slot| Some((slot as u64, root(slot)? as u64))).collect()
}

#[test]
fn the_grid_merges_the_pairs_that_brute_force_does() {
    for seed in 0..6 {
        let mut random = random(seed);
        let body = |index: u32| {
            let [place, heading] = random.random::<[[f64; 3]; 2]>().map(|parts| DVec3::from(parts) - 0.5);
            let [size, speed] = random.random::<[f64; 2]>();
            let radius = if index.is_multiple_of(7) { 0.0 } else { 0.002 + 0.15 * size.powi(200) + 0.01 * size };
            Body::new(1.0 + f64::from(index * 7919 % 1500))
                .sized(radius)
                .at(place + 1000.0)
                .moving(heading * speed.powi(6))
        };
        let mut state = State::new((0..1500).map(body).collect());
        (state.settings.g, state.settings.dt, state.settings.collisions) = (Some(0.0), Some(1.0), Collisions::Merge);
        let expected = survivors_by_brute_force(&state);
        assert!(expected.len() > 50);
        for backend in BOTH {
            let mut simulation = start(&state, backend);
            let before = simulation.totals().unwrap();
            simulation.run_steps(1).unwrap();
            let survivor = |impact| if let Impact::MergedInto(id) = impact { id } else { panic!("{impact:?}") };
            assert_eq!(
                simulation
                    .take_collisions()
                    .unwrap()
                    .iter()
                    .map(|met| (met.body, survivor(met.impact)))
                    .collect::<BTreeMap<_, _>>(),
                expected
            );
            let drift = simulation.totals().unwrap().drift_since(&before);
            near(drift.energy.abs() + drift.momentum, 0.0, 1e-5);
        }
    }
}

#[test]
fn a_star_keeps_the_mass_and_volume_of_all_the_dust_that_it_swallows() {
    let mut state = scene("physics = { G = 0, dt = 1, collisions = 'merge' }\nbody = [{ name = 'Star', radius = 1 }]");
    let mut random = random(1);
    for _ in 0..100_000 {
        state.bodies.push(Body::new(1e-12).sized(1e-4).at(DVec3::from(random.random::<[f64; 3]>()) - 0.5));
    }
    let mut simulation = start(&state, Backend::Gpu);
    simulation.run_steps(2).unwrap();
    let end = &simulation.state().unwrap().bodies;
    assert_eq!((end.len(), end.name(0)), (1, "Star"));
    near(end.mass[0] - 1.0, 1e-7, 1e-12);
    near(end.radius[0].powi(3) - 1.0, 1e-7, 1e-11);
}

#[test]
fn the_energy_of_a_merger_under_gravity_is_booked() {
    let text = "physics = { collisions = 'merge' }
        body = [{ radius = 0.1, position = [1, 0] }, { mass = 2, radius = 0.1, position = [-1, 0] }, { position = [0, 9] }]";
    for (backend, tolerance) in [(Backend::Cpu, 1e-12), (Backend::Gpu, 5e-3)] {
        let mut simulation = start(&scene(text), backend);
        let before = simulation.totals().unwrap();
        simulation.run_until(3.0).unwrap();
        assert_eq!(simulation.state().unwrap().bodies.id, [1, 2]);
        near(simulation.totals().unwrap().drift_since(&before).energy, 0.0, tolerance);
    }
}

#[test]
fn bounces_under_mutual_gravity_keep_their_energy_on_default_steps() {
    let pair = "physics = { collisions = 'bounce' }\nbody = [{ radius = 0.5, position = [1, 0] }, { radius = 0.5, position = [-1, 0] }]";
    for backend in BOTH {
        near(after(pair, backend, 36.356_55).bodies.position[0].x, 1.0, 2e-3);
    }
    let earth = "units = 'si'\nphysics = { collisions = 'bounce' }
        body = [{ mass = 5.972e24, radius = 6.371e6 }, { radius = 0.5, position = [0, 6371005.5] }]";
    let end = after(earth, Backend::Auto, 100.0).bodies;
    near(end.position[1].y - 6.371e6 + end.velocity[1].length_squared() / (2.0 * 9.82), 5.5, 0.01);
}

#[test]
fn a_low_orbit_does_not_merge_and_a_cradle_is_exact() {
    let low = "physics = { collisions = 'merge' }\nbody = [{ radius = 1 }, { mass = 0, orbit = { semi_major_axis = 1.0005 } }]";
    assert_eq!(after(low, Backend::Auto, 20.0).bodies.len(), 2);
    let cradle = "physics = { G = 0, collisions = 'bounce' }
        body = [{ radius = 0.5, position = [-5, 0], velocity = [1, 0] }, { radius = 0.5 }, { radius = 0.5, position = [1, 0] }]";
    for backend in BOTH {
        near(after(cradle, backend, 10.0).bodies.position[2].x, 7.0, 1e-3);
    }
}

#[test]
fn a_fall_is_right_at_any_scale() {
    for (backend, scale) in BOTH.into_iter().flat_map(|backend| [1e-20, 1e19].map(|scale| (backend, scale))) {
        let text = format!(
            "physics = {{ G = 0, uniform_gravity = [0, {:e}] }}\nbody = [{{ radius = {scale:e}, position = [0, {:e}] }}]\nwall = [{{ normal = [0, 1] }}]",
            -10.0 * scale,
            6.0 * scale
        );
        near(after(&text, backend, 1.5).bodies.position[0].y / scale, 4.75, 1e-4);
    }
}

#[test]
fn steps_lengthen_where_nothing_can_happen() {
    for (backend, physics) in BOTH
        .into_iter()
        .flat_map(|backend| ["", "drag = 1e-20", "collisions = 'bounce'"].map(|physics| (backend, physics)))
    {
        let mut simulation = start(
            &scene(&format!("physics = {{ G = 0, {physics} }}\nbody = [{{ radius = 1, velocity = [1000, 0] }}]")),
            backend,
        );
        simulation.run_steps(3000).unwrap();
        assert!(simulation.time() > 1e9, "{backend:?}, {physics}: {}", simulation.time());
    }
}

#[test]
fn a_body_with_no_way_out_of_an_obstacle_is_refused_by_name() {
    let trapped = "body = [{ name = 'Ball', radius = 0.25, position = [0, 0.4] }]\nbox = [{ min = [-1, 0], max = [1, 1] }]\nwall = [{ normal = [0, 1] }]";
    let refusal = crate::Simulation::new(scene(trapped), Backend::Cpu).err().unwrap();
    assert!(refusal.to_string().starts_with("Ball: it starts inside"));
    near(after(&trapped.replace("0.4]", "0.6]"), Backend::Cpu, 0.1).bodies.position[0].y, 1.25, 1e-9);
}

#[test]
fn an_elastic_gas_under_gravity_does_not_heat_up() {
    let text = "planar = true
        physics = { G = 0, dt = 0.01, collisions = 'bounce', uniform_gravity = [0, -10] }
        scatter = [{ bodies = 400, min = [0, 0], max = [6, 8], radius = 0.08, speed = 4 }]
        wall = [{ normal = [0, 1] }, { normal = [1, 0] }, { normal = [-1, 0], point = [6, 0] }]";
    for backend in BOTH {
        // The gas is chaotic, so one seed proves little.
        let mut gains = [0, 1, 2, 3, 4].map(|seed| {
            let mut simulation = start(&scene(&format!("seed = {seed}\n{text}")), backend);
            let before = simulation.totals().unwrap().energy();
            simulation.run_until(3.0).unwrap();
            simulation.totals().unwrap().energy() / before
        });
        gains.sort_by(f64::total_cmp);
        near(gains[2], 1.0, 3e-4);
    }
}

#[test]
fn a_run_past_a_limit_of_the_contacts_stops_and_names_it() {
    let walls = "wall = [{ normal = [1, 0] }, { point = [9, 0], normal = [-1, 0] }]";
    for (text, words) in [
        (
            "physics = { G = 0, collisions = 'bounce', dt = 0.1 }
            body = [{ radius = 0.1, position = [1, 0] }, { mass = 1e6, radius = 0.1, position = [2, 0], velocity = [-1, 0] }]",
            "more bounces between bodies",
        ),
        ("physics = { G = 0, dt = 0.1 }\nbody = [{ position = [1, 0], velocity = [1e7, 1] }]", "bounces off obstacles"),
        (
            "physics = { G = 0, collisions = 'bounce', restitution = 0, uniform_gravity = [-9.8, 0] }
            body = [{ mass = 1e-3, radius = 0.02, position = [0.02, 0] }, { mass = 7, radius = 0.1, position = [0.14, 0] }]",
            "overlap deeply",
        ),
    ] {
        for backend in BOTH {
            let message = start(&scene(&format!("{text}\n{walls}")), backend).run_until(3.0).unwrap_err().to_string();
            assert!(message.contains(words), "{backend:?}: {message}");
        }
    }
}

#[test]
fn the_ball_pit_lands_within_the_limits() {
    for backend in BOTH {
        let mut simulation = start(&crate::Scene::load("ball-pit").unwrap().build().unwrap(), backend);
        simulation.run_until(2.0).unwrap();
        assert!(simulation.state().unwrap().bodies.position.iter().all(|place| place.y > 0.0));
    }
}

#[test]
fn every_merger_is_reported_however_many_there_are() {
    let text = "physics = { collisions = 'merge', dt = 0.01 }\nbody = [{ mass = 1e-3, radius = 1.9 }]
        cloud = [{ bodies = 45_000, mass = 1e-12, radius = 2.5, softening = 0 }]";
    for backend in BOTH {
        let mut state = scene(text);
        state.bodies.mass[1..].fill(0.0);
        // Over 16,384 arrive in one step, and as many again in those that follow.
        for (position, velocity) in state.bodies.position.iter().zip(&mut state.bodies.velocity) {
            *velocity = -position.normalize_or_zero() * 8.0;
        }
        let mut simulation = start(&state, backend);
        simulation.run_steps(9).unwrap();
        let mut gone: Vec<u64> = simulation.take_collisions().unwrap().iter().map(|met| met.body).collect();
        gone.sort_unstable();
        assert!(gone.into_iter().eq(1..=45_000), "{backend:?}");
    }
}

#[test]
fn a_merger_has_the_speed_at_which_the_bodies_touch() {
    let state =
        scene("physics = { collisions = 'merge' }\nbody = [{ radius = 0.01 }, { mass = 0.5, position = [1, 0] }]");
    for backend in BOTH {
        let mut simulation = start(&state, backend);
        simulation.run_until(2.0).unwrap();
        near(simulation.take_collisions().unwrap()[0].speed / (3.0f64 * 99.0).sqrt(), 1.0, 1e-3);
    }
}

#[test]
fn searches_that_are_no_longer_needed_are_dropped() {
    // A blow passes down a row within a step, and then nothing more happens.
    let row = (0..12).map(|place| format!("{{ radius = 0.5, position = [{}, 0] }}", 1.001 * f64::from(place)));
    let state = crate::tests::common::scene(&format!(
        "physics = {{ G = 0, collisions = 'bounce', dt = 0.1 }}
        body = [{{ radius = 0.5, position = [-2, 0], velocity = [5, 0] }}, {}]",
        Vec::from_iter(row).join(", ")
    ));
    let mut simulation = crate::tests::common::start(&state, crate::Backend::Gpu);
    let mut dispatches_after = |steps: u64| {
        (0..steps).for_each(|_| simulation.run_steps(1).unwrap());
        simulation.on_gpu().unwrap().dispatches().unwrap()
    };
    let (during, after) = (dispatches_after(10), dispatches_after(140));
    assert!(after + 30 <= during, "{during} {after}");
}
