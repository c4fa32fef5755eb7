//! Finds the bodies that touched in a step which all of them took.

use super::merge::Meeting;
use super::pairs::{Path, meetings};
use crate::physics::cpu::system::{Motion, System};
use crate::physics::speed_at_contact;
use glam::DVec3;

/// Each of these cuts the error of the closest point by the bend of the path, which is small.
const NEWTON_STEPS: usize = 4;
/// They find the moment of contact to 1e-12 of the step.
const BISECTIONS: usize = 40;

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub before: &'a Motion,
    pub after: &'a Motion,
    pub span: f64,
}

/// The cubic through both ends of a path, with their velocities. Its parameter goes from 0 to 1.
#[derive(Clone, Copy)]
struct Curve {
    start: DVec3,
    chord: DVec3,
    /// How the path leaves the chord at its start, and rejoins it at its end.
    early: DVec3,
    late: DVec3,
}

impl Curve {
    fn at(&self, s: f64) -> DVec3 {
        self.start + s * self.chord + s * (1.0 - s) * self.early.lerp(self.late, s)
    }

    fn slope(&self, s: f64) -> DVec3 {
        self.chord + (1.0 - 2.0 * s) * self.early.lerp(self.late, s) + s * (1.0 - s) * (self.late - self.early)
    }

    /// It is never further than this from its chord, since s (1 − s) is at most a quarter.
    fn bulge(&self) -> f64 {
        0.25 * self.early.length().max(self.late.length())
    }

    fn relative_to(&self, other: &Self) -> Self {
        Self {
            start: self.start - other.start,
            chord: self.chord - other.chord,
            early: self.early - other.early,
            late: self.late - other.late,
        }
    }

    /// Where it first comes within `reach` of the origin.
    fn entry(&self, reach: f64) -> Option<f64> {
        let is_inside = |s: f64| self.at(s).length() < reach;
        if is_inside(0.0) {
            return Some(0.0);
        }
        let nearer = |s: f64, slope: DVec3| {
            (s - self.at(s).dot(slope) / slope.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
        };
        let closest = (0..NEWTON_STEPS).fold(nearer(0.0, self.chord), |s, _| nearer(s, self.slope(s)));
        let mut inside = [closest, 1.0].into_iter().find(|&s| is_inside(s))?;
        let mut outside = 0.0;
        for _ in 0..BISECTIONS {
            let middle = 0.5 * (inside + outside);
            if is_inside(middle) { inside = middle } else { outside = middle }
        }
        Some(inside)
    }
}

impl Step<'_> {
    fn curve(&self, slot: usize, is_curved: bool) -> Curve {
        let start = self.before.position[slot];
        let chord = self.after.position[slot] - start;
        let bend = self.span * self.before.velocity[slot] - chord;
        let unbend = chord - self.span * self.after.velocity[slot];
        let [early, late] = if is_curved { [bend, unbend] } else { [DVec3::ZERO; 2] };
        Curve { start, chord, early, late }
    }

    /// Paths are straight unless `is_curved`. In a long step a straight one would cut corners that the body goes round.
    pub fn meetings(&self, system: &System, is_curved: bool) -> Vec<Meeting> {
        let tube = |slot: usize| {
            let radius = system.radius[slot] + self.curve(slot, is_curved).bulge();
            Path::between(self.before.position[slot], self.after.position[slot], (0.0, self.span), radius)
        };
        let tubes: Vec<Path> = (0..system.id.len()).map(tube).collect();
        let mut found = Vec::new();
        meetings(&tubes, |a, b, time| found.extend(self.meeting(system, [a, b], time, is_curved)));
        found
    }

    /// The pair's tubes touch at `time`.
    fn meeting(&self, system: &System, [a, b]: [usize; 2], time: f64, is_curved: bool) -> Option<Meeting> {
        let curves = [a, b].map(|slot| self.curve(slot, is_curved));
        let reach = system.radius[a] + system.radius[b];
        let time = if is_curved { self.span * curves[1].relative_to(&curves[0]).entry(reach)? } else { time };
        let apart = self.before.position[a].distance(self.before.position[b]);
        let speed = self.before.velocity[a].distance(self.before.velocity[b]);
        Some(Meeting {
            slots: [a, b],
            time,
            places: curves.map(|curve| curve.at(time / self.span)),
            speed: speed_at_contact(
                speed,
                system.pair_gm(a, b),
                [apart.max(reach), reach],
                system.pair_softening(a, b),
            ),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::Rng;

    #[test]
    fn the_entry_of_a_bent_path_is_where_a_fine_walk_finds_it() {
        let mut random = crate::tests::common::random(1);
        let mut hits = 0;
        for _ in 0..500 {
            let [aim, chord, early, late] = random.random::<[[f64; 3]; 4]>().map(|vector| DVec3::from(vector) - 0.5);
            let chord = chord.normalize();
            let curve = Curve { start: 0.05 * aim - 0.5 * chord, chord, early: 0.2 * early, late: 0.2 * late };
            let walked = (0..=10_000).map(|step| f64::from(step) * 1e-4).find(|&s| curve.at(s).length() < 0.025);
            assert_eq!(curve.entry(0.025).is_some(), walked.is_some());
            assert!(curve.entry(0.025).zip(walked).is_none_or(|(found, walked)| (found - walked).abs() <= 1e-4));
            hits += u32::from(walked.is_some());
        }
        assert!((100..400).contains(&hits), "{hits}");
    }
}
