mod driver;
mod play;

use crate::app::Opening;
use crate::model::Units;
use crate::sandbox::empty_scene;
use crate::tests::common::near;
use driver::Driver;
use egui::{Event, Key, vec2};
use glam::DVec3;
use std::path::Path;
use tempfile::tempdir;

fn at(x: f64, y: f64) -> DVec3 {
    DVec3::new(x, y, 0.0)
}

/// A star at the origin and a planet at x = 1, made with the mouse.
fn sun_and_planet(folder: &Path) -> Driver {
    let mut driver = Driver::paused(folder, "figure-eight");
    driver.press("Scenes");
    driver.press("Empty space");
    driver.click(at(0.0, 0.0));
    driver.press("Earth");
    driver.click(at(1.0, 0.0));
    driver
}

#[test]
fn a_moon_made_with_the_mouse_stays_for_ten_orbits() {
    let folder = tempdir().unwrap();
    let mut driver = sun_and_planet(folder.path());
    driver.press("Follow");
    (0..20).for_each(|_| driver.press("Zoom in"));
    driver.press("Moon");
    driver.click(at(1.0026, 0.0));
    driver.press("Play");
    let (mut turned, mut last) = (0.0, DVec3::X);
    while turned < 10.0 * std::f64::consts::TAU {
        driver.frames(1);
        let report = driver.report();
        assert!(report.count == 3 && report.sample.time < 500.0);
        let offset = report.sample.bodies[2].position - report.sample.bodies[1].position;
        near(offset.length(), 0.0026, 0.0002);
        turned += std::mem::replace(&mut last, offset).angle_between(offset);
    }
    near(driver.report().sample.bodies[1].position.distance(driver.report().sample.bodies[0].position), 1.0, 0.01);
}

#[test]
fn a_launch_follows_its_preview() {
    let folder = tempdir().unwrap();
    let mut driver = sun_and_planet(folder.path());
    driver.press("Launch");
    let (from, to) = (driver.on_screen(at(1.0, 0.0)), driver.on_screen(at(1.15, -0.4)));
    driver.hold(from, to);
    let preview = driver.app().editor.tools.throw.clone().unwrap().forecast.path;
    driver.release(to);
    driver.press("Play");
    for _ in 0..12 {
        driver.frames(4);
        let place = driver.report().sample.bodies[1].position;
        let off_piece = |piece: &[DVec3]| {
            let along = piece[1] - piece[0];
            (piece[0] + along * ((place - piece[0]).dot(along) / along.length_squared()).clamp(0.0, 1.0))
                .distance(place)
        };
        near(preview.windows(2).map(off_piece).fold(f64::INFINITY, f64::min), 0.0, 2e-3);
    }
    assert!(driver.report().sample.bodies[1].position.distance(at(1.0, 0.0)) > 0.5);
}

#[test]
fn undo_takes_back_each_gesture_exactly_and_redo_repeats_it() {
    let folder = tempdir().unwrap();
    let mut driver = sun_and_planet(folder.path());
    driver.press("Edit");
    driver.press("Info");
    let mut states = vec![driver.state()];
    let gestures: [&dyn Fn(&mut Driver); 8] = [
        &|driver| driver.drag(at(1.0, 0.0), at(0.0, 1.2)),
        &|driver| driver.key(Key::O),
        &|driver| driver.fill("Mass", "12.5"),
        &|driver| driver.fill("Name", "Терра"),
        &|driver| {
            let planet = driver.on_screen(at(0.0, 1.2));
            driver.hover(planet);
            (0..3).for_each(|_| {
                driver.harness.event(Event::Zoom(1.5));
                driver.frames(3);
            });
        },
        &|driver| driver.press("Pinned"),
        &|driver| driver.press("Duplicate"),
        &|driver| driver.key(Key::Delete),
    ];
    for (index, gesture) in gestures.iter().enumerate() {
        gesture(&mut driver);
        states.push(driver.state());
        assert!(states[index].bodies != states[index + 1].bodies, "gesture {index} did nothing");
    }
    near(states[1].bodies.position[1].distance(at(0.0, 1.2)), 0.0, 1e-5);
    near(states[2].bodies.velocity[1].x, -(Units::Solar.g() / 1.2).sqrt(), 1e-6);
    near(states[3].bodies.mass[1] * 332_946.0, 12.5, 1e-3);
    for earlier in states.iter().rev().skip(1) {
        driver.press("Undo");
        assert_eq!(driver.state().bodies, earlier.bodies);
    }
    for later in &states[1..] {
        driver.press("Redo");
        assert_eq!(driver.state().bodies, later.bodies);
    }
}

#[test]
fn undo_after_playing_rewinds_to_the_exact_state_and_reset_to_the_start() {
    let folder = tempdir().unwrap();
    let mut driver = sun_and_planet(folder.path());
    let first = driver.state();
    driver.press("Play");
    driver.press("Pause");
    let before = driver.state();
    driver.click(at(-0.6, 0.0));
    driver.press("Play");
    driver.press("Undo");
    assert!(driver.state() == before && before.time > 0.0 && !driver.app().editor.playback.playing);
    driver.press("Reset");
    assert_eq!(driver.state(), first);
}

#[test]
fn view_mode_edits_nothing() {
    let folder = tempdir().unwrap();
    let mut driver = sun_and_planet(folder.path());
    driver.press("View");
    let (before, camera) = (driver.state(), driver.app().editor.view.camera);
    driver.click(at(0.0, 0.0));
    assert!(driver.shows("99.86%") && driver.shows("1 Sun"));
    driver.harness.event(Event::Zoom(2.0));
    driver.drag(at(0.0, 0.0), at(0.2, 0.2));
    [Key::Delete, Key::O].into_iter().for_each(|key| driver.key(key));
    assert!(driver.state() == before && driver.app().editor.view.camera != camera);
}

