//! polyasm's own commands.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser};

use super::{console, dropin, targets};
use crate::project::Settings;
use crate::source::{MessageFormat, Sources};

#[derive(Parser)]
#[command(name = "polyasm", version, about, max_term_width = 100)]
enum Command {
    /// Assemble and link
    Build(BuildFlags),
    /// Assemble and link, but write nothing
    Check(BuildFlags),
    /// List the targets with their CPUs, formats, file endings and warnings
    Targets,
}

#[derive(Args)]
struct BuildFlags {
    #[command(flatten)]
    settings: Settings,
    /// How errors and warnings look
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t, help_heading = "Messages")]
    message_format: MessageFormat,
}

/// The whole command line, with the front doors listed for `--help`.
pub fn definition() -> clap::Command {
    Command::command().subcommands(dropin::DOORS.iter().map(|door| clap::Command::new(door.names[0]).about(door.about)))
}

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let matches = definition().get_matches_from(arguments);
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let (_, matches) = matches.subcommand().expect("clap asks for a command");
    match command {
        Command::Build(flags) => build(flags, matches, true),
        Command::Check(flags) => build(flags, matches, false),
        Command::Targets => console::print(targets::list()),
    }
}

fn build(flags: BuildFlags, matches: &ArgMatches, writes: bool) -> ExitCode {
    match flags.settings.into_request(matches) {
        Ok(request) if writes => console::build(&request, flags.message_format),
        Ok(request) => console::conclude(&request.build(&Sources::default()).diagnostics, flags.message_format),
        Err(message) => console::refuse_command_line(message, "For more information, try '--help'."),
    }
}
