//! The systems that solvers are checked on: ordinary ones, and those that break tree codes.

use crate::model::{Bodies, Body, Result};
use crate::scene::Scene;
use glam::DVec3;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

#[cfg(command_line)]
pub const HARD_SYSTEMS: [&str; 12] = [
    "sphere",
    "cusp",
    "galaxy",
    "cube",
    "plane",
    "line",
    "escaper",
    "distant pair",
    "pile",
    "black hole",
    "tracers",
    "lattice",
];

fn generated(table: &str, count: usize) -> Result<Bodies> {
    Ok(Scene::parse(table, "a check")?.with_bodies(count as u64).build()?.bodies)
}

fn at_rest(count: usize, mut place: impl FnMut(usize) -> DVec3) -> Bodies {
    (0..count).map(|index| Body::new(1.0 / count as f64).at(place(index))).collect()
}

/// About `count` bodies of total mass 1 and size 1. A name not in [`HARD_SYSTEMS`] gives the sphere.
pub fn hard_system(name: &str, count: usize) -> Result<Bodies> {
    const CUSP: &str = "[[galaxy]]\nbulge = { mass = 1, scale_radius = 1 }";
    const GALAXY: &str = "[[galaxy]]\nhalo = { mass = 1, scale_radius = 1 }\n\
                          disc = { mass = 0.05, scale_length = 0.1, scale_height = 0.01 }";
    let mut random = Pcg64::seed_from_u64(1);
    let side = (count as f64).cbrt().ceil() as usize;
    let mut bodies = match name {
        "cusp" | "black hole" => generated(CUSP, count)?,
        "galaxy" => generated(GALAXY, count)?,
        "cube" => at_rest(count, |_| DVec3::from_array(random.random())),
        "lattice" => at_rest(count, |i| {
            DVec3::from_array([i % side, i / side % side, i / side / side].map(|n| n as f64 / side as f64))
        }),
        _ => generated("[[plummer]]", count)?,
    };
    match name {
        "plane" => bodies.position.iter_mut().for_each(|place| place.z = 0.0),
        "line" => bodies.position.iter_mut().for_each(|place| *place *= DVec3::X),
        "escaper" => bodies.position[count / 2].x = 1e9,
        "distant pair" => bodies.position.iter_mut().step_by(2).for_each(|place| *place += DVec3::new(1e6, 2e5, 0.0)),
        "pile" => bodies.position[..count / 20].fill(DVec3::ONE),
        "black hole" => drop(bodies.push(Body::new(1e4).at([0.3, 0.0, 0.0]))),
        "tracers" => bodies.mass.iter_mut().for_each(|mass| *mass *= if random.random_bool(0.1) { 10.0 } else { 0.0 }),
        _ => {}
    }
    Ok(bodies)
}
