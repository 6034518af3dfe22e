//! What each opcode does to the depth of the two stacks.

use super::operation::*;
use super::{JCI, JSI, KEEP, OPERATION, RETURN, SHORT, operand_size};

/// Indices of the stacks.
pub const WORKING_STACK: usize = 0;
pub const RETURN_STACK: usize = 1;

/// The stack from which an opcode takes its operands.
pub const fn stack_of(opcode: u8) -> usize {
    // The immediate jumps use the bits of the modes to tell them apart.
    let has_modes = opcode & (OPERATION | KEEP) != 0;
    if has_modes && opcode & RETURN != 0 { RETURN_STACK } else { WORKING_STACK }
}

/// In bytes.
#[derive(Clone, Copy)]
pub struct Effect {
    /// What the opcode reads from its own stack.
    pub needed: u8,
    /// The same, but nothing in keep mode.
    pub popped: u8,
    pub pushed: u8,
    pub pushed_on_other: u8,
}

impl Effect {
    pub const fn of(opcode: u8) -> Self {
        let value = if opcode & SHORT != 0 { 2 } else { 1 };
        let (needed, pushed, pushed_on_other) = match opcode & OPERATION {
            IMMEDIATE => match opcode {
                JCI => (1, 0, 0),
                JSI => (0, 0, 2),
                _ if opcode & KEEP != 0 => (0, operand_size(opcode) as u8, 0),
                _ => (0, 0, 0),
            },
            INC => (value, value, 0),
            POP | JMP => (value, 0, 0),
            SWP => (2 * value, 2 * value, 0),
            ROT => (3 * value, 3 * value, 0),
            DUP => (value, 2 * value, 0),
            OVR => (2 * value, 3 * value, 0),
            EQU | NEQ | GTH | LTH => (2 * value, 1, 0),
            JCN | STZ | STR | DEO => (value + 1, 0, 0),
            JSR => (value, 0, 2),
            STH => (value, 0, value),
            LDZ | LDR | DEI => (1, value, 0),
            LDA => (2, value, 0),
            STA => (value + 2, 0, 0),
            SFT => (value + 1, value, 0),
            NIP | ADD | SUB | MUL | DIV | AND | ORA | EOR => (2 * value, value, 0),
            _ => unreachable!(),
        };
        Self { needed, popped: if opcode & KEEP != 0 { 0 } else { needed }, pushed, pushed_on_other }
    }
}
