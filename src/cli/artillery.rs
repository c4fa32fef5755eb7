//! `holmberg artillery`

use super::input::count;
use super::progress::Progress;
use super::summary::table;
use crate::games::artillery::{Scenario, tournament};
use crate::model::{Result, grouped};
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(clap::Args)]
pub struct Artillery {
    /// Play without a window, between bots of these levels from 1 to 5, such as 3,5
    #[arg(long, value_name = "LEVELS", value_delimiter = ',', value_parser = clap::value_parser!(u8).range(1..=5))]
    bots: Vec<u8>,
    /// How many games the bots play
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = count, requires = "bots")]
    games: u64,
    /// The same seed gives the same maps and shots [default: 0 for bots, else a new one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// The kind of map
    #[arg(long, value_parser = super::input::choice::<Scenario>(), default_value = "planets")]
    scenario: Scenario,
    /// Print JSON
    #[arg(long, requires = "bots")]
    json: bool,
}

impl Artillery {
    pub fn execute(self) -> Result<()> {
        if self.bots.is_empty() {
            return super::window::artillery(self.scenario, self.seed);
        }
        let progress = Progress::new();
        let played = AtomicU64::new(0);
        let tally = tournament(&self.bots, self.scenario, self.games, self.seed.unwrap_or(0), || {
            let played = played.fetch_add(1, Ordering::Relaxed) + 1;
            progress.show(played as f64 / self.games as f64, format!("game {played}"));
        })?;
        drop(progress);
        if self.json {
            return super::print(format!("{:#}", serde_json::json!(tally)));
        }
        let names: Vec<String> = self.bots.iter().map(|level| format!("level {level} wins")).collect();
        let wins = names.iter().map(String::as_str).zip(tally.wins.iter().map(|&wins| grouped(wins)));
        super::print(table(wins.chain([("draws", grouped(tally.draws)), ("shots", grouped(tally.shots))])))
    }
}
