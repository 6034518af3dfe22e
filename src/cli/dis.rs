//! `polyasm dis`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Command, FromArgMatches};

use super::console;
use crate::decoder::Setup;
use crate::dis::Request;
use crate::machine::{Choices, parse_flag_number};
use crate::machines::{MachineFlags, TARGETS};
use crate::project::choose;
use crate::source::{Diagnostics, MessageFormat, Sources};

#[derive(Args)]
pub struct Flags {
    /// A raw image; for the Nova, a tape or an a.out too
    file: PathBuf,
    /// The machine
    #[arg(short, long, value_name = "NAME")]
    target: String,
    /// The CPU; `polyasm targets` lists them
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
    /// Where the program is loaded, in decimal or 0x hex
    #[arg(long, value_name = "ADDRESS", value_parser = parse_flag_number::<u32>)]
    origin: Option<u32>,
    /// Take names from the symbols that `polyasm build --sym` wrote
    #[arg(long, value_name = "FILE")]
    sym: Option<PathBuf>,
}

pub fn run(flags: Flags) -> ExitCode {
    let request = match flags.into_request() {
        Ok(request) => request,
        Err(message) => return console::refuse_command_line(message, "For more information, try '--help'."),
    };
    let sources = Sources::default();
    let mut diagnostics = Diagnostics::new(&sources);
    match diagnostics.report(request.disassemble(&sources)) {
        Some(source) => console::print(source),
        None => console::conclude(&diagnostics, MessageFormat::Human),
    }
}

impl Flags {
    /// An error is a bad command line.
    fn into_request(self) -> Result<Request, String> {
        let target = choose("target", &self.target, TARGETS.iter().map(|&target| (target.name, target)))?;
        if self.cpu.is_some() && target.cpus.is_empty() {
            return Err(format!("the target `{}` has no choice of CPU", target.name));
        }
        let cpu = self.cpu.map(|name| choose("CPU", &name, target.cpus.iter().map(|&cpu| (cpu, cpu)))).transpose()?;
        // An origin that `build` refuses could not be built again.
        let no_flags = MachineFlags::augment_args(Command::default()).get_matches_from(["polyasm"]);
        MachineFlags::from_arg_matches(&no_flags).expect("no flag is required").of(target).configure(&Choices {
            cpu: cpu.or(target.cpus.first().copied()).unwrap_or_default(),
            is_cpu_given: cpu.is_some(),
            format: &target.formats[0],
            origin: self.origin,
            folder: "".as_ref(),
        })?;
        Ok(Request { target, setup: Setup { cpu, origin: self.origin }, file: self.file, symbol_file: self.sym })
    }
}
