//! A body that is pulled back and let go: its velocity, its aim, and the watch on its impact.

use super::pointer::Drag;
use crate::app::sky::viewpoint::Follow;
use crate::app::{Editor, Tool};
use crate::model::{Body, BodyId, Camera};
use crate::render::SampledBody;
use crate::sandbox::{Approach, Forecast, Report};
use egui::Pos2;
use glam::DVec3;

/// A pull of this share of the view's height launches at the speed of a circular orbit.
const CIRCULAR_PULL: f64 = 0.14;
/// A throw that passes within this share of the view's height of a body is aimed at it.
const SNAP_REACH: f64 = 0.025;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Aim {
    #[default]
    HeadOn,
    Graze,
    Free,
}

impl Aim {
    pub const ALL: [Self; 3] = [Self::HeadOn, Self::Graze, Self::Free];

    pub fn name(self) -> &'static str {
        ["hits head-on", "grazes it", "flies free"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Throw {
    /// The velocity before any aiming, and the time, for which this was worked out.
    pulled: (DVec3, f64),
    pub velocity: DVec3,
    /// Relative to what it orbits.
    pub speed: f64,
    pub forecast: Forecast,
}

/// One that a throw is on its way to.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    pub target: BodyId,
    pub time: f64,
    contact: f64,
    speed: f64,
    pub is_watched: bool,
}

impl Impact {
    pub fn of(hit: &Approach, now: f64) -> Self {
        Self {
            target: hit.id,
            time: now + hit.time,
            contact: hit.contact,
            speed: hit.speed_at_contact(),
            is_watched: false,
        }
    }
}

impl Editor {
    /// The velocity of a much heavier primary, and what a pull to `at` adds to it.
    fn pull(&self, body: &SampledBody, apart: &[BodyId], at: Pos2, report: &Report) -> [DVec3; 2] {
        let view_height = self.view.camera.view_height();
        let primary = report.model.primary(body, apart).filter(|primary| primary.mass > 0.01 * body.mass);
        let otherwise = if report.world.acts() { 0.4 } else { 0.03 } * view_height / report.usual_speed;
        let usual = primary.and_then(|primary| primary.circular_speed(body)).unwrap_or(otherwise);
        let pull = (body.position - self.view.place(at, body.position)) / (CIRCULAR_PULL * view_height);
        [
            primary.filter(|primary| primary.mass > 10.0 * body.mass).map_or(DVec3::ZERO, |primary| primary.velocity),
            pull * usual,
        ]
    }

    /// Brings `tools.throw` up to date with a drag that has come to `at`.
    pub(in crate::app) fn aim_throw(&mut self, at: Pos2, report: &Report) {
        let (body, apart) = match &self.tools.drag {
            Some(Drag::Launch(body)) => (body, &report.selection[..]),
            Some(Drag::Add(body)) => (body, &[][..]),
            _ => return self.tools.throw = None,
        };
        let [base, pull] = self.pull(body, apart, at, report);
        let pulled = (base + pull, report.sample.time);
        if self.tools.throw.as_ref().is_some_and(|throw| throw.pulled == pulled) {
            return;
        }
        let is_crowd =
            if self.tools.tool == Tool::Add { self.tools.recipe.kind.is_crowd() } else { body.id == BodyId::MAX };
        let own = report.only_selected.clone().filter(|_| !apart.is_empty()).unwrap_or_default();
        let probe = Body { mass: body.mass, radius: body.radius * f64::from(!is_crowd), pinned: false, ..own };
        let span = if report.world.acts() { 2.5 } else { 10.0 } * self.playback.speed;
        let mut flight =
            report.model.flight(probe.at(body.position).moving(pulled.0), apart, span, self.view.followed());
        let offset = [Some(0.0), Some(0.75), None][self.tools.aim as usize].filter(|_| report.challenge.is_none());
        let velocity = offset
            .and_then(|offset| flight.aim(SNAP_REACH * self.view.camera.view_height(), offset))
            .unwrap_or(pulled.0);
        self.tools.throw =
            Some(Throw { pulled, velocity, speed: velocity.distance(base), forecast: flight.forecast() });
    }

    pub(in crate::app) fn watch_impact(&mut self, report: &Report) {
        let Some(impact) = &mut self.tools.impact else { return };
        (impact.is_watched, self.playback.playing, self.tools.tool) = (true, true, Tool::View);
        let target = impact.target;
        self.follow(Follow::Body(target), report);
        self.select(Vec::new());
    }

    /// Moves in and slows down as the impact nears, until the two take about a second to pass each other.
    pub(in crate::app) fn keep_up_with_impact(&mut self, report: &Report, seconds: f64) {
        let Some(impact) = self.tools.impact else { return };
        let wait = impact.time - report.sample.time;
        if impact.is_watched {
            let wanted = Camera::framing(DVec3::ZERO, 3.5 * impact.contact + impact.speed * wait.max(0.0)).distance;
            self.view.camera.zoom((self.view.camera.distance / wanted).max(1.0).powf((6.0 * seconds).min(1.0)));
            self.playback.speed = self.playback.speed.min((1.5 * wait).max(1.5 * impact.contact / impact.speed));
        }
        self.tools.impact.take_if(|_| wait < 0.0);
    }
}
