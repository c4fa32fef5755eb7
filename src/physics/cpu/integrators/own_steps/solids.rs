//! What a body on its own steps can run into. At the end of each step it looks back for what it has touched,
//! and ahead for what it is heading at.

use crate::physics::cpu::contacts::{Path, Sphere, Spheres};
use std::sync::Mutex;

/// A body is heading at another if it would miss it by less than this share of their distance. A step bends a path far less.
const AIM: f64 = 0.2;
/// Its next step may then close this share of the gap, so that no change of speed carries it through.
const CLOSING: f64 = 0.75;
/// And this share of their two radii more. With none, it would never get there.
const OVERSHOOT: f64 = 0.005;
/// A touch is therefore found at once, and a body looks back no further than this many times the two radii.
/// Over its whole step, a quick body's straight path would reach places that its orbit never does.
const LOOK_BACK: f64 = 2.0;

/// A body has touched one of the spheres.
#[derive(Clone, Copy)]
pub struct Touch {
    pub slot: usize,
    /// The body as it is now.
    pub own: Sphere,
    pub index: usize,
    /// How long ago.
    pub since: f64,
}

#[derive(Default)]
pub struct Solids {
    /// At the end of the substep. Those of `slots` come first, and any others are guides.
    pub spheres: Spheres,
    /// A fixed step cannot shorten ahead of a touch, so a body looks back over all of it.
    is_fixed: bool,
    /// In rising order.
    pub slots: Vec<usize>,
    touches: Mutex<Vec<Touch>>,
}

impl Solids {
    pub fn new(is_fixed: bool) -> Self {
        Self { is_fixed, ..Self::default() }
    }

    /// Notes what the body touched in its `last` step, and gives the longest next one, up to `wanted`.
    #[inline(always)]
    pub fn look(&self, slot: usize, own: Sphere, last: f64, wanted: f64) -> f64 {
        let mut longest = wanted;
        self.spheres.visit_near(&own, last.max(wanted / CLOSING), 0, |index| {
            if self.slots.get(index) != Some(&slot) {
                longest = longest.min(self.look_at(index, slot, own, last));
            }
        });
        longest
    }

    fn look_at(&self, index: usize, slot: usize, own: Sphere, last: f64) -> f64 {
        let other = self.spheres.get(index);
        let offset = other.position - own.position;
        let motion = other.velocity - own.velocity;
        let distance = offset.length();
        let speed = motion.length();
        let reach = own.radius + other.radius;
        if reach == 0.0 {
            return f64::INFINITY;
        }
        let back = if self.is_fixed { last } else { last.min(LOOK_BACK * reach / speed) };
        let path = |Sphere { position, velocity, radius }: Sphere| Path {
            start: position - velocity * back,
            velocity,
            from: -back,
            until: 0.0,
            radius,
        };
        if let Some(time) = path(own).meets(&path(other)).filter(|_| last > 0.0) {
            self.touches.lock().iter_mut().for_each(|touches| touches.push(Touch { slot, own, index, since: -time }));
        }
        let miss = offset.cross(motion).length() / speed;
        let is_heading_at = offset.dot(motion) < 0.0 && miss < reach + AIM * distance;
        match is_heading_at || distance < reach {
            true => (CLOSING * (distance - reach).max(0.0) + OVERSHOOT * reach) / speed,
            false => f64::INFINITY,
        }
    }

    /// By slot and then the earliest first, so that the threads do not decide the order.
    pub fn take_touches(&mut self) -> Vec<Touch> {
        let mut touches = self.touches.get_mut().map(std::mem::take).unwrap_or_default();
        touches.sort_by(|a, b| a.slot.cmp(&b.slot).then(b.since.total_cmp(&a.since)).then(a.index.cmp(&b.index)));
        touches
    }
}
