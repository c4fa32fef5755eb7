//! What clicks, drags, the wheel and fingers do on the sky.

use super::overlay::overlay;
use super::{Editor, Tool};
use crate::model::Body;
use crate::render::{Area, SampledBody};
use crate::sandbox::{Report, Session};
use egui::{PointerButton, Pos2, Response, Sense, Ui};
use glam::DVec3;

/// How far in points a press may miss a body.
const REACH: f32 = 14.0;
/// A pull of this share of the view's height launches at the speed of a circular orbit.
const CIRCULAR_PULL: f64 = 0.14;

/// What a drag began on. It changes nothing until it ends.
#[derive(Clone, Debug)]
pub enum Drag {
    Camera,
    Box(Pos2),
    /// With the place that was grasped.
    Move(SampledBody, DVec3),
    Launch(SampledBody),
    Add(SampledBody),
}

impl Drag {
    pub fn holds_time(&self) -> bool {
        !matches!(self, Self::Camera)
    }
}

pub fn sky(editor: &mut Editor, ui: &mut Ui, report: &Report) {
    let sky = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::CLICK | Sense::DRAG);
    sky.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Sky"));
    zoom_or_resize(editor, ui, &sky, report);
    let (at, origin) = (sky.interact_pointer_pos(), ui.input(|input| input.pointer.press_origin()));
    if let Some(touch) = ui.input(|input| input.multi_touch()) {
        editor.view.pan(touch.translation_delta);
        editor.view.orbit(egui::vec2(touch.rotation_delta.to_degrees() / 0.3, 0.0) * f32::from(!report.world.planar));
        editor.tools.drag = None;
    } else if let Some(origin) = origin.filter(|_| sky.drag_started()) {
        editor.tools.drag = Some(if sky.dragged_by(PointerButton::Primary) {
            begin_drag(editor, origin, report)
        } else {
            Drag::Camera
        });
    } else if let Some(at) = at.filter(|_| sky.clicked()) {
        click(editor, at, report, ui.input(|input| input.modifiers.shift));
    }
    if let Some(Drag::Camera) = editor.tools.drag {
        let pans = sky.dragged_by(PointerButton::Middle) || ui.input(|input| input.modifiers.shift);
        match pans || (editor.tools.tool == Tool::View && sky.dragged_by(PointerButton::Secondary)) {
            true => editor.view.pan(sky.drag_delta()),
            false => editor.view.orbit(sky.drag_delta()),
        }
    }
    if let Some((drag, at)) = sky.drag_stopped().then(|| editor.tools.drag.take()).flatten().zip(at) {
        end_drag(editor, drag, at, report, ui.input(|input| input.modifiers.shift));
    }
    overlay(editor, ui, &sky, report);
}

/// The body or the selection under `at`, and whether it is the selection.
pub fn under(editor: &Editor, at: Pos2, report: &Report) -> Option<(SampledBody, bool)> {
    let miss = |body: &SampledBody| {
        let (centre, scale) = editor.view.project(body.position)?;
        Some(centre.distance(at) - 0.9 * body.radius as f32 * scale).filter(|&miss| miss < REACH)
    };
    let notable = report.frame_data.scene.notable.iter().filter_map(|&id| report.sample.body(id));
    let small = report.sample.bodies.iter().filter(|body| body.radius > 0.0);
    let nearest = notable.chain(small).filter_map(|body| Some((miss(body)?, *body))).min_by(|a, b| a.0.total_cmp(&b.0));
    match (report.selected.filter(|selected| miss(selected).is_some()), nearest) {
        (Some(selected), Some((_, body))) if report.selection.binary_search(&body.id).is_ok() => Some((selected, true)),
        (Some(selected), None) => Some((selected, true)),
        (_, nearest) => nearest.map(|(_, body)| (body, false)),
    }
}

fn zoom_or_resize(editor: &mut Editor, ui: &Ui, sky: &Response, report: &Report) {
    let Some(at) = sky.hover_pos() else { return };
    let factor = f64::from(ui.input(|input| input.zoom_delta() * (0.004 * input.smooth_scroll_delta.y).exp()));
    if factor == 1.0 {
        return;
    }
    let at = ui.input(|input| input.multi_touch()).map_or(at, |touch| touch.center_pos);
    match under(editor, at, report)
        .filter(|&(_, selected)| selected && editor.tools.tool == Tool::Move && report.only_selected.is_some())
    {
        None => editor.view.zoom(factor, Some(at)),
        Some((body, _)) => {
            let (gesture, growth) = (Some(editor.gestures.count), factor.sqrt());
            let grow =
                move |body: &mut Body| (body.radius, body.mass) = (body.radius * growth, body.mass * growth.powi(3));
            editor.link.call_latest("resize", move |session| session.change(body.id, gesture, grow));
        }
    }
}

