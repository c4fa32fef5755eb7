//! `holmberg info`

use super::input::Physics;
use super::summary::table;
use crate::model::Choice;
use crate::model::{Result, State, brief, grouped, show_date};
use glam::DVec3;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Info {
    #[arg(help = super::input::INPUT_HELP)]
    input: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    physics: Physics,
}

fn groups(state: &State) -> BTreeMap<&str, u64> {
    let mut counts = vec![0; state.bodies.groups.len()];
    state.bodies.group.iter().for_each(|&group| counts[group as usize] += 1);
    let mut named = BTreeMap::new();
    for (group, count) in state.bodies.groups.iter().zip(counts).filter(|(group, _)| !group.name.is_empty()) {
        *named.entry(group.name.as_str()).or_default() += count;
    }
    named
}

impl Info {
    pub fn execute(self) -> Result<()> {
        let state = self.physics.load(&self.input)?;
        let bodies = &state.bodies;
        let groups = groups(&state);
        let corner = |pick: fn(DVec3, DVec3) -> DVec3| bodies.position.iter().copied().reduce(pick).unwrap_or_default();
        let least = corner(DVec3::min);
        let most = corner(DVec3::max);
        let centre = bodies.centre_of_mass();
        if self.json {
            let [least_length, greatest_length] = state.softening_range();
            return super::print(format!(
                "{:#}",
                json!({
                    "bodies": bodies.len(),
                    "groups": groups,
                    "mass": bodies.total_mass(),
                    "centre_of_mass": centre,
                    "extent": { "min": least, "max": most },
                    "units": state.units(),
                    "G": state.settings.gravitational_constant(),
                    "softening": (least_length == greatest_length).then_some(least_length),
                    "softening_range": [least_length, greatest_length],
                    "time": state.time,
                    "date": state.date(),
                    "frame": state.presentation.frame,
                    "duration": state.presentation.duration,
                })
            ));
        }
        let vector = |vector: DVec3| format!("({})", vector.to_array().map(brief).join(", "));
        let groups: Vec<String> =
            groups.iter().map(|(name, count)| format!("{} {}", grouped(*count), name.escape_debug())).collect();
        let lines = [
            ("bodies", grouped(bodies.len() as u64)),
            ("groups", groups.join(", ")),
            ("mass", brief(bodies.total_mass())),
            ("centre of mass", vector(centre)),
            ("extent", format!("{} to {}", vector(least), vector(most))),
            ("units", format!("{}, G = {}", state.units().word(), brief(state.settings.gravitational_constant()))),
            ("softening", super::summary::softening(&state)),
            ("time", state.units().show_time(state.time)),
            ("date", state.date().map(show_date).unwrap_or_default()),
            ("frame", state.presentation.frame.map(Choice::word).unwrap_or_default().to_owned()),
            (
                "measured from",
                state.presentation.measured_from.as_deref().unwrap_or_default().escape_debug().to_string(),
            ),
            ("duration", state.presentation.duration.map(|time| state.units().show_time(time)).unwrap_or_default()),
        ];
        super::print(table(lines.into_iter().filter(|(_, value)| !value.is_empty())))
    }
}
