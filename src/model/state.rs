//! Everything that describes a system at one time.

use super::{Bodies, BodyId, Camera, Error, Result, Settings, Units, World};

/// How a scene introduces and shows itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Presentation {
    pub title: String,
    pub description: String,
    pub duration: Option<f64>,
    pub camera: Option<Camera>,
    /// The body that the camera stays on.
    pub follow: Option<BodyId>,
    /// How far back in time trails reach.
    pub trail_time: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub bodies: Bodies,
    pub settings: Settings,
    pub world: World,
    pub time: f64,
    pub presentation: Presentation,
}

impl State {
    pub fn new(bodies: Bodies) -> Self {
        Self { bodies, ..Self::default() }
    }

    pub fn units(&self) -> Units {
        self.settings.units.unwrap_or_default()
    }

    /// The scene's own camera, or one that frames most of the bodies.
    pub fn camera(&self) -> Camera {
        self.presentation.camera.unwrap_or_else(|| Camera::fitting(&self.bodies))
    }

    /// About how long the bodies take to cross their system.
    pub fn crossing_time(&self) -> f64 {
        let (bodies, centre) = (&self.bodies, self.bodies.median_position());
        let distance = |slot: usize| bodies.position[slot].distance(centre) + bodies.radius[slot];
        let size = Some(bodies.quantile(0.5, distance)).filter(|&size| size > 0.0);
        let size = size.unwrap_or_else(|| bodies.quantile(1.0, distance));
        let pull = self.settings.gravitational_constant() * bodies.total_mass() / size;
        let falling = (pull + self.world.uniform_gravity.length() * size).sqrt();
        let time = size / falling.max(bodies.quantile(0.5, |slot| bodies.velocity[slot].length()));
        if time.is_normal() { time } else { 1.0 }
    }

    pub fn trail_time(&self) -> f64 {
        let Presentation { trail_time, duration, .. } = self.presentation;
        trail_time.or(duration.map(|duration| duration / 10.0)).unwrap_or_else(|| 5.0 * self.crossing_time())
    }

    /// Labels a state that has no units, and converts one that has.
    pub fn set_units(&mut self, units: Units) -> Result<()> {
        let current = self.settings.units.filter(|&current| current != units);
        match (current.and_then(Units::in_si), units.in_si()) {
            (None, _) => {}
            (Some(from), Some(to)) => self.rescale(from.length / to.length, from.mass / to.mass, from.time / to.time),
            (Some(_), None) => {
                let cause = "the input has physical units, and nbody has no scale to convert to";
                return Err(Error::input("--units", cause));
            }
        }
        self.settings.units = Some(units);
        Ok(())
    }

    fn rescale(&mut self, length: f64, mass: f64, time: f64) {
        let (bodies, settings, shown) = (&mut self.bodies, &mut self.settings, &mut self.presentation);
        bodies.mass.iter_mut().for_each(|value| *value *= mass);
        bodies.radius.iter_mut().for_each(|value| *value *= length);
        bodies.position.iter_mut().for_each(|value| *value *= length);
        bodies.velocity.iter_mut().for_each(|value| *value *= length / time);
        self.time *= time;
        self.world.rescale(length, time);
        for (value, factor) in [
            (&mut settings.g, length.powi(3) / (mass * time * time)),
            (&mut settings.softening, length),
            (&mut settings.dt, time),
            (&mut shown.duration, time),
            (&mut shown.trail_time, time),
        ] {
            *value = value.map(|value| value * factor);
        }
        if let Some(camera) = &mut shown.camera {
            camera.target *= length;
            camera.distance *= length;
        }
    }
}
