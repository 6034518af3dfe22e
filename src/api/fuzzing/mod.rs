//! What the targets in `fuzz/` need beyond the public API. Only a build with `--cfg fuzzing` has it.

mod tools;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

pub use self::tools::{debug_template, edit, formats, read_image, test_template};
use super::{Build, Outcome};
use crate::dis::Request;
use crate::host::{Host, MemoryFiles};
use crate::machines::{MachineRunFlags, TARGETS};
use crate::project::{Settings, parse_words};
use crate::run::testing::random_images::run_three_ways;
use crate::source::{Diagnostics, Sources};
use crate::target::Target;
use crate::target::decoder::Setup;

thread_local! {
    static PARSED: RefCell<HashMap<Vec<PathBuf>, Option<Settings>>> = RefCell::default();
}

/// The same as [`Build::run`], but it parses each command line only once: that takes longer than a small build.
pub fn run(build: &Build) -> Outcome {
    PARSED.with_borrow_mut(|parsed| {
        let settings = parsed.entry(build.command_line()).or_insert_with_key(|words| parse_words(words).ok());
        settings.clone().map_or_else(|| build.run(), |settings| build.carry_out(settings))
    })
}

fn machine(target: crate::Target) -> &'static Target {
    TARGETS.iter().find(|machine| machine.name == target.name()).expect("every target has its machine")
}

/// The names that `--cpu` takes.
pub fn cpus(target: crate::Target) -> &'static [&'static str] {
    machine(target).cpus
}

/// What `polyasm dis` prints, unless it refuses the file or its symbols.
pub fn disassemble(
    target: crate::Target,
    cpu: Option<&'static str>,
    origin: Option<u32>,
    file: &[u8],
    symbols: &[u8],
) -> Option<String> {
    let files = MemoryFiles::new([("file".into(), file.to_vec()), ("symbols".into(), symbols.to_vec())]);
    let sources = Sources::new(Host::sealed(files));
    let symbol_file = (!symbols.is_empty()).then(|| "symbols".into());
    let request = Request {
        target: machine(target),
        setup: Setup { cpu, origin, format: None },
        file: "file".into(),
        symbol_file,
        line_map: None,
        entries: Vec::new(),
    };
    request.disassemble(&mut Diagnostics::new(&sources)).ok()
}

/// Runs an image on one of a target's systems, which `choice` picks.
pub fn run_image(target: crate::Target, cpu: Option<&'static str>, choice: usize, image: &[u8]) {
    let target = machine(target);
    let systems = MachineRunFlags::default().of(target).systems();
    run_three_ways(target, systems[choice % systems.len()], cpu.unwrap_or(target.name), image);
}

/// Reads a file as `polyasm inspect` does, and says whether a machine knows its kind.
pub fn inspect(file: &[u8]) -> bool {
    TARGETS.iter().any(|target| target.describe.and_then(|describe| describe(file)).is_some())
}
