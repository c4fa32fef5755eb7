//! Where the pieces of a breakup are put, and how they move. Mass, momentum and the centre of mass are kept.

use crate::model::Body;
use crate::physics::cpu::DirectSum;
use glam::{DQuat, DVec3};
use rand::Rng;
use rand_distr::{Distribution, StandardNormal, UnitBall};
use rand_pcg::Pcg64;

/// The heaviest fragment of an impact is this many times the lightest.
pub const MASS_RANGE: f64 = 6.0;
/// The share of the energy that a shattering leaves over which goes into motion. The rest is heat.
const KINETIC_SHARE: f64 = 0.3;
/// The share of their closing speed that two bodies keep in a graze.
const GRAZE_RESTITUTION: f64 = 0.3;

/// Makes the pieces of one breakup.
pub struct Breaker {
    pub g: f64,
    pub count: usize,
    pub random: Pcg64,
}

fn mean(bodies: &[Body], value: impl Fn(&Body) -> DVec3) -> DVec3 {
    let first = bodies.first().map(&value).unwrap_or_default();
    let mass = bodies.iter().map(|body| body.mass).sum::<f64>();
    first + bodies.iter().map(|body| (value(body) - first) * (body.mass / mass)).sum::<DVec3>()
}

/// Moves `after` so that its centre of mass is that of `before`, and moves as that does.
fn centre_on(before: &[Body], after: &mut [Body]) {
    let shift = mean(before, |body| body.position) - mean(after, |body| body.position);
    let boost = mean(before, |body| body.velocity) - mean(after, |body| body.velocity);
    after.iter_mut().for_each(|body| (body.position, body.velocity) = (body.position + shift, body.velocity + boost));
}

/// About the centre of mass.
fn kinetic(bodies: &[Body]) -> f64 {
    let drift = mean(bodies, |body| body.velocity);
    bodies.iter().map(|body| 0.5 * body.mass * body.velocity.distance_squared(drift)).sum()
}

/// The same body with this mass, at the same density.
fn resized(body: &Body, mass: f64) -> Body {
    Body { mass, radius: body.radius * (mass / body.mass).cbrt(), ..body.clone() }
}

/// Keeps the heavier's name and look, and the volume of both.
pub fn merged(pair: &[Body; 2]) -> Body {
    let mass = pair[0].mass + pair[1].mass;
    let radius = (pair[0].radius.powi(3) + pair[1].radius.powi(3)).cbrt();
    Body { mass, radius, ..pair[0].clone() }
        .at(mean(pair, |body| body.position))
        .moving(mean(pair, |body| body.velocity))
}

fn contact(pair: &[Body; 2]) -> DVec3 {
    pair[0].position.lerp(pair[1].position, pair[0].radius / (pair[0].radius + pair[1].radius))
}

impl Breaker {
    fn mutual_potential(&self, bodies: &[Body]) -> f64 {
        let column = |value: fn(&Body) -> f64| bodies.iter().map(value).collect::<Vec<f64>>();
        let mass = column(|body| body.mass);
        let places = Vec::from_iter(bodies.iter().map(|body| body.position));
        let mut sum = DirectSum::new(&mass, &vec![false; mass.len()], &column(|body| body.softening), self.g);
        sum.field(&places).iter().zip(mass).map(|(field, mass)| 0.5 * mass * field.w).sum()
    }

    /// With the energy that binds each, as a uniform sphere.
    fn potential(&self, bodies: &[Body]) -> f64 {
        let sized = bodies.iter().filter(|body| body.radius > 0.0);
        self.mutual_potential(bodies)
            - sized.map(|body| 0.6 * self.g * body.mass * body.mass / body.radius).sum::<f64>()
    }

    /// Centres `after` on `before`, and slows it if it has more energy. Gives `None` if it would even at rest.
    fn balanced(&self, before: &[Body; 2], mut after: Vec<Body>) -> Option<Vec<Body>> {
        centre_on(before, &mut after);
        let allowed = kinetic(before) + self.potential(before) - self.potential(&after);
        let factor = (allowed / kinetic(&after)).sqrt().min(1.0);
        let drift = mean(before, |body| body.velocity);
        after.iter_mut().for_each(|body| body.velocity = drift + (body.velocity - drift) * factor);
        (allowed > 0.0).then_some(after)
    }

