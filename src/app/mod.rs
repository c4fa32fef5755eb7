//! The window: the sky, with panels over it. All that it changes goes through a session.

mod artillery;
mod bars;
mod dialogs;
mod editor;
mod feedback;
mod host;
mod input;
mod panels;
mod playback;
mod sky;
mod theme;
mod widgets;

pub use editor::{Editor, Request, Tool};
#[cfg(not(target_family = "wasm"))]
pub use host::window::run;

use crate::games::artillery::Scenario;
use crate::gpu::Gpu;
use crate::model::{Error, Result, State};
use crate::render::{FrameData, Shot};
use crate::sandbox::{Link, Report, SessionEvent, Source};
use crate::simulation::Hardware;
use artillery::Artillery;
use dialogs::{Dialog, Dialogs, Opened};
use input::{actions, pointer};
use sky::viewpoint;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// What the window shows first.
#[expect(dead_code, reason = "a desktop and a page each make only their own kinds")]
pub enum Opening {
    /// A built-in scene, scaled to the adapter.
    Named(PathBuf),
    /// A page's query and fragment.
    Link(String),
    State(Box<State>, Option<Source>),
    Artillery(Scenario, Option<u64>),
}

pub struct App {
    pub editor: Editor,
    pub report: Option<Arc<Report>>,
    gpu: Gpu,
    panels: panels::Panels,
    dialogs: Dialogs,
    artillery: Option<Artillery>,
}

impl App {
    /// `hardware` must hold the device that draws. `folder` keeps unsaved work and scores.
    pub fn new(context: &egui::Context, hardware: Hardware, folder: PathBuf, opening: Opening) -> Result<Self> {
        theme::apply(context);
        let gpu = hardware.device.as_ref().map(|device| device.gpu.clone());
        let gpu = gpu.ok_or_else(|| Error::NoAdapter("the window needs a device to draw with".to_owned()))?;
        let notice = hardware.device.as_ref().and_then(|device| device.notice.clone());
        let waking = context.clone();
        let mut artillery = None;
        let is_asked_for = matches!(opening, Opening::State(..) | Opening::Artillery(..));
        let link = Link::start(&gpu, hardware, folder.clone(), move || waking.request_repaint())?;
        match opening {
            Opening::Named(name) => link.call(move |session| session.open(&name, None)),
            Opening::Link(text) => link.call(move |session| session.open_link(&text, "antennae")),
            Opening::State(state, source) => link.call(|session| session.begin(*state, source)),
            Opening::Artillery(scenario, seed) => artillery = Some(Artillery::new(scenario, seed)),
        }
        let panels = Default::default();
        let mut dialogs = Dialogs::new(folder);
        let mut editor = Editor::new(link);
        // Someone who names a file wants that file. The gallery still lists unsaved work.
        dialogs.open.take_if(|_| is_asked_for);
        dialogs.offer_tuning(&gpu);
        notice.into_iter().for_each(|notice| editor.feedback.say(notice, true));
        Ok(Self { editor, report: None, gpu, panels, dialogs, artillery })
    }

    /// What goes under the panels.
    pub fn picture(&self) -> Option<(&FrameData, Shot)> {
        match &self.artillery {
            Some(game) => game.picture(),
            None => self
                .report
                .as_ref()
                .map(|report| (&report.frame_data, self.editor.view.shot(report, self.editor.style))),
        }
    }

    /// Whether a simulation on the device falls behind the speed that was asked for.
    #[cfg(command_line)]
    fn is_lagging(&self) -> bool {
        self.editor.playback.is_lagging() && self.report.as_ref().is_some_and(|report| report.on_gpu)
    }

