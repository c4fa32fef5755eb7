//! Fields and lists that several panels use.

use crate::model::{Measure, Quantity, Units, brief, check};
use egui::{ComboBox, DragValue, Id, Response, Slider, Ui};
use std::cell::RefCell;

/// An amount that can be dragged, or typed with any unit.
pub struct Amount<'a> {
    pub label: &'a str,
    pub value: f64,
    /// A drag moves it by shares of this, which also chooses the unit that is shown.
    pub scale: f64,
    /// `None` for a bare number.
    pub quantity: Option<Quantity>,
    pub rule: check::Rule,
}

fn refusal_id() -> Id {
    Id::unique("refusal")
}

/// Why what was just typed into a field was not taken.
pub fn take_refusal(context: &egui::Context) -> Option<String> {
    context.data_mut(|data| data.remove_temp(refusal_id()))
}

impl Amount<'_> {
    /// Gives its new value.
    pub fn show(&self, ui: &mut Ui, units: Units) -> Option<f64> {
        let (unit, symbol) = self.quantity.map_or((1.0, ""), |quantity| units.suiting(quantity, self.scale));
        let before = self.value / unit;
        let refusal = RefCell::new(None);
        let read = |text: &str| {
            let text = text.replace(',', ".");
            let typed = match (text.trim().parse::<f64>(), self.quantity) {
                (Ok(bare), _) => bare,
                (_, Some(quantity)) => text.parse::<Measure>()?.in_units(quantity, units)? / unit,
                (_, None) => return Err(format!("{text:?} is not a number")),
            };
            (self.rule)(typed)
        };
        // Leaving the field as it is shown must not round the number.
        let parse = |text: &str| {
            read(text).map_err(|cause| refusal.replace(Some(cause))).ok().filter(|_| text != brief(before))
        };
        let mut value = before;
        let field =
            DragValue::new(&mut value).speed(0.005 * self.scale / unit).max_decimals(15).update_while_editing(false);
        let response = ui.add(
            field
                .custom_formatter(|value, _| brief(value))
                .custom_parser(parse)
                .suffix(format!(" {symbol}").trim_end().to_owned()),
        );
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(self.label));
        if let Some(cause) = refusal.take() {
            ui.ctx().data_mut(|data| data.insert_temp(refusal_id(), format!("{}: {cause}", self.label)));
        }
        (response.changed() && value != before && (self.rule)(value).is_ok()).then_some(value * unit)
    }
}

/// A slider after its label.
pub fn labelled(ui: &mut Ui, label: &str, slider: Slider) -> Response {
    ui.horizontal(|ui| {
        let label = ui.label(label);
        ui.add(slider).labelled_by(label.id)
    })
    .inner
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
