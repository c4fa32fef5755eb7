//! The Add tool's choices.

use crate::app::Editor;
use crate::model::Quantity;
use crate::sandbox::{Kind, OrbitPlan, Recipe, Report};
use egui::{Align, Button, Layout, RichText, Slider, Ui};

pub fn palette(editor: &mut Editor, ui: &mut Ui, report: &Report) {
    let takes_crowds = !report.world.planar && report.settings.gravitational_constant() > 0.0;
    ui.with_layout(Layout::top_down_justified(Align::LEFT), |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        for kind in Kind::ALL.into_iter().filter(|kind| takes_crowds || !kind.is_crowd()) {
            if ui.add(Button::selectable(editor.tools.recipe.kind == kind, kind.name())).clicked() {
                editor.tools.recipe = Recipe { bodies: editor.tools.recipe.bodies, ..Recipe::new(kind) };
            }
        }
    });
    ui.separator();
    let (units, recipe) = (report.frame_data.scene.units, &mut editor.tools.recipe);
    let outline = recipe.outline(&report.settings, &report.model, Default::default(), editor.view.camera.view_height());
    (ui.spacing_mut().slider_width, ui.spacing_mut().item_spacing.y) = (ui.available_width() - 4.0, 1.0);
    let mut slider = |text: String, slider: Slider| {
        let label = ui.label(RichText::new(text).small());
        ui.add(slider.show_value(false)).labelled_by(label.id);
    };
    if recipe.kind == Kind::Ring {
        slider("Width".to_owned(), Slider::new(&mut recipe.size, 0.1..=5.0).logarithmic(true));
    } else {
        slider(
            format!("Mass: {}", units.show(Quantity::Mass, outline.mass)),
            Slider::new(&mut recipe.mass, 0.01..=100.0).logarithmic(true),
        );
        slider(
            format!("Size: {}", units.show(Quantity::Length, outline.radius)),
            Slider::new(&mut recipe.size, 0.1..=10.0).logarithmic(true),
        );
    }
    if recipe.kind.is_crowd() {
        slider(
            format!("Bodies: {}", crate::model::grouped(recipe.bodies)),
            Slider::new(&mut recipe.bodies, 1000..=2_000_000).logarithmic(true),
        );
    }
    if recipe.kind == Kind::Galaxy {
        slider(format!("Tilt: {:.0}°", recipe.tilt), Slider::new(&mut recipe.tilt, 0.0..=180.0));
    }
    ui.add_space(6.0);
    if recipe.kind != Kind::Ring {
        let plan = OrbitPlan { around: None, ..editor.tools.orbit_plan };
        ui.horizontal(|ui| {
            recipe.orbit = recipe.orbit.map(|_| plan);
            ui.selectable_value(&mut recipe.orbit, Some(plan), "In orbit");
            ui.selectable_value(&mut recipe.orbit, None, "At rest");
        });
    }
}
