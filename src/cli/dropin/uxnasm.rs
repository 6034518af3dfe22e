//! The command line of uxn38's `uxnasm`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lexopt::{Arg, Error, Parser};

use super::DropIn;
use crate::cli::console;
use crate::cli::progress::showing;
use crate::cli::session::Session;
use crate::host::is_descriptor;
use crate::machines::uxn::{Dialect, Prelude, ROM, SymbolForm, Uxn};
use crate::program::Linked;
use crate::project::Request;
use crate::source::{Diagnostics, MessageFormat, Severity, quoted};
use crate::target::Job;

pub const DROP_IN: DropIn =
    DropIn { names: &["uxnasm"], about: "Stand in for uxn38's uxnasm, the Uxntal assembler", usage: USAGE, run };

const USAGE: &str = "\
Usage: uxnasm [-a] [-i TOKEN]... INPUT OUTPUT [NAMES]

  -a        Set the address to 0100
  -i TOKEN  Parse one token before the input
  NAMES     Write the labels and their addresses here

With only INPUT and OUTPUT, a source that needs today's Uxntal is built
as that, and its symbols go to OUTPUT.sym.

Example:
  polyasm uxnasm -a hello.tal hello.rom";

/// The words of a call.
struct Call {
    prelude: Vec<Prelude>,
    input: PathBuf,
    output: PathBuf,
    names: Option<PathBuf>,
}

fn run(arguments: Vec<OsString>) -> ExitCode {
    let Call { prelude, input, output, names } = match parse(arguments) {
        Ok(call) => call,
        Err(error) => return console::refuse_command_line(error, USAGE),
    };
    let suits_both_tools = prelude.is_empty() && names.is_none();
    let job = Job::new(vec![input], &ROM, output).with_symbol_file(names);
    let classic = Request::new(Uxn { dialect: Dialect::Classic, prelude, symbol_form: SymbolForm::NameFile }, job);
    let session = Session::once();
    if suits_both_tools { classic_or_modern(classic, session) } else { session.carry_out(classic) }
}

/// uxn38 and Hundred Rabbits each have a tool called `uxnasm`, and `uxnasm IN OUT` suits both. The two scope their
/// labels differently, so a source for the second lacks names when it is read as classic.
fn classic_or_modern(classic: Request, session: &Session) -> ExitCode {
    let sources = &session.sources;
    let classic = classic.with_environment(sources.host());
    let as_classic = showing(&session.timeline, || classic.link(sources));
    if !lacks_only_names(&as_classic.1) {
        return deliver(&classic, as_classic, session);
    }
    let machine = Uxn { dialect: Dialect::Modern, prelude: vec![Prelude::Reset], symbol_form: SymbolForm::Emulator };
    let job = classic.job.clone().with_symbol_file(symbol_file_beside(&classic.job.output));
    let modern = Request::new(machine, job).with_environment(sources.host());
    let as_modern = showing(&session.timeline, || modern.link(sources));
    if as_modern.1.has_errors() { deliver(&classic, as_classic, session) } else { deliver(&modern, as_modern, session) }
}

fn deliver(request: &Request, (linked, diagnostics): (Linked, Diagnostics), session: &Session) -> ExitCode {
    session.deliver(request, request.render(linked, diagnostics), MessageFormat::Human)
}

/// Whether a build failed, and named errors aside, only for labels that are not defined.
fn lacks_only_names(diagnostics: &Diagnostics) -> bool {
    let errors = || diagnostics.iter().filter(|error| error.severity == Severity::Error && error.check.is_none());
    errors().next().is_some() && errors().all(|error| error.is_undefined_name)
}

fn parse(arguments: Vec<OsString>) -> Result<Call, Error> {
    let mut parser = Parser::from_args(arguments);
    // In `-i=label` the `=` is a rune.
    parser.set_short_equals(false);
    let mut prelude = Vec::new();
    let mut files = Vec::new();
    while let Some(argument) = parser.next()? {
        match argument {
            Arg::Short('a') => prelude.push(Prelude::Reset),
            Arg::Short('i') => prelude.push(token(parser.value()?)?),
            Arg::Value(first) => files.extend([first].into_iter().chain(parser.raw_args()?).map(PathBuf::from)),
            _ => return Err(argument.unexpected()),
        }
    }
    let (input, output, names) = match files.as_slice() {
        [input, output] => (input, output, None),
        [input, output, names] => (input, output, Some(names).filter(|names| !names.as_os_str().is_empty())),
        _ => return Err(format!("expected two or three file names after the switches, not {}", files.len()).into()),
    };
    Ok(Call { prelude, input: input.clone(), output: output.clone(), names: names.cloned() })
}

/// A pipe or a device has nothing beside it.
fn symbol_file_beside(rom: &Path) -> Option<PathBuf> {
    let is_stream = is_descriptor(rom) || rom.metadata().is_ok_and(|metadata| !metadata.is_file());
    (!is_stream).then(|| rom.with_added_extension("sym"))
}

fn token(argument: OsString) -> Result<Prelude, Error> {
    let token = argument.into_encoded_bytes();
    let objection = match token.as_slice() {
        [] => "is empty",
        [b'(', ..] | [b'\\', b'\\', ..] => "starts a comment",
        [b'%', ..] => "starts a macro",
        _ if token.iter().any(|&byte| Dialect::Classic.is_space(byte)) => "holds white space",
        _ => return Ok(Prelude::Token(token)),
    };
    Err(format!("-i takes one whole token, and {} {objection}", quoted(token)).into())
}
