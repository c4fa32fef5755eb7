//! Bodies that break: the scaling law, what is conserved, and runs that are saved on the way.

use super::BOTH;
use crate::physics::impacts::{Outcome, Review, Strike};
use crate::tests::common::{hardware, near, random, start};
use crate::{Backend, Bodies, Body, Collisions, DVec3, Impact, Look, Simulation, Skin, State, Units, io};
use rand::Rng;

const EARTH: f64 = 5.97e24;
const RADIUS: f64 = 6.37e6;
const G: f64 = 6.6743e-11;

fn earth() -> Body {
    Body::new(EARTH).sized(RADIUS)
}

fn breaking(bodies: impl IntoIterator<Item = Body>, fragments: u32) -> State {
    let mut state = State::new(bodies.into_iter().collect());
    let settings = &mut state.settings;
    (settings.units, settings.collisions, settings.fragments) = (Some(Units::Si), Collisions::Fragment, fragments);
    state
}

/// The mass, the centre of mass and its velocity.
fn moments(bodies: &Bodies) -> (f64, DVec3, DVec3) {
    let momentum: DVec3 = bodies.velocity.iter().zip(&bodies.mass).map(|(velocity, mass)| velocity * *mass).sum();
    (bodies.total_mass(), bodies.centre_of_mass(), momentum / bodies.total_mass())
}

/// `binding` is 0.6 to count what holds each uniform sphere together, or 0 for point masses.
fn energy(bodies: &Bodies, binding: f64) -> f64 {
    let own = |a: usize| {
        let gap = |b: usize| {
            bodies.position[a]
                .distance(bodies.position[b])
                .hypot(crate::model::pair_softening(bodies.softening[a], bodies.softening[b]))
        };
        let itself = if bodies.radius[a] > 0.0 { binding * bodies.mass[a] / bodies.radius[a] } else { 0.0 };
        bodies.mass[a]
            * (0.5 * bodies.velocity[a].length_squared()
                - G * (itself + (0..a).map(|b| bodies.mass[b] / gap(b)).sum::<f64>()))
    };
    (0..bodies.len()).map(own).sum()
}

/// An Earth and another body, this many times the sum of their radii apart and closing.
fn encounter(random: &mut impl Rng, apart: f64, lightest: f64) -> State {
    let share = 10f64.powf(random.random_range(lightest..0.0));
    let radius = RADIUS * share.cbrt() * random.random_range(0.8..1.5);
    let (offset, speed) = (random.random_range(0.0..0.99f64) / apart, 1e4 * 10f64.powf(random.random_range(-0.2..1.0)));
    let place = DVec3::new((1.0 - offset * offset).sqrt(), 0.6 * offset, 0.8 * offset) * (apart * (RADIUS + radius));
    breaking(
        [
            earth().moving([0.0, 900.0, 0.0]),
            Body::new(share * EARTH).sized(radius).at(place).moving([-speed, 900.0, 0.0]),
        ],
        200,
    )
}

#[test]
fn the_law_gives_its_published_remnants() {
    let strike = |speed, offset| {
        Strike { mass: [EARTH; 2], radius: [RADIUS; 2], speed, offset, g: G, water_density: 1000.0 }.outcome()
    };
    // Equal bodies lose half their mass at Q = 6.41e7 J/kg, and nine tenths at 1.8 times that.
    for (energy, lost) in [(6.41e7, 0.5), (1.8 * 6.41e7, 0.9), (7.2 * 6.41e7, 0.9875)] {
        let Outcome::Ejecta(mass) = strike(f64::sqrt(8.0 * energy), 0.0) else { panic!("{energy}") };
        near(mass / (2.0 * EARTH), lost, 2e-3);
    }
    assert_eq!([strike(1e4, 0.0), strike(2e4, 0.9)], [Outcome::Merger, Outcome::Graze(0.0)]);
    assert!(matches!(strike(1.15e4, 0.7), Outcome::Disc(mass) if (mass / EARTH - 0.115).abs() < 0.005));
}