#[test]
fn two_fingers_pinch_towards_the_point_between_them() {
    let folder = tempdir().unwrap();
    let mut driver = Driver::paused(folder.path(), "figure-eight");
    let (middle, distance) = (driver.on_screen(at(0.5, 0.2)), driver.app().editor.view.camera.distance);
    driver.hover(middle);
    for (phase, spread) in
        [(egui::TouchPhase::Start, 40.0), (egui::TouchPhase::Move, 40.0), (egui::TouchPhase::Move, 80.0)]
    {
        for (id, side) in [(0, -1.0), (1, 1.0)] {
            let touch = Event::Touch {
                device_id: egui::TouchDeviceId(0),
                id: egui::TouchId(id),
                phase,
                pos: middle + vec2(side * spread, 0.0),
                force: None,
            };
            driver.harness.input_mut().events.push(touch);
        }
        driver.frames(1);
    }
    near(driver.app().editor.view.camera.distance / distance, 0.5, 0.01);
    near(driver.on_screen(at(0.5, 0.2)).distance(middle).into(), 0.0, 2.0);
}

#[test]
fn what_is_saved_opens_equal_and_a_bad_file_changes_nothing() {
    let folder = tempdir().unwrap();
    let mut driver = sun_and_planet(folder.path());
    let saved = driver.state();
    let choose = |driver: &mut Driver, item: &str, name: &str| {
        driver.press("File");
        driver.press(item);
        driver.fill("File name", folder.path().join(name).to_str().unwrap());
    };
    for name in ["mine.hdf5", "mine.toml"] {
        choose(&mut driver, "Save as…", name);
        driver.press("Scenes");
        driver.press("Empty deep space");
        assert_eq!(driver.report().count, 0);
        choose(&mut driver, "Open…", name);
        driver.press("Reset");
        driver.press("Pause");
        driver.press("Reset");
        let opened = driver.state();
        assert_eq!((&opened.bodies, opened.settings, opened.time), (&saved.bodies, saved.settings, 0.0));
    }
    std::fs::write(folder.path().join("bad.csv"), "mass,x,y,vx,vy\n1,oops,0,0,0").unwrap();
    choose(&mut driver, "Open…", "bad.csv");
    assert!(driver.shows("\"oops\" is not a number") && driver.state().bodies == saved.bodies);
    assert!(crate::sandbox::unsaved_work(folder.path()).is_empty());
}

#[test]
fn unsaved_work_is_offered_at_the_next_start() {
    let folder = tempdir().unwrap();
    let left = sun_and_planet(folder.path()).state();
    let mut driver = Driver::new(folder.path(), Opening::Named("figure-eight".into()));
    driver.press("Restore");
    driver.press("Pause");
    driver.press("Reset");
    assert_eq!(driver.state().bodies, left.bodies);
}

#[test]
fn a_galaxy_is_boxed_and_thrown_whole() {
    let folder = tempdir().unwrap();
    let mut driver = Driver::new(folder.path(), Opening::State(Box::new(empty_scene(Units::Galactic)), None));
    driver.app().editor.tools.recipe.bodies = 10_000;
    driver.click(at(-50.0, 0.0));
    driver.click(at(60.0, 0.0));
    driver.press("Launch");
    driver.drag(at(-75.0, 25.0), at(-25.0, -25.0));
    driver.drag(at(-50.0, 0.0), at(-78.0, 0.0));
    let bodies = driver.state().bodies;
    let speed = |slots: std::ops::Range<usize>| {
        slots.clone().map(|slot| bodies.velocity[slot].x).sum::<f64>() / slots.len() as f64
    };
    let (disc, halo, other) = (speed(0..4000), speed(5000..10_000), speed(10_000..20_000));
    assert!(
        bodies.len() == 20_000 && disc > 50.0 && (halo / disc - 1.0).abs() < 0.01 && other.abs() < 1.0,
        "{disc} {halo} {other}"
    );
}

#[test]
fn the_table_sorts_and_selects_and_the_facts_are_shown() {
    let folder = tempdir().unwrap();
    let mut driver = Driver::paused(folder.path(), "solar-system");
    driver.press("Info");
    driver.press("Bodies");
    assert_eq!(driver.report().rows[1].name, "Jupiter");
    driver.press("Sort by speed");
    assert_eq!(driver.report().rows[0].name, "Mercury");
    driver.press("Moon");
    driver.press("Selection");
    assert!(driver.shows("km from Earth") && driver.shows("3.8 cm"));
    driver.press("Plots");
    driver.press("Settings");
    assert!(driver.shows("direct sum on the CPU"));
}

#[test]
fn a_click_throws_the_ball_again_at_a_new_velocity() {
    let folder = tempdir().unwrap();
    let mut driver = Driver::paused(folder.path(), "obstacle");
    driver.press("Reset");
    let first = driver.state().bodies;
    driver.click(at(7.0, 6.0));
    driver.press("Pause");
    driver.press("Reset");
    let second = driver.state().bodies;
    assert!(second.position == first.position && second.velocity != first.velocity);
}

#[test]
fn artillery_is_played_to_its_end() {
    let folder = tempdir().unwrap();
    let mut driver = Driver::new(folder.path(), Opening::Artillery(Default::default(), Some(2)));
    driver.press("Start");
    let began = std::time::Instant::now();
    while !driver.shows("Next game") {
        assert!(began.elapsed().as_secs() < 300, "the game did not end");
        driver.key(Key::Space);
    }
    assert!((driver.shows(" wins!") || driver.shows("A draw")) && driver.shows("Stations left"));
}
