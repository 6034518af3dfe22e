//! The settings of `polyasm build`, and the request that they make.

use std::ffi::OsStr;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};

use super::{Depfile, Request, View};
use crate::machine::{Choices, Define, Job, Target, parse_flag_number};
use crate::machines::{MachineFlags, TARGETS};
use crate::output::{self, STANDARD_OUTPUT, is_descriptor};
use crate::source::{Levels, MessageFormat, STANDARD_INPUT, Span, near_name_hint, shown};
use crate::threads::Threads;

#[derive(Clone, Debug, Args)]
#[command(args_override_self = true)]
pub struct Settings {
    /// Sources, objects and libraries; - is standard input
    #[arg(value_name = "FILE")]
    pub sources: Vec<PathBuf>,
    /// The machine [default: from the file ending]
    #[arg(short, long, value_name = "NAME")]
    pub target: Option<String>,
    /// The CPU; `polyasm targets` lists them
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
    /// Search DIR for included files
    #[arg(short = 'I', long, value_name = "DIR")]
    pub include_dir: Vec<PathBuf>,
    /// Define a constant in every source; VALUE is 1 by default
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]", value_parser = parse_define)]
    define: Vec<Define>,
    /// Where the program is loaded, in decimal or 0x hex
    #[arg(long, value_name = "ADDRESS", value_parser = parse_flag_number::<u32>)]
    origin: Option<u32>,

    /// The program; - is standard output [default: the first FILE with the format's ending]
    #[arg(short, long, value_name = "FILE", help_heading = "Outputs")]
    output: Option<PathBuf>,
    /// The program's format; `polyasm targets` lists them
    #[arg(short, long, value_name = "NAME", help_heading = "Outputs")]
    format: Option<String>,
    /// Write addresses, bytes, cycles and source lines, side by side
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    listing: Option<PathBuf>,
    /// Write the sections and symbols with their sizes, and the memory left
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    map: Option<PathBuf>,
    /// Write the source line of each address, as JSON for debuggers
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    line_map: Option<PathBuf>,
    /// Write the symbols
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    sym: Option<PathBuf>,
    /// Write the files that were read, as a rule for Make and Ninja
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    depfile: Option<PathBuf>,

    /// Accept what a named error or a warning reports, or `all`
    #[arg(long, value_name = "NAME", help_heading = "Messages")]
    allow: Vec<String>,
    /// Make a warning an error, or `all`
    #[arg(long, value_name = "NAME", help_heading = "Messages")]
    deny: Vec<String>,
    /// How errors and warnings look
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t, help_heading = "Messages")]
    pub message_format: MessageFormat,

    /// Build again whenever a file that was read changes
    #[arg(long, help_heading = "Project")]
    pub watch: bool,
    /// Threads for many sources [default: POLYASM_JOBS, then the number of cores]
    #[arg(long, value_name = "N", help_heading = "Project")]
    jobs: Option<NonZero<usize>>,
    /// Print the time of each step
    #[arg(long, help_heading = "Project")]
    pub timings: bool,

    #[command(flatten)]
    machines: MachineFlags,
}

/// Where the settings came from.
#[derive(Clone, Copy)]
pub(super) struct Provenance<'a> {
    pub matches: &'a ArgMatches,
    /// Those that only `polyasm.toml` gives, and where.
    pub keys: &'a [(String, Span)],
    /// That of `polyasm.toml`.
    pub folder: &'a Path,
}

impl Provenance<'_> {
    pub fn place_of_key(&self, name: &str) -> Option<Span> {
        self.keys.iter().find(|(key, _)| key == name).map(|&(_, span)| span)
    }
}

/// Why some settings make no request.
pub struct Objection {
    /// The long name of the flag to blame, or empty.
    pub flag: String,
    pub message: String,
}

fn blaming(flag: &str) -> impl Fn(String) -> Objection {
    move |message| Objection { flag: flag.to_owned(), message }
}

impl From<String> for Objection {
    fn from(message: String) -> Self {
        blaming("")(message)
    }
}

