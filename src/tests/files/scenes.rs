use super::damaged;
use crate::model::Units;
use crate::tests::common::{near, scene};
use crate::{Scene, io};

#[test]
fn a_bad_scene_is_refused_by_line_and_cause() {
    for (text, words) in [
        ("[[body]]\nraduis = 1", "line 2: unknown key \"raduis\"; the nearest is \"radius\""),
        ("[[body]]\nage = 1", "line 2: unknown key \"age\"; the valid ones are name, group, mass"),
        ("[[body]]\n[[body]]\norbit = { semi_major_axis = 1, eccentricity = 2 }", "below zero"),
        ("[[body]]\n\nradius = -1", "line 3: radius: must be a finite number, zero or more"),
        ("[[body]]\n[physics]\nrestitution = 1.5", "line 3: restitution: must be between 0 and 1"),
        ("[[body]]\n[[wall]]\nnormal = [0, 0, 0]", "line 3"),
        ("[[body]]\n[[box]]\nmin = [1, 1]\nmax = [0, 2]", "must be below"),
        ("[[body]]\n[[body]]\norbit = { around = 'Sum', pericentre = 1 }", "no body is named \"Sum\""),
        ("planar = true\n[[body]]\nposition = [0, 0, 1]", "every z must be 0"),
        ("[[scatter]]\nbodies = 100\nmax = [1, 1]\nradius = 0.2", "do not fit"),
        ("[[galaxy]]", "needs gravity, and a disc, a bulge or a halo"),
        ("[[plummer]]\nbodies = 3e9", "whole number from 1"),
        ("[[include]]\nfile = 'absent.csv'", "absent.csv"),
        ("", "no bodies"),
    ] {
        let message = Scene::parse(text, "bad.toml").and_then(|scene| scene.build()).unwrap_err().to_string();
        assert!(message.starts_with("bad.toml") && message.contains(words), "{message}");
    }
}

#[test]
fn damaged_scenes_are_refused_or_sound() {
    let mut built = 0;
    for name in ["antennae", "obstacle", "ringed-planet", "platforms", "cold-collapse"] {
        for bytes in damaged(&std::fs::read(format!("scenes/{name}.toml")).unwrap(), 150) {
            let scene = Scene::parse(&String::from_utf8_lossy(&bytes), name);
            let Ok(state) = scene.and_then(|scene| scene.with_bodies(40).build()) else { continue };
            assert!(state.bodies.first_flaw().is_none() && state.validate().is_ok());
            built += 1;
        }
    }
    assert!(built > 20);
}

#[test]
fn a_hyperbola_may_be_given_by_its_axis() {
    let state =
        scene("[[body]]\n[[body]]\nmass = 0\norbit = { semi_major_axis = -3, eccentricity = 2, mean_anomaly = 50 }");
    near(state.orbit(1, None).unwrap().semi_major_axis, -3.0, 1e-12);
}

#[test]
fn stars_that_leave_their_mass_function_are_announced() {
    let notes = |mass: f64| {
        let text = format!(
            "units = 'cluster'\nplummer = [{{ bodies = 1000, mass = {mass}, mass_function = {{ kind = 'kroupa' }} }}]"
        );
        super::including(&text, &[]).unwrap().1
    };
    assert!(notes(1e4).contains("mass_function") && notes(1e4).contains("748"), "{}", notes(1e4));
    assert_eq!(notes(565.0), "");
}

#[test]
fn scattered_balls_stay_in_their_ranges_and_apart() {
    for seed in 0..20 {
        let text = format!(
            "seed = {seed}\nscatter = [{{ bodies = {}, min = [1, 2, 0], max = [9, 5, {}], radius = [0.05, 0.1], speed = [2, 3] }}]",
            1 + 15 * seed,
            seed % 3
        );
        let bodies = scene(&text).bodies;
        for a in 0..bodies.len() {
            assert!((1.05..8.95).contains(&bodies.position[a].x) && (2.0..3.0).contains(&bodies.velocity[a].length()));
            assert!(
                (0..a).all(|b| bodies.position[a].distance(bodies.position[b]) >= bodies.radius[a] + bodies.radius[b])
            );
        }
    }
}

