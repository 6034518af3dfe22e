//! The ZX Spectrum's snapshots, as `.sna` files: the registers, and then memory.
//!
//! A 48K snapshot has no place for the program counter, which is popped from the stack. A 128K one has.

use std::path::Path;

use super::Image;
use super::spectrum::{MEMORY, PAGE, RAM_START, STACK, USUAL_RAMTOP, memory_after_start, stack_pointer};
use crate::machines::z80::checks;
use crate::object::{Address, Unit};
use crate::program::{Program, Segment};
use crate::source::{Diagnostic, Diagnostics, Place, Result};

/// As BASIC leaves them for `USR`, with interrupts off, in mode 1, and a white border.
#[rustfmt::skip]
const REGISTERS: [u8; 27] = [
    0x3f, 0x58, 0x27, 0x9b, 0x36, 0x00, 0x00, 0x44, 0x00, // I, HL', DE', BC', AF'
    0x2b, 0x2d, 0xdc, 0x5c, 0x00, 0x00, 0x3a, 0x5c, 0x3c, 0xff, // HL, DE, BC, IY, IX
    0x00, 0x00, 0x54, 0x00, 0x00, 0x00, 0x01, 0x07, // IFF2, R, AF, SP, mode, border
];
const BC: usize = 13;
const SP: usize = 23;
/// Where the stack goes if the program has taken its place.
const SPARE_STACK_48: u16 = RAM_START as u16;
const SPARE_STACK_128: u16 = 0x6000;
/// The bit of the paging port that chooses the ROM of 48K BASIC.
const BASIC_ROM: u8 = 0x10;
pub const PAGES_128: usize = 8;

/// What is to be saved, but for memory.
pub struct Snapshot {
    pub entry: u16,
    /// Nothing if memory has started without a stack.
    pub ramtop: Option<u16>,
    /// For messages.
    pub place: Place,
}

impl Snapshot {
    /// `memory` is all 64 KiB. `has_picture` says that the program has written its first two bytes of RAM.
    pub fn of_48k(&self, mut memory: Vec<u8>, has_picture: bool, diagnostics: &mut Diagnostics) -> Vec<u8> {
        let stack = self.intact_stack(&memory).map(|stack| stack - 2);
        let stack = stack.filter(|&below| memory[below.into()..].starts_with(&[0, 0]));
        if stack.is_none() && has_picture {
            let message = "the snapshot must keep its entry at $4000, where the program has bytes";
            let help = "leave the stack at the device's RAMTOP free, or give `DEVICE` another RAMTOP";
            diagnostics.push(Diagnostic::named(&checks::SNAPSHOT_STACK, self.place.clone(), message).help(help));
        }
        let stack = stack.unwrap_or_else(|| self.moved(SPARE_STACK_48, diagnostics));
        memory[stack.into()..][..2].copy_from_slice(&self.entry.to_le_bytes());
        [&self.registers(stack), &memory[RAM_START..]].concat()
    }

    /// `top` is the page at $c000.
    pub fn of_128k(&self, pages: [&[u8]; PAGES_128], top: usize, diagnostics: &mut Diagnostics) -> Vec<u8> {
        let mapped = |top: usize| [&[0; PAGE], pages[5], pages[2], pages[top]].concat();
        let stack = self.intact_stack(&mapped(top)).unwrap_or_else(|| self.moved(SPARE_STACK_128, diagnostics));
        let mut file = [&self.registers(stack), &mapped(top)[RAM_START..]].concat();
        file.extend(self.entry.to_le_bytes());
        // The second byte says that TR-DOS is not paged in.
        file.extend([BASIC_ROM + top as u8, 0]);
        file.extend((0..PAGES_128).filter(|page| ![5, 2, top].contains(page)).flat_map(|page| pages[page]));
        file
    }

    fn intact_stack(&self, memory: &[u8]) -> Option<u16> {
        self.ramtop.map(stack_pointer).filter(|&stack| memory[stack.into()..].starts_with(&STACK))
    }

    fn moved(&self, stack: u16, diagnostics: &mut Diagnostics) -> u16 {
        let message = format!("the usual stack is not free, so the snapshot starts with SP at ${stack:04x}");
        let help = "load SP before the first call or push";
        diagnostics.push(Diagnostic::named(&checks::MOVED_STACK, self.place.clone(), message).help(help));
        stack
    }

    fn registers(&self, stack: u16) -> [u8; REGISTERS.len()] {
        let mut registers = REGISTERS;
        registers[BC..][..2].copy_from_slice(&self.entry.to_le_bytes());
        registers[SP..][..2].copy_from_slice(&stack.to_le_bytes());
        registers
    }
}

/// Refuses a program that is not all in RAM.
pub fn check_fit(image: &Image) -> Result<()> {
    image.check_fit("sna")?;
    match image.written.iter().map(|written| written.start).min() {
        Some(first) if (first as usize) < RAM_START => {
            let message = format!("the program has a byte at ${first:04x}, and a snapshot's memory starts at $4000");
            Err(Diagnostic::error(Place::Nowhere, message).help("start higher, as with `org $8000`"))
        }
        _ => Ok(()),
    }
}

/// A 48K Spectrum that has loaded the image.
pub fn of_image(image: &Image, entry: Option<u16>, path: &Path, diagnostics: &mut Diagnostics) -> Result<Vec<u8>> {
    check_fit(image)?;
    let mut memory = memory_after_start(USUAL_RAMTOP);
    for written in &image.written {
        memory[written.start as usize..written.end as usize].copy_from_slice(image.bytes_at(written));
    }
    let has_picture = image.written.iter().any(|written| (written.start as usize) < RAM_START + 2);
    let entry = entry.unwrap_or(image.start as u16);
    let snapshot = Snapshot { entry, ramtop: Some(USUAL_RAMTOP), place: path.into() };
    Ok(snapshot.of_48k(memory, has_picture, diagnostics))
}

/// The memory that is mapped, the entry and the stack. The other registers are not kept.
pub fn decode(file: &[u8], cpu: &'static str) -> Result<Program, String> {
    const SIZE_48: usize = REGISTERS.len() + MEMORY - RAM_START;
    let (mapped, more) = file.split_at_checked(SIZE_48).ok_or(format!("it has fewer than {SIZE_48} bytes"))?;
    let (registers, ram) = mapped.split_at(REGISTERS.len());
    let word = |bytes: &[u8]| bytes.first_chunk().map(|&word| usize::from(u16::from_le_bytes(word)));
    let stack = word(&registers[SP..]).expect("the registers are whole");
    let (entry, stack) = match word(more) {
        Some(entry) => (entry, stack),
        None => {
            let top = stack.checked_sub(RAM_START).and_then(|offset| word(&ram[offset..]));
            (top.ok_or("its stack is not in RAM")?, stack + 2)
        }
    };
    Ok(Program {
        entry: Some(Address(entry as i64)),
        stack: Some(Address(stack as i64)),
        ..Program::new(cpu, Unit::Byte, vec![Segment::new(Address(RAM_START as i64), ram.to_vec())])
    })
}
