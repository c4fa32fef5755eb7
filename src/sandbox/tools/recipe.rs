//! Makes what the Add tool has been set to.

use super::kinds::{Kind, Size, is_of_planets};
use crate::model::{
    Body, Collisions, Colour, Edit, Error, Look, Obstacle, Result, Settings, Shape, State, Units, World,
};
use crate::physics::impacts::roche_limit;
use crate::render::SampledBody;
use crate::sandbox::{OrbitPlan, ReducedModel};
use crate::scene::Scene;
use glam::DVec3;
use serde_json::{Value, json};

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

const COLOURS: [[u8; 3]; 5] = [[120, 175, 255], [240, 165, 115], [140, 220, 185], [215, 160, 245], [240, 215, 140]];
/// A body that is put within this share of the view's height of a planet becomes its moon.
const MOON_REACH: f64 = 0.045;

/// The edit that lets stars and planets collide, if they would pass through each other.
pub fn letting_collide(state: &State) -> Option<Edit> {
    let settings = state.settings;
    let is_off = settings.collisions == Collisions::None && !settings.backwards;
    let wanted = Settings { collisions: Collisions::Fragment, integrator: None, dt: None, ..settings };
    (is_off && is_of_planets(&settings, &state.world)).then_some(Edit::Settings(wanted))
}

/// Moves a body that is put on a planet, or just too far from it, to where an orbit about it lasts.
fn as_moon(body: &SampledBody, model: &ReducedModel, reach: f64) -> Option<DVec3> {
    let is_planet = |other: &&SampledBody| other.mass > 2.0 * body.mass && model.hill_radius(other).is_finite();
    let planet = model
        .major()
        .iter()
        .filter(is_planet)
        .find(|other| other.position.distance(body.position) < reach + other.radius)?;
    let least = (1.5 * roche_limit(planet.mass, body.mass, body.radius)).max(2.0 * (planet.radius + body.radius));
    let offset = body.position - planet.position;
    let distance = offset.length().min(0.3 * model.hill_radius(planet)).max(least);
    Some(planet.position + offset.with_z(0.0).normalize_or(DVec3::X) * distance)
}

impl Recipe {
    pub fn new(kind: Kind) -> Self {
        let orbits = !kind.is_galaxy() && kind != Kind::Ball;
        let bodies = if kind.is_galaxy() { 40_000 } else { 10_000 };
        Self { kind, mass: 1.0, size: 1.0, bodies, tilt: 0.0, orbit: orbits.then(OrbitPlan::default) }
    }

    /// The whole of it as one body.
    pub fn outline(&self, settings: &Settings, model: &ReducedModel, position: DVec3, view_height: f64) -> SampledBody {
        let units = settings.units.unwrap_or_default();
        let heaviest = model.major().first().map(|body| body.mass);
        let star = match units {
            _ if self.kind == Kind::Ball => model.typical_mass().unwrap_or(1.0),
            Units::Galactic if self.kind == Kind::Cluster => 0.05,
            Units::Cluster => 1e4,
            Units::Galactic | Units::Solar => 1.0,
            Units::Nbody | Units::Si => heaviest
                .filter(|&mass| mass > 0.0)
                .map_or(1.0, |mass| if units == Units::Si { mass } else { mass.min(1.0) }),
        };
        let (mass, radius) = match self.kind.traits().1 {
            Size::True(kilograms, metres) => (kilograms / units.scale().mass, metres / units.scale().length),
            Size::Suited(mass, size) => (mass * star, size * view_height),
        };
        let radius = radius * if self.kind.is_black_hole() { self.mass } else { self.size };
        let body = SampledBody { id: u64::MAX, mass: self.mass * mass, radius, position, ..SampledBody::default() };
        let may_be_moon = self.orbit.is_some() && !self.kind.is_crowd();
        SampledBody {
            position: as_moon(&body, model, MOON_REACH * view_height).filter(|_| may_be_moon).unwrap_or(position),
            ..body
        }
    }

    /// The velocity that a click gives it.
    pub fn velocity(&self, outline: &SampledBody, model: &ReducedModel) -> DVec3 {
        let primary = model.primary(outline, &[]).filter(|primary| primary.mass >= 0.2 * outline.mass);
        self.orbit.zip(primary).and_then(|(plan, primary)| primary.orbit_velocity(outline, plan)).unwrap_or_default()
    }

