//! The masses of a cluster's stars, drawn from a broken power law.

use crate::model::{Bodies, Units, brief};
use crate::scene::syntax::values::Positive;
use crate::scene::{Flawed, Setting};
use glam::DVec3;
use rand::seq::SliceRandom;
use serde::Deserialize;
use std::ops::Range;

/// Masses that are scaled by less than this share are as good as within their limits.
const UNNOTICED_SCALING: f64 = 0.02;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    /// Kroupa (2001).
    Kroupa,
    /// Salpeter (1955).
    Salpeter,
}

/// Its limits are in solar masses, whatever the scene's units.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MassFunction {
    kind: Kind,
    min: Option<Positive>,
    max: Option<Positive>,
}

impl MassFunction {
    /// The masses at even shares of the distribution, in rising order.
    fn masses(&self, count: usize) -> Flawed<Vec<f64>> {
        let min = self.min.map_or(0.08, |min| min.0);
        let max = self.max.map_or(100.0, |max| max.0);
        if min >= max {
            return Err(format!("a mass function's min, {min}, must be below its max, {max}"));
        }
        // Each piece's upper end, and the power of the mass that dN/dm falls with.
        let slopes: &[(f64, f64)] = match self.kind {
            Kind::Kroupa => &[(0.08, 0.3), (0.5, 1.3), (f64::INFINITY, 2.3)],
            Kind::Salpeter => &[(f64::INFINITY, 2.35)],
        };
        let mut pieces = Vec::new();
        let mut low = min;
        let mut density = 1.0;
        let mut total = 0.0;
        for &(end, slope) in slopes.iter().filter(|(end, _)| *end > min) {
            let ratio = end.min(max) / low;
            let power = 1.0 - slope;
            pieces.push((total, low, density * low / power, power));
            total += density * low / power * (ratio.powf(power) - 1.0);
            (low, density) = (low * ratio, density * ratio.powf(-slope));
        }
        let mass = |rank: usize| {
            let share = total * (rank as f64 + 0.5) / count as f64;
            let (before, low, scale, power) = pieces[pieces.partition_point(|piece| piece.0 <= share).max(1) - 1];
            low * (1.0 + (share - before) / scale).powf(power.recip())
        };
        Ok((0..count).map(mass).collect())
    }

    /// Shares out the mass that the bodies in `slots` have, and keeps their mean velocity.
    pub(in crate::scene) fn apply(
        &self,
        bodies: &mut Bodies,
        slots: Range<usize>,
        setting: &mut Setting,
    ) -> Flawed<()> {
        let own = &mut bodies.mass[slots.clone()];
        let velocities = &mut bodies.velocity[slots];
        let mut masses = self.masses(own.len())?;
        let total = own.iter().sum::<f64>();
        let drawn = masses.iter().sum::<f64>();
        // N-body units have no Suns, so there the limits only give the range's width.
        let scaling = setting.units.in_si().map(|scale| total * scale.mass / Units::Solar.scale().mass / drawn);
        if let Some(scaling) = scaling.filter(|scaling| (scaling - 1.0).abs() > UNNOTICED_SCALING) {
            let [least, greatest] = [masses[0], masses[masses.len() - 1]].map(|mass| brief(scaling * mass));
            let fitting_count = (scaling * own.len() as f64).round();
            setting.notes.push(format!(
                "mass_function: to add up to the cluster's mass, the stars have {least} to {greatest} Suns. \
                 Its limits would hold with about {fitting_count} bodies, or a mass of {} Suns",
                brief(drawn)
            ));
        }
        masses.shuffle(&mut setting.sampler.stream());
        let gained: DVec3 = velocities
            .iter()
            .zip(&masses)
            .map(|(velocity, mass)| velocity * (mass / drawn - 1.0 / own.len() as f64))
            .sum();
        own.iter_mut().zip(masses).for_each(|(own, mass)| *own = mass * (total / drawn));
        velocities.iter_mut().for_each(|velocity| *velocity -= gained);
        Ok(())
    }
}
