//! Brings a previewed state to the host, in the user's units.

use super::GpuEngine;
use crate::model::{Result, Totals};
use crate::physics::Observation;
use glam::{DVec3, DVec4, Vec4};

const VECTORS_EACH: usize = 5;
/// As in `totals.wgsl`.
const SUMMED_TOGETHER: usize = 1024;

fn exported_at_once(bodies: usize) -> usize {
    bodies.min((bodies / 256).max(4096))
}

/// The length of the buffer that results leave through.
pub fn export_vectors(bodies: usize) -> usize {
    VECTORS_EACH * exported_at_once(bodies)
}

impl GpuEngine {
    pub(super) fn export(&mut self, visit: &mut dyn FnMut(usize, Observation)) -> Result<()> {
        let (frame, bodies) = (self.resident.frame, self.resident.count);
        let mut living = 0;
        for first in (0..bodies).step_by(exported_at_once(bodies)) {
            let count = exported_at_once(bodies).min(bodies - first);
            let pass = self.program.export.over(count).with([first as u32, count as u32, 0]);
            self.conveyor.dispatcher.run(&[pass])?;
            let rows: Vec<[Vec4; VECTORS_EACH]> = self.buffers["exported"].read(&self.gpu, 0, count)?;
            for (slot, row) in (first..).zip(rows) {
                let [place, place_low, velocity, velocity_low, field] = row.map(|vector| vector.as_dvec4());
                if velocity.w < 0.0 {
                    continue;
                }
                let body = Observation {
                    id: self.resident.id[slot],
                    mass: (place.w + place_low.w) * frame.mass,
                    radius: (velocity.w + velocity_low.w) * frame.length,
                    position: frame.origin + (place + place_low).truncate() * frame.length,
                    velocity: (velocity + velocity_low).truncate() * frame.speed(),
                    acceleration: field.truncate() * frame.acceleration(),
                    potential: field.w * frame.speed().powi(2),
                };
                visit(living, body);
                living += 1;
            }
        }
        Ok(())
    }

    pub(super) fn sum_totals(&mut self) -> Result<Totals> {
        let (frame, groups) = (self.resident.frame, self.resident.count.div_ceil(SUMMED_TOGETHER));
        self.conveyor.dispatcher.run(&[self.program.totals.in_groups(groups)])?;
        let rows: Vec<[Vec4; 2]> = self.buffers["exported"].read(&self.gpu, 0, groups)?;
        let sum = |column: usize| rows.iter().map(|row| row[column].as_dvec4()).sum::<DVec4>() * frame.mass;
        let (momentum, energy) = (sum(0) * frame.speed(), sum(1) * frame.speed().powi(2));
        let down = self.method.contacts.as_ref().map_or(DVec3::ZERO, |contacts| contacts.world.uniform_gravity);
        let (potential, spent) = (energy.y - sum(1).w * down.dot(frame.origin), energy.z + self.spent_by_ghosts);
        Ok(Totals { kinetic: energy.x, potential, spent, momentum: momentum.truncate(), motion: momentum.w })
    }
}
