//! The flags of `nos_link`.

use std::error::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bstr::ByteSlice;
use lexopt::{Arg, Parser, ValueExt};

use super::DropIn;
use crate::cli::console;
use crate::cli::session::Session;
use crate::machines::dcpu16::{self, Dialect, Flags, Loader, OverlayModules, Report};
use crate::project::Request;
use crate::source::{self, Diagnostics, MessageFormat, Sources, text};
use crate::target::{Job, parse_flag_number};

pub const DROP_IN: DropIn =
    DropIn { names: &["nos_link"], about: "Stand in for nos_link, the DCPU-16 linker", usage: USAGE, run };

const ADVICE: &str = "For the options, try 'nos_link --help'.";
const USAGE: &str = "\
Usage: nos_link [OPTION]... MODULE...

  -o, --output-binary FILE  The program [default: out.dcpu16]
  -l, --loader NAME         The first module, by name or path [default: naive]
  -a, --base-address N      The address of the first word [default: 0]
  -i, --input-files FILE    More modules, one path a line
  -I, --include-dir DIR     Search DIR for included files
      --loader-dir DIR      Search DIR for loaders
      --short-literals      Put literals from -1 to 30 in the instruction's first word
      --relaxed             Accept names in another case, locals out of scope,
                            and a register between two offsets
      --gc                  Remove the code and data that the program cannot reach
      --keep LABEL          With --gc, keep LABEL and all that it reaches
      --print-gc            With --gc, list what is removed
  -h, --hacking             No effect
  -e, --help                Print this text

Overlays, which are read from a floppy disk when they are called:
      --overlay FILE[,FILE...]  One overlay made of these modules; repeats
      --disk FILE               The disk's image [default: out.disk]
      --overlay-window N        Where the overlays run [default: after the pager]
      --overlay-depth N         How many calls through the pager may be open [default: 64]
      --overlay-map FILE        Write the places of the window, the overlays and the stubs

Reports, which take the place of the program:
  -s, --listing             The statements, with full names
  -t, --tree-listing        The lines of each module, as YAML
  -y, --symbol-table        Each label, and whether it is referenced
  -p, --pre-bin             The statements with their addresses
  -b, --bin-listing         The statements with their values and words
  -u, --unref-symbols       The labels that are not referenced

Example:
  polyasm nos_link --short-literals hello.dasm -o hello.bin
";

#[derive(Default)]
struct Options {
    modules: Vec<PathBuf>,
    module_list: Option<PathBuf>,
    output: Option<PathBuf>,
    base_address: Option<u16>,
    include_path: Vec<PathBuf>,
    report: Option<Report>,
    wants_help: bool,
    flags: Flags,
}

fn run(arguments: Vec<OsString>) -> ExitCode {
    let mut options = match Options::parse(arguments) {
        Ok(options) => options,
        Err(error) => return console::refuse_command_line(error, ADVICE),
    };
    let session = Session::once();
    let sources = &session.sources;
    if options.wants_help {
        let loaders = Loader::names(&options.flags.loader_dir, sources).join(", ");
        return console::print(format!("{USAGE}\nLoaders: {loaders}\n"));
    }
    if let Some(list) = &options.module_list {
        let mut diagnostics = Diagnostics::new(sources);
        match diagnostics.report(read_list(list, sources)) {
            Some(listed) => options.modules.extend(listed),
            None => return console::conclude(&diagnostics, MessageFormat::Human),
        }
    }
    match options.into_request(sources) {
        Ok(request) => session.carry_out(request),
        Err(message) => console::refuse_command_line(message, ADVICE),
    }
}

fn read_list(list: &Path, sources: &Sources) -> source::Result<Vec<PathBuf>> {
    let lines = text::lines(sources.source_text(sources.read_input(list)?)?).map(<[u8]>::trim_ascii);
    Ok(lines.filter(|line| !line.is_empty()).map(|line| line.to_path_lossy().into_owned()).collect())
}

