//! `[[king]]`: a star cluster with a tidal edge (King 1966).

use super::clusters::{Binaries, make_stars};
use super::mass_function::MassFunction;
use super::sampling::{Crowd, Placement, direction, group, interpolate};
use crate::model::{Bodies, Colour};
use crate::scene::syntax::values::{Count, NotNegative, Positive, Vector, one};
use crate::scene::{Flawed, Setting};
use glam::DVec2;
use serde::Deserialize;

/// Beyond this central potential, the core holds too little of the mass to be sampled.
const DEEPEST: f64 = 16.0;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct King {
    pub bodies: Count,
    mass: Option<Positive>,
    w0: Option<Positive>,
    half_mass_radius: Option<Positive>,
    mass_function: Option<MassFunction>,
    binaries: Option<Binaries>,
    softening: Option<NotNegative>,
    position: Vector,
    velocity: Vector,
    group: Option<String>,
    colour: Option<Colour>,
    trails: usize,
}

/// The density of the bodies that are slower than `share` of the escape speed, where the potential is `w` deep, up to a factor.
/// It is the integral of (exp(w − v²/2) − 1) v², by Simpson's rule.
fn density(w: f64, share: f64) -> f64 {
    const PIECES: usize = 32;
    let fastest = share * (2.0 * w.max(0.0)).sqrt();
    let term = |index: usize| {
        let speed = fastest * index as f64 / PIECES as f64;
        let weight = if index.is_multiple_of(PIECES) { 1 } else { 2 + 2 * (index % 2) };
        weight as f64 * (w - 0.5 * speed * speed).exp_m1() * speed * speed
    };
    (0..=PIECES).map(term).sum::<f64>() * fastest
}

/// The radius, the potential's depth and the enclosed GM, out to the edge, in units of the King radius and the dispersion.
fn solve(w0: f64) -> [Vec<f64>; 3] {
    const STEP: f64 = 0.01;
    let central = density(w0, 1.0);
    let start = 1e-3 * w0.sqrt().min(1.0);
    // Poisson's equation in the logarithm of the radius, by the midpoint rule.
    let slope = |radius: f64, DVec2 { x: w, y: gm }: DVec2| {
        DVec2::new(-gm / radius, 9.0 * density(w, 1.0) / central * radius.powi(3))
    };
    let mut radius = start;
    let mut state = DVec2::new(w0 - 1.5 * start * start, 3.0 * start.powi(3));
    let mut table = [vec![0.0], vec![w0], vec![0.0]];
    while state.x > 0.0 {
        state += STEP * slope(radius * (0.5 * STEP).exp(), state + 0.5 * STEP * slope(radius, state));
        radius *= STEP.exp();
        table.iter_mut().zip([radius, state.x.max(0.0), state.y]).for_each(|(column, value)| column.push(value));
    }
    table
}

impl King {
    pub(in crate::scene) fn add_to(&self, bodies: &mut Bodies, count: usize, setting: &mut Setting) -> Flawed<()> {
        let w0 = self.w0.map(|w0| w0.0).filter(|w0| (0.1..=DEEPEST).contains(w0));
        let [radii, depths, enclosed] =
            solve(w0.ok_or_else(|| format!("a King cluster needs a w0 from 0.1 to {DEEPEST}"))?);
        let mass = self.mass.unwrap_or_else(one).0;
        let half_mass = self.half_mass_radius.unwrap_or_else(one).0;
        let total = enclosed[enclosed.len() - 1];
        let length = half_mass / interpolate(&enclosed, &radii, 0.5 * total);
        let dispersion = (setting.g * mass / (total * length)).sqrt();
        // A third of the distance between nearest neighbours at the half-mass radius, but well within the core.
        let suited = (0.52 * half_mass / (count as f64).cbrt()).min(0.2 * length) * f64::from(self.binaries.is_none());
        let crowd = Crowd {
            count,
            mass,
            softening: setting.softening(self.softening, suited),
            group: group(self.group.as_deref(), "cluster", self.colour, self.trails),
            placement: Placement::upright(self.position.0, self.velocity.0),
            steadied: true,
        };
        setting.sampler.add_evenly(bodies, crowd, |random, [by_mass, by_speed, _]| {
            let radius = interpolate(&enclosed, &radii, by_mass * total);
            let w = interpolate(&radii, &depths, radius);
            let wanted = by_speed * density(w, 1.0);
            let share =
                (2..=14).fold(0.5, |share: f64, bit| share + 0.5f64.powi(bit).copysign(wanted - density(w, share)));
            (direction(random) * (radius * length), direction(random) * (share * (2.0 * w).sqrt() * dispersion))
        });
        make_stars(bodies, count, self.mass_function.as_ref(), self.binaries.as_ref(), setting)
    }
}
