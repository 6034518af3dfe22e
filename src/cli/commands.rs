//! polyasm's own commands.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use super::build::{Build, BuildFlags};
use super::links::LinkFlags;
use super::{console, dropin, manual, targets};

const EXAMPLES: &str = "\
Examples:
  polyasm build hello.tal                     The file ending tells the machine
  polyasm build -t z80 --cpu gbz80 game.asm   Otherwise --target does
  polyasm build -t nova -f ihex --listing a.lst a.asm
  polyasm z80asm -b -m main.asm               The flags of a replaced tool";

#[derive(Parser)]
#[command(name = "polyasm", version, about, max_term_width = 100, after_help = EXAMPLES)]
enum Command {
    /// Assemble and link
    Build(BuildFlags),
    /// Assemble and link, but write nothing
    Check(BuildFlags),
    /// Print source that `build` turns back into the same bytes
    Dis(super::dis::Flags),
    /// Print the header, sections, symbols and relocations of a file
    Inspect(super::inspect::Flags),
    /// Serve an editor, as a language server on standard input and output
    Lsp,
    /// List the targets with their CPUs, formats, file endings and warnings
    Targets,
    /// Make links to this program, named after the tools that it replaces
    InstallLinks(LinkFlags),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, as roff
    Man,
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
        Command::Build(flags) => Build { flags, matches, writes: true }.run(),
        Command::Check(flags) => Build { flags, matches, writes: false }.run(),
        Command::Dis(flags) => super::dis::run(flags),
        Command::Inspect(flags) => super::inspect::run(&flags),
        Command::Lsp => console::serve_editor(),
        Command::InstallLinks(flags) => flags.run(),
        Command::Completions { shell } => console::print(manual::completions(shell, definition())),
        Command::Man => console::print(manual::page(definition())),
        Command::Targets => console::print(targets::list()),
    }
}
