//! What is painted on the sky: names, the selection and its orbit, previews and hints.

use crate::app::input::actions::Action;
use crate::app::input::pointer::{Drag, obstacle, outline};
use crate::app::theme::{self, ACCENT, GOOD, WARNING};
use crate::app::{Editor, Tool};
use crate::games::{Challenge, Ending};
use crate::model::{self, Body, Quantity};
use crate::render::SampledBody;
use crate::render::annotations::{self, Annotation};
use crate::sandbox::{Kind, Report};
use egui::{Color32, FontId, Galley, Painter, Pos2, Rect, Response, Shape, Stroke, StrokeKind, Ui, pos2, vec2};
use glam::{DVec2, DVec3};
use std::sync::Arc;

/// Faint text is lost over a bright crowd without a shade behind it.
fn paint_shaded(painter: &Painter, at: Pos2, text: Arc<Galley>) {
    if !text.is_empty() {
        painter.rect_filled(Rect::from_min_size(at, text.size()).expand(3.0), 4.0, Color32::from_black_alpha(190));
        painter.galley(at, text, theme::FAINT_INK);
    }
}

/// Text with a dark edge, which can be read over any part of the sky.
fn paint_edged(painter: &Painter, at: Pos2, text: Arc<Galley>) {
    for offset in [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(1.0, 1.0)] {
        painter.galley_with_override_text_color(at + offset, text.clone(), Color32::from_black_alpha(130));
    }
    painter.galley(at, text, theme::INK);
}

pub fn overlay(editor: &mut Editor, ui: &mut Ui, sky: &Response, report: &Report) {
    let painter = ui.painter_at(sky.rect);
    paint_selection(editor, &painter, report);
    paint_games(editor, &painter, report);
    editor.feedback.paint_flashes(&painter, &editor.view);
    if let Some(at) = sky.interact_pointer_pos().or(sky.hover_pos()) {
        paint_tool(editor, &painter, at, report);
    }
    let width = sky.rect.width() - 32.0;
    let hint = painter.layout(hint(editor, report), FontId::proportional(13.0), theme::INK, width);
    paint_annotations(editor, &painter, report, hint.size().y + 20.0);
    paint_shaded(&painter, sky.rect.center_bottom() - vec2(0.5 * hint.size().x, hint.size().y + 8.0), hint);
    let narrow = theme::is_narrow(ui.ctx());
    let corner = sky.rect.min + vec2(16.0, 12.0);
    let width = (sky.rect.width() - 130.0).clamp(100.0, 400.0);
    let title = painter.layout(report.presentation.title.clone(), FontId::proportional(20.0), theme::INK, width);
    let about = painter.layout(report.presentation.description.clone(), FontId::proportional(13.0), theme::INK, width);
    if !narrow || sky.rect.height() > 480.0 {
        paint_shaded(&painter, corner + vec2(0.0, title.size().y + 6.0), about);
    }
    paint_shaded(&painter, corner, title);

    let corner = Rect::from_min_size(sky.rect.right_top() + vec2(-98.0, 10.0), vec2(88.0, 240.0));
    let ui = &mut ui.new_child(
        egui::UiBuilder::new().max_rect(corner).layout(egui::Layout::top_down_justified(egui::Align::Center)),
    );
    ui.set_opacity(0.85);
    let framing = [(Action::FrameAll, "Frame all"), (Action::Centre, "Centre"), (Action::Follow, "Follow")];
    for (action, label) in crate::app::bars::ZOOM.into_iter().filter(|_| !narrow).chain(framing) {
        editor.button(ui, report, action, label);
    }
}

