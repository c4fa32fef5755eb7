//! Everything that a key does. Each action also has a button, whose tip names the key.

use crate::app::dialogs::Dialog;
use crate::app::sky::viewpoint::Follow;
use crate::app::{Editor, Request, Tool};
use crate::games::Controls;
use crate::platform;
use crate::sandbox::{Report, Session, unused_name};
use egui::{Button, Key, KeyboardShortcut, Modifiers, Response, Ui};
use glam::DVec2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Use(Tool),
    Play,
    Step,
    Reset,
    Undo,
    Redo,
    Orbit,
    Duplicate,
    Delete,
    Deselect,
    Follow,
    Centre,
    FrameAll,
    ZoomIn,
    ZoomOut,
    Gallery,
    Open,
    Save,
    SaveAs,
    Help,
    Quit,
    Screenshot,
    Record,
    Panel,
    Mute,
}

const fn key(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn command(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

/// It works everywhere, also in dialogs and games.
pub const QUIT: KeyboardShortcut = command(Key::Q);

/// An action's first key, as this system writes it.
pub fn key_of(context: &egui::Context, action: Action) -> String {
    KEYS.iter()
        .find(|(own, _)| *own == action)
        .map(|(_, shortcut)| context.format_shortcut(shortcut))
        .unwrap_or_default()
}

/// A shortcut with more modifiers comes before one with fewer. An action's first key is the one shown.
const KEYS: [(Action, KeyboardShortcut); 31] = [
    (Action::SaveAs, KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::S)),
    (Action::Quit, QUIT),
    (Action::Help, key(Key::F1)),
    (Action::Redo, KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z)),
    (Action::Redo, command(Key::Y)),
    (Action::Undo, command(Key::Z)),
    (Action::Duplicate, command(Key::D)),
    (Action::Open, command(Key::O)),
    (Action::Save, command(Key::S)),
    (Action::Use(Tool::View), key(Key::V)),
    (Action::Use(Tool::Move), key(Key::E)),
    (Action::Use(Tool::Launch), key(Key::L)),
    (Action::Use(Tool::Add), key(Key::Plus)),
    (Action::Use(Tool::Add), key(Key::Equals)),
    (Action::Play, key(Key::Space)),
    (Action::Step, key(Key::Period)),
    (Action::Reset, key(Key::R)),
    (Action::Orbit, key(Key::O)),
    (Action::Delete, key(Key::Delete)),
    (Action::Delete, key(Key::Backspace)),
    (Action::Deselect, key(Key::Escape)),
    (Action::Follow, key(Key::F)),
    (Action::Centre, key(Key::C)),
    (Action::FrameAll, key(Key::H)),
    (Action::ZoomIn, key(Key::ArrowUp)),
    (Action::ZoomOut, key(Key::ArrowDown)),
    (Action::Gallery, key(Key::G)),
    (Action::Screenshot, key(Key::P)),
    (Action::Record, key(Key::K)),
    (Action::Panel, key(Key::I)),
    (Action::Mute, key(Key::M)),
];

impl Editor {
    pub(in crate::app) fn shortcuts(&mut self, ui: &Ui, report: &Report) {
        if ui.ctx().text_edit_focused() || egui::Popup::is_any_open(ui.ctx()) {
            return;
        }
        for (action, shortcut) in KEYS {
            let steers = report.presentation.pilot.is_some() && matches!(action, Action::ZoomIn | Action::ZoomOut);
            if !steers && ui.input_mut(|input| input.consume_shortcut(&shortcut)) && self.can(action, report) {
                self.act(action, report, ui.ctx().pointer_hover_pos());
            }
        }
    }

    /// The pilot's keys, with the buttons that stand for them.
    pub(in crate::app) fn controls(&self, ui: &Ui, report: &Report) -> Controls {
        // A tap can begin and end between two frames.
        let is_held = |key: Key| ui.input(|input| input.key_down(key) || input.key_pressed(key));
        let held = |keys: [Key; 2]| f64::from(keys.into_iter().any(is_held));
        let keys = DVec2::new(
            held([Key::ArrowRight, Key::D]) - held([Key::ArrowLeft, Key::A]),
            held([Key::ArrowUp, Key::W]) - held([Key::ArrowDown, Key::S]),
        );
        let steers = report.presentation.pilot.is_some() && !ui.ctx().egui_wants_keyboard_input();
        Controls { stick: (keys * f64::from(steers) + self.playback.pad).clamp(-DVec2::ONE, DVec2::ONE) }
    }

    pub(in crate::app) fn button(&mut self, ui: &mut Ui, report: &Report, action: Action, label: &str) -> Response {
        let is_on = match action {
            Action::Use(tool) => self.tools.tool == tool,
            Action::Follow => self.view.followed().is_some(),
            Action::Centre => self.view.follow == Follow::CentreOfMass,
            Action::Record => report.recording,
            Action::Panel => self.info.is_open,
            Action::Mute => self.feedback.muted,
            _ => false,
        };
        let response = ui.add_enabled(self.can(action, report), Button::new(label).selected(is_on));
        if response.clicked() {
            self.act(action, report, None);
        }
        response.on_hover_text(format!("Key: {}", key_of(ui.ctx(), action)))
    }

