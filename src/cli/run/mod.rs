//! `holmberg run`

mod background;
mod checkpoints;
mod outputs;
mod receipt;
mod record;
mod series;
mod shell;
mod tracks;

use super::input::{End, INPUT_HELP, Physics, check_distinct, check_output, number};
use super::notice;
use super::progress::{Moment, Progress, announce};
use super::signals::Signals;
use super::stages::{StageSeconds, shown, timed};
use super::summary::{Report, Summary};
use crate::io::{self, Lock, Mark};
use crate::model::{Error, Measure, Quantity, Result, State, check};
use crate::ranks::Ranks;
use crate::simulation::{Simulation, Target, lineage};
use checkpoints::Checkpoints;
use outputs::{Outputs, check_span};
use receipt::Receipt;
use record::Record;
use series::{Found, Series};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The steps pause this often, for the progress bar and for signals.
const LOOK_UP_INTERVAL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Run {
    #[arg(help = INPUT_HELP)]
    input: PathBuf,
    #[command(flatten)]
    end: End,
    /// Save the end state as .csv, .hdf5, .tipsy or .gadget
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the conserved totals at 100 even intervals, as CSV
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Write the time, ids, place and speed of each merger, as CSV
    #[arg(long, value_name = "FILE")]
    mergers: Option<PathBuf>,
    /// Write the state and orbit of the body with this name or id; may be repeated
    #[arg(long, value_name = "BODY", requires_all = ["track_every", "track_out"])]
    track: Vec<String>,
    /// The body that tracked orbits are about [default: the heavier one with the smallest Hill sphere that holds each]
    #[arg(long, value_name = "BODY", requires = "track")]
    track_around: Option<String>,
    /// The time between the rows of the tracks
    #[arg(long, value_name = "DT", requires = "track")]
    track_every: Option<Measure>,
    /// The CSV file for the tracks
    #[arg(long, value_name = "FILE", requires = "track")]
    track_out: Option<PathBuf>,
    /// Save a snapshot at the start and at each multiple of this time
    #[arg(long, value_name = "DT", requires = "snapshots")]
    every: Option<Measure>,
    /// The folder for the snapshots
    #[arg(long, value_name = "DIR", requires = "every")]
    snapshots: Option<PathBuf>,
    /// Delete the snapshots that are in that folder already
    #[arg(long, requires = "snapshots")]
    overwrite: bool,
    /// Go on from whatever this same command left, or do nothing if it finished
    #[arg(long)]
    resume: bool,
    /// Minutes between the checkpoints that guard against a crash; 0 saves none
    #[arg(long, value_name = "M", default_value_t = 5.0, value_parser = number(check::not_negative))]
    checkpoint_minutes: f64,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    physics: Physics,
}

/// A folder that this run made. It is taken away again if the run leaves it empty.
struct NewFolder<'a>(&'a Path);

impl Drop for NewFolder<'_> {
    fn drop(&mut self) {
        std::fs::remove_dir(self.0).ok();
    }
}

fn interval(flag: &str, written: Option<Measure>, state: &State) -> Result<Option<f64>> {
    let convert = |span: Measure| span.in_units(Quantity::Time, state.units()).and_then(check::positive);
    written.map(convert).transpose().map_err(|cause| Error::input(flag, cause))
}

