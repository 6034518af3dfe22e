//! What stands round the CPU: its ports, and the routines that the system supplies.

pub mod cpm;
pub mod spectrum;
mod z88dk;

use std::ops::Range;

pub use self::cpm::Cpm;
pub use self::spectrum::Spectrum;
pub use self::z88dk::Z88dk;
use super::cpu::{Ports, Processor, Reading};
use crate::object::Address;
use crate::source::{Diagnostic, Place, Result};
use crate::target::system::{Input, Stop, World};

/// What a port reads if nothing is there.
const FLOATING: u8 = 0xff;

/// An error stops the run.
type Served<T = ()> = Result<T, Stop>;

#[derive(Clone)]
pub enum Board {
    Bare { console_port: u8 },
    Cpm(Cpm),
    Z88dk(Z88dk),
    Spectrum(Spectrum),
}

impl Board {
    /// Where the system would start a program.
    pub fn reset(&self) -> Address {
        Address(if let Self::Cpm(_) = self { cpm::PROGRAM_START.into() } else { 0 })
    }

    /// The memory below `end` that is not the system's own.
    pub fn free_memory(&self, end: Address) -> Range<Address> {
        let address = |address: u16| Address(address.into());
        match self {
            Self::Bare { .. } => Address(0)..end,
            Self::Cpm(_) => address(cpm::PROGRAM_START)..address(cpm::SYSTEM_START),
            Self::Z88dk(_) => Address(0)..address(z88dk::ARGUMENTS),
            Self::Spectrum(_) => address(spectrum::FIRST_FREE)..Address(1 << 16),
        }
    }

    /// Runs the system's routine that the CPU has come to.
    pub fn serve(&mut self, processor: &mut Processor, world: &mut dyn World) -> Served {
        match self {
            Self::Bare { .. } => unreachable!("it has no routines"),
            Self::Cpm(cpm) => cpm.serve(processor, world),
            Self::Z88dk(z88dk) => z88dk.serve(processor, world),
            Self::Spectrum(_) => spectrum::stand_in_for_rom(processor, world),
        }
    }
}

pub struct Wiring<'a> {
    pub board: &'a mut Board,
    pub world: &'a mut dyn World,
}

impl Ports for Wiring<'_> {
    fn input(&mut self, port: u16, processor: &Processor) -> Reading {
        match self.board {
            Board::Bare { console_port } if port as u8 == *console_port => match self.world.take_input() {
                Input::Byte(byte) => Reading::Byte(byte),
                Input::NotYet => Reading::NotYet,
                Input::Ended => Reading::Ended,
            },
            Board::Spectrum(spectrum) if spectrum::is_own_port(port) => {
                spectrum.keyboard.read(port, processor, self.world)
            }
            _ => Reading::Byte(FLOATING),
        }
    }

    fn output(&mut self, port: u16, value: u8) {
        match self.board {
            Board::Bare { console_port } if port as u8 == *console_port => self.world.print(value),
            Board::Spectrum(spectrum) if spectrum::is_own_port(port) => spectrum.set_border(value),
            _ => {}
        }
    }
}

/// The end of a routine of the system.
fn go_back(processor: &mut Processor) -> Served {
    if processor.return_from_routine() { Ok(()) } else { Err(Stop::Ended(0)) }
}

/// The program's arguments with blanks between them, if there is room for that.
fn command_line(arguments: &[Vec<u8>], room: usize) -> Result<Vec<u8>> {
    let line = arguments.join(&b' ');
    if line.len() > room {
        let message = format!("the arguments have {} bytes, and this system has room for {room}", line.len());
        return Err(Diagnostic::error(Place::Nowhere, message));
    }
    Ok(line)
}