    fn can(&self, action: Action, report: &Report) -> bool {
        // In the challenge, a throw is the only way to set a body's motion.
        let edits = self.tools.tool != Tool::View && report.challenge.is_none();
        match action {
            Action::Use(Tool::Move | Tool::Launch) => report.challenge.is_none(),
            Action::Record | Action::Quit => !platform::IS_BROWSER,
            Action::Undo => report.can_undo,
            Action::Redo => report.can_redo,
            Action::Orbit | Action::Duplicate | Action::Delete => edits && report.selected.is_some(),
            Action::Follow => report.only_selected.is_some() || self.view.followed().is_some(),
            _ => true,
        }
    }

    pub(in crate::app) fn stop(&mut self) {
        self.playback.playing = false;
        self.link.call(Session::pause);
    }

    pub(in crate::app) fn save(&self, path: std::path::PathBuf) {
        let camera = self.view.still().camera;
        let follow = self.view.followed();
        self.link.call(move |session| session.save(&path, camera, follow));
    }

    pub(in crate::app) fn act(&mut self, action: Action, report: &Report, pointer: Option<egui::Pos2>) {
        let shot = self.view.shot(report, self.style);
        let plan = self.tools.orbit_plan;
        let picture = |folder: Option<std::path::PathBuf>, extension: &str| {
            unused_name(
                &folder.filter(|folder| folder.is_dir()).unwrap_or_default(),
                &report.presentation.title,
                extension,
            )
        };
        if matches!(action, Action::Step | Action::Undo | Action::Redo) {
            self.stop();
        }
        match action {
            Action::Use(tool) => {
                (self.tools.tool, self.tools.drag) = (tool, None);
                self.info.is_open &= !(tool == Tool::Add
                    && self.view.size.x as f32 / self.view.pixels_per_point < crate::app::theme::NARROW);
            }
            Action::Play if self.playback.playing => self.stop(),
            Action::Play => self.playback.playing = true,
            Action::Step => self.link.call_latest("step", Session::step),
            Action::Reset if report.challenge.is_some() => self.link.call(Session::begin_challenge),
            Action::Reset => self.link.call(|session| session.rewind(f64::NEG_INFINITY, None)),
            Action::Undo => self.link.call(Session::undo),
            Action::Redo => self.link.call(Session::redo),
            Action::Orbit => self.link.call(move |session| session.orbit_selection(plan)),
            Action::Duplicate => {
                let apart =
                    report.selected.map_or(0.0, |selected| 3.0 * selected.radius).max(0.05 * shot.camera.view_height());
                self.link.call(move |session| session.duplicate_selection(shot.camera.axes()[0] * apart));
            }
            Action::Delete => self.link.call(Session::delete_selection),
            Action::Deselect if self.tools.drag.is_some() => self.tools.drag = None,
            Action::Deselect => self.select(Vec::new()),
            Action::Follow => {
                let other = report
                    .selection
                    .first()
                    .filter(|&&id| report.selection.len() == 1 && self.view.followed() != Some(id));
                self.follow(other.map_or(Follow::Nothing, |&id| Follow::Body(id)), report);
            }
            Action::Centre if self.view.follow == Follow::CentreOfMass => self.follow(Follow::Nothing, report),
            Action::Centre => self.follow(Follow::CentreOfMass, report),
            Action::FrameAll => self.view.frame_all(report),
            Action::ZoomIn => self.view.zoom(1.3, pointer),
            Action::ZoomOut => self.view.zoom(1.0 / 1.3, pointer),
            Action::Gallery => self.wanted_dialog = Some(Dialog::Gallery),
            Action::Open if platform::IS_BROWSER => self.requests.push(Request::PickFile),
            Action::Open => self.wanted_dialog = Some(Dialog::Open),
            Action::Save if report.file.is_some() => report.file.iter().for_each(|path| self.save(path.clone())),
            Action::Save | Action::SaveAs => self.wanted_dialog = Some(Dialog::Save),
            Action::Help => self.wanted_dialog = Some(Dialog::Help),
            Action::Quit => self.requests.push(Request::Quit),
            Action::Screenshot => {
                let path = picture(platform::pictures_folder(), "png");
                self.link.call(move |session| session.screenshot(&path, shot));
            }
            Action::Record if report.recording => self.link.call(Session::stop_recording),
            Action::Record => {
                let path = picture(platform::videos_folder(), "mp4");
                self.link.call(move |session| session.start_recording(path, shot));
                self.playback.playing = true;
            }
            Action::Panel => self.info.is_open ^= true,
            Action::Mute => self.feedback.muted ^= true,
        }
    }

    pub(in crate::app) fn select(&self, ids: Vec<u64>) {
        self.link.call(|session| {
            session.select(ids);
            Ok(())
        });
    }

    pub(in crate::app) fn follow(&mut self, follow: Follow, report: &Report) {
        self.view.start_following(follow);
        self.view.keep_up(report);
        let id = self.view.followed();
        self.link.call(move |session| {
            session.keep_in_sight(id);
            Ok(())
        });
    }
}
