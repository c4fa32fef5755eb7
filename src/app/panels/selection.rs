//! What is known of the selection, and in the edit tools, fields to change it.

use crate::app::input::actions::Action;
use crate::app::widgets::{Amount, choice, labelled};
use crate::app::{Editor, Tool};
use crate::model::{Body, Colour, Quantity, Skin, Units, brief, check, grouped};
use crate::render::SampledBody;
use crate::sandbox::{Report, facts};
use egui::{ComboBox, Grid, RichText, Slider, TextEdit, Ui};

type Field<T> = fn(&mut Body) -> &mut T;

/// `typed_name` is a name as it is being typed, with its body's id.
pub fn selection(editor: &mut Editor, typed_name: &mut Option<(u64, String)>, ui: &mut Ui, report: &Report) {
    let Some(selected) = &report.selected else {
        ui.label(RichText::new("Click a body to learn about it.").weak());
        return;
    };
    let own = report.only_selected.as_ref();
    ui.heading(
        own.map_or(format!("{} bodies", grouped(report.selection.len() as u64)), |body| body.label(selected.id)),
    );
    Grid::new("figures").num_columns(2).min_row_height(16.0).show(ui, |ui| {
        for (name, value) in figures(selected, report) {
            ui.label(RichText::new(name).weak());
            ui.add(egui::Label::new(value).truncate());
            ui.end_row();
        }
    });
    if let Some(fact) = own.filter(|_| report.settings.units == Some(Units::Solar)).and_then(|body| facts(&body.name)) {
        ui.label(RichText::new(fact).small());
    }
    ui.separator();
    if report.challenge.is_some() {
        return;
    } else if editor.tools.tool == Tool::View {
        editor.button(ui, report, Action::Deselect, "Deselect");
        ui.label(RichText::new("Choose Edit above to change it.").weak());
        return;
    }
    ui.horizontal(|ui| {
        for (action, label) in
            [(Action::Duplicate, "Duplicate"), (Action::Delete, "Delete"), (Action::Deselect, "Deselect")]
        {
            editor.button(ui, report, action, label);
        }
    });
    orbit_controls(editor, ui, report);
    if let Some(body) = own {
        ui.separator();
        Grid::new("fields").num_columns(2).show(ui, |ui| fields(editor, typed_name, ui, selected.id, body, report));
    }
}

fn orbit_controls(editor: &mut Editor, ui: &mut Ui, report: &Report) {
    ui.horizontal(|ui| {
        editor.button(ui, report, Action::Orbit, "Orbit");
        let name = |id: Option<u64>| id.map_or("what dominates it".to_owned(), |id| report.model.name(id));
        let (around, label) = (&mut editor.tools.orbit_plan.around, ui.label("around"));
        let others = report.model.major().iter().filter(|body| report.selection.binary_search(&body.id).is_err());
        let options = [None].into_iter().chain(others.map(|body| Some(body.id)));
        let list = ComboBox::from_id_salt("around").selected_text(name(*around)).width(140.0).truncate();
        list.show_ui(ui, |ui| options.for_each(|id| drop(ui.selectable_value(around, id, name(id)))))
            .response
            .labelled_by(label.id);
    });
    labelled(ui, "Eccentricity", Slider::new(&mut editor.tools.orbit_plan.eccentricity, 0.0..=0.95));
    ui.checkbox(&mut editor.tools.orbit_plan.clockwise, "Clockwise");
}

