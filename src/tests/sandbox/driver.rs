//! Works the real UI by its accessible labels and by pointer events.

use crate::app::{App, Opening};
use crate::sandbox::Report;
use crate::tests::common::hardware;
use crate::{Backend, State};
use egui::{Event, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::DVec3;
use std::path::Path;
use std::sync::Arc;

pub struct Driver {
    pub harness: Harness<'static, Option<App>>,
}

impl Driver {
    pub fn new(folder: &Path, opening: Opening) -> Self {
        let (folder, mut opening) = (folder.to_owned(), Some(opening));
        let frame = move |ui: &mut egui::Ui, app: &mut Option<App>| {
            let mut start =
                || App::new(ui.ctx(), hardware(Backend::Auto), folder.clone(), opening.take().unwrap()).unwrap();
            app.get_or_insert_with(&mut start).ui(ui);
        };
        let harness = Harness::builder().with_size(vec2(1280.0, 720.0)).with_step_dt(0.05).build_ui_state(frame, None);
        let mut driver = Self { harness };
        driver.frames(3);
        driver
    }

    pub fn paused(folder: &Path, scene: &str) -> Self {
        let mut driver = Self::new(folder, Opening::Named(scene.into()));
        driver.press("Pause");
        driver
    }

    pub fn app(&mut self) -> &mut App {
        self.harness.state_mut().as_mut().unwrap()
    }

    pub fn report(&mut self) -> Arc<Report> {
        self.app().report.clone().unwrap()
    }

    /// Each waits for the session, as a person is slow enough to.
    pub fn frames(&mut self, count: usize) {
        for _ in 0..count {
            self.app().editor.link.wait();
            self.harness.step();
        }
    }

    pub fn wait_until(&mut self, is_done: impl Fn(&mut Self) -> bool) {
        for _ in 0..2000 {
            if is_done(self) {
                return;
            }
            self.frames(1);
        }
        panic!("it never happened");
    }

    pub fn state(&mut self) -> State {
        let (sender, state) = std::sync::mpsc::channel();
        self.app().editor.link.call(move |session| {
            session.simulation().resumable_state().map(|state| sender.send(state.clone()).unwrap())
        });
        state.recv().unwrap()
    }

    pub fn press(&mut self, label: &str) {
        self.harness.get_by_label(label).click_accesskit();
        self.frames(6);
    }

    pub fn key(&mut self, key: egui::Key) {
        self.harness.key_press(key);
        self.frames(4);
    }

    pub fn shows(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    /// Replaces the text of a field.
    pub fn fill(&mut self, label: &str, text: &str) {
        self.harness.get_all_by_label(label).last().unwrap().focus();
        self.frames(2);
        self.harness.key_press_modifiers(Modifiers::COMMAND, egui::Key::A);
        self.harness.event(Event::Text(text.to_owned()));
        self.frames(2);
        self.key(egui::Key::Enter);
    }

    pub fn on_screen(&mut self, point: DVec3) -> Pos2 {
        self.app().editor.view.project(point).unwrap().0
    }

    pub fn hover(&mut self, at: Pos2) {
        self.harness.event(Event::PointerMoved(at));
        self.frames(2);
    }

    fn button(&mut self, pos: Pos2, pressed: bool) {
        self.harness.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
    }

    pub fn click(&mut self, point: DVec3) {
        let at = self.on_screen(point);
        self.hover(at);
        self.button(at, true);
        self.release(at);
    }

    pub fn hold(&mut self, from: Pos2, to: Pos2) {
        self.hover(from);
        self.button(from, true);
        self.frames(1);
        self.hover(from.lerp(to, 0.5));
        self.hover(to);
    }

    pub fn release(&mut self, at: Pos2) {
        self.button(at, false);
        self.frames(6);
    }

    pub fn drag(&mut self, from: DVec3, to: DVec3) {
        let (from, to) = (self.on_screen(from), self.on_screen(to));
        self.hold(from, to);
        self.release(to);
    }
}
