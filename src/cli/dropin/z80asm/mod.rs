//! The command line of z88dk's z80asm, which its C driver `zcc` and its Makefiles call.

mod inputs;
mod options;
mod outputs;
mod words;

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use self::inputs::{Found, Refusal, Scanner};
use self::options::{Settings, Tape};
use self::outputs::Names;
use super::DropIn;
use crate::cli::console;
use crate::cli::host::write_all;
use crate::cli::progress::showing;
use crate::cli::session::Session;
use crate::host::{Phase, Progress, STANDARD_OUTPUT};
use crate::link::Wanted;
use crate::link::areas::MemoryMap;
use crate::machines::z80::{Batch, Goal, Input};
use crate::program::{Artifact, Output};
use crate::project::allow_from_environment;
use crate::source::{Diagnostic, Diagnostics, Levels, MessageFormat, Place, Result};

pub const DROP_IN: DropIn =
    DropIn { names: &["z80asm", "z88dk-z80asm"], about: "Stand in for z88dk's z80asm", usage: USAGE, run };

/// Makefiles read the second line, which names the version of z88dk whose z80asm this one follows.
const VERSION: &str =
    concat!("z80asm (polyasm) ", env!("CARGO_PKG_VERSION"), "\nZ80 Macro Assembler 25679-e4a6d098e8-20260822\n");
const USAGE: &str = include_str!("usage.txt");

fn run(arguments: Vec<OsString>) -> ExitCode {
    if arguments.is_empty() {
        return console::print(VERSION);
    }
    let session = Session::once();
    let sources = &session.sources;
    let mut levels = Levels::default();
    let remarks = allow_from_environment(&mut levels, sources.host().environment);
    let mut diagnostics = Diagnostics::with_levels(sources, &levels);
    diagnostics.extend(remarks);
    match Scanner::new(&mut diagnostics).scan(&arguments) {
        Err(Refusal::Help) => return console::print(USAGE),
        Err(Refusal::Version) => return console::print(VERSION),
        Err(Refusal::BadCommandLine) => {
            console::conclude(&diagnostics, MessageFormat::Classic);
            return ExitCode::from(console::BAD_COMMAND_LINE);
        }
        Ok(_) if diagnostics.has_errors() => {}
        Ok((settings, found)) => build(&settings, found, session, &mut diagnostics),
    }
    console::conclude(&diagnostics, MessageFormat::Classic)
}

fn build<'s>(
    settings: &Settings,
    Found { files, libraries }: Found<'s>,
    session: &Session,
    diagnostics: &mut Diagnostics<'s>,
) {
    let names = Names::new(settings, files[0].path());
    let goal = match &settings.output {
        _ if settings.library.is_some() => Goal::Library { for_every_cpu: settings.is_for_every_cpu },
        _ if settings.links => Goal::Program,
        Some(output) => Goal::OneObject(output.file_stem().unwrap_or_default().as_encoded_bytes().into()),
        None => Goal::Objects,
    };
    let inputs: Vec<Input> = files.iter().map(inputs::File::as_input).collect();
    let batch = Batch {
        inputs,
        libraries,
        goal,
        options: &settings.options,
        link: &settings.link,
        origin: settings.origin,
        shares_sections: settings.links || settings.output.is_some(),
        wants_objects: true,
        wants_symbols: settings.wants_symbols,
        wanted: Wanted::default(),
        memory_map: &MemoryMap::default(),
        threads: None,
    };
    session.timeline.start(Phase::Assemble);
    let mut made = showing(&session.timeline, || batch.run(diagnostics));
    let tape = settings.tape.and_then(|tape| Some((tape, tape_origin(tape, &mut made.artifact, diagnostics)?)));
    let delivery = names.deliver(made, &files);
    let describe = || write_all(&[Output::new(STANDARD_OUTPUT, delivery.describe().into())]);
    if settings.is_verbose && diagnostics.report(describe()).is_none() {
        return;
    }
    delivery.write(diagnostics);
    if let Some((tape, origin)) = tape.filter(|_| !diagnostics.has_errors()) {
        diagnostics.report(make_tape(tape, &names.binary(), origin));
    }
}

/// An object may have brought its own origin. One that the machine cannot load undoes the link.
fn tape_origin(tape: &Tape, artifact: &mut Option<Artifact>, diagnostics: &mut Diagnostics) -> Option<u32> {
    let Some(Artifact::Program(program)) = artifact else { return None };
    let origin = program.segments[0].address.0 as u32;
    let checked = tape.check(origin).map_err(|message| Diagnostic::error(Place::Nowhere, message));
    diagnostics.report(checked.inspect_err(|_| *artifact = None)).map(|()| origin)
}

fn make_tape(tape: &Tape, binary: &Path, origin: u32) -> Result<()> {
    const APPMAKE: &str = "z88dk-appmake";
    let mut command = Command::new(APPMAKE);
    command.args([tape.flag, "-b"]).arg(binary).arg("-o").arg(binary.with_extension(tape.ending));
    match command.args(["--org", &origin.to_string()]).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Diagnostic::error(binary, format!("{APPMAKE} failed, with {status}"))),
        Err(error) => {
            Err(Diagnostic::error(Place::Nowhere, format!("cannot run {APPMAKE}: {error}"))
                .help("it must be on the PATH"))
        }
    }
}
