//! Chooses a file to open or to save.

use super::Dialogs;
use crate::app::{Editor, theme};
use crate::io::WHOLE_EXTENSION;
use crate::platform::IS_BROWSER;
use crate::sandbox::unused_name;
use egui::{Align, Button, Key, Layout, RichText, ScrollArea, TextEdit, Ui};
use std::path::PathBuf;

#[derive(Default)]
pub struct Picker {
    folder: PathBuf,
    /// Whether each is a file, and its name. Folders sort first.
    entries: Vec<(bool, std::ffi::OsString)>,
    name: String,
    /// The name has yet to get the keyboard.
    is_fresh: bool,
}

impl Picker {
    pub fn begin(&mut self, title_to_save: Option<&str>) {
        let folder = Some(self.folder.clone()).filter(|folder| folder.is_dir()).or(std::env::current_dir().ok());
        self.enter(folder.unwrap_or_default());
        self.is_fresh = true;
        let suggested =
            title_to_save.map(|title| unused_name(&self.folder, title, WHOLE_EXTENSION)).unwrap_or_default();
        self.name = suggested.file_name().unwrap_or_default().to_string_lossy().into_owned();
    }

    fn enter(&mut self, folder: PathBuf) {
        let entries =
            folder.read_dir().into_iter().flatten().flatten().map(|entry| (!entry.path().is_dir(), entry.file_name()));
        self.entries = entries.filter(|(_, name)| !name.as_encoded_bytes().starts_with(b".")).collect();
        self.entries.sort();
        self.folder = folder;
    }

    /// Says whether a file was chosen by a double click.
    fn listing(&mut self, ui: &mut Ui, height: f32) -> bool {
        let mut entered = None;
        let mut chosen = false;
        ui.horizontal(|ui| {
            entered = ui.button("Up").clicked().then(|| self.folder.parent().map(PathBuf::from)).flatten();
            ui.add(egui::Label::new(RichText::new(self.folder.display().to_string()).weak()).truncate());
        });
        let list = ScrollArea::vertical().auto_shrink(false).max_height(height).min_scrolled_height(height);
        list.show_rows(ui, ui.spacing().interact_size.y, self.entries.len(), |ui, shown| {
            ui.with_layout(Layout::top_down_justified(Align::LEFT), |ui| {
                for (is_file, name) in &self.entries[shown] {
                    let text = name.to_string_lossy();
                    let row = ui.add(
                        Button::selectable(self.name == text, format!("{text}{}", if *is_file { "" } else { "/" }))
                            .truncate(),
                    );
                    match (row.clicked(), is_file) {
                        (true, true) => (self.name, chosen) = (text.into_owned(), row.double_clicked()),
                        (true, false) => entered = Some(self.folder.join(name)),
                        _ => {}
                    }
                }
            })
        });
        entered.into_iter().for_each(|folder| self.enter(folder));
        chosen
    }
}

impl Dialogs {
    pub(super) fn picker(&mut self, editor: &mut Editor, ui: &mut Ui, saving: bool, height: f32) {
        let picker = &mut self.picker;
        // A browser downloads the file, and has no folders to show.
        let mut done = !IS_BROWSER && picker.listing(ui, (height - 150.0).clamp(60.0, 260.0)) && !saving;
        let label = ui.label("File name");
        let field = ui.add(TextEdit::singleline(&mut picker.name).desired_width(f32::INFINITY)).labelled_by(label.id);
        if !ui.is_sizing_pass() && std::mem::take(&mut picker.is_fresh) {
            field.request_focus();
        }
        let mut path = picker.folder.join(picker.name.trim());
        if saving && path.extension().is_none() && !path.is_dir() {
            path.set_extension(WHOLE_EXTENSION);
        }
        let replaces = saving && path.is_file();
        done |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !replaces;
        if saving {
            ui.horizontal_wrapped(|ui| {
                for (extension, kind) in [
                    (WHOLE_EXTENSION, "Snapshot, with everything"),
                    ("toml", "Scene, to edit by hand"),
                    ("csv", "Table"),
                ] {
                    if ui.radio(crate::io::has_extension(&path, extension), kind).clicked() {
                        picker.name = PathBuf::from(&picker.name).with_extension(extension).display().to_string();
                    }
                }
            });
        }
        ui.horizontal_wrapped(|ui| {
            done |= ui
                .button(if replaces {
                    "Replace"
                } else if saving {
                    "Save"
                } else {
                    "Open"
                })
                .clicked();
            IS_BROWSER.then(|| ui.weak("HDF5 needs the desktop program, which converts these files."));
            replaces.then(|| ui.colored_label(theme::WARNING, "This file exists."));
        });
        if done && path.is_dir() {
            picker.name.clear();
            picker.enter(path);
        } else if done && saving {
            editor.save(path);
            self.open = None;
        } else if done {
            self.open(editor, path, None);
        }
    }
}
