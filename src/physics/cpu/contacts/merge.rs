//! Merges the bodies that met in a step.

use super::pairs::{Path, meetings};
use crate::model::{Collision, Impact};
use crate::physics::cpu::system::{Motion, Outcome, System};
use crate::physics::speed_at_contact;
use glam::DVec3;
use std::collections::BTreeMap;

/// Each survivor's slot, and the bodies that join it, in the order of their slots.
pub struct Mergers(BTreeMap<usize, Vec<Joiner>>);

#[derive(Clone, Copy)]
struct Joiner {
    slot: usize,
    /// The body that it met, which may in turn have joined another.
    touched: usize,
    /// From the start of the step.
    time: f64,
}

impl Mergers {
    /// A body joins the first of those it touches that outrank it: pinned, heavier, or equal and older.
    /// With `curved`, steps are long enough for a straight path to cut a corner that the body clears.
    pub fn find(system: &System, before: &Motion, after: &Motion, span: f64, curved: bool) -> Option<Self> {
        let path =
            |slot: usize| Path::between(before.position[slot], after.position[slot], (0.0, span), system.radius[slot]);
        let paths: Vec<Path> = (0..system.id.len()).map(path).collect();
        let mut joiners: BTreeMap<usize, Joiner> = BTreeMap::new();
        meetings(&paths, |a, b, time| {
            if curved && closest_on_curve(before, after, span, a, b) >= system.radius[a] + system.radius[b] {
                return;
            }
            let rank = |slot: usize| (system.pinned[slot], system.mass[slot]);
            let (loser, winner) = if rank(b) > rank(a) { (a, b) } else { (b, a) };
            if !system.pinned[loser] && joiners.get(&loser).is_none_or(|known| winner < known.touched) {
                joiners.insert(loser, Joiner { slot: loser, touched: winner, time });
            }
        });
        let mut groups: BTreeMap<usize, Vec<Joiner>> = BTreeMap::new();
        for &joiner in joiners.values() {
            let mut root = joiner.touched;
            while let Some(next) = joiners.get(&root) {
                root = next.touched;
            }
            groups.entry(root).or_default().push(joiner);
        }
        (!groups.is_empty()).then_some(Self(groups))
    }

    pub fn collisions(&self, system: &System, before: &Motion, after: &Motion, span: f64) -> Vec<Collision> {
        let collision = |root: usize, Joiner { slot, touched, time }: Joiner| {
            let gm = system.g * (system.mass[touched] + if system.pinned[touched] { 0.0 } else { system.mass[slot] });
            let apart = before.position[slot].distance(before.position[touched]);
            let reach = system.radius[slot] + system.radius[touched];
            let speed = before.velocity[slot].distance(before.velocity[touched]);
            Collision {
                time,
                body: system.id[slot],
                impact: Impact::MergedInto(system.id[root]),
                place: before.position[slot].lerp(after.position[slot], time / span),
                speed: speed_at_contact(speed, gm, [apart, reach], system.pair_softening(slot, touched)),
                radius: system.radius[slot],
            }
        };
        self.0.iter().flat_map(|(&root, members)| members.iter().map(move |&member| collision(root, member))).collect()
    }

    /// The energy that merging takes out of `motion`: each group's own, and that of the tides on it.
    pub fn loss(&self, system: &System, motion: &Motion) -> f64 {
        let group_loss = |(&root, members): (&usize, &Vec<Joiner>)| {
            let slots: Vec<usize> = members.iter().map(|member| member.slot).chain([root]).collect();
            let velocity = mean(system, root, members, &motion.velocity);
            let binding = |a: usize, b: usize| {
                let distance = motion.position[a].distance(motion.position[b]).hypot(system.pair_softening(a, b));
                if distance > 0.0 { system.g * system.mass[b] / distance } else { 0.0 }
            };
            let own = |(rank, &slot): (usize, &usize)| {
                let bound: f64 = slots[..rank].iter().map(|&other| binding(slot, other)).sum();
                system.mass[slot] * (0.5 * motion.velocity[slot].distance_squared(velocity) - bound)
            };
            let centre = mean(system, root, members, &motion.position);
            let tide = |other: usize| {
                let at_centre = system.g * system.mass[other]
                    / centre.distance(motion.position[other]).hypot(system.pair_softening(root, other)).max(1e-300);
                slots.iter().map(|&slot| system.mass[slot] * (at_centre - binding(slot, other))).sum::<f64>()
            };
            let others = (0..system.id.len())
                .filter(|other| *other != root && members.binary_search_by_key(other, |member| member.slot).is_err());
            slots.iter().enumerate().map(own).sum::<f64>() + others.map(tide).sum::<f64>()
        };
        self.0.iter().map(group_loss).sum()
    }

    /// Keeps mass, momentum, centre of mass and volume.
    pub fn apply(&self, system: &mut System, motion: &mut Motion, outcome: &mut Outcome) {
        let mut kept = vec![true; system.id.len()];
        for (&root, members) in &self.0 {
            let (position, velocity) =
                (mean(system, root, members, &motion.position), mean(system, root, members, &motion.velocity));
            let mut volume = system.radius[root].powi(3);
            for &Joiner { slot, .. } in members {
                kept[slot] = false;
                volume += system.radius[slot].powi(3);
                system.mass[root] += system.mass[slot];
                // Only a pinned survivor moves the centre of mass.
                let fall = if system.pinned[root] { position - motion.position[slot] } else { DVec3::ZERO };
                outcome.spent += system.mass[slot] * system.uniform_gravity().dot(fall);
            }
            (motion.position[root], motion.velocity[root], system.radius[root]) = (position, velocity, volume.cbrt());
        }
        system.retain(&kept, motion);
    }
}

/// By mass, or evenly among tracers. A pinned survivor keeps its own.
fn mean(system: &System, root: usize, members: &[Joiner], values: &[DVec3]) -> DVec3 {
    let weight = |slot: usize| if system.mass[root] > 0.0 { system.mass[slot] } else { 1.0 };
    let total = weight(root) + members.iter().map(|member| weight(member.slot)).sum::<f64>();
    let shift: DVec3 =
        members.iter().map(|&Joiner { slot, .. }| (values[slot] - values[root]) * (weight(slot) / total)).sum();
    if system.pinned[root] { values[root] } else { values[root] + shift }
}

/// The pair's distance where their straight paths are closest, on the cubic through both ends.
fn closest_on_curve(before: &Motion, after: &Motion, span: f64, a: usize, b: usize) -> f64 {
    let [start, end, leaving, arriving] =
        [&before.position, &after.position, &before.velocity, &after.velocity].map(|values| values[b] - values[a]);
    let chord = end - start;
    let s = (-start.dot(chord) / chord.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    let bend = s * (1.0 - s) * (leaving * span - chord).lerp(chord - arriving * span, s);
    (start + s * chord + bend).length().min(start.length()).min(end.length())
}
