//! What is painted on the sky: names, the selection and its orbit, previews and hints.

use super::actions::Action;
use super::pointer::Drag;
use super::theme::{self, ACCENT, GOOD, WARNING};
use super::{App, Tool};
use crate::games::{Challenge, Ending};
use crate::model::Body;
use crate::render::SampledBody;
use crate::render::annotations::{self, Annotation};
use crate::sandbox::{Kind, Report};
use egui::{Align2, Color32, FontId, Galley, Painter, Pos2, Rect, Response, Shape, Stroke, StrokeKind, Ui, pos2, vec2};
use glam::{DVec2, DVec3};
use std::sync::Arc;

/// Faint text is lost over a bright crowd without a shade behind it.
fn paint_shaded(painter: &Painter, at: Pos2, text: Arc<Galley>) {
    if !text.is_empty() {
        painter.rect_filled(Rect::from_min_size(at, text.size()).expand(3.0), 4.0, Color32::from_black_alpha(150));
        painter.galley(at, text, theme::FAINT_INK);
    }
}

impl App {
    pub(super) fn overlay(&mut self, ui: &mut Ui, sky: &Response, report: &Report) {
        let painter = ui.painter_at(sky.rect);
        self.paint_selection(&painter, report);
        self.paint_games(&painter, report);
        self.paint_flashes(&painter);
        if let Some(at) = sky.interact_pointer_pos().or(sky.hover_pos()) {
            self.paint_tool(&painter, at, report);
        }
        let width = sky.rect.width() - 32.0;
        let hint = painter.layout(self.hint(report), FontId::proportional(13.0), theme::FAINT_INK, width);
        self.paint_annotations(&painter, report, hint.size().y + 20.0);
        paint_shaded(&painter, sky.rect.center_bottom() - vec2(0.5 * hint.size().x, hint.size().y + 8.0), hint);
        let title = painter.text(
            sky.rect.min + vec2(16.0, 12.0),
            Align2::LEFT_TOP,
            &report.presentation.title,
            FontId::proportional(20.0),
            theme::INK,
        );
        let width = (sky.rect.width() - 150.0).clamp(100.0, 400.0);
        let about = painter.layout(
            report.presentation.description.clone(),
            FontId::proportional(13.0),
            theme::FAINT_INK,
            width,
        );
        paint_shaded(&painter, title.left_bottom() + vec2(0.0, 3.0), about);

        let corner = Rect::from_min_size(sky.rect.right_top() + vec2(-98.0, 10.0), vec2(88.0, 200.0));
        let ui = &mut ui.new_child(
            egui::UiBuilder::new().max_rect(corner).layout(egui::Layout::top_down_justified(egui::Align::Center)),
        );
        ui.set_opacity(0.85);
        for (action, label) in [
            (Action::ZoomIn, "Zoom in"),
            (Action::ZoomOut, "Zoom out"),
            (Action::FrameAll, "Frame all"),
            (Action::Centre, "Centre"),
            (Action::Follow, "Follow"),
        ] {
            self.button(ui, report, action, label);
        }
    }

    fn hint(&self, report: &Report) -> String {
        let kind = self.recipe.kind.name().to_lowercase();
        match (&self.drag, self.tool) {
            (Some(Drag::Launch(_) | Drag::Add(_)), _) => "Let go to launch along the path. Esc cancels.".to_owned(),
            (Some(Drag::Move(..)), _) => "Let go to put it here. Esc cancels.".to_owned(),
            (Some(Drag::Box(_)), _) => "Let go to select everything in the box.".to_owned(),
            (_, Tool::View) if report.presentation.click_restarts => {
                "Click to throw again. Drag to pan, scroll to zoom.".to_owned()
            }
            (_, Tool::View) if report.world.planar => {
                "Drag to pan, scroll to zoom, click a body to learn about it.".to_owned()
            }
            (_, Tool::View) => {
                "Drag to turn, right-drag to pan, scroll to zoom, click a body to learn about it.".to_owned()
            }
            (_, Tool::Move) => {
                "Drag a body to move it, or the sky to select many. Scroll on the selection to resize it.".to_owned()
            }
            (_, Tool::Launch) => {
                "Pull a body back and let go. To throw a galaxy, first drag a box around it.".to_owned()
            }
            (_, Tool::Add) if self.recipe.kind == Kind::Moon => {
                "Click inside a planet's green circle, where a moon will last. Zoom in for room.".to_owned()
            }
            (_, Tool::Add) if self.recipe.kind == Kind::Ring => "Click where the ring should pass.".to_owned(),
            (_, Tool::Add) => format!("Click to place the {kind}, or press, pull back and let go to launch it."),
        }
    }

    /// The scale bar and the legend stand `above` the bottom of the sky.
    fn paint_annotations(&self, painter: &Painter, report: &Report, above: f32) {
        let (scene, shot, scale) =
            (&report.frame_data.scene, self.view.shot(report, self.style), self.view.pixels_per_point);
        let pixel = |at: Pos2| glam::Vec2::new(at.x, at.y).round() * scale;
        let mut all =
            annotations::scale_bar(scene, &shot, pixel(painter.clip_rect().left_bottom() + vec2(16.0, -above)));
        all.extend(annotations::legend(scene, &shot, pixel(painter.clip_rect().right_bottom() - vec2(16.0, above))));
        if self.style.labels {
            all.extend(annotations::labels(scene, &report.sample, &shot));
        }
        let point = |pixel: glam::Vec2| pos2(pixel.x, pixel.y) / scale;
        for annotation in all {
            match annotation {
                Annotation::Bar { min, max, colour } => {
                    painter.rect_filled(Rect::from_min_max(point(min), point(max)), 0, theme::colour(colour));
                }
                Annotation::Text { text, at, align, size, colour } => {
                    let galley =
                        painter.layout_no_wrap(text, FontId::proportional(size / scale), theme::colour(colour));
                    painter.galley(point(at) - galley.size() * vec2(align, 0.5), galley, theme::INK);
                }
            }
        }
    }

