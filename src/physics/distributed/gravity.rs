//! The field on a rank's active bodies, from the bodies of all ranks.

use super::RankEngine;
use super::body::{Body, Moment};
use super::domains::{KEY_BITS, key};
use super::essential_tree::Sorted;
use super::exact::{Mass, exact_fields};
use crate::model::{Error, Result};
use crate::physics::OwnStepRule;
use crate::physics::gpu::Point;
use crate::physics::gpu::Probing;
use glam::{DVec4, Vec4};
use rayon::prelude::*;

/// Exact sums for this many bodies cost about what building the trees does.
const FEW_TARGETS: u64 = 64;
/// A translation costs as much as this many pairs.
const TRANSLATION_COST: u64 = 60;
/// The most batches of probes that set the first tolerance, and the most evaluations that it may take.
const MOST_BATCHES: usize = 10;
const CALIBRATION_TRIES: usize = 6;
const READ_AT_ONCE: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Step,
    FirstForces,
    /// It changes nothing that a step depends on.
    Preview,
}

impl RankEngine {
    /// On all ranks.
    pub(super) fn active(&self, moment: &Moment) -> Result<u64> {
        self.ranks.sum(self.bodies.iter().filter(|body| moment.is_active(body)).count() as u64)
    }

    pub(super) fn takes_tree(active: u64) -> bool {
        active > FEW_TARGETS
    }

    /// For each active body, its acceleration and in `w` its potential, or its rate if a step needs that.
    pub(super) fn field(&mut self, moment: &Moment, purpose: Purpose) -> Result<Vec<DVec4>> {
        let has_rates = purpose != Purpose::Preview && OwnStepRule::needs_rates(&self.method);
        if Self::takes_tree(self.active(moment)?) {
            return self.field_by_tree(moment, purpose, has_rates);
        }
        let mass = |slot: usize| {
            let body @ &Body { id, mass, softening, .. } = &self.bodies[slot];
            Mass { id, position: moment.position(body), mass, softening }
        };
        let slots: Vec<usize> = (0..self.bodies.len()).filter(|&slot| moment.is_active(&self.bodies[slot])).collect();
        let targets = Vec::from_iter(slots.iter().copied().map(mass));
        let mut field = vec![DVec4::ZERO; self.bodies.len()];
        for (&slot, exact) in
            slots.iter().zip(exact_fields(self.ranks, &targets, (self.bodies.len(), mass), self.method.g)?)
        {
            field[slot] = exact.acceleration.extend(if has_rates { exact.rate } else { exact.potential });
        }
        Ok(field)
    }

    fn field_by_tree(&mut self, moment: &Moment, purpose: Purpose, has_rates: bool) -> Result<Vec<DVec4>> {
        let (slots, ghosts) = self.load_device(moment, purpose)?;
        let active = self.bodies.iter().filter(|body| moment.is_active(body)).count();
        let units = self.solver.state.units;
        if active == 0 {
            return Ok(vec![DVec4::ZERO; slots.len()]);
        }
        let probing = match purpose {
            Purpose::Step if 4 * active >= slots.len() => Probing::Steering,
            Purpose::FirstForces => {
                // Only the probes that fall on active points count. A quarter more leaves room for chance.
                let batches = (5 * (slots.len() + ghosts)).div_ceil(4 * active);
                Probing::Calibrating(batches.min(MOST_BATCHES) as u32)
            }
            Purpose::Step | Purpose::Preview => Probing::None,
        };
        for _ in 0..if purpose == Purpose::FirstForces { CALIBRATION_TRIES } else { 1 } {
            let tried = self.solver.state.tolerance();
            self.solver.solve(purpose != Purpose::Step && !has_rates, probing)?;
            if self.solver.state.has_passed(tried) {
                break;
            }
        }
        if purpose != Purpose::Preview {
            let [pairs, translations] = self.solver.work()?;
            self.pace.recent_cost += pairs + TRANSLATION_COST * translations;
            if purpose == Purpose::Step {
                self.pace.work.pairs += pairs;
                self.pace.work.translations += translations;
            }
        }
        let fourth = if has_rates { units.time.powi(-2) } else { units.speed().powi(2) };
        let unit = DVec4::splat(units.acceleration()).with_w(fourth);
        let mut field = vec![DVec4::ZERO; slots.len()];
        for (first, slots) in (0..).step_by(READ_AT_ONCE).zip(slots.chunks(READ_AT_ONCE)) {
            let found = self.solver.read(first..first + slots.len())?;
            slots
                .iter()
                .zip(found)
                .for_each(|(&slot, found)| field[slot as usize] = Vec4::from(found).as_dvec4() * unit);
        }
        Ok(field)
    }

    /// Writes this rank's bodies to the device in the curve's order, and after them the *ghosts* that the others send.
    /// Gives the slot of each of the first, and the count of the second.
    fn load_device(&mut self, moment: &Moment, purpose: Purpose) -> Result<(Vec<u32>, usize)> {
        let ranks = self.ranks;
        let bodies = &self.bodies;
        let state = self.solver.state;
        let point = |body: &Body| state.point(moment.position(body), body.mass, body.softening);
        if let Some(body) = bodies.par_iter().find_first(|body| !point(body).position.as_vec3().is_finite()) {
            return Err(Error::not_finite(self.pace.clock.time(), format!("body {}", body.id)));
        }
        let keyed = |(slot, body): (usize, &Body)| {
            let point = point(body);
            (u128::from(state.class_of(&point)) << KEY_BITS | key(point.position)) << 32 | slot as u128
        };
        let mut order: Vec<u128> = bodies.par_iter().enumerate().map(keyed).collect();
        order.par_sort_unstable();
        let described = |&entry: &u128| {
            let body = &bodies[entry as u32 as usize];
            (point(body), if moment.is_active(body) { body.pull } else { -1.0 })
        };
        let (points, pulls): (Vec<Point>, Vec<f32>) = order.par_iter().map(described).unzip();
        let pull = |at: usize| Some(pulls[at]).filter(|&pull| pull >= 0.0);

        let sorted = Sorted { key: &|at| order[at] >> 32, points: &points };
        let accuracy = self.method.tree_accuracy.unwrap_or_default();
        let regions = sorted.regions(pull, accuracy / state.units.g(self.method.g));
        let tree = sorted.tree(0..points.len());
        let wanted = ranks.exchange_apart(&vec![&regions; ranks.count])?;
        let export = |(rank, regions): (usize, &Vec<_>)| {
            let mut essential = Vec::new();
            if rank != ranks.own && !regions.is_empty() {
                sorted.export(&tree, &Vec::from_iter(regions), accuracy, &mut essential);
            }
            essential
        };
        let outgoing: Vec<Vec<Point>> = wanted.par_iter().enumerate().map(export).collect();
        let slots = order.iter().map(|&entry| entry as u32).collect();
        drop((tree, order));
        if purpose == Purpose::Step {
            let sent = outgoing.iter().map(|points| size_of_val(&points[..])).sum::<usize>();
            self.pace.work.sent_bytes += (sent + (ranks.count - 1) * size_of_val(&regions[..])) as u64;
        }
        let ghosts = ranks.exchange_during(&outgoing, |lengths| match regions.is_empty() {
            true => Ok(()),
            false => {
                self.solver.resize(points.len() + lengths.iter().sum::<u64>() as usize)?;
                self.solver.write(0, &points, pull)
            }
        })?;
        self.solver.write(points.len(), &ghosts, |_| None).map(|()| (slots, ghosts.len()))
    }
}
