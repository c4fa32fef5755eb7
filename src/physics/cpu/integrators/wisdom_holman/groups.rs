//! The planets whose step the map cannot take. Those that are near each other, directly or through others, are one group.

#[derive(Clone, Default)]
pub struct Groups {
    /// For each planet, its place in `members`.
    group_of: Vec<Option<usize>>,
    /// A group that has joined another is left empty.
    members: Vec<Vec<usize>>,
}

impl Groups {
    /// Leaves each of `count` planets alone.
    pub fn reset(&mut self, count: usize) {
        self.group_of.clear();
        self.group_of.resize(count, None);
        self.members.clear();
    }

    pub fn is_alone(&self, planet: usize) -> bool {
        self.group_of[planet].is_none()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[usize]> {
        self.members.iter().map(Vec::as_slice).filter(|members| !members.is_empty())
    }

    fn group(&mut self, planet: usize) -> usize {
        *self.group_of[planet].get_or_insert_with(|| {
            self.members.push(vec![planet]);
            self.members.len() - 1
        })
    }

    /// Puts both in one group, and says whether that is news. A planet may be linked with itself.
    pub fn link(&mut self, [a, b]: [usize; 2]) -> bool {
        let is_news = self.is_alone(a) || self.group_of[a] != self.group_of[b];
        let mut both = [self.group(a), self.group(b)];
        both.sort_by_key(|&group| self.members[group].len());
        let [smaller, larger] = both;
        if smaller != larger {
            let moved = std::mem::take(&mut self.members[smaller]);
            moved.iter().for_each(|&planet| self.group_of[planet] = Some(larger));
            self.members[larger].extend(moved);
        }
        is_news
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::Rng;

    #[test]
    fn groups_are_the_connected_parts_of_the_links() {
        let mut random = crate::tests::common::random(1);
        let (mut groups, mut labels) = (Groups::default(), Vec::from_iter(0..200));
        groups.reset(200);
        for _ in 0..150 {
            let [a, b] = [(); 2].map(|()| random.random_range(0..200));
            let (old, new, was_alone) = (labels[a], labels[b], groups.is_alone(a));
            assert_eq!(groups.link([a, b]), was_alone || old != new);
            labels.iter_mut().filter(|label| **label == old).for_each(|label| *label = new);
        }
        for members in groups.iter() {
            let mut members = members.to_vec();
            members.sort_unstable();
            assert_eq!(members, Vec::from_iter((0..200).filter(|&planet| labels[planet] == labels[members[0]])));
        }
    }
}