fn hint(editor: &Editor, report: &Report) -> String {
    let kind = editor.tools.recipe.kind.name().to_lowercase();
    match (&editor.tools.drag, editor.tools.tool) {
        (Some(Drag::Launch(_) | Drag::Add(_)), _) => "Let go to launch along the path. Esc cancels.".to_owned(),
        (Some(Drag::Move(..) | Drag::Obstacle(_)), _) => "Let go to put it here. Esc cancels.".to_owned(),
        (Some(Drag::Box(_)), _) => "Let go to select everything in the box.".to_owned(),
        (_, Tool::View) if report.presentation.click_restarts => {
            "Click to throw again. Drag to pan, scroll to zoom.".to_owned()
        }
        (_, Tool::View) if report.world.planar => {
            "Drag to pan, scroll to zoom, click a body to learn about it.".to_owned()
        }
        (_, Tool::View) if editor.view.size.x as f32 / editor.view.pixels_per_point < theme::NARROW => {
            "Drag to turn, pinch to zoom, tap a body.".to_owned()
        }
        (_, Tool::View) => {
            "Drag to turn, right-drag to pan, scroll to zoom, click a body to learn about it.".to_owned()
        }
        (_, Tool::Move) => {
            "Drag a body to move it, or the sky to select many. Scroll on the selection to resize it.".to_owned()
        }
        (_, Tool::Launch) => "Pull a body back and let go. To throw a galaxy, first drag a box around it.".to_owned(),
        (_, Tool::Add) if editor.tools.recipe.kind == Kind::Moon => {
            "Click near a planet to give it a moon, or pull back and let go to throw one.".to_owned()
        }
        (_, Tool::Add) if report.challenge.is_some() => "Press, pull back and let go to throw a planet.".to_owned(),
        (_, Tool::Add) if editor.tools.recipe.kind.is_obstacle() => format!("Drag to draw a {kind}."),
        (_, Tool::Add) if editor.tools.recipe.kind == Kind::Ring => "Click where the ring should pass.".to_owned(),
        (_, Tool::Add) => "Click to place it, or press, pull back and let go to throw it.".to_owned(),
    }
}

/// The scale bar and the legend stand `above` the bottom of the sky.
fn paint_annotations(editor: &Editor, painter: &Painter, report: &Report, above: f32) {
    let scene = &report.frame_data.scene;
    let shot = editor.view.shot(report, editor.style);
    let scale = editor.view.pixels_per_point;
    let pixel = |at: Pos2| glam::Vec2::new(at.x, at.y).round() * scale;
    let mut all = annotations::scale_bar(scene, &shot, pixel(painter.clip_rect().left_bottom() + vec2(16.0, -above)));
    all.extend(annotations::legend(scene, &shot, pixel(painter.clip_rect().right_bottom() - vec2(16.0, above))));
    if editor.style.labels {
        all.extend(annotations::labels(scene, &report.sample, &shot));
    }
    let point = |pixel: glam::Vec2| pos2(pixel.x, pixel.y) / scale;
    for annotation in all {
        match annotation {
            Annotation::Bar { min, max, colour } => {
                painter.rect_filled(Rect::from_min_max(point(min), point(max)), 0, theme::colour(colour));
            }
            Annotation::Text { text, at, align, size, colour } => {
                let galley = painter.layout_no_wrap(text, FontId::proportional(size / scale), theme::colour(colour));
                paint_edged(painter, point(at) - galley.size() * vec2(align, 0.5), galley);
            }
        }
    }
}

fn paint_path(editor: &Editor, painter: &Painter, points: impl IntoIterator<Item = DVec3>, stroke: Stroke) {
    let near = painter.clip_rect().expand(4000.0);
    let seen: Vec<Option<Pos2>> =
        points.into_iter().map(|point| Some(editor.view.project(point)?.0).filter(|&at| near.contains(at))).collect();
    painter.extend(seen.split(Option::is_none).map(|run| Shape::line(run.iter().flatten().copied().collect(), stroke)));
}

fn level_circle(editor: &Editor, painter: &Painter, centre: DVec3, radius: f64, stroke: Stroke) {
    let turn = |index: i32| DVec2::from_angle(f64::from(index) * std::f64::consts::TAU / 120.0);
    paint_path(editor, painter, (0..=120).map(|index| centre + turn(index).extend(0.0) * radius), stroke);
}

fn ring(editor: &Editor, painter: &Painter, body: &SampledBody, colour: Color32) {
    if let Some((centre, scale)) = editor.view.project(body.position) {
        painter.circle_stroke(centre, (body.radius as f32 * scale).clamp(4.0, 4000.0) + 5.0, Stroke::new(1.3, colour));
    }
}