impl Options {
    fn parse(arguments: Vec<OsString>) -> Result<Self, Box<dyn Error>> {
        let mut options = Self::default();
        let mut parser = Parser::from_args(arguments);
        let mut seen = Vec::new();
        while let Some(argument) = parser.next()? {
            let name = match argument {
                Arg::Value(module) => {
                    options.modules.push(module.into());
                    continue;
                }
                Arg::Long(name) => name.to_owned(),
                Arg::Short(letter) => long_name(letter).ok_or_else(|| argument.unexpected())?.to_owned(),
            };
            let repeats = options.take(&name, &mut parser)?;
            if !repeats && seen.contains(&name) {
                return Err(format!("--{name} is given twice").into());
            }
            seen.push(name);
        }
        Ok(options)
    }

    /// Says whether the option may repeat.
    fn take(&mut self, name: &str, parser: &mut Parser) -> Result<bool, Box<dyn Error>> {
        let mut ask_for =
            |report: Report| self.report = Some(self.report.map_or(report, |earlier| earlier.min(report)));
        let overlays = &mut self.flags.overlays;
        match name {
            "listing" => ask_for(Report::Listing),
            "tree-listing" => ask_for(Report::Tree),
            "symbol-table" => ask_for(Report::Symbols),
            "pre-bin" => ask_for(Report::Addresses),
            "bin-listing" => ask_for(Report::Words),
            "unref-symbols" => ask_for(Report::Unreferenced),
            "output-binary" => self.output = Some(parser.value()?.into()),
            "loader" => self.flags.loader = Some(parser.value()?.into()),
            "base-address" => self.base_address = Some(parser.value()?.parse_with(parse_flag_number)?),
            "input-files" => self.module_list = Some(parser.value()?.into()),
            "include-dir" => self.include_path.push(parser.value()?.into()),
            "loader-dir" => self.flags.loader_dir.push(parser.value()?.into()),
            "short-literals" => self.flags.short_literals = true,
            "relaxed" => self.flags.relaxed = true,
            "gc" => self.flags.gc = true,
            "keep" => self.flags.keep.push(parser.value()?.string()?),
            "print-gc" => self.flags.print_gc = true,
            "overlay" => overlays.overlay.push(OverlayModules::parse(&parser.value()?)?),
            "disk" => overlays.disk = Some(parser.value()?.into()),
            "overlay-window" => overlays.overlay_window = Some(parser.value()?.parse_with(parse_flag_number)?),
            "overlay-depth" => overlays.overlay_depth = Some(parser.value()?.parse_with(parse_flag_number)?),
            "overlay-map" => overlays.overlay_map = Some(parser.value()?.into()),
            "hacking" => {}
            "help" => self.wants_help = true,
            _ => return Err(Arg::Long(name).unexpected().into()),
        }
        Ok(matches!(name, "include-dir" | "loader-dir" | "keep" | "overlay"))
    }

    fn into_request(self, sources: &Sources) -> Result<Request, String> {
        if self.modules.is_empty() {
            return Err("no module is given".into());
        }
        let output = self.output.unwrap_or_else(|| "out.dcpu16".into());
        let job = Job { include_path: self.include_path, ..Job::new(self.modules, &dcpu16::RAW, output) };
        let machine = self.flags.machine(Dialect::DropIn, self.base_address.unwrap_or(0), self.report, sources);
        Ok(Request::new(machine.map_err(|refused| refused.message)?, job))
    }
}

fn long_name(letter: char) -> Option<&'static str> {
    Some(match letter {
        'o' => "output-binary",
        'l' => "loader",
        'a' => "base-address",
        'i' => "input-files",
        'I' => "include-dir",
        's' => "listing",
        't' => "tree-listing",
        'y' => "symbol-table",
        'p' => "pre-bin",
        'b' => "bin-listing",
        'u' => "unref-symbols",
        'h' => "hacking",
        'e' => "help",
        _ => return None,
    })
}
