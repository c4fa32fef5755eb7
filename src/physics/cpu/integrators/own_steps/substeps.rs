//! Takes the substeps on all cores. A substep is a moment at which some bodies get a force. It costs a prediction of
//! each source, and a sum for each of those bodies.

use super::solids::Solids;
use super::ticks::{CAUTIOUS_LEVEL, Elapsed, Pacing, STILL, Ticks};
use super::track::{TERMS, Track};
use crate::physics::OwnStepRule;
use crate::physics::cpu::contacts::Sphere;
use crate::physics::cpu::forces::{ExtraTerms, Force, Particle, Sources};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

/// Bodies that one task takes. A substep skips the chunks that have no active body.
const CHUNK: usize = 16;
/// Below this many chunks times sources, waking threads costs more than it saves.
const THREADED_WORK: usize = 6000;
/// What a step costs besides its sum, in sources.
const CORRECTOR_WORK: usize = 60;
/// What a substep costs besides its steps, in steps.
const PREDICTOR_WORK: usize = 2;

pub struct Substeps {
    pub tracks: Vec<Track>,
    pub ticks: Ticks,
    pub sources: Sources,
    /// The slots of the bodies that have mass.
    pub massive: Vec<usize>,
    /// `None` unless bodies merge.
    pub solids: Option<Solids>,
    scheme: Scheme,
    /// The lowest level in each chunk, and that of the next substep.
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

/// Which bodies get a force.
#[derive(Clone, Copy, PartialEq)]
enum Active {
    /// Those that have had none.
    New,
    /// Those whose steps end now.
    Due,
}

impl Substeps {
    pub fn new(tracks: Vec<Track>, ticks: Ticks, scheme: Scheme, merges: bool) -> Self {
        let mut substeps = Self {
            tracks,
            ticks,
            sources: Sources::new(0),
            massive: Vec::new(),
            solids: merges.then(|| Solids::new(ticks.pacing == Pacing::Fixed)),
            scheme,
            chunk_levels: Vec::new(),
            lowest: 0,
            arch: Arch::new(),
        };
        substeps.take_stock();
        substeps
    }

    /// Call after any change to the list of tracks.
    pub fn take_stock(&mut self) {
        let tracks = &self.tracks;
        self.massive = (0..tracks.len()).filter(|&slot| tracks[slot].gm > 0.0).collect();
        self.sources = Sources::new(self.massive.len());
        if let Some(solids) = &mut self.solids {
            // A pinned body takes no steps, and so cannot look out for itself.
            solids.slots =
                (0..tracks.len()).filter(|&slot| tracks[slot].radius > 0.0 || tracks[slot].level == STILL).collect();
        }
        self.find_levels();
    }

    fn find_levels(&mut self) {
        if self.ticks.pacing != Pacing::Own && !self.tracks.iter().any(|track| track.is_new) {
            let shared = lowest_level(&self.tracks);
            self.tracks.iter_mut().filter(|track| track.level != STILL).for_each(|track| track.level = shared);
        }
        self.chunk_levels = self.tracks.chunks(CHUNK).map(lowest_level).collect();
        self.find_lowest();
    }

    /// When the quickest body has merged away, empty substeps lead on to where the others' steps end.
    fn find_lowest(&mut self) {
        self.lowest = self.chunk_levels.iter().copied().fold(self.ticks.due(), u32::min);
    }

    /// Takes a tracer out of the steps. Its slot stays.
    pub fn retire(&mut self, slot: usize) {
        self.tracks[slot] = Track { level: STILL, is_gone: true, ..Track::default() };
        self.solids.iter_mut().for_each(|solids| solids.slots.retain(|&other| other != slot));
        let chunk = slot / CHUNK;
        self.chunk_levels[chunk] = self.tracks.chunks(CHUNK).nth(chunk).map_or(STILL, lowest_level);
        self.find_lowest();
    }