impl Run {
    /// `words` are the program's arguments.
    pub fn execute(self, words: &[OsString]) -> Result<()> {
        let ranks = Ranks::world();
        let _folder = ranks.is_first().then(|| self.make_folder()).transpose()?;
        ranks.first(|| self.check_outputs())?;
        let _locks = ranks.is_first().then(|| self.lock_outputs()).transpose()?;
        ranks.barrier()?;
        let mut stages = StageSeconds::default();
        let (mut state, hardware) = timed(&mut stages.load, || self.physics.load_with_hardware(&self.input))?;
        let target = self.end.target(&mut state)?;
        let every = interval("--every", self.every, &state)?;
        let tracks = interval("--track-every", self.track_every, &state)?
            .map(|every| tracks::Tracks::new(&self.track, self.track_around.as_deref(), every, &state))
            .transpose()?;
        let series =
            every.zip(self.snapshots.as_deref()).map(|(every, folder)| Series::new(folder, every, &state, target));
        let series = series.transpose()?;
        if target.time().is_finite() {
            check_span(series.as_ref(), tracks.as_ref(), (target.time() - state.time).abs())?;
        }
        let mut fresh = Record::new(&state, target, &(every, &tracks, self.journals().map(|path| path.is_some())))?;
        // Rows in other units would not go with those that are there.
        if self.physics.units.is_none() || lineage(&state).is_some() {
            fresh = ranks.first(|| Ok(fresh.follow_on(&state, self.journals(), tracks.as_ref())))?;
        }
        let receipt = Receipt::new(self.files().map(|(_, path)| path), self.snapshots.as_deref());
        if let Some(report) = ranks.first(|| Ok(receipt.report(&fresh).filter(|_| self.resume)))? {
            notice("This run has finished already.");
            return super::print(report.show(self.json));
        }
        let mut checkpoints = Checkpoints::new(
            &fresh,
            self.files().map(|(_, path)| path).chain(self.snapshots.as_deref()),
            self.checkpoint_minutes,
        );
        let (state, record, obsolete) =
            timed(&mut stages.load, || self.starting_point(state, fresh, series.as_ref(), &mut checkpoints, &receipt))?;
        let start = || shown("Finding the first forces", || Simulation::new(state, hardware));
        let mut simulation = timed(&mut stages.start, start)?;
        // Until now there was nothing to save, and a signal ended the process at once.
        let signals = Signals::catch("Stopping, and saving the run.")?;
        simulation.count_steps_from(record.tally.steps);
        if target.time().is_infinite() {
            let steps_left = target.steps().saturating_sub(simulation.steps());
            check_span(series.as_ref(), tracks.as_ref(), steps_left as f64 * simulation.dt())?;
        }
        announce(&simulation)?;
        let summary = timed(&mut stages.start, || Summary::begin(&mut simulation, record.tally))?;
        // Every check has passed, and only now is anything deleted.
        ranks.first(|| {
            self.files().for_each(|(_, path)| io::remove_drafts(path));
            obsolete.iter().rev().try_for_each(|path| io::remove(path))?;
            receipt.write(&record, None)
        })?;
        let command = shell::resuming(words);
        if self.files().next().is_some() || series.is_some() {
            checkpoints.announce(&command).into_iter().for_each(notice);
        }
        let mut outputs = Outputs::open(&self, series, tracks, record, summary)?;
        let outcome = ranks.attempt(|| {
            simulate(&mut simulation, &mut outputs, (&mut checkpoints, &command), &signals, &mut stages)?;
            self.conclude(&mut simulation, &mut outputs, stages)
        })?;
        if let Err(error @ (Error::Interrupted { .. } | Error::File { .. } | Error::Stopped { .. })) = &outcome {
            save_unfinished(&mut simulation, &mut outputs, (&mut checkpoints, &command), error)?;
        }
        // After any other error, a snapshot that is being written is still finished.
        let written = outputs.wait_for_snapshot();
        let report = outcome?;
        written?;
        if ranks.is_first() {
            match self.resume {
                true => receipt.write(&outputs.record, Some(&report))?,
                false => receipt.remove(),
            }
            checkpoints.remove();
        }
        super::print(report.show(self.json))
    }

    /// The state and the record to go on from, and the snapshots to delete first.
    fn starting_point(
        &self,
        input: State,
        mut fresh: Record,
        series: Option<&Series>,
        checkpoints: &mut Checkpoints,
        receipt: &Receipt,
    ) -> Result<(State, Record, Vec<PathBuf>)> {
        let mut furthest = None;
        let ranks = Ranks::world();
        let is_usable = |state: &State, record: &Record| {
            record.leads_to(&fresh.plan, state, self.log.is_some())
                && self
                    .journals()
                    .into_iter()
                    .zip(record.marks)
                    .all(|(path, mark)| path.is_none_or(|path| mark.holds(path)))
                && series.is_none_or(|series| series.has_all(record.snapshots))
        };
        let mut snapshots = fresh.snapshots;
        match series.map(|series| series.look(self, &input, &fresh.plan)).transpose()? {
            Some(Found::Obsolete(paths)) => return Ok((input, fresh, paths)),
            Some(Found::Own(saved)) => {
                let (state, record) = *saved;
                snapshots = record.snapshots.start_over();
                furthest = ranks.first(|| Ok(is_usable(&state, &record)))?.then_some((state, record));
            }
            Some(Found::Earlier(place)) => snapshots = place,
            Some(Found::Nothing) | None => {}
        }
        for path in ranks.first(|| Ok(checkpoints.existing()))? {
            if !self.resume {
                notice(format!(
                    "An earlier start of this run left {}. With --resume it would go on from there.",
                    path.display()
                ));
                continue;
            }
            let saved = ranks.attempt(|| io::read_snapshot(&path, ranks))?;
            let saved = saved.inspect_err(|error| notice(format!("{error}; it is passed over"))).ok();
            let saved = saved.and_then(|state| Record::within(&state).map(|record| (state, record)));
            let is_usable =
                ranks.first(|| Ok(saved.as_ref().is_some_and(|(state, record)| is_usable(state, record))))?;
            if let Some((state, record)) = saved.filter(|_| is_usable) {
                checkpoints.adopt(path);
                if furthest.as_ref().is_none_or(|(_, known)| record.tally.steps > known.tally.steps) {
                    furthest = Some((state, record));
                }
            }
        }
        fresh.snapshots = snapshots;
        Ok(match furthest {
            Some((state, record)) => {
                notice(format!("Going on from t = {}.", state.units().show_time(state.time)));
                (state, Record { plan: fresh.plan, ..record }, Vec::new())
            }
            None => {
                ranks.first(|| self.check_fresh_start(&input, &fresh, receipt))?;
                (input, fresh, Vec::new())
            }
        })
    }

