//! The flags that any input takes, and loading it.

use super::notice;
use super::progress::Progress;
use super::stages::shown;
use crate::io::{self, Format, Loaded, Lock};
use crate::model::Choice;
use crate::model::{
    Backend, Bodies, Collisions, Error, Gravity, Integrator, MAX_BODIES, Measure, Quantity, Result, State, StepChoice,
    Units, check, grouped,
};
use crate::ranks::Ranks;
use crate::scene::Scene;
use crate::simulation::{Hardware, MOST_STARS, Target, settle_softening};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use std::path::Path;
use std::sync::LazyLock;

/// Nearly any run of more takes the GPU.
const MANY_BODIES: u64 = 100_000;

pub const INPUT_HELP: &str = "A built-in scene's name, a scene file, a table or a snapshot";

/// Turns a rule for numbers into a parser of flags.
pub fn number(rule: check::Rule) -> impl Fn(&str) -> std::result::Result<f64, String> + Clone {
    move |text| rule(text.trim().parse().map_err(|_| "it is not a number")?)
}

/// The same for a number that may carry a unit.
pub fn measure(rule: check::Rule) -> impl Fn(&str) -> std::result::Result<Measure, String> + Clone {
    move |text| text.parse().and_then(|measure: Measure| rule(measure.amount).map(|_| measure))
}

/// The value of `flag`, which is a length.
pub fn length(flag: &str, written: Option<Measure>, units: Units) -> Result<Option<f64>> {
    written
        .map(|length| length.in_units(Quantity::Length, units))
        .transpose()
        .map_err(|cause| Error::input(flag, cause))
}

/// Offers an enum's words as a flag's values.
pub fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let words =
        PossibleValuesParser::new(T::CASES.iter().map(|&(_, word, about)| PossibleValue::new(word).help(about)));
    words.try_map(|word| T::all().find(|case| case.word() == word).ok_or("it is not one of the values"))
}

/// Takes `1000000`, `1_000_000` and `1e6`.
pub fn count(text: &str) -> std::result::Result<u64, String> {
    let value = text.replace('_', "").parse::<f64>().ok();
    let most = MAX_BODIES * Ranks::world().count as u64;
    let whole = value.filter(|value| value.fract() == 0.0 && (1.0..=most as f64).contains(value));
    whole.map(|value| value as u64).ok_or_else(|| format!("must be a whole number from 1 to {most}"))
}

