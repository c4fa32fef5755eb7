//! `[[potential]]`: a fixed external field.

use super::Flawed;
use super::syntax::values::{NotNegative, Positive, Vector};
use crate::model::{Potential, Profile, Units};
use serde::Deserialize;
#[cfg(feature = "window")]
use serde_json::{Value, json};

/// In galactic units: gala's `MilkyWayPotential` (Price-Whelan 2017), with the disc of Bovy (2015).
const MILKY_WAY: [Profile; 4] = [
    Profile::MiyamotoNagai { mass: 6.8, scale_length: 3.0, scale_height: 0.28 },
    Profile::Hernquist { mass: 0.5, scale_radius: 1.0 },
    Profile::Hernquist { mass: 0.171, scale_radius: 0.07 },
    Profile::Nfw { mass: 54.0, scale_radius: 15.62 },
];

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Point,
    Plummer,
    Hernquist,
    Nfw,
    MiyamotoNagai,
    Logarithmic,
    MilkyWay,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct External {
    kind: Kind,
    #[serde(default)]
    position: Vector,
    mass: Option<Positive>,
    scale_radius: Option<Positive>,
    scale_length: Option<NotNegative>,
    scale_height: Option<Positive>,
    speed: Option<Positive>,
    core_radius: Option<Positive>,
    flattening: Option<Positive>,
}

impl External {
    pub fn potentials(&self, units: Units) -> Flawed<Vec<Potential>> {
        let number = |value: Option<Positive>| value.map(|value| value.0);
        let mut given = [
            ("mass", number(self.mass)),
            ("scale_radius", number(self.scale_radius)),
            ("scale_length", self.scale_length.map(|length| length.0)),
            ("scale_height", number(self.scale_height)),
            ("speed", number(self.speed)),
            ("core_radius", number(self.core_radius)),
            ("flattening", number(self.flattening)),
        ];
        let mut take = |key: &str| {
            let value = given.iter_mut().find(|(own, _)| *own == key).and_then(|(_, value)| value.take());
            value.ok_or_else(|| format!("this kind of potential needs a {key}"))
        };
        let placed = |profile| Potential { profile, position: self.position.0 };
        let potentials = match self.kind {
            Kind::Point => vec![Profile::MiyamotoNagai { mass: take("mass")?, scale_length: 0.0, scale_height: 0.0 }],
            Kind::Plummer => vec![Profile::MiyamotoNagai {
                mass: take("mass")?,
                scale_length: 0.0,
                scale_height: take("scale_radius")?,
            }],
            Kind::Hernquist => vec![Profile::Hernquist { mass: take("mass")?, scale_radius: take("scale_radius")? }],
            Kind::Nfw => vec![Profile::Nfw { mass: take("mass")?, scale_radius: take("scale_radius")? }],
            Kind::MiyamotoNagai => {
                vec![Profile::MiyamotoNagai {
                    mass: take("mass")?,
                    scale_length: take("scale_length")?,
                    scale_height: take("scale_height")?,
                }]
            }
            Kind::Logarithmic => {
                vec![Profile::Logarithmic {
                    speed: take("speed")?,
                    core_radius: take("core_radius")?,
                    flattening: take("flattening").unwrap_or(1.0),
                }]
            }
            Kind::MilkyWay => {
                let own = units.in_si().ok_or("the Milky Way needs physical units")?;
                let theirs = Units::Galactic.scale();
                let convert = |profile| {
                    placed(profile)
                        .rescaled(theirs.length / own.length, theirs.mass / own.mass, theirs.time / own.time)
                        .profile
                };
                MILKY_WAY.map(convert).into()
            }
        };
        match given.iter().find(|(_, value)| value.is_some()) {
            Some((key, _)) => Err(format!("this kind of potential has no {key}")),
            None => Ok(potentials.into_iter().map(placed).collect()),
        }
    }

    /// The table that makes `potential`.
    #[cfg(feature = "window")]
    pub fn describing(potential: &Potential) -> Value {
        let position = potential.position;
        match potential.profile {
            Profile::MiyamotoNagai { mass, scale_height: 0.0, .. } => {
                json!({ "kind": "point", "mass": mass, "position": position })
            }
            _ => json!(potential),
        }
    }
}
