//! The rows of `--track`: chosen bodies' states and orbits.

use crate::io::protect;
use crate::model::{BodyId, Error, Result, State};

pub const HEADER: &str = "time,id,name,mass,x,y,z,vx,vy,vz,around,semi_major_axis,eccentricity,inclination,ascending_node,\
    argument_of_pericentre,mean_anomaly,pericentre";
const MOST_TIMES: f64 = 1e8;

#[derive(serde::Serialize)]
pub struct Tracks {
    ids: Vec<BodyId>,
    /// Negative in a run that goes backwards.
    every: f64,
    /// With `None`, each row finds its own primary.
    #[serde(skip_serializing_if = "Option::is_none")]
    around: Option<BodyId>,
}

impl Tracks {
    pub fn new(names: &[String], around: Option<&str>, every: f64, state: &State) -> Result<Self> {
        let id = |flag: &str, name: &str| {
            state.bodies.find(name).map(|slot| state.bodies.id[slot]).map_err(|cause| Error::input(flag, cause))
        };
        Ok(Self {
            ids: names.iter().map(|name| id("--track", name)).collect::<Result<_>>()?,
            every: every * state.settings.direction(),
            around: around.map(|name| id("--track-around", name)).transpose()?,
        })
    }

    /// Refuses a run that lasts so long.
    pub fn check_span(&self, span: f64) -> Result<()> {
        match span / self.every.abs() > MOST_TIMES {
            true => Err(Error::input("--track-every", "it is so short that a track would have over 100 million rows")),
            false => Ok(()),
        }
    }

    /// The first time after `now` of a track that had a row at `earlier`.
    pub fn next_after(&self, earlier: f64, now: f64) -> f64 {
        earlier + (((now - earlier) / self.every + 1e-6).floor() + 1.0) * self.every
    }

    /// The time of the rows of this number. One within rounding of the end is the end.
    pub fn time(&self, start: f64, number: u64, end: f64) -> f64 {
        let time = start + number as f64 * self.every;
        if (time - end).abs() < 1e-6 * self.every.abs() { end } else { time }
    }

    /// A body that has merged away gets no row, and one that has no primary gets no orbit.
    pub fn rows(&self, state: &State) -> String {
        let bodies = &state.bodies;
        let mut table = csv::Writer::from_writer(Vec::new());
        let number = |value: f64| format!("{value:?}");
        for slot in self.ids.iter().filter_map(|&id| bodies.slot(id)) {
            let mut row = vec![
                number(state.time),
                bodies.id[slot].to_string(),
                protect(bodies.name(slot)).into_owned(),
                number(bodies.mass[slot]),
            ];
            row.extend(
                [bodies.position[slot], bodies.velocity[slot]].iter().flat_map(|vector| vector.to_array()).map(number),
            );
            let orbit = match self.around {
                Some(id) => bodies.slot(id).and_then(|primary| state.orbit(slot, Some(primary))),
                None => state.orbit(slot, None),
            };
            if let Some(orbit) = orbit {
                let angles =
                    [orbit.inclination, orbit.ascending_node, orbit.argument_of_pericentre, orbit.mean_anomaly];
                row.push(orbit.around.to_string());
                row.extend(
                    [orbit.semi_major_axis, orbit.eccentricity]
                        .into_iter()
                        .chain(angles)
                        .chain([orbit.pericentre])
                        .map(number),
                );
            }
            row.resize(HEADER.split(',').count(), String::new());
            table.write_record(row).ok();
        }
        String::from_utf8(table.into_inner().unwrap_or_default()).unwrap_or_default()
    }
}
