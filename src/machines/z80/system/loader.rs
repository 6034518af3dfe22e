//! Putting a program in memory, with a stack, ready to start.

use std::ops::Range;

use super::board::Board;
use super::cpu::Processor;
use super::cpu::registers::{LONG_SP, SP};
use crate::machines::z80::object::describe_section;
use crate::object::{Address, Unit};
use crate::source::{Diagnostic, Diagnostics, Place, Result};
use crate::target::system::{Boot, mark};

pub fn load(boot: &Boot, board: &Board, processor: &mut Processor, diagnostics: &mut Diagnostics) -> Result<()> {
    let size = i64::from(processor.cpu.address_space());
    let mut left_out = Vec::new();
    for segment in boot.program.segments.iter().filter(|segment| !segment.bytes.is_empty()) {
        let Range { start, end } = segment.addresses(Unit::Byte);
        let cells = start.0 as u32..end.0 as u32;
        // Sections that share addresses are banks too, and the first is the one that is mapped.
        if segment.is_paged_out
            || end.0 > size
            || cells.clone().any(|cell| processor.tracker.marks(cell) & mark::PROGRAM != 0)
        {
            left_out.push(segment);
            continue;
        }
        processor.memory[start.0 as usize..end.0 as usize].copy_from_slice(&segment.bytes);
        processor.tracker.remove_marks(cells.clone(), mark::TRAP);
        processor.tracker.add_marks(cells, mark::SET | mark::PROGRAM);
    }
    if let Some(first) = left_out.first() {
        let section = describe_section(&first.bank);
        let message =
            format!("the program has bytes in another bank, which are not loaded: {section}, at {}", first.address);
        let help = "no system here switches banks; `--with COMMAND` hands the program to an emulator that does";
        diagnostics.push(Diagnostic::warning(Place::Nowhere, message).help(help));
    }

    let entry = boot.start(board.reset());
    if !(0..size).contains(&entry.0) {
        return Err(Diagnostic::error(Place::Nowhere, format!("the CPU cannot reach the entry, {entry}")));
    }
    processor.registers().pc = entry.0 as u32;
    set_up_stack(boot, board.free_memory(Address(size)), processor);
    Ok(())
}

/// The program is as if called from address 0, so that its return can be told from any other.
fn set_up_stack(boot: &Boot, memory: Range<Address>, processor: &mut Processor) {
    const RETURN_ADDRESS_BYTES: i64 = 3;
    let gap = boot.largest_gap(memory);
    let top = boot.program.stack.unwrap_or(gap.end).0 as u32;
    let registers = processor.registers();
    registers.pairs[SP] = top & 0xffff;
    registers.pairs[LONG_SP] = if registers.is_adl { top & 0xff_ffff } else { 0 };
    if boot.program.stack.is_none() && gap.end.0 - gap.start.0 >= RETURN_ADDRESS_BYTES {
        processor.push(0);
        let registers = processor.state.registers;
        processor.state.entry_stack = Some(registers.pairs[registers.stack()]);
    }
}
