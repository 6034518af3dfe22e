//! The command line. Only this folder calls the operating system, prints, and decides the exit status.
#![allow(clippy::disallowed_methods, reason = "this folder is the real host")]

mod build;
mod commands;
mod console;
mod dis;
mod dropin;
mod framing;
mod host;
mod inspect;
mod links;
mod lsp;
mod manual;
mod new;
mod progress;
mod run;
mod session;
mod targets;
mod terminal;
mod test;
mod watch;

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

/// Runs the drop-in that the program's name or first argument asks for, or else runs one of our own commands.
pub fn run_command_line() -> ExitCode {
    let mut arguments: Vec<OsString> = env::args_os().collect();
    let by_name = arguments.first().and_then(|program| dropin::find(Path::new(program).file_stem()?));
    if let Some(drop_in) = by_name {
        return (drop_in.run)(arguments.split_off(1));
    }
    match arguments.get(1).and_then(|command| dropin::find(command)) {
        Some(drop_in) => (drop_in.run)(arguments.split_off(2)),
        None => commands::run(arguments),
    }
}
