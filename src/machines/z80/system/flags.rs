//! The Z80's own flags of `polyasm run`.

use std::path::PathBuf;

use super::board::{Board, Cpm, Spectrum, Z88dk, cpm, spectrum};
use super::computer::Computer;
use super::cpu::{MODELS, Processor};
use super::loader;
use crate::machines::z80::format::{COM_ORIGIN, snapshot, tape};
use crate::machines::z80::isa::Cpu;
use crate::machines::z80::{COM, SNA, TAP, TARGET, ZX48};
use crate::object::{Address, Unit};
use crate::program::{Program, Segment};
use crate::source::{Diagnostic, Diagnostics, Place, Result, Sources};
use crate::target::decoder::check_room;
use crate::target::system::{Boot, Equip, System};
use crate::target::{Format, Keys, Target, parse_flag_number};

const BARE: &str = "bare";
const CPM: &str = "cpm";
const Z88DK: &str = "z88dk";

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "z80-run")]
pub struct RunFlags {
    /// On the system bare, the port that prints and reads [default: 1]
    #[arg(long, value_name = "N", value_parser = parse_flag_number::<u8>)]
    console_port: Option<u8>,
    /// On the system zx48, a ROM of 16 KiB
    #[arg(long, value_name = "FILE")]
    rom: Option<PathBuf>,
}

impl Equip for RunFlags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn systems(&self) -> &'static [&'static str] {
        &[BARE, CPM, Z88DK, ZX48]
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.value("console-port", &mut self.console_port, parse_flag_number);
        keys.value("rom", &mut self.rom, keys.path_parser());
    }

    fn decode(&self, file: &[u8], format: &Format, cpu: &'static str, origin: Option<u32>) -> Result<Program, String> {
        if [TAP, SNA].contains(format) {
            let program = if *format == TAP { tape::decode(file, cpu) } else { snapshot::decode(file, cpu) }?;
            return Ok(Program { system: Some(ZX48), ..program });
        }
        let origin = origin.unwrap_or(if *format == COM { COM_ORIGIN } else { 0 });
        let memory = Cpu::named(cpu).unwrap_or(Cpu::Z80).address_space();
        check_room(file.len(), memory.saturating_sub(origin).into(), "bytes")?;
        Ok(Program::new(cpu, Unit::Byte, vec![Segment::new(Address(origin.into()), file.to_vec())]))
    }

    fn boot(&self, boot: &Boot, diagnostics: &mut Diagnostics) -> Result<Box<dyn System>> {
        let mut processor = Processor::new(cpu_of(boot.program)?);
        let system = boot.system.or(boot.program.system).unwrap_or_else(|| usual_system(boot.program));
        self.refuse_flags_of_others(system)?;
        let board = match system {
            CPM => Board::Cpm(Cpm::install(&mut processor, boot.arguments)?),
            Z88DK => Board::Z88dk(Z88dk::install(&mut processor, boot.arguments)?),
            ZX48 => Board::Spectrum(Spectrum::install(&mut processor, self.rom(diagnostics.sources())?)),
            _ => Board::Bare { console_port: self.console_port.unwrap_or(1) },
        };
        loader::load(boot, &board, &mut processor, diagnostics)?;
        Ok(Box::new(Computer::new(processor, board)))
    }
}

impl RunFlags {
    fn refuse_flags_of_others(&self, system: &str) -> Result<()> {
        let flags = [("console-port", self.console_port.is_some(), BARE), ("rom", self.rom.is_some(), ZX48)];
        match flags.into_iter().find(|&(_, is_given, owner)| is_given && owner != system) {
            Some((flag, _, owner)) => {
                let message = format!("--{flag} is a flag of the system `{owner}`, and the system is `{system}`");
                Err(Diagnostic::error(Place::Nowhere, message).help(format!("add `--system {owner}`")))
            }
            None => Ok(()),
        }
    }

    fn rom<'s>(&self, sources: &'s Sources) -> Result<Option<&'s [u8]>> {
        let Some(path) = self.rom.as_deref() else { return Ok(None) };
        let rom = sources.bytes(sources.read_input(path)?);
        if rom.len() != spectrum::ROM_SIZE {
            let message = format!("the ROM has {} bytes, and a 48K Spectrum's has {}", rom.len(), spectrum::ROM_SIZE);
            return Err(Diagnostic::error(path, message));
        }
        Ok(Some(rom))
    }
}

fn cpu_of(program: &Program) -> Result<Cpu> {
    Cpu::named(program.cpu).filter(|cpu| MODELS.contains(&cpu.model)).ok_or_else(|| {
        let message = format!("polyasm assembles for the CPU `{}`, but cannot run it", program.cpu);
        Diagnostic::error(Place::Nowhere, message).help("`--with COMMAND` hands the program to another emulator")
    })
}

fn usual_system(program: &Program) -> &'static str {
    if program.entry_or_start() == Address(cpm::PROGRAM_START.into()) { CPM } else { BARE }
}
