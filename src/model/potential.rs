//! Fixed external potentials. `shaders/physics/external.wgsl` has the same formulas for the GPU.

use super::{Bodies, check};
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The GPU holds them in one block.
pub const MAX_POTENTIALS: usize = 32;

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
    /// The square of the fastest angular speed that they give it.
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

    /// Each profile's acceleration is −`strength` times the offset, whose z may be stretched.
    fn field(&self, g: f64, position: DVec3, velocity: DVec3) -> ExternalField {
        let offset = position - self.position;
        let r = offset.length();
        // `stretch` is the factor on z, and then on its rate. `slope` is the strength's logarithmic derivative along the stretched offset.
        let (potential, strength, stretch, slope) = match self.profile {
            // A body at the very centre of a cusp or a point feels no pull.
            Profile::Hernquist { mass, scale_radius } | Profile::Nfw { mass, scale_radius } if r == 0.0 => {
                (-g * mass / scale_radius, 0.0, [1.0; 2], 0.0)
            }
            Profile::MiyamotoNagai { scale_height: 0.0, .. } if r == 0.0 => (0.0, 0.0, [1.0; 2], 0.0),
            Profile::MiyamotoNagai { mass, scale_length: a, scale_height: b } => {
                let height = offset.z.hypot(b).max(1e-100);
                let square = offset.truncate().length_squared() + (a + height).powi(2);
                let depth = g * mass / square.sqrt();
                (-depth, depth / square, [1.0 + a / height, 1.0 + a / height * (b / height).powi(2)], -3.0 / square)
            }
            Profile::Hernquist { mass, scale_radius } => {
                let (reach, depth) = (r + scale_radius, g * mass / (r + scale_radius));
                (-depth, depth / (r * reach), [1.0; 2], -(1.0 / r + 2.0 / reach) / r)
            }
            Profile::Nfw { mass, scale_radius } => {
                let (x, share) = (r / scale_radius, r / (r + scale_radius));
                // Near the centre the two terms cancel, and their series does not.
                let series = share * share * (0.5 + share * (1.0 / 3.0 + share * (0.25 + share * 0.2)));
                let enclosed = if x < 1e-3 { series } else { x.ln_1p() - share };
                (
                    -g * mass * x.ln_1p() / r,
                    g * mass * enclosed / r.powi(3),
                    [1.0; 2],
                    (share * share / enclosed - 3.0) / (r * r),
                )
            }
            Profile::Logarithmic { speed, core_radius, flattening } => {
                let square = core_radius.powi(2) + offset.truncate().length_squared() + (offset.z / flattening).powi(2);
                (0.5 * speed * speed * square.ln(), speed * speed / square, [flattening.powi(-2); 2], -2.0 / square)
            }
        };
        let (stretched, moving) = (offset.with_z(offset.z * stretch[0]), velocity.with_z(velocity.z * stretch[1]));
        let jerk = -strength * (moving + slope * stretched.dot(velocity) * stretched);
        ExternalField { potential, acceleration: -strength * stretched, jerk, rate: strength * stretch[0].max(1.0) }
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
        potentials.iter().map(|each| each.field(g, position, velocity)).fold(Self::default(), |sum, own| Self {
            potential: sum.potential + own.potential,
            acceleration: sum.acceleration + own.acceleration,
            jerk: sum.jerk + own.jerk,
            rate: sum.rate + own.rate,
        })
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
                    |shift: f64| potential.field(3.0, DVec3::X + offset + shift * velocity, velocity),
                    1e-4 * offset.length().min(1.0),
                );
                let (here, ahead, behind) = (at(0.0), at(step), at(-step));
                let gradient = (ahead.potential - behind.potential) / (2.0 * step);
                assert!(
                    (gradient + here.acceleration.dot(velocity)).abs() < 1e-5 * here.acceleration.length(),
                    "{profile:?}"
                );
                assert!(
                    ((ahead.acceleration - behind.acceleration) / (2.0 * step)).distance(here.jerk) < 1e-5 * here.rate,
                    "{profile:?}"
                );
            }
            assert!(potential.field(3.0, DVec3::X, DVec3::Y).jerk.is_finite());
        }
    }
}
