//! The settings of `polyasm build`, as the command line and `polyasm.toml` give them.

use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;

use super::defines::parse_define;
use super::memory::AreaFlag;
use crate::machines::MachineFlags;
use crate::source::MessageFormat;
use crate::target::{Keys, TextDefine, parse_choice, parse_flag_number};

#[derive(Clone, Debug, Default, Args)]
#[command(args_override_self = true)]
pub struct Settings {
    /// Sources, objects and libraries, or patterns for them; - is standard input
    #[arg(value_name = "FILE")]
    pub sources: Vec<PathBuf>,
    /// The machine [default: from the file ending]
    #[arg(short, long, value_name = "NAME")]
    pub target: Option<String>,
    /// The CPU; `polyasm targets` lists them
    #[arg(long, value_name = "NAME")]
    pub cpu: Option<String>,
    /// The language of the sources; `polyasm targets` lists them
    #[arg(long, value_name = "NAME")]
    pub dialect: Option<String>,
    /// Search DIR for included files
    #[arg(short = 'I', long, value_name = "DIR")]
    pub include_dir: Vec<PathBuf>,
    /// Define a constant in every source; VALUE is 1 by default
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]", value_parser = parse_define)]
    pub define: Vec<TextDefine>,
    /// Where the program is loaded, in decimal or 0x hex
    #[arg(long, value_name = "ADDRESS", value_parser = parse_flag_number::<u32>)]
    pub origin: Option<u32>,
    /// Memory that the output holds: [NAME=]START:SIZE[:BANKS]
    #[arg(long, value_name = "AREA", value_parser = AreaFlag::parse)]
    pub rom_area: Vec<AreaFlag>,
    /// Memory that no output holds, in the same form
    #[arg(long, value_name = "AREA", value_parser = AreaFlag::parse)]
    pub ram_area: Vec<AreaFlag>,
    /// The byte or word for gaps, and for the Z80's DEFS and ALIGN [default: 0]
    #[arg(long, value_name = "N", value_parser = parse_flag_number::<u16>)]
    pub filler: Option<u16>,

    /// The program; - is standard output [default: the first FILE with the format's ending]
    #[arg(short, long, value_name = "FILE", help_heading = "Outputs")]
    pub output: Option<PathBuf>,
    /// The program's format; `polyasm targets` lists them
    #[arg(short, long, value_name = "NAME", help_heading = "Outputs")]
    pub format: Option<String>,
    /// Write addresses, bytes, cycles and source lines, side by side
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    pub listing: Option<PathBuf>,
    /// Write the sections and symbols with their sizes, and the memory left
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    pub map: Option<PathBuf>,
    /// Write each name with its definition and its uses
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    pub xref: Option<PathBuf>,
    /// Write the source line of each address, as JSON for debuggers
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    pub line_map: Option<PathBuf>,
    /// Write the symbols
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    pub sym: Option<PathBuf>,
    /// Write the files that were read, as a rule for Make and Ninja
    #[arg(long, value_name = "FILE", help_heading = "Outputs")]
    pub depfile: Option<PathBuf>,

    /// Accept what a named error or a warning reports, or `all`
    #[arg(long, value_name = "NAME", help_heading = "Messages")]
    pub allow: Vec<String>,
    /// Turn on a kind of advice, or `all`
    #[arg(long, value_name = "NAME", help_heading = "Messages")]
    pub warn: Vec<String>,
    /// Make a warning an error, or `all`
    #[arg(long, value_name = "NAME", help_heading = "Messages")]
    pub deny: Vec<String>,
    /// How errors and warnings look [default: human]
    #[arg(long, value_name = "FORMAT", value_enum, help_heading = "Messages")]
    pub message_format: Option<MessageFormat>,

    /// Build again whenever a file that was read changes
    #[arg(long, help_heading = "Project")]
    pub watch: bool,
    /// Threads for many sources [default: POLYASM_JOBS, then the number of cores]
    #[arg(long, value_name = "N", help_heading = "Project")]
    pub jobs: Option<NonZero<usize>>,
    /// Print the time of each step
    #[arg(long, help_heading = "Project")]
    pub timings: bool,

    #[command(flatten)]
    pub machines: MachineFlags,
}

impl Settings {
    /// Fills in the settings that every machine has.
    pub(super) fn fill_in(&mut self, keys: &mut Keys) {
        let text = |text: &str| Ok(text.to_owned());
        keys.list("sources", &mut self.sources, keys.path_parser());
        keys.value("target", &mut self.target, text);
        keys.value("cpu", &mut self.cpu, text);
        keys.value("dialect", &mut self.dialect, text);
        keys.search_path("include-dir", &mut self.include_dir);
        keys.growing_list("define", &mut self.define, parse_define, |new, old| new.name == old.name);
        keys.value("origin", &mut self.origin, parse_flag_number);
        keys.list("rom-area", &mut self.rom_area, AreaFlag::parse);
        keys.list("ram-area", &mut self.ram_area, AreaFlag::parse);
        keys.value("filler", &mut self.filler, parse_flag_number);
        keys.output("output", &mut self.output);
        keys.value("format", &mut self.format, text);
        keys.output("listing", &mut self.listing);
        keys.output("map", &mut self.map);
        keys.output("xref", &mut self.xref);
        keys.output("line-map", &mut self.line_map);
        keys.output("sym", &mut self.sym);
        keys.output("depfile", &mut self.depfile);
        keys.list("allow", &mut self.allow, text);
        keys.list("warn", &mut self.warn, text);
        keys.list("deny", &mut self.deny, text);
        keys.value("message-format", &mut self.message_format, parse_choice);
        keys.switch("watch", &mut self.watch);
        keys.value("jobs", &mut self.jobs, |count| count.parse().map_err(|error| format!("{error}")));
        keys.switch("timings", &mut self.timings);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Sources;

    #[test]
    fn every_flag_is_a_key() {
        let sources = Sources::default();
        let mut keys = Keys::none(&sources);
        let mut settings = Settings::default();
        settings.fill_in(&mut keys);
        settings.machines.each().into_iter().for_each(|flags| flags.fill_in(&mut keys));
        let command = Settings::augment_args(clap::Command::default());
        let flags = command.get_arguments().map(|flag| flag.get_long().unwrap_or("sources"));
        assert_eq!(keys.known(), Vec::from_iter(flags));
    }
}
