//! The window: the sky, with panels over it. All that it changes goes through a session.

mod actions;
mod artillery;
mod bars;
mod dialogs;
mod feedback;
mod overlay;
mod panels;
mod pointer;
mod theme;
mod viewpoint;
mod window;

pub use window::run;

use crate::audio::Speaker;
use crate::games::artillery::Scenario;
use crate::model::{Collision, Result, State};
use crate::render::{FrameData, Shot, Style};
use crate::sandbox::{Kind, Link, OrbitPlan, Recipe, Report, SessionEvent, Source};
use crate::simulation::Hardware;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use viewpoint::Viewpoint;

/// What the window shows first.
pub enum Opening {
    /// A built-in scene, scaled to the adapter.
    Named(PathBuf),
    State(Box<State>, Option<Source>),
    Artillery(Scenario, Option<u64>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Changes no body.
    View,
    Move,
    Launch,
    Add,
}

/// Frames and simulated time in each real second, smoothed.
#[derive(Default)]
struct Rates {
    frames: f64,
    speed: f64,
    since: f64,
    counted: (f64, f64),
}

pub struct App {
    pub link: Link,
    pub report: Option<Arc<Report>>,
    pub view: Viewpoint,
    pub tool: Tool,
    pub playing: bool,
    /// Simulated time for each second.
    pub speed: f64,
    hardware: Hardware,
    folder: PathBuf,
    style: Style,
    recipe: Recipe,
    orbit_plan: OrbitPlan,
    drag: Option<pointer::Drag>,
    /// Numbers each gesture, so that all it changes is undone together.
    gesture: u64,
    /// The widget with the keyboard, and when the wheel last turned.
    last_input: (Option<egui::Id>, f64),
    panels: panels::Panels,
    dialogs: dialogs::Dialogs,
    artillery: Option<artillery::Artillery>,
    /// Each with the second at which it began.
    flashes: Vec<(Collision, f64)>,
    toasts: Vec<feedback::Toast>,
    speaker: Speaker,
    volume: f32,
    muted: bool,
    rates: Rates,
    /// In seconds.
    now: f64,
}

impl App {
    /// `hardware` must hold the device that draws. `folder` keeps unsaved work and scores.
    pub fn new(context: &egui::Context, hardware: Hardware, folder: PathBuf, opening: Opening) -> Result<Self> {
        theme::apply(context);
        let waking = context.clone();
        let mut app = Self {
            link: Link::start(hardware.clone(), folder.clone(), move || waking.request_repaint())?,
            report: None,
            view: Viewpoint::default(),
            tool: Tool::View,
            playing: false,
            speed: 1.0,
            dialogs: dialogs::Dialogs::new(&folder),
            hardware,
            folder,
            style: Style::default(),
            recipe: Recipe::new(Kind::Planet),
            orbit_plan: OrbitPlan::default(),
            drag: None,
            gesture: 0,
            last_input: (None, 0.0),
            panels: panels::Panels::default(),
            artillery: None,
            flashes: Vec::new(),
            toasts: Vec::new(),
            speaker: Speaker::default(),
            volume: 0.6,
            muted: false,
            rates: Rates::default(),
            now: 0.0,
        };
        match opening {
            Opening::Named(name) => app.link.call(move |session| session.open(&name, None)),
            Opening::State(state, source) => app.link.call(|session| session.begin(*state, source)),
            Opening::Artillery(scenario, seed) => app.artillery = Some(artillery::Artillery::new(scenario, seed)),
        }
        Ok(app)
    }

    /// What goes under the panels.
    pub fn picture(&self) -> Option<(&FrameData, Shot)> {
        match &self.artillery {
            Some(game) => game.picture(),
            None => self.report.as_ref().map(|report| (&report.frame_data, self.view.shot(report, self.style))),
        }
    }

    fn is_lagging(&self) -> bool {
        self.playing && self.rates.speed < 0.8 * self.speed && self.report.as_ref().is_some_and(|report| report.on_gpu)
    }

