//! The orbit challenge: keep as many bodies in orbit as you can, with no collision or escape.

use crate::io::replace_file;
use crate::model::{Body, BodyId, Camera, Collision, Collisions, Colour, Error, Result, State, Units};
use crate::render::SampledBody;
use glam::DVec3;
use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::path::Path;

const KEPT_SCORES: usize = 5;
const SCORES: &str = "orbit-challenge.json";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Collision(DVec3),
    Escape(DVec3),
}

#[derive(Clone, Debug, Default)]
pub struct Challenge {
    /// The most bodies that have been in orbit at once.
    pub score: usize,
    pub ending: Option<Ending>,
    /// Of earlier games, the highest first.
    pub high_scores: Vec<usize>,
    /// Each body's last direction from its primary, and the turn that it has made, in radians.
    tracks: BTreeMap<BodyId, (DVec3, f64)>,
    kept_score: usize,
}

impl Challenge {
    /// In astronomical units from the origin.
    pub const BOUNDARY: f64 = 2.0;
    const STAR: BodyId = 0;

    pub fn scene() -> State {
        let mut star = Body::new(1.0).sized(0.09).named("Star").pinned();
        star.look.colour = Some(Colour([255, 217, 160]));
        let mut state = State::new([star].into_iter().collect());
        (state.settings.units, state.settings.collisions, state.world.planar) =
            (Some(Units::Solar), Collisions::Merge, true);
        let shown = &mut state.presentation;
        shown.title = "Orbit challenge".to_owned();
        shown.description =
            "Throw as many planets into orbit as you can. They pull on each other, and one collision or escape ends the game.".to_owned();
        shown.camera = Some(Camera::overhead(DVec3::ZERO, 7.2));
        (shown.duration, shown.trail_time) = (Some(4500.0), Some(200.0));
        state
    }

    /// High scores come from `folder`.
    pub fn new(folder: &Path) -> Self {
        let read = crate::io::read_text(&folder.join(SCORES)).ok().and_then(|text| serde_json::from_str(&text).ok());
        Self { high_scores: read.unwrap_or_default(), ..Self::default() }
    }

    /// How much of its first orbit a body has made, up to 1.
    pub fn progress(&self, id: BodyId) -> Option<f64> {
        self.tracks.get(&id).map(|(_, turned)| (turned.abs() / TAU).min(1.0))
    }

    /// Bodies that were `moved` by hand must last a new orbit.
    pub fn disturb(&mut self, moved: impl Fn(BodyId) -> bool) {
        self.tracks.retain(|&id, _| !moved(id));
    }

    /// Call at least a few times an orbit. `centre` gives the place of what a body orbits.
    pub fn judge(
        &mut self,
        bodies: &[SampledBody],
        collisions: &[Collision],
        centre: impl Fn(&SampledBody) -> Option<DVec3>,
    ) {
        let escaped = bodies.iter().find(|body| body.position.length() > Self::BOUNDARY);
        let collided = collisions.first().map(|collision| Ending::Collision(collision.place));
        self.ending = self.ending.or(collided).or(escaped.map(|body| Ending::Escape(body.position)));
        if self.ending.is_some() {
            return;
        }
        let track = |body: &SampledBody| {
            let direction = body.position - centre(body)?;
            let (last, turned) = self.tracks.get(&body.id).copied().unwrap_or((direction, 0.0));
            let turn = last.cross(direction).z.atan2(last.dot(direction));
            Some((body.id, (direction, if turned.abs() < TAU { turned + turn } else { turned })))
        };
        self.tracks = bodies.iter().filter(|body| body.id != Self::STAR).filter_map(track).collect();
        self.score = self.score.max(self.tracks.values().filter(|(_, turned)| turned.abs() >= TAU).count());
    }

    /// Writes the score whenever it has risen, so that a game that is left still counts.
    pub fn keep_score(&mut self, folder: &Path) -> Result<()> {
        if std::mem::replace(&mut self.kept_score, self.score) == self.score {
            return Ok(());
        }
        let mut scores = [&self.high_scores[..], &[self.score]].concat();
        scores.sort_by(|a, b| b.cmp(a));
        scores.truncate(KEPT_SCORES);
        crate::platform::make_folder(folder).map_err(Error::file(folder))?;
        replace_file(&folder.join(SCORES), |file| Ok(serde_json::to_writer(file, &scores)?))
    }
}
