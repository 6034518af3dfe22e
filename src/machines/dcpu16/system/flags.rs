//! The DCPU-16's own flags of `polyasm run`.

use std::path::{Path, PathBuf};

use super::computer::Computer;
use super::devices::{Devices, Model};
use crate::machines::dcpu16::format::disk::SECTOR_BYTES;
use crate::machines::dcpu16::isa::MEMORY_WORDS;
use crate::machines::dcpu16::{TARGET, format};
use crate::object::{Address, Unit};
use crate::program::Program;
use crate::source::{Diagnostic, Diagnostics, Place, Result, Sources, quoted};
use crate::target::system::{Boot, Disk, Equip, System};
use crate::target::{Format, Keys, Target};

/// By their names in `--devices`, and in the usual order.
const MODELS: [(&str, Model); 4] =
    [("lem1802", Model::Display), ("keyboard", Model::Keyboard), ("clock", Model::Clock), ("m35fd", Model::Drive)];

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "dcpu16-run")]
pub struct RunFlags {
    /// The devices, in the order of their numbers [default: lem1802,keyboard,clock,m35fd]
    #[arg(long, value_name = "LIST", value_parser = DeviceList::parse)]
    devices: Vec<DeviceList>,
    /// The disk in the M35FD drive, which is written in place
    #[arg(long, value_name = "FILE")]
    floppy: Option<PathBuf>,
}

#[derive(Clone, Debug)]
struct DeviceList(Vec<Model>);

impl DeviceList {
    /// From names with commas between them.
    fn parse(list: &str) -> Result<Self, String> {
        let model_named = |name: &str| match MODELS.iter().find(|&&(known, _)| known == name) {
            Some(&(_, model)) => Ok(model),
            None => {
                let known = MODELS.map(|(known, _)| known).join(", ");
                Err(format!("there is no device {}; the devices are {known}", quoted(name)))
            }
        };
        list.split_terminator(',').map(str::trim).map(model_named).collect::<Result<_, _>>().map(Self)
    }
}

impl RunFlags {
    fn models(&self) -> Vec<Model> {
        if self.devices.is_empty() {
            return MODELS.map(|(_, model)| model).into();
        }
        self.devices.iter().flat_map(|list| &list.0).copied().collect()
    }

    fn disk(&self, program: &Program, sources: &Sources) -> Result<Option<Disk>> {
        let overlays = program.disks.first();
        let Some(path) = self.floppy.as_deref() else {
            return Ok(overlays.map(|disk| Disk::in_memory(disk.bytes.clone(), SECTOR_BYTES)));
        };
        if overlays.is_some() {
            let error = Diagnostic::error(path, "the drive cannot hold both this disk and the overlay disk");
            return Err(error.help("leave out --floppy, or build without --overlay"));
        }
        if !self.models().contains(&Model::Drive) {
            return Err(Diagnostic::error(path, "there is no drive for --floppy").help("add `m35fd` to --devices"));
        }
        Disk::open(path, SECTOR_BYTES, sources).map(Some)
    }
}

/// Records may load words at any address.
fn check_room(program: &Program) -> Result<()> {
    let memory_end = Address(MEMORY_WORDS as i64);
    for segment in &program.segments {
        let addresses = segment.addresses(Unit::Word);
        if !addresses.is_empty() && addresses.end > memory_end {
            let message = format!("the DCPU-16 has no memory at {}", addresses.start.max(memory_end));
            return Err(Diagnostic::error(Place::Nowhere, message));
        }
    }
    Ok(())
}

impl Equip for RunFlags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn systems(&self) -> &'static [&'static str] {
        &["standard"]
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.list("devices", &mut self.devices, DeviceList::parse);
        keys.path_for_program("floppy", &mut self.floppy);
    }

    fn written_files(&self) -> Vec<&Path> {
        self.floppy.as_deref().into_iter().collect()
    }

    fn decode(&self, file: &[u8], format: &Format, _: &'static str, origin: Option<u32>) -> Result<Program, String> {
        format::decode(file, format, origin.unwrap_or(0))
    }

    fn boot(&self, boot: &Boot, diagnostics: &mut Diagnostics) -> Result<Box<dyn System>> {
        check_room(boot.program)?;
        let disk = self.disk(boot.program, diagnostics.sources())?;
        Ok(Box::new(Computer::new(boot, Devices::new(&self.models(), disk))))
    }
}
