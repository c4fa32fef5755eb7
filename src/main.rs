fn main() -> std::process::ExitCode {
    holmberg::command_line()
}
