//! `holmberg render`

use super::input::{End, Physics, check_distinct, count, length, lock, measure, number};
use super::progress::{Progress, announce};
use super::run::waypoint;
use super::signals::Signals;
use super::summary::Summary;
use crate::film::{Framing, OffscreenRenderer, Replay, SIDES, SimulationView, VideoWriter};
use crate::gpu::Gpu;
use crate::io;
use crate::model::{Error, Measure, Result, State, check};
use crate::render::{Colouring, FrameData, Sample, Shot};
use crate::simulation::{Hardware, Simulation, Target};
use glam::UVec2;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const USUAL_FRAMES: u64 = 300;
/// How far the exposure and the colour ramp move in a frame of a film.
const EASING: f64 = 0.08;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Render {
    /// A built-in scene's name, a scene file, a table, a snapshot, or a folder of a run's snapshots
    input: PathBuf,
    /// A .png or .mp4 file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Width and height in pixels, up to 8192 each
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = size)]
    size: UVec2,
    /// Frames in the film, at 30 a second; with a .png, numbered pictures [default: 300 for an .mp4]
    #[arg(long, value_name = "K", value_parser = count)]
    frames: Option<u64>,
    #[command(flatten)]
    end: End,
    /// Leave out the starfield and all lettering
    #[arg(long)]
    bare: bool,
    /// What the colours show
    #[arg(long, alias = "color", value_parser = super::input::choice::<Colouring>(), default_value = "group")]
    colour: Colouring,
    /// Show dark matter
    #[arg(long)]
    dark_matter: bool,
    /// Stops of brightness above the scene's exposure
    #[arg(long, value_name = "STOPS", default_value_t = 0.0, value_parser = number(check::stops))]
    exposure: f64,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    physics: Physics,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Camera (these override the scene's own)")]
struct View {
    /// Stay on the body with this name or id
    #[arg(long, value_name = "BODY")]
    follow: Option<String>,
    /// Distance from what the camera looks at
    #[arg(long, value_name = "L", value_parser = measure(check::positive))]
    distance: Option<Measure>,
    /// Angle about the z axis
    #[arg(long, value_name = "DEGREES", value_parser = number(check::finite))]
    azimuth: Option<f64>,
    /// Angle above the xy plane
    #[arg(long, value_name = "DEGREES", value_parser = number(check::finite))]
    elevation: Option<f64>,
    /// Turn about the z axis by this much over the film
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, value_parser = number(check::finite))]
    turn: f64,
    /// Move this many times closer over the film
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = number(check::positive))]
    zoom: f64,
}

fn size(text: &str) -> std::result::Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| SIDES.contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides
        .map(UVec2::from)
        .ok_or_else(|| format!("must be like 1920x1080, with sides from {} to {}", SIDES.start(), SIDES.end()))
}

/// Where the frames come from.
enum Footage {
    /// With the watch on its energy, unless it takes no step.
    Live(Box<SimulationView>, Option<Box<Summary>>),
    Saved(Box<Replay>),
}

impl Footage {
    fn state(&self) -> &State {
        match self {
            Self::Live(view, _) => view.simulation.last_state(),
            Self::Saved(replay) => &replay.now,
        }
    }

    /// `meanwhile` is called while a simulation is on its way to `stop`.
    fn frame(
        &mut self,
        stop: Target,
        first: &Shot,
        meanwhile: impl Fn(&Simulation) -> Result<()>,
    ) -> Result<(FrameData, Sample)> {
        match self {
            Self::Saved(replay) => replay.present(stop.time(), first.follow.as_slice()),
            Self::Live(view, summary) => loop {
                let arrived = view.advance(stop, Instant::now() + Duration::from_millis(100))?;
                summary.iter_mut().try_for_each(|summary| summary.watch(&mut view.simulation))?;
                if arrived {
                    return view.present(first.follow.as_slice());
                }
                meanwhile(&view.simulation)?;
            },
        }
    }
}