    /// The length of the next substep.
    pub fn dt(&self) -> f64 {
        self.ticks.step_on(self.lowest)
    }

    pub fn elapsed(&self, span: f64) -> Elapsed {
        self.ticks.elapsed(self.lowest, span)
    }

    /// Moves the massive and the solid bodies on by `span`.
    pub fn predict(&mut self, span: f64) {
        let elapsed = self.elapsed(span);
        let Self { tracks, sources, massive, solids, scheme, arch, .. } = self;
        arch.dispatch(
            #[inline(always)]
            || {
                for (index, &slot) in massive.iter().enumerate() {
                    sources.set(index, scheme.predicted(&tracks[slot], elapsed[tracks[slot].level as usize]));
                }
                let Some(Solids { spheres, slots, .. }) = solids else { return };
                spheres.clear();
                for track in slots.iter().map(|&slot| &tracks[slot]) {
                    let Particle { position, velocity, .. } = scheme.predicted(track, elapsed[track.level as usize]);
                    spheres.push(Sphere { position, velocity, radius: track.radius });
                }
            },
        );
    }

    /// Gives each new body its first force and level. The sources must be at the present time.
    pub fn start(&mut self, extra: &ExtraTerms) -> Result<(), Failure> {
        self.run(Active::New, extra).map(|_| self.find_levels())
    }

    /// Takes a substep, and gives the count of its active bodies. The sources must be where it ends.
    pub fn substep(&mut self, extra: &ExtraTerms) -> Result<usize, Failure> {
        self.ticks = self.ticks.after(self.lowest);
        let active = self.run(Active::Due, extra)?;
        if self.ticks.pacing == Pacing::Own {
            self.find_lowest()
        } else {
            self.find_levels()
        }
        Ok(active)
    }

    /// What a substep costs, in pairs.
    pub fn cost(&self, active: usize) -> usize {
        (active + PREDICTOR_WORK) * self.work_each()
    }

    fn work_each(&self) -> usize {
        self.sources.len() + self.solids.as_ref().map_or(0, |solids| solids.slots.len()) + CORRECTOR_WORK
    }

    /// Gives the number of the `active` bodies.
    fn run(&mut self, active: Active, extra: &ExtraTerms) -> Result<usize, Failure> {
        let arch = self.arch;
        let work_each = self.work_each();
        let moment = Moment {
            active,
            due: self.ticks.due(),
            sources: &self.sources,
            solids: self.solids.as_ref(),
            extra,
            scheme: &self.scheme,
            ticks: &self.ticks,
        };
        let chunks = self.tracks.chunks_mut(CHUNK).zip(&mut self.chunk_levels).enumerate();
        let mut chunks: Vec<_> = chunks.filter(|(_, (_, lowest))| **lowest <= moment.due).collect();
        let work = |(index, (tracks, lowest)): &mut (usize, (&mut [Track], &mut u32))| {
            let outcome = arch.dispatch(Chunk { tracks, first_slot: *index * CHUNK, moment: &moment });
            **lowest = lowest_level(tracks);
            outcome
        };
        // The least failure is reported, so that the threads do not decide which.
        let both = |a: Result<usize, Failure>, b: Result<usize, Failure>| match (a, b) {
            (Err(a), Err(b)) => Err(a.min(b)),
            _ => Ok(a? + b?),
        };
        match chunks.len() < 2 || chunks.len() * work_each < THREADED_WORK {
            true => chunks.iter_mut().map(work).fold(Ok(0), both),
            false => chunks.par_iter_mut().map(work).reduce(|| Ok(0), both),
        }
    }
}

fn lowest_level(tracks: &[Track]) -> u32 {
    tracks.iter().map(|track| track.level).fold(STILL, u32::min)
}

impl Scheme {
    /// Leapfrog's drift knows only the position, the velocity and the acceleration.
    #[inline(always)]
    fn predicted(&self, track: &Track, elapsed: f64) -> Particle {
        if self.is_hermite { track.predicted::<TERMS>(elapsed) } else { track.predicted::<3>(elapsed) }
    }
}

/// What every active body of a substep sees.
struct Moment<'a> {
    active: Active,
    /// The highest level whose steps start now.
    due: u32,
    sources: &'a Sources,
    solids: Option<&'a Solids>,
    extra: &'a ExtraTerms,
    scheme: &'a Scheme,
    ticks: &'a Ticks,
}

