//! One body's path among the obstacles, under a steady acceleration and linear drag.
//! `shaders/physics/contacts/swept_motion.wgsl` is its twin.

use crate::model::{Obstacle, Shape};
use crate::physics::CONTACT_RULE;
use glam::DVec3;

/// A flight that needs more pieces than this ends where it is, and says so if that matters.
const MOST_PIECES: usize = 5000;

#[derive(Clone, Copy, Debug)]
pub struct SweptMotion {
    pub position: DVec3,
    pub velocity: DVec3,
    pub acceleration: DVec3,
    pub radius: f64,
    pub drag: f64,
    /// Replaces that of whatever the body hits.
    pub restitution: Option<f64>,
    /// Energy for each unit of mass, lost to drag, friction and bounces.
    pub spent: f64,
    /// Whether a flight ran out of pieces with far to go.
    pub is_left_behind: bool,
}

pub struct Bounce {
    pub obstacle: usize,
    /// Since the flight began.
    pub time: f64,
    pub place: DVec3,
    pub speed: f64,
}

/// The first time at which `gap` + `speed` t + ½ `pull` t² falls to zero.
fn time_to_close(gap: f64, speed: f64, pull: f64) -> f64 {
    let root = (speed * speed - 2.0 * pull * gap).sqrt();
    match (speed < 0.0, pull < 0.0) {
        _ if root.is_nan() => f64::INFINITY,
        (true, _) => 2.0 * gap / (root - speed),
        (false, true) => (speed + root) / -pull,
        (false, false) => f64::INFINITY,
    }
}

impl SweptMotion {
    /// Flies for `span`, and gives the time flown. It is less if `bounced` returns false.
    pub fn fly(&mut self, obstacles: &[Obstacle], span: f64, bounced: &mut dyn FnMut(Bounce) -> bool) -> f64 {
        let mut left = span;
        for _ in 0..MOST_PIECES {
            let mut resting: Vec<(usize, DVec3)> = Vec::new();
            for (index, obstacle) in obstacles.iter().enumerate() {
                let Some((normal, speed)) = self.touch(obstacle) else { continue };
                let time = span - left;
                let place = self.position - normal * self.radius;
                match speed {
                    Some(speed) if !bounced(Bounce { obstacle: index, time, place, speed }) => return time,
                    Some(_) => {}
                    None => resting.push((index, normal)),
                }
            }
            if left <= 0.0 {
                break;
            }
            let (acceleration, steady_for) = self.supported(obstacles, &resting, left);
            let free = (0..obstacles.len()).filter(|index| resting.iter().all(|(held, _)| held != index));
            let clear_for = free.map(|index| self.clear_for(&obstacles[index].shape, acceleration, left));
            let wait = clear_for.fold(left.min(steady_for), f64::min);
            self.coast(acceleration, wait);
            left -= wait;
        }
        let harmless = CONTACT_RULE.left_behind * (self.radius + 0.5 * self.acceleration.length() * span * span);
        self.is_left_behind |= self.velocity.length() * left > harmless;
        span
    }

    /// Closer than this is touching.
    fn tolerance(&self) -> f64 {
        1e-7 * self.radius + 1e-13 * self.position.abs().max_element() + 1e-100
    }

    /// `None` if the body is clear or leaving. Else the normal, and the speed of a bounce or `None` at rest.
    fn touch(&mut self, obstacle: &Obstacle) -> Option<(DVec3, Option<f64>)> {
        let (distance, normal) = obstacle.shape.gap(self.position);
        let gap = distance - self.radius;
        let tolerance = self.tolerance();
        if gap > tolerance {
            return None;
        }
        if gap < -tolerance {
            self.position -= normal * gap;
            self.spent += self.acceleration.dot(normal) * -gap;
        }
        let closing = -self.velocity.dot(normal);
        let load = -self.acceleration.dot(normal);
        // A bounce lower than a few tolerances is the end of bouncing.
        let slowest = (16.0 * load.max(0.0) * tolerance).sqrt() + 1e-14 * self.velocity.length();
        if closing < -slowest {
            return None;
        }
        let restitution = self.restitution.unwrap_or(obstacle.restitution);
        let rebound = if closing * restitution > slowest { closing * restitution } else { 0.0 };
        let sliding = self.velocity + normal * closing;
        let before = self.velocity.length_squared();
        let grip = obstacle.friction * (closing + rebound).max(0.0);
        self.velocity = sliding - sliding.clamp_length_max(grip) + normal * rebound;
        self.spent += 0.5 * (before - self.velocity.length_squared());
        Some((normal, (closing > slowest).then_some(closing)))
    }

    /// The acceleration with the support and friction of what the body rests on, and how long it holds.
    fn supported(&mut self, obstacles: &[Obstacle], resting: &[(usize, DVec3)], left: f64) -> (DVec3, f64) {
        let mut acceleration = self.acceleration;
        let mut loads = vec![0.0; resting.len()];
        for _ in 0..if resting.len() > 1 { 60 } else { 1 } {
            for (load, (_, normal)) in loads.iter_mut().zip(resting) {
                let more = (-acceleration.dot(*normal)).max(-*load);
                *load += more;
                acceleration += *normal * more;
            }
        }
        let grip: f64 = loads.iter().zip(resting).map(|(load, (index, _))| load * obstacles[*index].friction).sum();
        let speed = self.velocity.length();
        let mut steady_for = f64::INFINITY;
        if speed <= 1e-7 * grip * left {
            self.velocity = DVec3::ZERO;
            acceleration -= acceleration.clamp_length_max(grip);
        } else if grip > 0.0 {
            let heading = self.velocity / speed;
            acceleration -= heading * grip;
            steady_for = time_to_close(speed, acceleration.dot(heading) - self.drag * speed, 0.0);
        }
        for (index, normal) in resting {
            if let Shape::Box { min, max } = obstacles[*index].shape {
                // Near an edge, the support turns.
                let inside = (self.position - min).min(max - self.position);
                let room =
                    DVec3::select(normal.abs().cmpgt(DVec3::splat(0.999)), DVec3::INFINITY, inside).min_element();
                let stride = room.max(0.02 * self.radius).max(1e-4 * (max - min).min_element());
                steady_for = steady_for.min(time_to_close(stride, -speed, -acceleration.length()));
            }
        }
        (acceleration, steady_for)
    }

    /// A time before which the body cannot reach `shape`, which is all behind its tangent plane.
    fn clear_for(&self, shape: &Shape, acceleration: DVec3, left: f64) -> f64 {
        let (distance, normal) = shape.gap(self.position);
        let pull = (acceleration - self.velocity * self.drag).dot(normal);
        let least_pull = pull.min(pull * (-self.drag * left).exp());
        time_to_close((distance - self.radius).max(0.0), self.velocity.dot(normal), least_pull)
    }

    /// The exact solution of dv/dt = `acceleration` − drag × v.
    fn coast(&mut self, acceleration: DVec3, time: f64) {
        let decay = self.drag * time;
        let bend = match decay < 1e-3 {
            true => 0.5 - decay / 6.0 * (1.0 - decay / 4.0 * (1.0 - decay / 5.0)),
            false => (decay + (-decay).exp_m1()) / (decay * decay),
        };
        let pull = acceleration - self.velocity * self.drag;
        let moved = (self.velocity + pull * (bend * time)) * time;
        let gained = pull * (time * (1.0 - decay * bend));
        if pull != self.acceleration {
            self.spent += self.acceleration.dot(moved) - gained.dot(self.velocity + 0.5 * gained);
        }
        self.position += moved;
        self.velocity += gained;
    }
}