    /// Lays out one frame.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let elapsed = ui.input(|input| input.time) - self.now;
        self.now += elapsed;
        self.count_gestures(ui);
        self.handle_events();
        self.view.fit(ui.ctx());
        match self.report.clone() {
            _ if self.artillery.is_some() => self.play_artillery(ui, elapsed),
            Some(report) => {
                self.shortcuts(ui, &report);
                self.bars(ui, &report);
                self.panels(ui, &report);
                self.sky(ui, &report);
                self.keep_time(ui, &report, elapsed);
            }
            None => drop(ui.centered_and_justified(|ui| ui.label("Preparing…"))),
        }
        self.dialogs(ui.ctx());
        self.show_toasts(ui.ctx());
    }

    /// A gesture lasts while a button is held, a field has the keyboard, or the wheel keeps turning.
    fn count_gestures(&mut self, ui: &egui::Ui) {
        let (focus, typing) = (ui.memory(|memory| memory.focused()), ui.ctx().text_edit_focused());
        let (pressed, held, turning) = ui.input(|input| {
            (
                input.pointer.any_pressed(),
                input.pointer.any_down(),
                input.zoom_delta() != 1.0 || input.smooth_scroll_delta.y != 0.0,
            )
        });
        let commands =
            |event: &egui::Event| matches!(event, egui::Event::Key { .. } | egui::Event::AccessKitActionRequest(_));
        let pressed = pressed || (!typing && ui.input(|input| input.events.iter().any(commands)));
        let (focused, turned) = self.last_input;
        self.gesture += u64::from(pressed || focus != focused || !(held || typing || self.now - turned < 0.3));
        self.last_input = (focus, if turning { self.now } else { turned });
    }

    fn handle_events(&mut self) {
        for events in self.link.events.try_iter().collect::<Vec<SessionEvent>>() {
            match events {
                SessionEvent::Report(report) => self.take_report(Arc::from(report)),
                SessionEvent::Collisions(collisions) => self.notice_collisions(&collisions),
                SessionEvent::Said(text) => self.say(text, false),
                SessionEvent::Refused(text) => {
                    if self.report.is_none() && self.artillery.is_none() {
                        self.dialogs.show(dialogs::Dialog::Gallery, &self.folder, "");
                    }
                    self.say(text, true);
                }
                SessionEvent::Halted(text) => {
                    self.playing = false;
                    self.say(format!("{text}. Undo or Reset goes back."), true);
                }
            }
        }
    }

    fn take_report(&mut self, report: Arc<Report>) {
        let earlier = self.report.replace(report.clone());
        if earlier.as_ref().map_or(0, |earlier| earlier.opened) != report.opened {
            self.view.begin(&report);
            self.style.starfield = report.world.obstacles.is_empty();
            let builds = report.count == 0 || report.challenge.is_some();
            self.tool = if builds { Tool::Add } else { Tool::View };
            let first =
                if report.settings.units == Some(crate::model::Units::Galactic) { Kind::Galaxy } else { Kind::Star };
            self.recipe = Recipe::new(if report.count == 0 { first } else { Kind::Planet });
            (self.speed, self.playing, self.orbit_plan) = (report.usual_speed, report.count > 0, OrbitPlan::default());
            self.flashes.clear();
        } else if let Some(earlier) = earlier {
            self.rates.counted.1 += (report.sample.time - earlier.sample.time).max(0.0);
        }
        self.view.keep_up(&report);
    }

    /// Time stands still while a body is held, and while the benchmark needs the device.
    fn keep_time(&mut self, ui: &egui::Ui, report: &Report, elapsed: f64) {
        let rates = &mut self.rates;
        rates.counted.0 += 1.0;
        let span = self.now - rates.since;
        if span > 0.5 && (rates.counted.1 > 0.0 || span > 4.0 || !self.playing) {
            (rates.frames, rates.speed) = (rates.counted.0 / span, rates.counted.1 / span);
            (rates.since, rates.counted) = (self.now, (0.0, 0.0));
        }
        let held = self.drag.as_ref().is_some_and(pointer::Drag::holds_time) || self.dialogs.is_benchmarking();
        if self.playing && !held && report.challenge.as_ref().is_none_or(|challenge| challenge.ending.is_none()) {
            let (speed, shot, controls) = (self.speed, self.view.shot(report, self.style), self.controls(ui, report));
            self.link.call(move |session| {
                session.controls = controls;
                session.aim_recording(shot);
                session.play(elapsed.min(0.25), speed);
                Ok(())
            });
            ui.ctx().request_repaint();
        } else if self.link.is_occupied() {
            ui.ctx().request_repaint_after(Duration::from_millis(200));
        }
    }
}