fn assignment(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("it must be like plummer.0.mass=4")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

fn steps(text: &str) -> std::result::Result<u64, String> {
    text.parse().or_else(|_| count(text))
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Physics (these override the input's own settings)", allow_negative_numbers = true)]
pub struct Physics {
    /// Where to compute
    #[arg(long, value_parser = choice::<Backend>(), default_value = "auto")]
    pub backend: Backend,
    /// How to sum the forces
    #[arg(long, value_parser = choice::<Gravity>())]
    pub gravity: Option<Gravity>,
    /// Bound on the tree's median relative force error, 1e-5 to 1e-2 [default: 1e-3]
    #[arg(long, value_name = "E", value_parser = number(check::accuracy))]
    pub accuracy: Option<f64>,
    /// One Plummer softening length for all, such as 0.01 or 10pc [default: each body's own]
    #[arg(long, value_name = "L", value_parser = measure(check::not_negative))]
    softening: Option<Measure>,
    /// How to take a step [default: radau for a few masses, hermite for unsoftened stars, else leapfrog]
    #[arg(long, value_parser = choice::<Integrator>())]
    integrator: Option<Integrator>,
    /// "adaptive" for each body's own step, "shared" for one adaptive step, or one such as 2Myr [default: adaptive]
    #[arg(long)]
    dt: Option<StepChoice>,
    /// What bodies do when they touch [default: none]
    #[arg(long, value_parser = choice::<Collisions>())]
    collisions: Option<Collisions>,
    /// The share of their closing speed that bouncing bodies keep [default: 1]
    #[arg(long, value_name = "E", value_parser = number(check::share))]
    restitution: Option<f64>,
    /// The most fragments that there may be at once [default: 4000]
    #[arg(long, value_name = "N", value_parser = number(check::fragments))]
    fragments: Option<f64>,
    /// Add the first post-Newtonian terms of the heaviest bodies
    #[arg(long)]
    relativity: bool,
    /// Labels an input without units, and converts one that has them
    #[arg(long, value_parser = choice::<Units>())]
    pub units: Option<Units>,
    /// The gravitational constant [default: the units']
    #[arg(long = "G", value_name = "VALUE", value_parser = number(check::not_negative))]
    g: Option<f64>,
    /// Scale a scene's generated populations to this many bodies in all
    #[arg(long, value_name = "N", value_parser = count)]
    pub bodies: Option<u64>,
    /// Seed for a scene's generated populations
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Override a key of the scene, as in plummer.0.mass=4; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Use the adapter whose name contains this
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
}

impl Physics {
    pub fn hardware(&self) -> Hardware {
        Hardware { adapter: self.adapter.clone(), ranks: Ranks::world(), ..self.backend.into() }
    }

    pub fn changes_nothing(&self) -> bool {
        *self == Self { adapter: self.adapter.clone(), ..Self::default() }
    }

    pub fn load(&self, input: &Path) -> Result<State> {
        let (state, notes) = shown(format!("Loading {}", input.display()), || self.load_with_notes(input))?;
        notes.iter().for_each(|note| notice(super::with_flags(note)));
        Ok(state)
    }

    /// For an input that is to be simulated. A large one is loaded while the device opens, since a card's driver is slow to start.
    pub fn load_with_hardware(&self, input: &Path) -> Result<(State, Hardware)> {
        let mut hardware = self.hardware();
        let is_large = self.bodies > Some(MANY_BODIES)
            || io::first_file(input).metadata().is_ok_and(|file| file.len() > MANY_BODIES * Bodies::BYTES_EACH);
        let state = std::thread::scope(|scope| {
            if is_large && self.backend != Backend::Cpu {
                scope.spawn(|| hardware.open_early());
            }
            self.load(input)
        })?;
        Ok((state, hardware))
    }

    /// Under MPI, this rank's share.
    pub fn load_with_notes(&self, input: &Path) -> Result<(State, Vec<String>)> {
        let ranks = Ranks::world();
        let loaded = self.load_among(ranks, input)?;
        match ranks.are_several() && ranks.any(loaded.0.bodies.is_empty())? {
            true => Err(Ranks::refusal(input.display(), "so few bodies", "use fewer ranks")),
            false => Ok(loaded),
        }
    }

    fn load_among(&self, ranks: Ranks, input: &Path) -> Result<(State, Vec<String>)> {
        let (mut state, mut notes) = if Scene::is_named_by(input) {
            self.build(Scene::load(input)?.among(ranks))?
        } else if !ranks.are_several() {
            self.refuse_scene_flags(input.display())?;
            let Loaded { state, mut notes, lacks_units, .. } = io::load(input)?;
            if lacks_units && self.units.is_none() && self.g.is_none() {
                notes.push("it has no units, so G is taken to be 1; `units` names them".to_owned());
            }
            (state, notes)
        } else if let Some(Loaded { mut state, notes, .. }) = io::load_share(input, ranks)? {
            self.refuse_scene_flags(input.display())?;
            // A length that is chosen from a body's neighbours would need those of other ranks.
            let has_lengths =
                state.softening_is_settled || state.settings.softening.is_some() || self.softening.is_some();
            if !ranks.any(has_lengths || state.bodies.are_softened())? {
                let cause = "it has no softening, and several ranks cannot choose the lengths; give `softening`";
                return Err(Error::input(input.display(), cause));
            }
            state.softening_is_settled |= !has_lengths;
            (state, notes)
        } else {
            let (whole, notes) = ranks.is_first().then(|| self.load_among(Ranks::ALONE, input)).transpose()?.unzip();
            return Ok((io::scatter(whole, input, ranks)?, notes.unwrap_or_default()));
        };
        notes.iter_mut().for_each(|note| *note = format!("{}: {note}", input.display()));
        if state.presentation.title.is_empty() {
            state.presentation.title = input.display().to_string();
        }
        notes.extend(self.settle(&mut state)?);
        Ok((state, notes))
    }

    pub fn refuse_scene_flags(&self, input: impl std::fmt::Display) -> Result<()> {
        match self.set.is_empty() {
            true => Ok(()),
            false => Err(Error::input("`set`", format!("{input} is not a scene, and has no keys"))),
        }
    }

    /// Applies the flags, and gives a note if softening lengths had to be chosen.
    pub fn settle(&self, state: &mut State) -> Result<Option<String>> {
        self.apply(state)?;
        Ok(settle_softening(state).then(|| {
            let stars = grouped(MOST_STARS as u64);
            let lengths = super::summary::softening(state);
            format!(
                "The input has no softening and over {stars} massive bodies, so each gets a length from its \
                 surroundings: {lengths}. `softening` sets one for all."
            )
        }))
    }

    fn build(&self, scene: Scene) -> Result<(State, Vec<String>)> {
        let mut scene = self.set.iter().fold(scene, |scene, (key, value)| scene.with_key(key, value)).checked()?;
        // Flags are in the units asked for, and generators work in the scene's own.
        let scales = self.units.and_then(Units::in_si).zip(scene.units().and_then(Units::in_si));
        let stretch = scales.map_or(1.0, |(asked, own)| asked.length / own.length);
        // A scene that takes its units from its files gets a length with a unit only once it is built.
        let softening =
            length("`softening`", self.softening, self.units.or(scene.units()).unwrap_or_default()).unwrap_or(None);
        let g = scales.and(self.units.zip(scene.units())).map_or(1.0, |(asked, own)| own.g() / asked.g());
        scene = scene.with_physics(self.units, self.g.map(|value| value * g), softening.map(|value| value * stretch));
        if let Some(bodies) = self.bodies {
            scene = scene.with_bodies(bodies);
        }
        if let Some(seed) = self.seed {
            scene = scene.with_seed(seed);
        }
        let progress = LazyLock::new(Progress::new);
        scene
            .watched(move |share| progress.show(share, "bringing the included bodies to the scene's date".to_owned()))
            .build_with_notes()
    }

    pub fn apply(&self, state: &mut State) -> Result<()> {
        if let Some(units) = self.units {
            state.set_units(units)?;
        }
        let settings = &mut state.settings;
        self.dt.map_or(Ok(()), |step| step.apply(settings)).map_err(|cause| Error::input("`dt`", cause))?;
        settings.g = self.g.or(settings.g);
        settings.softening =
            length("`softening`", self.softening, settings.units.unwrap_or_default())?.or(settings.softening);
        settings.fragments = self.fragments.map_or(settings.fragments, |count| count as u32);
        settings.relativity |= self.relativity;
        settings.integrator = self.integrator.or(settings.integrator);
        settings.collisions = self.collisions.unwrap_or(settings.collisions);
        settings.restitution = self.restitution.unwrap_or(settings.restitution);
        settings.gravity = self.gravity.unwrap_or(settings.gravity);
        settings.accuracy = self.accuracy.unwrap_or(settings.accuracy);
        Ok(())
    }
}

#[derive(Args, Clone, Default)]
pub struct End {
    /// The time to stop at, such as 10 or 500Myr; an earlier one runs backwards [default: the scene's duration]
    #[arg(long, value_name = "T", conflicts_with = "steps", allow_hyphen_values = true)]
    until: Option<Measure>,
    /// The number of steps to take
    #[arg(long, value_name = "K", value_parser = steps)]
    steps: Option<u64>,
}

impl End {
    /// The end that the flags ask for, if they do. A time also sets the state's direction.
    pub fn asked(&self, state: &mut State) -> Result<Option<Target>> {
        let Some(until) = self.until else {
            return Ok(self.steps.map(Target::Steps));
        };
        let time = until.in_units(Quantity::Time, state.units()).map_err(|cause| Error::input("--until", cause))?;
        if time != state.time {
            state.settings.backwards = time < state.time;
        }
        Ok(Some(Target::Time(time)))
    }

    /// The end that the flags ask for, for snapshots that reach from `start` to `end`.
    pub fn within(&self, [start, end]: [f64; 2], units: Units) -> Result<f64> {
        let until = self
            .until
            .map(|until| until.in_units(Quantity::Time, units))
            .transpose()
            .map_err(|cause| Error::input("--until", cause))?;
        match until.unwrap_or(end) {
            _ if self.steps.is_some() => Err(Error::input("--steps", "saved snapshots have no steps; give --until")),
            time if (time - start) * (time - end) > 0.0 => {
                let [start, end] = [start, end].map(|time| units.show_time(time));
                Err(Error::input("--until", format!("the snapshots reach from {start} to {end}")))
            }
            time => Ok(time),
        }
    }

    pub fn target(&self, state: &mut State) -> Result<Target> {
        let asked = self.asked(state)?;
        let duration = state.presentation.duration.filter(|&end| end >= state.time);
        let missing =
            || Error::input(&state.presentation.title, "it has no duration to run for; give --until or --steps");
        state.settings.backwards &= asked.is_some();
        asked.or(duration.map(Target::Time)).ok_or_else(missing)
    }
}

/// Refuses an output that would replace the input.
pub fn check_distinct(input: &Path, output: &Path) -> Result<()> {
    let included =
        Scene::is_named_by(input).then(|| Scene::load(input).ok()).flatten().map(|scene| scene.included_files());
    let mut inputs = included.into_iter().flatten().chain([input.to_owned()]);
    match inputs.any(|input| same_file::is_same_file(io::first_file(&input), io::first_file(output)).unwrap_or(false)) {
        true => Err(Error::input(output.display(), "this is the input; choose another name for the output")),
        false => Ok(()),
    }
}

/// Writes a state, and says what its format leaves out or changes.
pub fn write(path: &Path, state: &State) -> Result<()> {
    shown(format!("Writing {}", path.display()), || io::write(path, state)).and_then(|()| say_what_is_lost(path, state))
}

pub fn say_what_is_lost(path: &Path, state: &State) -> Result<()> {
    let format = Format::of(path)?;
    let name = path.display();
    let dropped = format.drops(state);
    if !dropped.is_empty() {
        notice(format!("{name} leaves out: {}", dropped.join("; ")));
    }
    match (format, state.units()) {
        (Format::Gadget, Units::Nbody) => {
            notice(format!("{name} is in galactic units, so its speeds are 207.4 times the input's"))
        }
        (_, Units::Nbody)
        | (Format::Snapshot | Format::Packed | Format::Table, _)
        | (Format::Gadget, Units::Galactic) => {}
        (Format::Gadget, _) => notice(format!("{name} is in galactic units")),
        (Format::Tipsy, _) => notice(format!("Its units are in {name}.param; keep the two together")),
    }
    Ok(())
}

/// Keeps other commands from writing `output` while the result is held. Only the first rank holds anything.
pub fn lock(output: &Path) -> Result<Option<Lock>> {
    Ranks::world().is_first().then(|| Lock::on(output, output)).transpose()
}

pub fn check_output(input: &Path, output: &Path) -> Result<()> {
    check_distinct(input, output)?;
    if Ranks::world().are_several() && ![Format::Table, Format::Snapshot].contains(&Format::of(output)?) {
        return Err(Ranks::refusal(output.display(), "this format", "write .hdf5, and then `holmberg convert` it"));
    }
    io::check_output(output)
}
