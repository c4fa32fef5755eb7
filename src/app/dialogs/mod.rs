//! What opens over everything else: the gallery, choosing a file, and the benchmark.

mod benchmark;
mod gallery;
mod help;
mod picker;

use super::Editor;
use crate::gpu::Gpu;
use crate::platform;
use crate::sandbox::unsaved_work;
use egui::{Align, Id, Layout, Modal};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialog {
    Gallery,
    /// Offers the work that an earlier window left.
    Unsaved,
    Open,
    Save,
    Benchmark,
    Help,
}

/// What a dialog has put in the window.
pub enum Opened {
    Scene,
    Artillery,
}

pub struct Dialogs {
    /// Where unsaved work is kept.
    folder: PathBuf,
    opened: Option<Opened>,
    pub open: Option<Dialog>,
    unsaved: Vec<PathBuf>,
    gallery: gallery::Gallery,
    picker: picker::Picker,
    benchmark: benchmark::Benchmark,
}

impl Dialogs {
    pub fn new(folder: PathBuf) -> Self {
        let unsaved = unsaved_work(&folder);
        let open = (!unsaved.is_empty()).then_some(Dialog::Unsaved);
        Self {
            folder,
            opened: None,
            open,
            unsaved,
            gallery: gallery::Gallery::new(),
            picker: Default::default(),
            benchmark: Default::default(),
        }
    }

    /// Opens the benchmark's dialog, if this is the first start on a card that has not been tuned.
    pub fn offer_tuning(&mut self, gpu: &Gpu) {
        let path = crate::simulation::TuningFile::within(&self.folder, gpu).path;
        // A visitor to a page has come to look, and not to wait.
        if self.open.is_none() && !gpu.is_software() && !platform::IS_BROWSER && !path.exists() {
            let marker = path.with_extension("offered");
            path.parent().map(std::fs::create_dir_all);
            self.open = std::fs::File::create_new(marker).is_ok().then_some(Dialog::Benchmark);
        }
    }

    /// `title` suggests the name of a file to save.
    pub fn show(&mut self, dialog: Dialog, title: &str) {
        (self.open, self.unsaved) = (Some(dialog), unsaved_work(&self.folder));
        self.picker.begin((dialog == Dialog::Save).then_some(title));
    }

    pub fn is_benchmarking(&self) -> bool {
        self.benchmark.is_running()
    }
    pub(super) fn ui(&mut self, editor: &mut Editor, context: &egui::Context, gpu: &Gpu) -> Option<Opened> {
        if let Some(path) = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.open(editor, path, None);
        }
        let Some(dialog) = self.open else { return self.opened.take() };
        let (title, width) = match dialog {
            Dialog::Gallery => ("Scenes and games", 1000.0),
            Dialog::Unsaved => ("You have unsaved work", 420.0),
            Dialog::Open => ("Open a scene, table or snapshot", 520.0),
            Dialog::Save => ("Save as", 520.0),
            Dialog::Help => ("How to play", 600.0),
            Dialog::Benchmark => ("Benchmark and tuning", 680.0),
        };
        let room = context.content_rect().size() - egui::vec2(50.0, 110.0);
        let modal = Modal::new(Id::unique(title))
            .frame(egui::Frame::window(&context.global_style()).inner_margin(14))
            .show(context, |ui| {
                ui.set_width(room.x.min(width));
                ui.horizontal(|ui| {
                    ui.heading(title);
                    let close = if dialog == Dialog::Unsaved { "Later" } else { "Close" };
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        ui.button(close).clicked().then(|| ui.close())
                    });
                });
                match dialog {
                    Dialog::Gallery => self.gallery(editor, ui, room.y),
                    Dialog::Unsaved => self.unsaved_list(editor, ui),
                    Dialog::Help => help::help(ui, room.y),
                    Dialog::Open | Dialog::Save => self.picker(editor, ui, dialog == Dialog::Save, room.y),
                    Dialog::Benchmark => self.benchmark.ui(ui, gpu, room.y),
                }
            });
        if modal.should_close() {
            self.open = None;
        }
        if self.open != Some(Dialog::Benchmark) {
            self.benchmark.stop();
        }
        self.opened.take()
    }

    pub(super) fn open(&mut self, editor: &mut Editor, input: PathBuf, bodies: Option<u64>) {
        editor.stop();
        editor.link.call(move |session| session.open(&input, bodies));
        (self.open, self.opened) = (None, Some(Opened::Scene));
    }

    fn unsaved_list(&mut self, editor: &mut Editor, ui: &mut egui::Ui) {
        for path in self.unsaved.iter().take(8).cloned().collect::<Vec<PathBuf>>() {
            let age = platform::age(&path);
            ui.horizontal_wrapped(|ui| {
                if ui.button("Restore").clicked() {
                    self.open(editor, path.clone(), None);
                }
                if ui.button("Discard").clicked() {
                    platform::remove_file(&path)
                        .unwrap_or_else(|cause| editor.feedback.say(format!("{}: {cause}", path.display()), true));
                    self.unsaved = unsaved_work(&self.folder);
                }
                // The number only keeps the files apart, and would pass for that of a saved one.
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                ui.label(format!(
                    "Changes to “{}”",
                    stem.rsplit_once('-').map_or(&*stem, |(title, _)| title).replace('-', " ")
                ));
                ui.weak(format!("{} ago", indicatif::HumanDuration(age.unwrap_or_default())));
            });
        }
        if self.unsaved.is_empty() {
            self.open.take_if(|open| *open == Dialog::Unsaved);
        }
    }
}