fn paint_orbit(editor: &Editor, painter: &Painter, body: &SampledBody, apart: &[u64], report: &Report) {
    let Some(primary) = report.model.primary(body, apart).filter(|primary| primary.mass >= body.mass) else {
        return;
    };
    let reach = (4.0 * editor.view.camera.distance).max(2.0 * body.position.distance(primary.position));
    let outline =
        primary.orbit_of(body).filter(|_| primary.id.is_some()).map(|orbit| orbit.outline(reach)).unwrap_or_default();
    paint_path(
        editor,
        painter,
        outline.into_iter().map(|point| primary.position + point),
        Stroke::new(1.0, ACCENT.gamma_multiply(0.45)),
    );
}

fn paint_selection(editor: &Editor, painter: &Painter, report: &Report) {
    let Some(selected) = &report.selected else { return };
    ring(editor, painter, selected, ACCENT);
    if editor.tools.drag.as_ref().is_none_or(|drag| !drag.holds_time()) {
        paint_orbit(editor, painter, selected, &report.selection, report);
    }
}

/// The path with a dark edge, its speed, and the place of any impact.
fn paint_throw(editor: &Editor, painter: &Painter, at: Pos2, report: &Report) {
    let Some(throw) = &editor.tools.throw else { return };
    let units = report.frame_data.scene.units;
    let path = &throw.forecast.path;
    for stroke in [Stroke::new(4.5, Color32::from_black_alpha(170)), Stroke::new(1.8, GOOD)] {
        paint_path(editor, painter, path.iter().copied(), stroke);
    }
    let caption = |at: Pos2, text: String, colour: Color32| {
        paint_shaded(painter, at + vec2(16.0, -26.0), painter.layout_no_wrap(text, FontId::proportional(14.0), colour));
    };
    caption(at, units.show(Quantity::Speed, throw.speed), theme::INK);
    if let Some((hit, (end, _))) = throw.forecast.hit().zip(path.last().and_then(|&end| editor.view.project(end))) {
        for spoke in (0..8).map(|turn| egui::Vec2::angled(turn as f32 * std::f32::consts::FRAC_PI_4)) {
            painter.line_segment([end + 5.0 * spoke, end + 12.0 * spoke], Stroke::new(2.0, WARNING));
        }
        // It goes below, since the body's name is above.
        caption(
            end + vec2(0.0, 30.0),
            format!("Hits {} at {}", report.model.name(hit.id), units.show(Quantity::Speed, hit.speed_at_contact())),
            WARNING,
        );
    }
}

/// It points along its path, with a flame opposite to its thrust.
fn paint_ship(editor: &Editor, painter: &Painter, ship: &SampledBody) {
    let Some((centre, _)) = editor.view.project(ship.position) else { return };
    let forwards = vec2(ship.velocity.x as f32, -ship.velocity.y as f32).normalized();
    let shape = |corners: &[[f32; 2]], along: egui::Vec2| {
        corners.iter().map(|[x, y]| centre + along * *x - along.rot90() * *y).collect::<Vec<Pos2>>()
    };
    let stick = editor.playback.stick.as_vec2();
    if stick != glam::Vec2::ZERO {
        let thrust = (forwards * stick.y - forwards.rot90() * stick.x).normalized();
        painter.add(Shape::convex_polygon(
            shape(&[[-4.0, 4.0], [-24.0, 0.0], [-4.0, -4.0]], thrust),
            Color32::from_rgb(255, 190, 80),
            Stroke::NONE,
        ));
    }
    for (corners, colour) in [
        (&[[1.0, 0.0], [-11.0, 9.0], [-11.0, -9.0]][..], Color32::from_rgb(235, 95, 70)),
        (&[[14.0, 0.0], [5.0, 4.5], [-9.0, 4.0], [-9.0, -4.0], [5.0, -4.5]], theme::INK),
    ] {
        painter.add(Shape::convex_polygon(shape(corners, forwards), colour, Stroke::NONE));
    }
    painter.circle_filled(centre + 4.0 * forwards, 2.2, Color32::from_rgb(40, 110, 200));
}