    /// The wall along a drag, or the box that it spans. A wall faces `middle`. A click gives a level wall, or a small box.
    pub fn obstacle(&self, world: &World, [from, to]: [DVec3; 2], middle: DVec3, view_height: f64) -> Obstacle {
        let shape = if self.kind == Kind::Wall {
            let normal = DVec3::Z.cross(to - from).normalize_or(DVec3::Y);
            Shape::Wall { point: from, normal: normal * (middle - from).dot(normal).signum() }
        } else {
            let half = if from == to {
                DVec3::splat(0.05 * view_height)
            } else {
                (0.5 * (to - from).abs()).max(DVec3::splat(0.005 * view_height))
            };
            let half = half.with_z(2.0 * half.max_element());
            Shape::Box { min: from.midpoint(to) - half, max: from.midpoint(to) + half }
        };
        Obstacle {
            shape,
            ..world.obstacles.last().copied().unwrap_or(Obstacle { shape, restitution: 0.8, friction: 0.0 })
        }
    }

    /// `outline` has its velocity.
    pub(in crate::sandbox) fn edit(&self, state: &State, model: &ReducedModel, outline: &SampledBody) -> Result<Edit> {
        if !self.kind.is_crowd() {
            return Ok(Edit::Add(self.body(state, outline)));
        }
        let name = self.kind.name();
        let text = toml::to_string(&self.scene(outline, model)?).map_err(|cause| Error::input(name, cause))?;
        let g = state.settings.gravitational_constant();
        let softening = state.settings.softening;
        let mut bodies = Scene::parse(&text, name)?.with_physics(None, Some(g), softening).build()?.bodies;
        // A ring's scene has a stand-in for the body that it circles.
        bodies.retain(&(0..bodies.len()).map(|slot| slot > 0 || self.kind != Kind::Ring).collect::<Vec<bool>>());
        Ok(Edit::Join(Box::new(bodies)))
    }

    fn body(&self, state: &State, &SampledBody { mass, radius, position, velocity, .. }: &SampledBody) -> Body {
        let (stem, size, skin, colour) = self.kind.traits();
        let numbered = |number: u32| if number == 1 { stem.to_owned() } else { format!("{stem} {number}") };
        let name =
            (1..).map(numbered).find(|name| state.bodies.find(name).is_err()).filter(|_| self.kind != Kind::Ball);
        let in_turn = Colour(COLOURS[state.bodies.next_id() as usize % COLOURS.len()]);
        let look =
            Look { colour: colour.or(matches!(size, Size::Suited(..)).then_some(in_turn)), skin, ..Look::default() };
        Body { look, name: name.unwrap_or_default(), ..Body::new(mass).sized(radius).at(position).moving(velocity) }
    }

    fn scene(&self, outline: &SampledBody, model: &ReducedModel) -> Result<Value> {
        let SampledBody { mass, radius, position, velocity, .. } = *outline;
        let sphere = |share: f64, size: f64| json!({ "mass": share * mass, "scale_radius": size * radius, "cutoff": 10.0 * radius });
        let mut table = json!({ "bodies": self.bodies, "position": position, "velocity": velocity });
        let seed = position.x.to_bits() >> 12;
        match self.kind {
            Kind::Ring => {
                let primary = model
                    .primary(outline, &[])
                    .ok_or_else(|| Error::input("Ring", "first add a body for it to circle"))?;
                let distance = primary.position.distance(position);
                let share = (0.15 * self.size).min(0.9);
                let inner = distance * (1.0 - share);
                let outer = distance * (1.0 + share);
                return Ok(json!({
                    "seed": seed,
                    "body": [{ "mass": primary.mass, "position": primary.position, "velocity": primary.velocity }],
                    "ring": [{ "bodies": self.bodies, "inner_radius": inner, "outer_radius": outer, "inclination": 0.3 }],
                }));
            }
            Kind::Spiral => {
                table["disc"] = json!({ "mass": 0.14 * mass, "scale_length": radius, "scale_height": 0.12 * radius, "toomre_q": 1.3 });
                (table["bulge"], table["halo"], table["arms"]) = (sphere(0.04, 0.25), sphere(0.82, 4.5), json!(0.6));
            }
            Kind::Elliptical => (table["bulge"], table["halo"]) = (sphere(0.25, 0.9), sphere(0.75, 4.5)),
            _ => {
                (table["mass"], table["scale_radius"]) = (json!(mass), json!(radius));
                return Ok(json!({ "seed": seed, "plummer": [table] }));
            }
        }
        table["inclination"] = json!(self.tilt);
        Ok(json!({ "seed": seed, "galaxy": [table] }))
    }
}
