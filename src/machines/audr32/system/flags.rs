//! Audr32's own flags of `polyasm run`.

use std::path::{Path, PathBuf};

use super::computer::Computer;
use super::memory::SECTOR_BYTES;
use crate::machines::audr32::format::mf::Header;
use crate::machines::audr32::{BOOT_ROM, MF, TARGET};
use crate::object::{Address, Unit};
use crate::program::{Program, Segment};
use crate::source::{Diagnostics, Result};
use crate::target::system::{Boot, Disk, Equip, System};
use crate::target::{Format, Keys, Target};

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "audr32-run")]
pub struct RunFlags {
    /// The disk in drive 0, which is written in place
    #[arg(long, value_name = "FILE")]
    hard_disk: Option<PathBuf>,
}

impl Equip for RunFlags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn systems(&self) -> &'static [&'static str] {
        &["audr32"]
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.path_for_program("hard-disk", &mut self.hard_disk);
    }

    fn written_files(&self) -> Vec<&Path> {
        self.hard_disk.as_deref().into_iter().collect()
    }

    fn decode(&self, file: &[u8], format: &Format, cpu: &'static str, origin: Option<u32>) -> Result<Program, String> {
        let (base, entry) = match Header::read(file) {
            _ if *format != MF => (origin.unwrap_or(BOOT_ROM), None),
            Some(Header { base: Some(base), entry, .. }) => (base, entry),
            _ => return Err("it does not start with a header".into()),
        };
        let segment = Segment::new(Address(base.into()), file.to_vec());
        Ok(Program { entry: entry.map(|entry| Address(entry.into())), ..Program::new(cpu, Unit::Byte, vec![segment]) })
    }

    fn boot(&self, boot: &Boot, diagnostics: &mut Diagnostics) -> Result<Box<dyn System>> {
        let open = |path| Disk::open(path, SECTOR_BYTES as usize, diagnostics.sources());
        Ok(Box::new(Computer::new(boot, self.hard_disk.as_deref().map(open).transpose()?)?))
    }
}
