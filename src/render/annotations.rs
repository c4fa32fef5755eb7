//! Names, the scale bar, the clock and the legend, laid out for whoever does the lettering.

use super::shot::RAMP;
use super::{Colouring, RenderScene, Sample, SampledBody, Shot};
use crate::model::{Colour, Quantity, brief};
use glam::{DVec2, Vec2};

const INK: Colour = Colour([214, 222, 238]);
const MARGIN: f32 = 20.0;

/// Places and sizes are in pixels.
#[derive(Clone, Debug, PartialEq)]
pub enum Annotation {
    /// `align` is the share of the text's width that lies left of `at`, the middle of its height.
    Text {
        text: String,
        at: Vec2,
        align: f32,
        size: f32,
        colour: Colour,
    },
    Bar {
        min: Vec2,
        max: Vec2,
        colour: Colour,
    },
}

fn text(shot: &Shot, text: String, at: Vec2, align: f32, points: f32) -> Annotation {
    Annotation::Text { text, at, align, size: points * shot.point, colour: INK }
}

/// The names of the bodies. Where two would overlap, the heavier keeps its name.
pub fn labels(scene: &RenderScene, sample: &Sample, shot: &Shot) -> Vec<Annotation> {
    let shot = shot.unfollowed(sample);
    let mut taken = Vec::<(Vec2, Vec2)>::new();
    let place = |(id, name): &(u64, String)| {
        let body = sample.body(*id)?;
        let (pixel, scale) = shot.project(body.position)?;
        let hides = |other: &SampledBody| {
            let covers = |(at, near): (DVec2, f64)| near > scale && at.distance(pixel) < other.radius * near;
            other.radius > body.radius && shot.project(other.position).is_some_and(covers)
        };
        if scene.labels.iter().filter_map(|(id, _)| sample.body(*id)).any(hides) {
            return None;
        }
        let radius = ((body.radius * scale) as f32).max(4.0 * shot.point);
        let at = pixel.as_vec2() + Vec2::new(0.75, -0.75) * radius + Vec2::new(5.0, -7.0) * shot.point;
        let name: String = name.chars().filter(|letter| !letter.is_control()).take(32).collect();
        let min = at - 8.0 * shot.point;
        let max = at + Vec2::new(7.0 * name.chars().count() as f32, 8.0) * shot.point;
        let clear = taken.iter().all(|(low, high)| min.cmpgt(*high).any() || max.cmplt(*low).any());
        (clear && at.cmpgt(Vec2::ZERO).all() && at.cmplt(shot.size.as_vec2()).all()).then(|| {
            taken.push((min, max));
            text(&shot, name, at, 0.0, 13.0)
        })
    };
    scene.labels.iter().filter_map(place).collect()
}

/// A bar of a round length, with its lower left at `corner`.
pub fn scale_bar(scene: &RenderScene, shot: &Shot, corner: Vec2) -> Vec<Annotation> {
    let longest = f64::from(150.0 * shot.point) / shot.scale();
    let (unit, name) = scene.units.suiting(Quantity::Length, longest);
    let decade = 10f64.powf((longest / unit).log10().floor());
    let round = [5.0, 2.0].into_iter().map(|digit| digit * decade).find(|&length| length * unit <= longest);
    let length = round.unwrap_or(decade);
    let width = (length * unit * shot.scale()) as f32;
    let thickness = (1.5 * shot.point).round();
    vec![
        Annotation::Bar { min: corner - Vec2::Y * thickness, max: corner + Vec2::X * width, colour: INK },
        text(shot, format!("{} {name}", brief(length)), corner - Vec2::Y * 14.0 * shot.point, 0.0, 14.0),
    ]
}

/// The colour ramp and its ends, with its lower right at `corner`.
pub fn legend(scene: &RenderScene, shot: &Shot, corner: Vec2) -> Vec<Annotation> {
    const PIECES: usize = 48;
    let (title, quantity) = match shot.style.colouring {
        Colouring::Group => return Vec::new(),
        Colouring::Speed => ("Speed", Quantity::Speed),
        Colouring::Mass => ("Mass", Quantity::Mass),
        Colouring::Acceleration => ("Acceleration", Quantity::Acceleration),
    };
    let at = |share: f32, up: f32| corner - Vec2::new(220.0 * (1.0 - share), up) * shot.point;
    let piece = |index: usize| {
        let share = index as f32 / PIECES as f32;
        let along = share * (RAMP.len() - 1) as f32;
        let colour = RAMP[along as usize].mixed(RAMP[along as usize + 1], along.fract());
        Annotation::Bar { min: at(share, 6.0).round(), max: at(share + 1.0 / PIECES as f32, 0.0).round(), colour }
    };
    let end =
        |end: usize| text(shot, scene.units.show(quantity, shot.range[end]), at(end as f32, 17.0), end as f32, 12.0);
    (0..PIECES).map(piece).chain([end(0), end(1), text(shot, title.to_owned(), at(0.5, 34.0), 0.5, 13.0)]).collect()
}

/// Everything that a saved picture carries.
pub fn for_picture(scene: &RenderScene, sample: &Sample, shot: &Shot) -> Vec<Annotation> {
    let size = shot.size.as_vec2();
    let margin = MARGIN * shot.point;
    let clock = scene
        .units
        .show_date(scene.epoch, shot.time)
        .unwrap_or_else(|| format!("t = {}", scene.units.show_time(shot.time)));
    let mut all = vec![text(shot, clock, Vec2::new(margin, 1.3 * margin), 0.0, 17.0)];
    all.extend(scale_bar(scene, shot, Vec2::new(margin, size.y - margin).round()));
    all.extend(legend(scene, shot, size - margin));
    all.extend(labels(scene, sample, shot));
    all
}
