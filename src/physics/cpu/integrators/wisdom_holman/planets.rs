//! The steps of the planets.

use super::encounter::{self, Passage};
use super::groups::Groups;
use super::kepler::drift;
use super::lanes::Lanes;
use super::neighbours::Neighbours;
use super::planet::{Centre, Planet, Record};
use crate::model::{Impact, Result};
use crate::physics::Method;
use crate::physics::cpu::DirectSum;
use crate::physics::cpu::system::Outcome;
use glam::DVec3;
use pulp::Arch;
use rayon::prelude::*;

/// A body that dives at the centre is grouped with this many of the heaviest, since they move the centre the most.
const HEAVIEST: usize = 16;
/// Planets that drift together: one vector with AVX.
const CHUNK: usize = 4;

#[derive(Clone)]
pub struct Planets {
    pub centre: Centre,
    /// In id order.
    pub bodies: Vec<Planet>,
    /// The length of a whole step, which says what is near.
    dt: f64,
    /// For the integrator of encounters.
    method: Method,
    heaviest: Vec<usize>,
    gravity: DirectSum,
    /// At the last whole step, and at the end of a trial.
    surveys: [Survey; 2],
    groups: Groups,
}

/// What the planets are to each other at one moment.
#[derive(Clone, Default)]
struct Survey {
    positions: Vec<DVec3>,
    /// From all the other planets.
    pulls: Vec<DVec3>,
    neighbours: Neighbours,
}

impl Survey {
    fn pull(&mut self, bodies: &[Planet], gravity: &mut DirectSum) {
        self.positions.clear();
        self.positions.extend(bodies.iter().map(|planet| planet.position));
        self.pulls.resize(bodies.len(), DVec3::ZERO);
        gravity.accelerate(&self.positions, &mut self.pulls);
    }
}

fn gravity_of(bodies: &[Planet]) -> DirectSum {
    let gm: Vec<f64> = bodies.iter().map(|planet| planet.gm).collect();
    DirectSum::new(&gm, &vec![false; gm.len()], &vec![0.0; gm.len()], 1.0)
}

/// Where the planets of a chunk would end if each had the central body to itself, and whether the map can take that arc.
#[inline(always)]
fn drift_chunk(chunk: &[Planet], centre: Centre, span: f64, dt: f64) -> (Lanes<CHUNK>, Lanes<CHUNK>, [bool; CHUNK]) {
    let mut position = Lanes::default();
    let mut velocity = Lanes::default();
    let mut gm = [0.0; CHUNK];
    let mut radius = [0.0; CHUNK];
    for lane in 0..CHUNK {
        let planet = &chunk[lane.min(chunk.len() - 1)];
        position.set(lane, planet.position);
        velocity.set(lane, planet.velocity);
        (gm[lane], radius[lane]) = (centre.gm + planet.gm, planet.radius);
    }
    let mut is_mild = [0.0; CHUNK];
    for lane in 0..CHUNK {
        let to_relative = gm[lane] / centre.gm;
        let start = position.get(lane);
        let leaving = velocity.get(lane) * to_relative;
        let (end, arriving, is_short) = drift(start, leaving, gm[lane], span);
        let may_fall_in = centre.is_within_reach(start, leaving, radius[lane], dt)
            | centre.is_within_reach(end, arriving, radius[lane], dt);
        position.set(lane, end);
        velocity.set(lane, arriving / to_relative);
        is_mild[lane] = if is_short & !may_fall_in { 1.0 } else { 0.0 };
    }
    (position, velocity, is_mild.map(|flag| flag > 0.0))
}

/// A step that has stood.
struct Stepped {
    jumps: [DVec3; 2],
    outcome: Outcome,
}

impl Planets {
    pub fn new(centre: Centre, mut bodies: Vec<Planet>, dt: f64, method: &Method) -> Self {
        bodies.iter_mut().for_each(|planet| planet.weigh_against(&centre));
        let mut heaviest = Vec::from_iter(0..bodies.len());
        heaviest.sort_by(|&a, &b| bodies[b].gm.total_cmp(&bodies[a].gm));
        heaviest.truncate(HEAVIEST);
        let mut gravity = gravity_of(&bodies);
        let mut survey = Survey::default();
        survey.pull(&bodies, &mut gravity);
        survey.neighbours.search(&bodies, dt);
        let surveys = [survey, Survey::default()];
        let method = encounter::method_within(method);
        Self { centre, bodies, dt, method, heaviest, gravity, surveys, groups: Groups::default() }
    }

    /// The central body's velocity, reversed.
    pub fn reflex(&self) -> DVec3 {
        self.bodies.iter().map(|planet| planet.velocity * planet.gm).sum::<DVec3>() / self.centre.gm
    }

