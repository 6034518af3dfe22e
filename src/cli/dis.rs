//! `polyasm dis`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::console;
use super::host::real_host;
use crate::dis::Request;
use crate::link::areas::MemoryMap;
use crate::machines::{MachineFlags, choose_target, target_of_image};
use crate::source::{Diagnostics, MessageFormat, Sources, choose};
use crate::target::decoder::Setup;
use crate::target::{Choices, parse_flag_number};

#[derive(Args)]
pub struct Flags {
    /// A raw image, Intel HEX or S-records; for the Nova, a tape or an a.out too
    file: PathBuf,
    /// The machine [default: from the file ending]
    #[arg(short, long, value_name = "NAME")]
    target: Option<String>,
    /// The file's format [default: from its content]
    #[arg(short, long, value_name = "NAME")]
    format: Option<String>,
    /// The CPU; `polyasm targets` lists them
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
    /// Where the program is loaded, in decimal or 0x hex
    #[arg(long, value_name = "ADDRESS", value_parser = parse_flag_number::<u32>)]
    origin: Option<u32>,
    /// Take names from the symbols that `polyasm build --sym` wrote [default: a .sym beside FILE]
    #[arg(long, value_name = "FILE")]
    sym: Option<PathBuf>,
}

pub fn run(flags: Flags) -> ExitCode {
    let request = match flags.into_request() {
        Ok(request) => request,
        Err(message) => return console::refuse_command_line(message, "For more information, try '--help'."),
    };
    let sources = Sources::new(real_host());
    let mut diagnostics = Diagnostics::new(&sources);
    let source = request.disassemble(&mut diagnostics);
    let source = diagnostics.report(source);
    let status = console::conclude(&diagnostics, MessageFormat::Human);
    source.map_or(status, console::print)
}

impl Flags {
    /// An error is a bad command line.
    fn into_request(self) -> Result<Request, String> {
        let target = match &self.target {
            Some(name) => choose_target(name)?,
            None => target_of_image(&self.file)?,
        };
        let formats = target.readable_formats().map(|format| (format.name, format.name));
        let format = self.format.map(|name| choose("format", &name, formats)).transpose()?;
        let cpu = target.choose_cpu(self.cpu.as_deref())?;
        // An origin that `build` refuses could not be built again.
        let choices = Choices {
            cpu,
            dialect: None,
            format: &target.formats[0],
            origin: self.origin,
            memory_map: &MemoryMap::default(),
            sources: &Sources::default(),
        };
        MachineFlags::default().of(target).configure(&choices)?;
        Ok(Request {
            target,
            setup: Setup { cpu, origin: self.origin, format },
            file: self.file,
            symbol_file: self.sym,
        })
    }
}
