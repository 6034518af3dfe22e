//! The drop-ins, which the manual calls front doors. Each takes the command line of a replaced tool, and makes a
//! request.

mod a32asm;
mod dgnasm;
mod nos_link;
mod uxnasm;
mod z80asm;

use std::ffi::{OsStr, OsString};
use std::process::ExitCode;

pub struct DropIn {
    /// The tool's name, and then any others that it is installed under.
    pub names: &'static [&'static str],
    pub about: &'static str,
    pub usage: &'static str,
    /// Takes the arguments after the tool's name.
    pub run: fn(Vec<OsString>) -> ExitCode,
}

pub const DROP_INS: &[DropIn] =
    &[uxnasm::DROP_IN, nos_link::DROP_IN, a32asm::DROP_IN, dgnasm::DROP_IN, z80asm::DROP_IN];

pub fn find(name: &OsStr) -> Option<&'static DropIn> {
    DROP_INS.iter().find(|drop_in| drop_in.names.iter().any(|known| name == *known))
}
