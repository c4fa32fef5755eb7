//! `[[galaxy]]`: a disc, a bulge, a halo and a black hole, in equilibrium with one another.

use super::disc::{Disc, DiscModel};
pub use super::sampling::Placement;
use super::sampling::{Crowd, apportion, group};
use super::sphere::{Potential, Sphere, SphereModel};
use super::values::{Count, Direction, Finite, Positive, Vector};
use super::{Flawed, Setting};
use crate::model::{Bodies, Body, Look, Skin};
use glam::{DQuat, DVec3};
use serde::Deserialize;

/// How the disc, bulge and halo share the bodies. Stars get more than their mass would earn them.
const SHARES: [f64; 3] = [0.4, 0.1, 0.5];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Galaxy {
    pub bodies: Count,
    disc: Option<Disc>,
    bulge: Option<Sphere>,
    halo: Option<Sphere>,
    black_hole: Option<BlackHole>,
    position: Option<Vector>,
    velocity: Option<Vector>,
    spin: Option<Direction>,
    /// The disc's angles to the orbit, in degrees (Toomre & Toomre 1972).
    inclination: Option<Finite>,
    argument: Option<Finite>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct BlackHole {
    mass: Positive,
    #[serde(default)]
    name: String,
}

impl Galaxy {
    fn spheres(&self) -> impl Iterator<Item = &Sphere> {
        self.bulge.iter().chain(&self.halo)
    }

    fn hole_mass(&self) -> f64 {
        self.black_hole.as_ref().map_or(0.0, |hole| hole.mass.0)
    }

    pub fn mass(&self) -> f64 {
        let spheres: f64 = self.spheres().map(|sphere| sphere.mass.0).sum();
        spheres + self.hole_mass() + self.disc.as_ref().map_or(0.0, |disc| disc.mass.0)
    }

    /// A softening that suits `count` bodies. It shrinks with their spacing.
    pub fn softening(&self, count: usize) -> f64 {
        let innermost = self.spheres().map(|sphere| sphere.scale_radius.0).reduce(f64::min);
        let size = self.disc.as_ref().map(|disc| disc.scale_length.0).or(innermost);
        2.4 * size.unwrap_or(1.0) / (count as f64).cbrt()
    }

    pub fn is_placed(&self) -> bool {
        self.position.is_some() || self.velocity.is_some()
    }

    /// `pericentre` is the azimuth from which the argument counts back to the disc's node.
    pub fn placement(&self, pericentre: f64) -> Placement {
        let radians = |angle: Option<Finite>| angle.unwrap_or_default().0.to_radians();
        let tilted = DQuat::from_rotation_z(pericentre - radians(self.argument))
            * DQuat::from_rotation_x(radians(self.inclination));
        Placement {
            position: self.position.unwrap_or_default().0,
            velocity: self.velocity.unwrap_or_default().0,
            turn: self.spin.map_or(tilted, |spin| DQuat::from_rotation_arc(DVec3::Z, spin.0)),
        }
    }

    pub(super) fn add_to(
        &self,
        bodies: &mut Bodies,
        count: usize,
        placement: Placement,
        setting: &mut Setting,
    ) -> Flawed<()> {
        if self.spin.is_some() && (self.inclination.is_some() || self.argument.is_some()) {
            return Err("a galaxy has a spin, or an inclination and argument, but not both".to_owned());
        }
        let present = [self.disc.is_some(), self.bulge.is_some(), self.halo.is_some()];
        let shares: Vec<f64> =
            SHARES.into_iter().zip(present).filter_map(|(share, has)| has.then_some(share)).collect();
        if shares.is_empty() || setting.g == 0.0 {
            return Err("a galaxy needs gravity, and a disc, a bulge or a halo".to_owned());
        }
        let mut counts = apportion(count - usize::from(self.black_hole.is_some()), &shares)?.into_iter();
        let mut crowd = |name: &str, mass: Positive, colour| Crowd {
            count: counts.next().unwrap_or_default(),
            mass: mass.0,
            group: group(None, name, colour, 0),
            placement,
            steadied: true,
        };

        let scales = self.spheres().map(|sphere| sphere.scale_radius.0);
        let scales: Vec<f64> = scales.chain(self.disc.as_ref().map(|disc| disc.scale_length.0)).collect();
        let round_mass = |radius: f64| self.spheres().map(|sphere| sphere.mass_within(radius)).sum::<f64>();
        let round = Potential::new(&scales, self.hole_mass(), round_mass, setting);
        let all_mass =
            |radius: f64| round_mass(radius) + self.disc.as_ref().map_or(0.0, |disc| disc.mass_within(radius));
        let averaged = Potential::new(&scales, self.hole_mass(), all_mass, setting);

        if let Some(disc) = &self.disc {
            let model = DiscModel::new(disc, &round, setting)?;
            setting.sampler.add(bodies, crowd("disc", disc.mass, disc.colour), |random| model.draw(random));
        }
        for (name, sphere) in [("bulge", &self.bulge), ("halo", &self.halo)] {
            let Some(sphere) = sphere else { continue };
            let model = SphereModel::new(sphere, &averaged).map_err(|cause| format!("the {name} {cause}"))?;
            setting
                .sampler
                .add_evenly(bodies, crowd(name, sphere.mass, sphere.colour), |random, even| model.draw(random, even));
        }
        if let Some(hole) = &self.black_hole {
            let mut body = Body::new(hole.mass.0).at(placement.position).moving(placement.velocity).named(&hole.name);
            body.group = "black_hole".to_owned();
            body.look = Look { skin: Some(Skin::BlackHole), trail: Some(false), colour: None };
            bodies.push(body);
        }
        Ok(())
    }
}
