//! `[encounter]`: puts the first two galaxies on a Keplerian orbit about their centre of mass.

use super::galaxy::Galaxy;
use super::sampling::Placement;
use crate::model::Elements;
use crate::scene::Flawed;
use crate::scene::syntax::values::{NotNegative, Positive};
use serde::Deserialize;
use std::f64::consts::PI;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Encounter {
    pericentre: Positive,
    eccentricity: Option<NotNegative>,
    /// At the start, on the way in.
    separation: Option<Positive>,
}

impl Encounter {
    /// The orbit is in the xy plane. At pericentre the second galaxy is on the +x side.
    pub fn place(&self, galaxies: &[&Galaxy], g: f64) -> Flawed<Vec<Placement>> {
        let [first, second, rest @ ..] = galaxies else {
            return Err("an encounter needs two [[galaxy]] tables".to_owned());
        };
        if first.is_placed() || second.is_placed() {
            return Err("the encounter places its galaxies; take out their position and velocity".to_owned());
        }
        let pericentre = self.pericentre.0;
        let e = self.eccentricity.map_or(1.0, |e| e.0);
        let farthest = if e < 1.0 { pericentre * (1.0 + e) / (1.0 - e) } else { f64::INFINITY };
        let separation = self.separation.map_or(farthest.min(8.0 * pericentre), |distance| distance.0);
        if separation < pericentre || separation > farthest * (1.0 + 1e-9) {
            return Err(format!("this orbit's separation is between {pericentre} and {farthest}, never {separation}"));
        }
        let cosine = if e > 0.0 { (pericentre * (1.0 + e) / separation - 1.0) / e } else { 1.0 };
        let orbit = Elements {
            pericentre,
            eccentricity: e,
            true_anomaly: -cosine.clamp(-1.0, 1.0).acos(),
            ..Elements::default()
        };
        let total = first.mass() + second.mass();
        let (offset, motion) = orbit.vectors(g * total);
        let place = |galaxy: &Galaxy, share: f64, towards_other: f64| Placement {
            position: offset * share,
            velocity: motion * share,
            ..galaxy.placement(towards_other)
        };
        let pair = [place(first, -second.mass() / total, 0.0), place(second, first.mass() / total, PI)];
        Ok(pair.into_iter().chain(rest.iter().map(|galaxy| galaxy.placement(0.0))).collect())
    }
}
