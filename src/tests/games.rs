use crate::film::SimulationView;
use crate::games::artillery::*;
use crate::games::{Challenge, Controls, Ending, pilot};
use crate::render::SampledBody;
use crate::tests::common::{GPU, near, random, start};
use crate::{Backend, Body, Scene};
use glam::{DVec2, DVec3};

fn bots(levels: [u8; 2]) -> [Player; 2] {
    [0, 1].map(|team| Player { team, level: Some(levels[team]) })
}

#[test]
fn nothing_overlaps_on_a_thousand_maps() {
    let scenarios = Vec::from_iter(<Scenario as crate::model::Choice>::all());
    for seed in 0..1000 {
        let count = 2 + seed % 11;
        let (map, stations) = Map::generate(scenarios[seed % scenarios.len()], count, &mut random(seed as u64));
        assert!(
            stations.len() == count
                && !map.planets.is_empty()
                && stations.iter().all(|place| place.abs().cmplt(HALF_FIELD).all())
        );
        let discs: Vec<Disc> =
            map.discs().chain(stations.iter().map(|&centre| Disc { centre, radius: STATION_RADIUS })).collect();
        for (index, a) in discs.iter().enumerate() {
            assert!(discs[..index].iter().all(|b| a.centre.distance(b.centre) > a.radius + b.radius), "seed {seed}");
        }
    }
}

#[test]
fn a_slow_sideways_shot_by_a_black_hole_falls_in_or_comes_back() {
    let map = Map { planets: vec![Body::new(20.0).sized(0.17).pinned()], wormholes: Vec::new() };
    let end = |power| {
        fly(&map, &[Some(DVec2::new(4.0, 0.0))], &[(0, Aim { angle: 90.0, power })], Precision::Exact).unwrap()[0].end
    };
    assert_eq!(
        [0.0, 0.03, 0.1, 0.2, 0.35].map(end),
        [End::Planet, End::Planet, End::Station(0), End::Station(0), End::Station(0)]
    );
}

#[test]
fn a_wormhole_keeps_a_shots_velocity() {
    let mouth = |x, y| Disc { centre: DVec2::new(x, y), radius: 0.4 };
    let map = Map { planets: Vec::new(), wormholes: vec![[mouth(0.0, 0.0), mouth(-3.0, 3.0)]] };
    let stations = [Some(DVec2::new(-4.0, 0.0)), Some(DVec2::new(2.0, 3.0)), Some(DVec2::new(2.0, 0.0))];
    let flight = &fly(&map, &stations, &[(0, Aim { angle: 0.0, power: 1.0 })], Precision::Exact).unwrap()[0];
    assert_eq!((flight.end, flight.legs.len()), (End::Station(1), 2));
    near(flight.last().0, (9.0 - 2.0 * STATION_RADIUS) / 5.0, 0.04);
}

#[test]
fn a_bots_miss_shrinks_over_its_turns() {
    let mut misses = [0.0; 6];
    for seed in 0..30 {
        let mut game = Game::new(Scenario::Planets, &bots([3, 1]), seed).unwrap();
        for miss in &mut misses {
            game.stations.iter_mut().for_each(|station| station.alive = true);
            *miss += game.play_turn().unwrap()[0].miss(game.stations[1].position) / 30.0;
        }
    }
    assert!(misses[2] < 0.7 * misses[0] && misses[5] < 0.7 * misses[2], "{misses:?}");
}

#[test]
fn higher_levels_win_and_a_seed_replays() {
    let play = |levels: [u8; 2]| tournament(&levels, Scenario::LuckyDip, 24, 1, || {}).unwrap();
    for tally in [play([1, 3]), play([2, 4]), play([3, 5])] {
        assert!(tally.wins[1] > 2 * tally.wins[0], "{tally:?}");
    }
    assert_eq!(play([3, 3]), play([3, 3]));
}

#[test]
fn hyperspace_replaces_the_shot_with_a_jump() {
    let mut game = Game::new(Scenario::Planets, &[0, 1].map(|team| Player { team, level: None }), 1).unwrap();
    let before = game.stations[0].position;
    game.stations[0].order = Order::Hyperspace;
    assert_eq!(game.play_turn().unwrap().iter().map(|flight| flight.owner).collect::<Vec<_>>(), [1]);
    let after = game.stations[0].position;
    assert!(after != before && game.map.discs().all(|disc| disc.centre.distance(after) > disc.radius + STATION_RADIUS));
}

