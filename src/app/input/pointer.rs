//! What clicks, drags, the wheel and fingers do on the sky.

use super::throwing::Impact;
use crate::app::sky::overlay::overlay;
use crate::app::{Editor, Tool};
use crate::model::Body;
use crate::render::{Area, SampledBody};
use crate::sandbox::{Report, Session};
use egui::{PointerButton, Pos2, Response, Sense, Ui};
use glam::DVec3;

/// How far in points a press may miss a body.
const REACH: f32 = 14.0;

/// What a drag began on. It changes nothing until it ends.
#[derive(Clone, Debug)]
pub enum Drag {
    Camera,
    Box(Pos2),
    /// With the place that was grasped.
    Move(SampledBody, DVec3),
    Launch(SampledBody),
    Add(SampledBody),
    /// From this end of a wall, or corner of a box.
    Obstacle(DVec3),
}

impl Drag {
    pub fn holds_time(&self) -> bool {
        !matches!(self, Self::Camera)
    }
}

pub fn sky(editor: &mut Editor, ui: &mut Ui, report: &Report) {
    let sky = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::CLICK | Sense::DRAG);
    sky.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Sky"));
    editor.view.centre_on(sky.rect);
    zoom_or_resize(editor, ui, &sky, report);
    let at = sky.interact_pointer_pos();
    let origin = ui.input(|input| input.pointer.press_origin());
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
    at.into_iter().for_each(|at| editor.aim_throw(at, report));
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
    // A body that is followed or fills the view is always under the pointer, so the wheel must go on zooming.
    let is_resized = |&(body, selected): &(SampledBody, bool)| {
        let is_close = editor.view.followed() == Some(body.id) || body.radius > 0.2 * editor.view.camera.view_height();
        selected && editor.tools.tool == Tool::Move && report.only_selected.is_some() && !is_close
    };
    match under(editor, at, report).filter(is_resized) {
        None => editor.view.zoom(factor, Some(at)),
        Some((body, _)) => {
            let gesture = Some(editor.gestures.count);
            let growth = factor.sqrt();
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

/// The wall or box that a drag between these points would make.
pub fn obstacle(editor: &Editor, ends: [DVec3; 2], report: &Report) -> crate::model::Obstacle {
    let camera = editor.view.still().camera;
    editor.tools.recipe.obstacle(&report.world, ends, camera.target, camera.view_height())
}

fn add_obstacle(editor: &Editor, ends: [DVec3; 2], report: &Report) {
    let obstacle = obstacle(editor, ends, report);
    editor.link.call(move |session| session.change_world(None, |world| world.obstacles.push(obstacle)));
}

fn click(editor: &mut Editor, at: Pos2, report: &Report, adding: bool) {
    let shot = editor.view.shot(report, editor.style);
    let area = Area::Near(editor.view.pixel(at));
    match editor.tools.tool {
        Tool::Add if report.challenge.is_some() => {
            editor.feedback.say("Press, pull back and let go to throw a planet.".to_owned(), false)
        }
        Tool::Add if editor.tools.recipe.kind.is_obstacle() => {
            add_obstacle(editor, [outline(editor, at, report).position; 2], report)
        }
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

fn add(editor: &mut Editor, outline: SampledBody, velocity: Option<DVec3>) {
    let recipe = editor.tools.recipe;
    let view_height = editor.view.camera.view_height();
    editor.link.call(move |session| session.add(recipe, outline.position, velocity, view_height));
}

fn begin_drag(editor: &mut Editor, at: Pos2, report: &Report) -> Drag {
    let drag = match (editor.tools.tool, under(editor, at, report)) {
        (Tool::View, _) => return Drag::Camera,
        (Tool::Add, _) if editor.tools.recipe.kind.is_obstacle() => {
            Drag::Obstacle(outline(editor, at, report).position)
        }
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

fn end_drag(editor: &mut Editor, drag: Drag, at: Pos2, report: &Report, adding: bool) {
    match drag {
        Drag::Camera => {}
        Drag::Box(from) => {
            let shot = editor.view.shot(report, editor.style);
            let area = Area::Between(editor.view.pixel(from), editor.view.pixel(at));
            editor.link.call(move |session| session.select_area(&shot, area, adding));
        }
        Drag::Move(body, grasped) => {
            let offset = editor.view.place(at, body.position) - grasped;
            editor.link.call(move |session| session.move_selection(offset));
        }
        Drag::Obstacle(from) => add_obstacle(editor, [from, editor.view.place(at, from)], report),
        Drag::Launch(_) | Drag::Add(_) => {
            let Some(throw) = editor.tools.throw.take() else { return };
            let velocity = throw.velocity;
            let hit = throw.forecast.hit().filter(|_| report.challenge.is_none());
            editor.tools.impact = hit.map(|hit| Impact::of(hit, report.sample.time));
            // The offer to watch would be gone before it was read.
            editor.playback.playing &= hit.is_none_or(|hit| hit.time > 4.0 * editor.playback.speed);
            match (drag, hit) {
                (Drag::Add(outline), _) => add(editor, outline, Some(velocity)),
                (_, Some(_)) => editor.link.call(move |session| session.launch_selection_at_a_body(velocity)),
                (_, None) => editor.link.call(move |session| session.launch_selection(velocity)),
            }
        }
    }
}