    fn reflex_of(&self, members: &[usize]) -> DVec3 {
        members.iter().map(|&index| self.bodies[index].velocity * self.bodies[index].gm).sum::<DVec3>() / self.centre.gm
    }

    /// How many are in the largest encounter now.
    pub fn largest_group(&mut self) -> usize {
        self.groups.reset(self.bodies.len());
        self.link_neighbours(0);
        self.groups.iter().map(<[usize]>::len).max().unwrap_or(0)
    }

    /// Takes up to `most_steps` of `span` each. A merger ends the batch.
    /// Its time counts from the start of the batch, and its place from where the central body was as its step began.
    pub fn advance(&mut self, most_steps: usize, span: f64) -> Result<(Record, Outcome)> {
        let mut record = Record {
            centre: self.centre,
            span,
            count: self.bodies.len(),
            planets: self.bodies.clone(),
            reflexes: vec![self.reflex()],
            jumps: Vec::new(),
        };
        for step in 0..most_steps {
            let began = step as f64 * span;
            let Stepped { jumps, mut outcome } =
                self.step(record.at(step), span).map_err(|error| error.later_by(began))?;
            record.planets.extend(&self.bodies);
            record.reflexes.push(self.reflex());
            record.jumps.push(jumps);
            if !outcome.collisions.is_empty() {
                outcome.collisions.iter_mut().for_each(|met| met.time += began);
                self.drop_gone();
                return Ok((record, outcome));
            }
        }
        Ok((record, Outcome::default()))
    }

    fn drop_gone(&mut self) {
        let left = self.bodies.iter().copied().filter(|planet| !planet.is_gone).collect();
        *self = Self::new(self.centre, left, self.dt, &self.method);
    }

    /// An encounter at either end of a step counts, so that the step would be taken the same way backwards.
    /// One that shows only at the end has the step taken again.
    fn step(&mut self, start: &[Planet], span: f64) -> Result<Stepped> {
        let centre = self.centre;
        self.groups.reset(start.len());
        self.link_neighbours(0);
        loop {
            if let Some(stepped) = self.try_step(span)? {
                self.surveys.swap(0, 1);
                return Ok(stepped);
            }
            self.centre = centre;
            self.bodies.copy_from_slice(start);
        }
    }

    /// `None` if it has found that the groups must grow.
    fn try_step(&mut self, span: f64) -> Result<Option<Stepped>> {
        let half = 0.5 * span;
        self.kick(0, half);
        self.relativistic_kick(half);
        let first_jump = self.jump(half);
        if self.drift_alone(span) {
            return Ok(None);
        }
        let (outcome, recoil) = self.drift_groups(span)?;
        let second_jump = self.jump(half) + recoil;
        self.relativistic_kick(half);
        self.bodies.iter_mut().for_each(Planet::measure_reach);
        // Nearly all new encounters are among the old neighbours, which saves a sum over all pairs.
        if self.link_neighbours(0) {
            return Ok(None);
        }
        match outcome.collisions.is_empty() {
            true => self.surveys[1].pull(&self.bodies, &mut self.gravity),
            false => self.surveys[1].pull(&self.bodies, &mut gravity_of(&self.bodies)),
        }
        self.kick(1, half);
        self.surveys[1].neighbours.search(&self.bodies, self.dt);
        Ok((!self.link_neighbours(1)).then_some(Stepped { jumps: [first_jump, second_jump], outcome }))
    }

    /// Groups those neighbours of a survey that are in an encounter now. Says whether any group grew.
    fn link_neighbours(&mut self, survey: usize) -> bool {
        let mut has_grown = false;
        for &[a, b] in &self.surveys[survey].neighbours.pairs {
            has_grown |= self.bodies[a].is_near(&self.bodies[b], self.dt) && self.groups.link([a, b]);
        }
        has_grown
    }

    /// By the pulls of a survey, less those within a group, which are a part of its drift.
    fn kick(&mut self, survey: usize, span: f64) {
        for (planet, pull) in self.bodies.iter_mut().zip(&self.surveys[survey].pulls) {
            planet.velocity += *pull * span;
        }
        for members in self.groups.iter() {
            for &own in members {
                let pull_of = |&other: &usize| {
                    let apart = self.bodies[other].position - self.bodies[own].position;
                    let cube = apart.length_squared() * apart.length();
                    if cube > 0.0 { apart * (self.bodies[other].gm / cube) } else { DVec3::ZERO }
                };
                let within: DVec3 = members.iter().map(pull_of).sum();
                self.bodies[own].velocity -= within * span;
            }
        }
    }

