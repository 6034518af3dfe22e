//! The warning for a raw output that has none of the program's bytes.

use crate::machines::z80::checks;
use crate::machines::z80::object::{SectionTable, describe_section};
use crate::program::Program;
use crate::source::Diagnostic;

pub fn check(program: &Program, table: &SectionTable) -> Option<Diagnostic> {
    // The segments of the main output come first.
    let first = program.segments.iter().find(|segment| !segment.bytes.is_empty())?;
    let header = table.headers().iter().find(|header| header.name == first.bank && !header.name.is_empty())?;
    let message = format!("the output is empty, since {} starts a file of its own", describe_section(header.name));
    let warning = Diagnostic::named(&checks::EMPTY_OUTPUT, header.placement.span, message);
    Some(warning.help("`-f image` puts all the sections in one file"))
}