#[test]
fn a_breakup_keeps_mass_and_momentum_and_makes_no_energy_or_overlap() {
    let (mut random, mut kinds) = (random(1), std::collections::BTreeSet::new());
    for _ in 0..400 {
        let before = encounter(&mut random, 1.01, -6.0);
        let Review::Breaks(breakup) = Review::of(&before) else { continue };
        let (mut after, impact) = (before.clone(), breakup.collision.impact);
        let spent = breakup.apply(&mut after, start(&before, Backend::Cpu).method()).unwrap();
        let (old, new) = (&before.bodies, &after.bodies);
        let [(mass, centre, drift), found] = [old, new].map(moments);
        assert!(
            (found.0 / mass - 1.0).abs() < 1e-13 && found.1.distance(centre) < 1e-6 && found.2.distance(drift) < 1e-9
        );
        let (binding, scale) = (if let Impact::TornBy(_) = impact { 0.0 } else { 0.6 }, G * EARTH * EARTH / RADIUS);
        assert!(energy(new, binding) <= energy(old, binding) + 1e-12 * scale, "{old:?}");
        near(energy(old, 0.0) - energy(new, 0.0), spent, 1e-10 * scale);
        let has_disc = new.are_softened();
        let overlaps =
            |a: usize| (0..a).any(|b| new.position[a].distance(new.position[b]) < new.radius[a] + new.radius[b]);
        assert!(new.len() <= 102 && new.check().is_ok() && (has_disc || !(0..new.len()).any(overlaps)));
        kinds.insert((impact, has_disc));
    }
    assert!(kinds.len() >= 3, "{kinds:?}");
}

#[test]
fn runs_through_impacts_keep_their_totals_on_both_back_ends() {
    let mut random = random(2);
    for state in (0..6).map(|_| encounter(&mut random, 2.0, -1.5)) {
        for backend in BOTH {
            let mut simulation = start(&state, backend);
            let first = simulation.totals().unwrap();
            simulation.run_until(3000.0).unwrap();
            assert!(!simulation.take_collisions().unwrap().is_empty());
            near(simulation.totals().unwrap().drift_since(&first).energy, 0.0, 1e-2);
            let bodies = &simulation.state().unwrap().bodies;
            let [(mass, centre, drift), found] = [&state.bodies, bodies].map(moments);
            near(found.0 / mass, 1.0, 1e-9);
            assert!(
                found.1.distance(centre + 3000.0 * drift) < 1e-3 * RADIUS && found.2.distance(drift) < 0.5,
                "{backend:?}"
            );
            assert!(
                bodies.len() <= 202
                    && energy(bodies, 0.6) < energy(&state.bodies, 0.6) + 1e-2 * G * EARTH * EARTH / RADIUS
            );
        }
    }
}

#[test]
fn a_run_that_is_watched_or_saved_breaks_in_the_same_way() {
    let state = breaking([earth(), earth().at([4.0 * RADIUS, 0.5 * RADIUS, 0.0]).moving([-2.2e4, 0.0, 0.0])], 300);
    let folder = tempfile::tempdir().unwrap();
    for backend in BOTH {
        let (mut plain, mut watched) = (start(&state, backend), start(&state, backend));
        plain.run_until(2000.0).unwrap();
        for time in [300.0, 560.0, 700.0, 2000.0] {
            watched.run_until(time).unwrap();
            watched.save(folder.path().join("now.hdf5")).unwrap();
            watched = Simulation::new(io::read(folder.path().join("now.hdf5")).unwrap(), hardware(backend)).unwrap();
        }
        assert_eq!(plain.totals().unwrap().spent, watched.totals().unwrap().spent);
        let bodies = &plain.state().unwrap().bodies;
        assert!(bodies.len() > 50 && bodies.body(0).look.heat.is_some_and(|heat| heat.kelvin > 3000.0));
        assert!(*bodies == watched.state().unwrap().bodies, "{backend:?}");
    }
}

#[test]
fn tides_tear_a_moon_inside_the_roche_limit_into_a_ring() {
    for (distance, is_torn) in [(2.2, true), (2.6, false)] {
        let speed = (G * EARTH / (distance * RADIUS)).sqrt();
        let moon =
            Body::new(1e-3 * EARTH).sized(0.1 * RADIUS).at([distance * RADIUS, 0.0, 0.0]).moving([0.0, speed, 0.0]);
        let mut simulation = start(&breaking([earth(), moon], 400), Backend::Cpu);
        simulation.run_until(2e5).unwrap();
        let bodies = &simulation.state().unwrap().bodies;
        let directions: DVec3 = bodies.position[1..].iter().map(|place| (place - bodies.position[0]).normalize()).sum();
        assert!(
            if is_torn { bodies.len() > 150 && directions.length() < 60.0 } else { bodies.len() == 2 },
            "{directions}"
        );
    }
}

#[test]
fn a_black_hole_swallows_what_reaches_it_and_tears_a_passing_star() {
    let hole = Body { look: Look { skin: Some(Skin::BlackHole), ..Look::default() }, ..Body::new(2e32).sized(3e5) };
    let passing = |velocity: [f64; 3]| {
        let mut simulation = start(
            &breaking([Body::new(2e30).sized(7e8).at([2e10, 0.0, 0.0]).moving(velocity), hole.clone()], 200),
            Backend::Cpu,
        );
        simulation.run_until(4e4).unwrap();
        simulation.state().unwrap().bodies.clone()
    };
    let (fallen, torn) = (passing([0.0; 3]), passing([-1.04e6, 5.2e5, 0.0]));
    assert!(fallen.id == [1] && (fallen.radius[0] / 3.03e5 - 1.0).abs() < 1e-9);
    assert!((15..80).contains(&torn.len()) && torn.slot(0).is_none());
}

