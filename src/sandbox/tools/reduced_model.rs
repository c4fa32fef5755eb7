//! A small model of the whole system, for questions that tools ask at every frame.

use crate::model::{Body, BodyId, Collisions, Gravity, State};
use crate::render::{RenderScene, Sample, SampledBody};
use crate::sandbox::Primary;
use crate::simulation::Simulation;
use glam::DVec3;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The heaviest bodies, which are modelled as themselves.
const MOST_MAJOR: usize = 48;
/// In a forecast, the rest are this many soft clumps.
const CLUMPS: usize = 32;

#[derive(Clone)]
pub struct ReducedModel {
    /// The major bodies under their own ids, with the scene's settings and world.
    pub(in crate::sandbox) model: Arc<State>,
    /// Heaviest first.
    major: Vec<SampledBody>,
    /// A sample that carries the mass of all the rest.
    crowd: Arc<Vec<SampledBody>>,
}

fn is_among(ids: &[BodyId], id: BodyId) -> bool {
    ids.binary_search(&id).is_ok()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

fn median_vector(bodies: &[&SampledBody], vector: impl Fn(&SampledBody) -> DVec3) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| median(bodies.iter().map(|body| vector(body)[axis]).collect())))
}

impl ReducedModel {
    pub(in crate::sandbox) fn new(simulation: &Simulation, scene: &RenderScene, sample: &Sample) -> Self {
        let state = simulation.last_state();
        let mut major: Vec<SampledBody> =
            scene.notable.iter().filter_map(|&id| sample.body(id)).take(MOST_MAJOR).copied().collect();
        major.sort_by(|a, b| b.mass.total_cmp(&a.mass));
        let mut model = State { settings: state.settings, world: state.world.clone(), ..State::default() };
        (model.settings.gravity, model.softening_is_settled) = (Gravity::Direct, true);
        (model.settings.backwards, model.settings.relativity) = (false, false);
        model.settings.integrator.take_if(|integrator| *integrator == crate::model::Integrator::WisdomHolman);
        for &SampledBody { id, mass, radius, position, velocity, .. } in &major {
            let known = state.bodies.slot(id).map(|slot| state.bodies.body(slot)).unwrap_or_default();
            model.bodies.push_as(id, Body { mass, radius, position, velocity, ..known });
        }
        model.bodies.sort_by_id();
        let ids: BTreeSet<BodyId> = model.bodies.id.iter().copied().collect();
        let mut crowd: Vec<SampledBody> =
            sample.bodies.iter().filter(|body| !ids.contains(&body.id)).copied().collect();
        let weight = (scene.total_mass - model.bodies.total_mass()) / crowd.iter().map(|body| body.mass).sum::<f64>();
        crowd.iter_mut().for_each(|body| body.mass *= if weight.is_finite() { weight.max(0.0) } else { 0.0 });
        Self { model: Arc::new(model), major, crowd: Arc::new(crowd) }
    }

    pub fn major(&self) -> &[SampledBody] {
        &self.major
    }

    pub fn name(&self, id: BodyId) -> String {
        self.model.bodies.slot(id).map(|slot| self.model.bodies.body(slot)).unwrap_or_default().label(id)
    }

    pub fn total_mass(&self) -> f64 {
        self.major.iter().chain(&*self.crowd).map(|body| body.mass).sum()
    }

    /// The median among the bodies that have any.
    pub fn typical_mass(&self) -> Option<f64> {
        Some(median(self.major.iter().chain(&*self.crowd).map(|body| body.mass).filter(|&mass| mass > 0.0).collect()))
            .filter(|&mass| mass > 0.0)
    }

    pub fn centre_of_mass(&self) -> DVec3 {
        let moment: DVec3 = self.major.iter().chain(&*self.crowd).map(|body| body.position * body.mass).sum();
        Some(moment / self.total_mass()).filter(|centre| centre.is_finite()).unwrap_or_default()
    }

    /// The radius within which `body` outweighs the tides of all heavier ones. Moons last within about 0.4 of it.
    pub fn hill_radius(&self, body: &SampledBody) -> f64 {
        let heavier = self.major.iter().filter(|other| other.mass > body.mass);
        let radius =
            |other: &SampledBody| other.position.distance(body.position) * (body.mass / (3.0 * other.mass)).cbrt();
        heavier.map(radius).fold(f64::INFINITY, f64::min)
    }

    pub fn as_primary(&self, &SampledBody { id, position, velocity, mass, .. }: &SampledBody) -> Primary {
        let State { bodies, settings, .. } = &*self.model;
        let g = settings.gravitational_constant();
        let softening = bodies.slot(id).map_or(0.0, |slot| bodies.softening[slot]);
        let softening = settings.softening.unwrap_or(crate::model::pair_softening(softening, 0.0));
        Primary {
            id: Some(id),
            position,
            velocity,
            mass,
            pinned: bodies.slot(id).is_some_and(|slot| bodies.pinned[slot]),
            g,
            softening,
        }
    }

