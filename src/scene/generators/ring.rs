//! `[[ring]]`: a ring, belt or disc of small bodies on Keplerian orbits around one body.

use super::sampling::{Crowd, Placement, group, normal};
use crate::model::Elements;
use crate::model::{Bodies, Colour, pair_softening};
use crate::scene::listed::primary;
use crate::scene::syntax::values::{Count, Direction, Finite, NotNegative, Positive};
use crate::scene::{Flawed, Setting};
use glam::{DQuat, DVec3};
use rand::Rng;
use serde::Deserialize;
use std::f64::consts::{SQRT_2, TAU};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ring {
    pub bodies: Count,
    around: Option<String>,
    /// Of all its bodies together.
    pub mass: NotNegative,
    inner_radius: Option<Positive>,
    outer_radius: Option<Positive>,
    /// Of each, as written. Other counts keep the area that they cover.
    body_radius: NotNegative,
    softening: Option<NotNegative>,
    /// Root mean squares; the inclination is in degrees.
    eccentricity: NotNegative,
    inclination: NotNegative,
    spin: Option<Direction>,
    arc: Option<Arc>,
    group: Option<String>,
    colour: Option<Colour>,
    trails: usize,
}

/// Keeps a ring's bodies near one longitude, as Trojans are. Angles are in degrees.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Arc {
    /// The body that the longitude counts from.
    from: String,
    ahead: Finite,
    /// The standard deviation.
    spread: NotNegative,
}

impl Ring {
    /// The surface density falls as 1/r.
    pub(in crate::scene) fn add_to(&self, bodies: &mut Bodies, count: usize, setting: &mut Setting) -> Flawed<()> {
        let (Some(Positive(inner)), Some(Positive(outer))) = (self.inner_radius, self.outer_radius) else {
            return Err("a ring needs an inner_radius and an outer_radius".to_owned());
        };
        if inner > outer {
            return Err(format!("inner_radius {inner} is beyond outer_radius {outer}"));
        }
        let slot = primary(bodies, self.around.as_deref())?;
        let first = bodies.len();
        if setting.sampler.is_shared_out(bodies.id[slot]) {
            setting.sampler.alone("a ring about a generated body")?;
        }
        let is_smooth = self.mass.0 > bodies.mass[slot] && !(setting.collisions && self.body_radius.0 > 0.0);
        // A third of the distance between nearest neighbours.
        let suited = if is_smooth { 0.3 * ((outer * outer - inner * inner) / count as f64).sqrt() } else { 0.0 };
        let crowd = Crowd {
            softening: setting.softening(self.softening, suited),
            count,
            mass: self.mass.0,
            group: group(self.group.as_deref(), "ring", self.colour, self.trails),
            placement: Placement {
                position: bodies.position[slot],
                velocity: bodies.velocity[slot],
                turn: DQuat::from_rotation_arc(DVec3::Z, self.spin.map_or(DVec3::Z, |spin| spin.0)),
            },
            steadied: false,
        };
        let g = setting.g;
        let softening = pair_softening(crowd.softening, bodies.softening[slot]);
        let central = bodies.mass[slot];
        let longitudes = |arc: &Arc| {
            let leader =
                crowd.placement.turn.inverse() * (bodies.position[bodies.find(&arc.from)?] - bodies.position[slot]);
            Ok::<_, String>((leader.y.atan2(leader.x) + arc.ahead.0.to_radians(), arc.spread.0.to_radians()))
        };
        let arc = self.arc.as_ref().map(longitudes).transpose()?;
        setting.sampler.add(bodies, crowd, |random| {
            let mut rayleigh = |rms: f64| normal(random).hypot(normal(random)) * rms / SQRT_2;
            let eccentricity = rayleigh(self.eccentricity.0).min(0.95);
            let inclination = rayleigh(self.inclination.0);
            let [inside, node, argument, phase]: [f64; 4] = random.random();
            let phase = arc.map_or(phase, |(middle, spread)| {
                ((middle + spread * normal(random)) / TAU - node - argument).rem_euclid(1.0)
            });
            let axis = inner + inside * (outer - inner);
            let orbit = Elements {
                pericentre: axis * (1.0 - eccentricity),
                eccentricity,
                inclination: inclination.to_radians(),
                ascending_node: TAU * node,
                argument_of_pericentre: TAU * argument,
                true_anomaly: Elements::true_anomaly(TAU * phase, eccentricity),
            };
            let softened = (axis / axis.hypot(softening)).powi(3);
            orbit.vectors(g * (central + inside * self.mass.0) * softened)
        });
        bodies.radius[first..].fill(self.body_radius.0 * (self.bodies.0 as f64 / count as f64).sqrt());
        Ok(())
    }
}
