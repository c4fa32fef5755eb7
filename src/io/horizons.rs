//! Vector tables from JPL Horizons: one body, at the first time in the table.

use super::{Loaded, Origin, horizons_mass};
use crate::model::{Bodies, Body, Error, Result, State, Units};
use glam::DVec3;
use serde::Deserialize;
use std::io::Read;
use std::path::Path;

/// The first row must come within this many bytes.
const READ_LIMIT: u64 = 1 << 18;
/// In km³/s², from DE440.
pub const SUN_GM: f64 = 132_712_440_041.279_42;
pub const KM_IN_AU: f64 = 149_597_870.7;
const ASK_AGAIN: &str = "ask Horizons for a vector table with positions and velocities";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Plane {
    /// The ecliptic of J2000.
    Ecliptic,
    /// The equator of the ICRF.
    Icrf,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ephemeris {
    /// Julian date.
    pub epoch: f64,
    /// Or the name of a frame that is neither.
    pub plane: std::result::Result<Plane, String>,
    /// Without its number: "Sun", not "Sun (10)".
    pub centre: String,
}

pub fn recognises(start: &[u8]) -> bool {
    let text = String::from_utf8_lossy(start);
    text.lines().any(|line| line.trim() == "$$SOE" || line.starts_with("Target body name:"))
}

/// What follows the colon on the line that starts with `key`, short of its notes.
fn field<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    let line = header.lines().find(|line| line.starts_with(key))?;
    line.split_once(':')?.1.split('{').next().map(str::trim)
}

fn without_number(name: &str) -> &str {
    name.rsplit_once(" (").map_or(name, |(name, _)| name)
}

/// The Julian date and the six numbers of the first row.
fn first_row(header: &str, rows: &str) -> Option<(f64, [f64; 6])> {
    let mut lines = rows.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next()?;
    let epoch = first.split([',', ' ']).next()?.parse().ok()?;
    let names = ["X", "Y", "Z", "VX", "VY", "VZ"];
    let values: Vec<&str> = if first.contains(',') {
        let titles: Vec<&str> = header.lines().rfind(|line| line.contains(','))?.split(',').map(str::trim).collect();
        let cell = |name: &&str| first.split(',').nth(titles.iter().position(|title| title == name)?);
        names.iter().map(cell).collect::<Option<_>>()?
    } else {
        // The header names the numbers of the rows, whether or not these have labels.
        header.lines().rev().take(8).find(|line| line.split_whitespace().eq(names[3..].iter().copied()))?;
        let words = lines
            .take_while(|line| !line.contains("A.D.") && !line.contains("B.C."))
            .filter(|line| !line.contains("delta-T"));
        words
            .flat_map(|line| line.split([' ', '=']))
            .filter(|word| !word.is_empty() && !names.contains(word))
            .take(6)
            .collect()
    };
    let numbers: Vec<f64> = values.iter().map(|value| value.trim().parse().ok()).collect::<Option<_>>()?;
    Some((epoch, numbers.try_into().ok()?))
}

pub fn read(input: impl Read, path: &Path) -> Result<Loaded> {
    let refuse = |cause: &str| Error::input(path.display(), cause);
    let mut bytes = Vec::new();
    input.take(READ_LIMIT).read_to_end(&mut bytes).map_err(Error::file(path))?;
    let text = String::from_utf8_lossy(&bytes);
    let (header, rows) =
        text.split_once("$$SOE").ok_or_else(|| refuse(&format!("it has no $$SOE line; {ASK_AGAIN}")))?;
    if !rows.contains("$$EOE") && (bytes.len() as u64) < READ_LIMIT {
        return Err(refuse("the file is cut off: it has no $$EOE line"));
    }
    let row = first_row(header, rows).filter(|(epoch, _)| epoch.is_finite());
    let (epoch, [x, y, z, vx, vy, vz]) =
        row.ok_or_else(|| refuse(&format!("this table has no X, Y, Z, VX, VY and VZ; {ASK_AGAIN}")))?;
    let (length, speed) = match field(header, "Output units").and_then(|units| units.split([',', ' ']).next()) {
        Some("AU-D") => (1.0, 1.0),
        Some("KM-D") => (1.0 / KM_IN_AU, 1.0 / KM_IN_AU),
        Some("KM-S") => (1.0 / KM_IN_AU, 86_400.0 / KM_IN_AU),
        _ => return Err(refuse("its \"Output units\" must be AU-D, KM-D or KM-S")),
    };
    let target = field(header, "Target body name").unwrap_or_default();
    let number = target.rsplit_once(" (").and_then(|(_, number)| number.trim_end_matches(')').parse().ok());
    let body = Body::new(horizons_mass::gm(header, number).unwrap_or(0.0) / SUN_GM)
        .at(DVec3::new(x, y, z) * length)
        .moving(DVec3::new(vx, vy, vz) * speed)
        .sized(horizons_mass::radius(header).unwrap_or(0.0) / KM_IN_AU)
        .named(without_number(target));
    body.flaw().map_or(Ok(()), |flaw| Err(refuse(flaw)))?;

    let site = field(header, "Center-site name").filter(|&site| site != "BODY CENTER");
    let centre =
        site.or(field(header, "Center body name").map(without_number)).unwrap_or("an unnamed centre").to_owned();
    let mut notes = vec![format!("its first row is used: Julian date {epoch}, measured from {centre}")];
    notes.extend((body.mass == 0.0).then(|| "it gives no GM or mass, so the body is a tracer".to_owned()));
    let mut state = State::new(Bodies::from_iter([body]));
    state.settings.units = Some(Units::Solar);
    Ok(Loaded { state, notes, origin: Some(Origin::Horizons(Ephemeris { epoch, plane: plane(header), centre })) })
}

fn plane(header: &str) -> std::result::Result<Plane, String> {
    let named =
        [field(header, "Reference frame"), field(header, "Coordinate syst")].map(Option::unwrap_or_default).join(" ");
    let has = |word: &str| named.to_lowercase().contains(word);
    match (has("j2000") || has("icrf")) && !has("body") && !has("of date") {
        true if has("ecliptic") => Ok(Plane::Ecliptic),
        true => Ok(Plane::Icrf),
        false => Err(named.trim().to_owned()),
    }
}