    fn normal(&mut self) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| StandardNormal.sample(&mut self.random)))
    }

    /// Pieces of `stuff` that weigh `mass` together, as near to `focus` as they fit without touching each other or the `remnants`.
    /// The nearest come first.
    fn packed(&mut self, stuff: &Body, mass: f64, focus: DVec3, remnants: &[Body]) -> Vec<Body> {
        // The number above a mass falls in inverse proportion to it.
        let weight = |_| (1.0 - self.random.random::<f64>() * (1.0 - 1.0 / MASS_RANGE)).recip();
        let weights: Vec<f64> = (0..self.count).map(weight).collect();
        let lightest = mass / weights.iter().sum::<f64>();
        let spacing = 2.2 * resized(stuff, lightest * MASS_RANGE).radius;
        let turn = DQuat::from_rotation_arc(DVec3::Z, self.normal().normalize_or(DVec3::Z));
        let is_free =
            |site: &DVec3| remnants.iter().all(|body| site.distance(body.position) > body.radius + 0.9 * spacing);
        let mut reach = (self.count as f64).cbrt() as i32 / 2 + 1;
        let mut sites = loop {
            let span = || -reach..=reach;
            let cells = span().flat_map(|x| span().flat_map(move |y| span().map(move |z| glam::IVec3::new(x, y, z))));
            let within = cells.filter(|cell| cell.length_squared() <= reach * reach);
            let sites: Vec<DVec3> =
                within.map(|cell| focus + turn * cell.as_dvec3() * spacing).filter(is_free).collect();
            if sites.len() >= self.count {
                break sites;
            }
            reach += reach / 3 + 1;
        };
        sites.sort_by(|a, b| a.distance_squared(focus).total_cmp(&b.distance_squared(focus)));
        let piece = |(site, weight): (DVec3, f64)| {
            let radius = resized(stuff, lightest * weight).radius;
            let jitter = (2.0 * DVec3::from_array(self.random.random()) - 1.0) * (0.5 * spacing - 1.05 * radius);
            Body::new(lightest * weight).sized(radius).at(site + turn * jitter).moving(stuff.velocity)
        };
        sites.into_iter().zip(weights).map(piece).collect()
    }

    /// The remnant, then its `ejecta`: a plume from a crater, or a shell about what is left of a shattered pair.
    pub fn shattered(&mut self, pair: &[Body; 2], ejecta: f64) -> Option<Vec<Body>> {
        let whole = merged(pair);
        let remnant = resized(&whole, whole.mass - ejecta);
        let outward = (pair[1].position - pair[0].position).normalize();
        // A small crater is on the surface, and a large one takes in the centre.
        let depth = (2.0 * (ejecta / whole.mass).cbrt()).min(1.0);
        let focus = whole.position + outward * remnant.radius * (1.0 - depth * depth);
        let source = whole.position + outward * remnant.radius * (1.0 - depth);
        let mut pieces = self.packed(&whole, ejecta, focus, std::slice::from_ref(&remnant));
        let spare = kinetic(pair) + self.potential(pair) - self.potential(std::slice::from_ref(&remnant));
        let excess = (2.0 * KINETIC_SHARE * spare / ejecta)
            .clamp(0.0, 0.25 * pair[0].velocity.distance_squared(pair[1].velocity));
        let farthest = pieces.iter().map(|piece| piece.position.distance(source)).fold(0.0, f64::max);
        let rays = [(); 6].map(|()| 4.0 * self.normal());
        let mut inside = remnant.mass;
        for piece in &mut pieces {
            let (direction, distance) = (piece.position - source).normalize_and_length();
            // A splash is fastest across the line of the impact, and has rays.
            let shape = (1.5 - 1.3 * depth * direction.dot(outward).powi(2))
                * (rays.iter().map(|ray| (ray.dot(direction) + ray.x).sin()).sum::<f64>() * 0.3).exp();
            inside += piece.mass;
            let escape = 2.0 * self.g * inside / piece.position.distance(whole.position);
            piece.velocity += direction * (escape + excess * shape * (distance / farthest).powi(4)).sqrt();
        }
        self.balanced(pair, [vec![remnant], pieces].concat())
    }

    /// Both bodies, then what the lighter has `shed`. `friction` is the share of their sliding speed that they lose.
    pub fn grazed(&mut self, pair: &[Body; 2], shed: f64, friction: f64) -> Option<Vec<Body>> {
        let outward = (pair[1].position - pair[0].position).normalize();
        let motion = pair[1].velocity - pair[0].velocity;
        let sliding = motion.reject_from_normalized(outward) * (1.0 - friction);
        let parting = sliding - GRAZE_RESTITUTION * motion.project_onto_normalized(outward);
        let mut after =
            vec![pair[0].clone(), resized(&pair[1], pair[1].mass - shed).moving(pair[0].velocity + parting)];
        if shed > 0.0 {
            let focus = contact(pair);
            let mut pieces = self.packed(&pair[1], shed, contact(pair), &after);
            let farthest = pieces.iter().map(|piece| piece.position.distance(focus)).fold(0.0, f64::max);
            for piece in &mut pieces {
                let offset = (piece.position - focus) / farthest;
                let along = 0.6 + 0.45 * offset.dot(parting.normalize_or_zero());
                piece.velocity = pair[0].velocity + parting * along + offset * (0.2 * parting.length());
            }
            after.extend(pieces);
        }
        self.balanced(pair, after)
    }

    /// The merged body, then a trailing arm of this `mass` in orbit. Pieces within `roche` of its centre are points, which cannot gather.
    pub fn with_disc(&mut self, pair: &[Body; 2], mass: f64, roche: f64) -> Option<Vec<Body>> {
        let whole = merged(pair);
        let offset = pair[1].position - pair[0].position;
        let planet = resized(&whole, whole.mass - mass);
        let pole = offset.cross(pair[1].velocity - pair[0].velocity).normalize();
        let each = resized(&pair[1], mass / self.count as f64);
        let mut after = vec![planet.clone()];
        for _ in 0..self.count {
            let along = self.random.random::<f64>().powf(0.8);
            let middle =
                DQuat::from_axis_angle(pole, 2.6 * (1.0 - along).powi(2)) * offset.normalize() * (1.4 + 2.7 * along);
            let place = (middle + self.normal() * (0.07 + 0.09 * along)).clamp_length_min(1.2) * planet.radius;
            let heading = pole.cross(place).normalize() + 0.025 * self.normal();
            let piece = Body::new(each.mass).at(planet.position + place);
            let piece =
                if place.length() < roche { piece.softened(3.0 * each.radius) } else { piece.sized(each.radius) };
            after.push(piece.moving(planet.velocity + heading * (self.g * planet.mass / place.length()).sqrt()));
        }
        self.balanced(pair, after)
    }

    /// The pieces of a moon that the tides of `primary` have stretched and keep facing it. They are points, which cannot gather
    /// again, and are softened so that they hold together no better than a fluid would.
    pub fn torn(&mut self, primary: &Body, moon: &Body) -> Option<Vec<Body>> {
        let offset = moon.position - primary.position;
        let pair = [primary.clone(), moon.clone()];
        let orbital = offset.cross(moon.velocity - primary.velocity) / offset.length_squared();
        let spin = orbital.clamp_length_max((self.g * primary.mass / offset.length().powi(3)).sqrt());
        let outward = offset.normalize();
        let stretch = ((offset.length() - primary.radius) / moon.radius).clamp(1.0, 2.2);
        let place = |_| {
            let round = DVec3::from_array(UnitBall.sample(&mut self.random));
            (round + outward * round.dot(outward) * (stretch.powf(1.5) - 1.0)) / stretch.sqrt()
        };
        let places: Vec<DVec3> = (0..self.count).map(place).collect();
        let pieces = |size: f64| {
            let piece = |&place: &DVec3| {
                Body::new(moon.mass / self.count as f64)
                    .softened(size)
                    .at(moon.position + place * size)
                    .moving(spin.cross(place * size))
            };
            let mut pieces: Vec<Body> = places.iter().map(piece).collect();
            centre_on(&pair[1..], &mut pieces);
            pieces
        };
        let energy = |bodies: &[Body]| kinetic(bodies) + self.mutual_potential(bodies);
        // Deep in the primary's field, a wide cloud would have more energy than the moon had.
        (0..20)
            .map(|halvings| pieces(moon.radius * 0.5f64.powi(halvings)))
            .find(|pieces| energy(&[&pair[..1], pieces].concat()) <= energy(&pair))
    }
}
