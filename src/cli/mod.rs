//! The command line. Results go to standard output; progress and notices to standard error.

mod artillery;
mod bench;
mod convert;
mod forces;
mod info;
mod input;
mod progress;
mod render;
mod run;
mod safety_net;
mod scenes;
mod series;
mod signals;
mod summary;
mod verify;
mod window;

use crate::model::{Error, Result};
use clap::{CommandFactory, Parser, Subcommand};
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
    /// Write each body's acceleration and potential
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
    /// Check this adapter's kernels against the CPU reference
    Verify(verify::Verify),
    /// Play gravity artillery, or let bots play it
    Artillery(artillery::Artillery),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        None => cli.window.execute(),
        Some(Command::Run(command)) => command.execute(),
        Some(Command::Forces(command)) => command.execute(),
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
        Some(Command::Verify(command)) => command.execute(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Interrupted { signal }) => ExitCode::from(128 + signal),
        Err(error) => {
            notice(format!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

/// Prints a result. A reader that has gone, such as `head`, is no failure.
fn print(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::file("standard output".as_ref())(error))
        }
        _ => Ok(()),
    }
}

fn notice(text: impl std::fmt::Display) {
    writeln!(std::io::stderr(), "{text}").ok();
}
