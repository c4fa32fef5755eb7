//! Merges the bodies that met in a step.

use crate::model::{Collision, Impact};
use crate::physics::cpu::system::{Motion, Outcome, System, retain};
use glam::DVec3;
use std::collections::BTreeMap;

/// Two bodies, as they first touch.
#[derive(Clone, Copy)]
pub struct Meeting {
    pub slots: [usize; 2],
    /// From the start of the step.
    pub time: f64,
    pub places: [DVec3; 2],
    pub speed: f64,
}

/// Each survivor's slot, and the bodies that join it, in the order of their slots.
pub struct Mergers(BTreeMap<usize, Vec<Joiner>>);

#[derive(Clone, Copy)]
struct Joiner {
    slot: usize,
    /// The body that it met, which may in turn have joined another.
    touched: usize,
    time: f64,
    place: DVec3,
    speed: f64,
}

impl Mergers {
    /// A body joins the first that it touches of those that outrank it: pinned, heavier, or equal and older.
    pub fn of(system: &System, meetings: Vec<Meeting>) -> Option<Self> {
        let rank = |slot: usize| (system.pinned[slot], system.mass[slot], std::cmp::Reverse(slot));
        let mut joiners: BTreeMap<usize, Joiner> = BTreeMap::new();
        for Meeting { slots, time, places, speed } in meetings {
            let loser = usize::from(rank(slots[1]) < rank(slots[0]));
            let slot = slots[loser];
            let touched = slots[1 - loser];
            let is_first = joiners.get(&slot).is_none_or(|known| (time, touched) < (known.time, known.touched));
            if is_first && !system.pinned[slot] {
                joiners.insert(slot, Joiner { slot, touched, time, place: places[loser], speed });
            }
        }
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

    pub fn survivors(&self) -> impl Iterator<Item = usize> {
        self.0.keys().copied()
    }

    pub fn collisions(&self, system: &System) -> Vec<Collision> {
        let collision = |root: usize, Joiner { slot, time, place, speed, .. }: Joiner| Collision {
            time,
            body: system.id[slot],
            impact: Impact::MergedInto(system.id[root]),
            place,
            speed,
            radius: system.radius[slot],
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

    /// Keeps mass, momentum, centre of mass and volume. Says which of the old slots are left.
    pub fn apply(&self, system: &mut System, motion: &mut Motion, outcome: &mut Outcome) -> Vec<bool> {
        let mut kept = vec![true; system.id.len()];
        for (&root, members) in &self.0 {
            let position = mean(system, root, members, &motion.position);
            let velocity = mean(system, root, members, &motion.velocity);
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
        system.retain(&kept);
        retain(&mut motion.position, &kept);
        retain(&mut motion.velocity, &kept);
        kept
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
