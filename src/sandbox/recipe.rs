//! What the Add tool makes, at sizes that suit the scene and the zoom.

use super::{OrbitPlan, ReducedModel};
use crate::model::{Bodies, Body, Colour, Edit, Error, Look, Result, Settings, Skin, State, Units};
use crate::render::SampledBody;
use crate::scene::Scene;
use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Asteroid,
    Moon,
    Planet,
    Star,
    BlackHole,
    Cluster,
    Ring,
    Galaxy,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Asteroid,
        Self::Moon,
        Self::Planet,
        Self::Star,
        Self::BlackHole,
        Self::Cluster,
        Self::Ring,
        Self::Galaxy,
    ];

    /// Its name, its mass beside the scene's star, and its radius as a share of the view's height.
    fn traits(self) -> (&'static str, f64, f64) {
        match self {
            Self::Asteroid => ("Asteroid", 1e-9, 0.0015),
            Self::Moon => ("Moon", 1e-5, 0.002),
            Self::Planet => ("Planet", 5e-3, 0.005),
            Self::Star => ("Star", 1.0, 0.02),
            Self::BlackHole => ("Black hole", 10.0, 0.012),
            Self::Cluster => ("Cluster", 1.0, 0.02),
            Self::Ring => ("Ring", 0.0, 0.05),
            Self::Galaxy => ("Galaxy", 30.0, 0.016),
        }
    }

    pub fn name(self) -> &'static str {
        self.traits().0
    }

    pub fn is_crowd(self) -> bool {
        matches!(self, Self::Cluster | Self::Ring | Self::Galaxy)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    pub kind: Kind,
    /// Factors on the usual mass and size.
    pub mass: f64,
    pub size: f64,
    /// Of a cluster, ring or galaxy.
    pub bodies: u64,
    /// Of a galaxy, in degrees.
    pub tilt: f64,
    /// `None` adds it at rest.
    pub orbit: Option<OrbitPlan>,
}

const PLANET_COLOURS: [[u8; 3]; 5] =
    [[120, 175, 255], [240, 165, 115], [140, 220, 185], [215, 160, 245], [240, 215, 140]];

