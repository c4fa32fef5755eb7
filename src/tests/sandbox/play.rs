//! What a new player tries: real things, throws that hit, going back, typing, saving, a phone, and the games.

use super::{Driver, at, sun_and_planet};
use crate::app::Opening;
use crate::model::{Collisions, Shape, Units};
use crate::sandbox::{empty_scene, unsaved_work};
use crate::tests::common::near;
use egui::{Event, Key, Modifiers, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use glam::DVec3;
use tempfile::tempdir;

const KILOMETRES: f64 = 1.495_978_707e8;

/// Pulls a new body back from `from`, so that it would fly to `towards`, and keeps holding it.
fn pull(driver: &mut Driver, from: DVec3, towards: DVec3, points: f32) -> egui::Pos2 {
    let (start, end) = (driver.on_screen(from), driver.on_screen(towards));
    let held = start + (start - end).normalized() * points;
    driver.hold(start, held);
    held
}

#[test]
fn a_black_hole_put_on_the_sun_swallows_it() {
    let folder = tempdir().unwrap();
    let mut driver = Driver::paused(folder.path(), "solar-system");
    assert!(driver.shows(" 2000"));
    ["+ Add", "Black hole"].into_iter().for_each(|label| driver.press(label));
    driver.click(at(0.0, 0.0));
    driver.press("Play");
    let state = driver.state();
    assert!(state.settings.collisions == Collisions::Fragment && state.bodies.find("Sun").is_err());
    let hole = state.bodies.body(state.bodies.find("Black hole").unwrap());
    near(hole.mass, 11.0, 1e-3);
    assert!(hole.velocity.length() < 1e-4);
}

#[test]
fn a_throw_near_a_planet_hits_it_and_the_view_moves_in() {
    for (aim, offset) in [("hits head-on", 0.0), ("grazes it", 0.75)] {
        let folder = tempdir().unwrap();
        let mut driver = sun_and_planet(folder.path());
        driver.press("Mars");
        if offset > 0.0 {
            ["Aim", aim].into_iter().for_each(|label| driver.press(label));
        }
        let held = pull(&mut driver, at(1.0, 0.6), at(1.0, 0.0), 90.0);
        let hit = *driver.app().editor.tools.throw.as_ref().unwrap().forecast.hit().unwrap();
        near(hit.offset.cross(hit.motion).length() / (hit.contact * hit.speed_at_contact()), offset, 0.05);
        driver.release(held);
        driver.press("Watch the impact");
        driver.wait_until(|driver| driver.app().editor.tools.impact.is_none());
        let (report, editor) = (driver.report(), &driver.app().editor);
        assert!(
            editor.view.followed() == Some(1)
                && editor.view.camera.distance * KILOMETRES < 3e5
                && editor.playback.speed < 0.01
        );
        assert!(report.count > 100 && driver.state().bodies.body(1).look.heat.is_some(), "{aim}");
    }
}

#[test]
fn a_throw_s_path_is_whole_and_smooth() {
    let folder = tempdir().unwrap();
    for (kind, towards) in [("Black hole", at(-1.0, 2.5)), ("Earth", at(0.0, 0.75))] {
        let mut driver = sun_and_planet(folder.path());
        driver.press(kind);
        pull(&mut driver, at(-1.0, 0.6), towards, 70.0);
        let path = driver.app().editor.tools.throw.take().unwrap().forecast.path;
        let turns = path.windows(3).map(|three| (three[1] - three[0]).angle_between(three[2] - three[1]));
        assert!(
            path.windows(2).map(|two| two[0].distance(two[1])).sum::<f64>() > 2.0 && turns.fold(0.0, f64::max) < 0.3,
            "{kind}"
        );
        drop(driver);
        std::fs::remove_dir_all(folder.path().join("unsaved")).unwrap();
    }
}

#[test]
fn going_back_keeps_trails_and_the_scene_in_sight_and_drops_the_old_future() {
    let folder = tempdir().unwrap();
    let mut driver = Driver::paused(folder.path(), "solar-system");
    let camera = driver.app().editor.view.camera;
    ["+ Add", "Jupiter"].into_iter().for_each(|label| driver.press(label));
    driver.click(at(2.5, 0.0));
    ["Follow", "Play"].into_iter().for_each(|label| driver.press(label));
    driver.wait_until(|driver| driver.report().checkpoints.len() > 3);
    ["Pause", "Reset"].into_iter().for_each(|label| driver.press(label));
    assert!(driver.report().count == 11 && driver.app().editor.view.camera == camera);
    ["Play", "Pause"].into_iter().for_each(|label| driver.press(label));
    let report = driver.report();
    assert!(report.checkpoints.iter().all(|&time| time <= report.sample.time));
    assert!(report.frame_data.trails.next_sample(report.sample.time, report.sample.time + 5.0).is_some());
}

#[test]
fn the_camera_stops_at_a_surface_and_scrolling_back_resizes_nothing() {
    let folder = tempdir().unwrap();
    let mut driver = sun_and_planet(folder.path());
    ["Edit", "Follow"].into_iter().for_each(|label| driver.press(label));
    let (before, planet) = (driver.state(), driver.on_screen(at(1.0, 0.0)));
    driver.hover(planet);
    for (factor, radii) in [(1e9, 1.0 / 0.36), (0.1, 10.0 / 0.36)] {
        driver.harness.event(Event::Zoom(factor));
        driver.frames(4);
        near(driver.app().editor.view.camera.distance / before.bodies.radius[1], radii, 0.01);
    }
    assert_eq!(driver.state(), before);
}

#[test]
fn the_camera_follows_what_absorbs_its_body() {
    let folder = tempdir().unwrap();
    let mut driver = sun_and_planet(folder.path());
    driver.press("At rest");
    driver.click(at(-0.2, 0.0));
    ["Follow", "Play"].into_iter().for_each(|label| driver.press(label));
    driver.wait_until(|driver| driver.app().editor.view.followed() == Some(0));
    assert_eq!(driver.report().count, 2);
}

#[test]
fn a_value_is_typed_with_its_unit_or_refused_with_the_reason() {
    let folder = tempdir().unwrap();
    let mut driver = sun_and_planet(folder.path());
    ["Edit", "Info"].into_iter().for_each(|label| driver.press(label));
    near(driver.state().bodies.radius[1] * KILOMETRES, 6371.0, 0.1);
    driver.fill("Mass", "1 Sun");
    for (typed, reason) in [("-5", "zero or more"), ("3 km", "not one of mass")] {
        driver.fill("Mass", typed);
        assert!(driver.shows(reason), "{typed}");
        near(driver.state().bodies.mass[1], 1.0, 1e-12);
    }
}

#[test]
fn a_moon_put_on_a_planet_or_beside_it_goes_round_that() {
    let folder = tempdir().unwrap();
    let mut driver = sun_and_planet(folder.path());
    driver.press("Moon");
    for (slot, points) in [(2, 0.0), (3, 24.0)] {
        driver.click(at(1.0, points * 3.6 / 720.0));
        let orbit = driver.state().orbit(slot, Some(1)).unwrap();
        assert!(orbit.eccentricity < 0.01 && (2e4..5e5).contains(&(orbit.pericentre * KILOMETRES)), "{orbit:?}");
    }
}

#[test]
fn save_keeps_its_name_and_the_usual_keys_work() {
    let folder = tempdir().unwrap();
    let (mut driver, path) = (sun_and_planet(folder.path()), folder.path().join("mine.hdf5"));
    let command = |driver: &mut Driver, key: Key| {
        driver.harness.key_press_modifiers(Modifiers::COMMAND, key);
        driver.frames(6);
    };
    command(&mut driver, Key::S);
    command(&mut driver, Key::A);
    driver.harness.event(Event::Text(path.display().to_string()));
    driver.key(Key::Enter);
    driver.click(at(-1.0, 0.0));
    command(&mut driver, Key::S);
    assert!(crate::io::read(&path).unwrap().bodies.len() == 3 && unsaved_work(folder.path()).is_empty());
    driver.press("Aim");
    driver.key(Key::Escape);
    assert!(!driver.shows("flies free") && driver.report().selection.len() == 1);
    driver.press("View");
    command(&mut driver, Key::Z);
    command(&mut driver, Key::Q);
    assert!(driver.report().count == 2 && driver.app().editor.requests == [crate::app::Request::Quit]);
    drop(driver);
    let reopened = Driver::new(folder.path(), Opening::State(Box::new(crate::io::read(&path).unwrap()), None));
    assert!(!reopened.shows("Restore") && unsaved_work(folder.path()).len() == 1);
}

#[test]
fn on_a_phone_the_sky_is_wide_and_every_button_takes_a_finger() {
    let folder = tempdir().unwrap();
    let mut driver = Driver::paused(folder.path(), "solar-system");
    driver.harness.set_size(vec2(480.0, 720.0));
    driver.frames(3);
    for label in ["+ Add", "Info"] {
        driver.press(label);
        let sky = driver.harness.get_by_label("Sky").rect();
        assert!(sky.width() > 460.0 && sky.height() > 280.0, "{sky}");
        near(driver.on_screen(DVec3::ZERO).distance(sky.center()).into(), 0.0, 1.0);
    }
    for role in [egui::Role::Button, egui::Role::Slider] {
        for node in driver.harness.get_all_by_role(role) {
            assert!(
                node.rect().height() >= 40.0 && node.rect().right() <= 480.0,
                "{:?} {}",
                node.accesskit_node().label(),
                node.rect()
            );
        }
    }
    for width in [360.0, 390.0, 480.0] {
        driver.harness.set_size(vec2(width, 720.0));
        driver.frames(3);
        let [first, last] = ["Scenes", "Info"].map(|label| driver.harness.get_by_label(label).rect());
        assert!(first.top() == last.top() && last.right() <= width, "{width}: {last}");
    }
    ["Menu", "Help"].into_iter().for_each(|label| driver.press(label));
    assert!(driver.shows("Break something"));
}

#[test]
fn the_palette_and_the_settings_suit_the_scene() {
    let folder = tempdir().unwrap();
    let mut driver = Driver::paused(folder.path(), "platforms");
    ["+ Add", "Box"].into_iter().for_each(|label| driver.press(label));
    assert!(!driver.shows("Jupiter") && !driver.shows("energy drift"));
    driver.drag(at(7.0, 3.0), at(8.0, 4.0));
    ["Info", "Settings"].into_iter().for_each(|label| driver.press(label));
    driver.fill("Downward pull", "1.62 m/s^2");
    driver.fill("Friction", "0.4");
    let world = driver.state().world;
    let Shape::Box { min, .. } = world.obstacles[8].shape else { panic!("{world:?}") };
    assert!(
        min.truncate().distance([7.0, 3.0].into()) < 1e-3
            && world.uniform_gravity.y == -1.62
            && world.obstacles[0].friction == 0.4
    );
    let galaxies = Driver::new(folder.path(), Opening::State(Box::new(empty_scene(Units::Galactic)), None));
    assert!(galaxies.shows("Elliptical galaxy") && galaxies.shows("Tilt") && !galaxies.shows("Comet"));
}

#[test]
fn clicks_score_nothing_in_the_challenge_and_a_good_throw_does() {
    let folder = tempdir().unwrap();
    let mut driver = Driver::paused(folder.path(), "figure-eight");
    ["Scenes", "Orbit challenge"].into_iter().for_each(|label| driver.press(label));
    driver.click(at(0.5, 0.0));
    assert_eq!(driver.report().count, 1);
    let held = pull(&mut driver, at(0.6, 0.0), at(0.6, 1.0), 101.0);
    driver.release(held);
    driver.wait_until(|driver| driver.shows("Score 1"));
}

#[test]
fn every_card_in_the_gallery_has_a_picture() {
    let names =
        crate::scene::built_in_names().into_iter().chain(["artillery", "challenge", "empty-space", "empty-deep-space"]);
    assert_eq!(Vec::from_iter(names.filter(|name| crate::scene::thumbnail(name).is_none())), [""; 0]);
}