fn fields(editor: &Editor, typed_name: &mut Option<(u64, String)>, ui: &mut Ui, id: u64, body: &Body, report: &Report) {
    let units = report.frame_data.scene.units;
    let gesture = Some(editor.gestures.count);
    let link = &editor.link;
    let change = |key: &'static str, change: Box<dyn FnOnce(&mut Body) + Send>| {
        link.call_latest(key, move |session| session.change(id, gesture, change))
    };
    let label = ui.label("Name");
    let mut name = typed_name.take().filter(|(own, _)| *own == id).map_or(body.name.clone(), |(_, name)| name);
    let field = ui.add(TextEdit::singleline(&mut name).char_limit(60).desired_width(170.0)).labelled_by(label.id);
    *typed_name = field.has_focus().then(|| (id, name.clone()));
    if field.changed() {
        change("name", Box::new(|body| body.name = name));
    }
    ui.end_row();
    let sizes: [(&str, Quantity, f64, Field<f64>); 2] = [
        ("Mass", Quantity::Mass, body.mass, |body| &mut body.mass),
        ("Radius", Quantity::Length, body.radius, |body| &mut body.radius),
    ];
    for (name, quantity, value, field) in sizes {
        ui.label(name);
        let amount = Amount { label: name, value, scale: value, quantity: Some(quantity), rule: check::not_negative };
        if let Some(typed) = amount.show(ui, units) {
            change("size", Box::new(move |body| *field(body) = typed));
        }
        ui.end_row();
    }
    let reach = 0.3 * editor.view.camera.view_height();
    let speed = body.velocity.length().max(0.01 * editor.view.camera.view_height() / report.usual_speed);
    let vectors: [(&str, Quantity, glam::DVec3, f64, Field<glam::DVec3>); 2] = [
        ("Position", Quantity::Length, body.position, reach, |body| &mut body.position),
        ("Velocity", Quantity::Speed, body.velocity, speed, |body| &mut body.velocity),
    ];
    for (name, quantity, vector, scale, field) in vectors {
        for (axis, letter) in ["x", "y", "z"].into_iter().enumerate().take(if report.world.planar { 2 } else { 3 }) {
            let name = format!("{name} {letter}");
            ui.label(&name);
            let amount =
                Amount { label: &name, value: vector[axis], scale, quantity: Some(quantity), rule: check::finite };
            if let Some(typed) = amount.show(ui, units) {
                change("vector", Box::new(move |body| field(body)[axis] = typed));
            }
            ui.end_row();
        }
    }
    let label = ui.label("Look");
    ui.horizontal(|ui| {
        let Colour(mut colour) = body.look.colour.unwrap_or(Colour::STARLIGHT);
        let mut skin = body.look.skin;
        if ui.color_edit_button_srgb(&mut colour).labelled_by(label.id).changed() {
            change("colour", Box::new(move |body| body.look.colour = Some(Colour(colour))));
        }
        let name =
            |skin: Option<Skin>| skin.map_or("By mass".to_owned(), |skin| format!("{skin:?}").replace("kH", "k h"));
        if choice(ui, "Skin", &mut skin, [None].into_iter().chain(Skin::ALL.map(Some)), name) {
            change("skin", Box::new(move |body| body.look.skin = skin));
        }
    });
    ui.end_row();
    let mut pinned = body.pinned;
    let mut trail = report.frame_data.trails.has(id);
    if ui.checkbox(&mut pinned, "Pinned").changed() {
        change("pinned", Box::new(move |body| body.pinned = pinned));
    }
    if ui.checkbox(&mut trail, "Trail").changed() {
        change("trail", Box::new(move |body| body.look.trail = Some(trail)));
    }
}

fn figures(body: &SampledBody, report: &Report) -> Vec<(&'static str, String)> {
    let units = report.frame_data.scene.units;
    let model = &report.model;
    let length = |value: f64| units.show(Quantity::Length, value);
    let mut figures = vec![("Mass", units.show(Quantity::Mass, body.mass))];
    figures.extend((body.radius > 0.0).then(|| ("Radius", length(body.radius))));
    let kelvin =
        report.only_selected.as_ref().and_then(|own| own.look.heat).map(|heat| heat.kelvin_at(report.sample.time));
    figures.extend(
        kelvin
            .filter(|&kelvin| kelvin > 400.0)
            .map(|kelvin| ("Glows at", format!("{} K", grouped(10 * (kelvin / 10.0) as u64)))),
    );
    let primary =
        model.primary(body, &report.selection).filter(|primary| primary.mass >= 0.2 * body.mass && primary.g > 0.0);
    figures.push((
        "Speed",
        units
            .show(Quantity::Speed, body.velocity.distance(primary.map(|primary| primary.velocity).unwrap_or_default())),
    ));
    if let Some(primary) = primary {
        let name = primary.id.map_or("the centre".to_owned(), |id| model.name(id));
        figures.push(("Distance", format!("{} from {name}", length(body.position.distance(primary.position)))));
        if let Some(orbit) = primary.orbit_of(body) {
            figures.push(("Period", orbit.period.map_or("not bound".to_owned(), |period| units.show_time(period))));
            figures.push(("Eccentricity", brief((orbit.eccentricity * 1e4).round() / 1e4)));
        }
    }
    figures.extend(
        report.neighbour.as_ref().map(|(name, distance)| ("Nearest", format!("{name}, {}", length(*distance)))),
    );
    figures
}
