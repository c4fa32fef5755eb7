//! Flies all bodies through one step: impacts at their true moments, and springs for resting pairs.

use super::pairs::{Path, meetings};
use super::swept_motion::SweptMotion;
use crate::model::{Collision, Collisions, Impact};
use crate::physics::cpu::system::{Outcome, System};
use crate::physics::{CONTACT_RULE as RULE, ContactLimit, Contacts};
use glam::DVec3;

pub struct Flights<'a> {
    system: &'a System,
    contacts: &'a Contacts,
    pub bodies: Vec<SweptMotion>,
    /// How far into the substep each has flown.
    times: Vec<f64>,
    /// When the substep began, and its length in a whole step.
    began: f64,
    nominal: f64,
    /// Substeps since the run began.
    age: f64,
    /// The farthest that a body which the last round left unchecked has to go, in its radii.
    unchecked: f64,
    pub outcome: Outcome,
    /// The longest adaptive step that the contacts allow.
    pub allowed: f64,
}

/// What a body's resting neighbours do to it in a substep.
#[derive(Clone, Copy, Default)]
struct Support {
    acceleration: DVec3,
    push: DVec3,
}

impl<'a> Flights<'a> {
    /// `span` may be a part of a step of `dt`.
    pub fn run(system: &'a System, contacts: &'a Contacts, bodies: Vec<SweptMotion>, span: f64, dt: f64) -> Self {
        let times = vec![0.0; bodies.len()];
        let substeps = f64::from(contacts.substeps);
        let outcome = Outcome::default();
        let nominal = dt / substeps;
        let mut flights = Self {
            system,
            contacts,
            bodies,
            times,
            began: 0.0,
            unchecked: 0.0,
            nominal,
            age: system.steps as f64 * substeps,
            outcome,
            allowed: f64::INFINITY,
        };
        for _ in 0..contacts.substeps {
            flights.substep(span / substeps);
        }
        if flights.bodies.iter().any(|body| body.is_left_behind) {
            (flights.outcome.limit, flights.allowed) = (Some(ContactLimit::Bounces), flights.allowed.min(0.25 * span));
        }
        flights.outcome.spent +=
            flights.bodies.iter().zip(&system.mass).map(|(body, mass)| mass * body.spent).sum::<f64>();
        flights
    }

    fn substep(&mut self, span: f64) {
        let mut supports = vec![Support::default(); self.bodies.len()];
        let rounds = if self.contacts.collisions == Collisions::Bounce { self.contacts.most_rounds() } else { 0 };
        for round in 0..rounds {
            if round > 1 {
                self.allowed = self.allowed.min(span * RULE.easy_rounds / f64::from(round + 1));
            }
            self.round(span, (round == 0).then_some(&mut supports));
            if self.unchecked <= self.contacts.slack {
                break;
            }
        }
        if self.unchecked > RULE.unchecked {
            self.outcome.limit = Some(ContactLimit::Impacts);
        }
        for (slot, Support { acceleration, push }) in supports.into_iter().enumerate() {
            let body = &mut self.bodies[slot];
            let push = push * (span / self.nominal);
            let start = body.position;
            let unsupported = body.acceleration;
            body.position += push;
            body.spent += unsupported.dot(push);
            body.acceleration += acceleration;
            self.fly_to(slot, span);
            let body = &mut self.bodies[slot];
            body.spent -= acceleration.dot(body.position - start - push);
            body.acceleration = unsupported;
        }
        self.times.fill(0.0);
        self.began += span;
        self.age += 1.0;
    }

    fn fly_to(&mut self, slot: usize, time: f64) {
        let from = std::mem::replace(&mut self.times[slot], time);
        let radius = self.bodies[slot].radius;
        if self.system.pinned[slot] {
            return;
        }
        self.bodies[slot].fly(&self.contacts.world.obstacles, time - from, &mut |bounce| {
            let time = self.began + from + bounce.time;
            let body = self.system.id[slot];
            let impact = Impact::Obstacle(bounce.obstacle);
            self.outcome.collisions.push(Collision {
                time,
                body,
                impact,
                place: bounce.place,
                speed: bounce.speed,
                radius,
            });
            true
        });
    }

    /// A body's path up to its next bounce off an obstacle.
    fn path(&self, slot: usize, span: f64) -> Path {
        let mut flight = self.bodies[slot];
        let from = self.times[slot];
        let flown = flight.fly(&self.contacts.world.obstacles, span - from, &mut |bounce| bounce.time == 0.0);
        let start = self.bodies[slot].position;
        let until = if flown < span - from { from + flown } else { span };
        match self.system.pinned[slot] {
            true => Path::between(start, start, (0.0, span), flight.radius),
            false => Path::between(start, flight.position, (from, until), flight.radius),
        }
    }

