//! The flags of `dgnasm`.

use std::ffi::OsString;
use std::process::ExitCode;

use super::DropIn;
use crate::cli::console;
use crate::cli::session::Session;
use crate::host::normalised_path;
use crate::machines::nova::{AOUT, CONSOLE, Cpu, MOST_STACK_PAGES, Nova, STARTING_TAPE, TAPE};
use crate::project::Request;
use crate::target::{Format, Job};

pub const DROP_IN: DropIn =
    DropIn { names: &["dgnasm"], about: "Stand in for dgnasm, the Data General Nova assembler", usage: USAGE, run };

const ADVICE: &str = "For the options, try 'dgnasm -h'.";
const USAGE: &str = "\
Usage: dgnasm [OPTION]... INPUT...

Each INPUT is a source or an a.out. Without -mh, -ma or -mv, the output is an a.out.

  -o FILE  The output file [default: a.out]
  -mh      Write a tape that halts once loaded
  -ma      Write a tape that starts once loaded
  -mv      Write text for the Nova 4's virtual console
  -t N     Leave the memory from 256 to 1024 N for a stack; N is 0 to 31
  -g       Make every label global
  -nb      Assemble for the base Nova
  -nm      ... for the base Nova with multiply and divide
  -n3      ... for the Nova 3
  -n4      ... for the Nova 4
  -n5      ... for the Fairchild F9445
  -v       Turn instructions that the CPU lacks into traps; the default is then -nb
  -h       Print this text

Example:
  polyasm dgnasm -mh -o main.tap main.asm tty.asm
";

fn run(arguments: Vec<OsString>) -> ExitCode {
    match request(arguments) {
        Ok(Some(request)) => Session::once().carry_out(request),
        Ok(None) => console::print(USAGE),
        Err(message) => console::refuse_command_line(message, ADVICE),
    }
}

/// Nothing if help is asked for. Options are never bundled, and a value is a word of its own.
fn request(arguments: Vec<OsString>) -> Result<Option<Request>, String> {
    let mut nova = Nova::default();
    let mut job = Job::new(Vec::new(), &AOUT, "a.out".into());
    let mut output = None;
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        let option = argument.to_string_lossy();
        let mut value = || arguments.next().ok_or_else(|| format!("{option} needs a value"));
        match &*option {
            "-h" => return Ok(None),
            "-o" => output = Some(value()?.into()),
            "-mh" => choose_format(&mut job, &TAPE, &option)?,
            "-ma" => choose_format(&mut job, &STARTING_TAPE, &option)?,
            "-mv" => choose_format(&mut job, &CONSOLE, &option)?,
            "-t" => nova.flags.stack_pages = Some(stack_pages(&value()?.to_string_lossy())?),
            "-g" => nova.flags.all_global = true,
            "-v" => nova.flags.trap_missing = true,
            "-nb" => nova.cpu = Some(Cpu::Base),
            "-nm" => nova.cpu = Some(Cpu::MultiplyDivide),
            "-n3" => nova.cpu = Some(Cpu::Nova3),
            "-n4" => nova.cpu = Some(Cpu::Nova4),
            "-n5" => nova.cpu = Some(Cpu::F9445),
            _ if option.starts_with('-') => return Err(format!("unknown option `{option}`")),
            _ => job.inputs.push(argument.into()),
        }
    }
    if job.inputs.is_empty() {
        return Err("no INPUT is given".into());
    }
    // `dgnasm a.out more.asm` is how the original links, and it writes `a.out` again.
    let renews_input = output.is_none() && job.inputs.iter().any(|input| normalised_path(input) == job.output);
    job.output = output.unwrap_or(job.output);
    Ok(Some(Request { renews_input, ..Request::new(nova, job) }))
}

fn choose_format(job: &mut Job, format: &'static Format, option: &str) -> Result<(), String> {
    let earlier = std::mem::replace(&mut job.format, format);
    if earlier == format || *earlier == AOUT {
        Ok(())
    } else {
        Err(format!("{option} is a second format: give only one of -mh, -ma and -mv"))
    }
}

fn stack_pages(text: &str) -> Result<u8, String> {
    let pages = text.parse().ok().filter(|&pages| pages <= MOST_STACK_PAGES && !text.starts_with('+'));
    pages.ok_or_else(|| format!("-t takes a decimal number from 0 to {MOST_STACK_PAGES}, not `{text}`"))
}
