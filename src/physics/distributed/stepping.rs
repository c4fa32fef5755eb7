//! Takes the substeps, and keeps each body on the rank whose domain it is in.

use super::RankEngine;
use super::body::{Body, Moment};
use super::domains::{Domains, key};
use super::gravity::Purpose;
use crate::model::{Error, Result};
use crate::physics::cpu::{CAUTIOUS_LEVEL, Force, HIGHEST_LEVEL, Pacing, STILL};
use crate::physics::{Clock, Goal, OwnStepRule};
use glam::DVec4;
use rayon::prelude::*;

/// Forces on each body between two redrawings of the domains.
const EVALUATIONS_APART: u64 = 2;
/// The share of a domain's weight that is its count of bodies, so that no rank holds over five times the mean.
const WEIGHT_OF_COUNT: f64 = 0.2;

impl RankEngine {
    /// Deals the bodies out, and gives them their first forces and levels.
    pub(super) fn start(&mut self) -> Result<()> {
        let time = self.pace.clock.time();
        let moment = Moment::for_all(&self.pace, time);
        self.rebalance(&moment)?;
        // Errors are held against the last forces, so the first ones are rough.
        let rough = self.field(&moment, Purpose::Preview)?;
        self.note_pulls(&moment, &rough);
        drop(rough);
        let field = self.field(&moment, Purpose::FirstForces)?;
        self.kick(&moment, &field, true)?;
        self.previewed = (!OwnStepRule::needs_rates(&self.method)).then_some((time, field));
        Ok(())
    }

    pub(super) fn has_room_before(&self, goal: Goal) -> bool {
        let clock = &self.pace.clock;
        let fits = match clock.ticks.pacing {
            Pacing::Fixed => clock.steps < Clock::fixed_steps(clock.start, goal.time, clock.ticks.length),
            _ => clock.after(self.pace.lowest, 0).time() <= goal.time,
        };
        fits && clock.steps < goal.steps
    }

    pub(super) fn substep(&mut self) -> Result<()> {
        let moment = Moment::next(&self.pace);
        let lowest = self.pace.lowest;
        let active = self.active(&moment)?;
        (self.previewed, self.is_mid_step) = (None, true);
        if self.pace.clock.evaluations >= self.pace.rebalance_at {
            self.rebalance(&moment)?;
            self.pace.rebalance_at = self.pace.clock.evaluations + EVALUATIONS_APART * self.pace.total;
        } else if Self::takes_tree(active) {
            self.migrate(&moment)?;
        }
        let field = self.field(&moment, Purpose::Step)?;
        self.kick(&moment, &field, false)?;
        self.pace.clock = self.pace.clock.after(lowest, active);
        self.is_mid_step = false;
        Ok(())
    }

    fn note_pulls(&mut self, moment: &Moment, field: &[DVec4]) {
        let unit = self.solver.state.units.acceleration();
        let active = self.bodies.par_iter_mut().zip(field).filter(|(body, _)| moment.is_active(body));
        active.for_each(|(body, field)| body.pull = (field.truncate().length() / unit) as f32);
    }

