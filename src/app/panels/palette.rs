//! The Add tool's choices.

use crate::app::widgets::{Amount, labelled};
use crate::app::{Editor, theme};
use crate::model::{Quantity, check, grouped};
use crate::sandbox::{Kind, OrbitPlan, Recipe, Report};
use egui::{Align, Button, Layout, ScrollArea, Slider, Ui};

pub fn palette(editor: &mut Editor, ui: &mut Ui, report: &Report) {
    let kinds = |ui: &mut Ui| {
        for &kind in Kind::offered(&report.settings, &report.world) {
            if ui.add(Button::selectable(editor.tools.recipe.kind == kind, kind.name())).clicked() {
                editor.tools.recipe = Recipe::new(kind);
            }
        }
    };
    if theme::is_narrow(ui.ctx()) {
        ScrollArea::horizontal().show(ui, |ui| ui.horizontal(kinds));
        ui.horizontal_wrapped(|ui| choices(editor, ui, report));
    } else {
        ui.with_layout(Layout::top_down_justified(Align::LEFT).with_main_wrap(false), |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.scope(kinds);
        });
        ui.separator();
        choices(editor, ui, report);
    }
}

fn choices(editor: &mut Editor, ui: &mut Ui, report: &Report) {
    let units = report.frame_data.scene.units;
    let recipe = &mut editor.tools.recipe;
    if recipe.kind.is_obstacle() {
        if ui.add_enabled(!report.world.obstacles.is_empty(), Button::new("Remove the last one")).clicked() {
            editor.link.call(|session| {
                session.change_world(None, |world| world.obstacles.truncate(world.obstacles.len().saturating_sub(1)))
            });
        }
        return;
    }
    let outline = recipe.outline(&report.settings, &report.model, Default::default(), editor.view.camera.view_height());
    let sizes = [
        ("Mass", Quantity::Mass, outline.mass, &mut recipe.mass),
        ("Size", Quantity::Length, outline.radius, &mut recipe.size),
    ];
    let shown = if recipe.kind == Kind::Ring { 0 } else { 2 - usize::from(recipe.kind.is_black_hole()) };
    for (name, quantity, value, factor) in sizes.into_iter().take(shown) {
        ui.horizontal(|ui| {
            ui.label(name);
            let amount = Amount {
                label: &format!("{name} to add"),
                value,
                scale: value,
                quantity: Some(quantity),
                rule: check::positive,
            };
            *factor *= amount.show(ui, units).map_or(1.0, |typed| typed / value);
        });
    }
    ui.spacing_mut().slider_width = 56.0;
    if recipe.kind == Kind::Ring {
        labelled(ui, "Width", Slider::new(&mut recipe.size, 0.1..=5.0).logarithmic(true));
    }
    if recipe.kind == Kind::Spiral {
        labelled(ui, "Tilt", Slider::new(&mut recipe.tilt, 0.0..=180.0).integer().suffix("°"));
    }
    if recipe.kind.is_crowd() {
        let count = Slider::new(&mut recipe.bodies, 1000..=2_000_000).logarithmic(true);
        labelled(ui, "Stars", count.custom_formatter(|count, _| grouped(count as u64)));
    }
    if !matches!(recipe.kind, Kind::Ring | Kind::Ball) {
        let plan = OrbitPlan { around: None, ..editor.tools.orbit_plan };
        ui.horizontal(|ui| {
            recipe.orbit = recipe.orbit.map(|_| plan);
            ui.selectable_value(&mut recipe.orbit, Some(plan), "In orbit");
            ui.selectable_value(&mut recipe.orbit, None, "At rest");
        });
    }
}
