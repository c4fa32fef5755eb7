//! Paints stations, wormholes and shots over the planets, and lets a drag aim.

use super::{Artillery, Phase};
use crate::app::feedback::flash;
use crate::app::theme;
use crate::games::artillery::{Aim, End, Flight, Game, Order, STATION_RADIUS};
use egui::{Align2, Color32, FontId, Painter, Pos2, Sense, Stroke, Ui, Vec2, pos2, vec2};
use glam::{DVec2, DVec3};

pub const TEAM_NAMES: [&str; 6] = ["Blue", "Red", "Green", "Gold", "Violet", "White"];
/// How long an explosion lasts, in the time of flight.
pub const BLAST_TIME: f64 = 1.3;
/// The length of the aiming line at full power.
const FULL_PULL: f64 = 2.2;

pub fn team_colour(team: usize) -> Color32 {
    let [red, green, blue] =
        [[100, 180, 255], [255, 110, 100], [120, 225, 150], [255, 210, 90], [200, 145, 255], [235, 235, 240]][team];
    Color32::from_rgb(red, green, blue)
}

impl Artillery {
    fn at(&self, place: DVec2) -> Pos2 {
        let pixel = self.shot.project(place.extend(0.0)).unwrap_or_default().0.as_vec2() / self.shot.point;
        pos2(pixel.x, pixel.y)
    }

    fn length(&self, length: f64) -> f32 {
        (length * self.shot.scale()) as f32 / self.shot.point
    }

    pub(super) fn field(&mut self, ui: &mut Ui) {
        let field = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::CLICK | Sense::DRAG);
        let pixel =
            field.interact_pointer_pos().map(|at| DVec2::new(at.x.into(), at.y.into()) * f64::from(self.shot.point));
        let pointer = pixel.and_then(|pixel| self.shot.unproject(pixel, DVec3::ZERO, DVec3::Z));
        let aims = matches!(self.phase, Phase::Aiming) && self.people().contains(&self.aiming);
        if let Some(((game, _), pointer)) = self.game.as_mut().filter(|_| aims).zip(pointer) {
            let station = &mut game.stations[self.aiming];
            let pull = pointer.truncate() - station.position;
            let power = ((pull.length() - STATION_RADIUS) / FULL_PULL).clamp(0.0, 1.0);
            station.order = Order::Fire(Aim { angle: pull.to_angle().to_degrees().rem_euclid(360.0), power });
        }
        let (Some((game, _)), painter) = (&self.game, ui.painter_at(field.rect)) else { return };
        self.paint_wormholes(&painter, game);
        let flown = if let Phase::Flying(_, flown) = self.phase { flown } else { f64::INFINITY };
        for (age, volley) in self.volleys.iter().rev().enumerate().rev() {
            let (until, strength) =
                if age == 0 { (flown, 0.85) } else { (f64::INFINITY, (0.4 * 0.75f32.powi(age as i32)).max(0.12)) };
            volley.iter().for_each(|flight| {
                self.paint_flight(
                    &painter,
                    flight,
                    until,
                    team_colour(game.stations[flight.owner].player.team),
                    strength,
                )
            });
        }
        self.paint_stations(&painter, game, flown, aims);
        if aims {
            let hint = "Drag from your station to aim: the farther, the harder. Then fire.";
            painter.text(
                field.rect.center_bottom() - vec2(0.0, 8.0),
                Align2::CENTER_BOTTOM,
                hint,
                FontId::proportional(13.0),
                theme::FAINT_INK,
            );
        }
    }

    fn paint_wormholes(&self, painter: &Painter, game: &Game) {
        for (pair, colour) in
            game.map.wormholes.iter().zip([Color32::from_rgb(190, 110, 255), Color32::from_rgb(70, 220, 210)])
        {
            for (mouth, ring) in pair.iter().flat_map(|mouth| (0..7).map(move |ring| (mouth, ring))) {
                let share = 0.8f32.powi(ring);
                painter.circle_stroke(
                    self.at(mouth.centre),
                    self.length(mouth.radius) * share,
                    Stroke::new(2.2 * share, colour.gamma_multiply(share)),
                );
            }
        }
    }

    fn paint_flight(&self, painter: &Painter, flight: &Flight, until: f64, colour: Color32, strength: f32) {
        let mut head = None;
        for leg in &flight.legs {
            let points: Vec<Pos2> =
                leg.iter().take_while(|(time, _)| *time <= until).map(|&(_, place)| self.at(place)).collect();
            head = points.last().copied().or(head);
            painter.line(points, Stroke::new(1.4, colour.gamma_multiply(strength)));
        }
        let (Some(head), age) = (head, (until - flight.last().0) / BLAST_TIME) else { return };
        let shown = painter.clip_rect().shrink(6.0).clamp(head);
        if age < 0.0 && shown == head {
            painter.circle(head, 3.0, Color32::WHITE, Stroke::new(2.0, colour));
        } else if age < 0.0 {
            // It is out of sight, and may come back.
            painter.circle_stroke(shown, 4.0, Stroke::new(1.5, colour));
        } else if age < 1.0 && flight.end != End::Spent {
            flash(painter, head, self.length(if flight.end == End::Planet { 0.25 } else { 0.8 }), age as f32);
        }
    }

    fn paint_stations(&self, painter: &Painter, game: &Game, flown: f64, aims: bool) {
        let flying = self.volleys.last().filter(|_| flown.is_finite()).into_iter().flatten();
        for (index, station) in game.stations.iter().enumerate() {
            let centre = self.at(station.position);
            let radius = self.length(STATION_RADIUS);
            let colour = team_colour(station.player.team);
            if !station.alive
                || flying.clone().any(|flight| flight.end == End::Station(index) && flight.last().0 < flown)
            {
                for arm in [vec2(0.6, 0.6), vec2(0.6, -0.6)] {
                    painter.line_segment(
                        [centre - arm * radius, centre + arm * radius],
                        Stroke::new(1.5, colour.gamma_multiply(0.5)),
                    );
                }
                continue;
            }
            if let Order::Fire(aim) = station.order {
                let heading = Vec2::angled(-aim.angle.to_radians() as f32);
                painter.line_segment([centre, centre + heading * 1.55 * radius], Stroke::new(0.35 * radius, colour));
                if aims && index == self.aiming {
                    let tip = centre + heading * self.length(STATION_RADIUS + aim.power * FULL_PULL);
                    painter.extend(egui::Shape::dashed_line(
                        &[centre, tip],
                        Stroke::new(1.3, Color32::WHITE),
                        5.0,
                        4.0,
                    ));
                    painter.circle_filled(tip, 3.0, Color32::WHITE);
                }
            }
            painter.circle(centre, radius, Color32::from_rgb(16, 20, 30), Stroke::new(2.0, colour));
            painter.text(centre, Align2::CENTER_CENTER, index + 1, FontId::proportional(1.2 * radius), Color32::WHITE);
            let who = station.player.level.map_or("Person".to_owned(), |level| format!("Level {level}"));
            painter.text(centre + vec2(0.0, 1.7 * radius), Align2::CENTER_TOP, who, FontId::proportional(11.0), colour);
        }
    }
}
