//! Hernquist and NFW spheres, with speeds from their distribution function in the whole galaxy's
//! softened potential. A local Maxwellian would lose the cusp (Kazantzidis et al. 2004).

use super::disc::{Flattening, ZONES};
use super::sampling::{direction, interpolate};
use crate::model::{Colour, pair_softening};
use crate::scene::Flawed;
use crate::scene::syntax::values::{NotNegative, Positive};
use glam::{DVec2, DVec3};
use rand::Rng;
use rand_pcg::Pcg64;
use serde::Deserialize;
use std::f64::consts::TAU;

const SHELLS: usize = 700;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Shape {
    #[default]
    Hernquist,
    /// Navarro, Frenk & White (1997).
    Nfw,
}

/// The mass of an endless NFW sphere within `x` scale radii, up to a factor.
fn nfw_mass(x: f64) -> f64 {
    if x < 1e-4 { 0.5 * x * x } else { x.ln_1p() - x / (1.0 + x) }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sphere {
    #[serde(default)]
    profile: Shape,
    pub mass: Positive,
    pub scale_radius: Positive,
    /// The radius at which it fades out. Its mass is then all within a few times this.
    cutoff: Option<Positive>,
    pub softening: Option<NotNegative>,
    pub colour: Option<Colour>,
}

impl Sphere {
    /// The radius in the endless sphere that holds the same mass, and its slope.
    /// The map is smooth, and leaves the middle as it is.
    fn stretched(&self, radius: f64) -> (f64, f64) {
        let cutoff = self.cutoff.map_or(100.0 * self.scale_radius.0, |cutoff| cutoff.0);
        let x = (radius / cutoff).min(300.0);
        (cutoff * x.sinh(), x.cosh())
    }

    /// The same for an NFW sphere, in scale radii. Its whole mass is that of the endless one within the cutoff, which comes last.
    fn shrunk(&self, radius: f64) -> (f64, f64, f64) {
        let scale = self.scale_radius.0;
        let cutoff = self.cutoff.map_or(10.0 * scale, |cutoff| cutoff.0);
        let factor = (1.0 + (radius / cutoff).powi(4)).powf(-0.25);
        (factor * radius / scale, factor.powi(5), cutoff / scale)
    }

    pub fn mass_within(&self, radius: f64) -> f64 {
        if self.profile == Shape::Nfw {
            let (x, _, edge) = self.shrunk(radius);
            return self.mass.0 * nfw_mass(x) / nfw_mass(edge);
        }
        self.mass.0 / (1.0 + self.scale_radius.0 / self.stretched(radius).0).powi(2)
    }

    /// Up to a factor.
    fn density(&self, radius: f64) -> f64 {
        if self.profile == Shape::Nfw {
            let (x, slope, _) = self.shrunk(radius);
            return slope * x / ((1.0 + x) * radius / self.scale_radius.0).powi(2);
        }
        let scale = self.scale_radius.0;
        let (far, slope) = self.stretched(radius);
        let share = far / (far + scale);
        share * (slope / (far + scale)) * (scale / (far + scale)) * scale.powi(3) / (radius * radius)
    }
}

/// A part of a galaxy, as if it were round.
pub struct Profile<'a> {
    pub mass_within: Box<dyn Fn(f64) -> f64 + 'a>,
    pub softening: f64,
}

/// The softened potential of spherical shells, as a positive depth, on a grid even in log r.
pub struct Potential {
    radius: Vec<f64>,
    depth: Vec<f64>,
    /// The square of the circular speed.
    circular: Vec<f64>,
}

impl Potential {
    /// As felt by bodies whose own length is `softening`.
    pub(in crate::scene) fn new(scales: &[f64], parts: &[Profile], softening: f64, g: f64) -> Self {
        let inner = 1e-3 * scales.iter().copied().fold(f64::INFINITY, f64::min);
        let outer = 1e3 * scales.iter().copied().fold(0.0, f64::max);
        let at = |step: f64| inner * (outer / inner).powf(step / SHELLS as f64);
        let radius: Vec<f64> = (0..=SHELLS).map(|step| at(step as f64)).collect();
        let mut shells = Vec::new();
        for Profile { mass_within, softening: theirs } in parts {
            let length = pair_softening(softening, *theirs);
            let shell = |i: usize| (at(i as f64 + 0.5), mass_within(radius[i + 1]) - mass_within(radius[i]), length);
            shells.extend([(0.0, mass_within(inner), length)].into_iter().chain((0..SHELLS).map(shell)));
        }
        let (depth, circular) = radius
            .iter()
            .map(|&r| {
                shells.iter().fold((0.0, 0.0), |(depth, circular), &(s, mass, softening)| {
                    let far = (r + s).hypot(softening);
                    let near = (r - s).hypot(softening);
                    let own = 2.0 * g * mass / (far + near);
                    (depth + own, circular + own * r * ((r + s) / far + (r - s) / near) / (far + near))
                })
            })
            .unzip();
        Self { radius, depth, circular }
    }