    /// What dominates `body`, leaving out the sorted ids in `apart`: the body with the smallest
    /// Hill sphere that holds it, or the crowd if that pulls harder.
    pub fn primary(&self, body: &SampledBody, apart: &[BodyId]) -> Option<Primary> {
        let pull = |mass: f64, position: DVec3| mass / position.distance_squared(body.position);
        let others = self.major.iter().filter(|other| other.mass > 0.0 && !is_among(apart, other.id));
        let holding =
            others.clone().filter(|other| other.mass >= body.mass).map(|other| (self.hill_radius(other), other));
        let holding = holding.filter(|(hill, other)| other.position.distance(body.position) < *hill);
        let strongest =
            |a: &SampledBody, b: &SampledBody| pull(a.mass, a.position).total_cmp(&pull(b.mass, b.position));
        let single = holding.min_by(|a, b| a.0.total_cmp(&b.0).then(strongest(b.1, a.1))).map(|(_, other)| other);
        let single = single.or_else(|| others.max_by(|a, b| strongest(a, b))).map(|other| self.as_primary(other));

        let crowd: Vec<&SampledBody> = self.crowd.iter().filter(|other| !is_among(apart, other.id)).collect();
        let position = median_vector(&crowd, |other| other.position);
        let velocity = median_vector(&crowd, |other| other.velocity);
        let inside = crowd.iter().filter(|other| other.position.distance(position) < body.position.distance(position));
        let mass: f64 = inside.map(|other| other.mass).sum();
        match pull(mass, position) > single.map_or(0.0, |single| pull(single.mass, single.position)) {
            true => Some(Primary {
                id: None,
                ..self.as_primary(&SampledBody { position, velocity, mass, ..SampledBody::default() })
            }),
            false => single,
        }
    }

    /// The major bodies but for those `apart`, and a few soft clumps for all the rest.
    pub(in crate::sandbox) fn with_clumps(&self, apart: &[BodyId]) -> State {
        let mut state = State::clone(&self.model);
        state.bodies.retain(&state.bodies.id.iter().map(|&id| !is_among(apart, id)).collect::<Vec<bool>>());
        let crowd: Vec<&SampledBody> = self.crowd.iter().filter(|body| !is_among(apart, body.id)).collect();
        let each = crowd.iter().map(|body| body.mass).sum::<f64>() / CLUMPS as f64;
        if each * CLUMPS as f64 <= 0.02 * state.bodies.total_mass() || state.settings.gravitational_constant() == 0.0 {
            return state;
        }
        let centre = median_vector(&crowd, |body| body.position);
        let mut owed = 0.5 * each;
        for body in &crowd {
            owed += body.mass;
            if owed >= each {
                state.bodies.push(Body::new(owed - owed % each).at(body.position).moving(body.velocity));
                owed %= each;
            }
        }
        let size = median(crowd.iter().map(|body| body.position.distance(centre)).collect());
        (state.settings.softening, state.settings.collisions, state.settings.dt) =
            (Some(0.4 * size), Collisions::None, None);
        state
    }

    /// The mean speed of rotation of the brightest galaxy, against the distance from its axis.
    pub fn rotation_curve(&self) -> Vec<[f64; 2]> {
        let mut stars: Vec<&SampledBody> = self.crowd.iter().filter(|body| !body.dark).collect();
        // Closing in on the densest place finds one galaxy among several.
        let mut core = stars.len();
        let mut centre = DVec3::ZERO;
        for _ in 0..7 {
            centre = median_vector(&stars[..core], |body| body.position);
            stars.sort_by(|a, b| a.position.distance_squared(centre).total_cmp(&b.position.distance_squared(centre)));
            core = core * 4 / 5;
        }
        let drift = median_vector(&stars[..core], |body| body.velocity);
        let reach = stars.get(core).map_or(0.0, |body| 10.0 * body.position.distance(centre));
        stars.retain(|body| body.position.distance(centre) < reach);
        let spin = |body: &SampledBody| (body.position - centre).cross(body.velocity - drift);
        let axis = stars.iter().map(|body| spin(body).normalize_or_zero()).sum::<DVec3>().normalize_or(DVec3::Z);
        let point = |body: &&SampledBody| {
            let radius = (body.position - centre).cross(axis).length();
            [radius, spin(body).dot(axis) / radius]
        };
        let mut points: Vec<[f64; 2]> = stars.iter().map(point).filter(|point| point[1].is_finite()).collect();
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mean = |ring: &[[f64; 2]]| {
            [0, 1].map(|part| ring.iter().map(|point| point[part]).sum::<f64>() / ring.len() as f64)
        };
        points[..points.len() * 97 / 100].chunks_exact((points.len() / 20).max(30)).map(mean).collect()
    }
}
