use super::damaged;
use crate::model::Units;
use crate::tests::common::{near, scene};
use crate::{Scene, io};

#[test]
fn a_bad_scene_is_refused_by_line_and_cause() {
    for (text, words) in [
        ("[[body]]\nraduis = 1", "line 2: unknown key \"raduis\"; the nearest is \"radius\""),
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