    fn shell_as_deep_as(&self, depth: f64) -> usize {
        let outside = self.depth.partition_point(|&known| known > depth).clamp(1, SHELLS - 1);
        outside - usize::from(self.depth[outside - 1] - depth < depth - self.depth[outside])
    }

    pub fn circular_squared(&self, radius: f64) -> f64 {
        interpolate(&self.radius, &self.circular, radius)
    }
}

pub struct SphereModel<'a> {
    potential: &'a Potential,
    mass_within: Vec<f64>,
    /// For each radius, the running density of ever slower bodies, by band of energy.
    bands: Vec<Vec<f64>>,
    /// For each radius and zone of latitude, the shell that is as deep in the round potential, and the running density.
    zones: Vec<[(usize, f64); ZONES]>,
}

impl<'a> SphereModel<'a> {
    /// Eddington's inversion on a grid: f is level between the depths of two shells, and each
    /// level, from the outside in, supplies the density that the faster bodies leave wanting.
    ///
    /// Beside a disc, the density and speeds follow the flattened potential, and each shell keeps its mass.
    /// A bulge that started round would settle into that shape, and swell by a few percent as it did.
    pub fn new(sphere: &Sphere, potential: &'a Potential, flattening: Option<&Flattening>) -> Flawed<Self> {
        let mass_within: Vec<f64> = potential.radius.iter().map(|&radius| sphere.mass_within(radius)).collect();
        let mut levels = vec![0.0; SHELLS];
        let mut bands = vec![Vec::new(); SHELLS];
        let mut excess = 0.0;
        for shell in (0..SHELLS).rev() {
            let cubed = |edge: usize| (potential.depth[shell] - potential.depth[edge]).max(0.0).powf(1.5);
            let mut sum = 0.0;
            for band in (shell + 1..SHELLS).rev() {
                sum += levels[band] * (cubed(band + 1) - cubed(band));
                bands[shell].push(sum);
            }
            let wanted = sphere.density(potential.radius[shell]);
            let missing = (wanted - sum).max(0.0);
            levels[shell] = missing / cubed(shell + 1).max(f64::MIN_POSITIVE.sqrt());
            bands[shell].push(sum + missing);
            excess += (1.0 - wanted / sum).max(0.0) * (mass_within[shell + 1] - mass_within[shell]);
        }
        let zones = |shell: usize| {
            let mut sum = 0.0;
            std::array::from_fn(|zone| {
                let deeper = flattening.map_or(0.0, |flattening| flattening.depth(potential.radius[shell], zone));
                let like = potential.shell_as_deep_as(potential.depth[shell] + deeper);
                sum += sphere.density(potential.radius[like]);
                (like, sum)
            })
        };
        match excess < 0.02 * sphere.mass.0 {
            true => Ok(Self { potential, mass_within, bands, zones: (0..SHELLS).map(zones).collect() }),
            false => Err("has no equilibrium in this galaxy; try a larger cutoff or a narrower softening".to_owned()),
        }
    }

    pub fn draw(&self, random: &mut Pcg64, [by_mass, by_band, in_band]: [f64; 3]) -> (DVec3, DVec3) {
        let Potential { radius: radii, depth, .. } = self.potential;
        let mass = by_mass * self.mass_within[SHELLS];
        let radius = interpolate(&self.mass_within, radii, mass);
        let outside = radii.partition_point(|&edge| edge < radius).min(SHELLS - 1);
        let nearer_inside = outside > 0 && radius * radius < radii[outside - 1] * radii[outside];
        let zones = &self.zones[outside - usize::from(nearer_inside)];
        let by_zone = random.random::<f64>() * zones[ZONES - 1].1;
        let zone = zones.partition_point(|&(_, sum)| sum < by_zone);
        let height = (zone as f64 + random.random::<f64>()) / ZONES as f64 * if random.random() { 1.0 } else { -1.0 };
        let outward =
            (DVec2::from_angle(random.random_range(0.0..TAU)) * (1.0 - height * height).sqrt()).extend(height);

        let shell = zones[zone].0;
        let running = &self.bands[shell];
        let chosen = running.partition_point(|&sum| sum < by_band * running[running.len() - 1]);
        let cubed = |edge: usize| (2.0 * (depth[shell] - depth[edge])).max(0.0).powf(1.5);
        let slowest = cubed(SHELLS - 1 - chosen);
        let fastest = cubed(SHELLS - chosen);
        let speed = (slowest + in_band * (fastest - slowest)).cbrt();
        (outward * radius, direction(random) * speed)
    }
}
