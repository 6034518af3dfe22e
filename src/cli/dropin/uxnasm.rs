//! The command line of uxn38's `uxnasm`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lexopt::{Arg, Error, Parser};

use super::Door;
use crate::cli::console;
use crate::machine::Job;
use crate::machines::uxn::{ClassicOrModern, Dialect, Prelude, ROM, SymbolForm, Uxn};
use crate::output::is_descriptor;
use crate::project::Request;
use crate::source::{MessageFormat, quoted};

pub const DOOR: Door =
    Door { names: &["uxnasm"], about: "Stand in for uxn38's uxnasm, the Uxntal assembler", usage: USAGE, open };

const USAGE: &str = "\
Usage: uxnasm [-a] [-i TOKEN]... INPUT OUTPUT [NAMES]

  -a        Set the address to 0100
  -i TOKEN  Parse one token before the input
  NAMES     Write the labels and their addresses here

With only INPUT and OUTPUT, a source that needs today's Uxntal is built
as that, and its symbols go to OUTPUT.sym.

Example:
  polyasm uxnasm -a hello.tal hello.rom";

fn open(arguments: Vec<OsString>) -> ExitCode {
    match request(arguments) {
        Ok(request) => console::build(&request.with_environment(), MessageFormat::Human),
        Err(error) => console::refuse_command_line(error, USAGE),
    }
}

fn request(arguments: Vec<OsString>) -> Result<Request, Error> {
    let mut parser = Parser::from_args(arguments);
    // In `-i=label` the `=` is a rune.
    parser.set_short_equals(false);
    let (mut prelude, mut files) = (Vec::new(), Vec::new());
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
    let job = Job { symbol_file: names.cloned(), ..Job::new(vec![input.clone()], &ROM, output.clone()) };
    if prelude.is_empty() && names.is_none() {
        return Ok(Request::new(ClassicOrModern::new(&job, symbol_file_beside(output)), job));
    }
    Ok(Request::new(Uxn { dialect: Dialect::Classic, prelude, symbol_form: SymbolForm::NameFile }, job))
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
