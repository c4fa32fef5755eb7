//! Hierarchical block steps on all cores. A substep is a moment at which some bodies get a force. It costs a
//! prediction of each source, and a sum for each of those bodies.

use super::track::{TERMS, Track};
use crate::physics::OwnStepRule;
use crate::physics::cpu::ExtraTerms;
use crate::physics::cpu::forces::{Force, Particle, Sources};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The level of a cautious first step, and that of the longest, which is some 10⁸ crossing times.
pub const CAUTIOUS_LEVEL: u32 = 64;
pub const HIGHEST_LEVEL: u32 = 100;
/// The level of a body that this integrator never moves.
pub const STILL: u32 = 127;
/// Bodies that one task takes. A substep skips the chunks that have no active body.
const CHUNK: usize = 16;
/// Below this many chunks times sources, waking threads costs more than it saves.
const THREADED_WORK: usize = 6000;
/// What a step costs besides its sum, in sources.
const CORRECTOR_WORK: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pacing {
    Own,
    Shared,
    /// Every step is one tick.
    Fixed,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Ticks {
    pub start: f64,
    pub length: f64,
    /// The count, low word first.
    pub now: [u64; 2],
    pub pacing: Pacing,
    pub steps: u64,
    pub evaluations: u64,
}

impl Ticks {
    fn count(&self) -> u128 {
        u128::from(self.now[0]) | u128::from(self.now[1]) << 64
    }

    pub fn time(&self) -> f64 {
        self.start + self.count() as f64 * self.length
    }

    pub fn step_on(&self, level: u32) -> f64 {
        (1u128 << level) as f64 * self.length
    }

    /// The level, not yet rounded, of a step of this length.
    #[inline(always)]
    pub fn level_for(&self, step: f64) -> f64 {
        (step / self.length).log2().min(f64::from(HIGHEST_LEVEL) + 1.0)
    }

    /// The end of a substep on the `lowest` level in use.
    pub fn time_after(&self, lowest: u32) -> f64 {
        self.start + (self.count() + (1 << lowest)) as f64 * self.length
    }

    /// The highest level whose steps end with that substep.
    pub fn due_after(&self, lowest: u32) -> u32 {
        if self.pacing == Pacing::Fixed {
            0
        } else {
            (self.count() + (1 << lowest)).trailing_zeros().min(HIGHEST_LEVEL)
        }
    }

    /// Counts that substep, in which `active` bodies got a force.
    pub fn pass(&mut self, lowest: u32, active: u64) {
        let next = self.count() + (1 << lowest);
        (self.now, self.steps, self.evaluations) =
            ([next as u64, (next >> 64) as u64], self.steps + 1, self.evaluations + active);
    }

    /// The time since its last step, for a body on each level from the `lowest`, `span` from now.
    pub fn elapsed(&self, lowest: u32, span: f64) -> [f64; 128] {
        let (mut elapsed, count) = ([0.0; 128], self.count());
        let mut sum = span;
        for level in lowest..STILL {
            elapsed[level as usize] = sum;
            if count >> level & 1 == 1 {
                sum += f64::from_bits(u64::from(1023 + level) << 52) * self.length;
            }
        }
        elapsed
    }
}

pub struct BlockSteps {
    pub tracks: Vec<Track>,
    pub ticks: Ticks,
    pub sources: Sources,
    /// The slots of the bodies that have mass.
    pub massive: Vec<usize>,
    scheme: Scheme,
    /// The lowest level in each chunk, and in all.
    chunk_levels: Vec<u32>,
    lowest: u32,
    arch: Arch,
}

#[derive(Clone, Copy)]
pub struct Scheme {
    pub is_hermite: bool,
    pub rule: OwnStepRule,
    /// Of the least softened source.
    pub least_half_square: f64,
}

/// Why a substep could not be finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    NotFinite { slot: usize },
    Plunged { slot: usize },
    StepVanished,
}

impl BlockSteps {
    pub fn new(tracks: Vec<Track>, ticks: Ticks, scheme: Scheme) -> Self {
        let massive: Vec<usize> = (0..tracks.len()).filter(|&slot| tracks[slot].gm > 0.0).collect();
        let (sources, arch) = (Sources::new(massive.len()), Arch::new());
        let mut steps = Self { tracks, ticks, sources, massive, scheme, chunk_levels: Vec::new(), lowest: 0, arch };
        steps.find_lowest_levels();
        steps
    }

    fn find_lowest_levels(&mut self) {
        if self.ticks.pacing != Pacing::Own {
            let shared = lowest_level(&self.tracks);
            self.tracks.iter_mut().filter(|track| track.level != STILL).for_each(|track| track.level = shared);
        }
        self.chunk_levels = self.tracks.chunks(CHUNK).map(lowest_level).collect();
        self.lowest = self.chunk_levels.iter().copied().fold(HIGHEST_LEVEL, u32::min);
    }

    /// The length of the next substep.
    pub fn dt(&self) -> f64 {
        self.ticks.step_on(self.lowest)
    }

    /// The time at which it ends.
    pub fn next_time(&self) -> f64 {
        self.ticks.time_after(self.lowest)
    }

    pub fn elapsed(&self, span: f64) -> [f64; 128] {
        self.ticks.elapsed(self.lowest, span)
    }

