//! How the scene looks and sounds, and in the edit tools, its physics.

use crate::app::input::actions::Action;
use crate::app::widgets::{Amount, choice, labelled};
use crate::app::{Editor, Tool};
use crate::audio;
use crate::model::Choice;
use crate::model::{Collisions, Quantity, Units, check};
use crate::render::Colouring;
use crate::sandbox::Report;
use egui::{Grid, RichText, Slider, Ui};

fn name(value: impl std::fmt::Debug) -> String {
    format!("{value:?}")
}

pub fn settings(editor: &mut Editor, ui: &mut Ui, report: &Report) {
    ui.horizontal(|ui| {
        ui.label("Colour by");
        choice(ui, "Colour by", &mut editor.style.colouring, Colouring::all(), name);
    });
    labelled(ui, "Exposure", Slider::new(&mut editor.style.exposure, -4.0..=4.0));
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut editor.style.trails, "Trails");
        ui.checkbox(&mut editor.style.labels, "Names");
        ui.checkbox(&mut editor.style.starfield, "Starfield");
        ui.add_enabled(
            report.frame_data.scene.has_dark_matter,
            egui::Checkbox::new(&mut editor.style.dark_matter, "Dark matter"),
        );
    });
    ui.separator();
    if audio::IS_BUILT_IN {
        ui.horizontal(|ui| {
            labelled(ui, "Volume", Slider::new(&mut editor.feedback.volume, 0.0..=1.0).show_value(false));
            editor.button(ui, report, Action::Mute, "Mute");
        });
        ui.separator();
    }
    let solver = if report.uses_tree { "the tree" } else { "a direct sum" };
    if report.settings.gravitational_constant() > 0.0 {
        ui.weak(format!("Gravity is {solver} on the {}.", if report.on_gpu { "GPU" } else { "CPU" }));
    }
    ui.add_enabled_ui(editor.tools.tool != Tool::View && report.challenge.is_none(), |ui| {
        Grid::new("physics").show(ui, |ui| physics(editor, ui, report))
    });
    if editor.tools.tool == Tool::View {
        ui.label(RichText::new("Choose Edit above to change the physics.").weak());
    }
}

fn physics(editor: &mut Editor, ui: &mut Ui, report: &Report) {
    let mut settings = report.settings;
    let gesture = Some(editor.gestures.count);
    let units = report.frame_data.scene.units;
    ui.label("Collisions");
    choice(ui, "Collisions", &mut settings.collisions, Collisions::all(), name);
    ui.end_row();
    if settings.collisions == Collisions::Bounce {
        let label = ui.label("Restitution");
        ui.add(Slider::new(&mut settings.restitution, 0.0..=1.0)).labelled_by(label.id);
        ui.end_row();
    }
    if settings.collisions == Collisions::Fragment {
        let label = ui.label("Fragments");
        ui.add(
            Slider::new(&mut settings.fragments, 100..=200_000).logarithmic(true).clamping(egui::SliderClamping::Edits),
        )
        .labelled_by(label.id);
        ui.end_row();
    }
    if report.presentation.pilot.is_none() {
        ui.label("Time");
        ui.checkbox(&mut settings.backwards, "Backwards");
        ui.end_row();
    }
    if units != Units::Nbody && !report.world.acts() {
        ui.label("Gravity");
        ui.checkbox(&mut settings.relativity, "Relativity");
        ui.end_row();
    }
    if report.world.acts() || settings.gravitational_constant() == 0.0 {
        surroundings(editor, ui, report);
    }
    ui.label("Softening");
    ui.horizontal(|ui| {
        let mut is_common = settings.softening.is_some();
        let scale = 0.003 * editor.view.camera.view_height();
        ui.checkbox(&mut is_common, "One for all").on_hover_text("Otherwise each body has its own");
        settings.softening = is_common.then(|| {
            let length = settings.softening.unwrap_or(scale);
            let scale = length.max(scale);
            let quantity = Some(Quantity::Length);
            Amount { label: "Softening", value: length, scale, quantity, rule: check::not_negative }
                .show(ui, units)
                .unwrap_or(length)
        });
    });
    ui.end_row();
    if settings != report.settings {
        editor.link.call_latest("settings", move |session| session.change_settings(gesture, |own| *own = settings));
    }
}

fn surroundings(editor: &Editor, ui: &mut Ui, report: &Report) {
    let mut world = report.world.clone();
    let gesture = Some(editor.gestures.count);
    let rate = report.usual_speed.recip();
    let mut field = |label: &str, value: f64, scale: f64, quantity: Option<Quantity>| {
        ui.label(label);
        let typed =
            Amount { label, value, scale, quantity, rule: check::not_negative }.show(ui, report.frame_data.scene.units);
        ui.end_row();
        typed
    };
    let usual = editor.view.camera.view_height() * rate * rate;
    if let Some(pull) = field("Downward pull", world.uniform_gravity.length(), usual, Some(Quantity::Acceleration)) {
        world.uniform_gravity = pull
            * world.uniform_gravity.normalize_or(if world.planar { glam::DVec3::NEG_Y } else { glam::DVec3::NEG_Z });
    }
    world.drag = field("Air drag", world.drag, rate, None).unwrap_or(world.drag);
    let friction = world.obstacles.iter().map(|obstacle| obstacle.friction).reduce(f64::max);
    if let Some(friction) = friction.and_then(|friction| field("Friction", friction, 1.0, None)) {
        world.obstacles.iter_mut().for_each(|obstacle| obstacle.friction = friction);
    }
    if world != report.world {
        editor.link.call_latest("world", move |session| session.change_world(gesture, |own| *own = world));
    }
}
