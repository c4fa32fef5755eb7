//! What both back ends must agree on about contacts. `docs/contacts.md` has the model.

use crate::model::{Collisions, Error, Extent, FEW, State, World, quantile};
use serde::{Deserialize, Serialize};

const MOST_SUBSTEPS: u32 = 64;
const DEEPEST_IN_A_CROWD: f64 = 1.5;
/// Where most bodies that may merge are points, they count as this share of the others' size.
/// The GPU's finest grid follows the typical radius, and would else hold all the dust about a planet in one cell.
const POINT_SHARE: f64 = 1.0 / 1024.0;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct ContactRule {
    /// A resting pair's speed changes each substep by `spring` × overlap / substep, less
    /// `damper` × its speed. These are stable with a dozen neighbours.
    pub spring: f64,
    pub damper: f64,
    /// How quickly the spring fades for a pair that closes fast enough to bounce. Less would heat a gas.
    pub fade: f64,
    /// The spring acts on at most this share of the radius.
    pub give: f64,
    /// That share grows from nothing over this many substeps, so that overlaps at the start are not sprung.
    pub warming: f64,
    /// The share of any deeper overlap that a substep removes, with no gain in speed.
    pub push: f64,
    /// A pair rests if it closes more slowly than this × √(load × radius).
    pub rest_speed: f64,
    /// A pile's substep is at most this × √(radius / load).
    pub rest_step: f64,
    /// A step with an impact is at most this × √(distance / the pair's own attraction), for its energy,
    pub pulled_step: f64,
    /// and this × √(radius / their relative acceleration), for their paths to be straight.
    pub curved_step: f64,
    /// Searches in one step, over all its substeps.
    pub most_rounds: u32,
    /// An adaptive step shrinks until it needs about this many.
    pub easy_rounds: f64,
    /// When the searches run out, no body may have further than this share of its radius to go.
    pub unchecked: f64,
    /// When its bounces off obstacles run out, a body may be left behind by this share of its radius and its fall.
    pub left_behind: f64,
}

pub const CONTACT_RULE: ContactRule = ContactRule {
    spring: 0.25,
    damper: 0.35,
    fade: 3.0,
    give: 0.4,
    warming: 250.0,
    push: 0.15,
    rest_speed: 0.3,
    rest_step: 0.01,
    pulled_step: 0.004,
    curved_step: 0.09,
    most_rounds: 256,
    easy_rounds: 4.0,
    unchecked: 1.0,
    left_behind: 0.004,
};

/// The speed with which a pair touches, by its own energy. It has `speed` when it is `apart`, and touches at `reach`.
pub fn speed_at_contact(speed: f64, gm: f64, [apart, reach]: [f64; 2], softening: f64) -> f64 {
    let depth = |distance: f64| gm / distance.hypot(softening);
    if apart == reach { speed } else { (speed * speed + 2.0 * (depth(reach) - depth(apart))).max(0.0).sqrt() }
}

/// A limit of the contact model, beyond which the result would be wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ContactLimit {
    Impacts,
    Bounces,
    Overlap,
}