    fn path(&self, painter: &Painter, points: impl IntoIterator<Item = DVec3>, stroke: Stroke) {
        let near = painter.clip_rect().expand(4000.0);
        let seen: Vec<Option<Pos2>> =
            points.into_iter().map(|point| Some(self.view.project(point)?.0).filter(|&at| near.contains(at))).collect();
        painter.extend(
            seen.split(Option::is_none).map(|run| Shape::line(run.iter().flatten().copied().collect(), stroke)),
        );
    }

    fn level_circle(&self, painter: &Painter, centre: DVec3, radius: f64, stroke: Stroke) {
        let turn = |index: i32| DVec2::from_angle(f64::from(index) * std::f64::consts::TAU / 120.0);
        self.path(painter, (0..=120).map(|index| centre + turn(index).extend(0.0) * radius), stroke);
    }

    fn ring(&self, painter: &Painter, body: &SampledBody, colour: Color32) {
        if let Some((centre, scale)) = self.view.project(body.position) {
            painter.circle_stroke(
                centre,
                (body.radius as f32 * scale).clamp(4.0, 4000.0) + 5.0,
                Stroke::new(1.3, colour),
            );
        }
    }

    fn paint_orbit(&self, painter: &Painter, body: &SampledBody, apart: &[u64], report: &Report) {
        let Some(primary) = report.model.primary(body, apart).filter(|primary| primary.mass >= body.mass) else {
            return;
        };
        let reach = (4.0 * self.view.camera.distance).max(2.0 * body.position.distance(primary.position));
        let outline = primary
            .orbit_of(body)
            .filter(|_| primary.id.is_some())
            .map(|orbit| orbit.outline(reach))
            .unwrap_or_default();
        self.path(
            painter,
            outline.into_iter().map(|point| primary.position + point),
            Stroke::new(1.0, ACCENT.gamma_multiply(0.45)),
        );
    }

    fn paint_selection(&self, painter: &Painter, report: &Report) {
        let Some(selected) = &report.selected else { return };
        self.ring(painter, selected, ACCENT);
        if self.drag.as_ref().is_none_or(|drag| !drag.holds_time()) {
            self.paint_orbit(painter, selected, &report.selection, report);
        }
    }

    fn paint_tool(&self, painter: &Painter, at: Pos2, report: &Report) {
        match &self.drag {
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
                let position = body.position + self.view.place(at, body.position) - *grasped;
                self.path(painter, [body.position, position], Stroke::new(1.0, ACCENT.gamma_multiply(0.5)));
                self.ring(painter, &SampledBody { position, ..*body }, Color32::WHITE);
            }
            Some(Drag::Launch(body) | Drag::Add(body)) => {
                self.ring(painter, body, Color32::WHITE);
                self.path(painter, [body.position, self.view.place(at, body.position)], Stroke::new(1.5, WARNING));
                self.path(painter, self.launch_preview(at, report), Stroke::new(1.6, GOOD));
            }
            None if self.tool == Tool::Add => {
                let mut outline = self.outline(at, report);
                outline.velocity = self.recipe.velocity(&outline, &report.model);
                self.ring(painter, &outline, Color32::from_white_alpha(120));
                self.paint_orbit(painter, &outline, &[], report);
            }
            _ => {}
        }
        for planet in report.model.major().iter().filter(|_| self.tool == Tool::Add && self.recipe.kind == Kind::Moon) {
            self.level_circle(
                painter,
                planet.position,
                0.4 * report.model.hill_radius(planet),
                Stroke::new(1.0, GOOD.gamma_multiply(0.6)),
            );
        }
    }

    fn paint_games(&self, painter: &Painter, report: &Report) {
        let pilot = report.presentation.pilot.filter(|_| !report.world.acts());
        if let Some(ship) = pilot.and_then(|pilot| report.sample.body(pilot.body)) {
            let body = Body::new(ship.mass).sized(ship.radius).at(ship.position).moving(ship.velocity);
            let path = report.model.forecast(body, &[ship.id], 14.0 * report.usual_speed, self.view.followed());
            self.path(painter, path, Stroke::new(1.3, GOOD.gamma_multiply(0.7)));
        }
        let Some(challenge) = &report.challenge else { return };
        self.level_circle(painter, DVec3::ZERO, Challenge::BOUNDARY, Stroke::new(1.5, WARNING.gamma_multiply(0.6)));
        for body in &report.sample.bodies {
            let Some((share, (centre, scale))) = challenge.progress(body.id).zip(self.view.project(body.position))
            else {
                continue;
            };
            let radius = body.radius as f32 * scale + 9.0;
            let arc = (0..=32).map(|index| {
                centre + radius * egui::Vec2::angled(index as f32 / 32.0 * share as f32 * std::f32::consts::TAU)
            });
            painter.line(arc.collect(), Stroke::new(1.6, if share < 1.0 { theme::FAINT_INK } else { GOOD }));
        }
        if let Some(Ending::Collision(position) | Ending::Escape(position)) = challenge.ending {
            self.ring(painter, &SampledBody { position, radius: 0.08, ..SampledBody::default() }, WARNING);
        }
    }
}