/// Plays bodies that start on the x axis, with these shares of the circular speed.
fn challenge(bodies: &[(f64, f64)], days: u32, folder: &std::path::Path) -> Challenge {
    let (mut state, mut challenge) = (Challenge::scene(), Challenge::new(folder));
    for &(x, share) in bodies {
        let speed = share * (state.settings.gravitational_constant() / x).sqrt();
        state.bodies.push(Body::new(1e-9).sized(0.01).at([x, 0.0, 0.0]).moving([0.0, speed, 0.0]));
    }
    let mut simulation = start(&state, Backend::Auto);
    for day in 0..=days {
        simulation.run_until(day.into()).unwrap();
        let (collisions, bodies) = (simulation.take_collisions().unwrap(), &simulation.state().unwrap().bodies);
        let seen: Vec<SampledBody> = bodies
            .id
            .iter()
            .zip(&bodies.position)
            .map(|(&id, &position)| SampledBody { id, position, ..SampledBody::default() })
            .collect();
        challenge.judge(&seen, &collisions, |_| Some(DVec3::ZERO));
        challenge.keep_score(folder).unwrap();
    }
    challenge
}

#[test]
fn the_challenge_scores_full_orbits_and_ends_rightly() {
    let folder = tempfile::tempdir().unwrap();
    let play = |bodies: &[(f64, f64)], days| challenge(bodies, days, folder.path());
    assert_eq!(play(&[(1.0, 1.0), (0.5, -1.0)], 360).score, 1);
    let both = play(&[(1.0, 1.0), (0.5, -1.0)], 370);
    assert_eq!((both.score, both.ending), (2, None));
    let escaped = play(&[(1.0, 1.5), (0.9, 1.0)], 400);
    assert!(escaped.score == 0 && matches!(escaped.ending, Some(Ending::Escape(_))));
    assert!(matches!(play(&[(1.0, 0.0)], 100).ending, Some(Ending::Collision(_))));
    assert_eq!(Challenge::new(folder.path()).high_scores, [2, 1]);
}

/// The pilot's place after holding the stick for `seconds`.
fn steered(scene: &str, stick: [f64; 2], seconds: f64, frames_a_second: f64) -> (DVec3, DVec3) {
    let state = Scene::load(scene).unwrap().build().unwrap();
    let (steering, mut view) =
        (state.presentation.pilot.unwrap(), SimulationView::new(start(&state, Backend::Auto), &GPU).unwrap());
    for frame in 1..=(seconds * frames_a_second).round() as u32 {
        let goal = f64::from(frame) / frames_a_second;
        while view.simulation.time() < goal {
            pilot::fly(&mut view, steering, Controls { stick: stick.into() }, goal).unwrap();
        }
    }
    let body = view.simulation.state().unwrap().bodies.body(steering.body as usize);
    (body.position, body.velocity)
}

#[test]
fn a_jump_is_the_same_at_any_frame_rate() {
    let [slow, fast] = [30.0, 144.0].map(|rate| steered("platforms", [1.0, 1.0], 0.5, rate).0);
    near(slow.distance(fast), 0.0, 1e-9);
    near(slow.distance(DVec3::new(1.0 + 4.5 * 0.5, 0.3 + 81.0 / 36.0, 0.0)), 0.0, 0.04);
}

#[test]
fn a_walker_strikes_a_wall_once_and_leans_on_it() {
    let state = Scene::load("platforms").unwrap().build().unwrap();
    let mut view = SimulationView::new(start(&state, Backend::Cpu), &GPU).unwrap();
    while view.simulation.time() < 1.0 {
        let controls = Controls { stick: [-1.0, 0.0].into() };
        pilot::fly(&mut view, state.presentation.pilot.unwrap(), controls, 1.0).unwrap();
    }
    let collisions = view.simulation.take_collisions().unwrap();
    assert_eq!(collisions.iter().filter(|collision| collision.speed > 1.0).count(), 1);
    near(view.simulation.state().unwrap().bodies.position[0].x, 0.3, 1e-6);
}

#[test]
fn thrust_raises_the_orbit() {
    let energy = |stick| {
        let (place, motion) = steered("pilot", stick, 1.0, 60.0);
        0.5 * motion.length_squared() - 10.0 / place.length()
    };
    near(energy([0.0, 1.0]) - energy([0.0, 0.0]), 0.3 * 2.3, 0.05);
}
