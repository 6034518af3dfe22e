//! The settings that `polyasm run` has beyond those of a build.

use std::path::PathBuf;

use clap::Args;

use crate::machines::MachineRunFlags;
use crate::target::{Keys, parse_flag_number};

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Running")]
pub struct RunSettings {
    /// The computer round the CPU; `polyasm targets` lists them
    #[arg(long, value_name = "NAME")]
    pub system: Option<String>,
    /// Run this finished program, in place of sources
    #[arg(long, value_name = "FILE")]
    pub image: Option<PathBuf>,
    /// The image's symbols, as --sym writes them
    #[arg(long, value_name = "FILE")]
    pub names: Option<PathBuf>,
    /// Start at this label or address
    #[arg(long, value_name = "PLACE")]
    pub entry: Option<String>,
    /// Fail if the run takes more than N cycles
    #[arg(long, value_name = "N", value_parser = parse_flag_number::<u64>)]
    pub max_cycles: Option<u64>,
    /// End after N frames of the screen
    #[arg(long, value_name = "N", value_parser = parse_flag_number::<u64>)]
    pub frames: Option<u64>,
    /// The folder whose files the program may change [default: only new files, in the current one]
    #[arg(long, value_name = "DIR")]
    pub dir: Option<PathBuf>,
    /// Warn of slips such as a read of memory that nothing wrote
    #[arg(long)]
    pub check: bool,
    /// Print the instructions, the cycles and the deepest stack
    #[arg(long)]
    pub stats: bool,
    /// Write a line for each instruction
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Write the cycles of each routine and line; FILE.svg is a flame graph
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// Write how often each line and branch ran, as LCOV
    #[arg(long, value_name = "FILE")]
    pub coverage: Option<PathBuf>,
    /// Write the last screen, as a PNG
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,

    #[command(flatten)]
    pub machines: MachineRunFlags,
}

impl RunSettings {
    /// Fills in the settings that every machine has.
    pub(super) fn fill_in(&mut self, keys: &mut Keys) {
        let text = |text: &str| Ok(text.to_owned());
        keys.value("system", &mut self.system, text);
        keys.value("image", &mut self.image, keys.path_parser());
        keys.value("names", &mut self.names, keys.path_parser());
        keys.value("entry", &mut self.entry, text);
        keys.value("max-cycles", &mut self.max_cycles, parse_flag_number);
        keys.value("frames", &mut self.frames, parse_flag_number);
        keys.path_for_program("dir", &mut self.dir);
        keys.switch("check", &mut self.check);
        keys.switch("stats", &mut self.stats);
        keys.output_of_run("trace", &mut self.trace);
        keys.output_of_run("profile", &mut self.profile);
        keys.output_of_run("coverage", &mut self.coverage);
        keys.output_of_run("screenshot", &mut self.screenshot);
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
        let mut settings = RunSettings::default();
        settings.fill_in(&mut keys);
        settings.machines.each().into_iter().for_each(|flags| flags.fill_in(&mut keys));
        let command = RunSettings::augment_args(clap::Command::default());
        assert_eq!(keys.known(), Vec::from_iter(command.get_arguments().filter_map(|flag| flag.get_long())));
    }
}