#[test]
fn included_files_are_converted_placed_and_moved() {
    let folder = tempfile::tempdir().unwrap();
    io::write(folder.path().join("pair.hdf5"), &scene("units = 'solar'\nbody = [{ position = [1, 0] }]")).unwrap();
    let path = folder.path().join("both.toml");
    std::fs::write(&path, "units = 'si'\ninclude = [{ file = 'pair.hdf5' }, { file = 'pair.hdf5', position = [0, 5], velocity = [0, 7] }]").unwrap();
    let state = Scene::load(&path).unwrap().build().unwrap();
    assert_eq!((state.units(), state.bodies.position[1].y, state.bodies.velocity[1].y), (Units::Si, 5.0, 7.0));
    near(state.bodies.position[0].x, 1.495_978_707e11, 1.0);

    std::fs::write(&path, "include = [{ file = 'both.toml' }]").unwrap();
    assert!(Scene::load(&path).unwrap().build().unwrap_err().to_string().contains("cannot include"));
}

#[test]
fn an_exported_scene_builds_the_same_state() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["solar-system", "platforms", "tests/files/version-1.toml"] {
        let (state, path) = (Scene::load(name).unwrap().build().unwrap(), folder.path().join("saved.toml"));
        crate::scene::export(&path, &state).unwrap();
        let back = Scene::load(&path).unwrap().build().unwrap();
        assert_eq!(
            (&back.bodies, back.settings, &back.world, back.camera()),
            (&state.bodies, state.settings, &state.world, state.camera())
        );
        assert_eq!(
            (back.presentation.pilot, back.presentation.follow),
            (state.presentation.pilot, state.presentation.follow)
        );
    }
}

#[test]
fn keys_are_set_from_outside_and_amounts_carry_units() {
    let text = "units = 'galactic'\nbody = [{ name = 'Hole', position = ['10pc', 0] }]\nplummer = [{ bodies = 10 }]";
    let with = |key: &str, value: &str| Scene::parse(text, "a.toml")?.with_key(key, value).checked()?.build();
    near(with("seed", "1").unwrap().bodies.position[0].x, 0.01, 1e-15);
    near(with("plummer.0.mass", "4").unwrap().bodies.total_mass(), 5.0, 1e-12);
    near(with("body.Hole.mass", "4e6Msun").unwrap().bodies.mass[0], 4e-4, 1e-9);
    assert_eq!(with("physics.collisions", "merge").unwrap().settings.collisions, crate::Collisions::Merge);
    for (key, value, words) in [
        ("plummer.0.mas", "4", "plummer.0.mas: unknown key \"mas\"; the nearest is \"mass\""),
        ("plumer.0.mass", "4", "the nearest is \"plummer\""),
        ("plummer.1.mass", "4", "from 0 to 0"),
        ("plummer.0.mass", "-4", "above zero"),
        ("plummer.0.mass", "4km", "not one of mass"),
        ("units", "nbody", "line 2: position: N-body units have no real length"),
    ] {
        let message = with(key, value).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn an_included_scene_is_brought_to_the_epoch_and_the_frame() {
    let later = scene("epoch = 2451645.0\nframe = 'icrf'\ninclude = [{ file = 'solar-system' }]");
    let mut simulation =
        crate::tests::common::start(&Scene::load("solar-system").unwrap().build().unwrap(), crate::Backend::Cpu);
    simulation.run_until(100.0).unwrap();
    let turned =
        glam::DQuat::from_rotation_x(23.439_291_1_f64.to_radians()) * simulation.state().unwrap().bodies.position[3];
    near(later.bodies.position[3].distance(turned), 0.0, 1e-8);
}

#[test]
fn nbody_units_are_exported_so_that_orbits_close() {
    let folder = tempfile::tempdir().unwrap();
    for g in [1.0, 4.0f64] {
        let path = folder.path().join("pair.gadget");
        io::write(
            &path,
            &scene(&format!("physics = {{ G = {g} }}\nbody = [{{}}, {{ mass = 0, orbit = {{ pericentre = 1 }} }}]")),
        )
        .unwrap();
        near(io::read(&path).unwrap().bodies.velocity[1].y, 207.386, 1e-2);
    }
}
