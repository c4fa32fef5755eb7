//! The command line. Results go to standard output; progress and notices to standard error.

mod artillery;
mod bench;
mod convert;
mod forces;
mod info;
mod input;
mod options;
mod progress;
mod render;
mod run;
mod scenes;
mod signals;
mod stages;
mod summary;
mod tune;
mod verify;
mod window;

pub use options::Options;

use crate::model::{Error, Result};
use crate::ranks::Ranks;
use clap::{CommandFactory, Parser, Subcommand};
use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  holmberg                                   open the window on a galaxy collision
  holmberg run solar-system --until 100yr --out end.csv
  holmberg run antennae --bodies 1000000
  holmberg render antennae --until 600Myr --out antennae.png
  holmberg bench";

/// A gravitational N-body simulator for any GPU. With no command, it opens a window.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Window,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate without a window, and print a summary
    Run(run::Run),
    /// Write the acceleration and potential that each body gets from the others
    Forces(forces::Forces),
    /// Draw a picture or a film, with no need of a display
    Render(render::Render),
    /// Write an input in the format that the output's extension names
    Convert(convert::Convert),
    /// Describe an input
    Info(info::Info),
    /// List the built-in scenes
    Scenes,
    /// Time this adapter, and check the forces that were timed
    Bench(bench::Bench),
    /// Find the fastest kernel shapes for this adapter, and store them for later runs
    Tune(tune::Tune),
    /// Check this adapter's kernels against the CPU reference
    Verify(verify::Verify),
    /// Play gravity artillery, or let bots play it
    Artillery(artillery::Artillery),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// Runs the `holmberg` command with this process's arguments.
pub fn main() -> ExitCode {
    run_command(std::env::args_os().collect()).into()
}

/// Runs the `holmberg` command, whose name is the first of `words`, and gives its exit status.
pub fn run_command(words: Vec<OsString>) -> u8 {
    match words.get(1).is_some_and(|command| command == "run" || command == "forces") {
        true => Ranks::launched(|| execute(&words)),
        false => execute(&words),
    }
}

fn execute(words: &[OsString]) -> u8 {
    let cli = match Cli::try_parse_from(words) {
        Ok(cli) => cli,
        Err(error) => {
            let error = with_suggestion(error, words);
            Ranks::world().is_first().then(|| error.print());
            return error.exit_code() as u8;
        }
    };
    let outcome = match cli.command {
        None => cli.window.execute(),
        Some(Command::Run(command)) => Ranks::check_launcher().and_then(|()| command.execute(words)),
        Some(Command::Forces(command)) => Ranks::check_launcher().and_then(|()| command.execute()),
        Some(Command::Render(command)) => command.execute(),
        Some(Command::Convert(command)) => command.execute(),
        Some(Command::Info(command)) => command.execute(),
        Some(Command::Artillery(command)) => command.execute(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "holmberg", &mut script);
            print(String::from_utf8_lossy(&script))
        }
        Some(Command::Scenes) => scenes::execute(),
        Some(Command::Bench(command)) => command.execute(),
        Some(Command::Tune(command)) => command.execute(),
        Some(Command::Verify(command)) => command.execute(),
    };
    match Ranks::world().agree(outcome) {
        Ok(()) => 0,
        Err(Error::Interrupted { signal }) => 128 + signal,
        Err(error) => {
            notice(format!("error: {}", with_flags(&error.to_string())));
            1
        }
    }
}

/// Writes the settings that a message names as their flags: `` `backend = cpu` `` becomes `--backend cpu`.
fn with_flags(message: &str) -> String {
    let cli = Cli::command();
    let flags = cli.get_subcommands().flat_map(clap::Command::get_arguments);
    flags.filter_map(|flag| Some((flag.get_long()?, flag.get_possible_values()))).fold(
        message.to_owned(),
        |text, (name, values)| {
            let with_value =
                |text: String, word: &str| text.replace(&format!("`{name} = {word}`"), &format!("--{name} {word}"));
            values
                .iter()
                .map(|value| value.get_name())
                .fold(text, with_value)
                .replace(&format!("`{name}`"), &format!("--{name}"))
        },
    )
}

/// A mistyped command is taken for the window's input, and clap then blames the word after it.
fn with_suggestion(error: clap::Error, words: &[OsString]) -> clap::Error {
    let mut cli = Cli::command();
    let first = words.get(1).map(|word| word.to_string_lossy().into_owned()).unwrap_or_default();
    let is_input = first.starts_with('-')
        || std::path::Path::new(&first).exists()
        || crate::scene::built_in_names().contains(&&*first);
    if !error.use_stderr() || is_input || cli.find_subcommand(&first).is_some() {
        return error;
    }
    let hint = crate::model::suggestion("command", &first, cli.get_subcommands().map(clap::Command::get_name));
    cli.error(
        clap::error::ErrorKind::InvalidSubcommand,
        format!("there is no command, scene or file {first:?}; {hint}"),
    )
}

/// Prints a result. A reader that has gone, such as `head`, is no failure.
fn print(text: impl std::fmt::Display) -> Result<()> {
    if !Ranks::world().is_first() {
        return Ok(());
    }
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::file("standard output".as_ref())(error))
        }
        _ => Ok(()),
    }
}

fn notice(text: impl std::fmt::Display) {
    if Ranks::world().is_first() {
        progress::between_bars(|| drop(writeln!(std::io::stderr(), "{text}")));
    }
}
