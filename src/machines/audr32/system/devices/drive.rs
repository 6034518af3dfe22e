//! The disk drive. Sectors pass through a buffer that a program sees as memory.

use super::{AX, BX, CX, DX, R10};
use crate::machines::audr32::system::cpu::Cpu;
use crate::machines::audr32::system::memory::{Memory, SECTOR_BUFFER, SECTOR_BYTES};
use crate::target::system::Disk;

const SELECT: u32 = 0;
const READ: u32 = 1;
const WRITE: u32 = 2;
const TELL_LAST: u32 = 3;
const TELL_SIZE: u32 = 4;
const INTERRUPTS_ON: u32 = 5;
const INTERRUPTS_OFF: u32 = 6;

/// What `r10` asks of the service.
const COPY_SECTOR: u8 = 1;
const COPY_SECTORS: u8 = 2;

#[derive(Clone)]
pub struct Drive {
    /// In drive 0, the only one.
    pub disk: Option<Disk>,
    /// A and B, which commands take and give.
    pub arguments: [u32; 2],
    is_selected: bool,
    interrupts: bool,
    last_sector: u32,
}

impl Drive {
    pub fn new(disk: Option<Disk>) -> Self {
        Self { disk, arguments: [0; 2], is_selected: false, interrupts: false, last_sector: 0 }
    }

    /// Says whether an interrupt is due.
    pub fn command(&mut self, command: u32, memory: &mut Memory) -> bool {
        let [a, _] = self.arguments;
        match command {
            SELECT => self.is_selected = a == 0,
            READ | WRITE => return self.transfer(a, command == WRITE, memory).is_some() && self.interrupts,
            TELL_LAST => self.arguments = [0, self.last_sector],
            TELL_SIZE => {
                self.arguments = match &self.disk {
                    Some(disk) if a == 0 => [1, disk.sector_count() as u32],
                    _ => [0, 0],
                };
            }
            INTERRUPTS_ON | INTERRUPTS_OFF => self.interrupts = command == INTERRUPTS_ON,
            _ => {}
        }
        false
    }

    /// Nothing if there is no such sector.
    fn transfer(&mut self, sector: u32, writes: bool, memory: &mut Memory) -> Option<()> {
        let disk = self.disk.as_mut().filter(|_| self.is_selected)?;
        if writes {
            disk.write(sector as usize, buffer(memory)).then_some(())?;
        } else {
            memory.poke_all(SECTOR_BUFFER, disk.read(sector as usize)?);
        }
        self.last_sector = sector;
        Some(())
    }

    /// `int 5` copies sectors to memory.
    pub fn serve(&mut self, cpu: &mut Cpu) {
        let registers = cpu.registers;
        let last = match registers[R10] as u8 {
            COPY_SECTOR => registers[DX],
            COPY_SECTORS => registers[CX],
            _ => return,
        };
        self.is_selected = registers[AX] == 0;
        let mut address = registers[BX];
        for sector in registers[DX]..=last {
            self.arguments[0] = sector;
            if self.transfer(sector, false, &mut cpu.memory).is_none() {
                break;
            }
            cpu.memory.poke_all(address, &buffer(&cpu.memory));
            address = address.wrapping_add(SECTOR_BYTES);
        }
    }
}

fn buffer(memory: &Memory) -> Vec<u8> {
    memory.bytes_from(SECTOR_BUFFER).take(SECTOR_BYTES as usize).collect()
}
