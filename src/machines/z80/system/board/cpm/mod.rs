//! CP/M 2.2, as a program sees it.
//!
//! Page zero and the BIOS's table hold real jumps, since programs read them and some change them. Each is marked as a
//! routine of the system, and is followed at no cost. Behind the jumps lie cells that stand for the routines themselves.

mod console;
mod drive;
mod fcb;
mod function;

use self::console::Console;
use self::drive::Drive;
use self::fcb::Fcb;
use super::{Served, command_line, go_back};
use crate::machines::z80::system::cpu::Processor;
use crate::machines::z80::system::cpu::registers::{DE, HL, code};
use crate::source::Result;
use crate::target::system::{Stop, World, mark};

const WARM_START_JUMP: u16 = 0x0000;
const IO_BYTE: u16 = 0x0003;
const BDOS_JUMP: u16 = 0x0005;
const FIRST_FCB: u16 = 0x005c;
const SECOND_FCB: u16 = 0x006c;
/// The command's tail lies here, where records are read to at first.
const BUFFER: u16 = 0x0080;
const LONGEST_ARGUMENTS: usize = 125;
pub const PROGRAM_START: u16 = 0x0100;

pub const SYSTEM_START: u16 = 0xfc00;
const BDOS: u16 = SYSTEM_START + 6;
const DISK_PARAMETERS: u16 = 0xfc10;
/// A bit for each block of the disk. All are free.
const ALLOCATION: u16 = 0xfd00;
const BIOS_TABLE: u16 = 0xfe00;
const BIOS_ROUTINES: u16 = 0xfe40;
const BIOS_ENTRIES: u16 = 17;

/// Of a disk of 8 MiB in blocks of 4 KiB, with 512 entries in its directory.
const PARAMETERS: [u8; 15] = [64, 0, 5, 31, 1, 0xff, 0x07, 0xff, 0x01, 0xf0, 0, 0, 0, 0, 0];
const VERSION: u16 = 0x22;
const JUMP: u8 = 0xc3;
const JUMP_BYTES: u16 = 3;

#[derive(Clone)]
pub struct Cpm {
    console: Console,
    drive: Drive,
    /// Every disk and every user has the same files.
    disk: u8,
    user: u8,
}

impl Cpm {
    pub fn install(processor: &mut Processor, arguments: &[Vec<u8>]) -> Result<Self> {
        processor.tracker.add_marks((0..PROGRAM_START.into()).chain(SYSTEM_START.into()..1 << 16), mark::SET);
        let bios = (0..BIOS_ENTRIES).map(|entry| (BIOS_TABLE + JUMP_BYTES * entry, BIOS_ROUTINES + entry));
        for (from, to) in [(WARM_START_JUMP, BIOS_TABLE + JUMP_BYTES), (BDOS_JUMP, BDOS)].into_iter().chain(bios) {
            let [low, high] = to.to_le_bytes();
            processor.poke_all(from, &[JUMP, low, high]);
            processor.tracker.add_marks([from.into(), to.into()], mark::TRAP);
        }
        processor.poke_all(DISK_PARAMETERS, &PARAMETERS);

        let line = command_line(arguments, LONGEST_ARGUMENTS)?.to_ascii_uppercase();
        let mut words = line.split(|&byte| byte == b' ').filter(|word| !word.is_empty());
        for place in [FIRST_FCB, SECOND_FCB] {
            processor.poke_all(place, &fcb::parse(words.next().unwrap_or_default()));
        }
        let tail = if arguments.is_empty() { Vec::new() } else { [b" ", &line[..]].concat() };
        processor.poke_all(BUFFER, &[&[tail.len() as u8], &tail[..]].concat());
        Ok(Self { console: Console::default(), drive: Drive::new(BUFFER), disk: 0, user: 0 })
    }

