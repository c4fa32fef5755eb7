//! The one table of what does not combine. The defaults, the refusals, the manual's table and a test of every pair
//! all come from it.

use crate::model::{Backend, Choice, Error, Gravity, Integrator, Result, State};
use crate::physics::{Contacts, Method};
use Feature::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Radau,
    /// Radau for the masses, with tracers on their own Hermite steps.
    Guided,
    Hermite,
    WisdomHolman,
    Leapfrog,
    /// Both schemes.
    Euler,
    OwnSteps,
    /// Fragments too, since an engine only merges.
    Mergers,
    /// Whatever changes a body's flight within a step.
    Flights,
    Potentials,
    Relativity,
    Softening,
    Pins,
    NoGravity,
    Backwards,
    Direct,
    Tree,
    Cpu,
    Gpu,
    Ranks,
}

/// Features that a run cannot have all at once, and why.
pub struct Conflict(pub &'static [Feature], pub &'static str);

const NOT_SMOOTH: &str = "its order needs smooth forces";
const NO_JERK: &str = "it needs more exact forces than the tree gives";
const NOT_KEPLER: &str = "its drift is a Keplerian orbit";
const MASSES_ON_CPU: &str = "its masses move on the CPU, which must see every merger";
const ONE_STEP: &str = "it has one step for all";
const NOT_ON_RANKS: &str = "they share only leapfrog and the tree";

pub const CONFLICTS: &[Conflict] = &[
    Conflict(&[Cpu, Tree], "the tree runs only on the GPU"),
    Conflict(&[Radau, Flights], NOT_SMOOTH),
    Conflict(&[Radau, Tree], NO_JERK),
    Conflict(&[Radau, Gpu], "it needs f64"),
    Conflict(&[Radau, OwnSteps], ONE_STEP),
    Conflict(&[Guided, Flights], NOT_SMOOTH),
    Conflict(&[Guided, Tree], NO_JERK),
    Conflict(&[Guided, Mergers, Gpu], MASSES_ON_CPU),
    Conflict(&[Hermite, Flights], NOT_SMOOTH),
    Conflict(&[Hermite, Tree], NO_JERK),
    Conflict(&[WisdomHolman, Flights], NOT_KEPLER),
    Conflict(&[WisdomHolman, Potentials], NOT_KEPLER),
    Conflict(&[WisdomHolman, Softening], NOT_KEPLER),
    Conflict(&[WisdomHolman, Pins], NOT_KEPLER),
    Conflict(&[WisdomHolman, NoGravity], NOT_KEPLER),
    Conflict(&[WisdomHolman, Tree], NO_JERK),
    Conflict(&[WisdomHolman, Mergers, Gpu], MASSES_ON_CPU),
    Conflict(&[WisdomHolman, OwnSteps], ONE_STEP),
    Conflict(&[Euler, OwnSteps], ONE_STEP),
    Conflict(&[OwnSteps, Flights], "a bounce changes two bodies at one moment"),
    Conflict(&[OwnSteps, NoGravity], "gravity sets their lengths"),
    Conflict(&[Backwards, Mergers], "a merger is not reversible"),
    Conflict(&[Potentials, NoGravity], "they need a `G` above zero"),
    Conflict(&[Ranks, Radau], NOT_ON_RANKS),
    Conflict(&[Ranks, Guided], NOT_ON_RANKS),
    Conflict(&[Ranks, Hermite], NOT_ON_RANKS),
    Conflict(&[Ranks, WisdomHolman], NOT_ON_RANKS),
    Conflict(&[Ranks, Euler], NOT_ON_RANKS),
    Conflict(&[Ranks, Mergers], NOT_ON_RANKS),
    Conflict(&[Ranks, Flights], NOT_ON_RANKS),
    Conflict(&[Ranks, Relativity], NOT_ON_RANKS),
    Conflict(&[Ranks, NoGravity], NOT_ON_RANKS),
    Conflict(&[Ranks, Direct], NOT_ON_RANKS),
    Conflict(&[Ranks, Cpu], NOT_ON_RANKS),
];

impl Feature {
    pub const INTEGRATORS: [Self; 6] = [Radau, Guided, Hermite, WisdomHolman, Leapfrog, Euler];

    pub fn of(integrator: Integrator) -> Self {
        match integrator {
            Integrator::Radau => Radau,
            Integrator::Hermite => Hermite,
            Integrator::WisdomHolman => WisdomHolman,
            Integrator::Leapfrog => Leapfrog,
            Integrator::Euler | Integrator::SemiImplicit => Euler,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Radau => "radau",
            Guided => "radau with tracers on their own steps",
            Hermite => "hermite",
            WisdomHolman => "wisdom-holman",
            Leapfrog => "leapfrog",
            Euler => "an Euler scheme",
            OwnSteps => "own steps",
            Mergers => "mergers",
            Flights => "bounces, walls, drag or uniform gravity",
            Potentials => "external potentials",
            Relativity => "relativity",
            Softening => "softening",
            Pins => "pinned bodies",
            NoGravity => "a G of 0",
            Backwards => "a run backwards in time",
            Direct => "a direct sum",
            Tree => "the tree",
            Cpu => "the CPU",
            Gpu => "the GPU",
            Ranks => "several ranks",
        }
    }