fn paint_tool(editor: &Editor, painter: &Painter, at: Pos2, report: &Report) {
    match &editor.tools.drag {
        Some(Drag::Box(from)) => {
            painter.rect(
                Rect::from_two_pos(*from, at),
                2,
                ACCENT.gamma_multiply(0.1),
                Stroke::new(1.0, ACCENT),
                StrokeKind::Inside,
            );
        }
        Some(Drag::Move(body, grasped)) => {
            let position = body.position + editor.view.place(at, body.position) - *grasped;
            paint_path(editor, painter, [body.position, position], Stroke::new(1.0, ACCENT.gamma_multiply(0.5)));
            ring(editor, painter, &SampledBody { position, ..*body }, Color32::WHITE);
        }
        Some(Drag::Launch(body) | Drag::Add(body)) => {
            ring(editor, painter, body, Color32::WHITE);
            paint_path(
                editor,
                painter,
                [body.position, editor.view.place(at, body.position)],
                Stroke::new(1.5, WARNING),
            );
            paint_throw(editor, painter, at, report);
        }
        Some(Drag::Obstacle(from)) => {
            let ends = [*from, editor.view.place(at, *from)];
            let corners = match obstacle(editor, ends, report).shape {
                model::Shape::Wall { point, normal } => {
                    [-1.0, 1.0].map(|side| point + normal.cross(DVec3::Z) * side * editor.view.camera.distance).to_vec()
                }
                model::Shape::Box { min, max } => {
                    [min, min.with_x(max.x), max, min.with_y(max.y), min].map(|corner| corner.with_z(from.z)).to_vec()
                }
            };
            paint_path(editor, painter, corners, Stroke::new(2.0, ACCENT));
        }
        None if editor.tools.recipe.kind.is_obstacle() || report.challenge.is_some() => {}
        None if editor.tools.tool == Tool::Add => {
            let mut outline = outline(editor, at, report);
            outline.velocity = editor.tools.recipe.velocity(&outline, &report.model);
            ring(editor, painter, &outline, Color32::from_white_alpha(120));
            paint_orbit(editor, painter, &outline, &[], report);
        }
        _ => {}
    }
    for planet in
        report.model.major().iter().filter(|_| editor.tools.tool == Tool::Add && editor.tools.recipe.kind == Kind::Moon)
    {
        level_circle(
            editor,
            painter,
            planet.position,
            0.4 * report.model.hill_radius(planet),
            Stroke::new(1.0, GOOD.gamma_multiply(0.6)),
        );
    }
}

fn paint_games(editor: &Editor, painter: &Painter, report: &Report) {
    let pilot = report.presentation.pilot.filter(|_| !report.world.acts());
    if let Some(ship) = pilot.and_then(|pilot| report.sample.body(pilot.body)) {
        let body = Body::new(ship.mass).sized(ship.radius).at(ship.position).moving(ship.velocity);
        let path =
            report.model.flight(body, &[ship.id], 14.0 * report.usual_speed, editor.view.followed()).forecast().path;
        paint_path(editor, painter, path, Stroke::new(1.3, GOOD.gamma_multiply(0.7)));
        paint_ship(editor, painter, ship);
    }
    if let Some((goal, reach)) =
        report.presentation.pilot.and_then(|pilot| Some((report.sample.body(pilot.goal?)?, pilot.reach)))
    {
        level_circle(editor, painter, goal.position, reach, Stroke::new(2.0, Color32::from_rgb(255, 210, 90)));
    }
    let Some(challenge) = &report.challenge else { return };
    level_circle(editor, painter, DVec3::ZERO, Challenge::BOUNDARY, Stroke::new(1.5, WARNING.gamma_multiply(0.6)));
    for body in &report.sample.bodies {
        let Some((share, (centre, scale))) = challenge.progress(body.id).zip(editor.view.project(body.position)) else {
            continue;
        };
        let radius = body.radius as f32 * scale + 9.0;
        let arc = (0..=32).map(|index| {
            centre + radius * egui::Vec2::angled(index as f32 / 32.0 * share as f32 * std::f32::consts::TAU)
        });
        painter.line(arc.collect(), Stroke::new(1.6, if share < 1.0 { theme::FAINT_INK } else { GOOD }));
    }
    if let Some(Ending::Collision(position) | Ending::Escape(position)) = challenge.ending {
        ring(editor, painter, &SampledBody { position, radius: 0.08, ..SampledBody::default() }, WARNING);
    }
}
