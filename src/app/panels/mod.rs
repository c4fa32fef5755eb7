//! The panels that slide in from the sides: what to add, and what is there.

mod cards;
mod palette;
mod plots;
mod selection;
mod settings;
mod table;

use super::{Editor, Tool, theme};
use crate::sandbox::{Column, Report, Sorting};
use egui::{Panel, ScrollArea, Ui};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tab {
    Selection,
    Table,
    Plots,
    Settings,
}

pub struct Panels {
    tab: Tab,
    sorting: Sorting,
    /// What the session has been told to sort by.
    sorted: Option<Sorting>,
    /// A name as it is being typed.
    name: Option<(u64, String)>,
}

impl Default for Panels {
    fn default() -> Self {
        let sorting = Sorting { column: Column::Mass, descending: true };
        Self { tab: Tab::Selection, sorting, sorted: None, name: None }
    }
}

/// Whether the panel on the right is open.
#[derive(Default)]
pub struct InfoPanel {
    pub is_open: bool,
    /// The selection that a click may be about to replace.
    awaited: Option<Option<u64>>,
}

impl InfoPanel {
    pub fn show_selection_when_made(&mut self, report: &Report) {
        self.awaited = Some(report.selection.first().copied());
    }
}

impl Panels {
    pub(super) fn ui(&mut self, editor: &mut Editor, ui: &mut Ui, report: &Report) {
        let chosen = report.selection.first().copied();
        if editor.info.awaited.take_if(|before| *before != chosen).is_some() && chosen.is_some() {
            (editor.info.is_open, self.tab) = (true, Tab::Selection);
        }
        let side = |panel: Panel, width: f32| {
            panel
                .frame(theme::panel())
                .show_separator_line(false)
                .resizable(false)
                .drag_to_open(false)
                .exact_size(width)
        };
        // On a phone they are sheets at the bottom, and only one is up at a time.
        let is_narrow = theme::is_narrow(ui.ctx());
        let mut is_open = editor.info.is_open;
        let (palette, information) = match is_narrow {
            true => (
                side(Panel::bottom("palette sheet"), 150.0),
                side(Panel::bottom("information sheet"), 0.48 * ui.available_height()),
            ),
            false => (side(Panel::left("palette"), 184.0), side(Panel::right("information"), 296.0)),
        };
        palette.show_collapsible(
            ui,
            &mut (editor.tools.tool == Tool::Add && !(is_narrow && is_open) && report.challenge.is_none()),
            |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| palette::palette(editor, ui, report));
            },
        );
        information.show_collapsible(ui, &mut is_open, |ui| self.information(editor, ui, report));
        super::widgets::take_refusal(ui.ctx()).into_iter().for_each(|cause| editor.feedback.say(cause, true));

        let sorting = (editor.info.is_open && self.tab == Tab::Table).then_some(self.sorting);
        if std::mem::replace(&mut self.sorted, sorting) != sorting {
            editor.link.call(move |session| {
                session.sort_table(sorting);
                Ok(())
            });
        }
        cards::cards(editor, ui, report);
    }

    fn information(&mut self, editor: &mut Editor, ui: &mut Ui, report: &Report) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (tab, name) in [
                (Tab::Selection, "Selection"),
                (Tab::Table, "Bodies"),
                (Tab::Plots, "Plots"),
                (Tab::Settings, "Settings"),
            ] {
                ui.selectable_value(&mut self.tab, tab, name);
            }
        });
        ui.separator();
        if self.tab == Tab::Table {
            return table::table(editor, &mut self.sorting, ui, report);
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match self.tab {
            Tab::Plots => plots::plots(ui, report),
            Tab::Settings => settings::settings(editor, ui, report),
            _ => selection::selection(editor, &mut self.name, ui, report),
        });
    }
}