    /// A group's own integrator has these terms.
    fn relativistic_kick(&mut self, span: f64) {
        if self.centre.per_light_squared == 0.0 {
            return;
        }
        let reflex = self.reflex();
        for (_, planet) in self.bodies.iter_mut().enumerate().filter(|&(index, _)| self.groups.is_alone(index)) {
            planet.velocity +=
                self.centre.relativistic_pull(planet.position, planet.velocity + reflex, planet.gm) * span;
        }
    }

    /// Moves each planet or group by the reflex of the others, since its own is a part of its drift. Gives a tracer's jump.
    fn jump(&mut self, span: f64) -> DVec3 {
        let reflex = self.reflex();
        for (_, planet) in self.bodies.iter_mut().enumerate().filter(|&(index, _)| self.groups.is_alone(index)) {
            planet.position += (reflex - planet.velocity * (planet.gm / self.centre.gm)) * span;
        }
        for members in self.groups.iter() {
            let moved = (reflex - self.reflex_of(members)) * span;
            members.iter().for_each(|&index| self.bodies[index].position += moved);
        }
        reflex * span
    }

    /// Moves each lone planet as if it had the central body to itself. Says whether a group grew, since an arc was too sharp.
    fn drift_alone(&mut self, span: f64) -> bool {
        let centre = self.centre;
        let dt = self.dt;
        let arch = Arch::new();
        let mut has_grown = false;
        for (number, chunk) in self.bodies.chunks_mut(CHUNK).enumerate() {
            let (position, velocity, is_mild) = arch.dispatch(
                #[inline(always)]
                || drift_chunk(chunk, centre, span, dt),
            );
            for (lane, planet) in chunk.iter_mut().enumerate() {
                let index = number * CHUNK + lane;
                if !is_mild[lane] {
                    self.heaviest.iter().for_each(|&heavy| has_grown |= self.groups.link([index, heavy]));
                } else if self.groups.is_alone(index) {
                    planet.position = position.get(lane);
                    planet.velocity = velocity.get(lane);
                }
            }
        }
        has_grown
    }

    /// Moves each group likewise. It also gives how far the others moved, if the central body took a planet in.
    fn drift_groups(&mut self, span: f64) -> Result<(Outcome, DVec3)> {
        let mut outcome = Outcome::default();
        let mut recoil = DVec3::ZERO;
        let groups: Vec<Vec<usize>> = self.groups.iter().map(<[usize]>::to_vec).collect();
        let integrate = |members: &Vec<usize>| {
            let members: Vec<Planet> = members.iter().map(|&index| self.bodies[index]).collect();
            encounter::integrate(&self.centre, &members, &self.method, span)
        };
        let passages: Vec<Result<Passage>> = match groups.len() {
            0 | 1 => groups.iter().map(integrate).collect(),
            _ => groups.par_iter().map(integrate).collect(),
        };
        for (members, passage) in groups.iter().zip(passages) {
            let passage = passage?;
            recoil += self.follow(members, &passage, span);
            outcome.spent += passage.outcome.spent;
            outcome.collisions.extend(passage.outcome.collisions);
        }
        Ok((outcome, recoil))
    }

    /// Takes over the end of a group's step, and gives the recoil.
    fn follow(&mut self, members: &[usize], passage: &Passage, span: f64) -> DVec3 {
        let g = self.method.g;
        let reflex_before = self.reflex_of(members);
        let centre = passage.find(self.centre.id).copied().unwrap_or_default();
        for &index in members {
            let planet = &mut self.bodies[index];
            match passage.find(planet.id) {
                Some(body) => {
                    (planet.position, planet.velocity) = (body.position - centre.position, body.velocity);
                    (planet.mass, planet.gm, planet.radius) = (body.mass, g * body.mass, body.radius);
                }
                // Tracers need a place for it at the end of the step. Its orbit alone is the best guess.
                None => {
                    let (position, velocity, is_short) = drift(planet.position, planet.velocity, self.centre.gm, span);
                    let (position, velocity) =
                        if is_short { (position, velocity) } else { (planet.position, DVec3::ZERO) };
                    *planet = Planet { id: planet.id, position, velocity, is_gone: true, ..Planet::default() };
                }
            }
        }
        if !passage.outcome.collisions.iter().any(|met| met.impact == Impact::MergedInto(self.centre.id)) {
            return DVec3::ZERO;
        }
        (self.centre.mass, self.centre.gm, self.centre.radius) = (centre.mass, g * centre.mass, centre.radius);
        // The jumps move the others by the mean reflex, but the centre has leapt to the pair's centre of mass.
        let recoil = -centre.position - (reflex_before + self.reflex_of(members)) * (0.5 * span);
        self.bodies.iter_mut().for_each(|planet| planet.position += recoil);
        members.iter().for_each(|&index| self.bodies[index].position -= recoil);
        recoil
    }
}
