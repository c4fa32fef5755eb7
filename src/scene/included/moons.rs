//! Planets and their moons. An ephemeris often gives a planet the mass and the place of its whole system, so a moon that
//! is added must come out of it.

use crate::io::planet_mass;
use crate::model::{Bodies, Units};
use crate::scene::Flawed;
use glam::DVec3;

const BARYCENTRE: &str = " Barycenter";

/// What a table is measured from.
#[derive(Clone, Copy, Default)]
pub struct Centre {
    /// `None` for a barycentre.
    pub body: Option<usize>,
    pub position: DVec3,
    pub velocity: DVec3,
}

impl Centre {
    pub fn at(system: &Bodies, slot: usize) -> Self {
        Self { body: Some(slot), position: system.position[slot], velocity: system.velocity[slot] }
    }

    /// By the name that Horizons gives it. The barycentre of the solar system is the scene's origin.
    pub fn named(system: &Bodies, name: &str) -> Flawed<Self> {
        if name == "Solar System Barycenter" {
            return Ok(Self::default());
        }
        let planet = planet_of(name);
        let aliases = [name, planet, &format!("{planet}{BARYCENTRE}"), &format!("{planet}-Moon{BARYCENTRE}")];
        let slot = aliases.into_iter().find_map(|alias| system.find(alias).ok());
        let slot =
            slot.ok_or_else(|| format!("the table is centred on {name}, and the scene has no body of that name"))?;
        if !name.ends_with(BARYCENTRE) || system.mass[slot] == 0.0 {
            return Ok(Self::at(system, slot));
        }
        let family = system.select(&family(system, slot));
        Ok(Self { body: None, position: family.centre_of_mass(), velocity: family.mean_velocity() })
    }
}

/// "Earth" for "Earth-Moon Barycenter", and for "Earth".
fn planet_of(name: &str) -> &str {
    name.trim_end_matches(BARYCENTRE).trim_end_matches("-Moon")
}

/// The slots of a planet and of all that goes round it, in order.
fn family(system: &Bodies, planet: usize) -> Vec<usize> {
    (0..system.len()).filter(|&slot| slot == planet || system.primary(slot, |_| 0.0) == Some(planet)).collect()
}

/// Whether the planet is so much heavier than it is alone that its mass must count the moon's.
pub fn includes_moon(system: &Bodies, planet: usize, moon: usize, units: Units) -> bool {
    let suns = units.in_si().map(|scale| Units::Solar.scale().mass / scale.mass);
    let alone = planet_mass(planet_of(system.name(planet))).zip(suns).map(|(mass, sun)| mass * sun);
    // Published masses of a system and of its parts differ a little.
    alone.is_some_and(|alone| system.mass[planet] - alone > 0.9 * system.mass[moon])
}

/// Takes the moon's mass out of the planet, and moves the planet so that their centre of mass is where the planet was.
/// A moon that is `measured_from_planet` moves with it, and so do the other moons.
pub fn take_out(system: &mut Bodies, planet: usize, moon: usize, measured_from_planet: bool) {
    let moved = if measured_from_planet { family(system, planet) } else { vec![planet] };
    system.mass[planet] -= system.mass[moon];
    let share = system.mass[moon] / moved.iter().map(|&slot| system.mass[slot]).sum::<f64>();
    for vectors in [&mut system.position, &mut system.velocity] {
        let recoil = (vectors[moon] - vectors[planet]) * share;
        moved.iter().for_each(|&slot| vectors[slot] -= recoil);
    }
}