    /// Takes each body to its next impact, if that is its partner's next too.
    fn round(&mut self, span: f64, mut supports: Option<&mut Vec<Support>>) {
        let paths: Vec<Path> = (0..self.bodies.len()).map(|slot| self.path(slot, span)).collect();
        let bounce = |(slot, path): (usize, &Path)| (path.until < span).then_some((path.until, slot));
        let mut next: Vec<Option<(f64, usize)>> = paths.iter().enumerate().map(bounce).collect();
        meetings(&paths, |a, b, time| {
            if self.system.pinned[a] && self.system.pinned[b] {
                return;
            }
            let normal = (paths[b].at(time) - paths[a].at(time)).normalize_or(DVec3::X);
            let (size, load) = self.size_and_load(a, b);
            let resting_speed = (RULE.rest_speed * (load * size).sqrt()).min(0.05 * size / self.nominal);
            if (paths[a].velocity - paths[b].velocity).dot(normal) > resting_speed {
                let first = &self.bodies[a];
                let second = &self.bodies[b];
                let attraction = self.attraction(a, b);
                let for_energy = RULE.pulled_step * ((first.radius + second.radius) / attraction).sqrt();
                let for_paths = RULE.curved_step * (size / first.acceleration.distance(second.acceleration)).sqrt();
                self.allowed = self.allowed.min(for_energy).min(for_paths);
                for (slot, partner) in [(a, b), (b, a)] {
                    next[slot] = next[slot].filter(|&known| known < (time, partner)).or(Some((time, partner)));
                }
            }
            if let Some(supports) = supports.as_deref_mut().filter(|_| time == 0.0) {
                self.rest(a, b, normal, resting_speed, supports);
            }
        });
        self.unchecked = 0.0;
        for (slot, (time, partner)) in next.iter().enumerate().filter_map(|(slot, next)| Some((slot, (*next)?))) {
            if next[partner] != Some((time, slot)) {
                self.leave_unchecked(slot, span - time);
            } else if slot <= partner {
                self.fly_to(slot, time);
                self.fly_to(partner, time);
                if slot == partner || self.collide(slot, partner, time) {
                    self.leave_unchecked(slot, span - time);
                    self.leave_unchecked(partner, span - time);
                }
            }
        }
    }

    fn leave_unchecked(&mut self, slot: usize, time: f64) {
        let body = &self.bodies[slot];
        self.unchecked =
            self.unchecked.max(body.velocity.length() * time / body.radius.max(self.contacts.typical_radius));
    }

    /// The pair's typical radius, and the acceleration that presses it together.
    fn size_and_load(&self, a: usize, b: usize) -> (f64, f64) {
        let first = self.bodies[a].radius;
        let second = self.bodies[b].radius;
        let size = (2.0 * first * second / (first + second)).max(0.25 * self.contacts.typical_radius);
        (size, self.contacts.world.uniform_gravity.length() + self.attraction(a, b))
    }

    fn attraction(&self, a: usize, b: usize) -> f64 {
        self.system.g * (self.system.mass[a] + self.system.mass[b])
            / (self.bodies[a].radius + self.bodies[b].radius).powi(2)
    }

    /// How much of a change in their relative motion each body takes.
    fn shares(&self, a: usize, b: usize) -> (f64, f64) {
        let mass = &self.system.mass;
        let pinned = &self.system.pinned;
        match mass[a] + mass[b] {
            _ if pinned[a] || pinned[b] => (f64::from(pinned[b]), f64::from(pinned[a])),
            0.0 => (0.5, 0.5),
            total => (mass[b] / total, mass[a] / total),
        }
    }

    fn rest(&mut self, a: usize, b: usize, normal: DVec3, resting_speed: f64, supports: &mut [Support]) {
        let first = &self.bodies[a];
        let second = &self.bodies[b];
        let (size, load) = self.size_and_load(a, b);
        let overlap = first.radius + second.radius - first.position.distance(second.position);
        let (share_a, share_b) = self.shares(a, b);
        let (mut sprung, mut acceleration) = (0.0, 0.0);
        if load > 0.0 {
            let resting_step = RULE.rest_step * (size / load).sqrt();
            let step = self.nominal.max(resting_step);
            let parting = (second.velocity - first.velocity).dot(normal);
            sprung = overlap.min(RULE.give * (self.age / RULE.warming).min(1.0).powi(2) * size);
            // The force has no jump at the resting speed, or a pile would chatter. Beyond that speed,
            // the impact does the work, and the overlap that it made is not sprung.
            let squeeze = sprung / step + RULE.fade * (parting + resting_speed).min(0.0);
            acceleration = (RULE.spring * squeeze - RULE.damper * parting.max(-resting_speed)).max(0.0) / step;
            if parting.abs() <= resting_speed {
                self.allowed = self.allowed.min(resting_step);
                if self.age > 2.0 * RULE.warming && overlap > self.contacts.deepest_overlap * size {
                    self.outcome.limit = Some(ContactLimit::Overlap);
                }
            }
        }
        for (slot, outward) in [(a, -normal * share_a), (b, normal * share_b)] {
            supports[slot].acceleration += outward * acceleration;
            supports[slot].push += outward * (RULE.push * (overlap - sprung));
        }
    }

    /// Says whether the two were closing, and so bounced.
    fn collide(&mut self, a: usize, b: usize, time: f64) -> bool {
        let first = self.bodies[a];
        let second = self.bodies[b];
        let (share_a, share_b) = self.shares(a, b);
        let normal = (second.position - first.position).normalize_or(DVec3::X);
        let speed = (first.velocity - second.velocity).dot(normal);
        if speed <= 0.0 {
            return false;
        }
        let usual = self.contacts.restitution;
        let restitution = first.restitution.unwrap_or(usual).min(second.restitution.unwrap_or(usual));
        for (slot, share, outward) in [(a, share_a, -normal), (b, share_b, normal)] {
            self.bodies[slot].velocity += outward * (share * (1.0 + restitution) * speed);
            self.bodies[slot].spent += 0.5 * (share * speed).powi(2) * (1.0 - restitution * restitution);
        }
        self.outcome.collisions.push(Collision {
            time: self.began + time,
            body: self.system.id[a],
            impact: Impact::BouncedOff(self.system.id[b]),
            place: first.position + normal * first.radius,
            speed,
            radius: first.radius,
        });
        true
    }
}
