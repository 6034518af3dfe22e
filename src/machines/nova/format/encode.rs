//! A program in each of the Nova's own formats.

use super::tape::{Run, Start, Tape, console_text};
use crate::object::Address;
use crate::program::Program;

pub fn raw(program: Program) -> Vec<u8> {
    program.memory_from(Address(0))
}

pub fn halting_tape(program: Program) -> Vec<u8> {
    tape(&program, true)
}

pub fn starting_tape(program: Program) -> Vec<u8> {
    tape(&program, false)
}

pub fn console(program: Program) -> Vec<u8> {
    console_text(&runs(&program), program.stack.map(|start| start.0 as u16))
}

fn tape(program: &Program, halts: bool) -> Vec<u8> {
    let start = Start { address: program.entry_or_start().0 as u16, halts };
    Tape { runs: runs(program), start: Some(start) }.write()
}

/// A loader clears no memory, so the zeros of bss are spelt out.
fn runs(program: &Program) -> Vec<Run> {
    let stored = program.segments.iter().map(|segment| Run {
        address: segment.address.0 as u16,
        words: segment.bytes.as_chunks().0.iter().map(|&word| u16::from_be_bytes(word)).collect(),
    });
    let zeroed = program
        .zeroed
        .iter()
        .map(|range| Run { address: range.start.0 as u16, words: vec![0; (range.end.0 - range.start.0) as usize] });
    stored.chain(zeroed).collect()
}