    /// What a refusal points at.
    fn setting(self) -> Option<&'static str> {
        Some(match self {
            Radau | Guided | Hermite | WisdomHolman | Leapfrog | Euler => "`integrator`",
            OwnSteps => "`dt`",
            Mergers => "`collisions`",
            Flights => "the contacts",
            Potentials | Pins => "the scene",
            Relativity => "`relativity`",
            Softening => "`softening`",
            NoGravity => "`G`",
            Backwards => "`until`",
            Direct | Tree => "`gravity`",
            Cpu | Gpu => "`backend`",
            Ranks => return None,
        })
    }

    /// How to do without it, where a setting is enough.
    fn remedy(self) -> Option<&'static str> {
        match self {
            Softening => Some("give a `softening` of 0"),
            Tree => Some("add `gravity = direct`"),
            Gpu => Some("use `backend = cpu`"),
            Ranks => Some("run it without mpirun"),
            _ => None,
        }
    }
}

impl Conflict {
    /// All but the first, as in "mergers on the GPU".
    pub fn others(&self) -> String {
        self.0[1..].iter().map(|feature| feature.name()).collect::<Vec<_>>().join(" on ")
    }
}

impl std::fmt::Display for Conflict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} cannot be combined with {}, since {}", self.0[0].name(), self.others(), self.1)
    }
}

/// A set, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Features(u32);

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        features.into_iter().fold(Self::default(), Self::with)
    }
}

impl Features {
    /// Those that the user has asked for. The defaults are chosen to combine with them.
    pub fn asked(state: &State, backend: Backend) -> Self {
        let settings = &state.settings;
        let flags = [
            (Potentials, !state.world.potentials.is_empty()),
            (Relativity, settings.relativity),
            (Softening, state.softening_range()[1] > 0.0),
            (Pins, state.bodies.are_any_pinned()),
            (NoGravity, settings.gravitational_constant() == 0.0),
            (Backwards, settings.backwards),
            (Direct, settings.gravity == Gravity::Direct),
            (Tree, settings.gravity == Gravity::Tree),
            (Cpu, backend == Backend::Cpu),
            (Gpu, backend == Backend::Gpu || (settings.gravity == Gravity::Tree && backend != Backend::Cpu)),
        ];
        let of_integrator = Self::from_iter(settings.integrator.map(Feature::of));
        Self::of_contacts(Contacts::of(state).as_ref()).and(Self::flagged(flags)).and(of_integrator)
    }

    /// Those that an engine relies on.
    pub fn of_method(method: &Method, on_gpu: bool) -> Self {
        let flags = [
            (if method.is_guided() { Guided } else { Feature::of(method.integrator) }, true),
            (OwnSteps, method.own_steps),
            (Tree, method.tree_accuracy.is_some()),
            (if on_gpu { Gpu } else { Cpu }, true),
        ];
        Self::of_contacts(method.contacts.as_ref()).and(Self::flagged(flags))
    }

    fn of_contacts(contacts: Option<&Contacts>) -> Self {
        contacts
            .map(|contacts| Self::flagged([(Mergers, contacts.merges()), (Flights, contacts.flights)]))
            .unwrap_or_default()
    }

    fn flagged(flags: impl IntoIterator<Item = (Feature, bool)>) -> Self {
        flags.into_iter().filter(|&(_, is_on)| is_on).map(|(feature, _)| feature).collect()
    }

    pub fn with(self, feature: Feature) -> Self {
        Self(self.0 | 1 << feature as u32)
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, feature: Feature) -> bool {
        self.with(feature) == self
    }

    pub fn conflict(self) -> Option<&'static Conflict> {
        CONFLICTS.iter().find(|conflict| conflict.0.iter().all(|&feature| self.has(feature)))
    }

    pub fn combine(self) -> bool {
        self.conflict().is_none()
    }

    /// Refuses them unless they combine, and says what would.
    pub fn check(self) -> Result<()> {
        let Some(conflict) = self.conflict() else { return Ok(()) };
        let rest = Self(self.0 & !Self::from_iter(Feature::INTEGRATORS).0);
        let serious = Integrator::all().filter(|&other| !matches!(Feature::of(other), Euler | WisdomHolman));
        let other = serious.filter(|&other| rest.with(Feature::of(other)).combine());
        let by_integrator = other.map(|other| format!("use `integrator = {}`", other.word())).next();
        let by_setting = conflict.0.iter().filter_map(|feature| feature.remedy()).map(str::to_owned);
        let remedies: Vec<String> = by_integrator.into_iter().chain(by_setting).collect();
        let advice = if remedies.is_empty() { String::new() } else { format!("; {}", remedies.join(", or ")) };
        let place = conflict.0.iter().find_map(|feature| feature.setting()).unwrap_or_default();
        Err(Error::input(place, format!("{conflict}{advice}")))
    }
}
