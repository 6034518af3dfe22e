//! polyasm's own commands.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use super::build::{Build, BuildFlags};
use super::links::LinkFlags;
use super::{console, dropin, manual, targets};

const EXAMPLES: &str = "\
Examples:
  polyasm build hello.tal                            # The file ending tells the machine
  polyasm build -t z80 --cpu z180 game.asm sound.asm # Otherwise --target does
  polyasm z80asm -b -m game.asm sound.asm            # The flags of a replaced tool
  polyasm help z80asm";

const BUILD_EXAMPLES: &str = "\
Examples:
  polyasm build hello.tal
  polyasm build -t z80 --cpu z180 -D DEBUG game.asm sound.asm -o game.bin
  polyasm build -t nova -f ihex --listing main.lst main.asm tty.asm";

const RUN_EXAMPLES: &str = "\
Examples:
  polyasm run hello.tal
  polyasm run --check --profile hello.txt hello.z80";

const TEST_EXAMPLES: &str = "\
Examples:
  polyasm test hello.test.toml
  polyasm test -k greets --coverage lines.info hello.test.toml";

const NEW_EXAMPLE: &str = "Example:\n  polyasm new --target z80 game";
const CHECK_EXAMPLE: &str = "Example:\n  polyasm check --deny all --message-format short hello.tal";
const DIS_EXAMPLE: &str = "Example:\n  polyasm dis -t z80 --cpu z180 --origin 0x100 game.bin";
const INSPECT_EXAMPLE: &str = "Example:\n  polyasm inspect game.o";
const LINKS_EXAMPLE: &str = "Example:\n  polyasm install-links ~/.local/bin";
const COMPLETIONS_EXAMPLE: &str = "Example:\n  polyasm completions bash > polyasm.bash";
const MAN_EXAMPLE: &str = "Example:\n  polyasm man > polyasm.1";

#[derive(Parser)]
#[command(name = "polyasm", version, about, max_term_width = 100, after_help = EXAMPLES)]
enum Command {
    /// Assemble and link
    #[command(after_help = BUILD_EXAMPLES)]
    Build(BuildFlags),
    /// Assemble and link, but write nothing
    #[command(after_help = CHECK_EXAMPLE)]
    Check(BuildFlags),
    /// Build in memory, and run the program on an emulated machine
    #[command(after_help = RUN_EXAMPLES)]
    Run(Box<super::run::Flags>),
    /// Call routines on an emulated machine, and check what they do
    #[command(after_help = TEST_EXAMPLES)]
    Test(super::test::Flags),
    /// Serve an editor, as a debug adapter on standard input and output
    Dap,
    /// Make a small project that builds, runs and passes its tests
    #[command(after_help = NEW_EXAMPLE)]
    New(super::new::Flags),
    /// Print source that `build` turns back into the same bytes
    #[command(after_help = DIS_EXAMPLE)]
    Dis(super::dis::Flags),
    /// Print the header, sections, symbols and relocations of a file
    #[command(after_help = INSPECT_EXAMPLE)]
    Inspect(super::inspect::Flags),
    /// Serve an editor, as a language server on standard input and output
    Lsp(super::lsp::Flags),
    /// List the targets with their CPUs, formats, file endings, systems and checks
    Targets,
    /// Make links to this program, named after the tools that it replaces
    #[command(after_help = LINKS_EXAMPLE)]
    InstallLinks(LinkFlags),
    /// Print completions for a shell
    #[command(after_help = COMPLETIONS_EXAMPLE)]
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, as roff
    #[command(after_help = MAN_EXAMPLE)]
    Man,
}

/// The whole command line, with the front doors listed for `--help`.
pub fn definition() -> clap::Command {
    let listed = |drop_in: &dropin::DropIn| {
        clap::Command::new(drop_in.names[0]).about(drop_in.about).override_help(drop_in.usage)
    };
    Command::command().subcommands(dropin::DROP_INS.iter().map(listed))
}

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let matches = definition().get_matches_from(arguments);
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match command {
        Command::Build(flags) => Build { flags, writes: true }.run(),
        Command::Check(flags) => Build { flags, writes: false }.run(),
        Command::Run(flags) => flags.run(),
        Command::Test(flags) => flags.run(),
        Command::Dap => super::dap::run(),
        Command::New(flags) => flags.run(),
        Command::Dis(flags) => super::dis::run(flags),
        Command::Inspect(flags) => super::inspect::run(&flags),
        Command::Lsp(flags) => flags.run(),
        Command::InstallLinks(flags) => flags.run(),
        Command::Completions { shell } => console::print(manual::completions(shell, definition())),
        Command::Man => console::print(manual::page(definition())),
        Command::Targets => console::print(targets::list()),
    }
}
