//! A system gives the same answer when it is shifted, boosted, put in other units, dated otherwise, saved and included,
//! or joined by a far body.

use super::BOTH;
use crate::tests::common::{near, random, scene, start};
use crate::{Backend, Body, DVec3, Integrator, State, Units, io};
use rand::Rng;

const DAYS: f64 = 300.0;
const EPOCH: f64 = 2_460_000.5;

/// A star with two planets, a moon and a comet, in solar units.
fn planetary_system(random: &mut impl Rng) -> State {
    let mut orbit = |axis: f64, most_eccentric: f64| {
        let [size, shape, tilt, turn, phase]: [f64; 5] = random.random();
        format!(
            "semi_major_axis = {}, eccentricity = {}, inclination = {}, argument_of_pericentre = {}, mean_anomaly = {}",
            axis * (1.0 + 0.2 * size),
            most_eccentric * shape,
            20.0 * tilt,
            360.0 * turn,
            360.0 * phase
        )
    };
    let [inner, outer, moon, comet] = [orbit(0.1, 0.3), orbit(2.0, 0.1), orbit(0.01, 0.1), orbit(0.7, 0.6)];
    scene(&format!(
        "units = 'solar'\nepoch = {EPOCH}\nframe = 'ecliptic'\nphysics = {{ relativity = true }}
        body = [{{}}, {{ mass = 1e-5, orbit = {{ {inner} }} }}, {{ name = 'Giant', mass = 1e-3, orbit = {{ {outer} }} }},
                {{ mass = 1e-8, orbit = {{ around = 'Giant', {moon} }} }}, {{ mass = 0, orbit = {{ {comet} }} }}]"
    ))
}

/// Where the first `count` bodies are after so many days, in au from the first, and what each goes round.
fn answer(state: &State, count: usize, days: f64) -> Vec<(DVec3, Option<u64>)> {
    let mut simulation = start(state, Backend::Cpu);
    simulation.run_until(state.time + state.units().read(crate::Quantity::Time, &format!("{days}d")).unwrap()).unwrap();
    let mut end = simulation.state().unwrap().clone();
    end.set_units(Units::Solar).unwrap();
    let of =
        |slot| (end.bodies.position[slot] - end.bodies.position[0], end.orbit(slot, None).map(|orbit| orbit.around));
    (1..count).map(of).collect()
}

fn vector(random: &mut impl Rng, size: f64) -> DVec3 {
    (DVec3::from(random.random::<[f64; 3]>()) - 0.5).normalize() * size
}

fn moved(state: &State, position: DVec3, velocity: DVec3) -> State {
    let mut state = state.clone();
    state.bodies.position.iter_mut().for_each(|own| *own += position);
    state.bodies.velocity.iter_mut().for_each(|own| *own += velocity);
    state
}

fn in_units(state: &State, units: Units) -> State {
    let mut state = state.clone();
    state.set_units(units).unwrap();
    state
}

#[test]
fn planets_move_alike_however_they_are_given() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..4 {
        let random = &mut random(seed);
        let state = planetary_system(random);
        let mut joined = state.clone();
        joined.bodies.push(Body::new(1e4).at(vector(random, 2e8)));
        let mut variants = vec![
            ("shifted", moved(&state, vector(random, 100.0), DVec3::ZERO), DAYS),
            ("boosted", moved(&state, DVec3::ZERO, vector(random, 0.13)), DAYS),
            ("in SI", in_units(&state, Units::Si), DAYS),
            ("in galactic units", in_units(&state, Units::Galactic), DAYS),
            ("joined", joined, DAYS),
        ];
        let mut simulation = start(&state, Backend::Cpu);
        simulation.run_until(random.random_range(-50.0..50.0)).unwrap();
        for name in ["a.hdf5", "a.holmberg"] {
            let (path, later) = (folder.path().join(name), f64::from(random.random_range(-90..90)));
            io::write(&path, &in_units(simulation.state().unwrap(), Units::Cluster)).unwrap();
            let text = format!(
                "epoch = {}\nphysics = {{ relativity = true }}\ninclude = [{{ file = {path:?} }}]",
                EPOCH + later
            );
            variants.push((name, scene(&text), DAYS - later));
        }
        let expected = answer(&state, 5, DAYS);
        assert_eq!(expected.iter().map(|(_, around)| around.unwrap()).collect::<Vec<_>>(), [0, 0, 2, 0]);
        for (name, variant, days) in variants {
            // Relativity moves the inner planet by 3e-5 au in this time.
            for (found, expected) in answer(&variant, 5, days).into_iter().zip(&expected) {
                assert!(
                    found.0.distance(expected.0) < 1e-8 && found.1 == expected.1,
                    "{name}: {found:?}, {expected:?}"
                );
            }
        }
    }
}

/// The drift after a few steps that are far too long.
fn drift(state: &State, backend: Backend) -> f64 {
    let mut simulation = start(state, backend);
    let before = simulation.totals().unwrap();
    simulation.run_steps(6).unwrap();
    simulation.totals().unwrap().drift_since(&before).energy
}

#[test]
fn lost_energy_is_the_same_share_in_any_frame_and_any_units() {
    for (seed, backend) in (0..4).zip(BOTH.into_iter().cycle()) {
        let random = &mut random(seed);
        let text = format!(
            "seed = {seed}\nunits = 'cluster'\nphysics = {{ dt = 0.2 }}
            plummer = [{{ bodies = 300, mass = 300, scale_radius = 0.5, softening = 0.03 }}]"
        );
        let free = scene(&text);
        let held = scene(&format!("{text}\npotential = [{{ kind = 'logarithmic', speed = 2, core_radius = 0.3 }}]"));
        let pairs = [
            (&free, moved(&free, vector(random, 8000.0), vector(random, 225.0))),
            (&free, in_units(&free, Units::Si)),
            (&held, in_units(&held, Units::Galactic)),
            (&held, in_units(&held, Units::Solar)),
        ];
        for (state, variant) in pairs {
            let expected = drift(state, backend);
            assert!(expected.abs() > 1e-3, "{expected}");
            near(drift(&variant, backend) / expected, 1.0, 0.05);
        }
    }
}

#[test]
fn a_cold_cloud_is_known_at_any_speed() {
    let cold = scene("cloud = [{ bodies = 300 }]");
    for state in [moved(&cold, DVec3::ZERO, DVec3::X * 50.0), cold] {
        let method = start(&state, Backend::Cpu).method().clone();
        assert!(method.is_cold && method.integrator == Integrator::Leapfrog);
    }
}
