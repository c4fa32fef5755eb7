//! `[[plummer]]` and `[[cloud]]`: round populations with formulas of their own.

use super::mass_function::MassFunction;
use super::sampling::{Crowd, Placement, direction, group, normal};
use crate::model::Elements;
use crate::model::{Bodies, Colour};
use crate::scene::syntax::values::{Count, NotNegative, Positive, Share, Vector, one};
use crate::scene::{Flawed, Setting};
use glam::DVec3;
use rand::Rng;
use serde::Deserialize;
use std::f64::consts::TAU;
use std::ops::Range;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plummer {
    pub bodies: Count,
    mass: Option<Positive>,
    scale_radius: Option<Positive>,
    mass_function: Option<MassFunction>,
    binaries: Option<Binaries>,
    softening: Option<NotNegative>,
    position: Vector,
    velocity: Vector,
    group: Option<String>,
    colour: Option<Colour>,
    trails: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Binaries {
    /// Of the bodies that are in a pair.
    share: Share,
    semi_major_axis: Positive,
}

impl Binaries {
    /// Pairs up the first of `slots`, each pair about the place and motion that its first body had.
    fn pair(&self, bodies: &mut Bodies, slots: Range<usize>, setting: &mut Setting) {
        let mut random = setting.sampler.stream();
        let pairs = (0.5 * self.share.0 * slots.len() as f64) as usize;
        for slot in slots.step_by(2).take(pairs) {
            let [thermal, tilt, node, argument, phase]: [f64; 5] = random.random();
            // A thermal distribution, short of the orbits that would take most of the steps.
            let eccentricity = 0.9 * thermal.sqrt();
            let orbit = Elements {
                pericentre: self.semi_major_axis.0 * (1.0 - eccentricity),
                eccentricity,
                inclination: (2.0 * tilt - 1.0).acos(),
                ascending_node: TAU * node,
                argument_of_pericentre: TAU * argument,
                true_anomaly: Elements::true_anomaly(TAU * phase, eccentricity),
            };
            let total = bodies.mass[slot] + bodies.mass[slot + 1];
            let (apart, motion) = orbit.vectors(setting.g * total);
            let centre = bodies.position[slot];
            let drift = bodies.velocity[slot];
            for (slot, side) in [(slot, -bodies.mass[slot + 1] / total), (slot + 1, bodies.mass[slot] / total)] {
                (bodies.position[slot], bodies.velocity[slot]) = (centre + side * apart, drift + side * motion);
            }
        }
    }
}

/// Gives the last `count` bodies their own masses, and pairs some up.
pub(in crate::scene) fn make_stars(
    bodies: &mut Bodies,
    count: usize,
    masses: Option<&MassFunction>,
    binaries: Option<&Binaries>,
    setting: &mut Setting,
) -> Flawed<()> {
    if masses.is_none() && binaries.is_none() {
        return Ok(());
    }
    setting.sampler.alone("a mass function and binaries")?;
    let slots = bodies.len() - count..bodies.len();
    masses.map_or(Ok(()), |masses| masses.apply(bodies, slots.clone(), setting))?;
    binaries.iter().for_each(|binaries| binaries.pair(bodies, slots.clone(), setting));
    Ok(())
}

impl Plummer {
    /// In equilibrium (Aarseth, Hénon & Wielen 1974), out to the 99.9% of the mass within 39 scale radii.
    pub(in crate::scene) fn add_to(&self, bodies: &mut Bodies, count: usize, setting: &mut Setting) -> Flawed<()> {
        let mass = self.mass.unwrap_or_else(one).0;
        let scale = self.scale_radius.unwrap_or_else(one).0;
        let crowd = Crowd {
            count,
            mass,
            // A third of the distance between nearest neighbours at the half-mass radius. Binaries are real stars.
            softening: setting
                .softening(self.softening, 0.68 * scale / (count as f64).cbrt() * f64::from(self.binaries.is_none())),
            group: group(self.group.as_deref(), "cluster", self.colour, self.trails),
            placement: Placement::upright(self.position.0, self.velocity.0),
            steadied: true,
        };
        let central_escape = (2.0 * setting.g * mass / scale).sqrt();
        setting.sampler.add(bodies, crowd, |random| {
            let radius = (random.random_range(1e-12..0.999_f64).powf(-2.0 / 3.0) - 1.0).powf(-0.5);
            let of_escape = loop {
                let q: f64 = random.random();
                if 0.1 * random.random::<f64>() < q * q * (1.0 - q * q).powf(3.5) {
                    break q;
                }
            };
            let speed = of_escape * central_escape * (1.0 + radius * radius).powf(-0.25);
            (direction(random) * radius * scale, direction(random) * speed)
        });
        make_stars(bodies, count, self.mass_function.as_ref(), self.binaries.as_ref(), setting)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cloud {
    pub bodies: Count,
    mass: Option<Positive>,
    radius: Option<Positive>,
    softening: Option<NotNegative>,
    /// Twice the random kinetic energy over the binding energy: 0 is cold, 1 holds itself up.
    virial_ratio: NotNegative,
    /// Rigid rotation about z, as a share of the circular speed.
    rotation: NotNegative,
    position: Vector,
    velocity: Vector,
    group: Option<String>,
    colour: Option<Colour>,
    trails: usize,
}

impl Cloud {
    pub(in crate::scene) fn add_to(&self, bodies: &mut Bodies, count: usize, setting: &mut Setting) {
        let mass = self.mass.unwrap_or_else(one).0;
        let radius = self.radius.unwrap_or_else(one).0;
        let crowd = Crowd {
            count,
            mass,
            // A third of the distance between nearest neighbours.
            softening: setting.softening(self.softening, 0.3 * radius / (count as f64).cbrt()),
            group: group(self.group.as_deref(), "cloud", self.colour, self.trails),
            placement: Placement::upright(self.position.0, self.velocity.0),
            steadied: true,
        };
        let circular = (setting.g * mass / radius).sqrt();
        // A uniform sphere is bound by 3GM²/5R.
        let dispersion = circular * (self.virial_ratio.0 / 5.0).sqrt();
        setting.sampler.add(bodies, crowd, |random| {
            let place = direction(random) * random.random::<f64>().cbrt();
            let jitter = DVec3::from_array([(); 3].map(|()| normal(random))) * dispersion;
            (place * radius, jitter + DVec3::Z.cross(place) * circular * self.rotation.0)
        });
    }
}