    /// Moves the sources on by `span`. Not for sources that the caller sets itself.
    pub fn predict_sources(&mut self, span: f64) {
        let (elapsed, Self { tracks, sources, massive, scheme, arch, .. }) = (self.elapsed(span), self);
        arch.dispatch(
            #[inline(always)]
            || {
                for (index, &slot) in massive.iter().enumerate() {
                    sources.set(index, scheme.predicted(&tracks[slot], elapsed[tracks[slot].level as usize]));
                }
            },
        );
    }

    /// Gives every body its first force and level. The sources must be at the present time.
    pub fn start(&mut self, extra: &ExtraTerms) -> Result<(), Failure> {
        self.run(None, extra).map(|_| self.find_lowest_levels())
    }

    /// Takes a substep, and gives its cost in pairs. The sources must be at [`Self::next_time`].
    pub fn substep(&mut self, extra: &ExtraTerms) -> Result<usize, Failure> {
        let active = self.run(Some(self.ticks.due_after(self.lowest)), extra)?;
        self.ticks.pass(self.lowest, active as u64);
        match self.ticks.pacing {
            Pacing::Own => self.lowest = self.chunk_levels.iter().copied().fold(HIGHEST_LEVEL, u32::min),
            _ => self.find_lowest_levels(),
        }
        Ok((active + 2) * (self.massive.len() + CORRECTOR_WORK))
    }

    /// Ends the steps of the bodies on levels up to `highest`, or with `None` starts them all. Gives their number.
    fn run(&mut self, highest: Option<u32>, extra: &ExtraTerms) -> Result<usize, Failure> {
        let (sources, scheme, ticks, arch) = (&self.sources, &self.scheme, &self.ticks, self.arch);
        let is_active = |level: u32| level <= highest.unwrap_or(HIGHEST_LEVEL);
        let chunks = self.tracks.chunks_mut(CHUNK).zip(&mut self.chunk_levels).enumerate();
        let mut active: Vec<_> = chunks.filter(|(_, (_, lowest))| is_active(**lowest)).collect();
        let work = |(index, (tracks, lowest)): &mut (usize, (&mut [Track], &mut u32))| {
            let outcome =
                arch.dispatch(Chunk { tracks, first_slot: *index * CHUNK, sources, extra, scheme, ticks, highest });
            **lowest = lowest_level(tracks);
            outcome
        };
        // The least failure is reported, so that the threads do not decide which.
        let both = |a: Result<usize, Failure>, b: Result<usize, Failure>| match (a, b) {
            (Err(a), Err(b)) => Err(a.min(b)),
            _ => Ok(a? + b?),
        };
        match active.len() < 2 || active.len() * (self.massive.len() + CORRECTOR_WORK) < THREADED_WORK {
            true => active.iter_mut().map(work).fold(Ok(0), both),
            false => active.par_iter_mut().map(work).reduce(|| Ok(0), both),
        }
    }
}

fn lowest_level(tracks: &[Track]) -> u32 {
    tracks.iter().map(|track| track.level).fold(STILL, u32::min)
}

impl Scheme {
    #[inline(always)]
    fn predicted(&self, track: &Track, elapsed: f64) -> Particle {
        if self.is_hermite { track.predicted::<TERMS>(elapsed) } else { track.predicted::<3>(elapsed) }
    }
}

struct Chunk<'a> {
    tracks: &'a mut [Track],
    first_slot: usize,
    sources: &'a Sources,
    extra: &'a ExtraTerms,
    scheme: &'a Scheme,
    ticks: &'a Ticks,
    highest: Option<u32>,
}

impl WithSimd for Chunk<'_> {
    type Output = Result<usize, Failure>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (Self { tracks, first_slot, sources, extra, scheme, ticks, highest }, mut active) = (self, 0);
        for (slot, track) in
            (first_slot..).zip(tracks).filter(|(_, track)| track.level <= highest.unwrap_or(HIGHEST_LEVEL))
        {
            let h = highest.map_or(0.0, |_| f64::from_bits(u64::from(1023 + track.level) << 52) * ticks.length);
            let target = scheme.predicted(track, h);
            let mut force: Force = match scheme.is_hermite {
                true => sources.force_on::<S, true>(simd, &target),
                false => sources.force_on::<S, false>(simd, &target),
            };
            if !extra.is_empty() {
                if extra.has_plunged(&target) {
                    return Err(Failure::Plunged { slot });
                }
                let Force { acceleration, jerk, rate } = extra.force_on(&target, scheme.is_hermite);
                force = Force {
                    acceleration: force.acceleration + acceleration,
                    jerk: force.jerk + jerk,
                    rate: force.rate.max(rate),
                };
            }
            if !(force.acceleration + target.position).is_finite() {
                return Err(Failure::NotFinite { slot });
            }
            let level = if let Some(highest) = highest {
                let wish = match scheme.is_hermite {
                    true => track.hermite(h, force, &scheme.rule),
                    false => track.leapfrog(h, target.position, force, &scheme.rule, scheme.least_half_square),
                };
                OwnStepRule::next_level(track.level, highest, &wish, |step| ticks.level_for(step), &mut track.wanted)
            } else {
                let softening = (!scheme.is_hermite).then_some(scheme.least_half_square);
                track.wanted = ticks.level_for(track.start(force, &scheme.rule, softening));
                (track.wanted >= 0.0).then_some((track.wanted as u32).min(CAUTIOUS_LEVEL + OwnStepRule::FIRST_LEVELS))
            };
            track.level = if ticks.pacing == Pacing::Fixed { 0 } else { level.ok_or(Failure::StepVanished)? };
            active += 1;
        }
        Ok(active)
    }
}
