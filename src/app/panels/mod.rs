//! The panels that slide in from the sides: what to add, and what is there.

mod games;
mod palette;
mod plots;
mod selection;
mod settings;
mod table;

use super::{Editor, Tool, theme};
use crate::model::brief;
use crate::sandbox::{Column, Report, Sorting};
use egui::{ComboBox, DragValue, Panel, ScrollArea, Ui};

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

/// A number that can be dragged by shares of `scale`, or typed in full. Gives its new value.
fn number(ui: &mut Ui, label: &str, before: f64, scale: f64, unit: &str) -> Option<f64> {
    let (mut value, shown) = (before, brief(before));
    // Leaving the field as it is shown must not round the number.
    let parse = |text: &str| {
        text.trim().replace(',', ".").parse().ok().filter(|typed: &f64| typed.is_finite() && text != shown)
    };
    let field = DragValue::new(&mut value).speed(0.005 * scale).max_decimals(15).update_while_editing(false);
    let field = field
        .custom_formatter(|value, _| brief(value))
        .custom_parser(parse)
        .suffix(format!(" {unit}").trim_end().to_owned());
    let response = ui.add(field);
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(label));
    (response.changed() && value != before).then_some(value)
}

/// A drop-down list. Says whether the choice changed.
pub fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(T) -> String,
) -> bool {
    let before = *value;
    let list = ComboBox::from_id_salt(label).selected_text(name(before)).width(115.0).height(320.0).show_ui(ui, |ui| {
        options.into_iter().for_each(|option| drop(ui.selectable_value(value, option, name(option))));
    });
    ui.ctx().accesskit_node_builder(list.response.id, |node| node.set_label(label));
    *value != before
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
        side(Panel::left("palette"), 172.0).show_collapsible(ui, &mut (editor.tools.tool == Tool::Add), |ui| {
            ScrollArea::vertical().show(ui, |ui| palette::palette(editor, ui, report));
        });
        let (mut is_open, width) = (editor.info.is_open, ui.available_width().min(296.0));
        side(Panel::right("information"), width)
            .show_collapsible(ui, &mut is_open, |ui| self.information(editor, ui, report));

        let sorting = (editor.info.is_open && self.tab == Tab::Table).then_some(self.sorting);
        if std::mem::replace(&mut self.sorted, sorting) != sorting {
            editor.link.call(move |session| {
                session.sort_table(sorting);
                Ok(())
            });
        }
        games::game_cards(editor, ui, report);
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
