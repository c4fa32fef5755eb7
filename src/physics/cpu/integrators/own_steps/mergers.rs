//! Merges the bodies that touched in a substep. Only the survivors start anew: every other body keeps its step.

use super::solids::{Solids, Touch};
use super::track::{TERMS, Track};
use super::{Guide, OwnSteps};
use crate::model::{BodyId, Collision, Impact, Result, pair_softening};
use crate::physics::cpu::contacts::{Meeting, Mergers, Sphere};
use crate::physics::cpu::system::{Motion, Outcome, System, retain};
use crate::physics::speed_at_contact;

/// The slots of tracers that are gone are dropped once they are one in this many, so that each costs little.
const GONE_ONE_IN: usize = 8;

/// The meeting of a touch, whose pair is drawn together by `gm`. It is dated at the end of the substep, which lasted `dt`,
/// since an output before that still shows both bodies.
fn meeting(touch: &Touch, other: Sphere, slots: [usize; 2], gm: f64, softening: f64, dt: f64) -> Meeting {
    let distances = [touch.own.position.distance(other.position), touch.own.radius + other.radius];
    Meeting {
        slots,
        time: dt,
        places: [touch.own, other].map(|sphere| sphere.position - sphere.velocity * touch.since),
        speed: speed_at_contact(touch.own.velocity.distance(other.velocity), gm, distances, softening),
    }
}

/// A tracer's collision with a guide.
fn landing(system: &System, solids: &Solids, touch: &Touch, guide: &Guide, dt: f64) -> Collision {
    let softening = pair_softening(system.softening[touch.slot], guide.softening);
    let gm = system.g * guide.body.mass;
    let Meeting { time, places, speed, .. } =
        meeting(touch, solids.spheres.get(touch.index), [touch.slot; 2], gm, softening, dt);
    let impact = Impact::MergedInto(guide.body.id);
    Collision { time, body: system.id[touch.slot], impact, place: places[0], speed, radius: touch.own.radius }
}

impl OwnSteps {
    /// Call after a substep of `dt`.
    pub(super) fn merge(&mut self, system: &mut System, dt: f64) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let Some(solids) = &mut self.substeps.solids else { return Ok(outcome) };
        let touches = solids.take_touches();
        let mut landed: Vec<usize> = Vec::new();
        let mut pairs: Vec<([BodyId; 2], Meeting)> = Vec::new();
        for touch in &touches {
            if let Some(&other) = solids.slots.get(touch.index) {
                let gm = system.pair_gm(touch.slot, other);
                let softening = system.pair_softening(touch.slot, other);
                let met = meeting(touch, solids.spheres.get(touch.index), [touch.slot, other], gm, softening, dt);
                // Its true time says which was met first.
                pairs.push((met.slots.map(|slot| system.id[slot]), Meeting { time: dt - touch.since, ..met }));
            } else if landed.last() != Some(&touch.slot) {
                let guide = &self.guides[touch.index - solids.slots.len()];
                outcome.collisions.push(landing(system, solids, touch, guide, dt));
                landed.push(touch.slot);
            }
        }
        self.gone += landed.len();
        landed.into_iter().for_each(|slot| self.substeps.retire(slot));
        if !pairs.is_empty() || GONE_ONE_IN * self.gone > system.id.len() {
            self.drop_gone(system);
        }
        let in_new_slots =
            |([a, b], met): ([BodyId; 2], Meeting)| Some(Meeting { slots: [system.slot(a)?, system.slot(b)?], ..met });
        if let Some(mergers) = Mergers::of(system, pairs.into_iter().filter_map(in_new_slots).collect()) {
            outcome.collisions.extend(mergers.collisions(system).into_iter().map(|met| Collision { time: dt, ..met }));
            self.apply(&mergers, system, &mut outcome)?;
        }
        Ok(outcome)
    }

    fn apply(&mut self, mergers: &Mergers, system: &mut System, outcome: &mut Outcome) -> Result<()> {
        let elapsed = self.substeps.elapsed(0.0);
        let now = self.substeps.tracks.iter().map(|track| track.predicted::<TERMS>(elapsed[track.level as usize]));
        let (position, velocity) = now.map(|body| (body.position, body.velocity)).unzip();
        let mut motion = Motion { position, velocity };
        outcome.spent += mergers.loss(system, &motion);

        let survivors: Vec<BodyId> = mergers.survivors().map(|slot| system.id[slot]).collect();
        retain(&mut self.substeps.tracks, &mergers.apply(system, &mut motion, outcome));
        for slot in survivors.into_iter().filter_map(|id| system.slot(id)) {
            let track = &mut self.substeps.tracks[slot];
            *track = Track::new(motion.position[slot], motion.velocity[slot], system.pinned[slot]);
            track.weigh(system, slot);
        }
        self.substeps.take_stock();
        self.start_new_bodies(system)
    }

    pub(super) fn drop_gone(&mut self, system: &mut System) {
        if std::mem::take(&mut self.gone) > 0 {
            let kept: Vec<bool> = self.substeps.tracks.iter().map(|track| !track.is_gone).collect();
            retain(&mut self.substeps.tracks, &kept);
            system.retain(&kept);
            self.substeps.take_stock();
        }
    }
}
