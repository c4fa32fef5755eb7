//! Finds the bodies that meet as they move along straight paths.

use glam::DVec3;

/// A sphere that moves steadily from time `from` to time `until`.
#[derive(Clone, Copy, Debug)]
pub struct Path {
    pub start: DVec3,
    pub velocity: DVec3,
    pub from: f64,
    pub until: f64,
    pub radius: f64,
}

impl Path {
    pub fn between(start: DVec3, end: DVec3, (from, until): (f64, f64), radius: f64) -> Self {
        let velocity = if until > from { (end - start) / (until - from) } else { DVec3::ZERO };
        Self { start, velocity, from, until, radius }
    }

    pub fn at(&self, time: f64) -> DVec3 {
        self.start + self.velocity * (time - self.from)
    }

    /// When the two first touch. Spheres that overlap touch at once.
    pub fn meets(&self, other: &Self) -> Option<f64> {
        let from = self.from.max(other.from);
        let until = self.until.min(other.until);
        let offset = other.at(from) - self.at(from);
        let motion = other.velocity - self.velocity;
        let reach = self.radius + other.radius;
        let speed = motion.length();
        if offset.length() < reach {
            return (from <= until).then_some(from);
        }
        let ahead = -offset.dot(motion) / speed;
        let miss = offset.cross(motion).length() / speed;
        let time = from + (ahead - ((reach - miss) * (reach + miss)).sqrt()).max(0.0) / speed;
        (ahead > 0.0 && miss < reach && time <= until).then_some(time)
    }
}

/// Calls `visit` with each pair that meets, lower index first, and the time. It sweeps along
/// the axis on which the bodies spread most.
pub fn meetings(paths: &[Path], mut visit: impl FnMut(usize, usize, f64)) {
    let bounds = |(index, path): (usize, &Path)| {
        let end = path.at(path.until);
        (path.start.min(end) - path.radius, path.start.max(end) + path.radius, index)
    };
    let mut boxes: Vec<(DVec3, DVec3, usize)> = paths.iter().enumerate().map(bounds).collect();
    let spread: DVec3 = boxes.iter().zip(boxes.iter().rev()).map(|(a, b)| (a.0 - b.0).abs()).sum();
    let axis = spread.max_position();
    boxes.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
    // Two points never touch, so a point is held against the sized alone.
    let has_size = |index: usize| paths[index].radius > 0.0;
    let sized: Vec<_> = boxes.iter().copied().filter(|&(.., index)| has_size(index)).collect();
    let mut sized_passed = 0;
    for (rank, &(low, high, index)) in boxes.iter().enumerate() {
        sized_passed += usize::from(has_size(index));
        let later = if has_size(index) { &boxes[rank + 1..] } else { &sized[sized_passed..] };
        for &(other_low, other_high, other) in later.iter().take_while(|next| next.0[axis] <= high[axis]) {
            if other_low.cmple(high).all() && low.cmple(other_high).all() {
                let first = index.min(other);
                let second = index.max(other);
                paths[first].meets(&paths[second]).inspect(|&time| visit(first, second, time));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng};

    #[test]
    fn the_sweep_finds_the_pairs_that_brute_force_does() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for _ in 0..20 {
            let mut path = |_| {
                let [start, end] = random.random::<[[f64; 3]; 2]>().map(DVec3::from);
                Path::between(
                    start,
                    start.lerp(end, 0.2),
                    (0.0, 1.0),
                    (0.2 * random.random::<f64>().powi(8) - 1e-3).max(0.0),
                )
            };
            let paths: Vec<Path> = (0..150).map(&mut path).collect();
            let mut found = Vec::new();
            meetings(&paths, |a, b, _| found.push((a, b)));
            found.sort_unstable();
            let all = (0..150).flat_map(|a| (a + 1..150).map(move |b| (a, b)));
            let closest = |a: &Path, b: &Path| {
                let (offset, motion) = (b.start - a.start, b.velocity - a.velocity);
                (offset + motion * (-offset.dot(motion) / motion.length_squared()).clamp(0.0, 1.0)).length()
            };
            let touching = |&(a, b): &(usize, usize)| closest(&paths[a], &paths[b]) < paths[a].radius + paths[b].radius;
            assert_eq!(found, all.filter(touching).collect::<Vec<_>>());
        }
    }
}
