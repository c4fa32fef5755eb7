//! Writes a state of a few bodies as a scene file that people can edit.

use crate::io::{WHOLE_EXTENSION, replace_file};
use crate::model::{Collisions, Error, Group, Obstacle, Result, Shape, State};
use serde_json::{Value, json};
use std::path::Path;

pub const MOST_EXPORTED: usize = 5000;

pub fn export(path: &Path, state: &State) -> Result<()> {
    if state.bodies.len() > MOST_EXPORTED || state.bodies.is_empty() {
        let cause =
            format!("a scene file lists from 1 to {MOST_EXPORTED} bodies; save a .{WHOLE_EXTENSION} file instead");
        return Err(Error::input(path.display(), cause));
    }
    let text = as_toml(state)?;
    replace_file(path, |file| file.write_all(text.as_bytes()))
}

pub fn as_toml(state: &State) -> Result<String> {
    let mut scene = describe(state);
    prune(&mut scene);
    toml::to_string(&scene).map_err(|cause| Error::input("the scene", cause))
}

/// TOML has no null, and keys at their defaults are noise.
fn prune(value: &mut Value) {
    match value {
        Value::Object(table) => {
            let is_default = |key: &str, value: &Value| {
                value.is_null() || *value == "" || *value == json!([]) || (*value == false && key != "trail")
            };
            table.retain(|key, value| !is_default(key, value));
            table.values_mut().for_each(prune);
        }
        Value::Array(items) => items.iter_mut().for_each(prune),
        _ => {}
    }
}

fn describe(state: &State) -> Value {
    let State { bodies, settings, world, presentation: shown, .. } = state;
    let body = |slot: usize| {
        let body = bodies.body(slot);
        json!({
            "name": body.name, "group": body.group, "mass": body.mass, "radius": body.radius,
            "position": body.position, "velocity": body.velocity, "pinned": body.pinned,
            "colour": body.look.colour.or(Some(bodies.group_of(slot).colour).filter(|&colour| colour != Group::named(&body.group).colour)), "skin": body.look.skin, "trail": body.look.trail,
            "softening": Some(body.softening).filter(|&length| length > 0.0 && settings.softening.is_none()),
            "drag": body.material.drag, "restitution": body.material.restitution,
        })
    };
    let obstacles = |boxes: bool| -> Vec<Value> {
        let table = |&Obstacle { shape, restitution, friction }: &Obstacle| match shape {
            Shape::Wall { point, normal } if !boxes => {
                Some(json!({ "point": point, "normal": normal, "restitution": restitution, "friction": friction }))
            }
            Shape::Box { min, max } if boxes => {
                Some(json!({ "min": min, "max": max, "restitution": restitution, "friction": friction }))
            }
            _ => None,
        };
        world.obstacles.iter().filter_map(table).collect()
    };
    // Listed bodies are numbered from 0.
    let reference = |id: u64| {
        bodies.slot(id).map(|slot| {
            if bodies.find(bodies.name(slot)) == Ok(slot) { bodies.name(slot).to_owned() } else { slot.to_string() }
        })
    };
    let camera = state.camera();
    let dt = if settings.shared_step && settings.dt.is_none() { json!("shared") } else { json!(settings.dt) };
    json!({
        "title": shown.title, "description": shown.description, "units": settings.units, "planar": world.planar,
        "epoch": state.date(), "frame": shown.frame,
        "duration": shown.duration, "trail_time": shown.trail_time, "click_restarts": shown.click_restarts,
        "physics": {
            "G": settings.g, "softening": settings.softening, "gravity": settings.gravity, "accuracy": settings.accuracy,
            "integrator": settings.integrator, "dt": dt, "collisions": settings.collisions,
            "fragments": (settings.collisions == Collisions::Fragment).then_some(settings.fragments),
            "relativity": settings.relativity, "restitution": settings.restitution, "uniform_gravity": world.uniform_gravity, "drag": world.drag,
        },
        "camera": {
            "target": camera.target, "distance": camera.distance, "azimuth": camera.azimuth,
            "elevation": camera.elevation, "exposure": camera.exposure, "follow": shown.follow.and_then(reference),
        },
        "pilot": shown.pilot.and_then(|pilot| Some(json!({ "body": reference(pilot.body)?, "thrust": pilot.thrust, "walk": pilot.walk, "jump": pilot.jump, "goal": pilot.goal.and_then(reference), "reach": pilot.reach }))),
        "body": (0..bodies.len()).map(body).collect::<Vec<Value>>(),
        "potential": world.potentials.iter().map(crate::scene::potential::External::describing).collect::<Vec<Value>>(),
        "wall": obstacles(false),
        "box": obstacles(true),
    })
}
