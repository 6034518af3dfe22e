//! The flags of `a32asm`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use super::DropIn;
use crate::cli::console;
use crate::cli::session::Session;
use crate::machines::audr32::{Audr32, BOOT_ROM, MF, RAW};
use crate::project::Request;
use crate::target::{Job, parse_flag_number};

pub const DROP_IN: DropIn =
    DropIn { names: &["a32asm"], about: "Stand in for a32asm, the Audr32 assembler", usage: USAGE, run };

const USAGE: &str = "\
Usage: a32asm [-b BASE] [-s SIZE] [-f bin|mf] [-o OUT] FILE...

  -b BASE    The address of the first byte, in hex [default: 40330000]
  -s SIZE    Pad the output with zeros to SIZE bytes, in decimal or 0x hex
  -f FORMAT  bin, or mf for a header with the entry point [default: bin]
  -o OUT     The output file [default: a.out]

Example:
  polyasm a32asm -b 330000 -f mf -o hello.mf hello.asm";

fn run(arguments: Vec<OsString>) -> ExitCode {
    match request(arguments) {
        Ok(request) => Session::once().carry_out(request),
        Err(message) => console::refuse_command_line(message, USAGE),
    }
}

/// A flag and its value are always two words.
fn request(arguments: Vec<OsString>) -> Result<Request, String> {
    let mut machine = Audr32 { base: BOOT_ROM, size: 0 };
    let mut job = Job::new(Vec::new(), &RAW, PathBuf::from("a.out"));
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        let flag = argument.to_string_lossy();
        let mut value = || arguments.next().ok_or_else(|| format!("{flag} needs a value"));
        match &*flag {
            "-b" => machine.base = base(&value()?.to_string_lossy())?,
            "-s" => machine.size = size(&value()?.to_string_lossy())?,
            "-f" => {
                job.format = match &*value()?.to_string_lossy() {
                    "bin" => &RAW,
                    "mf" => &MF,
                    other => return Err(format!("-f takes bin or mf, not `{other}`")),
                }
            }
            "-o" => job.output = value()?.into(),
            _ if flag.starts_with('-') => return Err(format!("unknown flag `{flag}`")),
            _ => job.inputs.push(argument.into()),
        }
    }
    if job.inputs.is_empty() { Err("no FILE is given".into()) } else { Ok(Request::new(machine, job)) }
}

fn base(text: &str) -> Result<u32, String> {
    parse_flag_number(&format!("0x{}", text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text)))
        .map_err(|_| format!("-b takes a hex number up to FFFFFFFF, not `{text}`"))
}

fn size(text: &str) -> Result<u32, String> {
    let size = parse_flag_number(text).ok().filter(|_| !text.starts_with('-'));
    size.ok_or_else(|| format!("-s takes a number below 2^32, in decimal or after 0x, not `{text}`"))
}
