fn main() -> std::process::ExitCode {
    holmberg::cli::main()
}
