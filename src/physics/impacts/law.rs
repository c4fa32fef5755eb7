//! The outcome of an impact between bodies that gravity holds together (Leinhardt & Stewart 2012).
//! The numbers of equations are theirs, unless another paper is named.

use std::f64::consts::PI;

/// The dissipation and the velocity exponent that they fit for planets.
const C_STAR: f64 = 1.9;
const MU: f64 = 0.36;
/// Beyond this many times the energy that disperses half, the largest remnant follows a power law.
const SUPER_CATASTROPHIC: f64 = 1.8;
/// A projectile with less of the total mass puts nothing in orbit.
const LEAST_FOR_A_DISC: f64 = 0.03;

/// Two bodies as they touch, the heavier first. Any units will do.
#[derive(Clone, Copy, Debug)]
pub struct Strike {
    pub mass: [f64; 2],
    pub radius: [f64; 2],
    pub speed: f64,
    /// The sine of the angle between their motion and the line of their centres: 0 is head-on.
    pub offset: f64,
    pub g: f64,
    /// 1,000 kg/m³.
    pub water_density: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Merger,
    /// They merge, but for this mass, which goes into orbit.
    Disc(f64),
    /// Both go on, and the lighter sheds this mass.
    Graze(f64),
    /// One remnant is left, and this mass flies off.
    Ejecta(f64),
}

fn volume(radius: f64) -> f64 {
    4.0 / 3.0 * PI * radius.powi(3)
}

fn reduced(a: f64, b: f64) -> f64 {
    a * b / (a + b)
}

impl Strike {
    fn total(&self) -> f64 {
        self.mass[0] + self.mass[1]
    }

    fn escape_speed(&self) -> f64 {
        (2.0 * self.g * self.total() / (self.radius[0] + self.radius[1])).sqrt()
    }

    /// The kinetic energy of the pair for each unit of their mass (eq. 1).
    pub fn specific_energy(&self) -> f64 {
        0.5 * reduced(self.mass[0], self.mass[1]) * self.speed.powi(2) / self.total()
    }

    /// How far the two overlap, seen along their motion.
    fn overlap(&self) -> f64 {
        (self.radius[0] + self.radius[1]) * (1.0 - self.offset)
    }

    /// The share of the lighter that lies in the path of the heavier (eq. 11).
    pub fn interacting_share(&self) -> f64 {
        let depth = (self.overlap() / self.radius[1]).min(2.0);
        depth * depth * (3.0 - depth) / 4.0
    }

    /// The mass that is lost when the share `interacting` of `projectile` strikes `target`.
    fn dispersed(&self, target: f64, projectile: f64, interacting: f64) -> f64 {
        let total = target + projectile;
        let ratio = projectile / target;
        let as_water = (total / self.water_density / volume(1.0)).cbrt();
        // The energy that disperses half: of equal bodies (eq. 28), at this mass ratio (eq. 23), and at an angle (eq. 15).
        let for_equals = C_STAR * 0.8 * PI * self.water_density * self.g * as_water * as_water;
        let head_on = for_equals * ((ratio + 1.0).powi(2) / (4.0 * ratio)).powf(2.0 / (3.0 * MU) - 1.0);
        let oblique = (reduced(target, projectile) / reduced(target, interacting * projectile)).powf(2.0 - 1.5 * MU);
        let violence = 0.5 * reduced(target, projectile) * self.speed.powi(2) / total / (head_on * oblique);
        // The largest remnant is by the universal law (eq. 5), or by the power law (eq. 44).
        let by_power_law = 0.1 * (violence / SUPER_CATASTROPHIC).powf(-1.5).max(1e-3);
        total * if violence < SUPER_CATASTROPHIC { 0.5 * violence } else { 1.0 - by_power_law }
    }

    /// In a graze, the slice of the heavier that the lighter meets strikes it in turn.
    fn shed_in_graze(&self) -> f64 {
        let [large, small] = self.radius;
        let overlap = self.overlap();
        let angle = 2.0 * (overlap / small - 1.0).clamp(-1.0, 1.0).acos();
        let area = small * small * (PI - 0.5 * (angle - angle.sin()));
        let chord = 2.0 * (large * large - (large - 0.5 * overlap).powi(2)).max(0.0).sqrt();
        let slice = self.mass[0] * (area * chord / volume(large)).min(1.0);
        if slice > 0.0 { (self.dispersed(self.mass[1], slice, 1.0) - slice).max(0.0) } else { 0.0 }
    }

    /// Below this speed a graze ends in a merger (Genda, Kokubo & Ida 2012, eq. 16).
    fn capture_speed(&self) -> f64 {
        let unlike = ((self.mass[0] - self.mass[1]) / self.total()).powi(2);
        let squareness = (1.0 - self.offset).powf(2.5);
        self.escape_speed() * ((2.43 * unlike + 1.86) * squareness - 0.0408 * unlike + 1.08)
    }

    /// What a grazing merger leaves in orbit (Canup 2008).
    fn disc(&self) -> f64 {
        let share = self.mass[1] / self.total();
        let passing = self.mass[1] * (1.0 - self.interacting_share());
        let disc = 2.8 * (0.1 / share).powf(1.25) * passing * passing / self.total();
        if share < LEAST_FOR_A_DISC { 0.0 } else { disc.min(0.25 * passing) }
    }

    /// What a crater throws out at more than the escape speed (Housen & Holsapple 2011). The law above has next to nothing
    /// for a very small projectile.
    fn crater(&self) -> f64 {
        let inward = self.speed * (1.0 - self.offset * self.offset).sqrt();
        0.02 * self.mass[1] * (inward / self.escape_speed()).powf(1.65)
    }

    pub fn outcome(&self) -> Outcome {
        let grazes = self.offset > self.radius[0] / (self.radius[0] + self.radius[1]);
        let worth_showing = |mass: f64| if mass > 1e-3 * self.mass[1] { mass } else { 0.0 };
        if self.speed < if grazes { self.capture_speed() } else { self.escape_speed() } {
            let disc = worth_showing(self.disc());
            return if grazes && disc > 0.0 { Outcome::Disc(disc) } else { Outcome::Merger };
        }
        let lost = self.dispersed(self.mass[0], self.mass[1], self.interacting_share().max(1e-9));
        match worth_showing(lost.max(self.crater().min(0.01 * self.total()))) {
            _ if grazes && lost <= self.mass[1] => Outcome::Graze(worth_showing(self.shed_in_graze())),
            0.0 => Outcome::Merger,
            ejecta => Outcome::Ejecta(ejecta),
        }
    }
}
