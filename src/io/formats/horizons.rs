//! Vector tables from JPL Horizons: one body, at the first time in the table.

use super::horizons_mass;
use crate::io::Loaded;
use crate::model::{Bodies, Body, Error, Frame, Result, State, Units, check_time_scale, show_date};
use glam::DVec3;
use std::io::Read;
use std::path::Path;

/// The first row must come within this many bytes.
const READ_LIMIT: u64 = 1 << 18;
/// In km³/s², from DE440.
pub const SUN_GM: f64 = 132_712_440_041.279_42;
pub const KM_IN_AU: f64 = 149_597_870.7;
const ASK_AGAIN: &str = "ask Horizons for a vector table with positions and velocities";

/// With each line ending in a line feed, however it was saved.
fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n")
}

pub fn recognises(start: &[u8]) -> bool {
    let text = text_of(start);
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
    let text = text_of(&bytes);
    let (header, rows) =
        text.split_once("$$SOE").ok_or_else(|| refuse(&format!("it has no $$SOE line; {ASK_AGAIN}")))?;
    if !rows.contains("$$EOE") && (bytes.len() as u64) < READ_LIMIT {
        return Err(refuse("the file is cut off: it has no $$EOE line"));
    }
    let row = first_row(header, rows).filter(|(epoch, _)| epoch.is_finite());
    let (epoch, [x, y, z, vx, vy, vz]) =
        row.ok_or_else(|| refuse(&format!("this table has no X, Y, Z, VX, VY and VZ; {ASK_AGAIN}")))?;
    check_is_geometric(header, rows).map_err(|cause| refuse(&cause))?;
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
    let mut notes = vec![format!("its first row is used: {}, measured from {centre}", show_date(epoch))];
    notes.extend((body.mass == 0.0).then(|| "it gives no GM or mass, so the body is a tracer".to_owned()));
    let mut state = State::new(Bodies::from_iter([body]));
    state.settings.units = Some(Units::Solar);
    let frame = frame(header);
    state.presentation.epoch = Some(epoch);
    state.presentation.frame = frame.clone().ok();
    state.presentation.measured_from = Some(centre);
    Ok(Loaded { state, notes, unknown_frame: frame.err(), ..Loaded::default() })
}

/// Refuses vectors that are not where the body is at their date in TDB.
fn check_is_geometric(header: &str, rows: &str) -> std::result::Result<(), String> {
    let date_title = header.lines().rfind(|line| line.trim_start().starts_with("JD"));
    let first_row = rows.lines().find(|line| !line.trim().is_empty());
    // Z names Universal Time too, and the titles may go on to a coordinate of that name.
    for text in [date_title.and_then(|line| line.split(',').next()), first_row].into_iter().flatten() {
        check_time_scale(text).map_err(|cause| format!("{cause}; ask Horizons for that time scale"))?;
    }
    match field(header, "Output type").filter(|kind| !kind.to_lowercase().contains("geometric")) {
        Some(kind) => Err(format!(
            "its vectors ({kind}) are corrected for light time; ask Horizons for geometric states, with no correction"
        )),
        None => Ok(()),
    }
}

/// The error is the name of a frame that we do not have.
fn frame(header: &str) -> std::result::Result<Frame, String> {
    let named =
        [field(header, "Reference frame"), field(header, "Coordinate syst")].map(Option::unwrap_or_default).join(" ");
    let has = |word: &str| named.to_lowercase().contains(word);
    match (has("j2000") || has("icrf")) && !has("body") && !has("of date") {
        true if has("ecliptic") => Ok(Frame::Ecliptic),
        true => Ok(Frame::Icrf),
        false => Err(named.trim().to_owned()),
    }
}
