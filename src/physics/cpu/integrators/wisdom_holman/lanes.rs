//! Vectors laid out axis by axis, so that a loop over them becomes vector instructions.

use glam::DVec3;

#[derive(Clone, Copy)]
pub struct Lanes<const COUNT: usize>([[f64; COUNT]; 3]);

impl<const COUNT: usize> Default for Lanes<COUNT> {
    #[inline(always)]
    fn default() -> Self {
        Self([[0.0; COUNT]; 3])
    }
}

impl<const COUNT: usize> Lanes<COUNT> {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> DVec3 {
        DVec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: DVec3) {
        (self.0[0][lane], self.0[1][lane], self.0[2][lane]) = (vector.x, vector.y, vector.z);
    }
}
