//! Finds which of many moving spheres one could reach in a given time. Each SIMD lane is one of the many.

use glam::DVec3;

/// A whole number of vectors on every instruction set.
const LANES: usize = 8;
/// Where the padding lies: too far to be anyone's neighbour, and near enough to be squared.
const FAR_AWAY: f64 = 1e150;

#[derive(Clone, Copy, Debug, Default)]
pub struct Sphere {
    pub position: DVec3,
    pub velocity: DVec3,
    pub radius: f64,
}

#[derive(Clone, Default)]
pub struct Spheres {
    /// Each has rows of x, y, z, vx, vy, vz and the radius.
    blocks: Vec<[[f64; LANES]; 7]>,
    count: usize,
}

impl Spheres {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.count = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, Sphere { position: x, velocity: v, radius }: Sphere) {
        if self.count.is_multiple_of(LANES) {
            self.blocks.push([FAR_AWAY, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0].map(|value| [value; LANES]));
        }
        for (row, value) in self.blocks[self.count / LANES].iter_mut().zip([x.x, x.y, x.z, v.x, v.y, v.z, radius]) {
            row[self.count % LANES] = value;
        }
        self.count += 1;
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Sphere {
        let [x, y, z, vx, vy, vz, radius] = self.blocks[index / LANES].map(|row| row[index % LANES]);
        Sphere { position: DVec3::new(x, y, z), velocity: DVec3::new(vx, vy, vz), radius }
    }

    /// Visits each sphere from the index `first` on that `own` could touch within `span`, and a few more.
    /// The test needs no root, since (r + v t)² is at most 2 (r² + v² t²).
    #[inline(always)]
    pub fn visit_near(&self, own: &Sphere, span: f64, first: usize, mut visit: impl FnMut(usize)) {
        for (number, [x, y, z, vx, vy, vz, radius]) in self.blocks.iter().enumerate().skip(first / LANES) {
            let mut excess = [0.0; LANES];
            for lane in 0..LANES {
                let offset = DVec3::new(x[lane], y[lane], z[lane]) - own.position;
                let motion = DVec3::new(vx[lane], vy[lane], vz[lane]) - own.velocity;
                let reach = radius[lane] + own.radius;
                excess[lane] = 2.0 * (reach * reach + span * span * motion.length_squared()) - offset.length_squared();
            }
            if excess.iter().fold(false, |any, &excess| any | (excess > 0.0)) {
                let near = (0..LANES).filter(|&lane| excess[lane] > 0.0).map(|lane| number * LANES + lane);
                near.filter(|index| (first..self.count).contains(index)).for_each(&mut visit);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::Rng;

    #[test]
    fn every_sphere_within_reach_is_visited_and_few_others() {
        let mut random = crate::tests::common::random(1);
        let mut spheres = Spheres::default();
        for _ in 0..203 {
            let [position, velocity] = random.random::<[[f64; 3]; 2]>().map(DVec3::from);
            spheres.push(Sphere { position, velocity, radius: 0.05 * random.random::<f64>() });
        }
        for index in 0..203 {
            let (own, mut visited) = (spheres.get(index), Vec::new());
            spheres.visit_near(&own, 0.2, index + 1, |other| visited.push(other));
            for other in 0..203 {
                let theirs = spheres.get(other);
                let reach = own.radius + theirs.radius + 0.2 * own.velocity.distance(theirs.velocity);
                let share = own.position.distance(theirs.position) / reach;
                assert!(if visited.contains(&other) {
                    other > index && share < 1.42
                } else {
                    other <= index || share > 1.0
                });
            }
        }
    }
}