/// What the Add tool would make at `at`.
pub fn outline(editor: &Editor, at: Pos2, report: &Report) -> SampledBody {
    let place = editor.view.place(at, editor.view.floor());
    editor.tools.recipe.outline(&report.settings, &report.model, place, editor.view.camera.view_height())
}

fn click(editor: &mut Editor, at: Pos2, report: &Report, adding: bool) {
    let (shot, area) = (editor.view.shot(report, editor.style), Area::Near(editor.view.pixel(at)));
    match editor.tools.tool {
        Tool::Add => add(editor, outline(editor, at, report), None),
        Tool::View if report.presentation.click_restarts => {
            editor.link.call(Session::throw_again);
            editor.playback.playing = true;
        }
        _ => {
            editor.link.call(move |session| session.select_area(&shot, area, adding));
            editor.info.show_selection_when_made(report);
        }
    }
}

fn add(editor: &Editor, outline: SampledBody, velocity: Option<DVec3>) {
    let (recipe, view_height) = (editor.tools.recipe, editor.view.camera.view_height());
    editor.link.call(move |session| session.add(recipe, outline.position, velocity, view_height));
}

fn begin_drag(editor: &mut Editor, at: Pos2, report: &Report) -> Drag {
    let drag = match (editor.tools.tool, under(editor, at, report)) {
        (Tool::View, _) => return Drag::Camera,
        (Tool::Add, _) => Drag::Add(outline(editor, at, report)),
        (_, None) => Drag::Box(at),
        (tool, Some((body, selected))) => {
            if !selected {
                editor.select(vec![body.id]);
            }
            if tool == Tool::Move { Drag::Move(body, editor.view.place(at, body.position)) } else { Drag::Launch(body) }
        }
    };
    editor.link.call(Session::pause);
    drag
}

/// The velocity of a body that is pulled back to `at` and let go. It adds to that of a much heavier primary.
pub fn launch_velocity(editor: &Editor, body: &SampledBody, at: Pos2, report: &Report) -> DVec3 {
    let (view_height, apart) = (
        editor.view.camera.view_height(),
        if editor.tools.tool == Tool::Add { &[][..] } else { &report.selection[..] },
    );
    let primary = report.model.primary(body, apart).filter(|primary| primary.mass > 0.1 * body.mass);
    let usual = primary.and_then(|primary| primary.circular_speed(body)).unwrap_or(match report.world.acts() {
        true => 0.4 * view_height / report.usual_speed,
        false => 0.03 * view_height / report.usual_speed,
    });
    let pull = (body.position - editor.view.place(at, body.position)) / (CIRCULAR_PULL * view_height);
    primary.filter(|primary| primary.mass > 10.0 * body.mass).map_or(DVec3::ZERO, |primary| primary.velocity)
        + pull * usual
}

fn end_drag(editor: &mut Editor, drag: Drag, at: Pos2, report: &Report, adding: bool) {
    match drag {
        Drag::Camera => {}
        Drag::Box(from) => {
            let (shot, area) =
                (editor.view.shot(report, editor.style), Area::Between(editor.view.pixel(from), editor.view.pixel(at)));
            editor.link.call(move |session| session.select_area(&shot, area, adding));
        }
        Drag::Move(body, grasped) => {
            let offset = editor.view.place(at, body.position) - grasped;
            editor.link.call(move |session| session.move_selection(offset));
        }
        Drag::Launch(body) => {
            let velocity = launch_velocity(editor, &body, at, report);
            editor.link.call(move |session| session.launch_selection(velocity));
        }
        Drag::Add(outline) => add(editor, outline, Some(launch_velocity(editor, &outline, at, report))),
    }
}

/// The path that is drawn for the drag in progress.
pub fn launch_preview(editor: &Editor, at: Pos2, report: &Report) -> Vec<DVec3> {
    let (body, apart) = match &editor.tools.drag {
        Some(Drag::Launch(body)) => (body, &report.selection[..]),
        Some(Drag::Add(body)) => (body, &[][..]),
        _ => return Vec::new(),
    };
    let own = report.only_selected.clone().filter(|_| !apart.is_empty()).unwrap_or_default();
    let radius = if body.id == u64::MAX && (editor.tools.recipe.kind.is_crowd() || !apart.is_empty()) {
        0.0
    } else {
        body.radius
    };
    let probe = Body { mass: body.mass, radius, pinned: false, ..own }
        .at(body.position)
        .moving(launch_velocity(editor, body, at, report));
    let seconds = if report.world.acts() { 2.5 } else { 10.0 };
    report.model.forecast(probe, apart, seconds * editor.playback.speed, editor.view.followed())
}
