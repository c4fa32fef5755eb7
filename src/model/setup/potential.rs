//! Fixed external potentials. `shaders/physics/extra/external.wgsl` has the same formulas for the GPU.

use crate::model::{Bodies, check};
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The GPU holds them in one block.
pub const MAX_POTENTIALS: usize = 32;

/// A cusp's force turns round at its centre, where no step could follow it. Within this share of the scale radius it
/// therefore falls to zero, as in a uniform ball.
pub const CUSP_CORE: f64 = 1e-5;

/// The form of an external potential (Binney & Tremaine 2008, chapter 2).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each formula names its fields")]
pub enum Profile {
    /// −G mass / √(R² + (scale_length + √(z² + scale_height²))²). With no length it is a Plummer sphere, and with neither a point.
    MiyamotoNagai { mass: f64, scale_length: f64, scale_height: f64 },
    /// −G mass / (r + scale_radius).
    Hernquist { mass: f64, scale_radius: f64 },
    /// −G mass ln(1 + r / scale_radius) / r.
    Nfw { mass: f64, scale_radius: f64 },
    /// speed² ln(core_radius² + R² + (z / flattening)²) / 2.
    Logarithmic { speed: f64, core_radius: f64, flattening: f64 },
}

/// A field that every body feels, and none changes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Potential {
    /// Its form.
    #[serde(flatten)]
    pub profile: Profile,
    /// Of its centre.
    pub position: DVec3,
}

/// What potentials do to a moving body.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExternalField {
    pub potential: f64,
    pub acceleration: DVec3,
    pub jerk: DVec3,
    /// The sum of r · ∇Φ, each from its own centre.
    pub virial: f64,
    /// The square of the fastest angular speed that they give it, or that it could have in passing a centre.
    pub rate: f64,
}

impl Potential {
    /// A number for the profile, and its three parameters.
    pub(crate) fn parameters(&self) -> [f64; 4] {
        match self.profile {
            Profile::MiyamotoNagai { mass, scale_length, scale_height } => [0.0, mass, scale_length, scale_height],
            Profile::Hernquist { mass, scale_radius } => [1.0, mass, scale_radius, 0.0],
            Profile::Nfw { mass, scale_radius } => [2.0, mass, scale_radius, 0.0],
            Profile::Logarithmic { speed, core_radius, flattening } => [3.0, speed, core_radius, flattening],
        }
    }

    /// Its mass, if it is a point.
    pub(crate) fn point_mass(&self) -> Option<f64> {
        match self.profile {
            Profile::MiyamotoNagai { mass, scale_length: 0.0, scale_height: 0.0 } => Some(mass),
            _ => None,
        }
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        let [_, strength, scale, other] = self.parameters();
        let is_needed = match self.profile {
            Profile::MiyamotoNagai { .. } => [scale > 0.0, false],
            Profile::Hernquist { .. } | Profile::Nfw { .. } => [false, true],
            Profile::Logarithmic { .. } => [true, true],
        };
        let rule = |is_needed: bool| if is_needed { check::positive } else { check::not_negative };
        check::finite(self.position.length())
            .and(check::positive(strength))
            .and(rule(is_needed[0])(other))
            .and(rule(is_needed[1])(scale))
            .map(drop)
    }

    /// Multiplies every length, mass and time by these factors.
    pub(crate) fn rescaled(self, length: f64, by_mass: f64, time: f64) -> Self {
        let profile = match self.profile {
            Profile::MiyamotoNagai { mass, scale_length, scale_height } => Profile::MiyamotoNagai {
                mass: mass * by_mass,
                scale_length: scale_length * length,
                scale_height: scale_height * length,
            },
            Profile::Hernquist { mass, scale_radius } => {
                Profile::Hernquist { mass: mass * by_mass, scale_radius: scale_radius * length }
            }
            Profile::Nfw { mass, scale_radius } => {
                Profile::Nfw { mass: mass * by_mass, scale_radius: scale_radius * length }
            }
            Profile::Logarithmic { speed, core_radius, flattening } => {
                Profile::Logarithmic { speed: speed * length / time, core_radius: core_radius * length, flattening }
            }
        };
        Self { profile, position: self.position * length }
    }

    fn shape(&self, g: f64, offset: DVec3) -> Shape {
        match self.profile {
            Profile::MiyamotoNagai { mass, scale_length: a, scale_height: b } => {
                let height = offset.z.hypot(b).max(1e-100);
                let square = offset.truncate().length_squared() + (a + height).powi(2);
                // A body at the very place of a point feels no pull.
                let depth = if b == 0.0 && offset == DVec3::ZERO { 0.0 } else { g * mass / square.sqrt() };
                let stretch = [1.0 + a / height, 1.0 + a / height * (b / height).powi(2)];
                Shape { potential: -depth, strength: depth / square, slope: -3.0 / square, stretch, square }
            }
            Profile::Hernquist { mass, scale_radius } => Shape::of_cusp(offset, scale_radius, |r| {
                let reach = r + scale_radius;
                [-g * mass / reach, g * mass / (reach * reach), -2.0 / reach]
            }),
            Profile::Nfw { mass, scale_radius } => Shape::of_cusp(offset, scale_radius, |r| {
                let x = r / scale_radius;
                let share = r / (r + scale_radius);
                // Near the centre the two terms cancel, and their series does not.
                let series = share * share * (0.5 + share * (1.0 / 3.0 + share * (0.25 + share * 0.2)));
                let enclosed = if x < 1e-3 { series } else { x.ln_1p() - share };
                [-g * mass * x.ln_1p() / r, g * mass * enclosed / (r * r), (share * share / enclosed - 2.0) / r]
            }),
            Profile::Logarithmic { speed, core_radius, flattening } => {
                let square = core_radius.powi(2) + offset.truncate().length_squared() + (offset.z / flattening).powi(2);
                let potential = 0.5 * speed * speed * square.ln();
                let strength = speed * speed / square;
                Shape { potential, strength, slope: -2.0 / square, stretch: [flattening.powi(-2); 2], square }
            }
        }
    }
}

