//! Rows of orbital elements, as JPL's Small-Body Database gives them.

use super::columns::Element;
use crate::io::formats::horizons::{KM_IN_AU, SUN_GM};
use crate::model::{Body, Elements, Units};
use glam::DVec3;
use std::f64::consts::{PI, TAU};

/// JPL's standard epochs are this many days apart, and fall half a day after a multiple of it.
const EPOCHS_APART: f64 = 200.0;

/// A row's values, by [`Element`]. Angles are in radians.
pub type Values = [Option<f64>; Element::Diameter as usize + 1];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DatedOrbit {
    /// But for the anomaly.
    pub shape: Elements,
    pub mean_anomaly: f64,
    /// The Julian date at which the elements hold.
    pub epoch: Option<f64>,
}

impl DatedOrbit {
    /// It also gives `body` any mass and size that the row has. Dates need solar units.
    pub fn new(values: &Values, body: &mut Body, units: Option<Units>) -> Result<Self, String> {
        let value = |element: Element| values[element as usize];
        let needed = |element: Element, name: &str| value(element).ok_or_else(|| format!("the {name} is missing"));
        let eccentricity = needed(Element::Eccentricity, "eccentricity")?;
        // In a nearly parabolic orbit, the axis and the eccentricity leave the pericentre with few digits.
        let by_axis = value(Element::Axis).map(|axis| axis * (1.0 - eccentricity));
        let pericentre = by_axis.filter(|_| eccentricity < 0.95).or(value(Element::Pericentre)).or(by_axis);
        let shape = Elements {
            pericentre: pericentre
                .filter(|&distance| distance > 0.0 && eccentricity >= 0.0)
                .ok_or("no orbit has this size and eccentricity")?,
            eccentricity,
            inclination: needed(Element::Inclination, "inclination")?,
            ascending_node: needed(Element::Node, "ascending node")?,
            argument_of_pericentre: needed(Element::Argument, "argument of pericentre")?,
            true_anomaly: 0.0,
        };
        let epoch = value(Element::Epoch);
        let passage = value(Element::PericentreDate);
        let gm = value(Element::Gm);
        let diameter = value(Element::Diameter);
        if units != Some(Units::Solar) && epoch.or(passage).or(gm).or(diameter).is_some() {
            return Err("with dates, GM or a diameter, distances must be in au; title the column \"a (au)\"".to_owned());
        }
        body.mass = gm.map_or(body.mass, |gm| gm / SUN_GM);
        body.radius = diameter.map_or(body.radius, |diameter| 0.5 * diameter / KM_IN_AU);
        let motion = value(Element::MeanMotion).filter(|&rate| rate > 1e-3 && value(Element::MeanAnomaly).is_some());
        let motion = motion.map_or_else(|| shape.mean_motion(Units::Solar.g()), f64::to_radians);
        let by_true = value(Element::TrueAnomaly).map(|true_anomaly| Elements { true_anomaly, ..shape }.mean_anomaly());
        let given = value(Element::MeanAnomaly).or(by_true).filter(|_| eccentricity < 0.95 || passage.is_none());
        if given.is_some_and(f64::is_nan) {
            return Err("this hyperbola never reaches that true anomaly".to_owned());
        }
        let (mean_anomaly, epoch) = match (given, passage, epoch) {
            (None, None, _) => return Err("the mean anomaly is missing".to_owned()),
            (None, Some(passage), Some(epoch)) => (motion * (epoch - passage), Some(epoch)),
            (Some(anomaly), _, Some(_)) | (Some(anomaly), None, None) => (anomaly, epoch),
            // With no epoch, the nearest standard one is taken. Within rounding of it, the anomaly stays as given.
            (anomaly, Some(passage), None) => {
                let anomaly = anomaly.map_or(0.0, |anomaly| (anomaly + PI).rem_euclid(TAU) - PI);
                let date = passage + anomaly / motion;
                let standard = ((date - 0.5) / EPOCHS_APART).round() * EPOCHS_APART + 0.5;
                let is_rounding = given.is_some() && (standard - date).abs() < 2.0;
                (if is_rounding { anomaly } else { anomaly + motion * (standard - date) }, Some(standard))
            }
        };
        Ok(Self { shape, mean_anomaly, epoch })
    }

    /// About a primary of `gm`, after `span` on a Keplerian orbit.
    pub fn vectors(&self, gm: f64, span: f64) -> (DVec3, DVec3) {
        let mean = self.mean_anomaly + self.shape.mean_motion(gm) * span;
        Elements { true_anomaly: Elements::true_anomaly(mean, self.shape.eccentricity), ..self.shape }.vectors(gm)
    }

    /// The one that most of `orbits` have.
    pub fn usual_epoch(orbits: &[Self]) -> Option<f64> {
        let mut epochs: Vec<f64> = orbits.iter().filter_map(|orbit| orbit.epoch).collect();
        epochs.sort_by(f64::total_cmp);
        epochs.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map(|same| same[0])
    }
}