    /// Ends the steps of the active bodies, and chooses their next.
    fn kick(&mut self, moment: &Moment, field: &[DVec4], is_first: bool) -> Result<()> {
        self.note_pulls(moment, field);
        let ticks = self.pace.clock.ticks;
        let time = self.pace.clock.time();
        let method = &self.method;
        let extra = &self.extra;
        let rule = OwnStepRule::new(method);
        let least_half_square = 0.5 * method.softening.powi(2);
        let has_rates = OwnStepRule::needs_rates(method);
        let kick = |(body, field): (&mut Body, &DVec4)| {
            let mut track = body.track(method.g);
            let span = moment.span(body);
            let position = moment.position(body);
            let outside = extra.force_on(&track.predicted::<3>(span), false);
            let rate = if has_rates { field.w.max(outside.rate) } else { 0.0 };
            let force = Force { acceleration: field.truncate() + outside.acceleration, rate, ..Force::default() };
            if !(force.acceleration + position).is_finite() {
                return Some(Error::not_finite(time, format!("body {}", body.id)));
            }
            let level = if is_first {
                let by_orbit = track.start(force, &rule, Some(least_half_square));
                let softening = (track.half_square + least_half_square).sqrt();
                let step = match has_rates {
                    true => by_orbit,
                    false if softening > 0.0 => rule.softened(0.0, softening, force.acceleration.length(), rate).step,
                    false => ticks.step_on(CAUTIOUS_LEVEL),
                };
                track.wanted = ticks.level_for(step);
                (track.wanted >= 0.0).then_some((track.wanted as u32).min(CAUTIOUS_LEVEL + OwnStepRule::FIRST_LEVELS))
            } else {
                let wish = track.leapfrog(span, position, force, &rule, least_half_square);
                OwnStepRule::next_level(
                    track.level,
                    moment.highest,
                    &wish,
                    |step| ticks.level_for(step),
                    &mut track.wanted,
                )
            };
            track.level = match level {
                _ if ticks.pacing == Pacing::Fixed => 0,
                Some(level) => level,
                None => return Some(Error::step_vanished(time)),
            };
            body.follow(&track);
            None
        };
        let moves = |body: &Body| moment.is_active(body) && body.level() != STILL;
        self.bodies
            .par_iter_mut()
            .zip(field)
            .filter(|(body, _)| moves(body))
            .find_map_first(kick)
            .map_or(Ok(()), Err)?;

        let longest = if ticks.pacing == Pacing::Fixed { 0 } else { HIGHEST_LEVEL };
        let own = self.bodies.iter().map(Body::level).fold(longest, u32::min);
        self.pace.lowest = self.ranks.gather(&[own])?.into_iter().fold(own, u32::min);
        if ticks.pacing == Pacing::Shared {
            self.bodies
                .iter_mut()
                .filter(|body| body.level() != STILL)
                .for_each(|body| body.set_level(self.pace.lowest));
        }
        Ok(())
    }

    /// Redraws the domains so that they cost the same. A rank's measured cost is laid on its bodies by how often they step.
    fn rebalance(&mut self, moment: &Moment) -> Result<()> {
        let units = self.solver.state.units;
        let lowest = self.pace.lowest;
        let cost = std::mem::take(&mut self.pace.recent_cost);
        let key_of = |body: &Body| key(units.position(moment.position(body)));
        self.bodies.par_sort_by_cached_key(key_of);
        let frequency = |body: &Body| 0.5f64.powi((body.level() - lowest) as i32);
        let share = cost as f64 / self.ranks.sum(cost)?.max(1) as f64;
        let per_step = share / self.bodies.iter().map(frequency).sum::<f64>();
        let each = WEIGHT_OF_COUNT / self.pace.total as f64;
        let weights = self.bodies.iter().map(|body| each + (1.0 - WEIGHT_OF_COUNT) * per_step * frequency(body));
        let samples = Domains::samples(weights, |slot| key_of(&self.bodies[slot]));
        self.pace.domains = Domains::even(self.ranks.gather(&samples)?, self.ranks.count);
        self.migrate(moment)
    }

    fn migrate(&mut self, moment: &Moment) -> Result<()> {
        let units = self.solver.state.units;
        let domains = &self.pace.domains;
        let own = self.ranks.own;
        let owner = |body: &Body| domains.owner(key(units.position(moment.position(body)))) as u32;
        let mut owners = self.bodies.par_iter().map(owner).collect::<Vec<u32>>().into_iter();
        let mut leaving = vec![Vec::new(); self.ranks.count];
        self.bodies.retain(|&body| {
            let other = owners.next().map(|rank| rank as usize).filter(|&rank| rank != own);
            other.map(|rank| leaving[rank].push(body)).is_none()
        });
        self.bodies.shrink_to_fit();
        if self.is_mid_step {
            self.pace.work.sent_bytes += leaving.iter().map(|bodies| size_of_val(&bodies[..]) as u64).sum::<u64>();
        }
        let arrived = self.ranks.exchange(&leaving)?;
        drop(leaving);
        self.bodies.reserve_exact(arrived.len());
        self.bodies.extend(arrived);
        Ok(())
    }
}
