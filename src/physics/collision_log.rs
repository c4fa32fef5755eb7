//! The collisions that wait to be taken.

use crate::model::{Collision, Impact};
use std::collections::VecDeque;

/// Bounces have no end, so only the latest are kept.
pub const KEPT_BOUNCES: usize = 16_384;

/// It keeps every merger, since each body has one at most.
#[derive(Default)]
pub struct CollisionLog {
    mergers: Vec<Collision>,
    bounces: VecDeque<Collision>,
}

impl CollisionLog {
    pub fn extend(&mut self, collisions: impl IntoIterator<Item = Collision>) {
        for collision in collisions {
            match collision.impact {
                Impact::MergedInto(_) | Impact::TornBy(_) => self.mergers.push(collision),
                Impact::BouncedOff(_) | Impact::Obstacle(_) => self.bounces.push_back(collision),
            }
        }
        self.bounces.drain(..self.bounces.len().saturating_sub(KEPT_BOUNCES));
    }

    /// In no order.
    pub fn take(&mut self) -> Vec<Collision> {
        self.mergers.drain(..).chain(self.bounces.drain(..)).collect()
    }
}
