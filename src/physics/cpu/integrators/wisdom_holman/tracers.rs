//! Tracers on all cores of the CPU. A chunk of them takes a whole batch of steps while it is in the cache.

use super::kepler::drift;
use super::planet::{Record, nearness};
use super::tracer_encounter::{self, Fate};
use crate::model::BodyId;
use glam::DVec3;
use pulp::Arch;
use rayon::prelude::*;

/// Enough for several vectors, whose divisions then overlap.
const CHUNK: usize = 32;

/// Its position is from the central body, and its velocity from the barycentre.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Tracer {
    pub position: DVec3,
    pub velocity: DVec3,
}

/// A tracer has merged into the body `on`. The time counts from the start of the batch, and the place from the central body.
pub struct Landing {
    pub on: BodyId,
    pub time: f64,
    pub place: DVec3,
    pub speed: f64,
}

/// The landings, each with its tracer's index. The error is the index of a tracer that is lost.
type Landings = Result<Vec<(usize, Landing)>, usize>;

/// A vector for each tracer of a chunk.
type Lanes = super::lanes::Lanes<CHUNK>;

/// The kicks of half a step, at the record's moment `step`.
#[inline(always)]
fn kicks(position: &Lanes, record: &Record, step: usize) -> Lanes {
    let mut sum = Lanes::default();
    let half = 0.5 * record.span;
    for planet in record.at(step) {
        for lane in 0..CHUNK {
            let apart = planet.position - position.get(lane);
            sum.set(lane, sum.get(lane) + apart * (half * planet.gm / (apart.length_squared() * apart.length())));
        }
    }
    sum
}

/// The central body's own slow motion is left out of so small a term.
#[inline(always)]
fn relativistic_half_kick(position: &Lanes, velocity: &mut Lanes, record: &Record) {
    if record.centre.per_light_squared > 0.0 {
        for lane in 0..CHUNK {
            let pull = record.centre.relativistic_pull(position.get(lane), velocity.get(lane), 0.0);
            velocity.set(lane, velocity.get(lane) + pull * (0.5 * record.span));
        }
    }
}

/// 1 for each tracer that is in an encounter at that moment, and 0 for the others.
#[inline(always)]
fn encounters(position: &Lanes, velocity: &Lanes, record: &Record, step: usize) -> [f64; CHUNK] {
    let mut flags = [0.0; CHUNK];
    for planet in record.at(step) {
        for (lane, flag) in flags.iter_mut().enumerate() {
            let squared = planet.position.distance_squared(position.get(lane));
            let motion = planet.velocity - velocity.get(lane);
            *flag = if nearness(squared, motion, planet.reach * planet.reach, record.span) > 0.0 { 1.0 } else { *flag };
        }
    }
    if record.centre.radius > 0.0 {
        for (lane, flag) in flags.iter_mut().enumerate() {
            let may_fall_in = record.centre.is_within_reach(position.get(lane), velocity.get(lane), 0.0, record.span);
            *flag = if may_fall_in { 1.0 } else { *flag };
        }
    }
    flags
}

/// The chunk starts with the tracer of index `first`.
#[inline(always)]
fn advance_chunk(tracers: &mut [Tracer], first: usize, record: &Record) -> Landings {
    let mut landings: Vec<(usize, Landing)> = Vec::new();
    let mut position = Lanes::default();
    let mut velocity = Lanes::default();
    let last = tracers.len() - 1;
    for lane in 0..CHUNK {
        position.set(lane, tracers[lane.min(last)].position);
        velocity.set(lane, tracers[lane.min(last)].velocity);
    }
    let mut half = kicks(&position, record, 0);
    let mut is_direct = encounters(&position, &velocity, record, 0);
    for (step, &[first_jump, second_jump]) in record.jumps.iter().enumerate() {
        let start = position;
        let speed = velocity;
        relativistic_half_kick(&position, &mut velocity, record);
        for (lane, is_direct) in is_direct.iter_mut().enumerate() {
            let (moved, turned, is_short) =
                drift(start.get(lane) + first_jump, velocity.get(lane) + half.get(lane), record.centre.gm, record.span);
            position.set(lane, moved + second_jump);
            velocity.set(lane, turned);
            *is_direct = if is_short { *is_direct } else { 1.0 };
        }
        half = kicks(&position, record, step + 1);
        for lane in 0..CHUNK {
            velocity.set(lane, velocity.get(lane) + half.get(lane));
        }
        relativistic_half_kick(&position, &mut velocity, record);
        let mut near = encounters(&position, &velocity, record, step + 1);
        // Both ends of a step count, so that it would be taken the same way backwards.
        if is_direct.iter().zip(near).any(|(before, after)| before + after > 0.0) {
            for lane in (0..=last).filter(|&lane| is_direct[lane] + near[lane] > 0.0) {
                if landings.iter().any(|&(index, _)| index == first + lane) {
                    continue;
                }
                let before = Tracer { position: start.get(lane), velocity: speed.get(lane) };
                match tracer_encounter::integrate(before, record, step) {
                    Fate::Moved(tracer) => {
                        position.set(lane, tracer.position);
                        velocity.set(lane, tracer.velocity);
                    }
                    Fate::Landed(landing) => landings.push((first + lane, landing)),
                    Fate::Lost => return Err(first + lane),
                }
            }
            (half, near) = (kicks(&position, record, step + 1), encounters(&position, &velocity, record, step + 1));
        }
        is_direct = near;
    }
    for (lane, tracer) in tracers.iter_mut().enumerate() {
        *tracer = Tracer { position: position.get(lane), velocity: velocity.get(lane) };
    }
    Ok(landings)
}

/// Takes every step of the record. A tracer that lands keeps its place in the list, with no meaning.
pub fn advance(tracers: &mut [Tracer], record: &Record) -> Landings {
    let arch = Arch::new();
    let advance = |(index, chunk): (usize, &mut [Tracer])| {
        arch.dispatch(
            #[inline(always)]
            || advance_chunk(chunk, index * CHUNK, record),
        )
    };
    // They are joined in order, so that the threads do not decide which error is reported.
    let join = |earlier: Landings, later: Landings| {
        let mut all = earlier?;
        all.extend(later?);
        Ok(all)
    };
    tracers.par_chunks_mut(CHUNK).enumerate().map(advance).reduce(|| Ok(Vec::new()), join)
}