impl Moment<'_> {
    #[inline(always)]
    fn force_on<S: Simd>(&self, simd: S, slot: usize, target: &Particle) -> Result<Force, Failure> {
        let mut force = match self.scheme.is_hermite {
            true => self.sources.force_on::<S, true>(simd, target),
            false => self.sources.force_on::<S, false>(simd, target),
        };
        if !self.extra.is_empty() {
            if self.extra.has_plunged(target) {
                return Err(Failure::Plunged { slot });
            }
            let Force { acceleration, jerk, rate } = self.extra.force_on(target, self.scheme.is_hermite);
            force.acceleration += acceleration;
            force.jerk += jerk;
            force.rate = force.rate.max(rate);
        }
        if (force.acceleration + target.position).is_finite() { Ok(force) } else { Err(Failure::NotFinite { slot }) }
    }

    /// Gives the first level.
    fn begin(&self, track: &mut Track, force: Force) -> Option<u32> {
        let Scheme { is_hermite, rule, least_half_square } = self.scheme;
        track.wanted = self.ticks.level_for(track.start(force, rule, (!is_hermite).then_some(*least_half_square)));
        track.is_new = false;
        let highest = self.due.min(CAUTIOUS_LEVEL + OwnStepRule::FIRST_LEVELS);
        (track.wanted >= 0.0).then_some(highest.min(track.wanted as u32))
    }

    /// Ends a step of length `h` at the predicted `target`, and gives the next level.
    #[inline(always)]
    fn correct(&self, track: &mut Track, h: f64, target: &Particle, force: Force) -> Option<u32> {
        let Scheme { is_hermite, rule, least_half_square } = self.scheme;
        let wish = match is_hermite {
            true => track.hermite(h, force, rule),
            false => track.leapfrog(h, target.position, force, rule, *least_half_square),
        };
        OwnStepRule::next_level(track.level, self.due, &wish, |step| self.ticks.level_for(step), &mut track.wanted)
    }

    #[inline(always)]
    fn step<S: Simd>(&self, simd: S, slot: usize, track: &mut Track) -> Result<(), Failure> {
        let h = if track.is_new { 0.0 } else { self.ticks.step_on(track.level) };
        let target = self.scheme.predicted(track, h);
        let force = self.force_on(simd, slot, &target)?;
        let level = if track.is_new { self.begin(track, force) } else { self.correct(track, h, &target, force) };
        let is_fixed = self.ticks.pacing == Pacing::Fixed;
        track.level = if is_fixed { 0 } else { level.ok_or(Failure::StepVanished)? };
        if let Some(solids) = self.solids {
            let own = Sphere { position: target.position, velocity: target.velocity, radius: track.radius };
            let wanted = self.ticks.step_on(track.level);
            let longest = solids.look(slot, own, h, wanted);
            if longest < wanted {
                track.level = self.ticks.level_for(longest) as u32;
            }
        }
        Ok(())
    }
}

struct Chunk<'a> {
    tracks: &'a mut [Track],
    first_slot: usize,
    moment: &'a Moment<'a>,
}

impl WithSimd for Chunk<'_> {
    type Output = Result<usize, Failure>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let mut count = 0;
        for (slot, track) in (self.first_slot..).zip(self.tracks) {
            if track.level <= self.moment.due && (track.is_new || self.moment.active == Active::Due) {
                self.moment.step(simd, slot, track)?;
                count += 1;
            }
        }
        Ok(count)
    }
}