impl Settings {
    pub(super) fn into_request(mut self, provenance: Provenance) -> Result<Request, Objection> {
        for source in self.sources.iter_mut().filter(|source| source.as_os_str() == "-") {
            *source = STANDARD_INPUT.into();
        }
        let first = self
            .sources
            .first()
            .ok_or_else(|| "no input file; name one, or list `sources` in a polyasm.toml".to_owned())?;
        let target = self.target().map_err(blaming("target"))?;
        refuse_flags_of_others(target, provenance.matches)?;
        let format = match &self.format {
            Some(name) => choose("format", name, target.all_formats().map(|format| (format.name, format)))
                .map_err(blaming("format"))?,
            None => &target.formats[0],
        };
        let cpu = match &self.cpu {
            Some(_) if target.cpus.is_empty() => {
                return Err(blaming("cpu")(format!("the target `{}` has no choice of CPU", target.name)));
            }
            Some(name) => choose("CPU", name, target.cpus.iter().map(|&cpu| (cpu, cpu))).map_err(blaming("cpu"))?,
            None => target.cpus.first().copied().unwrap_or_default(),
        };
        let mut remarks = Vec::new();
        for (flag, names) in [("--allow", &self.allow), ("--deny", &self.deny)] {
            remarks.extend(names.iter().filter_map(|name| Levels::warn_if_unknown(flag, name, target.checks)));
        }
        let machine = self.machines.of(target).configure(&Choices {
            cpu,
            is_cpu_given: self.cpu.is_some(),
            format,
            origin: self.origin,
            folder: provenance.folder,
        })?;
        // A stream has no folder to write beside.
        let namesake = if is_descriptor(first) { Path::new("stdin") } else { first };
        let output = self.output.map_or_else(|| namesake.with_extension(format.ending), dash_as_standard_output);
        let views: [(_, View); _] =
            [(self.listing, output::listing), (self.map, output::map), (self.line_map, output::line_map)];
        let views =
            Vec::from_iter(views.into_iter().filter_map(|(path, view)| Some((dash_as_standard_output(path?), view))));
        let job = Job {
            is_traced: !views.is_empty(),
            include_path: self.include_dir,
            defines: distinct(self.define).map_err(blaming("define"))?,
            symbol_file: self.sym.map(dash_as_standard_output),
            threads: Threads(self.jobs),
            ..Job::new(self.sources, format, output)
        };
        let levels = Levels { allowed: self.allow, denied: self.deny };
        let is_of_project = provenance.place_of_key("depfile").is_some();
        let depfile = self.depfile.map(|path| Depfile { path: dash_as_standard_output(path), is_of_project });
        Ok(Request { machine, job, levels, remarks, views, depfile, renews_input: false, makes_folders: true })
    }

    /// The message if the ending of a source means another target than the one that is given.
    pub(super) fn clash_of_targets(&self) -> Option<String> {
        let target = self.target().ok()?.name;
        let mut meant = self.sources.iter().filter_map(|path| Some((path, target_of_file(path)?.name)));
        let (path, other) = meant.find(|&(_, other)| other != target)?;
        Some(format!("the project's target is `{target}`, and the ending of {} means `{other}`", shown(path)))
    }

    fn target(&self) -> Result<&'static Target, String> {
        let named = || TARGETS.iter().map(|&target| (target.name, target));
        match &self.target {
            Some(name) => choose("target", name, named()),
            None => self.sources.iter().find_map(|path| target_of_file(path)).ok_or_else(|| {
                let names: Vec<_> = named().map(|(name, _)| name).collect();
                format!("the file ending does not tell the machine; give --target, one of: {}", names.join(", "))
            }),
        }
    }
}

fn target_of_file(path: &Path) -> Option<&'static Target> {
    let ending = path.extension()?;
    TARGETS.iter().copied().find(|target| target.source_endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// The value that goes with `name`, or a message that lists the choices.
pub fn choose<T>(what: &str, name: &str, choices: impl Iterator<Item = (&'static str, T)>) -> Result<T, String> {
    let mut names = Vec::new();
    for (known, value) in choices {
        if known == name {
            return Ok(value);
        }
        names.push(known);
    }
    let hint = near_name_hint(name.as_bytes(), &names).map(|hint| format!(" ({hint})")).unwrap_or_default();
    Err(format!("unknown {what} `{name}`{hint}; choose from: {}", names.join(", ")))
}

fn refuse_flags_of_others(target: &Target, matches: &ArgMatches) -> Result<(), Objection> {
    for flag in MachineFlags::augment_args(Command::default()).get_arguments() {
        let owner = flag.get_help_heading().unwrap_or_default();
        if owner != target.name && matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine) {
            let name = flag.get_long().unwrap_or_default();
            let message = format!("--{name} is a flag of the target `{owner}`, and the target is `{}`", target.name);
            return Err(blaming(name)(message));
        }
    }
    Ok(())
}

fn dash_as_standard_output(path: PathBuf) -> PathBuf {
    if path == OsStr::new("-") { STANDARD_OUTPUT.into() } else { path }
}

fn parse_define(text: &str) -> Result<Define, String> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    if name.is_empty() || name.contains(char::is_whitespace) {
        return Err(format!("`{name}` is not a name"));
    }
    Ok(Define { name: name.to_owned(), value: parse_flag_number(value)? })
}

/// A build script may repeat itself, but not contradict itself.
fn distinct(defines: Vec<Define>) -> Result<Vec<Define>, String> {
    let mut kept: Vec<Define> = Vec::new();
    for define in defines {
        match kept.iter().find(|earlier| earlier.name == define.name) {
            Some(earlier) if earlier.value != define.value => {
                return Err(format!("-D gives `{}` two values", define.name));
            }
            Some(_) => {}
            None => kept.push(define),
        }
    }
    Ok(kept)
}