#[test]
fn a_comet_leaves_a_crater_far_from_the_origin() {
    let (place, motion) = (DVec3::new(1.5e11, 0.0, 0.0), DVec3::new(0.0, 3e4, 0.0));
    let comet = Body::new(2e14).sized(5e3).at(place + DVec3::X * 1e9).moving(motion - DVec3::X * 5e4);
    for backend in BOTH {
        let mut simulation = start(
            &breaking([Body::new(2e30).sized(7e8), earth().at(place).moving(motion), comet.clone()], 400),
            backend,
        );
        simulation.run_until(2.2e4).unwrap();
        assert!(simulation.steps() < 3000, "{backend:?} {}", simulation.steps());
        let bodies = &simulation.state().unwrap().bodies;
        assert!(
            bodies.len() > 20 && bodies.slot(2).is_none() && bodies.mass[2..].iter().sum::<f64>() < 2e14,
            "{backend:?} {}",
            bodies.len()
        );
    }
}

#[test]
fn fragments_need_real_units() {
    let mut state = breaking([earth()], 100);
    state.settings.units = None;
    assert!(Simulation::new(state, Backend::Cpu).is_err_and(|error| error.to_string().contains("physical `units`")));
}

#[test]
fn far_and_heavier_bodies_change_no_impact_or_tearing() {
    let mut random = random(7);
    let far = |_| Body { mass: 1e25, ..earth() }.at(1e14 * (DVec3::from(random.random::<[f64; 3]>()) + 1.0));
    let crowd: Vec<Body> = (0..300).map(far).collect();
    let striker = Body { radius: 4.4e6, ..Body::new(2e24).at([3e7, 2e6, 0.0]).moving([-3e4, 0.0, 0.0]) };
    let moon = Body { radius: 1.7e6, ..Body::new(7e22).at([3e7, 0.0, 0.0]).moving([-2e3, 2.6e3, 0.0]) };
    for other in [striker, moon] {
        let [alone, crowded] = [&[][..], &crowd].map(|crowd| {
            let bodies = [earth(), other.clone()].into_iter().chain(crowd.iter().cloned());
            let mut simulation = start(&breaking(bodies, 200), Backend::Cpu);
            simulation.run_until(8000.0).unwrap();
            let first = simulation.take_collisions().unwrap().into_iter().min_by(|a, b| a.time.total_cmp(&b.time));
            (first.unwrap(), simulation.state().unwrap().bodies.len() - crowd.len())
        });
        assert!(alone.0.impact == crowded.0.impact && alone.1 > 50 && crowded.1 > 50, "{alone:?}, {crowded:?}");
        near(crowded.0.time / alone.0.time, 1.0, 0.02);
    }
}

#[test]
fn a_spent_budget_is_reported() {
    let striker = Body { radius: 4.4e6, ..Body::new(2e24).at([3e7, 2e6, 0.0]).moving([-3e4, 0.0, 0.0]) };
    for (budget, is_spent) in [(60, true), (400, false)] {
        let mut simulation = start(&breaking([earth(), striker.clone()], budget), Backend::Cpu);
        simulation.run_until(1000.0).unwrap();
        assert_eq!(simulation.out_of_fragments().is_some_and(|time| (500.0..800.0).contains(&time)), is_spent);
        assert_eq!(simulation.fragment_notice().is_some(), is_spent);
    }
}

#[test]
fn on_the_gpu_a_breakup_among_many_keeps_its_engine_and_resumes_exactly() {
    let pair = [earth(), earth().at([4.0 * RADIUS, 0.5 * RADIUS, 0.0]).moving([-2.2e4, 0.0, 0.0])];
    let far = |index: u32| Body::new(1e-9 * EARTH).at([0.0, f64::from(50 + index) * RADIUS, 0.0]);
    let state = breaking(pair.into_iter().chain((0..400).map(far)), 200);
    let mut plain = start(&state, Backend::Gpu);
    let first = plain.totals().unwrap();
    plain.run_until(1500.0).unwrap();
    assert!(plain.count() > 430);
    assert_eq!(crate::physics::Engine::clock(plain.on_gpu().unwrap()).steps, plain.steps());
    near(plain.totals().unwrap().drift_since(&first).energy, 0.0, 1e-4);

    let mut resumed = start(&state, Backend::Gpu);
    for time in [300.0, 700.0, 1500.0] {
        resumed.run_until(time).unwrap();
        resumed = start(resumed.resumable_state().unwrap(), Backend::Gpu);
    }
    assert!(plain.state().unwrap().bodies == resumed.state().unwrap().bodies);
}
