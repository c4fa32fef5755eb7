//! An exponential, sech² disc with speeds from the Jeans equations (Hernquist 1993), in the
//! softened field of its own thick self and the galaxy's round parts.

use super::sampling::{interpolate, normal};
use super::sphere::Potential;
use crate::model::Colour;
use crate::scene::syntax::values::{NotNegative, Positive};
use crate::scene::{Flawed, Setting};
use glam::{DQuat, DVec3};
use rand::Rng;
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::Deserialize;
use std::f64::consts::TAU;

/// In scale lengths. A 2,000th of an endless disc's mass lies beyond.
const EDGE: f64 = 10.0;
const RADII: usize = 60;
/// Slabs of equal mass that stand for the vertical profile.
const LAYERS: usize = 20;
const RINGS: usize = 64;
/// Zones of latitude with equal areas, from the disc's plane to its axis.
pub const ZONES: usize = 12;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Disc {
    pub mass: Positive,
    pub scale_length: Positive,
    scale_height: Option<Positive>,
    toomre_q: Option<Positive>,
    pub softening: Option<NotNegative>,
    pub colour: Option<Colour>,
}

/// Gauss's arithmetic-geometric mean, which gives the potential of a ring.
fn ring_mean(mut a: f64, mut b: f64) -> f64 {
    for _ in 0..6 {
        (a, b) = (0.5 * (a + b), (a * b).sqrt());
    }
    a
}

impl Disc {
    fn height(&self) -> f64 {
        self.scale_height.map_or(self.scale_length.0 / 6.0, |height| height.0)
    }

    fn surface_density(&self, radius: f64) -> f64 {
        let scale = self.scale_length.0;
        self.mass.0 / (TAU * scale * scale) * (-radius / scale).exp()
    }

    /// Within a sphere.
    pub fn mass_within(&self, radius: f64) -> f64 {
        const SLABS: usize = 200;
        let covered = (radius / self.height()).tanh();
        let slab = |index: usize| {
            let z = self.height() * (covered * (index as f64 + 0.5) / SLABS as f64).atanh();
            let x = (radius * radius - z * z).max(0.0).sqrt() / self.scale_length.0;
            -(-x).exp_m1() - x * (-x).exp()
        };
        self.mass.0 * covered * (0..SLABS).map(slab).sum::<f64>() / SLABS as f64
    }

    /// The depth of the potential of a razor-thin disc, per unit G, at `lift` above it.
    fn sheet_depth(&self, radius: f64, lift: f64) -> f64 {
        // The rings crowd near `radius`, where the integrand peaks.
        let first = (-radius / lift).asinh();
        let last = (2.0 * EDGE * self.scale_length.0 / lift).asinh();
        let step = (last - first) / RINGS as f64;
        let ring = |index: usize| {
            let u = first + (index as f64 + 0.5) * step;
            let s = radius + lift * u.sinh();
            let mass = TAU * s * self.surface_density(s) * lift * u.cosh() * step;
            mass / ring_mean((radius + s).hypot(lift), (radius - s).hypot(lift))
        };
        (0..RINGS).map(ring).sum()
    }

    /// The height of a slab's middle.
    fn layer(&self, index: usize) -> f64 {
        self.height() * ((2 * index + 1) as f64 / LAYERS as f64 - 1.0).atanh()
    }

    /// The depth of one slab's potential, per unit G, if it had all the mass.
    fn layer_depth(&self, index: usize, radius: f64, z: f64, softening: f64) -> f64 {
        // Each slab's own thickness blurs it as softening does.
        let blur = softening.hypot(self.height() / LAYERS as f64);
        self.sheet_depth(radius, (z - self.layer(index)).hypot(blur))
    }

    /// R ∂Φ/∂R and z ∂Φ/∂z, averaged through the disc's thickness: the squares of the circular
    /// speed and of the vertical dispersion.
    fn support(&self, radius: f64, round: &Potential, softening: f64, setting: &Setting) -> (f64, f64) {
        let (mut circular, mut vertical) = (0.0, 0.0);
        for z in (LAYERS / 2..LAYERS).map(|index| self.layer(index)) {
            let share = round.circular_squared(radius.hypot(z)) / (radius * radius + z * z);
            (circular, vertical) = (circular + share * radius * radius, vertical + share * z * z);
            for source in 0..LAYERS {
                const NUDGE: f64 = 1e-4;
                let depth = |radius: f64, z: f64| setting.g * self.layer_depth(source, radius, z, softening);
                let here = depth(radius, z);
                circular += (here - depth(radius * (1.0 + NUDGE), z)) / NUDGE / LAYERS as f64;
                vertical += (here - depth(radius, z * (1.0 + NUDGE))) / NUDGE / LAYERS as f64;
            }
        }
        let layers = (LAYERS / 2) as f64;
        (circular.max(0.0) / layers, vertical.max(0.0) / layers)
    }
}

/// How much deeper a disc's potential is in each zone of latitude than in the mean at that radius.
pub struct Flattening {
    scale_length: f64,
    /// In scale lengths.
    radii: Vec<f64>,
    /// For each zone, in units of `quadrupole`.
    depths: [Vec<f64>; ZONES],
}

