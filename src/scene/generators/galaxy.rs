//! `[[galaxy]]`: a disc, a bulge, a halo and a black hole, in equilibrium with one another.

use super::disc::{Disc, DiscModel, Flattening};
pub use super::sampling::Placement;
use super::sampling::{Crowd, apportion, group};
use super::sphere::{Potential, Profile, Sphere, SphereModel};
use crate::model::{Bodies, Body, Look, Skin, pair_softening};
use crate::scene::syntax::values::{Count, Direction, Finite, NotNegative, Positive, Share, Vector};
use crate::scene::{Flawed, Setting};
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
    /// The strength of two arms in the disc at the start.
    arms: Share,
    /// For the parts that have none of their own.
    softening: Option<NotNegative>,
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
    softening: Option<NotNegative>,
    #[serde(default)]
    name: String,
}

/// Turns a star about the axis towards the nearer of two trailing logarithmic arms. Its orbit keeps its shape.
fn with_arms((position, velocity): (DVec3, DVec3), strength: f64, scale_length: f64) -> (DVec3, DVec3) {
    const PITCH: f64 = 0.36;
    if strength == 0.0 {
        return (position, velocity);
    }
    let radius = position.truncate().length() / scale_length;
    let phase = 2.0 * (position.y.atan2(position.x) + (0.3 + radius).ln() / PITCH.tan());
    let turn = DQuat::from_rotation_z(-0.5 * strength * (radius * radius).min(1.0) * phase.sin());
    (turn * position, turn * velocity)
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

    /// The lengths of the disc, bulge, halo and black hole. Each shrinks with the spacing of its part's bodies.
    fn softenings(&self, counts: [usize; 3], setting: &Setting) -> [f64; 4] {
        let spacing = |size: f64, count: usize| size / (count as f64).cbrt();
        let disc = self.disc.as_ref().map(|disc| 1.77 * spacing(disc.scale_length.0, counts[0]));
        let round = |sphere: &Option<Sphere>, count| Some(2.4 * spacing(sphere.as_ref()?.scale_radius.0, count));
        // Stars of similar spacing share a length, since each further one costs the tree time.
        let like_disc = |own: f64| disc.filter(|disc| (disc / own).ln().abs() < 1.4).unwrap_or(own);
        let bulge = round(&self.bulge, counts[1]).map(like_disc);
        let halo = round(&self.halo, counts[2]);
        let length = |written: Option<NotNegative>, suited: Option<f64>| {
            setting.softening(written.or(self.softening), suited.unwrap_or(0.0))
        };
        [
            length(self.disc.as_ref().and_then(|disc| disc.softening), disc),
            length(self.bulge.as_ref().and_then(|bulge| bulge.softening), bulge),
            length(self.halo.as_ref().and_then(|halo| halo.softening), halo),
            length(self.black_hole.as_ref().and_then(|hole| hole.softening), bulge.or(disc).or(halo)),
        ]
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

    pub(in crate::scene) fn add_to(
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
        let counts = present.map(|has| if has { counts.next().unwrap_or_default() } else { 0 });
        let lengths = self.softenings(counts, setting);
        let crowd = |part: usize, name: &str, mass: Positive, colour| Crowd {
            count: counts[part],
            softening: lengths[part],
            mass: mass.0,
            group: group(None, name, colour, 0),
            placement,
            steadied: true,
        };

        let scales = self.spheres().map(|sphere| sphere.scale_radius.0);
        let scales: Vec<f64> = scales.chain(self.disc.as_ref().map(|disc| disc.scale_length.0)).collect();
        let spheres = || [(1, "bulge", &self.bulge), (2, "halo", &self.halo)].into_iter();
        let mut parts = vec![Profile { mass_within: Box::new(|_| self.hole_mass()), softening: lengths[3] }];
        parts.extend(spheres().filter_map(|(part, _, sphere)| {
            let sphere = sphere.as_ref()?;
            Some(Profile { mass_within: Box::new(|radius| sphere.mass_within(radius)), softening: lengths[part] })
        }));
        if let Some(disc) = &self.disc {
            let round = Potential::new(&scales, &parts, lengths[0], setting.g);
            let model = DiscModel::new(disc, &round, lengths[0], setting)?;
            setting.sampler.add(bodies, crowd(0, "disc", disc.mass, disc.colour), |random| {
                with_arms(model.draw(random), self.arms.0, disc.scale_length.0)
            });
            parts.push(Profile { mass_within: Box::new(|radius| disc.mass_within(radius)), softening: lengths[0] });
        }
        for (part, name, sphere) in spheres() {
            let Some(sphere) = sphere else { continue };
            let potential = Potential::new(&scales, &parts, lengths[part], setting.g);
            let flattening = self
                .disc
                .as_ref()
                .map(|disc| Flattening::new(disc, pair_softening(lengths[0], lengths[part]), setting.g));
            let model = SphereModel::new(sphere, &potential, flattening.as_ref())
                .map_err(|cause| format!("the {name} {cause}"))?;
            let crowd = crowd(part, name, sphere.mass, sphere.colour);
            setting.sampler.add_evenly(bodies, crowd, |random, even| model.draw(random, even));
        }
        if let Some(hole) = &self.black_hole {
            let mut body = Body::new(hole.mass.0).at(placement.position).moving(placement.velocity).named(&hole.name);
            (body.group, body.softening) = ("black_hole".to_owned(), lengths[3]);
            body.look = Look { skin: Some(Skin::BlackHole), trail: Some(false), ..Look::default() };
            bodies.push(body);
        }
        Ok(())
    }
}
