//! Messages, output and exit statuses, for every command.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};

use super::host::write_all;
use crate::host::STANDARD_OUTPUT;
use crate::program::Output;
use crate::source::{Diagnostic, Diagnostics, MessageFormat, Place, Sources, render};

pub const BAD_COMMAND_LINE: u8 = 2;
/// What clap says after a bad command line.
pub const TRY_HELP: &str = "For more information, try '--help'.";

/// Prints the messages, and gives the status that they call for.
pub fn conclude(diagnostics: &Diagnostics, format: MessageFormat) -> ExitCode {
    let is_coloured = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
    // The stream readies a terminal for colours. Plain text has nothing for it to strip.
    let stream: Box<dyn Write> = if is_coloured { Box::new(anstream::stderr()) } else { Box::new(io::stderr()) };
    let mut stream = BufWriter::new(stream);
    let mut texts = diagnostics.iter().map(|diagnostic| render(diagnostic, diagnostics.sources(), format, is_coloured));
    _ = texts.try_for_each(|text| stream.write_all(text.as_bytes()));
    if diagnostics.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// Prints a command's whole result on standard output.
pub fn print(text: impl Into<Vec<u8>>) -> ExitCode {
    let sources = Sources::default();
    let mut diagnostics = Diagnostics::new(&sources);
    diagnostics.report(write_all(&[Output::new(STANDARD_OUTPUT, text.into())]));
    conclude(&diagnostics, MessageFormat::Human)
}

/// An error with no place is a bad command line, and any other a fault of a file of settings.
pub fn refuse_settings(error: Diagnostic, mut faults: Diagnostics, format: MessageFormat) -> ExitCode {
    if error.place == Place::Nowhere {
        return refuse_command_line(&error.message, TRY_HELP);
    }
    faults.push(error);
    conclude(&faults, format)
}

pub fn refuse_command_line(message: impl Display, advice: &str) -> ExitCode {
    print_error(format!("error: {message}\n\n{advice}\n"));
    ExitCode::from(BAD_COMMAND_LINE)
}

/// With colours only on a terminal. If standard error is closed, there is nobody to tell.
pub fn print_error(text: String) {
    _ = anstream::stderr().write_all(text.as_bytes());
}