impl Render {
    fn footage(&self, frames: u64) -> Result<(Gpu, Footage, Target)> {
        let open = || Gpu::open(self.physics.adapter.as_deref());
        // A built-in scene keeps its name, even beside a folder of the same.
        if self.input.is_dir() && !crate::scene::built_in_names().iter().any(|name| self.input.as_os_str() == *name) {
            if !self.physics.changes_nothing() {
                return Err(Error::input(
                    self.input.display(),
                    "saved snapshots are drawn as they are; leave out the flags for physics",
                ));
            }
            let gpu = open()?;
            let replay = Replay::open(&self.input, &gpu)?;
            let end = self.end.within([replay.now.time, replay.end], replay.now.units())?;
            return Ok((gpu, Footage::Saved(Box::new(replay)), Target::Time(end)));
        }
        let mut state = self.physics.load(&self.input)?;
        let target = match frames {
            1 => self.end.asked(&mut state)?.unwrap_or(Target::Steps(0)),
            _ => self.end.target(&mut state)?,
        };
        let gpu = open()?;
        let hardware =
            Hardware { device: Some(crate::simulation::TuningFile::of(&gpu).device()), ..self.physics.hardware() };
        let mut view = SimulationView::new(Simulation::new(state, hardware)?, &gpu)?;
        announce(&view.simulation)?;
        let summary = (target != Target::Steps(0))
            .then(|| Summary::begin(&mut view.simulation, Default::default()))
            .transpose()?;
        Ok((gpu, Footage::Live(Box::new(view), summary.map(Box::new)), target))
    }

    pub fn execute(self) -> Result<()> {
        let frames = self.frames.unwrap_or(if io::has_extension(&self.out, "mp4") { USUAL_FRAMES } else { 1 });
        check_distinct(&self.input, &self.out)?;
        io::check_writable(&self.out)?;
        let _lock = lock(&self.out)?;
        let mut video = VideoWriter::open(&self.out, self.size, frames > 1)?;
        let outcome = self.film(&mut video, frames);
        // A film that is cut short keeps the frames that it has.
        if video.frames() > 0 && matches!(outcome, Ok(()) | Err(Error::Interrupted { .. } | Error::Stopped { .. })) {
            if outcome.is_err() {
                super::notice(format!("{} has the first {} of {frames} frames.", self.out.display(), video.frames()));
            }
            video.finish()?;
        }
        outcome
    }

    fn film(&self, video: &mut VideoWriter, frames: u64) -> Result<()> {
        let (gpu, mut footage, target) = self.footage(frames)?;
        let start = footage.state().time;
        let first = self.first_shot(footage.state())?;
        let mut renderer = OffscreenRenderer::new(&gpu, self.size)?;
        let progress = Progress::new();
        let signals = Signals::catch("Stopping after this frame.")?;
        let mut range = None::<[f64; 2]>;
        for frame in 0..frames {
            signals.caught()?;
            let meanwhile = |simulation: &Simulation| {
                progress.follow(simulation, start, target);
                signals.caught()
            };
            let (frame_data, sample) = footage.frame(waypoint(start, target, frame, frames - 1), &first, meanwhile)?;
            let wanted = sample.range(self.colour, self.dark_matter);
            let eased = |range: [f64; 2]| [0, 1].map(|end| range[end] * (wanted[end] / range[end]).powf(EASING));
            let mut shot = Shot { time: sample.time, range: *range.insert(range.map_or(wanted, eased)), ..first };
            let share = if frames > 1 { frame as f64 / (frames - 1) as f64 } else { 1.0 };
            shot.camera.orbit(self.view.turn * share, 0.0);
            shot.camera.zoom(self.view.zoom.powf(share));
            video.add(&renderer.take(&frame_data, &sample, &shot)?)?;
            progress.show(share, format!("frame {} of {frames}", frame + 1));
        }
        Ok(())
    }

    fn first_shot(&self, state: &State) -> Result<Shot> {
        let Self { bare, colour, dark_matter, exposure, view: View { azimuth, elevation, .. }, .. } = *self;
        let follow = self.view.follow.clone();
        let distance = length("--distance", self.view.distance, state.units())?;
        let framing = Framing { follow, distance, azimuth, elevation, bare, colour, dark_matter, exposure };
        Ok(Shot { adapt: EASING as f32, ..framing.shot(state, self.size)? })
    }
}
