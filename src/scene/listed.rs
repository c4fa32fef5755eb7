//! `[[body]]`: one body, placed by its vectors or by an orbit.

use super::syntax::values::{Finite, NotNegative, Positive, Share, Vector, one};
use super::{Flawed, Setting};
use crate::model::{Bodies, Body, Colour, Elements, Error, Look, Material, Result, Skin, State};
use serde::Deserialize;

/// The keys of a scene's `[[body]]`, to be filled in by serde.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BodyKeys {
    name: String,
    group: String,
    mass: Option<NotNegative>,
    radius: NotNegative,
    softening: Option<NotNegative>,
    position: Option<Vector>,
    velocity: Option<Vector>,
    orbit: Option<Orbit>,
    pinned: bool,
    colour: Option<Colour>,
    skin: Option<Skin>,
    trail: Option<bool>,
    drag: Option<NotNegative>,
    restitution: Option<Share>,
}

/// Angles are in degrees.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Orbit {
    around: Option<Around>,
    /// Negative for a hyperbola.
    semi_major_axis: Option<Finite>,
    pericentre: Option<Positive>,
    eccentricity: NotNegative,
    inclination: Finite,
    ascending_node: Finite,
    argument_of_pericentre: Finite,
    mean_anomaly: Finite,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "must be a name, or a list of names")]
enum Around {
    One(String),
    /// Their centre of mass.
    Several(Vec<String>),
}

/// What an orbit goes round, as one body.
fn centre(bodies: &Bodies, around: Option<&Around>) -> Flawed<Body> {
    let mut slots = match around {
        None => return primary(bodies, None).map(|slot| bodies.body(slot)),
        Some(Around::One(name)) => return bodies.find(name).map(|slot| bodies.body(slot)),
        Some(Around::Several(names)) => names.iter().map(|name| bodies.find(name)).collect::<Flawed<Vec<usize>>>()?,
    };
    slots.sort_unstable();
    slots.dedup();
    let group = bodies.select(&slots);
    let mass = group.total_mass();
    match mass > 0.0 {
        true => Ok(Body {
            pinned: group.pinned.contains(&true),
            ..Body::new(mass).at(group.centre_of_mass()).moving(group.mean_velocity())
        }),
        false => Err("the bodies that it goes around have no mass".to_owned()),
    }
}

/// The body named, or else the heaviest so far.
pub fn primary(bodies: &Bodies, name: Option<&str>) -> Flawed<usize> {
    match name {
        Some(name) => bodies.find(name),
        None => bodies.heaviest().ok_or_else(|| "there is no [[body]] above to orbit".to_owned()),
    }
}

impl BodyKeys {
    /// The body that they describe, with any orbit about the bodies of `state`.
    pub fn body(&self, state: &State) -> Result<Body> {
        let placed =
            self.placed(&state.bodies, state.settings.gravitational_constant(), self.softening.unwrap_or_default().0);
        placed.map_err(|cause| Error::input("the body", cause))
    }

    pub(super) fn add_to(&self, bodies: &mut Bodies, setting: &Setting) -> Flawed<()> {
        bodies.push(self.placed(bodies, setting.g, setting.softening(self.softening, 0.0))?);
        Ok(())
    }

    fn placed(&self, bodies: &Bodies, g: f64, softening: f64) -> Flawed<Body> {
        let mut body = Body {
            mass: self.mass.map_or(one().0, |mass| mass.0),
            position: self.position.unwrap_or_default().0,
            velocity: self.velocity.unwrap_or_default().0,
            radius: self.radius.0,
            softening,
            pinned: self.pinned,
            name: self.name.clone(),
            group: self.group.clone(),
            look: Look { colour: self.colour, skin: self.skin, trail: self.trail, heat: None },
            material: Material {
                drag: self.drag.map(|drag| drag.0),
                restitution: self.restitution.map(|share| share.0),
            },
        };
        if let Some(orbit) = &self.orbit {
            if self.position.is_some() || self.velocity.is_some() {
                return Err("a body has an orbit, or a position and velocity, but not both".to_owned());
            }
            let centre = centre(bodies, orbit.around.as_ref())?;
            // A pinned primary does not fall towards the body.
            let gm = g * (centre.mass + if centre.pinned { 0.0 } else { body.mass });
            if gm == 0.0 {
                return Err("there is no gravity to orbit by".to_owned());
            }
            let (position, velocity) = orbit.elements()?.vectors(gm);
            (body.position, body.velocity) = (centre.position + position, centre.velocity + velocity);
        }
        body.flaw().map_or(Ok(body), |flaw| Err(flaw.to_owned()))
    }
}

impl Orbit {
    fn elements(&self) -> Flawed<Elements> {
        let eccentricity = self.eccentricity.0;
        let pericentre = match (self.semi_major_axis, self.pericentre) {
            (Some(axis), None) if axis.0 * (1.0 - eccentricity) > 0.0 => axis.0 * (1.0 - eccentricity),
            (Some(_), None) => {
                let rule = match eccentricity {
                    ..1.0 => "a closed orbit's semi_major_axis must be above zero",
                    1.0 => "a parabola needs a pericentre, not a semi_major_axis",
                    _ => "a hyperbola needs a pericentre, or a semi_major_axis below zero",
                };
                return Err(rule.to_owned());
            }
            (None, Some(pericentre)) => pericentre.0,
            _ => return Err("an orbit needs either a semi_major_axis or a pericentre".to_owned()),
        };
        Ok(Elements {
            pericentre,
            eccentricity,
            inclination: self.inclination.0.to_radians(),
            ascending_node: self.ascending_node.0.to_radians(),
            argument_of_pericentre: self.argument_of_pericentre.0.to_radians(),
            true_anomaly: Elements::true_anomaly(self.mean_anomaly.0.to_radians(), eccentricity),
        })
    }
}