    /// Lays out one frame.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let now = ui.input(|input| input.time);
        let elapsed = now - std::mem::replace(&mut self.editor.feedback.now, now);
        self.editor.gestures.keep_up(ui);
        self.handle_events();
        self.editor.view.fit(ui.ctx());
        theme::fit(ui);
        self.editor
            .requests
            .extend(ui.input_mut(|input| input.consume_shortcut(&actions::QUIT)).then_some(Request::Quit));
        let editor = &mut self.editor;
        let has_keys = self.dialogs.open.is_none();
        match (&mut self.artillery, self.report.clone()) {
            (Some(game), _) => game.ui(editor, ui, &self.gpu, has_keys, elapsed),
            (None, Some(report)) => {
                has_keys.then(|| editor.shortcuts(ui, &report));
                bars::bars(editor, ui, &report);
                self.panels.ui(editor, ui, &report);
                pointer::sky(editor, ui, &report);
                editor.keep_up_with_impact(&report, elapsed);
                self.keep_time(ui, &report, elapsed);
            }
            (None, None) => drop(ui.centered_and_justified(|ui| ui.label("Preparing…"))),
        }
        if let Some(dialog) = self.editor.wanted_dialog.take() {
            self.dialogs.show(dialog, self.report.as_ref().map_or("", |report| &report.presentation.title));
        }
        match self.dialogs.ui(&mut self.editor, ui.ctx(), &self.gpu) {
            Some(Opened::Scene) => self.artillery = None,
            Some(Opened::Artillery) => self.artillery = Some(Artillery::new(Default::default(), None)),
            None => {}
        }
        self.editor.feedback.show_toasts(ui.ctx());
    }

    fn handle_events(&mut self) {
        for event in self.editor.link.events.try_iter().collect::<Vec<SessionEvent>>() {
            let editor = &mut self.editor;
            match event {
                SessionEvent::Report(report) => self.take_report(Arc::from(report)),
                SessionEvent::Collisions(collisions) => {
                    if let Some((survivor, report)) = editor.view.successor(&collisions).zip(self.report.as_ref()) {
                        editor.follow(viewpoint::Follow::Body(survivor), report);
                    }
                    editor.feedback.notice_collisions(
                        &collisions,
                        editor.view.camera.view_height(),
                        editor.playback.speed,
                    );
                }
                SessionEvent::Shared(fragment) => editor.requests.push(Request::Share(fragment)),
                SessionEvent::Said(text) => editor.feedback.say(text, false),
                SessionEvent::Refused(text) => {
                    if self.report.is_none() && self.artillery.is_none() {
                        editor.wanted_dialog = Some(Dialog::Gallery);
                    }
                    editor.feedback.say(text, true);
                }
                SessionEvent::Halted(text) => {
                    editor.playback.playing = false;
                    editor.feedback.say(format!("{text}. Undo or Reset goes back."), true);
                }
            }
        }
    }

    fn take_report(&mut self, report: Arc<Report>) {
        match self.report.replace(report.clone()).filter(|earlier| earlier.opened == report.opened) {
            Some(earlier) if earlier.restored != report.restored => {
                self.editor.tools.impact = None;
                if self.editor.view.followed().is_some_and(|id| report.sample.body(id).is_none()) {
                    self.editor.view.begin(&report);
                }
            }
            Some(earlier) => self
                .editor
                .playback
                .count_time(report.settings.direction() * (report.sample.time - earlier.sample.time)),
            None => self.editor.begin(&report),
        }
        self.editor.view.keep_up(&report);
    }

    /// Time stands still while a body is held, and while the benchmark needs the device.
    fn keep_time(&mut self, ui: &egui::Ui, report: &Report, elapsed: f64) {
        let editor = &mut self.editor;
        editor.playback.count_frame(editor.feedback.now);
        let held = editor.tools.drag.as_ref().is_some_and(pointer::Drag::holds_time) || self.dialogs.is_benchmarking();
        if editor.playback.playing
            && !held
            && !report.pilot_has_won
            && report.challenge.as_ref().is_none_or(|challenge| challenge.ending.is_none())
        {
            let speed = editor.playback.speed;
            let shot = editor.view.shot(report, editor.style);
            let controls = editor.controls(ui, report);
            editor.playback.stick = controls.stick;
            editor.link.call(move |session| {
                session.controls = controls;
                session.recorder.aim(shot);
                session.play(elapsed.min(0.25), speed);
                Ok(())
            });
            ui.ctx().request_repaint();
        } else if editor.link.is_occupied() {
            ui.ctx().request_repaint_after(Duration::from_millis(200));
        }
    }
}
