//! `polyasm dis`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::build::ProjectChoice;
use super::console;
use super::host::real_host;
use crate::dis::Request;
use crate::link::areas::MemoryMap;
use crate::machines::{MachineFlags, choose_target, target_of_image};
use crate::project::{Project, Settings};
use crate::source::{Diagnostics, MessageFormat, Sources, choose};
use crate::target::decoder::Setup;
use crate::target::{Choices, parse_flag_number};

#[derive(Args)]
pub struct Flags {
    /// A raw image, Intel HEX or S-records; for the Nova, a tape or an a.out too
    file: PathBuf,
    /// The machine [default: from polyasm.toml, or else the file ending]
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
    /// Follow control from this address too
    #[arg(long, value_name = "ADDRESS", value_parser = parse_flag_number::<u32>)]
    entry: Vec<u32>,
    /// Tell code from data by what `polyasm build --line-map` wrote
    #[arg(long, value_name = "FILE")]
    line_map: Option<PathBuf>,
    #[command(flatten)]
    project: ProjectChoice,
}

pub fn run(mut flags: Flags) -> ExitCode {
    let sources = Sources::new(real_host());
    let mut diagnostics = Diagnostics::new(&sources);
    flags.fill_in(&mut diagnostics);
    if diagnostics.has_errors() {
        return console::conclude(&diagnostics, MessageFormat::Human);
    }
    let request = match flags.into_request() {
        Ok(request) => request,
        Err(message) => return console::refuse_command_line(message, console::TRY_HELP),
    };
    let source = request.disassemble(&mut diagnostics);
    let source = diagnostics.report(source);
    let status = console::conclude(&diagnostics, MessageFormat::Human);
    source.map_or(status, console::print)
}

impl Flags {
    /// Where no target is named, the project's is meant, with its CPU and its origin.
    fn fill_in(&mut self, diagnostics: &mut Diagnostics) {
        if self.target.is_some() {
            return;
        }
        let file = self.project.file(diagnostics.sources().files());
        let project = Project::new(Settings::default(), file.as_deref(), diagnostics);
        self.target =
            project.settings.target.clone().or_else(|| project.target().ok().map(|target| target.name.into()));
        self.cpu = self.cpu.take().or(project.settings.cpu);
        self.origin = self.origin.or(project.settings.origin);
    }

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
        MachineFlags::default().of(target).configure(&choices).map_err(|refused| refused.message)?;
        Ok(Request {
            target,
            setup: Setup { cpu, origin: self.origin, format },
            file: self.file,
            symbol_file: self.sym,
            line_map: self.line_map,
            entries: self.entry,
        })
    }
}