impl ContactLimit {
    pub fn error(self, time: f64) -> Error {
        let cause = match self {
            Self::Impacts => {
                "a step has more bounces between bodies than it can follow; shorten `dt`, or make it adaptive"
            }
            Self::Bounces => "a body bounces off obstacles more often than one step can follow; shorten `dt`",
            Self::Overlap => {
                "two bodies at rest overlap deeply, since one bears hundreds of times its weight or has no room; \
                 bring their masses closer, or shorten a fixed `dt`"
            }
        };
        Error::Stopped { time, cause: cause.to_owned() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contacts {
    /// `None` if no body has a size.
    pub collisions: Collisions,
    pub restitution: f64,
    pub world: World,
    /// Whether anything but gravity between bodies and mergers changes their motion.
    pub flights: bool,
    /// A small body's, so that most are at least this large.
    pub typical_radius: f64,
    pub typical_speed: f64,
    /// The share of its radius that counts as a body's softening in the step rule.
    pub softness: f64,
    /// After a bounce, a body goes this share of a radius before a new search is needed.
    pub slack: f64,
    /// The share of their size by which a resting pair may overlap.
    pub deepest_overlap: f64,
    pub substeps: u32,
    /// An adaptive step that needs many searches is taken again, shorter.
    pub adaptive: bool,
    /// Bounds an adaptive step where no gravity between bodies does.
    pub longest_step: Option<f64>,
}

impl Contacts {
    /// `None` if bodies meet nothing.
    pub fn of(state: &State) -> Option<Self> {
        let bodies = &state.bodies;
        let settings = &state.settings;
        let world = &state.world;
        let collide = settings.collisions != Collisions::None && bodies.are_sized();
        let collisions = if collide { settings.collisions.in_engine() } else { Collisions::None };
        let dragged = bodies.identities.values().any(|identity| identity.material.drag.is_some_and(|drag| drag > 0.0));
        let flights = world.acts() || dragged || collisions == Collisions::Bounce;
        if !flights && collisions == Collisions::None {
            return None;
        }
        let mut radii: Vec<f64> = bodies.radius.iter().copied().filter(|&radius| radius > 0.0).collect();
        let rank = radii.len() / 10;
        let typical_radius = if radii.is_empty() { 0.0 } else { *radii.select_nth_unstable_by(rank, f64::total_cmp).1 };
        let is_dusty = collisions == Collisions::Merge && !flights && 2 * radii.len() < bodies.len();
        let typical_radius = if is_dusty { POINT_SHARE * typical_radius } else { typical_radius };
        let g = settings.gravitational_constant();
        let sized: Vec<usize> = (0..bodies.len()).filter(|&slot| bodies.radius[slot] > 0.0).collect();
        let surface_gravity = quantile(0.5, sized.len(), |rank| {
            bodies.mass[sized[rank]] / bodies.radius[sized[rank]].max(typical_radius).powi(2)
        });
        let load = world.uniform_gravity.length() + 0.5 * g * surface_gravity;
        let resting_step = CONTACT_RULE.rest_step * (typical_radius / load).sqrt();
        let wanted = settings.dt.filter(|_| collisions == Collisions::Bounce).map_or(1.0, |dt| dt / resting_step);
        // In a crowd one pair's error hardly shows, and steps short enough for every pair would stall it.
        let (softness, slack) = match collisions {
            Collisions::None => (0.0, 0.0),
            _ if bodies.acting() <= FEW => (0.003, 0.001),
            Collisions::Merge | Collisions::Fragment => (1.0, 0.0),
            Collisions::Bounce => (0.06, 0.25),
        };
        let meets = collisions != Collisions::None || !world.obstacles.is_empty();
        Some(Self {
            softness,
            slack,
            // A pile that lands squeezes some pairs for a moment, and a deeper pile squeezes them more.
            deepest_overlap: (0.1 * (sized.len() as f64).sqrt()).clamp(0.2, DEEPEST_IN_A_CROWD),
            collisions,
            restitution: settings.restitution,
            world: world.clone(),
            flights,
            typical_radius,
            typical_speed: Extent::of(bodies).speed,
            substeps: (wanted.ceil() as u32).clamp(1, MOST_SUBSTEPS),
            adaptive: settings.dt.is_none(),
            longest_step: (meets && g * bodies.total_mass() == 0.0).then(|| 0.02 * state.crossing_time()),
        })
    }

    pub fn merges(&self) -> bool {
        self.collisions == Collisions::Merge
    }

    pub fn is_sound(&self) -> bool {
        (1..=MOST_SUBSTEPS).contains(&self.substeps) && self.world.validate().is_ok()
    }

    /// The most searches in one substep.
    pub fn most_rounds(&self) -> u32 {
        if self.adaptive { 4 * CONTACT_RULE.easy_rounds as u32 } else { CONTACT_RULE.most_rounds / self.substeps }
    }
}
