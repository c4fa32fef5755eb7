//! The camera, what it follows, and the way between the screen's points and the scene.

use crate::model::{BodyId, Camera, Collision, Impact};
use crate::render::{Shot, Style};
use crate::sandbox::Report;
use egui::{Pos2, Vec2, pos2};
use glam::{DVec2, DVec3, UVec2};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follow {
    Nothing,
    Body(BodyId),
    CentreOfMass,
}

pub struct Viewpoint {
    /// Its target is an offset from what is followed.
    pub camera: Camera,
    pub follow: Follow,
    /// Where that is.
    anchor: DVec3,
    /// The camera stays this far from it.
    least_distance: f64,
    /// A followed body that has vanished, and may turn out to have merged.
    lost: Option<BodyId>,
    /// The middle of the sky between the panels, in pixels from the middle of the window.
    shift: glam::Vec2,
    planar: bool,
    pub size: UVec2,
    pub pixels_per_point: f32,
}

impl Default for Viewpoint {
    fn default() -> Self {
        let camera = Camera::framing(DVec3::ZERO, 1.0);
        let follow = Follow::Nothing;
        Self {
            camera,
            follow,
            anchor: DVec3::ZERO,
            least_distance: 0.0,
            lost: None,
            shift: glam::Vec2::ZERO,
            planar: false,
            size: UVec2::ONE,
            pixels_per_point: 1.0,
        }
    }
}

impl Viewpoint {
    pub fn fit(&mut self, context: &egui::Context) {
        self.pixels_per_point = context.pixels_per_point();
        let size = context.viewport_rect().size() * self.pixels_per_point;
        self.size = UVec2::new(size.x.round() as u32, size.y.round() as u32).max(UVec2::ONE);
    }

    pub fn centre_on(&mut self, sky: egui::Rect) {
        self.shift = (self.pixel(sky.center()).as_vec2() - 0.5 * self.size.as_vec2()).round();
    }

    /// What the followed body has merged into, if it is among these.
    pub fn successor(&self, collisions: &[Collision]) -> Option<BodyId> {
        let own = self.followed().or(self.lost)?;
        collisions.iter().filter(|collision| collision.body == own).find_map(|collision| match collision.impact {
            Impact::MergedInto(other) | Impact::TornBy(other) => Some(other),
            _ => None,
        })
    }

    pub fn begin(&mut self, report: &Report) {
        (self.camera, self.planar) = (report.presentation.camera.unwrap_or(self.camera), report.world.planar);
        (self.follow, self.anchor) = (Follow::Nothing, DVec3::ZERO);
        report.presentation.follow.into_iter().for_each(|id| self.start_following(Follow::Body(id)));
    }

    pub fn start_following(&mut self, follow: Follow) {
        self.camera.target = if follow == Follow::Nothing { self.camera.target + self.anchor } else { DVec3::ZERO };
        self.anchor *= f64::from(follow != Follow::Nothing);
        (self.follow, self.lost, self.least_distance) = (follow, None, 0.0);
    }

    pub fn keep_up(&mut self, report: &Report) {
        match self.follow {
            Follow::Nothing => {}
            Follow::CentreOfMass => self.anchor = report.model.centre_of_mass(),
            Follow::Body(id) => match report.sample.body(id) {
                Some(body) => (self.anchor, self.least_distance) = (body.position, body.radius / Camera::HALF_VIEW),
                None => {
                    self.start_following(Follow::Nothing);
                    self.lost = Some(id);
                }
            },
        }
    }

    pub fn followed(&self) -> Option<BodyId> {
        if let Follow::Body(id) = self.follow { Some(id) } else { None }
    }

    /// The camera where it is, following nothing.
    pub fn still(&self) -> Shot {
        let camera = Camera { target: self.camera.target + self.anchor, ..self.camera };
        Shot { point: self.pixels_per_point, shift: self.shift, ..Shot::new(self.size, camera, 0.0) }
    }

    pub fn shot(&self, report: &Report, style: Style) -> Shot {
        let still = self.still();
        let follow = self.followed();
        let range = if style.colouring == Default::default() {
            still.range
        } else {
            report.sample.range(style.colouring, style.dark_matter)
        };
        let camera = if follow.is_some() { self.camera } else { still.camera };
        Shot { camera, follow, time: report.sample.time, style, range, adapt: 0.25, ..still }
    }

    pub fn pixel(&self, at: Pos2) -> DVec2 {
        DVec2::new(at.x.into(), at.y.into()) * f64::from(self.pixels_per_point)
    }

    /// Where a point is on screen, and the screen's points for a unit of length there.
    pub fn project(&self, point: DVec3) -> Option<(Pos2, f32)> {
        let (pixel, scale) = self.still().project(point)?;
        let at = (pixel.as_vec2() / self.pixels_per_point).clamp_length_max(1e6);
        Some((pos2(at.x, at.y), scale as f32 / self.pixels_per_point))
    }

    /// The point under `at` that is level with `level`. From a low angle, it is as far away as `level` instead.
    pub fn place(&self, at: Pos2, level: DVec3) -> DVec3 {
        let shot = self.still();
        let pixel = self.pixel(at);
        let level_with = shot.unproject(pixel, level, DVec3::Z).filter(|_| self.camera.elevation.abs() > 12.0);
        level_with.or_else(|| shot.unproject(pixel, level, self.camera.axes()[2])).unwrap_or(level)
    }

    /// Where new bodies go: in the plane of what is followed, or else the plane z = 0.
    pub fn floor(&self) -> DVec3 {
        (self.camera.target + self.anchor).with_z(self.anchor.z)
    }

    pub fn pan(&mut self, points: Vec2) {
        let views = f64::from(self.pixels_per_point) / f64::from(self.size.min_element());
        self.camera.pan(-f64::from(points.x) * views, f64::from(points.y) * views);
    }

    /// A planar scene pans instead.
    pub fn orbit(&mut self, points: Vec2) {
        match self.planar {
            true => self.pan(points),
            false => self.camera.orbit(-0.3 * f64::from(points.x), 0.3 * f64::from(points.y)),
        }
    }

    /// What is at `towards` stays there, unless a body is being followed.
    pub fn zoom(&mut self, factor: f64, towards: Option<Pos2>) {
        if let Some(at) = towards.filter(|_| self.follow == Follow::Nothing) {
            let target = self.camera.target;
            let point = self.place(at, self.floor()) - target;
            self.camera.target += point.clamp_length_max(2.0 * self.camera.distance) * (1.0 - 1.0 / factor);
        }
        self.camera.zoom(factor.min((self.camera.distance / self.least_distance).max(1.0)));
    }

    pub fn frame_all(&mut self, report: &Report) {
        let ids: Vec<BodyId> = report.sample.bodies.iter().map(|body| body.id).collect();
        let Some(all) = report.sample.as_one(&ids, usize::MAX) else { return };
        let reach = |body: &crate::render::SampledBody| body.position.distance(all.position) + 4.0 * body.radius;
        let radius =
            if ids.len() < 100 { report.sample.bodies.iter().map(reach).fold(0.0, f64::max) } else { all.radius };
        self.start_following(Follow::Nothing);
        self.camera.target = all.position;
        self.camera.distance =
            if radius > 0.0 { Camera::framing(all.position, 1.15 * radius).distance } else { self.camera.distance };
    }
}
