//! Starts the program, as a user does.

use std::path::Path;
use std::process::{Command, Output};

pub fn command(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_holmberg"));
    command.args(shlex::split(words).unwrap()).current_dir(folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

pub fn texts(output: &Output) -> (String, String) {
    (String::from_utf8_lossy(&output.stdout).into_owned(), String::from_utf8_lossy(&output.stderr).into_owned())
}

#[track_caller]
pub fn run(folder: &Path, words: &str) -> (String, String) {
    let output = command(folder, words).output().unwrap();
    assert!(output.status.success(), "{words}: {:?}", texts(&output));
    texts(&output)
}