/// A quadrupole's potential rises as r² near the middle, and falls as r⁻³ far out.
fn quadrupole(x: f64) -> f64 {
    x * x / (1.0 + x * x).powf(2.5)
}

impl Flattening {
    pub(in crate::scene) fn new(disc: &Disc, softening: f64, g: f64) -> Self {
        let scale_length = disc.scale_length.0;
        let radii: Vec<f64> = (0..24).map(|step| 0.05 * 1.25_f64.powi(step)).collect();
        let at_radius = |&x: &f64| {
            let depths: [f64; ZONES] = std::array::from_fn(|zone| {
                let height = (zone as f64 + 0.5) / ZONES as f64;
                let radius = x * scale_length * (1.0 - height * height).sqrt();
                let z = x * scale_length * height;
                g * (0..LAYERS).map(|layer| disc.layer_depth(layer, radius, z, softening)).sum::<f64>() / LAYERS as f64
            });
            let mean = depths.iter().sum::<f64>() / ZONES as f64;
            depths.map(|depth| (depth - mean) / quadrupole(x))
        };
        let rows: Vec<[f64; ZONES]> = radii.par_iter().map(at_radius).collect();
        Self { scale_length, radii, depths: std::array::from_fn(|zone| rows.iter().map(|row| row[zone]).collect()) }
    }

    pub fn depth(&self, radius: f64, zone: usize) -> f64 {
        let x = radius / self.scale_length;
        interpolate(&self.radii, &self.depths[zone], x) * quadrupole(x)
    }
}

pub struct DiscModel<'a> {
    disc: &'a Disc,
    radii: Vec<f64>,
    rotation: Vec<f64>,
    /// Radial, azimuthal and vertical.
    dispersion: [Vec<f64>; 3],
}

/// d ln(value) / d ln(radius) at one point of a table.
fn slope(radii: &[f64], values: &[f64], at: usize) -> f64 {
    let before = at.saturating_sub(1);
    let after = (at + 1).min(radii.len() - 1);
    (values[after] / values[before]).ln() / (radii[after] / radii[before]).ln()
}

impl<'a> DiscModel<'a> {
    pub(in crate::scene) fn new(disc: &'a Disc, round: &Potential, softening: f64, setting: &Setting) -> Flawed<Self> {
        let scale = disc.scale_length.0;
        let q = disc.toomre_q.map_or(1.5, |q| q.0);
        if disc.height() > scale {
            return Err("a disc's scale_height cannot exceed its scale_length".to_owned());
        }
        let radii: Vec<f64> = (1..=RADII).map(|i| EDGE * scale * (i as f64 / RADII as f64).powi(2)).collect();
        let (circular, vertical): (Vec<f64>, Vec<f64>) =
            radii.par_iter().map(|&r| disc.support(r, round, softening, setting)).unzip();
        // κ²/4Ω², the ratio of the azimuthal to the radial variance.
        let flattening: Vec<f64> =
            (0..RADII).map(|i| (0.5 + 0.25 * slope(&radii, &circular, i)).clamp(0.25, 1.0)).collect();
        let radial = |i: usize| {
            let epicyclic = 2.0 * (flattening[i] * circular[i]).sqrt() / radii[i];
            (q * 3.36 * setting.g * disc.surface_density(radii[i]) / epicyclic).powi(2)
        };
        let radial: Vec<f64> = (0..RADII).map(radial).collect();
        let pressure: Vec<f64> = (0..RADII).map(|i| disc.surface_density(radii[i]) * radial[i]).collect();

        let mut rotation = Vec::new();
        let mut azimuthal = Vec::new();
        for i in 0..RADII {
            // The asymmetric drift: pressure bears part of the weight.
            let mean_square = circular[i] + radial[i] * (1.0 + slope(&radii, &pressure, i));
            let variance = (radial[i] * flattening[i]).min(mean_square.max(0.0));
            if mean_square <= variance && radii[i] > 1.5 * scale {
                return Err(format!("a toomre_q of {q} leaves this disc too hot to rotate; lower it, or add a halo"));
            }
            rotation.push((mean_square - variance).max(0.0).sqrt());
            azimuthal.push(variance);
        }
        let dispersion = [radial, azimuthal, vertical].map(|variance| variance.into_iter().map(f64::sqrt).collect());
        Ok(Self { disc, radii, rotation, dispersion })
    }

    pub fn draw(&self, random: &mut Pcg64) -> (DVec3, DVec3) {
        let radius = loop {
            let x = -(random.random::<f64>() * random.random::<f64>()).ln();
            if x < EDGE {
                break x * self.disc.scale_length.0;
            }
        };
        let z = self.disc.height() * random.random_range(-0.99999..0.99999_f64).atanh();
        let at = |table: &Vec<f64>| interpolate(&self.radii, table, radius);
        let jitter = DVec3::from_array(self.dispersion.each_ref().map(|table| at(table) * normal(random)));
        let turn = DQuat::from_rotation_z(random.random_range(0.0..TAU));
        (turn * DVec3::new(radius, 0.0, z), turn * (jitter + DVec3::Y * at(&self.rotation)))
    }
}