impl Recipe {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            mass: 1.0,
            size: 1.0,
            bodies: 10_000,
            tilt: 0.0,
            orbit: (kind != Kind::Galaxy).then(OrbitPlan::default),
        }
    }

    /// The whole of it as one body.
    pub fn outline(&self, settings: &Settings, model: &ReducedModel, position: DVec3, view_height: f64) -> SampledBody {
        let (_, mass, size) = self.kind.traits();
        let (total, heaviest) = (model.total_mass(), model.major().first().map_or(0.0, |body| body.mass));
        let star = match settings.units.unwrap_or_default() {
            _ if settings.gravitational_constant() == 0.0 => heaviest.max(total * 0.01).max(1e-30) / mass.max(1e-9),
            Units::Si if total > 0.0 => total,
            Units::Si => Units::Solar.scale().mass,
            Units::Galactic | Units::Solar | Units::Cluster => 1.0,
            Units::Nbody => {
                if heaviest > 0.0 {
                    heaviest.min(1.0)
                } else {
                    1.0
                }
            }
        };
        let size = if settings.gravitational_constant() == 0.0 { 0.012 + size } else { size };
        SampledBody {
            id: u64::MAX,
            mass: self.mass * mass * star,
            radius: self.size * size * view_height,
            position,
            ..SampledBody::default()
        }
    }

    /// The velocity that a click gives it.
    pub fn velocity(&self, outline: &SampledBody, model: &ReducedModel) -> DVec3 {
        let orbiting = |plan| {
            model
                .primary(outline, &[])
                .filter(|primary| primary.mass >= 0.2 * outline.mass)?
                .orbit_velocity(outline, plan)
        };
        self.orbit.and_then(orbiting).unwrap_or_default()
    }

    pub(super) fn edits(
        &self,
        state: &State,
        model: &ReducedModel,
        position: DVec3,
        velocity: Option<DVec3>,
        view_height: f64,
    ) -> Result<Vec<Edit>> {
        let mut outline = self.outline(&state.settings, model, position, view_height);
        outline.velocity = velocity.unwrap_or_else(|| self.velocity(&outline, model));
        if !self.kind.is_crowd() {
            return Ok(vec![Edit::Add(self.body(state, &outline))]);
        }
        let (g, softening) = (state.settings.gravitational_constant(), state.settings.softening);
        if g == 0.0 || state.world.planar {
            return Err(Error::input(self.kind.name(), "it needs a scene with gravity and depth"));
        }
        let built = Scene::parse(&self.scene(&outline, model)?, self.kind.name())?
            .with_physics(None, Some(g), softening)
            .build()?;
        let mut bodies: Bodies = built.bodies;
        // A ring's scene has a stand-in for the body that it circles.
        bodies.retain(&(0..bodies.len()).map(|slot| slot > 0 || self.kind != Kind::Ring).collect::<Vec<bool>>());
        Ok(vec![Edit::Join(Box::new(bodies))])
    }

    fn body(&self, state: &State, &SampledBody { mass, radius, position, velocity, .. }: &SampledBody) -> Body {
        let stem = self.kind.name();
        let number = (1..).find(|number| state.bodies.find(&format!("{stem} {number}")).is_err()).unwrap_or(1);
        let (colour, skin) = match self.kind {
            Kind::Star => ([255, 217, 160], Skin::Star),
            Kind::BlackHole => ([255, 150, 70], Skin::BlackHole),
            Kind::Planet => (PLANET_COLOURS[(number - 1) % PLANET_COLOURS.len()], Skin::Banded),
            _ => ([205, 200, 195], Skin::Rocky),
        };
        // Where nature agrees, the skin is left to follow the mass.
        let natural = Skin::suiting(&state.settings, mass, state.bodies.total_mass() + mass);
        let look = Look {
            colour: Some(Colour(colour)),
            skin: (natural != skin && natural != Skin::Plain).then_some(skin),
            trail: None,
        };
        Body { look, ..Body::new(mass).sized(radius).at(position).moving(velocity).named(&format!("{stem} {number}")) }
    }

    fn scene(&self, outline: &SampledBody, model: &ReducedModel) -> Result<String> {
        let (SampledBody { mass, radius, .. }, bodies) = (*outline, self.bodies);
        let placed = |position: DVec3, velocity: DVec3| {
            format!("position = {:?}\nvelocity = {:?}", position.to_array(), velocity.to_array())
        };
        let (place, seed) = (placed(outline.position, outline.velocity), outline.position.x.to_bits() >> 12);
        let tables = match self.kind {
            Kind::Ring => {
                let primary = model
                    .primary(outline, &[])
                    .ok_or_else(|| Error::input("Ring", "first add a body for it to circle"))?;
                let distance = primary.position.distance(outline.position);
                let (half, centre) =
                    ((0.15 * self.size).min(0.9) * distance, placed(primary.position, primary.velocity));
                let (central, inner, outer) = (primary.mass, distance - half, distance + half);
                format!(
                    "[[body]]\nmass = {central:?}\n{centre}\n[[ring]]\nbodies = {bodies}\ninner_radius = {inner:?}\nouter_radius = {outer:?}\ninclination = 0.3"
                )
            }
            Kind::Galaxy => {
                let part = |share: f64, size: f64| {
                    format!(
                        "mass = {:?}, scale_radius = {:?}, cutoff = {:?}",
                        share * mass,
                        size * radius,
                        10.0 * radius
                    )
                };
                let disc = format!(
                    "mass = {:?}, scale_length = {radius:?}, scale_height = {:?}, toomre_q = 1.4",
                    0.14 * mass,
                    0.14 * radius
                );
                let (bulge, halo, tilt) = (part(0.04, 0.25), part(0.82, 4.5), self.tilt);
                format!(
                    "[[galaxy]]\nbodies = {bodies}\n{place}\ninclination = {tilt:?}\ndisc = {{ {disc} }}\nbulge = {{ {bulge} }}\nhalo = {{ {halo} }}"
                )
            }
            _ => format!("[[plummer]]\nbodies = {bodies}\n{place}\nmass = {mass:?}\nscale_radius = {radius:?}"),
        };
        Ok(format!("seed = {seed}\n{tables}"))
    }
}
