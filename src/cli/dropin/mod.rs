//! One front door for each replaced tool. A door only turns that tool's flags into a request.

mod a32asm;
mod dgnasm;
mod nos_link;
mod uxnasm;
mod z80asm;

use std::ffi::{OsStr, OsString};
use std::process::ExitCode;

pub struct Door {
    /// The tool's name, and then any others that it is installed under.
    pub names: &'static [&'static str],
    pub about: &'static str,
    pub usage: &'static str,
    /// Takes the arguments after the tool's name.
    pub open: fn(Vec<OsString>) -> ExitCode,
}

pub const DOORS: &[Door] = &[uxnasm::DOOR, nos_link::DOOR, a32asm::DOOR, dgnasm::DOOR, z80asm::DOOR];

pub fn find(name: &OsStr) -> Option<&'static Door> {
    DOORS.iter().find(|door| door.names.iter().any(|known| name == *known))
}