    /// `--resume` has found nothing to go on from. It must not then cut short what another run has written.
    fn check_fresh_start(&self, input: &State, fresh: &Record, receipt: &Receipt) -> Result<()> {
        let has_content =
            |path: &&Path| io::first_file(path).metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        let writer = receipt.plan();
        let saver = Record::saved_with(input).map(|record| record.plan.identity);
        if !self.resume || self.overwrite || writer.is_some_and(|writer| Some(writer.identity) == saver) {
            return Ok(());
        }
        let journals = self.journals().into_iter().zip(fresh.marks);
        let mut restarted = journals.filter_map(|(path, mark)| path.filter(|_| mark == Mark::default()));
        let at_stake = match writer {
            Some(writer) if fresh.plan.covers(&writer) => None,
            Some(_) => self.files().map(|(_, path)| path).find(has_content),
            None => restarted.find(has_content),
        };
        if let Some(path) = at_stake {
            let cause = "it is from another run, or the scene, the flags or the end have changed since; \
                         change them back, name other outputs, or leave out --resume to replace it";
            return Err(Error::input(path.display(), cause));
        }
        if writer.is_some() || self.out.as_deref().is_some_and(|out| has_content(&out)) {
            notice(
                "Nothing is saved of a run with this scene, these flags and this end, so it starts from the beginning.",
            );
        }
        Ok(())
    }

    /// Sums the run up, and saves its end.
    fn conclude(&self, simulation: &mut Simulation, outputs: &mut Outputs, mut stages: StageSeconds) -> Result<Report> {
        let report =
            timed(&mut stages.summary, || shown("Checking the forces", || outputs.summary.finish(simulation)))?;
        timed(&mut stages.outputs, || shown("Writing the last snapshot", || outputs.wait_for_snapshot()))?;
        if let Some(path) = &self.out {
            timed(&mut stages.save, || {
                shown(format!("Writing {}", path.display()), || outputs.save(simulation, path))
            })?;
            super::input::say_what_is_lost(path, simulation.last_state())?;
        }
        outputs.finish(simulation).map(|()| report.with_stages(stages))
    }

    /// Each output file with its flag.
    fn files(&self) -> impl Iterator<Item = (&'static str, &Path)> + Clone {
        [("--out", &self.out), ("--log", &self.log), ("--track-out", &self.track_out), ("--mergers", &self.mergers)]
            .into_iter()
            .filter_map(|(flag, path)| Some((flag, path.as_deref()?)))
    }

    /// The files that grow as the run goes.
    fn journals(&self) -> [Option<&Path>; 3] {
        [&self.log, &self.track_out, &self.mergers].map(Option::as_deref)
    }

