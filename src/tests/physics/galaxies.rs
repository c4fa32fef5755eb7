use crate::tests::common::{near, scene, start};
use crate::{Backend, Scene, State};
use glam::DVec3;

const SPIRAL: &str = "units = 'galactic'
[[galaxy]]
bodies = 6000
disc = { mass = 4, scale_length = 3, scale_height = 0.6, toomre_q = 1.8 }
bulge = { mass = 1, scale_radius = 1 }
halo = { mass = 60, scale_radius = 20 }";

fn half_mass_radius(state: &State, group: &str) -> f64 {
    let bodies = &state.bodies;
    let slots: Vec<usize> = (0..bodies.len()).filter(|&slot| bodies.group_of(slot).name == group).collect();
    // A few thousand bodies let the centre wander.
    let centre = bodies.select(&slots).median_position();
    let mut radii: Vec<f64> = slots.iter().map(|&slot| bodies.position[slot].distance(centre)).collect();
    radii.sort_by(f64::total_cmp);
    radii[radii.len() / 2]
}

#[test]
fn a_galaxy_stays_as_it_was_made() {
    let before = scene(SPIRAL);
    near(half_mass_radius(&before, "disc"), 1.678 * 3.0, 0.3);
    let mut simulation = start(&before, Backend::Gpu);
    let totals = simulation.totals().unwrap();
    near(-2.0 * totals.kinetic / totals.potential, 1.0, 0.06);
    simulation.run_until(0.1).unwrap();
    for group in ["disc", "bulge", "halo"] {
        near(half_mass_radius(simulation.state().unwrap(), group) / half_mass_radius(&before, group), 1.0, 0.12);
    }
}

/// The tensor virial theorem: the same speeds along each axis need the same virial along each.
#[test]
fn a_bulge_has_the_shape_that_its_disc_gives_it() {
    let State { bodies, .. } = scene(
        "[[galaxy]]
        bodies = 30000
        softening = 0.1
        disc = { mass = 4, scale_length = 2, scale_height = 0.3, toomre_q = 1 }
        bulge = { mass = 1, scale_radius = 1 }",
    );
    let (mut virial, mut squares) = (DVec3::ZERO, DVec3::ZERO);
    for slot in (0..bodies.len()).filter(|&slot| bodies.group_of(slot).name == "bulge") {
        let here = bodies.position[slot];
        for (there, mass) in bodies.position.iter().zip(&bodies.mass) {
            let square = here.distance_squared(*there) + 0.01;
            virial += here * (here - *there) * *mass / (square * square.sqrt());
        }
        squares += bodies.velocity[slot] * bodies.velocity[slot];
    }
    for axis in 0..3 {
        near(virial[axis] / squares[axis], 1.0, 0.1);
    }
}

#[test]
fn generation_does_not_depend_on_the_threads() {
    let build = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Scene::load("antennae").unwrap().with_bodies(60_000).build().unwrap())
    };
    assert!(build(1) == build(5));
}
