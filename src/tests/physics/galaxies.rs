use crate::tests::common::{near, scene, start};
use crate::{Backend, Scene, State};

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

#[test]
fn generation_does_not_depend_on_the_threads() {
    let build = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Scene::load("antennae").unwrap().with_bodies(60_000).build().unwrap())
    };
    assert!(build(1) == build(5));
}