    /// The other outputs may be inside it.
    fn make_folder(&self) -> Result<Option<NewFolder<'_>>> {
        let make = |folder| std::fs::create_dir_all(folder).map(|()| NewFolder(folder)).map_err(Error::file(folder));
        self.snapshots.as_deref().filter(|folder| !folder.is_dir()).map(make).transpose()
    }

    fn check_outputs(&self) -> Result<()> {
        let followed = self.files().find(|(flag, _)| ["--track-out", "--mergers"].contains(flag));
        if let Some((flag, _)) = followed.filter(|_| Ranks::world().are_several()) {
            return Err(Ranks::refusal(flag, "this output", "save snapshots instead"));
        }
        self.out.iter().try_for_each(|out| check_output(&self.input, out))?;
        for (index, (flag, path)) in self.files().enumerate() {
            let is_same = |other: &Path| {
                io::behind_links(other) == io::behind_links(path)
                    || same_file::is_same_file(other, path).unwrap_or(false)
            };
            if let Some((other, _)) = self.files().take(index).find(|(_, other)| is_same(other)) {
                return Err(Error::input(flag, format!("it names the same file as {other}")));
            }
            check_distinct(&self.input, path)?;
            if !is_device(path) {
                io::check_writable(path)?;
            }
        }
        Ok(())
    }

    fn lock_outputs(&self) -> Result<Vec<Lock>> {
        let files = self.files().filter(|(_, path)| !is_device(path)).map(|(_, path)| Lock::on(path, path));
        files.chain(self.snapshots.iter().map(|folder| Lock::on(&folder.join("snapshots"), folder))).collect()
    }
}

/// Steps to the end, with the outputs and checkpoints on the way. `command` is the one that resumes the run.
fn simulate(
    simulation: &mut Simulation,
    outputs: &mut Outputs,
    (checkpoints, command): (&mut Checkpoints, &str),
    signals: &Signals,
    stages: &mut StageSeconds,
) -> Result<()> {
    let start = outputs.record.plan.start;
    let target = outputs.record.plan.target();
    let progress = Progress::new();
    loop {
        if !simulation.has_reached(target) {
            outputs.check_size(simulation)?;
        }
        let stop = outputs.next_stop(simulation);
        if timed(&mut stages.steps, || simulation.advance(stop, Instant::now() + LOOK_UP_INTERVAL))? {
            timed(&mut stages.outputs, || outputs.write_due(simulation))?;
            if simulation.has_reached(target) {
                return Ok(());
            }
        }
        progress.follow(simulation, start, target);
        timed(&mut stages.outputs, || {
            outputs.write_mergers(simulation, None)?;
            outputs.check_snapshot()?;
            signals.caught()?;
            let is_due = checkpoints.is_due()?;
            outputs.summary.watch(simulation)?;
            if is_due { save_checkpoint(simulation, outputs, (checkpoints, command)) } else { Ok(()) }
        })?;
    }
}

/// The run goes on if it cannot be written.
fn save_checkpoint(
    simulation: &mut Simulation,
    outputs: &mut Outputs,
    (checkpoints, command): (&mut Checkpoints, &str),
) -> Result<()> {
    checkpoints.announce(command).into_iter().for_each(notice);
    outputs.wait_for_snapshot()?;
    let state = outputs.resumable(simulation)?;
    if let Err(error) = Ranks::world().attempt(|| shown("Writing a checkpoint", || checkpoints.save(state)))? {
        notice(format!("no checkpoint was saved: {error}"));
    }
    Ok(())
}

/// Saves a run that `error` has ended, and says how to go on.
fn save_unfinished(
    simulation: &mut Simulation,
    outputs: &mut Outputs,
    (checkpoints, command): (&mut Checkpoints, &str),
    error: &Error,
) -> Result<()> {
    let plan = outputs.record.plan;
    let save = || {
        let state = outputs.resumable(simulation)?;
        let steps = Record::saved_with(state).map_or(0, |record| record.tally.steps);
        let moment = Moment { time: state.time, steps, units: state.units() };
        checkpoints.save(state).map(|path| (path, moment))
    };
    match (Ranks::world().attempt(|| shown("Writing a checkpoint", save))?, error) {
        (Ok((path, _)), Error::Stopped { .. }) => {
            notice(format!("The state is saved in {}, to run with other flags.", path.display()))
        }
        (Ok((path, moment)), _) => notice(format!(
            "The run has come {:.0}% of the way, to {moment}, and is saved in {}. To go on:\n  {command}",
            (100.0 * moment.share_done(plan.start, plan.target())).floor(),
            path.display()
        )),
        (Err(Error::Stopped { .. }), _) => {}
        (Err(error), _) => notice(format!("the run could not be saved: {error}")),
    }
    Ok(())
}

/// Such as a terminal or a pipe, which a log may go to.
fn is_device(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// The end of the `part`-th of `parts` equal parts of a run.
pub fn waypoint(start: f64, target: Target, part: u64, parts: u64) -> Target {
    match target {
        Target::Time(end) if part < parts => Target::Time(start + (end - start) * (part as f64 / parts as f64)),
        Target::Steps(steps) if part < parts => {
            Target::Steps((u128::from(steps) * u128::from(part) / u128::from(parts)) as u64)
        }
        _ => target,
    }
}