/// A potential at one place. The acceleration is −`strength` times the offset from its centre, whose z may be stretched.
struct Shape {
    potential: f64,
    strength: f64,
    /// The strength's logarithmic derivative along the stretched offset.
    slope: f64,
    /// The factor on z, and then on its rate.
    stretch: [f64; 2],
    /// The square of the distance over which the force changes.
    square: f64,
}

impl Shape {
    /// `at` gives the potential, its derivative, and the logarithmic derivative of that, at a radius.
    fn of_cusp(offset: DVec3, scale_radius: f64, at: impl Fn(f64) -> [f64; 3]) -> Self {
        let r = offset.length();
        let core = CUSP_CORE * scale_radius;
        // In the core the radius is a parabola, which meets the true one with the same slope.
        let (radius, spreading) = if r < core { (0.5 * (core + r * r / core), 0.0) } else { (r, r.recip()) };
        let [potential, pull, bend] = at(radius);
        let reach = r.max(core);
        Self {
            potential,
            strength: pull / reach,
            slope: (bend - spreading) / reach,
            stretch: [1.0; 2],
            square: reach * reach,
        }
    }
}

impl ExternalField {
    /// The median of the bodies' rates.
    pub fn typical_rate(potentials: &[Potential], g: f64, bodies: &Bodies) -> f64 {
        if potentials.is_empty() {
            0.0
        } else {
            bodies.quantile(0.5, |slot| Self::of(potentials, g, bodies.position[slot], DVec3::ZERO).rate)
        }
    }
    pub fn of(potentials: &[Potential], g: f64, position: DVec3, velocity: DVec3) -> Self {
        let mut sum = Self::default();
        let mut passing = 0f64;
        for each in potentials {
            let offset = position - each.position;
            let Shape { potential, strength, slope, stretch, square } = each.shape(g, offset);
            sum.potential += potential;
            // What lies still at a centre stays there, however fast it would swing about it.
            if strength == 0.0 || (offset == DVec3::ZERO && velocity == DVec3::ZERO) {
                continue;
            }
            let stretched = offset.with_z(offset.z * stretch[0]);
            let moving = velocity.with_z(velocity.z * stretch[1]);
            sum.acceleration -= strength * stretched;
            sum.jerk -= strength * (moving + slope * stretched.dot(velocity) * stretched);
            sum.virial += strength * stretched.dot(offset);
            sum.rate += strength * stretch[0].max(1.0);
            // On the way into a cusp the force hardly changes, and gives no warning of the centre.
            passing = passing.max(velocity.length_squared() / square);
        }
        Self { rate: sum.rate.max(passing), ..sum }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng};

    #[test]
    fn the_force_is_the_gradient_and_the_jerk_is_its_rate() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for profile in [
            Profile::MiyamotoNagai { mass: 2.0, scale_length: 0.0, scale_height: 0.0 },
            Profile::MiyamotoNagai { mass: 2.0, scale_length: 0.0, scale_height: 0.7 },
            Profile::MiyamotoNagai { mass: 2.0, scale_length: 1.5, scale_height: 0.2 },
            Profile::Hernquist { mass: 2.0, scale_radius: 0.7 },
            Profile::Nfw { mass: 2.0, scale_radius: 30.0 },
            Profile::Logarithmic { speed: 2.0, core_radius: 0.3, flattening: 0.8 },
        ] {
            let potential = Potential { profile, position: DVec3::X };
            for _ in 0..300 {
                let [offset, velocity] = random.random::<[[f64; 3]; 2]>().map(|parts| DVec3::from(parts) - 0.5);
                let offset = offset * 10f64.powf(random.random_range(-1.5..2.0));
                let (at, step) = (
                    |shift: f64| ExternalField::of(&[potential], 3.0, DVec3::X + offset + shift * velocity, velocity),
                    1e-4 * offset.length().min(1.0),
                );
                let (here, ahead, behind) = (at(0.0), at(step), at(-step));
                let gradient = (ahead.potential - behind.potential) / (2.0 * step);
                assert!(
                    (gradient + here.acceleration.dot(velocity)).abs() < 1e-5 * here.acceleration.length(),
                    "{profile:?}"
                );
                assert!(
                    ((ahead.acceleration - behind.acceleration) / (2.0 * step)).distance(here.jerk)
                        < 1e-5 * ExternalField::of(&[potential], 3.0, DVec3::X + offset, DVec3::ZERO).rate,
                    "{profile:?}"
                );
            }
            assert!(ExternalField::of(&[potential], 3.0, DVec3::X, DVec3::Y).jerk.is_finite());
        }
    }
}
