//! The Nova's own flags of `polyasm run`.

use std::path::{Path, PathBuf};

use super::computer::Computer;
use super::devices::Devices;
use crate::machines::nova::{TARGET, format};
use crate::program::Program;
use crate::source::{Diagnostics, Result};
use crate::target::system::{Boot, Equip, System};
use crate::target::{Format, Keys, Target};

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "nova-run")]
pub struct RunFlags {
    /// The paper tape in the reader
    #[arg(long, value_name = "FILE")]
    reader: Option<PathBuf>,
    /// Write the paper tape that is punched
    #[arg(long, value_name = "FILE")]
    punch: Option<PathBuf>,
}

impl Equip for RunFlags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn systems(&self) -> &'static [&'static str] {
        &["nova"]
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.value("reader", &mut self.reader, keys.path_parser());
        keys.output_of_run("punch", &mut self.punch);
    }

    fn written_files(&self) -> Vec<&Path> {
        self.punch.as_deref().into_iter().collect()
    }

    fn decode(&self, file: &[u8], format: &Format, cpu: &'static str, origin: Option<u32>) -> Result<Program, String> {
        format::decode(file, format, cpu, origin)
    }

    fn boot(&self, boot: &Boot, diagnostics: &mut Diagnostics) -> Result<Box<dyn System>> {
        let sources = diagnostics.sources();
        let tape = self.reader.as_deref().map(|path| sources.read_input(path)).transpose()?;
        let devices = Devices::new(tape.map_or(&[], |file| sources.bytes(file)), self.punch.clone());
        Ok(Box::new(Computer::new(boot, devices)?))
    }
}
