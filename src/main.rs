fn main() -> std::process::ExitCode {
    polyasm::run_command_line()
}