    pub fn serve(&mut self, processor: &mut Processor, world: &mut dyn World) -> Served {
        let at = processor.registers().pc as u16;
        if at == BDOS {
            let result = self.bdos(processor, world)?;
            let [low, high] = result.to_le_bytes();
            let registers = processor.registers();
            registers.set_word(HL, result);
            registers.set_a(low);
            registers.set_byte(code::B, high);
            go_back(processor)
        } else if at >= BIOS_ROUTINES {
            self.bios(at - BIOS_ROUTINES, processor, world)?;
            go_back(processor)
        } else {
            if processor.peek(at) == JUMP {
                processor.registers().pc = processor.peek_word(at + 1).into();
            } else {
                // The program has put code of its own here.
                processor.tracker.hand_over(at.into());
            }
            Ok(())
        }
    }

    fn bios(&mut self, entry: u16, processor: &mut Processor, world: &mut dyn World) -> Served {
        const COLD_START: u16 = 0;
        const WARM_START: u16 = 1;
        const CONSOLE_STATUS: u16 = 2;
        const READ_KEY: u16 = 3;
        const PRINT: u16 = 4;
        let result = match entry {
            COLD_START | WARM_START => return Err(Stop::Ended(0)),
            CONSOLE_STATUS => self.console.status(processor, world)?,
            READ_KEY => self.console.take_key(world)?,
            PRINT => {
                world.print(processor.registers().byte(code::C));
                return Ok(());
            }
            _ => {
                return Err(Stop::unsupported("BIOS entry", entry.into(), Some("polyasm's BIOS has only the console")));
            }
        };
        processor.registers().set_a(result);
        Ok(())
    }

    fn bdos(&mut self, processor: &mut Processor, world: &mut dyn World) -> Served<u16> {
        use self::function::*;
        const ASK: u8 = 0xff;
        const ASK_STATUS: u8 = 0xfe;
        let function = processor.registers().byte(code::C);
        let address = processor.registers().word(DE);
        let value = address as u8;
        match function {
            END_PROGRAM => return Err(Stop::Ended(0)),
            READ_KEY => return self.console.take_and_echo(world).map(u16::from),
            DIRECT_CONSOLE if value == ASK => return self.console.take_if_ready(processor, world).map(u16::from),
            DIRECT_CONSOLE if value == ASK_STATUS => return self.console.status(processor, world).map(u16::from),
            PRINT | DIRECT_CONSOLE => world.print(value),
            GET_IO_BYTE => return Ok(processor.peek(IO_BYTE).into()),
            SET_IO_BYTE => processor.poke_all(IO_BYTE, &[value]),
            PRINT_STRING => {
                processor.bytes_from(address).take_while(|&byte| byte != b'$').for_each(|byte| world.print(byte))
            }
            READ_LINE => self.console.read_line(address, processor, world)?,
            CONSOLE_STATUS => return self.console.status(processor, world).map(u16::from),
            GET_VERSION => return Ok(VERSION),
            RESET_DISKS => {
                self.disk = 0;
                self.drive.buffer = BUFFER;
            }
            SELECT_DISK => self.disk = value & 15,
            OPEN..=RENAME | SET_ATTRIBUTES | READ_RANDOM..=SET_RANDOM_RECORD | WRITE_RANDOM_WITH_ZEROS => {
                let mut fcb = Fcb::at(address, processor);
                let result = self.drive.serve(function, &mut fcb, processor, world.folder());
                fcb.store(processor);
                return Ok(result.into());
            }
            GET_ACTIVE_DISKS => return Ok(1 | 1 << self.disk),
            GET_DISK => return Ok(self.disk.into()),
            SET_BUFFER => self.drive.buffer = address,
            GET_ALLOCATION => return Ok(ALLOCATION),
            PROTECT_DISK | GET_PROTECTED_DISKS | RESET_SOME_DISKS => {}
            // Programs make these calls without asking for the version, since CP/M 2.2 gives 0 for them.
            FLUSH | RETURN_CODE => {}
            GET_DISK_PARAMETERS => return Ok(DISK_PARAMETERS),
            USER if value == ASK => return Ok(self.user.into()),
            USER => self.user = value & 31,
            _ => {
                let help = "polyasm has the console and file calls of CP/M 2.2";
                return Err(Stop::unsupported("BDOS function", function.into(), Some(help)));
            }
        }
        Ok(0)
    }
}
